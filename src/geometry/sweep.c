/* Whether two moving solids run into each other between two poses. */
#include <relcp/private/separation.h>

typedef struct {
  double time, d[3];
  Solid  solid[2];
  Touch  touch;
} Instant;

static void Pose(const Sweep *sweep, double time, Instant *instant)
{
  instant->time = time;
  for (int k = 0; k < 2; k++) SolidMove(sweep->start[k], sweep->motion[k], time, &instant->solid[k]);
  for (int k = 0; k < 3; k++) instant->d[k] = sweep->d[k] + time * (sweep->motion[1][k] - sweep->motion[0][k]);
}

static Instant Between(const Sweep *sweep, const Instant *early, const Instant *late)
{
  Instant middle = {.touch = early->touch};

  Pose(sweep, (early->time + late->time) / 2, &middle);
  Separation(&middle.solid[0], &middle.solid[1], middle.d, INFINITY, &middle.touch);
  return middle;
}

/* The gap along from's normal is concave in time for straight paths, so its ends bound it, less the paths' bulge. */
static double PlaneBound(const Instant *from, const Instant *to, double bulge)
{
  const double *n = from->touch.normal;

  return Min(SeparationAlong(&from->solid[0], &from->solid[1], from->d, n),
             SeparationAlong(&to->solid[0], &to->solid[1], to->d, n)) -
         bulge;
}

static bool StaysAbove(const Sweep *sweep, const Instant *early, const Instant *late, double floor)
{
  const double span = late->time - early->time;
  double       closing[3], bulge = 0;

  AddScaled(sweep->motion[1], -1, sweep->motion[0], closing);
  double speed = Norm(closing);

  for (int k = 0; k < 2; k++) {
    speed += SolidSwing(sweep->start[k], sweep->motion[k] + 3);
    bulge += SolidBulge(sweep->start[k], sweep->motion[k] + 3) * span * span;
  }
  return (early->touch.gap + late->touch.gap - speed * span) / 2 >= floor || PlaneBound(early, late, bulge) >= floor ||
         PlaneBound(late, early, bulge) >= floor;
}

bool SweepFindImpact(const Sweep *sweep, const Touch *first, const Touch *last, double depth, double *time,
                     Touch *touch)
{
  enum { LEVELS = 50 };
  Instant early = {.touch = *first}, pending[LEVELS];
  int     top = 0;

  pending[0].touch = *last;
  Pose(sweep, 0, &early);
  Pose(sweep, 1, &pending[0]);
  /* Everything before `early` is clear. Halve the next interval until it is clear too, or ends at the impact. */
  while (top >= 0) {
    const Instant *late = &pending[top];
    const bool     deep = late->touch.gap < -depth;

    if (deep && (top == LEVELS - 1 || StaysAbove(sweep, &early, late, -1.5 * depth))) {
      *time = late->time;
      *touch = late->touch;
      return true;
    }
    if (!deep && (top == LEVELS - 1 || StaysAbove(sweep, &early, late, -1.25 * depth))) early = pending[top--];
    else {
      pending[top + 1] = Between(sweep, &early, late);
      top++;
    }
  }
  return false;
}
