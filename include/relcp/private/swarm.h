/* The DMSwarm that is the one home of body state. */
#ifndef RELCP_SWARM_H
#define RELCP_SWARM_H

#include <relcp/bodies.h>
#include <relcp/private/solid.h>
#include <relcp/private/sys.h>

/* All of our fields at once. While they are out, the swarm cannot be resized or read by anyone else. */
typedef struct {
  int         count;
  PetscInt64 *id, *parent;
  PetscInt   *shape, *fixed, *material, (*image)[3];
  double     *mass, (*size)[3], (*shape_parameters)[2], (*x)[3], (*q)[4], (*v)[3], (*w)[3], (*force)[3],
      (*contact_force)[3], (*contact_torque)[3], (*stress)[9];
} Fields;

PetscErrorCode FieldsGet(DM swarm, Fields *fields);
PetscErrorCode FieldsRestore(DM swarm, Fields *fields);
void           FieldsRead(const Fields *fields, int i, ReLCPBody *body);
void           FieldsWrite(const Fields *fields, int i, const ReLCPBody *body);
void           FieldsSolid(const Fields *fields, int i, Solid *solid);

/* The real, one-component fields that came from a table's extra columns, and go back to tables. */
typedef struct {
  int    count;
  char **names;
} UserFields;

PetscErrorCode UserFieldsAdd(UserFields *user, const char *name);
PetscErrorCode UserFieldsDestroy(UserFields *user);

PetscErrorCode SwarmCreate(MPI_Comm comm, const UserFields *user, DM *swarm);
PetscErrorCode SwarmHasField(DM swarm, const char *name, PetscInt components, PetscDataType type, PetscBool *has);

typedef struct {
  char          name[128];
  PetscDataType type;
  PetscInt      components;
  PetscInt64    bytes;     /* for each point */
  bool          is_column; /* of tables */
} FieldInfo;

static inline bool FieldIsPetscs(const char *name)
{
  return !strncmp(name, "DMSwarm", 7);
}

static inline bool FieldIsReserved(const char *name)
{
  return FieldIsPetscs(name) || !strncmp(name, "ReLCP_", 6);
}

/* Appends a FieldInfo for each field, whoever registered it. */
PetscErrorCode SwarmListFields(DM swarm, List *fields);

/* Creates a swarm that has our fields, and those of the list that are not ours or PETSc's. */
PetscErrorCode SwarmCreateWith(MPI_Comm comm, const List *fields, DM *swarm);

/* Appends `count` zeroed points. `first` gets the index of the first. */
PetscErrorCode SwarmGrow(DM swarm, int count, int *first);
PetscErrorCode SwarmResize(DM swarm, int count);

/* Orders the local points along a space-filling curve, so that neighbours are near each other in memory.
   `stride` is the mean distance between consecutive points that the last sort reached; an order nearly as good stays.
 */
PetscErrorCode SwarmSortForLocality(DM swarm, double *stride);

/* An id, and where it came from: a line of a file, or anything else that orders duplicates. */
typedef struct {
  PetscInt64 id, place;
} PlacedId;

/* The local ids in rising order, each with its point. Free them with PetscFree(). */
PetscErrorCode SwarmSortedIds(DM swarm, int *count, PlacedId **ids);

const PlacedId *FindId(int count, const PlacedId sorted[], PetscInt64 id); /* or NULL */

/* The rank that looks after an id, whichever rank has the body. */
int IdHome(PetscInt64 id, int ranks);

/* The ids that are at home here. Each place is a point times the number of ranks, plus a rank. Free the ids with
 * PetscFree(). */
typedef struct {
  PlacedId *ids;
  int       count, rank, size;
} Directory;

PetscErrorCode DirectoryCreate(DM swarm, Directory *directory);

/* Sends items that start with an id to the rank that has that body, if any has. */
PetscErrorCode SendToBodies(DM swarm, size_t size, List *items);

/* Finds the first place, over all ranks, that repeats an id. */
PetscErrorCode FindRepeatedId(MPI_Comm comm, int count, const PlacedId ids[], PetscBool *found, PlacedId *first,
                              PlacedId *repeat);

#endif
