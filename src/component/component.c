/* The loops over the components that do more than call a hook. */
#include "component/component.h"
#include "sys/random.h"

PetscErrorCode ComponentsCreate(ReLCP lcp, const Component *const components[])
{
  PetscFunctionBegin;
  lcp->components = components;
  ComponentsForEach(component, lcp) {
    if (component->create) PetscCall(component->create(lcp));
    SettingsInitialize(component->settings, component->state(lcp));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ComponentsDestroy(ReLCP lcp)
{
  int count = 0;

  PetscFunctionBegin;
  while (lcp->components[count]) count++;
  while (count--) {
    const Component *component = lcp->components[count];

    PetscCall(SettingsFreeTexts(component->settings, component->state(lcp)));
    if (component->destroy) PetscCall(component->destroy(lcp));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ComponentsPoll(ReLCP lcp, Activity activity, bool *stop)
{
  PetscFunctionBegin;
  ComponentsCall(poll, lcp, &activity);
  *stop = lcp->reason == RELCP_DIVERGED_INTERRUPTED;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ComponentsFindSetting(ReLCP lcp, const char *option, SettingRef *ref)
{
  PetscFunctionBegin;
  CheckObject(lcp, RELCP_CLASSID);
  ComponentsForEach(component, lcp) {
    *ref = (SettingRef){ReLCPComm(lcp), SettingFind(component->settings, option), component->state(lcp), lcp->set_up};
    if (ref->setting) PetscFunctionReturn(PETSC_SUCCESS);
  }
  SETERRQ(ReLCPComm(lcp), PETSC_ERR_PLIB, "No component has the setting %s", option);
}

/* Saves or loads the settings that have plain keys. */
static PetscErrorCode TransferSettings(ReLCP lcp, const Component *component, Archive *archive)
{
  const char    *table = component->settings_table ? component->settings_table : "Settings";
  ListOf(Datum)  data = {0};
  PetscErrorCode error = PETSC_SUCCESS;

  PetscFunctionBegin;
  SettingsForEach(s, component->settings) {
    const bool real = s->kind == SETTING_REAL;

    if (s->key && !strchr(s->key, '/'))
      ListPush(&data, &(Datum){s->key, real ? DATUM_REAL : DATUM_INTEGER, real ? (int)(s->size / sizeof(double)) : 1,
                               s->offset, s->size});
  }
  ListPush(&data, &(Datum){0});
  PetscCall(ListCheck(&data.untyped));
  if (data.count > 1)
    error = ArchiveIsWriting(archive) ? ArchiveAddMembers(archive, table, data.items, component->state(lcp))
                                      : ArchiveReadMembers(archive, table, data.items, component->state(lcp));
  ListFree(&data.untyped);
  PetscCall(error);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ComponentsSave(ReLCP lcp, Archive *archive)
{
  PetscFunctionBegin;
  ComponentsForEach(component, lcp) {
    PetscCall(TransferSettings(lcp, component, archive));
    if (component->progress)
      PetscCall(ArchiveAddMembers(archive, "Progress", component->progress, component->state(lcp)));
    if (component->save) PetscCall(component->save(lcp, archive));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ComponentsLoadSettings(ReLCP lcp, Archive *archive)
{
  PetscFunctionBegin;
  ComponentsForEach(component, lcp) {
    PetscCall(TransferSettings(lcp, component, archive));
    if (component->loadsettings) PetscCall(component->loadsettings(lcp, archive));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ComponentsLoad(ReLCP lcp, Archive *archive, bool *same_scene)
{
  PetscFunctionBegin;
  *same_scene = true;
  ComponentsForEach(component, lcp) {
    if (component->progress)
      PetscCall(ArchiveReadMembers(archive, "Progress", component->progress, component->state(lcp)));
    if (component->load) PetscCall(component->load(lcp, archive, same_scene));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

uint64_t HashNumbers(int count, const double numbers[])
{
  uint64_t hash = 0, bits;

  for (int k = 0; k < count; k++) {
    memcpy(&bits, &numbers[k], sizeof(bits));
    hash = RandomKey(hash, bits);
  }
  return hash;
}
