/* Ellipsoids against the parts of curved walls.

   A sphere, a tip and a point of a rim need the nearest or the furthest point of the ellipsoid. The face of a cylinder
   or a cone is the envelope of its tangent planes, so it needs a search over one angle. */
#include "geometry/walls/ellipsoids.h"

enum { MAX_ITERATIONS = 100 }; /* of Newton's method in FindExtreme(); only a guard */

static const double newton_tolerance = 2e-15; /* the rounding error of a sum that should be 1 */
/* Where a whole ring is equally far from a point, this offset, in body sizes, chooses a point in the xy plane. */
static const double tie_break[2] = {8e-15, 6e-15};
/* The least coordinate, in the same unit, that keeps the start of Newton's method off its pole. */
static const double least_coordinate = 1e-30;

typedef enum { NEAREST, FURTHEST, SECOND_FURTHEST } Extreme;

EllipsoidQuery EllipsoidQueryMake(WallQuery *query)
{
  const Solid   *solid = query->solid;
  EllipsoidQuery body = {.query = query, .size = SolidOuterRadius(solid)};

  QuatAxes(solid->q, body.axes);
  for (int k = 0; k < 3; k++) {
    body.semi[k] = solid->size[k] / body.size;
    if (solid->size[k] < solid->size[body.shortest]) body.shortest = k;
    if (solid->size[k] > solid->size[body.longest]) body.longest = k;
  }
  return body;
}

EllipsoidQuery EllipsoidQueryAboutAxis(WallQuery *query)
{
  EllipsoidQuery body = EllipsoidQueryMake(query);

  body.centre = SurfaceMeridian(&query->surface, (double[3]){0});
  Cross(query->surface.axis, body.centre.outward, body.sideways);
  body.window = AngularWindow(&body.centre, body.size);
  return body;
}

/* Sets the outward normal where the surface is at an extreme distance from a point. In body axes it is proportional to
   p / (t + shift), where t solves sum (semi p / (t + shift))^2 = 1. That sum to the power -1/2 is concave between its
   poles, so Newton's method, started next to a pole, never overshoots. Returns false if there is no
   such extreme, which can happen only for the second furthest. */
static bool FindExtreme(const EllipsoidQuery *body, const double point[3], Extreme extreme, double normal[3])
{
  const int    pole = extreme == NEAREST ? body->shortest : body->longest;
  const double nudged[3] = {point[0] / body->size + tie_break[0], point[1] / body->size + tie_break[1],
                            point[2] / body->size};
  double       p[3], offset[3], t = 0;

  for (int k = 0; k < 3; k++) {
    p[k] = Dot(nudged, body->axes[k]);
    if (k == pole && fabs(p[k]) < least_coordinate) p[k] = least_coordinate;
    offset[k] = fabs(body->semi[k] - body->semi[pole]) * (body->semi[k] + body->semi[pole]);
    t = Max(t, body->semi[k] * fabs(p[k]) - offset[k]);
  }
  if (extreme == SECOND_FURTHEST) t = -fabs(p[pole]);
  for (int iteration = 0; iteration < MAX_ITERATIONS; iteration++) {
    double sum = 0, decline = 0;

    for (int k = 0; k < 3; k++) {
      if (k != pole && t + offset[k] <= 0) return false;
      const double inverse = 1 / (t + offset[k]), term = body->semi[k] * p[k] * inverse;

      sum += term * term, decline += term * term * inverse;
    }
    if (decline * t <= 0) return false;
    if (sum <= 1 + newton_tolerance) break;
    t += (sqrt(sum) - 1) * sum / decline;
  }
  for (int k = 0; k < 3; k++) p[k] /= extreme == NEAREST ? t + offset[k] : -(t + offset[k]);
  for (int k = 0; k < 3; k++) normal[k] = p[0] * body->axes[0][k] + p[1] * body->axes[1][k] + p[2] * body->axes[2][k];
  Normalize(normal);
  return true;
}

ContactPoint EllipsoidPlaneContact(const EllipsoidQuery *body, const double normal[3], const double point[3])
{
  ContactPoint contact = {.normal = {normal[0], normal[1], normal[2]}};

  contact.gap = Dot(normal, point) - SolidSupport(body->query->solid, normal, contact.arm[0]);
  return contact;
}

