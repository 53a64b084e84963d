/* Between the swarm and the working copy. */
#include <relcp/private/bodies.h>

PetscErrorCode BodiesReserve(Bodies *bodies, int total)
{
  PetscFunctionBegin;
  if (total > bodies->capacity || !bodies->body) {
    bodies->capacity = total + total / 16 + 8;
    PetscCall(Resize(&bodies->body, sizeof(Body), bodies->total, bodies->capacity));
    PetscCall(Resize(&bodies->trial, sizeof(Solid), 0, bodies->capacity));
    PetscCall(Resize(&bodies->progression, sizeof(Progression), 0, bodies->capacity));
    PetscCall(Resize(&bodies->motion, sizeof(*bodies->motion), 0, bodies->capacity));
  }
  bodies->total = total;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode BodiesDestroy(Bodies *bodies)
{
  PetscFunctionBegin;
  PetscCall(DMDestroy(&bodies->swarm));
  PetscCall(UserFieldsDestroy(&bodies->user));
  PetscCall(PartitionDestroy(&bodies->partition));
  PetscCall(HaloDestroy(&bodies->halo));
  ListFree(&bodies->walls);
  ListFree(&bodies->exempt);
  PetscCall(PetscFree(bodies->body));
  PetscCall(PetscFree(bodies->trial));
  PetscCall(PetscFree(bodies->progression));
  PetscCall(PetscFree(bodies->motion));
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
  /* A pose that is not sound goes through the full checks. */
  return isfinite(Norm(fields->x[i])) && fabs(square - 1) < 1e-3 ? BODIES_MOVED : BODIES_CHANGED;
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

void BodiesStore(Bodies *bodies)
{
  const Fields fields = bodies->fields;

  for (int i = 0; i < bodies->owned; i++) {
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

static void MoveChunk(Chunk chunk, void *context)
{
  Bodies            *bodies = context;
  const Deformation *frame = &bodies->box.frame;

  for (int i = chunk.begin; i < chunk.end; i++) {
    const Solid *solid = &bodies->body[i].solid;
    const double swing = SolidSwing(solid, bodies->motion[i] + 3);
    double       own[3];

    SolidMove(solid, bodies->motion[i], 1, &bodies->trial[i]);
    bodies->progression[i] = (Progression){swing, swing + Norm(bodies->motion[i])};
    if (frame->size == 0) continue;
    /* The deformation closes a gap by a share of the distance between the centres, which has the gap in it. */
    BoxCarry(&bodies->box, frame, solid->x, own);
    AddScaled(bodies->motion[i], -1, own, own);
    bodies->progression[i].total = (swing + Norm(own) + frame->size * SolidOuterRadius(solid)) / (1 - frame->size);
  }
}

PetscErrorCode BodiesSetMotions(Bodies *bodies, Vec motion)
{
  const double *u;

  PetscFunctionBegin;
  PetscCall(VecGetArrayRead(motion, &u));
  PetscCall(PetscMemcpy(bodies->motion, u, (size_t)bodies->owned * sizeof(*bodies->motion)));
  PetscCall(VecRestoreArrayRead(motion, &u));
  PetscCall(HaloShare(bodies, HALO_MOTION, bodies->motion));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode BodiesTry(Bodies *bodies, Vec motion)
{
  PetscFunctionBegin;
  PetscCall(BodiesSetMotions(bodies, motion));
  ForChunks(bodies->total, ChunkCount(bodies->total, GRAIN_GEOMETRY), MoveChunk, bodies);
  PetscFunctionReturn(PETSC_SUCCESS);
}

void BodiesAccept(Bodies *bodies)
{
  for (int i = 0; i < bodies->owned; i++) bodies->body[i].solid = bodies->trial[i];
}

PetscErrorCode BodiesAssignRanks(Bodies *bodies, int **ranks)
{
  Fields fields;

  PetscFunctionBegin;
  PetscCall(FieldsGet(bodies->swarm, &fields));
  PetscCall(PetscMalloc1(fields.count + 1, ranks));
  PetscCall(PartitionAssign(bodies->comm, &bodies->partition, fields.count, (const double(*)[3])fields.x, *ranks));
  PetscCall(FieldsRestore(bodies->swarm, &fields));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode BodiesMigrate(Bodies *bodies, const int ranks[])
{
  PetscInt     count, *destination;
  int          rank;
  bool         leaving = false;
  BodiesChange change;

  PetscFunctionBegin;
  PetscCallMPI(MPI_Comm_rank(bodies->comm, &rank));
  PetscCall(DMSwarmGetLocalSize(bodies->swarm, &count));
  PetscCall(DMSwarmGetField(bodies->swarm, DMSwarmField_rank, NULL, NULL, (void **)&destination));
  for (int i = 0; i < count; i++) {
    destination[i] = ranks[i];
    leaving = leaving || ranks[i] != rank;
  }
  PetscCall(DMSwarmRestoreField(bodies->swarm, DMSwarmField_rank, NULL, NULL, (void **)&destination));
  PetscCall(Anywhere(bodies->comm, &leaving));
  if (leaving) PetscCall(DMSwarmMigrate(bodies->swarm, PETSC_TRUE));
  PetscCall(SwarmSortForLocality(bodies->swarm, &bodies->stride));
  PetscCall(BodiesLoad(bodies, &change));
  PetscCall(HaloClear(bodies));
  PetscFunctionReturn(PETSC_SUCCESS);
}
