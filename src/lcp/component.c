/* The settings of the recursion and of its inner solver, and their part of the checkpoint. */
#include "dynamics/mobility/mobility.h"
#include "lcp/recursion.h"
#include "tao/type_option.h"

/* The accuracy settings are members of the solver itself. */
static void *Solver(ReLCP lcp)
{
  return lcp;
}

static PetscErrorCode ReadTolerance(Options o, const Setting *setting, void *state)
{
  ReLCP     lcp = state;
  PetscBool given;

  PetscFunctionBegin;
  PetscCall(SettingReadOption(o, SettingOfSolver(o, setting, state), &given));
  if (given) lcp->tolerance_given = true;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static const Setting accuracy_settings[] = {
    {"-relcp_tol", "Largest overlap, a length (by default 1e-5 of the smallest diameter)", SETTING_REAL,
     MEMBER(struct _p_ReLCP, tolerance), .initial = 1e-5, .sign = POSITIVE, .key = "tol", .read = ReadTolerance},
    {.kind = SETTING_FLAG, MEMBER(struct _p_ReLCP, tolerance_given), .key = "tol_is_given"},
    {"-relcp_max_it", "Most LCPs in one attempt at a step", SETTING_INTEGER, MEMBER(struct _p_ReLCP, max_recursions),
     .initial = 50, .low = 1, .key = "max_it"},
    {"-relcp_warm_start", "Carry forces between steps and rows", SETTING_FLAG, MEMBER(struct _p_ReLCP, warm),
     .initial = 1, .key = "warm_start"},
    {0}};

static PetscErrorCode ViewAccuracy(ReLCP lcp, PetscViewer viewer)
{
  return PetscViewerASCIIPrintf(viewer, "overlap tolerance %.7g, at most %" PetscInt_FMT " recursions\n",
                                lcp->tolerance, lcp->max_recursions);
}

const Component accuracy_component = {.state = Solver, .settings = accuracy_settings, .view = ViewAccuracy};

static void *State(ReLCP lcp)
{
  return lcp->recursion;
}

ReLCPMatType RecursionMatType(ReLCP lcp)
{
  const Qp *qp = &lcp->recursion->qp;

  return qp->assembled                                ? RELCP_MAT_AIJ
         : qp->jacobian.kernels == &reference_kernels ? RELCP_MAT_REFERENCE
                                                      : RELCP_MAT_MATFREE;
}

PetscErrorCode RecursionSetMatType(ReLCP lcp, ReLCPMatType type)
{
  Qp *qp = &lcp->recursion->qp;

  PetscFunctionBegin;
  PetscCheck((unsigned)type <= RELCP_MAT_REFERENCE, ReLCPComm(lcp), PETSC_ERR_ARG_OUTOFRANGE,
             "%d is not a ReLCPMatType", (int)type);
  PetscCheck(!qp->jacobian.D || qp->assembled == (type == RELCP_MAT_AIJ), ReLCPComm(lcp), PETSC_ERR_ORDER,
             "-relcp_mat_type cannot change after the first solve");
  qp->assembled = type == RELCP_MAT_AIJ;
  qp->jacobian.kernels = type == RELCP_MAT_REFERENCE ? &reference_kernels : &tuned_kernels;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ReadMatType(Options o, const Setting *setting, PETSC_UNUSED void *state)
{
  static const char *const names[] = {"matfree", "aij", "reference", NULL};
  ReLCP                    lcp = (ReLCP)o.object;
  int                      type = RecursionMatType(lcp);

  PetscFunctionBegin;
  PetscCall(OptionChoices(o, setting->option, setting->help, names, 1, &type));
  PetscCall(RecursionSetMatType(lcp, (ReLCPMatType)type));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static const Setting settings[] = {
    {"-relcp_mat_type", "Form of D and A", .key = "Settings/assembled", .read = ReadMatType},
    {"-relcp_tao_type", "Inner solver", SETTING_TEXT, MEMBER(Recursion, qp.tao_type), .key = "Choices/tao_type",
     .read = TaoTypeReadOption},
    {"-relcp_monitor", "Print a line for each solve", SETTING_FLAG, MEMBER(Recursion, print_solves),
     .storage = UNSTORED_PRINTING},
    {"-relcp_converged_reason", "Print why each attempt at a step ended", SETTING_FLAG, MEMBER(Recursion, print_reason),
     .storage = UNSTORED_PRINTING},
    {0}};

static const Datum progress[] = {INTEGER("last_solves", Recursion, last_effort.solves),
                                 INTEGER("last_iterations", Recursion, last_effort.iterations),
                                 REALS("last_first_violation", Recursion, last_first_violation),
                                 {0}};

static PetscErrorCode Create(ReLCP lcp)
{
  PetscFunctionBegin;
  PetscCall(PetscNew(&lcp->recursion));
  lcp->recursion->raise_failure = PETSC_TRUE;
  QpInitialize(&lcp->recursion->qp, (PetscObject)lcp, "relcp_");
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Check(ReLCP lcp)
{
  lcp->recursion->qp.coupled = MobilityCouples(lcp->mobility);
  return RecursionChooseTaoType(lcp, &(TaoType){NULL});
}

static PetscErrorCode SetFromOptions(ReLCP lcp, Options o)
{
  static const char *const common[] = {"-relcp_tao_monitor", "-relcp_tao_max_it", "-relcp_tao_view",
                                       "-relcp_tao_converged_reason"};
  TaoType                  type;

  PetscFunctionBegin;
  for (size_t k = 0; k < PETSC_STATIC_ARRAY_LENGTH(common); k++) OptionDeclare(o, common[k]);
  PetscCall(Check(lcp));
  PetscCall(RecursionChooseTaoType(lcp, &type));
  PetscCall(QpReadTaoOptions(&lcp->recursion->qp, type, true));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode View(ReLCP lcp, PetscViewer viewer)
{
  const Qp *qp = &lcp->recursion->qp;
  TaoType   type;

  PetscFunctionBegin;
  PetscCall(Check(lcp));
  PetscCall(RecursionChooseTaoType(lcp, &type));
  PetscCall(PetscViewerASCIIPrintf(viewer, "inner solver %s, %s start, %s operators, %d threads\n",
                                   qp->tao ? ((PetscObject)qp->tao)->type_name : type, lcp->warm ? "warm" : "cold",
                                   qp->assembled ? "assembled" : "matrix-free", ThreadsGet()));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Reset(ReLCP lcp)
{
  PetscFunctionBegin;
  ListFree(&lcp->recursion->wedged_links.untyped);
  PetscCall(QpReset(&lcp->recursion->qp));
  PetscCall(MatDestroy(&lcp->problem.W));
  lcp->problem = (ReLCPProblem){0};
  lcp->recursion->last_effort = (Effort){0};
  lcp->recursion->last_first_violation = 0;
  SourcesForEach(source, lcp) {
    ListFree(&source->blocks.untyped);
    ListFree(&source->cache.untyped);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Destroy(ReLCP lcp)
{
  PetscFunctionBegin;
  PetscCall(Reset(lcp));
  for (ReLCPSource source = lcp->recursion->sources, next; source; source = next) {
    next = source->next;
    PetscCall(PetscFree(source));
  }
  PetscCall(PetscFree(lcp->recursion));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static void ListCallbacks(ReLCP lcp, CallbackList *callbacks)
{
  const Qp *qp = &lcp->recursion->qp;

  SourcesForEach(source, lcp)
    if (source->inspect) ListPush(callbacks, &(Callback){.context = source->context});
  if (qp->configure) ListPush(callbacks, &(Callback){qp->configure_context, .observes = true});
}

typedef struct {
  char tao_type[NAME_SIZE];
  bool reference_kernels;
} Choices;

static const Datum choice_data[] = {
    BYTES("tao_type", Choices, tao_type), INTEGER("reference_kernels", Choices, reference_kernels), {0}};
static const Datum assembled_data[] = {INTEGER("assembled", Qp, assembled), {0}};

static PetscErrorCode Save(ReLCP lcp, Archive *archive)
{
  const Qp *qp = &lcp->recursion->qp;
  Choices   choices = {.reference_kernels = qp->jacobian.kernels == &reference_kernels};

  PetscFunctionBegin;
  PetscCall(PetscStrncpy(choices.tao_type, qp->tao_type, NAME_SIZE));
  PetscCall(ArchiveAddMembers(archive, "Choices", choice_data, &choices));
  PetscCall(ArchiveAddMembers(archive, "Settings", assembled_data, qp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode LoadSettings(ReLCP lcp, Archive *archive)
{
  Qp     *qp = &lcp->recursion->qp;
  Choices choices = {0};

  PetscFunctionBegin;
  PetscCall(ArchiveReadMembers(archive, "Choices", choice_data, &choices));
  PetscCall(ArchiveReadMembers(archive, "Settings", assembled_data, qp));
  PetscCall(TextReplace(&qp->tao_type, choices.tao_type));
  qp->jacobian.kernels = choices.reference_kernels ? &reference_kernels : &tuned_kernels;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A source that the saved run did not have starts without forces. */
static PetscErrorCode TransferLists(ReLCP lcp, Archive *archive)
{
  struct {
    SolverRecord record;
    int          sources;
  } details = {lcp->recursion->qp.selector.record, 0};
  char name[32];
  int  index = 0;

  PetscFunctionBegin;
  SourcesForEach(source, lcp) details.sources++;
  PetscCall(ArchiveTransferOne(archive, (Table){"LayoutSolver", sizeof(details), NULL}, &details));
  lcp->recursion->qp.selector.record = details.record;
  SourcesForEach(source, lcp) {
    snprintf(name, sizeof(name), "LayoutSource%d", index);
    if (index++ < details.sources && source->inspect)
      PetscCall(ArchiveTransfer(archive, (Table){name, sizeof(KeyedRow), NULL}, &source->cache.untyped));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static uint64_t HashLists(PETSC_UNUSED ReLCP lcp)
{
  return HASH_NUMBERS(sizeof(SolverRecord), sizeof(KeyedRow));
}

const Component recursion_component = {
    .state = State,
    .settings = settings,
    .progress = progress,
    .create = Create,
    .setfromoptions = SetFromOptions,
    .check = Check,
    .view = View,
    .reset = Reset,
    .destroy = Destroy,
    .listcallbacks = ListCallbacks,
    .save = Save,
    .loadsettings = LoadSettings,
    .transferlists = TransferLists,
    .hashlists = HashLists,
};
