/* Finds the rank and the cell of a distributed mesh that hold a point. */
#ifndef RELCP_BODIES_POINT_LOCATION_H
#define RELCP_BODIES_POINT_LOCATION_H

#include "sys/sys.h"
#include <petscdm.h>

/* Whether DMLocatePoints() works on it. */
PetscErrorCode MeshCanLocate(DM mesh, bool *can);

/* `cells` starts with guesses, which may be any numbers. A point stays on this rank if one of its cells holds it.
   `dimension` is used for a mesh that does not know its own, such as a DMShell.

   A point outside the mesh gets a cell too, since PETSc's sorts and projections index their arrays with it unchecked:
   that at the nearest place in the mesh's bounding box, or if there is none, its guess. */
PetscErrorCode MeshLocate(MPI_Comm comm, DM mesh, int dimension, int count, const double (*x)[3], int ranks[],
                          PetscInt cells[]);

#endif
