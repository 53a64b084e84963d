/* Makes named shapes from their rows, and adds them to the registry. Plain C. */
#ifndef RELCP_GEOMETRY_NAMED_DEFINITION_H
#define RELCP_GEOMETRY_NAMED_DEFINITION_H

#include "geometry/shapes/named.h"
#include "sys/list.h"

typedef ListOf(ShapeRow) ShapeRows;

/* Defines a shape from rows that all have its name. Returns its number; or -1, and says why. Defining a shape again in
   the same way only returns its number. */
int NamedShapeDefine(int count, const ShapeRow rows[], char why[WHY_SIZE]);

/* The same for any number of shapes, each with its rows in sequence. `numbers` is optional, and gets each shape's
   number in the place of the one that its rows have. */
bool NamedShapesDefine(const ShapeRows *rows, NamedNumbers *numbers, char why[WHY_SIZE]);

/* Appends the rows of all named shapes. */
void NamedShapesList(ShapeRows *rows);
void NamedShapesForget(void);

/* The convex hull of the rows' points. Returns false, and says why, if they span no volume. Free it in either case. */
bool PolyhedronOfPoints(int count, const ShapeRow rows[], Polyhedron *polyhedron, char why[WHY_SIZE]);
void PolyhedronFree(Polyhedron *polyhedron);

#endif
