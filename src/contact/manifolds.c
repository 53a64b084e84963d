/* Contact manifolds: the points at which a pair of true surfaces gets rows, at the start poses and after a motion. */
#include "contact/narrow_phase.h"
#include "contact/sides.h"
#include "geometry/pairs/manifold.h"
#include "geometry/walls/wall_faces.h"

_Static_assert((int)MAX_CONTACT_POINTS <= (int)MANIFOLD_POINTS, "each key of a Manifold needs a cached force");

/* Shares of the smaller body's inner radius. */
static const double first_row_reach = 0.5; /* a start-pose row across a wider gap would deflect bodies that miss */
static const double graze_depth = 0.1;     /* an overlap that comes and goes within a step counts from here on */

/* In graze depths: the overlap that each advance towards a wall may reach. Above 1, so that the advances end. */
static const double advance_depth = 1.5;

/* In tolerances: rods cross if their nearest points are this much closer than both ends of their shared span. */
static const double crossing_margin = 0.1;

/* In tolerances: the corners of flat faces count as equally deep within this. */
static const double level_gap = 0.25;

/* Planar bodies lie on top of each other if their normal has more than this along z. It could not part them. */
static const double min_stacked_normal = 0.99;

static double GrazeDepth(const NarrowPhase *phase, const Pair *pair)
{
  return Max(graze_depth * SmallerRadius(phase->bodies, pair), 2 * phase->contacts->rules.tolerance);
}

/* If the pair overlaps deeply on the way to `last`, adds a row at the time of impact and returns true. */
static bool AddImpactRow(NarrowPhase *phase, const Pair *pair, const ContactPoint *last, double closing)
{
  const Bodies *bodies = phase->bodies;
  const double  depth = GrazeDepth(phase, pair);
  double        motion[MOTION], time;
  MovingPair    moving = {{&bodies->body[pair->i].solid, &bodies->body[pair->j].solid},
                          {bodies->motion[pair->i], motion},
                          {0},
                          {pair->part[0], pair->part[1]}};
  ContactPoint  first, impact;
  Sides         sides;

  if (pair->gap <= -depth || Min(last->gap, (pair->gap + last->gap - closing) / 2) >= -depth) return false;
  memcpy(motion, bodies->motion[pair->j], sizeof(motion));
  PairAddImageMotion(bodies, pair, motion);
  PairOffset(bodies, pair, moving.start[0], moving.start[1], 0, moving.d);
  Copy(pair->normal, first.normal);
  SidesAtStart(bodies, pair, &sides);
  Separation(sides.solid[0], sides.solid[1], sides.d, INFINITY, &first);
  if (!TimeOfImpact(&moving, &first, last, depth, &time, &impact)) return false;
  NoteOverlap(phase, pair, Min(impact.gap, last->gap));
  if (sides.has_parts) SidesAt(bodies, pair, time, &sides), SidesToBodies(&sides, 1, &impact);
  AddLaterRow(phase, pair, &impact, time);
  return true;
}

/* The same for a wall that a body could tunnel through, by conservative advancement: no gap shrinks faster than
   `closing`. */
static bool AddWallImpactRows(NarrowPhase *phase, const Pair *pair, const ContactPoint *last, double closing)
{
  const Bodies *bodies = phase->bodies;
  const Wall   *wall = WallOf(bodies, pair->j);
  const double  depth = GrazeDepth(phase, pair);
  ContactPoint  points[MAX_CONTACT_POINTS] = {{.gap = pair->gap}};
  Sides         sides;

  if (!WallIsObstacle(wall) || pair->gap <= -depth || Min(last->gap, (pair->gap + last->gap - closing) / 2) >= -depth)
    return false;
  for (double time = 0; (time += (points[0].gap + advance_depth * depth) / closing) < 1;) {
    SidesAt(bodies, pair, time, &sides);
    const double reach = SolidInnerRadius(sides.solid[0]);

    NearestOnSurface(sides.solid[0], sides.surface, reach, points);
    if (points[0].gap >= -depth) continue;
    const int count = SidesSeparation(&sides, reach, points);

    SidesToBodies(&sides, count, points);
    NoteOverlap(phase, pair, Min(points[0].gap, last->gap));
    for (int k = 0; k < count && points[k].gap < 0; k++) AddLaterRow(phase, pair, &points[k], time);
    return true;
  }
  return false;
}

