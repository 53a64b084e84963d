/* The settings in a checkpoint. They are stored as values, so it does not matter whether an option or a call chose
 * them. */
#include <relcp/private/relcpimpl.h>
#include <strings.h>

static const Datum solver_data[] = {SOLVER_REALS("tol", tolerance),
                                    SOLVER_WHOLE("tol_is_given", tolerance_set),
                                    SOLVER_WHOLE("max_it", max_recursions),
                                    SOLVER_WHOLE("max_retries", max_retries),
                                    SOLVER_WHOLE("warm_start", warm),
                                    SOLVER_WHOLE("unstabilised", unstabilised),
                                    SOLVER_WHOLE("multisphere_count", bodies.proxies),
                                    SOLVER_WHOLE("assembled", qp.assembled),
                                    SOLVER_WHOLE("planar", bodies.planar),
                                    SOLVER_WHOLE("seed", bodies.seed),
                                    SOLVER_REALS("box", checkpoints.first_box.bounds),
                                    WHOLES("boundary", struct _p_ReLCP, checkpoints.first_box.boundary, 3),
                                    SOLVER_REALS("shear_rate", bodies.box.shear_rate),
                                    SOLVER_REALS("shrink_rate", bodies.box.shrink_rate),
                                    SOLVER_WHOLE("dynamics", dynamics.law),
                                    SOLVER_REALS("drag", dynamics.drag),
                                    SOLVER_REALS("density", dynamics.density),
                                    SOLVER_REALS("gravity", dynamics.gravity),
                                    SOLVER_REALS("radial_force", dynamics.radial_force),
                                    SOLVER_WHOLE("move_fixed", dynamics.move_fixed),
                                    SOLVER_WHOLE("mobility", dynamics.model),
                                    SOLVER_REALS("viscosity", dynamics.fluid.viscosity),
                                    SOLVER_REALS("flow_velocity", dynamics.medium.velocity),
                                    SOLVER_REALS("flow_gradient", dynamics.medium.gradient),
                                    SOLVER_REALS("propulsion", dynamics.medium.propulsion),
                                    SOLVER_REALS("kT", dynamics.medium.kT),
                                    SOLVER_REALS("growth_rate", growth.rate),
                                    SOLVER_REALS("growth_stress_sensitivity", growth.sensitivity),
                                    SOLVER_REALS("division_length", growth.division_length),
                                    SOLVER_REALS("division_noise", growth.division_noise),
                                    SOLVER_REALS("division_turn", growth.division_turn),
                                    SOLVER_WHOLE("adapt", adapt.on),
                                    SOLVER_WHOLE("adapt_recursions", adapt.recursions),
                                    SOLVER_REALS("adapt_motion", adapt.motion),
                                    SOLVER_REALS("adapt_dt_min", adapt.smallest),
                                    SOLVER_REALS("adapt_dt_max", adapt.largest),
                                    SOLVER_REALS("adapt_dt_first", adapt.first),
                                    SOLVER_REALS("friction", contacts.friction.coefficient),
                                    SOLVER_WHOLE("friction_model", contacts.friction.wanted),
                                    SOLVER_WHOLE("friction_directions", contacts.friction.directions),
                                    SOLVER_WHOLE("friction_relaxed", contacts.friction.relaxed),
                                    SOLVER_REALS("link_stiffness", joints.link_stiffness),
                                    SOLVER_REALS("link_gap", joints.link_gap),
                                    SOLVER_REALS("inflow_rate", flow.rate),
                                    SOLVER_REALS("inflow_region", flow.inlet),
                                    SOLVER_WHOLE("inflow_shape", flow.model.shape),
                                    SOLVER_WHOLE("inflow_fixed", flow.model.fixed),
                                    SOLVER_WHOLE("inflow_material", flow.model.material),
                                    SOLVER_REALS("inflow_size", flow.model.size),
                                    SOLVER_REALS("inflow_parameters", flow.model.shape_parameters),
                                    SOLVER_REALS("inflow_orientation", flow.model.orientation),
                                    SOLVER_REALS("inflow_velocity", flow.model.velocity),
                                    SOLVER_REALS("inflow_angular_velocity", flow.model.angular_velocity),
                                    SOLVER_REALS("inflow_force", flow.model.force),
                                    SOLVER_REALS("inflow_mass", flow.model.mass),
                                    SOLVER_WHOLE("removes_outside", flow.bounded),
                                    SOLVER_REALS("remove_outside", flow.bounds),
                                    SOLVER_WHOLE("trajectory_interval", output.interval),
                                    SOLVER_WHOLE("trajectory_contacts", output.with_contacts),
                                    SOLVER_WHOLE("checkpoint_interval", checkpoints.interval),
                                    SOLVER_REALS("ts_dt", checkpoints.schedule.dt),
                                    SOLVER_REALS("ts_max_time", checkpoints.schedule.max_time),
                                    SOLVER_WHOLE("ts_max_steps", checkpoints.schedule.max_steps),
                                    {0}};

