/* The columns with which a row of a small table gives a shape, as the body table does. */
#ifndef RELCP_IO_FORMATS_SHAPE_CELLS_H
#define RELCP_IO_FORMATS_SHAPE_CELLS_H

#include "io/formats/reader.h"

#define SHAPE_CELL_NAMES "radius", "length", "a", "b", "c", "major_radius", "shape_1", "shape_2"

enum { SIZE_CELLS = 6, SHAPE_CELLS = SIZE_CELLS + 2 };

/* Sets the sizes and the parameters of a body that has its shape, and checks them. */
bool ShapeCellsRead(Reader *reader, const char *const text[SHAPE_CELLS], ReLCPBody *body);

#endif
