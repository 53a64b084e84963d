/* Defines polyhedra and compounds from their rows. */
#include "geometry/named/definition.h"
#include "geometry/named/mass_properties.h"
#include <stdio.h>
#include <stdlib.h>

static void Free(NamedShape *shape)
{
  if (!shape) return;
  PolyhedronFree(&shape->polyhedron);
  free(shape->parts), free(shape->rows), free(shape);
}

static void MoveVertices(Polyhedron *p, const double origin[3])
{
  for (int v = 0; v < p->vertex_count; v++) AddScaled(p->vertices[v], -1, origin, p->vertices[v]);
}

/* The integrals are taken about a vertex, and those of a compound about a part, since the origin may be far away. */
static bool MakePolyhedron(NamedShape *shape, char why[WHY_SIZE])
{
  Polyhedron *p = &shape->polyhedron;
  double      centroid[3];

  if (!PolyhedronOfPoints(shape->row_count, shape->rows, p, why)) return false;
  p->rounding = shape->rows[0].parameters[0];
  snprintf(why, WHY_SIZE, "its rounding cannot be %.7g", p->rounding);
  if (!(p->rounding >= 0)) return false;
  Copy(p->vertices[0], shape->centroid);
  MoveVertices(p, shape->centroid);
  const Integrals integrals = PolyhedronIntegrals(p);

  IntegralsDescribe(&integrals, shape, centroid);
  MoveVertices(p, centroid);
  AddScaled(shape->centroid, 1, centroid, shape->centroid);
  for (int v = 0; v < p->vertex_count; v++) shape->outer = Max(shape->outer, Norm(p->vertices[v]) + p->rounding);
  for (const PolyhedronFace *face = p->faces; face < p->faces + p->face_count; face++)
    shape->inner = Min(shape->inner, Dot(face->normal, p->vertices[p->corners[face->first]]) + p->rounding);
  return true;
}

/* A polyhedron's row places the origin of its vertices, so the pieces of a decomposed body need no places at all. */
static bool MakePart(const ShapeRow *row, Solid *part, char why[WHY_SIZE])
{
  const int shape = ShapeFind(row->part);
  double    axes[3][3], offset[3];

  snprintf(why, WHY_SIZE, "its part '%s' is %s", row->part, shape < 0 ? "no known shape" : "not convex");
  if (shape < 0 || !ShapeIsConvex((ReLCPShape)shape) || !ShapeCheck((ReLCPShape)shape, row->size, row->parameters, why))
    return false;
  *part = SolidMake((ReLCPShape)shape, row->size, row->parameters);
  Copy(row->x, part->x);
  memcpy(part->q, row->q, sizeof(part->q));
  QuatNormalize(part->q);
  SolidPrepare(part);
  if (ShapeIsNamed(part->shape)) {
    QuatAxes(part->q, axes);
    OutOfFrame(axes, NamedShapeOf(part->shape)->centroid, offset);
    AddScaled(part->x, NamedScale(part), offset, part->x);
  }
  snprintf(why, WHY_SIZE, "the place or the orientation of its part '%s' is not valid", row->part);
  return isfinite(Norm(part->x) + Norm(part->q + 1) + part->q[0]);
}

static bool MakeCompound(NamedShape *shape, char why[WHY_SIZE])
{
  const int count = shape->row_count;
  double    centroid[3];

  snprintf(why, WHY_SIZE, "it has %d parts, but at most %d are allowed", count, MAX_PARTS);
  if (count > MAX_PARTS || !(shape->parts = calloc((size_t)count, sizeof(Solid)))) return false;
  Solid *parts = shape->parts;

  for (int k = 0; k < count; k++)
    if (!MakePart(&shape->rows[k], &parts[k], why)) return false;
  shape->part_count = count;
  Copy(parts[0].x, shape->centroid);
  for (int k = 0; k < count; k++) AddScaled(parts[k].x, -1, shape->centroid, parts[k].x);
  const Integrals integrals = CompoundIntegrals(count, parts);

  IntegralsDescribe(&integrals, shape, centroid);
  AddScaled(shape->centroid, 1, centroid, shape->centroid);
  for (Solid *part = parts; part < parts + count; part++) {
    AddScaled(part->x, -1, centroid, part->x);
    shape->inner = Min(shape->inner, SolidInnerRadius(part));
    shape->outer = Max(shape->outer, Norm(part->x) + SolidOuterRadius(part));
  }
  return true;
}

