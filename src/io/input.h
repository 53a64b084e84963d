/* The files that a scene is read from. */
#ifndef RELCP_IO_INPUT_H
#define RELCP_IO_INPUT_H

#include "io/formats/tables.h"

typedef struct Input {
  /* From the options; and whether each has been read, or a checkpoint takes its place. */
  char        *bodies_path, *joints_path, *walls_path, *shapes_path, *motions_path, *materials_path;
  bool         has_bodies, has_joints, has_walls, has_shapes, has_motions, has_materials;
  ReadSettings settings;
} Input;

PetscErrorCode InputLoadBodies(ReLCP lcp, const char *path);
PetscErrorCode InputLoadJoints(ReLCP lcp, const char *path);
PetscErrorCode InputLoadShapes(ReLCP lcp, const char *path);
PetscErrorCode InputLoadWalls(ReLCP lcp, const char *path);

#endif
