/* The body table: its columns, and reading and writing it on any number of ranks. */
#ifndef RELCP_TABLES_H
#define RELCP_TABLES_H

#include <relcp/private/joints.h>

/* The order in which they are written. */
typedef enum {
  COLUMN_ID,
  COLUMN_SHAPE,
  COLUMN_POSITION,
  COLUMN_ORIENTATION = COLUMN_POSITION + 3,
  COLUMN_RADIUS = COLUMN_ORIENTATION + 4,
  COLUMN_LENGTH,
  COLUMN_SEMI_AXES,
  COLUMN_MAJOR_RADIUS = COLUMN_SEMI_AXES + 3,
  COLUMN_VELOCITY,
  COLUMN_ANGULAR_VELOCITY = COLUMN_VELOCITY + 3,
  COLUMN_FORCE = COLUMN_ANGULAR_VELOCITY + 3,
  COLUMN_MASS = COLUMN_FORCE + 3,
  COLUMN_FIXED,
  COLUMN_PARENT,
  COLUMN_MATERIAL,
  COLUMN_PARAMETERS, /* written only if a body has any */
  KNOWN_COLUMNS = COLUMN_PARAMETERS + 2
} Column;

extern const char *const column_names[KNOWN_COLUMNS];

/* The member of a body that a real column holds; NULL for other columns, and for sizes that its shape does not use. */
double *ColumnMember(ReLCPBody *body, int column);

/* A body on its way between a file and the swarm. */
typedef struct {
  ReLCPBody  body;
  PetscInt64 parent, line;
  double     user[];
} Record;

static inline size_t RecordSize(int user_count)
{
  return sizeof(Record) + sizeof(double) * (size_t)user_count;
}

static inline Record *RecordAt(void *records, int user_count, int index)
{
  return (Record *)((char *)records + RecordSize(user_count) * (size_t)index);
}

/* Adds a file's bodies to the swarm, and creates that if there is none. Adds its joints too. */
PetscErrorCode TableLoad(Bodies *bodies, Joints *joints, const char *path);
PetscErrorCode TableSave(const Bodies *bodies, const char *path);

#endif
