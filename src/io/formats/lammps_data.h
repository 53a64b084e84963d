/* What the parts of the reader of LAMMPS data files share. */
#ifndef RELCP_IO_FORMATS_LAMMPS_DATA_H
#define RELCP_IO_FORMATS_LAMMPS_DATA_H

#include "io/formats/particles.h"

/* What a record holds. The first two kinds come from the Atoms section. In the last, the body's `force` holds the
   angular momentum. */
typedef enum { PART_WITH_SHAPE, PART_WITHOUT_SHAPE, PART_SHAPE, PART_VELOCITY } Part;

/* The values of an atom, in the Atoms and in the Velocities. */
typedef enum {
  ATOM_ID,
  ATOM_TYPE,
  ATOM_MOLECULE,
  ATOM_CHARGE,
  ATOM_POSITION,
  ATOM_DIAMETER = ATOM_POSITION + 3,
  ATOM_DENSITY,
  ATOM_IS_ELLIPSOID,
  ATOM_SEMI_AXES,
  ATOM_BLOCKINESS = ATOM_SEMI_AXES + 3,
  ATOM_DIPOLE = ATOM_BLOCKINESS + 2,
  ATOM_VELOCITY = ATOM_DIPOLE + 3,
  ATOM_SPIN = ATOM_VELOCITY + 3,
  ATOM_MOMENTUM = ATOM_SPIN + 3,
  ATOM_VALUES = ATOM_MOMENTUM + 3
} AtomValue;

extern const char *const atom_value_names[ATOM_VALUES];

/* The columns of a section. */
typedef struct {
  int       count;
  AtomValue values[ATOM_VALUES];
  bool      has[ATOM_VALUES];
  char      legend[16 * ATOM_VALUES]; /* their names, for messages */
} AtomColumns;

typedef struct {
  char        name[MAX_NAME];
  AtomColumns atoms, velocities;
  bool        assumed; /* a hybrid whose sub-styles the file does not list, taken to have only one */
} AtomStyle;

typedef enum { ATOMS, ELLIPSOIDS, VELOCITIES, MASSES, LABELS, OTHER_SECTION } Section;

/* A line of the Masses or of the Atom Type Labels. */
typedef struct {
  PetscInt type;
  char     text[64];
} TypeEntry;

typedef ListOf(TypeEntry) TypeList;

/* The state of the reader. */
typedef struct {
  Section    section;
  bool       below_title; /* the last line was the title of a section */
  AtomStyle  style;       /* it has no name before the Atoms */
  PetscInt64 declared[MASSES], found[MASSES];
  TypeList   masses, labels; /* sorted by type, and by text */
} LammpsData;

/* Each reads a line of its section. */
bool AtomRead(Reader *reader, int count, char *const words[], Record *record);
bool AtomReadEllipsoid(Reader *reader, int count, char *const words[], Record *record);
bool AtomReadVelocity(Reader *reader, int count, char *const words[], Record *record);
bool AtomReadTypeEntry(Reader *reader, int count, char *const words[]);

/* Call this at the end of each section. */
void AtomSortTypes(LammpsData *data);

/* From the comment on the title of the Atoms, which may be empty, and from the settings. */
bool AtomStyleChoose(Reader *reader, const char *comment, bool has_ellipsoids, AtomStyle *style);

/* Fails unless a line of the Atoms may have this many words. */
bool AtomStyleCheckCount(Reader *reader, const AtomStyle *style, int count);

/* Multiplies the mass, which holds a density so far, by the volume. */
void AtomScaleMass(ReLCPBody *body);

#endif
