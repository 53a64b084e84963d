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
  double     *mass, (*size)[3], (*parameters)[2], (*x)[3], (*q)[4], (*v)[3], (*w)[3], (*force)[3], (*contact_force)[3],
      (*contact_torque)[3], (*stress)[9];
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
PetscErrorCode  SwarmSortedIds(DM swarm, int *count, PlacedId **ids);
void            SortIds(int count, PlacedId ids[]);
const PlacedId *FindId(int count, const PlacedId sorted[], PetscInt64 id); /* or NULL */

/* The rank that looks after an id, whichever rank has the body. */
int IdHome(PetscInt64 id, int ranks);

/* Finds the first place, over all ranks, that repeats an id. */
PetscErrorCode FindRepeatedId(MPI_Comm comm, int count, const PlacedId ids[], PetscBool *found, PlacedId *first,
                              PlacedId *repeat);

#endif
