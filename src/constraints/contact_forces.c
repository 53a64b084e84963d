/* The forces of the contacts on their way back from the LCP. */
#include <relcp/private/contacts.h>

double ContactForce(const Contacts *contacts, const Rows *rows, const ContactRow *contact, double normal[3],
                    double friction[3])
{
  const Grip *grip = contact->grip < 0 ? NULL : (const Grip *)contacts->friction.grips.items + contact->grip;
  double      force[3];

  Copy(grip ? grip->row[0].n : rows->pair[contact->row].n, normal);
  friction[0] = friction[1] = friction[2] = 0;
  if (!grip) return rows->force[contact->row];
  GripForce(grip, &contacts->friction, rows, force);
  for (int k = 1; k < 3; k++) AddScaled(friction, force[k], grip->row[k].n, friction);
  return force[0];
}

typedef struct {
  Contacts   *contacts;
  const Rows *rows;
  double (*forces)[3];     /* of each contact, on its second body */
  double (*moments)[9];    /* arm (x) force, for each body */
  double (*loads)[MOTION]; /* for each body, after those for the walls in reverse order */
  double virial[MAX_CHUNKS][9], loaded[MAX_CHUNKS];
} Sums;

/* Adds to the bodies within a range, which for the first chunk has the walls too. */
static inline void AddLoad(const Sums *sums, Chunk range, const ContactRow *contact, const double force[3])
{
  const Pair *pair = PairOfContact(sums->contacts, contact);
  double      arm[3], signed_force[3], torque[3];

  for (int side = 0; side < 2; side++) {
    const int body = side ? pair->j : pair->i;

    if (body < 0 ? range.index > 0 : body < range.begin || body >= range.end) continue;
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

static void BlowForce(const Blow *blow, double force[3])
{
  AddScaled(blow->friction, blow->force, blow->found.row.n, force);
}

static void LoadChunk(Chunk chunk, void *context)
{
  const Sums     *sums = context;
  const Contacts *contacts = sums->contacts;
  const Blow     *blows = contacts->blows.items;
  const int       first = chunk.index ? chunk.begin : -contacts->bodies->walls.count;
  double          force[3];

  memset(sums->moments + chunk.begin, 0, sizeof(*sums->moments) * (size_t)(chunk.end - chunk.begin));
  memset(sums->loads + first, 0, sizeof(*sums->loads) * (size_t)(chunk.end - first));
  for (int k = 0; k < contacts->rows.count; k++)
    if (sums->forces[k][0] != 0 || sums->forces[k][1] != 0 || sums->forces[k][2] != 0)
      AddLoad(sums, chunk, (const ContactRow *)contacts->rows.items + k, sums->forces[k]);
  for (int k = 0; k < contacts->blows.count; k++)
    BlowForce(&blows[k], force), AddLoad(sums, chunk, &blows[k].found.contact, force);
}

/* A slot that bore no force gets the mean, in case force comes to it. */
static void AverageTraction(const Pair *pair, Traction *traction)
{
  double mean[3] = {0}, speed = 0, total = 0;

  for (int s = 0; s < SLOTS; s++)
    AddScaled(mean, 1, traction->ratio[s], mean), speed += traction->speed[s], total += pair->force[s];
  for (int s = 0; s < SLOTS; s++) {
    const bool loaded = pair->force[s] > 0;

    /* A force may have decayed so far that it has no finite reciprocal. */
    for (int k = 0; k < 3; k++)
      traction->ratio[s][k] = loaded ? traction->ratio[s][k] / pair->force[s] : mean[k] / total;
    traction->speed[s] = loaded ? traction->speed[s] / pair->force[s] : speed / total;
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
  Traction          traction;

  memset(pair->force, 0, sizeof(pair->force));
  pair->traction = -1;
  for (int k = pair->last_row; k >= 0; k = all[k].previous) {
    double       normal[3], friction[3], values[3], d[3];
    const double force = ContactForce(contacts, sums->rows, &all[k], normal, friction);

    AddScaled(friction, force, normal, sums->forces[k]);
    if (force == 0) continue;
    pair->force[all[k].slot] += force;
    if (all[k].grip >= 0) {
      if (pair->traction < 0) traction = (Traction){0}, pair->traction = contacts->pairs.tractions.count;
      GripMeasure((const Grip *)contacts->friction.grips.items + all[k].grip, contacts->bodies, values);
      AddScaled(traction.ratio[all[k].slot], 1, friction, traction.ratio[all[k].slot]);
      traction.speed[all[k].slot] += force * sqrt(values[1] * values[1] + values[2] * values[2]) / contacts->rules.dt;
    }
    ++*loaded;
    if (pair->j < 0) continue;
    PairOffset(contacts->bodies, pair, &contacts->bodies->body[pair->i].solid, &contacts->bodies->body[pair->j].solid,
               0, d);
    AddOuter(d, sums->forces[k], virial);
  }
  if (pair->traction < 0) return;
  AverageTraction(pair, &traction);
  ListAppend(&contacts->pairs.tractions, &traction, sizeof(traction));
}

static void PairChunk(Chunk chunk, void *context)
{
  Sums  *sums = context;
  double virial[9] = {0}, loaded = 0;

  for (int p = chunk.begin; p < chunk.end; p++)
    SumPair(sums, (Pair *)sums->contacts->pairs.list.items + p, virial, &loaded);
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
  PetscCall(HaloCollect(bodies, HALO_NINE, sums->moments));
  PetscCall(HaloCollect(bodies, HALO_MOTION, sums->loads));
  PetscCall(Reduce(bodies->comm, MPI_SUM, MOTION * bodies->walls.count, sums->loads[-bodies->walls.count]));
  for (int j = -1; j >= -bodies->walls.count; j--)
    memcpy(WallOf(bodies, j)->load, sums->loads[j], sizeof(double[MOTION]));
  ForChunks(bodies->owned, ChunkCount(bodies->owned, GRAIN_ARITHMETIC), StoreChunk, sums);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ContactsReport(Contacts *contacts, const Rows *rows, double virial[9], double *loaded)
{
  const Bodies *bodies = contacts->bodies;
  Pairs        *pairs = &contacts->pairs;
  Sums          sums = {.contacts = contacts, .rows = rows};
  /* Tractions are appended to one list. */
  const int chunks = contacts->rules.friction ? 1 : ChunkCount(pairs->list.count, GRAIN_ARITHMETIC);

  PetscFunctionBegin;
  pairs->tractions.count = pairs->memories.count = 0;
  pairs->with_tractions = contacts->rules.friction;
  ListResize(&contacts->scratch, 1 + contacts->rows.count + 5 * bodies->total + 2 * bodies->walls.count,
             sizeof(double[3]));
  PetscCall(ListCheck(&contacts->scratch));
  sums.forces = contacts->scratch.items;
  sums.moments = (double(*)[9])(sums.forces + contacts->rows.count);
  sums.loads = (double(*)[MOTION])(sums.moments + bodies->total) + bodies->walls.count;
  ForChunks(pairs->list.count, chunks, PairChunk, &sums);
  PetscCall(ListCheck(&pairs->tractions));
  ForChunks(bodies->total, ChunkCount(bodies->total, GRAIN_ARITHMETIC), LoadChunk, &sums);
  PetscCall(StoreSums(bodies, &sums));
  PetscCall(PetscArrayzero(virial, 9));
  *loaded = 0;
  for (int c = 0; c < chunks; c++) {
    for (int e = 0; e < 9; e++) virial[e] += sums.virial[c][e];
    *loaded += sums.loaded[c];
  }
  for (const Blow *blow = contacts->blows.items; blow < (const Blow *)contacts->blows.items + contacts->blows.count;
       blow++) {
    double force[3], d[3];

    BlowForce(blow, force);
    AddScaled(blow->found.contact.arm[0], -1, blow->found.contact.arm[1], d);
    if (blow->link.b >= 0) AddOuter(d, force, virial);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

int ContactsCount(const Contacts *contacts)
{
  return contacts->rows.count + contacts->blows.count;
}

static void Locate(const Contacts *contacts, const ContactRow *row, ReLCPContact *contact)
{
  const Pair *pair = PairOfContact(contacts, row);
  const Body *body = contacts->bodies->body;

  *contact = (ReLCPContact){.id = {body[pair->i].id}, .wall = pair->j < 0 ? -1 - pair->j : -1};
  if (pair->j >= 0) contact->id[1] = body[pair->j].id;
  Copy(row->point, contact->point);
}

void BlowDescribe(const Contacts *contacts, const Blow *blow, ReLCPContact *contact)
{
  Locate(contacts, &blow->found.contact, contact);
  Copy(blow->found.row.n, contact->normal);
  Copy(blow->friction, contact->friction);
  contact->force = blow->force;
}

void ContactsDescribe(const Contacts *contacts, const Rows *rows, int index, ReLCPContact *contact)
{
  if (index >= contacts->rows.count) {
    BlowDescribe(contacts, (const Blow *)contacts->blows.items + (index - contacts->rows.count), contact);
    return;
  }
  const ContactRow *row = (const ContactRow *)contacts->rows.items + index;

  Locate(contacts, row, contact);
  contact->force = ContactForce(contacts, rows, row, contact->normal, contact->friction);
}

int ContactsFindRow(const Contacts *contacts, int row)
{
  const Facet *facets = contacts->friction.facets.items;

  for (int k = 0; k < contacts->rows.count; k++) {
    const ContactRow *contact = (const ContactRow *)contacts->rows.items + k;

    if (contact->row == row) return k;
    if (contact->grip < 0) continue;
    for (int f = ((const Grip *)contacts->friction.grips.items)[contact->grip].last_facet; f >= 0;
         f = facets[f].previous)
      if (facets[f].row == row) return k;
  }
  return -1;
}
