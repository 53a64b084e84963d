/* One thread's part of the narrow phase, shared by the true surfaces and the proxy spheres. */
#ifndef RELCP_CONTACT_NARROW_PHASE_H
#define RELCP_CONTACT_NARROW_PHASE_H

#include "contact/contacts.h"

typedef struct {
  const Contacts *contacts;
  const Bodies   *bodies;
  CandidateList  *candidates;
  double          tolerance; /* later rows are for overlaps beyond this */
  OverlapStats    overlaps;
} NarrowPhase;

/* A CullFn returns whether a pair needs a test, and sets up its distance query. The queries are then answered in
   batches, and a TestFn turns each into candidates. */
typedef bool CullFn(NarrowPhase *phase, const Pair *pair, Query *query);
typedef void TestFn(NarrowPhase *phase, Pair *pair, const Query *query);

/* `cull` is optional. */
typedef struct {
  CullFn *cull;
  TestFn *test;
} PairTest;

/* How a kind of body finds its rows: at the start poses, and after a trial motion. */
typedef struct PairTests {
  PairTest at_start, after_motion;
} PairTests;

extern const PairTests true_surface_tests;

static inline double SmallerRadius(const Bodies *bodies, const Pair *pair)
{
  const double own = SolidInnerRadius(&bodies->body[pair->i].solid);

  return pair->j < 0 ? own : Min(own, SolidInnerRadius(&bodies->body[pair->j].solid));
}

void NoteOverlap(NarrowPhase *phase, const Pair *pair, double gap);
void NoteStartGap(NarrowPhase *phase, Pair *pair, double gap);

/* Notes and returns a bound on how far the two surfaces close in during the trial motion. */
double NoteClosing(NarrowPhase *phase, const Pair *pair);

/* Linearises a contact point at a time within the bodies' motion. The offset leaves out the gap. */
ContactCandidate CandidateOfPoint(const Contacts *contacts, const Pair *pair, const ContactPoint *point, double time);

/* Add a candidate at the start poses, and at a time within the trial motion. */
void AddFirstRow(NarrowPhase *phase, const Pair *pair, int manifold_point, const ContactPoint *point, double force);
void AddLaterRow(NarrowPhase *phase, const Pair *pair, const ContactPoint *point, double time);

/* Adds one at a time within the trial motion that need not overlap, and starts it from a force. */
void AddTangentRow(NarrowPhase *phase, const Pair *pair, const ContactPoint *point, double time, double force);

/* The gap that the trial stretches take from a contact, where its offset leaves that out. */
static inline double GrowthBesideOffset(const Contacts *contacts, int contact)
{
  if (!contacts->growth_in_objective) return 0;
  const GrowthRow *row = &contacts->growth_rows.items[contact];
  const Body      *body = contacts->bodies->body;

  return row->arm[0] * body[row->link.a].solid.stretch +
         (row->link.b < 0 ? 0 : row->arm[1] * body[row->link.b].solid.stretch);
}

#endif
