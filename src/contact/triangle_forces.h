/* The forces on the triangles of mesh walls. */
#ifndef RELCP_CONTACT_TRIANGLE_FORCES_H
#define RELCP_CONTACT_TRIANGLE_FORCES_H

#include "contact/contacts.h"

typedef struct {
  int    wall, triangle;
  double force[3];
} TriangleForce;

typedef ListOf(TriangleForce) TriangleForces;

/* Collective, after a step. Gives every rank the triangles that its contacts load, in the order of their numbers. */
PetscErrorCode ContactsTriangleForces(const Contacts *contacts, const Rows *rows, TriangleForces *forces);

#endif
