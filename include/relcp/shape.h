/* The shapes that a body or a wall can have. */
#ifndef RELCP_SHAPE_H
#define RELCP_SHAPE_H

/* The numbers are stored in trajectories, so they never change. Each shape gives its three sizes a meaning. */
typedef enum {
  RELCP_SPHERE = 0,         /* size[0] is the radius */
  RELCP_SPHEROCYLINDER = 1, /* size[0] is the radius and size[1] the length, tip to tip, along the body z axis */
  RELCP_ELLIPSOID = 2,      /* size[] holds the semi-axes along the body x, y and z axes */
  RELCP_TORUS = 3,          /* size[0] is the tube's radius and size[1] the major radius; the axis is the body z axis */
  RELCP_SUPERELLIPSOID = 4, /* size[] holds the semi-axes, and parameters[] the exponents across z and along it */
  RELCP_BOX = 5,            /* size[] holds the half sides; parameters[0] is the radius that rounds its edges */
  RELCP_CYLINDER = 6,       /* size[0] is the radius and size[1] the length along the body z axis; rounded likewise */
  RELCP_FIRST_REGISTERED_SHAPE = 64, /* ReLCPShapeRegister() counts from here */
  RELCP_LAST_REGISTERED_SHAPE = 127,
  RELCP_FIRST_NAMED_SHAPE =
      128, /* ReLCPLoadShapes() counts from here; size[0] is the radius of a sphere of the volume */
  RELCP_LAST_NAMED_SHAPE = 1127
} ReLCPShape;

/* Sets a point of a convex shape that lies furthest along a unit direction. Both are in the body frame, for sizes of 1:
   a body's sizes stretch the shape along its axes. Threads call it, so it must change nothing and call no PETSc. */
typedef void ReLCPSupportFn(const double parameters[2], const double direction[3], double point[3], void *context);

/* A wall has a point, a unit axis, a radius and an angle, of which each shape uses some. All are unbounded but the
   sphere and the mesh. These numbers are stored too. */
typedef enum {
  RELCP_WALL_PLANE = 0,    /* through the point; the axis is the normal, towards the bodies */
  RELCP_WALL_SPHERE = 1,   /* about the point */
  RELCP_WALL_CYLINDER = 2, /* about the axis through the point */
  RELCP_WALL_CONE = 3,     /* widens along the axis from its tip at the point; the angle is from axis to surface */
  RELCP_WALL_FUNNEL = 4,   /* a cone of thin sheet, cut off at an opening of that radius about the point */
  RELCP_WALL_MESH = 5      /* triangles of thin sheet, with their origin at the point and their z axis along the axis */
} ReLCPWallShape;

#endif
