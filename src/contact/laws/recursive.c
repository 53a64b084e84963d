/* Coulomb friction with facets only in the directions that the slip calls for. It converges to the round cone. */
#include "contact/laws/facets.h"

/* Friction, as a share of its limit: below the first it has no direction, and below the second the contact sticks. */
static const double no_friction = 1e-9, sticking = 0.999;

/* A sticking contact gets the fewest directions that surround its force. Any other gets the direction of its last
   force, and the one that opposes its free slip if that differs. */
static PetscErrorCode AppendPredicted(Friction *friction, Rows *rows, FrictionContact *contact,
                                      const FrictionGuess *guess)
{
  const double ratio = hypot(guess->ratio[0], guess->ratio[1]), slip = hypot(guess->free_slip[0], guess->free_slip[1]);
  double       opposed = 0;

  PetscFunctionBegin;
  if (guess->force > 0 && ratio > no_friction * contact->coefficient) {
    const double direction[2] = {guess->ratio[0] / ratio, guess->ratio[1] / ratio};

    if (ratio < sticking * contact->coefficient) {
      PetscCall(AppendPolygon(friction, rows, contact, guess, contact->flat ? 2 : 3,
                              contact->flat ? 0 : atan2(direction[1], direction[0])));
      PetscFunctionReturn(PETSC_SUCCESS);
    }
    PetscCall(AppendFacet(friction, rows, contact, direction, guess->force));
    opposed = -direction[0] * guess->free_slip[0] - direction[1] * guess->free_slip[1];
  }
  if (contact->coefficient * (slip - opposed) > guess->negligible)
    PetscCall(AppendFacet(friction, rows, contact,
                          (double[2]){-guess->free_slip[0] / slip, -guess->free_slip[1] / slip},
                          contact->last_facet < 0 ? guess->force : 0));
  if (contact->last_facet < 0) PetscCall(AppendFacet(friction, rows, contact, (double[2]){0}, guess->force));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Repeats the earlier contact's loaded directions, turned into this one's tangents. */
static PetscErrorCode AppendContinued(Friction *friction, Rows *rows, FrictionContact *contact,
                                      const FrictionGuess *guess)
{
  const FrictionContact *earlier = guess->earlier;

  PetscFunctionBegin;
  for (int f = earlier->last_facet; f >= 0; f = friction->facets.items[f].previous) {
    const Facet old = friction->facets.items[f];
    double      world[3], direction[3] = {0};

    if (rows->force[old.row] == 0) continue;
    Scale(old.direction[0], earlier->row[1].n, world);
    AddScaled(world, old.direction[1], earlier->row[2].n, world);
    for (int k = 0; k < 2; k++) direction[k] = Dot(world, contact->row[k + 1].n);
    PetscCall(AppendFacetFrom(friction, rows, contact, direction, old.row, guess->depth));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Append(Contacts *contacts, Rows *rows, ContactCandidate *found, Material material,
                             const ContactRow *earlier)
{
  Friction     *friction = &contacts->friction;
  FrictionGuess guess;

  PetscFunctionBegin;
  PetscCall(FrictionBeginContact(contacts, rows, found, material, earlier, &guess));
  FrictionContact *contact = FrictionOf(contacts, &found->contact);

  PetscCall((ContinuesFacets(contact, &guess) ? AppendContinued : AppendPredicted)(friction, rows, contact, &guess));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static double Assess(const Friction *friction, FrictionContact *contact, double gap, bool loaded)
{
  const double slip = FacetsOpposedSlip(friction, contact);
  const double round = contact->coefficient * hypot(contact->slip[0], contact->slip[1]),
               opposed = contact->coefficient * slip;

  contact->cone_error = friction->relaxed ? Min(round - opposed, round - gap) : loaded || gap < 0 ? round - opposed : 0;
  return slip;
}

/* Appends a facet against the slip. It takes over force from the loaded facet that is nearest in direction. */
static PetscErrorCode OpposeSlip(Friction *friction, Rows *rows, FrictionContact *contact)
{
  const Facet *facets = friction->facets.items;
  const double slip = hypot(contact->slip[0], contact->slip[1]),
               direction[2] = {-contact->slip[0] / slip, -contact->slip[1] / slip};
  double best_cosine = -INFINITY;
  int    nearest = -1;

  PetscFunctionBegin;
  for (int f = contact->last_facet; f >= 0; f = facets[f].previous) {
    const double cosine = facets[f].direction[0] * direction[0] + facets[f].direction[1] * direction[1];

    if (rows->force[facets[f].row] > 0 && cosine > best_cosine) best_cosine = cosine, nearest = facets[f].row;
  }
  PetscCall(AppendFacet(friction, rows, contact, direction, 0));
  if (nearest >= 0) rows->transfer[rows->count - 1] = (ForceTransfer){nearest, contact->cone_error};
  PetscFunctionReturn(PETSC_SUCCESS);
}

const ContactLaw recursive_law = {.name = "recursive",
                                  .append = Append,
                                  .nextrow = FacetsNextRow,
                                  .normalrow = FrictionNormalRow,
                                  .force = FacetsForce,
                                  .assess = Assess,
                                  .refine = OpposeSlip,
                                  .freeze = FacetsFreeze,
                                  .thaw = FacetsThaw};
