/* The ReLCPImpact class: its life, its settings and its options. */
#include <relcp/private/impactimpl.h>
#include <relcp/private/taotypes.h>

PetscClassId      RELCP_IMPACT_CLASSID;
PetscFunctionList impact_types;

static MPI_Comm CommOf(ReLCPImpact impact)
{
  return PetscObjectComm((PetscObject)impact);
}

static PetscErrorCode FinalizePackage(void)
{
  return PetscFunctionListDestroy(&impact_types);
}

PetscErrorCode ImpactInitializePackage(void)
{
  PetscFunctionBegin;
  PetscCall(PetscClassIdRegister("ReLCPImpact", &RELCP_IMPACT_CLASSID));
  PetscCall(ReLCPImpactRegister(RELCPIMPACTREFLECTIONS, ReLCPImpactCreate_Reflections));
  PetscCall(ReLCPImpactRegister(RELCPIMPACTPAIRWISE, ReLCPImpactCreate_Pairwise));
  PetscCall(PetscRegisterFinalize(FinalizePackage));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPImpactRegister - Adds a type that `ReLCPImpactSetType()` and `-relcp_impact_type` can choose

  Not Collective

  `create` fills in the operations that relcp/private/impactimpl.h declares.
@*/
PetscErrorCode ReLCPImpactRegister(const char name[], PetscErrorCode (*create)(ReLCPImpact))
{
  PetscFunctionBegin;
  PetscCall(ReLCPInitializePackage());
  PetscCall(PetscFunctionListAdd(&impact_types, name, create));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPImpactCreate - Creates an elastic impact operator of type `RELCPIMPACTREFLECTIONS`

  Collective

.seealso: `ReLCPImpactApply()`, `ReLCPGetImpact()`
@*/
PetscErrorCode ReLCPImpactCreate(MPI_Comm comm, ReLCPImpact *created)
{
  ReLCPImpact impact;

  PetscFunctionBegin;
  PetscAssertPointer(created, 2);
  PetscCall(ReLCPInitializePackage());
  PetscCall(ThreadsChoose(comm));
  PetscCall(PetscHeaderCreate(impact, RELCP_IMPACT_CLASSID, "ReLCPImpact", "Simultaneous impacts", "ReLCP", comm,
                              ReLCPImpactDestroy, ReLCPImpactView));
  impact->owner = (PetscObject)impact;
  impact->restitution = 1;
  impact->tolerance = 1e-8;
  impact->angle = 1e-4;
  impact->detect = PETSC_TRUE;
  PetscCall(PetscStrallocpy(TAOPROJCG, &impact->tao_type));
  PetscCall(ReLCPImpactSetType(impact, RELCPIMPACTREFLECTIONS));
  *created = impact;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPImpactDestroy - Destroys an impact operator

  Collective
@*/
PetscErrorCode ReLCPImpactDestroy(ReLCPImpact *destroyed)
{
  ReLCPImpact impact = *destroyed;

  PetscFunctionBegin;
  if (!impact) PetscFunctionReturn(PETSC_SUCCESS);
  PetscValidHeaderSpecific(impact, RELCP_IMPACT_CLASSID, 1);
  *destroyed = NULL;
  if (--((PetscObject)impact)->refct > 0) PetscFunctionReturn(PETSC_SUCCESS);
  PetscTryTypeMethod(impact, destroy);
  PetscCall(PetscFree(impact->tao_type));
  PetscCall(PetscHeaderDestroy(&impact));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPImpactSetType - Chooses `RELCPIMPACTREFLECTIONS`, `RELCPIMPACTPAIRWISE` or a registered type

  Logically Collective

  Options Database Key:
. -relcp_impact_type <type> - the type
@*/
PetscErrorCode ReLCPImpactSetType(ReLCPImpact impact, ReLCPImpactType type)
{
  PetscErrorCode (*create)(ReLCPImpact);

  PetscFunctionBegin;
  PetscValidHeaderSpecific(impact, RELCP_IMPACT_CLASSID, 1);
  PetscCall(PetscFunctionListFind(impact_types, type, &create));
  PetscCheck(create, CommOf(impact), PETSC_ERR_ARG_UNKNOWN_TYPE, "'%s' is not a ReLCPImpact type", type);
  PetscTryTypeMethod(impact, destroy);
  *impact->ops = (struct _ReLCPImpactOps){0};
  impact->data = NULL;
  if (type != ((PetscObject)impact)->type_name) PetscCall(PetscObjectChangeTypeName((PetscObject)impact, type));
  PetscCall(create(impact));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPImpactGetType - Gets the name of the type

  Not Collective
@*/
PetscErrorCode ReLCPImpactGetType(ReLCPImpact impact, ReLCPImpactType *type)
{
  PetscFunctionBegin;
  PetscValidHeaderSpecific(impact, RELCP_IMPACT_CLASSID, 1);
  *type = ((PetscObject)impact)->type_name;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPImpactSetRestitution - Sets the share of the elastic velocity in the result; the rest is the inelastic one

  Logically Collective

  Options Database Key:
. -relcp_restitution <e> - from 0 to 1; the default is 1 for an operator alone, and 0 in a solver
@*/
PetscErrorCode ReLCPImpactSetRestitution(ReLCPImpact impact, PetscReal restitution)
{
  PetscFunctionBegin;
  PetscValidHeaderSpecific(impact, RELCP_IMPACT_CLASSID, 1);
  PetscCheck(restitution >= 0 && restitution <= 1, CommOf(impact), PETSC_ERR_ARG_OUTOFRANGE,
             "-relcp_restitution: %.7g is not from 0 to 1", restitution);
  impact->restitution = restitution;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPImpactSetTolerances - Sets when an impact has ended, and when it has failed to

  Logically Collective

  Input Parameters:
+ tol        - the approach that a row may keep, as a share of the largest speed of any row in its group
- max_rounds - 0 means 10 million, or 10,000 without the detection of equalities

  Options Database Keys:
+ -relcp_impact_tol <tol>  - from 1e-11 to 0.1; the default is 1e-8
- -relcp_impact_max_it <n> - the default is 0
@*/
PetscErrorCode ReLCPImpactSetTolerances(ReLCPImpact impact, PetscReal tol, PetscInt max_rounds)
{
  PetscFunctionBegin;
  PetscValidHeaderSpecific(impact, RELCP_IMPACT_CLASSID, 1);
  PetscCheck(tol >= 1e-11 && tol <= 0.1, CommOf(impact), PETSC_ERR_ARG_OUTOFRANGE,
             "-relcp_impact_tol: %.7g is not from 1e-11 to 0.1", tol);
  PetscCheck(max_rounds >= 0, CommOf(impact), PETSC_ERR_ARG_OUTOFRANGE,
             "-relcp_impact_max_it: %" PetscInt_FMT " is negative", max_rounds);
  impact->tolerance = tol;
  impact->max_rounds = max_rounds;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPImpactSetDetection - Sets whether to find hidden equalities, without which wedged bodies bounce for ever

  Logically Collective

  Input Parameter:
. angle - a wedge below this angle, in radians, counts as an equality; a wider one takes about pi / angle rounds

  Options Database Keys:
+ -relcp_impact_detect_equalities <bool> - the default is true
- -relcp_impact_equality_angle <angle>   - from 3e-5 to 0.1; the default is 1e-4
@*/
PetscErrorCode ReLCPImpactSetDetection(ReLCPImpact impact, PetscBool detect, PetscReal angle)
{
  PetscFunctionBegin;
  PetscValidHeaderSpecific(impact, RELCP_IMPACT_CLASSID, 1);
  PetscCheck(angle >= 3e-5 && angle <= 0.1, CommOf(impact), PETSC_ERR_ARG_OUTOFRANGE,
             "-relcp_impact_equality_angle: %.7g is not from 3e-5 to 0.1", angle);
  impact->detect = detect;
  impact->angle = angle;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPImpactPairwiseSetRandom - Sets whether `RELCPIMPACTPAIRWISE` takes the rows at random instead of in order

  Logically Collective

  Options Database Keys:
+ -relcp_impact_pairwise_random <bool> - the default is false
- -relcp_seed <seed>                   - the seed

  Other types ignore the call.
@*/
PetscErrorCode ReLCPImpactPairwiseSetRandom(ReLCPImpact impact, PetscBool random, PetscInt seed)
{
  PetscFunctionBegin;
  PetscValidHeaderSpecific(impact, RELCP_IMPACT_CLASSID, 1);
  impact->random = random;
  impact->seed = seed;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPImpactSetOptionsPrefix - Sets the prefix of the options of an operator that is used alone

  Logically Collective
@*/
PetscErrorCode ReLCPImpactSetOptionsPrefix(ReLCPImpact impact, const char prefix[])
{
  PetscFunctionBegin;
  PetscValidHeaderSpecific(impact, RELCP_IMPACT_CLASSID, 1);
  PetscCall(PetscObjectSetOptionsPrefix((PetscObject)impact, prefix));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ImpactReadOptions(ReLCPImpact impact, Options o)
{
  double restitution = impact->restitution, tolerance = impact->tolerance, angle = impact->angle;
  char  *type = NULL;

  PetscFunctionBegin;
  PetscCall(OptionReals(o, "-relcp_restitution", "From 0, inelastic, to 1, elastic", 1, ANY_SIGN, &restitution, NULL));
  PetscCall(ReLCPImpactSetRestitution(impact, restitution));
  PetscCall(
      OptionType(o, "-relcp_impact_type", "Impact operator", impact_types, ((PetscObject)impact)->type_name, &type));
  if (type) PetscCall(ReLCPImpactSetType(impact, type));
  PetscCall(PetscFree(type));
  PetscCall(OptionBool(o, "-relcp_impact_pairwise_random", "Take pairwise impacts in random order", &impact->random));
  PetscCall(OptionInt(o, "-relcp_impact_max_it", "Most rounds of one impact; 0 chooses", 0, PETSC_MAX_INT,
                      &impact->max_rounds));
  PetscCall(OptionReals(o, "-relcp_impact_tol", "Relative approach that may stay", 1, POSITIVE, &tolerance, NULL));
  PetscCall(ReLCPImpactSetTolerances(impact, tolerance, impact->max_rounds));
  PetscCall(OptionBool(o, "-relcp_impact_detect_equalities", "Find wedged contacts", &impact->detect));
  PetscCall(OptionReals(o, "-relcp_impact_equality_angle", "Narrower wedges do not bounce", 1, POSITIVE, &angle, NULL));
  PetscCall(ReLCPImpactSetDetection(impact, impact->detect, angle));
  PetscCall(TaoInitializePackage());
  PetscCall(OptionType(o, "-relcp_impact_tao_type", "Solver of impacts", TaoList, impact->tao_type, &impact->tao_type));
  PetscCall(TaoTypeCheckBounded(CommOf(impact), "-relcp_impact_tao_type", impact->tao_type));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPImpactSetFromOptions - Reads `-relcp_restitution`, `-relcp_seed` and the `-relcp_impact_` options

  Collective

  `ReLCPSetFromOptions()` does this for a solver's own operator.
@*/
PetscErrorCode ReLCPImpactSetFromOptions(ReLCPImpact impact)
{
  PetscFunctionBegin;
  PetscValidHeaderSpecific(impact, RELCP_IMPACT_CLASSID, 1);
  Options o = {.object = impact->owner, .known = &impact->option_names};

  PetscObjectOptionsBegin(impact->owner);
  o.items = PetscOptionsObject;
  PetscCall(ImpactReadOptions(impact, o));
  PetscCall(OptionInt(o, "-relcp_seed", "Seed of the random order", 0, PETSC_MAX_INT, &impact->seed));
  PetscOptionsEnd();
  PetscCall(ImpactReadTaoOptions(impact));
  PetscCall(OptionsRefuseUnknown(impact->owner, "relcp_impact_", &impact->option_names));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPImpactView - Describes the operator on an ASCII viewer, or on standard output if that is NULL

  Collective
@*/
PetscErrorCode ReLCPImpactView(ReLCPImpact impact, PetscViewer viewer)
{
  PetscFunctionBegin;
  PetscValidHeaderSpecific(impact, RELCP_IMPACT_CLASSID, 1);
  if (!viewer) PetscCall(PetscViewerASCIIGetStdout(CommOf(impact), &viewer));
  PetscCall(
      PetscViewerASCIIPrintf(viewer, "restitution %.7g, impact type %s%s, tolerance %.7g, solver %s, equalities %s\n",
                             impact->restitution, ((PetscObject)impact)->type_name, impact->random ? " at random" : "",
                             impact->tolerance, impact->tao_type, impact->detect ? "detected" : "not detected"));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPImpactApply - Resolves an impact, so that N'v >= 0

  Collective

  Input Parameters:
+ normals      - N, with a column for each contact; any Mat that `MatConvert()` can turn into AIJ
- inverse_mass - symmetric and positive semidefinite, or NULL for unit masses

  Input/Output Parameter:
. velocity - v, which gains inverse_mass N impulses

  Output Parameter:
. impulses - optional: one for each column, and none negative

  An impact that does not end raises `PETSC_ERR_NOT_CONVERGED`, and leaves the velocity as it was.

.seealso: `ReLCPImpactGetStatistics()`
@*/
PetscErrorCode ReLCPImpactApply(ReLCPImpact impact, Mat normals, Mat inverse_mass, Vec velocity, Vec impulses)
{
  char     message[MESSAGE_SIZE] = "";
  PetscInt unknowns, contacts, first, sizes[4];
  Vec      own = NULL;

  PetscFunctionBegin;
  PetscValidHeaderSpecific(impact, RELCP_IMPACT_CLASSID, 1);
  PetscCall(MatGetLocalSize(normals, &unknowns, &contacts));
  PetscCall(MatGetOwnershipRangeColumn(normals, &first, NULL));
  PetscCall(VecGetLocalSize(velocity, &sizes[0]));
  sizes[1] = sizes[2] = unknowns, sizes[3] = contacts;
  if (inverse_mass) PetscCall(MatGetLocalSize(inverse_mass, &sizes[1], &sizes[2]));
  if (impulses) PetscCall(VecGetLocalSize(impulses, &sizes[3]));
  if (sizes[0] != unknowns || sizes[1] != unknowns || sizes[2] != unknowns || sizes[3] != contacts)
    snprintf(message, sizeof(message),
             "Local sizes differ: the normals are %" PetscInt_FMT " x %" PetscInt_FMT
             ", the velocity has %" PetscInt_FMT " entries, the inverse mass is %" PetscInt_FMT " x %" PetscInt_FMT
             ", and there are %" PetscInt_FMT " impulses",
             unknowns, contacts, sizes[0], sizes[1], sizes[2], sizes[3]);
  PetscCall(MessageRaise(CommOf(impact), PETSC_ERR_ARG_SIZ, message));
  if (!impulses) PetscCall(MatCreateVecs(normals, &own, NULL));
  PetscCall(ImpactResolve(impact,
                          &(ImpactProblem){.normals = normals, .inverse_mass = inverse_mass, .velocity = velocity},
                          impulses ? impulses : own));
  PetscCall(VecDestroy(&own));
  if (impact->culprit >= 0)
    snprintf(message, sizeof(message), "The impact at column %" PetscInt_FMT " %s", first + impact->culprit,
             impact->failure);
  PetscCall(MessageRaise(CommOf(impact), PETSC_ERR_NOT_CONVERGED, message));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPImpactGetStatistics - Gets a pointer to the figures of the last impact, which the operator keeps up to date

  Not Collective
@*/
PetscErrorCode ReLCPImpactGetStatistics(ReLCPImpact impact, const ReLCPImpactStatistics **statistics)
{
  PetscFunctionBegin;
  PetscValidHeaderSpecific(impact, RELCP_IMPACT_CLASSID, 1);
  *statistics = &impact->statistics;
  PetscFunctionReturn(PETSC_SUCCESS);
}
