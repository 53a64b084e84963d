/* Each three-vector goes through one four-wide register, whose last lane holds whatever follows it in memory. */
#include <relcp/private/kernels.h>

typedef double Quad __attribute__((vector_size(32), aligned(8), may_alias));

#define AT(pointer) (*(Quad *)(pointer))
#define READ(pointer) (*(const Quad *)(pointer))

RELCP_CLONES
static void Scatter(int count, const Link links[], const PairRow rows[], const double x[], Slot slots[])
{
  for (int k = 0; k < count; k++) {
    const Link     link = links[k];
    const PairRow *row = &rows[link.row];
    const double   force = x[link.row];
    const Quad     push = force * READ(row->n), first = READ(row->torque[0]), second = READ(row->torque[1]);

    AT(slots[link.a].linear) -= push;
    AT(slots[link.a].angular) -= force * first;
    AT(slots[link.b].linear) += push;
    AT(slots[link.b].angular) += force * second;
  }
}

RELCP_CLONES
static void Move(int count, const Mobility blocks[], Slot slots[])
{
  const Quad three_lanes = {1, 1, 1, 0};

  for (int i = 0; i < count; i++) {
    const double *r = blocks[i].rotation, *t = slots[i].angular;
    const Quad    turn = READ(r) * READ(t) + (Quad){r[3], r[3], r[4], 0} * (Quad){t[1], t[0], t[0], 0} +
                      (Quad){r[4], r[5], r[5], 0} * (Quad){t[2], t[2], t[1], 0};

    AT(slots[i].linear) *= READ(blocks[i].translation) * three_lanes;
    AT(slots[i].angular) = turn * three_lanes;
  }
}

#define TERMS(r)                                                                                                       \
  (READ(rows[r].n) * (READ(slots[links[r].b].linear) - READ(slots[links[r].a].linear)) +                               \
   READ(rows[r].torque[1]) * READ(slots[links[r].b].angular) -                                                         \
   READ(rows[r].torque[0]) * READ(slots[links[r].a].angular))

RELCP_CLONES
static void Gather(int count, const Link links[], const PairRow rows[], const Slot slots[], double y[])
{
  int r = 0;

  /* Four rows share the sums across lanes. */
  for (; r + 4 <= count; r += 4) {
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

const Kernels tuned_kernels = {Scatter, Move, Gather};
