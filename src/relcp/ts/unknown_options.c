/* Finds options that were meant for the TS or its solver, and that nothing will read. */
#include "relcp/ts/ts.h"
#include <strings.h>

/* What TSSetFromOptions() reads. PETSc has no list, and this one serves only to suggest a name. */
static const char *const read_at_once[] = {"-ts_dt",
                                           "-ts_time_step",
                                           "-ts_max_time",
                                           "-ts_max_steps",
                                           "-ts_init_time",
                                           "-ts_time_span",
                                           "-ts_type",
                                           "-ts_exact_final_time",
                                           "-ts_error_if_step_fails",
                                           "-ts_max_snes_failures",
                                           "-ts_adapt_type",
                                           "-ts_adapt_dt_min",
                                           "-ts_adapt_dt_max",
                                           "-ts_adapt_monitor",
                                           "-ts_monitor",
                                           "-ts_monitor_cancel",
                                           "-ts_monitor_lg_timestep",
                                           "-ts_monitor_solution",
                                           "-ts_relcp_progress",
#if PETSC_VERSION_GE(3, 23, 0)
                                           "-ts_eval_times",
#endif
#if PETSC_VERSION_GE(3, 24, 0)
                                           "-ts_run_steps",
                                           "-ts_monitor_wall_clock_time",
#endif
#if PETSC_VERSION_GE(3, 25, 0)
                                           "-ts_max_step_rejections",
#else
                                           "-ts_max_reject",
#endif
                                           NULL};

/* What PETSc reads during the solve, or only together with an event handler, a monitor or a Jacobian. */
static const char *const read_later[] = {"-ts_view",
                                         "-ts_view_pre",
                                         "-ts_view_solution",
                                         "-ts_convergence_estimate",
                                         "-ts_convergence_temporal",
                                         "-ts_event_tol",
                                         "-ts_event_monitor",
                                         "-ts_event_dt_min",
                                         "-ts_event_post_event_step",
                                         "-ts_event_post_event_second_step",
                                         "-ts_event_post_eventinterval_step",
                                         "-ts_event_recorder_initial_size",
                                         "-ts_monitor_solution_interval",
                                         "-ts_monitor_solution_skip_initial",
                                         "-ts_monitor_solution_vtk_interval",
                                         "-ts_monitor_interval",
                                         "-ts_monitor_pseudo",
                                         "-ts_fd_color_use_mat",
                                         NULL};

/* The starts of the options of objects and monitors that a run may not have. */
static const char *const families[] = {"ts_trajectory_",          "ts_adjoint_",
                                       "ts_adapt_dsp_",           "ts_gl_",
                                       "ts_monitor_sp_",          "ts_monitor_hg_swarm_",
                                       "ts_monitor_lg_solution_", "ts_monitor_draw_solution_",
                                       "ts_dmswarm_monitor_",     NULL};

/* A name outside our families counts as a misspelling if so few edits lead to a known one. */
enum { MAX_SLIPS = 2 };

static bool StartsWith(const char *text, const char *start)
{
  return !strncasecmp(text, start, strlen(start));
}

