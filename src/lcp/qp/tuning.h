/* The tuning constants of the QP. */
#ifndef RELCP_LCP_QP_TUNING_H
#define RELCP_LCP_QP_TUNING_H

/* ---- Accuracy ---- */

/* Gap errors that a solve may leave, in overlap tolerances. Half of the tolerance is left for the linearisation. A
   loose solve only has to show where rows are missing. */
static const double solve_accuracy = 0.5, loose_accuracy = 2;

/* The Tao stops at this fraction of the required accuracy, because the gaps that are recomputed from the motion differ
   from its own by rounding. */
static const double acceptable_fraction = 0.99;

/* In a short step the whole approach may be within the tolerance, yet the forces should be meaningful. So a solve aims
   for a fraction of the largest violation, but for no less than a fraction of the required accuracy. */
static const double target_of_violation = 0.1, target_of_accuracy = 1e-3;

/* The same fractions while polishing: in its first iterations a solve aims for nearly the rounding error. */
static const double polish_of_violation = 1e-12, polish_of_accuracy = 1e-8;

/* Small problems reach rounding error within a few iterations, so every solve polishes for that many. Cones converge
   more slowly and get POLISH_ROW_UPDATES divided by the number of rows, up to a limit. A small interior-point solve
   starts far from the solution, and gets more too. */
enum { POLISH_ITERATIONS = 10, POLISH_ROW_UPDATES = 6000, MAX_CONE_POLISH = 100, INTERIOR_POLISH = 20 };

/* A stack of faces passes its load on through nearly redundant rows. Errors far within the tolerance make it sway,
   unless each solve polishes for PATCH_POLISH iterations. A problem of over PATCH_POLISH_ROWS rows gets fewer, unless
   most of them are of that kind. From SYMMETRIC_POLISH iterations on, symmetric sweeps gain more from the momentum
   than they cost. */
enum { PATCH_POLISH = 400, PATCH_POLISH_ROWS = 250, SYMMETRIC_POLISH = 150 };

/* After this many iterations a solve settles for the required accuracy, since more is not worth the time. */
enum { TARGET_ITERATIONS = 1000 };

/* ---- Failure ---- */

/* The most runs of the Tao in a solve, each scaled anew. With an objective term they are Newton steps, and more are
   needed. */
enum { MAX_RUNS = 10, MAX_NEWTON_RUNS = 50 };

/* A problem counts as infeasible if any feasible motion is this many times larger than the violations. Weaker evidence
   is enough once the Tao has run out of iterations, because the solve has failed either way. */
static const double infeasible_ratio = 1e6, infeasible_ratio_at_limit = 1e3;

/* Iterations between tests for infeasibility, each of which costs a product with A. */
enum { INFEASIBILITY_INTERVAL = 256 };

/* An interior-point iterate never reaches its bounds, so it counts as touching INTERIOR_BOX from this fraction on. */
static const double box_fraction = 0.999;

/* ---- Coulomb's law ---- */

/* Iterations between measurements of its error, which costs about as much as a sweep. */
enum { COULOMB_TEST_INTERVAL = 10 };

/* A run that has not reached the accuracy of the gaps takes at least this many iterations. A body that touches few
   others is exact by then, however little it adds to the norms. */
enum { MIN_COULOMB_ITERATIONS = 50 };

/* A small problem gets this many row updates to reach that accuracy, since they cost next to nothing. It gets fewer in
   proportion at a tolerance above the second number. */
static const double cheap_row_updates = 5e5, cheap_tolerance = 1e-3;

/* A run aims for this fraction of the friction's tolerance, since closing the gaps afterwards multiplies the error. If
   the tolerance is missed all the same, another run aims for that fraction of what the last one reached. */
static const double goal_of_tolerance = 0.1;
enum { MAX_COULOMB_RUNS = 2 };

/* In that aim, forces count for at most this many times the violations of the free motion. Otherwise forces that grow
   without bound would excuse any error. */
static const double force_over_violation = 100;

/* Progress means that the error falls to this fraction of its record. A run is stopped after so many iterations without
   progress if it cycles, and so many if it does not; but not before a multiple of those that it took to the record,
   since convergence slows down. */
static const double progress_fraction = 0.8, cycle_iterations = 200, slow_iterations = 3000, stall_multiple = 0.5;

/* A cycle makes the objective rise again and again. Fewer rises than this may be restarts of the momentum. In a
   large problem the objective is seen too seldom, so the times that a sweep's change has doubled count as well. */
enum { MIN_CYCLE_RISES = 3 };

