/* What extended XYZ and LAMMPS's dumps share: frames of rows. */
#ifndef RELCP_IO_FORMATS_PARTICLES_H
#define RELCP_IO_FORMATS_PARTICLES_H

#include "io/formats/roles.h"

/* Moves to the start of the frame that the settings ask for. `skip` skips one frame, or returns false at the end. */
bool ParticlesSeek(Reader *reader, bool (*skip)(Reader *reader));
bool ParticlesSkip(Reader *reader, PetscInt64 rows);

/* For a frame whose header names too few columns: adds one for each further word of its first row. Only a mapping can
   tell what those are. */
bool ParticlesAddUnnamed(Reader *reader, PetscInt64 rows);

/* Call this after the last column is added. `header` is the line that names them. */
bool ParticlesBegin(Reader *reader, PetscInt64 rows, PetscInt64 header);

/* Whether an entry of a box's edge vectors is only the rounding of a right angle's cosine. */
bool IsRounding(double entry, double longest_side);

/* For writers: the three sizes that OVITO draws a body from. */
void ParticleAxes(const ReLCPBody *body, double axes[3]);

/* Writes its velocity, spin, force, mass, id, fixed flag, material, parent and image. Returns the length. */
int ParticleFormatMotion(char *text, const Record *record);

#endif
