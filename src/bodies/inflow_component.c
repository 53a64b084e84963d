/* The settings of the inflow and of the removal of bodies, and their part of the checkpoint. */
#include "bodies/inflow.h"
#include "bodies/model_options.h"
#include "bodies/swarm_archive.h"
#include "component/component.h"

static void *State(ReLCP lcp)
{
  return lcp->inflow;
}

static PetscErrorCode CheckRegion(ReLCP lcp, const char *option, const double region[6])
{
  PetscFunctionBegin;
  for (size_t k = 0; k < 3; k++)
    PetscCheck(region[2 * k] <= region[2 * k + 1], ReLCPComm(lcp), PETSC_ERR_USER_INPUT,
               "%s: %c runs from %.7g to %.7g, but the second bound cannot be below the first", option, "xyz"[k],
               region[2 * k], region[2 * k + 1]);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode InflowSetBounds(ReLCP lcp, const double bounds[6])
{
  PetscFunctionBegin;
  if (bounds) PetscCall(CheckRegion(lcp, "-relcp_remove_outside", bounds));
  if (bounds) PetscCall(PetscArraymove(lcp->inflow->bounds, bounds, 6));
  lcp->inflow->bounded = bounds;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckInflow(ReLCP lcp, const ReLCPBody *model, const double region[6])
{
  char why[WHY_SIZE];

  PetscFunctionBegin;
  PetscCheck(ShapeCheck(model->shape, model->size, model->shape_parameters, why), ReLCPComm(lcp), PETSC_ERR_USER_INPUT,
             "-relcp_inflow_%s: %s", strncmp(why, "shape", 5) ? "size" : "parameters", why);
  PetscCall(CheckRegion(lcp, "-relcp_inflow_region", region));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode InflowSet(ReLCP lcp, const ReLCPBody *model, const double region[6], double rate)
{
  Inflow *inflow = lcp->inflow;

  PetscFunctionBegin;
  PetscCheck(rate >= 0 && isfinite(rate), ReLCPComm(lcp), PETSC_ERR_ARG_OUTOFRANGE,
             "The rate of an inflow cannot be %.7g", rate);
  if (rate == 0) {
    inflow->rate = inflow->backlog = 0;
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  CheckNotNull(model);
  CheckNotNull(region);
  PetscCall(CheckInflow(lcp, model, region));
  PetscCall(PetscArraymove(inflow->inlet, region, 6));
  inflow->model = *model;
  inflow->rate = rate;
  /* In the plane, a long body lies flat unless it is told otherwise. */
  const bool is_long = ModelIsLongAlongZ(model);

  if (model->orientation[0] == 0 && Norm(model->orientation + 1) == 0)
    QuatAlong((double[3]){is_long, 0, !is_long}, inflow->model.orientation);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ReadBounds(Options o, const Setting *setting, void *state)
{
  double    bounds[6];
  PetscBool given;

  PetscFunctionBegin;
  PetscCall(PetscArraycpy(bounds, ((Inflow *)state)->bounds, 6));
  PetscCall(OptionReals(o, setting->option, setting->help, 6, ANY_SIGN, bounds, &given));
  if (given) PetscCall(InflowSetBounds((ReLCP)o.object, bounds));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ReadRate(Options o, const Setting *setting, void *state)
{
  const bool has_inflow = ((Inflow *)state)->rate > 0;
  PetscBool  has_rate, has_region;

  PetscFunctionBegin;
  PetscCall(SettingReadOption(o, SettingOfSolver(o, setting, state), &has_rate));
  PetscCall(PetscOptionsHasName(o.object->options, o.object->prefix, "-relcp_inflow_region", &has_region));
  PetscCheck(has_inflow || has_rate == has_region, PetscObjectComm(o.object), PETSC_ERR_USER_INPUT,
             "-relcp_inflow_rate and -relcp_inflow_region need each other");
  PetscFunctionReturn(PETSC_SUCCESS);
}

static const Setting settings[] = {
    {"-relcp_remove_outside", "Remove the bodies that leave x0,x1,y0,y1,z0,z1", SETTING_REAL, MEMBER(Inflow, bounds),
     .key = "remove_outside", .read = ReadBounds},
    {.kind = SETTING_FLAG, MEMBER(Inflow, bounded), .key = "removes_outside"},
    {"-relcp_inflow_rate", "Bodies to insert per unit of time", SETTING_REAL, MEMBER(Inflow, rate),
     .sign = NOT_NEGATIVE, .key = "inflow_rate", .read = ReadRate},
    {"-relcp_inflow_region", "Where their centres lie: x0,x1,y0,y1,z0,z1", SETTING_REAL, MEMBER(Inflow, inlet),
     .key = "inflow_region"},
    {"-relcp_inflow_shape", "Their shape", SETTING_INTEGER, MEMBER(Inflow, model.shape), .key = "inflow_shape",
     .read = ModelReadShape},
    {"-relcp_inflow_size", MODEL_SIZE_HELP, SETTING_REAL, MEMBER(Inflow, model.size), .key = "inflow_size",
     .read = ModelReadSize},
    {"-relcp_inflow_parameters", MODEL_PARAMETERS_HELP, SETTING_REAL, MEMBER(Inflow, model.shape_parameters),
     .key = "inflow_parameters"},
    {"-relcp_inflow_velocity", "Their velocity", SETTING_REAL, MEMBER(Inflow, model.velocity),
     .key = "inflow_velocity"},
    {"-relcp_inflow_material", "Their material", SETTING_INTEGER, MEMBER(Inflow, model.material), ANY_INTEGER,
     .key = "inflow_material"},
    {.kind = SETTING_FLAG, MEMBER(Inflow, model.fixed), .key = "inflow_fixed"},
    {.kind = SETTING_REAL, MEMBER(Inflow, model.orientation), .key = "inflow_orientation"},
    {.kind = SETTING_REAL, MEMBER(Inflow, model.angular_velocity), .key = "inflow_angular_velocity"},
    {.kind = SETTING_REAL, MEMBER(Inflow, model.force), .key = "inflow_force"},
    {.kind = SETTING_REAL, MEMBER(Inflow, model.mass), .key = "inflow_mass"},
    {0}};

static const Datum progress[] = {REALS("inflow_owed", Inflow, backlog),
                                 INTEGER("inflow_tries", Inflow, draws),
                                 INTEGER("inflow_inserted", Inflow, inserted),
                                 {0}};

static PetscErrorCode Create(ReLCP lcp)
{
  PetscFunctionBegin;
  PetscCall(PetscNew(&lcp->inflow));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SetFromOptions(ReLCP lcp, PETSC_UNUSED Options o)
{
  Inflow *inflow = lcp->inflow;

  if (inflow->rate > 0 && inflow->model.size[0] == 0) ModelSetShape(&inflow->model, inflow->model.shape);
  return InflowSet(lcp, &inflow->model, inflow->inlet, inflow->rate);
}

/* Options that were refused may have left a part of an inflow. */
static PetscErrorCode Check(ReLCP lcp)
{
  return lcp->inflow->rate > 0 ? CheckInflow(lcp, &lcp->inflow->model, lcp->inflow->inlet) : PETSC_SUCCESS;
}

static PetscErrorCode View(ReLCP lcp, PetscViewer viewer)
{
  const Inflow *inflow = lcp->inflow;
  const double *b = inflow->bounds;

  PetscFunctionBegin;
  if (inflow->rate > 0) PetscCall(PetscViewerASCIIPrintf(viewer, "inflow rate %.7g\n", inflow->rate));
  if (inflow->bounded)
    PetscCall(PetscViewerASCIIPrintf(viewer, "bodies are removed outside %.7g,%.7g,%.7g,%.7g,%.7g,%.7g\n", b[0], b[1],
                                     b[2], b[3], b[4], b[5]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Destroy(ReLCP lcp)
{
  PetscFunctionBegin;
  PetscCall(PetscFree(lcp->inflow));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode BeginStep(ReLCP lcp, SwarmChange *change)
{
  bool changed;

  PetscFunctionBegin;
  PetscCall(InflowAdvance(lcp, lcp->statistics.dt, &changed));
  if (changed) *change = (SwarmChange){.resized = true, .needs_validation = true};
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Load(ReLCP lcp, Archive *archive, PETSC_UNUSED bool *same_scene)
{
  char         why[WHY_SIZE];
  StoredShapes shapes;

  PetscFunctionBegin;
  PetscCall(ArchiveReadShapes(archive, &shapes));
  PetscCheck(ShapeRenumber(&shapes, &lcp->inflow->model.shape, why), ReLCPComm(lcp), PETSC_ERR_USER_INPUT,
             "-relcp_restart: %.600s: the inflow's %s", archive->path, why);
  PetscFunctionReturn(PETSC_SUCCESS);
}

const Component inflow_component = {
    .state = State,
    .settings = settings,
    .progress = progress,
    .create = Create,
    .setfromoptions = SetFromOptions,
    .check = Check,
    .view = View,
    .destroy = Destroy,
    .beginstep = BeginStep,
    .load = Load,
};
