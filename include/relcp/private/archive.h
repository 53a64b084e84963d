/* The HDF5 file of a checkpoint: tables of structs, each with a checksum. Members are stored by name, as 64-bit
   numbers, so a table reads back whatever the struct looks like by then. Every call is collective. */
#ifndef RELCP_ARCHIVE_H
#define RELCP_ARCHIVE_H

#include <relcp/private/h5.h>
#include <relcp/private/swarm.h>

enum { CHECKPOINT_FORMAT = 1 };

typedef struct {
  const char *name; /* NULL ends a list */
  enum { DATUM_REAL, DATUM_WHOLE, DATUM_BYTE } kind;
  int    count;
  size_t offset, size; /* the size is that of all of it */
} Datum;

#define DATUM_SIZE(type, member) sizeof(((type *)0)->member)
#define REALS(name, type, member)                                                                                      \
  {                                                                                                                    \
    name, DATUM_REAL, DATUM_SIZE(type, member) / 8, offsetof(type, member), DATUM_SIZE(type, member)                   \
  }
#define WHOLES(name, type, member, count)                                                                              \
  {                                                                                                                    \
    name, DATUM_WHOLE, count, offsetof(type, member), DATUM_SIZE(type, member)                                         \
  }
#define WHOLE_OF(name, type, member) WHOLES(name, type, member, 1)
#define BYTES(name, type, member)                                                                                      \
  {                                                                                                                    \
    name, DATUM_BYTE, DATUM_SIZE(type, member), offsetof(type, member), DATUM_SIZE(type, member)                       \
  }

typedef struct {
  const char  *name;
  size_t       size; /* of an item */
  const Datum *data; /* NULL stores the items as they lie in memory */
} Table;

/* The members of a table; `raw` is room for those of one that has none. */
static inline const Datum *TableData(Table table, Datum raw[2])
{
  raw[0] = (Datum){"bytes", DATUM_BYTE, (int)table.size, 0, table.size}, raw[1] = (Datum){0};
  return table.data ? table.data : raw;
}

typedef struct {
  MPI_Comm    comm;
  const char *path;
  int         rank, size;
  H5File      out; /* a draft beside the path */
  char        draft[PETSC_MAX_PATH_LEN];
  hid_t       in;
  int         writers; /* the ranks that wrote it */
} Archive;

/* Only a file that has been written whole takes the place of the last one. */
PetscErrorCode ArchiveCreate(MPI_Comm comm, const char *path, Archive *archive);
PetscErrorCode ArchiveWrite(Archive *archive, Table table, int count, const void *items);
PetscErrorCode ArchiveCommit(Archive *archive);

/* For what all ranks have alike. */
static inline PetscErrorCode ArchiveWriteOnce(Archive *archive, Table table, int count, const void *items)
{
  return ArchiveWrite(archive, table, archive->rank ? 0 : count, items);
}

/* Every rank gets all items of a table; or its own, which on other ranks than the writers means an equal share. */
typedef enum { READ_ALL, READ_SHARE } ReadMode;

/* Refuses a file that is damaged anywhere, or is of a later format. A list keeps what its items have of the members
   that the file lacks, and new items have zeros. */
PetscErrorCode ArchiveOpen(MPI_Comm comm, const char *path, Archive *archive);
PetscErrorCode ArchiveVerify(Archive *archive);
PetscErrorCode ArchiveRead(Archive *archive, Table table, ReadMode mode, List *items);
PetscErrorCode ArchiveReadOne(Archive *archive, Table table, ReadMode mode, void *item);
void           ArchiveClose(Archive *archive);

/* For the two halves. */
hid_t ArchiveRowType(Table table);

/* All fields of a swarm, the application's too. The second creates a swarm that has the fields but no points, and the
   third replaces a swarm's points. */
PetscErrorCode ArchiveWriteSwarm(Archive *archive, DM swarm, const UserFields *user);
PetscErrorCode ArchiveCreateSwarm(Archive *archive, DM *swarm);
PetscErrorCode ArchiveReadSwarm(Archive *archive, DM swarm, UserFields *user);

#endif
