/* An ellipsoid against any shape: maximise n.d - sqrt(n'An) - sqrt(n'Bn) over unit normals n.

   Every n gives a lower bound on the separation. A local maximum is the global one if it is positive, or if the
   overlap is below the smallest radius of curvature. Only deeper overlaps need several starts. */
#include <relcp/private/separation.h>
#include <relcp/private/simd.h>
#include <relcp/private/threads.h>
#include <stddef.h>

typedef struct {
  const Solid  *solid[2]; /* ellipsoids; the first may be NULL, for a point */
  const double *axis;     /* if set, n stays perpendicular to it */
  double        d[3], size, cutoff;
  double        facing[3]; /* a maximum counts only if n does not point against this */
  bool          rough;     /* it may stop once two surface points are within the cutoff */
} Search;

typedef struct {
  double gap, n[3], height[2], support[2][3];
} Probe;

INLINE void Evaluate(const Search *search, Probe *probe)
{
  probe->gap = Dot(probe->n, search->d);
  for (int k = search->solid[0] ? 0 : 1; k < 2; k++) {
    SymApply(search->solid[k]->form, probe->n, probe->support[k]);
    probe->height[k] = sqrt(Dot(probe->n, probe->support[k]));
    Scale(1 / probe->height[k], probe->support[k], probe->support[k]);
    probe->gap -= probe->height[k];
  }
}

/* Sets Newton's step in the tangent plane. Returns false if the two nearest points already face each other. */
INLINE bool NewtonStep(const Search *search, const Probe *at, double step[3])
{
  double e1[3], e2[3] = {0}, slope[3], h11 = 0, h12 = 0, h22 = 0;

  for (int k = 0; k < 3; k++) slope[k] = search->d[k] - at->support[0][k] - at->support[1][k];
  if (search->rough && Dot(slope, slope) <= search->cutoff * search->cutoff) return false;
  AddScaled(slope, -at->gap, at->n, slope);
  if (search->axis) AddScaled(slope, -Dot(slope, search->axis), search->axis, slope);
  if (Dot(slope, slope) <= 1e-22 * search->size * search->size) return false;
  if (search->axis) Cross(search->axis, at->n, e1);
  else Tangents(at->n, e1, e2);
  const double g1 = Dot(slope, e1), g2 = Dot(slope, e2);

  for (int k = search->solid[0] ? 0 : 1; k < 2; k++) {
    const double p1 = Dot(at->support[k], e1), p2 = Dot(at->support[k], e2), inverse = 1 / at->height[k];
    double       image[3];

    SymApply(search->solid[k]->form, e1, image);
    h11 += (Dot(image, e1) - p1 * p1) * inverse;
    h12 += (Dot(image, e2) - p1 * p2) * inverse;
    h22 += (SymForm(search->solid[k]->form, e2) - p2 * p2) * inverse;
  }
  if (search->axis) h22 = h11;
  /* The radii of curvature are positive. A negative gap counts only as far as it keeps the step an ascent. */
  double shift = at->gap + 1e-14 * search->size;

  /* The determinant over the trace is a lower bound on the smaller radius, and spares most steps a square root. */
  if (at->gap * (h11 + h22) < -0.95 * (h11 * h22 - h12 * h12))
    shift += Max(0, -0.95 * ((h11 + h22) / 2 - sqrt((h11 - h22) * (h11 - h22) / 4 + h12 * h12)) - at->gap);
  h11 += shift, h22 += shift;
  const double inverse = 1 / (h11 * h22 - h12 * h12);
  const double s1 = (h22 * g1 - h12 * g2) * inverse, s2 = (h11 * g2 - h12 * g1) * inverse;

  for (int k = 0; k < 3; k++) step[k] = s1 * e1[k] + s2 * e2[k];
  return true;
}

RELCP_CLONES
static Probe Ascend(const Search *search, const double start[3])
{
  Probe  at = {.n = {start[0], start[1], start[2]}}, next = {0};
  double step[3];

  if (search->axis) {
    AddScaled(at.n, -Dot(at.n, search->axis), search->axis, at.n);
    if (Normalize(at.n) < 1e-6) Tangents(search->axis, at.n, step);
  }
  Evaluate(search, &at);
  for (int iteration = 0; iteration < 100 && at.gap <= search->cutoff && NewtonStep(search, &at, step); iteration++) {
    const double square = Dot(step, step);
    double       length = square > 1 ? 1 / sqrt(square) : 1;

    for (;;) {
      AddScaled(at.n, length, step, next.n);
      Normalize(next.n);
      Evaluate(search, &next);
      /* The last step gains less than the rounding error of the gap, but still improves the normal. */
      if (next.gap >= at.gap - (square < 1e-12 ? 1e-13 * search->size : 0)) break;
      length /= 3;
      if (!(length * length * square > 1e-30)) return at;
    }
    at = next;
    if (square < 1e-26) break;
  }
  return at;
}

/* Perram and Wertheim's contact function: the normal at which the ellipsoids touch when both are scaled alike.
   It separates them whenever they are apart. */
static void ScaledContactNormal(const Search *search, double n[3])
{
  const double *a = search->solid[0] ? search->solid[0]->form : (double[6]){0}, *b = search->solid[1]->form;
  double        low = 0, high = 1;

  for (int iteration = 0; iteration < (search->solid[0] ? 40 : 1); iteration++) {
    const double w = (low + high) / 2;
    double       s[6];

    for (int k = 0; k < 6; k++) s[k] = ((1 - w) * a[k] + w * b[k]) / (search->size * search->size);
    Solve3((double[3]){s[0], s[3], s[4]}, (double[3]){s[3], s[1], s[5]}, (double[3]){s[4], s[5], s[2]}, search->d, n);
    if ((1 - w) * (1 - w) * SymForm(a, n) > w * w * SymForm(b, n)) low = w;
    else high = w;
  }
}

