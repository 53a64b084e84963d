/* Which Tao a problem gets, and its settings. */
#include "lcp/qp/qp.h"

PetscErrorCode QpChooseTaoType(const Qp *qp, bool cones, const QpProblem *problem, TaoType *type)
{
  static const char *const first_order[] = {TAOBBPGD, TAOBLMVM, TAOBQNLS, TAOBNCG, NULL};
  const MPI_Comm           comm = PetscObjectComm(qp->owner);

  const bool objective = problem->objective, has_hessian = !objective || problem->curvature;
  const bool pair_rows = !qp->jacobian.sparse && !qp->coupled && !problem->general_rows;

  PetscFunctionBegin;
  /* pgs needs pair rows with a block-diagonal W, or an assembled A. Otherwise it has only Jacobi sweeps. */
  if (qp->tao_type) *type = qp->tao_type;
  else if (!has_hessian || (cones && objective)) *type = TAOBBPGD;
  else *type = !cones ? TAOPROJCG : pair_rows || qp->assembled ? TAOPGS : TAOAPGD;
  PetscCall(TaoTypeCheckBounded(comm, "-relcp_tao_type", *type));
  PetscCheck(!cones || TaoTypeTakesCones(*type), comm, PETSC_ERR_USER_INPUT,
             "-relcp_tao_type: '%s' cannot solve cones; use pgs, apgd or bbpgd", *type);
  PetscCheck(
      !objective || TaoTypeIsOneOf(*type, first_order) || (has_hessian && !strcmp(*type, TAOPROJCG)), comm,
      PETSC_ERR_USER_INPUT,
      "-relcp_tao_type: '%s' cannot take stress-dependent growth or a source's objective term; use bbpgd or blmvm",
      *type);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode QpCreateTao(Qp *qp, TaoType type, PetscInt64 rows, Tao *tao)
{
  PetscBool same;

  PetscFunctionBegin;
  PetscCall(TaoCreateInner(qp->owner, qp->prefix, type, rows, false, tao));
  if (qp->configure) PetscCall(qp->configure((ReLCP)qp->owner, *tao, qp->configure_context));
  PetscCall(PetscObjectTypeCompare((PetscObject)*tao, type, &same));
  PetscCheck(same || !qp->configure, PetscObjectComm(qp->owner), PETSC_ERR_ARG_WRONGSTATE,
             "The inner Tao must keep the type %s; ReLCPSetTaoType() chooses another", type);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode QpReadTaoOptions(const Qp *qp, TaoType type, bool print_help)
{
  Tao tao;

  PetscFunctionBegin;
  PetscCall(TaoCreateInner(qp->owner, qp->prefix, type, 0, print_help, &tao));
  PetscCall(TaoDestroy(&tao));
  PetscFunctionReturn(PETSC_SUCCESS);
}
