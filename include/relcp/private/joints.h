/* The joints that this rank holds: those whose first body it owns. */
#ifndef RELCP_PRIVATE_JOINTS_H
#define RELCP_PRIVATE_JOINTS_H

#include <relcp/joints.h>
#include <relcp/private/rows.h>

typedef struct {
  ReLCPJoint given;
  PetscInt64 index, line; /* its number among all joints; and its line, if it came from a file */
  int        file;        /* among joints->files, or -1 */
  bool       joins_caps;  /* an aLENS link, whose anchors and lengths follow from its rods */

  /* Set when it first meets its bodies. */
  bool   bound;
  double anchor[2][3], axis[2][3]; /* each in its body's frame */
  double relative[4];              /* the second body's orientation in the frame of the first */
  double lever;                    /* the length that turns its angles into gaps */
  double since;                    /* the time from which it is driven */
  int    image[3];                 /* the periods between the bodies' unwrapped positions */

  int    rank[2], point[2]; /* where the bodies are */
  Link   link;              /* its first row, and its bodies in the working copy */
  int    rows, linear_rows; /* those that bind positions come first */
  double allowance[MOTION]; /* of each row: the error that may stay after this step */

  /* At the end of the last step. */
  double force[3], torque[3]; /* on the first body, about its anchor */
  double arm[3], span[3];     /* from that body's centre to its anchor, and from there to the other */
} Joint;

typedef struct {
  bool   warm, untangling, unstabilised;
  double time, dt, relaxation;
} JointRules;

typedef struct {
  char path[200]; /* for messages */
} JointFile;

typedef struct {
  Bodies    *bodies;
  List       list;  /* Joint */
  List       files; /* JointFile, the same on all ranks */
  PetscInt64 added; /* on all ranks, ever */
  double     link_stiffness, link_gap;
  JointRules rules;
  /* What the last survey saw on this rank. */
  double error, squares;
  int    worst;
  /* On all ranks: the last correction, and how many in a row have grown. */
  double mismatch;
  int    rises;
} Joints;

/* How far a joint is from holding. Angles are multiplied by its lever. */
typedef struct {
  double arm[2][3], axis[2][3], span[3];
  double linear[3], angular[3];
  double stretch;    /* of a distance joint or a spring */
  double carried[3]; /* what the deformation of the box adds to the span in one step */
} Strain;

extern const char *const joint_type_names[];

/* Returns false, and says what is wrong with which member, if it is no joint. */
bool JointCheck(const ReLCPJoint *joint, char why[MESSAGE_SIZE / 2]);
void JointName(const Joints *joints, const Joint *joint, char name[PLACE_SIZE]);

/* Ties the joint to the present poses of its bodies. Returns false, and says why, if it cannot be. */
bool JointBind(const Joints *joints, Joint *joint, double time, char why[MESSAGE_SIZE / 2]);
void JointStrain(const Bodies *bodies, const Joint *joint, bool trial, double time, Strain *strain);

/* Takes over this rank's part of new joints, and numbers them. `path` is the file that they came from, or NULL. */
PetscErrorCode JointsAdd(Joints *joints, int count, const Joint added[], const char *path);

PetscErrorCode JointsLoad(Joints *joints, const char *path);
PetscErrorCode JointsDestroy(Joints *joints);

/* After the bodies have moved between ranks: sends each joint to its first body, makes a ghost of the second, and
   exempts the two from contact. Binds new joints, and drops those that have lost a body. */
PetscErrorCode JointsFollowBodies(Joints *joints, double time);

/* Measures the errors at the start poses, or at the trial poses. */
void           JointsSurvey(Joints *joints, bool trial);
PetscErrorCode JointsAppend(Joints *joints, Rows *rows);

/* Returns how far the offsets are from those that would make the rows true at the trial poses. Sets them if asked. */
double JointsCorrect(const Joints *joints, Rows *rows, bool set);
void   JointsReport(Joints *joints, const Rows *rows);

#endif
