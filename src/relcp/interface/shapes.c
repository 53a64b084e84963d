/* An application's shapes, and those of a table. */
#include "geometry/named/definition.h"
#include "io/input.h"
#include "relcp/interface/access.h"

static PetscErrorCode CheckRegistered(ReLCPShape shape)
{
  PetscFunctionBegin;
  PetscCheck(ShapeIsRegistered(shape), PETSC_COMM_SELF, PETSC_ERR_ARG_OUTOFRANGE,
             "%d is not a shape from ReLCPShapeRegister()", (int)shape);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode RegisteredShapesDestroy(void)
{
  PetscFunctionBegin;
  for (int shape = RELCP_FIRST_REGISTERED_SHAPE; ShapeIsRegistered(shape); shape++) {
    const ShapeKind *kind = ShapeKindOf(shape);

    if (!kind->destroy_context) continue;
    for (int later = shape + 1; ShapeIsRegistered(later); later++)
      if (ShapeKindOf(later)->context == kind->context) ShapeSetContextDestroy(later, NULL);
    PetscCall(((ReLCPContextDestroyFn *)kind->destroy_context)(kind->context));
  }
  NamedShapesForget();
  ShapesForget();
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPShapeRegister - Adds a convex shape that is given by its support function

  Not Collective

  Input Parameters:
+ name    - for the shape column of tables and for options: up to 31 small letters, digits and underscores
. support - gives the furthest point along a direction
- context - passed to it; may be NULL

  Output Parameter:
. shape - optional: its number, for `ReLCPBody`

  Level: advanced

  Note:
  Every rank must register the same shapes in the same order, before `ReLCPSetFromOptions()`. The shape's centroid must
  be the origin, and its principal axes the body axes. Its volume and inertia are found from the support function, once
  for each pair of parameters. A shape called box or cylinder takes the name from the built-in one.

.seealso: `ReLCPShapeSetContextDestroy()`, `ReLCPAddBodies()`
@*/
PetscErrorCode ReLCPShapeRegister(const char name[], ReLCPSupportFn *support, void *context, ReLCPShape *shape)
{
  const MPI_Comm self = PETSC_COMM_SELF;

  PetscFunctionBegin;
  PetscCall(ReLCPInitializePackage());
  PetscCheck(name && support, self, PETSC_ERR_ARG_NULL, "A shape needs a name and a support function");
  PetscCheck(ShapeNameIsValid(name), self, PETSC_ERR_ARG_WRONG,
             "The name of a shape has 1 to %d small letters, digits and underscores, unlike '%s'", SHAPE_NAME_SIZE - 1,
             name);
  /* An application may have had these names before the library did. */
  const int known = ShapeFind(name);
  const int number =
      known < 0 || known == RELCP_BOX || known == RELCP_CYLINDER ? ShapeAdd(name, support, context) : known;

  PetscCheck(number >= 0, self, PETSC_ERR_ARG_OUTOFRANGE, "There is no room for '%s' after %d registered shapes", name,
             RELCP_FIRST_NAMED_SHAPE - RELCP_FIRST_REGISTERED_SHAPE);
  PetscCheck(ShapeKindOf(number)->support == support && ShapeKindOf(number)->context == context, self,
             PETSC_ERR_ARG_WRONG, "Another shape has the name '%s'", name);
  if (shape) *shape = (ReLCPShape)number;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPShapeSetContextDestroy - Gives the library a function that frees the context of a registered shape

  Not Collective

  Input Parameters:
+ shape   - from `ReLCPShapeRegister()`
- destroy - frees the context; or NULL, to leave that to the application again

  Level: advanced

  Note:
  Shapes stay registered until `PetscFinalize()`, which calls the function: once for each context, however many shapes
  share it.

.seealso: `ReLCPShapeGetContextDestroy()`, `ReLCPShapeRegister()`, `ReLCPSetContextDestroy()`
@*/
PetscErrorCode ReLCPShapeSetContextDestroy(ReLCPShape shape, ReLCPContextDestroyFn *destroy)
{
  PetscFunctionBegin;
  PetscCall(CheckRegistered(shape));
  ShapeSetContextDestroy(shape, (ShapeDestroyFn *)destroy);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPShapeGetContextDestroy - Gets the function that will free the context of a registered shape

  Not Collective

  Input Parameter:
. shape - from `ReLCPShapeRegister()`

  Output Parameter:
. destroy - the function, or NULL

  Level: advanced

.seealso: `ReLCPShapeSetContextDestroy()`
@*/
PetscErrorCode ReLCPShapeGetContextDestroy(ReLCPShape shape, ReLCPContextDestroyFn **destroy)
{
  PetscFunctionBegin;
  CheckNotNull(destroy);
  PetscCall(CheckRegistered(shape));
  *destroy = (ReLCPContextDestroyFn *)ShapeKindOf(shape)->destroy_context;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPLoadShapes - Defines the convex polyhedra and the compound bodies of a CSV table

  Collective

  Input Parameters:
+ lcp  - the contact solver
- path - the file's name

  Options Database Key:
. -relcp_shapes <file> - loads a file in `ReLCPSetFromOptions()`

  Level: intermediate

  Note:
  The shapes belong to the whole program, as registered ones do. A name cannot be defined again in another way.

.seealso: `ReLCPShapeFind()`, `ReLCPShapeGetMassProperties()`, `ReLCPShapeRegister()`
@*/
PetscErrorCode ReLCPLoadShapes(ReLCP lcp, const char path[])
{
  PetscFunctionBegin;
  CheckObject(lcp, RELCP_CLASSID);
  CheckNotNull(path);
  PetscCall(InputLoadShapes(lcp, path));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPShapeFind - Gets the number of a shape from its name

  Not Collective

  Input Parameter:
. name - of a built-in shape, a registered one, or one of a table

  Output Parameters:
+ shape - its number, for `ReLCPBody`
- size  - optional: its default sizes; for a shape of a table, the radius at which it is as large as there

  Level: intermediate

.seealso: `ReLCPLoadShapes()`, `ReLCPShapeRegister()`
@*/
PetscErrorCode ReLCPShapeFind(const char name[], ReLCPShape *shape, PetscReal size[3])
{
  PetscFunctionBegin;
  CheckNotNull(name);
  CheckNotNull(shape);
  PetscCheck(ShapeFind(name) >= 0, PETSC_COMM_SELF, PETSC_ERR_ARG_UNKNOWN_TYPE, "There is no shape '%s'", name);
  *shape = (ReLCPShape)ShapeFind(name);
  if (size) Copy(shape_kinds[*shape]->default_size, size);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPShapeGetMassProperties - Gets the volume, the centroid and the inertia of a body's shape

  Not Collective

  Input Parameter:
. body - gives the shape, its sizes and its parameters

  Output Parameters:
+ volume   - optional
. centroid - optional: where the body's centre is in the coordinates of the table of shapes, at the body's size
- inertia  - optional: the tensor per unit of mass about the centroid, by rows, in the body frame

  Level: intermediate

.seealso: `ReLCPLoadShapes()`, `ReLCPShapeFind()`
@*/
PetscErrorCode ReLCPShapeGetMassProperties(const ReLCPBody *body, PetscReal *volume, PetscReal centroid[3],
                                           PetscReal inertia[9])
{
  char   why[WHY_SIZE];
  double moments[3], principal[4], tensor[6];

  PetscFunctionBegin;
  CheckNotNull(body);
  PetscCheck(ShapeCheck(body->shape, body->size, body->shape_parameters, why), PETSC_COMM_SELF,
             PETSC_ERR_ARG_OUTOFRANGE, "%s", why);
  const Solid solid = SolidMake(body->shape, body->size, body->shape_parameters);

  if (volume) *volume = SolidVolume(&solid);
  if (centroid)
    Scale(NamedScale(&solid), ShapeIsNamed(solid.shape) ? NamedShapeOf(solid.shape)->centroid : (double[3]){0},
          centroid);
  SolidInertia(&solid, 1, moments);
  SolidPrincipalFrame(&solid, principal);
  QuatTensor(principal, moments, tensor);
  for (size_t k = 0; inertia && k < 3; k++) SymApply(tensor, (double[3]){k == 0, k == 1, k == 2}, inertia + 3 * k);
  PetscFunctionReturn(PETSC_SUCCESS);
}
