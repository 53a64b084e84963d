/* Which Tao a problem gets, and its settings. */
#include <relcp/private/qp.h>

PetscErrorCode QpChooseTaoType(const Qp *qp, bool cones, ReLCPSource sources, TaoType *type)
{
  static const char *const first_order[] = {TAOBBPGD, TAOBLMVM, TAOBQNLS, TAOBNCG, NULL};
  const MPI_Comm           comm = PetscObjectComm(qp->owner);

  bool objective = false, curved = true, pair_rows = !qp->jacobian.sparse && !qp->coupled;

  PetscFunctionBegin;
  for (ReLCPSource source = sources; source; source = source->next) {
    if (source->objective) objective = true, curved = curved && source->curvature;
    pair_rows = pair_rows && source->built_in;
  }
  /* Without pair rows on blocks of W, or a matrix, pgs has only Jacobi sweeps. */
  if (qp->tao_type) *type = qp->tao_type;
  else if (!curved || (cones && objective)) *type = TAOBBPGD;
  else *type = !cones ? TAOPROJCG : pair_rows || qp->assembled ? TAOPGS : TAOAPGD;
  PetscCall(TaoTypeCheckBounded(comm, "-relcp_tao_type", *type));
  PetscCheck(!cones || TaoTypeTakesCones(*type), comm, PETSC_ERR_USER_INPUT,
             "-relcp_tao_type: '%s' cannot solve cones; use pgs, apgd or bbpgd", *type);
  PetscCheck(
      !objective || TaoTypeIsOneOf(*type, first_order) || (curved && !strcmp(*type, TAOPROJCG)), comm,
      PETSC_ERR_USER_INPUT,
      "-relcp_tao_type: '%s' cannot take stress-dependent growth or a source's objective term; use bbpgd or blmvm",
      *type);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode QpCreateTao(Qp *qp, TaoType type, PetscInt64 rows, Tao *tao)
{
  PetscFunctionBegin;
  PetscCall(TaoCreateInner(qp->owner, qp->prefix, type, rows, !qp->help_printed, tao));
  qp->help_printed = true;
  PetscFunctionReturn(PETSC_SUCCESS);
}
