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
  double (*moments)[9];    /* arm (x) force, for each body */
  double (*loads)[MOTION]; /* for each body, after those for the walls in reverse order */
  double virial, loaded;
} Sums;

static void AddLoad(const Bodies *bodies, const Pair *pair, const ContactRow *contact, const double force[3],
                    Sums *sums)
{
  double arm[3], signed_force[3], torque[3];

  for (int side = 0; side < 2; side++) {
    const int body = side ? pair->j : pair->i;

    Scale(side ? 1 : -1, force, signed_force);
    Copy(contact->arm[side], arm);
    if (body < 0) AddScaled(contact->point, -1, WallOf(bodies, body)->surface.point, arm);
    Cross(arm, signed_force, torque);
    AddScaled(sums->loads[body], 1, signed_force, sums->loads[body]);
    AddScaled(sums->loads[body] + 3, 1, torque, sums->loads[body] + 3);
    for (int e = 0; body >= 0 && e < 9; e++) sums->moments[body][e] += arm[e / 3] * signed_force[e % 3];
  }
}

static void SumBlow(const Contacts *contacts, const Blow *blow, Sums *sums)
{
  const ContactRow *contact = &blow->found.contact;
  double            force[3];

  AddScaled(blow->friction, blow->force, blow->found.row.n, force);
  AddLoad(contacts->bodies, PairOfContact(contacts, contact), contact, force, sums);
  if (blow->link.b >= 0) sums->virial += Dot(force, contact->arm[0]) - Dot(force, contact->arm[1]);
}

/* A slot that bore no force gets the mean, in case force comes to it. */
static void AverageTraction(const Pair *pair, Traction *traction)
{
  double mean[3] = {0}, speed = 0, total = 0;

  for (int s = 0; s < SLOTS; s++)
    AddScaled(mean, 1, traction->ratio[s], mean), speed += traction->speed[s], total += pair->force[s];
  for (int s = 0; s < SLOTS; s++) {
    const bool loaded = pair->force[s] > 0;

    Scale(1 / (loaded ? pair->force[s] : total), loaded ? traction->ratio[s] : mean, traction->ratio[s]);
    traction->speed[s] = loaded ? traction->speed[s] / pair->force[s] : speed / total;
  }
}

static void SumPair(Contacts *contacts, const Rows *rows, Pair *pair, Sums *sums)
{
  const ContactRow *all = contacts->rows.items;
  Traction          traction;

  memset(pair->force, 0, sizeof(pair->force));
  pair->traction = -1;
  for (int k = pair->last_row; k >= 0; k = all[k].previous) {
    double       normal[3], friction[3], values[3], d[3];
    const double force = ContactForce(contacts, rows, &all[k], normal, friction);

    if (force == 0) continue;
    pair->force[all[k].slot] += force;
    if (all[k].grip >= 0) {
      if (pair->traction < 0) traction = (Traction){0}, pair->traction = contacts->pairs.tractions.count;
      GripMeasure((const Grip *)contacts->friction.grips.items + all[k].grip, contacts->bodies, values);
      AddScaled(traction.ratio[all[k].slot], 1, friction, traction.ratio[all[k].slot]);
      traction.speed[all[k].slot] += force * sqrt(values[1] * values[1] + values[2] * values[2]) / contacts->rules.dt;
    }
    AddScaled(friction, force, normal, friction);
    AddLoad(contacts->bodies, pair, &all[k], friction, sums);
    sums->loaded++;
    if (pair->j < 0) continue;
    PairOffset(contacts->bodies, pair, &contacts->bodies->body[pair->i].solid, &contacts->bodies->body[pair->j].solid,
               d);
    sums->virial += Dot(friction, d);
  }
  if (pair->traction < 0) return;
  AverageTraction(pair, &traction);
  ListAppend(&contacts->pairs.tractions, &traction, sizeof(traction));
}

static PetscErrorCode StoreSums(const Bodies *bodies, const Sums *sums)
{
  Fields fields;

  PetscFunctionBegin;
  PetscCall(HaloCollect(bodies, HALO_NINE, sums->moments));
  PetscCall(HaloCollect(bodies, HALO_MOTION, sums->loads));
  PetscCall(Reduce(bodies->comm, MPI_SUM, MOTION * bodies->walls.count, sums->loads[-bodies->walls.count]));
  for (int j = -1; j >= -bodies->walls.count; j--)
    memcpy(WallOf(bodies, j)->load, sums->loads[j], sizeof(double[MOTION]));
  PetscCall(FieldsGet(bodies->swarm, &fields));
  for (int i = 0; i < bodies->owned; i++) {
    const double per_volume = 1 / SolidVolume(&bodies->body[i].solid);

    Copy(sums->loads[i], fields.contact_force[i]);
    Copy(sums->loads[i] + 3, fields.contact_torque[i]);
    for (int e = 0; e < 9; e++) fields.stress[i][e] = sums->moments[i][e] * per_volume;
  }
  PetscCall(FieldsRestore(bodies->swarm, &fields));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ContactsReport(Contacts *contacts, const Rows *rows, double *virial, double *loaded)
{
  const Bodies *bodies = contacts->bodies;
  Pairs        *pairs = &contacts->pairs;
  Sums          sums = {0};
  double(*loads)[MOTION];

  PetscFunctionBegin;
  pairs->tractions.count = pairs->memories.count = 0;
  pairs->with_tractions = contacts->rules.friction;
  PetscCall(PetscCalloc2(bodies->total + 1, &sums.moments, bodies->walls.count + bodies->total + 1, &loads));
  sums.loads = loads + bodies->walls.count;
  for (int p = 0; p < pairs->list.count; p++) SumPair(contacts, rows, (Pair *)pairs->list.items + p, &sums);
  for (int k = 0; k < contacts->blows.count; k++) SumBlow(contacts, (const Blow *)contacts->blows.items + k, &sums);
  PetscCall(ListCheck(&pairs->tractions));
  PetscCall(StoreSums(bodies, &sums));
  PetscCall(PetscFree2(sums.moments, loads));
  *virial = sums.virial, *loaded = sums.loaded;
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
