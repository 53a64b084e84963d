/* Forward and backward substitution over the tree of fronts.

   Each front has a vector of its own, so threads and ranks exchange data only between a child and its parent. */
#include "cholesky/cholesky.h"

typedef struct {
  const Cholesky *cholesky;
  double (*v)[NODE];
} Job;

static double *BoundaryOf(const Front *front)
{
  return front->vector + (size_t)STRIP * (size_t)front->panel.pivot_strips;
}

static void Forward(const Job *job, const Front *front)
{
  const Cholesky *c = job->cholesky;
  const Front    *fronts = c->fronts.items;
  double(*own)[NODE] = (double(*)[NODE])front->vector;

  memset(own, 0, sizeof(double) * STRIP * (size_t)front->panel.strips);
  for (int k = 0; k < front->nodes; k++) Copy(job->v[FrontNodes(c, front)[k]], own[k]);
  for (int child = front->child; child >= 0; child = fronts[child].sibling) {
    const int    *places = FrontPlaces(c, &fronts[child]);
    const double *from = BoundaryOf(&fronts[child]);

    for (int k = 0; k < fronts[child].boundary; k++, from += NODE) AddScaled(own[places[k]], 1, from, own[places[k]]);
  }
  PanelForward(&front->panel, front->vector);
}

static void Backward(const Job *job, const Front *front)
{
  const Cholesky *c = job->cholesky;
  const Front    *fronts = c->fronts.items;
  double(*own)[NODE] = (double(*)[NODE])front->vector;

  PanelBackward(&front->panel, front->vector);
  for (int k = 0; k < front->nodes; k++) Copy(own[k], job->v[FrontNodes(c, front)[k]]);
  for (int child = front->child; child >= 0; child = fronts[child].sibling) {
    const int *places = FrontPlaces(c, &fronts[child]);
    double    *to = BoundaryOf(&fronts[child]);

    for (int k = 0; k < fronts[child].boundary; k++, to += NODE) Copy(own[places[k]], to);
  }
}

static void ForwardSubtrees(Chunk chunk, void *context)
{
  const Job *job = context;

  ListForEach(front, &job->cholesky->fronts)
    if (front->thread == chunk.index) Forward(job, front);
}

static void BackwardSubtrees(Chunk chunk, void *context)
{
  const Job   *job = context;
  const Front *fronts = job->cholesky->fronts.items;

  for (int f = job->cholesky->fronts.count - 1; f >= 0; f--)
    if (fronts[f].thread == chunk.index) Backward(job, &fronts[f]);
}

static PetscErrorCode Send(const Cholesky *c, const Front *front, int rank)
{
  PetscCallMPI(MPI_Send(BoundaryOf(front), STRIP * StripsOf(front->boundary), MPI_DOUBLE, rank, c->tag, c->comm));
  return PETSC_SUCCESS;
}

static PetscErrorCode Receive(const Cholesky *c, const Front *front, int rank)
{
  PetscCallMPI(MPI_Recv(BoundaryOf(front), STRIP * StripsOf(front->boundary), MPI_DOUBLE, rank, c->tag, c->comm,
                        MPI_STATUS_IGNORE));
  return PETSC_SUCCESS;
}

PetscErrorCode CholeskySolve(const Cholesky *c, double (*v)[NODE])
{
  Job          job = {c, v};
  const Front *fronts = c->fronts.items;
  const int    last = c->fronts.count - 1;

  PetscFunctionBegin;
  ForChunks(0, c->threads, ForwardSubtrees, &job);
  for (int f = 0; f <= last; f++) {
    if (fronts[f].source >= 0) PetscCall(Receive(c, &fronts[f], fronts[f].source));
    else if (fronts[f].thread < 0) Forward(&job, &fronts[f]);
  }
  if (c->target >= 0) {
    PetscCall(Send(c, &fronts[last], c->target));
    PetscCall(Receive(c, &fronts[last], c->target));
  }
  for (int f = last; f >= 0; f--) {
    if (fronts[f].source >= 0) PetscCall(Send(c, &fronts[f], fronts[f].source));
    else if (fronts[f].thread < 0) Backward(&job, &fronts[f]);
  }
  ForChunks(0, c->threads, BackwardSubtrees, &job);
  PetscCall(PetscLogFlops(4 * c->size));
  PetscFunctionReturn(PETSC_SUCCESS);
}
