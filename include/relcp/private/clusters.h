/* The rows of a sparse symmetric matrix that are coupled, directly or through others, on any rank. */
#ifndef RELCP_CLUSTERS_H
#define RELCP_CLUSTERS_H

#include <petscmat.h>
#include <petscsf.h>
#include <relcp/private/sys.h>

typedef struct {
  MPI_Comm  comm;
  int       rows, ghosts; /* ghosts are other ranks' rows that are coupled with these, and follow them in arrays */
  PetscInt  first;        /* the global index of row 0 */
  int      *start, *neighbour;
  PetscInt *ghost_index;
  int       count, *of; /* the clusters that have rows here, and that of each row */
  PetscSF   to_ghosts;  /* NULL on one rank, like the next */
  PetscSF   to_leaders; /* from each cluster here to its first row anywhere */
  double   *parts, *wholes;
} Clusters;

/* A must have a diagonal of order one. */
PetscErrorCode ClustersFind(Mat A, Clusters *clusters);
PetscErrorCode ClustersDestroy(Clusters *clusters);

/* Replaces each row's value by its cluster's MPI_SUM, MPI_MAX or MPI_MIN. */
PetscErrorCode ClustersReduce(const Clusters *clusters, MPI_Op op, double values[]);

/* Fills in the ghosts' values, after those of the rows. */
PetscErrorCode ClustersShare(const Clusters *clusters, double values[]);

#endif
