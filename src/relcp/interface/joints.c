/* Joints in the public interface, and as a source of the recursion. */
#include <relcp/private/relcpimpl.h>

/*@
  ReLCPAddJoints - Adds joints, at any time between steps

  Collective

  Each rank passes its own, wherever their bodies are, or none. Joints are numbered from 0 in the order of the calls,
  and within a call in the order of the ranks. They meet their bodies at the set-up or the next step, and end when one
  of those is removed. In a periodic box, the nearest images are joined.

.seealso: `ReLCPLoadJoints()`, `ReLCPGetJointForce()`
@*/
PetscErrorCode ReLCPAddJoints(ReLCP lcp, PetscInt count, const ReLCPJoint joints[])
{
  char   message[MESSAGE_SIZE] = "", why[MESSAGE_SIZE / 2];
  Joint *added;

  PetscFunctionBegin;
  PetscValidHeaderSpecific(lcp, RELCP_CLASSID, 1);
  PetscCheck(count >= 0 && (joints || !count), PETSC_COMM_SELF, PETSC_ERR_ARG_OUTOFRANGE,
             "Cannot add %" PetscInt_FMT " joints from %p", count, (const void *)joints);
  for (int k = 0; k < count && !message[0]; k++)
    if (!JointCheck(&joints[k], why)) snprintf(message, sizeof(message), "Joint %d of this call: %s", k, why);
  PetscCall(MessageRaise(ReLCPComm(lcp), PETSC_ERR_ARG_OUTOFRANGE, message));
  PetscCall(PetscCalloc1(count + 1, &added));
  for (int k = 0; k < count; k++) added[k].given = joints[k];
  PetscCall(JointsAdd(&lcp->joints, (int)count, added, NULL));
  PetscCall(PetscFree(added));
  PetscCall(ReLCPNoteSceneChange(lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPLoadJoints - Adds the joints of a CSV table, in its order

  Collective

  Options Database Key:
. -relcp_joints <file> - loads a file at the set-up
@*/
PetscErrorCode ReLCPLoadJoints(ReLCP lcp, const char path[])
{
  PetscFunctionBegin;
  PetscValidHeaderSpecific(lcp, RELCP_CLASSID, 1);
  PetscCall(JointsLoad(&lcp->joints, path));
  PetscCall(ReLCPNoteSceneChange(lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPGetJointForce - Gives every rank the force of a joint on its first body in the last step, and its torque

  Collective

  Either may be NULL. The torque is about the anchor, which for a slider or a weld is that body's centre. It searches
  all joints; the trajectory has the forces of all.
@*/
PetscErrorCode ReLCPGetJointForce(ReLCP lcp, PetscInt64 index, PetscReal force[3], PetscReal torque[3])
{
  double sums[MOTION + 1] = {0};

  PetscFunctionBegin;
  PetscValidHeaderSpecific(lcp, RELCP_CLASSID, 1);
  for (int k = 0; k < lcp->joints.list.count; k++) {
    const Joint *joint = (const Joint *)lcp->joints.list.items + k;

    if (joint->index == index) Copy(joint->force, sums), Copy(joint->torque, sums + 3), sums[MOTION] = 1;
  }
  PetscCall(Reduce(ReLCPComm(lcp), MPI_SUM, MOTION + 1, sums));
  PetscCheck(sums[MOTION] > 0, ReLCPComm(lcp), PETSC_ERR_ARG_OUTOFRANGE, "There is no joint %lld", (long long)index);
  if (force) Copy(sums, force);
  if (torque) Copy(sums + 3, torque);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ReLCPReadJointOptions(ReLCP lcp, Options o)
{
  PetscFunctionBegin;
  PetscCall(OptionString(o, "-relcp_joints", "Joints: a CSV table", &lcp->joints_path));
  PetscCall(OptionReals(o, "-relcp_link_stiffness", "Stiffness of the springs of an aLENS file", 1, POSITIVE,
                        &lcp->joints.link_stiffness, NULL));
  PetscCall(OptionReals(o, "-relcp_link_gap", "Gap between the caps that such a spring joins, at rest", 1, NOT_NEGATIVE,
                        &lcp->joints.link_gap, NULL));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ReLCPCheckJoints(ReLCP lcp)
{
  const Growth *growth = &lcp->growth;

  PetscFunctionBegin;
  PetscCheck(!lcp->joints.added || !(ReLCPGrows(lcp) || growth->division_length > 0 || growth->division),
             ReLCPComm(lcp), PETSC_ERR_USER_INPUT,
             "Joints (-relcp_joints, or L lines) cannot be combined with growth or division (-relcp_growth_rate, "
             "-relcp_division_length)");
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The contacts come first among the sources, and have set the trial poses. */
PetscErrorCode ReLCPInspectJoints(ReLCPSource source, const ReLCPTrial *trial, PetscReal *violation, void *context)
{
  enum { MOST_RISES = 5 };
  ReLCP   lcp = context;
  Joints *joints = &lcp->joints;

  PetscFunctionBegin;
  if (!lcp->problem.bodies || !joints->added) PetscFunctionReturn(PETSC_SUCCESS);
  if (trial->solves == 0) {
    joints->mismatch = INFINITY, joints->rises = 0;
    PetscCall(JointsAppend(joints, source->rows));
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  JointsSurvey(joints, true);
  *violation = joints->error;
  if (source->state != SOURCE_APPENDING) PetscFunctionReturn(PETSC_SUCCESS);
  double largest[2] = {JointsCorrect(joints, source->rows, false),
                       source->rows->changed || joints->error > trial->tolerance * (1 - 1e-7)};

  PetscCall(Reduce(ReLCPComm(lcp), MPI_MAX, 2, largest));
  joints->rises = largest[0] > Max(joints->mismatch, trial->tolerance) ? joints->rises + 1 : 0;
  joints->mismatch = largest[0];
  if (joints->rises == MOST_RISES) {
    PetscCall(ReLCPFail(
        lcp, RELCP_DIVERGED_MAX_IT,
        (char[MESSAGE_SIZE]){"the joints turn too far, or pull too hard, for their corrections to converge"}));
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  /* An error that comes and goes within the tolerance would show in the velocities, so the offsets are kept truer. */
  if (largest[1] > 0 || largest[0] > 0.1 * lcp->relaxation * trial->tolerance)
    JointsCorrect(joints, source->rows, true);
  PetscFunctionReturn(PETSC_SUCCESS);
}
