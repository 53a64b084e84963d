/* The tuned kernels.

   Each three-vector is loaded into a four-wide register, whose last lane holds whatever follows it in memory. */
#include "lcp/kernels/kernels.h"
#include "sys/simd.h"

/* Once the rows outgrow the cache, the hardware prefetcher cannot predict a row's second body, and fetches the rows
   themselves too late. Both numbers count rows. */
enum { PREFETCH_DISTANCE = 64, MIN_PREFETCHED_ROWS = 100000 };

INLINE void Prefetch(const Link *link, const PairRow *row, const SpatialVector slots[])
{
  __builtin_prefetch(row + PREFETCH_DISTANCE);
  __builtin_prefetch(&slots[link[PREFETCH_DISTANCE].a]);
  __builtin_prefetch(&slots[link[PREFETCH_DISTANCE].b]);
}

RELCP_CLONES
static void Scatter(int count, const Link links[], const PairRow rows[], const double x[], SpatialVector slots[])
{
  const int prefetched = count < MIN_PREFETCHED_ROWS ? 0 : count - PREFETCH_DISTANCE;

  for (int k = 0; k < count; k++) {
    const Link     link = links[k];
    const PairRow *row = &rows[link.row];
    const double   force = x[link.row];
    const Quad     push = force * READ(row->n), first = READ(row->torque[0]), second = READ(row->torque[1]);

    if (k < prefetched) Prefetch(&links[k], row, slots);
    AT(slots[link.a].linear) -= push;
    AT(slots[link.a].angular) -= force * first;
    AT(slots[link.b].linear) += push;
    AT(slots[link.b].angular) += force * second;
  }
}

INLINE void MultiplyInPlace(const double s[6], double v[4])
{
  const Quad product = READ(s) * READ(v) + (Quad){s[3], s[3], s[4], 0} * (Quad){v[1], v[0], v[0], 0} +
                       (Quad){s[4], s[5], s[5], 0} * (Quad){v[2], v[2], v[1], 0};

  AT(v) = product * (Quad){1, 1, 1, 0};
}

RELCP_CLONES
static void Move(int count, const Mobility blocks[], SpatialVector slots[])
{
  for (int i = 0; i < count; i++) {
    MultiplyInPlace(blocks[i].translation, slots[i].linear);
    MultiplyInPlace(blocks[i].rotation, slots[i].angular);
  }
}

#define TERMS(r)                                                                                                       \
  (READ(rows[r].n) * (READ(slots[links[r].b].linear) - READ(slots[links[r].a].linear)) +                               \
   READ(rows[r].torque[1]) * READ(slots[links[r].b].angular) -                                                         \
   READ(rows[r].torque[0]) * READ(slots[links[r].a].angular))

RELCP_CLONES
static void Gather(int count, const Link links[], const PairRow rows[], const SpatialVector slots[], double y[])
{
  const int prefetched = count < MIN_PREFETCHED_ROWS ? 0 : count - PREFETCH_DISTANCE - 4;
  int       r = 0;

  /* Four rows share the sums across lanes. */
  for (; r + 4 <= count; r += 4) {
    for (int k = r; r < prefetched && k < r + 4; k++) Prefetch(&links[k], &rows[k], slots);
    const Quad p = TERMS(r), q = TERMS(r + 1), s = TERMS(r + 2), t = TERMS(r + 3);
    const Quad pq = (Quad){p[0], q[0], p[2], q[2]} + (Quad){p[1], q[1], p[3], q[3]};
    const Quad st = (Quad){s[0], t[0], s[2], t[2]} + (Quad){s[1], t[1], s[3], t[3]};

    AT(y + r) = (Quad){pq[0], pq[1], st[0], st[1]} + (Quad){pq[2], pq[3], st[2], st[3]};
  }
  for (; r < count; r++) {
    const Quad p = TERMS(r);

    y[r] = (p[0] + p[1]) + (p[2] + p[3]);
  }
}

#define GAP_TERMS(row)                                                                                                 \
  (READ((row).n) * relative + READ((row).torque[1]) * READ(b->angular) - READ((row).torque[0]) * READ(a->angular))
#define COMBINED(member)                                                                                               \
  (change[0] * READ(row[0].member) + change[1] * READ(row[1].member) + change[2] * READ(row[2].member))
#define TIMES(rows, v) (READ((rows)[0]) * (v)[0] + READ((rows)[1]) * (v)[1] + READ((rows)[2]) * (v)[2])

RELCP_CLONES
static Totals SweepBlocks(int count, const PairBlock blocks[], const PairSweep *shared_sweep, const Relaxation *shared)
{
  /* Copies, which the stores to the slots cannot alias. */
  const PairSweep  sweep = *shared_sweep;
  const Relaxation relaxation = *shared;
  const int        stride = relaxation.backward ? -1 : 1;
  Totals           totals = {0};

  for (int c = stride > 0 ? 0 : count - 1; c >= 0 && c < count; c += stride) {
    const PairBlock *pair = &blocks[c];
    const int        r = pair->block.row;
    const PairRow   *row = sweep.rows + r;
    const double    *x = relaxation.x + r;
    SpatialVector   *a = &sweep.slots[pair->a], *b = &sweep.slots[pair->b];
    const Quad       relative = READ(b->linear) - READ(a->linear), p = GAP_TERMS(row[0]);
    double           gradient[3] = {sweep.base[r] + (p[0] + p[1]) + p[2]}, change[3];
    Quad             push, first, second;

    if (sweep.shift) gradient[0] += sweep.shift[r] * x[0];
    if (pair->block.size == 1) {
      change[0] = RelaxBound(&relaxation, &pair->block, gradient[0], &totals);
      push = change[0] * READ(row->n), first = change[0] * READ(row->torque[0]),
      second = change[0] * READ(row->torque[1]);
    } else {
      /* An open contact without force stays so. */
      if (pair->block.coulomb && gradient[0] >= 0 && fabs(x[0]) + fabs(x[1]) + fabs(x[2]) == 0 &&
          FeasibleFixedLimit(&relaxation.feasible, r) == 0)
        continue;
      const Quad s = GAP_TERMS(row[1]), t = GAP_TERMS(row[2]);

      gradient[1] = sweep.base[r + 1] + (s[0] + s[1]) + s[2];
      gradient[2] = sweep.base[r + 2] + (t[0] + t[1]) + t[2];
      for (int k = 1; sweep.shift && k < 3; k++) gradient[k] += sweep.shift[r + k] * x[k];
      RelaxCone(&relaxation, &pair->block, gradient, change, &totals);
      push = COMBINED(n), first = COMBINED(torque[0]), second = COMBINED(torque[1]);
    }
    AT(a->linear) -= TIMES(sweep.mobility[pair->a].translation, push);
    AT(a->angular) -= TIMES(sweep.mobility[pair->a].rotation, first);
    AT(b->linear) += TIMES(sweep.mobility[pair->b].translation, push);
    AT(b->angular) += TIMES(sweep.mobility[pair->b].rotation, second);
  }
  return totals;
}

const Kernels tuned_kernels = {Scatter, Move, Gather, SweepBlocks};
