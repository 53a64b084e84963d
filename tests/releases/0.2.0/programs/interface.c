/* All that the public headers of 0.2.0 declare. It compiles and links only while each of these keeps its meaning. */
#include <relcp.h>
#include <stddef.h>

#define SAME_TYPE(a, b) __builtin_types_compatible_p(__typeof__(a), __typeof__(b))
#define TYPE(name, ...) _Static_assert(SAME_TYPE(name, __VA_ARGS__), #name)
#define VALUE(name, value) _Static_assert((name) == (value), #name)
#define TEXT(name, text) _Static_assert(__builtin_strcmp(name, text) == 0, #name)

/* Offsets depend on how PETSc was configured, so they come from a copy of each struct. */
#define MEMBER(type, name)                                                                                             \
  _Static_assert(offsetof(type, name) == offsetof(Old##type, name) &&                                                  \
                     SAME_TYPE(((type *)0)->name, ((Old##type *)0)->name),                                             \
                 #type "." #name)

/* A struct that the caller allocates may grow only together with the soname. */
#ifdef SAME_SONAME
#define SIZE(type) _Static_assert(sizeof(type) == sizeof(Old##type), #type)
#else
#define SIZE(type) _Static_assert(sizeof(type) >= sizeof(Old##type), #type)
#endif

/* The pointer is external, so that the linker has to find the function. */
#define FUNCTION(name, ...) PetscErrorCode (*const old_##name)(__VA_ARGS__) = name

TEXT(RELCP_FIELD_ID, "ReLCP_id");
TEXT(RELCP_FIELD_PARENT, "ReLCP_parent");
TEXT(RELCP_FIELD_SHAPE, "ReLCP_shape");
TEXT(RELCP_FIELD_SIZE, "ReLCP_size");
TEXT(RELCP_FIELD_SHAPE_PARAMETERS, "ReLCP_shape_parameters");
TEXT(RELCP_FIELD_POSITION, "ReLCP_position");
TEXT(RELCP_FIELD_IMAGE, "ReLCP_image");
TEXT(RELCP_FIELD_ORIENTATION, "ReLCP_orientation");
TEXT(RELCP_FIELD_VELOCITY, "ReLCP_velocity");
TEXT(RELCP_FIELD_ANGULAR_VELOCITY, "ReLCP_angular_velocity");
TEXT(RELCP_FIELD_FORCE, "ReLCP_force");
TEXT(RELCP_FIELD_MASS, "ReLCP_mass");
TEXT(RELCP_FIELD_FIXED, "ReLCP_fixed");
TEXT(RELCP_FIELD_MATERIAL, "ReLCP_material");
TEXT(RELCP_FIELD_CONTACT_FORCE, "ReLCP_contact_force");
TEXT(RELCP_FIELD_CONTACT_TORQUE, "ReLCP_contact_torque");
TEXT(RELCP_FIELD_STRESS, "ReLCP_stress");
TEXT(RELCPIMPACTREFLECTIONS, "reflections");
TEXT(RELCPIMPACTPAIRWISE, "pairwise");
TEXT(RELCPRECURSIVE, "recursive");
TEXT(RELCPSINGLE, "single");
TEXT(RELCPMULTISPHERE, "multisphere");
TEXT(TAOBBPGD, "bbpgd");
TEXT(TAOPROJCG, "projcg");
TEXT(TAOPGS, "pgs");
TEXT(TAOAPGD, "apgd");
TEXT(TAOINTERIOR, "interior");
TEXT(TSRELCP, "relcp");
TYPE(RELCP_VERSION[0], char);

VALUE(RELCP_BOUNDARY_NONE, 0);
VALUE(RELCP_BOUNDARY_WALL, 1);
VALUE(RELCP_BOUNDARY_PERIODIC, 2);
VALUE(RELCP_OVERDAMPED, 0);
VALUE(RELCP_INERTIAL, 1);
VALUE(RELCP_FRICTION_CONE, 0);
VALUE(RELCP_FRICTION_POLYHEDRAL, 1);
VALUE(RELCP_FRICTION_RECURSIVE, 2);
VALUE(RELCP_FRICTION_DEFAULT, 3);
VALUE(RELCP_LAYOUT_RANDOM, 0);
VALUE(RELCP_LAYOUT_LATTICE, 1);
VALUE(RELCP_JOINT_BALL, 0);
VALUE(RELCP_JOINT_HINGE, 1);
VALUE(RELCP_JOINT_SLIDER, 2);
VALUE(RELCP_JOINT_WELD, 3);
VALUE(RELCP_JOINT_DISTANCE, 4);
VALUE(RELCP_JOINT_SPRING, 5);
VALUE(RELCP_SPHERE, 0);
VALUE(RELCP_SPHEROCYLINDER, 1);
VALUE(RELCP_ELLIPSOID, 2);
VALUE(RELCP_TORUS, 3);
VALUE(RELCP_SUPERELLIPSOID, 4);
VALUE(RELCP_FIRST_REGISTERED_SHAPE, 64);
VALUE(RELCP_LAST_REGISTERED_SHAPE, 127);
VALUE(RELCP_WALL_PLANE, 0);
VALUE(RELCP_WALL_SPHERE, 1);
VALUE(RELCP_WALL_CYLINDER, 2);
VALUE(RELCP_WALL_CONE, 3);
VALUE(RELCP_WALL_FUNNEL, 4);
VALUE(RELCP_CONVERGED_TOLERANCE, 1);
VALUE(RELCP_CONVERGED_ONE_SOLVE, 2);
VALUE(RELCP_CONVERGED_ITERATING, 0);
VALUE(RELCP_DIVERGED_MAX_IT, -1);
VALUE(RELCP_DIVERGED_QP, -2);
VALUE(RELCP_DIVERGED_JAMMED, -3);
VALUE(RELCP_DIVERGED_NOT_FINITE, -4);
VALUE(RELCP_DIVERGED_TOO_FAST, -5);
VALUE(RELCP_DIVERGED_IMPACT, -6);
VALUE(RELCP_BLOCK_UNILATERAL, 0);
VALUE(RELCP_BLOCK_FREE, 1);
VALUE(RELCP_BLOCK_CONE, 2);
VALUE(RELCP_MOBILITY_ISOTROPIC, 0);
VALUE(RELCP_MOBILITY_ANISOTROPIC, 1);
VALUE(RELCP_MOBILITY_RPY, 2);

TYPE(ReLCPType, const char *);
TYPE(ReLCPImpactType, const char *);
TYPE(ReLCPForceFn, PetscErrorCode(ReLCP, PetscReal, DM, Vec, void *));
TYPE(ReLCPGrowthFn, PetscErrorCode(ReLCP, PetscReal, DM, PetscReal *, void *));
TYPE(ReLCPDivisionFn, PetscErrorCode(ReLCP, DM, PetscInt, const ReLCPBody *, PetscBool *, ReLCPBody *, void *));
TYPE(ReLCPSupportFn, void(const double *, const double *, double *, void *));
TYPE(ReLCPMonitorFn, PetscErrorCode(ReLCP, const ReLCPStatistics *, void *));
TYPE(ReLCPSourceFn, PetscErrorCode(ReLCPSource, const ReLCPTrial *, PetscReal *, void *));
TYPE(ReLCPObjectiveFn, PetscErrorCode(ReLCPSource, Vec, PetscReal *, Vec, void *));
TYPE(ReLCPMatrixFn, PetscErrorCode(ReLCP, PetscReal, DM, Mat *, void *));
TYPE(ReLCPFlowFn, PetscErrorCode(PetscReal, const PetscReal *, PetscReal *, PetscReal *, void *));
TYPE(ReLCPMotionFn, PetscErrorCode(PetscReal, PetscReal *, PetscReal *, void *));

typedef struct {
  PetscInt64 id;
  ReLCPShape shape;
  PetscBool  fixed;
  PetscReal  size[3];
  PetscReal  position[3];
  PetscReal  orientation[4];
  PetscReal  velocity[3], angular_velocity[3];
  PetscReal  force[3];
  PetscReal  mass;
  PetscInt   material;
  PetscReal  shape_parameters[2];
} OldReLCPBody;
MEMBER(ReLCPBody, id);
MEMBER(ReLCPBody, shape);
MEMBER(ReLCPBody, fixed);
MEMBER(ReLCPBody, size);
MEMBER(ReLCPBody, position);
MEMBER(ReLCPBody, orientation);
MEMBER(ReLCPBody, velocity);
MEMBER(ReLCPBody, angular_velocity);
MEMBER(ReLCPBody, force);
MEMBER(ReLCPBody, mass);
MEMBER(ReLCPBody, material);
MEMBER(ReLCPBody, shape_parameters);
SIZE(ReLCPBody);

typedef struct {
  PetscInt64 id[2];
  PetscInt   wall;
  PetscReal  point[3];
  PetscReal  normal[3];
  PetscReal  force;
  PetscReal  friction[3];
} OldReLCPContact;
MEMBER(ReLCPContact, id);
MEMBER(ReLCPContact, wall);
MEMBER(ReLCPContact, point);
MEMBER(ReLCPContact, normal);
MEMBER(ReLCPContact, force);
MEMBER(ReLCPContact, friction);
SIZE(ReLCPContact);

typedef struct {
  PetscBool  converged;
  PetscInt64 rounds;
  PetscInt64 qp_iterations;
  PetscInt64 detections;
  PetscInt64 equalities;
} OldReLCPImpactStatistics;
MEMBER(ReLCPImpactStatistics, converged);
MEMBER(ReLCPImpactStatistics, rounds);
MEMBER(ReLCPImpactStatistics, qp_iterations);
MEMBER(ReLCPImpactStatistics, detections);
MEMBER(ReLCPImpactStatistics, equalities);

typedef struct {
  ReLCPJointType type;
  PetscInt64     id[2];
  PetscBool      ground;
  PetscBool      collide;
  PetscReal      anchor[3], second_anchor[3];
  PetscReal      axis[3];
  PetscReal      stiffness;
  PetscReal      rest_length;
  PetscReal      rate;
} OldReLCPJoint;
MEMBER(ReLCPJoint, type);
MEMBER(ReLCPJoint, id);
MEMBER(ReLCPJoint, ground);
MEMBER(ReLCPJoint, collide);
MEMBER(ReLCPJoint, anchor);
MEMBER(ReLCPJoint, second_anchor);
MEMBER(ReLCPJoint, axis);
MEMBER(ReLCPJoint, stiffness);
MEMBER(ReLCPJoint, rest_length);
MEMBER(ReLCPJoint, rate);
SIZE(ReLCPJoint);

typedef struct {
  PetscInt   step;
  PetscReal  time, dt;
  PetscInt64 bodies;
  PetscInt64 constraints;
  PetscInt64 contacts;
  PetscInt64 recursions;
  PetscInt64 qp_iterations;
  PetscInt   retries;
  PetscReal  max_overlap;
  PetscReal  pressure;
  PetscReal  seconds;
  PetscReal  proxy_overlap;
  PetscReal  joint_error;
  PetscInt64 impacts;
  PetscInt64 impact_rounds;
  PetscReal  stress[9];
  PetscReal  volume_fraction;
} OldReLCPStatistics;
MEMBER(ReLCPStatistics, step);
MEMBER(ReLCPStatistics, time);
MEMBER(ReLCPStatistics, dt);
MEMBER(ReLCPStatistics, bodies);
MEMBER(ReLCPStatistics, constraints);
MEMBER(ReLCPStatistics, contacts);
MEMBER(ReLCPStatistics, recursions);
MEMBER(ReLCPStatistics, qp_iterations);
MEMBER(ReLCPStatistics, retries);
MEMBER(ReLCPStatistics, max_overlap);
MEMBER(ReLCPStatistics, pressure);
MEMBER(ReLCPStatistics, seconds);
MEMBER(ReLCPStatistics, proxy_overlap);
MEMBER(ReLCPStatistics, joint_error);
MEMBER(ReLCPStatistics, impacts);
MEMBER(ReLCPStatistics, impact_rounds);
MEMBER(ReLCPStatistics, stress);
MEMBER(ReLCPStatistics, volume_fraction);

typedef struct {
  ReLCPBlockKind   kind;
  PetscInt         rows, columns;
  const PetscInt  *indices;
  const PetscReal *values;
  const PetscReal *offsets;
  PetscReal        compliance;
  PetscReal        friction;
  PetscInt64       key[4];
} OldReLCPBlock;
MEMBER(ReLCPBlock, kind);
MEMBER(ReLCPBlock, rows);
MEMBER(ReLCPBlock, columns);
MEMBER(ReLCPBlock, indices);
MEMBER(ReLCPBlock, values);
MEMBER(ReLCPBlock, offsets);
MEMBER(ReLCPBlock, compliance);
MEMBER(ReLCPBlock, friction);
MEMBER(ReLCPBlock, key);
SIZE(ReLCPBlock);

typedef struct {
  PetscInt  solves;
  Vec       motion;
  PetscReal dt;
  PetscReal tolerance;
} OldReLCPTrial;
MEMBER(ReLCPTrial, solves);
MEMBER(ReLCPTrial, motion);
MEMBER(ReLCPTrial, dt);
MEMBER(ReLCPTrial, tolerance);

typedef struct {
  ReLCPWallShape shape;
  PetscBool      outside;
  PetscReal      point[3];
  PetscReal      axis[3];
  PetscReal      radius;
  PetscReal      angle;
  PetscInt       material;
} OldReLCPWall;
MEMBER(ReLCPWall, shape);
MEMBER(ReLCPWall, outside);
MEMBER(ReLCPWall, point);
MEMBER(ReLCPWall, axis);
MEMBER(ReLCPWall, radius);
MEMBER(ReLCPWall, angle);
MEMBER(ReLCPWall, material);
SIZE(ReLCPWall);

typedef struct {
  PetscReal      velocity[3], angular_velocity[3];
  PetscReal      amplitude[3], frequency;
  PetscReal      pivot[3];
  ReLCPMotionFn *function;
  void          *context;
} OldReLCPMotion;
MEMBER(ReLCPMotion, velocity);
MEMBER(ReLCPMotion, angular_velocity);
MEMBER(ReLCPMotion, amplitude);
MEMBER(ReLCPMotion, frequency);
MEMBER(ReLCPMotion, pivot);
MEMBER(ReLCPMotion, function);
MEMBER(ReLCPMotion, context);
SIZE(ReLCPMotion);

FUNCTION(ReLCPShapeRegister, const char *, ReLCPSupportFn *, void *, ReLCPShape *);
FUNCTION(ReLCPSwarmRegisterFields, DM);
FUNCTION(ReLCPSetSwarm, ReLCP, DM);
FUNCTION(ReLCPGetSwarm, ReLCP, DM *);
FUNCTION(ReLCPAddBodies, ReLCP, PetscInt, const ReLCPBody *);
FUNCTION(ReLCPRemoveBodies, ReLCP, PetscInt, const PetscInt64 *);
FUNCTION(ReLCPSetInflow, ReLCP, const ReLCPBody *, const PetscReal *, PetscReal);
FUNCTION(ReLCPSetRemoveOutside, ReLCP, const PetscReal *);
FUNCTION(ReLCPLoadBodies, ReLCP, const char *);
FUNCTION(ReLCPSaveBodies, ReLCP, const char *);
FUNCTION(ReLCPGetBody, ReLCP, PetscInt64, ReLCPBody *);
FUNCTION(ReLCPGetKineticEnergy, ReLCP, PetscReal *, PetscReal *);
FUNCTION(ReLCPGetContactCount, ReLCP, PetscInt *);
FUNCTION(ReLCPGetContact, ReLCP, PetscInt, ReLCPContact *);
FUNCTION(ReLCPSetBox, ReLCP, const PetscReal *, const ReLCPBoundary *);
FUNCTION(ReLCPGetBox, ReLCP, PetscReal *, ReLCPBoundary *);
FUNCTION(ReLCPSetShearRate, ReLCP, PetscReal);
FUNCTION(ReLCPSetShearShift, ReLCP, PetscReal);
FUNCTION(ReLCPGetShearShift, ReLCP, PetscReal *);
FUNCTION(ReLCPSetShrinkRate, ReLCP, const PetscReal *);
FUNCTION(ReLCPSetSeed, ReLCP, PetscInt);
FUNCTION(ReLCPSetPlanar, ReLCP, PetscBool);
FUNCTION(ReLCPSetDynamics, ReLCP, ReLCPDynamics);
FUNCTION(ReLCPSetDrag, ReLCP, PetscReal);
FUNCTION(ReLCPSetDensity, ReLCP, PetscReal);
FUNCTION(ReLCPSetGravity, ReLCP, const PetscReal *);
FUNCTION(ReLCPSetRadialForce, ReLCP, PetscReal);
FUNCTION(ReLCPAddForce, ReLCP, ReLCPForceFn *, void *);
FUNCTION(ReLCPSaveCheckpoint, ReLCP, const char *);
FUNCTION(ReLCPSetRestart, ReLCP, const char *);
FUNCTION(ReLCPGetInterrupted, ReLCP, PetscBool *);
FUNCTION(ReLCPSetFriction, ReLCP, PetscReal);
FUNCTION(ReLCPSetPairFriction, ReLCP, PetscInt, PetscInt, PetscReal);
FUNCTION(ReLCPSetFrictionModel, ReLCP, ReLCPFrictionModel);
FUNCTION(ReLCPSetFrictionDirections, ReLCP, PetscInt);
FUNCTION(ReLCPSetFrictionRelaxed, ReLCP, PetscBool);
FUNCTION(ReLCPGenerateBodies, ReLCP, ReLCPLayout, const ReLCPBody *, PetscInt, PetscReal);
FUNCTION(ReLCPGenerateChainmail, ReLCP, const ReLCPBody *, PetscInt, PetscInt);
FUNCTION(ReLCPSetGrowth, ReLCP, PetscReal, PetscReal);
FUNCTION(ReLCPSetDivision, ReLCP, PetscReal, PetscReal);
FUNCTION(ReLCPSetGrowthFunction, ReLCP, ReLCPGrowthFn *, void *);
FUNCTION(ReLCPSetDivisionFunction, ReLCP, ReLCPDivisionFn *, void *);
FUNCTION(ReLCPSetRestitution, ReLCP, PetscReal);
FUNCTION(ReLCPGetImpact, ReLCP, ReLCPImpact *);
FUNCTION(ReLCPImpactRegister, const char *, PetscErrorCode (*)(ReLCPImpact));
FUNCTION(ReLCPImpactCreate, MPI_Comm, ReLCPImpact *);
FUNCTION(ReLCPImpactSetType, ReLCPImpact, ReLCPImpactType);
FUNCTION(ReLCPImpactGetType, ReLCPImpact, ReLCPImpactType *);
FUNCTION(ReLCPImpactSetOptionsPrefix, ReLCPImpact, const char *);
FUNCTION(ReLCPImpactSetFromOptions, ReLCPImpact);
FUNCTION(ReLCPImpactView, ReLCPImpact, PetscViewer);
FUNCTION(ReLCPImpactDestroy, ReLCPImpact *);
FUNCTION(ReLCPImpactSetRestitution, ReLCPImpact, PetscReal);
FUNCTION(ReLCPImpactSetTolerances, ReLCPImpact, PetscReal, PetscInt);
FUNCTION(ReLCPImpactSetDetection, ReLCPImpact, PetscBool, PetscReal);
FUNCTION(ReLCPImpactPairwiseSetRandom, ReLCPImpact, PetscBool, PetscInt);
FUNCTION(ReLCPImpactApply, ReLCPImpact, Mat, Mat, Vec, Vec);
FUNCTION(ReLCPImpactGetStatistics, ReLCPImpact, const ReLCPImpactStatistics **);
FUNCTION(ReLCPAddJoints, ReLCP, PetscInt, const ReLCPJoint *);
FUNCTION(ReLCPLoadJoints, ReLCP, const char *);
FUNCTION(ReLCPGetJointForce, ReLCP, PetscInt64, PetscReal *, PetscReal *);
FUNCTION(ReLCPInitializePackage, void);
FUNCTION(ReLCPPlainErrorHandler, MPI_Comm, int, const char *, const char *, PetscErrorCode, PetscErrorType,
         const char *, void *);
FUNCTION(ReLCPRegister, const char *, PetscErrorCode (*)(ReLCP));
FUNCTION(ReLCPCreate, MPI_Comm, ReLCP *);
FUNCTION(ReLCPSetType, ReLCP, ReLCPType);
FUNCTION(ReLCPGetType, ReLCP, ReLCPType *);
FUNCTION(ReLCPSetOptionsPrefix, ReLCP, const char *);
FUNCTION(ReLCPAppendOptionsPrefix, ReLCP, const char *);
FUNCTION(ReLCPGetOptionsPrefix, ReLCP, const char **);
FUNCTION(ReLCPSetFromOptions, ReLCP);
FUNCTION(ReLCPSetUp, ReLCP);
FUNCTION(ReLCPView, ReLCP, PetscViewer);
FUNCTION(ReLCPDestroy, ReLCP *);
FUNCTION(ReLCPSetOverlapTolerance, ReLCP, PetscReal);
FUNCTION(ReLCPGetOverlapTolerance, ReLCP, PetscReal *);
FUNCTION(ReLCPSetLimits, ReLCP, PetscInt, PetscInt);
FUNCTION(ReLCPSetTaoType, ReLCP, TaoType);
FUNCTION(ReLCPSetWarmStart, ReLCP, PetscBool);
FUNCTION(ReLCPMultisphereSetCount, ReLCP, PetscInt);
FUNCTION(ReLCPSingleSetStabilised, ReLCP, PetscBool);
FUNCTION(ReLCPSetErrorIfNotConverged, ReLCP, PetscBool);
FUNCTION(ReLCPStep, ReLCP, PetscReal);
FUNCTION(ReLCPGetNextTimeStep, ReLCP, PetscReal *);
FUNCTION(ReLCPFinish, ReLCP);
FUNCTION(ReLCPSolve, ReLCP, Mat, Vec, Vec);
FUNCTION(ReLCPGetConvergedReason, ReLCP, ReLCPConvergedReason *);
FUNCTION(ReLCPGetConvergedReasonString, ReLCP, const char **);
FUNCTION(ReLCPGetStatistics, ReLCP, const ReLCPStatistics **);
FUNCTION(ReLCPGetOperators, ReLCP, Mat *, Mat *, Mat *);
FUNCTION(ReLCPGetForces, ReLCP, Vec *);
FUNCTION(ReLCPMonitorSet, ReLCP, ReLCPMonitorFn *, void *);
FUNCTION(ReLCPMonitorCancel, ReLCP);
FUNCTION(ReLCPAddSource, ReLCP, ReLCPSourceFn *, void *, ReLCPSource *);
FUNCTION(ReLCPSourceSetObjective, ReLCPSource, ReLCPObjectiveFn *);
FUNCTION(ReLCPSourceAppend, ReLCPSource, const ReLCPBlock *, PetscInt *);
FUNCTION(ReLCPSourceSetOffset, ReLCPSource, PetscInt, PetscReal);
FUNCTION(ReLCPSetMobilityModel, ReLCP, ReLCPMobilityModel);
FUNCTION(ReLCPSetViscosity, ReLCP, PetscReal);
FUNCTION(ReLCPSetMobilityFunction, ReLCP, ReLCPMatrixFn *, void *);
FUNCTION(ReLCPSetResistanceFunction, ReLCP, ReLCPMatrixFn *, void *);
FUNCTION(ReLCPGetResistanceKSP, ReLCP, KSP *);
FUNCTION(ReLCPSetThermalEnergy, ReLCP, PetscReal);
FUNCTION(ReLCPSetPropulsion, ReLCP, PetscReal);
FUNCTION(ReLCPSetLinearFlow, ReLCP, const PetscReal *, const PetscReal *);
FUNCTION(ReLCPSetFlowFunction, ReLCP, ReLCPFlowFn *, void *);
FUNCTION(ReLCPTaoSetCones, Tao, Vec, PetscBool);
FUNCTION(TSReLCPSetReLCP, TS, ReLCP);
FUNCTION(TSReLCPGetReLCP, TS, ReLCP *);
FUNCTION(TSReLCPSetProgress, TS, PetscBool);
FUNCTION(ReLCPAddWall, ReLCP, const ReLCPWall *, PetscInt *);
FUNCTION(ReLCPLoadWalls, ReLCP, const char *);
FUNCTION(ReLCPRemoveWall, ReLCP, PetscInt);
FUNCTION(ReLCPGetWall, ReLCP, PetscInt, ReLCPWall *);
FUNCTION(ReLCPGetWallForce, ReLCP, PetscInt, PetscReal *, PetscReal *);
FUNCTION(ReLCPSetWallMaterial, ReLCP, PetscInt, PetscInt);
FUNCTION(ReLCPSetWallMotion, ReLCP, PetscInt, const ReLCPMotion *);
FUNCTION(ReLCPSetBodyMotion, ReLCP, PetscInt64, PetscInt64, const ReLCPMotion *);
FUNCTION(ReLCPSetMoveFixed, ReLCP, PetscBool);

PetscClassId *const old_class_ids[] = {&RELCP_CLASSID, &RELCP_IMPACT_CLASSID};

int main(void)
{
  /* A static assertion cannot compare reals. */
  const PetscReal present_length = RELCP_PRESENT_LENGTH;

  return present_length != -1;
}
