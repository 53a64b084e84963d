/* What extended XYZ and LAMMPS's dumps share: frames of rows, whose columns each have a role. */
#ifndef RELCP_PARTICLES_H
#define RELCP_PARTICLES_H

#include <relcp/private/reader.h>

typedef enum {
  ROLE_ID,
  ROLE_SPECIES, /* a word or a number */
  ROLE_SHAPE,
  ROLE_MATERIAL,
  ROLE_FIXED,
  ROLE_PARENT,
  ROLE_IMAGE,
  ROLE_POSITION = ROLE_IMAGE + 3, /* from here on they are reals */
  ROLE_SCALED = ROLE_POSITION + 3,
  ROLE_ORIENTATION = ROLE_SCALED + 3, /* w first */
  ROLE_RADIUS = ROLE_ORIENTATION + 4,
  ROLE_DIAMETER,
  ROLE_AXES,
  ROLE_PARAMETERS = ROLE_AXES + 3,
  ROLE_ROUNDNESS = ROLE_PARAMETERS + 2, /* OVITO's: 2 over each exponent */
  ROLE_VELOCITY = ROLE_ROUNDNESS + 2,
  ROLE_SPIN = ROLE_VELOCITY + 3,
  ROLE_ANGULAR_MOMENTUM = ROLE_SPIN + 3,
  ROLE_FORCE = ROLE_ANGULAR_MOMENTUM + 3,
  ROLE_MASS = ROLE_FORCE + 3,
  ROLES /* those from here on are user fields */
} Role;

enum { MAX_SPECIES = 256 };

/* The state of such a reader. */
typedef struct {
  PetscInt64 left;                   /* rows in the frame */
  double     semi_per_axis;          /* 1, or 0.5 where the axes are diameters */
  char       names[ROLES][MAX_NAME]; /* empty where the file lacks the role */
  int        species_count;
  char       species[MAX_SPECIES][SHAPE_NAME_SIZE];
} Particles;

/* Moves to the start of the frame that the settings ask for. `pass` passes over one, or returns false at the end. */
bool ParticlesSeek(Reader *reader, bool (*pass)(Reader *reader));
bool ParticlesSkip(Reader *reader, PetscInt64 rows);

/* What the settings call a column of the file. Returns `name` itself if they do not name it. */
const char *ParticlesRename(const Reader *reader, const char *name, char renamed[MAX_NAME]);

/* Adds the next column, with a role, or ROLES for a user field, or UNNAMED to pass over it. */
bool ParticlesAddColumn(Reader *reader, const char *name, int role);

/* After the last column. */
bool ParticlesBegin(Reader *reader, PetscInt64 rows, double semi_per_axis);

/* The other way: the three numbers that OVITO draws a body from. */
void ParticleAxes(const ReLCPBody *body, double axes[3]);

/* Writes its velocity, spin, force, mass, id, fixed flag, material, parent and image. Returns the length. */
int ParticleFormatMotion(char *text, const Record *record);

/* A user field's name without the characters that part names in these files. */
const char *ParticleColumnName(const char *field, char name[MAX_NAME]);

/* Sets the angular velocity from an angular momentum, for a body that has its mass. */
void ParticleSetSpin(ReLCPBody *body, const double momentum[3]);

#endif
