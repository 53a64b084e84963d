/* Copies the bodies between the swarm and the working copy, and computes their trial poses. */
#include "bodies/bodies.h"
#include "bodies/cell_dm.h"
#include "component/component.h"
#include "sys/random.h"

/* A quaternion whose squared norm is within this of 1 is only normalised. Any other is validated in full. */
static const double quaternion_drift = 1e-3;

/* Spare room, so that a few more ghosts cause no reallocation: one body for so many, and a few more. */
enum { BODIES_PER_SPARE = 16, MIN_SPARE = 8 };

PetscErrorCode BodiesReserve(Bodies *bodies, int total)
{
  PetscFunctionBegin;
  if (total > bodies->capacity || !bodies->body) {
    bodies->capacity = total + total / BODIES_PER_SPARE + MIN_SPARE;
    PetscCall(Resize(&bodies->body, sizeof(Body), bodies->total, bodies->capacity));
    PetscCall(Resize(&bodies->trial, sizeof(Solid), 0, bodies->capacity));
    PetscCall(Resize(&bodies->motion_bound, sizeof(MotionBound), 0, bodies->capacity));
    PetscCall(Resize(&bodies->motion, sizeof(*bodies->motion), 0, bodies->capacity));
  }
  bodies->total = total;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode BodiesFreeWorkingCopy(Bodies *bodies)
{
  PetscFunctionBegin;
  PetscCall(PartitionDestroy(&bodies->partition));
  PetscCall(HaloDestroy(&bodies->halo));
  ListFree(&bodies->exempt.untyped);
  PetscCall(PetscFree(bodies->body));
  PetscCall(PetscFree(bodies->trial));
  PetscCall(PetscFree(bodies->motion_bound));
  PetscCall(PetscFree(bodies->motion));
  bodies->halo = (Halo){0};
  bodies->owned = bodies->total = bodies->capacity = 0;
  bodies->stride = 0;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static bool Equal(const double a[], const double b[], int count)
{
  for (int k = 0; k < count; k++)
    if (a[k] != b[k]) return false;
  return true;
}

static BodiesChange Compare(const Fields *fields, int i, const Body *body)
{
  const Solid  *solid = &body->solid;
  const double *q = fields->q[i], square = q[0] * q[0] + Dot(q + 1, q + 1);

  if (fields->id[i] != body->id || fields->shape[i] != (PetscInt)solid->shape || fields->fixed[i] != body->fixed ||
      !Equal(fields->size[i], solid->size, 3) || !(fields->mass[i] > 0) ||
      (SolidIsHull(solid) && !Equal(fields->shape_parameters[i], solid->hull.parameters, 2)))
    return BODIES_CHANGED;
  if (Equal(fields->x[i], solid->x, 3) && Equal(q, solid->q, 4)) return BODIES_SAME;
  return isfinite(Norm(fields->x[i])) && fabs(square - 1) < quaternion_drift ? BODIES_MOVED : BODIES_CHANGED;
}

/* Of all that Compare() looks at. The id has a key of its own, since a double may not hold it. */
static uint64_t HashBody(PetscInt64 id, PetscInt fixed, bool has_mass, const Solid *solid)
{
  const double *size = solid->size, *x = solid->x, *q = solid->q;
  const double *parameters = SolidIsHull(solid) ? solid->hull.parameters : (double[2]){0};

  return RandomKey(HASH_NUMBERS(fixed, has_mass, solid->shape, size[0], size[1], size[2], parameters[0], parameters[1],
                                x[0], x[1], x[2], q[0], q[1], q[2], q[3]),
                   (uint64_t)id);
}

/* Sums of hashes do not depend on the order or the ranks of the bodies. */
static PetscErrorCode HasSameBodies(const Bodies *bodies, bool *same)
{
  uint64_t difference = 0;
  Fields   fields;
  Solid    solid;

  PetscFunctionBegin;
  PetscCall(FieldsGet(bodies->swarm, &fields));
  for (int i = 0; i < fields.count; i++) {
    FieldsSolid(&fields, i, &solid);
    difference += HashBody(fields.id[i], fields.fixed[i], fields.mass[i] > 0, &solid);
  }
  PetscCall(FieldsRestore(bodies->swarm, &fields));
  for (int i = 0; i < bodies->owned; i++)
    difference -= HashBody(bodies->body[i].id, bodies->body[i].fixed, true, &bodies->body[i].solid);
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &difference, 1, MPI_UINT64_T, MPI_SUM, bodies->comm));
  *same = difference == 0;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode BodiesCompareIds(const Bodies *bodies, IdsChange *change)
{
  enum { DIFFER, REUSED, FLAGS };
  PetscInt    count;
  PetscInt64 *id;
  bool        same_bodies = false;

  PetscFunctionBegin;
  PetscCall(DMSwarmGetLocalSize(bodies->swarm, &count));
  double flags[FLAGS] = {count != bodies->owned, bodies->reused_ids.count > 0};

  PetscCall(DMSwarmGetField(bodies->swarm, RELCP_FIELD_ID, NULL, NULL, (void **)&id));
  for (int i = 0; i < count && flags[DIFFER] == 0; i++) flags[DIFFER] = id[i] != bodies->body[i].id;
  PetscCall(DMSwarmRestoreField(bodies->swarm, RELCP_FIELD_ID, NULL, NULL, (void **)&id));
  PetscCall(Reduce(bodies->comm, MPI_MAX, FLAGS, flags));
  if (flags[DIFFER] > 0 && flags[REUSED] == 0) PetscCall(HasSameBodies(bodies, &same_bodies));
  *change = same_bodies ? IDS_REORDERED : flags[DIFFER] + flags[REUSED] > 0 ? IDS_CHANGED : IDS_SAME;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode BodiesLoad(Bodies *bodies, BodiesChange *change)
{
  Fields fields;

  PetscFunctionBegin;
  PetscCall(FieldsGet(bodies->swarm, &fields));
  const bool resized = fields.count != bodies->owned || !bodies->body;

  *change = resized ? BODIES_CHANGED : BODIES_SAME;
  if (resized) {
    bodies->total = 0;
    PetscCall(BodiesReserve(bodies, bodies->owned = fields.count));
  }
  for (int i = 0; i < fields.count; i++) {
    Body              *body = &bodies->body[i];
    const BodiesChange own = resized ? BODIES_CHANGED : Compare(&fields, i, body);

    if (own == BODIES_CHANGED) *body = (Body){.id = fields.id[i], .fixed = (int)fields.fixed[i]};
    if (own != BODIES_SAME) {
      BoxWrap(&bodies->box, fields.x[i], fields.image[i], fields.v[i]);
      if (own == BODIES_MOVED) QuatNormalize(fields.q[i]);
      FieldsSolid(&fields, i, &body->solid);
      *change = PetscMax(*change, own);
    }
    body->solid.proxies = bodies->proxies;
    body->material = (int)fields.material[i];
    for (int k = 0; k < 3; k++) body->image[k] = (int)fields.image[i][k];
  }
  bodies->fields = fields;
  PetscCall(FieldsRestore(bodies->swarm, &fields));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static void StoreChunk(Chunk chunk, void *context)
{
  Bodies      *bodies = context;
  const Fields fields = bodies->fields;

  for (int i = chunk.begin; i < chunk.end; i++) {
    Body *body = &bodies->body[i];

    BoxWrap(&bodies->box, body->solid.x, fields.image[i], fields.v[i]);
    for (int k = 0; k < 3; k++) body->image[k] = (int)fields.image[i][k];
    if (body->solid.size[1] != fields.size[i][1]) {
      Solid before = body->solid;

      before.size[1] = fields.size[i][1];
      fields.mass[i] *= SolidVolume(&body->solid) / SolidVolume(&before);
      fields.size[i][1] = body->solid.size[1];
    }
    Copy(body->solid.x, fields.x[i]);
    memcpy(fields.q[i], body->solid.q, sizeof(body->solid.q));
  }
}

void BodiesStore(Bodies *bodies)
{
  ForChunks(bodies->owned, ChunkCount(bodies->owned, GRAIN_ARITHMETIC), StoreChunk, bodies);
}

static void MoveChunk(Chunk chunk, void *context)
{
  Bodies            *bodies = context;
  const Deformation *frame = &bodies->box.frame;

  for (int i = chunk.begin; i < chunk.end; i++) {
    const Solid *solid = &bodies->body[i].solid;
    const double rotation = SolidRotationBound(solid, bodies->motion[i] + 3);
    double       own[3];

    SolidMove(solid, bodies->motion[i], 1, &bodies->trial[i]);
    BodyOwnTranslation(bodies, solid, bodies->motion[i], own);
    AddScaled(own, -1, bodies->common.drift, own);
    /* A deformation closes a gap by a share of the distance between the centres, which has the gap in it. */
    bodies->motion_bound[i] =
        (MotionBound){rotation, (rotation + Norm(own) + frame->size * SolidOuterRadius(solid)) / (1 - frame->size)};
  }
}

PetscErrorCode BodiesSetMotions(Bodies *bodies, Vec motion)
{
  const double *u;

  PetscFunctionBegin;
  PetscCall(VecGetArrayRead(motion, &u));
  PetscCall(PetscMemcpy(bodies->motion, u, (size_t)bodies->owned * sizeof(*bodies->motion)));
  PetscCall(VecRestoreArrayRead(motion, &u));
  PetscCall(HaloBroadcast(bodies, HALO_MOTION, bodies->motion));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode BodiesSetTrialPoses(Bodies *bodies, Vec motion)
{
  PetscFunctionBegin;
  PetscCall(BodiesSetMotions(bodies, motion));
  ForChunks(bodies->total, ChunkCount(bodies->total, GRAIN_GEOMETRY), MoveChunk, bodies);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static void AcceptChunk(Chunk chunk, void *context)
{
  Bodies *bodies = context;

  for (int i = chunk.begin; i < chunk.end; i++) bodies->body[i].solid = bodies->trial[i];
}

void BodiesAccept(Bodies *bodies)
{
  ForChunks(bodies->owned, ChunkCount(bodies->owned, GRAIN_ARITHMETIC), AcceptChunk, bodies);
}

PetscErrorCode BodiesAssignRanks(Bodies *bodies, int **ranks)
{
  Fields fields;

  PetscFunctionBegin;
  PetscCall(SwarmLocate(bodies->swarm, ranks));
  if (*ranks) {
    PetscCall(PartitionDestroy(&bodies->partition));
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  PetscCall(FieldsGet(bodies->swarm, &fields));
  PetscCall(PetscMalloc1(fields.count + 1, ranks));
  PetscCall(PartitionAssign(bodies->comm, &bodies->partition, fields.count, (const double(*)[3])fields.x, *ranks));
  PetscCall(FieldsRestore(bodies->swarm, &fields));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode BodiesMigrate(Bodies *bodies, const int ranks[])
{
  BodiesChange change;

  PetscFunctionBegin;
  PetscCall(SwarmMigrate(bodies->swarm, ranks));
  PetscCall(SwarmSortForLocality(bodies->swarm, &bodies->stride));
  PetscCall(BodiesLoad(bodies, &change));
  PetscCall(HaloClear(bodies));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode BodiesVolumeFraction(const Bodies *bodies, double *fraction)
{
  const double *bounds = bodies->box.bounds;
  double        content = 0;

  PetscFunctionBegin;
  for (const Body *body = bodies->body; body < bodies->body + bodies->owned; body++)
    content += bodies->planar ? SolidProjectedArea(&body->solid) : SolidVolume(&body->solid);
  PetscCall(Reduce(bodies->comm, MPI_SUM, 1, &content));
  *fraction = content / BoxVolume(&bodies->box) * (bodies->planar && bounds[5] > bounds[4] ? bounds[5] - bounds[4] : 1);
  PetscFunctionReturn(PETSC_SUCCESS);
}
