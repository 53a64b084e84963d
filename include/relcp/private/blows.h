/* Which contacts of a step are impacts, and where those strike.

   The step is inelastic, and decides the poses. The velocities of bodies that collide are then found again: first the
   steady motion, which the step would have had with its resting contacts alone, and then the impact from that. All
   speeds here are motions per step, as in the LCP. */
#ifndef RELCP_BLOWS_H
#define RELCP_BLOWS_H

#include <relcp/private/contacts.h>

/* What is known of each ContactRow. */
typedef struct {
  double approach; /* how fast its gap changed before the step, either way */
  double gentle;   /* up to this approach it rests: forces could have caused so much */
  bool   touching; /* at the end of the step */
  bool   parked;   /* it is left out of the steady motion */
} Verdict;

typedef struct {
  Contacts       *contacts;
  Rows           *rows;     /* of the step */
  const Mobility *mobility; /* these three have ghosts too */
  double (*coast)[MOTION];  /* the motion at the velocity before the step */
  double (*pull)[MOTION];   /* what the applied forces add to it */
  List verdicts;
} Judge;

/* Looks at the step's solution, and parks each contact that does not rest. Tells whether any of those touches, and
   whether any bears force, on this rank. */
PetscErrorCode JudgeContacts(Judge *judge, bool *touching, bool *loaded);

/* Takes into account what joints and sources add to each body's motion. Tells whether a parked contact rests now. */
bool JudgeAgain(Judge *judge, const double (*added)[MOTION]);

/* Sets contacts->blows from the steady motion, which is in bodies->motion. `held` is what constraints add to it. */
PetscErrorCode JudgeFindBlows(const Judge *judge, const double (*held)[MOTION]);

#endif
