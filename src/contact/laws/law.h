/* A contact law turns a contact point into rows of the LCP, and their forces into the force of the contact. */
#ifndef RELCP_CONTACT_LAWS_LAW_H
#define RELCP_CONTACT_LAWS_LAW_H

#include "contact/contacts.h"

typedef struct ContactLaw {
  const char *name;
  bool        cones; /* it needs a Tao that takes cones */

  /* Appends the rows of a candidate, and sets its friction_contact. It may start from the force of `earlier`, which is
     optional. */
  PetscErrorCode (*append)(Contacts *contacts, Rows *rows, ContactCandidate *found, Material material,
                           const ContactRow *earlier);

  /* Returns a contact's rows one by one, and then -1. The cursor starts at 0. */
  int (*nextrow)(const Contacts *contacts, const ContactRow *contact, int *cursor);

  /* The row that measures its gap, which need not be one of those. */
  const PairRow *(*normalrow)(const Contacts *contacts, const Rows *rows, const ContactRow *contact);

  /* Returns the normal force, and sets the rest of the force on the second body. */
  double (*force)(const Contacts *contacts, const Rows *rows, const ContactRow *contact, double friction[3]);

  /* For laws with friction; see refine.c. The first returns how much of the slip the rows oppose, and sets the
     contact's cone_error. The second is optional, and appends rows against that error. */
  double (*assess)(const Friction *friction, FrictionContact *contact, double gap, bool loaded);
  PetscErrorCode (*refine)(Friction *friction, Rows *rows, FrictionContact *contact);

  /* The first rewrites a contact's rows so that they close its gap without lift, and keep its friction near what it
     is. The second undoes that after a solve, and keeps the contact's force. */
  PetscErrorCode (*freeze)(Contacts *contacts, Rows *rows, const ContactRow *contact);
  void (*thaw)(Contacts *contacts, Rows *rows, const ContactRow *contact);
} ContactLaw;

extern const ContactLaw frictionless_law;

/* By ReLCPFrictionModel; NULL for the default, and beyond it. */
const ContactLaw *FrictionLaw(int model);

/* The law that the settings and the Tao type lead to, if there is friction. */
const ContactLaw *FrictionChooseLaw(ReLCP lcp);

/* A contact between materials without friction is frictionless under any law. */
static inline const ContactLaw *LawOf(const Contacts *contacts, const ContactRow *contact)
{
  return contact->friction_contact < 0 ? &frictionless_law : contacts->law;
}

static inline FrictionContact *FrictionOf(const Contacts *contacts, const ContactRow *contact)
{
  return contact->friction_contact < 0 ? NULL : &contacts->friction.contacts.items[contact->friction_contact];
}

static inline const PairRow *ContactNormalRow(const Contacts *contacts, const Rows *rows, const ContactRow *contact)
{
  return LawOf(contacts, contact)->normalrow(contacts, rows, contact);
}

static inline double ContactNormalForce(const Contacts *contacts, const Rows *rows, const ContactRow *contact)
{
  return LawOf(contacts, contact)->force(contacts, rows, contact, (double[3]){0});
}

/* That of all the rows of a pair. */
static inline double PairForce(const Contacts *contacts, const Rows *rows, const Pair *pair)
{
  double force = 0;

  for (int k = pair->last_row; k >= 0; k = contacts->rows.items[k].previous)
    force += ContactNormalForce(contacts, rows, &contacts->rows.items[k]);
  return force;
}

#define ContactForEachRow(row, contacts, contact)                                                                      \
  for (int row_cursor = 0, (row); ((row) = LawOf(contacts, contact)->nextrow(contacts, contact, &row_cursor)) >= 0;)

/* The frictionless law's `append` for a row that exists already, so that threads can fill many. */
void FrictionlessFill(const Contacts *contacts, Rows *rows, int row, const ContactCandidate *found,
                      const ContactRow *earlier);

/* What the laws with friction share. The first adds a candidate's FrictionContact, to which the law then gives rows. */
PetscErrorCode FrictionBeginContact(Contacts *contacts, const Rows *rows, ContactCandidate *found, Material material,
                                    const ContactRow *earlier, FrictionGuess *guess);
const PairRow *FrictionNormalRow(const Contacts *contacts, const Rows *rows, const ContactRow *contact);

/* The law's `freeze` and `thaw` on all contacts. Call the second after every solve. */
PetscErrorCode FrictionFreeze(Contacts *contacts, Rows *rows);
void           FrictionThaw(Contacts *contacts, Rows *rows);

/* The error of the contacts' forces and slips in Coulomb's law, relative to their normal forces. */
PetscErrorCode FrictionMeasureError(Contacts *contacts, const Rows *rows, double *relative);

/* SourceOps.refine of the contacts. */
PetscErrorCode FrictionRefine(ReLCPSource source, Refinement *refinement);

/* Rolling and twisting friction. The first is for the start of an attempt. The second gives each loaded pair its rows,
   and sets their limits from the present normal forces. The third does that if the last solve has missed the law. */
void           TurningBegin(Contacts *contacts);
PetscErrorCode TurningFollowForces(Contacts *contacts, Rows *rows);
PetscErrorCode TurningRefine(ReLCPSource source, Refinement *refinement);

/* The torque on the pair's second body. */
void TurningTorque(const Rows *rows, const TurningFriction *turning, double torque[3]);

#endif
