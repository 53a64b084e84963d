/* The sparse factorisation, on lattices whose solution is chosen first. */
#include "../support/harness.h"

enum { SIDE = 48, NODES = SIDE * SIDE, MAX_EDGES = 4 * NODES };

/* This rank's summand of I + the sum of v v' over the edges. Every rank draws all edges, and keeps its own. */
typedef struct {
  Graph      graph;
  PetscInt64 label[NODES];
  double     x[NODES][3], values[NODES][NODE];
  int        ends[MAX_EDGES][2], level[NODES];
  bool       used[NODES];
  NodeBlock  diagonal[NODES], edges[MAX_EDGES];
  int        rank, size;
} Lattice;

static int OwnerOf(const Lattice *l, int node)
{
  return node * l->size / NODES;
}

static void AddEdge(Lattice *l, Stream *stream, int a, int b)
{
  const int ends[2] = {a, b}, holder = OwnerOf(l, Draw(stream, 0, 1) < 0.5 ? a : b);
  double    v[2][NODE];

  for (int side = 0; side < 2; side++) {
    const int apart = holder ^ OwnerOf(l, ends[side]);

    for (int k = 0; k < NODE; k++) v[side][k] = Draw(stream, -30, 30);
    l->level[ends[side]] = PetscMax(l->level[ends[side]], apart ? 1 + ilogb(apart) : 0);
  }
  if (holder != l->rank) return;
  for (int k = 0; k < NODE * NODE; k++) {
    const int i = k / NODE, j = k % NODE;

    l->edges[l->graph.edges][i][j] = v[0][i] * v[1][j];
    for (int side = 0; side < 2; side++) l->diagonal[ends[side]][i][j] += v[side][i] * v[side][j];
  }
  l->used[a] = l->used[b] = true;
  memcpy(l->ends[l->graph.edges++], ends, sizeof(ends));
}

/* A triangular lattice that keeps a share of its edges. With a spacing of 0 its nodes have no order in space. */
static PetscErrorCode MakeLattice(MPI_Comm comm, Stream *stream, double spacing, double share, Lattice *l)
{
  PetscFunctionBeginUser;
  memset(l, 0, sizeof(*l));
  l->graph = (Graph){NODES, 0, l->label, l->x, l->ends};
  PetscCallMPI(MPI_Comm_rank(comm, &l->rank));
  PetscCallMPI(MPI_Comm_size(comm, &l->size));
  for (int v = 0; v < NODES; v++) {
    const int column = v % SIDE, row = v / SIDE;

    l->x[v][0] = spacing * column, l->x[v][1] = spacing * (row < 2 ? 0 : row) + (spacing == 0) * (v - v % 64);
    l->used[v] = l->used[v] || OwnerOf(l, v) == l->rank;
    for (int k = 0; k < NODE; k++) l->diagonal[v][k][k] += OwnerOf(l, v) == l->rank;
    if (column + 1 < SIDE && Draw(stream, 0, 1) < share) AddEdge(l, stream, v, v + 1);
    if (row + 1 < SIDE && Draw(stream, 0, 1) < share) AddEdge(l, stream, v + SIDE, v);
    if (column + 1 < SIDE && row + 1 < SIDE && Draw(stream, 0, 1) < share) AddEdge(l, stream, v, v + SIDE + 1);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static double Chosen(int node, int k)
{
  return sin(node + 0.7 * k);
}

static PetscErrorCode ExpectSolved(Cholesky *cholesky, Lattice *l, bool reuse)
{
  PetscFunctionBeginUser;
  for (int v = 0; v < NODES; v++) {
    l->label[v] = !l->used[v] ? NODE_UNUSED : l->level[v] ? ((PetscInt64)l->level[v] << LEVEL_SHIFT) + v : NODE_PRIVATE;
    for (int i = 0; i < NODE; i++)
      l->values[v][i] = Dot(l->diagonal[v][i], (double[3]){Chosen(v, 0), Chosen(v, 1), Chosen(v, 2)});
  }
  for (int e = 0; e < l->graph.edges; e++) {
    for (int k = 0; k < NODE * NODE; k++) {
      l->values[l->ends[e][0]][k / NODE] += l->edges[e][k / NODE][k % NODE] * Chosen(l->ends[e][1], k % NODE);
      l->values[l->ends[e][1]][k % NODE] += l->edges[e][k / NODE][k % NODE] * Chosen(l->ends[e][0], k / NODE);
    }
  }
  PetscCall(CholeskyAnalyse(cholesky, &l->graph, reuse));
  PetscCall(CholeskyAllocate(cholesky));
  PetscCall(CholeskyFactor(cholesky, l->diagonal, l->edges, 1));
  PetscCall(CholeskySolve(cholesky, l->values));
  /* The eigenvalues lie between 1 and 1e5. */
  for (int v = 0; v < NODES; v++)
    for (int k = 0; l->used[v] && k < NODE; k++) ExpectNear(l->values[v][k], Chosen(v, k), 1e-10);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static Lattice lattice;

static PetscErrorCode SolvesFullAndBrokenLattices(MPI_Comm comm)
{
  static const double shares[] = {1, 0.4, 0.1, 0};
  Cholesky            cholesky = {.comm = comm, .tag = 1};

  PetscFunctionBeginUser;
  PetscCall(ThreadsChoose(comm));
  for (int k = 0; k < 8; k++) {
    PetscCall(MakeLattice(comm, &(Stream){(uint64_t)k, 0}, k % 2, shares[k / 2], &lattice));
    PetscCall(ExpectSolved(&cholesky, &lattice, false));
  }
  PetscCall(CholeskyDestroy(&cholesky));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode UpdatedDissectionTakesNewEdges(MPI_Comm comm)
{
  Cholesky cholesky = {.comm = comm, .tag = 1};
  Stream   stream = {9, 0};

  PetscFunctionBeginUser;
  PetscCall(MakeLattice(comm, &stream, 1, 0.8, &lattice));
  PetscCall(ExpectSolved(&cholesky, &lattice, false));
  for (int round = 0; round < 3; round++) {
    for (int k = 0; k < 40; k++) {
      const int a = (int)Draw(&stream, 0, NODES);

      AddEdge(&lattice, &stream, a, (a + (k % 2 ? 1 : (int)Draw(&stream, 1, NODES))) % NODES);
    }
    PetscCall(ExpectSolved(&cholesky, &lattice, true));
  }
  PetscCall(CholeskyDestroy(&cholesky));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* George's dissection of an n x n mesh takes 829/84 n^3 multiplications and as many additions. A band takes n^4 / 2. */
static PetscErrorCode WorkIsThatOfNestedDissection(PETSC_UNUSED MPI_Comm comm)
{
  Cholesky cholesky = {.comm = PETSC_COMM_SELF};

  PetscFunctionBeginUser;
  PetscCall(MakeLattice(PETSC_COMM_SELF, &(Stream){1, 0}, 1, 1, &lattice));
  PetscCall(ExpectSolved(&cholesky, &lattice, false));
  Expect(cholesky.flops > 0 && cholesky.flops < 2 * 829.0 / 84 * pow(NODE * SIDE, 3));
  PetscCall(CholeskyDestroy(&cholesky));
  PetscFunctionReturn(PETSC_SUCCESS);
}

const Test tests[] = {
    TEST(SolvesFullAndBrokenLattices), TEST(UpdatedDissectionTakesNewEdges), TEST(WorkIsThatOfNestedDissection), {0}};
