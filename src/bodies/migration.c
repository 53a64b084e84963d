/* Moves a swarm's points between ranks, with all their fields.

   DMSwarmMigrate() cannot serve. On a DMSWARM_PIC swarm it reaches only neighbouring ranks and drops all other points,
   and on PETSc 3.18 its message tags grow as the square of the number of ranks. */
#include "bodies/swarm.h"
#include "sys/random.h"

/* The bodies of one rank, in a form that adds up over ranks whatever their order. */
typedef struct {
  uint64_t count, id_hash;
} Tally;

static PetscErrorCode TallyBodies(DM swarm, Tally *tally)
{
  PetscInt    count;
  PetscInt64 *id;

  PetscFunctionBegin;
  PetscCall(DMSwarmGetLocalSize(swarm, &count));
  PetscCall(DMSwarmGetField(swarm, RELCP_FIELD_ID, NULL, NULL, (void **)&id));
  *tally = (Tally){(uint64_t)count, 0};
  for (int i = 0; i < count; i++) tally->id_hash += RandomKey(0, (uint64_t)id[i]);
  PetscCall(DMSwarmRestoreField(swarm, RELCP_FIELD_ID, NULL, NULL, (void **)&id));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckNoneLost(DM swarm, Tally before)
{
  const MPI_Comm comm = PetscObjectComm((PetscObject)swarm);
  Tally          tallies[2] = {before};

  PetscFunctionBegin;
  PetscCall(TallyBodies(swarm, &tallies[1]));
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, tallies, 4, MPI_UINT64_T, MPI_SUM, comm));
  PetscCheck(tallies[0].count == tallies[1].count, comm, PETSC_ERR_PLIB,
             "There were %llu bodies before a migration between ranks, and are %llu after it",
             (unsigned long long)tallies[0].count, (unsigned long long)tallies[1].count);
  PetscCheck(tallies[0].id_hash == tallies[1].id_hash, comm, PETSC_ERR_PLIB,
             "A migration between ranks has lost some of the %llu bodies: others have arrived than were sent",
             (unsigned long long)tallies[0].count);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A record has the bytes of all fields of one point. */
static void Pack(const FieldArrays *arrays, int point, char *record)
{
  ListForEach(array, arrays) {
    memcpy(record, array->values + array->bytes * (size_t)point, array->bytes);
    record += array->bytes;
  }
}

static void Unpack(const FieldArrays *arrays, int point, const char *record)
{
  ListForEach(array, arrays) {
    memcpy(array->values + array->bytes * (size_t)point, record, array->bytes);
    record += array->bytes;
  }
}

/* Fills the place of each point that has left with the last one that stays. Gives the number that stay. */
static PetscErrorCode CloseGaps(DM swarm, const int ranks[], int rank, int *count)
{
  PetscFunctionBegin;
  for (int i = 0; i < *count; i++) {
    if (ranks[i] == rank) continue;
    do --*count;
    while (*count > i && ranks[*count] != rank);
    if (*count > i) PetscCall(DMSwarmCopyPoint(swarm, *count, i));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SendPoints(DM swarm, int count, const int ranks[], int rank, int leaving)
{
  FieldArrays arrays = {0};
  size_t      size = 0;
  char       *sent, *arrived;
  int        *destinations, arrivals;

  PetscFunctionBegin;
  PetscCall(SwarmListArrays(swarm, &arrays));
  ListForEach(array, &arrays) size += array->bytes;
  PetscCall(PetscMalloc2(size * (size_t)leaving + 1, &sent, leaving + 1, &destinations));
  for (int i = 0, k = 0; i < count; i++) {
    if (ranks[i] == rank) continue;
    Pack(&arrays, i, sent + size * (size_t)k);
    destinations[k++] = ranks[i];
  }
  PetscCall(
      Exchange(PetscObjectComm((PetscObject)swarm), leaving, destinations, size, sent, &arrivals, &arrived, NULL));
  PetscCall(PetscFree2(sent, destinations));
  PetscCall(CloseGaps(swarm, ranks, rank, &count));
  PetscCall(SwarmResize(swarm, count + arrivals));
  PetscCall(SwarmListArrays(swarm, &arrays));
  for (int k = 0; k < arrivals; k++) Unpack(&arrays, count + k, arrived + size * (size_t)k);
  PetscCall(PetscFree(arrived));
  ListFree(&arrays.untyped);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SwarmMigrate(DM swarm, const int ranks[])
{
  const MPI_Comm comm = PetscObjectComm((PetscObject)swarm);
  PetscInt       count, *owner;
  Tally          before;
  int            rank, leaving = 0;

  PetscFunctionBegin;
  PetscCallMPI(MPI_Comm_rank(comm, &rank));
  PetscCall(DMSwarmGetLocalSize(swarm, &count));
  /* An application's DMSwarmMigrate() may go by this field, and then leaves the points where they are. */
  PetscCall(DMSwarmGetField(swarm, DMSwarmField_rank, NULL, NULL, (void **)&owner));
  for (int i = 0; i < count; i++) owner[i] = ranks[i], leaving += ranks[i] != rank;
  PetscCall(DMSwarmRestoreField(swarm, DMSwarmField_rank, NULL, NULL, (void **)&owner));
  bool any = leaving;

  PetscCall(AllreduceOr(comm, &any));
  if (!any) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(TallyBodies(swarm, &before));
  PetscCall(SendPoints(swarm, (int)count, ranks, rank, leaving));
  PetscCall(CheckNoneLost(swarm, before));
  PetscFunctionReturn(PETSC_SUCCESS);
}
