/* Initial configurations without overlaps, so that a study needs no input file. */
#ifndef RELCP_GENERATE_H
#define RELCP_GENERATE_H

#include <relcp/bodies.h>

typedef enum { RELCP_LAYOUT_RANDOM, RELCP_LAYOUT_LATTICE } ReLCPLayout;

PETSC_EXTERN PetscErrorCode ReLCPGenerateBodies(ReLCP lcp, ReLCPLayout layout, const ReLCPBody *model, PetscInt count,
                                                PetscReal volume_fraction);
PETSC_EXTERN PetscErrorCode ReLCPGenerateChainmail(ReLCP lcp, const ReLCPBody *ring, PetscInt columns, PetscInt rows);

#endif
