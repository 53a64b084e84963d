/* Turns the solution of the LCP into contact forces, loads on bodies and walls, and stresses. */
#include "contact/laws/law.h"

typedef struct {
  Contacts   *contacts;
  const Rows *rows;
  double (*forces)[3];     /* of each contact, on its second body */
  double (*moments)[9];    /* arm (x) force, for each body */
  double (*loads)[MOTION]; /* for each body, after those for the walls in reverse order */
  double virial[MAX_CHUNKS][9], loaded[MAX_CHUNKS];
} Sums;

/* The first chunk also takes the walls. */
static inline bool IsInRange(int body, Chunk range)
{
  return body < 0 ? range.index == 0 : body >= range.begin && body < range.end;
}

/* Adds a contact's force to those of its bodies that are in the range. */
static inline void AddLoad(const Sums *sums, Chunk range, const ContactRow *contact, const double force[3])
{
  const Pair *pair = PairOfContact(sums->contacts, contact);
  double      arm[3], signed_force[3], torque[3];

  for (int side = 0; side < 2; side++) {
    const int body = side ? pair->j : pair->i;

    if (!IsInRange(body, range)) continue;
    Scale(side ? 1 : -1, force, signed_force);
    Copy(contact->arm[side], arm);
    if (body < 0) AddScaled(contact->point, -1, WallOf(sums->contacts->bodies, body)->surface.point, arm);
    Cross(arm, signed_force, torque);
    AddScaled(sums->loads[body], 1, signed_force, sums->loads[body]);
    AddScaled(sums->loads[body] + 3, 1, torque, sums->loads[body] + 3);
    for (int k = 0; body >= 0 && k < 3; k++)
      AddScaled(sums->moments[body] + 3 * k, arm[k], signed_force, sums->moments[body] + 3 * k);
  }
}

static void ImpactContactForce(const ImpactContact *impact_contact, double force[3])
{
  AddScaled(impact_contact->friction, impact_contact->force, impact_contact->found.row.n, force);
}

static void AddTurningLoad(const Sums *sums, Chunk range, const TurningFriction *turning)
{
  const Pair *pair = &sums->contacts->neighbours.list.items[turning->pair];
  double      torque[3];

  TurningTorque(sums->rows, turning, torque);
  for (int side = 0; side < 2; side++)
    if (IsInRange(side ? pair->j : pair->i, range))
      AddScaled(sums->loads[side ? pair->j : pair->i] + 3, side ? 1 : -1, torque,
                sums->loads[side ? pair->j : pair->i] + 3);
}

static void LoadChunk(Chunk chunk, void *context)
{
  const Sums          *sums = context;
  const Contacts      *contacts = sums->contacts;
  const ImpactContact *impact_contacts = contacts->impact_contacts.items;
  const int            first = chunk.index ? chunk.begin : -contacts->bodies->walls.count;
  double               force[3];

  memset(sums->moments + chunk.begin, 0, sizeof(*sums->moments) * (size_t)(chunk.end - chunk.begin));
  memset(sums->loads + first, 0, sizeof(*sums->loads) * (size_t)(chunk.end - first));
  for (int k = 0; k < contacts->rows.count; k++)
    if (sums->forces[k][0] != 0 || sums->forces[k][1] != 0 || sums->forces[k][2] != 0)
      AddLoad(sums, chunk, contacts->rows.items + k, sums->forces[k]);
  for (int k = 0; k < contacts->impact_contacts.count; k++)
    ImpactContactForce(&impact_contacts[k], force), AddLoad(sums, chunk, &impact_contacts[k].found.contact, force);
  ListForEach(turning, &contacts->friction.turning) AddTurningLoad(sums, chunk, turning);
}

