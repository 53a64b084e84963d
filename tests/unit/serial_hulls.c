/* The geometry of shapes that are known by their support functions. */
#include "../support/harness.h"
#include "../support/wall_reference.h"
#include "geometry/shapes/hull.h"

static void Brick(PETSC_UNUSED const double parameters[2], const double n[3], double point[3],
                  PETSC_UNUSED void *context)
{
  for (int k = 0; k < 3; k++) point[k] = copysign(1, n[k]);
}

static void Drum(PETSC_UNUSED const double parameters[2], const double n[3], double point[3],
                 PETSC_UNUSED void *context)
{
  Copy((double[3]){n[0], n[1], 0}, point);
  Normalize(point);
  point[2] = copysign(1, n[2]);
}

/* A ball that the parameters move along x, and turn inside out. */
static void Flawed(const double parameters[2], const double n[3], double point[3], PETSC_UNUSED void *context)
{
  Scale(1 - parameters[1], n, point);
  point[0] += parameters[0];
}

static Solid DrawHull(Stream *stream, ReLCPShape shape, const double parameters[2])
{
  const Solid like = DrawSolid(stream, RELCP_ELLIPSOID, 5);
  Solid       hull = SolidMake(shape, like.size, parameters);

  memcpy(hull.q, like.q, sizeof(like.q));
  return hull;
}

static Solid DrawSuperellipsoid(Stream *stream)
{
  return DrawHull(stream, RELCP_SUPERELLIPSOID,
                  (double[2]){1.3 * pow(10, Draw(stream, 0, 1)), 1.3 * pow(10, Draw(stream, 0, 1))});
}

static Solid EllipsoidLike(const Solid *hull)
{
  Solid ellipsoid = *hull;

  ellipsoid.shape = RELCP_ELLIPSOID;
  SolidPrepare(&ellipsoid);
  return ellipsoid;
}

/* 1 on the surface of a superellipsoid, from its implicit equation. */
static double Gauge(const Solid *hull, const double arm[3])
{
  const double *e = hull->hull.parameters;
  double        axes[3][3], own[3];

  QuatAxes(hull->q, axes);
  for (int k = 0; k < 3; k++) own[k] = fabs(Dot(axes[k], arm)) / hull->size[k];
  return pow(pow(pow(own[0], e[0]) + pow(own[1], e[0]), e[1] / e[0]) + pow(own[2], e[1]), 1 / e[1]);
}

