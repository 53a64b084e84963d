/* The surface of a wall at one pose, and its separation from a solid. Plain C. */
#ifndef RELCP_WALL_H
#define RELCP_WALL_H

#include <relcp/private/separation.h>

typedef struct {
  ReLCPWallShape shape;
  bool           outside; /* bodies stay outside a sphere, a cylinder or a cone; a funnel has two sides anyway */
  double         point[3], axis[3], radius;
  double         sine, cosine; /* of a cone's or a funnel's angle, which is above 0 and at most a right angle */
} Surface;

/* The distance of a point from the surface, negative within the wall. It changes no faster than the point moves.
   `normal` is a unit vector into the wall. */
double SurfaceDistance(const Surface *surface, const double x[3], double normal[3]);

/* Sets the touches that can carry the solid, deepest first, and returns their number, which is at least 1. A touch's
   normal points into the wall, and its second arm is zero. If the gap exceeds the cutoff, the first touch may hold
   nothing but a lower bound on it, above the cutoff. */
int SeparationFromSurface(const Solid *solid, const Surface *surface, double cutoff, Touch touches[MAX_TOUCHES]);

/* The kernel behind it for a curved surface. It gives the local minima of the gap up to the cutoff. Where one of them
   is nearly degenerate, along a line or round a ring, touches that are spread over it fill the remaining places. */
int SeparateFromCurvedSurface(const Solid *solid, const Surface *surface, double cutoff, Touch touches[MAX_TOUCHES]);

/* What follows is shared by the parts of that kernel. */

/* A unit vector across the axis that lies in the xy plane, so that a free choice keeps a planar scene planar. */
void LevelTangent(const double axis[3], double tangent[3]);

/* A point in its half-plane through the axis. */
typedef struct {
  double outward[3], across, up;
} Meridian;

Meridian SurfaceMeridian(const Surface *surface, const double x[3]);

/* A gap as a function of one parameter. */
typedef struct {
  double at, value, slope;
  double bend; /* if known, how fast the normal may turn with the parameter near here; else 0 */
} Reading;

typedef struct {
  Reading (*read)(const void *context, double at);
  const void *context;
  double      noise; /* the rounding error of a value or a slope */
} Profile;

/* Where the slope turns from negative to positive, or the end that it falls towards. It may do so only once. */
Reading ProfileMinimum(const Profile *profile, double low, double high);

/* The first minimum downhill from `at`, no further than `limit` from zero. */
Reading ProfileDescend(const Profile *profile, double at, double limit);

/* The lowest local minima over an angle, lowest first; at least one. They must lie within `window` of zero, which is
   pi for the whole circle. Given a bound on the slope, those above the cutoff may be left out, but for the lowest. */
enum { MAX_MINIMA = 6 };
int ProfileMinima(const Profile *profile, double window, double steepest, double cutoff, Reading minima[MAX_MINIMA]);

/* A solid at the origin, a surface, and the touches so far. A cylinder has the angle 0 and a cone the radius 0, so that
   both are, like a funnel, swept by a straight generator that starts at the radius. */
typedef struct {
  const Solid *solid;
  Surface      surface;
  double       cutoff, noise;
  int          count;
  Touch       *touches;
} Encounter;

void EncounterKeepMinimum(Encounter *encounter, const Touch *touch);

/* Keeps a touch that is no minimum if it is nearly level with the deepest. These come after all minima. */
void EncounterKeepSupport(Encounter *encounter, const Touch *touch);

void MeetWallWithRod(Encounter *encounter);
void MeetWallWithTorus(Encounter *encounter);
void MeetWallWithEllipsoid(Encounter *encounter);
void MeetWallWithHull(Encounter *encounter); /* planes too */

/* Whether the segment from the solid's centre to a point passes through a funnel's sheet. */
bool ArmPiercesFunnel(const Encounter *encounter, const double arm[3]);

/* How far a point lies along the generator from its start, and how far above it, on the side of the axis. */
static inline double AlongGenerator(const Surface *surface, const Meridian *point)
{
  return (point->across - surface->radius) * surface->sine + point->up * surface->cosine;
}

static inline double AboveGenerator(const Surface *surface, const Meridian *point)
{
  return point->up * surface->sine - (point->across - surface->radius) * surface->cosine;
}

/* The generator on the side of a unit vector across the axis. The normal points away from the axis. */
typedef struct {
  double start[3], direction[3], normal[3];
} Generator;

static inline Generator GeneratorTowards(const Surface *surface, const double outward[3])
{
  Generator generator;

  for (int k = 0; k < 3; k++) {
    generator.start[k] = surface->point[k] + surface->radius * outward[k];
    generator.direction[k] = surface->sine * outward[k] + surface->cosine * surface->axis[k];
    generator.normal[k] = surface->cosine * outward[k] - surface->sine * surface->axis[k];
  }
  return generator;
}

/* The turns from a minimum to its supports on a ring. The opposite one helps most, so it comes first. */
enum { RING_SUPPORTS = 3 };
static inline double SupportTurn(int index)
{
  return index == 0 ? RELCP_PI : (index - 1.5) * RELCP_PI;
}

#endif
