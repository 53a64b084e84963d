/* The parts from which the curved walls build their kernels for ellipsoids. Plain C. */
#ifndef RELCP_GEOMETRY_WALLS_ELLIPSOIDS_H
#define RELCP_GEOMETRY_WALLS_ELLIPSOIDS_H

#include "geometry/walls/gap_function.h"
#include "geometry/walls/revolution.h"
#include "geometry/walls/wall_query.h"

typedef struct EllipsoidQuery EllipsoidQuery;
struct EllipsoidQuery {
  WallQuery *query;
  double     axes[3][3], size, semi[3]; /* the longest semi-axis, and all three as shares of it */
  int        shortest, longest;

  /* The rest is for a surface of revolution. */
  Meridian centre;      /* angles about the wall's axis count from here */
  double   sideways[3]; /* the radial direction at an angle of pi / 2 */
  double   window;      /* the whole body lies within this angle */
  double   side;        /* of the face that is being searched: 1 for the inner one and -1 for the outer */
  bool     has_ring;    /* the deepest contact point with the inner face has been kept */
  double   ring_angle;  /* and is at this angle */
  /* For a wall that is only part of its cone: whether a contact point lies on that part. NULL for any other. */
  bool (*is_on_wall)(const EllipsoidQuery *body, const ContactPoint *contact);
};

/* The second also sets the members for a surface of revolution. */
EllipsoidQuery EllipsoidQueryMake(WallQuery *query);
EllipsoidQuery EllipsoidQueryAboutAxis(WallQuery *query);

/* The contact with the plane that has this normal and passes through the point; and with the point alone. */
ContactPoint EllipsoidPlaneContact(const EllipsoidQuery *body, const double normal[3], const double point[3]);
ContactPoint EllipsoidPointContact(const EllipsoidQuery *body, const double point[3]);

/* Keeps the contacts with the inside of the sphere about the wall's point. It leaves out those whose normal has less
   than the given component against the wall's axis. */
void EllipsoidKeepFurthest(const EllipsoidQuery *body, double least_backwards);

/* Returns the generator at an angle, and sets the direction in which it moves as the angle grows. */
Generator EllipsoidGeneratorAt(const EllipsoidQuery *body, double angle, double tangent[3]);

/* GapFunctionMinima() over the body's window, with the body as the context. */
int EllipsoidFindMinima(const EllipsoidQuery *body, GapSample (*sample)(const void *, double), double steepest,
                        double cutoff, GapSample minima[MAX_MINIMA]);

/* A bound on the change of the gap to a tangent plane, per radian. */
static inline double FaceSlopeBound(const EllipsoidQuery *body)
{
  return body->query->surface.cosine * (body->centre.across + body->size);
}

/* Keeps the contacts with the inner (1) or the outer (-1) face. Returns the gap to the whole cone or cylinder. */
double EllipsoidKeepFace(EllipsoidQuery *body, double side);

/* Keeps extra points round the inner face, for a body that is near the axis. */
void EllipsoidKeepRingPoints(const EllipsoidQuery *body);

#endif
