/* The ReLCP object, for its interface and its types. */
#ifndef RELCP_IMPL_H
#define RELCP_IMPL_H

#include <relcp.h>
#include <relcp/private/blows.h>
#include <relcp/private/checkpoint.h>
#include <relcp/private/contacts.h>
#include <relcp/private/dynamics.h>
#include <relcp/private/flow.h>
#include <relcp/private/generate.h>
#include <relcp/private/growth.h>
#include <relcp/private/impactimpl.h>
#include <relcp/private/options.h>
#include <relcp/private/output.h>
#include <relcp/private/qp.h>
#include <relcp/private/tables.h>

enum { MOST_RETRIES = 30, MOST_PROXIES = 1000, NAME_SIZE = 128 };

struct _ReLCPOps {
  /* Finds lcp->problem.motion with the three calls below, and sets lcp->reason. */
  PetscErrorCode (*solve)(ReLCP);
  PetscErrorCode (*setfromoptions)(ReLCP, Options);
  PetscErrorCode (*view)(ReLCP, PetscViewer);
  PetscErrorCode (*destroy)(ReLCP);
};

typedef struct {
  ReLCPMonitorFn *function;
  void           *context;
} Monitor;

typedef struct {
  ReLCPForceFn *function;
  void         *context;
} Force;

/* How far the recursion has got. */
typedef struct {
  PetscInt64 rows, iterations; /* of the last solve */
  PetscInt   solves;
  double     violation; /* the larger of the next two */
  double     overlap, joint_error;
} Progress;

/* What a step's recursion took. A solve counts if it is the first, or has new rows. */
typedef struct {
  PetscInt64 solves, iterations;
} Effort;

typedef struct {
  PetscBool on;
  PetscInt  recursions;
  double    motion, smallest, largest; /* the last two are 0 to follow the first step */
  double    first, next;
} Adaptation;

/* What a step with restitution needs beside the LCP. */
typedef struct {
  ReLCPImpact impact;
  Judge       judge;
  Qp          qp;       /* has the rows of the impact, and solves its friction */
  List        ties;     /* the step's rows that it repeats */
  Vec         velocity; /* times the step's length; spins are in the frame of the start pose */
} Rebound;

struct _p_ReLCP {
  PETSCHEADER(struct _ReLCPOps);
  void *data;           /* the type's own */
  bool  bounds_overlap; /* the type's steps end within the tolerance */
  bool  unstabilised;   /* they leave existing overlaps and joint errors as they are */

  double        tolerance;
  PetscBool     tolerance_set, warm, raise_failure, print_solves, print_reason;
  PetscInt      max_recursions, max_retries;
  List          monitors, forces;
  OptionNames   option_names;
  char         *bodies_path, *walls_path, *joints_path;
  bool          bodies_path_loaded, joints_path_loaded, generated, set_up;
  ReadSettings  reading;
  bool          has_boundary_option; /* it overrides a file's, and may wait for a file's bounds */
  ReLCPBoundary boundary_option[3];

  /* The recursion, which knows nothing of shapes. */
  ReLCPSource sources; /* a list, which starts with the contacts */
  QpProblem   problem;
  double      dt;         /* of the present attempt */
  double      relaxation; /* the share of an existing overlap that it removes */
  Progress    progress;
  Effort      last_effort;
  Qp          qp;

  Bodies      bodies;
  Dynamics    dynamics;
  Growth      growth;
  Recipe      recipe; /* the bodies that the options ask to be generated */
  Adaptation  adapt;
  Contacts    contacts;
  Joints      joints;
  Flow        flow;
  Rebound     rebound;
  Output      output;
  Checkpoints checkpoints;
  bool        unchecked;       /* the bodies have changed, and have not passed their checks */
  bool        unsettled;       /* the application has placed bodies since the last step */
  bool        grew;            /* the working copy may hold stretches */
  bool        divided;         /* daughters have turned since the last step */
  double      diameter;        /* the smallest */
  double      left_violation;  /* by the last step */
  double      relaxation_time; /* left for removing the overlap that a longer step allowed */
  double      time_error;      /* what rounding has taken from statistics.time */

  ReLCPStatistics      statistics;
  ReLCPConvergedReason reason;
  char                 failure[MESSAGE_SIZE];
};

extern PetscFunctionList relcp_types;
extern const char *const dynamics_names[], *const mobility_names[];

/* The recursion's moves. Each is collective, and may set a negative lcp->reason. */
PETSC_EXTERN PetscErrorCode ReLCPAppendFirstRows(ReLCP lcp);
PETSC_EXTERN PetscErrorCode ReLCPSolveRows(ReLCP lcp);
/* Measures progress.violation at the last solution. If `append` is set, the sources act on it, and `changed` tells
   whether any did. */
PETSC_EXTERN PetscErrorCode ReLCPInspect(ReLCP lcp, bool append, bool *changed);

/* Sets the reason. `detail` may be empty on all ranks but one. */
PetscErrorCode ReLCPFail(ReLCP lcp, ReLCPConvergedReason reason, char detail[MESSAGE_SIZE]);
PetscErrorCode ReLCPFailOnOverlap(ReLCP lcp, ReLCPConvergedReason reason, const char *circumstance);
void           ReLCPNameRow(ReLCP lcp, int row, char text[NAME_SIZE]);
void           ReLCPNameContact(const ReLCPContact *contact, char text[NAME_SIZE]);
PetscErrorCode ReLCPPrintReason(ReLCP lcp);
const char    *ReLCPReasonName(ReLCPConvergedReason reason);

