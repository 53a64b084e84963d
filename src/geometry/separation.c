/* The choice of kernel for a pair, and the separations that need only support functions. */
#include <relcp/private/convex.h>

static void Reverse(Touch *touch)
{
  for (int k = 0; k < 3; k++) {
    const double arm = touch->arm[0][k];

    touch->arm[0][k] = touch->arm[1][k];
    touch->arm[1][k] = arm;
    touch->normal[k] = -touch->normal[k];
  }
}

/* The kernels take a pair in the order torus, rod, ellipsoid, hull. */
static int Precedence(const Solid *solid)
{
  return solid->shape == RELCP_TORUS ? 0 : solid->shape == RELCP_ELLIPSOID ? 2 : SolidIsHull(solid) ? 3 : 1;
}

static int SeparateInOrder(const Solid *a, const Solid *b, const double d[3], double cutoff, bool all, Touch touches[])
{
  if (a->shape == RELCP_TORUS) {
    Touch     found[MAX_TOUCHES] = {{.normal = {touches[0].normal[0], touches[0].normal[1], touches[0].normal[2]}}};
    const int count = SeparateRing(a, b, d, cutoff, all, found);

    for (int k = 0; k < (all ? count : 1); k++) touches[k] = found[k];
    return all ? count : 1;
  }
  if (SolidIsHull(b)) {
    const Convex first = ConvexOfSolid(a), second = ConvexOfSolid(b);

    SeparateConvex(&first, &second, d, cutoff, touches);
  } else if (b->shape != RELCP_ELLIPSOID) SeparateRods(a, b, d, touches);
  else if (a->shape != RELCP_ELLIPSOID) SeparateRodEllipsoid(a, b, d, cutoff, touches);
  else SeparateEllipsoids(a, b, d, cutoff, false, touches);
  return 1;
}

static int Separate(const Solid *a, const Solid *b, const double d[3], double cutoff, bool all, Touch touches[])
{
  if (Precedence(a) <= Precedence(b)) return SeparateInOrder(a, b, d, cutoff, all, touches);
  touches[0] = (Touch){.normal = {-touches[0].normal[0], -touches[0].normal[1], -touches[0].normal[2]}};
  const int count = SeparateInOrder(b, a, (double[3]){-d[0], -d[1], -d[2]}, cutoff, all, touches);

  for (int k = 0; k < count; k++) Reverse(&touches[k]);
  return count;
}

void Separation(const Solid *a, const Solid *b, const double d[3], double cutoff, Touch *touch)
{
  Separate(a, b, d, cutoff, false, touch);
}

void SeparationRoughly(const Solid *a, const Solid *b, const double d[3], double cutoff, Touch *touch)
{
  if (a->shape == RELCP_ELLIPSOID && b->shape == RELCP_ELLIPSOID) SeparateEllipsoids(a, b, d, cutoff, true, touch);
  else Separation(a, b, d, cutoff, touch);
}

int SeparationAll(const Solid *a, const Solid *b, const double d[3], double cutoff, Touch touches[MAX_TOUCHES])
{
  return Separate(a, b, d, cutoff, true, touches);
}

double SeparationAlong(const Solid *a, const Solid *b, const double d[3], const double normal[3])
{
  const double back[3] = {-normal[0], -normal[1], -normal[2]};
  double       arm[3];

  return Dot(normal, d) - SolidSupport(a, normal, arm) - SolidSupport(b, back, arm);
}

static double GapAtAngle(const Solid *a, const Solid *b, const double d[3], double angle)
{
  return SeparationAlong(a, b, d, (double[3]){cos(angle), sin(angle), 0});
}

/* Ternary search for the best normal within `width` of an angle. */
static double RefineAngle(const Solid *a, const Solid *b, const double d[3], double angle, double width)
{
  double low = angle - width, high = angle + width;

  while (high - low > 1e-12) {
    const double left = low + (high - low) / 3, right = high - (high - low) / 3;

    if (GapAtAngle(a, b, d, left) < GapAtAngle(a, b, d, right)) low = left;
    else high = right;
  }
  return (low + high) / 2;
}

/* Only deep initial overlaps come here, so a plain search will do. */
void SeparationInPlane(const Solid *a, const Solid *b, const double d[3], Touch *touch)
{
  enum { SAMPLES = 64 };
  const double width = 2 * RELCP_PI / SAMPLES;
  double       gaps[SAMPLES];

  *touch = (Touch){.gap = -INFINITY};
  for (int k = 0; k < SAMPLES; k++) gaps[k] = GapAtAngle(a, b, d, k * width);
  for (int k = 0; k < SAMPLES; k++) {
    if (gaps[k] < gaps[(k + 1) % SAMPLES] || gaps[k] < gaps[(k + SAMPLES - 1) % SAMPLES]) continue;
    const double angle = RefineAngle(a, b, d, k * width, width), gap = GapAtAngle(a, b, d, angle);

    if (gap > touch->gap) *touch = (Touch){.gap = gap, .normal = {cos(angle), sin(angle), 0}};
  }
}
