/* Reads a shape's sizes and parameters from their cells. */
#include "io/formats/shape_cells.h"

bool ShapeCellsRead(Reader *reader, const char *const text[SHAPE_CELLS], ReLCPBody *body)
{
  static const char *const names[SHAPE_CELLS] = {SHAPE_CELL_NAMES};
  const ShapeKind         *kind = shape_kinds[body->shape];
  char                     why[WHY_SIZE];

  if (ShapeIsNamed(body->shape)) Copy(kind->default_size, body->size);
  for (int c = 0; c < SHAPE_CELLS; c++) {
    double *member = ColumnMember(body, c < SIZE_CELLS ? COLUMN_RADIUS + c : COLUMN_PARAMETERS + c - SIZE_CELLS);

    if (text[c] && !member)
      return ReaderFail(reader, "%s: it is %.60s, but a %s has none", names[c], text[c], kind->name);
    if (text[c] && !ReaderReal(reader, names[c], text[c], member)) return false;
    if (!text[c] && member && c < SIZE_CELLS && *member == 0)
      return ReaderFail(reader, "%s: it is missing, and every %s needs one", names[c], kind->name);
  }
  return ShapeCheck(body->shape, body->size, body->shape_parameters, why) || ReaderFail(reader, "%s", why);
}
