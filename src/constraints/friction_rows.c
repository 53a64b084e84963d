/* The rows with which each model of friction starts a contact, and the forces that they start from. */
#include <relcp/private/friction.h>

void GripMeasure(const Grip *grip, const Bodies *bodies, double values[3])
{
  for (int k = 0; k < 3; k++) values[k] = grip->offset[k] + PairRowApply(&grip->row[k], grip->link, bodies);
}

void GripForce(const Grip *grip, const Friction *friction, const Rows *rows, double force[3])
{
  const Facet *facets = friction->facets.items;

  for (int k = 0; k < 3; k++) force[k] = grip->last_facet < 0 ? rows->force[grip->link.row + k] : 0;
  for (int f = grip->last_facet; f >= 0; f = facets[f].previous) {
    force[0] += rows->force[facets[f].row];
    for (int k = 0; k < 2; k++) force[k + 1] += rows->force[facets[f].row] * grip->coefficient * facets[f].direction[k];
  }
}

static PetscErrorCode AppendCone(const Friction *friction, Rows *rows, const Grip *grip, const GripStart *start)
{
  int r;

  PetscFunctionBegin;
  PetscCall(RowsGrow(rows, 3, &r));
  for (int k = 0; k < 3; k++) {
    rows->pair[r + k] = grip->row[k];
    rows->link[r + k] = (Link){r + k, grip->link.a, grip->link.b};
    rows->offset[r + k] = grip->offset[k] + (k ? 0 : grip->lift);
    rows->force[r + k] = start->force * (k ? start->ratio[k - 1] : 1);
    rows->kind[r + k] = RELCP_BLOCK_CONE;
  }
  rows->friction[r] = grip->coefficient;
  rows->coulomb[r] = friction->in_tao && !friction->relaxed;
  if (start->earlier) rows->handover[r] = (Handover){start->earlier->link.row, start->depth};
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode FrictionAppendFacet(Friction *friction, Rows *rows, Grip *grip, const double direction[2], double force)
{
  int r;

  PetscFunctionBegin;
  PetscCall(RowsGrow(rows, 1, &r));
  rows->pair[r] = grip->row[0];
  rows->link[r] = (Link){r, grip->link.a, grip->link.b};
  rows->offset[r] = grip->offset[0] + grip->lift;
  rows->force[r] = force;
  for (int k = 0; k < 2; k++) {
    PairRowAdd(&rows->pair[r], grip->coefficient * direction[k], &grip->row[k + 1]);
    rows->offset[r] += grip->coefficient * direction[k] * grip->offset[k + 1];
  }
  ListAppend(&friction->facets, &(Facet){r, grip->last_facet, {direction[0], direction[1]}}, sizeof(Facet));
  PetscCall(ListCheck(&friction->facets));
  grip->last_facet = friction->facets.count - 1;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Evenly spaced directions from an angle. The two beside the starting friction carry it, and all share what is left of
   the normal force. */
static PetscErrorCode AppendPolygon(Friction *friction, Rows *rows, Grip *grip, const GripStart *start, int count,
                                    double angle)
{
  const double spacing = 2 * RELCP_PI / count, use = hypot(start->ratio[0], start->ratio[1]) / grip->coefficient;
  const double place = (atan2(start->ratio[1], start->ratio[0]) - angle) / spacing + count + (count == 2 ? 0.5 : 0);
  const double past = (place - floor(place)) * spacing;
  const int    before = (int)place % count;
  const double shares[2] = {count == 2 ? use : use * sin(spacing - past) / sin(spacing),
                            count == 2 ? 0 : use * sin(past) / sin(spacing)};
  const double total = Max(1, shares[0] + shares[1]), rest = (total - shares[0] - shares[1]) / count;

  PetscFunctionBegin;
  for (int k = 0; k < count; k++) {
    const double share = rest + (k == before ? shares[0] : k == (before + 1) % count ? shares[1] : 0);
    const double direction[2] = {cos(angle + k * spacing), grip->flat ? 0 : sin(angle + k * spacing)};

    PetscCall(FrictionAppendFacet(friction, rows, grip, direction, start->force * share / total));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A contact that stuck gets the fewest directions that surround its force. Any other gets the direction of its last
   force, and the one that opposes its free slip if that differs. */
static PetscErrorCode AppendPredicted(Friction *friction, Rows *rows, Grip *grip, const GripStart *start)
{
  const double ratio = hypot(start->ratio[0], start->ratio[1]), slip = hypot(start->free_slip[0], start->free_slip[1]);
  double       opposed = 0;

  PetscFunctionBegin;
  if (start->force > 0 && ratio > 1e-9 * grip->coefficient) {
    const double direction[2] = {start->ratio[0] / ratio, start->ratio[1] / ratio};

    if (ratio < 0.999 * grip->coefficient) {
      PetscCall(AppendPolygon(friction, rows, grip, start, grip->flat ? 2 : 3,
                              grip->flat ? 0 : atan2(direction[1], direction[0])));
      PetscFunctionReturn(PETSC_SUCCESS);
    }
    PetscCall(FrictionAppendFacet(friction, rows, grip, direction, start->force));
    opposed = -direction[0] * start->free_slip[0] - direction[1] * start->free_slip[1];
  }
  if (grip->coefficient * (slip - opposed) > start->small)
    PetscCall(FrictionAppendFacet(friction, rows, grip,
                                  (double[2]){-start->free_slip[0] / slip, -start->free_slip[1] / slip},
                                  grip->last_facet < 0 ? start->force : 0));
  if (grip->last_facet < 0) PetscCall(FrictionAppendFacet(friction, rows, grip, (double[2]){0}, start->force));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Repeats the earlier grip's directions, turned into this one's tangents, and hands over their forces. */
static PetscErrorCode AppendContinued(Friction *friction, Rows *rows, Grip *grip, const GripStart *start)
{
  const Grip *earlier = start->earlier;

  PetscFunctionBegin;
  for (int f = earlier->last_facet; f >= 0; f = ((const Facet *)friction->facets.items)[f].previous) {
    const Facet old = ((const Facet *)friction->facets.items)[f];
    double      world[3], direction[3] = {0};

    if (rows->force[old.row] == 0 && friction->model == RELCP_FRICTION_RECURSIVE) continue;
    Scale(old.direction[0], earlier->row[1].n, world);
    AddScaled(world, old.direction[1], earlier->row[2].n, world);
    for (int k = 0; k < 2; k++)
      direction[k] = friction->model == RELCP_FRICTION_RECURSIVE ? Dot(world, grip->row[k + 1].n) : old.direction[k];
    Normalize(direction);
    PetscCall(FrictionAppendFacet(friction, rows, grip, direction, 0));
    rows->handover[rows->count - 1] = (Handover){old.row, start->depth};
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode FrictionAppend(Friction *friction, Rows *rows, Grip *grip, const GripStart *start)
{
  const double slip = start->force > 0 ? start->slip : hypot(start->free_slip[0], start->free_slip[1]);

  PetscFunctionBegin;
  grip->link.row = rows->count;
  grip->last_facet = -1;
  grip->lift = friction->relaxed || friction->in_tao ? 0 : grip->coefficient * slip;
  if (friction->model == RELCP_FRICTION_CONE) PetscCall(AppendCone(friction, rows, grip, start));
  else if (start->earlier && start->earlier->flat == grip->flat)
    PetscCall(AppendContinued(friction, rows, grip, start));
  else if (friction->model == RELCP_FRICTION_RECURSIVE) PetscCall(AppendPredicted(friction, rows, grip, start));
  else PetscCall(AppendPolygon(friction, rows, grip, start, grip->flat ? 2 : (int)friction->directions, 0));
  ListAppend(&friction->grips, grip, sizeof(*grip));
  PetscCall(ListCheck(&friction->grips));
  PetscFunctionReturn(PETSC_SUCCESS);
}
