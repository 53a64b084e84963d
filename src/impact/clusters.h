/* Clusters: the connected components of the graph of a sparse symmetric matrix, across ranks. */
#ifndef RELCP_IMPACT_CLUSTERS_H
#define RELCP_IMPACT_CLUSTERS_H

#include "sys/sys.h"
#include <petscmat.h>
#include <petscsf.h>

/* A place in a total order. Keys are compared lexicographically. */
enum { KEY_PARTS = 4 };

typedef struct {
  PetscInt64 part[KEY_PARTS];
} OrderKey;

static const OrderKey last_key = {{INT64_MAX, INT64_MAX, INT64_MAX, INT64_MAX}};

static inline bool KeyPrecedes(const OrderKey *a, const OrderKey *b)
{
  for (int k = 0; k < KEY_PARTS; k++)
    if (a->part[k] != b->part[k]) return a->part[k] < b->part[k];
  return false;
}

typedef struct Clusters {
  MPI_Comm     comm;
  int          rows, ghosts; /* ghosts are other ranks' rows that are coupled with these, and follow them in arrays */
  PetscInt     first;        /* the global index of row 0 */
  int         *start, *neighbour; /* the adjacency lists, in CSR form */
  PetscInt    *ghost_index;
  int          count, *of;     /* the number of clusters with rows on this rank; the cluster of each row */
  PetscSF      to_ghosts;      /* NULL on one rank, like the next */
  PetscSF      to_leaders;     /* from each local cluster to its lowest global row */
  double      *parts, *totals; /* work arrays of a reduction: on this rank, and at each cluster's first row */
  MPI_Datatype key_type;       /* an OrderKey, and the minimum of two; they exist if the PetscSFs do */
  MPI_Op       key_min;
} Clusters;

/* A must have a diagonal of order one. */
PetscErrorCode ClustersFind(Mat A, Clusters *clusters);
PetscErrorCode ClustersDestroy(Clusters *clusters);

/* Replaces each row's value by its cluster's MPI_SUM, MPI_MAX or MPI_MIN. */
PetscErrorCode ClustersReduce(const Clusters *clusters, MPI_Op op, double values[]);

/* Fills in the ghosts' values, after those of the rows. */
PetscErrorCode ClustersShare(const Clusters *clusters, double values[]);

/* The same two for keys. The first replaces each row's key by the lowest of its cluster. */
PetscErrorCode ClustersMinKeys(const Clusters *clusters, OrderKey keys[]);
PetscErrorCode ClustersShareKeys(const Clusters *clusters, OrderKey keys[]);

#endif
