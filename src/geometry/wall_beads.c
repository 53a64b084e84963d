/* Rods and tori against curved walls. Each is a sphere, the bead, swept along a path, so the gap is the least distance
   of that path from the wall, less the bead's radius. */
#include <relcp/private/wall.h>

/* What a distance is taken from. The faces of a funnel count as whole cones, and their distances are signed. */
typedef enum { WHOLE_WALL, INNER_FACE, OUTER_FACE, RIM } Feature;

/* A segment, centre + at e1 for `at` from -1 to 1, or the circle cos(at) e1 + sin(at) e2. */
typedef struct {
  const Encounter *encounter;
  Feature          feature;
  bool             circle;
  double           centre[3], e1[3], e2[3];
} Path;

typedef struct {
  double x[3], velocity[3], distance, normal[3];
} Bead;

static double FeatureDistance(const Surface *surface, Feature feature, const double x[3], double normal[3])
{
  if (feature == WHOLE_WALL) return SurfaceDistance(surface, x, normal);
  const Meridian  point = SurfaceMeridian(surface, x);
  const Generator generator = GeneratorTowards(surface, point.outward);
  const double    side = feature == OUTER_FACE ? -1 : 1;

  if (feature == RIM) {
    AddScaled(generator.start, -1, x, normal);
    const double distance = Normalize(normal);

    if (distance == 0) Scale(-1, generator.direction, normal);
    return distance;
  }
  Scale(side, generator.normal, normal);
  return side * AboveGenerator(surface, &point);
}

static Bead BeadAt(const Path *path, double at)
{
  const double c = path->circle ? cos(at) : at, s = path->circle ? sin(at) : 0;
  Bead         bead;

  for (int k = 0; k < 3; k++) {
    bead.x[k] = path->centre[k] + c * path->e1[k] + s * path->e2[k];
    bead.velocity[k] = path->circle ? c * path->e2[k] - s * path->e1[k] : path->e1[k];
  }
  bead.distance = FeatureDistance(&path->encounter->surface, path->feature, bead.x, bead.normal);
  return bead;
}

static Reading ReadDistance(const void *path, double at)
{
  const Bead bead = BeadAt(path, at);

  return (Reading){at, bead.distance, -Dot(bead.normal, bead.velocity), 0};
}

/* The normal swings round where the circle passes close to the wall's axis. */
static Reading ReadCircle(const void *context, double at)
{
  const Path    *path = context;
  const Surface *surface = &path->encounter->surface;
  const Bead     bead = BeadAt(path, at);
  double         offset[3], drift[3];

  AddScaled(bead.x, -1, surface->point, offset);
  Cross(offset, surface->axis, offset);
  Cross(bead.velocity, surface->axis, drift);
  const bool has_axis = surface->shape != RELCP_WALL_SPHERE && Dot(offset, offset) > 0;

  return (Reading){at, bead.distance, -Dot(bead.normal, bead.velocity),
                   has_axis ? sqrt(Dot(drift, drift) / Dot(offset, offset)) : 0};
}

/* The profile whose minimum is where the distance rises through zero. */
static Reading ReadCrossing(const void *path, double at)
{
  return (Reading){at, 0, BeadAt(path, at).distance, 0};
}

static Profile DistanceProfile(const Path *path)
{
  return (Profile){ReadDistance, path, path->encounter->noise};
}

static Path Facing(const Path *path, Feature feature)
{
  Path facing = *path;

  facing.feature = feature;
  return facing;
}

static Touch TouchOf(const Encounter *encounter, const Bead *bead)
{
  const double radius = encounter->solid->size[0];
  Touch        touch = {.gap = bead->distance - radius};

  Copy(bead->normal, touch.normal);
  AddScaled(bead->x, radius, bead->normal, touch.arm[0]);
  return touch;
}

static bool IsStationary(const Bead *bead)
{
  return fabs(Dot(bead->normal, bead->velocity)) <= 1e-6 * Norm(bead->velocity);
}

static bool IsOverSheet(const Surface *surface, const double x[3])
{
  const Meridian point = SurfaceMeridian(surface, x);

  return AlongGenerator(surface, &point) > 0;
}

