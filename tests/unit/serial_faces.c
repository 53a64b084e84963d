/* The contact points that span shared faces. */
#include "../support/harness.h"
#include "geometry/walls/wall_faces.h"

static void Brick(PETSC_UNUSED const double parameters[2], const double n[3], double point[3],
                  PETSC_UNUSED void *context)
{
  for (int k = 0; k < 3; k++) point[k] = copysign(1, n[k]);
}

/* 1 on the surface of a superellipsoid with equal exponents, from its implicit equation. */
static double Gauge(const Solid *hull, const double arm[3])
{
  const double exponent = hull->hull.parameters[0];
  double       axes[3][3], sum = 0;

  QuatAxes(hull->q, axes);
  for (int k = 0; k < 3; k++) sum += pow(fabs(Dot(axes[k], arm)) / hull->size[k], exponent);
  return pow(sum, 1 / exponent);
}

/* Sets b on a, with the given shift along x and y. */
static void Stack(const Solid *a, const Solid *b, double d[3], const FaceRules *rules, ContactPoint *nearest,
                  Manifold *manifold)
{
  d[2] = 1.01 * (a->size[2] + b->size[2]);
  *nearest = (ContactPoint){.normal = {0, 0, 1}};
  Separation(a, b, d, INFINITY, nearest);
  AddScaled(d, -nearest->gap, nearest->normal, d);
  nearest->gap = 0;
  FaceManifoldOfSolids(a, b, d, nearest, rules, manifold);
}

