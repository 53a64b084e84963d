/* The geometric stiffness of loaded joints.

   A force F at the end of an arm r resists the arm's turn with the stiffness F r, and a tension resists a slide across
   its span l with F / l. Rows that keep the directions of the start pose treat that stiffness explicitly. On a light
   link under a heavy load that is unstable, however well the rows are solved.

   So the part of it that the step does not resolve is made implicit, as in Tournier et al.'s stable constrained
   dynamics, by compliant rows. Under inertia these resist only the departure from coasting, which makes them an added
   inertia and not a drag, so that slow motions keep their energy. */
#include "joints/joints.h"

/* A stiffness is resolved up to this multiple of the inverse mobility. Two joints on one body then stay well below the
   explicit limits, which are 4 under inertia and 2 without. */
static const double resolved_stiffness = 1.0 / 3;

/* Under inertia a row has the first share of that stiffness, like Newmark's beta, and carries over the second share of
   its last force. As in the generalised-alpha method, that damps an unresolved oscillation, by 0.82 in each step, and a
   resolved one only to third order in the step. */
static const double inertial_share = 0.6, lag_share = 0.2;

/* The rows are stable under twice the force that they were made for. They are stiffened from this multiple on, but only
   so many times in an attempt, since a jam's forces have no bound. */
static const double force_margin = 1.5;
enum { MAX_STIFFENINGS = 8 };

/* A row whose mobility has fallen to this share by projection depends on the others. */
static const double dependent_mobility = 1e-12;

/* One motion that a joint's force resists. */
typedef struct {
  PairRow row;
  double  direction[3];
  double  per_force; /* its stiffness over that force; 0 if the joint has no such motion */
  double  drift;     /* what a deforming box adds to it */
} StiffMotion;

static void FindMotions(const Joints *joints, const Joint *joint, StiffMotion motions[STIFF_ROWS])
{
  const bool    has_span = joint_types[joint->given.type].anchors == ANCHOR_EACH && joint->given.rest_length > 0;
  JointResidual residual;

  JointComputeResidual(joints->bodies, joint, false, joints->rules.time, &residual);
  memset(motions, 0, STIFF_ROWS * sizeof(*motions));
  for (int kind = 0; kind < (has_span ? STIFF_MOTIONS : SLIDE_ACROSS); kind++) {
    double axis[3], across[3][3];

    Copy(kind == SLIDE_ACROSS ? residual.span : residual.arm[kind], axis);
    const double length = Norm(axis);

    if (length == 0 || (kind == TURN_OF_SECOND && joint->link.b < 0)) continue;
    Normalize(axis);
    JointDirections(axis, joints->bodies->planar, across);
    for (int k = 0; k < 2; k++) {
      StiffMotion *motion = &motions[2 * kind + k];

      Copy(across[k], motion->direction);
      /* A turn is multiplied by its arm, which makes it a length. */
      if (kind != SLIDE_ACROSS) {
        Scale(length, across[k], motion->row.torque[kind]);
        motion->per_force = 1 / length;
        continue;
      }
      Copy(across[k], motion->row.n);
      for (int side = 0; side < 2; side++) Cross(residual.arm[side], across[k], motion->row.torque[side]);
      motion->per_force = 1 / Max(length, joint->given.rest_length);
      motion->drift = joints->rules.inertial ? 0 : Dot(across[k], residual.image_motion);
    }
  }
}

/* a' W b */
static double CrossMobility(const Joints *joints, Link link, const PairRow *a, const PairRow *b)
{
  double sum = 0, move[3], turn[3];

  for (int side = 0; side < (link.b < 0 ? 1 : 2); side++) {
    MobilityApply(&joints->mobility.items[side ? link.b : link.a], b->n, b->torque[side], move, turn);
    sum += Dot(a->n, move) + Dot(a->torque[side], turn);
  }
  return sum;
}

/* A joint's rigid rows, made orthogonal in the metric W. */
typedef struct {
  int     count; /* negative until they are needed */
  PairRow row[MOTION];
  double  mobility[MOTION];
} RigidRows;

/* Takes from a row what the rigid rows forbid, and returns the mobility that is left. */
static double Project(const Joints *joints, Link link, const RigidRows *rigid, PairRow *row)
{
  const double before = CrossMobility(joints, link, row, row);

  for (int k = 0; k < rigid->count; k++)
    PairRowAdd(row, -CrossMobility(joints, link, row, &rigid->row[k]) / rigid->mobility[k], &rigid->row[k]);
  const double after = CrossMobility(joints, link, row, row);

  return after > dependent_mobility * before ? after : 0;
}

/* The mobility of a motion while its joint holds. A small bob on a long arm turns easily, but not about its pivot. */
static double HeldMobility(const Joints *joints, const Joint *joint, const Rows *rows, RigidRows *rigid, PairRow row)
{
  if (rigid->count < 0) {
    rigid->count = 0;
    for (int r = joint->link.row; r < joint->link.row + joint->rows; r++) {
      if (rows->compliance[r] > 0) continue;
      rigid->row[rigid->count] = rows->pair[r];
      rigid->mobility[rigid->count] = Project(joints, joint->link, rigid, &rigid->row[rigid->count]);
      rigid->count += rigid->mobility[rigid->count] > 0;
    }
  }
  return Project(joints, joint->link, rigid, &row);
}

static double ForceOf(const Joint *joint, const Rows *rows)
{
  double squares = 0;

  for (int r = joint->link.row; r < joint->link.row + joint->linear_rows; r++)
    squares += rows->force[r] * rows->force[r];
  return sqrt(squares);
}

static double StiffnessOf(const Joint *joint, const Rows *rows, int k)
{
  return joint->stiff_row[k] < 0 ? 0 : 1 / rows->compliance[joint->stiff_row[k]];
}

