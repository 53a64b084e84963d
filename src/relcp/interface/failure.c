/* Why a step failed, in words that name the bodies. */
#include <relcp/private/relcpimpl.h>

const char *ReLCPReasonName(ReLCPConvergedReason reason)
{
  static const char *const names[] = {"DIVERGED_IMPACT",     "DIVERGED_TOO_FAST",   "DIVERGED_NOT_FINITE",
                                      "DIVERGED_JAMMED",     "DIVERGED_QP",         "DIVERGED_MAX_IT",
                                      "CONVERGED_ITERATING", "CONVERGED_TOLERANCE", "CONVERGED_ONE_SOLVE"};

  return names[reason - RELCP_DIVERGED_IMPACT];
}

PetscErrorCode ReLCPFail(ReLCP lcp, ReLCPConvergedReason reason, char detail[MESSAGE_SIZE])
{
  PetscFunctionBegin;
  PetscCall(MessageShare(ReLCPComm(lcp), detail));
  lcp->reason = reason;
  snprintf(lcp->failure, sizeof(lcp->failure), "%s: %.900s", ReLCPReasonName(reason), detail);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static void NamePair(const PetscInt64 id[2], int wall, char text[NAME_SIZE])
{
  if (wall < 0)
    snprintf(text, NAME_SIZE, "bodies %lld and %lld", (long long)PetscMin(id[0], id[1]),
             (long long)PetscMax(id[0], id[1]));
  else if (wall >= BOX_SIDES) snprintf(text, NAME_SIZE, "body %lld and wall %d", (long long)id[0], wall);
  else
    snprintf(text, NAME_SIZE, "body %lld and the %s %c wall", (long long)id[0], wall % 2 ? "upper" : "lower",
             "xyz"[wall / 2]);
}

void ReLCPNameContact(const ReLCPContact *contact, char text[NAME_SIZE])
{
  NamePair(contact->id, (int)contact->wall, text);
}

static void NameJoint(const Joint *joint, char text[NAME_SIZE])
{
  const int used = snprintf(text, NAME_SIZE, "the %s joint between body %lld and ", joint_type_names[joint->given.type],
                            (long long)joint->given.id[0]);

  if (joint->given.ground) snprintf(text + used, NAME_SIZE - (size_t)used, "the ground");
  else snprintf(text + used, NAME_SIZE - (size_t)used, "body %lld", (long long)joint->given.id[1]);
}

void ReLCPNameRow(ReLCP lcp, int row, char text[NAME_SIZE])
{
  const int    index = ContactsFindRow(&lcp->contacts, row);
  ReLCPContact contact;

  snprintf(text, NAME_SIZE, "row %d of an application's source", row);
  for (int k = 0; k < lcp->joints.list.count; k++) {
    const Joint *joint = (const Joint *)lcp->joints.list.items + k;

    if (row >= joint->link.row && row < joint->link.row + joint->rows) NameJoint(joint, text);
  }
  if (index < 0) return;
  ContactsDescribe(&lcp->contacts, &lcp->qp.jacobian.rows, index, &contact);
  ReLCPNameContact(&contact, text);
}

PetscErrorCode ReLCPFailOnOverlap(ReLCP lcp, ReLCPConvergedReason reason, const char *circumstance)
{
  const Overlap *own = &lcp->contacts.survey.worst;
  double         deepest = lcp->problem.bodies ? Max(own->depth, lcp->joints.error) : 0;
  char           detail[MESSAGE_SIZE] = "", pair[NAME_SIZE];

  PetscFunctionBegin;
  PetscCall(Reduce(ReLCPComm(lcp), MPI_MAX, 1, &deepest));
  NamePair(own->id, own->wall, pair);
  if (deepest < lcp->progress.violation)
    snprintf(detail, sizeof(detail), "an application's source is violated by %.7g %s", lcp->progress.violation,
             circumstance);
  else if (own->depth == deepest)
    snprintf(detail, sizeof(detail), "%s overlap by %.7g %s", pair, deepest, circumstance);
  else if (lcp->joints.error == deepest) {
    NameJoint((const Joint *)lcp->joints.list.items + lcp->joints.worst, pair);
    snprintf(detail, sizeof(detail), "%s is off by %.7g %s", pair, deepest, circumstance);
  }
  PetscCall(ReLCPFail(lcp, reason, detail));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ReLCPRaiseFailure(ReLCP lcp)
{
  const ReLCPStatistics *statistics = &lcp->statistics;
  char                   halved[64] = "";

  PetscFunctionBegin;
  if (statistics->retries) snprintf(halved, sizeof(halved), ", even at 1/%lld of its size", 1LL << statistics->retries);
  SETERRQ(ReLCPComm(lcp), PETSC_ERR_NOT_CONVERGED, "Step %" PetscInt_FMT " failed at time %.7g%s. %s",
          statistics->step + 1, statistics->time, halved, lcp->failure);
}
