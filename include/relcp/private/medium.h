/* What moves an overdamped body beside its forces: the fluid's flow, its own swimming, and thermal noise. */
#ifndef RELCP_MEDIUM_H
#define RELCP_MEDIUM_H

#include <relcp/private/mobility.h>

/* Of a nominal step that has been halved `level` times. */
typedef struct {
  PetscInt64 step, index;
  int        level;
} Substep;

typedef struct {
  double       velocity[3], gradient[9]; /* u = velocity + gradient x, row by row */
  ReLCPFlowFn *flow;
  void        *flow_context;
  double       propulsion, kT;
  Substep      substep;
} Medium;

bool MediumHasLinearFlow(const Medium *medium);

/* These add to a body's motion. */
void MediumCarry(const Medium *medium, const Box *box, const Solid *solid, double dt, double motion[MOTION]);
void MediumPropel(const Medium *medium, const Solid *solid, double dt, double motion[MOTION]);
void MediumShake(const Medium *medium, PetscInt seed, PetscInt64 id, const Mobility *block, double motion[MOTION]);
PetscErrorCode MediumCarryByFunction(const Medium *medium, const Solid *solid, double time, double dt,
                                     double motion[MOTION]);

/* How far the noise moves a body's surface in a typical step. */
double MediumTremor(const Medium *medium, const Solid *solid, const Mobility *block);

#endif
