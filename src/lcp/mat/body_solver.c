/* The shifted solve of the Delassus operator, through a KSP on K = I + B S B' (see body_space.h).

   By default its preconditioner is a PCSHELL with our Cholesky factorisation, and K is not assembled. Any other choice
   of KSP or PC gets an assembled K. */
#include "lcp/mat/operators.h"

typedef struct {
  ShiftedSolveOps base;
  Delassus       *delassus;
  BodySpace      *space;
  const Bodies   *bodies;
  KSP             ksp;
  Mat             K;
  Vec             inverse_shift; /* the diagonal S */
  Vec             load, motion;  /* of the system with K */
  PetscInt       *numbers;       /* the global index of each body's first node, if K is assembled */
} BodySolver;

static int OwnNodes(const BodySolver *s)
{
  return s->space->parts * s->bodies->owned;
}

RELCP_CLONES
static void SumBlocks(BodySpace *space, int own_nodes, const double inverse_shift[])
{
  const Term *terms = space->terms.items, *end = terms + space->terms.count;
  NodeBlock  *diagonal = space->diagonal.items, *edge = space->edges.items;

  memset(diagonal, 0, sizeof(NodeBlock) * (size_t)space->graph.nodes);
  for (int v = 0; v < own_nodes; v++) diagonal[v][0][0] = diagonal[v][1][1] = diagonal[v][2][2] = 1;
  for (const Term *t = terms; t < end; t++) {
    double scaled[NODE];

    Scale(inverse_shift[t->row], t->value, scaled);
    for (int i = 0; i < NODE; i++) AddScaled(diagonal[t->node][i], scaled[i], t->value, diagonal[t->node][i]);
    for (const Term *u = t + 1; u < end && u->row == t->row; u++, edge++)
      for (int i = 0; i < NODE; i++) Scale(scaled[i], u->value, (*edge)[i]);
  }
}

static PetscInt NumberOf(const BodySolver *s, int node)
{
  return s->numbers[node / s->space->parts] + node % s->space->parts;
}

