/* The choice of a type, and the settings of the built-in ones. A study may switch the type and leave those in place. */
#include "component/component.h"
#include "bodies/bodies.h"
#include "relcp/impls/types.h"

PetscFunctionList relcp_types;

PetscErrorCode TypeSet(ReLCP lcp, ReLCPType type)
{
  PetscErrorCode (*create)(ReLCP);
  PetscBool same;

  PetscFunctionBegin;
  PetscCall(PetscObjectTypeCompare((PetscObject)lcp, type, &same));
  if (same) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PetscFunctionListFind(relcp_types, type, &create));
  PetscCheck(create, ReLCPComm(lcp), PETSC_ERR_ARG_UNKNOWN_TYPE, "'%s' is not a ReLCP type", type);
  PetscTryTypeMethod(lcp, destroy);
  *lcp->ops = (struct _ReLCPOps){0};
  lcp->data = NULL;
  lcp->bounds_overlap = lcp->unstabilised = false;
  PetscCall(PetscObjectChangeTypeName((PetscObject)lcp, type));
  PetscCall(create(lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static void *Solver(ReLCP lcp)
{
  return lcp;
}

static PetscErrorCode ReadType(Options o, const Setting *setting, void *state)
{
  ReLCP       lcp = state;
  const char *type;

  PetscFunctionBegin;
  PetscCall(OptionType(o, setting->option, setting->help, relcp_types, ((PetscObject)lcp)->type_name, &type));
  if (type) PetscCall(TypeSet(lcp, type));
  PetscTryTypeMethod(lcp, setfromoptions, o);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ReadStabilised(Options o, const Setting *setting, void *state)
{
  ReLCP     lcp = state;
  PetscBool stabilised = lcp->unstabilised ? PETSC_FALSE : PETSC_TRUE;

  PetscFunctionBegin;
  PetscCall(OptionBool(o, setting->option, setting->help, &stabilised));
  PetscCheck(stabilised || !lcp->bounds_overlap, ReLCPComm(lcp), PETSC_ERR_USER_INPUT,
             "-relcp_single_stabilised: false needs -relcp_type single");
  lcp->unstabilised = !stabilised;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ReadSphereCount(Options o, const Setting *setting, void *state)
{
  ReLCP    lcp = state;
  PetscInt count = lcp->bodies->proxies;

  PetscFunctionBegin;
  OptionDeclare(o, setting->option);
  if (!count) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(OptionInt(o, setting->option, setting->help, 1, MAX_PROXIES, &count));
  PetscCall(MultisphereSetCount(lcp, count));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static const Setting settings[] = {
    {"-relcp_type", "Type of recursion", .key = "Choices/type", .read = ReadType},
    {"-relcp_single_stabilised", "One LCP a step also corrects the errors that it finds",
     .key = "Settings/unstabilised", .read = ReadStabilised},
    {"-relcp_multisphere_count", "Spheres for each body", .key = "Settings/multisphere_count", .read = ReadSphereCount},
    {0}};

static PetscErrorCode Create(ReLCP lcp)
{
  return TypeSet(lcp, RELCPRECURSIVE);
}

static PetscErrorCode View(ReLCP lcp, PetscViewer viewer)
{
  PetscFunctionBegin;
  PetscTryTypeMethod(lcp, view, viewer);
  PetscFunctionReturn(PETSC_SUCCESS);
}

typedef struct {
  char name[NAME_SIZE];
  bool unstabilised;
  int  spheres;
} StoredType;

static const Datum name_data[] = {BYTES("type", StoredType, name), {0}};
static const Datum setting_data[] = {
    INTEGER("unstabilised", StoredType, unstabilised), INTEGER("multisphere_count", StoredType, spheres), {0}};

static PetscErrorCode Save(ReLCP lcp, Archive *archive)
{
  StoredType type = {.unstabilised = lcp->unstabilised, .spheres = lcp->bodies->proxies};

  PetscFunctionBegin;
  PetscCall(PetscStrncpy(type.name, ((PetscObject)lcp)->type_name, NAME_SIZE));
  PetscCall(ArchiveAddMembers(archive, "Choices", name_data, &type));
  PetscCall(ArchiveAddMembers(archive, "Settings", setting_data, &type));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode LoadSettings(ReLCP lcp, Archive *archive)
{
  StoredType type = {0};

  PetscFunctionBegin;
  PetscCall(ArchiveReadMembers(archive, "Choices", name_data, &type));
  PetscCall(ArchiveReadMembers(archive, "Settings", setting_data, &type));
  PetscCall(TypeSet(lcp, type.name));
  lcp->unstabilised = type.unstabilised;
  if (type.spheres) PetscCall(MultisphereSetCount(lcp, type.spheres));
  PetscFunctionReturn(PETSC_SUCCESS);
}

const Component type_component = {
    .state = Solver, .settings = settings, .create = Create, .view = View, .save = Save, .loadsettings = LoadSettings};
