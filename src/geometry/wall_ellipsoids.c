/* Ellipsoids against curved walls. A sphere, a tip and a point of a rim need the nearest or the furthest point of the
   ellipsoid. The face of a cylinder or a cone is the envelope of its tangent planes, which differ by an angle only. */
#include <relcp/private/wall.h>

typedef struct {
  Encounter *encounter;
  double     axes[3][3], size, semi[3]; /* the semi-axes as shares of the longest */
  int        shortest, longest;
  Meridian   centre;      /* angles about the wall's axis count from here */
  double     sideways[3]; /* the direction at a right angle */
  double     window;      /* the whole body lies within this angle */
  double     side;        /* of the face: 1 within the cone and -1 outside */
  bool       seated;      /* the deepest touch with the inner face of the whole cone has been kept */
  double     seat;        /* its angle */
} Ellipsoid;

typedef enum { NEAREST, FURTHEST, SECOND_FURTHEST } Extreme;

/* Sets the outward normal where the surface is at an extreme distance from a point. In body axes it is proportional to
   p / (t + shift), where t solves sum (semi p / (t + shift))^2 = 1. That sum to the power -1/2 is concave between its
   poles, so Newton's method, started next to a pole, never overshoots. Only a second maximum may not exist. */
static bool FindExtreme(const Ellipsoid *body, const double point[3], Extreme extreme, double normal[3])
{
  const int pole = extreme == NEAREST ? body->shortest : body->longest;
  /* Where a whole ring is equally far, this nudge chooses a point in the xy plane. */
  const double nudged[3] = {point[0] / body->size + 8e-15, point[1] / body->size + 6e-15, point[2] / body->size};
  double       p[3], shift[3], t = 0;

  for (int k = 0; k < 3; k++) {
    p[k] = Dot(nudged, body->axes[k]);
    if (k == pole && fabs(p[k]) < 1e-30) p[k] = 1e-30;
    shift[k] = fabs(body->semi[k] - body->semi[pole]) * (body->semi[k] + body->semi[pole]);
    t = Max(t, body->semi[k] * fabs(p[k]) - shift[k]);
  }
  if (extreme == SECOND_FURTHEST) t = -fabs(p[pole]);
  for (int iteration = 0; iteration < 100; iteration++) {
    double sum = 0, decline = 0;

    for (int k = 0; k < 3; k++) {
      if (k != pole && t + shift[k] <= 0) return false;
      const double inverse = 1 / (t + shift[k]), term = body->semi[k] * p[k] * inverse;

      sum += term * term, decline += term * term * inverse;
    }
    if (decline * t <= 0) return false;
    if (sum <= 1 + 2e-15) break;
    t += (sqrt(sum) - 1) * sum / decline;
  }
  for (int k = 0; k < 3; k++) p[k] /= extreme == NEAREST ? t + shift[k] : -(t + shift[k]);
  for (int k = 0; k < 3; k++) normal[k] = p[0] * body->axes[0][k] + p[1] * body->axes[1][k] + p[2] * body->axes[2][k];
  Normalize(normal);
  return true;
}

/* The touch with the plane that has this normal and passes through the point. */
static Touch TouchPlane(const Ellipsoid *body, const double normal[3], const double point[3])
{
  Touch touch = {.normal = {normal[0], normal[1], normal[2]}};

  touch.gap = Dot(normal, point) - SolidSupport(body->encounter->solid, normal, touch.arm[0]);
  return touch;
}

static Touch TouchPoint(const Ellipsoid *body, const double point[3])
{
  double normal[3] = {1};

  FindExtreme(body, point, NEAREST, normal);
  return TouchPlane(body, normal, point);
}

/* Sets the generator at an angle, and the direction in which it moves as the angle grows. */
static Generator GeneratorAt(const Ellipsoid *body, double angle, double tangent[3])
{
  const double c = cos(angle), s = sin(angle);
  double       outward[3];

  for (int k = 0; k < 3; k++) {
    outward[k] = c * body->centre.outward[k] + s * body->sideways[k];
    tangent[k] = c * body->sideways[k] - s * body->centre.outward[k];
  }
  return GeneratorTowards(&body->encounter->surface, outward);
}

static Touch TouchFace(const Ellipsoid *body, double angle, double tangent[3])
{
  Generator generator = GeneratorAt(body, angle, tangent);

  Scale(body->side, generator.normal, generator.normal);
  return TouchPlane(body, generator.normal, generator.start);
}

/* Within a cone every tangent plane must clear the body, and outside one will do: there the sign is reversed, so that
   the best plane is a minimum too. */
