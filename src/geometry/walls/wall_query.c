/* The choice of the contact points with a wall that are kept: the deepest, without near duplicates. */
#include "geometry/walls/wall_query.h"

/* If the gap rises towards an extra point by more than this slope, the body is not about to rest on it. */
static const double most_extra_slope = 0.05;
/* For FindDuplicate(). Minima merge only if they are one that was found twice. Extra points must be well spread. */
static const double minimum_spacing = 1e-3, extra_spacing = 0.25;
/* A direction within this angle of the xy plane lies in it, but for the error of the search. */
static const double in_plane_angle = 1e-9;

static double ArmsApart(const ContactPoint *a, const ContactPoint *b)
{
  double apart[3];

  AddScaled(a->arm[0], -1, b->arm[0], apart);
  return Norm(apart);
}

/* The index of a kept point whose arm is within `spacing` inner radii of this one, and whose normal is within `spacing`
   radians. Returns the count if there is none. */
static int FindDuplicate(const WallQuery *query, const ContactPoint *contact, double spacing)
{
  for (int k = 0; k < query->count; k++)
    if (Dot(contact->normal, query->contacts[k].normal) > 1 - spacing * spacing / 2 &&
        ArmsApart(contact, &query->contacts[k]) < spacing * SolidInnerRadius(query->solid))
      return k;
  return query->count;
}

void WallQueryKeepMinimum(WallQuery *query, const ContactPoint *contact)
{
  ContactPoint *contacts = query->contacts;
  int           place = FindDuplicate(query, contact, minimum_spacing);

  if (place == query->count && place < MAX_CONTACT_POINTS) query->count++;
  else {
    if (place == MAX_CONTACT_POINTS) place--;
    if (contacts[place].gap <= contact->gap) return;
  }
  for (; place > 0 && contacts[place - 1].gap > contact->gap; place--) contacts[place] = contacts[place - 1];
  contacts[place] = *contact;
  while (query->count > 1 && contacts[query->count - 1].gap > query->cutoff) query->count--;
}

static bool IsInPlane(const ContactPoint *contact)
{
  return fabs(contact->normal[2]) <= in_plane_angle &&
         fabs(contact->arm[0][2]) <= in_plane_angle * Norm(contact->arm[0]);
}

/* If the wall is symmetric about the xy plane and the deepest point lies in that plane, a convex body needs no points
   outside it. Leaving those out keeps a planar scene planar. */
static bool LeavesMirrorPlane(const WallQuery *query, const ContactPoint *contact)
{
  const Surface *surface = &query->surface;

  return ShapeIsConvex(query->solid->shape) && surface->point[2] == 0 &&
         (!WallOpsOf(surface)->has_axis || surface->axis[2] == 0) && IsInPlane(query->contacts) && !IsInPlane(contact);
}

void WallQueryKeepExtra(WallQuery *query, const ContactPoint *contact)
{
  const ContactPoint *deepest = query->contacts;

  if (query->count && contact->gap >= deepest->gap - query->noise) {
    if (query->count == MAX_CONTACT_POINTS || contact->gap > query->cutoff) return;
    if (contact->gap - deepest->gap > most_extra_slope * ArmsApart(contact, deepest)) return;
    if (FindDuplicate(query, contact, extra_spacing) < query->count || LeavesMirrorPlane(query, contact)) return;
  }
  WallQueryKeepMinimum(query, contact);
}