/* Parts are placed only when they are tested, so they stay out of the batch. */
static void SetQuery(const Bodies *bodies, const Pair *pair, bool trial, double cutoff, Query *query)
{
  query->cutoff = cutoff, query->answered = false;
  if (PairHasParts(bodies, pair)) return;
  query->solid[0] = trial ? &bodies->trial[pair->i] : &bodies->body[pair->i].solid;
  query->solid[1] = trial ? &bodies->trial[pair->j] : &bodies->body[pair->j].solid;
  PairOffset(bodies, pair, query->solid[0], query->solid[1], trial, query->d);
  Copy(pair->normal, query->point.normal);
}

static inline void SidesOfQuery(const Bodies *bodies, const Pair *pair, bool trial, const Query *query, Sides *sides)
{
  if (!query->solid[0]) {
    (trial ? SidesAtTrial : SidesAtStart)(bodies, pair, sides);
    return;
  }
  sides->solid[0] = query->solid[0], sides->solid[1] = query->solid[1], sides->surface = NULL, sides->has_parts = false;
  Copy(query->d, sides->d);
}

/* Returns the contact points of two solids, and computes them unless the SIMD kernel has done so. Without `corners`,
   flat faces give only their nearest points. */
static inline int FinishQuery(const Pair *pair, const Query *query, const Sides *sides, bool corners,
                              ContactPoint points[MAX_CONTACT_POINTS])
{
  if (query->answered) {
    points[0] = query->point;
    return 1;
  }
  Copy(query->solid[0] ? query->point.normal : pair->normal, points[0].normal);
  if (corners || !PairHasFlatFeatures(sides->solid[0], sides->solid[1]))
    return SeparationAll(sides->solid[0], sides->solid[1], sides->d, query->cutoff, points);
  Separation(sides->solid[0], sides->solid[1], sides->d, query->cutoff, points);
  return 1;
}

static inline bool CullAfterMotion(NarrowPhase *phase, const Pair *pair, Query *query)
{
  const Bodies *bodies = phase->bodies;

  if (pair->j >= 0 && pair->gap > bodies->motion_bound[pair->i].total + bodies->motion_bound[pair->j].total &&
      !phase->contacts->rules.adaptive)
    return false;
  query->closing = NoteClosing(phase, pair);
  if (pair->gap > query->closing) return false;
  query->solid[0] = NULL;
  if (pair->j < 0) return true;
  SetQuery(bodies, pair, true, 0, query);
  /* The general kernel is slow to finish. An overlap that needs no row and is not the deepest need not be known. */
  if (query->solid[0] && (SolidIsHull(query->solid[0]) || SolidIsHull(query->solid[1])) &&
      ShapeIsConvex(query->solid[0]->shape) && ShapeIsConvex(query->solid[1]->shape))
    query->cutoff = -Min(phase->tolerance, phase->overlaps.worst.depth);
  return true;
}

/* The overlap that a loose solve has left in the pair's rows, as a gap. */
static double LooseGap(const NarrowPhase *phase, const Pair *pair)
{
  const Rows       *rows = phase->contacts->loose;
  const ContactRow *all = phase->contacts->rows.items;
  double            gap = 0;

  for (int k = pair->last_row; rows && k >= 0; k = all[k].previous) {
    const int r = all[k].row;

    gap = Min(gap, rows->offset[r] + PairRowApply(&rows->pair[r], rows->link[r], phase->bodies) -
                       GrowthBesideOffset(phase->contacts, k));
  }
  return gap;
}

static void TestAfterMotion(NarrowPhase *phase, Pair *pair, const Query *query)
{
  const Bodies *bodies = phase->bodies;
  ContactPoint  points[MAX_CONTACT_POINTS];
  Sides         sides;
  int           count;

  SidesOfQuery(bodies, pair, true, query, &sides);
  if (pair->j < 0) {
    count = SidesSeparation(&sides, 0, points);
    if (AddWallImpactRows(phase, pair, &points[0], query->closing)) return;
  } else {
    count = FinishQuery(pair, query, &sides, true, points);
    if (AddImpactRow(phase, pair, &points[0], query->closing)) return;
    Copy(points[0].normal, pair->normal);
  }
  NoteOverlap(phase, pair, points[0].gap);
  if (points[0].gap >= -phase->tolerance) return;
  const double limit = LooseGap(phase, pair) - phase->tolerance;

  SidesToBodies(&sides, count, points);
  for (int k = 0; k < count; k++)
    if (points[k].gap < limit) AddLaterRow(phase, pair, &points[k], 1);
}

