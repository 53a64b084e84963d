/* What a DMSWARM_PIC swarm has beyond our fields: coordinates, a mesh (its cell DM), and each point's cell. These calls
   do nothing to another swarm. */
#ifndef RELCP_BODIES_CELL_DM_H
#define RELCP_BODIES_CELL_DM_H

#include "bodies/swarm.h"

/* Not collective. Copies the centres of the points from `first` on into their coordinates. */
PetscErrorCode SwarmCopyCentres(DM swarm, int first);

/* Copies all centres, and sets each point's cell. If the mesh is divided among the ranks, `ranks` gets the rank that
   has each of those cells, where the point then has to go; free it with PetscFree(). Otherwise it gets NULL. */
PetscErrorCode SwarmLocate(DM swarm, int **ranks);

/* Locates the points and sends them there. It changes only the swarm, as an application's own migration does. */
PetscErrorCode SwarmFollowMesh(DM swarm);

/* Locates the points, and says whether any, on any rank, has to go to another. */
PetscErrorCode SwarmNeedsMigration(DM swarm, bool *needs);

#endif
