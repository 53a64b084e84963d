/* The contact points that span a nearly flat face or a nearly straight edge which two surfaces share. Plain C. */
#ifndef RELCP_GEOMETRY_PAIRS_FACES_H
#define RELCP_GEOMETRY_PAIRS_FACES_H

#include "geometry/pairs/separation.h"

/* The points of a pair. Their keys are distinct and below MAX_CONTACT_POINTS, and last while the pair rests. */
typedef struct {
  int          count, keys[MAX_CONTACT_POINTS];
  int          patch_points; /* how many of them the pair rests on */
  ContactPoint points[MAX_CONTACT_POINTS];
} Manifold;

typedef struct {
  double tolerance; /* of overlaps */
  double turn[3];   /* how one side is expected to turn against the other */
  double fall;      /* how far the pair's load would move the lighter side in one step; 0 if it is not known */
  bool   planar;
} FaceRules;

typedef struct FaceQuery FaceQuery;

/* A small turn that closes the gap on one side of the nearest point. */
typedef struct {
  const double *towards; /* that side, as a unit tangent */
  double        angle;
  double        accuracy; /* of a search, relative to the angle times the smaller solid's size */
  int           rounder;  /* the side whose support point it moves less, which helps a search to start */
} Tilt;

enum { TILTS = 4 }; /* towards the corners of a face */

/* Finds the surface points that would be nearest after each of up to TILTS tilts. Gives their gaps at the present
   pose. */
typedef void TiltedPointsFn(const FaceQuery *query, int count, const Tilt tilts[], ContactPoint points[]);

struct FaceQuery {
  const Solid        *solid[2]; /* the second is NULL for a wall */
  const ContactPoint *nearest;
  const FaceRules    *rules;
  TiltedPointsFn     *tilted;
  const void         *context;
  int                 room; /* the most points to give, at least 2 */
};

/* An ellipsoid counts as flat if two of its axes are this many times as long as the third. */
static const double flat_ellipsoid_ratio = 8;

/* A pair needs a search for faces only if this holds for one of its solids. */
static inline bool SolidMayHaveFaces(const Solid *solid)
{
  if (solid->shape != RELCP_ELLIPSOID) return SolidIsHull(solid);
  const double *s = solid->size, middle = Max(Min(s[0], s[1]), Min(Max(s[0], s[1]), s[2]));

  return middle >= flat_ellipsoid_ratio * SolidInnerRadius(solid);
}

/* Sets the points that stand for query->nearest. Where a surface is round, that is the nearest point alone. */
void FaceManifold(const FaceQuery *query, Manifold *manifold);

/* The same for two convex solids, with d as in Separation(). */
void FaceManifoldOfSolids(const Solid *a, const Solid *b, const double d[3], const ContactPoint *nearest,
                          const FaceRules *rules, Manifold *manifold);

/* Tangents that turn with the solid. On a face across one of its axes they are the diagonals. */
void BodyTangents(const Solid *solid, const double n[3], double tangents[2][3]);

/* Keys points of several normals by where they lie around their centroid, in the frame of the first solid. */
void ManifoldSetKeys(const Solid *solid, Manifold *manifold);

#endif
