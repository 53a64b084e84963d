/* Contact rows on their way into the LCP, and their forces on the way back. */
#include <relcp/private/contacts.h>

/* A later row continues the pair's loaded row that acts nearest to it. */
static const ContactRow *NearestLoadedRow(const Contacts *contacts, const Rows *rows, const Pair *pair,
                                          const ContactRow *later)
{
  const ContactRow *all = contacts->rows.items, *nearest = NULL;
  double            least = INFINITY, apart[3];

  for (int k = pair->last_row; k >= 0; k = all[k].previous) {
    AddScaled(later->arm[0], -1, all[k].arm[0], apart);
    if (rows->force[all[k].row] > 0 && Dot(apart, apart) < least) least = Dot(apart, apart), nearest = &all[k];
  }
  return nearest;
}

PetscErrorCode ContactsAppend(Contacts *contacts, Rows *rows)
{
  const bool first_rows = contacts->rows.count == 0;

  PetscFunctionBegin;
  for (List *list = contacts->findings; list < contacts->findings + MAX_CHUNKS; list->count = 0, list++) {
    int r;

    if (!list->count) continue;
    PetscCall(RowsGrow(rows, list->count, &r));
    for (Finding *found = list->items; found < (Finding *)list->items + list->count; found++, r++) {
      Pair             *pair = (Pair *)contacts->pairs.list.items + found->contact.pair;
      const ContactRow *earlier = first_rows ? NULL : NearestLoadedRow(contacts, rows, pair, &found->contact);

      rows->pair[r] = found->row;
      rows->link[r] = (Link){r, pair->i, PetscMax(pair->j, -1)};
      rows->offset[r] = found->offset;
      rows->force[r] = found->force;
      if (earlier) found->contact.slot = earlier->slot;
      if (earlier && contacts->rules.warm)
        ListAppend(&rows->handovers, &(Handover){earlier->row, r, found->depth}, sizeof(Handover));
      if (contacts->rules.stressed_growth)
        ListAppend(&contacts->levers, &(Lever){rows->link[r], {found->lever[0], found->lever[1]}}, sizeof(Lever));
      found->contact.row = r;
      found->contact.previous = pair->last_row;
      pair->last_row = contacts->rows.count;
      ListAppend(&contacts->rows, &found->contact, sizeof(ContactRow));
      PetscCall(ListCheck(&contacts->rows));
    }
  }
  PetscCall(ListCheck(&contacts->levers));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Sums arm (x) force on each body into `moments`, and the forces into the linear part of `loads`. */
static void SumLoads(Contacts *contacts, const Rows *rows, double (*moments)[9], double (*loads)[MOTION],
                     double *virial, double *loaded)
{
  const Bodies *bodies = contacts->bodies;

  for (int k = 0; k < contacts->rows.count; k++) {
    const ContactRow *contact = (const ContactRow *)contacts->rows.items + k;
    Pair             *pair = (Pair *)contacts->pairs.list.items + contact->pair;
    const double      force = rows->force[contact->row], *n = rows->pair[contact->row].n;
    double            d[3];

    if (force == 0) continue;
    ++*loaded;
    pair->force[contact->slot] += force;
    for (int side = 0; side < (pair->j < 0 ? 1 : 2); side++) {
      const int    body = side ? pair->j : pair->i;
      const double signed_force = side ? force : -force;

      AddScaled(loads[body], signed_force, n, loads[body]);
      for (int e = 0; e < 9; e++) moments[body][e] += contact->arm[side][e / 3] * signed_force * n[e % 3];
    }
    if (pair->j < 0) continue;
    PairOffset(bodies, pair, &bodies->body[pair->i].solid, &bodies->body[pair->j].solid, d);
    *virial += force * Dot(n, d);
  }
}

PetscErrorCode ContactsReport(Contacts *contacts, const Rows *rows, double *virial, double *loaded)
{
  const Bodies *bodies = contacts->bodies;
  Fields        fields;
  double(*moments)[9], (*loads)[MOTION];

  PetscFunctionBegin;
  *virial = *loaded = 0;
  for (int p = 0; p < contacts->pairs.list.count; p++)
    memset(((Pair *)contacts->pairs.list.items)[p].force, 0, sizeof(double[SLOTS]));
  PetscCall(PetscCalloc2(bodies->total + 1, &moments, bodies->total + 1, &loads));
  SumLoads(contacts, rows, moments, loads, virial, loaded);
  PetscCall(HaloCollect(bodies, HALO_NINE, moments));
  PetscCall(HaloCollect(bodies, HALO_MOTION, loads));
  PetscCall(FieldsGet(bodies->swarm, &fields));
  for (int i = 0; i < bodies->owned; i++) {
    const double per_volume = 1 / SolidVolume(&bodies->body[i].solid);

    Copy(loads[i], fields.contact_force[i]);
    for (int e = 0; e < 9; e++) fields.stress[i][e] = moments[i][e] * per_volume;
  }
  PetscCall(FieldsRestore(bodies->swarm, &fields));
  PetscCall(PetscFree2(moments, loads));
  PetscFunctionReturn(PETSC_SUCCESS);
}

void ContactsDescribe(const Contacts *contacts, const Rows *rows, int index, ReLCPContact *contact)
{
  const ContactRow *row = (const ContactRow *)contacts->rows.items + index;
  const Pair       *pair = (const Pair *)contacts->pairs.list.items + row->pair;
  const Body       *body = contacts->bodies->body;

  *contact =
      (ReLCPContact){.id = {body[pair->i].id}, .wall = pair->j < 0 ? -1 - pair->j : -1, .force = rows->force[row->row]};
  if (pair->j >= 0) contact->id[1] = body[pair->j].id;
  Copy(row->point, contact->point);
  Copy(rows->pair[row->row].n, contact->normal);
}

PetscErrorCode ContactsDestroy(Contacts *contacts)
{
  PetscFunctionBegin;
  PetscCall(PairsDestroy(&contacts->pairs));
  ListFree(&contacts->rows);
  ListFree(&contacts->levers);
  PetscCall(PetscFree(contacts->per_body));
  PetscCall(PetscFree(contacts->stiffness));
  for (int c = 0; c < MAX_CHUNKS; c++) ListFree(&contacts->findings[c]);
  PetscFunctionReturn(PETSC_SUCCESS);
}
