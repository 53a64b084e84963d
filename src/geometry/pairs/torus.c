/* A torus against any shape.

   The torus is a sphere swept along its centre circle, so its gap is the minimum of that sphere's gap over the angle.
   A torus is not convex: there may be several local minima, and each is a contact point. */
#include "geometry/pairs/convex.h"
#include "geometry/pairs/kernels.h"

/* The circle is cut into ARCS, and those that may hold a minimum are halved HALVINGS times. */
enum { ARCS = 24, HALVINGS = 3 };

/* The search for one minimum ends when the slope or the bracket is near rounding error. The count is only a guard. */
enum { MAX_ITERATIONS = 60 };
static const double slope_tolerance = 1e-11, angle_tolerance = 1e-13;

/* Shares of the major radius. A point this near to the axis has no radial direction, and gaps this close are equal. */
static const double on_axis = 1e-14, gap_tolerance = 1e-12;
/* Shares of the tube's radius. Circles this close intersect, so that the vector between them gives no normal. Contact
   points this close would make redundant rows, and are merged. */
static const double intersecting_distance = 1e-9, merge_distance = 0.5;

typedef struct {
  const Solid  *torus, *other;
  const Convex *convex; /* takes the place of the other solid */
  const double *d;
  double        e1[3], e2[3], cutoff;
  bool          all;     /* find every minimum below the cutoff, not only the deepest */
  double        skipped; /* a lower bound on the gap along the arcs that were skipped */
  int           count;
  ContactPoint *found; /* deepest first */
} CircleSearch;

typedef struct {
  double       angle, slope; /* the slope of the gap along the circle, per unit length */
  ContactPoint contact;
} Sample;

/* The nearest point of the torus's centre circle lies towards the sphere's projection on the plane of that circle. */
static void SeparateSphereTorus(double radius, const Solid *torus, const double d[3], const double tangent[3],
                                ContactPoint *contact)
{
  double outward[3], other[3];

  AddScaled(d, -Dot(d, torus->axis), torus->axis, outward);
  if (!(Normalize(outward) > on_axis * torus->size[1])) Tangents(torus->axis, outward, other);
  AddScaled(d, -torus->size[1], outward, contact->normal);
  const double distance = Normalize(contact->normal);

  /* Where the circles intersect, the normal is perpendicular to both. */
  if (distance < intersecting_distance * radius) {
    Cross(torus->axis, outward, other);
    Cross(tangent, other, contact->normal);
    if (Normalize(contact->normal) < degenerate_length) Copy(torus->axis, contact->normal);
  }
  contact->gap = distance - radius - torus->size[0];
  for (int k = 0; k < 3; k++)
    contact->arm[0][k] = radius * contact->normal[k],
    contact->arm[1][k] = -torus->size[1] * outward[k] - torus->size[0] * contact->normal[k];
}

static Sample SampleAt(const CircleSearch *search, double angle, const double guess[3])
{
  const double c = cos(angle), s = sin(angle), radius = search->torus->size[0];
  Sample       sample = {.angle = angle, .contact.normal = {guess[0], guess[1], guess[2]}};
  double       centre[3], tangent[3], d[3];

  for (int k = 0; k < 3; k++)
    centre[k] = search->torus->size[1] * (c * search->e1[k] + s * search->e2[k]),
    tangent[k] = c * search->e2[k] - s * search->e1[k];
  AddScaled(search->d, -1, centre, d);
  const Solid sphere = {.shape = RELCP_SPHERE, .size = {radius}, .axis = {0, 0, 1}};

  if (!search->other) {
    const Convex ball = ConvexOfSolid(&sphere);

    SeparateConvex(&ball, search->convex, d, INFINITY, &sample.contact);
  } else if (search->other->shape == RELCP_TORUS)
    SeparateSphereTorus(radius, search->other, d, tangent, &sample.contact);
  else Separation(&sphere, search->other, d, INFINITY, &sample.contact);
  AddScaled(sample.contact.arm[0], 1, centre, sample.contact.arm[0]);
  sample.slope = -Dot(sample.contact.normal, tangent);
  return sample;
}

