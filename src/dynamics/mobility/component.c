/* The types of mobility, and their settings. */
#include "component/component.h"
#include "dynamics/mobility/mobility.h"

/* Each product with W is a solve with the resistance, and the QP needs products that are true to rounding. */
static const double resistance_rtol = 1e-12, resistance_divergence = 1e8;
enum { RESISTANCE_ITERATIONS = 10000 };

static Mobility IsotropicBlock(const MobilityModel *model, const Solid *solid, double dt)
{
  return MobilityOfLength(solid, dt / model->drag, model->bodies->planar);
}

static Mobility AnisotropicBlock(const MobilityModel *model, const Solid *solid, double dt)
{
  return MobilityOfShape(solid, dt / model->viscosity, model->bodies->planar);
}

static PetscErrorCode UpdateRpy(MobilityModel *model, PETSC_UNUSED ReLCP lcp)
{
  return RpyUpdate(model, &model->coupled.matrix);
}

PetscErrorCode MobilityGetKSP(ReLCP lcp, KSP *ksp)
{
  const PetscObject object = (PetscObject)lcp;
  KSP              *own = &lcp->mobility->coupled.ksp;
  PC                pc;

  PetscFunctionBegin;
  if (!*own) {
    PetscCall(KSPCreate(ReLCPComm(lcp), own));
    PetscCall(KSPGetPC(*own, &pc));
    PetscCall(PetscObjectSetOptions((PetscObject)*own, object->options));
    PetscCall(PetscObjectSetOptions((PetscObject)pc, object->options));
    PetscCall(KSPSetOptionsPrefix(*own, object->prefix));
    PetscCall(KSPAppendOptionsPrefix(*own, "relcp_resistance_"));
    PetscCall(KSPSetType(*own, KSPCG));
    PetscCall(KSPSetTolerances(*own, resistance_rtol, 0, resistance_divergence, RESISTANCE_ITERATIONS));
    PetscCall(KSPSetErrorIfNotConverged(*own, PETSC_TRUE));
  }
  *ksp = *own;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode UpdateShell(MobilityModel *model, ReLCP lcp)
{
  CoupledMobility *coupled = &model->coupled;

  PetscFunctionBegin;
  if (coupled->resists) PetscCall(MobilityGetKSP(lcp, &(KSP){NULL}));
  PetscCall(coupled->function(lcp, lcp->statistics.time, model->bodies->swarm, &coupled->matrix, coupled->context));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static const MobilityOps types[] = {
    [RELCP_MOBILITY_ISOTROPIC] = {"isotropic", USES_DRAG, .block = IsotropicBlock},
    [RELCP_MOBILITY_ANISOTROPIC] = {"anisotropic", USES_VISCOSITY, .block = AnisotropicBlock},
    [RELCP_MOBILITY_RPY] = {"rpy", USES_VISCOSITY, .needs_open_box = true, .update = UpdateRpy}};
static const MobilityOps shell = {"the application's", USES_NEITHER, .update = UpdateShell};

const MobilityOps *MobilityOpsOf(const MobilityModel *model)
{
  return model->coupled.function ? &shell : &types[model->type];
}

static const char *TypeName(int type)
{
  return (size_t)type < PETSC_STATIC_ARRAY_LENGTH(types) ? types[type].name : NULL;
}

static void *State(ReLCP lcp)
{
  return lcp->mobility;
}

static const Setting settings[] = {{"-relcp_mobility", "Response of overdamped bodies to forces", SETTING_CHOICE,
                                    MEMBER(MobilityModel, type), .choice = TypeName, .key = "mobility"},
                                   {"-relcp_drag", "Overdamped drag per unit length", SETTING_REAL,
                                    MEMBER(MobilityModel, drag), .initial = 1, .sign = POSITIVE, .key = "drag"},
                                   {"-relcp_viscosity", "Viscosity of the mobilities anisotropic and rpy", SETTING_REAL,
                                    MEMBER(MobilityModel, viscosity), .initial = 1, .sign = POSITIVE,
                                    .key = "viscosity"},
                                   {0}};

static PetscErrorCode Create(ReLCP lcp)
{
  PetscFunctionBegin;
  PetscCall(PetscNew(&lcp->mobility));
  lcp->mobility->bodies = lcp->bodies;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Check(ReLCP lcp)
{
  const MPI_Comm       comm = ReLCPComm(lcp);
  const MobilityModel *model = lcp->mobility;
  const MobilityOps   *ops = MobilityOpsOf(model);

  PetscFunctionBegin;
  PetscCheck(ops->coefficient != USES_DRAG || model->viscosity == 1, comm, PETSC_ERR_USER_INPUT,
             "-relcp_viscosity: %.7g needs -relcp_mobility anisotropic or rpy; the isotropic one has -relcp_drag",
             model->viscosity);
  PetscCheck(ops->coefficient != USES_VISCOSITY || model->drag == 1, comm, PETSC_ERR_USER_INPUT,
             "-relcp_drag: %.7g needs -relcp_mobility isotropic; the others have -relcp_viscosity", model->drag);
  PetscCheck(!ops->needs_open_box || !BoxIsPeriodic(&model->bodies->box), comm, PETSC_ERR_USER_INPUT,
             "-relcp_mobility: %s is for unbounded fluid, so -relcp_boundary cannot be periodic", ops->name);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Destroy(ReLCP lcp)
{
  PetscFunctionBegin;
  PetscCall(CoupledMobilityReset(&lcp->mobility->coupled));
  PetscCall(KSPDestroy(&lcp->mobility->coupled.ksp));
  PetscCall(PetscFree(lcp->mobility));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static void ListCallbacks(ReLCP lcp, CallbackList *callbacks)
{
  if (lcp->mobility->coupled.function) ListPush(callbacks, &(Callback){.context = lcp->mobility->coupled.context});
}

const Component mobility_component = {
    .state = State,
    .settings = settings,
    .create = Create,
    .check = Check,
    .destroy = Destroy,
    .listcallbacks = ListCallbacks,
};
