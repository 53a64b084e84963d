/* Says once when the tolerance or the step makes a run slow, or its forces noise. It goes by the counts of a window of
   steps, so a run gives the same advice at the same step on any machine, and after a restart. */
#include "dynamics/dynamics.h"
#include "relcp/step/step.h"
#include "relcp/step/tuning.h"

/* Steps that are judged together: enough that one hard event does not decide. */
enum { WINDOW = 20 };

/* Solves are slow if a step takes this many iterations. A tolerance that the user has given is taken as meant, unless
   it is below this share of the default. */
static const double slow_iterations = 1000, unusual_tolerance = 0.2;

/* A looser tolerance to try is this share of the load's motion, and at most this share of the smallest diameter.
   Iterations fall only slowly with it, so it has to be this many times the present one. */
static const double tolerance_of_motion = 0.1, tolerance_of_diameter = 1e-3, worthwhile_loosening = 10;

/* In units of the load's motion: forces are noise from this tolerance on, unless the overlaps stay below the next
   figure, as when a small scene is solved to rounding. The last is the tolerance that gives steady forces. */
static const double noisy_tolerance = 30, noisy_overlap = 0.1, steady_tolerance = 0.01;

/* Contacts for each body, and in all. With fewer, collisions decide their forces, or the solves are exact. */
static const double lasting_contacts = 0.25, min_noisy_contacts = 8;

/* A step is too long if this share of the steps is halved, and their failed attempts take this share of the work. */
static const double mostly_halved = 0.75, discarded_share = 0.25;

/* The work of an LCP beside its iterations, in iterations: that of finding its rows. */
static const double lcp_work = 20;

typedef enum { ADVICE_LOOSEN, ADVICE_TIGHTEN, ADVICE_SHORTEN, ADVICE_KINDS } AdviceKind;

/* Sums over the steps. */
typedef struct {
  PetscInt64 steps, halved, levels, contacts, bodies;
  Effort     all, discarded;
  double     overlap;
  double     dt, tolerance; /* of its first step; a window starts again if the user changes them */
} Window;

typedef struct Advisor {
  PetscBool on;
  Window    window;
  bool      given[ADVICE_KINDS];
} Advisor;

/* The root mean square of how far a step's load would move the free bodies. Under inertia that is the forces' part
   alone, if there are any. */
