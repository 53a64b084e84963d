/* The shapes that a body can have. */
#ifndef RELCP_SHAPE_H
#define RELCP_SHAPE_H

/* The numbers are stored in trajectories, so they never change. Each shape gives its three sizes a meaning. */
typedef enum {
  RELCP_SPHERE = 0,         /* size[0] is the radius */
  RELCP_SPHEROCYLINDER = 1, /* size[0] is the radius and size[1] the length, tip to tip, along the body z axis */
  RELCP_ELLIPSOID = 2,      /* size[] holds the semi-axes along the body x, y and z axes */
  RELCP_TORUS = 3           /* size[0] is the tube's radius and size[1] the major radius; the axis is the body z axis */
} ReLCPShape;

#endif
