/* The two sides of a pair, as geometry sees them: a body or a part of a compound; and the same, or a wall or a patch of
   a mesh. */
#ifndef RELCP_CONTACT_SIDES_H
#define RELCP_CONTACT_SIDES_H

#include "contact/neighbour_list.h"

/* It may point into itself, so it cannot be copied. */
typedef struct {
  const Solid   *solid[2];     /* the second is NULL at a wall */
  const Surface *surface;      /* and this is NULL otherwise */
  double         d[3];         /* as in Separation() */
  bool           has_parts;    /* otherwise the next is not set */
  double         offset[2][3]; /* from each body's centre to that of its solid */
  Solid          moved[2], parts[2];
  Surface        placed;
} Sides;

static inline bool PairHasParts(const Bodies *bodies, const Pair *pair)
{
  return (pair->part[0] != WHOLE_BODY && SolidIsCompound(&bodies->body[pair->i].solid)) ||
         (pair->part[1] != WHOLE_BODY && pair->j >= 0 && SolidIsCompound(&bodies->body[pair->j].solid));
}

/* At the start poses, at the trial poses, and at a time within the bodies' motion. */
void SidesAtStart(const Bodies *bodies, const Pair *pair, Sides *sides);
void SidesAtTrial(const Bodies *bodies, const Pair *pair, Sides *sides);
void SidesAt(const Bodies *bodies, const Pair *pair, double time, Sides *sides);

/* As SeparationAll() or SeparationFromSurface(). Between solids, the first point's normal must be a guess. */
int SidesSeparation(const Sides *sides, double cutoff, ContactPoint points[MAX_CONTACT_POINTS]);

/* Makes the arms lead from the bodies' centres, as rows need them, and not from the parts'. */
static inline void SidesToBodies(const Sides *sides, int count, ContactPoint points[])
{
  for (int k = 0; sides->has_parts && k < count; k++)
    for (int side = 0; side < 2; side++) AddScaled(points[k].arm[side], 1, sides->offset[side], points[k].arm[side]);
}

/* Append the pairs of parts, or of parts and patches, that are within the reach. `whole` has both bodies whole. Without
 * `with_gaps`, any other body than a compound is paired by its bounding sphere. */
void PairsOfParts(const Bodies *bodies, const Pair *whole, double reach, PairList *found);
void PairsOfPatches(const Bodies *bodies, const Pair *whole, double reach, bool with_gaps, PairList *found);

#endif