/* Keeps the deepest contact points, in order. Of two that nearly coincide, only the deeper stays. */
static void Keep(CircleSearch *search, const ContactPoint *contact)
{
  int    place = search->count;
  double apart[3];

  for (int k = 0; k < search->count; k++) {
    AddScaled(contact->arm[0], -1, search->found[k].arm[0], apart);
    if (Norm(apart) < merge_distance * search->torus->size[0]) place = k;
  }
  if (place == search->count && search->count < MAX_CONTACT_POINTS) search->count++;
  else {
    if (place == MAX_CONTACT_POINTS) place--;
    if (search->found[place].gap <= contact->gap) return;
  }
  for (; place > 0 && search->found[place - 1].gap > contact->gap; place--)
    search->found[place] = search->found[place - 1];
  search->found[place] = *contact;
  if (!search->all) search->cutoff = Min(search->cutoff, contact->gap);
}

/* Finds where the slope changes sign, by false position with the Illinois correction. */
static void Refine(CircleSearch *search, Sample low, Sample high)
{
  double weights[2] = {low.slope, high.slope};

  for (int iteration = 0, last = -1; iteration < MAX_ITERATIONS && Min(-low.slope, high.slope) > slope_tolerance &&
                                     high.angle - low.angle > angle_tolerance;
       iteration++) {
    const Sample next = SampleAt(search, low.angle + (high.angle - low.angle) * weights[0] / (weights[0] - weights[1]),
                                 low.contact.normal);
    const int    side = next.slope >= 0;

    *(side ? &high : &low) = next;
    weights[side] = next.slope;
    if (side == last) weights[!side] /= 2;
    last = side;
  }
  Keep(search, -low.slope < high.slope ? &low.contact : &high.contact);
}

static void SearchArc(CircleSearch *search, const Sample *low, const Sample *high, int halvings)
{
  /* The gap changes no faster than the sphere moves. */
  const double bound = (low->contact.gap + high->contact.gap - search->torus->size[1] * (high->angle - low->angle)) / 2;

  if (bound > search->cutoff) search->skipped = Min(search->skipped, bound);
  else if (halvings) {
    const Sample middle = SampleAt(search, (low->angle + high->angle) / 2, low->contact.normal);

    SearchArc(search, low, &middle, halvings - 1);
    SearchArc(search, &middle, high, halvings - 1);
  } else if (low->slope < 0 && high->slope >= 0) Refine(search, *low, *high);
}

static int FindMinima(const Solid *torus, const Solid *other, const Convex *convex, const double d[3], double cutoff,
                      bool all, ContactPoint contacts[MAX_CONTACT_POINTS])
{
  CircleSearch search = {.torus = torus,
                         .other = other,
                         .convex = convex,
                         .d = d,
                         .cutoff = cutoff,
                         .all = all,
                         .skipped = INFINITY,
                         .found = contacts};
  Sample       samples[ARCS + 1];
  int          lowest = 0;

  Tangents(torus->axis, search.e1, search.e2);
  for (int k = 0; k < ARCS; k++) {
    samples[k] = SampleAt(&search, 2 * RELCP_PI * k / ARCS, k ? samples[k - 1].contact.normal : contacts[0].normal);
    if (samples[k].contact.gap < samples[lowest].contact.gap) lowest = k;
  }
  samples[ARCS] = samples[0];
  samples[ARCS].angle = 2 * RELCP_PI;
  if (!all) search.cutoff = Min(cutoff, samples[lowest].contact.gap);
  for (int k = 0; k < ARCS; k++) SearchArc(&search, &samples[k], &samples[k + 1], HALVINGS);
  /* Where the gap is the same all round, no slope changes sign. */
  if (!search.count || samples[lowest].contact.gap < contacts[0].gap - gap_tolerance * torus->size[1])
    Keep(&search, &samples[lowest].contact);
  if (contacts[0].gap > cutoff) contacts[0].gap = Min(contacts[0].gap, search.skipped);
  while (search.count > 1 && contacts[search.count - 1].gap > cutoff) search.count--;
  return search.count;
}

/* The search needs room for all minima, even if the caller has room for only the deepest. */
int SeparateTorus(const Solid *a, const Solid *b, const double d[3], double cutoff, bool all, ContactPoint contacts[])
{
  const double *guess = contacts[0].normal;
  ContactPoint  found[MAX_CONTACT_POINTS] = {{.normal = {guess[0], guess[1], guess[2]}}};
  const int     minima = FindMinima(a, b, NULL, d, cutoff, all, found), count = all ? minima : 1;

  for (int k = 0; k < count; k++) contacts[k] = found[k];
  return count;
}

int SeparateTorusFromConvex(const Solid *torus, const Convex *other, const double d[3], double cutoff,
                            ContactPoint contacts[MAX_CONTACT_POINTS])
{
  return FindMinima(torus, NULL, other, d, cutoff, true, contacts);
}
