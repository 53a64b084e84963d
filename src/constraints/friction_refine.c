/* From a solution of the relaxed problem towards Coulomb's law, and from facets towards the round cone.

   In the relaxed problem a contact that slips also lifts, by the coefficient times the slip. Adding that lift to its
   offset and solving again is a fixed-point iteration, which Aitken's extrapolation speeds up. */
#include <relcp/private/friction.h>

static const double least_boost = 1, most_boost = 4;

enum { TOO_MUCH_LIFT, TOO_LITTLE_LIFT, CONE_ERROR, ERRORS };
enum { CHANGE_TIMES_LAST, CHANGE_TIMES_ITSELF, SUMS };

/* The most of the slip that any direction opposes. */
static double Opposed(const Friction *friction, const Grip *grip)
{
  const Facet *facets = friction->facets.items;
  double       most = grip->last_facet < 0 ? hypot(grip->slip[0], grip->slip[1]) : 0;

  for (int f = grip->last_facet; f >= 0; f = facets[f].previous)
    most = Max(most, -facets[f].direction[0] * grip->slip[0] - facets[f].direction[1] * grip->slip[1]);
  return most;
}

static bool IsLoaded(const Friction *friction, const Rows *rows, const Grip *grip)
{
  double force[3];

  GripForce(grip, friction, rows, force);
  return force[0] > 0;
}

static void Assess(const Friction *friction, const Bodies *bodies, const Rows *rows, Grip *grip, double errors[ERRORS],
                   double sums[SUMS])
{
  const bool   loaded = IsLoaded(friction, rows, grip);
  const double last = grip->shortfall;
  double       values[3];

  GripMeasure(grip, bodies, values);
  grip->slip[0] = values[1], grip->slip[1] = values[2];
  const double gap = values[0], round = grip->coefficient * hypot(values[1], values[2]),
               opposed = grip->coefficient * Opposed(friction, grip);

  grip->shortfall = friction->relaxed ? 0 : opposed - grip->lift;
  grip->violation = friction->model != RELCP_FRICTION_RECURSIVE ? 0
                    : friction->relaxed                         ? Min(round - opposed, round - gap)
                    : loaded || gap < 0                         ? round - opposed
                                                                : 0;
  errors[TOO_MUCH_LIFT] = Max(errors[TOO_MUCH_LIFT], loaded ? -grip->shortfall : Min(-gap, -grip->shortfall));
  errors[CONE_ERROR] = Max(errors[CONE_ERROR], grip->violation);
  if (!loaded) return;
  errors[TOO_LITTLE_LIFT] = Max(errors[TOO_LITTLE_LIFT], grip->shortfall);
  sums[CHANGE_TIMES_LAST] += (grip->shortfall - last) * last;
  sums[CHANGE_TIMES_ITSELF] += (grip->shortfall - last) * (grip->shortfall - last);
}

static void CorrectLift(const Friction *friction, Rows *rows, Grip *grip)
{
  const Facet *facets = friction->facets.items;
  const double change = Max((IsLoaded(friction, rows, grip) ? friction->boost : 1) * grip->shortfall, -grip->lift);

  grip->lift += change;
  if (grip->last_facet < 0) rows->offset[grip->link.row] += change;
  for (int f = grip->last_facet; f >= 0; f = facets[f].previous) rows->offset[facets[f].row] += change;
}

/* The new facet takes force from the loaded one that is most like it. */
static PetscErrorCode OpposeSlip(Friction *friction, Rows *rows, Grip *grip)
{
  const Facet *facets = friction->facets.items;
  const double slip = hypot(grip->slip[0], grip->slip[1]),
               direction[2] = {-grip->slip[0] / slip, -grip->slip[1] / slip};
  double likeness = -INFINITY;
  int    nearest = -1;

  PetscFunctionBegin;
  for (int f = grip->last_facet; f >= 0; f = facets[f].previous) {
    const double own = facets[f].direction[0] * direction[0] + facets[f].direction[1] * direction[1];

    if (rows->force[facets[f].row] > 0 && own > likeness) likeness = own, nearest = facets[f].row;
  }
  PetscCall(FrictionAppendFacet(friction, rows, grip, direction, 0));
  if (nearest >= 0) rows->handover[rows->count - 1] = (Handover){nearest, grip->violation};
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode FrictionAssess(Friction *friction, const Bodies *bodies, const Rows *rows, bool first,
                              FrictionError *error)
{
  double errors[ERRORS] = {0}, sums[SUMS] = {0};

  PetscFunctionBegin;
  for (int g = 0; g < friction->grips.count; g++)
    Assess(friction, bodies, rows, (Grip *)friction->grips.items + g, errors, sums);
  PetscCall(Reduce(bodies->comm, MPI_MAX, ERRORS, errors));
  PetscCall(Reduce(bodies->comm, MPI_SUM, SUMS, sums));
  *error = (FrictionError){Max(errors[TOO_MUCH_LIFT], errors[CONE_ERROR]), errors[TOO_LITTLE_LIFT]};
  /* While facets are missing, the slips change for another reason than the lifts. */
  const bool steady = !first && sums[CHANGE_TIMES_ITSELF] > 0 &&
                      errors[CONE_ERROR] < 0.5 * Max(errors[TOO_MUCH_LIFT], errors[TOO_LITTLE_LIFT]);

  friction->boost =
      steady ? Clamp(-friction->boost * sums[CHANGE_TIMES_LAST] / sums[CHANGE_TIMES_ITSELF], least_boost, most_boost)
             : 1;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode FrictionRefine(Friction *friction, Rows *rows, double enough, bool only_down)
{
  PetscFunctionBegin;
  if (only_down) friction->boost = 1;
  for (int g = 0; g < friction->grips.count; g++) {
    Grip *grip = (Grip *)friction->grips.items + g;

    if (!only_down || grip->shortfall < 0) CorrectLift(friction, rows, grip);
    if (grip->violation > enough / 2) PetscCall(OpposeSlip(friction, rows, grip));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}