static Reading ReadFace(const void *context, double angle)
{
  const Ellipsoid *body = context;
  const Surface   *surface = &body->encounter->surface;
  double           tangent[3];
  const Touch      touch = TouchFace(body, angle, tangent);

  return (Reading){angle, body->side * touch.gap,
                   surface->cosine * (Dot(tangent, surface->point) - Dot(tangent, touch.arm[0])), 0};
}

static Reading ReadRim(const void *context, double angle)
{
  const Ellipsoid *body = context;
  double           tangent[3];
  const Generator  generator = GeneratorAt(body, angle, tangent);
  const Touch      touch = TouchPoint(body, generator.start);

  return (Reading){angle, touch.gap, body->encounter->surface.radius * Dot(touch.normal, tangent), 0};
}

static int FindMinima(const Ellipsoid *body, Reading (*read)(const void *, double), double cutoff,
                      Reading minima[MAX_MINIMA])
{
  const Surface *surface = &body->encounter->surface;
  const double   steepest = read == ReadRim ? surface->radius : surface->cosine * (body->centre.across + body->size);

  return ProfileMinima(&(Profile){read, body, body->encounter->noise}, body->window, steepest, cutoff, minima);
}

/* Keeps the touches with the inside of the sphere about the wall's point, whose normals are at least so far from the
   wall's axis. */
static void KeepFurthest(const Ellipsoid *body, double least_backwards)
{
  const Surface *surface = &body->encounter->surface;
  double         normal[3];

  for (Extreme extreme = FURTHEST; extreme <= SECOND_FURTHEST; extreme++) {
    if (!FindExtreme(body, surface->point, extreme, normal) || -Dot(normal, surface->axis) < least_backwards) continue;
    Touch touch = TouchPlane(body, normal, surface->point);

    touch.gap += surface->radius;
    EncounterKeepMinimum(body->encounter, &touch);
  }
}

static void MeetSphere(const Ellipsoid *body)
{
  Encounter     *encounter = body->encounter;
  const Surface *surface = &encounter->surface;
  const double  *pole = body->axes[body->shortest];
  double         normal[3], level[3], across[3];

  if (surface->outside) {
    Touch touch = TouchPoint(body, surface->point);

    touch.gap -= surface->radius;
    EncounterKeepMinimum(encounter, &touch);
    return;
  }
  KeepFurthest(body, -INFINITY);
  /* A disc in a bowl touches it nearly all round its shortest axis. */
  Cross(pole, encounter->touches[0].normal, across);
  Cross(across, pole, level);
  const double height = Dot(pole, encounter->touches[0].normal);

  for (int k = 0; k < RING_SUPPORTS; k++) {
    Scale(height, pole, normal);
    AddScaled(normal, k == 1 ? 1 : -1, k ? across : level, normal);
    Touch touch = TouchPlane(body, normal, surface->point);

    touch.gap += surface->radius;
    EncounterKeepSupport(encounter, &touch);
  }
}

static void MeetFromOutside(Ellipsoid *body)
{
  const Surface *surface = &body->encounter->surface;
  Reading        minima[MAX_MINIMA];
  double         tangent[3];

  if (surface->shape == RELCP_WALL_CONE) {
    const Touch tip = TouchPoint(body, surface->point);

    if (Dot(tip.normal, surface->axis) > surface->sine && surface->cosine > 1e-7) {
      EncounterKeepMinimum(body->encounter, &tip);
      return;
    }
  }
  body->side = -1;
  FindMinima(body, ReadFace, -INFINITY, minima);
  const Touch touch = TouchFace(body, minima[0].at, tangent);

  EncounterKeepMinimum(body->encounter, &touch);
}

/* Whether a touch with the whole cone is one with the part that a funnel has. */
static bool IsOnSheet(const Ellipsoid *body, const Touch *touch)
{
  const Encounter *encounter = body->encounter;
  const double     height = Dot(touch->normal, touch->arm[0]), thinnest = SolidInnerRadius(encounter->solid);
  double           foot[3];

  AddScaled(touch->arm[0], touch->gap, touch->normal, foot);
  const Meridian point = SurfaceMeridian(&encounter->surface, foot);

  if (Min(AlongGenerator(&encounter->surface, &point), point.up) < -100 * encounter->noise) return false;
  /* Down to this depth the arm is the surface point nearest to the foot. Further down, the body may have passed through
     the opening instead. */
  if (-touch->gap * height < thinnest * thinnest) return true;
  return -touch->gap <= height && ArmPiercesFunnel(encounter, touch->arm[0]);
}

