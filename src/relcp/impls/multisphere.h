/* The contacts between the spheres of the multi-sphere baseline. */
#ifndef RELCP_RELCP_IMPLS_MULTISPHERE_H
#define RELCP_RELCP_IMPLS_MULTISPHERE_H

#include "contact/narrow_phase.h"

extern const PairTests proxy_tests;

void ProxiesAddPairs(const Bodies *bodies, const Pair *whole, PairList *found);

#endif
