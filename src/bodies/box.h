/* The box, which may shear and shrink, and its periodic images. */
#ifndef RELCP_BODIES_BOX_H
#define RELCP_BODIES_BOX_H

#include "bodies/wall_list.h"
#include <relcp/bodies.h>

/* It moves the end of a vector d by (stretch[0] d[0] + shear d[1], stretch[1] d[1], stretch[2] d[2]). */
typedef struct {
  double stretch[3], shear;
  double size; /* a bound on that over the length of d */
} Deformation;

/* The share by which the box may deform in one step. The skins of the neighbour list allow for no more. */
static const double max_deformation = 0.25;

/* An image is a number of periods along each axis. One period along y also lies `shift` along x, as Lees and Edwards
   have it. The shift is never wrapped, so that an image keeps its numbers. */
typedef struct {
  double        bounds[6];
  ReLCPBoundary boundary[3];
  double        period[3]; /* 0 where not periodic */
  double        shift;
  double        shear_rate, shrink_rate[3];
  double        pressure[3], mass; /* an axis with a pressure is under stress control */
  double        expansion_rate[3]; /* the strain rate that such an axis has reached */
  double        expansion[3];      /* and how much longer it gets in the present attempt */

  /* Over the present attempt, about the centre: that of the fluid, and the part of it that the images follow. */
  Deformation fluid, frame;
} Box;

/* What the user has asked of the box. */
typedef struct {
  double        bounds[6]; /* at the set-up, before it shrank */
  ReLCPBoundary boundary[3];
  bool has_pending, awaits_bounds; /* a file or a generator will give the bounds that go with the next member */
  ReLCPBoundary pending[3];
} BoxRequest;

extern const char *const boundary_names[];

/* Refuses walls and periods along an axis that has no extent. */
PetscErrorCode BoxCheckBoundary(MPI_Comm comm, const double bounds[6], const ReLCPBoundary boundary[3]);

/* These keep the shift and the rates. */
PetscErrorCode BoxSet(MPI_Comm comm, Box *box, const double bounds[6], const ReLCPBoundary boundary[3]);
bool           BoxIsPeriodic(const Box *box);
bool           BoxIsSet(const Box *box);
double         BoxVolume(const Box *box);

bool   BoxShrinks(const Box *box, bool planar);
bool   BoxResizes(const Box *box, bool planar);           /* it shrinks, or is under stress control */
double BoxSection(const Box *box, bool planar, int axis); /* its area across the axis; in the plane, a length */
double BoxWrappedShift(const Box *box);
double BoxNearestShift(const Box *box); /* within half a period of 0 */

/* A body that crosses a side takes on the velocity of its image. */
void BoxWrap(const Box *box, double x[3], PetscInt image[3], double velocity[3]);

/* Adds to d the image that brings it within half a period along each axis, and sets that image. */
void BoxMinimumImage(const Box *box, double d[3], int image[3]);

/* Makes the first of the walls those of the box. They keep their materials and motions. */
PetscErrorCode BoxPlaceWalls(const Box *box, WallList *walls);

/* The first sets the deformations of an attempt, and adds them to the planned motions of the box's walls. The second
   applies them to the box. */
void BoxPlan(Box *box, bool planar, double dt, WallList *walls);
void BoxAccept(Box *box);

/* Between the two: makes an axis longer by so much more. Its sides or its images move, and the fluid does not. */
void BoxExpand(Box *box, int axis, double length, WallList *walls);

static inline double BoxLength(const Box *box, int axis)
{
  return box->bounds[2 * (size_t)axis + 1] - box->bounds[2 * (size_t)axis];
}

/* The strain rate of an axis that has sides or a period. */
static inline double BoxStrainRate(const Box *box, int axis)
{
  return box->expansion_rate[axis] - box->shrink_rate[axis];
}

/* How the images have deformed since an earlier state of the box. */
Deformation BoxDeformedSince(const Box *box, const Box *earlier);

static inline void Deform(const Deformation *deformation, const double d[3], double moved[3])
{
  const double sheared = deformation->shear * d[1];

  for (int k = 0; k < 3; k++) moved[k] = deformation->stretch[k] * d[k];
  moved[0] += sheared;
}

/* How far a deformation about the centre moves the point x. */
static inline void BoxAdvect(const Box *box, const Deformation *deformation, const double x[3], double moved[3])
{
  for (size_t k = 0; k < 3; k++) moved[k] = x[k] - (box->bounds[2 * k] + box->bounds[2 * k + 1]) / 2;
  Deform(deformation, moved, moved);
}

/* Where an image lies at a fraction of the attempt. */
static inline void BoxImage(const Box *box, const int image[3], double fraction, double offset[3])
{
  double moved[3];

  for (int k = 0; k < 3; k++) offset[k] = box->period[k] * image[k];
  offset[0] += box->shift * image[1];
  if (box->frame.size == 0) return;
  Deform(&box->frame, offset, moved);
  AddScaled(offset, fraction, moved, offset);
}

/* How far it moves in the whole attempt. */
static inline void BoxImageMotion(const Box *box, const int image[3], double motion[3])
{
  BoxImage(box, image, 0, motion);
  Deform(&box->frame, motion, motion);
}

#endif
