/* The ReLCPImpact class: its life cycle, its types, its options and its application. */
#include "impact/impact.h"
#include "tao/taotypes.h"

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

/*MC
  RELCPIMPACTREFLECTIONS - Generalised reflections: each round reflects all violated rows together; the default type

  Options Database Keys:
+ -relcp_impact_type reflections - chooses it
- -relcp_impact_tao_type <type>  - the solver of each round's QP

  Level: intermediate

  Note:
  The result does not depend on the order of the rows, so a symmetric impact stays symmetric.

.seealso: `ReLCPImpactSetType()`, `ReLCPImpactApply()`, `RELCPIMPACTPAIRWISE`
M*/

/*MC
  RELCPIMPACTPAIRWISE - Pairwise propagation: reflects one violated row after the other

  Options Database Keys:
+ -relcp_impact_type pairwise          - chooses it
- -relcp_impact_pairwise_random <bool> - whether the order is random

  Level: intermediate

  Note:
  The result depends on the order of the rows, so a symmetric impact may lose its symmetry.

.seealso: `ReLCPImpactSetType()`, `ReLCPImpactPairwiseSetRandom()`, `RELCPIMPACTREFLECTIONS`
M*/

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

  Input Parameters:
+ name   - the name of the type
- create - creates an instance of the type

  Level: advanced

  Note:
  `create` fills in the operations that relcp/private/impactimpl.h declares.

