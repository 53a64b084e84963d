/* The kinds and the sizes of the bodies that are generated or that flow in. */
#include "bodies/bodies.h"
#include "relcp/interface/access.h"

static PetscErrorCode FindMixture(ReLCP lcp, ReLCPSupply supply, Mixture **mixture)
{
  PetscFunctionBegin;
  CheckObject(lcp, RELCP_CLASSID);
  PetscCheck((unsigned)supply < SUPPLIES, ReLCPComm(lcp), PETSC_ERR_ARG_OUTOFRANGE, "%d is not a ReLCPSupply",
             (int)supply);
  *mixture = &lcp->bodies->mixtures[supply];
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPSetSizeDistribution - Sets the sizes of the bodies that the generator or the inflow makes

  Logically Collective

  Input Parameters:
+ lcp          - the contact solver
. supply       - `RELCP_SUPPLY_GENERATOR` or `RELCP_SUPPLY_INFLOW`
. distribution - its kind
. count        - 2, or the number of sieves; not used with `RELCP_SIZES_EQUAL`
. diameters    - the smallest and the largest; the median and the geometric standard deviation; or the rising sieves.
                 `NULL` with `RELCP_SIZES_EQUAL`.
- passing      - for sieves only: the share of the volume that passes each, from 0 up to 1 or 100; otherwise `NULL`

  Options Database Keys:
+ -relcp_generate_uniform <min,max>      - uniform by number
. -relcp_generate_lognormal <median,gsd> - log-normal by number, and cut off at 3 standard deviations
. -relcp_generate_sieve <file>           - a CSV table with the columns diameter and passing
. -relcp_inflow_uniform <min,max>        - the same for the inflow
. -relcp_inflow_lognormal <median,gsd>   - likewise
- -relcp_inflow_sieve <file>             - likewise

  Level: intermediate

  Note:
  A diameter is that of the sphere of the body's volume. The model, or each kind of a mixture, then gives only the
  proportions and the density.

.seealso: `ReLCPGetSizeDistribution()`, `ReLCPSetMixture()`, `ReLCPGenerateBodies()`, `ReLCPSetInflow()`
@*/
PetscErrorCode ReLCPSetSizeDistribution(ReLCP lcp, ReLCPSupply supply, ReLCPSizeDistribution distribution,
                                        PetscInt count, const PetscReal diameters[], const PetscReal passing[])
{
  Mixture *mixture;

  PetscFunctionBegin;
  PetscCall(FindMixture(lcp, supply, &mixture));
  PetscCall(MixtureSetDistribution(ReLCPComm(lcp), "The distribution of sizes", distribution,
                                   (int)PetscMin(count, INT_MAX), diameters, passing, mixture));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPGetSizeDistribution - Gets the sizes of the bodies that the generator or the inflow makes

  Not Collective

  Input Parameters:
+ lcp    - the contact solver
- supply - `RELCP_SUPPLY_GENERATOR` or `RELCP_SUPPLY_INFLOW`

  Output Parameters:
+ distribution - optional: its kind
. count        - optional: the length of the arrays
. diameters    - optional: as they were set; they last until they are set again
- passing      - optional: likewise, or NULL without sieves

  Level: intermediate

.seealso: `ReLCPSetSizeDistribution()`
@*/
PetscErrorCode ReLCPGetSizeDistribution(ReLCP lcp, ReLCPSupply supply, ReLCPSizeDistribution *distribution,
                                        PetscInt *count, const PetscReal *diameters[], const PetscReal *passing[])
{
  Mixture *mixture;

  PetscFunctionBegin;
  PetscCall(FindMixture(lcp, supply, &mixture));
  if (distribution) *distribution = mixture->distribution;
  if (count) *count = mixture->diameters.count;
  if (diameters) *diameters = mixture->diameters.items;
  if (passing) *passing = mixture->passing.count ? mixture->passing.items : NULL;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPSetMixture - Lets the generator or the inflow make several kinds of bodies

  Logically Collective

  Input Parameters:
+ lcp     - the contact solver
. supply  - `RELCP_SUPPLY_GENERATOR` or `RELCP_SUPPLY_INFLOW`
. count   - the number of kinds, or 0 for the model alone
. kinds   - each gives a shape with its sizes and parameters, a mass and a material; `NULL` if there are none
. shares  - of each kind, in any unit; `NULL` if there are none
- by_mass - whether those are shares of the mass, and not of the number

  Options Database Keys:
+ -relcp_generate_mixture <file> - a CSV table with a row for each kind
- -relcp_inflow_mixture <file>   - the same for the inflow

  Level: intermediate

  Note:
  The model gives whatever a kind does not.

.seealso: `ReLCPGetMixture()`, `ReLCPSetSizeDistribution()`, `ReLCPGenerateBodies()`, `ReLCPSetInflow()`
@*/
PetscErrorCode ReLCPSetMixture(ReLCP lcp, ReLCPSupply supply, PetscInt count, const ReLCPBody kinds[],
                               const PetscReal shares[], PetscBool by_mass)
{
  Mixture *mixture;

  PetscFunctionBegin;
  PetscCall(FindMixture(lcp, supply, &mixture));
  PetscCall(
      MixtureSetKinds(ReLCPComm(lcp), "The mixture", (int)PetscMin(count, INT_MAX), kinds, shares, by_mass, mixture));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPGetMixture - Gets the kinds of bodies that the generator or the inflow makes

  Not Collective

  Input Parameters:
+ lcp    - the contact solver
- supply - `RELCP_SUPPLY_GENERATOR` or `RELCP_SUPPLY_INFLOW`

  Output Parameters:
+ count   - optional: the number of kinds, or 0 for the model alone
. kinds   - optional: as they were set; they last until they are set again
. shares  - optional: likewise
- by_mass - optional: whether those are shares of the mass

  Level: intermediate

.seealso: `ReLCPSetMixture()`
@*/
PetscErrorCode ReLCPGetMixture(ReLCP lcp, ReLCPSupply supply, PetscInt *count, const ReLCPBody *kinds[],
                               const PetscReal *shares[], PetscBool *by_mass)
{
  Mixture *mixture;

  PetscFunctionBegin;
  PetscCall(FindMixture(lcp, supply, &mixture));
  if (count) *count = mixture->kinds.count;
  if (kinds) *kinds = mixture->kinds.items;
  if (shares) *shares = mixture->shares.items;
  if (by_mass) *by_mass = mixture->by_mass ? PETSC_TRUE : PETSC_FALSE;
  PetscFunctionReturn(PETSC_SUCCESS);
}
