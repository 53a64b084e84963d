/* The separation of solids from the surfaces of walls. */
#include "../support/harness.h"
#include "../support/wall_reference.h"

static const double origin[3] = {0}, x_axis[3] = {1, 0, 0}, z_axis[3] = {0, 0, 1};

static Surface MakeSurface(ReLCPWallShape shape, bool outside, double radius, double degrees)
{
  return (Surface){.shape = shape,
                   .outside = outside,
                   .axis = {0, 0, 1},
                   .radius = radius,
                   .sine = sin(degrees * RELCP_PI / 180),
                   .cosine = cos(degrees * RELCP_PI / 180)};
}

static Solid MakeSolid(ReLCPShape shape, const double size[3], const double x[3], const double axis[3])
{
  Solid solid = {.shape = shape};

  Copy(size, solid.size);
  Copy(x, solid.x);
  QuatAlong(axis, solid.q);
  SolidPrepare(&solid);
  return solid;
}

static Surface DrawSurface(Stream *stream, int kind)
{
  const double degrees = Draw(stream, 0, 1) < 0.2 ? 90 : Draw(stream, 5, 90);
  Surface surface = MakeSurface((ReLCPWallShape)(1 + kind / 2), kind % 2, 0.2 * pow(100, Draw(stream, 0, 1)), degrees);

  DrawDirection(stream, surface.axis);
  for (int k = 0; k < 3; k++) surface.point[k] = Draw(stream, -3, 3);
  return surface;
}

static Solid DrawBody(Stream *stream, ReLCPShape shape)
{
  Solid solid = DrawSolid(stream, shape, 8);

  if (shape == RELCP_TORUS) solid.size[1] = solid.size[0] * pow(8, Draw(stream, 0, 1));
  return solid;
}

/* Starts near the centre, the tip or the rim, and mostly slides until the gap is small. */
static void Place(Stream *stream, const Surface *surface, Solid *solid)
{
  const double target = Draw(stream, -0.02, 0.05), spread = Draw(stream, 0, 1) < 0.3 ? 0.05 : 1.5;
  const int    slides = (int)Draw(stream, 0, 6);
  double       direction[3];
  ContactPoint contacts[MAX_CONTACT_POINTS];

  DrawDirection(stream, direction);
  AddScaled(surface->point, spread * Draw(stream, 0, SolidOuterRadius(solid) + surface->radius), direction, solid->x);
  AddScaled(solid->x, Draw(stream, -1, 2) * SolidOuterRadius(solid), surface->axis, solid->x);
  for (int k = 0; k < slides; k++) {
    SeparationFromSurface(solid, surface, INFINITY, contacts);
    AddScaled(solid->x, contacts[0].gap - target, contacts[0].normal, solid->x);
  }
}

/* Up to this depth the gap is that of the deepest point; beyond, it may be the longer separating translation. */
static double ShallowDepth(const Solid *solid, const Surface *surface)
{
  const double inner = SolidInnerRadius(solid);

  if (solid->shape != RELCP_ELLIPSOID) return surface->shape == RELCP_WALL_FUNNEL ? 0.99 * inner : INFINITY;
  if (surface->shape == RELCP_WALL_FUNNEL) return 0.5 * inner * inner / SolidOuterRadius(solid);
  return surface->outside ? 0.5 * Min(inner * inner / SolidOuterRadius(solid), surface->radius) : INFINITY;
}

