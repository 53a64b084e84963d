/* The choice of kernel for a pair, and the separations that need only support functions. */
#include <relcp/private/separation.h>

static void Reverse(Touch *touch)
{
  for (int k = 0; k < 3; k++) {
    const double arm = touch->arm[0][k];

    touch->arm[0][k] = touch->arm[1][k];
    touch->arm[1][k] = arm;
    touch->normal[k] = -touch->normal[k];
  }
}

void Separation(const Solid *a, const Solid *b, const double d[3], double cutoff, Touch *touch)
{
  const bool a_is_rod = a->shape != RELCP_ELLIPSOID, b_is_rod = b->shape != RELCP_ELLIPSOID;

  if (a_is_rod && b_is_rod) SeparateRods(a, b, d, touch);
  else if (a_is_rod) SeparateRodEllipsoid(a, b, d, cutoff, touch);
  else if (!b_is_rod) SeparateEllipsoids(a, b, d, cutoff, touch);
  else {
    const double back[3] = {-d[0], -d[1], -d[2]};
    Touch        reversed = {.normal = {-touch->normal[0], -touch->normal[1], -touch->normal[2]}};

    SeparateRodEllipsoid(b, a, back, cutoff, &reversed);
    Reverse(&reversed);
    *touch = reversed;
  }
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

int SeparationFromWall(const Solid *a, const Wall *wall, Touch touches[2])
{
  const double room = wall->offset - Dot(wall->normal, a->x), half = SolidHalfCylinder(a);

  touches[0] = (Touch){0};
  Copy(wall->normal, touches[0].normal);
  if (half == 0) {
    touches[0].gap = room - SolidSupport(a, wall->normal, touches[0].arm[0]);
    return 1;
  }
  const double nearest = copysign(half, Dot(wall->normal, a->axis));

  touches[1] = touches[0];
  for (int k = 0; k < 2; k++) {
    Scale(a->size[0], wall->normal, touches[k].arm[0]);
    AddScaled(touches[k].arm[0], k ? -nearest : nearest, a->axis, touches[k].arm[0]);
    touches[k].gap = room - Dot(wall->normal, touches[k].arm[0]);
  }
  return 2;
}
