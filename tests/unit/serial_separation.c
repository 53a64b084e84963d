/* Seeded properties of the separation functions, for every pair of convex shapes and aspect ratios up to 100. */
#include "../support/harness.h"

enum { DRAWS = 1800 };

typedef struct {
  Solid  a, b;
  double d[3], size;
} SolidPair;

static ContactPoint Separate(const Solid *a, const Solid *b, const double d[3], Stream *guesses)
{
  ContactPoint contact;

  DrawDirection(guesses, contact.normal);
  Separation(a, b, d, INFINITY, &contact);
  return contact;
}

/* Puts two support points of opposite normals `gap` apart along the normal. That is then the separation, if it is
   positive or within the radii of curvature. */
static SolidPair DrawPair(Stream *stream, int draw, double gap, double normal[3])
{
  const double aspect = draw % 2 ? 100 : 4;
  SolidPair    c = {.a = DrawSolid(stream, (ReLCPShape)(draw / 2 % 3), aspect)};
  double       near[3], far[3];

  c.b = DrawSolid(stream, (ReLCPShape)(draw / 6 % 3), aspect);
  c.size = SolidOuterRadius(&c.a) + SolidOuterRadius(&c.b);
  DrawDirection(stream, normal);
  /* Half of the rods touch with their side, anywhere along it. */
  const bool sideways = c.a.shape == RELCP_SPHEROCYLINDER && Draw(stream, 0, 1) < 0.5;

  if (sideways) {
    Cross(normal, c.a.axis, normal);
    Normalize(normal);
    Scale(c.a.size[0], normal, near);
    AddScaled(near, Draw(stream, -1, 1) * SolidHalfCylinder(&c.a), c.a.axis, near);
  } else SolidSupport(&c.a, normal, near);
  SolidSupport(&c.b, normal, far);
  for (int k = 0; k < 3; k++) c.d[k] = near[k] + gap * normal[k] + far[k];
  return c;
}

static double DrawGap(Stream *stream)
{
  return Draw(stream, 0, 1) < 0.4 ? -Draw(stream, 0, 2e-3) : pow(10, Draw(stream, -6, 1));
}