/* What is added after the first solve resists the whole motion, as in backward Euler, in this step and in the next. An
   inertia that appeared with a sudden load would bring kinetic energy with it. */
static PetscErrorCode SetStiffness(const Joints *joints, Joint *joint, Rows *rows, int k, const StiffMotion *motion,
                                   double stiffness)
{
  const double share = StiffnessOf(joint, rows, k) / stiffness, dt = joints->rules.dt;

  PetscFunctionBegin;
  if (joint->stiff_row[k] < 0) PetscCall(RowsGrow(rows, 1, &joint->stiff_row[k]));
  const int r = joint->stiff_row[k];

  rows->pair[r] = motion->row;
  rows->link[r] = (Link){r, joint->link.a, joint->link.b};
  rows->kind[r] = RELCP_BLOCK_FREE;
  rows->compliance[r] = 1 / stiffness;
  rows->offset[r] = motion->drift + share * (rows->offset[r] - motion->drift);
  rows->changed = true;
  if (joints->stiffenings || !joints->rules.inertial) PetscFunctionReturn(PETSC_SUCCESS);
  const double lag = dt * dt * Dot(joint->lag[k / 2], motion->direction);

  rows->offset[r] = -(1 - joint->sudden_share) * JointCoasting(joints, joint, &motion->row) - lag_share * lag;
  rows->force[r] = stiffness * lag;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Makes implicit what is not resolved under the joint's present force. */
static PetscErrorCode Stiffen(const Joints *joints, Joint *joint, Rows *rows)
{
  const double force = ForceOf(joint, rows),
               share = joints->rules.inertial && !joints->stiffenings ? inertial_share : 1;
  StiffMotion motions[STIFF_ROWS];
  RigidRows   rigid;

  PetscFunctionBegin;
  rigid.count = -1;
  joint->stable_force = INFINITY;
  FindMotions(joints, joint, motions);
  for (int k = 0; k < STIFF_ROWS; k++) {
    const StiffMotion *motion = &motions[k];
    const double       stiffness = force * motion->per_force;

    if (motion->per_force == 0) continue;
    double mobility = CrossMobility(joints, joint->link, &motion->row, &motion->row);

    if (stiffness * mobility > resolved_stiffness) mobility = HeldMobility(joints, joint, rows, &rigid, motion->row);
    if (mobility <= 0) continue;
    const double resolved = resolved_stiffness / mobility;

    if (share * (stiffness - resolved) > StiffnessOf(joint, rows, k))
      PetscCall(SetStiffness(joints, joint, rows, k, motion, share * (stiffness - resolved)));
    joint->stable_force =
        Min(joint->stable_force, force_margin * (resolved + StiffnessOf(joint, rows, k) / share) / motion->per_force);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode StiffnessAppend(Joints *joints, Rows *rows)
{
  PetscFunctionBegin;
  joints->stiffenings = 0;
  ListForEach(joint, &joints->list) {
    for (int k = 0; k < STIFF_ROWS; k++) joint->stiff_row[k] = -1;
    PetscCall(Stiffen(joints, joint, rows));
    for (int k = 0; k < STIFF_ROWS; k++) joint->first_stiffness[k] = StiffnessOf(joint, rows, k);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode StiffnessRaise(Joints *joints, Rows *rows, bool *changed)
{
  PetscFunctionBegin;
  *changed = false;
  if (joints->stiffenings == MAX_STIFFENINGS) PetscFunctionReturn(PETSC_SUCCESS);
  joints->stiffenings++;
  ListForEach(joint, &joints->list)
    if (ForceOf(joint, rows) > joint->stable_force) PetscCall(Stiffen(joints, joint, rows));
  *changed = rows->changed;
  PetscCall(AllreduceOr(joints->bodies->comm, changed));
  joints->stiffenings -= !*changed;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode StiffnessRestore(Joints *joints, Rows *rows, bool *changed)
{
  PetscFunctionBegin;
  *changed = joints->stiffenings > 0;
  if (!*changed) PetscFunctionReturn(PETSC_SUCCESS);
  joints->stiffenings = 0;
  ListForEach(joint, &joints->list)
    for (int k = 0; k < STIFF_ROWS; k++) {
      const int r = joint->stiff_row[k];

      if (r < 0) continue;
      rows->disabled[r] = joint->first_stiffness[k] == 0;
      if (rows->disabled[r]) continue;
      rows->offset[r] *= StiffnessOf(joint, rows, k) / joint->first_stiffness[k];
      rows->compliance[r] = 1 / joint->first_stiffness[k];
    }
  PetscFunctionReturn(PETSC_SUCCESS);
}

void StiffnessReport(Joints *joints, const Rows *rows)
{
  const double dt = joints->rules.dt;

  ListForEach(joint, &joints->list) {
    memset(joint->lag, 0, sizeof(joint->lag));
    joint->sudden_share = 0;
    for (int k = 0; joints->rules.implicit && joints->rules.inertial && k < STIFF_ROWS; k++) {
      const int r = joint->stiff_row[k], kind = k / 2;
      double    direction[3];

      if (r < 0) continue;
      const double sudden_share = 1 - joint->first_stiffness[k] / StiffnessOf(joint, rows, k);

      joint->sudden_share = Max(joint->sudden_share, sudden_share);
      /* A sudden load is no oscillation, and leaves no lag. */
      if (sudden_share > 0 || rows->disabled[r]) continue;
      Copy(kind == SLIDE_ACROSS ? rows->pair[r].n : rows->pair[r].torque[kind], direction);
      Normalize(direction);
      AddScaled(joint->lag[kind], rows->force[r] * rows->compliance[r] / (dt * dt), direction, joint->lag[kind]);
    }
  }
}
