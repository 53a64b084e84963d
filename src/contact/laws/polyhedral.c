/* Coulomb friction with a fixed number of directions, after Anitescu and Hart. */
#include "contact/laws/facets.h"

static PetscErrorCode Append(Contacts *contacts, Rows *rows, ContactCandidate *found, Material material,
                             const ContactRow *earlier)
{
  Friction     *friction = &contacts->friction;
  FrictionGuess guess;

  PetscFunctionBegin;
  PetscCall(FrictionBeginContact(contacts, rows, found, material, earlier, &guess));
  FrictionContact *contact = FrictionOf(contacts, &found->contact);

  if (!ContinuesFacets(contact, &guess))
    PetscCall(AppendPolygon(friction, rows, contact, &guess, contact->flat ? 2 : (int)friction->directions, 0));
  else
    for (int f = guess.earlier->last_facet; f >= 0; f = friction->facets.items[f].previous) {
      const Facet old = friction->facets.items[f];

      PetscCall(AppendFacetFrom(friction, rows, contact, (double[3]){old.direction[0], old.direction[1]}, old.row,
                                guess.depth));
    }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static double Assess(const Friction *friction, FrictionContact *contact, PETSC_UNUSED double gap,
                     PETSC_UNUSED bool loaded)
{
  return FacetsOpposedSlip(friction, contact);
}

const ContactLaw polyhedral_law = {.name = "polyhedral",
                                   .append = Append,
                                   .nextrow = FacetsNextRow,
                                   .normalrow = FrictionNormalRow,
                                   .force = FacetsForce,
                                   .assess = Assess,
                                   .freeze = FacetsFreeze,
                                   .thaw = FacetsThaw};
