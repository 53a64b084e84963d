/* A shape at a pose, and the table of operations that each shape provides. Plain C. */
#ifndef RELCP_GEOMETRY_SHAPES_SOLID_H
#define RELCP_GEOMETRY_SHAPES_SOLID_H

#include "geometry/shapes/shapes.h"
#include "sys/vec3.h"

typedef struct {
  ReLCPShape shape;
  int        proxies; /* the number of spheres that replace it in the multi-sphere method, or 0 */
  double     size[3], x[3], q[4];
  double     stretch; /* what a spherocylinder gains in length during a motion */
  union {             /* kept up to date by SolidPrepare() */
    double form[6];   /* ellipsoid: R diag(a^2, b^2, c^2) R' */
    double axis[3];   /* sphere, spherocylinder and torus: the body z axis */
    struct {
      double parameters[2], inner, outer, rounding;
    } hull; /* all other shapes; set by SolidMake() */
  };
} Solid;

/* A motion is six numbers: a translation, then a world-frame rotation vector. */
enum { MOTION = 6 };

/* Shapes of one family share their collision kernels, with bodies and with walls. FAMILY_CONVEX needs only a support
   function, so it suits any convex shape. A "rod" is a sphere or a spherocylinder. A "flat" has flat faces. */
typedef enum {
  FAMILY_CONVEX,
  FAMILY_ELLIPSOID,
  FAMILY_ROD,
  FAMILY_FLAT,
  FAMILY_TORUS,
  FAMILY_COMPOUND,
  SHAPE_FAMILIES
} ShapeFamily;

typedef struct FlatFeature FlatFeature; /* flat_feature.h */

/* The rotations that leave a surface in place: none, those about the body z axis, or all. */
typedef enum { SYMMETRY_NONE, SYMMETRY_AXIAL, SYMMETRY_SPHERICAL } Symmetry;

/* Most members implement the function below that has their name. Those marked optional may be NULL. */
struct ShapeOps {
  ShapeFamily family;
  Symmetry    symmetry;
  bool        convex;
  bool        flat; /* generated in a planar scene, it keeps its z axis normal to the plane */

  /* Optional: conditions between the sizes, each of which is already in range. Returns as ShapeFindBadSize(). */
  int (*check)(const double size[3], const char **why);
  bool (*check_parameters)(const Solid *solid, char why[WHY_SIZE]); /* optional */
  /* For hulls only: the radii that SolidMake() stores. See SolidInnerRadius(). */
  void (*radii)(const Solid *solid, double *inner, double *outer);
  void (*prepare)(Solid *solid); /* optional */
  double (*volume)(const Solid *solid);
  void (*inertia)(const Solid *solid, double mass, double moments[3]);
  double (*projected_area)(const Solid *solid);
  void (*equivalent_ellipsoid)(const Solid *solid, double semi_axes[3]);
  double (*support)(const Solid *solid, const double n[3], double arm[3]);
  int (*feature)(const Solid *solid, const double arm[3]);
  /* A bound on how far the surface advances along its normal, per radian of rotation. */
  double (*lever_arm)(const Solid *solid);

  /* For FAMILY_FLAT, whose surface lies `rounding` beyond a core. Vectors are in the body frame, and n has any length.
   */
  double (*rounding)(const Solid *solid);
  void (*core_support)(const Solid *solid, const double n[3], double point[3]);
  void (*core_feature)(const Solid *solid, const double n[3], FlatFeature *feature);

  /* Optional: the spheres of the multi-sphere method. */
  double (*proxy_sphere)(const Solid *solid, int index, double arm[3]);
  Symmetry proxy_symmetry;  /* of their union */
  bool     odd_proxy_count; /* an even number of them is refused */
};

/* The shape must exist, as it does in every body that has passed ShapeCheck(). */
static inline const ShapeOps *ShapeOpsOf(ReLCPShape shape)
{
  return shape_kinds[shape]->ops;
}

static inline bool ShapeIsConvex(ReLCPShape shape)
{
  return ShapeOpsOf(shape)->convex;
}

static inline bool ShapeHasProxySpheres(ReLCPShape shape)
{
  return ShapeOpsOf(shape)->proxy_sphere != NULL;
}

/* Whether every rotation leaves its surface in place. */
static inline bool SolidIsSpherical(const Solid *solid)
{
  return ShapeOpsOf(solid->shape)->symmetry == SYMMETRY_SPHERICAL;
}

