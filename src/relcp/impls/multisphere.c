/* The baseline that true surfaces are compared with: each body is a clump of spheres, and a step is one LCP. */
#include <relcp/private/relcpimpl.h>

/*@
  ReLCPMultisphereSetCount - Sets how many spheres stand in for each body under `RELCPMULTISPHERE`

  Logically Collective

  Options Database Key:
. -relcp_multisphere_count <n> - from 1 to 1000; the default is 7

  They are evenly spaced along the long axis of an ellipsoid or a spherocylinder, or around a torus. Ellipsoids need
  an odd number, so that one sphere fills their waist. Other types ignore the call.
@*/
PetscErrorCode ReLCPMultisphereSetCount(ReLCP lcp, PetscInt count)
{
  PetscFunctionBegin;
  PetscValidHeaderSpecific(lcp, RELCP_CLASSID, 1);
  PetscCheck(count >= 1 && count <= MOST_PROXIES, ReLCPComm(lcp), PETSC_ERR_ARG_OUTOFRANGE,
             "A body cannot be %" PetscInt_FMT " spheres", count);
  if (!lcp->bodies.proxies || lcp->bodies.proxies == count) PetscFunctionReturn(PETSC_SUCCESS);
  lcp->bodies.proxies = (int)count;
  lcp->unchecked = true;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ReLCPSetFromOptions_Multisphere(ReLCP lcp, Options o)
{
  PetscInt count = lcp->bodies.proxies;

  PetscFunctionBegin;
  PetscCall(OptionInt(o, "-relcp_multisphere_count", "Spheres for each body", 1, MOST_PROXIES, &count));
  PetscCall(ReLCPMultisphereSetCount(lcp, count));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ReLCPView_Multisphere(ReLCP lcp, PetscViewer viewer)
{
  return PetscViewerASCIIPrintf(viewer, "%d spheres for each body\n", lcp->bodies.proxies);
}

static PetscErrorCode ReLCPDestroy_Multisphere(ReLCP lcp)
{
  lcp->bodies.proxies = 0;
  lcp->unchecked = true;
  return PETSC_SUCCESS;
}

PetscErrorCode ReLCPCreate_Multisphere(ReLCP lcp)
{
  PetscFunctionBegin;
  PetscCall(ReLCPCreate_Single(lcp));
  lcp->bodies.proxies = 7;
  lcp->unchecked = true;
  lcp->ops->setfromoptions = ReLCPSetFromOptions_Multisphere;
  lcp->ops->view = ReLCPView_Multisphere;
  lcp->ops->destroy = ReLCPDestroy_Multisphere;
  PetscFunctionReturn(PETSC_SUCCESS);
}
