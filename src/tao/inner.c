/* A Tao as the inner solver of another object: which types are suitable, and how to create and run one. */
#include "sys/memory.h"
#include "tao/taotypes.h"
#include "tao/type_option.h"

/* Default limits on the iterations, which only a solve that is not converging should reach. First-order types need more
   for more rows, since a force may have to travel along a chain of them. Types with a KSP take far fewer, costlier
   iterations. */
enum { BASE_ITERATIONS = 20000, ITERATIONS_PER_ROW = 500, MAX_ITERATIONS = 10000000, MAX_KSP_TYPE_ITERATIONS = 500 };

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

PetscErrorCode TaoTypeReadOption(Options o, const Setting *setting, void *state)
{
  char      **type = SettingValue((SettingRef){.setting = setting, .state = state});
  const char *given;

  PetscFunctionBegin;
  PetscCall(TaoInitializePackage());
  PetscCall(OptionType(o, setting->option, setting->help, TaoList, *type ? *type : TAOPROJCG, &given));
  if (given) PetscCall(TextReplace(type, given));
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
  PetscCall(TaoSetMaximumIterations(
      *tao,
      ksp ? MAX_KSP_TYPE_ITERATIONS : (PetscInt)PetscMin(BASE_ITERATIONS + ITERATIONS_PER_ROW * rows, MAX_ITERATIONS)));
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
  bool in_line_search, out_of_memory;
  char message[MESSAGE_SIZE];
} CaughtError;

static PetscErrorCode RecordError(PETSC_UNUSED MPI_Comm comm, PETSC_UNUSED int line, const char *function,
                                  const char *file, PetscErrorCode code, PetscErrorType type, const char *message,
                                  void *context)
{
  CaughtError *caught = context;

  if (type != PETSC_ERROR_INITIAL) return code;
  caught->out_of_memory = IsOutOfMemory(code, function);
  caught->in_line_search = !caught->out_of_memory && strstr(file, "linesearch");
  snprintf(caught->message, sizeof(caught->message), "%s", message);
  return code;
}

static const char *const gemv_options[GEMV_OPTIONS] = {"-vec_mdot_use_gemv", "-vec_maxpy_use_gemv"};

PetscErrorCode RepeatableSumsBegin(PetscBool given[GEMV_OPTIONS])
{
  PetscFunctionBegin;
  for (int k = 0; k < GEMV_OPTIONS; k++) {
    PetscCall(PetscOptionsHasName(NULL, NULL, gemv_options[k], &given[k]));
    if (!given[k]) PetscCall(PetscOptionsSetValue(NULL, gemv_options[k], "0"));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode RepeatableSumsEnd(const PetscBool given[GEMV_OPTIONS])
{
  PetscFunctionBegin;
  for (int k = 0; k < GEMV_OPTIONS; k++)
    if (!given[k]) PetscCall(PetscOptionsClearValue(NULL, gemv_options[k]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode TaoSolveGuarded(Tao tao, bool *broken)
{
  CaughtError caught = {0};
  PetscBool   given[GEMV_OPTIONS];

  PetscFunctionBegin;
  *broken = false;
  if (TaoTypeIsOurs(((PetscObject)tao)->type_name)) {
    PetscCall(TaoSolve(tao));
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  PetscCall(RepeatableSumsBegin(given));
  PetscCall(PetscPushErrorHandler(RecordError, &caught));
  const PetscErrorCode error = TaoSolve(tao);

  PetscCall(PetscPopErrorHandler());
  PetscCall(RepeatableSumsEnd(given));
  PetscCheck(!error || caught.in_line_search, PETSC_COMM_SELF, caught.out_of_memory ? PETSC_ERR_MEM : error, "%s",
             caught.message);
  *broken = error;
  PetscFunctionReturn(PETSC_SUCCESS);
}
