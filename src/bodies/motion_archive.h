/* The members with which a checkpoint stores the `prescribed` motion of a struct. */
#ifndef RELCP_BODIES_MOTION_ARCHIVE_H
#define RELCP_BODIES_MOTION_ARCHIVE_H

#include "io/hdf5/archive.h"

#define PRESCRIBED_MOTION(type)                                                                                        \
  REALS("velocity", type, prescribed.law.velocity), REALS("angular_velocity", type, prescribed.law.angular_velocity),  \
      REALS("amplitude", type, prescribed.law.amplitude), REALS("frequency", type, prescribed.law.frequency),          \
      REALS("pivot", type, prescribed.law.pivot), REALS("motion_start", type, prescribed.start),                       \
      INTEGER("moves", type, prescribed.moves)

#endif
