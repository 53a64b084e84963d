/* The SIMD kernels for superellipsoids, against constructed gaps and against the plain kernels. */
#include "../support/harness.h"
#include "geometry/pairs/kernels.h"
#include "geometry/shapes/hull.h"

enum { PAIRS = 3000 };

typedef struct {
  Solid  a, b;
  double d[3], n[3], gap, size;
} Case;

static Solid DrawSuperellipsoid(Stream *stream)
{
  static const double exponents[] = {1.1, 1.5, 2, 2.5, 4, 8, 8, 13.7, 50};
  const Solid         like = DrawSolid(stream, RELCP_ELLIPSOID, 4);
  const double        p = exponents[(int)Draw(stream, 0, 9)], r = exponents[(int)Draw(stream, 0, 9)];
  Solid solid = SolidMake(RELCP_SUPERELLIPSOID, like.size, (double[2]){p, Draw(stream, 0, 1) < 0.5 ? r : 0});

  memcpy(solid.q, like.q, sizeof(like.q));
  return solid;
}

/* Two solids whose support points face each other across a gap are that far apart. In half of the pairs the axes are
   parallel, or nearly so, and the normal is near a face's or an edge's. */
static Case DrawCase(Stream *stream, int draw)
{
  const int kind = draw % 7;
  Case      c = {.a = DrawSuperellipsoid(stream), .gap = pow(1e-8, Draw(stream, 0, 1))};
  double    axes[3][3], turn[3], arms[2][3];

  c.b = kind < 3 ? DrawSolid(stream, (ReLCPShape)kind, 4) : DrawSuperellipsoid(stream);
  DrawDirection(stream, c.n);
  if (draw % 2) {
    const double tilt = draw % 3 ? pow(1e-9, Draw(stream, 0.1, 1)) : 0;

    if (draw % 5 == 0) memcpy(c.a.q, (double[4]){1}, sizeof(c.a.q));
    DrawDirection(stream, turn);
    Scale(tilt, turn, turn);
    QuatTurn(c.a.q, turn, c.b.q);
    SolidPrepare(&c.b);
    QuatAxes(c.a.q, axes);
    AddScaled(axes[draw / 6 % 3], tilt, c.n, c.n);
    if (draw % 4 == 1) AddScaled(c.n, Draw(stream, 0, 1), axes[(draw / 6 + 1) % 3], c.n);
    Normalize(c.n);
  }
  SolidSupport(&c.a, c.n, arms[0]);
  SolidSupport(&c.b, (double[3]){-c.n[0], -c.n[1], -c.n[2]}, arms[1]);
  for (int k = 0; k < 3; k++) c.d[k] = arms[0][k] + c.gap * c.n[k] - arms[1][k];
  c.size = SolidOuterRadius(&c.a) + SolidOuterRadius(&c.b);
  return c;
}

static Query QueryOf(Stream *stream, const Case *c, double guess_error)
{
  Query query = {.solid = {&c->a, &c->b}, .d = {c->d[0], c->d[1], c->d[2]}, .cutoff = INFINITY};

  DrawDirection(stream, query.point.normal);
  AddScaled(c->n, guess_error, query.point.normal, query.point.normal);
  Normalize(query.point.normal);
  return query;
}