/* Turns the force-weighted sums into means. An unloaded manifold point gets the pair's mean, as a first guess. */
static void AverageHistory(const Pair *pair, FrictionHistory *history)
{
  double mean[3] = {0}, speed = 0, total = 0;

  for (int s = 0; s < MANIFOLD_POINTS; s++)
    AddScaled(mean, 1, history->ratio[s], mean), speed += history->speed[s], total += pair->force[s];
  for (int s = 0; s < MANIFOLD_POINTS; s++) {
    const bool loaded = pair->force[s] > 0;

    /* A force may have decayed so far that it has no finite reciprocal. */
    for (int k = 0; k < 3; k++) history->ratio[s][k] = loaded ? history->ratio[s][k] / pair->force[s] : mean[k] / total;
    history->speed[s] = loaded ? history->speed[s] / pair->force[s] : speed / total;
  }
}

static void AddOuter(const double d[3], const double force[3], double tensor[9])
{
  for (size_t k = 0; k < 3; k++) AddScaled(tensor + 3 * k, d[k], force, tensor + 3 * k);
}

static void SumPair(const Sums *sums, Pair *pair, double virial[9], double *loaded)
{
  Contacts         *contacts = sums->contacts;
  const ContactRow *all = contacts->rows.items;
  FrictionHistory   history;

  memset(pair->force, 0, sizeof(pair->force));
  pair->history = -1;
  for (int k = pair->last_row; k >= 0; k = all[k].previous) {
    double       friction[3], values[3], d[3];
    const double force = LawOf(contacts, &all[k])->force(contacts, sums->rows, &all[k], friction);

    AddScaled(friction, force - all[k].pull, ContactNormalRow(contacts, sums->rows, &all[k])->n, sums->forces[k]);
    if (force == 0 && all[k].pull == 0) continue;
    pair->force[all[k].manifold_point] += force;
    if (force != 0 && all[k].friction_contact >= 0) {
      if (pair->history < 0) history = (FrictionHistory){0}, pair->history = contacts->neighbours.histories.count;
      FrictionContactMeasure(contacts->friction.contacts.items + all[k].friction_contact, contacts->bodies, values);
      AddScaled(history.ratio[all[k].manifold_point], 1, friction, history.ratio[all[k].manifold_point]);
      history.speed[all[k].manifold_point] +=
          force * sqrt(values[1] * values[1] + values[2] * values[2]) / contacts->rules.dt;
    }
    ++*loaded;
    if (pair->j < 0) continue;
    PairOffset(contacts->bodies, pair, &contacts->bodies->body[pair->i].solid, &contacts->bodies->body[pair->j].solid,
               0, d);
    AddOuter(d, sums->forces[k], virial);
  }
  if (contacts->rules.turning && pair->turning >= 0 && PairLoad(pair) > 0) {
    if (pair->history < 0) history = (FrictionHistory){0}, pair->history = contacts->neighbours.histories.count;
    TurningTorque(sums->rows, &contacts->friction.turning.items[pair->turning], history.torque);
  }
  if (pair->history < 0) return;
  AverageHistory(pair, &history);
  ListPush(&contacts->neighbours.histories, &history);
}

static void PairChunk(Chunk chunk, void *context)
{
  Sums  *sums = context;
  double virial[9] = {0}, loaded = 0;

  for (int p = chunk.begin; p < chunk.end; p++)
    SumPair(sums, sums->contacts->neighbours.list.items + p, virial, &loaded);
  memcpy(sums->virial[chunk.index], virial, sizeof(virial));
  sums->loaded[chunk.index] = loaded;
}

static void StoreChunk(Chunk chunk, void *context)
{
  const Sums   *sums = context;
  const Fields *fields = &sums->contacts->bodies->fields;

  for (int i = chunk.begin; i < chunk.end; i++) {
    const double per_volume = 1 / SolidVolume(&sums->contacts->bodies->body[i].solid);

    Copy(sums->loads[i], fields->contact_force[i]);
    Copy(sums->loads[i] + 3, fields->contact_torque[i]);
    for (int e = 0; e < 9; e++) fields->stress[i][e] = sums->moments[i][e] * per_volume;
  }
}

