/* Shared by the laws that replace the friction cone with facets, each of which is one unilateral row. */
#ifndef RELCP_CONTACT_LAWS_FACETS_H
#define RELCP_CONTACT_LAWS_FACETS_H

#include "contact/laws/law.h"

/* Sets a facet's row and offset to those given, plus its tangential part. */
void FacetFill(const FrictionContact *contact, const Facet *facet, const PairRow *normal, double offset, Rows *rows);

PetscErrorCode AppendFacet(Friction *friction, Rows *rows, FrictionContact *contact, const double direction[2],
                           double force);

/* Appends evenly spaced facets, starting at an angle. The two beside the guessed friction force take that force, and
   all share the rest of the normal force. */
PetscErrorCode AppendPolygon(Friction *friction, Rows *rows, FrictionContact *contact, const FrictionGuess *guess,
                             int count, double angle);

/* Appends a facet that takes over force from `old_row`, a facet of the earlier contact. It normalises the direction. */
PetscErrorCode AppendFacetFrom(Friction *friction, Rows *rows, FrictionContact *contact, double direction[3],
                               int old_row, double depth);

/* The largest component of the slip that any facet opposes. */
double FacetsOpposedSlip(const Friction *friction, const FrictionContact *contact);

/* A contact can reuse an earlier one's facets if both have the same number of tangents. */
static inline bool ContinuesFacets(const FrictionContact *contact, const FrictionGuess *guess)
{
  return guess->earlier && guess->earlier->flat == contact->flat;
}

/* For ContactLaw. */
int            FacetsNextRow(const Contacts *contacts, const ContactRow *contact, int *cursor);
double         FacetsForce(const Contacts *contacts, const Rows *rows, const ContactRow *contact, double friction[3]);
PetscErrorCode FacetsFreeze(Contacts *contacts, Rows *rows, const ContactRow *row);
void           FacetsThaw(Contacts *contacts, Rows *rows, const ContactRow *row);

#endif
