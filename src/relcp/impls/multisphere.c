/* The baseline that true surfaces are compared with: each body is a clump of spheres, and a step is one LCP. */
#include "relcp/impls/multisphere.h"
#include "relcp/impls/types.h"

enum { DEFAULT_PROXIES = 7 };

PetscErrorCode MultisphereSetCount(ReLCP lcp, PetscInt count)
{
  PetscFunctionBegin;
  PetscCheck(count >= 1 && count <= MAX_PROXIES, ReLCPComm(lcp), PETSC_ERR_ARG_OUTOFRANGE,
             "A body cannot be %" PetscInt_FMT " spheres", count);
  if (!lcp->bodies->proxies || lcp->bodies->proxies == count) PetscFunctionReturn(PETSC_SUCCESS);
  lcp->bodies->proxies = (int)count;
  lcp->bodies->needs_validation = true;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static void CheckBody(const Bodies *bodies, PetscInt64 id, ReLCPShape shape, char message[MESSAGE_SIZE])
{
  if (!ShapeHasProxySpheres(shape))
    snprintf(message, MESSAGE_SIZE, "-relcp_type multisphere: body %lld is a %s, which has no spheres", (long long)id,
             ShapeKindOf(shape)->name);
  else if (ShapeOpsOf(shape)->odd_proxy_count && bodies->proxies % 2 == 0)
    snprintf(message, MESSAGE_SIZE, "-relcp_multisphere_count: %d is even, but %ss like body %lld need an odd number",
             bodies->proxies, ShapeKindOf(shape)->name, (long long)id);
}

/* The statistics report the overlap of the true surfaces, and that of the spheres beside it. */
static PetscErrorCode ReLCPSolve_Multisphere(ReLCP lcp)
{
  PetscFunctionBegin;
  PetscCall(ReLCPSolve_Single(lcp));
  if (lcp->reason < 0 || !lcp->problem.of_bodies) PetscFunctionReturn(PETSC_SUCCESS);
  lcp->statistics.proxy_overlap = Max(lcp->statistics.proxy_overlap, lcp->progress.overlap);
  lcp->progress.overlap = lcp->contacts->overlaps.true_depth;
  PetscCall(Reduce(ReLCPComm(lcp), MPI_MAX, 1, &lcp->progress.overlap));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ReLCPView_Multisphere(ReLCP lcp, PetscViewer viewer)
{
  return PetscViewerASCIIPrintf(viewer, "%d spheres for each body\n", lcp->bodies->proxies);
}

static PetscErrorCode ReLCPDestroy_Multisphere(ReLCP lcp)
{
  lcp->bodies->proxies = 0;
  lcp->bodies->needs_validation = true;
  return PETSC_SUCCESS;
}

/*MC
  RELCPMULTISPHERE - A baseline in which each body is a clump of spheres, and a step is one LCP

  Options Database Keys:
+ -relcp_multisphere_count <n>    - spheres for each body; the default is 7
- -relcp_single_stabilised <bool> - whether a step corrects the overlaps that it finds

  Level: advanced

  Note:
  It bounds no overlap. The statistics have that of the true surfaces in `max_overlap`, and that of the spheres in
`proxy_overlap`.

.seealso: `ReLCPSetType()`, `ReLCPMultisphereSetCount()`, `RELCPSINGLE`, `RELCPRECURSIVE`
M*/
PetscErrorCode ReLCPCreate_Multisphere(ReLCP lcp)
{
  PetscFunctionBegin;
  lcp->bodies->proxies = DEFAULT_PROXIES;
  lcp->bodies->check_proxies = CheckBody;
  lcp->bodies->needs_validation = true;
  lcp->contacts->neighbours.addparts = ProxiesAddPairs;
  lcp->contacts->part_tests = &proxy_tests;
  lcp->ops->solve = ReLCPSolve_Multisphere;
  lcp->ops->view = ReLCPView_Multisphere;
  lcp->ops->destroy = ReLCPDestroy_Multisphere;
  PetscFunctionReturn(PETSC_SUCCESS);
}
