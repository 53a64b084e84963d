/* The Rotne-Prager-Yamakawa mobility of spheres in unbounded fluid, in the form of Zuk, Wajnryb, Mizerski and Szymczak,
   which is positive definite for any radii and overlaps. Every pair counts. The ranks pass their spheres round a ring,
   so that none holds them all. */
#include "dynamics/mobility/mobility.h"

/* For the choice of threads and for PETSc's log: the pairs that make one grain of work, and the flops of a pair. */
enum { PAIRS_PER_GRAIN = 8 * GRAIN_ARITHMETIC };
static const double flops_per_pair = 90;

typedef struct {
  double x[3], radius, force[MOTION];
} Source;

/* Times 8 pi and the viscosity. With e the unit vector from the source, a force f and a torque t give the velocity
   move[0] f + move[1] (e.f) e + cross[0] t x e, and the spin turn[0] t + turn[1] (e.t) e + cross[1] f x e. */
typedef struct {
  double move[2], turn[2], cross[2];
} Response;

static double Square(double x)
{
  return x * x;
}

static double Cube(double x)
{
  return x * x * x;
}

/* The spin of a sphere of radius a, for a force on one of radius b that overlaps it. */
static double OverlapCross(double a, double b, double r)
{
  return Square(a - b + r) * (b * b + 2 * b * (a + r) - 3 * Square(a - r)) / (16 * r * r * Cube(a) * b);
}

static Response PairResponse(double a, double b, double r)
{
  const double squares = a * a + b * b, larger = Max(a, b);

  if (r >= a + b) {
    const double inverse = 1 / r, square = inverse * inverse;

    return (Response){{inverse * (1 + squares * square / 3), inverse * (1 - squares * square)},
                      {-inverse * square / 2, 1.5 * inverse * square},
                      {square, square}};
  }
  if (r <= fabs(a - b))
    return (Response){{4 / (3 * larger)}, {1 / Cube(larger)}, {b > a ? r / Cube(b) : 0, a > b ? r / Cube(a) : 0}};
  const double unlike = Square(a - b), lens = 3 * Square(unlike - r * r), mixed = squares + 4 * a * b;
  const double move = 1 / (24 * a * b * Cube(r)), turn = 1 / (64 * Cube(a * b * r));

  return (Response){{move * (16 * Cube(r) * (a + b) - Square(unlike + 3 * r * r)), move * lens},
                    {turn * (5 * Square(Cube(r)) - 27 * Square(r * r) * squares + 32 * Cube(r) * (Cube(a) + Cube(b)) -
                             9 * Square(r * (a * a - b * b)) - Square(unlike) * mixed),
                     turn * lens * (mixed - r * r)},
                    {OverlapCross(b, a, r), OverlapCross(a, b, r)}};
}

typedef struct {
  const Bodies *bodies;
  const Source *sources;
  int           count;
  double (*velocity)[MOTION];
} Sum;

RELCP_CLONES
static void SumChunk(Chunk chunk, void *context)
{
  const Sum *sum = context;

  for (int i = chunk.begin; i < chunk.end; i++) {
    const Solid *target = &sum->bodies->body[i].solid;
    double       u[MOTION] = {0}, e[3], across[2][3];

    for (const Source *source = sum->sources; source < sum->sources + sum->count; source++) {
      const double *force = source->force, *torque = force + 3;

      AddScaled(target->x, -1, source->x, e);
      const Response r = PairResponse(target->size[0], source->radius, Normalize(e));

      Cross(torque, e, across[0]);
      Cross(force, e, across[1]);
      for (int k = 0; k < 3; k++) {
        u[k] += r.move[0] * force[k] + r.move[1] * Dot(e, force) * e[k] + r.cross[0] * across[0][k];
        u[3 + k] += r.turn[0] * torque[k] + r.turn[1] * Dot(e, torque) * e[k] + r.cross[1] * across[1][k];
      }
    }
    for (int k = 0; k < MOTION; k++) sum->velocity[i][k] += u[k];
  }
}

