/* Setters, getters and options reach the same settings, and a restart gives them back. */
#include "../support/harness.h"

/* Every value differs from its default and from the others. */
static const char stored_options[] =
    "-relcp_max_it 11 -relcp_max_retries 4 -relcp_tao_type apgd -relcp_warm_start 0 -relcp_mat_type reference "
    "-relcp_type multisphere -relcp_multisphere_count 5 -relcp_single_stabilised 0 -relcp_adapt "
    "-relcp_adapt_motion 0.2 -relcp_adapt_recursions 9 -relcp_adapt_dt_min 0.001 -relcp_adapt_dt_max 2 "
    "-relcp_box 0,10,0,11,0,12 -relcp_boundary periodic,periodic,wall -relcp_box_material 3 -relcp_shear_rate 0.3 "
    "-relcp_shrink_rate 0.01,0.02,0.03 -relcp_seed 17 -relcp_planar -relcp_density 2.5 -relcp_gravity 1,2,3 "
    "-relcp_radial_force -0.5 -relcp_move_fixed -relcp_friction 0.4 -relcp_friction_pairs 1,2,0.7 "
    "-relcp_friction_model polyhedral -relcp_friction_directions 12 -relcp_friction_relaxed -relcp_growth_rate 0.6 "
    "-relcp_friction_tol 0.02 "
    "-relcp_division_length 8 -relcp_division_noise 0.15 -relcp_division_turn 1.5 -relcp_link_stiffness 50 "
    "-relcp_link_gap 0.05 -relcp_mobility anisotropic -relcp_viscosity 3.5 -relcp_kt 0.25 -relcp_propulsion 4.5 "
    "-relcp_flow_velocity 4,5,6 -relcp_flow_gradient 0,0,7,0,0,8,0,0,0 -relcp_inflow_rate 6.5 "
    "-relcp_inflow_region 1,2,3,4,5,6 -relcp_inflow_size 0.35 -relcp_remove_outside -1,20,-2,21,-3,22 "
    "-relcp_trajectory_interval 13 -relcp_trajectory_contacts -relcp_impact_friction_tao_type apgd "
    "-relcp_impact_tao_type bbpgd -relcp_impact_tol 1e-6 -relcp_impact_max_it 77 -relcp_impact_detect_equalities 0 "
    "-relcp_impact_equality_angle 0.002 -relcp_impact_pairwise_random";

/* The getter's outputs are named in the condition, and are spoilt first so that none keeps an earlier value. */
typedef struct {
  PetscInt    n, m;
  PetscReal   x, y, u[9], v[9];
  PetscBool   flag;
  const char *text, *other;
} Outputs;

#define ExpectGets(call, condition)                                                                                    \
  do {                                                                                                                 \
    o = (Outputs){.n = -9, .m = -9, .x = NAN, .y = NAN, .text = "", .other = ""};                                      \
    PetscCall(call);                                                                                                   \
    Expect(condition);                                                                                                 \
  } while (0)

