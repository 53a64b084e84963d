/* Hulls against walls. A wall that holds the body in is met at the body's outermost points. One that it stays outside
   is a convex set itself. A funnel is the union of its generators. */
#include <relcp/private/convex.h>
#include <relcp/private/wall.h>

static Touch TouchAlong(const Encounter *encounter, const double n[3])
{
  Touch touch = {0};

  SolidSupport(encounter->solid, n, touch.arm[0]);
  touch.gap = SurfaceDistance(&encounter->surface, touch.arm[0], touch.normal);
  return touch;
}

/* The room within such a wall is concave, so each point along the last one's normal has less of it. */
static Touch Climb(const Encounter *encounter, const double start[3])
{
  Touch touch = TouchAlong(encounter, start);

  for (int iteration = 0; iteration < 1000; iteration++) {
    const Touch  next = TouchAlong(encounter, touch.normal);
    const double gain = touch.gap - next.gap;

    if (gain > -encounter->noise) touch = next;
    if (gain <= encounter->noise) break;
  }
  return touch;
}

static void MeetFromInside(Encounter *encounter)
{
  static const double tilts[][2] = {{1, 1}, {-1, -1}, {1, -1}, {-1, 1}, {1, 0}, {-1, 0}, {0, 1}, {0, -1}};
  double              axes[3][3], n[3];
  int                 facing = 0;

  SurfaceDistance(&encounter->surface, (double[3]){0}, n);
  const Touch first = Climb(encounter, n);

  EncounterKeepMinimum(encounter, &first);
  QuatAxes(encounter->solid->q, axes);
  for (int start = 0; start < 27 && encounter->surface.shape != RELCP_WALL_PLANE; start++) {
    const int signs[3] = {start % 3 - 1, start / 3 % 3 - 1, start / 9 - 1};

    for (int k = 0; k < 3; k++) n[k] = signs[0] * axes[0][k] + signs[1] * axes[1][k] + signs[2] * axes[2][k];
    if (Normalize(n) == 0) continue;
    const Touch touch = Climb(encounter, n);

    EncounterKeepMinimum(encounter, &touch);
  }
  /* A nearly flat face would rock on one point, so it also gets points towards its corners, or else its edges. */
  for (int k = 1; k < 3; k++)
    if (fabs(Dot(axes[k], encounter->touches->normal)) > fabs(Dot(axes[facing], encounter->touches->normal)))
      facing = k;
  for (int t = 0; t < 8; t++) {
    Copy(encounter->touches->normal, n);
    for (int k = 0; k < 2; k++) AddScaled(n, 0.02 * tilts[t][k], axes[(facing + 1 + k) % 3], n);
    Normalize(n);
    const Touch touch = TouchAlong(encounter, n);

    EncounterKeepSupport(encounter, &touch);
  }
}

/* As much of a wall as reaches past the body: a point, or a segment from `start` along `direction`, or the cone that
   such a segment sweeps about the axis. */
typedef struct {
  const Surface *surface;
  double         start[3], direction[3], length;
} Piece;

static void SupportOfSegment(const void *core, const double n[3], double point[3])
{
  const Piece *piece = core;

  AddScaled(piece->start, Dot(n, piece->direction) > 0 ? piece->length : 0, piece->direction, point);
}

/* It is drawn out along its axis, since a cone of 90 degrees would otherwise have no thickness. */
static void SupportOfCone(const void *core, const double n[3], double point[3])
{
  const Piece   *cone = core;
  const Surface *surface = cone->surface;
  double         beyond[3];

  AddScaled(surface->point, cone->length, n, beyond);
  const Meridian  meridian = SurfaceMeridian(surface, beyond);
  const Generator generator = GeneratorTowards(surface, meridian.outward);

  AddScaled(surface->point, Dot(n, generator.direction) > 0 ? cone->length : 0, generator.direction, point);
  if (meridian.up > 0) AddScaled(point, cone->length, surface->axis, point);
}