/* A minimum between the ends. If the path meets the centre or the axis of an obstacle, the way out is across it. */
static void KeepInnerMinimum(Encounter *encounter, Bead bead)
{
  const Surface *surface = &encounter->surface;

  if (surface->outside && bead.distance <= encounter->noise && !IsStationary(&bead)) {
    Normalize(bead.velocity);
    if (surface->shape == RELCP_WALL_CYLINDER) Cross(bead.velocity, surface->axis, bead.normal);
    else AddScaled(bead.normal, -Dot(bead.normal, bead.velocity), bead.velocity, bead.normal);
    if (Normalize(bead.normal) < 1e-6) LevelTangent(bead.velocity, bead.normal);
  }
  const Touch touch = TouchOf(encounter, &bead);

  EncounterKeepMinimum(encounter, &touch);
}

/* Where the path runs through a funnel's sheet, its distance says nothing of the depth. The way out is the shortest of
   three: back through either face, or over the rim. */
static void KeepWayOut(Encounter *encounter, const Path *path, double crossing)
{
  Bead best = {.distance = -INFINITY};

  for (Feature feature = INNER_FACE; feature <= RIM; feature++) {
    const Path    facing = Facing(path, feature);
    const Profile profile = DistanceProfile(&facing);
    Bead          bead = BeadAt(&facing, ProfileDescend(&profile, crossing, path->circle ? INFINITY : 1).at);

    if (feature == RIM) Scale(-1, bead.normal, bead.normal);
    bead.distance = -fabs(bead.distance);
    if (bead.distance > best.distance) best = bead;
  }
  const Touch touch = TouchOf(encounter, &best);

  EncounterKeepMinimum(encounter, &touch);
}

/* Sets where a segment runs through a funnel's sheet, and returns how often. The height above the cone is concave along
   it. If the whole segment is below the cone, `crest` gets its highest point. */
static int FindCrossings(const Path *path, double crossings[2], double *crest)
{
  const Path faces[2] = {Facing(path, INNER_FACE), Facing(path, OUTER_FACE)};
  const bool below[2] = {BeadAt(faces, -1).distance < 0, BeadAt(faces, 1).distance < 0};
  double     top = below[0] ? 1 : -1;
  int        count = 0;

  if (below[0] && below[1]) {
    const Profile depth = DistanceProfile(&faces[1]);
    const Reading highest = ProfileMinimum(&depth, -1, 1);

    top = highest.at;
    if (highest.value > 0) {
      *crest = top;
      return 0;
    }
  }
  for (int end = 0; end < 2; end++) {
    if (!below[end]) continue;
    const Profile height = {ReadCrossing, &faces[end], path->encounter->noise};
    const double  at = ProfileMinimum(&height, end ? top : -1, end ? 1 : top).at;
    const Bead    bead = BeadAt(faces, at);

    if (IsOverSheet(&path->encounter->surface, bead.x)) crossings[count++] = at;
  }
  return count;
}

bool ArmPiercesFunnel(const Encounter *encounter, const double arm[3])
{
  Path   path = {.encounter = encounter};
  double crossings[2], crest;

  Scale(0.5, arm, path.centre);
  Scale(0.5, arm, path.e1);
  return FindCrossings(&path, crossings, &crest) > 0;
}

/* The squared distance of a line from the rim is convex but for one stretch, about its closest approach to the axis.
   So there is at most one minimum on either side of that. */
static int FindRimMinima(const Path *path, double minima[2])
{
  const Surface *surface = &path->encounter->surface;
  const Path     rim = Facing(path, RIM);
  const Profile  profile = DistanceProfile(&rim);
  double         offset[3], drift[3], spans[2][2] = {{-1, 1}, {1, 1}};
  int            count = 0;

  Cross(surface->point, surface->axis, offset);
  Cross(path->e1, surface->axis, drift);
  const double rate = Dot(drift, drift), closest = rate > 0 ? Dot(offset, drift) / rate : 0;

  AddScaled(offset, -closest, drift, offset);
  const double miss = Norm(offset), bend = surface->radius * rate / Dot(path->e1, path->e1);

  if (miss < bend) {
    const double inflection = cbrt(bend * miss * miss);
    const double reach = sqrt(Max(0, inflection * inflection - miss * miss) / rate) + 1e-9;

    spans[0][1] = Min(closest - reach, 1), spans[1][0] = Max(closest + reach, -1);
  }
  for (int k = 0; k < 2; k++) {
    if (spans[k][0] >= spans[k][1]) continue;
    const double at = ProfileMinimum(&profile, spans[k][0], spans[k][1]).at;

    if (fabs(at) < 1) minima[count++] = at;
  }
  return count;
}

