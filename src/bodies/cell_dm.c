/* Keeps the coordinates, the cells and the ranks of a DMSWARM_PIC swarm in step with the bodies' centres. */
#include "bodies/cell_dm.h"
#include "bodies/point_location.h"
#include <petsc/private/dmswarmimpl.h>

/* A swarm's mesh, and the names of the fields that go with it. */
typedef struct {
  DM          mesh; /* NULL unless it is a DMSWARM_PIC swarm */
  const char *coordinates, *cells;
} CellDM;

/* From PETSc 3.23 on, a swarm may have several cell DMs, each with fields of its own. The active one counts. */
static PetscErrorCode GetCellDM(DM swarm, CellDM *cell_dm)
{
  PetscFunctionBegin;
  *cell_dm = (CellDM){.coordinates = DMSwarmPICField_coor};
  if (((const DM_Swarm *)swarm->data)->swarm_type != DMSWARM_PIC) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(DMSwarmGetCellDM(swarm, &cell_dm->mesh));
#if PETSC_VERSION_LT(3, 23, 0)
  cell_dm->cells = DMSwarmPICField_cellid;
#else
  DMSwarmCellDM active;
  PetscInt      count;
  const char  **names;

  PetscCall(DMSwarmGetCellDMActive(swarm, &active));
  PetscCall(DMSwarmCellDMGetCellID(active, &cell_dm->cells));
  PetscCall(DMSwarmCellDMGetCoordinateFields(active, &count, &names));
  PetscCheck(count == 1, PetscObjectComm((PetscObject)swarm), PETSC_ERR_SUP,
             "The swarm's active cell DM needs one coordinate field for the bodies' centres, not %" PetscInt_FMT,
             count);
  PetscCheck(FieldIsPetscs(names[0]) || !FieldIsReserved(names[0]) || !strcmp(names[0], RELCP_FIELD_POSITION),
             PetscObjectComm((PetscObject)swarm), PETSC_ERR_SUP,
             "The swarm's active cell DM has its coordinates in '%s', which cannot hold the bodies' centres; make the "
             "mesh in space active with DMSwarmSetCellDMActive()",
             names[0]);
  cell_dm->coordinates = names[0];
#endif
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A swarm of two dimensions gets x and y. */
PetscErrorCode SwarmCopyCentres(DM swarm, int first)
{
  CellDM   cell_dm;
  PetscInt count, width;
  double  *coordinates, (*x)[3];

  PetscFunctionBegin;
  PetscCall(GetCellDM(swarm, &cell_dm));
  if (!cell_dm.mesh || !strcmp(cell_dm.coordinates, RELCP_FIELD_POSITION)) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(DMSwarmGetLocalSize(swarm, &count));
  PetscCall(DMSwarmGetField(swarm, RELCP_FIELD_POSITION, NULL, NULL, (void **)&x));
  PetscCall(DMSwarmGetField(swarm, cell_dm.coordinates, &width, NULL, (void **)&coordinates));
  for (int i = first; i < count; i++)
    for (int k = 0; k < PetscMin(width, 3); k++) coordinates[(size_t)width * i + k] = x[i][k];
  PetscCall(DMSwarmRestoreField(swarm, cell_dm.coordinates, NULL, NULL, (void **)&coordinates));
  PetscCall(DMSwarmRestoreField(swarm, RELCP_FIELD_POSITION, NULL, NULL, (void **)&x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SwarmLocate(DM swarm, int **ranks)
{
  CellDM   cell_dm;
  PetscInt count, dimension, *cells;
  double(*x)[3];
  bool locates = false;
  int  mesh_ranks;

  PetscFunctionBegin;
  *ranks = NULL;
  PetscCall(SwarmCopyCentres(swarm, 0));
  PetscCall(GetCellDM(swarm, &cell_dm));
  if (cell_dm.mesh) PetscCall(MeshCanLocate(cell_dm.mesh, &locates));
  if (!locates) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(DMGetDimension(swarm, &dimension));
  PetscCall(DMSwarmGetLocalSize(swarm, &count));
  PetscCall(PetscMalloc1(count + 1, ranks));
  PetscCall(DMSwarmGetField(swarm, RELCP_FIELD_POSITION, NULL, NULL, (void **)&x));
  PetscCall(DMSwarmGetField(swarm, cell_dm.cells, NULL, NULL, (void **)&cells));
  PetscCall(MeshLocate(PetscObjectComm((PetscObject)swarm), cell_dm.mesh, (int)dimension, (int)count,
                       (const double(*)[3])x, *ranks, cells));
  PetscCall(DMSwarmRestoreField(swarm, cell_dm.cells, NULL, NULL, (void **)&cells));
  PetscCall(DMSwarmRestoreField(swarm, RELCP_FIELD_POSITION, NULL, NULL, (void **)&x));
  /* Each rank has the whole of a serial mesh, so its cells are the same wherever a point goes. */
  PetscCallMPI(MPI_Comm_size(PetscObjectComm((PetscObject)cell_dm.mesh), &mesh_ranks));
  if (mesh_ranks == 1) PetscCall(PetscFree(*ranks));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SwarmFollowMesh(DM swarm)
{
  int *ranks;

  PetscFunctionBegin;
  PetscCall(SwarmLocate(swarm, &ranks));
  if (ranks) PetscCall(SwarmMigrate(swarm, ranks));
  PetscCall(PetscFree(ranks));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SwarmNeedsMigration(DM swarm, bool *needs)
{
  const MPI_Comm comm = PetscObjectComm((PetscObject)swarm);
  PetscInt       count;
  int           *ranks, rank;

  PetscFunctionBegin;
  *needs = false;
  PetscCall(SwarmLocate(swarm, &ranks));
  if (!ranks) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCallMPI(MPI_Comm_rank(comm, &rank));
  PetscCall(DMSwarmGetLocalSize(swarm, &count));
  for (int i = 0; i < count; i++) *needs = *needs || ranks[i] != rank;
  PetscCall(PetscFree(ranks));
  PetscCall(AllreduceOr(comm, needs));
  PetscFunctionReturn(PETSC_SUCCESS);
}
