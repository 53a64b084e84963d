/* A torus against any shape. The torus is a sphere swept along its centre circle, so the separation is the least of
   that sphere's over the angle. A torus is not convex: there may be several local minima, and each is a contact. */
#include <relcp/private/separation.h>

/* The circle is cut into ARCS, and those that may hold a minimum are halved HALVINGS times. */
enum { ARCS = 24, HALVINGS = 3 };

typedef struct {
  const Solid  *ring, *other;
  const double *d;
  double        e1[3], e2[3], cutoff;
  bool          all;   /* find every minimum below the cutoff, not only the deepest */
  double        floor; /* a lower bound on the gap along the arcs that were passed over */
  int           count;
  Touch        *found; /* deepest first */
} Ring;

typedef struct {
  double angle, slope; /* the slope of the gap along the circle, per unit length */
  Touch  touch;
} Sample;

/* The nearest point of another torus's circle is in the direction of the point's shadow on its plane. */
static void TouchSphereTorus(double radius, const Solid *torus, const double d[3], const double tangent[3],
                             Touch *touch)
{
  double outward[3], other[3];

  AddScaled(d, -Dot(d, torus->axis), torus->axis, outward);
  if (!(Normalize(outward) > 1e-14 * torus->size[1])) Tangents(torus->axis, outward, other);
  AddScaled(d, -torus->size[1], outward, touch->normal);
  const double distance = Normalize(touch->normal);

  /* Where the circles meet, the way out is across both. */
  if (distance < 1e-9 * radius) {
    Cross(torus->axis, outward, other);
    Cross(tangent, other, touch->normal);
    if (Normalize(touch->normal) < 1e-6) Copy(torus->axis, touch->normal);
  }
  touch->gap = distance - radius - torus->size[0];
  for (int k = 0; k < 3; k++)
    touch->arm[0][k] = radius * touch->normal[k],
    touch->arm[1][k] = -torus->size[1] * outward[k] - torus->size[0] * touch->normal[k];
}

static Sample SampleAt(const Ring *ring, double angle, const double guess[3])
{
  const double c = cos(angle), s = sin(angle), radius = ring->ring->size[0];
  Sample       sample = {.angle = angle, .touch.normal = {guess[0], guess[1], guess[2]}};
  double       centre[3], tangent[3], d[3];

  for (int k = 0; k < 3; k++)
    centre[k] = ring->ring->size[1] * (c * ring->e1[k] + s * ring->e2[k]),
    tangent[k] = c * ring->e2[k] - s * ring->e1[k];
  AddScaled(ring->d, -1, centre, d);
  if (ring->other->shape == RELCP_TORUS) TouchSphereTorus(radius, ring->other, d, tangent, &sample.touch);
  else
    Separation(&(Solid){.shape = RELCP_SPHERE, .size = {radius}, .axis = {0, 0, 1}}, ring->other, d, INFINITY,
               &sample.touch);
  AddScaled(sample.touch.arm[0], 1, centre, sample.touch.arm[0]);
  sample.slope = -Dot(sample.touch.normal, tangent);
  return sample;
}

/* Keeps the deepest touches. Of two that are within a tube radius of each other, only the deeper counts. */
static void Keep(Ring *ring, const Touch *touch)
{
  int    place = ring->count;
  double apart[3];

  for (int k = 0; k < ring->count; k++) {
    AddScaled(touch->arm[0], -1, ring->found[k].arm[0], apart);
    if (Norm(apart) < 0.5 * ring->ring->size[0]) place = k;
  }
  if (place == ring->count && ring->count < MAX_TOUCHES) ring->count++;
  else if (ring->found[place = place < ring->count ? place : ring->count - 1].gap <= touch->gap) return;
  for (; place > 0 && ring->found[place - 1].gap > touch->gap; place--) ring->found[place] = ring->found[place - 1];
  ring->found[place] = *touch;
  if (!ring->all) ring->cutoff = Min(ring->cutoff, touch->gap);
}

/* Finds where the slope changes sign, by false position with the Illinois correction. */
static void Refine(Ring *ring, Sample low, Sample high)
{
  double weights[2] = {low.slope, high.slope};

  for (int iteration = 0, last = -1;
       iteration < 60 && Min(-low.slope, high.slope) > 1e-11 && high.angle - low.angle > 1e-13; iteration++) {
    const Sample next =
        SampleAt(ring, low.angle + (high.angle - low.angle) * weights[0] / (weights[0] - weights[1]), low.touch.normal);
    const int side = next.slope >= 0;

    *(side ? &high : &low) = next;
    weights[side] = next.slope;
    if (side == last) weights[!side] /= 2;
    last = side;
  }
  Keep(ring, -low.slope < high.slope ? &low.touch : &high.touch);
}

static void SearchArc(Ring *ring, const Sample *low, const Sample *high, int halvings)
{
  /* The gap changes no faster than the sphere moves. */
  const double bound = (low->touch.gap + high->touch.gap - ring->ring->size[1] * (high->angle - low->angle)) / 2;

  if (bound > ring->cutoff) ring->floor = Min(ring->floor, bound);
  else if (halvings) {
    const Sample middle = SampleAt(ring, (low->angle + high->angle) / 2, low->touch.normal);

    SearchArc(ring, low, &middle, halvings - 1);
    SearchArc(ring, &middle, high, halvings - 1);
  } else if (low->slope < 0 && high->slope >= 0) Refine(ring, *low, *high);
}

int SeparateRing(const Solid *torus, const Solid *other, const double d[3], double cutoff, bool all,
                 Touch touches[MAX_TOUCHES])
{
  Ring ring = {
      .ring = torus, .other = other, .d = d, .cutoff = cutoff, .all = all, .floor = INFINITY, .found = touches};
  Sample samples[ARCS + 1];
  int    lowest = 0;

  Tangents(torus->axis, ring.e1, ring.e2);
  for (int k = 0; k < ARCS; k++) {
    samples[k] = SampleAt(&ring, 2 * RELCP_PI * k / ARCS, k ? samples[k - 1].touch.normal : touches[0].normal);
    if (samples[k].touch.gap < samples[lowest].touch.gap) lowest = k;
  }
  samples[ARCS] = samples[0];
  samples[ARCS].angle = 2 * RELCP_PI;
  if (!all) ring.cutoff = Min(cutoff, samples[lowest].touch.gap);
  for (int k = 0; k < ARCS; k++) SearchArc(&ring, &samples[k], &samples[k + 1], HALVINGS);
  /* Where the gap is the same all round, no slope changes sign. */
  if (!ring.count || samples[lowest].touch.gap < touches[0].gap - 1e-12 * torus->size[1])
    Keep(&ring, &samples[lowest].touch);
  if (touches[0].gap > cutoff) touches[0].gap = Min(touches[0].gap, ring.floor);
  while (ring.count > 1 && touches[ring.count - 1].gap > cutoff) ring.count--;
  return ring.count;
}
