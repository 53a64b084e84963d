/* The KSP of the matrix in body space. Our factorisation is its shell preconditioner, and needs no assembled matrix.
   Any other preconditioner gets one. */
#include <relcp/private/operators.h>

typedef struct {
  Shifted       base;
  Delassus     *delassus;
  BodySpace    *space;
  const Bodies *bodies;
  KSP           ksp;
  Mat           K;
  Vec           softness;     /* S, of each row */
  Vec           push, motion; /* of each own node */
  PetscInt     *numbers;      /* the global index of each body's first node, if K is assembled */
} BodySolver;

static int OwnNodes(const BodySolver *s)
{
  return s->space->parts * s->bodies->owned;
}

RELCP_CLONES
static void SumBlocks(BodySpace *space, int own_nodes, const double softness[])
{
  const Term *terms = space->terms.items, *end = terms + space->terms.count;
  NodeBlock  *diagonal = space->diagonal.items, *edge = space->edges.items;

  memset(diagonal, 0, sizeof(NodeBlock) * (size_t)space->graph.nodes);
  for (int v = 0; v < own_nodes; v++) diagonal[v][0][0] = diagonal[v][1][1] = diagonal[v][2][2] = 1;
  for (const Term *t = terms; t < end; t++) {
    double scaled[NODE];

    Scale(softness[t->row], t->value, scaled);
    for (int i = 0; i < NODE; i++) AddScaled(diagonal[t->node][i], scaled[i], t->value, diagonal[t->node][i]);
    for (const Term *u = t + 1; u < end && u->row == t->row; u++, edge++)
      for (int i = 0; i < NODE; i++) Scale(scaled[i], u->value, (*edge)[i]);
  }
}

static PetscInt NumberOf(const BodySolver *s, int node)
{
  return s->numbers[node / s->space->parts] + node % s->space->parts;
}

