/* Overdamped and inertial motion. */
#include <relcp/private/dynamics.h>

/* Bodies within this share of their radius get rows even at rest, since a neighbour may push them. */
static const double least_pace = 0.01;

PetscErrorCode DynamicsResize(Dynamics *dynamics, const Bodies *bodies)
{
  bool differs = !dynamics->W || dynamics->count != bodies->owned;

  PetscFunctionBegin;
  PetscCall(Anywhere(bodies->comm, &differs));
  if (!differs) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(DynamicsDestroy(dynamics));
  dynamics->count = bodies->owned;
  PetscCall(PetscCalloc1(dynamics->count + 1, &dynamics->mobility));
  PetscCall(PetscCalloc1(dynamics->count + 1, &dynamics->spin_gain));
  PetscCall(MobilityCreateMat(bodies->comm, dynamics->count, dynamics->mobility, &dynamics->W));
  PetscCall(MatCreateVecs(dynamics->W, &dynamics->force, &dynamics->free_motion));
  PetscCall(VecDuplicate(dynamics->force, &dynamics->motion));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode DynamicsDestroy(Dynamics *dynamics)
{
  PetscFunctionBegin;
  PetscCall(MatDestroy(&dynamics->W));
  PetscCall(CouplingReset(&dynamics->coupling));
  PetscCall(VecDestroy(&dynamics->force));
  PetscCall(VecDestroy(&dynamics->free_motion));
  PetscCall(VecDestroy(&dynamics->motion));
  PetscCall(PetscFree(dynamics->mobility));
  PetscCall(PetscFree(dynamics->spin_gain));
  ListFree(&dynamics->drifts);
  PetscFunctionReturn(PETSC_SUCCESS);
}

typedef struct {
  Dynamics *dynamics;
  Bodies   *bodies;
  Fields    fields;
  double    dt;
  bool      flows;
  const double (*force)[MOTION];
  double (*free_motion)[MOTION];
  double (*drift)[MOTION]; /* with the flow of the application's function */
  MotionFault fault[MAX_CHUNKS];
  PetscInt64  culprit[MAX_CHUNKS];
} Flight;

PetscErrorCode DynamicsGeometricMobility(Dynamics *dynamics, const Bodies *bodies)
{
  PetscFunctionBegin;
  for (int i = 0; i < bodies->owned; i++)
    dynamics->mobility[i] = MobilityOfLength(&bodies->body[i].solid, !bodies->body[i].fixed, bodies->planar);
  PetscCall(PetscObjectStateIncrease((PetscObject)dynamics->W));
  PetscCall(VecSet(dynamics->free_motion, 0));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Under a coupling, the free motion already holds what the forces do. */
static void Overdamped(const Flight *flight, int i)
{
  const Dynamics *dynamics = flight->dynamics;
  const Medium   *medium = &dynamics->medium;
  const Bodies   *bodies = flight->bodies;
  const Body     *body = &bodies->body[i];
  Mobility       *block = &dynamics->mobility[i];
  double         *u = flight->free_motion[i];

  if (!DynamicsCouples(dynamics)) {
    *block = dynamics->model == RELCP_MOBILITY_ISOTROPIC
                 ? MobilityOfLength(&body->solid, flight->dt / dynamics->drag, bodies->planar)
                 : MobilityOfShape(&body->solid, flight->dt / dynamics->fluid.viscosity, bodies->planar);
    MobilityApply(block, flight->force[i], flight->force[i] + 3, u, u + 3);
  }
  if (flight->flows) MediumCarry(medium, &bodies->box, &body->solid, flight->dt, u);
  if (medium->propulsion != 0) MediumPropel(medium, &body->solid, flight->dt, u);
  if (medium->kT > 0) MediumShake(medium, bodies->seed, body->id, block, u);
  for (int k = 0; medium->flow && k < MOTION; k++) u[k] += flight->drift[i][k];
  if (bodies->planar) u[2] = u[3] = u[4] = 0;
}

/* Replaces the turn dt * spin by that of the free rotor. */
static bool Gyrate(const Solid *solid, const double moments[3], double dt, double turn[3], double gain[3])
{
  double axes[3][3], spin[3], own_turn[3];

  QuatAxes(solid->q, axes);
  for (int k = 0; k < 3; k++) spin[k] = Dot(axes[k], turn) / dt;
  if (!RotorAdvance(moments, dt, spin, own_turn)) return false;
  for (int k = 0; k < 3; k++) turn[k] = 0;
  for (int k = 0; k < 3; k++) {
    AddScaled(turn, own_turn[k], axes[k], turn);
    AddScaled(gain, spin[k] - own_turn[k] / dt, axes[k], gain);
  }
  return true;
}

static bool Inertial(const Flight *flight, int i)
{
  const Solid *solid = &flight->bodies->body[i].solid;
  const double dt = flight->dt, mass = flight->fields.mass[i];
  const bool   planar = flight->bodies->planar;
  Mobility    *block = &flight->dynamics->mobility[i];
  double      *u = flight->free_motion[i], moments[3], tensor[6];

  SolidInertia(solid, mass, moments);
  const bool gyrates = !planar && solid->shape != RELCP_SPHERE;

  /* In the plane the other two rotations are eliminated before the inertia is inverted. */
  if (planar) QuatTensor(solid->q, moments, tensor);
  *block = MobilityIsotropic(dt * dt / mass, dt * dt / (planar ? tensor[2] : moments[2]), planar);
  if (gyrates)
    QuatTensor(solid->q, (double[3]){dt * dt / moments[0], dt * dt / moments[1], dt * dt / moments[2]},
               block->rotation);
  MobilityApply(block, flight->force[i], flight->force[i] + 3, u, u + 3);
  AddScaled(u, dt, flight->fields.v[i], u);
  AddScaled(u + 3, dt, flight->fields.w[i], u + 3);
  if (planar) u[2] = u[3] = u[4] = 0;
  return !gyrates || Gyrate(solid, moments, dt, u + 3, flight->dynamics->spin_gain[i]);
}

static void Prescribed(const Flight *flight, int i)
{
  const Dynamics *dynamics = flight->dynamics;
  const Body     *body = &flight->bodies->body[i];
  const Convoy   *convoys = dynamics->convoys.items;
  double         *u = flight->free_motion[i], x[3];
  int             k = dynamics->convoys.count - 1;

  dynamics->mobility[i] = (Mobility){0};
  memset(u, 0, sizeof(*flight->free_motion));
  while (k >= 0 && (body->id < convoys[k].first || body->id > convoys[k].last)) k--;
  if (k >= 0) {
    BodyUnwrap(flight->bodies, body, x);
    ShiftPoint(&convoys[k].course.shift, 1, x, u);
    AddScaled(u, -1, x, u);
    Copy(convoys[k].course.shift.motion + 3, u + 3);
  } else if (dynamics->move_fixed) {
    Scale(flight->dt, flight->fields.v[i], u);
    Scale(flight->dt, flight->fields.w[i], u + 3);
  }
  if (flight->bodies->planar) u[2] = u[3] = u[4] = 0;
}

/* Contacts may move a body further than its forces do. Its last velocity is the best guess of how far. */
static double Travel(const Flight *flight, int i)
{
  const Body *body = &flight->bodies->body[i];
  double      last[MOTION];

  Scale(body->fixed ? 0 : flight->dt, flight->fields.v[i], last);
  Scale(body->fixed ? 0 : flight->dt, flight->fields.w[i], last + 3);
  const double travel = BodyTravel(flight->bodies, &body->solid, flight->free_motion[i]);

  /* Noise differs from step to step, so its typical size is a better guess than its last. */
  if (flight->dynamics->medium.kT > 0)
    return Max(travel, MediumTremor(&flight->dynamics->medium, &body->solid, &flight->dynamics->mobility[i]));
  return Max(travel, BodyTravel(flight->bodies, &body->solid, last));
}

static void FlyChunk(Chunk chunk, void *context)
{
  Flight *flight = context;

  for (int i = chunk.begin; i < chunk.end; i++) {
    Body       *body = &flight->bodies->body[i];
    double     *u = flight->free_motion[i];
    MotionFault fault = MOTION_SOUND;

    memset(flight->dynamics->spin_gain[i], 0, sizeof(*flight->dynamics->spin_gain));
    if (body->fixed) Prescribed(flight, i);
    else if (flight->dynamics->law == RELCP_OVERDAMPED) Overdamped(flight, i);
    else if (!Inertial(flight, i)) fault = MOTION_SPINS_TOO_FAST;
    if (!isfinite(Dot(u, u) + Dot(u + 3, u + 3))) fault = MOTION_NOT_FINITE;
    if (fault > flight->fault[chunk.index]) flight->fault[chunk.index] = fault, flight->culprit[chunk.index] = body->id;
    body->travel = Travel(flight, i);
    body->pace = Max(body->travel, least_pace * SolidInnerRadius(&body->solid));
  }
}

static PetscErrorCode AskForFlow(Flight *flight, double time)
{
  const Bodies *bodies = flight->bodies;

  PetscFunctionBegin;
  PetscCall(ListZeroed(&flight->dynamics->drifts, bodies->owned + 1, sizeof(*flight->drift), &flight->drift));
  for (int i = 0; i < bodies->owned; i++)
    PetscCall(
        MediumCarryByFunction(&flight->dynamics->medium, &bodies->body[i].solid, time, flight->dt, flight->drift[i]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode DynamicsFreeMotion(Dynamics *dynamics, Bodies *bodies, double time, double dt, MotionFault *fault,
                                  PetscInt64 *id)
{
  Flight    flight = {.dynamics = dynamics, .bodies = bodies, .fields = bodies->fields, .dt = dt};
  const int chunks = ChunkCount(bodies->owned, GRAIN_GEOMETRY);

  PetscFunctionBegin;
  flight.flows = bodies->box.fluid.size > 0 || MediumHasLinearFlow(&dynamics->medium);
  if (dynamics->medium.flow) PetscCall(AskForFlow(&flight, time));
  if (DynamicsCouples(dynamics)) PetscCall(MatMult(dynamics->coupling.W, dynamics->force, dynamics->free_motion));
  PetscCall(VecGetArrayRead(dynamics->force, (const double **)&flight.force));
  PetscCall(VecGetArray(dynamics->free_motion, (double **)&flight.free_motion));
  ForChunks(bodies->owned, chunks, FlyChunk, &flight);
  PetscCall(VecRestoreArray(dynamics->free_motion, (double **)&flight.free_motion));
  PetscCall(VecRestoreArrayRead(dynamics->force, (const double **)&flight.force));
  PetscCall(PetscObjectStateIncrease((PetscObject)dynamics->W));
  *fault = MOTION_SOUND;
  for (int c = 0; c < chunks; c++)
    if (flight.fault[c] > *fault) *fault = flight.fault[c], *id = flight.culprit[c];
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode DynamicsStoreVelocities(const Dynamics *dynamics, const Bodies *bodies, double dt)
{
  const Fields fields = bodies->fields;

  PetscFunctionBegin;
  for (int i = 0; i < bodies->owned; i++) {
    const double *u = bodies->motion[i];
    double        gain[3];

    /* The gain belongs to the body's frame, and turns with it. Working in that frame keeps the small inertia about
       a slender body's axis from amplifying errors in the other two directions. */
    Rotate(u + 3, dynamics->spin_gain[i], gain);
    for (int k = 0; k < 3; k++) fields.v[i][k] = u[k] / dt, fields.w[i][k] = u[3 + k] / dt + gain[k];
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode DynamicsStoreRebound(const Bodies *bodies, Vec velocity, double dt)
{
  const double(*u)[MOTION];
  const Fields fields = bodies->fields;

  PetscFunctionBegin;
  PetscCall(VecGetArrayRead(velocity, (const double **)&u));
  for (int i = 0; i < bodies->owned; i++) {
    for (int k = 0; k < 3; k++) fields.v[i][k] = u[i][k] / dt, fields.w[i][k] = u[i][3 + k] / dt;
    if (bodies->body[i].solid.shape != RELCP_SPHERE) Rotate(bodies->motion[i] + 3, fields.w[i], fields.w[i]);
  }
  PetscCall(VecRestoreArrayRead(velocity, (const double **)&u));
  PetscFunctionReturn(PETSC_SUCCESS);
}
