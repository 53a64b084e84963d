/* A step's working copy of the bodies: this rank's own, then ghosts of its neighbours'. */
#ifndef RELCP_PRIVATE_BODIES_H
#define RELCP_PRIVATE_BODIES_H

#include <petscsf.h>
#include <relcp/private/box.h>
#include <relcp/private/swarm.h>

/* Recursive coordinate bisection. Cut r parts the ranks from r on from those before r, within one group. */
typedef struct {
  int    *axis;
  double *cut;
  double  imbalance; /* the largest rank's share of the bodies over the mean, when the cuts were made */
} Partition;

/* Chooses a rank for each position, and moves the cuts if the bodies have drifted out of balance. */
PetscErrorCode PartitionAssign(MPI_Comm comm, Partition *partition, int count, const double (*x)[3], int ranks[]);
PetscErrorCode PartitionDestroy(Partition *partition);

/* What travels between an owner and its ghosts. */
typedef enum {
  HALO_BODY,
  HALO_MOTION,
  HALO_SLOT,
  HALO_THREE,
  HALO_NINE,
  HALO_MOBILITY,
  HALO_SCALAR,
  HALO_INDEX,
  HALO_UNITS
} HaloUnit;

typedef struct {
  int rank, index;
} Loan;

typedef struct {
  PetscSF      sf; /* NULL on one rank */
  MPI_Datatype unit[HALO_UNITS];
  List         lent;     /* a Loan for each own body that is a ghost elsewhere, sorted */
  List         borrowed; /* the PetscSFNode of each ghost */
  List         pinned;   /* the Loans that hold at any distance, sorted */
  bool         has_pins; /* on some rank */
} Halo;

typedef struct {
  Solid      solid; /* at the start of the step */
  PetscInt64 id;
  int        image[3], fixed, material;
  double     free_stretch; /* what its length would gain without stress */
  double     travel;       /* how far its surface is expected to advance in this step */
  double     pace;         /* the same, with a margin for being pushed */
  double     skin;         /* how far it may advance before the pair list has to grow */
} Body;

/* Bounds on how far a body's surface advances in its trial motion: by its turn and its growth; and in all. */
typedef struct {
  double swing, total;
} Progression;

typedef struct {
  PetscInt64 low, high;
} IdPair;

static inline IdPair IdPairOf(PetscInt64 a, PetscInt64 b)
{
  return (IdPair){PetscMin(a, b), PetscMax(a, b)};
}

static inline int CompareIdPairs(const void *left, const void *right)
{
  return memcmp(left, right, sizeof(IdPair));
}

typedef struct {
  MPI_Comm     comm;
  DM           swarm;
  Fields       fields; /* its arrays as of the last load, since finding them by name takes longer than a small step */
  UserFields   user;
  Box          box;
  List         walls;  /* Wall */
  List         exempt; /* the IdPairs that do not collide, sorted */
  PetscBool    planar;
  int          proxies; /* spheres for each body, or 0 for the true surfaces */
  PetscInt     seed;
  PetscInt64   last_id; /* the largest that there has been */
  Partition    partition;
  double       stride; /* the mean distance between consecutive own bodies after they were last sorted */
  Halo         halo;
  int          owned, total, capacity; /* total counts ghosts too */
  Body        *body;
  Solid       *trial; /* each body after its motion */
  Progression *progression;
  double (*motion)[MOTION];
} Bodies;

static inline void BodyUnwrap(const Bodies *bodies, const Body *body, double x[3])
{
  BoxImage(&bodies->box, body->image, 0, x);
  AddScaled(x, 1, body->solid.x, x);
}

/* A bound on how far a body's surface advances towards its neighbours, which a deforming box carries along with it. */
static inline double BodyTravel(const Bodies *bodies, const Solid *solid, const double motion[MOTION])
{
  const Deformation *frame = &bodies->box.frame;
  double             own[MOTION];

  if (frame->size == 0) return SolidTravel(solid, motion);
  BoxCarry(&bodies->box, frame, solid->x, own);
  AddScaled(motion, -1, own, own);
  Copy(motion + 3, own + 3);
  return SolidTravel(solid, own) + frame->size * SolidOuterRadius(solid);
}

/* The wall that a negative index of a body stands for. */
static inline Wall *WallOf(const Bodies *bodies, int j)
{
  return (Wall *)bodies->walls.items + (-1 - j);
}

/* Whether the swarm has other bodies than the working copy (on this rank), or the same ones in other places. */
typedef enum { BODIES_SAME, BODIES_MOVED, BODIES_CHANGED } BodiesChange;

/* Copies the own bodies from the swarm. If they have changed, the halo has to be cleared before it is used. */
PetscErrorCode BodiesLoad(Bodies *bodies, BodiesChange *change);
PetscErrorCode BodiesReserve(Bodies *bodies, int total);
PetscErrorCode BodiesDestroy(Bodies *bodies);

/* Checks the swarm's bodies, fills in defaults, and measures the smallest diameter (infinite if there is no body). */
PetscErrorCode BodiesAdopt(Bodies *bodies, double density, double *smallest_diameter, PetscInt64 *count);

/* Chooses each own body's rank; then moves the bodies there, orders them and loads them. */
PetscErrorCode BodiesAssignRanks(Bodies *bodies, int **ranks);
PetscErrorCode BodiesMigrate(Bodies *bodies, const int ranks[]);

/* Set the motions of all bodies, ghosts included; and their trial poses too. */
PetscErrorCode BodiesSetMotions(Bodies *bodies, Vec motion);
PetscErrorCode BodiesTry(Bodies *bodies, Vec motion);

/* Makes the own bodies' trial poses their start poses; and writes the start poses and lengths to the swarm. */
void BodiesAccept(Bodies *bodies);
void BodiesStore(Bodies *bodies);

/* Which of two bodies holds their pair. It does not depend on the ranks, and a far larger body never holds it. */
bool BodyHoldsPair(const Body *a, const Body *b);

/* Starts a cleared halo with ghosts of the wanted bodies, each named by its rank and its index there, and gives their
   indices here. They keep those through later clearings, until the next call. Own bodies may be wanted too. */
PetscErrorCode HaloPin(Bodies *bodies, int count, const Loan wanted[], int indices[]);

/* Adds the ghosts that the present skins call for. The existing ones keep their indices. */
PetscErrorCode HaloExtend(Bodies *bodies);
PetscErrorCode HaloConnect(Bodies *bodies); /* makes the ghosts that halo.borrowed lists */
PetscErrorCode HaloClear(Bodies *bodies);
PetscErrorCode HaloDestroy(Halo *halo);

/* These take an array with one unit for each body, ghosts included. */
PetscErrorCode HaloShare(const Bodies *bodies, HaloUnit unit, void *array);   /* owners overwrite their ghosts */
PetscErrorCode HaloCollect(const Bodies *bodies, HaloUnit unit, void *array); /* ghosts add to their owners */
PetscErrorCode HaloCombine(const Bodies *bodies, HaloUnit unit, MPI_Op op, void *array);

#endif