.seealso: `ReLCPImpactSetType()`
@*/
PetscErrorCode ReLCPImpactRegister(const char name[], PetscErrorCode (*create)(ReLCPImpact))
{
  PetscFunctionBegin;
  CheckNotNull(name);
  CheckNotNull(create);
  PetscCall(ReLCPInitializePackage());
  PetscCall(PetscFunctionListAdd(&impact_types, name, create));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPImpactCreate - Creates an elastic impact operator of type `RELCPIMPACTREFLECTIONS`

  Collective

  Input Parameter:
. comm - the communicator

  Output Parameter:
. created - the new operator

  Level: advanced

.seealso: `ReLCPImpactApply()`, `ReLCPGetImpact()`
@*/
PetscErrorCode ReLCPImpactCreate(MPI_Comm comm, ReLCPImpact *created)
{
  ReLCPImpact impact;

  PetscFunctionBegin;
  CheckNotNull(created);
  PetscCall(ReLCPInitializePackage());
  PetscCall(ThreadsChoose(comm));
  PetscCall(PetscHeaderCreate(impact, RELCP_IMPACT_CLASSID, "ReLCPImpact", "Simultaneous impacts", "ReLCP", comm,
                              ReLCPImpactDestroy, ReLCPImpactView));
  impact->owner = (PetscObject)impact;
  SettingsInitialize(impact_settings, impact);
  impact->restitution = 1;
  PetscCall(PetscStrallocpy(TAOPROJCG, &impact->tao_type));
  PetscCall(ReLCPImpactSetType(impact, RELCPIMPACTREFLECTIONS));
  *created = impact;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPImpactDestroy - Destroys an impact operator

  Collective

  Input Parameter:
. destroyed - the address of the operator, which is cleared

  Level: advanced

.seealso: `ReLCPImpactCreate()`
@*/
PetscErrorCode ReLCPImpactDestroy(ReLCPImpact *destroyed)
{
  PetscFunctionBegin;
  CheckNotNull(destroyed);
  ReLCPImpact impact = *destroyed;

  if (!impact) PetscFunctionReturn(PETSC_SUCCESS);
  CheckObject(impact, RELCP_IMPACT_CLASSID);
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

  Input Parameters:
+ impact - the impact operator
- type   - the name of the type

  Options Database Key:
. -relcp_impact_type <type> - the type

  Level: advanced

.seealso: `ReLCPImpactGetType()`, `RELCPIMPACTREFLECTIONS`, `RELCPIMPACTPAIRWISE`
@*/
PetscErrorCode ReLCPImpactSetType(ReLCPImpact impact, ReLCPImpactType type)
{
  PetscErrorCode (*create)(ReLCPImpact);

  PetscFunctionBegin;
  CheckObject(impact, RELCP_IMPACT_CLASSID);
  CheckNotNull(type);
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

  Input Parameter:
. impact - the impact operator

  Output Parameter:
. type - the name of the type

  Level: advanced

.seealso: `ReLCPImpactSetType()`
@*/
PetscErrorCode ReLCPImpactGetType(ReLCPImpact impact, ReLCPImpactType *type)
{
  PetscFunctionBegin;
  CheckObject(impact, RELCP_IMPACT_CLASSID);
  CheckNotNull(type);
  *type = ((PetscObject)impact)->type_name;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPImpactSetOptionsPrefix - Sets the prefix of the options of an operator that is used alone

  Logically Collective

  Input Parameters:
+ impact - the impact operator
- prefix - the prefix, without the leading hyphen; or NULL for none

  Level: advanced

.seealso: `ReLCPImpactGetOptionsPrefix()`
@*/
PetscErrorCode ReLCPImpactSetOptionsPrefix(ReLCPImpact impact, const char prefix[])
{
  PetscFunctionBegin;
  CheckObject(impact, RELCP_IMPACT_CLASSID);
  PetscCall(PetscObjectSetOptionsPrefix((PetscObject)impact, prefix));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPImpactAppendOptionsPrefix - Appends to the prefix of the options of an operator that is used alone

  Logically Collective

  Input Parameters:
+ impact - the impact operator
- prefix - the prefix, without the leading hyphen; or NULL for none

  Level: advanced

.seealso: `ReLCPImpactSetOptionsPrefix()`
@*/
PetscErrorCode ReLCPImpactAppendOptionsPrefix(ReLCPImpact impact, const char prefix[])
{
  PetscFunctionBegin;
  CheckObject(impact, RELCP_IMPACT_CLASSID);
  PetscCall(PetscObjectAppendOptionsPrefix((PetscObject)impact, prefix));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPImpactGetOptionsPrefix - Gets the prefix of the operator's options, which for a solver's operator is the solver's

  Not Collective

  Input Parameter:
. impact - the impact operator

  Output Parameter:
. prefix - the prefix, or NULL

  Level: advanced

.seealso: `ReLCPImpactSetOptionsPrefix()`
@*/
PetscErrorCode ReLCPImpactGetOptionsPrefix(ReLCPImpact impact, const char *prefix[])
{
  PetscFunctionBegin;
  CheckObject(impact, RELCP_IMPACT_CLASSID);
  CheckNotNull(prefix);
  PetscCall(PetscObjectGetOptionsPrefix(impact->owner, prefix));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPImpactSetFromOptions - Reads `-relcp_restitution`, `-relcp_seed` and the `-relcp_impact_` options

  Collective

  Input Parameter:
. impact - the impact operator

  Level: advanced

  Note:
  `ReLCPSetFromOptions()` does this for a solver's own operator.

.seealso: `ReLCPImpactSetOptionsPrefix()`
@*/
PetscErrorCode ReLCPImpactSetFromOptions(ReLCPImpact impact)
{
  PetscFunctionBegin;
  CheckObject(impact, RELCP_IMPACT_CLASSID);
  OptionNames known = {0};
  Options     o = {.object = impact->owner, .known = &known};

  PetscObjectOptionsBegin(impact->owner);
  o.items = PetscOptionsObject;
  PetscCall(SettingsReadOptions(o, impact_settings, impact, false));
  PetscCall(OptionInt(o, "-relcp_seed", "Seed of the random order", 0, PETSC_MAX_INT, &impact->seed));
  PetscOptionsEnd();
  PetscCall(ImpactReadTaoOptions(impact));
  PetscCall(OptionsRefuseUnknown(impact->owner, "relcp_impact_", &known));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPImpactView - Describes the operator on an ASCII viewer, or on standard output if that is NULL

  Collective

  Input Parameters:
+ impact - the impact operator
- viewer - the viewer, or NULL for standard output

  Level: advanced

  Note:
  It writes nothing to a viewer of another type than ASCII.

.seealso: `ReLCPImpactViewFromOptions()`
@*/
PetscErrorCode ReLCPImpactView(ReLCPImpact impact, PetscViewer viewer)
{
  PetscBool ascii;

  PetscFunctionBegin;
  CheckObject(impact, RELCP_IMPACT_CLASSID);
  if (!viewer) PetscCall(PetscViewerASCIIGetStdout(CommOf(impact), &viewer));
  CheckObject(viewer, PETSC_VIEWER_CLASSID);
  PetscCall(PetscObjectTypeCompare((PetscObject)viewer, PETSCVIEWERASCII, &ascii));
  if (!ascii) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(
      PetscViewerASCIIPrintf(viewer, "restitution %.7g, impact type %s%s, tolerance %.7g, solver %s, equalities %s\n",
                             impact->restitution, ((PetscObject)impact)->type_name, impact->random ? " at random" : "",
                             impact->tolerance, impact->tao_type, impact->detect ? "detected" : "not detected"));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPImpactViewFromOptions - Views the impact operator if an option asks for it

  Collective

  Input Parameters:
+ impact - the impact operator
. object - gives the options prefix; or NULL for the viewed object's own
- name   - the option, such as "-my_view"

  Level: advanced

.seealso: `ReLCPImpactView()`
@*/
PetscErrorCode ReLCPImpactViewFromOptions(ReLCPImpact impact, PetscObject object, const char name[])
{
  PetscFunctionBegin;
  CheckObject(impact, RELCP_IMPACT_CLASSID);
  CheckNotNull(name);
  const PetscObject self = (PetscObject)impact;
  PetscOptions      own = self->options;

  /* A solver's operator reads the solver's database, but PETSc looks in that of the object that it views. */
  self->options = impact->owner->options;
  const PetscErrorCode error = PetscObjectViewFromOptions(self, object ? object : impact->owner, name);

  self->options = own;
  PetscCall(error);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPImpactApply - Resolves an impact, so that N'v >= 0

  Collective

  Input Parameters:
+ impact       - the impact operator
. normals      - N, with a column for each contact; any Mat that `MatConvert()` can turn into AIJ
- inverse_mass - symmetric and positive semidefinite, or NULL for unit masses

  Input/Output Parameter:
. velocity - v, which gains inverse_mass N impulses

  Output Parameter:
. impulses - optional: one for each column, and none negative

  Level: advanced

  Note:
  An impact that does not end raises `PETSC_ERR_NOT_CONVERGED`, and leaves the velocity as it was.

.seealso: `ReLCPImpactGetStatistics()`
@*/
PetscErrorCode ReLCPImpactApply(ReLCPImpact impact, Mat normals, Mat inverse_mass, Vec velocity, Vec impulses)
{
  char     message[MESSAGE_SIZE] = "";
  PetscInt unknowns, contacts, first, sizes[4];
  Vec      own = NULL;

  PetscFunctionBegin;
  CheckObject(impact, RELCP_IMPACT_CLASSID);
  CheckObject(normals, MAT_CLASSID);
  CheckObject(velocity, VEC_CLASSID);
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
  ReLCPImpactGetStatistics - Gets a pointer to the statistics of the last impact, which the operator keeps up to date

  Not Collective

  Input Parameter:
. impact - the impact operator

  Output Parameter:
. statistics - the statistics, borrowed

  Level: advanced

.seealso: `ReLCPImpactApply()`
@*/
PetscErrorCode ReLCPImpactGetStatistics(ReLCPImpact impact, const ReLCPImpactStatistics **statistics)
{
  PetscFunctionBegin;
  CheckObject(impact, RELCP_IMPACT_CLASSID);
  CheckNotNull(statistics);
  *statistics = &impact->statistics;
  PetscFunctionReturn(PETSC_SUCCESS);
}
