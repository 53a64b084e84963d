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

/* A pair is first asked whether it needs a look, and for the separation that the look will want. */
typedef bool AskFn(Finder *finder, const Pair *pair, Query *query);
typedef void LookFn(Finder *finder, Pair *pair, const Query *query);

/* Looks at every pair, in threads, and sets contacts->findings and contacts->survey. `ask` is optional. */
PetscErrorCode SurveyPairs(Contacts *contacts, AskFn *ask, LookFn *look, double tolerance);

static inline double SmallerRadius(const Bodies *bodies, const Pair *pair)
{
  const double own = SolidInnerRadius(&bodies->body[pair->i].solid);

  return pair->j < 0 ? own : Min(own, SolidInnerRadius(&bodies->body[pair->j].solid));
}

void NoteOverlap(Finder *finder, const Pair *pair, double gap);
void NoteStartGap(Finder *finder, Pair *pair, double gap);

/* Notes and returns a bound on how far the two surfaces close in during the trial motion. */
double NoteClosing(Finder *finder, const Pair *pair);

/* The row of a touch at a time within the bodies' motion, without its gap. */
Finding FindingOfTouch(const Contacts *contacts, const Pair *pair, const Touch *touch, double time);

void AddFirstRow(Finder *finder, const Pair *pair, int slot, const Touch *touch, double force);
void AddLaterRow(Finder *finder, const Pair *pair, const Touch *touch, double time);

/* For the pairs of a multi-sphere list. */
LookFn LookAtProxiesFirst, LookAtProxiesAfterMotion;

#endif