/* Keeps the touches with one face. Returns the gap to the whole cone. */
static double KeepFace(Ellipsoid *body, double side)
{
  const bool funnel = body->encounter->surface.shape == RELCP_WALL_FUNNEL;
  Reading    minima[MAX_MINIMA];
  double     tangent[3];

  body->side = side;
  /* A funnel may lack the part of the cone that is nearest, so that any other minimum may be the deepest. */
  const double cutoff = side < 0 ? -INFINITY : funnel ? INFINITY : body->encounter->cutoff;
  const int    count = FindMinima(body, ReadFace, cutoff, minima);

  for (int k = 0; k < (side > 0 ? count : 1); k++) {
    const Touch touch = TouchFace(body, minima[k].at, tangent);

    if (funnel && !IsOnSheet(body, &touch)) continue;
    EncounterKeepMinimum(body->encounter, &touch);
    if (k == 0 && side > 0) body->seated = true, body->seat = minima[0].at;
  }
  return side * minima[0].value;
}

static void KeepFaceSupports(const Ellipsoid *body)
{
  double tangent[3];

  for (int k = 0; k < RING_SUPPORTS && body->seated && body->window >= RELCP_PI; k++) {
    const Touch touch = TouchFace(body, body->seat + SupportTurn(k), tangent);

    if (body->encounter->surface.shape != RELCP_WALL_FUNNEL || IsOnSheet(body, &touch))
      EncounterKeepSupport(body->encounter, &touch);
  }
}

static void MeetFromInside(Ellipsoid *body)
{
  const Surface *surface = &body->encounter->surface;

  KeepFace(body, 1);
  /* What pokes out behind the tip is further from the cone than from any tangent plane. */
  if (surface->shape == RELCP_WALL_CONE && body->centre.up < body->size) KeepFurthest(body, surface->sine);
  KeepFaceSupports(body);
}

/* To the frame in which the ellipsoid is the unit sphere. */
static void Shrink(const Ellipsoid *body, const double v[3], double out[3])
{
  for (int k = 0; k < 3; k++) out[k] = Dot(v, body->axes[k]) / body->encounter->solid->size[k];
}

/* The point of a generator that a growing copy of the ellipsoid meets first. The reading is the square of the copy's
   scale, as a length. */
static Reading FirstMet(const Ellipsoid *body, double angle, double point[3])
{
  const Surface  *surface = &body->encounter->surface;
  const double    unit = SolidInnerRadius(body->encounter->solid) * body->semi[body->shortest];
  double          tangent[3], start[3], direction[3], drift[3];
  const Generator generator = GeneratorAt(body, angle, tangent);

  Shrink(body, generator.start, start);
  Shrink(body, generator.direction, direction);
  Shrink(body, tangent, drift);
  const double along = Max(0, -Dot(start, direction) / Dot(direction, direction));

  AddScaled(generator.start, along, generator.direction, point);
  AddScaled(start, along, direction, start);
  return (Reading){angle, unit * Dot(start, start),
                   2 * unit * (surface->radius + along * surface->sine) * Dot(start, drift), 0};
}

static Reading ReadScale(const void *body, double angle)
{
  double point[3];

  return FirstMet(body, angle, point);
}

/* A sheet that cuts deep into the body may have no point at which both share a normal. If such a cut is deeper than
   every touch, the way out is the shortest of those that clear the generator through it. */
static void KeepWayOut(const Ellipsoid *body)
{
  Encounter *encounter = body->encounter;
  Reading    minima[MAX_MINIMA];
  double     point[3], tangent[3], back[3];
  const int  count = FindMinima(body, ReadScale, INFINITY, minima);

  for (int k = 0; k < count; k++) {
    FirstMet(body, minima[k].at, point);
    const Touch cut = TouchPoint(body, point);

    if (encounter->count && cut.gap >= Min(0, encounter->touches[0].gap) - 100 * encounter->noise) continue;
    if (cut.gap >= 0) continue;
    const Generator generator = GeneratorAt(body, minima[k].at, tangent);
    const double   *normals[4] = {generator.normal, back, generator.direction, cut.normal};
    Touch           best = {.gap = -INFINITY};

    Scale(-1, generator.normal, back);
    for (int n = 0; n < (Dot(cut.normal, generator.direction) >= 0 ? 4 : 3); n++) {
      const Touch touch = TouchPlane(body, normals[n], generator.start);

      if (touch.gap > best.gap) best = touch;
    }
    EncounterKeepMinimum(encounter, &best);
  }
}