static PetscErrorCode MeasureLoadMotion(ReLCP lcp, double *motion)
{
  enum { BY_FORCES, IN_ALL, COUNT, SUMS };
  const Bodies *bodies = lcp->bodies;
  const double  dt = lcp->attempt.dt;
  const double *forces;
  double        sums[SUMS] = {0};

  PetscFunctionBegin;
  PetscCall(VecGetArrayRead(lcp->dynamics->force, &forces));
  for (int i = 0; i < bodies->owned; i++) {
    if (bodies->body[i].fixed) continue;
    const double fall = Norm(forces + (size_t)MOTION * i) / bodies->fields.mass[i] * dt * dt;

    if (lcp->dynamics->law == RELCP_INERTIAL) sums[BY_FORCES] += fall * fall;
    sums[IN_ALL] += PetscSqr(bodies->body[i].displacement + Norm(bodies->body[i].drift));
    sums[COUNT]++;
  }
  PetscCall(VecRestoreArrayRead(lcp->dynamics->force, &forces));
  PetscCall(Reduce(ReLCPComm(lcp), MPI_SUM, SUMS, sums));
  *motion = sqrt(sums[sums[BY_FORCES] > 0 ? BY_FORCES : IN_ALL] / Max(sums[COUNT], 1));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* To one digit. */
static double RoundDown(double value)
{
  const double unit = pow(10, floor(log10(value) + remeasure_margin));

  return unit * floor(value / unit + remeasure_margin);
}

static double Work(Effort effort)
{
  return (double)effort.iterations + lcp_work * (double)effort.solves;
}

/* Each of these leaves the text empty unless its advice applies. */

static void AdviseToLoosen(ReLCP lcp, const Window *window, double motion, char text[MESSAGE_SIZE])
{
  const double iterations = (double)window->all.iterations / WINDOW;
  const double looser = RoundDown(Min(tolerance_of_motion * motion, tolerance_of_diameter * lcp->bodies->min_diameter));

  if (iterations < slow_iterations || !(motion > 0) ||
      (lcp->tolerance_given && lcp->tolerance > unusual_tolerance * default_tolerance * lcp->bodies->min_diameter) ||
      looser < worthwhile_loosening * lcp->tolerance * (1 - remeasure_margin))
    return;
  snprintf(text, MESSAGE_SIZE,
           "a step takes %.0f iterations to reach the tolerance of %.3g, though its load moves a body by %.3g. If "
           "larger overlaps will do, try -relcp_tol %g",
           iterations, lcp->tolerance, motion, looser);
}

static void AdviseToTighten(ReLCP lcp, const Window *window, double motion, char text[MESSAGE_SIZE])
{
  if (!(motion > 0) || !lcp->bounds_overlap || lcp->tolerance < noisy_tolerance * motion ||
      window->overlap / WINDOW < noisy_overlap * motion || window->halved ||
      (double)window->contacts < Max(lasting_contacts * (double)window->bodies, min_noisy_contacts * WINDOW))
    return;
  snprintf(text, MESSAGE_SIZE,
           "the contact forces are noise, since the tolerance of %.3g is above the %.3g by which a step's load moves a "
           "body. If they matter, try -relcp_tol %g",
           lcp->tolerance, motion, RoundDown(steady_tolerance * motion));
}

static void AdviseToShorten(ReLCP lcp, const Window *window, PETSC_UNUSED double motion, char text[MESSAGE_SIZE])
{
  if (lcp->adapt->on || (double)window->halved < mostly_halved * WINDOW ||
      Work(window->discarded) < discarded_share * Work(window->all))
    return;
  snprintf(text, MESSAGE_SIZE,
           "%lld of the last %d steps were halved, and failed attempts took %.0f%% of the work. Try -ts_dt %g",
           (long long)window->halved, WINDOW, 100 * Work(window->discarded) / Work(window->all),
           ldexp(window->dt, -(int)lround((double)window->levels / (double)window->halved)));
}

static PetscErrorCode JudgeWindow(ReLCP lcp)
{
  static void (*const advise[ADVICE_KINDS])(ReLCP, const Window *, double, char[MESSAGE_SIZE]) = {
      [ADVICE_LOOSEN] = AdviseToLoosen, [ADVICE_TIGHTEN] = AdviseToTighten, [ADVICE_SHORTEN] = AdviseToShorten};
  Advisor *advisor = lcp->advisor;
  double   motion = 0;

  PetscFunctionBegin;
  PetscCall(MeasureLoadMotion(lcp, &motion));
  for (int kind = 0; kind < ADVICE_KINDS; kind++) {
    char text[MESSAGE_SIZE] = "", line[MESSAGE_SIZE + NAME_SIZE];

    if (!advisor->given[kind]) advise[kind](lcp, &advisor->window, motion, text);
    if (!text[0]) continue;
    advisor->given[kind] = true;
    snprintf(line, sizeof(line), "Advice after step %" PetscInt_FMT ": %s", lcp->statistics.step, text);
    PetscCall(PrintNotice(lcp, line));
    /* Following it changes the counts that the others go by. */
    break;
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode AdviseAfterStep(ReLCP lcp)
{
  const ReLCPStatistics *statistics = &lcp->statistics;
  Window                *window = &lcp->advisor->window;

  PetscFunctionBegin;
  if (!lcp->advisor->on) PetscFunctionReturn(PETSC_SUCCESS);
  if (window->steps == WINDOW || (statistics->dt != window->dt && !lcp->adapt->on) ||
      (lcp->tolerance != window->tolerance && lcp->tolerance_given))
    *window = (Window){.dt = statistics->dt, .tolerance = lcp->tolerance};
  window->halved += statistics->retries > 0;
  window->levels += statistics->retries;
  window->contacts += statistics->contacts;
  window->bodies += statistics->bodies;
  window->all.solves += statistics->recursions;
  window->all.iterations += statistics->qp_iterations;
  window->discarded.solves += lcp->stepper->discarded.solves;
  window->discarded.iterations += lcp->stepper->discarded.iterations;
  window->overlap += statistics->max_overlap;
  if (++window->steps == WINDOW) PetscCall(JudgeWindow(lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static void *State(ReLCP lcp)
{
  return lcp->advisor;
}

static const Setting settings[] = {{"-relcp_advice", "Say when another tolerance or step would be better", SETTING_FLAG,
                                    MEMBER(Advisor, on), .initial = 1, .storage = UNSTORED_PRINTING},
                                   {0}};

static const Datum progress[] = {INTEGERS("advice_given", Advisor, given, ADVICE_KINDS),
                                 INTEGER("advice_steps", Advisor, window.steps),
                                 INTEGER("advice_halved", Advisor, window.halved),
                                 INTEGER("advice_levels", Advisor, window.levels),
                                 INTEGER("advice_contacts", Advisor, window.contacts),
                                 INTEGER("advice_bodies", Advisor, window.bodies),
                                 INTEGER("advice_solves", Advisor, window.all.solves),
                                 INTEGER("advice_iterations", Advisor, window.all.iterations),
                                 INTEGER("advice_discarded_solves", Advisor, window.discarded.solves),
                                 INTEGER("advice_discarded_iterations", Advisor, window.discarded.iterations),
                                 REALS("advice_overlap", Advisor, window.overlap),
                                 REALS("advice_dt", Advisor, window.dt),
                                 REALS("advice_tolerance", Advisor, window.tolerance),
                                 {0}};

static PetscErrorCode Create(ReLCP lcp)
{
  PetscFunctionBegin;
  PetscCall(PetscNew(&lcp->advisor));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Destroy(ReLCP lcp)
{
  PetscFunctionBegin;
  PetscCall(PetscFree(lcp->advisor));
  PetscFunctionReturn(PETSC_SUCCESS);
}

const Component advice_component = {
    .state = State, .settings = settings, .progress = progress, .create = Create, .destroy = Destroy};
