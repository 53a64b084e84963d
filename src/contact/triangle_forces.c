/* Each contact with a mesh loads the triangle that is nearest to its point. That is looked up only when it is wanted.
 */
#include "contact/triangle_forces.h"
#include "contact/sides.h"
#include "geometry/walls/mesh.h"

/* The forces decide ties, so that their sum does not depend on the sorting. */
static int CompareForces(const void *left, const void *right)
{
  const TriangleForce *a = left, *b = right;

  if (a->wall != b->wall) return a->wall - b->wall;
  return a->triangle != b->triangle ? a->triangle - b->triangle : memcmp(left, right, sizeof(*a));
}

/* The wall is at the end of the step by now, and the body may have been wrapped. So the point goes along with both. */
static int LoadedTriangle(const Contacts *contacts, const ContactRow *row)
{
  const Bodies     *bodies = contacts->bodies;
  const Pair       *pair = PairOfContact(contacts, row);
  const Wall       *wall = WallOf(bodies, pair->j);
  RigidDisplacement rest = wall->prescribed.step;
  Surface           surface = wall->surface;
  double            x[3], apart[3];
  int               image[3];

  AddScaled(row->point, -1, bodies->body[pair->i].solid.x, apart);
  BoxMinimumImage(&bodies->box, apart, image);
  for (int k = 0; k < 3; k++)
    x[k] = bodies->body[pair->i].solid.x[k] + apart[k] -
           bodies->box.period[k] * (pair->image[k] - bodies->body[pair->i].image[k]);
  AddScaled(rest.pivot, row->time, rest.motion, rest.pivot);
  DisplacePoint(&rest, 1 - row->time, x, x);
  surface.patch = pair->part[1];
  return MeshWallTriangle(&surface, x);
}

static void ListOwn(const Contacts *contacts, const Rows *rows, TriangleForces *own)
{
  for (int k = 0; k < ContactsCount(contacts); k++) {
    const ContactRow *row = k < contacts->rows.count
                                ? &contacts->rows.items[k]
                                : &contacts->impact_contacts.items[k - contacts->rows.count].found.contact;
    const int         j = PairOfContact(contacts, row)->j;
    ReLCPContact      contact;

    if (j >= 0 || !WallOf(contacts->bodies, j)->surface.mesh) continue;
    ContactsDescribe(contacts, rows, k, &contact);
    if (contact.force == 0) continue;
    TriangleForce load = {-1 - j, LoadedTriangle(contacts, row), {0}};

    AddScaled(contact.friction, contact.force, contact.normal, load.force);
    ListPush(own, &load);
  }
}

PetscErrorCode ContactsTriangleForces(const Contacts *contacts, const Rows *rows, TriangleForces *forces)
{
  const MPI_Comm comm = contacts->bodies->comm;
  TriangleForces own = {0};
  TriangleForce *gathered;
  int           *destinations, count;

  PetscFunctionBegin;
  ListOwn(contacts, rows, &own);
  PetscCall(ListCheck(&own.untyped));
  PetscCall(PetscCalloc1(own.count + 1, &destinations));
  PetscCall(Exchange(comm, own.count, destinations, sizeof(TriangleForce), own.items, &count, &gathered, NULL));
  if (count) qsort(gathered, (size_t)count, sizeof(TriangleForce), CompareForces);
  forces->count = 0;
  for (const TriangleForce *next = gathered; next < gathered + count; next++) {
    TriangleForce *last = forces->count ? &forces->items[forces->count - 1] : NULL;

    if (last && last->wall == next->wall && last->triangle == next->triangle)
      AddScaled(last->force, 1, next->force, last->force);
    else ListPush(forces, next);
  }
  PetscCall(ListBroadcast(comm, &forces->untyped, sizeof(TriangleForce)));
  ListFree(&own.untyped);
  PetscCall(PetscFree(destinations));
  PetscCall(PetscFree(gathered));
  PetscFunctionReturn(PETSC_SUCCESS);
}
