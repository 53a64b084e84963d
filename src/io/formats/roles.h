/* What the columns of a body table, an extended XYZ file or a dump mean, and how a row of them becomes a body. */
#ifndef RELCP_IO_FORMATS_ROLES_H
#define RELCP_IO_FORMATS_ROLES_H

#include "io/formats/reader.h"

typedef enum {
  ROLE_NONE = -1,
  ROLE_ID,
  ROLE_SPECIES, /* a word or a number */
  ROLE_SHAPE,
  ROLE_SHAPE_NUMBER,
  ROLE_MATERIAL,
  ROLE_PARENT,
  ROLE_FIXED,
  ROLE_MOBILE, /* one flag, or one for each axis */
  ROLE_IMAGE = ROLE_MOBILE + 3,
  ROLE_POSITION = ROLE_IMAGE + 3, /* from here on they are reals */
  ROLE_UNWRAPPED = ROLE_POSITION + 3,
  ROLE_SCALED = ROLE_UNWRAPPED + 3,
  ROLE_SCALED_UNWRAPPED = ROLE_SCALED + 3,
  ROLE_ORIENTATION = ROLE_SCALED_UNWRAPPED + 3, /* w first */
  ROLE_DIRECTION = ROLE_ORIENTATION + 4,        /* of the body z axis */
  ROLE_RADIUS = ROLE_DIRECTION + 3,             /* this and the next five are the body table's sizes, in its order */
  ROLE_LENGTH,
  ROLE_SEMI_AXES,
  ROLE_MAJOR_RADIUS = ROLE_SEMI_AXES + 3,
  ROLE_DIAMETER,
  ROLE_AXES,                            /* the three sizes that OVITO draws any shape from */
  ROLE_SIZE = ROLE_AXES + 3,            /* those of a ReLCPBody */
  ROLE_PARAMETERS = ROLE_SIZE + 3,      /* the first role that is not a size */
  ROLE_ROUNDNESS = ROLE_PARAMETERS + 2, /* OVITO's: 2 over each exponent */
  ROLE_BLOCKINESS = ROLE_ROUNDNESS + 2, /* LAMMPS's: the exponents, in the other order */
  ROLE_VELOCITY = ROLE_BLOCKINESS + 2,
  ROLE_MOMENTUM = ROLE_VELOCITY + 3,
  ROLE_SPIN = ROLE_MOMENTUM + 3,
  ROLE_ANGULAR_MOMENTUM = ROLE_SPIN + 3,
  ROLE_FORCE = ROLE_ANGULAR_MOMENTUM + 3,
  ROLE_MASS = ROLE_FORCE + 3,
  ROLE_DENSITY,
  ROLES
} Role;

/* What a name means depends on the format, and on which program the other names point to. */
enum {
  IN_TABLE = 1 << 0,
  IN_XYZ = 1 << 1,
  IN_DUMP = 1 << 2,
  IN_ANY = IN_TABLE | IN_XYZ | IN_DUMP,
  BY_PARAVIEW = 1 << 3,
  OF_TRAJECTORY = 1 << 4, /* ParaView's export of one of ours */
  BY_LAMMPS = 1 << 5,
  BY_LIGGGHTS = 1 << 6,
  WITH_AXES = 1 << 7
};

/* How a name's values are to be taken. */
enum {
  HALVED = 1 << 0,
  W_LAST = 1 << 1,
  ALSO_FIELD = 1 << 2,  /* it says more than a body holds, so it is a user field too */
  ASK_ORDER = 1 << 3,   /* programs disagree on the place of w */
  ASK_SIZE = 1 << 4,    /* or on whether these are semi-axes or diameters */
  UNSUPPORTED = 1 << 5, /* no body can be made from it */
  LETTERS = 1 << 6,     /* a vector whose columns may end in x, y, z and w */
  NO_TARGET = 1 << 7    /* a mapping cannot ask for this meaning */
};

