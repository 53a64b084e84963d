/* The columns of the body table, and the members of a body that they hold. */
#include "io/formats/tables.h"

const char *const column_names[KNOWN_COLUMNS] = {
    "id",     "shape",        "x",       "y",      "z",  "qw", "qx", "qy", "qz", "radius", "length", "a",    "b",
    "c",      "major_radius", "vx",      "vy",     "vz", "wx", "wy", "wz", "fx", "fy",     "fz",     "mass", "fixed",
    "parent", "material",     "shape_1", "shape_2"};

double *ColumnMember(ReLCPBody *body, int column)
{
  const ShapeKind *kind = ShapeKindOf(body->shape);

  if (column >= COLUMN_PARAMETERS) return &body->shape_parameters[column - COLUMN_PARAMETERS];
  if (column < COLUMN_POSITION || column > COLUMN_MASS) return NULL;
  if (column < COLUMN_ORIENTATION) return &body->position[column - COLUMN_POSITION];
  if (column < COLUMN_RADIUS) return &body->orientation[column - COLUMN_ORIENTATION];
  if (column < COLUMN_VELOCITY) {
    for (int k = 0; k < 3 && kind && kind->size_names[k]; k++)
      if (!strcmp(kind->size_names[k], column_names[column])) return &body->size[k];
    return NULL;
  }
  if (column < COLUMN_ANGULAR_VELOCITY) return &body->velocity[column - COLUMN_VELOCITY];
  if (column < COLUMN_FORCE) return &body->angular_velocity[column - COLUMN_ANGULAR_VELOCITY];
  return column < COLUMN_MASS ? &body->force[column - COLUMN_FORCE] : &body->mass;
}