static bool HasRows(const NamedShape *shape, int count, const ShapeRow rows[])
{
  bool same = shape->row_count == count;

  for (int r = 0; same && r < count; r++) {
    const ShapeRow *a = &shape->rows[r], *b = &rows[r];

    same = !strcmp(a->part, b->part);
    for (int k = 0; k < 4; k++)
      same = same && a->x[k % 3] == b->x[k % 3] && a->q[k] == b->q[k] && a->size[k % 3] == b->size[k % 3] &&
             a->parameters[k % 2] == b->parameters[k % 2];
  }
  return same;
}

static bool Make(NamedShape *shape, int count, const ShapeRow rows[], char why[WHY_SIZE])
{
  const bool  compound = rows[0].part[0];
  const char *fault;

  *shape = (NamedShape){.kind = {.size_names = {"radius"}, .ops = compound ? &compound_ops : &polyhedron_ops},
                        .inner = INFINITY,
                        .row_count = count,
                        .rows = calloc((size_t)count, sizeof(ShapeRow))};
  if (!shape->rows) return false;
  memcpy(shape->kind.name, rows[0].name, SHAPE_NAME_SIZE);
  memcpy(shape->rows, rows, (size_t)count * sizeof(ShapeRow));
  if (!(compound ? MakeCompound : MakePolyhedron)(shape, why)) return false;
  const double spread = shape->moments[0] + shape->moments[1] + shape->moments[2];

  snprintf(why, WHY_SIZE, "its size is outside the supported range, 1e-40 to 1e40");
  return ShapeFindBadSize(RELCP_ELLIPSOID, (double[3]){shape->kind.default_size[0], shape->outer, sqrt(spread)},
                          &fault) < 0;
}

int NamedShapeDefine(int count, const ShapeRow rows[], char why[WHY_SIZE])
{
  int number = ShapeFind(rows[0].name);

  if (!ShapeNameIsValid(rows[0].name)) {
    snprintf(why, WHY_SIZE, "a name has 1 to %d small letters, digits and underscores", SHAPE_NAME_SIZE - 1);
    return -1;
  }
  if (number >= 0) {
    snprintf(why, WHY_SIZE, "another shape has that name");
    return ShapeIsNamed((ReLCPShape)number) && HasRows(NamedShapeOf((ReLCPShape)number), count, rows) ? number : -1;
  }
  for (number = RELCP_FIRST_NAMED_SHAPE; ShapeKindOf((ReLCPShape)number);) number++;
  NamedShape *shape = number < MAX_SHAPES ? malloc(sizeof(*shape)) : NULL;

  snprintf(why, WHY_SIZE, "there is no room for it after %d named shapes", number - RELCP_FIRST_NAMED_SHAPE);
  if (!shape || !Make(shape, count, rows, why)) {
    Free(shape);
    return -1;
  }
  for (int r = 0; r < count; r++) shape->rows[r].number = number;
  shape_kinds[number] = &shape->kind;
  return number;
}

bool NamedShapesDefine(const ShapeRows *rows, NamedNumbers *numbers, char why[WHY_SIZE])
{
  char fault[WHY_SIZE];

  /* The rows may come from a damaged file. */
  ListForEach(row, rows) row->name[SHAPE_NAME_SIZE - 1] = row->part[SHAPE_NAME_SIZE - 1] = '\0';
  for (int first = 0, end = 0; first < rows->count; first = end) {
    const ShapeRow *row = &rows->items[first];

    while (end < rows->count && !strcmp(rows->items[end].name, row->name)) end++;
    const int number = NamedShapeDefine(end - first, row, fault);

    if (number < 0) {
      snprintf(why, WHY_SIZE, "the shape '%s': %.200s", row->name, fault);
      return false;
    }
    if (numbers && row->number >= RELCP_FIRST_NAMED_SHAPE && row->number < MAX_SHAPES)
      numbers->of[row->number - RELCP_FIRST_NAMED_SHAPE] = (short)number;
  }
  return true;
}

void NamedShapesList(ShapeRows *rows)
{
  for (ReLCPShape shape = RELCP_FIRST_NAMED_SHAPE; ShapeKindOf(shape); shape++)
    for (int r = 0; r < NamedShapeOf(shape)->row_count; r++) ListPush(rows, &NamedShapeOf(shape)->rows[r]);
}

void NamedShapesForget(void)
{
  for (ReLCPShape shape = RELCP_FIRST_NAMED_SHAPE; ShapeKindOf(shape); shape++) {
    Free((NamedShape *)NamedShapeOf(shape));
    shape_kinds[shape] = NULL;
  }
}
