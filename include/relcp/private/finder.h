/* One thread's search for contact rows, shared by the true surfaces and their proxies. */
#ifndef RELCP_FINDER_H
#define RELCP_FINDER_H

#include <relcp/private/contacts.h>

typedef struct {
  const Contacts *contacts;
  const Bodies   *bodies;
  List           *findings;
  double          tolerance; /* later rows are for overlaps beyond this */
  Survey          survey;
} Finder;

typedef void LookFn(Finder *finder, Pair *pair);

/* Looks at every pair, in threads, and sets contacts->findings and contacts->survey. */
PetscErrorCode SurveyPairs(Contacts *contacts, LookFn *look, double tolerance);

double SmallerRadius(const Bodies *bodies, const Pair *pair);
void   NoteOverlap(Finder *finder, const Pair *pair, double gap);
void   NoteStartGap(Finder *finder, Pair *pair, double gap);

/* Notes and returns a bound on how far the two surfaces close in during the trial motion. */
double NoteClosing(Finder *finder, const Pair *pair);

/* The row of a touch at a time within the bodies' motion, without its gap. */
Finding FindingOfTouch(const Contacts *contacts, const Pair *pair, const Touch *touch, double time);

void AddFirstRow(Finder *finder, const Pair *pair, int slot, const Touch *touch, double force);
void AddLaterRow(Finder *finder, const Pair *pair, const Touch *touch, double time);

/* For the pairs of a multi-sphere list. */
LookFn LookAtProxiesFirst, LookAtProxiesAfterMotion;

#endif