static const Datum impact_data[] = {REALS("restitution", struct _p_ReLCPImpact, restitution),
                                    REALS("tol", struct _p_ReLCPImpact, tolerance),
                                    REALS("angle", struct _p_ReLCPImpact, angle),
                                    WHOLE_OF("max_rounds", struct _p_ReLCPImpact, max_rounds),
                                    WHOLE_OF("detect", struct _p_ReLCPImpact, detect),
                                    WHOLE_OF("random", struct _p_ReLCPImpact, random),
                                    {0}};

static const Datum material_data[] = {WHOLE_OF("low", MaterialPair, low),
                                      WHOLE_OF("high", MaterialPair, high),
                                      REALS("friction", MaterialPair, coefficient),
                                      {0}};

/* What the solver holds by pointer. */
typedef struct {
  char type[NAME_SIZE], tao_type[NAME_SIZE], impact_type[NAME_SIZE], impact_tao_type[NAME_SIZE];
  bool reference_kernels;
  int  box_materials[BOX_SIDES];
} Choices;

static const Datum choice_data[] = {BYTES("type", Choices, type),
                                    BYTES("tao_type", Choices, tao_type),
                                    BYTES("impact_type", Choices, impact_type),
                                    BYTES("impact_tao_type", Choices, impact_tao_type),
                                    WHOLE_OF("reference_kernels", Choices, reference_kernels),
                                    WHOLES("box_materials", Choices, box_materials, BOX_SIDES),
                                    {0}};

/* An option of the Taos and KSPs within the solver, which keep their settings to themselves. */
typedef struct {
  char name[NAME_SIZE], value[NAME_SIZE];
} InnerOption;

static const Datum option_data[] = {BYTES("name", InnerOption, name), BYTES("value", InnerOption, value), {0}};

static const Table solver_table = {"Settings", sizeof(struct _p_ReLCP), solver_data},
                   impact_table = {"ImpactSettings", sizeof(struct _p_ReLCPImpact), impact_data},
                   material_table = {"FrictionPairs", sizeof(MaterialPair), material_data},
                   choice_table = {"Choices", sizeof(Choices), choice_data},
                   option_table = {"InnerOptions", sizeof(InnerOption), option_data};

static bool IsInner(const char *name)
{
  static const char *const starts[] = {"tao_", "ksp_", "pc_", "sub_", "mg_", "resistance_"}, *const left_out[] = {
                                                                                                 "view", "monitor",
                                                                                                 "converged_reason",
                                                                                                 "tao_type"};
  bool inner = false;

  if (strncasecmp(name, "relcp_", strlen("relcp_")) != 0) return false;
  name += strncasecmp(name, "relcp_impact_", strlen("relcp_impact_")) ? strlen("relcp_") : strlen("relcp_impact_");
  for (size_t k = 0; k < PETSC_STATIC_ARRAY_LENGTH(starts); k++)
    inner = inner || !strncasecmp(name, starts[k], strlen(starts[k]));
  for (size_t k = 0; k < PETSC_STATIC_ARRAY_LENGTH(left_out); k++) inner = inner && !strstr(name, left_out[k]);
  return inner;
}

