/* The minima of a gap that depends on one parameter, such as an angle. Plain C. */
#ifndef RELCP_GEOMETRY_WALLS_GAP_FUNCTION_H
#define RELCP_GEOMETRY_WALLS_GAP_FUNCTION_H

/* The value of a gap, and its derivative, at one value of the parameter. */
typedef struct {
  double at, value, slope;
  double turn_rate; /* if known, how fast the normal may turn with the parameter near here; else 0 */
} GapSample;

typedef struct {
  GapSample (*sample)(const void *context, double at);
  const void *context;
  double      noise; /* the rounding error of a value or a slope */
} GapFunction;

/* The minimum over an interval in which the slope changes sign at most once. It may be at an end. */
GapSample GapFunctionMinimum(const GapFunction *function, double low, double high);

/* The first minimum downhill from `at`, no further than `limit` from zero. */
GapSample GapFunctionDescend(const GapFunction *function, double at, double limit);

/* The lowest local minima over an angle, lowest first; at least one. They must lie within `window` of zero, which is
   pi for the whole circle. Given a bound on the slope, all but the lowest may be left out above the cutoff. */
enum { MAX_MINIMA = 6 };
int GapFunctionMinima(const GapFunction *function, double window, double steepest, double cutoff,
                      GapSample minima[MAX_MINIMA]);

/* A slope is zero if it is within this multiple of the noise. */
static const double slope_noise = 16;

#endif