PetscErrorCode ReLCPCreate_Recursive(ReLCP lcp);
PetscErrorCode ReLCPCreate_Single(ReLCP lcp);
PetscErrorCode ReLCPCreate_Multisphere(ReLCP lcp);
PetscErrorCode TSCreate_ReLCP(TS ts);

/* Leaves the time step in the options under the spelling that this PETSc reads, and sets dt to it if it is there. */
PetscErrorCode TSReLCPCheckStepOptions(TS ts, double *dt);

/* Takes from a restart what the options leave open. */
PetscErrorCode TSReLCPTakeSchedule(TS ts, const Schedule *schedule);

PetscErrorCode ReLCPSetProblem(ReLCP lcp, const Bodies *bodies, Mat W, Vec free_motion, Vec motion);
PetscErrorCode ReLCPRecurse(ReLCP lcp);

PetscErrorCode ReLCPEnsureSwarm(ReLCP lcp);
PetscErrorCode ReLCPReadBodyOptions(ReLCP lcp, Options o);
PetscErrorCode ReLCPCheckBoundary(ReLCP lcp, const double bounds[6], const ReLCPBoundary boundary[3]);
PetscErrorCode ReLCPReadFrictionOptions(ReLCP lcp, Options o);
PetscErrorCode ReLCPViewFriction(ReLCP lcp, PetscViewer viewer);

/* Chooses the model of friction and the Tao type, or refuses settings that do not go together. */
PetscErrorCode ReLCPChooseSolver(ReLCP lcp, TaoType *type);
PetscErrorCode ReLCPReadWallOptions(ReLCP lcp, Options o);
PetscErrorCode ReLCPPlanMotions(ReLCP lcp, double dt);
PetscErrorCode ReLCPInspectContacts(ReLCPSource source, const ReLCPTrial *trial, PetscReal *violation, void *context);
PetscErrorCode ReLCPCoverMotion(ReLCP lcp, Vec motion);
/* A new step also divides bodies, and lets them flow in and out. */
PetscErrorCode ReLCPRefreshBodies(ReLCP lcp, bool new_step);

/* Walls or joints have changed: the neighbour list has to be built again, and something may overlap. */
PetscErrorCode ReLCPNoteSceneChange(ReLCP lcp);
PetscErrorCode ReLCPReadJointOptions(ReLCP lcp, Options o);
PetscErrorCode ReLCPReadFlowOptions(ReLCP lcp, Options o);
PetscErrorCode ReLCPCheckJoints(ReLCP lcp);
ReLCPSourceFn  ReLCPInspectJoints;
PetscErrorCode ReLCPReadMediumOptions(ReLCP lcp, Options o);
PetscErrorCode ReLCPCheckMedium(ReLCP lcp);
PetscErrorCode ReLCPViewMedium(ReLCP lcp, PetscViewer viewer);
PetscErrorCode ReLCPUpdateCoupling(ReLCP lcp);

PetscErrorCode ReLCPReadDeformationOptions(ReLCP lcp, Options o);
PetscErrorCode ReLCPCheckDeformation(ReLCP lcp);
PetscErrorCode ReLCPMeasureFraction(ReLCP lcp);
PetscErrorCode ReLCPRecogniseJam(ReLCP lcp, bool met_jam);

PetscErrorCode ReLCPReadAdaptOptions(ReLCP lcp, Options o);
PetscErrorCode ReLCPAdaptStep(ReLCP lcp);
PetscErrorCode ReLCPReadRecipeOptions(ReLCP lcp, Options o);
PetscErrorCode ReLCPReadShapeOptions(Options o, const char *const options[3],
                                     ReLCPBody *model); /* shape, size, parameters */
PetscErrorCode ReLCPGenerate(ReLCP lcp, const Recipe *recipe);
PetscErrorCode ReLCPUntangle(ReLCP lcp, double depth, double goal);

PetscErrorCode ReLCPCreateRebound(ReLCP lcp);
PetscErrorCode ReLCPDestroyRebound(ReLCP lcp);
PetscErrorCode ReLCPCheckRestitution(ReLCP lcp);

/* After the recursion. If an impact has `happened`, lcp->rebound.velocity holds the velocities of all bodies. */
PetscErrorCode ReLCPRebound(ReLCP lcp, bool *happened);

/* Applies the blows to lcp->rebound.velocity, which is also in bodies->motion, and keeps those that get a force. */
PetscErrorCode ReLCPStrike(ReLCP lcp);

/* One nominal step of size dt, which ends at exactly `end`. It raises no error if the step fails. */
PetscErrorCode ReLCPAdvance(ReLCP lcp, double dt, double end);
PetscErrorCode ReLCPRaiseFailure(ReLCP lcp);
PetscErrorCode ReLCPRecord(ReLCP lcp, OutputMoment moment);

/* Where a step of size dt ends, without the drift of a plain sum. */
double ReLCPNextTime(ReLCP lcp, double dt);

static inline bool ReLCPGrows(ReLCP lcp)
{
  return lcp->growth.rate > 0 || lcp->growth.growth;
}

static inline bool ReLCPBounces(ReLCP lcp)
{
  return lcp->rebound.impact->restitution > 0;
}

static inline MPI_Comm ReLCPComm(ReLCP lcp)
{
  return PetscObjectComm((PetscObject)lcp);
}

#endif