static PetscErrorCode SupportPointsAreTheFurthestOfTheSurface(PETSC_UNUSED MPI_Comm comm)
{
  Stream stream = {1, 0};

  PetscFunctionBeginUser;
  for (int draw = 0; draw < 300; draw++) {
    const Solid hull = DrawSuperellipsoid(&stream);
    double      n[3], arm[3], other[3];

    DrawDirection(&stream, n);
    const double height = SolidSupport(&hull, n, arm);

    ExpectNear(Gauge(&hull, arm), 1, 1e-13);
    Expect(height >= SolidInnerRadius(&hull) && Norm(arm) <= SolidOuterRadius(&hull) * (1 + 1e-14));
    for (int k = 0; k < 20; k++) {
      DrawDirection(&stream, other);
      AddScaled(arm, pow(0.5, k), other, other);
      Expect(Dot(n, other) / Gauge(&hull, other) <= height * (1 + 1e-13));
    }
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ExpectHull(ReLCPShape shape, const double parameters[2], double volume, const double squares[3],
                                 double share)
{
  const Solid solid = SolidMake(shape, (double[3]){1, 2, 3}, parameters);
  double      moments[3];

  PetscFunctionBeginUser;
  SolidInertia(&solid, 1, moments);
  ExpectNear(SolidVolume(&solid) / (6 * volume), 1, share);
  ExpectNear(moments[0] / (4 * squares[1] + 9 * squares[2]), 1, share);
  ExpectNear(moments[2] / (squares[0] + 4 * squares[1]), 1, share);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VolumesAndInertiasFollowFromTheSupport(PETSC_UNUSED MPI_Comm comm)
{
  static const double exponents[][2] = {{4, 4}, {2, 8}, {6, 1.5}, {1.5, 3}};
  ReLCPShape          brick, drum, integrated;
  Hull                closed;
  char                why[WHY_SIZE];

  PetscFunctionBeginUser;
  PetscCall(ReLCPShapeRegister("brick", Brick, NULL, &brick));
  PetscCall(ReLCPShapeRegister("drum", Drum, NULL, &drum));
  PetscCall(ReLCPShapeRegister("integrated", SuperellipsoidSupport, NULL, &integrated));
  PetscCall(ExpectHull(brick, (double[2]){0}, 8, (double[3]){1 / 3.0, 1 / 3.0, 1 / 3.0}, 1e-12));
  PetscCall(ExpectHull(drum, (double[2]){0}, 2 * RELCP_PI, (double[3]){0.25, 0.25, 1 / 3.0}, 1e-4));
  PetscCall(ExpectHull(RELCP_SUPERELLIPSOID, (double[2]){2}, 4 * RELCP_PI / 3, (double[3]){0.2, 0.2, 0.2}, 1e-14));
  for (size_t k = 0; k < PETSC_STATIC_ARRAY_LENGTH(exponents); k++) {
    Expect(HullFind(RELCP_SUPERELLIPSOID, exponents[k], &closed, why));
    PetscCall(ExpectHull(integrated, exponents[k], closed.volume, closed.squares, 2e-3));
  }
  /* The area within |x|^4 + |y|^4 = 1 is Gamma(1/4)^2 / (2 sqrt(pi)). */
  const Solid squircle = SolidMake(RELCP_SUPERELLIPSOID, (double[3]){1, 1, 1}, (double[2]){4});

  ExpectNear(SolidProjectedArea(&squircle), pow(tgamma(0.25), 2) / (2 * sqrt(RELCP_PI)), 1e-3);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode FlawedShapesAreRefused(MPI_Comm comm)
{
  static const struct {
    double      parameters[2];
    const char *text;
  } cases[] = {{{0.25}, "centroid of 'flawed' is at 0.25,"},
               {{2}, "does not enclose the origin"},
               {{0, 2}, "furthest point"},
               {{NAN}, "is not finite"}};
  ReLCPBody body = {.id = 5, .size = {1, 1, 1}};
  ReLCP     lcp;

  PetscFunctionBeginUser;
  PetscCall(ReLCPShapeRegister("flawed", Flawed, NULL, &body.shape));
  ExpectRefusal(ReLCPShapeRegister("torus", Flawed, NULL, NULL), "Another shape has the name 'torus'");
  ExpectRefusal(ReLCPShapeRegister("a,b", Flawed, NULL, NULL), "unlike 'a,b'");
  for (size_t k = 0; k < PETSC_STATIC_ARRAY_LENGTH(cases); k++) {
    memcpy(body.shape_parameters, cases[k].parameters, sizeof(body.shape_parameters));
    PetscCall(CreateScene(comm, "", 1, &body, &lcp));
    ExpectRefusal(ReLCPSetUp(lcp), cases[k].text);
    PetscCall(ReLCPDestroy(&lcp));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Two bodies whose support points face each other across a gap are that far apart. */
static PetscErrorCode FindsConstructedGaps(PETSC_UNUSED MPI_Comm comm)
{
  Stream     stream = {2, 0};
  ReLCPShape edged[2];

  PetscFunctionBeginUser;
  PetscCall(ReLCPShapeRegister("brick", Brick, NULL, &edged[0]));
  PetscCall(ReLCPShapeRegister("drum", Drum, NULL, &edged[1]));
  for (int draw = 0; draw < 3000; draw++) {
    const int    kind = draw % 6;
    const bool   smooth = draw % 5 && kind < 4;
    const Solid  a = draw % 5 ? DrawSuperellipsoid(&stream) : DrawHull(&stream, edged[draw % 2], (double[2]){0});
    const Solid  b = kind < 3    ? DrawSolid(&stream, (ReLCPShape)kind, 5)
                     : kind == 3 ? DrawSuperellipsoid(&stream)
                                 : DrawHull(&stream, edged[kind - 4], (double[2]){0});
    const double gap = (draw % 7 < 3 ? -1e-4 : 1) * pow(1e-7, Draw(&stream, 0, 1));
    double       n[3], axes[3][3], arms[2][3], d[3], miss[3];
    ContactPoint contact;

    /* Some are in contact with a face, or nearly so. */
    DrawDirection(&stream, n);
    QuatAxes(a.q, axes);
    if (draw % 11 < 3) AddScaled(axes[draw % 3], draw % 11 * 1e-3, n, n), Normalize(n);
    SolidSupport(&a, n, arms[0]);
    SolidSupport(&b, (double[3]){-n[0], -n[1], -n[2]}, arms[1]);
    for (int k = 0; k < 3; k++) d[k] = arms[0][k] + gap * n[k] - arms[1][k];
    DrawDirection(&stream, contact.normal);
    Separation(&a, &b, d, INFINITY, &contact);
    Expect(contact.gap >= gap - 1e-9);
    /* An edge that sinks in may have a smaller penetration along another normal. */
    if (gap > 0 || (smooth && kind < 3)) ExpectNear(contact.gap, gap, 1e-9);
    else Expect(contact.gap <= 1e-12);
    ExpectNear(contact.gap, SeparationAlong(&a, &b, d, contact.normal), 1e-13);
    for (int k = 0; k < 3; k++)
      miss[k] = d[k] + contact.arm[1][k] - contact.arm[0][k] - contact.gap * contact.normal[k];
    ExpectNear(Norm(miss), 0, 1e-4);
    if (draw % 5) ExpectNear(Gauge(&a, contact.arm[0]), 1, 1e-5);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ExponentsOfTwoCollideWithBodiesAsAnEllipsoid(PETSC_UNUSED MPI_Comm comm)
{
  Stream stream = {3, 0};

  PetscFunctionBeginUser;
  for (int draw = 0; draw < 800; draw++) {
    const ReLCPShape shape = draw % 40 ? (ReLCPShape)(draw % 3) : RELCP_TORUS;
    const Solid      hull = DrawHull(&stream, RELCP_SUPERELLIPSOID, (double[2]){2}), ellipsoid = EllipsoidLike(&hull);
    Solid            other = DrawSolid(&stream, shape, 5);
    ContactPoint     contacts[2] = {{.normal = {1}}, {.normal = {1}}};
    double           d[3];

    if (shape == RELCP_TORUS) other.size[1] = 3 * other.size[0];
    DrawDirection(&stream, d);
    Scale(Draw(&stream, 0, SolidOuterRadius(&hull) + SolidOuterRadius(&other)), d, d);
    Separation(&ellipsoid, &other, d, INFINITY, &contacts[0]);
    Separation(&hull, &other, d, INFINITY, &contacts[1]);
    /* A deep overlap may be overestimated a little. */
    ExpectNear(contacts[1].gap, contacts[0].gap, contacts[0].gap > -0.05 ? 1e-9 : -0.03 * contacts[0].gap);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static Surface DrawWall(Stream *stream, int kind)
{
  const double angle = (Draw(stream, 0, 1) < 0.2 ? 90 : Draw(stream, 15, 90)) * RELCP_PI / 180;
  Surface      surface = {.shape = (ReLCPWallShape)((kind + 1) / 2),
                          .outside = kind && kind % 2 == 0,
                          .radius = 0.5 * pow(40, Draw(stream, 0, 1)),
                          .sine = sin(angle),
                          .cosine = cos(angle)};

  DrawDirection(stream, surface.axis);
  return surface;
}

/* Slides the solid until its gap is small. */
static void PlaceNear(Stream *stream, const Surface *surface, Solid *solid)
{
  const double target = Draw(stream, -0.01, 0.05);
  ContactPoint contacts[MAX_CONTACT_POINTS];

  DrawDirection(stream, solid->x);
  Scale(Draw(stream, 0, 1.5) * (SolidOuterRadius(solid) + surface->radius), solid->x, solid->x);
  for (int k = 0; k < 4; k++) {
    SeparationFromSurface(solid, surface, INFINITY, contacts);
    AddScaled(solid->x, contacts[0].gap - target, contacts[0].normal, solid->x);
  }
}

static PetscErrorCode ExponentsOfTwoCollideWithWallsAsAnEllipsoid(PETSC_UNUSED MPI_Comm comm)
{
  Stream stream = {4, 0};
  int    shallow = 0;

  PetscFunctionBeginUser;
  for (int draw = 0; draw < 480; draw++) {
    const Surface surface = DrawWall(&stream, draw % 8);
    Solid         hull = DrawHull(&stream, RELCP_SUPERELLIPSOID, (double[2]){2}), ellipsoid = EllipsoidLike(&hull);
    ContactPoint  expected[MAX_CONTACT_POINTS], found[MAX_CONTACT_POINTS];

    PlaceNear(&stream, &surface, &ellipsoid);
    Copy(ellipsoid.x, hull.x);
    SeparationFromSurface(&ellipsoid, &surface, INFINITY, expected);
    SeparationFromSurface(&hull, &surface, INFINITY, found);
    if (expected->gap < -0.02) Expect(found->gap < -0.01);
    else ExpectNear(found->gap, expected->gap, 1e-8);
    shallow += expected->gap >= -0.02;
  }
  Expect(shallow > 300);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The contact point lies on the body, at the gap from the wall, and no point of a dense net is nearer. */
static PetscErrorCode NoPointIsNearerToAWallThanTheGap(PETSC_UNUSED MPI_Comm comm)
{
  Stream stream = {5, 0};

  PetscFunctionBeginUser;
  for (int draw = 0; draw < 120; draw++) {
    const Surface surface = DrawWall(&stream, draw % 8);
    Solid         hull = DrawSuperellipsoid(&stream);
    ContactPoint  contacts[MAX_CONTACT_POINTS];
    double        x[3];

    PlaceNear(&stream, &surface, &hull);
    SeparationFromSurface(&hull, &surface, INFINITY, contacts);
    if (contacts->gap < 0) continue;
    AddScaled(hull.x, 1, contacts->arm[0], x);
    ExpectNear(Gauge(&hull, contacts->arm[0]), 1, 1e-6);
    ExpectNear(PointGap(&surface, x), contacts->gap, 1e-6);
    for (int k = 0; k < 3000; k++) {
      DrawDirection(&stream, x);
      AddScaled(hull.x, 1 / Gauge(&hull, x), x, x);
      Expect(PointGap(&surface, x) >= contacts->gap - 1e-9);
    }
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

const Test tests[] = {TEST(SupportPointsAreTheFurthestOfTheSurface),
                      TEST(VolumesAndInertiasFollowFromTheSupport),
                      TEST(FlawedShapesAreRefused),
                      TEST(FindsConstructedGaps),
                      TEST(ExponentsOfTwoCollideWithBodiesAsAnEllipsoid),
                      TEST(ExponentsOfTwoCollideWithWallsAsAnEllipsoid),
                      TEST(NoPointIsNearerToAWallThanTheGap),
                      {0}};
