/* The registry of shapes: the built-in ones, and those that an application adds. */
#include "geometry/shapes/hull.h"
#include <stdio.h>
#include <string.h>
#include <strings.h>

/* One line for each built-in shape: its number, and the ShapeKind that its file defines. */
#define BUILT_IN_SHAPES(X)                                                                                             \
  X(RELCP_SPHERE, sphere_shape)                                                                                        \
  X(RELCP_SPHEROCYLINDER, spherocylinder_shape)                                                                        \
  X(RELCP_ELLIPSOID, ellipsoid_shape)                                                                                  \
  X(RELCP_TORUS, torus_shape)                                                                                          \
  X(RELCP_SUPERELLIPSOID, superellipsoid_shape)                                                                        \
  X(RELCP_BOX, box_shape)                                                                                              \
  X(RELCP_CYLINDER, cylinder_shape)

#define DECLARE(number, kind) extern const ShapeKind kind;
#define ENTRY(number, kind) [number] = &(kind),

BUILT_IN_SHAPES(DECLARE)

const ShapeKind *shape_kinds[MAX_SHAPES] = {BUILT_IN_SHAPES(ENTRY)};

static ShapeKind registered[RELCP_FIRST_NAMED_SHAPE - RELCP_FIRST_REGISTERED_SHAPE];

/* Inertia goes with the fifth power of a size, and has to stay a normal floating-point number. */
static const double least_size = 1e-40, most_size = 1e40;

int ShapeFind(const char *name)
{
  /* Each range is filled from its start. */
  static const ReLCPShape ranges[] = {RELCP_FIRST_REGISTERED_SHAPE, RELCP_SPHERE, RELCP_FIRST_NAMED_SHAPE};

  for (int r = 0; r < 3; r++)
    for (ReLCPShape shape = ranges[r]; ShapeKindOf(shape); shape++) {
      const ShapeKind *kind = shape_kinds[shape];

      if (!strcasecmp(name, kind->name) || (kind->alias && !strcasecmp(name, kind->alias))) return (int)shape;
    }
  return -1;
}

bool ShapeNameIsValid(const char *name)
{
  return name[0] && strlen(name) < SHAPE_NAME_SIZE && !name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_")];
}

int ShapeAdd(const char *name, ReLCPSupportFn *support, void *context)
{
  for (int shape = RELCP_FIRST_REGISTERED_SHAPE; shape <= RELCP_LAST_REGISTERED_SHAPE; shape++) {
    ShapeKind *kind = &registered[shape - RELCP_FIRST_REGISTERED_SHAPE];

    if (shape_kinds[shape]) continue;
    *kind = (ShapeKind){.size_names = {"a", "b", "c"},
                        .default_size = {0.5, 0.5, 0.5},
                        .ops = &hull_ops,
                        .support = support,
                        .context = context,
                        .mass_properties = HullMassProperties};
    snprintf(kind->name, SHAPE_NAME_SIZE, "%s", name);
    shape_kinds[shape] = kind;
    return shape;
  }
  return -1;
}

bool ShapeSetContextDestroy(ReLCPShape shape, ShapeDestroyFn *destroy)
{
  if (!ShapeIsRegistered(shape)) return false;
  registered[shape - RELCP_FIRST_REGISTERED_SHAPE].destroy_context = destroy;
  return true;
}

void ShapesForget(void)
{
  for (int shape = RELCP_FIRST_REGISTERED_SHAPE; shape <= RELCP_LAST_REGISTERED_SHAPE; shape++)
    shape_kinds[shape] = NULL;
  HullsForget();
}

void ShapesList(const char *names[MAX_SHAPES + 2])
{
  for (int shape = 0; shape < MAX_SHAPES; shape++) {
    if (!shape_kinds[shape]) continue;
    *names++ = shape_kinds[shape]->name;
    if (shape_kinds[shape]->alias) *names++ = shape_kinds[shape]->alias;
  }
  *names = NULL;
}

void ShapesRegistered(StoredShapes *stored)
{
  char *names = stored->registered;

  *names = '\0';
  for (int shape = RELCP_FIRST_REGISTERED_SHAPE; ShapeIsRegistered(shape); shape++)
    names += snprintf(names, SHAPE_NAME_SIZE + 1, "%s%s", shape > RELCP_FIRST_REGISTERED_SHAPE ? "," : "",
                      shape_kinds[shape]->name);
}

bool ShapeRenumber(const StoredShapes *stored, ReLCPShape *shape, char why[WHY_SIZE])
{
  const char *names = stored->registered;
  char        name[SHAPE_NAME_SIZE];

  if (*shape < RELCP_FIRST_REGISTERED_SHAPE) return true;
  if (ShapeIsNamed(*shape)) {
    const int number = (unsigned)*shape < MAX_SHAPES ? stored->named.of[*shape - RELCP_FIRST_NAMED_SHAPE] : 0;

    if (number) *shape = (ReLCPShape)number;
    else snprintf(why, WHY_SIZE, "shape: the file does not define the shape %d", (int)*shape);
    return number;
  }
  for (unsigned k = RELCP_FIRST_REGISTERED_SHAPE; k < (unsigned)*shape && *names; k++)
    names += strcspn(names, ","), names += *names == ',';
  snprintf(name, sizeof(name), "%.*s", (int)strcspn(names, ","), names);
  const ReLCPShape found = (ReLCPShape)ShapeFind(name);

  if (ShapeIsRegistered(found)) *shape = found;
  else
    snprintf(why, WHY_SIZE, "shape: '%s' is the shape of an application, and this program has not registered it", name);
  return ShapeIsRegistered(found);
}

void ShapeScale(ReLCPShape shape, double factor, double size[3], double parameters[2])
{
  Scale(factor, size, size);
  if (ShapeOpsOf(shape)->rounding) parameters[0] *= factor;
}

int ShapeFindBadSize(ReLCPShape shape, const double size[3], const char **why)
{
  const ShapeKind *kind = shape_kinds[shape];

  for (int k = 0; k < 3 && kind->size_names[k]; k++) {
    *why = size[k] > 0 ? "is outside the supported range, 1e-40 to 1e40" : "is not positive";
    if (!(size[k] >= least_size && size[k] <= most_size)) return k;
  }
  return kind->ops->check ? kind->ops->check(size, why) : -1;
}

bool ShapeCheck(ReLCPShape shape, const double size[3], const double parameters[2], char why[WHY_SIZE])
{
  const char *fault;
  Hull        hull;

  if (!ShapeKindOf(shape)) {
    snprintf(why, WHY_SIZE, "%d is not a shape", (int)shape);
    return false;
  }
  const int bad = ShapeFindBadSize(shape, size, &fault);

  if (bad < 0 && ShapeOpsOf(shape)->check_parameters) {
    const Solid solid = SolidMake(shape, size, parameters);

    return ShapeOpsOf(shape)->check_parameters(&solid, why);
  }
  if (bad < 0) return !shape_kinds[shape]->support || HullFind(shape, parameters, &hull, why);
  snprintf(why, WHY_SIZE, "%s: %.7g %s", shape_kinds[shape]->size_names[bad], size[bad], fault);
  return false;
}