static PetscErrorCode FindsAConstructedGap(PETSC_UNUSED MPI_Comm comm)
{
  Stream stream = {1, 0};

  PetscFunctionBeginUser;
  for (int draw = 0; draw < 10 * DRAWS; draw++) {
    const double       gap = DrawGap(&stream);
    double             normal[3];
    const SolidPair    c = DrawPair(&stream, draw, gap, normal);
    const ContactPoint contact = Separate(&c.a, &c.b, c.d, &stream);

    ExpectNear(contact.gap, gap, 1e-12 * c.size);
    ExpectNear(Dot(contact.normal, normal), 1, 1e-9);
    for (int k = 0; k < 3; k++)
      ExpectNear(c.d[k] + contact.arm[1][k] - contact.arm[0][k], gap * contact.normal[k], 1e-8 * c.size);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode IsSymmetricAndInvariant(PETSC_UNUSED MPI_Comm comm)
{
  Stream stream = {2, 0};

  PetscFunctionBeginUser;
  for (int draw = 0; draw < DRAWS; draw++) {
    double             normal[3], motion[MOTION] = {0}, d[3];
    const SolidPair    c = DrawPair(&stream, draw, Draw(&stream, -0.3, 1), normal);
    const ContactPoint contact = Separate(&c.a, &c.b, c.d, &stream);
    Solid              a, b;

    Scale(-1, c.d, d);
    const ContactPoint swapped = Separate(&c.b, &c.a, d, &stream);

    ExpectNear(swapped.gap, contact.gap, 1e-11 * c.size);
    ExpectNear(Dot(swapped.normal, contact.normal), -1, 1e-8);
    for (int k = 0; k < MOTION; k++) motion[k] = Draw(&stream, -2, 2);
    SolidMove(&c.a, motion, 1, &a);
    SolidMove(&c.b, motion, 1, &b);
    Rotate(motion + 3, c.d, d);
    Rotate(motion + 3, contact.normal, normal);
    const ContactPoint moved = Separate(&a, &b, d, &stream);

    ExpectNear(moved.gap, contact.gap, 1e-11 * c.size);
    ExpectNear(Dot(moved.normal, normal), 1, 1e-8);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static double GapAfter(const SolidPair *c, double motion[2][MOTION], double fraction, Stream *guesses)
{
  Solid  a, b;
  double d[3];

  SolidMove(&c->a, motion[0], fraction, &a);
  SolidMove(&c->b, motion[1], fraction, &b);
  for (int k = 0; k < 3; k++) d[k] = c->d[k] + b.x[k] - a.x[k];
  return Separate(&a, &b, d, guesses).gap;
}

static PetscErrorCode RowIsTheDerivativeOfTheGap(PETSC_UNUSED MPI_Comm comm)
{
  const double h = 1e-6;
  Stream       stream = {3, 0};

  PetscFunctionBeginUser;
  for (int draw = 0; draw < DRAWS; draw++) {
    double             normal[3], motion[2][MOTION], torque[3], rate = 0;
    const SolidPair    c = DrawPair(&stream, draw, DrawGap(&stream), normal);
    const ContactPoint contact = Separate(&c.a, &c.b, c.d, &stream);

    for (int side = 0; side < 2; side++) {
      for (int k = 0; k < MOTION; k++) motion[side][k] = Draw(&stream, -1, 1) * (k < 3 ? c.size : 1);
      Cross(contact.arm[side], contact.normal, torque);
      rate += (side ? 1 : -1) * (Dot(contact.normal, motion[side]) + Dot(torque, motion[side] + 3));
    }
    /* The difference quotient errs by h^2 times a third derivative, which grows with the aspect ratio cubed. */
    ExpectNear((GapAfter(&c, motion, h, &stream) - GapAfter(&c, motion, -h, &stream)) / (2 * h), rate, 1e-5 * c.size);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode NoDirectionBeatsADeepOverlap(PETSC_UNUSED MPI_Comm comm)
{
  Stream stream = {4, 0};

  PetscFunctionBeginUser;
  for (int draw = 0; draw < DRAWS; draw++) {
    double    normal[3];
    SolidPair c = DrawPair(&stream, draw, 0, normal);

    Scale(Draw(&stream, 0, 1), c.d, c.d);
    const ContactPoint contact = Separate(&c.a, &c.b, c.d, &stream);

    ExpectNear(SeparationAlong(&c.a, &c.b, c.d, contact.normal), contact.gap, 1e-10 * c.size);
    for (int k = 0; k < 300; k++) {
      DrawDirection(&stream, normal);
      Expect(SeparationAlong(&c.a, &c.b, c.d, normal) <= contact.gap + 1e-10 * c.size);
    }
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CutoffGivesALowerBound(PETSC_UNUSED MPI_Comm comm)
{
  Stream stream = {5, 0};

  PetscFunctionBeginUser;
  for (int draw = 0; draw < DRAWS; draw++) {
    const double    gap = DrawGap(&stream), cutoff = 0.01;
    ContactPoint    contact;
    const SolidPair c = DrawPair(&stream, draw, gap, contact.normal);

    DrawDirection(&stream, contact.normal);
    Separation(&c.a, &c.b, c.d, cutoff, &contact);
    Expect(contact.gap <= gap + 1e-12 * c.size && (contact.gap > cutoff || contact.gap >= gap - 1e-12 * c.size));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CrossedNeedles(PETSC_UNUSED MPI_Comm comm)
{
  Solid  a = {.shape = RELCP_ELLIPSOID, .size = {100, 1, 1}, .q = {1}}, b = a;
  Stream stream = {6, 0};

  PetscFunctionBeginUser;
  QuatTurn(a.q, (double[3]){0, 0, RELCP_PI / 2}, b.q);
  SolidPrepare(&a);
  SolidPrepare(&b);
  for (int guess = 0; guess < 200; guess++) {
    const double gap = guess % 2 ? 0.001 : -0.001;

    ExpectNear(Separate(&a, &b, (double[3]){0, 0, 2 + gap}, &stream).gap, gap, 1e-11);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SharedCentreHasAUnitNormal(PETSC_UNUSED MPI_Comm comm)
{
  const double d[3] = {0};
  Stream       stream = {7, 0};

  PetscFunctionBeginUser;
  for (int draw = 0; draw < 90; draw++) {
    const Solid a = DrawSolid(&stream, (ReLCPShape)(draw % 3), 10),
                other = DrawSolid(&stream, (ReLCPShape)(draw / 3 % 3), 10);
    const Solid        b = draw % 5 ? other : a;
    const ContactPoint contact = Separate(&a, &b, d, &stream);

    ExpectNear(Norm(contact.normal), 1, 1e-14);
    ExpectNear(SeparationAlong(&a, &b, d, contact.normal), contact.gap, 1e-12);
    Expect(contact.gap <= -SolidInnerRadius(&a) - SolidInnerRadius(&b) + 1e-12);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CrossingRodsPartWithinThePlane(PETSC_UNUSED MPI_Comm comm)
{
  Solid        a = {.shape = RELCP_SPHEROCYLINDER, .size = {0.5, 9}}, b = a;
  ContactPoint contact;

  PetscFunctionBeginUser;
  QuatAlong((double[3]){1, 0, 0}, a.q);
  QuatAlong((double[3]){0, 1, 0}, b.q);
  SolidPrepare(&a);
  SolidPrepare(&b);
  /* The end of b's axis sticks out 1 beyond a's axis, and the radii add 1. */
  SeparationInPlane(&a, &b, (double[3]){0.3, 3, 0}, &contact);
  ExpectNear(contact.gap, -2, 1e-9);
  ExpectNear(contact.normal[1], 1, 1e-9);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TimeOfImpactAgreesWithDenseSampling(PETSC_UNUSED MPI_Comm comm)
{
  const double depth = 0.05;
  Stream       stream = {8, 0};
  int          impacts = 0, misses = 0;

  PetscFunctionBeginUser;
  for (int draw = 0; draw < DRAWS / 6; draw++) {
    double           normal[3], motion[2][MOTION], time = 1, d[3];
    const SolidPair  c = DrawPair(&stream, draw, Draw(&stream, 0, 1), normal);
    const MovingPair moving = {{&c.a, &c.b}, {motion[0], motion[1]}, {c.d[0], c.d[1], c.d[2]}, {0}};
    Solid            a, b;
    ContactPoint     impact;

    for (int k = 0; k < 2 * MOTION; k++)
      motion[k / MOTION][k % MOTION] = Draw(&stream, -1, 1) * (k % MOTION < 3 ? 2 * c.size : 2);
    SolidMove(&c.a, motion[0], 1, &a);
    SolidMove(&c.b, motion[1], 1, &b);
    for (int k = 0; k < 3; k++) d[k] = c.d[k] + b.x[k] - a.x[k];
    const ContactPoint first = Separate(&c.a, &c.b, c.d, &stream), last = Separate(&a, &b, d, &stream);
    const bool         hit = TimeOfImpact(&moving, &first, &last, depth, &time, &impact);

    if (hit) ExpectNear(GapAfter(&c, motion, time, &stream), -1.25 * depth, 0.25 * depth);
    for (int k = 0; k <= 400; k++) Expect(GapAfter(&c, motion, time * k / 400, &stream) >= -1.5 * depth);
    impacts += hit, misses += !hit;
  }
  Expect(impacts > 30 && misses > 30);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode RodInertiaMatchesThinDiscs(PETSC_UNUSED MPI_Comm comm)
{
  const Solid rod = {.shape = RELCP_SPHEROCYLINDER, .size = {0.7, 5}};
  const int   discs = 200000;
  double      volume = 0, across = 0, along = 0, moments[3];

  PetscFunctionBeginUser;
  for (int k = 0; k < discs; k++) {
    const double z = 5 * ((k + 0.5) / discs - 0.5), cap = Max(0, fabs(z) - 1.8), square = 0.49 - cap * cap;
    const double mass = RELCP_PI * square * 5 / discs;

    volume += mass, along += mass * square / 2, across += mass * (square / 4 + z * z);
  }
  SolidInertia(&rod, volume, moments);
  ExpectNear(SolidVolume(&rod), volume, 1e-8);
  ExpectNear(moments[0], across, 1e-7);
  ExpectNear(moments[2], along, 1e-7);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* From guesses up to a third of a radian off. What the lanes leave must be untouched, and they must not leave much. */
static PetscErrorCode LanesFindAConstructedGap(PETSC_UNUSED MPI_Comm comm)
{
  enum { COUNT = 61, ELLIPSOIDS = 16 };
  Stream stream = {12, 0};
  int    answered = 0;

  PetscFunctionBeginUser;
  for (int round = 0; round < 30; round++) {
    SolidPair pairs[COUNT];
    Query     queries[COUNT], kept[COUNT];
    double    gaps[COUNT], normals[COUNT][3];

    for (int k = 0; k < COUNT; k++) {
      pairs[k] = DrawPair(&stream, k ? ELLIPSOIDS + k % 2 : 0, gaps[k] = DrawGap(&stream), normals[k]);
      queries[k] = (Query){.solid = {&pairs[k].a, &pairs[k].b}, .cutoff = k % 3 ? INFINITY : 0.01};
      Copy(pairs[k].d, queries[k].d);
      DrawDirection(&stream, queries[k].point.normal);
      AddScaled(normals[k], pow(10, Draw(&stream, -6, -0.5)), queries[k].point.normal, queries[k].point.normal);
      Normalize(queries[k].point.normal);
      kept[k] = queries[k];
    }
    SeparateEllipsoidLanes(COUNT, queries);
    Expect(!queries[0].answered);
    for (int k = 0; k < COUNT; k++) {
      const ContactPoint *contact = &queries[k].point;

      answered += queries[k].answered;
      for (int i = 0; !queries[k].answered && i < 3; i++) ExpectNear(contact->normal[i], kept[k].point.normal[i], 0);
      if (!queries[k].answered) continue;
      Expect(contact->gap <= gaps[k] + 1e-12 * pairs[k].size);
      if (contact->gap > queries[k].cutoff) continue;
      ExpectNear(contact->gap, gaps[k], 1e-12 * pairs[k].size);
      for (int i = 0; i < 3; i++)
        ExpectNear(contact->arm[0][i] + gaps[k] * normals[k][i] - contact->arm[1][i], pairs[k].d[i],
                   1e-8 * pairs[k].size);
    }
  }
  Expect(answered > 0.8 * 30 * COUNT);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode RoughGapDecidesTheCutoff(PETSC_UNUSED MPI_Comm comm)
{
  Stream stream = {13, 0};

  PetscFunctionBeginUser;
  for (int draw = 0; draw < DRAWS; draw++) {
    const double    gap = DrawGap(&stream), cutoff = pow(10, Draw(&stream, -3, 1));
    ContactPoint    contact;
    const SolidPair c = DrawPair(&stream, draw, gap, contact.normal);

    Copy(c.d, contact.normal);
    Normalize(contact.normal);
    SeparationRoughly(&c.a, &c.b, c.d, cutoff, &contact);
    Expect(contact.gap <= gap + 1e-11 * c.size && (contact.gap > cutoff) == (gap > cutoff));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

const Test tests[] = {TEST(FindsAConstructedGap),
                      TEST(IsSymmetricAndInvariant),
                      TEST(RowIsTheDerivativeOfTheGap),
                      TEST(NoDirectionBeatsADeepOverlap),
                      TEST(CutoffGivesALowerBound),
                      TEST(RoughGapDecidesTheCutoff),
                      TEST(LanesFindAConstructedGap),
                      TEST(CrossedNeedles),
                      TEST(SharedCentreHasAUnitNormal),
                      TEST(CrossingRodsPartWithinThePlane),
                      TEST(TimeOfImpactAgreesWithDenseSampling),
                      TEST(RodInertiaMatchesThinDiscs),
                      {0}};
