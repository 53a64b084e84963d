/* PETSc's options for the step and the end of a run, the same on every version and checked like our own. */
#include "relcp/ts/ts.h"
#include <strings.h>

/* Each version of PETSc ignores or complains about one of the two spellings. */
#if PETSC_VERSION_LT(3, 25, 0)
static const char native[] = "-ts_dt", foreign[] = "-ts_time_step";
#else
static const char native[] = "-ts_time_step", foreign[] = "-ts_dt";
#endif

/* The index of an option's last occurrence on the command line, or 0 if it is not there. */
static PetscErrorCode FindPlace(const char *name, int *place)
{
  char **arguments;
  int    count;

  PetscFunctionBegin;
  *place = 0;
  PetscCall(PetscGetArgs(&count, &arguments));
  for (int k = 1; k < count; k++)
    if (!strcasecmp(arguments[k], name)) *place = k;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* If both spellings are given, the later one on the command line wins, as it would over the same spelling. */
static PetscErrorCode UnifySpellings(TS ts)
{
  const PetscObject object = (PetscObject)ts;
  char              names[2][256];
  const char       *values[2];
  PetscBool         given[2];
  int               places[2];

  PetscFunctionBegin;
  for (int k = 0; k < 2; k++) {
    snprintf(names[k], sizeof(names[k]), "-%s%s", object->prefix ? object->prefix : "", (k ? foreign : native) + 1);
    PetscCall(PetscOptionsFindPair(object->options, NULL, names[k], &values[k], &given[k]));
    PetscCall(FindPlace(names[k], &places[k]));
    PetscCall(OptionReals((Options){.object = object}, k ? foreign : native, NULL, 1, POSITIVE, &(double){0}, NULL));
  }
  if (!given[1]) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCheck(!given[0] || places[0] || places[1] || strtod(values[0], NULL) == strtod(values[1], NULL), object->comm,
             PETSC_ERR_USER_INPUT, "%s %s and %s %s are the same option; keep one", names[0], values[0], names[1],
             values[1]);
  if (places[1] >= places[0]) PetscCall(PetscOptionsSetValue(object->options, names[0], values[1]));
  PetscCall(PetscOptionsClearValue(object->options, names[1]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode TSReLCPCheckStepOptions(TS ts, double *dt)
{
  const Options o = {.object = (PetscObject)ts};

  PetscFunctionBegin;
  PetscCall(UnifySpellings(ts));
  PetscCall(OptionReals(o, native, NULL, 1, POSITIVE, dt, NULL));
  PetscCall(OptionReals(o, "-ts_max_time", NULL, 1, NOT_NEGATIVE, &(double){0}, NULL));
  PetscCall(OptionReals(o, "-ts_init_time", NULL, 1, ANY_SIGN, &(double){0}, NULL));
  PetscCall(OptionReals(o, "-ts_adapt_dt_min", NULL, 1, NOT_NEGATIVE, &(double){0}, NULL));
  PetscCall(OptionReals(o, "-ts_adapt_dt_max", NULL, 1, POSITIVE, &(double){0}, NULL));
  PetscCall(OptionInt(o, "-ts_max_steps", NULL, 0, PETSC_MAX_INT, &(PetscInt){0}));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode TSReLCPTakeSchedule(TS ts, const Schedule *schedule)
{
  const PetscObject object = (PetscObject)ts;
  PetscBool         has_dt, has_time, has_steps, has_span;

  PetscFunctionBegin;
  if (schedule->dt == 0) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PetscOptionsHasName(object->options, object->prefix, native, &has_dt));
  PetscCall(PetscOptionsHasName(object->options, object->prefix, "-ts_max_time", &has_time));
  PetscCall(PetscOptionsHasName(object->options, object->prefix, "-ts_max_steps", &has_steps));
  PetscCall(PetscOptionsHasName(object->options, object->prefix, "-ts_time_span", &has_span));
  if (!has_dt) ts->time_step = schedule->dt;
  /* A new limit of either kind replaces both, or the one that ended the last run would end this one at once. */
  if (has_time || has_steps || has_span) PetscFunctionReturn(PETSC_SUCCESS);
  if (schedule->max_time >= 0) ts->max_time = schedule->max_time;
  if (schedule->max_steps >= 0) ts->max_steps = (PetscInt)PetscMin(schedule->max_steps, PETSC_MAX_INT);
  PetscFunctionReturn(PETSC_SUCCESS);
}