static PetscErrorCode StoreSums(const Bodies *bodies, Sums *sums)
{
  PetscFunctionBegin;
  PetscCall(HaloAdd(bodies, HALO_NINE, sums->moments));
  PetscCall(HaloAdd(bodies, HALO_MOTION, sums->loads));
  PetscCall(Reduce(bodies->comm, MPI_SUM, MOTION * bodies->walls.count, sums->loads[-bodies->walls.count]));
  for (int j = -1; j >= -bodies->walls.count; j--)
    memcpy(WallOf(bodies, j)->load, sums->loads[j], sizeof(double[MOTION]));
  ForChunks(bodies->owned, ChunkCount(bodies->owned, GRAIN_ARITHMETIC), StoreChunk, sums);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ContactsReport(Contacts *contacts, const Rows *rows, double virial[9], double *loaded)
{
  const Bodies  *bodies = contacts->bodies;
  NeighbourList *neighbours = &contacts->neighbours;
  Sums           sums = {.contacts = contacts, .rows = rows};
  /* Friction histories are appended to one list, so friction allows only one thread. */
  const int chunks = contacts->rules.friction ? 1 : ChunkCount(neighbours->list.count, GRAIN_ARITHMETIC);

  PetscFunctionBegin;
  neighbours->histories.count = neighbours->contact_cache.count = 0;
  neighbours->with_history = contacts->rules.friction;
  /* In 3-vectors: one for each contact's force, three for each body's moments, and two for each load. */
  ListResize(&contacts->scratch, 1 + contacts->rows.count + 5 * bodies->total + 2 * bodies->walls.count,
             sizeof(double[3]));
  PetscCall(ListCheck(&contacts->scratch));
  sums.forces = contacts->scratch.items;
  sums.moments = (double(*)[9])(sums.forces + contacts->rows.count);
  sums.loads = (double(*)[MOTION])(sums.moments + bodies->total) + bodies->walls.count;
  ForChunks(neighbours->list.count, chunks, PairChunk, &sums);
  PetscCall(ListCheck(&neighbours->histories.untyped));
  ForChunks(bodies->total, ChunkCount(bodies->total, GRAIN_ARITHMETIC), LoadChunk, &sums);
  PetscCall(StoreSums(bodies, &sums));
  PetscCall(PetscArrayzero(virial, 9));
  *loaded = 0;
  for (int c = 0; c < chunks; c++) {
    for (int e = 0; e < 9; e++) virial[e] += sums.virial[c][e];
    *loaded += sums.loaded[c];
  }
  for (const ImpactContact *impact_contact = contacts->impact_contacts.items;
       impact_contact < contacts->impact_contacts.items + contacts->impact_contacts.count; impact_contact++) {
    double force[3], d[3];

    ImpactContactForce(impact_contact, force);
    AddScaled(impact_contact->found.contact.arm[0], -1, impact_contact->found.contact.arm[1], d);
    if (impact_contact->link.b >= 0) AddOuter(d, force, virial);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

int ContactsCount(const Contacts *contacts)
{
  return contacts->rows.count + contacts->impact_contacts.count;
}

static void Locate(const Contacts *contacts, const ContactRow *row, ReLCPContact *contact)
{
  const Pair *pair = PairOfContact(contacts, row);
  const Body *body = contacts->bodies->body;

  *contact = (ReLCPContact){.id = {body[pair->i].id}, .wall = pair->j < 0 ? -1 - pair->j : -1};
  if (pair->j >= 0) contact->id[1] = body[pair->j].id;
  Copy(row->point, contact->point);
}

void ImpactContactDescribe(const Contacts *contacts, const ImpactContact *impact_contact, ReLCPContact *contact)
{
  Locate(contacts, &impact_contact->found.contact, contact);
  Copy(impact_contact->found.row.n, contact->normal);
  Copy(impact_contact->friction, contact->friction);
  contact->force = impact_contact->force;
}

void ContactsDescribe(const Contacts *contacts, const Rows *rows, int index, ReLCPContact *contact)
{
  if (index >= contacts->rows.count) {
    ImpactContactDescribe(contacts, contacts->impact_contacts.items + (index - contacts->rows.count), contact);
    return;
  }
  const ContactRow *row = contacts->rows.items + index;

  Locate(contacts, row, contact);
  Copy(ContactNormalRow(contacts, rows, row)->n, contact->normal);
  contact->force = LawOf(contacts, row)->force(contacts, rows, row, contact->friction) - row->pull;
}