/* Only the spheres that feel a force are sources. */
static PetscErrorCode ListSources(const Bodies *bodies, Vec forces, Source sources[], int *count)
{
  const double(*force)[MOTION];

  PetscFunctionBegin;
  *count = 0;
  PetscCall(VecGetArrayRead(forces, (const double **)&force));
  for (int i = 0; i < bodies->owned; i++) {
    Source *source = &sources[*count];
    bool    loaded = false;

    for (int k = 0; k < MOTION; k++) source->force[k] = force[i][k], loaded = loaded || force[i][k] != 0;
    Copy(bodies->body[i].solid.x, source->x);
    source->radius = bodies->body[i].solid.size[0];
    *count += loaded;
  }
  PetscCall(VecRestoreArrayRead(forces, (const double **)&force));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatMult_Rpy(Mat M, Vec forces, Vec velocities)
{
  const MobilityModel *model;
  const PetscInt      *starts;
  Source              *sources[2];
  PetscMPIInt          rank, size, tag, most = 0;
  MPI_Status           status;

  PetscFunctionBegin;
  PetscCall(MatShellGetContext(M, &model));
  const MPI_Comm comm = PetscObjectComm((PetscObject)M);
  Sum            sum = {.bodies = model->bodies};

  PetscCallMPI(MPI_Comm_rank(comm, &rank));
  PetscCallMPI(MPI_Comm_size(comm, &size));
  PetscCall(PetscObjectGetNewTag((PetscObject)M, &tag));
  PetscCall(MatGetOwnershipRanges(M, &starts));
  for (int r = 0; r < size; r++) most = PetscMax(most, (int)(starts[r + 1] - starts[r]) / MOTION);
  PetscCall(PetscMalloc2(most + 1, &sources[0], most + 1, &sources[1]));
  PetscCall(ListSources(sum.bodies, forces, sources[0], &sum.count));
  PetscCall(VecSet(velocities, 0));
  PetscCall(VecGetArray(velocities, (double **)&sum.velocity));
  for (int turn = 0; turn < size; turn++) {
    sum.sources = sources[turn % 2];
    ForChunks(sum.bodies->owned, ChunkCount(sum.bodies->owned, 1 + PAIRS_PER_GRAIN / (1 + sum.count)), SumChunk, &sum);
    PetscCall(PetscLogFlops(flops_per_pair * sum.bodies->owned * sum.count));
    if (turn == size - 1) break;
    PetscCallMPI(MPI_Sendrecv(sum.sources, sum.count * (int)sizeof(Source), MPI_BYTE, (rank + 1) % size, tag,
                              sources[(turn + 1) % 2], most * (int)sizeof(Source), MPI_BYTE, (rank + size - 1) % size,
                              tag, comm, &status));
    PetscCallMPI(MPI_Get_count(&status, MPI_BYTE, &sum.count));
    sum.count /= (int)sizeof(Source);
  }
  PetscCall(VecRestoreArray(velocities, (double **)&sum.velocity));
  PetscCall(VecScale(velocities, 1 / (8 * RELCP_PI * model->viscosity)));
  PetscCall(PetscFree2(sources[0], sources[1]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatGetDiagonal_Rpy(Mat M, Vec diagonal)
{
  const MobilityModel *model;
  double(*entries)[MOTION];

  PetscFunctionBegin;
  PetscCall(MatShellGetContext(M, &model));
  PetscCall(VecGetArrayWrite(diagonal, (double **)&entries));
  for (int i = 0; i < model->bodies->owned; i++) {
    const Mobility block = MobilityOfShape(&model->bodies->body[i].solid, 1 / model->viscosity, false);

    Copy(block.translation, entries[i]);
    Copy(block.rotation, entries[i] + 3);
  }
  PetscCall(VecRestoreArrayWrite(diagonal, (double **)&entries));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode RpyUpdate(const MobilityModel *model, Mat *M)
{
  const Bodies  *bodies = model->bodies;
  const PetscInt size = MOTION * bodies->owned;
  char           message[MESSAGE_SIZE] = "";

  PetscFunctionBegin;
  for (const Body *body = bodies->body; body < bodies->body + bodies->owned && !message[0]; body++)
    if (!SolidIsSpherical(&body->solid))
      snprintf(message, sizeof(message), "-relcp_mobility: rpy is for spheres, but body %lld has the shape %s",
               (long long)body->id, ShapeKindOf(body->solid.shape)->name);
  PetscCall(MessageRaise(bodies->comm, PETSC_ERR_USER_INPUT, message));
  if (*M) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(MatCreateShell(bodies->comm, size, size, PETSC_DETERMINE, PETSC_DETERMINE, (void *)model, M));
  PetscCall(MatShellSetOperation(*M, MATOP_MULT, (MatOperationFn)MatMult_Rpy));
  PetscCall(MatShellSetOperation(*M, MATOP_GET_DIAGONAL, (MatOperationFn)MatGetDiagonal_Rpy));
  PetscFunctionReturn(PETSC_SUCCESS);
}
