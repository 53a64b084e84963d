/* What the setters and getters share. */
#include "relcp/interface/access.h"

PetscErrorCode SetReals(ReLCP lcp, const char *option, const double values[])
{
  SettingRef ref;

  PetscFunctionBegin;
  PetscCall(ComponentsFindSetting(lcp, option, &ref));
  PetscCall(SettingSetReals(ref, values));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SetInteger(ReLCP lcp, const char *option, PetscInt64 value)
{
  SettingRef ref;

  PetscFunctionBegin;
  PetscCall(ComponentsFindSetting(lcp, option, &ref));
  PetscCall(SettingSetInteger(ref, value));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SetText(ReLCP lcp, const char *option, const char *text)
{
  SettingRef ref;

  PetscFunctionBegin;
  PetscCall(ComponentsFindSetting(lcp, option, &ref));
  PetscCall(SettingSetText(ref, text));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode CheckReals(ReLCP lcp, const char *option, const double values[])
{
  SettingRef ref;

  PetscFunctionBegin;
  PetscCall(ComponentsFindSetting(lcp, option, &ref));
  PetscCall(SettingCheckReals(ref, values));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode CheckInteger(ReLCP lcp, const char *option, PetscInt64 value)
{
  SettingRef ref;

  PetscFunctionBegin;
  PetscCall(ComponentsFindSetting(lcp, option, &ref));
  PetscCall(SettingCheckInteger(ref, value));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GetSettingOfSize(ReLCP lcp, const char *option, void *result, size_t size, bool needed)
{
  SettingRef ref;

  PetscFunctionBegin;
  PetscCall(ComponentsFindSetting(lcp, option, &ref));
  PetscCheck(result || !needed, PETSC_COMM_SELF, PETSC_ERR_ARG_NULL, "The place for the value of %s is NULL", option);
  if (!result) PetscFunctionReturn(PETSC_SUCCESS);
  if (ref.setting->kind == SETTING_REAL || ref.setting->kind == SETTING_TEXT)
    PetscCall(PetscMemcpy(result, SettingValue(ref), ref.setting->size));
  else StoreInteger(SettingInteger(ref), size, result);
  PetscFunctionReturn(PETSC_SUCCESS);
}
