/* What every entry of the tables of shapes and walls must provide. A new entry is tested without being named here. */
#include "../support/harness.h"
#include "geometry/walls/surface.h"

static void Ball(PETSC_UNUSED const double parameters[2], const double n[3], double point[3],
                 PETSC_UNUSED void *context)
{
  Copy(n, point);
}

static void Destroy(void)
{
}

static Solid DefaultSolid(ReLCPShape shape)
{
  return SolidMake(shape, ShapeKindOf(shape)->default_size, ShapeKindOf(shape)->default_parameters);
}

static PetscErrorCode EveryShapeIsCompleteAndHasValidDefaults(PETSC_UNUSED MPI_Comm comm)
{
  char why[WHY_SIZE];

  PetscFunctionBeginUser;
  PetscCall(ReLCPShapeRegister("ball", Ball, NULL, NULL));
  for (int shape = 0; shape < MAX_SHAPES; shape++) {
    const ShapeKind *kind = ShapeKindOf((ReLCPShape)shape);

    if (!kind) continue;
    const ShapeOps *ops = kind->ops;

    Expect(ShapeFind(kind->name) == shape);
    Expect(ShapeCheck((ReLCPShape)shape, kind->default_size, kind->default_parameters, why));
    Expect(ops->volume && ops->inertia && ops->projected_area && ops->equivalent_ellipsoid && ops->support);
    Expect(ops->feature && ops->lever_arm && (ops->convex || ops->family != FAMILY_CONVEX));
    const Solid solid = DefaultSolid((ReLCPShape)shape);

    Expect(SolidInnerRadius(&solid) > 0 && SolidInnerRadius(&solid) <= SolidOuterRadius(&solid));
    for (int k = 0; k < 3; k++) Expect(SolidExtent(&solid, k, 1) <= SolidOuterRadius(&solid));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode FeaturesTurnWithTheBody(PETSC_UNUSED MPI_Comm comm)
{
  static const struct {
    double     size[3], arm[3];
    ReLCPShape shape;
    int        feature;
  } cases[] = {{{1}, {0, 0, 1}, RELCP_SPHERE, 0},
               {{1, 4}, {1, 0, -1}, RELCP_SPHEROCYLINDER, 1},
               {{1, 4}, {-1, 0, 1}, RELCP_SPHEROCYLINDER, 2},
               {{1, 3, 2}, {1, -1, 1}, RELCP_ELLIPSOID, 1},
               {{3, 1, 2}, {1, -1, -1}, RELCP_SUPERELLIPSOID, 2},
               {{1, 4}, {-3, -3, 0}, RELCP_TORUS, 0},
               {{1, 4}, {3, -3, 0}, RELCP_TORUS, 1},
               {{1, 4}, {-3, 3, 0}, RELCP_TORUS, 2},
               {{1, 4}, {3, 3, 0}, RELCP_TORUS, 3}};
  const double motion[MOTION] = {0, 0, 0, 1, -2, 0.5};

  PetscFunctionBeginUser;
  for (size_t k = 0; k < PETSC_STATIC_ARRAY_LENGTH(cases); k++) {
    const Solid solid = SolidMake(cases[k].shape, cases[k].size, (double[2]){4});
    Solid       turned;
    double      arm[3];

    SolidMove(&solid, motion, 1, &turned);
    Rotate(motion + 3, cases[k].arm, arm);
    Expect(SolidFeature(&solid, cases[k].arm) == cases[k].feature && SolidFeature(&turned, arm) == cases[k].feature);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode OnlyRegisteredShapesTakeADestructor(PETSC_UNUSED MPI_Comm comm)
{
  ReLCPShape ball;

  PetscFunctionBeginUser;
  PetscCall(ReLCPShapeRegister("ball", Ball, NULL, &ball));
  Expect(!ShapeKindOf(ball)->destroy_context);
  Expect(ShapeSetContextDestroy(ball, Destroy) && ShapeKindOf(ball)->destroy_context == Destroy);
  Expect(ShapeSetContextDestroy(ball, NULL));
  Expect(!ShapeSetContextDestroy(RELCP_TORUS, Destroy) &&
         !ShapeSetContextDestroy(RELCP_LAST_REGISTERED_SHAPE, Destroy));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The gap lies between those of the bounding sphere and of a surface point. */
static PetscErrorCode EveryShapeCollidesWithEveryWall(PETSC_UNUSED MPI_Comm comm)
{
  const double slack = 1e-6; /* the accuracy of the least accurate kernel */
  char         why[WHY_SIZE];

  PetscFunctionBeginUser;
  for (int wall = 0; wall_shape_names[wall]; wall++) {
    const WallOps *ops = wall_ops[wall];
    const Surface  surface = {.shape = (ReLCPWallShape)wall,
                              .axis = {0, 0, 1},
                              .radius = ops->has_radius ? 20 : 0,
                              .sine = sqrt(0.5),
                              .cosine = sqrt(0.5)};

    if (wall == RELCP_WALL_MESH) continue; /* it needs triangles, which the random grain scenes give it */
    Expect(SurfaceCheck(&surface, ops->has_angle ? 45 : 0, why, sizeof(why)));
    for (int shape = 0; ShapeKindOf((ReLCPShape)shape); shape++) {
      Solid        solid = DefaultSolid((ReLCPShape)shape);
      ContactPoint contacts[MAX_CONTACT_POINTS];
      double       normal[3], x[3];

      Copy((double[3]){3, 1, 10}, solid.x);
      Expect(SeparationFromSurface(&solid, &surface, INFINITY, contacts) >= 1);
      Expect(contacts[0].gap >= SurfaceDistance(&surface, solid.x, normal) - SolidOuterRadius(&solid) - slack);
      SolidSupport(&solid, normal, x);
      AddScaled(x, 1, solid.x, x);
      Expect(contacts[0].gap <= SurfaceDistance(&surface, x, normal) + slack);
    }
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

const Test tests[] = {TEST(EveryShapeIsCompleteAndHasValidDefaults),
                      TEST(FeaturesTurnWithTheBody),
                      TEST(OnlyRegisteredShapesTakeADestructor),
                      TEST(EveryShapeCollidesWithEveryWall),
                      {0}};
