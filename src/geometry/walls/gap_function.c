/* The minima of a function of one parameter, from its values and slopes. */
#include "geometry/walls/gap_function.h"
#include "sys/vec3.h"
#include <float.h>
#include <stdbool.h>

enum {
  CIRCLE_ARCS = 20,     /* of the first grid, over the whole circle */
  WINDOW_ARCS = 6,      /* and over a window, which is less than a quarter of it */
  HALVINGS = 14,        /* of one arc, at most */
  BUDGET = 300,         /* of halvings in one search, which bounds the work on a noisy function */
  BISECTION_PERIOD = 3, /* of the steps of Refine() */
  MAX_ITERATIONS = 160  /* of Refine(): a bisection for each bit of a double */
};

static const double resolution = 1e-15;   /* of a bracket, relative to its ends: a few units in the last place */
static const double least_damping = 0.1;  /* below this Anderson-Bjorck factor, the Illinois factor 1/2 is safer */
static const double descent_step = 0.125; /* short enough to stop in the first valley */
static const double value_noise = 4;      /* two values are equal within this multiple of the noise */

/* When an arc is halved in search of a hidden minimum. Widths are in radians. */
static const double widest_with_maximum = 0.1;          /* if it holds a maximum */
static const double most_turn = 0.7, narrowest = 0.005; /* if the normal may turn this far on it, down to this width */
static const double most_misfit = 0.02;                 /* if a parabola misses its rise by this share */

/* The first grid, in windows. It is off centre, so that no sample falls on the maximum between two mirrored minima,
   and so it has to be a little wider than the window. */
static const double grid_start = -1.0737, grid_width = 2.1;

typedef struct {
  const GapFunction *function;
  double             steepest, cutoff;
  int                budget, count;
  GapSample         *minima;
} Scan;

static GapSample Sample(const GapFunction *function, double at)
{
  return function->sample(function->context, at);
}

/* False position with the Anderson-Bjorck correction. Every third step halves a bracket that has not shrunk, which
   bounds the work at a kink. */
static GapSample Refine(const GapFunction *function, GapSample low, GapSample high)
{
  const double least_width = resolution * (fabs(low.at) + fabs(high.at));
  double       weights[2] = {low.slope, high.slope}, earlier = high.at - low.at;

  for (int iteration = 1, last = -1;
       iteration < MAX_ITERATIONS && Min(-low.slope, high.slope) > function->noise && high.at - low.at > least_width;
       iteration++) {
    const double width = high.at - low.at;
    double       share = weights[0] / (weights[0] - weights[1]);

    if (iteration % BISECTION_PERIOD == 0) {
      if (iteration > BISECTION_PERIOD && width > earlier / 2) share = 0.5;
      earlier = width;
    }
    const GapSample next = Sample(function, low.at + share * width);
    const int       side = next.slope >= 0;
    const double    damping = 1 - next.slope / (side ? high.slope : low.slope);

    if (side == last) weights[!side] *= damping > least_damping ? damping : 0.5;
    *(side ? &high : &low) = next;
    weights[side] = next.slope;
    last = side;
  }
  return -low.slope < high.slope ? low : high;
}

GapSample GapFunctionMinimum(const GapFunction *function, double low, double high)
{
  const GapSample first = Sample(function, low);

  if (first.slope >= 0) return first;
  const GapSample last = Sample(function, high);

  return last.slope <= 0 ? last : Refine(function, first, last);
}

GapSample GapFunctionDescend(const GapFunction *function, double at, double limit)
{
  GapSample    here = Sample(function, at);
  const double step = here.slope < 0 ? descent_step : -descent_step;

  for (int k = 0; k < 2 * RELCP_PI / fabs(step) && fabs(here.slope) > function->noise; k++) {
    const GapSample next = Sample(function, Clamp(here.at + step, -limit, limit));

    if (next.slope * step >= 0) return step > 0 ? Refine(function, here, next) : Refine(function, next, here);
    here = next;
    if (fabs(here.at) == limit) break;
  }
  return here;
}

static void Keep(Scan *scan, GapSample minimum)
{
  if (scan->count < MAX_MINIMA) scan->count++;
  else if (scan->minima[MAX_MINIMA - 1].value <= minimum.value) return;
  int place = scan->count - 1;

  for (; place > 0 && scan->minima[place - 1].value > minimum.value; place--)
    scan->minima[place] = scan->minima[place - 1];
  scan->minima[place] = minimum;
}

/* A minimum can hide in an arc whose rise differs from that of a parabola with the same slopes. They may agree by
   chance, so a wide arc is also suspect if it holds a maximum or a sharp bend. */
static bool MayHideMinimum(const GapFunction *function, GapSample low, GapSample high)
{
  const double width = high.at - low.at, excess = high.value - low.value - width * (low.slope + high.slope) / 2;

  if (width > widest_with_maximum && low.slope > 0 && high.slope < 0) return true;
  if (width > narrowest && width * Max(low.turn_rate, high.turn_rate) > most_turn) return true;
  return fabs(excess) > most_misfit * width * (fabs(low.slope) + fabs(high.slope)) + value_noise * function->noise;
}

static void SearchArc(Scan *scan, GapSample low, GapSample high, int halvings)
{
  if ((low.value + high.value - scan->steepest * (high.at - low.at)) / 2 > scan->cutoff) return;
  if (low.slope < 0 && high.slope >= 0) {
    GapSample minimum = Refine(scan->function, low, high);

    Keep(scan, minimum);
    /* There may be more on either side. The signs keep this one from being found again. */
    minimum.slope = -DBL_MIN;
    if (minimum.at > low.at) SearchArc(scan, low, minimum, halvings);
    minimum.slope = DBL_MIN;
    if (minimum.at < high.at) SearchArc(scan, minimum, high, halvings);
  } else if (halvings && scan->budget && MayHideMinimum(scan->function, low, high)) {
    const GapSample middle = Sample(scan->function, (low.at + high.at) / 2);

    scan->budget--;
    SearchArc(scan, low, middle, halvings - 1);
    SearchArc(scan, middle, high, halvings - 1);
  }
}

int GapFunctionMinima(const GapFunction *function, double window, double steepest, double cutoff,
                      GapSample minima[MAX_MINIMA])
{
  const bool   circle = window >= RELCP_PI;
  const int    arcs = circle ? CIRCLE_ARCS : WINDOW_ARCS;
  const double start = grid_start * window, width = (circle ? 2 : grid_width) * window / arcs;
  Scan         scan = {function, steepest, cutoff, BUDGET, 0, minima};
  GapSample    samples[CIRCLE_ARCS + 1];
  double       variation = 0;
  int          lowest = 0;

  for (int k = 0; k <= arcs; k++) {
    samples[k] = circle && k == arcs ? samples[0] : Sample(function, start + k * width);
    samples[k].at = start + k * width;
    variation = Max(variation, fabs(samples[k].slope));
    if (samples[k].value < samples[lowest].value) lowest = k;
  }
  if (variation <= slope_noise * function->noise) {
    minima[0] = Sample(function, 0);
    return 1;
  }
  scan.cutoff = Max(cutoff, samples[lowest].value);
  for (int k = 0; k < arcs; k++) SearchArc(&scan, samples[k], samples[k + 1], HALVINGS);
  if (!scan.count || samples[lowest].value < minima[0].value - value_noise * function->noise)
    Keep(&scan, samples[lowest]);
  return scan.count;
}