/* A bead near the axis of a tube, a cone or a funnel touches it nearly all round. */
static void KeepRingSupports(Encounter *encounter, const Bead beads[], int count)
{
  const Surface *surface = &encounter->surface;

  if (surface->outside || surface->shape == RELCP_WALL_SPHERE) return;
  for (int index = 0; index < RING_SUPPORTS; index++) {
    bool near_axis = false;

    for (int k = 0; k < count; k++) {
      Meridian point = SurfaceMeridian(surface, beads[k].x);
      Bead     bead = beads[k];
      double   turn[3], to[3];

      if (point.across > 0.05 * encounter->solid->size[0]) continue;
      near_axis = true;
      Scale(SupportTurn(index), surface->axis, turn);
      Rotate(turn, point.outward, point.outward);
      const Generator generator = GeneratorTowards(surface, point.outward);

      AddScaled(generator.start, -1, bead.x, to);
      if (surface->shape == RELCP_WALL_FUNNEL) {
        AddScaled(to, Max(0, -Dot(to, generator.direction)), generator.direction, bead.normal);
        bead.distance = Normalize(bead.normal);
        if (bead.distance == 0) continue;
      } else {
        Copy(generator.normal, bead.normal);
        bead.distance = Dot(to, generator.normal);
      }
      const Touch touch = TouchOf(encounter, &bead);

      EncounterKeepSupport(encounter, &touch);
    }
    if (!near_axis) return;
  }
}

/* The distance is concave along a rod inside a wall, so only the caps count, and convex along one outside. */
void MeetWallWithRod(Encounter *encounter)
{
  const Surface *surface = &encounter->surface;
  const double   half = SolidHalfCylinder(encounter->solid);
  const bool     funnel = surface->shape == RELCP_WALL_FUNNEL;
  Path           path = {.encounter = encounter};
  double         places[5] = {-1, 1};
  Bead           beads[5];
  bool           minimum[5];
  int            count = half > 0 ? 2 : 1;

  Scale(half, encounter->solid->axis, path.e1);
  if (half > 0 && funnel) {
    const Meridian centre = SurfaceMeridian(surface, path.centre);
    double         crossings[2], crest = 1;
    const int      pierced = FindCrossings(&path, crossings, &crest);

    for (int k = 0; k < pierced; k++) KeepWayOut(encounter, &path, crossings[k]);
    if (pierced) return;
    if (fabs(crest) < 1) places[count++] = crest;
    if (AlongGenerator(surface, &centre) <= half) count += FindRimMinima(&path, places + count);
  } else if (half > 0 && surface->outside) {
    const Profile profile = DistanceProfile(&path);
    const double  at = ProfileMinimum(&profile, -1, 1).at;

    if (fabs(at) < 1) KeepInnerMinimum(encounter, BeadAt(&path, at));
  }
  for (int k = 0; k < count; k++) {
    beads[k] = BeadAt(&path, places[k]);
    if (k >= 2) minimum[k] = IsStationary(&beads[k]);
    else minimum[k] = !(funnel || surface->outside) || places[k] * Dot(beads[k].normal, path.e1) >= 0;
    const Touch touch = TouchOf(encounter, &beads[k]);

    if (minimum[k]) EncounterKeepMinimum(encounter, &touch);
  }
  for (int k = 0; k < count; k++) {
    const Touch touch = TouchOf(encounter, &beads[k]);

    if (!minimum[k]) EncounterKeepSupport(encounter, &touch);
  }
  KeepRingSupports(encounter, beads, count);
}

void MeetWallWithTorus(Encounter *encounter)
{
  const Solid  *torus = encounter->solid;
  Path          path = {.encounter = encounter, .circle = true};
  const Profile profile = {ReadCircle, &path, encounter->noise};
  Reading       minima[MAX_MINIMA];

  LevelTangent(torus->axis, path.e1);
  Scale(torus->size[1], path.e1, path.e1);
  Cross(torus->axis, path.e1, path.e2);
  const int count =
      ProfileMinima(&profile, RELCP_PI, torus->size[1], Max(0, encounter->cutoff + torus->size[0]), minima);

  for (int k = 0; k < count && encounter->surface.shape == RELCP_WALL_FUNNEL; k++)
    if (minima[k].value <= 100 * encounter->noise && fabs(minima[k].slope) > 16 * encounter->noise)
      KeepWayOut(encounter, &path, minima[k].at);
  if (encounter->count) return;
  for (int k = 0; k < count; k++) KeepInnerMinimum(encounter, BeadAt(&path, minima[k].at));
  for (int k = 0; k < RING_SUPPORTS; k++) {
    const Bead  bead = BeadAt(&path, minima[0].at + SupportTurn(k));
    const Touch touch = TouchOf(encounter, &bead);

    EncounterKeepSupport(encounter, &touch);
  }
}
