/* Frozen friction for the laws with facets, within a problem that has only bounds.

   One more row takes the normal force, and closes the gap without lift. The facets keep only their tangential parts,
   and get a compliance about their present forces. That is a proximal step from the last solve: where the motion stays
   as it was, so does the friction. */
#include "contact/laws/facets.h"

/* That compliance over a facet's diagonal. With less, sliding friction would leave its limit further; with more, a
   contact that sticks would slip further. */
static const double facet_softness = 0.3;

PetscErrorCode FacetsFreeze(Contacts *contacts, Rows *rows, const ContactRow *row)
{
  FrictionContact *contact = FrictionOf(contacts, row);
  const Facet     *facets = contacts->friction.facets.items;
  const double     force = ContactNormalForce(contacts, rows, row),
               opposed = contact->coefficient * FacetsOpposedSlip(&contacts->friction, contact);

  PetscFunctionBegin;
  if (contact->closing_row < 0) PetscCall(RowsGrow(rows, 1, &contact->closing_row));
  const int closing = contact->closing_row;

  rows->pair[closing] = contact->row[0];
  rows->link[closing] = (Link){closing, contact->link.a, contact->link.b};
  rows->offset[closing] = contact->offset[0];
  rows->force[closing] = force;
  rows->disabled[closing] = false;
  for (int f = contact->last_facet; f >= 0; f = facets[f].previous) {
    const int r = facets[f].row;

    rows->compliance[r] = facet_softness * contact->mobility;
    FacetFill(contact, &facets[f], &(PairRow){0}, opposed - rows->compliance[r] * rows->force[r], rows);
    rows->disabled[r] = force == 0;
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

void FacetsThaw(Contacts *contacts, Rows *rows, const ContactRow *row)
{
  FrictionContact *contact = FrictionOf(contacts, row);
  const Facet     *facets = contacts->friction.facets.items;

  for (int f = contact->last_facet; f >= 0; f = facets[f].previous) {
    FacetFill(contact, &facets[f], &contact->row[0], contact->offset[0] + contact->de_saxce_shift, rows);
    rows->compliance[facets[f].row] = 0;
    rows->disabled[facets[f].row] = rows->disabled[contact->closing_row];
  }
  contact->closing_force = rows->force[contact->closing_row];
  contact->closed = true;
  rows->disabled[contact->closing_row] = true;
}
