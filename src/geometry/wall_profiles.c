/* The minima of a function of one parameter, from its values and slopes. */
#include <float.h>
#include <relcp/private/wall.h>

/* An arc is halved at most HALVINGS times, and one search halves at most BUDGET arcs. */
enum { CIRCLE_ARCS = 20, WINDOW_ARCS = 6, HALVINGS = 14, BUDGET = 300 };

typedef struct {
  const Profile *profile;
  double         steepest, cutoff;
  int            budget, count;
  Reading       *minima;
} Scan;

static Reading Read(const Profile *profile, double at)
{
  return profile->read(profile->context, at);
}

/* False position with the Anderson-Bjorck correction. Every third step halves a bracket that has not shrunk, which
   bounds the work at a kink. */
static Reading Refine(const Profile *profile, Reading low, Reading high)
{
  const double resolution = 1e-15 * (fabs(low.at) + fabs(high.at));
  double       weights[2] = {low.slope, high.slope}, earlier = high.at - low.at;

  for (int iteration = 1, last = -1;
       iteration < 160 && Min(-low.slope, high.slope) > profile->noise && high.at - low.at > resolution; iteration++) {
    const double width = high.at - low.at;
    double       share = weights[0] / (weights[0] - weights[1]);

    if (iteration % 3 == 0) {
      if (iteration > 3 && width > earlier / 2) share = 0.5;
      earlier = width;
    }
    const Reading next = Read(profile, low.at + share * width);
    const int     side = next.slope >= 0;
    const double  gain = 1 - next.slope / (side ? high.slope : low.slope);

    if (side == last) weights[!side] *= gain > 0.1 ? gain : 0.5;
    *(side ? &high : &low) = next;
    weights[side] = next.slope;
    last = side;
  }
  return -low.slope < high.slope ? low : high;
}

Reading ProfileMinimum(const Profile *profile, double low, double high)
{
  const Reading first = Read(profile, low);

  if (first.slope >= 0) return first;
  const Reading last = Read(profile, high);

  return last.slope <= 0 ? last : Refine(profile, first, last);
}

Reading ProfileDescend(const Profile *profile, double at, double limit)
{
  Reading      here = Read(profile, at);
  const double step = here.slope < 0 ? 0.125 : -0.125;

  for (int k = 0; k < 2 * RELCP_PI / fabs(step) && fabs(here.slope) > profile->noise; k++) {
    const Reading next = Read(profile, Clamp(here.at + step, -limit, limit));

    if (next.slope * step >= 0) return step > 0 ? Refine(profile, here, next) : Refine(profile, next, here);
    here = next;
    if (fabs(here.at) == limit) break;
  }
  return here;
}

static void Keep(Scan *scan, Reading minimum)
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
static bool MayHideMinimum(const Profile *profile, Reading low, Reading high)
{
  const double width = high.at - low.at, excess = high.value - low.value - width * (low.slope + high.slope) / 2;

  if (width > 0.1 && low.slope > 0 && high.slope < 0) return true;
  if (width > 0.005 && width * Max(low.bend, high.bend) > 0.7) return true;
  return fabs(excess) > 0.02 * width * (fabs(low.slope) + fabs(high.slope)) + 4 * profile->noise;
}

static void SearchArc(Scan *scan, Reading low, Reading high, int halvings)
{
  if ((low.value + high.value - scan->steepest * (high.at - low.at)) / 2 > scan->cutoff) return;
  if (low.slope < 0 && high.slope >= 0) {
    Reading minimum = Refine(scan->profile, low, high);

    Keep(scan, minimum);
    /* There may be more on either side. The signs keep this one from being found again. */
    minimum.slope = -DBL_MIN;
    if (minimum.at > low.at) SearchArc(scan, low, minimum, halvings);
    minimum.slope = DBL_MIN;
    if (minimum.at < high.at) SearchArc(scan, minimum, high, halvings);
  } else if (halvings && scan->budget && MayHideMinimum(scan->profile, low, high)) {
    const Reading middle = Read(scan->profile, (low.at + high.at) / 2);

    scan->budget--;
    SearchArc(scan, low, middle, halvings - 1);
    SearchArc(scan, middle, high, halvings - 1);
  }
}

int ProfileMinima(const Profile *profile, double window, double steepest, double cutoff, Reading minima[MAX_MINIMA])
{
  const bool circle = window >= RELCP_PI;
  const int  arcs = circle ? CIRCLE_ARCS : WINDOW_ARCS;
  /* The grid is lopsided, so that no reading falls on the maximum between two mirrored minima. */
  const double start = -1.0737 * window, width = (circle ? 2 : 2.1) * window / arcs;
  Scan         scan = {profile, steepest, cutoff, BUDGET, 0, minima};
  Reading      readings[CIRCLE_ARCS + 1];
  double       variation = 0;
  int          lowest = 0;

  for (int k = 0; k <= arcs; k++) {
    readings[k] = circle && k == arcs ? readings[0] : Read(profile, start + k * width);
    readings[k].at = start + k * width;
    variation = Max(variation, fabs(readings[k].slope));
    if (readings[k].value < readings[lowest].value) lowest = k;
  }
  if (variation <= 16 * profile->noise) {
    minima[0] = Read(profile, 0);
    return 1;
  }
  scan.cutoff = Max(cutoff, readings[lowest].value);
  for (int k = 0; k < arcs; k++) SearchArc(&scan, readings[k], readings[k + 1], HALVINGS);
  if (!scan.count || readings[lowest].value < minima[0].value - 4 * profile->noise) Keep(&scan, readings[lowest]);
  return scan.count;
}