/* The touch with a whole generator, as the axis of a rod that reaches past the body. */
static Touch TouchGenerator(const Ellipsoid *body, double angle)
{
  double          tangent[3], d[3];
  const Generator generator = GeneratorAt(body, angle, tangent);
  const double    half = Norm(generator.start) + body->size;
  Solid           rod = {.shape = RELCP_SPHEROCYLINDER, .size = {body->size, 2 * (half + body->size)}};
  Touch           touch = {0};

  Copy(generator.direction, rod.axis);
  Copy(generator.normal, touch.normal);
  AddScaled(generator.start, half, generator.direction, d);
  Separation(body->encounter->solid, &rod, d, INFINITY, &touch);
  return TouchPlane(body, touch.normal, generator.start);
}

static Reading ReadGenerator(const void *context, double angle)
{
  const Ellipsoid *body = context;
  const Surface   *surface = &body->encounter->surface;
  const Touch      touch = TouchGenerator(body, angle);
  double           velocity[3];

  AddScaled(touch.arm[0], -1, surface->point, velocity);
  Cross(surface->axis, velocity, velocity);
  return (Reading){angle, touch.gap, Dot(touch.normal, velocity), 0};
}

/* Beyond the smallest radius of curvature, a line may be harder to clear than any of its points. This is slow, and
   only deep overlaps come here. */
static void KeepDeepestGenerator(const Ellipsoid *body)
{
  Encounter    *encounter = body->encounter;
  const Profile profile = {ReadGenerator, body, encounter->noise + 1e-10 * body->size};
  Reading       minima[MAX_MINIMA];

  ProfileMinima(&profile, body->window, INFINITY, INFINITY, minima);
  if (minima[0].value >= encounter->touches[0].gap - 1e-12 * body->size - encounter->noise) return;
  const Touch touch = TouchGenerator(body, minima[0].at);

  EncounterKeepMinimum(encounter, &touch);
}

/* Returns whether the gap grows from there along the sheet. */
static bool TouchRim(const Ellipsoid *body, double angle, Touch *touch)
{
  double          tangent[3];
  const Generator generator = GeneratorAt(body, angle, tangent);

  *touch = TouchPoint(body, generator.start);
  return Dot(touch->normal, generator.direction) >= 0;
}

static void MeetFunnel(Ellipsoid *body)
{
  Encounter   *encounter = body->encounter;
  const double along = AlongGenerator(&encounter->surface, &body->centre);
  const double above = AboveGenerator(&encounter->surface, &body->centre);
  Reading      rim[MAX_MINIMA];
  Touch        touch;
  int          count = 0;
  bool         straddles = false; /* the whole cone cuts the body */

  if (along > -body->size) {
    straddles = above >= 0 || KeepFace(body, -1) < 0;
    if (straddles) straddles = KeepFace(body, 1) < 0;
  }
  const double rim_bound = sqrt(along * along + above * above) - body->size;

  if (!encounter->count || (along <= body->size && rim_bound <= Max(encounter->cutoff, encounter->touches[0].gap)))
    count = FindMinima(body, ReadRim, encounter->cutoff, rim);
  for (int k = 0; k < count; k++)
    if (TouchRim(body, rim[k].at, &touch)) EncounterKeepMinimum(encounter, &touch);
  if (straddles) KeepWayOut(body);
  for (int k = 0; k < count; k++)
    if (!TouchRim(body, rim[k].at, &touch)) EncounterKeepSupport(encounter, &touch);
  if (encounter->touches[0].gap < -0.9 * body->size * body->semi[body->shortest] * body->semi[body->shortest])
    KeepDeepestGenerator(body);
  for (int k = 0; k < RING_SUPPORTS && count && body->window >= RELCP_PI; k++)
    if (TouchRim(body, rim[0].at + SupportTurn(k), &touch)) EncounterKeepSupport(encounter, &touch);
  KeepFaceSupports(body);
}

void MeetWallWithEllipsoid(Encounter *encounter)
{
  const Solid   *solid = encounter->solid;
  const Surface *surface = &encounter->surface;
  Ellipsoid      body = {.encounter = encounter, .size = SolidOuterRadius(solid)};

  QuatAxes(solid->q, body.axes);
  for (int k = 0; k < 3; k++) {
    body.semi[k] = solid->size[k] / body.size;
    if (solid->size[k] < solid->size[body.shortest]) body.shortest = k;
    if (solid->size[k] > solid->size[body.longest]) body.longest = k;
  }
  if (surface->shape == RELCP_WALL_SPHERE) {
    MeetSphere(&body);
    return;
  }
  body.centre = SurfaceMeridian(surface, (double[3]){0});
  Cross(surface->axis, body.centre.outward, body.sideways);
  body.window = body.centre.across > 1.5 * body.size ? asin(body.size / body.centre.across) : RELCP_PI;
  if (surface->shape == RELCP_WALL_FUNNEL) MeetFunnel(&body);
  else if (surface->outside) MeetFromOutside(&body);
  else MeetFromInside(&body);
}