static PetscErrorCode ExpectWellFormed(const ContactPoint contacts[], int count, double cutoff)
{
  PetscFunctionBeginUser;
  Expect(count >= 1 && count <= MAX_CONTACT_POINTS);
  for (int k = 0; k < count; k++) {
    Expect(isfinite(contacts[k].gap) && isfinite(Norm(contacts[k].arm[0])) && Norm(contacts[k].arm[1]) == 0);
    ExpectNear(Norm(contacts[k].normal), 1, 1e-13);
    if (k) Expect(contacts[k].gap >= contacts[k - 1].gap && contacts[k].gap <= cutoff);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ExpectReference(const Solid *solid, const Surface *surface)
{
  const Minima minima = ReferenceMinima(solid, surface);
  const double tolerance = 1e-11 * SolidOuterRadius(solid);
  ContactPoint contacts[MAX_CONTACT_POINTS], near[MAX_CONTACT_POINTS];
  const int    count = SeparationFromSurface(solid, surface, INFINITY, contacts);

  PetscFunctionBeginUser;
  PetscCall(ExpectWellFormed(contacts, count, INFINITY));
  PetscCall(ExpectWellFormed(near, SeparationFromSurface(solid, surface, 0.02, near), 0.02));
  if (contacts[0].gap <= 0.02) ExpectNear(near[0].gap, contacts[0].gap, tolerance);
  else Expect(near[0].gap > 0.02 && near[0].gap <= contacts[0].gap + tolerance);
  Expect(contacts[0].gap <= minima.least + tolerance);
  if (minima.least < -ShallowDepth(solid, surface)) PetscFunctionReturn(PETSC_SUCCESS);
  ExpectNear(contacts[0].gap, minima.least, tolerance);
  for (int m = 0; m < minima.count && count < MAX_CONTACT_POINTS; m++) {
    double miss = INFINITY;

    for (int k = 0; k < count; k++) miss = Min(miss, fabs(contacts[k].gap - minima.values[m]));
    ExpectNear(miss, 0, tolerance);
  }
  /* Every contact point leads from the body to the wall's surface, or to a plane that touches it. */
  for (int k = 0; k < count; k++) {
    double foot[3];

    AddScaled(solid->x, 1, contacts[k].arm[0], foot);
    AddScaled(foot, contacts[k].gap, contacts[k].normal, foot);
    if (k == 0) ExpectNear(PointGap(surface, foot), 0, 1e-8);
    else if (surface->shape != RELCP_WALL_FUNNEL) Expect(PointGap(surface, foot) <= 1e-8);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode RandomPosesMatchBruteForce(PETSC_UNUSED MPI_Comm comm)
{
  Stream stream = {1, 0};

  PetscFunctionBeginUser;
  for (int draw = 0; draw < 2400; draw++) {
    const Surface surface = DrawSurface(&stream, draw % 8);
    Solid         solid = DrawBody(&stream, (ReLCPShape)(1 + draw % 3));

    Place(&stream, &surface, &solid);
    PetscCall(ExpectReference(&solid, &surface));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PointsHaveTheirDistanceAndItsGradient(PETSC_UNUSED MPI_Comm comm)
{
  Stream stream = {2, 0};

  PetscFunctionBeginUser;
  for (int draw = 0; draw < 9000; draw++) {
    Surface surface = DrawSurface(&stream, draw % 9 % 8);
    double  x[3], normal[3], foot[3];

    if (draw % 9 == 8) surface.shape = RELCP_WALL_PLANE;
    /* Half of them lie on the axis or very near to it. */
    DrawDirection(&stream, x);
    AddScaled(surface.point, draw % 2 ? Draw(&stream, 0, 10) : pow(10, Draw(&stream, -18, -6)), x, x);
    AddScaled(x, Draw(&stream, -5, 5), surface.axis, x);
    const double distance = SurfaceDistance(&surface, x, normal);

    ExpectNear(distance, PointGap(&surface, x), 1e-13);
    ExpectNear(Norm(normal), 1, 1e-14);
    AddScaled(x, distance, normal, foot);
    ExpectNear(PointGap(&surface, foot), 0, 1e-12);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode NormalAndArmGiveTheDerivative(PETSC_UNUSED MPI_Comm comm)
{
  const double step = 1e-7;
  Stream       stream = {3, 0};

  PetscFunctionBeginUser;
  for (int draw = 0; draw < 9000; draw++) {
    Surface      surface = DrawSurface(&stream, draw % 9 % 8);
    Solid        solid = DrawBody(&stream, (ReLCPShape)(draw % 4)), moved;
    ContactPoint contacts[MAX_CONTACT_POINTS], after[2][MAX_CONTACT_POINTS];
    double       motion[MOTION], torque[3];

    if (draw % 9 == 8) surface.shape = RELCP_WALL_PLANE;
    Place(&stream, &surface, &solid);
    DrawDirection(&stream, motion);
    DrawDirection(&stream, motion + 3);
    const int count = SeparationFromSurface(&solid, &surface, INFINITY, contacts);

    if (contacts[0].gap < -ShallowDepth(&solid, &surface)) continue;
    if (count > 1 && contacts[1].gap < contacts[0].gap + 1e-4) continue; /* a kink */
    for (int k = 0; k < 2; k++) {
      SolidMove(&solid, motion, k ? step : -step, &moved);
      SeparationFromSurface(&moved, &surface, INFINITY, after[k]);
    }
    Cross(contacts[0].arm[0], contacts[0].normal, torque);
    ExpectNear((after[1][0].gap - after[0][0].gap) / (2 * step),
               -Dot(contacts[0].normal, motion) - Dot(torque, motion + 3), 2e-5);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* So many contact points have this gap, and their normals and torques leave only a force along the wall's axis. */
static PetscErrorCode ExpectBalanced(Solid solid, Surface surface, int expected, double gap)
{
  ContactPoint contacts[MAX_CONTACT_POINTS];
  const int    count = SeparationFromSurface(&solid, &surface, gap + 0.01, contacts);
  double       force[3] = {0}, torque[3] = {0}, one[3];

  PetscFunctionBeginUser;
  PetscCall(ExpectWellFormed(contacts, count, gap + 0.01));
  ExpectNear(count, expected, 0);
  for (int k = 0; k < count; k++) {
    ExpectNear(contacts[k].gap, gap, 1e-12);
    Cross(contacts[k].arm[0], contacts[k].normal, one);
    AddScaled(force, 1, contacts[k].normal, force);
    AddScaled(torque, 1, one, torque);
  }
  ExpectNear(hypot(force[0], force[1]) + Norm(torque), 0, 1e-9);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode RodsHaveTheirClosedForms(PETSC_UNUSED MPI_Comm comm)
{
  const ReLCPShape rod = RELCP_SPHEROCYLINDER;
  const double     size[3] = {0.5, 7}, root = sqrt(3);
  const Solid      level = MakeSolid(rod, size, (double[3]){0, 0, 4}, x_axis),
              upright = MakeSolid(rod, size, origin, z_axis);
  const Solid  beside = MakeSolid(rod, size, (double[3]){2, 0, 0}, z_axis);
  const Solid  ball = MakeSolid(RELCP_SPHERE, size, (double[3]){0, 0, 0.4}, z_axis);
  ContactPoint contacts[MAX_CONTACT_POINTS];

  PetscFunctionBeginUser;
  PetscCall(ExpectBalanced(level, MakeSurface(RELCP_WALL_SPHERE, false, 5.4, 0), 2, -0.1));
  PetscCall(ExpectBalanced(level, MakeSurface(RELCP_WALL_SPHERE, true, 3, 0), 1, 0.5));
  PetscCall(ExpectBalanced(level, MakeSurface(RELCP_WALL_CONE, false, 0, 45), 2, sqrt(0.5) - 0.5));
  PetscCall(ExpectBalanced(level, MakeSurface(RELCP_WALL_FUNNEL, false, 1, 90), 4, 3.5));
  PetscCall(ExpectBalanced(upright, MakeSurface(RELCP_WALL_CYLINDER, false, 0.45, 0), 4, -0.05));
  PetscCall(ExpectBalanced(upright, MakeSurface(RELCP_WALL_FUNNEL, false, 0.6, 90), 4, 0.1));
  PetscCall(ExpectBalanced(ball, MakeSurface(RELCP_WALL_CONE, false, 0, 60), 4, 0.2 * root - 0.5));
  PetscCall(ExpectBalanced(ball, MakeSurface(RELCP_WALL_FUNNEL, false, 0.3, 90), 4, 0));
  for (int outside = 0; outside < 2; outside++) {
    const Surface tube = MakeSurface(RELCP_WALL_CYLINDER, outside, outside ? 1.4 : 2.6, 0);

    Expect(SeparationFromSurface(&beside, &tube, 0.2, contacts) == 2);
    for (int k = 0; k < 2; k++) ExpectNear(contacts[k].gap, 0.1, 1e-14);
    ExpectNear(contacts[0].arm[0][2] * contacts[1].arm[0][2], -9, 1e-13);
  }
  /* One that overhangs a hole rests on its cap and on the rim. */
  const Solid   overhanging = MakeSolid(rod, size, (double[3]){6, 0, 0.5}, x_axis);
  const Surface floor = MakeSurface(RELCP_WALL_FUNNEL, false, 5, 90);

  Expect(SeparationFromSurface(&overhanging, &floor, 0.1, contacts) == 2);
  ExpectNear(Min(contacts[0].arm[0][0], contacts[1].arm[0][0]), -1, 1e-12);
  ExpectNear(Max(contacts[0].arm[0][0], contacts[1].arm[0][0]), 3, 1e-12);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode EllipsoidsAndToriHaveTheirClosedForms(PETSC_UNUSED MPI_Comm comm)
{
  const double raised[3] = {0, 0, 4}, root = sqrt(0.5);
  const Solid  egg = MakeSolid(RELCP_ELLIPSOID, (double[3]){3, 1, 2}, raised, z_axis);
  const Solid  centred = MakeSolid(RELCP_ELLIPSOID, egg.size, origin, z_axis);
  const Solid  disc = MakeSolid(RELCP_ELLIPSOID, (double[3]){3, 3, 1}, raised, z_axis);
  const Solid  ring = MakeSolid(RELCP_TORUS, (double[3]){0.5, 3}, raised, z_axis);
  Surface      spike = MakeSurface(RELCP_WALL_CONE, true, 0, 10);

  PetscFunctionBeginUser;
  spike.axis[2] = -1, spike.point[2] = 2.01;
  PetscCall(ExpectBalanced(egg, spike, 1, -0.01));
  PetscCall(ExpectBalanced(centred, MakeSurface(RELCP_WALL_SPHERE, false, 2.9, 0), 2, -0.1));
  PetscCall(ExpectBalanced(centred, MakeSurface(RELCP_WALL_FUNNEL, false, 3.1, 90), 2, 0.1));
  PetscCall(ExpectBalanced(egg, MakeSurface(RELCP_WALL_SPHERE, true, 1, 0), 1, 1));
  PetscCall(ExpectBalanced(egg, MakeSurface(RELCP_WALL_CYLINDER, false, 3.1, 0), 2, 0.1));
  PetscCall(ExpectBalanced(egg, MakeSurface(RELCP_WALL_CONE, false, 0, 45), 2, root * (4 - sqrt(13))));
  PetscCall(ExpectBalanced(egg, MakeSurface(RELCP_WALL_FUNNEL, false, 0.1, 45), 2, root * (4.1 - sqrt(13))));
  PetscCall(ExpectBalanced(disc, MakeSurface(RELCP_WALL_CONE, false, 0, 45), 4, root * (4 - sqrt(10))));
  /* The square of the distance, 9 (1 - s^2) + (4 + s)^2, peaks at s = 1/2. */
  PetscCall(ExpectBalanced(disc, MakeSurface(RELCP_WALL_SPHERE, false, 5.2, 0), 4, 5.2 - sqrt(27)));
  PetscCall(ExpectBalanced(ring, MakeSurface(RELCP_WALL_SPHERE, false, 5.5, 0), 4, 0));
  PetscCall(ExpectBalanced(ring, MakeSurface(RELCP_WALL_SPHERE, true, 4.6, 0), 4, -0.1));
  PetscCall(ExpectBalanced(ring, MakeSurface(RELCP_WALL_CYLINDER, true, 2, 0), 4, 0.5));
  PetscCall(ExpectBalanced(ring, MakeSurface(RELCP_WALL_CONE, false, 0, 45), 4, root - 0.5));
  PetscCall(ExpectBalanced(ring, MakeSurface(RELCP_WALL_FUNNEL, false, 6, 90), 4, 4.5));
  PetscCall(ExpectBalanced(ring, MakeSurface(RELCP_WALL_PLANE, false, 0, 0), 4, 3.5));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PlanesGiveTheDeepestFirst(PETSC_UNUSED MPI_Comm comm)
{
  const Solid   ring = MakeSolid(RELCP_TORUS, (double[3]){0.5, 5}, (double[3]){1, 2, 4}, (double[3]){0.6, 0, 0.8});
  const Surface floor = MakeSurface(RELCP_WALL_PLANE, false, 0, 0);
  const double  gaps[4] = {0.5, 3.5, 3.5, 6.5};
  ContactPoint  contacts[MAX_CONTACT_POINTS];

  PetscFunctionBeginUser;
  Expect(SeparationFromSurface(&ring, &floor, INFINITY, contacts) == 4);
  for (int k = 0; k < 4; k++) ExpectNear(contacts[k].gap, gaps[k], 1e-14);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The gap goes on falling after the rod's axis or the torus's circle has passed through the sheet. */
static PetscErrorCode BodiesThatCrossAFunnelArePushedBack(PETSC_UNUSED MPI_Comm comm)
{
  const Surface floor = MakeSurface(RELCP_WALL_FUNNEL, false, 10, 90);
  const double  slanted[3] = {0.6, 0, 0.8}, sizes[3][3] = {{0.1, 6.2}, {0.1, 0.1, 3}, {0.1, 3}};
  const double  reaches[3] = {2.5, sqrt(0.0036 + 5.76), 1.9};
  ContactPoint  contacts[MAX_CONTACT_POINTS];

  PetscFunctionBeginUser;
  for (int shape = 0; shape < 3; shape++) {
    for (int step = -10; step <= 10; step++) {
      const double height = 0.23 * step + 0.1;
      const Solid  solid = MakeSolid((ReLCPShape)(1 + shape), sizes[shape], (double[3]){20, 1, height}, slanted);

      SeparationFromSurface(&solid, &floor, INFINITY, contacts);
      ExpectNear(contacts[0].gap, fabs(height) - reaches[shape], 1e-12);
      ExpectNear(contacts[0].normal[2], -copysign(1, height), 1e-12);
    }
  }
  for (int shape = 0; shape < 2; shape++) {
    const Solid solid = MakeSolid((ReLCPShape)(1 + shape), sizes[shape], (double[3]){10.3, 0, 0}, z_axis);

    SeparationFromSurface(&solid, &floor, 0, contacts);
    if (shape == 0) ExpectNear(contacts[0].gap, -0.4, 1e-12);
    Expect(contacts[0].gap <= -0.4 + 1e-12);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Whole numbers and right angles put centres on axes, axes through tips and rims, and bodies into sheets. */
static PetscErrorCode AlignedPosesMissNoOverlap(PETSC_UNUSED MPI_Comm comm)
{
  const double sizes[6][3] = {{1}, {1, 6}, {1, 2, 3}, {1, 2}, {1, 1, 2}, {2, 2, 1}};
  const double axes[4][3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {sqrt(0.5), 0, sqrt(0.5)}};
  Stream       stream = {4, 0};

  PetscFunctionBeginUser;
  for (int draw = 0; draw < 1440; draw++) {
    const int     kind = draw % 8, body = draw / 8 % 6;
    const double  radius = floor(Draw(&stream, 1, 4)), degrees = 45 * floor(Draw(&stream, 1, 3));
    const Surface surface = MakeSurface((ReLCPWallShape)(1 + kind / 2), kind % 2, radius, degrees);
    double        x[3] = {0};
    ContactPoint  contacts[MAX_CONTACT_POINTS];

    x[0] = floor(Max(0, Draw(&stream, -1, 4))), x[2] = floor(Draw(&stream, -2, 4));
    const Solid solid = MakeSolid(body < 4 ? (ReLCPShape)body : RELCP_ELLIPSOID, sizes[body], x, axes[draw / 48 % 4]);

    PetscCall(ExpectWellFormed(contacts, SeparationFromSurface(&solid, &surface, INFINITY, contacts), INFINITY));
    if (body == 0) {
      ExpectNear(contacts[0].gap, PointGap(&surface, x) - 1, 1e-13);
      continue;
    }
    const double least = ReferenceMinima(&solid, &surface).least;

    /* In these poses the reference is less accurate. */
    Expect(contacts[0].gap <= least + 1e-8);
    if (least > -ShallowDepth(&solid, &surface)) ExpectNear(contacts[0].gap, least, 1e-8);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PlanarScenesStayPlanar(PETSC_UNUSED MPI_Comm comm)
{
  Stream stream = {5, 0};

  PetscFunctionBeginUser;
  for (int draw = 0; draw < 4000; draw++) {
    const double heading = draw % 5 ? Draw(&stream, 0, 7) : 0, turn = Draw(&stream, 0, 7);
    Surface      surface = DrawSurface(&stream, draw % 8);
    Solid        solid = DrawBody(&stream, (ReLCPShape)(draw / 8 % 4));
    ContactPoint contacts[MAX_CONTACT_POINTS];

    Copy((double[3]){cos(heading), sin(heading), 0}, surface.axis);
    if (surface.shape == RELCP_WALL_CYLINDER && draw % 3) Copy(z_axis, surface.axis);
    /* Thinnest across the plane, so that the walls of a container are nearest within it. */
    if (solid.shape == RELCP_ELLIPSOID) solid.size[2] = solid.size[0];
    QuatAlong(solid.shape == RELCP_SPHEROCYLINDER ? x_axis : z_axis, solid.q);
    QuatTurn(solid.q, (double[3]){0, 0, turn}, solid.q);
    SolidPrepare(&solid);
    AddScaled(surface.point, Draw(&stream, -5, 10), surface.axis, solid.x);
    for (int k = 0; k < 2 && draw % 7; k++) solid.x[k] += Draw(&stream, -1, 1) * (surface.radius + 3);
    solid.x[2] = surface.point[2];
    const int count = SeparationFromSurface(&solid, &surface, INFINITY, contacts);

    if (contacts[0].gap < -0.05) continue;
    for (int k = 0; k < count; k++) ExpectNear(fabs(contacts[k].normal[2]) + fabs(contacts[k].arm[0][2]), 0, 1e-9);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ThinWiresAreFoundAllRoundALargeTorus(PETSC_UNUSED MPI_Comm comm)
{
  const Solid  ring = MakeSolid(RELCP_TORUS, (double[3]){0.1, 50}, origin, z_axis);
  ContactPoint contacts[MAX_CONTACT_POINTS];

  PetscFunctionBeginUser;
  for (int k = 0; k < 700; k++) {
    const double outward[3] = {cos(0.009 * k), sin(0.009 * k), 0};
    Surface      wire = MakeSurface(RELCP_WALL_CYLINDER, true, 0.01, 0);

    Scale(49.9, outward, wire.point);
    Expect(SeparationFromSurface(&ring, &wire, 0, contacts) == 1);
    ExpectNear(contacts[0].gap, -0.01, 1e-12);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The curvature of a wall of radius R changes the gap of a body of reach L by less than L^2 / R. */
static PetscErrorCode HugeWallsActLikePlanes(PETSC_UNUSED MPI_Comm comm)
{
  Stream stream = {7, 0};

  PetscFunctionBeginUser;
  for (int draw = 0; draw < 2400; draw++) {
    const int     kind = draw % 8;
    const double  huge = 1e8, side = kind % 2 ? 1 : -1, gap = Draw(&stream, -0.02, 0.02);
    const Surface surface = MakeSurface((ReLCPWallShape)(1 + kind / 2), kind % 2, kind < 4 ? huge : 0.5 * huge, 45);
    const double  normal[3] = {kind < 4 ? -side : -side * sqrt(0.5), 0, kind < 4 ? 0 : side * sqrt(0.5)};
    const double  foot[3] = {huge, 0, kind < 4 ? 0 : kind < 6 ? huge : 0.5 * huge};
    Solid         solid = DrawBody(&stream, (ReLCPShape)(1 + draw % 3));
    ContactPoint  contacts[MAX_CONTACT_POINTS];
    double        arm[3];

    AddScaled(foot, -gap - SolidSupport(&solid, normal, arm), normal, solid.x);
    SeparationFromSurface(&solid, &surface, 0.1, contacts);
    ExpectNear(contacts[0].gap, gap, 1e-6);
    ExpectNear(Dot(contacts[0].normal, normal), 1, 1e-12);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode UnitsDoNotMatter(PETSC_UNUSED MPI_Comm comm)
{
  Stream stream = {6, 0};

  PetscFunctionBeginUser;
  for (int draw = 0; draw < 2400; draw++) {
    const double unit = draw / 24 % 2 ? 0x1p100 : 0x1p-100;
    Surface      surface = DrawSurface(&stream, draw % 8);
    Solid        solid = DrawBody(&stream, (ReLCPShape)(1 + draw % 3));
    ContactPoint contacts[MAX_CONTACT_POINTS], scaled[MAX_CONTACT_POINTS];

    Place(&stream, &surface, &solid);
    const int count = SeparationFromSurface(&solid, &surface, INFINITY, contacts);

    Scale(unit, solid.size, solid.size);
    Scale(unit, solid.x, solid.x);
    Scale(unit, surface.point, surface.point);
    surface.radius *= unit;
    SolidPrepare(&solid);
    Expect(SeparationFromSurface(&solid, &surface, INFINITY, scaled) == count);
    for (int k = 0; k < count; k++) ExpectNear(scaled[k].gap / unit, contacts[k].gap, 1e-11);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

const Test tests[] = {TEST(PointsHaveTheirDistanceAndItsGradient),
                      TEST(RodsHaveTheirClosedForms),
                      TEST(EllipsoidsAndToriHaveTheirClosedForms),
                      TEST(PlanesGiveTheDeepestFirst),
                      TEST(RandomPosesMatchBruteForce),
                      TEST(NormalAndArmGiveTheDerivative),
                      TEST(BodiesThatCrossAFunnelArePushedBack),
                      TEST(AlignedPosesMissNoOverlap),
                      TEST(PlanarScenesStayPlanar),
                      TEST(ThinWiresAreFoundAllRoundALargeTorus),
                      TEST(HugeWallsActLikePlanes),
                      TEST(UnitsDoNotMatter),
                      {0}};
