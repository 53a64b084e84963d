/* DMLocatePoints() searches only this rank's cells. The other points go to each rank whose bounding box holds them. */
#include "bodies/point_location.h"
#include <petsc/private/dmimpl.h>
#include <petscdmda.h>
#include <petscdmplex.h>
#include <petscsf.h>

/* A point that is moved into the mesh's bounding box goes this share of its width further, since rounding decides
   whether a point on a face is found. */
static const double inset = 1e-8;

enum { UNLOCATED = -1 }; /* as a rank */

typedef struct {
  double low[3], high[3];
} Bounds;

typedef struct {
  MPI_Comm comm;
  DM       mesh;
  PetscInt dimension;
  PetscInt cell_count; /* on this rank, if it is a DMPlex; no other mesh reads the guesses */
  int      rank, size;
  Bounds  *parts; /* of each rank's cells */
  double (*x)[3];
  int      *ranks;
  PetscInt *cells;
  int       count;
} Search;

PetscErrorCode MeshCanLocate(DM mesh, bool *can)
{
  PetscBool is_da, is_plex;
  PetscInt  dimension;
  Vec       coordinates = NULL;

  PetscFunctionBegin;
  PetscCall(PetscObjectTypeCompare((PetscObject)mesh, DMDA, &is_da));
  PetscCall(PetscObjectTypeCompare((PetscObject)mesh, DMPLEX, &is_plex));
  PetscCall(DMGetCoordinateDim(mesh, &dimension));
  if (is_da || is_plex) PetscCall(DMGetCoordinatesLocal(mesh, &coordinates));
  *can = is_da || is_plex ? coordinates && (is_plex || dimension > 1) : mesh->ops->locatepoints != NULL;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Collective. Replaces each guess by the cell of this rank that holds the point, or by a negative number. */
static PetscErrorCode LocateHere(const Search *s, int count, double (*x)[3], PetscInt cells[])
{
  const PetscSFNode *found;
  PetscSFNode       *guesses;
  PetscSF            sf;
  Vec                points;
  double            *packed;

  PetscFunctionBegin;
  PetscCall(PetscMalloc1(s->dimension * count + 1, &packed));
  PetscCall(PetscMalloc1(count, &guesses));
  for (int i = 0; i < count; i++) {
    const bool valid = cells[i] >= 0 && cells[i] < s->cell_count;

    guesses[i] = (PetscSFNode){.index = valid ? cells[i] : DMLOCATEPOINT_POINT_NOT_FOUND};
    PetscCall(PetscArraycpy(packed + s->dimension * i, x[i], s->dimension));
  }
  PetscCall(VecCreateSeqWithArray(PETSC_COMM_SELF, s->dimension, s->dimension * count, packed, &points));
  PetscCall(PetscSFCreate(PETSC_COMM_SELF, &sf));
  PetscCall(PetscSFSetGraph(sf, s->cell_count, count, NULL, PETSC_OWN_POINTER, guesses, PETSC_OWN_POINTER));
  PetscCall(DMLocatePoints(s->mesh, points, DM_POINTLOCATION_NONE, &sf));
  PetscCall(PetscSFGetGraph(sf, NULL, NULL, NULL, &found));
  for (int i = 0; i < count; i++) cells[i] = found[i].index;
  PetscCall(PetscSFDestroy(&sf));
  PetscCall(VecDestroy(&points));
  PetscCall(PetscFree(packed));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static bool IsEmpty(const Bounds *bounds)
{
  return bounds->low[0] > bounds->high[0];
}

/* Of this rank's vertices, ghosts included. A mesh that has none of its own, such as a DMShell, may lie anywhere. */
static PetscErrorCode OwnBounds(const Search *s, Bounds *own, bool *known)
{
  const double *values;
  PetscInt      length;
  Vec           coordinates;

  PetscFunctionBegin;
  PetscCall(DMGetCoordinatesLocal(s->mesh, &coordinates));
  *known = coordinates;
  for (int k = 0; k < 3; k++) own->low[k] = *known ? INFINITY : -INFINITY, own->high[k] = -own->low[k];
  if (!*known) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(VecGetLocalSize(coordinates, &length));
  PetscCall(VecGetArrayRead(coordinates, &values));
  for (PetscInt e = 0; e < length; e++) {
    const PetscInt k = e % s->dimension;

    own->low[k] = Min(own->low[k], values[e]), own->high[k] = Max(own->high[k], values[e]);
  }
  PetscCall(VecRestoreArrayRead(coordinates, &values));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The last cell of a periodic mesh lies beyond its last vertex, so the parts at the upper sides are left open. */
static PetscErrorCode GatherParts(Search *s, bool *known)
{
  Bounds own;

  PetscFunctionBegin;
  PetscCall(OwnBounds(s, &own, known));
  PetscCall(PetscMalloc1(s->size, &s->parts));
  PetscCallMPI(MPI_Allgather(&own, sizeof(own), MPI_BYTE, s->parts, sizeof(own), MPI_BYTE, s->comm));
  for (int k = 0; k < s->dimension; k++) {
    double highest = -INFINITY;

    for (int r = 0; r < s->size; r++) highest = Max(highest, s->parts[r].high[k]);
    for (int r = 0; r < s->size; r++)
      if (s->parts[r].high[k] == highest) s->parts[r].high[k] = INFINITY;
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static bool PartHolds(const Search *s, int rank, const double x[3])
{
  for (int k = 0; k < s->dimension; k++)
    if (!(x[k] >= s->parts[rank].low[k] && x[k] <= s->parts[rank].high[k])) return false;
  return true;
}

typedef struct {
  double   x[3];
  PetscInt cell;
  int      point;
} Query;

/* Asks the ranks for the points that are still unlocated. The lowest one that holds a point gets it. */
static PetscErrorCode AskRanks(Search *s, bool ask_self)
{
  ListOf(Query) sent = {0};
  IntList       destinations = {0};
  Query        *asked, *answers;
  PetscInt     *cells;
  double(*x)[3];
  int *askers, *holders, count;

  PetscFunctionBegin;
  for (int i = 0; i < s->count; i++) {
    for (int r = 0; r < s->size && s->ranks[i] == UNLOCATED; r++) {
      if ((r == s->rank && !ask_self) || !PartHolds(s, r, s->x[i])) continue;
      /* A point outside the mesh mostly keeps its cell. */
      ListPush(&sent, &(Query){{s->x[i][0], s->x[i][1], s->x[i][2]}, r == s->rank ? s->cells[i] : -1, i});
      ListPush(&destinations, &r);
    }
  }
  PetscCall(ListCheck(&sent.untyped));
  PetscCall(ListCheck(&destinations.untyped));
  PetscCall(Exchange(s->comm, sent.count, destinations.items, sizeof(Query), sent.items, &count, &asked, &askers));
  ListFree(&sent.untyped);
  ListFree(&destinations.untyped);

  PetscCall(PetscMalloc2(count + 1, &x, count + 1, &cells));
  for (int k = 0; k < count; k++) Copy(asked[k].x, x[k]), cells[k] = asked[k].cell;
  PetscCall(LocateHere(s, count, x, cells));
  for (int k = 0; k < count; k++) asked[k].cell = cells[k];
  PetscCall(PetscFree2(x, cells));

  PetscCall(Exchange(s->comm, count, askers, sizeof(Query), asked, &count, &answers, &holders));
  for (int k = 0; k < count; k++) {
    const int i = answers[k].point;

    if (answers[k].cell >= 0 && s->ranks[i] == UNLOCATED) s->ranks[i] = holders[k], s->cells[i] = answers[k].cell;
  }
  PetscCall(PetscFree(asked));
  PetscCall(PetscFree(askers));
  PetscCall(PetscFree(answers));
  PetscCall(PetscFree(holders));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode AnyUnlocated(const Search *s, bool *any)
{
  *any = false;
  for (int i = 0; i < s->count; i++) *any = *any || s->ranks[i] == UNLOCATED;
  return AllreduceOr(s->comm, any);
}

static PetscErrorCode MoveIntoBoundingBox(Search *s)
{
  Bounds all;

  PetscFunctionBegin;
  PetscCall(DMGetBoundingBox(s->mesh, all.low, all.high));
  for (int k = 0; k < s->dimension; k++) {
    const double margin = inset * (all.high[k] - all.low[k]);

    for (int i = 0; i < s->count; i++) s->x[i][k] = Clamp(s->x[i][k], all.low[k] + margin, all.high[k] - margin);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* For points in a hole of the mesh, or beside a curved boundary. Those of a rank without cells go to one with some. */
static void KeepGuesses(Search *s)
{
  int home = s->rank;

  for (int r = 0; r < s->size && IsEmpty(&s->parts[home]); r++) home = r;
  for (int i = 0; i < s->count; i++) {
    if (s->ranks[i] != UNLOCATED) continue;
    s->ranks[i] = home;
    if (s->cells[i] < 0 || s->cells[i] >= s->cell_count) s->cells[i] = 0;
  }
}

static PetscErrorCode LocateElsewhere(Search *s)
{
  bool has_bounds, any = true;

  PetscFunctionBegin;
  PetscCall(GatherParts(s, &has_bounds));
  if (s->size > 1) {
    PetscCall(AskRanks(s, false));
    PetscCall(AnyUnlocated(s, &any));
  }
  if (any && has_bounds) {
    PetscCall(MoveIntoBoundingBox(s));
    PetscCall(AskRanks(s, true));
  }
  KeepGuesses(s);
  PetscCall(PetscFree(s->parts));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MeshLocate(MPI_Comm comm, DM mesh, int dimension, int count, const double (*x)[3], int ranks[],
                          PetscInt cells[])
{
  Search    s = {.comm = comm, .mesh = mesh, .dimension = dimension, .ranks = ranks, .cells = cells, .count = count};
  PetscInt *found;
  PetscBool is_plex, is_da;
  bool      any;

  PetscFunctionBegin;
  PetscCallMPI(MPI_Comm_rank(comm, &s.rank));
  PetscCallMPI(MPI_Comm_size(comm, &s.size));
  PetscCall(PetscObjectTypeCompare((PetscObject)mesh, DMPLEX, &is_plex));
  PetscCall(PetscObjectTypeCompare((PetscObject)mesh, DMDA, &is_da));
  if (is_plex || is_da) PetscCall(DMGetCoordinateDim(mesh, &s.dimension));
  if (is_plex) PetscCall(DMPlexGetSimplexOrBoxCells(mesh, 0, NULL, &s.cell_count));
  PetscCall(PetscMalloc2(count + 1, &s.x, count + 1, &found));
  PetscCall(PetscArraycpy(s.x, x, count));
  PetscCall(PetscArraycpy(found, cells, count));
  PetscCall(LocateHere(&s, count, s.x, found));
  for (int i = 0; i < count; i++) {
    ranks[i] = found[i] >= 0 ? s.rank : UNLOCATED;
    if (found[i] >= 0) cells[i] = found[i];
  }
  PetscCall(AnyUnlocated(&s, &any));
  if (any) PetscCall(LocateElsewhere(&s));
  PetscCall(PetscFree2(s.x, found));
  PetscFunctionReturn(PETSC_SUCCESS);
}
