/* What the C tests share. A test program lists its tests in `tests`; harness.c has its main(). */
#ifndef RELCP_HARNESS_H
#define RELCP_HARNESS_H

#include "contact/contacts.h"
#include "dynamics/dynamics.h"
#include "lcp/recursion.h"
#include "sys/random.h"

typedef struct {
  const char *name;
  PetscErrorCode (*run)(MPI_Comm comm);
} Test;

/* clang-format off */
#define TEST(function) {#function, function}
/* clang-format on */
extern const Test tests[]; /* ends with {0} */

#define Expect(condition) PetscCheck(condition, PETSC_COMM_SELF, PETSC_ERR_PLIB, "Expected %s", #condition)

/* A NaN fails. */
#define ExpectNear(value, expected, tolerance)                                                                         \
  PetscCheck(fabs((double)(value) - (double)(expected)) <= (tolerance), PETSC_COMM_SELF, PETSC_ERR_PLIB,               \
             "%s is %.15g, not %.15g within %g", #value, (double)(value), (double)(expected), (double)(tolerance))

/* The call must fail with a message that contains the text. */
#define ExpectRefusal(call, text)                                                                                      \
  do {                                                                                                                 \
    PetscCall(CatchBegin());                                                                                           \
    PetscCall(CatchEnd(call, text));                                                                                   \
  } while (0)

PetscErrorCode CatchBegin(void);
PetscErrorCode CatchEnd(PetscErrorCode code, const char *text);

/* A solver with the given options. Every rank passes all bodies. */
PetscErrorCode CreateScene(MPI_Comm comm, const char *options, int count, const ReLCPBody bodies[], ReLCP *lcp);
PetscErrorCode Run(ReLCP lcp, int steps, double dt);

/* Every rank gets all contacts that carry force, sorted by ids and then by point. Free them with PetscFree(). */
PetscErrorCode GatherContacts(ReLCP lcp, int *count, ReLCPContact **contacts);

/* Every rank gets the first entries, and zeros beyond the last. */
PetscErrorCode GatherVec(Vec vec, int count, double values[]);

/* Every rank gets all bodies, whose ids must run from 0 to below `count`. */
PetscErrorCode GatherBodies(ReLCP lcp, int count, ReLCPBody bodies[]);

/* The promise on the last solve of a frictionless step, checked from the public operators. */
PetscErrorCode ExpectHalfTheTolerance(ReLCP lcp);

ReLCPBody Sphere(PetscInt64 id, double x, double y, double z); /* of diameter 1 */
ReLCPBody Rod(PetscInt64 id, double radius, double length, const double centre[3], const double axis[3]);

typedef struct {
  uint64_t key, counter;
} Stream;

double Draw(Stream *stream, double low, double high);
void   DrawDirection(Stream *stream, double n[3]);
void   DrawOrientation(Stream *stream, double q[4]);

/* A solid at the origin whose smallest radius is from 0.5 to 1, and whose aspect ratio is at most `aspect`. */
Solid DrawSolid(Stream *stream, ReLCPShape shape, double aspect);

/* Bodies of the convex shapes at random places in a cube from 0 to `side`. They may overlap. */
void DrawBodies(Stream *stream, int count, double side, ReLCPBody bodies[]);

#endif
