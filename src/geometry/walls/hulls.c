/* Any convex solid against walls: by its support points inside a wall, and by the general pair kernel outside one. */
#include "geometry/walls/hulls.h"
#include "geometry/pairs/convex.h"
#include "geometry/shapes/hull.h"

enum {
  MAX_ITERATIONS =
      1000,   /* of KeepMinimaFrom(), which is slow where the body and the wall have nearly the same curvature */
  STARTS = 27 /* the directions to the faces, edges and corners of a box, and the zero vector */
};

/* The angle by which the normal is tilted to find the ends of a nearly flat face. */
static const double face_tilt = 0.02;

static ContactPoint ContactAt(const WallQuery *query, const double arm[3])
{
  ContactPoint contact = {.arm = {{arm[0], arm[1], arm[2]}}};

  contact.gap = SurfaceDistance(&query->surface, arm, contact.normal);
  return contact;
}

/* Finds a local minimum of the gap from each of up to MAX_SUPPORT_POINTS directions, which it overwrites. The distance
   inside a wall is concave, so the support point along the last point's normal is never further from the wall. */
static void KeepMinimaFrom(WallQuery *query, int count, double directions[][3])
{
  ContactPoint contacts[MAX_SUPPORT_POINTS];
  double       arms[MAX_SUPPORT_POINTS][3];
  int          starts[MAX_SUPPORT_POINTS]; /* of the searches that go on */

  for (int k = 0; k < count; k++) starts[k] = k, contacts[k].gap = INFINITY;
  for (int iteration = 0, open = count; open > 0 && iteration <= MAX_ITERATIONS; iteration++) {
    const int searches = open;

    SolidSupportPoints(query->solid, searches, (const double(*)[3])directions, arms);
    open = 0;
    for (int k = 0; k < searches; k++) {
      ContactPoint      *contact = &contacts[starts[k]];
      const ContactPoint next = ContactAt(query, arms[k]);
      const double       gain = contact->gap - next.gap, *n = next.normal, *last = directions[k];

      if (iteration == 0 || gain > -query->noise) *contact = next;
      /* A plane has the same normal everywhere. */
      if (gain <= query->noise || (n[0] == last[0] && n[1] == last[1] && n[2] == last[2])) continue;
      starts[open] = starts[k];
      Copy(n, directions[open++]);
    }
  }
  for (int k = 0; k < count; k++) WallQueryKeepMinimum(query, &contacts[k]);
}

static void KeepMinimumFromCentre(WallQuery *query)
{
  double n[1][3];

  SurfaceDistance(&query->surface, (double[3]){0}, n[0]);
  KeepMinimaFrom(query, 1, n);
}

/* A nearly flat face would rock on one point, so it also gets points towards its corners, or else its edges. */
static void KeepFacePoints(WallQuery *query)
{
  enum { COUNT = 8 };
  static const double tilts[COUNT][2] = {{1, 1}, {-1, -1}, {1, -1}, {-1, 1}, {1, 0}, {-1, 0}, {0, 1}, {0, -1}};
  double              axes[3][3], directions[COUNT][3], arms[COUNT][3];
  int                 facing = 0;

  if (query->contacts->gap > query->cutoff) return;
  QuatAxes(query->solid->q, axes);
  for (int k = 1; k < 3; k++)
    if (fabs(Dot(axes[k], query->contacts->normal)) > fabs(Dot(axes[facing], query->contacts->normal))) facing = k;
  for (int t = 0; t < COUNT; t++) {
    Copy(query->contacts->normal, directions[t]);
    for (int k = 0; k < 2; k++)
      AddScaled(directions[t], face_tilt * tilts[t][k], axes[(facing + 1 + k) % 3], directions[t]);
  }
  SolidSupportPoints(query->solid, COUNT, (const double(*)[3])directions, arms);
  for (int t = 0; t < COUNT; t++) {
    const ContactPoint contact = ContactAt(query, arms[t]);

    WallQueryKeepExtra(query, &contact);
  }
}

void CollideHullInsideFlat(WallQuery *query)
{
  KeepMinimumFromCentre(query);
  KeepFacePoints(query);
}

void CollideHullInsideCurved(WallQuery *query)
{
  double axes[3][3], directions[MAX_SUPPORT_POINTS][3];

  KeepMinimumFromCentre(query);
  QuatAxes(query->solid->q, axes);
  for (int start = 0, count = 0; start < STARTS; start++) {
    const int signs[3] = {start % 3 - 1, start / 3 % 3 - 1, start / 9 - 1};
    double   *n = directions[count];

    for (int k = 0; k < 3; k++) n[k] = signs[0] * axes[0][k] + signs[1] * axes[1][k] + signs[2] * axes[2][k];
    count += Normalize(n) > 0;
    if (count < MAX_SUPPORT_POINTS && start < STARTS - 1) continue;
    KeepMinimaFrom(query, count, directions);
    count = 0;
  }
  KeepFacePoints(query);
}

void SupportOfSegment(const void *core, const double n[3], double point[3])
{
  const WallPiece *piece = core;

  AddScaled(piece->start, Dot(n, piece->direction) > 0 ? piece->length : 0, piece->direction, point);
}

/* A superellipsoid meets a piece around a segment as it does a rod. The rod is no thicker than the solid, so that a
   large wall costs no accuracy. Returns false for any other pair, and where that kernel gives up. */
static bool SeparateAsFromRod(const Solid *solid, const WallPiece *piece, ContactPoint *contact)
{
  if (solid->shape != RELCP_SUPERELLIPSOID || piece->support != SupportOfSegment || piece->radius == 0) return false;
  const double radius = Min(piece->radius, SolidInnerRadius(solid));
  Solid        rod = {.shape = RELCP_SPHEROCYLINDER, .size = {radius, piece->length + 2 * radius}};
  Query        search = {.solid = {solid, &rod}, .cutoff = INFINITY, .point = *contact};

  QuatAlong(piece->direction, rod.q);
  SolidPrepare(&rod);
  AddScaled(piece->start, piece->length / 2, piece->direction, search.d);
  SeparateSuperellipsoidLanes(1, &search, (Precision){0});
  if (!search.answered) return false;
  *contact = search.point;
  contact->gap -= piece->radius - radius;
  return true;
}

ContactPoint HullPieceContact(const WallQuery *query, const WallPiece *piece, const double guess[3])
{
  const Convex body = ConvexOfSolid(query->solid);
  const double outer = Norm(piece->start) + piece->length;
  Convex       wall = {.support = piece->support, .core = piece, .radius = piece->radius, .outer = outer};
  ContactPoint contact = {.normal = {guess[0], guess[1], guess[2]}};

  QuatAlong(piece->direction, wall.q);
  if (!SeparateAsFromRod(query->solid, piece, &contact))
    SeparateConvex(&body, &wall, (double[3]){0}, INFINITY, &contact);
  Copy((double[3]){0}, contact.arm[1]);
  return contact;
}

void CollideHullOutside(WallQuery *query, const WallPiece *piece)
{
  double guess[3];

  SurfaceDistance(&query->surface, (double[3]){0}, guess);
  const ContactPoint contact = HullPieceContact(query, piece, guess);

  WallQueryKeepMinimum(query, &contact);
}
