/* Every setting of every component has its place in a checkpoint, or a reason not to. */
#include "../support/harness.h"
#include "relcp/checkpoint/checkpoint.h"

static const char *const path = "unit_settings.h5";

static PetscErrorCode CreateTwoSpheres(MPI_Comm comm, const char *options, ReLCP *lcp)
{
  PetscFunctionBeginUser;
  PetscCall(CreateScene(comm, options, 2, (ReLCPBody[]){Sphere(0, 0, 0, 0), Sphere(1, 2, 0, 0)}, lcp));
  PetscCall(ReLCPSetUp(*lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Remove(MPI_Comm comm)
{
  PetscFunctionBeginUser;
  PetscCallMPI(MPI_Barrier(comm));
  remove(path);
  PetscCallMPI(MPI_Barrier(comm));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TestSettingHasKeyOrReasonForNone(MPI_Comm comm)
{
  ReLCP lcp;

  PetscFunctionBeginUser;
  PetscCall(ReLCPCreate(comm, &lcp));
  ComponentsForEach(component, lcp) {
    SettingsForEach(setting, component->settings) {
      PetscCheck((setting->key != NULL) == (setting->storage == STORED), comm, PETSC_ERR_PLIB,
                 "%s needs either a checkpoint key or a reason for having none", setting->option);
      Expect(setting->storage != UNSTORED_PATH || setting->kind == SETTING_TEXT || setting->read);
    }
  }
  PetscCall(ReLCPDestroy(&lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static bool HasPlainKey(const Setting *setting)
{
  return setting->key && !strchr(setting->key, '/');
}

/* Gives a setting a value that is not its default, and that no other number has. */
static void Scramble(SettingRef ref, int *serial)
{
  const SettingKind kind = ref.setting->kind;

  if (kind == SETTING_REAL)
    for (size_t k = 0; k < ref.setting->size / sizeof(double); k++)
      ((double *)SettingValue(ref))[k] = ++*serial / 1024.;
  else
    StoreInteger(kind == SETTING_INTEGER ? 100 + ++*serial : !SettingInteger(ref), ref.setting->size,
                 SettingValue(ref));
}

static PetscErrorCode TestEveryPlainKeyComesBack(MPI_Comm comm)
{
  ReLCP saved, restarted;
  int   serial = 0, compared = 0;

  PetscFunctionBeginUser;
  PetscCall(CreateTwoSpheres(comm, "", &saved));
  ComponentsForEach(component, saved)
    SettingsForEach(setting, component->settings)
      if (HasPlainKey(setting)) Scramble((SettingRef){comm, setting, component->state(saved), false}, &serial);
  PetscCall(CheckpointSave(saved, path));
  PetscCall(ReLCPCreate(comm, &restarted));
  PetscCall(ReLCPSetRestart(restarted, path));
  ComponentsForEach(component, saved) {
    SettingsForEach(setting, component->settings) {
      const char *before = component->state(saved), *after = component->state(restarted);

      if (!HasPlainKey(setting)) continue;
      PetscCheck(!memcmp(before + setting->offset, after + setting->offset, setting->size), comm, PETSC_ERR_PLIB,
                 "The setting '%s' did not come back from the checkpoint", setting->key);
      compared++;
    }
  }
  Expect(compared > 0);
  PetscCall(ReLCPDestroy(&saved));
  PetscCall(ReLCPDestroy(&restarted));
  PetscCall(Remove(comm));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Whether the file has the table and the member of a key "Table/member". */
static bool FileHasKey(hid_t file, const char *key)
{
  const char *member = strchr(key, '/') + 1;
  char        table[64];
  bool        found = false;

  snprintf(table, sizeof(table), "/Checkpoint/%.*s", (int)(member - 1 - key), key);
  if (!H5Has(file, table)) return false;
  const hid_t dataset = H5Dopen2(file, table, H5P_DEFAULT), type = H5Dget_type(dataset);

  for (int k = 0; k < H5Tget_nmembers(type); k++) {
    char *name = H5Tget_member_name(type, (unsigned)k);

    found = found || !strcmp(name, member);
    H5free_memory(name);
  }
  H5Tclose(type), H5Dclose(dataset);
  return found;
}

/* The components save these with code of their own. */
static PetscErrorCode TestEveryOtherKeyIsInTheFile(MPI_Comm comm)
{
  ReLCP lcp;

  PetscFunctionBeginUser;
  PetscCall(CreateTwoSpheres(comm, "-relcp_friction_pairs 0,1,0.5", &lcp));
  PetscCall(CheckpointSave(lcp, path));
  const hid_t file = H5OpenToRead(path);

  Expect(!FileHasKey(file, "Settings/no_such_member"));
  ComponentsForEach(component, lcp)
    SettingsForEach(setting, component->settings)
      PetscCheck(!setting->key || HasPlainKey(setting) || FileHasKey(file, setting->key), PETSC_COMM_SELF,
                 PETSC_ERR_PLIB, "The checkpoint lacks %s, the key of %s", setting->key, setting->option);
  H5Fclose(file);
  PetscCall(ReLCPDestroy(&lcp));
  PetscCall(Remove(comm));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* An option that a hook read by itself would escape the tests above. Those of inner solvers are stored as text. */
static PetscErrorCode TestEveryOptionIsASetting(MPI_Comm comm)
{
  OptionNames known = {0};
  ReLCP       lcp;

  PetscFunctionBeginUser;
  PetscCall(CreateScene(comm, "", 0, NULL, &lcp));
  Options o = {.object = (PetscObject)lcp, .known = &known};

  PetscObjectOptionsBegin((PetscObject)lcp);
  o.items = PetscOptionsObject;
  ComponentsForEach(component, lcp)
    PetscCall(SettingsReadOptions(o, component->settings, component->state(lcp), false));
  PetscOptionsEnd();
  o.items = NULL;
  ComponentsCall(setfromoptions, lcp, o);
  Expect(known.count > 0 && known.count < MAX_OPTIONS);
  for (int k = 0; k < known.count; k++)
    if (!OptionOfInnerSolver(known.names[k] + 1))
      PetscCall(ComponentsFindSetting(lcp, known.names[k], &(SettingRef){0}));
  PetscCall(ReLCPDestroy(&lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

const Test tests[] = {TEST(TestSettingHasKeyOrReasonForNone),
                      TEST(TestEveryPlainKeyComesBack),
                      TEST(TestEveryOtherKeyIsInTheFile),
                      TEST(TestEveryOptionIsASetting),
                      {0}};
