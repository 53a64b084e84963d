/* A Tao as the inner solver of another object: which types will do, and how to create and run one. */
#include <relcp/private/taotypes.h>

bool TaoTypeIsOneOf(const char *type, const char *const names[])
{
  for (; *names; names++)
    if (!strcmp(type, *names)) return true;
  return false;
}

bool TaoTypeIsOurs(TaoType type)
{
  return TaoTypeTakesCones(type) || !strcmp(type, TAOPROJCG) || !strcmp(type, TAOINTERIOR);
}

bool TaoTypeTakesCones(TaoType type)
{
  return TaoTypeTakesCoulomb(type) || !strcmp(type, TAOBBPGD);
}

bool TaoTypeTakesCoulomb(TaoType type)
{
  return !strcmp(type, TAOPGS) || !strcmp(type, TAOAPGD);
}

PetscErrorCode TaoTypeCheckBounded(MPI_Comm comm, const char *option, TaoType type)
{
  static const char *const unsuitable[] = {"lmvm",     "nls",   "ntr",  "ntl",   "cg",     "owlqn", "bmrm",  "nm",
                                           "pounders", "brgn",  "lcl",  "ssils", "ssfls",  "asils", "asfls", "ipm",
                                           "pdipm",    "shell", "admm", "almm",  "python", NULL};

  PetscFunctionBegin;
  PetscCheck(!TaoTypeIsOneOf(type, unsuitable), comm, PETSC_ERR_USER_INPUT,
             "%s: '%s' is not a bound-constrained minimiser; use " TAOPROJCG
             ", interior, pgs, apgd, bbpgd, blmvm or bqpip",
             option, type);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode TaoCreateInner(PetscObject owner, const char *prefix, TaoType type, PetscInt64 rows, bool print_help,
                              Tao *tao)
{
  KSP ksp;
  PC  pc;

  PetscFunctionBegin;
  PetscCall(TaoCreate(PetscObjectComm(owner), tao));
  PetscCall(PetscObjectIncrementTabLevel((PetscObject)*tao, owner, 1));
  PetscCall(PetscObjectSetOptions((PetscObject)*tao, owner->options));
  PetscCall(TaoSetOptionsPrefix(*tao, owner->prefix));
  PetscCall(TaoAppendOptionsPrefix(*tao, prefix));
  PetscCall(TaoSetType(*tao, type));
  PetscCall(TaoGetKSP(*tao, &ksp));
  if (ksp && !TaoTypeIsOurs(type)) {
    /* A is singular, so the default factorisations fail. */
    PetscCall(KSPGetPC(ksp, &pc));
    PetscCall(PCSetType(pc, PCJACOBI));
  }
  /* Only a solve that is not converging gets this far. Types with a KSP take far fewer, dearer iterations. */
  PetscCall(TaoSetMaximumIterations(*tao, ksp ? 500 : (PetscInt)PetscMin(20000 + 500 * rows, 10000000)));
  ((PetscObject)*tao)->optionsprinted = print_help ? PETSC_FALSE : PETSC_TRUE;
  PetscCall(TaoSetFromOptions(*tao));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ConstantHessian(PETSC_UNUSED Tao tao, PETSC_UNUSED Vec x, PETSC_UNUSED Mat A, PETSC_UNUSED Mat P,
                                      PETSC_UNUSED void *context)
{
  return PETSC_SUCCESS;
}

PetscErrorCode TaoSetConstantHessian(Tao tao, Mat hessian)
{
  return TaoSetHessian(tao, hessian, hessian, ConstantHessian, NULL);
}

typedef struct {
  bool in_line_search;
  char message[MESSAGE_SIZE];
} Caught;

static PetscErrorCode Catch(PETSC_UNUSED MPI_Comm comm, PETSC_UNUSED int line, PETSC_UNUSED const char *function,
                            const char *file, PetscErrorCode code, PetscErrorType type, const char *message,
                            void *context)
{
  Caught *caught = context;

  if (type != PETSC_ERROR_INITIAL) return code;
  caught->in_line_search = strstr(file, "linesearch");
  snprintf(caught->message, sizeof(caught->message), "%s", message);
  return code;
}

static const char *const shortcuts[SHORTCUTS] = {"-vec_mdot_use_gemv", "-vec_maxpy_use_gemv"};

PetscErrorCode RepeatableSumsBegin(PetscBool given[SHORTCUTS])
{
  PetscFunctionBegin;
  for (int k = 0; k < SHORTCUTS; k++) {
    PetscCall(PetscOptionsHasName(NULL, NULL, shortcuts[k], &given[k]));
    if (!given[k]) PetscCall(PetscOptionsSetValue(NULL, shortcuts[k], "0"));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode RepeatableSumsEnd(const PetscBool given[SHORTCUTS])
{
  PetscFunctionBegin;
  for (int k = 0; k < SHORTCUTS; k++)
    if (!given[k]) PetscCall(PetscOptionsClearValue(NULL, shortcuts[k]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode TaoSolveGuarded(Tao tao, bool *broken)
{
  Caught    caught = {0};
  PetscBool given[SHORTCUTS];

  PetscFunctionBegin;
  *broken = false;
  if (TaoTypeIsOurs(((PetscObject)tao)->type_name)) {
    PetscCall(TaoSolve(tao));
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  PetscCall(RepeatableSumsBegin(given));
  PetscCall(PetscPushErrorHandler(Catch, &caught));
  const PetscErrorCode error = TaoSolve(tao);

  PetscCall(PetscPopErrorHandler());
  PetscCall(RepeatableSumsEnd(given));
  PetscCheck(!error || caught.in_line_search, PETSC_COMM_SELF, error, "%s", caught.message);
  *broken = error;
  PetscFunctionReturn(PETSC_SUCCESS);
}
