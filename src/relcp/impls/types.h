/* The built-in types of ReLCP. */
#ifndef RELCP_RELCP_IMPLS_TYPES_H
#define RELCP_RELCP_IMPLS_TYPES_H

#include "sys/sys.h"
#include <relcp/private/relcpimpl.h>

extern PetscFunctionList relcp_types;

PetscErrorCode TypeSet(ReLCP lcp, ReLCPType type);

PetscErrorCode ReLCPCreate_Recursive(ReLCP lcp);
PetscErrorCode ReLCPCreate_Single(ReLCP lcp);
PetscErrorCode ReLCPCreate_Multisphere(ReLCP lcp);
PetscErrorCode ReLCPSolve_Single(ReLCP lcp);

/* Other types ignore the call. */
PetscErrorCode MultisphereSetCount(ReLCP lcp, PetscInt count);

enum { MAX_PROXIES = 1000 };

#endif
