/* The checks and defaults that every body goes through, whether a file, a call or the application made it. */
#include "bodies/bodies.h"

/* Lets a body that is exactly one period long pass despite rounding. */
static const double period_rounding = 1e-12;

/* A quaternion outside this range is scaled first, since its squares could underflow or overflow. */
static const double min_quaternion = 1e-100, max_quaternion = 1e100;

static bool AllFinite(const double values[], int count)
{
  for (int k = 0; k < count; k++)
    if (!isfinite(values[k])) return false;
  return true;
}

static void CheckBody(const Bodies *bodies, const Fields *fields, int i, char message[MESSAGE_SIZE])
{
  const long long  id = fields->id[i];
  const ReLCPShape shape = (ReLCPShape)fields->shape[i];
  char             why[WHY_SIZE];
  Solid            solid;

  if (!ShapeCheck(shape, fields->size[i], fields->shape_parameters[i], why))
    snprintf(message, MESSAGE_SIZE, "Body %lld: %s", id, why);
  else if (!isfinite(Norm(fields->x[i])) || !AllFinite(fields->q[i], 4) || !AllFinite(fields->v[i], 3) ||
           !AllFinite(fields->w[i], 3) || !AllFinite(fields->force[i], 3))
    snprintf(message, MESSAGE_SIZE, "Body %lld: its pose, velocity or force is not finite", id);
  else if (!(fields->mass[i] >= 0 && isfinite(fields->mass[i])))
    snprintf(message, MESSAGE_SIZE, "Body %lld: mass: %.7g is not positive", id, fields->mass[i]);
  else if (bodies->proxies) bodies->check_proxies(bodies, id, shape, message);

  FieldsSolid(fields, i, &solid);
  for (int k = 0; k < 3 && !message[0] && !fields->fixed[i]; k++) {
    /* A body that turns only about z keeps its extent along z. */
    const double period = bodies->box.period[k];
    const double extent = k == 2 && bodies->planar ? SolidExtent(&solid, 2, -1) + SolidExtent(&solid, 2, 1)
                                                   : 2 * SolidOuterRadius(&solid);

    if (period > 0 && extent > period * (1 + period_rounding))
      snprintf(message, MESSAGE_SIZE,
               "Body %lld is %.7g long, so it could touch its own image across the period of %.7g along %c; enlarge "
               "-relcp_box",
               id, extent, period, "xyz"[k]);
  }
}

static void NormalizeOrientation(double q[4])
{
  const double largest = Max(Max(fabs(q[0]), fabs(q[1])), Max(fabs(q[2]), fabs(q[3])));

  if (largest == 0) q[0] = 1;
  for (int k = 0; k < 4 && largest > 0 && (largest < min_quaternion || largest > max_quaternion); k++) q[k] /= largest;
  QuatNormalize(q);
}

static PetscErrorCode RefuseRepeatedIds(MPI_Comm comm, int count, const IdLocation ids[])
{
  IdLocation first, repeat;
  PetscBool  found;

  PetscFunctionBegin;
  PetscCall(FindRepeatedId(comm, count, ids, &found, &first, &repeat));
  PetscCheck(!found, comm, PETSC_ERR_USER_INPUT, "Two bodies have the id %lld", (long long)repeat.id);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode BodiesValidate(Bodies *bodies, PetscInt64 *count)
{
  char        message[MESSAGE_SIZE] = "";
  Fields      fields;
  IdLocation *ids;

  PetscFunctionBegin;
  bodies->min_diameter = INFINITY;
  PetscCall(FieldsGet(bodies->swarm, &fields));
  PetscCall(PetscMalloc1(fields.count + 1, &ids));
  for (int i = 0; i < fields.count && !message[0]; i++) {
    Solid solid;

    NormalizeOrientation(fields.q[i]);
    CheckBody(bodies, &fields, i, message);
    if (message[0]) break;
    BoxWrap(&bodies->box, fields.x[i], fields.image[i], fields.v[i]);
    FieldsSolid(&fields, i, &solid);
    if (fields.mass[i] == 0) fields.mass[i] = bodies->density * SolidVolume(&solid);
    bodies->min_diameter = Min(bodies->min_diameter, 2 * SolidInnerRadius(&solid));
    ids[i] = (IdLocation){fields.id[i], 0};
    bodies->last_id = PetscMax(bodies->last_id, fields.id[i]);
  }
  PetscCall(FieldsRestore(bodies->swarm, &fields));
  PetscErrorCode refusal = MessageRaise(bodies->comm, PETSC_ERR_USER_INPUT, message);

  if (!refusal) refusal = RefuseRepeatedIds(bodies->comm, fields.count, ids);
  PetscCall(PetscFree(ids));
  PetscCall(refusal);
  *count = fields.count;
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &bodies->last_id, 1, MPIU_INT64, MPI_MAX, bodies->comm));
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, count, 1, MPIU_INT64, MPI_SUM, bodies->comm));
  PetscCall(Reduce(bodies->comm, MPI_MIN, 1, &bodies->min_diameter));
  PetscFunctionReturn(PETSC_SUCCESS);
}
