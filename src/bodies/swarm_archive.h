/* A swarm in a checkpoint. */
#ifndef RELCP_BODIES_SWARM_ARCHIVE_H
#define RELCP_BODIES_SWARM_ARCHIVE_H

#include "bodies/swarm.h"
#include "io/hdf5/archive.h"

/* All fields of a swarm, the application's too. The second creates a swarm that has the fields but no points, and the
   third replaces a swarm's points. */
PetscErrorCode ArchiveWriteSwarm(Archive *archive, DM swarm, const UserFields *user);
PetscErrorCode ArchiveCreateSwarm(Archive *archive, DM *swarm);
PetscErrorCode ArchiveReadSwarm(Archive *archive, DM swarm, UserFields *user);

/* A registered shape gets its number from the order of the calls, so a restart has to find it by its name. */
typedef struct {
  char list[MAX_SHAPES * SHAPE_NAME_SIZE]; /* for ShapeRenumber() */
} ShapeNames;

PetscErrorCode ArchiveWriteShapeNames(Archive *archive);
PetscErrorCode ArchiveReadShapeNames(Archive *archive, ShapeNames *names);

/* Saves or loads all fields of the local points, for an archive in memory. */
PetscErrorCode ArchiveTransferSwarm(Archive *archive, DM swarm);

#endif
