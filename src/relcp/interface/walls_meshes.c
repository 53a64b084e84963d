/* Walls of triangles. */
#include "contact/triangle_forces.h"
#include "lcp/recursion.h"
#include "relcp/interface/access.h"

static PetscErrorCode FindMeshWall(ReLCP lcp, PetscInt index, const Wall **wall)
{
  PetscFunctionBegin;
  CheckObject(lcp, RELCP_CLASSID);
  const WallList *walls = &lcp->bodies->walls;

  PetscCheck(index >= 0 && index < walls->count && walls->items[index].present && walls->items[index].surface.mesh,
             ReLCPComm(lcp), PETSC_ERR_ARG_OUTOFRANGE, "There is no wall %" PetscInt_FMT " that is a mesh", index);
  *wall = &walls->items[index];
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPAddMeshWall - Adds a wall of triangles, at any time between steps

  Logically Collective

  Input Parameters:
+ lcp     - the contact solver
. wall    - its place and material, with the shape `RELCP_WALL_MESH`
. count   - the number of triangles
- corners - x, y and z of the three corners of each, which are copied

  Output Parameter:
. index - optional: its number, as from `ReLCPAddWall()`

  Level: intermediate

  Note:
  The corners count from the wall's point, and their z axis is turned the shortest way onto its axis. The mesh is a thin
  sheet with two sides. It may be open, and its triangles may run either way round. `ReLCPLoadWalls()` reads STL and OBJ
  files.

.seealso: `ReLCPAddWall()`, `ReLCPGetWallMesh()`, `ReLCPGetTriangleForces()`
@*/
PetscErrorCode ReLCPAddMeshWall(ReLCP lcp, const ReLCPWall *wall, PetscInt count, const PetscReal corners[],
                                PetscInt *index)
{
  TriangleList triangles = {0};
  char         why[MESSAGE_SIZE / 2];
  const char  *fault;
  Wall         made;

  PetscFunctionBegin;
  CheckObject(lcp, RELCP_CLASSID);
  CheckNotNull(wall);
  CheckNotNull(corners);
  const int number = lcp->bodies->walls.count;

  PetscCheck(wall->shape == RELCP_WALL_MESH, ReLCPComm(lcp), PETSC_ERR_ARG_WRONG,
             "Wall %d: shape: it is %d, not RELCP_WALL_MESH", number, (int)wall->shape);
  PetscCheck(count > 0 && count <= MAX_TRIANGLES, ReLCPComm(lcp), PETSC_ERR_ARG_OUTOFRANGE,
             "Wall %d: a mesh has 1 to %d triangles, not %" PetscInt_FMT, number, MAX_TRIANGLES, count);
  PetscCheck(WallMake(wall, &made, why), ReLCPComm(lcp), PETSC_ERR_ARG_OUTOFRANGE, "Wall %d: %s", number, why);
  ListSetCount(&triangles, (int)count);
  PetscCall(ListCheck(&triangles.untyped));
  memcpy(triangles.items, corners, sizeof(Triangle) * (size_t)count);
  PetscCheck(WallSetMesh(&made, &triangles, &fault), ReLCPComm(lcp), PETSC_ERR_ARG_OUTOFRANGE, "Wall %d: %s", number,
             fault);
  PetscCall(BodiesAddWall(lcp->bodies, &made, index));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPGetWallMesh - Gets the triangles of a wall, and how they are turned now

  Not Collective

  Input Parameters:
+ lcp   - the contact solver
- index - the wall's number

  Output Parameters:
+ count       - optional: the number of triangles
. corners     - optional: nine coordinates for each, in the mesh's own frame; they last as long as the solver's scene
- orientation - optional: the quaternion that turns that frame into the world's

  Level: intermediate

  Note:
  `ReLCPGetWall()` gives the point that the frame's origin is at. The corners of a file have its scale.

.seealso: `ReLCPAddMeshWall()`, `ReLCPGetTriangleForces()`
@*/
PetscErrorCode ReLCPGetWallMesh(ReLCP lcp, PetscInt index, PetscInt *count, const PetscReal *corners[],
                                PetscReal orientation[4])
{
  const Wall *wall;

  PetscFunctionBegin;
  PetscCall(FindMeshWall(lcp, index, &wall));
  if (count) *count = wall->surface.mesh->triangles.count;
  if (corners) *corners = (const PetscReal *)wall->surface.mesh->triangles.items;
  if (orientation) PetscCall(PetscArraycpy(orientation, wall->surface.q, 4));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPGetTriangleForces - Gets the force of the bodies on each triangle of a mesh, in the last step

  Collective

  Input Parameters:
+ lcp   - the contact solver
- index - the wall's number

  Output Parameter:
. forces - three components for each triangle, in the world frame; the same on all ranks

  Level: intermediate

  Note:
  They are those of the contacts, so if the step was halved they are of its last part. Otherwise they add up to what
  `ReLCPGetWallForce()` gives. Before a run's first step they are zero.

.seealso: `ReLCPGetWallMesh()`, `ReLCPSetTriangleForcesFile()`, `ReLCPGetWallForce()`
@*/
PetscErrorCode ReLCPGetTriangleForces(ReLCP lcp, PetscInt index, PetscReal forces[])
{
  TriangleForces loaded = {0};
  const Wall    *wall;

  PetscFunctionBegin;
  CheckNotNull(forces);
  PetscCall(FindMeshWall(lcp, index, &wall));
  PetscCall(PetscArrayzero(forces, 3 * (size_t)wall->surface.mesh->triangles.count));
  if (lcp->reason > 0) PetscCall(ContactsTriangleForces(lcp->contacts, RecursionRows(lcp), &loaded));
  ListForEach(load, &loaded)
    if (load->wall == index) Copy(load->force, forces + 3 * (size_t)load->triangle);
  ListFree(&loaded.untyped);
  PetscFunctionReturn(PETSC_SUCCESS);
}
