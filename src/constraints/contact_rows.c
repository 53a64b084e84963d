/* Contacts on their way into the LCP. */
#include <relcp/private/contacts.h>

/* A later contact continues the pair's loaded one that acts nearest to it. */
static const ContactRow *NearestLoaded(const Contacts *contacts, const Rows *rows, const Pair *pair,
                                       const ContactRow *later)
{
  const ContactRow *all = contacts->rows.items, *nearest = NULL;
  double            least = INFINITY, apart[3], normal[3], friction[3];

  for (int k = pair->last_row; k >= 0; k = all[k].previous) {
    AddScaled(later->arm[0], -1, all[k].arm[0], apart);
    if (ContactForce(contacts, rows, &all[k], normal, friction) > 0 && Dot(apart, apart) < least)
      least = Dot(apart, apart), nearest = &all[k];
  }
  return nearest;
}

static PetscErrorCode AppendSmooth(Contacts *contacts, Rows *rows, const Finding *found, Link link,
                                   const ContactRow *earlier)
{
  PetscFunctionBegin;
  PetscCall(RowsGrow(rows, 1, &link.row));
  rows->pair[link.row] = found->row;
  rows->link[link.row] = link;
  rows->offset[link.row] = found->offset;
  rows->force[link.row] = found->force;
  if (earlier && earlier->grip < 0)
    ListAppend(&rows->handovers, &(Handover){earlier->row, link.row, found->depth}, sizeof(Handover));
  if (contacts->rules.stressed_growth)
    ListAppend(&contacts->levers, &(Lever){link, {found->lever[0], found->lever[1]}}, sizeof(Lever));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode AppendRough(Contacts *contacts, Rows *rows, Finding *found, Grip *grip, const ContactRow *earlier)
{
  const Pair     *pair = PairOfContact(contacts, &found->contact);
  const Traction *traction =
      pair->traction < 0 ? NULL : (const Traction *)contacts->pairs.tractions.items + pair->traction;
  GripStart start = {.force = found->force, .small = 1e-6 * contacts->rules.tolerance, .depth = found->depth};
  double    values[3];

  PetscFunctionBegin;
  ContactsFrame(contacts, found, grip);
  GripMeasure(grip, contacts->bodies, values);
  for (int k = 0; k < 2; k++) {
    start.free_slip[k] = values[k + 1];
    if (traction) start.ratio[k] = Dot(traction->ratio[found->contact.slot], grip->row[k + 1].n);
  }
  if (traction) start.slip = traction->speed[found->contact.slot] * contacts->rules.dt;
  if (earlier && earlier->grip >= 0) start.earlier = (const Grip *)contacts->friction.grips.items + earlier->grip;
  found->contact.grip = contacts->friction.grips.count;
  PetscCall(FrictionAppend(&contacts->friction, rows, grip, &start));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Planar bodies that lie on each other or on a floor press on nothing, so they have no friction there. */
double ContactsCoefficient(const Contacts *contacts, const Pair *pair, const double normal[3])
{
  const Bodies *bodies = contacts->bodies;

  if (!contacts->rules.friction || (bodies->planar && normal[0] == 0 && normal[1] == 0)) return 0;
  return FrictionCoefficient(&contacts->friction, bodies->body[pair->i].material,
                             pair->j < 0 ? WallOf(bodies, pair->j)->material : bodies->body[pair->j].material);
}

PetscErrorCode ContactsAppend(Contacts *contacts, Rows *rows)
{
  const bool first_rows = contacts->rows.count == 0;

  PetscFunctionBegin;
  for (List *list = contacts->findings; list < contacts->findings + MAX_CHUNKS; list->count = 0, list++) {
    for (int k = 0; k < list->count; k++) {
      Finding          *found = (Finding *)list->items + k;
      Pair             *pair = PairOfContact(contacts, &found->contact);
      const ContactRow *earlier = first_rows ? NULL : NearestLoaded(contacts, rows, pair, &found->contact);
      const Link        link = LinkOfPair(pair, rows->count);
      const double      coefficient = ContactsCoefficient(contacts, pair, found->row.n);

      if (earlier) found->contact.slot = earlier->slot;
      if (!contacts->rules.warm) earlier = NULL;
      if (coefficient == 0) PetscCall(AppendSmooth(contacts, rows, found, link, earlier));
      else PetscCall(AppendRough(contacts, rows, found, &(Grip){.link = link, .coefficient = coefficient}, earlier));
      found->contact.row = link.row;
      found->contact.previous = pair->last_row;
      pair->last_row = contacts->rows.count;
      ListAppend(&contacts->rows, &found->contact, sizeof(ContactRow));
      PetscCall(ListCheck(&contacts->rows));
    }
  }
  PetscCall(ListCheck(&contacts->levers));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ContactsDestroy(Contacts *contacts)
{
  PetscFunctionBegin;
  PetscCall(PairsDestroy(&contacts->pairs));
  FrictionDestroy(&contacts->friction);
  ListFree(&contacts->rows);
  ListFree(&contacts->blows);
  ListFree(&contacts->levers);
  PetscCall(PetscFree(contacts->per_body));
  PetscCall(PetscFree(contacts->stiffness));
  for (int c = 0; c < MAX_CHUNKS; c++) ListFree(&contacts->findings[c]);
  PetscFunctionReturn(PETSC_SUCCESS);
}
