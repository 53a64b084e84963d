/* Solids against curved walls: the choice of kernel, and of the touches to keep. */
#include <relcp/private/wall.h>

static const double support_tilt = 0.05; /* the steepest rise of the gap from the deepest touch to a support */

static double ArmsApart(const Touch *a, const Touch *b)
{
  double apart[3];

  AddScaled(a->arm[0], -1, b->arm[0], apart);
  return Norm(apart);
}

/* The index of a touch that is within a share of the inner radius and of a radian from this one, or the count. */
static int FindTwin(const Encounter *encounter, const Touch *touch, double share)
{
  for (int k = 0; k < encounter->count; k++)
    if (Dot(touch->normal, encounter->touches[k].normal) > 1 - share * share / 2 &&
        ArmsApart(touch, &encounter->touches[k]) < share * SolidInnerRadius(encounter->solid))
      return k;
  return encounter->count;
}

void EncounterKeepMinimum(Encounter *encounter, const Touch *touch)
{
  Touch *touches = encounter->touches;
  int    place = FindTwin(encounter, touch, 1e-3);

  if (place == encounter->count && place < MAX_TOUCHES) encounter->count++;
  else {
    if (place == MAX_TOUCHES) place--;
    if (touches[place].gap <= touch->gap) return;
  }
  for (; place > 0 && touches[place - 1].gap > touch->gap; place--) touches[place] = touches[place - 1];
  touches[place] = *touch;
  while (encounter->count > 1 && touches[encounter->count - 1].gap > encounter->cutoff) encounter->count--;
}

static bool IsLevel(const Touch *touch)
{
  return fabs(touch->normal[2]) <= 1e-9 && fabs(touch->arm[0][2]) <= 1e-9 * Norm(touch->arm[0]);
}

/* A convex body that mirrors about its own level, as the wall does, is carried by the touches on that level. */
static bool LeavesMirrorPlane(const Encounter *encounter, const Touch *touch)
{
  const Surface *surface = &encounter->surface;

  return encounter->solid->shape != RELCP_TORUS && surface->point[2] == 0 &&
         (surface->shape == RELCP_WALL_SPHERE || surface->axis[2] == 0) && IsLevel(encounter->touches) &&
         !IsLevel(touch);
}

void EncounterKeepSupport(Encounter *encounter, const Touch *touch)
{
  const Touch *deepest = encounter->touches;

  if (encounter->count && touch->gap >= deepest->gap - encounter->noise) {
    if (encounter->count == MAX_TOUCHES || touch->gap > encounter->cutoff) return;
    if (touch->gap - deepest->gap > support_tilt * ArmsApart(touch, deepest)) return;
    if (FindTwin(encounter, touch, 0.25) < encounter->count || LeavesMirrorPlane(encounter, touch)) return;
  }
  EncounterKeepMinimum(encounter, touch);
}

int SeparateFromCurvedSurface(const Solid *solid, const Surface *surface, double cutoff, Touch touches[MAX_TOUCHES])
{
  Encounter encounter = {.solid = solid, .surface = *surface, .cutoff = cutoff, .touches = touches};
  Surface  *local = &encounter.surface;

  AddScaled(surface->point, -1, solid->x, local->point);
  if (surface->shape == RELCP_WALL_CYLINDER) local->sine = 0, local->cosine = 1;
  if (surface->shape == RELCP_WALL_CONE) local->radius = 0;
  if (surface->shape == RELCP_WALL_FUNNEL) local->outside = false;
  encounter.noise = 4e-15 * (SolidOuterRadius(solid) + Norm(local->point) + local->radius);
  if (SolidIsHull(solid)) MeetWallWithHull(&encounter);
  else if (solid->shape == RELCP_ELLIPSOID) MeetWallWithEllipsoid(&encounter);
  else if (solid->shape == RELCP_TORUS) MeetWallWithTorus(&encounter);
  else MeetWallWithRod(&encounter);
  return encounter.count;
}
