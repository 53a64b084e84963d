/* Chooses the few points that stand for a contact from any number of candidates. Plain C. */
#ifndef RELCP_GEOMETRY_PAIRS_MANIFOLD_H
#define RELCP_GEOMETRY_PAIRS_MANIFOLD_H

#include "geometry/pairs/faces.h"
#include "geometry/shapes/flat_feature.h"

enum { MAX_CANDIDATES = 48 }; /* a full set is thinned out, so any number may be added */

typedef struct {
  const Solid *solid; /* the first of the pair, in whose frame the choice is made */
  double       inner; /* the smaller inner radius of the pair */
  double       cutoff;
  double       level; /* gaps that differ by less count as equal, so that the choice lasts while a pair rests */
  int          count;
  ContactPoint points[MAX_CANDIDATES];
} Candidates;

/* Not an initialiser, since clearing the points would cost more than most searches. */
static inline void CandidatesBegin(Candidates *candidates, const Solid *solid, double inner, double cutoff,
                                   double level)
{
  candidates->solid = solid, candidates->inner = inner;
  candidates->cutoff = cutoff, candidates->level = level, candidates->count = 0;
}

/* Passes over a point beyond the cutoff. Of two that nearly coincide, the deeper stays. */
void CandidatesAdd(Candidates *candidates, const ContactPoint *point);

/* Adds the corners of what two features share, as seen along the normal of the nearest points. d is as in
   Separation(). */
void CandidatesAddShared(Candidates *candidates, const FlatFeature features[2], const double d[3],
                         const ContactPoint *nearest);

/* Adds the nearest points, unless a corner is as deep. Between parallel faces they could be anywhere. */
void CandidatesAddNearest(Candidates *candidates, const ContactPoint *nearest);

/* The points that span the candidates, deepest first. None of those is deeper than the first by more than the level. */
void CandidatesChoose(Candidates *candidates, Manifold *manifold);

/* Whether both have faces or edges that FlatManifold() knows, and one is of FAMILY_FLAT. */
static inline bool PairHasFlatFeatures(const Solid *a, const Solid *b)
{
  return (SolidIsFlat(a) && (SolidIsFlat(b) || b->shape == RELCP_SPHEROCYLINDER)) ||
         (SolidIsFlat(b) && a->shape == RELCP_SPHEROCYLINDER);
}

/* The points of such a pair up to the cutoff, which its nearest points must be within. */
void FlatManifold(const Solid *a, const Solid *b, const double d[3], const ContactPoint *nearest, double cutoff,
                  double level, Manifold *manifold);

#endif
