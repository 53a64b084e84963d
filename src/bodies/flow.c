#include <relcp/private/flow.h>
#include <relcp/private/random.h>

static PetscErrorCode RemoveMarked(DM swarm, int count, const bool marked[])
{
  int kept = count;

  PetscFunctionBegin;
  for (int i = count - 1; i >= 0; i--)
    if (marked[i] && i != --kept) PetscCall(DMSwarmCopyPoint(swarm, kept, i));
  if (kept < count) PetscCall(SwarmResize(swarm, kept));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode FlowRemove(Bodies *bodies, int count, const PetscInt64 ids[])
{
  PetscInt64 *all;
  PlacedId   *own;
  bool       *marked;
  int        *counts, *starts, *found, size, owned, missing = 0;

  PetscFunctionBegin;
  PetscCallMPI(MPI_Comm_size(bodies->comm, &size));
  PetscCall(PetscCalloc2(size, &counts, size + 1, &starts));
  PetscCallMPI(MPI_Allgather(&count, 1, MPI_INT, counts, 1, MPI_INT, bodies->comm));
  for (int r = 0; r < size; r++) starts[r + 1] = starts[r] + counts[r];
  const int total = starts[size];

  PetscCall(SwarmSortedIds(bodies->swarm, &owned, &own));
  PetscCall(PetscCalloc3(total + 1, &all, total + 1, &found, owned + 1, &marked));
  PetscCallMPI(MPI_Allgatherv(ids, count, MPIU_INT64, all, counts, starts, MPIU_INT64, bodies->comm));
  for (int k = 0; k < total; k++) {
    const PlacedId *body = FindId(owned, own, all[k]);

    if (body) found[k] = marked[body->place] = true;
  }
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, found, total, MPI_INT, MPI_MAX, bodies->comm));
  while (missing < total && found[missing]) missing++;
  const PetscInt64 unknown = all[missing];

  if (missing == total) PetscCall(RemoveMarked(bodies->swarm, owned, marked));
  PetscCall(PetscFree(own));
  PetscCall(PetscFree2(counts, starts));
  PetscCall(PetscFree3(all, found, marked));
  PetscCheck(missing == total, bodies->comm, PETSC_ERR_ARG_OUTOFRANGE, "No body has the id %lld", (long long)unknown);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static bool IsWithin(const double bounds[6], const double x[3], const double margin[3])
{
  for (size_t k = 0; k < 3; k++)
    if (x[k] < bounds[2 * k] - margin[k] || x[k] > bounds[2 * k + 1] + margin[k]) return false;
  return true;
}