/* Gives each point within reach a row, which starts from the cached force of its manifold point. Cached force that no
   row claims goes to the deepest point. */
static void AddRows(NarrowPhase *phase, const Pair *pair, const Sides *sides, int count, ContactPoint points[],
                    const int manifold_points[], double reach)
{
  double unclaimed[MANIFOLD_POINTS], forces[MAX_CONTACT_POINTS] = {0};
  int    deepest = 0;

  SidesToBodies(sides, count, points);
  memcpy(unclaimed, pair->force, sizeof(unclaimed));
  for (int k = 0; k < count; k++) {
    forces[k] = points[k].gap <= reach ? unclaimed[manifold_points[k]] : 0;
    unclaimed[manifold_points[k]] -= forces[k];
    if (points[k].gap < points[deepest].gap) deepest = k;
  }
  for (int manifold_point = 0; manifold_point < MANIFOLD_POINTS; manifold_point++)
    forces[deepest] += unclaimed[manifold_point];
  for (int k = 0; k < count; k++)
    if (points[k].gap <= reach || k == deepest) AddFirstRow(phase, pair, manifold_points[k], &points[k], forces[k]);
}

/* Identifies each point by the feature that it lies on, of the first body (side 0) or of the second. */
static void AddFeatureRows(NarrowPhase *phase, const Pair *pair, const Sides *sides, int side, int count,
                           ContactPoint points[], double reach)
{
  int manifold_points[MAX_CONTACT_POINTS];

  for (int k = 0; k < count; k++) manifold_points[k] = SolidFeature(sides->solid[side], points[k].arm[side]);
  AddRows(phase, pair, sides, count, points, manifold_points, reach);
}

/* Tests a distant pair for an impact along the free motion. What it finds does not count as an initial overlap. */
static void TestAlongFreeMotion(NarrowPhase *phase, Pair *pair)
{
  const Overlap worst = phase->overlaps.worst;
  Query         query = {0};

  if (!phase->contacts->rules.depenetrating && !phase->contacts->rules.last_solve &&
      CullAfterMotion(phase, pair, &query))
    TestAfterMotion(phase, pair, &query);
  phase->overlaps.worst = worst;
}

static double LimitReach(const NarrowPhase *phase, const Pair *pair, double reach)
{
  const ContactRules *rules = &phase->contacts->rules;

  return rules->last_solve || rules->depenetrating
             ? reach
             : Min(reach, Max(phase->bodies->least_margin, first_row_reach * SmallerRadius(phase->bodies, pair)));
}

/* The gap up to which a pair may touch in this step, and so needs the points of its faces. */
static double FaceReach(NarrowPhase *phase, const Pair *pair)
{
  return PairLoad(pair) > 0 ? INFINITY : phase->contacts->rules.tolerance + NoteClosing(phase, pair);
}

/* The mass of a ghost is not known, so the second body counts as having the density of the first. */
static double LighterMass(const Bodies *bodies, const Pair *pair)
{
  const double mass = bodies->fields.mass[pair->i];

  if (pair->j < 0 || bodies->body[pair->j].fixed) return mass;
  const double ratio = SolidVolume(&bodies->body[pair->j].solid) / SolidVolume(&bodies->body[pair->i].solid);

  return mass * (bodies->body[pair->i].fixed ? ratio : Min(ratio, 1));
}

/* An inertial body's free motion tells how it is turning. An overdamped one's tells what pushes it. */
static FaceRules FaceRulesOf(const NarrowPhase *phase, const Pair *pair, const double normal[3])
{
  const ContactRules *step = &phase->contacts->rules;
  const Bodies       *bodies = phase->bodies;
  const double       *own = bodies->motion[pair->i], *other = (const double[MOTION]){0};
  const bool          inertial = step->body_frame;
  FaceRules           rules = {.tolerance = step->tolerance, .planar = bodies->planar};

  if (pair->j >= 0) other = bodies->motion[pair->j];
  else if (WallOf(bodies, pair->j)->prescribed.moves) other = WallOf(bodies, pair->j)->prescribed.step.motion;
  if (inertial) AddScaled(own + 3, -1, other + 3, rules.turn);
  const double shared = pair->j < 0 ? 0 : Dot(bodies->body[pair->i].drift, normal);

  rules.fall = inertial ? PairLoad(pair) * step->dt * step->dt / LighterMass(bodies, pair)
                        : fabs(Dot(own, normal) - shared) + fabs(Dot(other, normal) - shared);
  return rules;
}

