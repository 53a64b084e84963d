/* The response to the impacts of one step: what its stages share. They change restitution->velocity in turn. */
#ifndef RELCP_RESTITUTION_RESPONSE_H
#define RELCP_RESTITUTION_RESPONSE_H

#include "restitution/restitution.h"

/* A group is a set of rows that are connected through movable bodies. Its kind says how it gets its friction. */
typedef enum {
  GROUP_SEQUENTIAL, /* after a frictionless impact: right for spheres, whose friction has no normal effect */
  GROUP_SINGLE,     /* one contact, and any joints: by Routh's integration */
  GROUP_PHASED      /* in the compression, and again in the expansion */
} GroupKind;

typedef struct {
  GroupKind kind;
  bool      hit;     /* one of its contacts approaches */
  bool      jointed; /* it has coupled rows */
  bool      loaded;  /* one of its contacts bears force in the steady motion */
} Group;

/* A row of the step that transmits impulses: that of a rigid joint, or a rigid, active row of an application's source.
   A compliant row transmits none, because its force is finite. */
typedef struct {
  int     step_row, first_entry, entries;
  PairRow pair;
  double  offset, force;
  Group   group;
} CoupledRow;

/* What goes with an ImpactContact. */
typedef struct {
  Group   group;
  double  coefficient; /* of friction; the rows are set only if it is positive */
  PairRow row[3];      /* the normal and the two tangents */
  double  offset[3];   /* of the tangents; the first is not used */
  double  compression; /* the normal impulse that has had its friction already */
  double  push[3];     /* an impulse along the rows, for ResponsePush() */
} ContactResponse;

typedef struct {
  ReLCP              lcp;
  ListOf(CoupledRow) coupled;
  int                count; /* of the contacts */
  ImpactContact     *contacts;
  ContactResponse   *responses;
  Rows              *rows;   /* of the problem in hand */
  Clusters          *groups; /* over the coupled rows and then the contacts; NULL until they are needed */
} Response;

/* ---- impact_rows.c ---- */

/* Lists the coupled rows, with the offsets for which they keep their present speeds. */
PetscErrorCode ResponseFindCoupledRows(Response *response);

/* Starts a problem with the coupled rows: all, or those of the groups that are hit. */
PetscErrorCode ResponseBeginRows(Response *response, bool hit_only);
PetscErrorCode ResponseAppendRow(Response *response, Link link, const PairRow *row, double offset);

/* The problem of the normal impulses: all coupled rows, and then a row for each contact. */
PetscErrorCode ResponseAssembleNormals(Response *response);

/* The speeds of the assembled rows, without their offsets. */
PetscErrorCode ResponseRowSpeeds(Response *response, Vec velocity, double speeds[]);

/* Adds impulses of the rows of ResponseAssembleNormals() to their totals. */
void ResponseAddForces(Response *response, const double forces[]);

/* Applies the impact operator to the rows of ResponseAssembleNormals(). May call ReLCPFail(), like the next. */
PetscErrorCode ResponseApplyOperator(Response *response, bool inelastic);

/* Projects a motion on the coupled rows of the groups that are hit. With `homogeneous` their offsets are left out. */
PetscErrorCode ResponseProjectOnCoupledRows(Response *response, bool homogeneous, Vec motion);

/* Adds the effect of each contact's `push` to a motion, and clears the pushes. */
PetscErrorCode ResponsePush(Response *response, Vec motion);

/* The speed of a contact along one of its three rows, under bodies->motion. */
static inline double ResponseSpeed(const Response *response, int k, int direction)
{
  const ImpactContact   *contact = &response->contacts[k];
  const ContactResponse *own = &response->responses[k];

  return PairRowApply(direction ? &own->row[direction] : &contact->found.row, contact->link, response->lcp->bodies) +
         (direction ? own->offset[direction] : contact->found.offset);
}

static inline double ResponseRestitution(const Response *response, int k)
{
  ReLCP       lcp = response->lcp;
  const Pair *pair = PairOfContact(lcp->contacts, &response->contacts[k].found.contact);

  return MaterialsRestitution(&lcp->contacts->materials, lcp->bodies->body[pair->i].material,
                              SecondMaterial(lcp->bodies, pair), lcp->restitution->impact->restitution);
}

static inline bool ResponseApproaches(const Response *response, int k)
{
  return ResponseSpeed(response, k, 0) < -response->contacts[k].slack;
}

/* ---- groups.c ---- */

/* Sets response->groups, unless it is set. */
PetscErrorCode ResponseFindGroups(Response *response);

/* Sets each row's and each contact's Group from bodies->motion. Without `coupled_friction` all are sequential. */
PetscErrorCode ResponseClassifyGroups(Response *response, bool coupled_friction);

/* ---- jointed.c ---- */

/* Brings the joints of the groups that are hit, and the velocities of their bodies, to the end poses of the step. */
PetscErrorCode ResponseTransportJoints(Response *response);

/* Adds the impulses of the coupled rows to the forces that the step reports. */
void ResponseReportCoupledRows(Response *response);

/* ---- friction.c ---- */

/* Sets the coefficients and the rows of friction. bodies->motion must be the steady motion. */
void ResponsePrepareFriction(Response *response);

/* Applies the whole impulse of the contact of each single group. The operator then adds the reactions of joints. */
PetscErrorCode ResponseIntegrateSingles(Response *response);

/* Applies the friction of the compression of phased groups, and none of its other impulses. */
PetscErrorCode ResponseCompress(Response *response);

/* Applies the friction that the normal impulses still allow. If that is not `solved`, contacts may approach. */
PetscErrorCode ResponseSolveFriction(Response *response, bool *solved);

/* ---- energy.c ---- */

/* Scales down the impulses of each group that has gained energy since `incoming`, and ends any approach. It looks at
   the phased groups, and at the sequential ones if `all`. */
PetscErrorCode ResponseLimitEnergy(Response *response, Vec incoming, bool all);

#endif
