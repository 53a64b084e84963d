/* The rows of the joints. They keep the directions of the start pose, and only their offsets follow the trial poses:
   a second row for the same equation would contradict the first. */
#include <relcp/private/joints.h>

static bool IsRod(const Joint *joint)
{
  return joint->given.type >= RELCP_JOINT_DISTANCE && joint->given.rest_length != 0;
}

static bool IsSpring(const Joint *joint)
{
  return joint->given.type == RELCP_JOINT_SPRING;
}

void JointsSurvey(Joints *joints, bool trial)
{
  joints->error = joints->squares = 0;
  for (int k = 0; k < joints->list.count; k++) {
    const Joint *joint = (const Joint *)joints->list.items + k;
    Strain       strain;

    if (IsSpring(joint)) continue;
    JointStrain(joints->bodies, joint, trial, joints->rules.time + (trial ? joints->rules.dt : 0), &strain);
    const double error = Max(Norm(strain.linear), Norm(strain.angular)) + fabs(strain.stretch);

    joints->squares += error * error;
    if (!(error <= joints->error)) joints->error = error, joints->worst = k;
  }
}

/* All three directions, or the two across an axis. In a plane the first lies within it, or both would give one row. */
static int Directions(const double *axis, bool planar, double directions[3][3])
{
  for (int k = 0; k < 9; k++) directions[k / 3][k % 3] = k % 4 == 0;
  if (!axis) return 3;
  if (planar && hypot(axis[0], axis[1]) > 1e-9) {
    Cross(directions[2], axis, directions[0]);
    Normalize(directions[0]);
    Cross(axis, directions[0], directions[1]);
  } else Tangents(axis, directions[0], directions[1]);
  return 2;
}

static void Linearise(Joint *joint, const Strain *strain, bool planar, PairRow rows[MOTION])
{
  const ReLCPJointType type = joint->given.type;
  double               directions[3][3], arm[3];

  joint->linear_rows = Directions(type == RELCP_JOINT_SLIDER ? strain->axis[1] : NULL, planar, directions);
  if (IsRod(joint)) {
    joint->linear_rows = 1;
    if (Norm(strain->span) > 0) Scale(1 / Norm(strain->span), strain->span, directions[0]);
  }
  /* A slider's directions turn with its second body, which is pushed where the first has slid to. */
  AddScaled(strain->arm[1], type == RELCP_JOINT_SLIDER ? -1 : 0, strain->span, arm);
  for (int k = 0; k < joint->linear_rows; k++) {
    Copy(directions[k], rows[k].n);
    Cross(strain->arm[0], directions[k], rows[k].torque[0]);
    Cross(arm, directions[k], rows[k].torque[1]);
  }
  joint->rows = joint->linear_rows;
  if (type == RELCP_JOINT_BALL || type >= RELCP_JOINT_DISTANCE) return;
  const int count =
      Directions(type == RELCP_JOINT_HINGE && joint->given.rate == 0 ? strain->axis[1] : NULL, planar, directions);

  for (int k = 0; k < count; k++, joint->rows++)
    for (int side = 0; side < 2; side++) Scale(joint->lever, directions[k], rows[joint->rows].torque[side]);
}

/* In the plane, a row that only rounding lets the bodies move would be scaled up into a false constraint. */
static void DropRounding(const Joint *joint, PairRow *row)
{
  if (fabs(row->n[0]) + fabs(row->n[1]) > 1e-9 ||
      fabs(row->torque[0][2]) + fabs(row->torque[1][2]) > 1e-9 * joint->lever)
    return;
  row->n[0] = row->n[1] = row->torque[0][2] = row->torque[1][2] = 0;
}

static double Along(const Joint *joint, int k, const PairRow *row, const double linear[3], const double angular[3])
{
  return k < joint->linear_rows ? Dot(row->n, linear) : Dot(row->torque[0], angular) / joint->lever;
}

PetscErrorCode JointsAppend(Joints *joints, Rows *rows)
{
  const JointRules *rules = &joints->rules;

  PetscFunctionBegin;
  for (int j = 0; j < joints->list.count; j++) {
    Joint  *joint = (Joint *)joints->list.items + j;
    PairRow made[MOTION] = {0};
    Strain  strain;
    double  drive[3];

    joint->rows = 0;
    if (IsSpring(joint) && rules->untangling) continue;
    JointStrain(joints->bodies, joint, false, rules->time, &strain);
    Linearise(joint, &strain, joints->bodies->planar, made);
    Scale(joint->given.rate * rules->dt * joint->lever, strain.axis[0], drive);
    PetscCall(RowsGrow(rows, joint->rows, &joint->link.row));
    for (int k = 0, r = joint->link.row; k < joint->rows; k++, r++) {
      if (joints->bodies->planar) DropRounding(joint, &made[k]);
      const double error = strain.stretch + Along(joint, k, &made[k], strain.linear, strain.angular);
      const double carried =
          -Along(joint, k, &made[k], joint->force, joint->torque) / (k < joint->linear_rows ? 1 : joint->lever);

      joint->allowance[k] = IsSpring(joint) ? 0 : rules->unstabilised ? error : (1 - rules->relaxation) * error;
      rows->pair[r] = made[k];
      rows->link[r] = (Link){r, joint->link.a, joint->link.b};
      rows->kind[r] = RELCP_BLOCK_FREE;
      rows->offset[r] = error - joint->allowance[k] + Along(joint, k, &made[k], strain.carried, drive);
      rows->compliance[r] = IsSpring(joint) ? 1 / joint->given.stiffness : 0;
      rows->force[r] = rules->warm ? carried : 0;
    }
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

double JointsCorrect(const Joints *joints, Rows *rows, bool set)
{
  double mismatch = 0;

  for (int j = 0; j < joints->list.count; j++) {
    const Joint *joint = (const Joint *)joints->list.items + j;
    Strain       strain;

    JointStrain(joints->bodies, joint, true, joints->rules.time + joints->rules.dt, &strain);
    for (int k = 0, r = joint->link.row; k < joint->rows; k++, r++) {
      const double offset = strain.stretch + Along(joint, k, &rows->pair[r], strain.linear, strain.angular) -
                            joint->allowance[k] - PairRowApply(&rows->pair[r], joint->link, joints->bodies);

      mismatch = Max(mismatch, fabs(offset - rows->offset[r]));
      if (set && offset != rows->offset[r]) rows->offset[r] = offset, rows->changed = true;
    }
  }
  return mismatch;
}

void JointsReport(Joints *joints, const Rows *rows)
{
  for (int j = 0; j < joints->list.count; j++) {
    Joint *joint = (Joint *)joints->list.items + j;
    Strain strain;

    JointStrain(joints->bodies, joint, true, joints->rules.time + joints->rules.dt, &strain);
    Copy(strain.arm[0], joint->arm);
    Copy(strain.span, joint->span);
    for (int k = 0; k < 3; k++) joint->force[k] = joint->torque[k] = 0;
    for (int k = 0, r = joint->link.row; k < joint->rows; k++, r++) {
      if (k < joint->linear_rows) AddScaled(joint->force, -rows->force[r], rows->pair[r].n, joint->force);
      else AddScaled(joint->torque, -rows->force[r], rows->pair[r].torque[0], joint->torque);
    }
  }
}
