/* Finds a body's shape and sizes in a row, by the conventions of the columns that it has. */
#include "io/formats/body_row.h"

/* Returns whether the exponents make a superellipsoid of a body whose shape is not named. */
static bool ReadExponents(const Row *row, double parameters[2])
{
  const double *roundness = row->values + ROLE_ROUNDNESS, *blockiness = row->values + ROLE_BLOCKINESS;

  for (int k = 0; k < 2; k++) parameters[k] = row->values[ROLE_PARAMETERS + k];
  if (ColumnOf(row->file, ROLE_PARAMETERS))
    return parameters[0] != 0 && ColumnOf(row->file, ROLE_PARAMETERS)->meaning.claim == CLAIM_MAPPED;
  if (roundness[0] > 0 && roundness[1] > 0) parameters[0] = 2 / roundness[0], parameters[1] = 2 / roundness[1];
  else if (blockiness[0] != 2 || blockiness[1] != 2) parameters[0] = blockiness[1], parameters[1] = blockiness[0];
  return parameters[0] != 0 || parameters[1] != 0;
}

/* The role that gives a sphere's radius. Outside tables, 0 is how a point particle is written. */
static int RadiusRole(const Row *row)
{
  if (row->values[ROLE_RADIUS] != 0 || (row->text[ROLE_RADIUS] && row->file->context & IN_TABLE)) return ROLE_RADIUS;
  if (row->values[ROLE_DIAMETER] != 0 || (row->text[ROLE_DIAMETER] && row->file->context & IN_TABLE))
    return ROLE_DIAMETER;
  return ROLE_NONE;
}

static double RadiusOr(const Row *row, double otherwise)
{
  const int role = RadiusRole(row);

  return role == ROLE_NONE ? otherwise : row->values[role] / (role == ROLE_DIAMETER ? 2 : 1);
}

/* The reverse of ParticleAxes(). */
static void SizeFromAxes(const Reader *reader, const Row *row, int shape, bool has_exponents, ReLCPBody *body)
{
  const double *axes = row->values + ROLE_AXES;

  if (shape < 0)
    shape = reader->settings.style == STYLE_CAPSULE || axes[1] == 0 ? RELCP_SPHEROCYLINDER
            : has_exponents                                         ? RELCP_SUPERELLIPSOID
                                                                    : RELCP_ELLIPSOID;
  body->shape = (ReLCPShape)shape;
  Copy(axes, body->size);
  if (shape == RELCP_CYLINDER) Copy((double[3]){axes[0], axes[2]}, body->size);
  if (shape == RELCP_SPHERE || ShapeIsNamed(body->shape)) Copy((double[3]){RadiusOr(row, axes[0])}, body->size);
  if (shape == RELCP_SPHEROCYLINDER) Copy((double[3]){axes[0], axes[2] + 2 * axes[0]}, body->size);
  if (shape == RELCP_TORUS) Copy((double[3]){axes[2], axes[0] - axes[2]}, body->size);
}

/* From the sizes of the body table. */
static bool SizeFromNames(Reader *reader, const Row *row, int shape, bool has_exponents, ReLCPBody *body)
{
  const bool  table = row->file->context & IN_TABLE;
  const bool  axes = table ? RowHasAny(row, ROLE_SEMI_AXES, 3) : Norm(row->values + ROLE_SEMI_AXES) > 0;
  const bool  length = row->text[ROLE_LENGTH], ring = row->text[ROLE_MAJOR_RADIUS];
  const char *why;

  if (shape < 0 &&
      (axes + length + ring > 1 || (RowHasTableColumn(row, ROLE_RADIUS) && RowHasTableColumn(row, ROLE_SEMI_AXES))))
    return ReaderFail(reader, "shape: it is missing, and the sizes do not tell which it is");
  body->shape = shape >= 0 ? (ReLCPShape)shape
                : axes     ? (has_exponents ? RELCP_SUPERELLIPSOID : RELCP_ELLIPSOID)
                : length   ? RELCP_SPHEROCYLINDER
                : ring     ? RELCP_TORUS
                           : RELCP_SPHERE;
  if (!ShapeKindOf(body->shape)) return true;
  const double radius = ShapeIsNamed(body->shape) ? ShapeKindOf(body->shape)->default_size[0] : reader->settings.radius;

  for (int k = 0; k < COLUMN_VELOCITY - COLUMN_RADIUS; k++) {
    double *member = ColumnMember(body, COLUMN_RADIUS + k);

    if (member) *member = k ? row->values[ROLE_RADIUS + k] : RadiusOr(row, radius);
  }
  const int bad = ShapeFindBadSize(body->shape, body->size, &why);

  for (int k = 0; bad >= 0 && k < COLUMN_VELOCITY - COLUMN_RADIUS; k++) {
    const int role = k ? ROLE_RADIUS + k : RadiusRole(row);

    if (ColumnMember(body, COLUMN_RADIUS + k) != &body->size[bad]) continue;
    if (role != ROLE_NONE && row->text[role])
      return ReaderFail(reader, "%s: %.60s %s", RowName(row, role), row->text[role], why);
    if (body->size[bad] != 0) break;
    if (!k && !table) return RefuseWithoutSize(reader);
    return ReaderFail(reader, "%s: it is missing, and every %s needs one%s", column_names[COLUMN_RADIUS + k],
                      ShapeKindOf(body->shape)->name, k ? "" : "; -relcp_bodies_radius gives one to all that lack it");
  }
  return true;
}

bool RowReadSize(Reader *reader, const Row *row, int shape, ReLCPBody *body)
{
  const Columns *file = row->file;
  const bool     has_exponents = ReadExponents(row, body->shape_parameters);
  char           why[WHY_SIZE];

  if (has_exponents && ColumnOf(file, ROLE_BLOCKINESS) && !ColumnOf(file, ROLE_AXES) && !ColumnOf(file, ROLE_SEMI_AXES))
    return RowRefuseColumn(reader, row, ROLE_BLOCKINESS, "a superellipsoid needs three sizes, and no column has them");
  if (row->text[ROLE_SIZE]) body->shape = (ReLCPShape)shape, Copy(row->values + ROLE_SIZE, body->size);
  else if (Norm(row->values + ROLE_AXES) > 0 && !row->text[ROLE_LENGTH] && !row->text[ROLE_MAJOR_RADIUS])
    SizeFromAxes(reader, row, shape, has_exponents, body);
  else if (!SizeFromNames(reader, row, shape, has_exponents, body)) return false;
  if (body->shape != RELCP_SUPERELLIPSOID && ColumnOf(file, ROLE_BLOCKINESS))
    body->shape_parameters[0] = body->shape_parameters[1] = 0;
  else if (row->text[ROLE_BLOCKINESS] && !has_exponents) body->shape_parameters[0] = body->shape_parameters[1] = 2;
  return ShapeCheck(body->shape, body->size, body->shape_parameters, why) || ReaderFail(reader, "%s", why);
}
