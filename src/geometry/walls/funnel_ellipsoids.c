/* Ellipsoids against a funnel: against either face of its sheet, and against its rim. */
#include "geometry/walls/ellipsoids.h"
#include "geometry/walls/funnel.h"

/* An overlap beyond this share of the smallest radius of curvature also needs the search over whole generators. */
static const double deep_overlap = 0.9;
/* Shares of the body's size: the error of a slope from the pair kernel, and the least gain in depth that counts. */
static const double generator_noise = 1e-10, least_gain = 1e-12;

static GapSample SampleRim(const void *context, double angle)
{
  const EllipsoidQuery *body = context;
  double                tangent[3];
  const Generator       generator = EllipsoidGeneratorAt(body, angle, tangent);
  const ContactPoint    contact = EllipsoidPointContact(body, generator.start);

  return (GapSample){angle, contact.gap, body->query->surface.radius * Dot(contact.normal, tangent), 0};
}

/* Whether a contact point with the whole cone lies on the part of it that the funnel has. */
static bool IsOnSheet(const EllipsoidQuery *body, const ContactPoint *contact)
{
  const WallQuery *query = body->query;
  const double     height = Dot(contact->normal, contact->arm[0]), thinnest = SolidInnerRadius(query->solid);
  double           foot[3];

  AddScaled(contact->arm[0], contact->gap, contact->normal, foot);
  const Meridian point = SurfaceMeridian(&query->surface, foot);

  if (Min(AlongGenerator(&query->surface, &point), point.up) < -search_noise * query->noise) return false;
  /* Down to this depth the arm is the body's surface point nearest to the wall's. Deeper, the body may have passed
     through the opening instead. */
  if (-contact->gap * height < thinnest * thinnest) return true;
  return -contact->gap <= height && ArmCrossesFunnel(query, contact->arm[0]);
}

/* Maps a vector to the frame in which the ellipsoid is the unit sphere. */
static void ToUnitSphere(const EllipsoidQuery *body, const double v[3], double out[3])
{
  for (int k = 0; k < 3; k++) out[k] = Dot(v, body->axes[k]) / body->query->solid->size[k];
}

/* The point of a generator that the ellipsoid reaches first as it is scaled up from its centre. The value is the square
   of that scale, times a length. */
static GapSample FirstScaledContact(const EllipsoidQuery *body, double angle, double point[3])
{
  const Surface  *surface = &body->query->surface;
  const double    unit = SolidInnerRadius(body->query->solid) * body->semi[body->shortest];
  double          tangent[3], start[3], direction[3], drift[3];
  const Generator generator = EllipsoidGeneratorAt(body, angle, tangent);

  ToUnitSphere(body, generator.start, start);
  ToUnitSphere(body, generator.direction, direction);
  ToUnitSphere(body, tangent, drift);
  const double along = Max(0, -Dot(start, direction) / Dot(direction, direction));

  AddScaled(generator.start, along, generator.direction, point);
  AddScaled(start, along, direction, start);
  return (GapSample){angle, unit * Dot(start, start),
                     2 * unit * (surface->radius + along * surface->sine) * Dot(start, drift), 0};
}

static GapSample SampleScale(const void *body, double angle)
{
  double point[3];

  return FirstScaledContact(body, angle, point);
}

/* A sheet that cuts deep into the body may have no point at which both share a normal. If such a cut is deeper than
   every contact point, the penetration is the shortest translation that clears the generator through the cut. */
static void KeepLeastPenetration(const EllipsoidQuery *body)
{
  WallQuery *query = body->query;
  GapSample  minima[MAX_MINIMA];
  double     point[3], tangent[3], back[3];
  const int  count = EllipsoidFindMinima(body, SampleScale, FaceSlopeBound(body), INFINITY, minima);

  for (int k = 0; k < count; k++) {
    FirstScaledContact(body, minima[k].at, point);
    const ContactPoint cut = EllipsoidPointContact(body, point);

    if (query->count && cut.gap >= Min(0, query->contacts[0].gap) - search_noise * query->noise) continue;
    if (cut.gap >= 0) continue;
    const Generator generator = EllipsoidGeneratorAt(body, minima[k].at, tangent);
    const double   *normals[4] = {generator.normal, back, generator.direction, cut.normal};
    ContactPoint    best = {.gap = -INFINITY};

    Scale(-1, generator.normal, back);
    for (int n = 0; n < (Dot(cut.normal, generator.direction) >= 0 ? 4 : 3); n++) {
      const ContactPoint contact = EllipsoidPlaneContact(body, normals[n], generator.start);

      if (contact.gap > best.gap) best = contact;
    }
    WallQueryKeepMinimum(query, &best);
  }
}

