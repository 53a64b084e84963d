/* How far each body is expected to move in an attempt: with its neighbours, and towards them. */
#include "bodies/drift.h"
#include "dynamics/dynamics.h"

/* Bodies within this share of their radius get rows even at rest, since a neighbour may push them. */
static const double min_contact_margin = 0.01;

typedef struct {
  const Dynamics *dynamics;
  Bodies         *bodies;
  const double (*free_motion)[MOTION];
  DriftQuery *queries;
  double      dt;
} Expectation;

static void LastMotion(const Expectation *e, int i, double last[MOTION])
{
  const double dt = e->bodies->body[i].fixed ? 0 : e->dt;

  Scale(dt, e->bodies->fields.v[i], last);
  Scale(dt, e->bodies->fields.w[i], last + 3);
}

/* Whether its last velocity is a better guess than its free motion: if contacts have acted on it, or if it may be part
   of a heap whose forces are not known yet. */
static bool KeepsVelocity(const Expectation *e, int i)
{
  const double *force = e->bodies->fields.contact_force[i], *v = e->bodies->fields.v[i];

  if (e->bodies->body[i].fixed || e->dynamics->suspension.kT > 0) return false;
  return Dot(force, force) > 0 || (e->dynamics->law == RELCP_INERTIAL && Dot(v, v) == 0);
}

static void GuessChunk(Chunk chunk, void *context)
{
  const Expectation *e = context;

  for (int i = chunk.begin; i < chunk.end; i++) {
    const Solid *solid = &e->bodies->body[i].solid;
    double       last[MOTION];

    e->queries[i].radius = e->bodies->body[i].fixed ? 0 : SolidInnerRadius(solid);
    LastMotion(e, i, last);
    BodyOwnTranslation(e->bodies, solid, e->free_motion[i], e->queries[i].free);
    BodyOwnTranslation(e->bodies, solid, KeepsVelocity(e, i) ? last : e->free_motion[i], e->queries[i].likely);
  }
}

/* Contacts may move a body further than its forces do. Its last velocity is the best guess of how far. */
static double ExpectedDisplacement(const Expectation *e, int i)
{
  const Body  *body = &e->bodies->body[i];
  const double displacement = BodyDisplacement(e->bodies, &body->solid, e->free_motion[i], body->drift);
  double       last[MOTION];

  /* Noise differs from step to step, so its typical size is a better guess than its last. */
  if (e->dynamics->suspension.kT > 0)
    return Max(displacement, SuspensionBrownianRms(&e->dynamics->suspension, &body->solid, &e->dynamics->mobility[i]));
  if (Dot(body->drift, body->drift) > 0 && !KeepsVelocity(e, i)) return displacement;
  LastMotion(e, i, last);
  return Max(displacement, BodyDisplacement(e->bodies, &body->solid, last, body->drift));
}

static void MarginChunk(Chunk chunk, void *context)
{
  const Expectation *e = context;

  for (int i = chunk.begin; i < chunk.end; i++) {
    Body *body = &e->bodies->body[i];

    Copy(e->queries[i].drift, body->drift);
    body->displacement = ExpectedDisplacement(e, i);
    body->contact_margin =
        Max(body->displacement, Max(e->bodies->least_margin, min_contact_margin * SolidInnerRadius(&body->solid)));
  }
}

PetscErrorCode DynamicsSetMargins(Dynamics *dynamics, Bodies *bodies, double dt, bool later_rows)
{
  Expectation e = {.dynamics = dynamics, .bodies = bodies, .dt = dt};
  const int   chunks = ChunkCount(bodies->owned, GRAIN_ARITHMETIC);

  PetscFunctionBegin;
  ListResize(&dynamics->drift_queries, bodies->owned, sizeof(DriftQuery));
  PetscCall(ListCheck(&dynamics->drift_queries));
  e.queries = dynamics->drift_queries.items;
  PetscCall(VecGetArrayRead(dynamics->free_motion, (const double **)&e.free_motion));
  ForChunks(bodies->owned, chunks, GuessChunk, &e);
  PetscCall(BodiesFindDrifts(bodies, e.queries, dt, later_rows));
  ForChunks(bodies->owned, chunks, MarginChunk, &e);
  PetscCall(VecRestoreArrayRead(dynamics->free_motion, (const double **)&e.free_motion));
  PetscFunctionReturn(PETSC_SUCCESS);
}