static PetscErrorCode SetStoredByCalls(ReLCP lcp)
{
  ReLCPImpact impact;

  PetscFunctionBeginUser;
  PetscCall(ReLCPSetLimits(lcp, 11, 4));
  PetscCall(ReLCPSetTaoType(lcp, TAOAPGD));
  PetscCall(ReLCPSetWarmStart(lcp, PETSC_FALSE));
  PetscCall(ReLCPSetMatType(lcp, RELCP_MAT_REFERENCE));
  PetscCall(ReLCPSetType(lcp, RELCPMULTISPHERE));
  PetscCall(ReLCPMultisphereSetCount(lcp, 5));
  PetscCall(ReLCPSingleSetStabilised(lcp, PETSC_FALSE));
  PetscCall(ReLCPSetAdaptive(lcp, PETSC_TRUE));
  PetscCall(ReLCPSetAdaptTargets(lcp, 0.2, 9));
  PetscCall(ReLCPSetAdaptStepLimits(lcp, 0.001, 2));
  PetscCall(ReLCPSetBoxMaterial(lcp, 3));
  PetscCall(ReLCPSetBox(lcp, (double[6]){0, 10, 0, 11, 0, 12}, (ReLCPBoundary[3]){RELCP_BOUNDARY_NONE}));
  PetscCall(
      ReLCPSetBoundary(lcp, (ReLCPBoundary[3]){RELCP_BOUNDARY_PERIODIC, RELCP_BOUNDARY_PERIODIC, RELCP_BOUNDARY_WALL}));
  PetscCall(ReLCPSetShearRate(lcp, 0.3));
  PetscCall(ReLCPSetShrinkRate(lcp, (double[3]){0.01, 0.02, 0.03}));
  PetscCall(ReLCPSetSeed(lcp, 17));
  PetscCall(ReLCPSetPlanar(lcp, PETSC_TRUE));
  PetscCall(ReLCPSetDensity(lcp, 2.5));
  PetscCall(ReLCPSetGravity(lcp, (double[3]){1, 2, 3}));
  PetscCall(ReLCPSetRadialForce(lcp, -0.5));
  PetscCall(ReLCPSetMoveFixed(lcp, PETSC_TRUE));
  PetscCall(ReLCPSetFriction(lcp, 0.4));
  PetscCall(ReLCPSetPairFriction(lcp, 1, 2, 0.7));
  PetscCall(ReLCPSetFrictionModel(lcp, RELCP_FRICTION_POLYHEDRAL));
  PetscCall(ReLCPSetFrictionDirections(lcp, 12));
  PetscCall(ReLCPSetFrictionTolerance(lcp, 0.02));
  PetscCall(ReLCPSetFrictionRelaxed(lcp, PETSC_TRUE));
  PetscCall(ReLCPSetGrowth(lcp, 0.6, 0));
  PetscCall(ReLCPSetDivision(lcp, 8, 0.15));
  PetscCall(ReLCPSetDivisionTurn(lcp, 1.5));
  PetscCall(ReLCPSetLinkSprings(lcp, 50, 0.05));
  PetscCall(ReLCPSetMobilityModel(lcp, RELCP_MOBILITY_ANISOTROPIC));
  PetscCall(ReLCPSetViscosity(lcp, 3.5));
  PetscCall(ReLCPSetThermalEnergy(lcp, 0.25));
  PetscCall(ReLCPSetPropulsion(lcp, 4.5));
  PetscCall(ReLCPSetLinearFlow(lcp, (double[3]){4, 5, 6}, (double[9]){[2] = 7, [5] = 8}));
  PetscCall(ReLCPSetInflow(lcp, &(ReLCPBody){.size = {0.35}}, (double[6]){1, 2, 3, 4, 5, 6}, 6.5));
  PetscCall(ReLCPSetRemoveOutside(lcp, (double[6]){-1, 20, -2, 21, -3, 22}));
  PetscCall(ReLCPSetTrajectoryInterval(lcp, 13));
  PetscCall(ReLCPSetTrajectoryContacts(lcp, PETSC_TRUE));
  PetscCall(ReLCPSetImpactFrictionTaoType(lcp, TAOAPGD));
  PetscCall(ReLCPGetImpact(lcp, &impact));
  PetscCall(ReLCPImpactSetTaoType(impact, TAOBBPGD));
  PetscCall(ReLCPImpactSetTolerances(impact, 1e-6, 77));
  PetscCall(ReLCPImpactSetDetection(impact, PETSC_FALSE, 0.002));
  PetscCall(ReLCPImpactPairwiseSetRandom(impact, PETSC_TRUE, 17));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ExpectStoredSolver(ReLCP lcp)
{
  Outputs      o;
  ReLCPMatType form;
  ReLCPImpact  impact;

  PetscFunctionBeginUser;
  ExpectGets(ReLCPGetLimits(lcp, &o.n, &o.m), o.n == 11 && o.m == 4);
  ExpectGets(ReLCPGetTaoType(lcp, &o.text), !strcmp(o.text, TAOAPGD));
  ExpectGets(ReLCPGetWarmStart(lcp, &o.flag), !o.flag);
  ExpectGets(ReLCPGetMatType(lcp, &form), form == RELCP_MAT_REFERENCE);
  ExpectGets(ReLCPMultisphereGetCount(lcp, &o.n), o.n == 5);
  ExpectGets(ReLCPSingleGetStabilised(lcp, &o.flag), !o.flag);
  ExpectGets(ReLCPGetAdaptive(lcp, &o.flag), o.flag);
  ExpectGets(ReLCPGetAdaptTargets(lcp, &o.x, &o.n), o.x == 0.2 && o.n == 9);
  ExpectGets(ReLCPGetAdaptStepLimits(lcp, &o.x, &o.y), o.x == 0.001 && o.y == 2);
  ExpectGets(ReLCPGetTrajectoryInterval(lcp, &o.n), o.n == 13);
  ExpectGets(ReLCPGetTrajectoryContacts(lcp, &o.flag), o.flag);
  ExpectGets(ReLCPGetImpactFrictionTaoType(lcp, &o.text), !strcmp(o.text, TAOAPGD));
  PetscCall(ReLCPGetImpact(lcp, &impact));
  ExpectGets(ReLCPImpactGetTaoType(impact, &o.text), !strcmp(o.text, TAOBBPGD));
  ExpectGets(ReLCPImpactGetTolerances(impact, &o.x, &o.n), o.x == 1e-6 && o.n == 77);
  ExpectGets(ReLCPImpactGetDetection(impact, &o.flag, &o.x), !o.flag && o.x == 0.002);
  ExpectGets(ReLCPImpactPairwiseGetRandom(impact, &o.flag, NULL), o.flag);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ExpectStoredScene(ReLCP lcp)
{
  Outputs            o;
  ReLCPBoundary      boundary[3];
  ReLCPFrictionModel friction;
  ReLCPMobilityModel mobility;
  ReLCPBody          model;

  PetscFunctionBeginUser;
  ExpectGets(ReLCPGetBoundary(lcp, boundary),
             boundary[1] == RELCP_BOUNDARY_PERIODIC && boundary[2] == RELCP_BOUNDARY_WALL);
  ExpectGets(ReLCPGetBoxMaterial(lcp, &o.n), o.n == 3);
  ExpectGets(ReLCPGetWallMaterial(lcp, 5, &o.n), o.n == 3);
  ExpectGets(ReLCPGetShearRate(lcp, &o.x), o.x == 0.3);
  ExpectGets(ReLCPGetShrinkRate(lcp, o.u), o.u[0] == 0.01 && o.u[2] == 0.03);
  ExpectGets(ReLCPGetSeed(lcp, &o.n), o.n == 17);
  ExpectGets(ReLCPGetPlanar(lcp, &o.flag), o.flag);
  ExpectGets(ReLCPGetDensity(lcp, &o.x), o.x == 2.5);
  ExpectGets(ReLCPGetGravity(lcp, o.u), o.u[0] == 1 && o.u[2] == 3);
  ExpectGets(ReLCPGetRadialForce(lcp, &o.x), o.x == -0.5);
  ExpectGets(ReLCPGetMoveFixed(lcp, &o.flag), o.flag);
  ExpectGets(ReLCPGetFriction(lcp, &o.x), o.x == 0.4);
  ExpectGets(ReLCPGetPairFriction(lcp, 2, 1, &o.x), o.x == 0.7);
  ExpectGets(ReLCPGetPairFriction(lcp, 0, 1, &o.x), o.x == 0.4);
  ExpectGets(ReLCPGetFrictionModel(lcp, &friction), friction == RELCP_FRICTION_POLYHEDRAL);
  ExpectGets(ReLCPGetFrictionDirections(lcp, &o.n), o.n == 12);
  ExpectGets(ReLCPGetFrictionTolerance(lcp, &o.x), o.x == 0.02);
  ExpectGets(ReLCPGetFrictionRelaxed(lcp, &o.flag), o.flag);
  ExpectGets(ReLCPGetGrowth(lcp, &o.x, &o.y), o.x == 0.6 && o.y == 0);
  ExpectGets(ReLCPGetDivision(lcp, &o.x, &o.y), o.x == 8 && o.y == 0.15);
  ExpectGets(ReLCPGetDivisionTurn(lcp, &o.x), o.x == 1.5);
  ExpectGets(ReLCPGetLinkSprings(lcp, &o.x, &o.y), o.x == 50 && o.y == 0.05);
  ExpectGets(ReLCPGetMobilityModel(lcp, &mobility), mobility == RELCP_MOBILITY_ANISOTROPIC);
  ExpectGets(ReLCPGetViscosity(lcp, &o.x), o.x == 3.5);
  ExpectGets(ReLCPGetThermalEnergy(lcp, &o.x), o.x == 0.25);
  ExpectGets(ReLCPGetPropulsion(lcp, &o.x), o.x == 4.5);
  ExpectGets(ReLCPGetLinearFlow(lcp, o.u, o.v), o.u[2] == 6 && o.v[2] == 7 && o.v[5] == 8);
  ExpectGets(ReLCPGetInflow(lcp, &model, o.u, &o.x), model.size[0] == 0.35 && o.u[5] == 6 && o.x == 6.5);
  ExpectGets(ReLCPGetRemoveOutside(lcp, &o.flag, o.u), o.flag && o.u[0] == -1 && o.u[5] == 22);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TestOptionsCallsAndRestartsAgree(MPI_Comm comm)
{
  const ReLCPBody sphere = Sphere(0, 5, 5, 5);
  Outputs         o;
  ReLCP           lcp[3];

  PetscFunctionBeginUser;
  PetscCall(CreateScene(comm, stored_options, 1, &sphere, &lcp[0]));
  PetscCall(CreateScene(comm, "", 1, &sphere, &lcp[1]));
  PetscCall(SetStoredByCalls(lcp[1]));
  PetscCall(ReLCPSaveCheckpoint(lcp[1], "settings.h5"));
  PetscCall(CreateScene(comm, "", 0, NULL, &lcp[2]));
  ExpectGets(ReLCPGetRestart(lcp[2], &o.text), !o.text);
  PetscCall(ReLCPSetRestart(lcp[2], "settings.h5"));
  ExpectGets(ReLCPGetRestart(lcp[2], &o.text), !strcmp(o.text, "settings.h5"));
  for (int k = 0; k < 3; k++) {
    PetscCall(ExpectStoredSolver(lcp[k]));
    PetscCall(ExpectStoredScene(lcp[k]));
    PetscCall(ReLCPDestroy(&lcp[k]));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SetRestByCalls(ReLCP lcp)
{
  PetscFunctionBeginUser;
  PetscCall(ReLCPSetDynamics(lcp, RELCP_INERTIAL));
  PetscCall(ReLCPSetDrag(lcp, 7));
  PetscCall(ReLCPSetRestitution(lcp, 0.5));
  PetscCall(ReLCPSetPrintSolves(lcp, PETSC_TRUE));
  PetscCall(ReLCPSetPrintConvergedReason(lcp, PETSC_TRUE));
  PetscCall(ReLCPSetBodyFileFrame(lcp, -3));
  PetscCall(ReLCPSetBodyFileStyle(lcp, RELCP_BODY_FILE_CAPSULE));
  PetscCall(ReLCPSetBodyFileRadius(lcp, 0.75));
  PetscCall(ReLCPSetBodyFileColumns(lcp, "a=b"));
  PetscCall(ReLCPSetFinalFile(lcp, "f.csv"));
  PetscCall(ReLCPSetStatisticsFile(lcp, "s.csv"));
  PetscCall(ReLCPSetWallForcesFile(lcp, "w.csv"));
  PetscCall(ReLCPSetTrajectoryFile(lcp, "t.xyz"));
  PetscCall(ReLCPSetOverwrite(lcp, PETSC_TRUE));
  PetscCall(ReLCPSetCheckpointFile(lcp, "c.h5", 6));
  PetscCall(ReLCPSetMaxWallTime(lcp, 3723));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The settings that no checkpoint holds, and those that do not go with the ones above. */
static PetscErrorCode TestRemainingOptionsAndCallsAgree(MPI_Comm comm)
{
  static const char options[] =
      "-relcp_dynamics inertial -relcp_drag 7 -relcp_restitution 0.5 -relcp_monitor -relcp_converged_reason "
      "-relcp_bodies_frame -3 -relcp_bodies_style capsule -relcp_bodies_radius 0.75 -relcp_bodies_columns a=b "
      "-relcp_final f.csv -relcp_stats s.csv -relcp_wall_forces w.csv -relcp_trajectory t.xyz -relcp_overwrite "
      "-relcp_checkpoint c.h5 -relcp_checkpoint_interval 6 -relcp_max_wall_time 1:02:03 -relcp_joints j.csv";
  Outputs            o;
  ReLCPDynamics      dynamics;
  ReLCPBodyFileStyle style;
  ReLCP              lcp;

  PetscFunctionBeginUser;
  for (int by_calls = 0; by_calls < 2; by_calls++) {
    PetscCall(CreateScene(comm, by_calls ? "-relcp_joints j.csv" : options, 0, NULL, &lcp));
    if (by_calls) PetscCall(SetRestByCalls(lcp));
    ExpectGets(ReLCPGetDynamics(lcp, &dynamics), dynamics == RELCP_INERTIAL);
    ExpectGets(ReLCPGetDrag(lcp, &o.x), o.x == 7);
    ExpectGets(ReLCPGetRestitution(lcp, &o.x), o.x == 0.5);
    ExpectGets(ReLCPGetPrintSolves(lcp, &o.flag), o.flag);
    ExpectGets(ReLCPGetPrintConvergedReason(lcp, &o.flag), o.flag);
    ExpectGets(ReLCPGetBodyFileFrame(lcp, &o.n), o.n == -3);
    ExpectGets(ReLCPGetBodyFileStyle(lcp, &style), style == RELCP_BODY_FILE_CAPSULE);
    ExpectGets(ReLCPGetBodyFileRadius(lcp, &o.x), o.x == 0.75);
    ExpectGets(ReLCPGetBodyFileColumns(lcp, &o.text), !strcmp(o.text, "a=b"));
    ExpectGets(ReLCPGetInputFiles(lcp, &o.text, &o.other, NULL), !o.text && !strcmp(o.other, "j.csv"));
    ExpectGets(ReLCPGetFinalFile(lcp, &o.text), !strcmp(o.text, "f.csv"));
    ExpectGets(ReLCPGetStatisticsFile(lcp, &o.text), !strcmp(o.text, "s.csv"));
    ExpectGets(ReLCPGetWallForcesFile(lcp, &o.text), !strcmp(o.text, "w.csv"));
    ExpectGets(ReLCPGetTrajectoryFile(lcp, &o.text), !strcmp(o.text, "t.xyz"));
    ExpectGets(ReLCPGetOverwrite(lcp, &o.flag), o.flag);
    ExpectGets(ReLCPGetCheckpointFile(lcp, &o.text, &o.n), !strcmp(o.text, "c.h5") && o.n == 6);
    ExpectGets(ReLCPGetMaxWallTime(lcp, &o.x), o.x == 3723);
    ExpectGets(ReLCPGetErrorIfNotConverged(lcp, &o.flag), o.flag);
    PetscCall(ReLCPDestroy(&lcp));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TestRefusedCallsChangeNothing(MPI_Comm comm)
{
  Outputs o;
  ReLCP   lcp;

  PetscFunctionBeginUser;
  PetscCall(CreateScene(comm, "", 0, NULL, &lcp));
  ExpectRefusal(ReLCPSetAdaptTargets(lcp, 0.5, 0), "-relcp_adapt_recursions");
  ExpectGets(ReLCPGetAdaptTargets(lcp, &o.x, &o.n), o.x == 0.1 && o.n == 6);
  ExpectRefusal(ReLCPSetAdaptStepLimits(lcp, 2, 1), "above the longest");
  ExpectGets(ReLCPGetAdaptStepLimits(lcp, &o.x, &o.y), o.x == 0 && o.y == 0);
  ExpectRefusal(ReLCPSetLinkSprings(lcp, 1, -1), "-relcp_link_gap");
  ExpectGets(ReLCPGetLinkSprings(lcp, &o.x, NULL), o.x == 100);
  ExpectRefusal(ReLCPSetCheckpointFile(lcp, NULL, 5), "need a file");
  ExpectRefusal(ReLCPSetImpactFrictionTaoType(lcp, TAOPROJCG), "Coulomb's law");
  ExpectGets(ReLCPGetImpactFrictionTaoType(lcp, &o.text), !o.text);
  ExpectRefusal(ReLCPGetDrag((ReLCP)PETSC_VIEWER_STDOUT_SELF, &o.x), "another class");
  PetscCall(ReLCPDestroy(&lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TestBoundaryWaitsForGeneratedBox(MPI_Comm comm)
{
  const ReLCPBoundary wanted[3] = {RELCP_BOUNDARY_PERIODIC, RELCP_BOUNDARY_WALL, RELCP_BOUNDARY_NONE};
  ReLCPBoundary       found[3];
  ReLCP               lcp;

  PetscFunctionBeginUser;
  PetscCall(CreateScene(comm, "", 0, NULL, &lcp));
  PetscCall(ReLCPSetBoundary(lcp, wanted));
  PetscCall(ReLCPGenerateBodies(lcp, RELCP_LAYOUT_LATTICE, &(ReLCPBody){.size = {0.5}}, 27, 0.1));
  PetscCall(ReLCPGetBox(lcp, NULL, found));
  Expect(!memcmp(found, wanted, sizeof(found)));
  PetscCall(ReLCPDestroy(&lcp));

  PetscCall(CreateScene(comm, "", 0, NULL, &lcp));
  PetscCall(ReLCPSetBoundary(lcp, wanted));
  ExpectRefusal(ReLCPSetUp(lcp), "needs -relcp_box");
  PetscCall(ReLCPDestroy(&lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TestWallsAndMotions(MPI_Comm comm)
{
  Outputs     o;
  ReLCPMotion motion;
  ReLCP       lcp;

  PetscFunctionBeginUser;
  PetscCall(CreateScene(comm, "", 0, NULL, &lcp));
  for (int k = 0; k < 2; k++) PetscCall(ReLCPAddWall(lcp, &(ReLCPWall){.material = 4 + k}, NULL));
  PetscCall(ReLCPRemoveWall(lcp, 6));
  ExpectGets(ReLCPGetWallCount(lcp, &o.n), o.n == 8);
  for (int k = -1; k < 9; k++) ExpectGets(ReLCPHasWall(lcp, k, &o.flag), !o.flag == (k != 7));
  ExpectGets(ReLCPGetWallMaterial(lcp, 7, &o.n), o.n == 5);
  PetscCall(ReLCPSetWallMotion(lcp, 7, &(ReLCPMotion){.velocity = {0, 0, 2}}));
  ExpectGets(ReLCPGetWallMotion(lcp, 7, &motion), motion.velocity[2] == 2);
  PetscCall(ReLCPSetBodyMotion(lcp, 0, 9, &(ReLCPMotion){.velocity = {1}}));
  PetscCall(ReLCPSetBodyMotion(lcp, 5, 6, &(ReLCPMotion){.velocity = {3}}));
  ExpectGets(ReLCPGetBodyMotion(lcp, 4, &motion), motion.velocity[0] == 1);
  ExpectGets(ReLCPGetBodyMotion(lcp, 5, &motion), motion.velocity[0] == 3);
  ExpectGets(ReLCPGetBodyMotion(lcp, 10, &motion), motion.velocity[0] == 0);
  PetscCall(ReLCPDestroy(&lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TestImpactAndTSAlone(MPI_Comm comm)
{
  Outputs     o;
  ReLCPImpact impact;
  TS          ts;

  PetscFunctionBeginUser;
  PetscCall(ReLCPImpactCreate(comm, &impact));
  ExpectGets(ReLCPImpactGetRestitution(impact, &o.x), o.x == 1);
  PetscCall(ReLCPImpactSetOptionsPrefix(impact, "a_"));
  PetscCall(ReLCPImpactAppendOptionsPrefix(impact, "b_"));
  ExpectGets(ReLCPImpactGetOptionsPrefix(impact, &o.text), !strcmp(o.text, "a_b_"));
  ExpectRefusal(ReLCPImpactSetTaoType(impact, TAONM), "not a bound-constrained");
  PetscCall(ReLCPImpactSetTaoType(impact, NULL));
  ExpectGets(ReLCPImpactGetTaoType(impact, &o.text), !strcmp(o.text, TAOPROJCG));
  PetscCall(ReLCPImpactDestroy(&impact));

  PetscCall(TSCreate(comm, &ts));
  PetscCall(TSSetType(ts, TSRELCP));
  PetscCall(TSReLCPSetProgress(ts, PETSC_TRUE));
  ExpectGets(TSReLCPGetProgress(ts, &o.flag), o.flag);
  PetscCall(TSDestroy(&ts));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode NoTerm(PETSC_UNUSED ReLCPSource source, PETSC_UNUSED Vec forces, PetscReal *value,
                             PETSC_UNUSED Vec gradient, PETSC_UNUSED void *context)
{
  *value = 0;
  return PETSC_SUCCESS;
}

/* Appends u >= 1 for this rank's unknown, and then corrects it to u >= 2 through the offset that it reads back. */
static PetscErrorCode RaiseBound(ReLCPSource source, const ReLCPTrial *trial, PetscReal *violation,
                                 PETSC_UNUSED void *context)
{
  PetscReal offset = -1;
  PetscInt  index, row;

  PetscFunctionBeginUser;
  *violation = 0;
  if (trial->solves) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(VecGetOwnershipRange(trial->motion, &index, NULL));
  PetscCall(ReLCPSourceAppend(
      source, &(ReLCPBlock){.rows = 1, .columns = 1, .indices = &index, .values = &(double){1}, .offsets = &offset},
      &row));
  offset = NAN;
  ExpectRefusal(ReLCPSourceGetOffset(source, row + 1, &offset), "is not one of this rank's");
  PetscCall(ReLCPSourceGetOffset(source, row, &offset));
  PetscCall(ReLCPSourceSetOffset(source, row, 2 * offset));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TestSourceReadsItsSettings(MPI_Comm comm)
{
  ReLCPObjectiveFn *objective;
  ReLCPSource       source;
  ReLCP             lcp;
  Mat               identity;
  Vec               zero, motion;
  double            least;

  PetscFunctionBeginUser;
  PetscCall(CreateScene(comm, "", 0, NULL, &lcp));
  PetscCall(ReLCPAddSource(lcp, RaiseBound, NULL, &source));
  PetscCall(MatCreateConstantDiagonal(comm, 1, 1, PETSC_DETERMINE, PETSC_DETERMINE, 1, &identity));
  PetscCall(MatCreateVecs(identity, &zero, &motion));
  PetscCall(VecSet(zero, 0));
  PetscCall(ReLCPSolve(lcp, identity, zero, motion));
  PetscCall(VecMin(motion, NULL, &least));
  ExpectNear(least, 2, 1e-5); /* the default tolerance */
  PetscCall(ReLCPSourceSetObjective(source, NoTerm));
  PetscCall(ReLCPSourceGetObjective(source, &objective));
  Expect(objective == NoTerm);
  PetscCall(ReLCPDestroy(&lcp));
  PetscCall(VecDestroy(&zero));
  PetscCall(VecDestroy(&motion));
  PetscCall(MatDestroy(&identity));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TestSettingsOfOtherProgramsFiles(MPI_Comm comm)
{
  Outputs   o;
  PetscBool links;
  ReLCP     lcp;

  PetscFunctionBeginUser;
  PetscCall(CreateScene(comm, "-relcp_bodies_atom_style hybrid,sphere -relcp_link_collide", 0, NULL, &lcp));
  ExpectGets(ReLCPGetBodyFileAtomStyle(lcp, &o.text), !strcmp(o.text, "hybrid,sphere"));
  ExpectGets(ReLCPGetAlensCollisions(lcp, &o.flag, &links), !o.flag && links);
  PetscCall(ReLCPSetBodyFileAtomStyle(lcp, NULL));
  PetscCall(ReLCPSetAlensCollisions(lcp, PETSC_TRUE, PETSC_FALSE));
  ExpectGets(ReLCPGetBodyFileAtomStyle(lcp, &o.text), !o.text);
  ExpectGets(ReLCPGetAlensCollisions(lcp, &o.flag, &links), o.flag && !links);
  PetscCall(ReLCPDestroy(&lcp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

const Test tests[] = {TEST(TestSourceReadsItsSettings),
                      TEST(TestSettingsOfOtherProgramsFiles),
                      TEST(TestOptionsCallsAndRestartsAgree),
                      TEST(TestRemainingOptionsAndCallsAgree),
                      TEST(TestRefusedCallsChangeNothing),
                      TEST(TestBoundaryWaitsForGeneratedBox),
                      TEST(TestWallsAndMotions),
                      TEST(TestImpactAndTSAlone),
                      {0}};