/* From this size on, a solve is finished with a proximal term under Coulomb's law itself, if that converges. It only
   doubles the error, so the run before it aims for this fraction of the tolerance. If the tolerance is missed all the
   same, another run aims for the margin times what would just meet it. */
enum { MIN_PROXIMAL_ROWS = 1000 };
static const double proximal_goal = 0.4, proximal_margin = 0.6;

/* That term, over the diagonal; the factor by which it grows when so many iterations have not sufficed; the error, in
   tolerances, up to which another round can meet the tolerance; and the most rounds. */
static const double proximal_softness = 0.08, proximal_growth = 4, proximal_near_miss = 1.3;
enum { PROXIMAL_ITERATIONS = 200, PROXIMAL_ROUNDS = 3 };

/* The proximal term of Tresca's problem, over the diagonal. Contacts that stick are statically indeterminate, and
   converge far sooner with it. But they slip by that much of their change of force, so the term is smaller in
   proportion if the run has left a relative error above soft_error. */
static const double tresca_softness = 0.03, soft_error = 1e-3;

/* Tresca's problem is solved again while each solve lowers the error to this fraction. The limits keep a share of their
   last values, or they could cycle too. */
static const double tresca_progress = 0.7, limit_damping = 0.3;
enum { MAX_TRESCA_ROUNDS = 8 };

/* Two cones between the same bodies have their gaps levelled if the cosine between their normals is above this. The
   first run with levelled gaps takes up to so many iterations, and each further one twice as many as the last. */
static const double parallel_cosine = 0.95;
enum { LEVELLED_ITERATIONS = 300 };

/* The iterations that levelled rows get before the true ones are tried, at first and at last. Most need a tenth of the
   first number, and true rows leave a larger error in the friction. */
enum { FIRST_FROZEN_BUDGET = 2400, FROZEN_BUDGET_GROWTH = 4, LAST_FROZEN_BUDGET = 38400 };

/* Contacts are self-locked once the forces have grown at so many tests in a row, and their ratio in the test for
   infeasibility is above the first number. It stays below about 100 in a packing that can still yield. */
enum { LOCKING_TESTS = 2 };
static const double locking_ratio = 1e3;

/* Locked bodies have room beside them if less than the first share of their forces acts along some direction; it is a
   third in a packing under pressure. Or if the walls on some side bear less than the second share of the largest. */
static const double flat_share = 0.1, open_share = 0.01;

/* They hold each other if this share of the forces acts between free bodies. It is a third for a file of two. */
static const double chain_share = 0.1;

/* From the first ratio on, self-locked contacts slide in a sheared box, and a provisional solve that stops short counts
   as locked. Where a solve goes on from locked forces, they are scaled down to the second, so that they do not build
   up. */
static const double sheared_locking_ratio = 100, relieved_ratio = 50;

/* A provisional solve is stopped after so many iterations. Its contacts may lock only because the offsets lag behind
   the slips, so it takes so many locked solves to make a jam. */
enum { PROVISIONAL_ITERATIONS = 5000, PROVISIONAL_LOCKS = 4 };

/* ---- The automatic choice of the solver ---- */

/* The iterations of projcg before apgd takes over. Easy problems end within them, and avoid the set-up of apgd. */
enum { PROJCG_BUDGET = 40 };

/* A direct solve of equalities has reached rounding error after one step of iterative refinement. */
enum { DIRECT_POLISH = 2 };

/* Solves to wait before the next lower level is tried again: after a move down, and at most. The wait doubles with each
   try that fails, so that little time is lost on them. */
enum { WAIT_AFTER_DESCENT = 8, MAX_WAIT = 63 };

/* Measured costs in nanoseconds, of which only the ratios matter: of a row in an iteration of apgd and of the
   interior-point method, in a planar problem; of a flop of the factorisation; and of an entry of the factor in the
   triangular solves. */
static const double apgd_row_cost = 3, interior_row_cost = 150, flop_cost = 0.06, factor_entry_cost = 5;

/* An interior-point solve is expected to take as many iterations as the last one, and at least this many. */
static const double min_interior_iterations = 15;

/* The iterations of apgd before the cost of a factorisation is estimated. The estimate itself costs some hundred, and
   in three dimensions the factorisation is rarely cheap. */
enum { PLANAR_ESTIMATE_AFTER = 1000, SPATIAL_ESTIMATE_AFTER = 3000 };

/* The estimate is reused until the number of rows has changed by this fraction. */
static const double stale_estimate = 0.25;

/* ---- Work space ---- */

/* Objects of up to this many rows are cached, because creating them takes far longer than so small a solve. */
enum { MAX_CACHED_ROWS = 64 };

#endif