/* `into` is K, or the MATPREALLOCATOR that finds its pattern. */
static PetscErrorCode SetBlocks(const BodySolver *s, Mat into)
{
  const Graph *graph = &s->space->graph;
  NodeBlock   *diagonal = s->space->diagonal.items, *edges = s->space->edges.items, transposed;

  PetscFunctionBegin;
  for (int v = 0; v < graph->nodes; v++) {
    const PetscInt number = NumberOf(s, v);

    PetscCall(MatSetValuesBlocked(into, 1, &number, 1, &number, diagonal[v][0], ADD_VALUES));
  }
  for (int e = 0; e < graph->edges; e++) {
    const PetscInt a = NumberOf(s, graph->ends[e][0]), b = NumberOf(s, graph->ends[e][1]);

    for (int k = 0; k < NODE * NODE; k++) transposed[k % NODE][k / NODE] = edges[e][k / NODE][k % NODE];
    PetscCall(MatSetValuesBlocked(into, 1, &a, 1, &b, edges[e][0], ADD_VALUES));
    PetscCall(MatSetValuesBlocked(into, 1, &b, 1, &a, transposed[0], ADD_VALUES));
  }
  PetscCall(MatAssemblyBegin(into, MAT_FINAL_ASSEMBLY));
  PetscCall(MatAssemblyEnd(into, MAT_FINAL_ASSEMBLY));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CreateAssembled(BodySolver *s)
{
  Mat      pattern;
  PetscInt first;

  PetscFunctionBegin;
  PetscCall(VecGetOwnershipRange(s->load, &first, NULL));
  for (int i = 0; i < s->bodies->owned; i++) s->numbers[i] = first / NODE + s->space->parts * i;
  PetscCall(HaloBroadcast(s->bodies, HALO_INDEX, s->numbers));
  for (int k = 0; k < 2; k++) {
    Mat *made = k ? &s->K : &pattern;

    PetscCall(MatCreate(s->bodies->comm, made));
    PetscCall(MatSetSizes(*made, NODE * OwnNodes(s), NODE * OwnNodes(s), PETSC_DETERMINE, PETSC_DETERMINE));
    PetscCall(MatSetType(*made, k ? MATAIJ : MATPREALLOCATOR));
    PetscCall(MatSetBlockSize(*made, NODE));
  }
  PetscCall(MatSetUp(pattern));
  PetscCall(SetBlocks(s, pattern));
  PetscCall(MatPreallocatorPreallocate(pattern, PETSC_TRUE, s->K));
  PetscCall(MatDestroy(&pattern));
  PetscCall(MatSetOption(s->K, MAT_SPD, PETSC_TRUE));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PCSetUp_Multifrontal(PC pc)
{
  const BodySolver *s;

  PetscFunctionBegin;
  PetscCall(PCShellGetContext(pc, &s));
  /* K is the identity plus a semidefinite matrix, so no eigenvalue is below 1. */
  PetscCall(CholeskyFactor(&s->space->cholesky, s->space->diagonal.items, s->space->edges.items, 1));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Copies a Vec to the own nodes' values, or from them. */
static PetscErrorCode CopyValues(const BodySolver *s, Vec from, Vec to)
{
  double       *values = (double *)s->space->values.items, *out;
  const double *in;

  PetscFunctionBegin;
  if (from) {
    PetscCall(VecGetArrayRead(from, &in));
    PetscCall(PetscArraycpy(values, in, NODE * OwnNodes(s)));
    PetscCall(PetscArrayzero(values + NODE * OwnNodes(s), NODE * (s->space->graph.nodes - OwnNodes(s))));
    PetscCall(VecRestoreArrayRead(from, &in));
  } else {
    PetscCall(VecGetArrayWrite(to, &out));
    PetscCall(PetscArraycpy(out, values, NODE * OwnNodes(s)));
    PetscCall(VecRestoreArrayWrite(to, &out));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PCApply_Multifrontal(PC pc, Vec load, Vec motion)
{
  const BodySolver *s;

  PetscFunctionBegin;
  PetscCall(PCShellGetContext(pc, &s));
  PetscCall(CopyValues(s, load, NULL));
  PetscCall(CholeskySolve(&s->space->cholesky, s->space->values.items));
  PetscCall(CopyValues(s, NULL, motion));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Factor(ShiftedSolveOps *base, Vec diagonal)
{
  BodySolver   *s = (BodySolver *)base;
  const double *inverse_shift;

  PetscFunctionBegin;
  PetscCall(VecWAXPY(s->inverse_shift, 1, diagonal, s->delassus->shift));
  PetscCall(VecReciprocal(s->inverse_shift));
  PetscCall(VecGetArrayRead(s->inverse_shift, &inverse_shift));
  SumBlocks(s->space, OwnNodes(s), inverse_shift);
  PetscCall(VecRestoreArrayRead(s->inverse_shift, &inverse_shift));
  if (s->numbers) {
    PetscCall(s->K ? MatZeroEntries(s->K) : CreateAssembled(s));
    PetscCall(SetBlocks(s, s->K));
  } else PetscCall(PetscObjectStateIncrease((PetscObject)s->K));
  PetscCall(KSPSetOperators(s->ksp, s->K, s->K));
  PetscCall(KSPSetUp(s->ksp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Solve(ShiftedSolveOps *base, Vec rhs, Vec solution)
{
  const BodySolver *s = (BodySolver *)base;
  const Term       *terms = s->space->terms.items, *end = terms + s->space->terms.count;
  const double     *inverse_shift;
  double           *x, (*values)[NODE] = s->space->values.items;

  PetscFunctionBegin;
  PetscCall(VecPointwiseMult(solution, s->inverse_shift, rhs));
  PetscCall(VecGetArray(solution, &x));
  PetscCall(PetscArrayzero(values, s->space->graph.nodes));
  for (const Term *t = terms; t < end; t++) AddScaled(values[t->node], x[t->row], t->value, values[t->node]);
  PetscCall(HaloAdd(s->bodies, BodySpaceUnit(s->space), values));
  PetscCall(CopyValues(s, NULL, s->load));
  PetscCall(KSPSolve(s->ksp, s->load, s->motion));
  PetscCall(CopyValues(s, s->motion, NULL));
  PetscCall(HaloBroadcast(s->bodies, BodySpaceUnit(s->space), values));
  PetscCall(VecGetArrayRead(s->inverse_shift, &inverse_shift));
  for (const Term *t = terms; t < end; t++) x[t->row] -= inverse_shift[t->row] * Dot(t->value, values[t->node]);
  PetscCall(VecRestoreArrayRead(s->inverse_shift, &inverse_shift));
  PetscCall(VecRestoreArray(solution, &x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Destroy(ShiftedSolveOps *base)
{
  BodySolver *s = (BodySolver *)base;

  PetscFunctionBegin;
  PetscCall(KSPReset(s->ksp));
  PetscCall(MatDestroy(&s->K));
  PetscCall(VecDestroy(&s->inverse_shift));
  PetscCall(VecDestroy(&s->load));
  PetscCall(VecDestroy(&s->motion));
  PetscCall(PetscFree(s->numbers));
  PetscCall(PetscFree(s));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ConfigureKsp(BodySolver *s)
{
  PetscBool direct, ours;
  PC        pc;

  PetscFunctionBegin;
  PetscCall(KSPGetPC(s->ksp, &pc));
  PetscCall(KSPSetType(s->ksp, KSPPREONLY));
  PetscCall(PCSetType(pc, PCSHELL));
  PetscCall(KSPSetFromOptions(s->ksp));
  PetscCall(PetscObjectTypeCompare((PetscObject)s->ksp, KSPPREONLY, &direct));
  PetscCall(PetscObjectTypeCompare((PetscObject)pc, PCSHELL, &ours));
  if (direct && ours)
    PetscCall(MatCreateShell(s->bodies->comm, NODE * OwnNodes(s), NODE * OwnNodes(s), PETSC_DETERMINE, PETSC_DETERMINE,
                             NULL, &s->K));
  else PetscCall(PetscMalloc1(s->bodies->total + 1, &s->numbers));
  if (!ours) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(CholeskyAllocate(&s->space->cholesky));
  PetscCall(PCShellSetName(pc, "multifrontal Cholesky"));
  PetscCall(PCShellSetContext(pc, s));
  PetscCall(PCShellSetSetUp(pc, PCSetUp_Multifrontal));
  PetscCall(PCShellSetApply(pc, PCApply_Multifrontal));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode DelassusCreateShiftedSolve(Mat A, KSP ksp, ShiftedSolveOps **shifted)
{
  BodySolver *s;

  PetscFunctionBegin;
  PetscCall(PetscNew(&s));
  *s = (BodySolver){.base = {Factor, Solve, Destroy}, .ksp = ksp};
  PetscCall(MatShellGetContext(A, &s->delassus));
  s->space = &s->delassus->space;
  s->bodies = s->delassus->jacobian->bodies;
  PetscCall(BodySpaceAnalyse(s->delassus));
  ListSetCount(&s->space->edges, s->space->graph.edges + 1);
  PetscCall(ListCheck(&s->space->edges.untyped));
  PetscCall(VecDuplicate(s->delassus->shift, &s->inverse_shift));
  PetscCall(VecEnsure(s->bodies->comm, NODE * OwnNodes(s), &s->load));
  PetscCall(VecDuplicate(s->load, &s->motion));
  PetscCall(ConfigureKsp(s));
  *shifted = &s->base;
  PetscFunctionReturn(PETSC_SUCCESS);
}