static PetscErrorCode Drain(const Flow *flow, Bodies *bodies, bool *changed)
{
  Fields fields;
  bool  *marked;

  PetscFunctionBegin;
  PetscCall(FieldsGet(bodies->swarm, &fields));
  PetscCall(PetscMalloc1(fields.count + 1, &marked));
  for (int i = 0; i < fields.count; i++) {
    marked[i] = !fields.fixed[i] && !IsWithin(flow->bounds, fields.x[i], (double[3]){0});
    *changed = *changed || marked[i];
  }
  PetscCall(FieldsRestore(bodies->swarm, &fields));
  PetscCall(RemoveMarked(bodies->swarm, fields.count, marked));
  PetscCall(PetscFree(marked));
  PetscCall(Anywhere(bodies->comm, changed));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A uniform place and a uniform orientation. In the plane, the model's own orientation turns about z. */
static Solid DrawCandidate(const Flow *flow, const Bodies *bodies, PetscInt64 number)
{
  const uint64_t key = RandomStream(bodies->seed, RANDOM_INFLOW, number);
  const double  *given = flow->model.orientation;
  Solid          solid = SolidMake(flow->model.shape, flow->model.size, flow->model.shape_parameters);
  double         axis[3], spin[4] = {1};

  for (size_t k = 0; k < 3; k++)
    solid.x[k] = flow->inlet[2 * k] + RandomUniform(key, 2 + k) * (flow->inlet[2 * k + 1] - flow->inlet[2 * k]);
  QuatTurn(spin, (double[3]){0, 0, 2 * RELCP_PI * RandomUniform(key, 5)}, spin);
  if (bodies->planar) QuatMultiply(spin, 1, given, solid.q);
  else {
    RandomDirection(key, false, axis);
    QuatAlong(axis, solid.q);
    QuatMultiply(solid.q, 1, spin, solid.q);
  }
  QuatNormalize(solid.q);
  SolidPrepare(&solid);
  return solid;
}

/* Looks at the nearest image and, for bodies that are long beside the period, at those next to it. */
static bool Overlap(const Box *box, const Solid *a, const Solid *b)
{
  const double reach = SolidOuterRadius(a) + SolidOuterRadius(b);
  double       nearest[3], d[3];
  int          image[3];

  AddScaled(b->x, -1, a->x, nearest);
  BoxShorten(box, nearest, image);
  for (int choice = 0; choice < 8 && hypot(nearest[1], nearest[2]) < reach; choice++) {
    Touch touch = {.normal = {1}};

    Copy(nearest, d);
    if (choice & 2) {
      d[0] -= copysign(1, nearest[1]) * box->shift;
      BoxShorten(box, d, image);
    }
    for (int k = 0; k < 3; k++)
      if (choice >> k & 1) d[k] -= copysign(box->period[k] > 0 ? box->period[k] : INFINITY, d[k]);
    if (Dot(d, d) >= reach * reach) continue;
    Separation(a, b, d, 0, &touch);
    if (touch.gap < 0) return true;
  }
  return false;
}

static PetscErrorCode FindBlocked(const Flow *flow, const Bodies *bodies, int count, const Solid candidates[],
                                  int blocked[])
{
  Fields fields;
  Touch  touches[MAX_TOUCHES];

  PetscFunctionBegin;
  PetscCall(FieldsGet(bodies->swarm, &fields));
  for (int i = 0; i < fields.count; i++) {
    Solid  solid;
    double margin[3];

    FieldsSolid(&fields, i, &solid);
    for (int k = 0; k < 3; k++)
      margin[k] = bodies->box.period[k] > 0 ? INFINITY : SolidOuterRadius(&solid) + SolidOuterRadius(candidates);
    if (!IsWithin(flow->inlet, solid.x, margin)) continue;
    for (int c = 0; c < count; c++) blocked[c] = blocked[c] || Overlap(&bodies->box, &candidates[c], &solid);
  }
  PetscCall(FieldsRestore(bodies->swarm, &fields));
  for (int j = -1; j >= -bodies->walls.count; j--) {
    for (int c = 0; c < count && WallOf(bodies, j)->present; c++) {
      SeparationFromSurface(&candidates[c], &WallOf(bodies, j)->surface, 0, touches);
      blocked[c] = blocked[c] || touches[0].gap < 0;
    }
  }
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, blocked, count, MPI_INT, MPI_MAX, bodies->comm));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Place(const Flow *flow, Bodies *bodies, int count, const Solid solids[])
{
  Fields fields;
  int    rank, first;

  PetscFunctionBegin;
  PetscCallMPI(MPI_Comm_rank(bodies->comm, &rank));
  PetscCall(SwarmGrow(bodies->swarm, rank ? 0 : count, &first));
  PetscCall(FieldsGet(bodies->swarm, &fields));
  for (int k = 0; k < count && rank == 0; k++) {
    ReLCPBody body = flow->model;

    body.id = bodies->last_id + 1 + k;
    Copy(solids[k].x, body.position);
    memcpy(body.orientation, solids[k].q, sizeof(body.orientation));
    FieldsWrite(&fields, first + k, &body);
  }
  PetscCall(FieldsRestore(bodies->swarm, &fields));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Every rank draws the same places, so the result does not depend on the ranks. */
static PetscErrorCode Pour(Flow *flow, Bodies *bodies, double dt, bool *changed)
{
  Solid *candidates;
  int   *blocked, placed = 0;

  PetscFunctionBegin;
  flow->owed += flow->rate * dt;
  const int due = (int)Min(flow->owed + 1e-9, Min(2 * flow->rate * dt + 16, 1e4)), count = 4 * due + 8;

  if (due == 0) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCheck(bodies->last_id < (1LL << 53) - due, bodies->comm, PETSC_ERR_USER_INPUT,
             "-relcp_inflow_rate: new bodies need ids above the largest, %lld, but below 2^53",
             (long long)bodies->last_id);
  PetscCall(PetscCalloc2(count, &candidates, count, &blocked));
  for (int c = 0; c < count; c++) candidates[c] = DrawCandidate(flow, bodies, flow->tries++);
  PetscCall(FindBlocked(flow, bodies, count, candidates, blocked));
  for (int c = 0; c < count && placed < due; c++) {
    for (int k = 0; k < placed && !blocked[c]; k++) blocked[c] = Overlap(&bodies->box, &candidates[c], &candidates[k]);
    if (!blocked[c]) candidates[placed++] = candidates[c];
  }
  PetscCall(Place(flow, bodies, placed, candidates));
  PetscCall(PetscFree2(candidates, blocked));
  flow->owed -= placed;
  *changed = *changed || placed;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode FlowAdvance(Flow *flow, Bodies *bodies, double dt, bool *changed)
{
  PetscFunctionBegin;
  *changed = false;
  if (flow->bounded) PetscCall(Drain(flow, bodies, changed));
  if (flow->rate > 0) PetscCall(Pour(flow, bodies, dt, changed));
  PetscFunctionReturn(PETSC_SUCCESS);
}
