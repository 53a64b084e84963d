/* The numerical factorisation: each front assembles its entries and its children's updates, and eliminates pivots. */
#include "cholesky/cholesky.h"
#include "sys/simd.h"

static const double min_threaded_front = 1e6; /* the flops of a front that pay for waking the threads */

typedef struct {
  const Cholesky *cholesky;
  NodeBlock      *diagonal, *edges;
  double          floor;
} Job;

/* The start of a row of nodes, in the panel or in the update matrix. */
INLINE double *RowOf(const Front *front, int row, bool in_panel)
{
  const int strip = row / STRIP_NODES;

  return (in_panel ? PanelStrip(&front->panel, strip)
                   : front->update + TriangleStrip(strip - front->panel.pivot_strips)) +
         NODE * (row % STRIP_NODES);
}

/* Strips are assigned cyclically. A `share` holds the index of a thread, and their count in `end`. */
INLINE bool Owns(Chunk share, int row)
{
  return share.end == 1 || row / STRIP_NODES % share.end == share.index;
}

INLINE const double *BlockOf(const Job *job, const FrontEntry *e)
{
  return e->end < 0 ? job->diagonal[-1 - e->end][0] : job->edges[e->end / 2][0];
}

INLINE void AssembleEntries(const Job *job, const Front *front, Chunk share)
{
  const FrontEntry *entries = job->cholesky->entries.items + front->first_entry;

  for (const FrontEntry *e = entries; e < entries + front->entries; e++) {
    if (!Owns(share, e->row)) continue;
    const double *block = BlockOf(job, e);
    const int     down = e->end > 0 && e->end % 2 ? 1 : NODE, across = NODE + 1 - down;
    double       *to = RowOf(front, e->row, front->pivots) + NODE * STRIP * e->column;

    for (int j = 0; j < NODE; j++)
      for (int i = 0; i < NODE; i++) to[STRIP * j + i] += block[down * i + across * j];
  }
}

/* The extend-add of a child's update matrix: of the columns that belong to the panel, or of the others. */
INLINE void ExtendAdd(const Job *job, const Front *front, const Front *child, bool to_panel, Chunk share)
{
  const int *places = FrontPlaces(job->cholesky, child);
  const int  skipped = to_panel ? 0 : STRIP_NODES * front->panel.pivot_strips;
  int        pivots = 0;

  while (pivots < child->boundary && places[pivots] < front->pivots) pivots++;
  const int begin = to_panel ? 0 : pivots, end = to_panel ? pivots : child->boundary;

  for (int i = begin; i < child->boundary; i++) {
    if (!Owns(share, places[i])) continue;
    const double *from = child->update + TriangleStrip(i / STRIP_NODES) + NODE * (i % STRIP_NODES);
    double       *row = RowOf(front, places[i], to_panel);

    for (int j = begin; j < PetscMin(end, i + 1); j++) {
      const double *restrict source = from + NODE * STRIP * j;
      double *restrict to = row + NODE * STRIP * (places[j] - skipped);

      for (int k = 0; k < NODE; k++)
        for (int l = 0; l < NODE; l++) to[STRIP * k + l] += source[STRIP * k + l];
    }
  }
}

RELCP_CLONES
static void AssemblePanel(const Job *job, const Front *front, Chunk share)
{
  const Front      *fronts = job->cholesky->fronts.items;
  const FrontEntry *entries = job->cholesky->entries.items + front->first_entry;

  if (!front->pivots) return;
  for (const FrontEntry *e = entries; e < entries + front->entries; e++) {
    __builtin_prefetch(BlockOf(job, e));
    __builtin_prefetch(BlockOf(job, e) + NODE * NODE - 1);
  }
  for (int s = share.index; s < front->panel.strips; s += share.end)
    memset(PanelStrip(&front->panel, s), 0,
           sizeof(double) * STRIP * (size_t)PetscMin(front->panel.columns, STRIP * (s + 1)));
  AssembleEntries(job, front, share);
  for (int child = front->child; child >= 0; child = fronts[child].sibling)
    ExtendAdd(job, front, &fronts[child], true, share);
}

static void FactorBoundary(const Job *job, const Front *front, Chunk share)
{
  for (int s = front->panel.pivot_strips + share.index; s < front->panel.strips; s += share.end)
    PanelFactorStrip(&front->panel, s, job->floor);
}

RELCP_CLONES
static void FormUpdate(const Job *job, const Front *front, Chunk share)
{
  const Front *fronts = job->cholesky->fronts.items;

  for (int s = front->panel.pivot_strips; s < front->panel.strips; s++)
    if (Owns(share, STRIP_NODES * s)) PanelUpdateStrip(&front->panel, s - front->panel.pivot_strips, front->update);
  if (!front->pivots) AssembleEntries(job, front, share);
  for (int child = front->child; child >= 0; child = fronts[child].sibling)
    ExtendAdd(job, front, &fronts[child], false, share);
}

typedef void StageFn(const Job *job, const Front *front, Chunk share);

typedef struct {
  const Job   *job;
  const Front *front;
  StageFn     *stage;
  int          threads;
} Stage;

static void StageChunk(Chunk chunk, void *context)
{
  const Stage *s = context;

  s->stage(s->job, s->front, (Chunk){.index = chunk.index, .end = s->threads});
}

/* The columns that pad the pivots are zero, and the floor stands in for their diagonal. */
static void Eliminate(const Job *job, const Front *front, int threads)
{
  ForChunks(0, threads, StageChunk, &(Stage){job, front, AssemblePanel, threads});
  for (int s = 0; s < front->panel.pivot_strips; s++) PanelFactorStrip(&front->panel, s, job->floor);
  ForChunks(0, threads, StageChunk, &(Stage){job, front, FactorBoundary, threads});
  ForChunks(0, threads, StageChunk, &(Stage){job, front, FormUpdate, threads});
}

static void EliminateSubtrees(Chunk chunk, void *context)
{
  const Job   *job = context;
  const Front *fronts = job->cholesky->fronts.items;

  for (int f = 0; f < job->cholesky->fronts.count; f++)
    if (fronts[f].thread == chunk.index) Eliminate(job, &fronts[f], 1);
}

static int UpdateSize(const Front *front)
{
  return (int)TriangleStrip(StripsOf(front->boundary));
}

PetscErrorCode CholeskyFactor(const Cholesky *c, NodeBlock diagonal[], NodeBlock edges[], double floor)
{
  Job          job = {c, diagonal, edges, floor};
  const Front *fronts = c->fronts.items, *last = &fronts[c->fronts.count - 1];

  PetscFunctionBegin;
  ForChunks(0, c->threads, EliminateSubtrees, &job);
  for (const Front *front = fronts; front <= last; front++) {
    if (front->source >= 0)
      PetscCallMPI(
          MPI_Recv(front->update, UpdateSize(front), MPI_DOUBLE, front->source, c->tag, c->comm, MPI_STATUS_IGNORE));
    else if (front->thread < 0) Eliminate(&job, front, FrontFlops(front) < min_threaded_front ? 1 : c->threads);
  }
  if (c->target >= 0) PetscCallMPI(MPI_Send(last->update, UpdateSize(last), MPI_DOUBLE, c->target, c->tag, c->comm));
  PetscCall(PetscLogFlops(c->flops));
  PetscFunctionReturn(PETSC_SUCCESS);
}
