/* The facets of a friction cone. */
#include "contact/laws/facets.h"

void FacetFill(const FrictionContact *contact, const Facet *facet, const PairRow *normal, double offset, Rows *rows)
{
  const int r = facet->row;

  rows->pair[r] = *normal;
  rows->offset[r] = offset;
  for (int k = 0; k < 2; k++) {
    PairRowAdd(&rows->pair[r], contact->coefficient * facet->direction[k], &contact->row[k + 1]);
    rows->offset[r] += contact->coefficient * facet->direction[k] * contact->offset[k + 1];
  }
}

PetscErrorCode AppendFacet(Friction *friction, Rows *rows, FrictionContact *contact, const double direction[2],
                           double force)
{
  int r;

  PetscFunctionBegin;
  PetscCall(RowsGrow(rows, 1, &r));
  const Facet facet = {r, contact->last_facet, {direction[0], direction[1]}};

  FacetFill(contact, &facet, &contact->row[0], contact->offset[0] + contact->de_saxce_shift, rows);
  rows->link[r] = (Link){r, contact->link.a, contact->link.b};
  rows->force[r] = force;
  ListPush(&friction->facets, &facet);
  PetscCall(ListCheck(&friction->facets.untyped));
  contact->last_facet = friction->facets.count - 1;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode AppendPolygon(Friction *friction, Rows *rows, FrictionContact *contact, const FrictionGuess *guess,
                             int count, double angle)
{
  /* The guessed friction is the share `mobilisation` of its limit, and points `past` radians beyond facet `before`. */
  const double spacing = 2 * RELCP_PI / count,
               mobilisation = hypot(guess->ratio[0], guess->ratio[1]) / contact->coefficient;
  const double place = (atan2(guess->ratio[1], guess->ratio[0]) - angle) / spacing + count + (count == 2 ? 0.5 : 0);
  const double past = (place - floor(place)) * spacing;
  const int    before = (int)place % count;
  const double shares[2] = {count == 2 ? mobilisation : mobilisation * sin(spacing - past) / sin(spacing),
                            count == 2 ? 0 : mobilisation * sin(past) / sin(spacing)};
  const double total = Max(1, shares[0] + shares[1]), rest = (total - shares[0] - shares[1]) / count;

  PetscFunctionBegin;
  for (int k = 0; k < count; k++) {
    const double share = rest + (k == before ? shares[0] : k == (before + 1) % count ? shares[1] : 0);
    const double direction[2] = {cos(angle + k * spacing), contact->flat ? 0 : sin(angle + k * spacing)};

    PetscCall(AppendFacet(friction, rows, contact, direction, guess->force * share / total));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode AppendFacetFrom(Friction *friction, Rows *rows, FrictionContact *contact, double direction[3],
                               int old_row, double depth)
{
  PetscFunctionBegin;
  Normalize(direction);
  PetscCall(AppendFacet(friction, rows, contact, direction, 0));
  rows->transfer[rows->count - 1] = (ForceTransfer){old_row, depth};
  PetscFunctionReturn(PETSC_SUCCESS);
}

double FacetsOpposedSlip(const Friction *friction, const FrictionContact *contact)
{
  const Facet *facets = friction->facets.items;
  double       most = 0;

  for (int f = contact->last_facet; f >= 0; f = facets[f].previous)
    most = Max(most, -facets[f].direction[0] * contact->slip[0] - facets[f].direction[1] * contact->slip[1]);
  return most;
}

/* The cursor is one more than the facet that was returned last, or -1 after the closing row. */
int FacetsNextRow(const Contacts *contacts, const ContactRow *contact, int *cursor)
{
  const FrictionContact *own = FrictionOf(contacts, contact);
  const Facet           *facets = contacts->friction.facets.items;

  if (own->frozen && *cursor == 0) {
    *cursor = -1;
    return own->closing_row;
  }
  const int next = *cursor > 0 ? facets[*cursor - 1].previous : own->last_facet;

  *cursor = next + 1;
  return next < 0 ? -1 : facets[next].row;
}

double FacetsForce(const Contacts *contacts, const Rows *rows, const ContactRow *contact, double friction[3])
{
  const FrictionContact *own = FrictionOf(contacts, contact);
  const Facet           *facets = contacts->friction.facets.items;
  double                 force[3] = {0};

  for (int f = own->last_facet; f >= 0; f = facets[f].previous) {
    force[0] += rows->force[facets[f].row];
    for (int k = 0; k < 2; k++) force[k + 1] += rows->force[facets[f].row] * own->coefficient * facets[f].direction[k];
  }
  if (own->closed) force[0] = own->closing_force;
  return FrictionContactForce(own, force, friction);
}
