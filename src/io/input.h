/* The files that a scene is read from. */
#ifndef RELCP_IO_INPUT_H
#define RELCP_IO_INPUT_H

#include "io/formats/tables.h"

typedef struct Input {
  char *bodies_path, *joints_path, *walls_path, *shapes_path; /* from the options */
  bool  has_bodies, has_joints, has_walls, has_shapes; /* those have been read, or a checkpoint takes their place */
  ReadSettings settings;
} Input;

PetscErrorCode InputLoadBodies(ReLCP lcp, const char *path);
PetscErrorCode InputLoadJoints(ReLCP lcp, const char *path);
PetscErrorCode InputLoadShapes(ReLCP lcp, const char *path);
PetscErrorCode InputLoadWalls(ReLCP lcp, const char *path);

#endif
