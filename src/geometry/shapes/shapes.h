/* The registry of shapes: their names, their sizes and the checks of both. Plain C. */
#ifndef RELCP_GEOMETRY_SHAPES_SHAPES_H
#define RELCP_GEOMETRY_SHAPES_SHAPES_H

#include <relcp/shape.h>
#include <stdbool.h>
#include <stddef.h>

enum { MAX_SHAPES = RELCP_LAST_NAMED_SHAPE + 1, SHAPE_NAME_SIZE = 32, WHY_SIZE = 256 };

typedef struct ShapeOps  ShapeOps; /* solid.h */
typedef struct Hull      Hull;     /* hull.h */
typedef struct ShapeKind ShapeKind;

/* Holds a pointer to a function of any type. Cast it back to call it. */
typedef void ShapeDestroyFn(void);

struct ShapeKind {
  char            name[SHAPE_NAME_SIZE];
  const char     *alias;                                  /* a second name that is accepted in input, or NULL */
  const char     *size_names[3];                          /* the table column of each size; NULL where unused */
  double          default_size[3], default_parameters[2]; /* of generated bodies */
  const ShapeOps *ops;

  /* For hulls only. mass_properties() returns false, and says why, if the parameters make no shape. */
  ReLCPSupportFn *support;
  void           *context;
  ShapeDestroyFn *destroy_context; /* may be NULL; whoever set it calls it, before ShapesForget() */
  bool (*mass_properties)(const ShapeKind *kind, const double parameters[2], Hull *hull, char why[WHY_SIZE]);
};

/* Indexed by ReLCPShape, with NULL for the numbers that are not in use. Only shapes.c and named/definition.c write to
 * it. */
extern const ShapeKind *shape_kinds[MAX_SHAPES];

/* Returns NULL if there is no such shape. */
static inline const ShapeKind *ShapeKindOf(ReLCPShape shape)
{
  return (unsigned)shape < MAX_SHAPES ? shape_kinds[shape] : NULL;
}

static inline bool ShapeIsNamed(ReLCPShape shape)
{
  return shape >= RELCP_FIRST_NAMED_SHAPE;
}

static inline bool ShapeIsRegistered(ReLCPShape shape)
{
  return shape >= RELCP_FIRST_REGISTERED_SHAPE && shape <= RELCP_LAST_REGISTERED_SHAPE && shape_kinds[shape];
}

/* Returns -1 if there is no such shape. A name may have any letter case. An application's shape wins over a built-in
   one, which may be of a later release than the application. */
int  ShapeFind(const char *name);
bool ShapeNameIsValid(const char *name); /* for a new shape */

/* Registers an application's shape. Returns its number, or -1 if there is no room. */
int ShapeAdd(const char *name, ReLCPSupportFn *support, void *context);

/* Stores a destructor for the context. Returns false unless the shape came from ShapeAdd(). */
bool ShapeSetContextDestroy(ReLCPShape shape, ShapeDestroyFn *destroy);

/* The first removes the registered shapes and calls the second, which empties the cache of mass properties. */
void ShapesForget(void);
void HullsForget(void);

/* Lists the names that ShapeFind() knows, with NULL at the end. */
void ShapesList(const char *names[MAX_SHAPES + 2]);

/* The number of a registered or a named shape depends on the order in which they came. So a file stores the names of
   the first, joined by commas, and the definitions of the second. */
typedef struct {
  short of[MAX_SHAPES - RELCP_FIRST_NAMED_SHAPE]; /* this program's number for each of the file's, or 0 */
} NamedNumbers;

typedef struct {
  char         registered[(RELCP_LAST_REGISTERED_SHAPE + 1) * SHAPE_NAME_SIZE];
  NamedNumbers named;
} StoredShapes;

/* The first makes that list. The second turns a number of the file into this program's. */
void ShapesRegistered(StoredShapes *stored);
bool ShapeRenumber(const StoredShapes *stored, ReLCPShape *shape, char why[WHY_SIZE]);

/* Multiplies the lengths among a shape's sizes and parameters. */
void ShapeScale(ReLCPShape shape, double factor, double size[3], double parameters[2]);

/* Returns the index of a size that is not allowed and says why, or -1. The shape must exist. */
int ShapeFindBadSize(ReLCPShape shape, const double size[3], const char **why);

/* Returns false, and says what is wrong with which column, unless the arguments describe a valid body. */
bool ShapeCheck(ReLCPShape shape, const double size[3], const double parameters[2], char why[WHY_SIZE]);

#endif