/* `into` is K, or the Mat that finds its pattern. */
static PetscErrorCode SetBlocks(const BodySolver *s, Mat into)
{
  const Graph *graph = &s->space->graph;
  NodeBlock   *diagonal = s->space->diagonal.items, *edges = s->space->edges.items, turned;

  PetscFunctionBegin;
  for (int v = 0; v < graph->nodes; v++) {
    const PetscInt number = NumberOf(s, v);

    PetscCall(MatSetValuesBlocked(into, 1, &number, 1, &number, diagonal[v][0], ADD_VALUES));
  }
  for (int e = 0; e < graph->edges; e++) {
    const PetscInt a = NumberOf(s, graph->ends[e][0]), b = NumberOf(s, graph->ends[e][1]);

    for (int k = 0; k < NODE * NODE; k++) turned[k % NODE][k / NODE] = edges[e][k / NODE][k % NODE];
    PetscCall(MatSetValuesBlocked(into, 1, &a, 1, &b, edges[e][0], ADD_VALUES));
    PetscCall(MatSetValuesBlocked(into, 1, &b, 1, &a, turned[0], ADD_VALUES));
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
  PetscCall(VecGetOwnershipRange(s->push, &first, NULL));
  for (int i = 0; i < s->bodies->owned; i++) s->numbers[i] = first / NODE + s->space->parts * i;
  PetscCall(HaloShare(s->bodies, HALO_INDEX, s->numbers));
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

static PetscErrorCode PCSetUp_Fronts(PC pc)
{
  const BodySolver *s;

  PetscFunctionBegin;
  PetscCall(PCShellGetContext(pc, &s));
  PetscCall(CholeskyFactor(&s->space->cholesky, s->space->diagonal.items, s->space->edges.items, 1));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Copies a Vec to the own nodes' values, or from them. */
static PetscErrorCode CopyValues(const BodySolver *s, Vec from, Vec to)
{
  double       *values = s->space->values.items, *out;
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

static PetscErrorCode PCApply_Fronts(PC pc, Vec push, Vec motion)
{
  const BodySolver *s;

  PetscFunctionBegin;
  PetscCall(PCShellGetContext(pc, &s));
  PetscCall(CopyValues(s, push, NULL));
  PetscCall(CholeskySolve(&s->space->cholesky, s->space->values.items));
  PetscCall(CopyValues(s, NULL, motion));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Factor(Shifted *base, Vec diagonal)
{
  BodySolver   *s = (BodySolver *)base;
  const double *softness;

  PetscFunctionBegin;
  PetscCall(VecWAXPY(s->softness, 1, diagonal, s->delassus->shift));
  PetscCall(VecReciprocal(s->softness));
  PetscCall(VecGetArrayRead(s->softness, &softness));
  SumBlocks(s->space, OwnNodes(s), softness);
  PetscCall(VecRestoreArrayRead(s->softness, &softness));
  if (s->numbers) {
    PetscCall(s->K ? MatZeroEntries(s->K) : CreateAssembled(s));
    PetscCall(SetBlocks(s, s->K));
  } else PetscCall(PetscObjectStateIncrease((PetscObject)s->K));
  PetscCall(KSPSetOperators(s->ksp, s->K, s->K));
  PetscCall(KSPSetUp(s->ksp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Solve(Shifted *base, Vec rhs, Vec solution)
{
  const BodySolver *s = (BodySolver *)base;
  const Term       *terms = s->space->terms.items, *end = terms + s->space->terms.count;
  const double     *softness;
  double           *x, (*values)[NODE] = s->space->values.items;

  PetscFunctionBegin;
  PetscCall(VecPointwiseMult(solution, s->softness, rhs));
  PetscCall(VecGetArray(solution, &x));
  PetscCall(PetscArrayzero(values, s->space->graph.nodes));
  for (const Term *t = terms; t < end; t++) AddScaled(values[t->node], x[t->row], t->value, values[t->node]);
  PetscCall(HaloCollect(s->bodies, BodySpaceUnit(s->space), values));
  PetscCall(CopyValues(s, NULL, s->push));
  PetscCall(KSPSolve(s->ksp, s->push, s->motion));
  PetscCall(CopyValues(s, s->motion, NULL));
  PetscCall(HaloShare(s->bodies, BodySpaceUnit(s->space), values));
  PetscCall(VecGetArrayRead(s->softness, &softness));
  for (const Term *t = terms; t < end; t++) x[t->row] -= softness[t->row] * Dot(t->value, values[t->node]);
  PetscCall(VecRestoreArrayRead(s->softness, &softness));
  PetscCall(VecRestoreArray(solution, &x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Destroy(Shifted *base)
{
  BodySolver *s = (BodySolver *)base;

  PetscFunctionBegin;
  PetscCall(KSPReset(s->ksp));
  PetscCall(MatDestroy(&s->K));
  PetscCall(VecDestroy(&s->softness));
  PetscCall(VecDestroy(&s->push));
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
  PetscCall(PCShellSetSetUp(pc, PCSetUp_Fronts));
  PetscCall(PCShellSetApply(pc, PCApply_Fronts));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode DelassusCreateShifted(Mat A, KSP ksp, Shifted **shifted)
{
  BodySolver *s;

  PetscFunctionBegin;
  PetscCall(PetscNew(&s));
  *s = (BodySolver){.base = {Factor, Solve, Destroy}, .ksp = ksp};
  PetscCall(MatShellGetContext(A, &s->delassus));
  s->space = &s->delassus->space;
  s->bodies = s->delassus->jacobian->bodies;
  PetscCall(BodySpaceAnalyse(s->delassus));
  ListResize(&s->space->edges, s->space->graph.edges + 1, sizeof(NodeBlock));
  PetscCall(ListCheck(&s->space->edges));
  PetscCall(VecDuplicate(s->delassus->shift, &s->softness));
  PetscCall(VecEnsure(s->bodies->comm, NODE * OwnNodes(s), &s->push));
  PetscCall(VecDuplicate(s->push, &s->motion));
  PetscCall(ConfigureKsp(s));
  *shifted = &s->base;
  PetscFunctionReturn(PETSC_SUCCESS);
}