static PetscErrorCode SupportPointsMatchThePlainOnes(PETSC_UNUSED MPI_Comm comm)
{
  Stream stream = {1, 0};

  PetscFunctionBeginUser;
  for (int draw = 0; draw < 1000; draw++) {
    Solid     solid = DrawSuperellipsoid(&stream);
    const int count = 1 + draw % MAX_SUPPORT_POINTS;
    double    directions[MAX_SUPPORT_POINTS][3], arms[MAX_SUPPORT_POINTS][3], arm[3];

    memcpy(solid.q, (double[4]){1}, sizeof(solid.q));
    for (int k = 0; k < count; k++) {
      DrawDirection(&stream, directions[k]);
      for (int zero = 0; zero < draw % 3; zero++) directions[k][(k + zero) % 3] *= k % 2 ? 0 : 1e-12;
    }
    SolidSupportPoints(&solid, count, (const double(*)[3])directions, arms);
    for (int k = 0; k < count; k++) {
      SolidSupport(&solid, directions[k], arm);
      for (int axis = 0; axis < 3; axis++) ExpectNear(arms[k][axis], arm[axis], 1e-13);
    }
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The lanes must also answer nearly all of them, and with the bits that each pair gets alone. */
static PetscErrorCode LanesFindConstructedGaps(PETSC_UNUSED MPI_Comm comm)
{
  static Case  cases[PAIRS];
  static Query batch[PAIRS], alone[PAIRS];
  Stream       stream = {2, 0};
  int          answered = 0;

  PetscFunctionBeginUser;
  for (int k = 0; k < PAIRS; k++) {
    cases[k] = DrawCase(&stream, k);
    batch[k] = alone[k] = QueryOf(&stream, &cases[k], k % 11 ? 1e-3 : 0);
  }
  SeparateSuperellipsoidLanes(PAIRS, batch, (Precision){0});
  for (int k = 0; k < PAIRS; k++) {
    const Case         *c = &cases[k];
    const ContactPoint *point = &batch[k].point;

    SeparateSuperellipsoidLanes(1, &alone[k], (Precision){0});
    Expect(alone[k].answered == batch[k].answered && alone[k].point.gap == point->gap);
    ExpectNear(point->gap, SeparationAlong(&c->a, &c->b, c->d, point->normal), 1e-13);
    if (!batch[k].answered) continue;
    answered++;
    ExpectNear(point->gap, c->gap, 1e-12 * c->size);
    for (int axis = 0; axis < 3; axis++)
      ExpectNear(c->d[axis] + point->arm[1][axis] - point->arm[0][axis], point->gap * point->normal[axis], 1e-6);
  }
  Expect(answered > 0.95 * PAIRS);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Every gap is a lower bound, so the higher one is the better. */
static PetscErrorCode OverlapsMatchTheGeneralKernel(PETSC_UNUSED MPI_Comm comm)
{
  Stream stream = {3, 0};

  PetscFunctionBeginUser;
  for (int draw = 0; draw < PAIRS; draw++) {
    Case         c = DrawCase(&stream, draw);
    const double depth = pow(1e-8, Draw(&stream, 0, 1));

    AddScaled(c.d, -c.gap - depth, c.n, c.d);
    ContactPoint fast = QueryOf(&stream, &c, draw % 11 < 3 ? 0.5 : 1e-3).point, plain = fast;

    Separation(&c.a, &c.b, c.d, INFINITY, &fast);
    SeparateConvexSolids(&c.a, &c.b, c.d, INFINITY, false, &plain);
    ExpectNear(fast.gap, SeparationAlong(&c.a, &c.b, c.d, fast.normal), 1e-13);
    /* An edge that sinks in has several local maxima of the gap, and the kernels may find different ones. */
    const bool round = c.b.shape == RELCP_SPHERE && depth < 0.01;

    ExpectNear(Min(fast.gap, plain.gap), plain.gap, 1e-11 * c.size + (round ? 0 : 0.3 * depth));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CutoffsAreDecided(PETSC_UNUSED MPI_Comm comm)
{
  Stream stream = {4, 0};

  PetscFunctionBeginUser;
  for (int draw = 0; draw < PAIRS; draw++) {
    const Case   c = DrawCase(&stream, draw);
    const double cutoff = c.gap * (draw % 11 < 5 ? 0.9 : 1.1);
    ContactPoint exact = QueryOf(&stream, &c, 0.9).point, rough = exact;

    Separation(&c.a, &c.b, c.d, cutoff, &exact);
    SeparationRoughly(&c.a, &c.b, c.d, cutoff, &rough);
    Expect(exact.gap <= c.gap + 1e-13 && (exact.gap > cutoff) == (c.gap > cutoff));
    Expect(rough.gap <= c.gap + 1e-13 && (rough.gap > cutoff) == (c.gap > cutoff));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* On a flat face, a normal that left the plane by rounding would move the point far out of it. */
static PetscErrorCode PlanarPairsStayInTheirPlane(PETSC_UNUSED MPI_Comm comm)
{
  Stream stream = {5, 0};

  PetscFunctionBeginUser;
  for (int draw = 0; draw < 300; draw++) {
    Solid        solids[2] = {DrawSuperellipsoid(&stream), DrawSuperellipsoid(&stream)};
    ContactPoint point = {.normal = {1}};

    for (int k = 0; k < 2; k++) QuatTurn((double[4]){1}, (double[3]){0, 0, Draw(&stream, 0, 7)}, solids[k].q);
    Separation(solids, solids + 1, (double[3]){SolidOuterRadius(solids) + SolidOuterRadius(solids + 1)}, INFINITY,
               &point);
    Expect(point.normal[2] == 0 && point.arm[0][2] == 0 && point.arm[1][2] == 0);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The share decides how long a solve polishes. */
static PetscErrorCode OnlyTheEdgesOfAHeapCountForLess(MPI_Comm comm)
{
  /* Of 100 points, those in patches and those along edges: cubes, logs, cubes among spheres, and a heap. */
  static const int counts[][2] = {{100, 0}, {100, 100}, {40, 0}, {40, 40}};
  static Contacts  contacts;
  static Bodies    bodies;
  double           shares[4];

  PetscFunctionBeginUser;
  bodies.comm = comm, contacts.bodies = &bodies, contacts.candidates[0].count = 100;
  for (int k = 0; k < 4; k++) {
    contacts.overlaps = (OverlapStats){.patch_points = counts[k][0], .edge_points = counts[k][1]};
    PetscCall(ContactsPatchShare(&contacts, &shares[k]));
  }
  Expect(shares[0] == 1 && shares[1] == 1 && shares[2] == 0.4 && shares[3] > 0 && shares[3] < 0.1);
  PetscFunctionReturn(PETSC_SUCCESS);
}

const Test tests[] = {TEST(SupportPointsMatchThePlainOnes),
                      TEST(LanesFindConstructedGaps),
                      TEST(OverlapsMatchTheGeneralKernel),
                      TEST(CutoffsAreDecided),
                      TEST(PlanarPairsStayInTheirPlane),
                      TEST(OnlyTheEdgesOfAHeapCountForLess),
                      {0}};