/* The contact with a whole generator, which is treated as the axis of a rod that reaches past the body. */
static ContactPoint GeneratorContact(const EllipsoidQuery *body, double angle)
{
  double          tangent[3], d[3];
  const Generator generator = EllipsoidGeneratorAt(body, angle, tangent);
  const double    half = Norm(generator.start) + body->size;
  Solid           rod = {.shape = RELCP_SPHEROCYLINDER, .size = {body->size, 2 * (half + body->size)}};
  ContactPoint    contact = {0};

  Copy(generator.direction, rod.axis);
  Copy(generator.normal, contact.normal);
  AddScaled(generator.start, half, generator.direction, d);
  Separation(body->query->solid, &rod, d, INFINITY, &contact);
  return EllipsoidPlaneContact(body, contact.normal, generator.start);
}

static GapSample SampleGenerator(const void *context, double angle)
{
  const EllipsoidQuery *body = context;
  const Surface        *surface = &body->query->surface;
  const ContactPoint    contact = GeneratorContact(body, angle);
  double                velocity[3];

  AddScaled(contact.arm[0], -1, surface->point, velocity);
  Cross(surface->axis, velocity, velocity);
  return (GapSample){angle, contact.gap, Dot(contact.normal, velocity), 0};
}

/* In an overlap beyond the smallest radius of curvature, a line may penetrate deeper than any of its points. This
   search is slow, and only such overlaps need it. */
static void KeepDeepestGenerator(const EllipsoidQuery *body)
{
  WallQuery        *query = body->query;
  const GapFunction function = {SampleGenerator, body, query->noise + generator_noise * body->size};
  GapSample         minima[MAX_MINIMA];

  GapFunctionMinima(&function, body->window, INFINITY, INFINITY, minima);
  if (minima[0].value >= query->contacts[0].gap - least_gain * body->size - query->noise) return;
  const ContactPoint contact = GeneratorContact(body, minima[0].at);

  WallQueryKeepMinimum(query, &contact);
}

/* Sets the contact with the rim at an angle. Returns whether the gap grows from there along the sheet. */
static bool RimContact(const EllipsoidQuery *body, double angle, ContactPoint *contact)
{
  double          tangent[3];
  const Generator generator = EllipsoidGeneratorAt(body, angle, tangent);

  *contact = EllipsoidPointContact(body, generator.start);
  return Dot(contact->normal, generator.direction) >= 0;
}

static void KeepContacts(EllipsoidQuery *body)
{
  WallQuery   *query = body->query;
  const double along = AlongGenerator(&query->surface, &body->centre);
  const double above = AboveGenerator(&query->surface, &body->centre);
  GapSample    rim[MAX_MINIMA];
  ContactPoint contact;
  int          count = 0;
  bool         straddles = false; /* the whole cone cuts the body */

  if (along > -body->size) {
    straddles = above >= 0 || EllipsoidKeepFace(body, -1) < 0;
    if (straddles) straddles = EllipsoidKeepFace(body, 1) < 0;
  }
  const double rim_bound = sqrt(along * along + above * above) - body->size;

  if (!query->count || (along <= body->size && rim_bound <= Max(query->cutoff, query->contacts[0].gap)))
    count = EllipsoidFindMinima(body, SampleRim, query->surface.radius, query->cutoff, rim);
  for (int k = 0; k < count; k++)
    if (RimContact(body, rim[k].at, &contact)) WallQueryKeepMinimum(query, &contact);
  if (straddles) KeepLeastPenetration(body);
  for (int k = 0; k < count; k++)
    if (!RimContact(body, rim[k].at, &contact)) WallQueryKeepExtra(query, &contact);
  if (query->contacts[0].gap < -deep_overlap * body->size * body->semi[body->shortest] * body->semi[body->shortest])
    KeepDeepestGenerator(body);
  for (int k = 0; k < RING_POINTS && count && body->window >= RELCP_PI; k++)
    if (RimContact(body, rim[0].at + RingAngle(k), &contact)) WallQueryKeepExtra(query, &contact);
  EllipsoidKeepRingPoints(body);
}

void CollideFunnelEllipsoid(WallQuery *query)
{
  EllipsoidQuery body = EllipsoidQueryAboutAxis(query);

  body.is_on_wall = IsOnSheet;
  KeepContacts(&body);
}
