/* What the forces of an infeasible LCP say about a jam. They have grown without bound on rows that balance each other,
   and the bodies of those rows are the wedged ones. */
#include "lcp/recursion.h"
#include "sys/random.h"

/* Forces below this share of the largest are ordinary loads. */
static const double wedged_share = 1e-3;

/* In inner radii: the most that a nudge moves a body along any axis, so that its pairs keep their sides. */
static const double largest_nudge = 0.25;

enum { NAMED_BODIES = 8 };

PetscErrorCode JamRecord(ReLCP lcp, double *least_force)
{
  const Rows *rows = RecursionRows(lcp);

  PetscFunctionBegin;
  *least_force = 0;
  for (int r = 0; r < rows->count; r++) *least_force = Max(*least_force, wedged_share * fabs(rows->force[r]));
  PetscCall(Reduce(ReLCPComm(lcp), MPI_MAX, 1, least_force));
  for (int r = 0; r < rows->count; r++)
    if (fabs(rows->force[r]) > *least_force) ListPush(&lcp->recursion->wedged_links, &rows->link[r]);
  PetscCall(ListCheck(&lcp->recursion->wedged_links.untyped));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Marks both bodies of a link, unless they are fixed. Returns whether that is news. */
static bool Mark(const Bodies *bodies, Link link, double marks[])
{
  bool news = false;

  for (int side = 0; side < 2; side++) {
    const int i = side ? link.b : link.a;

    if (i >= 0 && !bodies->body[i].fixed && marks[i] == 0) marks[i] = 1, news = true;
  }
  return news;
}

/* Sets a positive number for each body that is wedged in the last QP, or was wedged together with one of those before
   its rows were nudged. Others that were wedged then have found a way out. */
PetscErrorCode JamMarkBodies(ReLCP lcp, double marks[])
{
  const Bodies *bodies = lcp->bodies;
  const int     earlier = lcp->recursion->wedged_links.count;

  PetscFunctionBegin;
  PetscCall(JamRecord(lcp, &(double){0}));
  const Link *links = lcp->recursion->wedged_links.items;

  for (int k = earlier; k < lcp->recursion->wedged_links.count; k++) Mark(bodies, links[k], marks);
  for (bool news = true; news;) {
    PetscCall(HaloReduce(bodies, HALO_SCALAR, MPI_MAX, marks));
    PetscCall(HaloBroadcast(bodies, HALO_SCALAR, marks));
    news = false;
    for (int k = 0; k < earlier; k++)
      if ((links[k].a >= 0 && marks[links[k].a] > 0) || (links[k].b >= 0 && marks[links[k].b] > 0))
        news = Mark(bodies, links[k], marks) || news;
    PetscCall(AllreduceOr(bodies->comm, &news));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode JamNameBodies(ReLCP lcp, char text[MESSAGE_SIZE / 2])
{
  const Bodies *bodies = lcp->bodies;
  const size_t  size = MESSAGE_SIZE / 2;
  double       *marks, count = 0;
  PetscInt64    last = INT64_MIN;

  PetscFunctionBegin;
  PetscCall(PetscCalloc1(bodies->total + 1, &marks));
  PetscCall(JamMarkBodies(lcp, marks));
  for (int i = 0; i < bodies->owned; i++) count += marks[i] > 0;
  PetscCall(Reduce(bodies->comm, MPI_SUM, 1, &count));
  int used = snprintf(text, size, "%s", count == 0 ? "" : count == 1 ? "body" : "bodies");

  for (int k = 0; k < NAMED_BODIES && k < count; k++) {
    PetscInt64 next = INT64_MAX;

    for (int i = 0; i < bodies->owned; i++)
      if (marks[i] > 0 && bodies->body[i].id > last) next = PetscMin(next, bodies->body[i].id);
    PetscCallMPI(MPI_Allreduce(&next, &last, 1, MPIU_INT64, MPI_MIN, bodies->comm));
    used += snprintf(text + used, size - (size_t)used, "%s %lld",
                     !k               ? ""
                     : k + 1 == count ? " and"
                                      : ",",
                     (long long)last);
  }
  if (count > NAMED_BODIES) used += snprintf(text + used, size - (size_t)used, " and %.0f more", count - NAMED_BODIES);
  if (count > 0) snprintf(text + used, size - (size_t)used, " %s wedged", count == 1 ? "is" : "are");
  PetscCall(PetscFree(marks));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* It has about the amplitude at which the squeeze buckles a file. */
void JamAddNudge(ReLCP lcp, const Body *body, int count, double motion[MOTION])
{
  const double radius = SolidOuterRadius(&body->solid);
  const double size = Min(sqrt(lcp->recursion->drive.squeeze * radius), largest_nudge * SolidInnerRadius(&body->solid));
  const uint64_t stream = RandomStream(lcp->bodies->seed, RANDOM_NUDGE, body->id);
  const uint64_t key = RandomKey(RandomKey(stream, (uint64_t)lcp->statistics.step), (uint64_t)count);
  double         random[MOTION];

  if (body->fixed) return;
  for (int k = 0; k < MOTION; k++) random[k] = 2 * RandomUniform(key, (uint64_t)k) - 1;
  if (lcp->bodies->planar) random[2] = random[3] = random[4] = 0;
  AddScaled(motion, size, random, motion);
  AddScaled(motion + 3, size / radius, random + 3, motion + 3);
}