/* Of two columns that give the same thing, that with the higher claim is used. */
typedef enum { CLAIM_NONE, CLAIM_FOREIGN, CLAIM_NATIVE, CLAIM_MAPPED } Claim;

typedef struct {
  int      role;
  unsigned flags;
  Claim    claim;
} Meaning;

typedef struct {
  char    name[MAX_NAME];     /* empty if the header leaves it so */
  char    target[MAX_NAME];   /* its name under the mapping, or empty */
  int     stem, index, width; /* a vector's column, like c_q[2]: the length of "c_q", 1 and 4. A scalar's width is 1. */
  bool    declared;           /* the file states the width */
  bool    literal;            /* we wrote it for a user field, so its name means nothing */
  bool    skipped;
  Meaning meaning;
  int     field; /* the index of its user field, or -1 */

  /* These tell at the end whether a user field's column was one of text. */
  PetscInt64      numbers, texts;
  bool            starts_with_text;
  FirstOccurrence first_text;
} FileColumn;

enum { MAX_SPECIES = 256 };

/* The state of a reader of such a file. */
typedef struct {
  unsigned   context;                 /* IN_TABLE, IN_XYZ or IN_DUMP, and what NamesSurvey() adds */
  bool       final_table;             /* ReLCP wrote it */
  PetscInt64 left;                    /* rows in the frame */
  int        count, column_of[ROLES]; /* the latter is -1 where the file lacks the role */
  FileColumn columns[MAX_COLUMNS];
  int        species_count;
  char       species[MAX_SPECIES][SHAPE_NAME_SIZE];
} Columns;

static inline const FileColumn *ColumnOf(const Columns *file, int role)
{
  return file->column_of[role] < 0 ? NULL : &file->columns[file->column_of[role]];
}

/* The first of the `count` roles from `role` on that has a column, or NULL. */
const FileColumn *ColumnOfAny(const Columns *file, int role, int count);

/* A format calls these in this order. The second returns NULL on an error. The third decides what each column means,
   and blames the line `header` for what it cannot decide. */
bool        ColumnsCreate(Reader *reader, unsigned format);
FileColumn *ColumnsAdd(Reader *reader, const char *name);
bool        ColumnsResolve(Reader *reader, PetscInt64 header);
bool        ColumnsReadRow(Reader *reader, char *const cells[], Record *record);
bool        ColumnsFinish(Reader *reader); /* finds the columns of text; returns false, for the end of the file */

/* names.c: the names that ReLCP and other programs give to columns. */
void    NamesSurvey(Columns *file);
Meaning NameMeaning(unsigned context, const FileColumn *column);
Meaning TargetMeaning(unsigned context, const char *target, int index, int width);
int     TargetWidth(const char *target);      /* 1 for a scalar's name, and 0 for a user field's */
int     NativeXyzWidth(const char *property); /* or 0 if it is not one of that format's own */
bool    NameIsKnown(const char *name);        /* in a table's header */

/* mapping.c: -relcp_bodies_columns. The last two look at a row of a table whose header is not yet known. */
bool MappingApply(Reader *reader);
bool MappingHasName(const char *mapping, const char *name);
bool MappingFitsData(const Reader *reader, int count, char *const cells[]);

/* advice.c: refusals that say which option would open the file. */
bool ColumnsCheck(Reader *reader);
bool RefuseWithoutSize(Reader *reader);

/* The option's text with entries added to what the user gave. */
const char *MappingWith(const Reader *reader, const char *entries, char text[MESSAGE_SIZE / 4]);

/* The entry that gives `target` to a column, and to the rest of its vector. */
const char *MappingEntry(const Columns *file, const FileColumn *column, const char *target,
                         char text[MESSAGE_SIZE / 8]);

/* The first role and the number of roles of the quantity that a role is part of. */
typedef struct {
  int         first, count;
  const char *name;
} Quantity;

Quantity QuantityOf(int role);

/* Sets the angular velocity from an angular momentum, for a body that has its mass. */
void ParticleSetSpin(ReLCPBody *body, const double momentum[3]);

#endif