/* A solid at the origin, with the identity as its orientation. Threads must not call it. */
Solid SolidMake(ReLCPShape shape, const double size[3], const double parameters[2]);

/* Call it after each change of the orientation or the sizes. */
void SolidPrepare(Solid *solid);

void   SolidMove(const Solid *from, const double motion[MOTION], double fraction, Solid *to);
double SolidVolume(const Solid *solid);
void   SolidInertia(const Solid *solid, double mass, double moments[3]);
double SolidProjectedArea(const Solid *solid); /* the area projected along z; a torus must lie flat */

/* The orientation of the axes that SolidInertia() and the next function refer to. It is Solid.q but for named shapes.
 */
void SolidPrincipalFrame(const Solid *solid, double q[4]);

/* The semi-axes of the ellipsoid that replaces it in hydrodynamics. */
void SolidEquivalentEllipsoid(const Solid *solid, double semi_axes[3]);

/* The support function along a unit vector; a torus or a compound has that of its convex hull. `arm` gets the support
   point, from the centre. */
static inline double SolidSupport(const Solid *solid, const double n[3], double arm[3])
{
  return ShapeOpsOf(solid->shape)->support(solid, n, arm);
}

/* The support function along a coordinate axis, in the direction -1 or 1. */
double SolidExtent(const Solid *solid, int axis, double side);

/* The feature that a surface point lies on. It is fixed in the body, so it identifies a contact point from step to
   step. A sphere has only 0, a torus the quarters 0 to 3, and the others the ends 1 and 2 of their long axis. */
int SolidFeature(const Solid *solid, const double arm[3]);

/* Bounds for a rotation together with the stretch: on how far the surface advances along its normal, and on how far
   the support function rises above the linear interpolation between its first and last values. */
double SolidRotationBound(const Solid *solid, const double turn[3]);
double SolidChordDeviation(const Solid *solid, const double turn[3]);

/* A bound on how far the surface has moved since the solid had orientation q. */
double SolidTurnedSince(const Solid *solid, const double q[4]);

/* The inscribed spheres of the multi-sphere method: their number, and the radius and the centre of one. */
int    ProxyCount(const Solid *solid);
double ProxySphere(const Solid *solid, int index, double arm[3]);

static inline bool SolidIsCompound(const Solid *solid)
{
  return ShapeIsNamed(solid->shape) && ShapeOpsOf(solid->shape)->family == FAMILY_COMPOUND;
}

/* Sets a part at the compound's pose and size. `offset` leads from the compound's centre to the part's. */
int  CompoundPartCount(const Solid *compound);
void CompoundPart(const Solid *compound, int index, Solid *part, double offset[3]);

/* Whether it uses Solid.hull. Every shape after the torus does. */
static inline bool SolidIsHull(const Solid *solid)
{
  return solid->shape >= RELCP_SUPERELLIPSOID;
}

/* Half the distance between the cap centres. A sphere is a spherocylinder without a cylinder. */
static inline double SolidHalfCylinder(const Solid *solid)
{
  return solid->shape == RELCP_SPHEROCYLINDER ? solid->size[1] / 2 - solid->size[0] : 0;
}

/* The radius of an inscribed sphere, and that of the bounding sphere. The loops over pairs call these too often for an
   indirect call. So four shapes have their formulas here, and any other has its radii stored by SolidMake(). */
static inline double SolidInnerRadius(const Solid *solid)
{
  if (SolidIsHull(solid)) return solid->hull.inner;
  return solid->shape == RELCP_ELLIPSOID ? Min(solid->size[0], Min(solid->size[1], solid->size[2])) : solid->size[0];
}

static inline double SolidOuterRadius(const Solid *solid)
{
  if (SolidIsHull(solid)) return solid->hull.outer;
  if (solid->shape == RELCP_ELLIPSOID) return Max(solid->size[0], Max(solid->size[1], solid->size[2]));
  if (solid->shape == RELCP_TORUS) return solid->size[0] + solid->size[1];
  return solid->shape == RELCP_SPHEROCYLINDER ? solid->size[1] / 2 : solid->size[0];
}

/* A bound on how far any part of the surface advances along its normal during a motion. */
static inline double SolidDisplacement(const Solid *solid, const double motion[MOTION])
{
  return Norm(motion) + Min(SolidRotationBound(solid, motion + 3), 2 * SolidOuterRadius(solid) + solid->stretch);
}

#endif
