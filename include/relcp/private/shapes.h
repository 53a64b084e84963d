/* The kinds of shape, and the measures of hulls. A hull is a shape that is known by its support function. Plain C. */
#ifndef RELCP_SHAPES_H
#define RELCP_SHAPES_H

#include <relcp/shape.h>
#include <stdbool.h>

enum { MOST_SHAPES = RELCP_LAST_REGISTERED_SHAPE + 1, SHAPE_NAME_SIZE = 32 };

/* Of a hull with sizes of 1. */
typedef struct {
  double volume, squares[3]; /* the means of x^2, y^2 and z^2 within it */
  double inner, outer;       /* radii; the second is an upper bound */
  double extent[3];          /* from the centre, in either direction */
} Hull;

enum { WHY_SIZE = 256 };

typedef struct ShapeKind ShapeKind;
struct ShapeKind {
  char        name[SHAPE_NAME_SIZE];
  const char *size_names[3]; /* the table column of each size; NULL where unused */

  /* Of hulls alone. The measure returns false, and says why, if the parameters make no shape. */
  ReLCPSupportFn *support;
  void           *context;
  bool (*measure)(const ShapeKind *kind, const double parameters[2], Hull *hull, char why[WHY_SIZE]);
};

/* These return NULL, and -1, if there is no such shape. A name may have any letter case. */
const ShapeKind *ShapeKindOf(ReLCPShape shape);
int              ShapeFind(const char *name);

/* Returns its number, or -1 if there is no room. */
int  ShapeAdd(const char *name, ReLCPSupportFn *support, void *context);
void ShapesForget(void);

/* Lists the names that ShapeFind() knows, with NULL at the end. */
void ShapesList(const char *names[MOST_SHAPES + 2]);

/* The names of the registered shapes, with commas between them; and the number that a shape of such a list has now. */
void ShapesRegistered(char names[MOST_SHAPES * SHAPE_NAME_SIZE]);
bool ShapeRenumber(const char *names, ReLCPShape *shape, char why[WHY_SIZE]);

/* Returns the index of a size that is not allowed and says why, or -1. */
int ShapeFindBadSize(ReLCPShape shape, const double size[3], const char **why);

/* Returns false, and says what is wrong with which column, unless the three make a body. */
bool ShapeCheck(ReLCPShape shape, const double size[3], const double parameters[2], char why[WHY_SIZE]);

/* Measures each hull once. Threads may ask only for one that has been asked for before. */
bool HullFind(ReLCPShape shape, const double parameters[2], Hull *hull, char why[WHY_SIZE]);
void HullsForget(void);

/* From the support function alone, and in closed form. */
bool HullSurvey(const ShapeKind *kind, const double parameters[2], Hull *hull, char why[WHY_SIZE]);
bool SuperellipsoidMeasure(const ShapeKind *kind, const double parameters[2], Hull *hull, char why[WHY_SIZE]);

ReLCPSupportFn SuperellipsoidSupport;

#endif
