/* The options of the mixtures that the generator and the inflow draw from, and the inflow's in the checkpoint. */
#include "bodies/swarm_archive.h"
#include "component/component.h"
#include "io/formats/tables.h"

static void *State(ReLCP lcp)
{
  return lcp->bodies;
}

static Mixture *MixtureOf(const Setting *setting, void *state)
{
  return &((Bodies *)state)
              ->mixtures[setting->storage == UNSTORED_START ? RELCP_SUPPLY_GENERATOR : RELCP_SUPPLY_INFLOW];
}

/* Each supply takes one of the options in a list, which have its own prefix. */
static PetscErrorCode RefuseTwo(Options o, const char *supply, const char *const names[])
{
  const char *first = NULL;

  PetscFunctionBegin;
  for (; *names; names++) {
    char      option[NAME_SIZE];
    PetscBool given;

    snprintf(option, sizeof(option), "-relcp_%s_%s", supply, *names);
    PetscCall(PetscOptionsHasName(o.object->options, o.object->prefix, option, &given));
    PetscCheck(!given || !first, PetscObjectComm(o.object), PETSC_ERR_USER_INPUT,
               "-relcp_%s_%s cannot be combined with %s", supply, first, option);
    if (given) first = *names;
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SetFromOptions(PETSC_UNUSED ReLCP lcp, Options o)
{
  static const char *const exclusive[][4] = {
      {"uniform", "lognormal", "sieve"}, {"mixture", "shape"}, {"mixture", "size"}, {"mixture", "parameters"}};

  PetscFunctionBegin;
  for (size_t k = 0; k < PETSC_STATIC_ARRAY_LENGTH(exclusive); k++) {
    PetscCall(RefuseTwo(o, "generate", exclusive[k]));
    PetscCall(RefuseTwo(o, "inflow", exclusive[k]));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ReadNumbers(Options o, const Setting *setting, void *state)
{
  const ReLCPSizeDistribution distribution =
      strstr(setting->option, "uniform") ? RELCP_SIZES_UNIFORM : RELCP_SIZES_LOGNORMAL;
  double    values[2] = {1, 1};
  PetscBool given;

  PetscFunctionBegin;
  PetscCall(OptionReals(o, setting->option, setting->help, 2, POSITIVE, values, &given));
  if (given)
    PetscCall(MixtureSetDistribution(PetscObjectComm(o.object), setting->option, distribution, 2, values, NULL,
                                     MixtureOf(setting, state)));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A restart has no use for the generator's files. */
static PetscErrorCode ReadTable(Options o, const Setting *setting, void *state)
{
  const char *path = NULL;

  PetscFunctionBegin;
  PetscCall(OptionText(o, setting->option, setting->help, &path));
  if (!path || (((ReLCP)o.object)->restart && setting->storage == UNSTORED_START)) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall((strstr(setting->option, "sieve") ? MixtureLoadSieves : MixtureLoadKinds)(PetscObjectComm(o.object), path,
                                                                                      MixtureOf(setting, state)));
  PetscFunctionReturn(PETSC_SUCCESS);
}

#define UNIFORM_HELP "Diameters that are uniform by number: smallest,largest"
#define LOGNORMAL_HELP "Diameters that are log-normal by number: median,geometric standard deviation"
#define SIEVE_HELP "Diameters from a CSV table with the columns diameter and passing"
#define MIXTURE_HELP "Kinds of bodies and their shares: a CSV table"

static const Setting settings[] = {
    {"-relcp_generate_uniform", UNIFORM_HELP, .storage = UNSTORED_START, .read = ReadNumbers},
    {"-relcp_generate_lognormal", LOGNORMAL_HELP, .storage = UNSTORED_START, .read = ReadNumbers},
    {"-relcp_generate_sieve", SIEVE_HELP, .storage = UNSTORED_START, .read = ReadTable},
    {"-relcp_generate_mixture", MIXTURE_HELP, .storage = UNSTORED_START, .read = ReadTable},
    {"-relcp_inflow_uniform", UNIFORM_HELP, .key = "InflowDiameters/value", .read = ReadNumbers},
    {"-relcp_inflow_lognormal", LOGNORMAL_HELP, .key = "InflowDiameters/value", .read = ReadNumbers},
    {"-relcp_inflow_sieve", SIEVE_HELP, .key = "InflowPassing/value", .read = ReadTable},
    {"-relcp_inflow_mixture", MIXTURE_HELP, .key = "InflowKinds/shape", .read = ReadTable},
    {.kind = SETTING_INTEGER, MEMBER(Bodies, mixtures[RELCP_SUPPLY_INFLOW].distribution), .key = "inflow_distribution"},
    {.kind = SETTING_FLAG, MEMBER(Bodies, mixtures[RELCP_SUPPLY_INFLOW].by_mass), .key = "inflow_shares_by_mass"},
    {.kind = SETTING_FLAG,
     MEMBER(Bodies, mixtures[RELCP_SUPPLY_INFLOW].has_materials),
     .key = "inflow_kinds_have_materials"},
    {0}};

static PetscErrorCode View(ReLCP lcp, PetscViewer viewer)
{
  static const char *const names[] = {"equal", "uniform", "log-normal", "graded"};
  const Mixture           *mixture = &lcp->bodies->mixtures[RELCP_SUPPLY_INFLOW];

  if (!MixtureIsSet(mixture)) return PETSC_SUCCESS;
  return PetscViewerASCIIPrintf(viewer, "inflow of %d kinds of bodies, with %s sizes\n",
                                PetscMax(mixture->kinds.count, 1), names[mixture->distribution]);
}

static PetscErrorCode Destroy(ReLCP lcp)
{
  for (int supply = 0; supply < SUPPLIES; supply++) MixtureFree(&lcp->bodies->mixtures[supply]);
  return PETSC_SUCCESS;
}

static PetscErrorCode Transfer(Mixture *mixture, Archive *archive)
{
  static const Datum value_data[] = {{"value", DATUM_REAL, 1, 0, sizeof(double)}, {0}};
  static const Datum kind_data[] = {INTEGER("shape", ReLCPBody, shape),
                                    REALS("size", ReLCPBody, size),
                                    REALS("parameters", ReLCPBody, shape_parameters),
                                    REALS("mass", ReLCPBody, mass),
                                    INTEGER("material", ReLCPBody, material),
                                    {0}};
  const Table        tables[] = {{"InflowDiameters", sizeof(double), value_data},
                                 {"InflowPassing", sizeof(double), value_data},
                                 {"InflowKinds", sizeof(ReLCPBody), kind_data},
                                 {"InflowShares", sizeof(double), value_data}};
  List              *lists[] = {&mixture->diameters.untyped, &mixture->passing.untyped, &mixture->kinds.untyped,
                                &mixture->shares.untyped};

  PetscFunctionBegin;
  for (size_t k = 0; k < PETSC_STATIC_ARRAY_LENGTH(tables); k++) {
    if (ArchiveIsWriting(archive)) PetscCall(ArchiveWriteOnce(archive, tables[k], lists[k]->count, lists[k]->items));
    else if (ArchiveHas(archive, tables[k])) PetscCall(ArchiveRead(archive, tables[k], READ_ALL, lists[k]));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Save(ReLCP lcp, Archive *archive)
{
  return Transfer(&lcp->bodies->mixtures[RELCP_SUPPLY_INFLOW], archive);
}

static PetscErrorCode LoadSettings(ReLCP lcp, Archive *archive)
{
  Mixture     *mixture = &lcp->bodies->mixtures[RELCP_SUPPLY_INFLOW];
  StoredShapes shapes;
  char         why[WHY_SIZE];

  PetscFunctionBegin;
  PetscCall(Transfer(mixture, archive));
  PetscCall(ArchiveReadShapes(archive, &shapes));
  ListForEach(kind, &mixture->kinds)
    PetscCheck(ShapeRenumber(&shapes, &kind->shape, why), ReLCPComm(lcp), PETSC_ERR_USER_INPUT,
               "-relcp_restart: %.600s: the inflow's %s", archive->path, why);
  PetscFunctionReturn(PETSC_SUCCESS);
}

const Component mixture_component = {
    .state = State,
    .settings = settings,
    .setfromoptions = SetFromOptions,
    .view = View,
    .destroy = Destroy,
    .save = Save,
    .loadsettings = LoadSettings,
};
