/* The single-precision sweeps against the plain kernel, and the vectorised residual against the plain one. */
#include "../support/harness.h"
#include "lcp/kernels/pgs_simd.h"

enum { BODIES = 60, BLOCKS = 200, ROWS = 3 * BLOCKS, SWEEPS = 4 };

typedef enum { SPHERES, ECCENTRIC_ROW, ANISOTROPIC } Kind;

/* Scaled rows between random bodies. Slot 0 is a wall. */
typedef struct {
  int          count;
  PairRow      rows[ROWS + 1];
  PairBlock    blocks[BLOCKS];
  WideMobility mobility[BODIES];
  double       x[ROWS], gradient[ROWS], shift[ROWS], weight[ROWS], lower[ROWS], upper[ROWS], cones[ROWS], coulomb[ROWS];
} Problem;

static Feasible FeasibleOf(const Problem *p)
{
  return (Feasible){.count = p->count,
                    .chunks = 1,
                    .lower = p->lower,
                    .upper = p->upper,
                    .weight = p->weight,
                    .cones = p->cones,
                    .coulomb = p->coulomb};
}

static double Coupling(const Problem *p, const PairBlock *pair, int first, int second)
{
  const PairRow *u = &p->rows[pair->block.row + first], *v = &p->rows[pair->block.row + second];
  double         sum = first == second ? p->shift[pair->block.row + first] : 0;

  for (int side = 0; side < 2; side++) {
    const WideMobility *m = &p->mobility[side ? pair->b : pair->a];

    for (int k = 0; k < 3; k++)
      sum += u->n[k] * Dot(m->translation[k], v->n) + u->torque[side][k] * Dot(m->rotation[k], v->torque[side]);
  }
  return sum;
}

static void DrawBlock(Stream *stream, Problem *p, PairBlock *pair, int size, bool relaxed, bool eccentric)
{
  const int r = pair->block.row = p->count;
  PairRow  *row = p->rows + r;
  double    arm[2][3];

  pair->a = 1 + (int)Draw(stream, 0, BODIES - 1);
  pair->b = (pair->a + 1 + (int)Draw(stream, 0, BODIES - 1)) % BODIES;
  DrawDirection(stream, row->n);
  if (size == 3) Tangents(row->n, row[1].n, row[2].n);
  for (int side = 0; side < 2; side++) {
    Scale((side ? -1 : 1) * Draw(stream, 0.5, 1), row->n, arm[side]);
    arm[side][0] += eccentric ? 0.3 : 0;
    for (int k = 0; k < size; k++) Cross(arm[side], row[k].n, row[k].torque[side]);
  }
  for (int k = r; k < r + size; k++) {
    p->gradient[k] = Draw(stream, -1, 1), p->shift[k] = 0.1, p->weight[k] = k > r ? 2 : 1;
    p->lower[k] = size == 3 ? -INFINITY : 0, p->upper[k] = INFINITY, p->cones[k] = -1;
  }
  p->count += size;
  if (size == 1) return;
  p->coulomb[r] = !relaxed;
  if (!relaxed && r % 2) p->cones[r] = 0, p->coulomb[r + 1] = 0.1; /* Tresca's law */
  else p->cones[r] = Draw(stream, 0.2, 1.5);
}

static void DrawProblem(Kind kind, bool relaxed, Problem *p)
{
  static const int entries[6][2] = {{0, 0}, {1, 1}, {2, 2}, {0, 1}, {0, 2}, {1, 2}};
  Stream           stream = {7, 0};

  *p = (Problem){0};
  for (int i = 1; i < BODIES; i++) {
    Mobility block = MobilityIsotropic(Draw(&stream, 0.2, 2), Draw(&stream, 1, 4), false);

    if (kind == ANISOTROPIC) block.rotation[0] *= 2, block.rotation[3] = 0.3;
    p->mobility[i] = MobilityWiden(&block, 1);
  }
  for (int k = 0; k < BLOCKS; k++)
    DrawBlock(&stream, p, &p->blocks[k], k % 20 == 0 ? 1 : 3, relaxed, kind == ECCENTRIC_ROW && k == BLOCKS - 1);
  const Feasible feasible = FeasibleOf(p);

  for (PairBlock *pair = p->blocks; pair < p->blocks + BLOCKS; pair++) {
    const int r = pair->block.row;
    double    stiffness[6] = {0};

    for (int e = 0; e < (p->cones[r] >= 0 ? 6 : 1); e++) stiffness[e] = Coupling(p, pair, entries[e][0], entries[e][1]);
    pair->block = SweepBlockMake(&feasible, r, stiffness);
    if (pair->block.coulomb)
      pair->block.step[0] /= 1 + normal_damping * PetscSqr(p->cones[r]) * (1 - p->shift[r] * pair->block.step[0]);
  }
}

