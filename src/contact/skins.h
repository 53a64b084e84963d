/* The skins of the neighbour list: how thick they are, and when they are used up. */
#ifndef RELCP_CONTACT_SKINS_H
#define RELCP_CONTACT_SKINS_H

#include "bodies/bodies.h"

/* Where an own body was when the skins were set. */
typedef struct {
  double x[3], q[4], radius;
} ReferencePose;

/* What the skins are measured from, and is the same on all ranks. */
typedef struct {
  Box    box;                    /* as it was when they were set */
  double drift[3];               /* the common one of that attempt */
  double carried[3];             /* the common drifts of the steps since then */
  double age, lifetime;          /* the time since then; and that in which the bodies go through their sweeps */
  double mesh_skin, mesh_travel; /* how far moving meshes may go, and how far they have gone */
} SkinFrame;

typedef struct {
  ListOf(ReferencePose) poses;
  SkinFrame             frame;
} Skins;

/* Sets the own bodies' skins and sweeps, for their contact margins and their motions, which are optional. Collective.
 */
PetscErrorCode SkinsSet(Skins *skins, Bodies *bodies, const double *motions);

/* Whether an own body leaves its skin in its motion, which is optional, or in so many times its contact margin. */
bool SkinsExceeded(const Skins *skins, const Bodies *bodies, const double *motions, double margins);

/* Follows an attempt that has succeeded, before the box does. */
void SkinsAdvance(Skins *skins, const Bodies *bodies);

/* The gap up to which a body must be paired with a mesh, or with another wall that is at rest. */
double SkinsWallReach(const Skins *skins, const Bodies *bodies, const Body *body, const Wall *wall);

#endif
