/* Names the bodies that joints hold in each other. Only those that share a joint are exempt from contact, which is
   easily missed in a clump of overlapping spheres. */
#include "joints/joints.h"
#include "lcp/recursion.h"

/* The removal of overlaps spreads a conflict over its rows. An overlap takes part in it from this share of the largest
   violation on. The joints are its cause unless something that they do not hold overlaps by the second share of it. */
static const double conflict_share = 0.01, crowded_share = 0.5;

/* The label of the ground, the walls, the fixed bodies, and all that is joined to them. */
static const double grounded = -1;

static double LabelOf(const double labels[], int body)
{
  return body < 0 ? grounded : labels[body];
}

static bool SpreadLabel(const Joint *joint, double labels[])
{
  const double first = labels[joint->link.a], second = LabelOf(labels, joint->link.b);

  if (first == second || joint_types[joint->given.type].compliant) return false;
  labels[joint->link.a] = Min(first, second);
  if (joint->link.b >= 0) labels[joint->link.b] = Min(first, second);
  return true;
}

/* Gives the bodies that rigid joints connect the least of their ids. */
static PetscErrorCode LabelLinkages(const Joints *joints, double labels[])
{
  const Bodies *bodies = joints->bodies;

  PetscFunctionBegin;
  for (int i = 0; i < bodies->total; i++) labels[i] = bodies->body[i].fixed ? grounded : (double)bodies->body[i].id;
  for (bool changed = true; changed;) {
    changed = false;
    for (int k = 0; k < joints->list.count; k++) changed |= SpreadLabel(&joints->list.items[k], labels);
    for (int k = joints->list.count - 1; k >= 0; k--) changed |= SpreadLabel(&joints->list.items[k], labels);
    PetscCall(HaloReduce(bodies, HALO_SCALAR, MPI_MIN, labels));
    PetscCall(HaloBroadcast(bodies, HALO_SCALAR, labels));
    PetscCall(AllreduceOr(bodies->comm, &changed));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode JointsExplainOverlap(ReLCP lcp)
{
  enum { APART, HELD, KINDS };
  const Rows *rows = RecursionRows(lcp);
  double     *labels, deepest[KINDS] = {0};
  int         worst = -1;
  char        detail[MESSAGE_SIZE] = "", pair[NAME_SIZE];

  PetscFunctionBegin;
  if (!lcp->joints->added) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(RecursionAppendStartRows(lcp));
  PetscCall(PetscMalloc1(lcp->bodies->total + 1, &labels));
  PetscCall(LabelLinkages(lcp->joints, labels));
  for (int r = 0; r < rows->count; r++) {
    const int kind = LabelOf(labels, rows->link[r].a) == LabelOf(labels, rows->link[r].b) ? HELD : APART;

    if (!RowIsOneSided(rows, r) || -rows->offset[r] <= deepest[kind]) continue;
    deepest[kind] = -rows->offset[r];
    if (kind == HELD) worst = r;
  }
  PetscCall(PetscFree(labels));
  const double own = deepest[HELD];

  PetscCall(Reduce(ReLCPComm(lcp), MPI_MAX, KINDS, deepest));
  if (deepest[HELD] <= conflict_share * lcp->progress.violation || deepest[APART] >= crowded_share * deepest[HELD])
    PetscFunctionReturn(PETSC_SUCCESS);
  if (own == deepest[HELD]) {
    RecursionNameRow(lcp, worst, pair);
    snprintf(detail, sizeof(detail), "%s collide, and the joints keep them from parting. %s", pair,
             rows->link[worst].b < 0
                 ? "No joint exempts a body from a wall: move the wall, or the body with its anchors"
                 : "Two bodies may overlap only if they share a joint whose 'collide' is 0: add one between these and "
                   "between any other such pair (in a rigid clump, a weld), or place them apart");
  }
  PetscCall(ReLCPFail(lcp, RELCP_DIVERGED_JAMMED, detail));
  PetscFunctionReturn(PETSC_SUCCESS);
}
