/* An application's shapes. */
#include "geometry/shapes/shapes.h"
#include "relcp/interface/access.h"

static PetscErrorCode CheckRegistered(ReLCPShape shape)
{
  PetscFunctionBegin;
  PetscCheck(shape >= RELCP_FIRST_REGISTERED_SHAPE && ShapeKindOf(shape), PETSC_COMM_SELF, PETSC_ERR_ARG_OUTOFRANGE,
             "%d is not a shape from ReLCPShapeRegister()", (int)shape);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode RegisteredShapesDestroy(void)
{
  PetscFunctionBegin;
  for (int shape = RELCP_FIRST_REGISTERED_SHAPE; ShapeKindOf(shape); shape++) {
    const ShapeKind *kind = ShapeKindOf(shape);

    if (!kind->destroy_context) continue;
    for (int later = shape + 1; ShapeKindOf(later); later++)
      if (ShapeKindOf(later)->context == kind->context) ShapeSetContextDestroy(later, NULL);
    PetscCall(((ReLCPContextDestroyFn *)kind->destroy_context)(kind->context));
  }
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
  for each pair of parameters.

.seealso: `ReLCPShapeSetContextDestroy()`, `ReLCPAddBodies()`
@*/
PetscErrorCode ReLCPShapeRegister(const char name[], ReLCPSupportFn *support, void *context, ReLCPShape *shape)
{
  const MPI_Comm self = PETSC_COMM_SELF;

  PetscFunctionBegin;
  PetscCall(ReLCPInitializePackage());
  PetscCheck(name && support, self, PETSC_ERR_ARG_NULL, "A shape needs a name and a support function");
  PetscCheck(name[0] && strlen(name) < SHAPE_NAME_SIZE && !name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_")],
             self, PETSC_ERR_ARG_WRONG,
             "The name of a shape has 1 to %d small letters, digits and underscores, unlike '%s'", SHAPE_NAME_SIZE - 1,
             name);
  const int number = ShapeFind(name) < 0 ? ShapeAdd(name, support, context) : ShapeFind(name);

  PetscCheck(number >= 0, self, PETSC_ERR_ARG_OUTOFRANGE, "There is no room for '%s' after %d registered shapes", name,
             MAX_SHAPES - RELCP_FIRST_REGISTERED_SHAPE);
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