/* Convex surfaces that share a nearly flat face or edge get rows that span it. Returns false for any other pair. */
static bool AddFaceRows(NarrowPhase *phase, const Pair *pair, const Sides *sides, int count,
                        const ContactPoint points[], double reach)
{
  const ContactRules *rules = &phase->contacts->rules;
  const Solid        *a = sides->solid[0], *b = sides->solid[1];
  Manifold            manifold;

  if (!SolidMayHaveFaces(a) && !(b && SolidMayHaveFaces(b))) return false;
  if (!rules->warm || rules->depenetrating || pair->gap <= -GrazeDepth(phase, pair)) return false;
  const double cutoff = FaceReach(phase, pair);

  if (pair->gap > cutoff) return false;
  const FaceRules face_rules = FaceRulesOf(phase, pair, points[0].normal);

  if (b) FaceManifoldOfSolids(a, b, sides->d, points, &face_rules, &manifold);
  else if (!FaceManifoldOnSurface(a, sides->surface, count, points, cutoff, &face_rules, &manifold)) return false;
  phase->overlaps.patch_points += manifold.patch_points;
  if (manifold.patch_points == 2 && !face_rules.planar) phase->overlaps.edge_points += 2;
  AddRows(phase, pair, sides, manifold.count, manifold.points, manifold.keys, reach);
  return true;
}

/* The rows of flat faces, and those on a mesh. */
static void AddManifoldRows(NarrowPhase *phase, const Pair *pair, const Sides *sides, Manifold *manifold, double reach)
{
  if (SolidIsFlat(sides->solid[0]) || sides->solid[1]) {
    phase->overlaps.patch_points += manifold->patch_points;
    if (manifold->patch_points == 2 && !phase->bodies->planar) phase->overlaps.edge_points += 2;
  }
  if (manifold->count) AddRows(phase, pair, sides, manifold->count, manifold->points, manifold->keys, reach);
}

static void TestWallAtStart(NarrowPhase *phase, Pair *pair, const Sides *sides)
{
  const ContactRules *rules = &phase->contacts->rules;
  const Wall         *wall = WallOf(phase->bodies, pair->j);
  const Solid        *solid = sides->solid[0];
  const bool          has_manifold = SurfaceHasManifold(solid, sides->surface);
  double              reach = WallMargin(&phase->bodies->body[pair->i], wall);
  Manifold            found;

  if (WallIsObstacle(wall)) reach = LimitReach(phase, pair, reach);
  if (!has_manifold) found.count = SeparationFromSurface(solid, sides->surface, reach, found.points);
  NoteStartGap(phase, pair,
               has_manifold ? SurfaceManifold(solid, sides->surface, reach, level_gap * rules->tolerance, &found)
                            : found.points[0].gap);
  if (!rules->warm) found.count = PetscMin(found.count, 1);
  if (pair->gap > reach || !found.count) {
    if (WallIsObstacle(wall)) TestAlongFreeMotion(phase, pair);
  } else if ((has_manifold && SolidIsFlat(solid)) ||
             !AddFaceRows(phase, pair, sides, found.count, found.points, reach)) {
    if (has_manifold) AddManifoldRows(phase, pair, sides, &found, reach);
    else AddFeatureRows(phase, pair, sides, 0, found.count, found.points, reach);
  }
}

static bool AddFlatRows(NarrowPhase *phase, const Pair *pair, const Sides *sides, const ContactPoint *nearest,
                        double reach)
{
  Manifold manifold;

  if (!PairHasFlatFeatures(sides->solid[0], sides->solid[1])) return false;
  FlatManifold(sides->solid[0], sides->solid[1], sides->d, nearest, reach, level_gap * phase->contacts->rules.tolerance,
               &manifold);
  AddManifoldRows(phase, pair, sides, &manifold, reach);
  return true;
}

