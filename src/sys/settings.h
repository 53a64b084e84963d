/* A setting is one row of a table. The row gives its option, its default, the check that the option and the setter
   share, and its name in a checkpoint. */
#ifndef RELCP_SYS_SETTINGS_H
#define RELCP_SYS_SETTINGS_H

#include "sys/options.h"

typedef enum {
  SETTING_REAL,    /* one double, or an array of them */
  SETTING_INTEGER, /* a signed integer of any width */
  SETTING_FLAG,    /* a bool or a PetscBool */
  SETTING_CHOICE,  /* an enum */
  SETTING_TEXT     /* a string from PetscStrallocpy(), or NULL */
} SettingKind;

/* Why a setting has no place in a checkpoint. */
typedef enum {
  STORED,
  UNSTORED_PATH,     /* a restart names its own files */
  UNSTORED_PRINTING, /* it changes only what is printed */
  UNSTORED_START,    /* it describes the first scene, which the checkpoint replaces */
  UNSTORED_JOB       /* it is a permission or a limit of one job */
} Storage;

typedef struct Setting Setting;
struct Setting {
  const char *option; /* NULL for a value that is only stored. A row with no option and no key ends a table. */
  const char *help;
  SettingKind kind;
  Storage     storage;
  size_t      offset, size; /* within the state of its owner; see MEMBER() */
  double      initial;

  /* A plain key is a member of the owner's table of settings. "Table/member" is saved by the owner's own code. */
  const char *key;

  /* What it may be. A real is always finite. */
  double low, high; /* both included; a high of 0 is no limit above, and for a real none below either */
  Sign   sign;
  bool   below_high;                /* high itself is not allowed */
  bool   zero_is_default;           /* a call may pass 0 whatever the range, to ask for the default */
  bool   fixed_at_setup;            /* it cannot change afterwards */
  const char *(*choice)(int value); /* the name of each value from 0 on, and then NULL */

  /* Optional: takes the place of SettingReadOption(), which it may call. */
  PetscErrorCode (*read)(Options o, const Setting *setting, void *state);
};

#define MEMBER(type, member) .offset = offsetof(type, member), .size = sizeof(((type *)0)->member)
#define ANY_INTEGER .low = INT_MIN + 1, .high = INT_MAX

#define SettingsForEach(setting, table)                                                                                \
  for (const Setting *(setting) = (table); (setting) && ((setting)->option || (setting)->key); (setting)++)

/* A setting of one object. */
typedef struct {
  MPI_Comm       comm;
  const Setting *setting;
  void          *state;
  bool           set_up;
} SettingRef;

const Setting *SettingFind(const Setting table[], const char *option); /* or NULL */
void           SettingsInitialize(const Setting table[], void *state);
PetscErrorCode SettingsFreeTexts(const Setting table[], void *state);

/* Each leaves the value alone unless the option is given. `given` is optional. */
PetscErrorCode SettingReadOption(Options o, SettingRef ref, PetscBool *given);
PetscErrorCode SettingsReadOptions(Options o, const Setting table[], void *state, bool set_up);

/* Integers, flags and choices all count as integers here. A value that is refused changes nothing. */
PetscErrorCode SettingCheckReals(SettingRef ref, const double values[]);
PetscErrorCode SettingCheckInteger(SettingRef ref, PetscInt64 value);
PetscErrorCode SettingSetReals(SettingRef ref, const double values[]);
PetscErrorCode SettingSetInteger(SettingRef ref, PetscInt64 value);
PetscErrorCode SettingSetText(SettingRef ref, const char *text);

/* Replaces a string from PetscStrallocpy() by a copy of the text, or by NULL if that is empty. */
PetscErrorCode TextReplace(char **string, const char *text);

static inline void *SettingValue(SettingRef ref)
{
  return (char *)ref.state + ref.setting->offset;
}

static inline PetscInt64 SettingInteger(SettingRef ref)
{
  return LoadInteger(ref.setting->size, SettingValue(ref));
}

#endif