static PetscErrorCode CompareSweeps(Kind kind, bool relaxed, bool wide)
{
  static Problem p;
  double         expected[ROWS] = {0}, largest = 0;
  SpatialVector  slots[BODIES] = {0};
  PgsSimdBlocks  simd = {0};
  const Chunk    all = {0, 0, BODIES};

  PetscFunctionBeginUser;
  DrawProblem(kind, relaxed, &p);
  const PairSweep  sweep = {p.rows, p.gradient, p.shift, p.mobility, slots, .resolution = 1e-3};
  const Relaxation packed = {FeasibleOf(&p), p.x, .omega = 1, .lambda = 1};
  const Relaxation plain = {FeasibleOf(&p), expected, expected, .omega = 1, .lambda = 1};

  PetscCall(PgsSimdPack(&simd, &(PgsSimdSource){1, (int[]){0, BLOCKS}, (int[]){0, BODIES}, p.blocks, &sweep, &packed}));
  Expect((simd.spheres != NULL) == (kind == SPHERES));
  simd.wide = wide;
  PgsSimdRebase(&simd, all, &packed.feasible, p.gradient);
  for (int k = 0; k < SWEEPS; k++) {
    const Totals ours = PgsSimdSweep(&simd, all, &packed),
                 theirs = reference_kernels.sweep(BLOCKS, p.blocks, &sweep, &plain);

    ExpectNear(ours.sum[CHANGE_SQUARE] / theirs.sum[CHANGE_SQUARE], 1, 1e-4);
    ExpectNear(ours.max[0] / theirs.max[0], 1, 1e-4);
  }
  PgsSimdStore(&simd, 0, &packed);
  for (int r = 0; r < p.count; r++) {
    ExpectNear(p.x[r], expected[r], 1e-5); /* a hundred roundings of a float */
    largest = Max(largest, expected[r]);
  }
  Expect(largest > 0.1);
  PgsSimdFree(&simd);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PackedSweepsMatchThePlainKernel(PETSC_UNUSED MPI_Comm comm)
{
  PetscFunctionBeginUser;
  for (Kind kind = SPHERES; kind <= ANISOTROPIC; kind++)
    for (int relaxed = 0; relaxed < 2; relaxed++)
      for (int wide = 0; wide <= PgsSimdHasWideSweep(); wide++) PetscCall(CompareSweeps(kind, relaxed, wide));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ResidualOfARunIsThatOfItsWorstCone(PETSC_UNUSED MPI_Comm comm)
{
  static Problem p;
  Stream         stream = {8, 0};

  PetscFunctionBeginUser;
  DrawProblem(SPHERES, false, &p);
  const Feasible feasible = FeasibleOf(&p);
  const int      first = 1, count = FeasibleCoulombRun(&feasible, first, p.count);

  Expect(count == 19);
  for (int trial = 0; trial < 200; trial++) {
    double worst = 0;

    for (int r = 0; r < p.count; r++)
      p.x[r] = Max(0, Draw(&stream, -0.5, 1)), p.gradient[r] = Draw(&stream, -1, 1) * (r % 3 == 1 ? 3 : 1);
    for (int r = first; r < first + 3 * count; r += 3)
      worst = Max(worst, ConeResidual(&feasible, r, p.x + r, p.gradient + r));
    ExpectNear(CoulombConesResidual(&feasible, first, count, p.x, p.gradient), worst, 1e-14);
  }
  p.gradient[first + 4] = NAN;
  Expect(CoulombConesResidual(&feasible, first, count, p.x, p.gradient) == INFINITY);
  PetscFunctionReturn(PETSC_SUCCESS);
}

const Test tests[] = {TEST(PackedSweepsMatchThePlainKernel), TEST(ResidualOfARunIsThatOfItsWorstCone), {0}};