/* Rods that lie side by side get a row at each end of their shared span, and a third if they cross between those. */
static bool AddSpanRows(NarrowPhase *phase, const Pair *pair, const Sides *sides, const ContactPoint *nearest,
                        double reach)
{
  ContactPoint points[3] = {*nearest, *nearest, *nearest};

  /* Where the axes are close, the two ends would be pushed in opposite directions. */
  if (nearest->gap <= -graze_depth * SmallerRadius(phase->bodies, pair)) return false;
  if (!SeparationAtSpanEnds(sides->solid[0], sides->solid[1], sides->d, points)) return false;
  const bool crossing =
      nearest->gap < Min(points[0].gap, points[1].gap) - crossing_margin * phase->contacts->rules.tolerance;

  AddRows(phase, pair, sides, 2 + crossing, points, (int[3]){POINT_SPAN_END, POINT_SPAN_END + 1, POINT_NEAREST}, reach);
  return true;
}

static bool CullAtStart(NarrowPhase *phase, const Pair *pair, Query *query)
{
  if (pair->j < 0) return true;
  const Body *a = &phase->bodies->body[pair->i], *b = &phase->bodies->body[pair->j];

  SetQuery(phase->bodies, pair, false, LimitReach(phase, pair, PairMargin(a, b)), query);
  return true;
}

static void TestSolidsAtStart(NarrowPhase *phase, Pair *pair, const Query *query, const Sides *sides)
{
  const ContactRules *rules = &phase->contacts->rules;
  const Solid        *a = sides->solid[0], *b = sides->solid[1];
  const double        reach = query->cutoff;
  ContactPoint        points[MAX_CONTACT_POINTS];
  int                 count = FinishQuery(pair, query, sides, false, points);

  Copy(points[0].normal, pair->normal);
  NoteStartGap(phase, pair, points[0].gap);
  if (pair->gap > reach) {
    TestAlongFreeMotion(phase, pair);
    return;
  }
  const bool stacked =
      phase->bodies->planar && pair->gap < -rules->tolerance && fabs(pair->normal[2]) > min_stacked_normal;

  if (stacked) SeparationInPlane(a, b, sides->d, points);
  if (stacked || !rules->warm) count = 1;
  /* A body that is not convex can touch another at several points. */
  if (!ShapeIsConvex(a->shape)) AddFeatureRows(phase, pair, sides, 0, count, points, reach);
  else if (!ShapeIsConvex(b->shape)) AddFeatureRows(phase, pair, sides, 1, count, points, reach);
  else if (!rules->warm || !(AddSpanRows(phase, pair, sides, points, reach) ||
                             (!stacked && (AddFlatRows(phase, pair, sides, points, reach) ||
                                           AddFaceRows(phase, pair, sides, 1, points, reach)))))
    AddRows(phase, pair, sides, 1, points, (int[1]){POINT_NEAREST}, reach);
}

static void TestAtStart(NarrowPhase *phase, Pair *pair, const Query *query)
{
  Sides sides;

  pair->last_row = -1;
  SidesOfQuery(phase->bodies, pair, false, query, &sides);
  if (pair->j < 0) TestWallAtStart(phase, pair, &sides);
  else TestSolidsAtStart(phase, pair, query, &sides);
}

/* Edges count in full where nearly all points lie in patches, as in a pile of logs. Among the single points of a
   disordered heap they form no stack that could sway. */
PetscErrorCode ContactsPatchShare(const Contacts *contacts, double *share)
{
  enum { PATCHES, EDGES, ALL, COUNTS };
  double counts[COUNTS] = {contacts->overlaps.patch_points, contacts->overlaps.edge_points, 0};

  PetscFunctionBegin;
  for (int c = 0; c < MAX_CHUNKS; c++) counts[ALL] += contacts->candidates[c].count;
  PetscCall(Reduce(contacts->bodies->comm, MPI_SUM, COUNTS, counts));
  const double all = Max(1, Max(counts[PATCHES], counts[ALL])), patches = counts[PATCHES] / all;

  *share = patches - (1 - patches * patches) * counts[EDGES] / all;
  PetscFunctionReturn(PETSC_SUCCESS);
}

const PairTests true_surface_tests = {{CullAtStart, TestAtStart}, {CullAfterMotion, TestAfterMotion}};
