/* Friction: its coefficients, and the rows that stand for the cone of a contact. */
#ifndef RELCP_PRIVATE_FRICTION_H
#define RELCP_PRIVATE_FRICTION_H

#include <relcp/friction.h>
#include <relcp/private/rows.h>

enum { MOST_DIRECTIONS = 256 };

typedef struct {
  int    low, high; /* the materials */
  double coefficient;
} MaterialPair;

/* A contact that has friction. Its three rows measure the gap and the slip; they are the LCP's only under the cone. */
typedef struct {
  Link    link;       /* with the first of its rows in the LCP */
  int     last_facet; /* or -1 under the cone */
  bool    flat;       /* it can slip only along its first tangent */
  PairRow row[3];
  double  offset[3], coefficient;
  double  lift;                 /* what its rows' offsets gain, so that slip does not open the gap */
  double  shortfall, violation; /* of the lift; and of the round cone, which lies outside its facets */
  double  slip[2];
} Grip;

/* The row n + coefficient * direction, for a direction of length 1 or 0 in the grip's tangents. */
typedef struct {
  int    row, previous; /* previous is the grip's facet before this one, or -1 */
  double direction[2];
} Facet;

typedef struct {
  double             coefficient;
  List               materials; /* MaterialPair, sorted */
  ReLCPFrictionModel wanted;
  PetscInt           directions;
  PetscBool          relaxed;
  /* For the step in progress. */
  ReLCPFrictionModel model;
  bool               in_tao; /* the Tao solves Coulomb's law itself */
  List               grips, facets;
  double             boost; /* of the lifts' changes */
} Friction;

/* What is known of a new grip's force. Vectors are in its tangents. */
typedef struct {
  double      force, ratio[2], slip; /* from the last step */
  double      free_slip[2];          /* in the trial motion */
  double      small;                 /* a length that does not matter */
  const Grip *earlier;               /* optional: the grip that it continues, and takes force from */
  double      depth;                 /* by which its gap is violated then */
} GripStart;

bool           FrictionIsOn(const Friction *friction);
double         FrictionCoefficient(const Friction *friction, int material, int other);
PetscErrorCode FrictionSetPair(Friction *friction, int material, int other, double coefficient);
void           FrictionDestroy(Friction *friction);

/* Appends a grip that has its link's bodies, rows, offsets and coefficient, and its rows in the LCP. */
PetscErrorCode FrictionAppend(Friction *friction, Rows *rows, Grip *grip, const GripStart *start);
PetscErrorCode FrictionAppendFacet(Friction *friction, Rows *rows, Grip *grip, const double direction[2], double force);

/* A grip's gap and slip in the bodies' trial motion; and its force along its three rows. */
void GripMeasure(const Grip *grip, const Bodies *bodies, double values[3]);
void GripForce(const Grip *grip, const Friction *friction, const Rows *rows, double force[3]);

/* Whether one solve may not be enough. */
static inline bool FrictionNeedsRefining(const Friction *friction)
{
  return friction->model == RELCP_FRICTION_RECURSIVE || !(friction->relaxed || friction->in_tao);
}

/* How far the last solve is from the law, over all ranks: the most that a contact sinks in, because it lacks a facet or
   has too much lift; and the most that a loaded one floats. */
typedef struct {
  double sinking, floating;
} FrictionError;

/* `first` says that something else has changed the rows since the last call. */
PetscErrorCode FrictionAssess(Friction *friction, const Bodies *bodies, const Rows *rows, bool first,
                              FrictionError *error);

/* Appends a facet wherever more than `enough` is lacking, and corrects the lifts, or with `only_down` lowers them. */
PetscErrorCode FrictionRefine(Friction *friction, Rows *rows, double enough, bool only_down);

#endif