ContactPoint EllipsoidPointContact(const EllipsoidQuery *body, const double point[3])
{
  double normal[3] = {1};

  FindExtreme(body, point, NEAREST, normal);
  return EllipsoidPlaneContact(body, normal, point);
}

Generator EllipsoidGeneratorAt(const EllipsoidQuery *body, double angle, double tangent[3])
{
  const double c = cos(angle), s = sin(angle);
  double       outward[3];

  for (int k = 0; k < 3; k++) {
    outward[k] = c * body->centre.outward[k] + s * body->sideways[k];
    tangent[k] = c * body->sideways[k] - s * body->centre.outward[k];
  }
  return GeneratorTowards(&body->query->surface, outward);
}

static ContactPoint FaceContact(const EllipsoidQuery *body, double angle, double tangent[3])
{
  Generator generator = EllipsoidGeneratorAt(body, angle, tangent);

  Scale(body->side, generator.normal, generator.normal);
  return EllipsoidPlaneContact(body, generator.normal, generator.start);
}

/* Inside a cone every tangent plane must clear the body, so the gap is their minimum. Outside, one plane is enough, so
   it is their maximum. The sign is reversed there, to make it a minimum too. */
static GapSample SampleFace(const void *context, double angle)
{
  const EllipsoidQuery *body = context;
  const Surface        *surface = &body->query->surface;
  double                tangent[3];
  const ContactPoint    contact = FaceContact(body, angle, tangent);

  return (GapSample){angle, body->side * contact.gap,
                     surface->cosine * (Dot(tangent, surface->point) - Dot(tangent, contact.arm[0])), 0};
}

int EllipsoidFindMinima(const EllipsoidQuery *body, GapSample (*sample)(const void *, double), double steepest,
                        double cutoff, GapSample minima[MAX_MINIMA])
{
  return GapFunctionMinima(&(GapFunction){sample, body, body->query->noise}, body->window, steepest, cutoff, minima);
}

void EllipsoidKeepFurthest(const EllipsoidQuery *body, double least_backwards)
{
  const Surface *surface = &body->query->surface;
  double         normal[3];

  for (Extreme extreme = FURTHEST; extreme <= SECOND_FURTHEST; extreme++) {
    if (!FindExtreme(body, surface->point, extreme, normal) || -Dot(normal, surface->axis) < least_backwards) continue;
    ContactPoint contact = EllipsoidPlaneContact(body, normal, surface->point);

    contact.gap += surface->radius;
    WallQueryKeepMinimum(body->query, &contact);
  }
}

double EllipsoidKeepFace(EllipsoidQuery *body, double side)
{
  const bool partial = body->is_on_wall != NULL;
  GapSample  minima[MAX_MINIMA];
  double     tangent[3];

  body->side = side;
  /* A funnel may lack the part of the cone that is nearest, so that any other minimum may be the deepest. */
  const double cutoff = side < 0 ? -INFINITY : partial ? INFINITY : body->query->cutoff;
  const int    count = EllipsoidFindMinima(body, SampleFace, FaceSlopeBound(body), cutoff, minima);

  for (int k = 0; k < (side > 0 ? count : 1); k++) {
    const ContactPoint contact = FaceContact(body, minima[k].at, tangent);

    if (partial && !body->is_on_wall(body, &contact)) continue;
    WallQueryKeepMinimum(body->query, &contact);
    if (k == 0 && side > 0) body->has_ring = true, body->ring_angle = minima[0].at;
  }
  return side * minima[0].value;
}

void EllipsoidKeepRingPoints(const EllipsoidQuery *body)
{
  double tangent[3];

  for (int k = 0; k < RING_POINTS && body->has_ring && body->window >= RELCP_PI; k++) {
    const ContactPoint contact = FaceContact(body, body->ring_angle + RingAngle(k), tangent);

    if (!body->is_on_wall || body->is_on_wall(body, &contact)) WallQueryKeepExtra(body->query, &contact);
  }
}
