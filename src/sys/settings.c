/* Defaults, options and checks, from tables of settings. */
#include "sys/settings.h"

enum { MAX_REALS = 9, MAX_CHOICES = 16 }; /* of one setting: a tensor, and more than any enum has */

static int RealCount(const Setting *setting)
{
  return (int)(setting->size / sizeof(double));
}

static PetscInt HighestInteger(const Setting *setting)
{
  return setting->high > 0 ? (PetscInt)setting->high : PETSC_MAX_INT;
}

const Setting *SettingFind(const Setting table[], const char *option)
{
  SettingsForEach(setting, table)
    if (setting->option && !strcmp(setting->option, option)) return setting;
  return NULL;
}

void SettingsInitialize(const Setting table[], void *state)
{
  SettingsForEach(setting, table) {
    void *value = (char *)state + setting->offset;

    if (setting->initial == 0) continue;
    if (setting->kind != SETTING_REAL) StoreInteger((int64_t)setting->initial, setting->size, value);
    else
      for (int k = 0; k < RealCount(setting); k++) ((double *)value)[k] = setting->initial;
  }
}

PetscErrorCode SettingsFreeTexts(const Setting table[], void *state)
{
  PetscFunctionBegin;
  SettingsForEach(setting, table)
    if (setting->kind == SETTING_TEXT && setting->size)
      PetscCall(PetscFree(*(char **)((char *)state + setting->offset)));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckMayChange(SettingRef ref, bool changes)
{
  PetscFunctionBegin;
  PetscCheck(!changes || !ref.set_up || !ref.setting->fixed_at_setup, ref.comm, PETSC_ERR_ORDER,
             "%s cannot change after ReLCPSetUp()", ref.setting->option);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SettingCheckReals(SettingRef ref, const double values[])
{
  const Setting *s = ref.setting;

  PetscFunctionBegin;
  PetscCheck(values, PETSC_COMM_SELF, PETSC_ERR_ARG_NULL, "The values for %s are NULL", s->option);
  for (int k = 0; k < RealCount(s); k++) {
    const double value = values[k];

    PetscCall(CheckMayChange(ref, value != ((const double *)SettingValue(ref))[k]));
    if (value == 0 && s->zero_is_default) continue;
    PetscCheck(isfinite(value), ref.comm, PETSC_ERR_ARG_OUTOFRANGE, "%s: %.7g is not finite", s->option, value);
    PetscCheck(s->high == 0 || (value >= s->low && (s->below_high ? value < s->high : value <= s->high)), ref.comm,
               PETSC_ERR_ARG_OUTOFRANGE, "%s: %.7g is not from %.7g to %s%.7g", s->option, value, s->low,
               s->below_high ? "below " : "", s->high);
    PetscCheck(s->sign != POSITIVE || value > 0, ref.comm, PETSC_ERR_ARG_OUTOFRANGE, "%s: %.7g is not positive",
               s->option, value);
    PetscCheck(s->sign != NOT_NEGATIVE || value >= 0, ref.comm, PETSC_ERR_ARG_OUTOFRANGE, "%s: %.7g is negative",
               s->option, value);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static int ListChoices(const Setting *setting, const char *names[MAX_CHOICES + 1])
{
  int count = 0;

  while (count < MAX_CHOICES && (names[count] = setting->choice(count))) count++;
  names[count] = NULL;
  return count;
}

PetscErrorCode SettingCheckInteger(SettingRef ref, PetscInt64 value)
{
  const Setting  *s = ref.setting;
  const char     *names[MAX_CHOICES + 1];
  const long long low = (long long)s->low, high = s->kind == SETTING_CHOICE ? ListChoices(s, names) - 1
                                                  : s->kind == SETTING_FLAG ? 1
                                                                            : HighestInteger(s);

  PetscFunctionBegin;
  PetscCheck(value >= low && value <= high, ref.comm, PETSC_ERR_ARG_OUTOFRANGE, "%s: %lld is not from %lld to %lld",
             s->option, (long long)value, low, high);
  PetscCall(CheckMayChange(ref, value != SettingInteger(ref)));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SettingSetReals(SettingRef ref, const double values[])
{
  PetscFunctionBegin;
  PetscCall(SettingCheckReals(ref, values));
  PetscCall(PetscMemmove(SettingValue(ref), values, ref.setting->size));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SettingSetInteger(SettingRef ref, PetscInt64 value)
{
  PetscFunctionBegin;
  if (ref.setting->kind == SETTING_FLAG) value = value != 0;
  PetscCall(SettingCheckInteger(ref, value));
  StoreInteger(value, ref.setting->size, SettingValue(ref));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode TextReplace(char **string, const char *text)
{
  char *old = *string;

  PetscFunctionBegin;
  PetscCall(PetscStrallocpy(text && text[0] ? text : NULL, string));
  PetscCall(PetscFree(old));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SettingSetText(SettingRef ref, const char *text)
{
  char    **value = SettingValue(ref);
  PetscBool same;

  PetscFunctionBegin;
  PetscCheck(!text || text[0], ref.comm, PETSC_ERR_ARG_WRONG, "%s: the text is empty", ref.setting->option);
  PetscCall(PetscStrcmp(text, *value, &same));
  PetscCall(CheckMayChange(ref, !same));
  if (!same) PetscCall(TextReplace(value, text));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ReadInteger(Options o, SettingRef ref)
{
  const Setting *s = ref.setting;
  const char    *names[MAX_CHOICES + 1];
  PetscInt       value = (PetscInt)SettingInteger(ref);
  PetscBool      flag = value ? PETSC_TRUE : PETSC_FALSE;
  int            choice = (int)value;

  PetscFunctionBegin;
  if (s->kind == SETTING_FLAG) {
    PetscCall(OptionBool(o, s->option, s->help, &flag));
    value = flag;
  } else if (s->kind == SETTING_CHOICE) {
    ListChoices(s, names);
    PetscCall(OptionChoices(o, s->option, s->help, names, 1, &choice));
    value = choice;
  } else PetscCall(OptionInt(o, s->option, s->help, (PetscInt)s->low, HighestInteger(s), &value));
  if (value != SettingInteger(ref)) PetscCall(SettingSetInteger(ref, value));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ReadText(Options o, SettingRef ref)
{
  const char *text = *(char **)SettingValue(ref);

  PetscFunctionBegin;
  PetscCall(OptionText(o, ref.setting->option, ref.setting->help, &text));
  PetscCall(SettingSetText(ref, text));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SettingReadOption(Options o, SettingRef ref, PetscBool *given)
{
  const Setting *s = ref.setting;
  double         values[MAX_REALS];
  PetscBool      set;

  PetscFunctionBegin;
  if (given) PetscCall(PetscOptionsHasName(o.object->options, o.object->prefix, s->option, given));
  if (s->kind == SETTING_TEXT) PetscCall(ReadText(o, ref));
  else if (s->kind != SETTING_REAL) PetscCall(ReadInteger(o, ref));
  else {
    PetscCall(PetscMemcpy(values, SettingValue(ref), s->size));
    PetscCall(OptionReals(o, s->option, s->help, RealCount(s), s->sign, values, &set));
    if (set) PetscCall(SettingSetReals(ref, values));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SettingsReadOptions(Options o, const Setting table[], void *state, bool set_up)
{
  PetscFunctionBegin;
  SettingsForEach(setting, table) {
    if (setting->read) PetscCall(setting->read(o, setting, state));
    else if (setting->option)
      PetscCall(SettingReadOption(o, (SettingRef){PetscObjectComm(o.object), setting, state, set_up}, NULL));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}
