/* The names of user fields in the files that we write. */
#ifndef RELCP_IO_FORMATS_FIELD_NAMES_H
#define RELCP_IO_FORMATS_FIELD_NAMES_H

#include "io/formats/reader.h"

enum { MAX_WRITTEN_NAME = 4 * MAX_NAME }; /* three characters for each, and a prefix */

/* In a table, an apostrophe keeps a spreadsheet from running a name like =1+1 as a formula. */
void        TableWriteName(FILE *file, const char *name);
const char *TableReadName(const char *cell);

/* In extended XYZ and dumps, a blank becomes an underscore, and another separator a code like %3D. Field k gets the
   prefix userK_ if its name is among `own`, the format's own columns with spaces between them. */
const char *ParticleWriteName(const UserFields *user, int k, const char *own, char name[MAX_WRITTEN_NAME]);
void        ParticleReadName(int k, const char *own, char *name);

/* Extended XYZ may have c_q\[1\] for c_q[1]. */
void UnescapeBrackets(char *name);

#endif
