/* What the bodies of a generator or of an inflow are drawn from: kinds of bodies, and a distribution of sizes. */
#ifndef RELCP_BODIES_MIXTURE_H
#define RELCP_BODIES_MIXTURE_H

#include "sys/sys.h"
#include <relcp/generate.h>

enum { SUPPLIES = RELCP_SUPPLY_INFLOW + 1, MAX_KINDS = 1000, MAX_SIEVES = 1000 };

typedef struct {
  ReLCPSizeDistribution distribution;
  ListOf(double)        diameters, passing;
  ListOf(ReLCPBody)     kinds; /* none stands for the supply's own model */
  ListOf(double)        shares;
  bool                  by_mass, has_materials; /* without the second, the kinds get the model's material */
  ListOf(double)        numbers;                /* the kinds' cumulative shares by number, from MixtureWeigh() */
} Mixture;

static inline bool MixtureIsSet(const Mixture *mixture)
{
  return mixture->kinds.count || mixture->distribution != RELCP_SIZES_EQUAL;
}

/* These refuse values that are not valid, with a message that starts with `origin`, and then change nothing. */
PetscErrorCode MixtureSetDistribution(MPI_Comm comm, const char *origin, ReLCPSizeDistribution distribution, int count,
                                      const double diameters[], const double passing[], Mixture *mixture);
PetscErrorCode MixtureSetKinds(MPI_Comm comm, const char *origin, int count, const ReLCPBody kinds[],
                               const double shares[], bool by_mass, Mixture *mixture);
void           MixtureFree(Mixture *mixture);

/* Call it before the draws. `density` is that of the kinds that have no mass. */
PetscErrorCode MixtureWeigh(Mixture *mixture, double density);

/* The model as one of the kinds, at the size that this share of the bodies are below. */
ReLCPBody MixtureBody(const Mixture *mixture, const ReLCPBody *model, int kind, double quantile);

/* Body `index` of a stream. With `even`, any run of them has nearly the exact shares; otherwise each is independent. */
ReLCPBody MixtureDraw(const Mixture *mixture, const ReLCPBody *model, PetscInt seed, PetscInt64 index, bool even);

#endif
