/* The options database. */
#include <relcp/private/relcpimpl.h>

const char *const dynamics_names[] = {"overdamped", "inertial", NULL};

/*@
  ReLCPSetOptionsPrefix - Sets the prefix of the solver's options: with "fine_", -relcp_tol becomes -fine_relcp_tol

  Logically Collective
@*/
PetscErrorCode ReLCPSetOptionsPrefix(ReLCP lcp, const char prefix[])
{
  PetscFunctionBegin;
  PetscValidHeaderSpecific(lcp, RELCP_CLASSID, 1);
  PetscCall(PetscObjectSetOptionsPrefix((PetscObject)lcp, prefix));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPAppendOptionsPrefix - Appends to the prefix of the solver's options

  Logically Collective
@*/
PetscErrorCode ReLCPAppendOptionsPrefix(ReLCP lcp, const char prefix[])
{
  PetscFunctionBegin;
  PetscValidHeaderSpecific(lcp, RELCP_CLASSID, 1);
  PetscCall(PetscObjectAppendOptionsPrefix((PetscObject)lcp, prefix));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPGetOptionsPrefix - Gets the prefix of the solver's options

  Not Collective
@*/
PetscErrorCode ReLCPGetOptionsPrefix(ReLCP lcp, const char *prefix[])
{
  PetscFunctionBegin;
  PetscValidHeaderSpecific(lcp, RELCP_CLASSID, 1);
  PetscCall(PetscObjectGetOptionsPrefix((PetscObject)lcp, prefix));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ReadSolverOptions(ReLCP lcp, Options o)
{
  static const char *const operators[] = {"matfree", "aij", "reference", NULL};
  int                      chosen = lcp->qp.assembled ? 1 : lcp->qp.jacobian.kernels == &reference_kernels ? 2 : 0;
  char                    *type = NULL;
  PetscBool                set, stabilised;

  PetscFunctionBegin;
  PetscCall(OptionType(o, "-relcp_type", "Type of recursion", relcp_types, ((PetscObject)lcp)->type_name, &type));
  if (type) PetscCall(ReLCPSetType(lcp, type));
  PetscCall(PetscFree(type));
  PetscCall(OptionReals(o, "-relcp_tol", "Largest overlap, a length (by default 1e-5 of the smallest diameter)", 1,
                        POSITIVE, &lcp->tolerance, &set));
  if (set) lcp->tolerance_set = PETSC_TRUE;
  PetscCall(
      OptionInt(o, "-relcp_max_it", "Most LCPs in one attempt at a step", 1, PETSC_MAX_INT, &lcp->max_recursions));
  PetscCall(OptionInt(o, "-relcp_max_retries", "Most times that a failed step is halved", 0, MOST_RETRIES,
                      &lcp->max_retries));
  PetscCall(OptionBool(o, "-relcp_warm_start", "Carry forces between steps and rows", &lcp->warm));
  PetscCall(OptionChoices(o, "-relcp_mat_type", "Form of D and A", operators, 1, &chosen));
  PetscCheck(!lcp->qp.jacobian.D || lcp->qp.assembled == (chosen == 1), ReLCPComm(lcp), PETSC_ERR_ORDER,
             "-relcp_mat_type cannot change after the first solve");
  lcp->qp.assembled = chosen == 1;
  lcp->qp.jacobian.kernels = chosen == 2 ? &reference_kernels : &tuned_kernels;
  PetscCall(TaoInitializePackage());
  PetscCall(OptionType(o, "-relcp_tao_type", "Inner solver", TaoList, lcp->qp.tao_type ? lcp->qp.tao_type : TAOPROJCG,
                       &lcp->qp.tao_type));
  PetscCall(OptionBool(o, "-relcp_monitor", "Print a line for each solve", &lcp->print_solves));
  PetscCall(OptionBool(o, "-relcp_converged_reason", "Print why each attempt at a step ended", &lcp->print_reason));
  stabilised = lcp->unstabilised ? PETSC_FALSE : PETSC_TRUE;
  PetscCall(
      OptionBool(o, "-relcp_single_stabilised", "One LCP a step also corrects the errors that it finds", &stabilised));
  PetscCheck(stabilised || !lcp->bounds_overlap, ReLCPComm(lcp), PETSC_ERR_USER_INPUT,
             "-relcp_single_stabilised: false needs -relcp_type single");
  PetscCall(ReLCPSingleSetStabilised(lcp, stabilised));
  /* A study may switch the type and leave this option in place. */
  OptionDeclare(o, "-relcp_multisphere_count");
  PetscTryTypeMethod(lcp, setfromoptions, o);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ReLCPCheckBoundary(ReLCP lcp, const double bounds[6], const ReLCPBoundary boundary[3])
{
  PetscFunctionBegin;
  for (size_t k = 0; k < 3; k++)
    PetscCheck(boundary[k] == RELCP_BOUNDARY_NONE || bounds[2 * k] < bounds[2 * k + 1], ReLCPComm(lcp),
               PETSC_ERR_USER_INPUT, "-relcp_boundary: '%s' needs -relcp_box x0,x1,y0,y1,z0,z1",
               boundary_names[boundary[k]]);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ReadBoxOptions(ReLCP lcp, Options o)
{
  Box       box = lcp->bodies.box;
  int       kinds[3] = {box.boundary[0], box.boundary[1], box.boundary[2]};
  PetscBool set, has_boundary, planar = lcp->bodies.planar;
  bool      changed = false;

  PetscFunctionBegin;
  PetscCall(OptionReals(o, "-relcp_box", "Bounds x0,x1,y0,y1,z0,z1", 6, ANY_SIGN, box.bounds, &set));
  PetscCall(OptionChoices(o, "-relcp_boundary", "Boundary along x,y,z", boundary_names, 3, kinds));
  PetscCall(PetscOptionsHasName(o.object->options, o.object->prefix, "-relcp_boundary", &has_boundary));
  lcp->has_boundary_option = has_boundary;
  for (int k = 0; k < 3; k++) lcp->boundary_option[k] = (ReLCPBoundary)kinds[k];
  const bool generator_sizes = !set && lcp->recipe.wanted && lcp->recipe.count && lcp->recipe.fraction > 0;
  const bool file_may_size = !set && !BoxIsSet(&box) && lcp->bodies_path && !lcp->bodies_path_loaded;

  if (generator_sizes) PetscCall(PetscArraycpy(lcp->recipe.boundary, lcp->boundary_option, 3));
  else if (!file_may_size) PetscCall(PetscArraycpy(box.boundary, lcp->boundary_option, 3));
  if (!set) PetscCall(ReLCPCheckBoundary(lcp, box.bounds, box.boundary));
  for (int k = 0; k < 6; k++)
    changed =
        changed || box.bounds[k] != lcp->bodies.box.bounds[k] || box.boundary[k / 2] != lcp->bodies.box.boundary[k / 2];
  if (changed) PetscCall(ReLCPSetBox(lcp, box.bounds, box.boundary));
  PetscCall(OptionBool(o, "-relcp_planar", "Move only along x and y, and turn only about z", &planar));
  if (planar != lcp->bodies.planar) PetscCall(ReLCPSetPlanar(lcp, planar));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ReadDynamicsOptions(Dynamics *dynamics, Options o)
{
  int law = dynamics->law;

  PetscFunctionBegin;
  PetscCall(OptionChoices(o, "-relcp_dynamics", "Law of motion", dynamics_names, 1, &law));
  dynamics->law = (ReLCPDynamics)law;
  PetscCall(OptionReals(o, "-relcp_drag", "Overdamped drag per unit length", 1, POSITIVE, &dynamics->drag, NULL));
  PetscCall(
      OptionReals(o, "-relcp_density", "Density of bodies that have no mass", 1, POSITIVE, &dynamics->density, NULL));
  PetscCall(OptionReals(o, "-relcp_gravity", "Gravity gx,gy,gz", 3, ANY_SIGN, dynamics->gravity, NULL));
  PetscCall(OptionReals(o, "-relcp_radial_force", "Strength of the radial field; -1 compacts", 1, ANY_SIGN,
                        &dynamics->radial_force, NULL));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ReadGrowthOptions(ReLCP lcp, Options o)
{
  Growth *growth = &lcp->growth;

  PetscFunctionBegin;
  PetscCall(OptionReals(o, "-relcp_growth_rate", "Spherocylinders grow by dl/dt = rate l", 1, NOT_NEGATIVE,
                        &growth->rate, NULL));
  PetscCall(OptionReals(o, "-relcp_growth_stress_sensitivity", "Growth slows by exp(-sensitivity stress)", 1,
                        NOT_NEGATIVE, &growth->sensitivity, NULL));
  PetscCall(OptionReals(o, "-relcp_division_length", "Length at which they divide; 0 is never", 1, NOT_NEGATIVE,
                        &growth->division_length, NULL));
  PetscCall(OptionReals(o, "-relcp_division_noise", "Relative spread of that length", 1, NOT_NEGATIVE,
                        &growth->division_noise, NULL));
  PetscCall(OptionReals(o, "-relcp_division_turn", "Largest random turn of a daughter, in degrees", 1, NOT_NEGATIVE,
                        &growth->division_turn, NULL));
  PetscCall(OptionInt(o, "-relcp_seed", "Seed of all random numbers", 0, PETSC_MAX_INT, &lcp->bodies.seed));
  PetscCall(ReLCPSetGrowth(lcp, growth->rate, growth->sensitivity));
  PetscCall(ReLCPSetDivision(lcp, growth->division_length, growth->division_noise));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ReadFileOptions(ReLCP lcp, Options o)
{
  Output *output = &lcp->output;

  PetscFunctionBegin;
  PetscCall(OptionString(o, "-relcp_final", "Write the last state to this .csv, .xyz or .dump file",
                         &output->path[OUTPUT_FINAL]));
  PetscCall(
      OptionString(o, "-relcp_stats", "Write a row for each step to this CSV table", &output->path[OUTPUT_STEPS]));
  PetscCall(OptionString(o, "-relcp_wall_forces", "Write a row for each wall and step to this CSV table",
                         &output->path[OUTPUT_WALLS]));
  PetscCall(OptionString(o, "-relcp_trajectory", "Write frames to this .vtkhdf, .h5, .xyz or .dump file",
                         &output->path[OUTPUT_TRAJECTORY]));
  PetscCall(OptionInt(o, "-relcp_trajectory_interval", "Steps between frames", 1, PETSC_MAX_INT, &output->interval));
  PetscCall(
      OptionBool(o, "-relcp_trajectory_contacts", "Store the contacts of each frame too", &output->with_contacts));
  PetscCall(OptionBool(o, "-relcp_overwrite", "Replace output files that exist", &output->overwrite));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A Tao without a problem reads and checks the inner solver's options now, rather than at the first contact. */
static PetscErrorCode ReadTaoOptions(ReLCP lcp, Options o)
{
  static const char *const common[] = {"-relcp_tao_monitor", "-relcp_tao_max_it", "-relcp_tao_view",
                                       "-relcp_tao_converged_reason"};
  TaoType                  type;
  Tao                      tao;

  PetscFunctionBegin;
  for (size_t k = 0; k < PETSC_STATIC_ARRAY_LENGTH(common); k++) OptionDeclare(o, common[k]);
  PetscCall(ReLCPChooseSolver(lcp, &type));
  PetscCall(QpCreateTao(&lcp->qp, type, 0, &tao));
  PetscCall(TaoDestroy(&tao));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPSetFromOptions - Reads the `-relcp_` options, which docs/options.md and `-help` list

  Collective

  An option that starts with the solver's prefix and `relcp_`, and that nothing has read, is an error.
@*/
PetscErrorCode ReLCPSetFromOptions(ReLCP lcp)
{
  Options o = {.object = (PetscObject)lcp, .known = &lcp->option_names};

  PetscFunctionBegin;
  PetscValidHeaderSpecific(lcp, RELCP_CLASSID, 1);
  PetscObjectOptionsBegin((PetscObject)lcp);
  o.items = PetscOptionsObject;
  /* A restart brings its settings, which the other options then override. */
  PetscCall(CheckpointReadOptions(lcp, o));
  PetscCall(ReLCPReadBodyOptions(lcp, o));
  PetscCall(ReadFileOptions(lcp, o));
  PetscCall(ReadSolverOptions(lcp, o));
  PetscCall(ReadDynamicsOptions(&lcp->dynamics, o));
  PetscCall(ReadGrowthOptions(lcp, o));
  PetscCall(ReLCPReadAdaptOptions(lcp, o));
  PetscCall(ReLCPReadRecipeOptions(lcp, o));
  PetscCall(ReadBoxOptions(lcp, o));
  PetscCall(ReLCPReadDeformationOptions(lcp, o));
  PetscCall(ReLCPReadMediumOptions(lcp, o));
  PetscCall(ReLCPReadWallOptions(lcp, o));
  PetscCall(ReLCPReadFrictionOptions(lcp, o));
  PetscCall(ImpactReadOptions(lcp->rebound.impact, o));
  PetscCall(ReLCPReadJointOptions(lcp, o));
  PetscCall(ReLCPReadFlowOptions(lcp, o));
  OptionDeclare(o, "-relcp_view");
  PetscCall(PetscOptionsName("-relcp_view", "Describe the solver at the end of the run", "ReLCPView",
                             &(PetscBool){PETSC_FALSE}));
  PetscCall(PetscObjectProcessOptionsHandlers((PetscObject)lcp, PetscOptionsObject));
  PetscOptionsEnd();
  PetscCall(ReadTaoOptions(lcp, o));
  PetscCall(ImpactReadTaoOptions(lcp->rebound.impact));
  PetscCall(OptionsRefuseUnknown((PetscObject)lcp, "relcp_", &lcp->option_names));
  PetscFunctionReturn(PETSC_SUCCESS);
}