/* PETSc lists its options only as one text. */
static PetscErrorCode WriteInnerOptions(Archive *archive, PetscObject object)
{
  const char  *prefix = object->prefix ? object->prefix : "", *value;
  const size_t skip = 1 + strlen(prefix);
  List         options = {0};
  char        *text, *rest = NULL;
  PetscBool    given;

  PetscFunctionBegin;
  PetscCall(PetscOptionsGetAll(object->options, &text));
  H5FileSetText(&archive->out, "/Checkpoint", "Options", text);
  for (const char *word = strtok_r(text, " ", &rest); word; word = strtok_r(NULL, " ", &rest)) {
    InnerOption option = {"", ""};

    if (word[0] != '-' || strncasecmp(word + 1, prefix, skip - 1) != 0 || !IsInner(word + skip)) continue;
    PetscCall(PetscOptionsFindPair(object->options, NULL, word, &value, &given));
    snprintf(option.name, sizeof(option.name), "%s", word + skip);
    snprintf(option.value, sizeof(option.value), "%s", given && value ? value : "");
    ListAppend(&options, &option, sizeof(option));
  }
  PetscCall(PetscFree(text));
  PetscCall(ArchiveWriteOnce(archive, option_table, options.count, options.items));
  ListFree(&options);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ReadInnerOptions(Archive *archive, PetscObject object)
{
  List      options = {0};
  char      name[2 * NAME_SIZE];
  PetscBool given;

  PetscFunctionBegin;
  PetscCall(ArchiveRead(archive, option_table, READ_ALL, &options));
  for (int k = 0; k < options.count; k++) {
    const InnerOption *option = (const InnerOption *)options.items + k;

    snprintf(name, sizeof(name), "-%s%s", object->prefix ? object->prefix : "", option->name);
    PetscCall(PetscOptionsHasName(object->options, NULL, name, &given));
    if (!given) PetscCall(PetscOptionsSetValue(object->options, name, option->value[0] ? option->value : NULL));
    /* This marks it as used, since another type of Tao may be chosen now. */
    PetscCall(PetscOptionsHasName(object->options, NULL, name, &given));
  }
  ListFree(&options);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SettingsWrite(Archive *archive, ReLCP lcp)
{
  const ReLCPImpact impact = lcp->rebound.impact;
  const List       *materials = &lcp->contacts.friction.materials;
  Choices           choices = {.reference_kernels = lcp->qp.jacobian.kernels == &reference_kernels};

  PetscFunctionBegin;
  PetscCall(PetscStrncpy(choices.type, ((PetscObject)lcp)->type_name, NAME_SIZE));
  PetscCall(PetscStrncpy(choices.tao_type, lcp->qp.tao_type, NAME_SIZE));
  PetscCall(PetscStrncpy(choices.impact_type, ((PetscObject)impact)->type_name, NAME_SIZE));
  PetscCall(PetscStrncpy(choices.impact_tao_type, impact->tao_type, NAME_SIZE));
  for (int w = 0; w < BOX_SIDES; w++) choices.box_materials[w] = WallOf(&lcp->bodies, -1 - w)->material;
  PetscCall(ArchiveWriteOnce(archive, choice_table, 1, &choices));
  PetscCall(ArchiveWriteOnce(archive, solver_table, 1, lcp));
  PetscCall(ArchiveWriteOnce(archive, impact_table, 1, impact));
  PetscCall(ArchiveWriteOnce(archive, material_table, materials->count, materials->items));
  PetscCall(WriteInnerOptions(archive, (PetscObject)lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Rename(char **name, const char *stored)
{
  PetscFunctionBegin;
  PetscCall(PetscFree(*name));
  if (stored[0]) PetscCall(PetscStrallocpy(stored, name));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SettingsRead(Archive *archive, ReLCP lcp)
{
  const ReLCPImpact impact = lcp->rebound.impact;
  const Box        *box = &lcp->checkpoints.first_box;
  Choices           choices = {0};

  PetscFunctionBegin;
  PetscCall(ArchiveReadOne(archive, choice_table, READ_ALL, &choices));
  PetscCall(ReLCPSetType(lcp, choices.type));
  PetscCall(ReLCPImpactSetType(impact, choices.impact_type));
  PetscCall(Rename(&lcp->qp.tao_type, choices.tao_type));
  PetscCall(Rename(&impact->tao_type, choices.impact_tao_type));
  lcp->qp.jacobian.kernels = choices.reference_kernels ? &reference_kernels : &tuned_kernels;
  PetscCall(ArchiveReadOne(archive, solver_table, READ_ALL, lcp));
  PetscCall(ArchiveReadOne(archive, impact_table, READ_ALL, impact));
  PetscCall(ArchiveRead(archive, material_table, READ_ALL, &lcp->contacts.friction.materials));
  PetscCall(ReadInnerOptions(archive, (PetscObject)lcp));
  PetscCall(ReLCPSetGrowth(lcp, lcp->growth.rate, lcp->growth.sensitivity));
  PetscCall(ReLCPSetBox(lcp, box->bounds, box->boundary));
  for (int w = 0; w < BOX_SIDES; w++) WallOf(&lcp->bodies, -1 - w)->material = choices.box_materials[w];
  PetscFunctionReturn(PETSC_SUCCESS);
}