/* Whether PETSc has an option of this name, which is without its dash, although it has not read it. */
static PetscErrorCode IsPetscs(const char *name, bool *found)
{
  const char **types;
  char         start[NAME_SIZE];
  int          count;

  PetscFunctionBegin;
  *found = false;
  for (int k = 0; read_later[k]; k++) *found = *found || !strcasecmp(name, read_later[k] + 1);
  for (int k = 0; families[k]; k++) *found = *found || StartsWith(name, families[k]);
  PetscCall(PetscFunctionListGet(TSList, &types, &count));
  for (int k = 0; k < count && types[k]; k++) {
    snprintf(start, sizeof(start), "ts_%s_", types[k]);
    *found = *found || (strcmp(types[k], TSRELCP) != 0 && StartsWith(name, start));
  }
  PetscCall(PetscFree(types));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static void ListKnown(ReLCP lcp, OptionNames *known)
{
  const Options o = {.known = known};

  for (int k = 0; read_at_once[k]; k++) OptionDeclare(o, read_at_once[k]);
  for (int k = 0; read_later[k]; k++) OptionDeclare(o, read_later[k]);
  ComponentsForEach(component, lcp)
    SettingsForEach(setting, component->settings)
      if (setting->option) OptionDeclare(o, setting->option);
}

/* `unread` is a name as PETSc keeps it, without its first dash. Leaves the message empty if it may be right. */
static PetscErrorCode Judge(const char *unread, const char *prefix, const OptionNames *known,
                            char message[MESSAGE_SIZE])
{
  const char *bare = unread + strspn(unread, "-");
  const bool  prefixed = StartsWith(bare, prefix);
  const char *name = bare + (prefixed ? strlen(prefix) : 0), *nearest = OptionNearest(known, name);
  const bool  near = prefixed && EditDistance(name, nearest) <= MAX_SLIPS;
  bool        petscs;

  PetscFunctionBegin;
  PetscCall(IsPetscs(name, &petscs));
  if (bare != unread)
    snprintf(message, MESSAGE_SIZE, "-%s: no such option; the nearest is -%s%s, with one dash", unread,
             near ? prefix : "", near ? nearest : bare);
  /* PETSc's other classes have names like -is_view, which are near to the TS's and yet right. */
  else if (prefixed && !petscs && strcasecmp(name, nearest) != 0 &&
           (StartsWith(name, "ts_") || (near && (StartsWith(name, "ts") || StartsWith(nearest, "relcp_")))))
    snprintf(message, MESSAGE_SIZE, "-%s: no such option; the nearest is -%s%s", unread, prefix, nearest);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Text that is pasted from a document may have a typographic dash, and PETSc then skips the word. */
static PetscErrorCode FindWrongDash(char message[MESSAGE_SIZE])
{
  static const char *const dashes[] = {"\u2010", "\u2011", "\u2012", "\u2013", "\u2014", "\u2212", NULL};
  char                   **arguments;
  int                      count;

  PetscFunctionBegin;
  PetscCall(PetscGetArgs(&count, &arguments));
  for (int k = 1; k < count; k++)
    for (const char *const *dash = dashes; *dash; dash++) {
      const char *name = StartsWith(arguments[k], *dash) ? arguments[k] + strlen(*dash) : "";

      if (StartsWith(name, "relcp_") || StartsWith(name, "ts_"))
        snprintf(message, MESSAGE_SIZE, "%s: no such option; the nearest is -%s, with a plain dash", arguments[k],
                 name);
    }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  TSReLCPCheckOptions - Refuses misspelt `-ts_` options, and options with two dashes

  Collective

  Input Parameter:
. ts - a `TS` of the type `TSRELCP`

  Level: intermediate

  Notes:
  Call it after `TSSetFromOptions()`, and after your program has read its own options. The error names the nearest known
  option. It also catches a misspelling of the `relcp_` itself. The relcp program calls it.

  Options that PETSc reads later, or only for another type or object, pass.

.seealso: `TSRELCP`, `ReLCPSetFromOptions()`
@*/
PetscErrorCode TSReLCPCheckOptions(TS ts)
{
  const PetscObject object = (PetscObject)ts;
  OptionNames       known = {0};
  char            **names, **values, message[MESSAGE_SIZE] = "";
  PetscInt          count;
  ReLCP             lcp;

  PetscFunctionBegin;
  PetscCall(TSReLCPGetReLCP(ts, &lcp));
  ListKnown(lcp, &known);
  PetscCall(FindWrongDash(message));
  PetscCall(PetscOptionsLeftGet(object->options, &count, &names, &values));
  for (PetscInt k = 0; k < count && !message[0]; k++)
    PetscCall(Judge(names[k], object->prefix ? object->prefix : "", &known, message));
  PetscCall(PetscOptionsLeftRestore(object->options, &count, &names, &values));
  PetscCall(MessageRaise(object->comm, PETSC_ERR_USER_INPUT, message));
  PetscFunctionReturn(PETSC_SUCCESS);
}
