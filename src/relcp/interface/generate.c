/* Generated starts. */
#include <relcp/private/relcpimpl.h>

/* Parts random bodies on their true surfaces. Walls stand in for open sides meanwhile, which keeps the density. */
static PetscErrorCode RemoveOverlaps(ReLCP lcp, const Plan *plan)
{
  Bodies     *bodies = &lcp->bodies;
  const Box   box = bodies->box;
  const int   proxies = bodies->proxies;
  const Solid model = SolidMake(plan->recipe.model.shape, plan->recipe.model.size, plan->recipe.model.shape_parameters);

  PetscFunctionBegin;
  for (size_t k = 0; k < (plan->planar ? 2 : 3); k++)
    if (box.boundary[k] == RELCP_BOUNDARY_NONE &&
        box.bounds[2 * k + 1] - box.bounds[2 * k] > 4 * SolidOuterRadius(&model))
      bodies->box.boundary[k] = RELCP_BOUNDARY_WALL;
  PetscCall(BoxPlaceWalls(&bodies->box, &bodies->walls));
  bodies->proxies = 0;
  PetscCall(ReLCPRefreshBodies(lcp, false));
  PetscCall(ReLCPSetProblem(lcp, bodies, lcp->dynamics.W, lcp->dynamics.free_motion, lcp->dynamics.motion));
  lcp->reason = RELCP_CONVERGED_ITERATING;
  PetscCall(ReLCPUntangle(lcp, lcp->diameter, 1e-4 * lcp->tolerance));
  bodies->box = box;
  PetscCall(BoxPlaceWalls(&bodies->box, &bodies->walls));
  bodies->proxies = proxies;
  lcp->unchecked = true;
  PetscCheck(lcp->reason >= 0, ReLCPComm(lcp), PETSC_ERR_USER_INPUT,
             "-relcp_generate: a volume fraction of %.7g is too dense. %s", plan->recipe.fraction, lcp->failure);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ReLCPGenerate(ReLCP lcp, const Recipe *recipe)
{
  PetscInt   existing;
  ReLCPBody *own;
  Plan       plan;
  int        rank, size;

  PetscFunctionBegin;
  PetscValidHeaderSpecific(lcp, RELCP_CLASSID, 1);
  PetscCall(ReLCPEnsureSwarm(lcp));
  if (lcp->checkpoints.restart && !lcp->set_up) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(DMSwarmGetSize(lcp->bodies.swarm, &existing));
  PetscCheck(existing == 0 && !lcp->set_up, ReLCPComm(lcp), PETSC_ERR_USER_INPUT,
             "-relcp_generate: bodies can be generated only before the set-up, and not beside those of a file or "
             "another generator");
  PetscCall(PlanMake(&lcp->bodies, recipe, &plan));
  if (plan.new_box) PetscCall(ReLCPSetBox(lcp, plan.bounds, recipe->boundary));
  if (lcp->bodies.box.shift != 0) PetscCall(ReLCPCheckDeformation(lcp));
  PetscCallMPI(MPI_Comm_rank(ReLCPComm(lcp), &rank));
  PetscCallMPI(MPI_Comm_size(ReLCPComm(lcp), &size));
  const Chunk share = ChunkOf((int)plan.recipe.count, size, rank);

  PetscCall(PetscMalloc1(share.end - share.begin + 1, &own));
  for (int i = share.begin; i < share.end; i++) own[i - share.begin] = PlanPlace(&plan, lcp->bodies.seed, i);
  PetscCall(ReLCPAddBodies(lcp, share.end - share.begin, own));
  PetscCall(PetscFree(own));
  if (recipe->layout == RELCP_LAYOUT_RANDOM && plan.recipe.count) PetscCall(RemoveOverlaps(lcp, &plan));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPGenerateBodies - Fills a solver that has no bodies with copies of a model, free of overlaps

  Collective

  Input Parameters:
+ layout          - random places and orientations, or a lattice of aligned bodies
. model           - gives the first id and all but the pose
. count           - or 0
- volume_fraction - or 0; in planar mode it is a fraction of the area

  Exactly two of the count, the fraction and the solver's box must be given. Without a box, a cube about the origin
  becomes the box. Call it after `ReLCPSetFromOptions()`, which reads the box and `-relcp_seed`.

  Options Database Key:
. -relcp_generate <random|lattice> - does the same from options
@*/
PetscErrorCode ReLCPGenerateBodies(ReLCP lcp, ReLCPLayout layout, const ReLCPBody *model, PetscInt count,
                                   PetscReal volume_fraction)
{
  PetscFunctionBegin;
  PetscCheck((unsigned)layout <= RELCP_LAYOUT_LATTICE, ReLCPComm(lcp), PETSC_ERR_ARG_OUTOFRANGE,
             "%d is not a ReLCPLayout", (int)layout);
  PetscCall(ReLCPGenerate(
      lcp, &(Recipe){.layout = (int)layout, .model = *model, .count = count, .fraction = volume_fraction}));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPGenerateChainmail - Fills a solver that has no bodies with a sheet of European four-in-one mail

  Collective

  The sheet lies about the origin in the xy plane, with its rows along x. `ring` is a torus whose tube radius is at most
  0.15 of its major radius, and gives the first id.

  Options Database Key:
. -relcp_generate chainmail - does the same from options
@*/
PetscErrorCode ReLCPGenerateChainmail(ReLCP lcp, const ReLCPBody *ring, PetscInt columns, PetscInt rows)
{
  return ReLCPGenerate(lcp, &(Recipe){.layout = LAYOUT_CHAINMAIL, .model = *ring, .columns = columns, .rows = rows});
}

PetscErrorCode ReLCPReadShapeOptions(Options o, const char *const options[3], ReLCPBody *model)
{
  static const double sizes[][3] = {{0.5}, {0.25, 2}, {1, 1, 2}, {0.1, 1}, {0.5, 0.5, 0.5}};
  const char         *names[MOST_SHAPES + 2];
  int                 choice = 0, size_count = 0;

  PetscFunctionBegin;
  ShapesList(names);
  while (ShapeFind(names[choice]) != (int)model->shape) choice++;
  PetscCall(OptionChoices(o, options[0], "Their shape", names, 1, &choice));
  if (model->size[0] == 0 || (int)model->shape != ShapeFind(names[choice])) {
    model->shape = (ReLCPShape)ShapeFind(names[choice]);
    Copy(sizes[PetscMin(model->shape, RELCP_SUPERELLIPSOID)], model->size);
    model->shape_parameters[0] = model->shape_parameters[1] = model->shape == RELCP_SUPERELLIPSOID ? 4 : 0;
    memset(model->orientation, 0, sizeof(model->orientation));
  }
  while (size_count < 3 && ShapeKindOf(model->shape)->size_names[size_count]) size_count++;
  PetscCall(OptionReals(o, options[1], "Their radius; radius,length; a,b,c; or radius,major_radius", size_count,
                        POSITIVE, model->size, NULL));

  PetscCall(OptionReals(o, options[2], "Their two exponents, or the parameters of a registered shape", 2, ANY_SIGN,
                        model->shape_parameters, NULL));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ReLCPReadRecipeOptions(ReLCP lcp, Options o)
{
  static const char *const layouts[] = {"random", "lattice", "chainmail", "none", NULL};
  Recipe                   recipe = {.layout = LAYOUT_CHAINMAIL + 1};

  PetscFunctionBegin;
  PetscCall(OptionChoices(o, "-relcp_generate", "Generate the bodies", layouts, 1, &recipe.layout));
  const bool mail = recipe.layout == LAYOUT_CHAINMAIL;

  recipe.model.shape = mail ? RELCP_TORUS : RELCP_SPHERE;
  PetscCall(ReLCPReadShapeOptions(
      o, (const char *[3]){"-relcp_generate_shape", "-relcp_generate_size", "-relcp_generate_parameters"},
      &recipe.model));
  PetscCall(OptionInt(o, "-relcp_generate_count", "Their number", 1, PETSC_MAX_INT, &recipe.count));
  PetscCall(OptionReals(o, "-relcp_generate_volume_fraction", "Their volume fraction, or area fraction in the plane", 1,
                        POSITIVE, &recipe.fraction, NULL));
  PetscCall(OptionInt(o, "-relcp_generate_columns", "Chainmail: rings in a row (by default 10)", 1, PETSC_MAX_INT,
                      &recipe.columns));
  PetscCall(OptionInt(o, "-relcp_generate_rows", "Chainmail: rows (by default 10)", 1, PETSC_MAX_INT, &recipe.rows));
  recipe.wanted = recipe.layout <= LAYOUT_CHAINMAIL;
  PetscCheck((recipe.wanted && !mail) || (!recipe.count && recipe.fraction == 0), ReLCPComm(lcp), PETSC_ERR_USER_INPUT,
             "-relcp_generate_count and -relcp_generate_volume_fraction go with -relcp_generate random or lattice");
  PetscCheck(mail || (!recipe.columns && !recipe.rows), ReLCPComm(lcp), PETSC_ERR_USER_INPUT,
             "-relcp_generate_columns and -relcp_generate_rows go with -relcp_generate chainmail");
  if (!recipe.columns) recipe.columns = 10;
  if (!recipe.rows) recipe.rows = 10;
  if (!lcp->generated) lcp->recipe = recipe;
  PetscFunctionReturn(PETSC_SUCCESS);
}
