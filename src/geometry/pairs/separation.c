/* The table of kernels by pair of shapes, and the calls that go through it. */
#include "geometry/pairs/convex.h"
#include "geometry/pairs/kernels.h"
#include "geometry/shapes/flat_feature.h"

/* The higher family comes first. A pair without an entry gets SeparateConvexSolids(). */
static PairKernel *const kernels[SHAPE_FAMILIES][SHAPE_FAMILIES] = {
    [FAMILY_ELLIPSOID][FAMILY_ELLIPSOID] = SeparateEllipsoids,
    [FAMILY_ROD][FAMILY_ELLIPSOID] = SeparateRodEllipsoid,
    [FAMILY_ROD][FAMILY_ROD] = SeparateRods,
    [FAMILY_FLAT][FAMILY_ROD] = SeparateFlats,
    [FAMILY_FLAT][FAMILY_FLAT] = SeparateFlats,
    [FAMILY_TORUS][FAMILY_FLAT] = SeparateTorus,
    [FAMILY_TORUS][FAMILY_CONVEX] = SeparateTorus,
    [FAMILY_TORUS][FAMILY_ELLIPSOID] = SeparateTorus,
    [FAMILY_TORUS][FAMILY_ROD] = SeparateTorus,
    [FAMILY_TORUS][FAMILY_TORUS] = SeparateTorus,
};

static PairKernel *KernelOf(ShapeFamily higher, ShapeFamily lower)
{
  if (higher == FAMILY_COMPOUND) return SeparateCompound;
  return kernels[higher][lower] ? kernels[higher][lower] : SeparateConvexSolids;
}

static void SwapBodies(ContactPoint *contact)
{
  for (int k = 0; k < 3; k++) {
    const double arm = contact->arm[0][k];

    contact->arm[0][k] = contact->arm[1][k];
    contact->arm[1][k] = arm;
    contact->normal[k] = -contact->normal[k];
  }
}

static int Separate(const Solid *a, const Solid *b, const double d[3], double cutoff, bool all, ContactPoint contacts[])
{
  if (IsSuperellipsoidPair(a, b)) {
    SeparateSuperellipsoids(a, b, d, cutoff, false, contacts);
    return 1;
  }
  const ShapeFamily first = ShapeOpsOf(a->shape)->family, second = ShapeOpsOf(b->shape)->family;

  if (first >= second) return KernelOf(first, second)(a, b, d, cutoff, all, contacts);
  contacts[0] = (ContactPoint){.normal = {-contacts[0].normal[0], -contacts[0].normal[1], -contacts[0].normal[2]}};
  const int count = KernelOf(second, first)(b, a, (double[3]){-d[0], -d[1], -d[2]}, cutoff, all, contacts);

  for (int k = 0; k < count; k++) SwapBodies(&contacts[k]);
  return count;
}

void Separation(const Solid *a, const Solid *b, const double d[3], double cutoff, ContactPoint *contact)
{
  Separate(a, b, d, cutoff, false, contact);
}

void SeparationRoughly(const Solid *a, const Solid *b, const double d[3], double cutoff, ContactPoint *contact)
{
  if (a->shape == RELCP_ELLIPSOID && b->shape == RELCP_ELLIPSOID) SeparateEllipsoidsRoughly(a, b, d, cutoff, contact);
  else if (IsSuperellipsoidPair(a, b)) SeparateSuperellipsoids(a, b, d, cutoff, true, contact);
  else if ((SolidIsFlat(a) || SolidIsFlat(b)) && ShapeIsConvex(a->shape) && ShapeIsConvex(b->shape))
    SeparateConvexWithoutGuess(a, b, d, cutoff, contact);
  else Separation(a, b, d, cutoff, contact);
}

int SeparationAll(const Solid *a, const Solid *b, const double d[3], double cutoff,
                  ContactPoint contacts[MAX_CONTACT_POINTS])
{
  return Separate(a, b, d, cutoff, true, contacts);
}

double SeparationAlong(const Solid *a, const Solid *b, const double d[3], const double normal[3])
{
  const double back[3] = {-normal[0], -normal[1], -normal[2]};
  double       arm[3];

  return Dot(normal, d) - SolidSupport(a, normal, arm) - SolidSupport(b, back, arm);
}