static Touch TouchPiece(const Encounter *encounter, const Piece *piece, const double guess[3])
{
  const Surface *surface = &encounter->surface;
  const Convex   body = ConvexOfSolid(encounter->solid);
  Convex         wall = {.support = surface->shape == RELCP_WALL_CONE ? SupportOfCone : SupportOfSegment,
                         .core = piece,
                         .radius = surface->shape == RELCP_WALL_FUNNEL ? 0 : surface->radius,
                         .outer = Norm(piece->start) + piece->length};
  Touch          touch = {.normal = {guess[0], guess[1], guess[2]}};

  QuatAlong(piece->direction, wall.q);
  SeparateConvex(&body, &wall, (double[3]){0}, INFINITY, &touch);
  Copy((double[3]){0}, touch.arm[1]);
  return touch;
}

static void MeetFromOutside(Encounter *encounter)
{
  const Surface *surface = &encounter->surface;
  const double   reach = 2 * SolidOuterRadius(encounter->solid);
  Piece          piece = {.surface = surface};
  double         guess[3];

  Copy(surface->point, piece.start);
  Copy(surface->axis, piece.direction);
  if (surface->shape == RELCP_WALL_CONE) piece.length = 2 * (Norm(surface->point) + reach);
  if (surface->shape == RELCP_WALL_CYLINDER) {
    AddScaled(surface->point, -Dot(surface->point, surface->axis) - reach, surface->axis, piece.start);
    piece.length = 2 * reach;
  }
  SurfaceDistance(surface, (double[3]){0}, guess);
  const Touch touch = TouchPiece(encounter, &piece, guess);

  EncounterKeepMinimum(encounter, &touch);
}

typedef struct {
  const Encounter *encounter;
  Meridian         centre; /* angles count from here */
  Touch           *last, *deepest;
} Sheet;

static Reading ReadGenerator(const void *context, double angle)
{
  const Sheet   *sheet = context;
  const Surface *surface = &sheet->encounter->surface;
  Piece          piece = {.surface = surface};
  double         turn[3], outward[3], velocity[3];

  Scale(angle, surface->axis, turn);
  Rotate(turn, sheet->centre.outward, outward);
  const Generator generator = GeneratorTowards(surface, outward);

  Copy(generator.start, piece.start);
  Copy(generator.direction, piece.direction);
  piece.length = Norm(generator.start) + 2 * SolidOuterRadius(sheet->encounter->solid);
  const Touch touch = *sheet->last = TouchPiece(sheet->encounter, &piece, sheet->last->normal);

  if (touch.gap < sheet->deepest->gap) *sheet->deepest = touch;
  for (int k = 0; k < 3; k++) velocity[k] = touch.arm[0][k] + touch.gap * touch.normal[k] - surface->point[k];
  Cross(surface->axis, velocity, velocity);
  return (Reading){angle, touch.gap, Dot(touch.normal, velocity), 0};
}

static void MeetFunnel(Encounter *encounter)
{
  const double size = SolidOuterRadius(encounter->solid);
  Touch        last = {0}, deepest = {.gap = INFINITY};
  const Sheet  sheet = {encounter, SurfaceMeridian(&encounter->surface, (double[3]){0}), &last, &deepest};
  const double window = sheet.centre.across > 1.5 * size ? asin(size / sheet.centre.across) : RELCP_PI;
  Reading      minima[MAX_MINIMA];

  SurfaceDistance(&encounter->surface, (double[3]){0}, last.normal);
  /* A normal has only half the digits of its gap, and so has the slope. */
  const int count = ProfileMinima(&(Profile){ReadGenerator, &sheet, 1e-6 * size}, window, sheet.centre.across + size,
                                  encounter->cutoff, minima);

  for (int k = 0; k < count; k++) ReadGenerator(&sheet, minima[k].at), EncounterKeepMinimum(encounter, &last);
  EncounterKeepMinimum(encounter, &deepest);
}

void MeetWallWithHull(Encounter *encounter)
{
  if (encounter->surface.shape == RELCP_WALL_FUNNEL) MeetFunnel(encounter);
  else if (encounter->surface.outside) MeetFromOutside(encounter);
  else MeetFromInside(encounter);
}
