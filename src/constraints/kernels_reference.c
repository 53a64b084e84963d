#include <relcp/private/kernels.h>

static void Scatter(int count, const Link links[], const PairRow rows[], const double x[], Slot slots[])
{
  for (const Link *link = links; link < links + count; link++) {
    const PairRow *row = &rows[link->row];
    Slot          *a = &slots[link->a], *b = &slots[link->b];

    AddScaled(a->linear, -x[link->row], row->n, a->linear);
    AddScaled(a->angular, -x[link->row], row->torque[0], a->angular);
    AddScaled(b->linear, x[link->row], row->n, b->linear);
    AddScaled(b->angular, x[link->row], row->torque[1], b->angular);
  }
}

static void Move(int count, const Mobility blocks[], Slot slots[])
{
  for (int i = 0; i < count; i++) {
    Slot moved = {0};

    MobilityApply(&blocks[i], slots[i].linear, slots[i].angular, moved.linear, moved.angular);
    slots[i] = moved;
  }
}

static void Gather(int count, const Link links[], const PairRow rows[], const Slot slots[], double y[])
{
  for (int r = 0; r < count; r++) {
    const Slot *a = &slots[links[r].a], *b = &slots[links[r].b];

    y[r] = Dot(rows[r].n, b->linear) - Dot(rows[r].n, a->linear) + Dot(rows[r].torque[1], b->angular) -
           Dot(rows[r].torque[0], a->angular);
  }
}

const Kernels reference_kernels = {Scatter, Move, Gather};