/* Each point pairs two surface points that face each other, and its gap is theirs but for half the tolerance. */
static PetscErrorCode PointsLieOnBothSurfaces(PETSC_UNUSED MPI_Comm comm)
{
  Stream stream = {1, 0};
  int    spanned = 0;

  PetscFunctionBeginUser;
  for (int draw = 0; draw < 1000; draw++) {
    const double unit = pow(10, Draw(&stream, -6, 3)), tilt = pow(10, Draw(&stream, -9, -2));
    FaceRules    rules = {.tolerance = unit * pow(10, Draw(&stream, -7, -3)), .turn = {draw % 2 * tilt}};
    double       d[3] = {unit * Draw(&stream, -0.7, 0.7), unit * Draw(&stream, -0.7, 0.7)}, apart[3];
    Solid        solids[2];
    ContactPoint nearest;
    Manifold     manifold;
    unsigned     keys = 0;

    for (int side = 0; side < 2; side++) {
      const double size[3] = {unit * Draw(&stream, 0.5, 2), unit * Draw(&stream, 0.5, 2), unit};

      solids[side] = SolidMake(RELCP_SUPERELLIPSOID, size, (double[2]){floor(Draw(&stream, 4, 51))});
      QuatTurn(solids[side].q, (double[3]){side * tilt, 0, Draw(&stream, 0, 3)}, solids[side].q);
    }
    Stack(&solids[0], &solids[1], d, &rules, &nearest, &manifold);
    spanned += manifold.count > 2;
    for (int k = 0; k < manifold.count; k++) {
      const ContactPoint *point = &manifold.points[k];

      Expect(manifold.keys[k] < MAX_CONTACT_POINTS && !(keys >> manifold.keys[k] & 1));
      keys |= 1U << manifold.keys[k];
      for (int side = 0; side < 2; side++) ExpectNear(Gauge(&solids[side], point->arm[side]), 1, 1e-5 + 0.01 * tilt);
      AddScaled(point->arm[1], -1, point->arm[0], apart);
      AddScaled(apart, 1, d, apart);
      const double gap = Dot(apart, point->normal);

      Expect(point->gap >= -1e-10 * unit && point->gap <= gap + 1e-10 * unit);
      Expect(gap <= point->gap + 0.5001 * rules.tolerance);
      AddScaled(apart, -gap, point->normal, apart);
      Expect(Norm(apart) < 0.01 * unit);
    }
  }
  Expect(spanned > 500);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode BricksShareTheCornersOfARectangle(PETSC_UNUSED MPI_Comm comm)
{
  static const double corners[4][2] = {{0.5, -0.75}, {1, -0.75}, {0.5, 1}, {1, 1}};
  ReLCPShape          shape;
  ContactPoint        nearest;
  Manifold            manifold;

  PetscFunctionBeginUser;
  PetscCall(ReLCPShapeRegister("brick", Brick, NULL, &shape));
  const Solid brick = SolidMake(shape, (double[3]){1, 1, 1}, (double[2]){0});

  Stack(&brick, &brick, (double[3]){1.5, 0.25}, &(FaceRules){.tolerance = 1e-5}, &nearest, &manifold);
  Expect(manifold.count == 4);
  for (int c = 0; c < 4; c++) {
    double least = INFINITY;

    for (int k = 0; k < 4; k++)
      least =
          Min(least, hypot(manifold.points[k].arm[0][0] - corners[c][0], manifold.points[k].arm[0][1] - corners[c][1]));
    ExpectNear(least, 0, 1e-3);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The nearest point crosses the face, but each key stays in its corner, however the pair is turned as a whole. */
static PetscErrorCode KeysOutlastTinyTilts(PETSC_UNUSED MPI_Comm comm)
{
  Stream stream = {2, 0};
  double first[MAX_CONTACT_POINTS][3] = {{0}};

  PetscFunctionBeginUser;
  for (int draw = 0; draw < 100; draw++) {
    Solid        cube = SolidMake(RELCP_SUPERELLIPSOID, (double[3]){1, 1, 1}, (double[2]){20});
    Surface      floor = {.shape = RELCP_WALL_PLANE};
    double       turn[3], tilt[3], axes[3][3];
    ContactPoint points[MAX_CONTACT_POINTS];
    Manifold     manifold;

    DrawDirection(&stream, turn);
    DrawDirection(&stream, tilt);
    Rotate(turn, (double[3]){0, 0, 1}, floor.axis);
    Copy(floor.axis, cube.x);
    Scale(1e-6, tilt, tilt);
    QuatTurn(cube.q, tilt, cube.q);
    QuatTurn(cube.q, turn, cube.q);
    QuatAxes(cube.q, axes);
    const int count = SeparationFromSurface(&cube, &floor, 1, points);

    Expect(FaceManifoldOnSurface(&cube, &floor, count, points, 1, &(FaceRules){.tolerance = 1e-5}, &manifold));
    Expect(manifold.count == 4);
    for (int k = 0; k < 4; k++)
      for (int axis = 0; axis < 3; axis++) {
        const double own = Dot(axes[axis], manifold.points[k].arm[0]);

        if (draw == 0) first[manifold.keys[k]][axis] = own;
        ExpectNear(own, first[manifold.keys[k]][axis], 0.1);
      }
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode RoundSurfacesKeepOnePoint(PETSC_UNUSED MPI_Comm comm)
{
  const Solid  ball = SolidMake(RELCP_SUPERELLIPSOID, (double[3]){1, 1.5, 1}, (double[2]){2});
  const Solid  cube = SolidMake(RELCP_SUPERELLIPSOID, (double[3]){2, 2, 2}, (double[2]){50});
  ContactPoint nearest;
  Manifold     manifold;

  PetscFunctionBeginUser;
  for (int digits = 1; digits < 10; digits++)
    for (int turning = 0; turning < 2; turning++) {
      Stack(&cube, &ball, (double[3]){0.3}, &(FaceRules){pow(10, -digits), {0.01 * turning}, 0, false}, &nearest,
            &manifold);
      Expect(manifold.count == 1);
    }
  PetscFunctionReturn(PETSC_SUCCESS);
}

const Test tests[] = {TEST(PointsLieOnBothSurfaces),
                      TEST(BricksShareTheCornersOfARectangle),
                      TEST(KeysOutlastTinyTilts),
                      TEST(RoundSurfacesKeepOnePoint),
                      {0}};
