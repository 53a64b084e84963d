/* The table of shapes. */
#include <relcp/private/shapes.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

static ShapeKind kinds[MOST_SHAPES] = {
    [RELCP_SPHERE] = {.name = "sphere", .size_names = {"radius"}},
    [RELCP_SPHEROCYLINDER] = {.name = "spherocylinder", .size_names = {"radius", "length"}},
    [RELCP_ELLIPSOID] = {.name = "ellipsoid", .size_names = {"a", "b", "c"}},
    [RELCP_TORUS] = {.name = "torus", .size_names = {"radius", "major_radius"}},
    [RELCP_SUPERELLIPSOID] = {"superellipsoid", {"a", "b", "c"}, SuperellipsoidSupport, NULL, SuperellipsoidMeasure}};

static const char rod_alias[] = "capsule";

const ShapeKind *ShapeKindOf(ReLCPShape shape)
{
  return (unsigned)shape < MOST_SHAPES && kinds[shape].name[0] ? &kinds[shape] : NULL;
}

int ShapeFind(const char *name)
{
  for (int shape = 0; shape < MOST_SHAPES; shape++)
    if (kinds[shape].name[0] && !strcasecmp(name, kinds[shape].name)) return shape;
  return strcasecmp(name, rod_alias) ? -1 : RELCP_SPHEROCYLINDER;
}

int ShapeAdd(const char *name, ReLCPSupportFn *support, void *context)
{
  for (int shape = RELCP_FIRST_REGISTERED_SHAPE; shape < MOST_SHAPES; shape++) {
    if (kinds[shape].name[0]) continue;
    kinds[shape] = (ShapeKind){"", {"a", "b", "c"}, support, context, HullSurvey};
    snprintf(kinds[shape].name, SHAPE_NAME_SIZE, "%s", name);
    return shape;
  }
  return -1;
}

void ShapesForget(void)
{
  for (int shape = RELCP_FIRST_REGISTERED_SHAPE; shape < MOST_SHAPES; shape++) kinds[shape].name[0] = '\0';
  HullsForget();
}

void ShapesList(const char *names[MOST_SHAPES + 2])
{
  for (int shape = 0; shape < MOST_SHAPES; shape++) {
    if (kinds[shape].name[0]) *names++ = kinds[shape].name;
    if (shape == RELCP_SPHEROCYLINDER) *names++ = rod_alias;
  }
  *names = NULL;
}

void ShapesRegistered(char names[MOST_SHAPES * SHAPE_NAME_SIZE])
{
  *names = '\0';
  for (int shape = RELCP_FIRST_REGISTERED_SHAPE; ShapeKindOf(shape); shape++)
    names += snprintf(names, SHAPE_NAME_SIZE + 1, "%s%s", shape > RELCP_FIRST_REGISTERED_SHAPE ? "," : "",
                      kinds[shape].name);
}

bool ShapeRenumber(const char *names, ReLCPShape *shape, char why[WHY_SIZE])
{
  char name[SHAPE_NAME_SIZE];

  if (*shape < RELCP_FIRST_REGISTERED_SHAPE) return true;
  for (unsigned k = RELCP_FIRST_REGISTERED_SHAPE; k < (unsigned)*shape && *names; k++)
    names += strcspn(names, ","), names += *names == ',';
  snprintf(name, sizeof(name), "%.*s", (int)strcspn(names, ","), names);
  if (ShapeFind(name) >= 0) *shape = (ReLCPShape)ShapeFind(name);
  else
    snprintf(why, WHY_SIZE, "shape: '%s' is the shape of an application, and this program has not registered it", name);
  return ShapeFind(name) >= 0;
}

int ShapeFindBadSize(ReLCPShape shape, const double size[3], const char **why)
{
  for (int k = 0; k < 3 && kinds[shape].size_names[k]; k++) {
    /* Inertia goes with the fifth power of a size, and has to stay a normal number. */
    *why = size[k] > 0 ? "is outside the supported range, 1e-40 to 1e40" : "is not positive";
    if (!(size[k] >= 1e-40 && size[k] <= 1e40)) return k;
  }
  *why = "is below the radius of the tube";
  if (shape == RELCP_TORUS && size[1] < size[0]) return 1;
  *why = "is below the diameter (the length runs from tip to tip)";
  return shape == RELCP_SPHEROCYLINDER && size[1] < 2 * size[0] ? 1 : -1;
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

  if (bad < 0) return !kinds[shape].support || HullFind(shape, parameters, &hull, why);
  snprintf(why, WHY_SIZE, "%s: %.7g %s", kinds[shape].size_names[bad], size[bad], fault);
  return false;
}
