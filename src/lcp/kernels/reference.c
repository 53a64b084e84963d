/* The plain kernels, against which the tuned ones are tested. */
#include "lcp/kernels/kernels.h"

static void Scatter(int count, const Link links[], const PairRow rows[], const double x[], SpatialVector slots[])
{
  for (const Link *link = links; link < links + count; link++) {
    const PairRow *row = &rows[link->row];
    SpatialVector *a = &slots[link->a], *b = &slots[link->b];

    AddScaled(a->linear, -x[link->row], row->n, a->linear);
    AddScaled(a->angular, -x[link->row], row->torque[0], a->angular);
    AddScaled(b->linear, x[link->row], row->n, b->linear);
    AddScaled(b->angular, x[link->row], row->torque[1], b->angular);
  }
}

static void Move(int count, const Mobility blocks[], SpatialVector slots[])
{
  for (int i = 0; i < count; i++) {
    SpatialVector moved = {0};

    MobilityApply(&blocks[i], slots[i].linear, slots[i].angular, moved.linear, moved.angular);
    slots[i] = moved;
  }
}

static void Gather(int count, const Link links[], const PairRow rows[], const SpatialVector slots[], double y[])
{
  for (int r = 0; r < count; r++) {
    const SpatialVector *a = &slots[links[r].a], *b = &slots[links[r].b];

    y[r] = Dot(rows[r].n, b->linear) - Dot(rows[r].n, a->linear) + Dot(rows[r].torque[1], b->angular) -
           Dot(rows[r].torque[0], a->angular);
  }
}

static void ApplyForce(const PairSweep *sweep, int slot, double force, const double n[3], const double torque[3])
{
  for (int k = 0; k < 3; k++) {
    sweep->slots[slot].linear[k] += force * Dot(sweep->mobility[slot].translation[k], n);
    sweep->slots[slot].angular[k] += force * Dot(sweep->mobility[slot].rotation[k], torque);
  }
}

static Totals SweepBlocks(int count, const PairBlock blocks[], const PairSweep *sweep, const Relaxation *relaxation)
{
  Totals totals = {0};

  for (int c = 0; c < count; c++) {
    const PairBlock *pair = &blocks[relaxation->backward ? count - 1 - c : c];
    const int        first = pair->block.row, size = pair->block.size == 3 ? 3 : 1;
    double           gradient[3], change[3];

    for (int k = 0; k < size; k++) {
      Gather(1, &(Link){0, pair->a, pair->b}, sweep->rows + first + k, sweep->slots, &gradient[k]);
      gradient[k] += sweep->base[first + k] + (sweep->shift ? sweep->shift[first + k] * relaxation->x[first + k] : 0);
    }
    if (size == 3) RelaxCone(relaxation, &pair->block, gradient, change, &totals);
    else change[0] = RelaxBound(relaxation, &pair->block, gradient[0], &totals);
    for (int k = 0; k < size; k++) {
      const PairRow *row = &sweep->rows[first + k];

      ApplyForce(sweep, pair->a, -change[k], row->n, row->torque[0]);
      ApplyForce(sweep, pair->b, change[k], row->n, row->torque[1]);
    }
  }
  return totals;
}

const Kernels reference_kernels = {Scatter, Move, Gather, SweepBlocks};