/* The same for an ellipse and a point in the plane across search->axis. */
static void ScaledContactNormalInPlane(const Search *search, double n[3])
{
  double e1[3], e2[3], image[3];

  Tangents(search->axis, e1, e2);
  SymApply(search->solid[1]->form, e1, image);
  const double s11 = Dot(image, e1), s12 = Dot(image, e2), s22 = SymForm(search->solid[1]->form, e2);
  const double d1 = Dot(search->d, e1), d2 = Dot(search->d, e2);

  for (int k = 0; k < 3; k++) n[k] = (s22 * d1 - s12 * d2) * e1[k] + (s11 * d2 - s12 * d1) * e2[k];
}

static double Score(const Search *search, const Probe *probe)
{
  return Dot(probe->n, search->facing) < 0 ? -INFINITY : probe->gap;
}

/* Of a direction and its opposite, the one towards the other body is the better start, unless it faces away. */
static void TryStart(const Search *search, double start[3], Probe *best)
{
  if (!(Normalize(start) > 0)) return;
  if (Dot(start, search->d) < 0) Scale(-1, start, start);
  for (int tries = Dot(search->facing, search->facing) > 0 ? 2 : 1; tries > 0; tries--) {
    const Probe probe = Ascend(search, start);

    if (Score(search, &probe) > Score(search, best) + 1e-12 * search->size) *best = probe;
    Scale(-1, start, start);
  }
}

static Probe Maximise(const Search *search, const double guess[3])
{
  Probe best = Ascend(search, guess);

  if (search->rough || Score(search, &best) > 0) return best;
  const double shallow = ShallowGap(search->solid[0], search->solid[1]);
  double       start[3], axes[2][3][3] = {0};

  if (Score(search, &best) > shallow) return best;
  if (search->axis) ScaledContactNormalInPlane(search, start);
  else ScaledContactNormal(search, start);
  TryStart(search, start, &best);
  if (Score(search, &best) > shallow) return best;
  /* The ways out of a deep overlap lie near an axis of one body, or across an axis of each. */
  for (int k = 0; k < 2; k++)
    if (search->solid[k]) QuatAxes(search->solid[k]->q, axes[k]);
  for (int i = 0; i < 3; i++) {
    for (int j = 0; j < 5; j++) {
      if (j < 3) Cross(axes[0][i], axes[1][j], start);
      else Copy(axes[j - 3][i], start);
      TryStart(search, start, &best);
    }
  }
  return best;
}

void SeparateEllipsoids(const Solid *a, const Solid *b, const double d[3], double cutoff, bool rough, Touch *touch)
{
  const Search search = {{a, b}, NULL, {d[0], d[1], d[2]}, SolidOuterRadius(a) + SolidOuterRadius(b), cutoff,
                         {0},    rough};
  const Probe  best = Maximise(&search, touch->normal);

  touch->gap = best.gap;
  Copy(best.n, touch->normal);
  Copy(best.support[0], touch->arm[0]);
  Scale(-1, best.support[1], touch->arm[1]);
}

/* The touch with the rod's cap on the given side, or with its cylinder (side 0). Returns where it lies on the axis
   line, which for the cylinder may be beyond a cap. */
static double TouchRodPart(const Solid *rod, const Solid *ellipsoid, const double d[3], int side, Touch *touch)
{
  const double half = SolidHalfCylinder(rod), radius = rod->size[0];
  const bool   cylinder = side == 0 && half > 0;
  Search       search = {
            {NULL, ellipsoid}, cylinder ? rod->axis : NULL, {0}, half + SolidOuterRadius(ellipsoid), INFINITY, {0}, false};

  AddScaled(d, -side * half, rod->axis, search.d);
  Scale(side, rod->axis, search.facing);
  const Probe  best = Maximise(&search, touch->normal);
  const double along = cylinder ? Dot(rod->axis, d) - Dot(rod->axis, best.support[1]) : side * half;

  Copy(best.n, touch->normal);
  touch->gap = SeparationAlong(rod, ellipsoid, d, best.n);
  for (int k = 0; k < 3; k++) touch->arm[0][k] = Clamp(along, -half, half) * rod->axis[k] + radius * best.n[k];
  Scale(-1, best.support[1], touch->arm[1]);
  return along;
}

void SeparateRodEllipsoid(const Solid *rod, const Solid *ellipsoid, const double d[3], double cutoff, Touch *touch)
{
  const double half = SolidHalfCylinder(rod);
  const Touch  guess = {.normal = {touch->normal[0], touch->normal[1], touch->normal[2]}};

  touch->gap = SeparationAlong(rod, ellipsoid, d, touch->normal);
  if (touch->gap > cutoff) return;
  const double along = TouchRodPart(rod, ellipsoid, d, 0, touch);
  /* While the axis line misses the ellipsoid the problem is convex, and `along` tells which part is nearest. */
  const bool line_misses = touch->gap > -rod->size[0];

  if (half == 0 || (line_misses && fabs(along) <= half)) return;
  for (int k = 0, side = along > 0 ? 1 : -1; k < 2; k++, side = -side) {
    Touch cap = guess;

    TouchRodPart(rod, ellipsoid, d, side, &cap);
    const bool axis_clear = cap.gap > -rod->size[0] && side * Dot(cap.normal, rod->axis) >= 0;

    if (axis_clear || cap.gap > touch->gap) *touch = cap;
    if (axis_clear) return;
  }
}
