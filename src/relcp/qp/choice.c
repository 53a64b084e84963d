/* Which Tao a problem gets, and its settings. */
#include <relcp/private/qp.h>

static bool IsOneOf(const char *type, const char *const names[])
{
  for (; *names; names++)
    if (!strcmp(type, *names)) return true;
  return false;
}

bool TaoTypeIsOurs(TaoType type)
{
  return TaoTypeTakesCones(type) || !strcmp(type, TAOPROJCG);
}

bool TaoTypeTakesCones(TaoType type)
{
  return TaoTypeTakesCoulomb(type) || !strcmp(type, TAOBBPGD);
}

bool TaoTypeTakesCoulomb(TaoType type)
{
  return !strcmp(type, TAOPGS) || !strcmp(type, TAOAPGD);
}

PetscErrorCode QpChooseTaoType(const Qp *qp, bool cones, ReLCPSource sources, TaoType *type)
{
  static const char *const unsuitable[] = {"lmvm",     "nls",   "ntr",  "ntl",   "cg",     "owlqn", "bmrm",  "nm",
                                           "pounders", "brgn",  "lcl",  "ssils", "ssfls",  "asils", "asfls", "ipm",
                                           "pdipm",    "shell", "admm", "almm",  "python", NULL};
  static const char *const first_order[] = {TAOBBPGD, TAOBLMVM, TAOBQNLS, TAOBNCG, NULL};
  const MPI_Comm           comm = PetscObjectComm(qp->owner);

  bool objective = false, curved = true, pair_rows = true;

  PetscFunctionBegin;
  for (ReLCPSource source = sources; source; source = source->next) {
    if (source->objective) objective = true, curved = curved && source->curvature;
    pair_rows = pair_rows && source->built_in;
  }
  /* Without pair rows or a matrix, pgs has only Jacobi sweeps. */
  if (qp->tao_type) *type = qp->tao_type;
  else if (!curved || (cones && objective)) *type = TAOBBPGD;
  else *type = !cones ? TAOPROJCG : pair_rows || qp->assembled ? TAOPGS : TAOAPGD;
  PetscCheck(!IsOneOf(*type, unsuitable), comm, PETSC_ERR_USER_INPUT,
             "-relcp_tao_type: '%s' is not a bound-constrained minimiser; use " TAOPROJCG
             ", pgs, apgd, bbpgd, blmvm or bqpip",
             *type);
  PetscCheck(!cones || TaoTypeTakesCones(*type), comm, PETSC_ERR_USER_INPUT,
             "-relcp_tao_type: '%s' cannot solve cones; use pgs, apgd or bbpgd", *type);
  PetscCheck(
      !objective || IsOneOf(*type, first_order) || (curved && !strcmp(*type, TAOPROJCG)), comm, PETSC_ERR_USER_INPUT,
      "-relcp_tao_type: '%s' cannot take stress-dependent growth or a source's objective term; use bbpgd or blmvm",
      *type);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode QpCreateTao(Qp *qp, TaoType type, PetscInt64 rows, Tao *tao)
{
  KSP ksp;
  PC  pc;

  PetscFunctionBegin;
  PetscCall(TaoCreate(PetscObjectComm(qp->owner), tao));
  PetscCall(PetscObjectIncrementTabLevel((PetscObject)*tao, qp->owner, 1));
  PetscCall(PetscObjectSetOptions((PetscObject)*tao, qp->owner->options));
  PetscCall(TaoSetOptionsPrefix(*tao, qp->owner->prefix));
  PetscCall(TaoAppendOptionsPrefix(*tao, "relcp_"));
  PetscCall(TaoSetType(*tao, type));
  PetscCall(TaoGetKSP(*tao, &ksp));
  if (ksp) {
    /* A is singular, so the default factorisations fail. */
    PetscCall(KSPGetPC(ksp, &pc));
    PetscCall(PCSetType(pc, PCJACOBI));
  }
  /* Only a solve that is not converging gets this far. Types with a KSP take far fewer, dearer iterations. */
  PetscCall(TaoSetMaximumIterations(*tao, ksp ? 500 : (PetscInt)PetscMin(20000 + 500 * rows, 10000000)));
  ((PetscObject)*tao)->optionsprinted = qp->help_printed ? PETSC_TRUE : PETSC_FALSE;
  qp->help_printed = true;
  PetscCall(TaoSetFromOptions(*tao));
  PetscFunctionReturn(PETSC_SUCCESS);
}
