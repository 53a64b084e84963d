/* The fixed-point iteration from the convex relaxation to Coulomb's law, and from facets to the round cone.

   In the relaxation a contact that slips also opens, by the coefficient times the slip. Adding that to its offset is De
   Saxce's shift. Solving again with the new shifts is a fixed-point iteration, which Aitken's extrapolation speeds
   up. If it stalls, or its error is small beside the forces, a solve with frozen friction ends it. */
#include "contact/laws/law.h"
#include "lcp/recursion.h"

/* Below 1 the iteration would only be damped, and far above it overshoots. */
static const double min_aitken_factor = 1, max_aitken_factor = 4;

/* Extrapolation waits until the cone's error is below this share of the shifts'. Until then the slips change because
   facets are added. */
static const double steady_cone_error = 0.5;

/* The first rounds aim for the accuracy that the last QP happened to reach, which is rounding in a small scene, but for
   no less than this share of the promised one. */
enum { EAGER_ROUNDS = 8 };
static const double finest_accuracy = 1e-5;

/* The iteration has stalled after so many rounds, or iterations of the Tao, in which the error has not fallen to this
   share; or after so many rounds in all. The relaxed problem cannot cycle, and fails only at that last limit. */
enum { STALL_ROUNDS = 20, STALL_ITERATIONS = 5000, MAX_ROUNDS = 2000 };
static const double clear_progress = 0.8;

/* The shifts may drift at a constant error for many rounds before they settle, as when a sliding rod digs in. So a
   small problem, and one whose relative error is still large, get more rounds. */
enum { PATIENT_ROUNDS = 200 };
static const double large_error = 0.05;

/* A small problem is not frozen before its rounds have solved so many rows in all, since they cost next to nothing. */
enum { CHEAP_ROWS = 5000 };

/* The friction is frozen at this share of its tolerance, since closing the gaps adds to the error. If the tolerance is
   missed all the same, the iteration goes on to that share of what it had reached. */
static const double freezing_share = 0.3;

/* Shares of the present error. Rows that are about to change again need not be solved well, and only the worst contacts
   need a new facet. */
static const double next_solve_error = 0.3, refined_error = 0.2;

enum { SHIFT_TOO_LARGE, SHIFT_TOO_SMALL, CONE_ERROR, ERRORS };
enum { CHANGE_TIMES_LAST, CHANGE_TIMES_ITSELF, ERROR_SQUARE, FORCE_SQUARE, SUMS };

/* How far the last solve is from the law, over all ranks: the deepest penetration, from a missing facet or too large a
   shift; and the widest gap at a loaded contact, from too small a shift. The last member is the norm of both over that
   of the forces. */
typedef struct {
  double sinking, floating, relative;
} FrictionError;

static void AssessContact(const Contacts *contacts, const Rows *rows, const ContactRow *row, double scale,
                          double errors[ERRORS], double sums[SUMS])
{
  FrictionContact *contact = FrictionOf(contacts, row);
  const double     force = ContactNormalForce(contacts, rows, row);
  const bool       loaded = force > 0;
  const double     last = contact->shift_error;
  double           values[3];

  FrictionContactMeasure(contact, contacts->bodies, values);
  contact->mobility = scale > 0 ? 1 / (scale * scale) : 0;
  contact->slip[0] = values[1], contact->slip[1] = values[2];
  /* A disabled contact counts as open, however far its bodies overlap. */
  const double gap = rows->disabled[row->row] ? INFINITY : values[0],
               opposed = contact->coefficient * contacts->law->assess(&contacts->friction, contact, gap, loaded);

  contact->shift_error = contacts->friction.relaxed ? 0 : opposed - contact->de_saxce_shift;
  const double excess = loaded ? -contact->shift_error : Min(-gap, -contact->shift_error);

  sums[ERROR_SQUARE] += PetscSqr(Max(loaded ? fabs(excess) : Max(excess, 0), contact->cone_error));
  sums[FORCE_SQUARE] += PetscSqr(contact->mobility * force);
  errors[SHIFT_TOO_LARGE] = Max(errors[SHIFT_TOO_LARGE], excess);
  errors[CONE_ERROR] = Max(errors[CONE_ERROR], contact->cone_error);
  if (!loaded) return;
  errors[SHIFT_TOO_SMALL] = Max(errors[SHIFT_TOO_SMALL], contact->shift_error);
  sums[CHANGE_TIMES_LAST] += (contact->shift_error - last) * last;
  sums[CHANGE_TIMES_ITSELF] += (contact->shift_error - last) * (contact->shift_error - last);
}

/* `first` says that something else has changed the rows since the last call. */
static PetscErrorCode Assess(Contacts *contacts, const Rows *rows, Vec row_scales, bool first, FrictionError *error)
{
  Friction     *friction = &contacts->friction;
  double        errors[ERRORS] = {0}, sums[SUMS] = {0};
  const double *scale;

  PetscFunctionBegin;
  PetscCall(VecGetArrayRead(row_scales, &scale));
  ListForEach(row, &contacts->rows)
    if (FrictionOf(contacts, row)) AssessContact(contacts, rows, row, scale[row->row], errors, sums);
  PetscCall(VecRestoreArrayRead(row_scales, &scale));
  PetscCall(Reduce(contacts->bodies->comm, MPI_MAX, ERRORS, errors));
  PetscCall(Reduce(contacts->bodies->comm, MPI_SUM, SUMS, sums));
  *error = (FrictionError){Max(errors[SHIFT_TOO_LARGE], errors[CONE_ERROR]), errors[SHIFT_TOO_SMALL],
                           RelativeError(sqrt(sums[ERROR_SQUARE]), sqrt(sums[FORCE_SQUARE]))};
  const bool steady = !first && sums[CHANGE_TIMES_ITSELF] > 0 &&
                      errors[CONE_ERROR] < steady_cone_error * Max(errors[SHIFT_TOO_LARGE], errors[SHIFT_TOO_SMALL]);

  friction->aitken_factor = steady
                                ? Clamp(-friction->aitken_factor * sums[CHANGE_TIMES_LAST] / sums[CHANGE_TIMES_ITSELF],
                                        min_aitken_factor, max_aitken_factor)
                                : 1;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static void CorrectShift(const Contacts *contacts, Rows *rows, const ContactRow *row)
{
  FrictionContact *contact = FrictionOf(contacts, row);
  const double     factor = ContactNormalForce(contacts, rows, row) > 0 ? contacts->friction.aitken_factor : 1;
  const double     change = Max(factor * contact->shift_error, -contact->de_saxce_shift);

  contact->de_saxce_shift += change;
  ContactForEachRow(r, contacts, row)
    if (RowIsOneSided(rows, r)) rows->offset[r] += change;
}

static PetscErrorCode Correct(Contacts *contacts, Rows *rows, double allowed_cone_error)
{
  Friction *friction = &contacts->friction;

  PetscFunctionBegin;
  ListForEach(row, &contacts->rows) {
    FrictionContact *contact = FrictionOf(contacts, row);

    if (!contact) continue;
    CorrectShift(contacts, rows, row);
    if (contact->cone_error > allowed_cone_error) PetscCall(contacts->law->refine(friction, rows, contact));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Solves that lock extend the limit on the iterations, so that a jam is found before frozen friction can hide it. */
static void TrackProgress(ReLCP lcp, int round, double error, bool patient)
{
  Friction        *friction = &lcp->contacts->friction;
  const PetscInt64 iterations = lcp->progress.iterations, locks = lcp->recursion->qp.friction.locks;

  if (error < clear_progress * friction->best_error)
    friction->best_error = error, friction->best_round = round, friction->best_iterations = iterations;
  friction->stalled = round > friction->best_round + (patient ? PATIENT_ROUNDS : STALL_ROUNDS) || round >= MAX_ROUNDS ||
                      iterations > friction->best_iterations + (1 + locks) * STALL_ITERATIONS;
}

/* Each solve of the recursion replaces the one before. Those for impacts come after it has converged, and add to it. */
static void RecordError(ReLCP lcp, double error)
{
  Friction *friction = &lcp->contacts->friction;

  friction->error = lcp->reason > 0 ? Max(friction->error, error) : error;
}

PetscErrorCode FrictionRefine(ReLCPSource source, Refinement *r)
{
  ReLCP        lcp = source->lcp;
  Contacts    *contacts = lcp->contacts;
  Friction    *friction = &contacts->friction;
  Qp          *qp = &lcp->recursion->qp;
  const bool   was_frozen = friction->frozen;
  const double enough = r->round < EAGER_ROUNDS ? Clamp(2 * r->residual, finest_accuracy * r->accuracy, r->accuracy / 2)
                                                : r->accuracy / 2;
  const bool   cheap = r->round < EAGER_ROUNDS || r->round * lcp->progress.rows < CHEAP_ROWS;
  char         detail[MESSAGE_SIZE];
  FrictionError error = {0};

  PetscFunctionBegin;
  if (!contacts->rules.friction || (!contacts->law->refine && (friction->relaxed || friction->in_tao))) {
    RecordError(lcp, qp->friction.error);
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  if (r->round == 0) {
    friction->best_error = INFINITY, friction->best_round = 0, friction->stalled = false;
    friction->goal = freezing_share * lcp->friction_tolerance;
  }
  FrictionThaw(contacts, source->rows);
  if (was_frozen) qp->friction.provisional = true;
  PetscCall(BodiesSetMotions(contacts->bodies, lcp->problem.motion));
  PetscCall(Assess(contacts, source->rows, qp->scale, r->round == 0 || was_frozen, &error));
  const double worst = Max(error.sinking, error.floating);

  if (was_frozen || (r->residual <= r->accuracy && worst <= enough)) {
    double left = 0;

    if (!friction->relaxed) PetscCall(FrictionMeasureError(contacts, source->rows, &left));
    if (!was_frozen || friction->stalled || left <= lcp->friction_tolerance) {
      RecordError(lcp, left);
      PetscFunctionReturn(PETSC_SUCCESS);
    }
  } else TrackProgress(lcp, r->round, Max(worst, r->residual), cheap || error.relative > large_error);
  r->converged = false;
  if (!friction->relaxed && !was_frozen && (friction->stalled || (error.relative < friction->goal && !cheap))) {
    friction->goal = freezing_share * error.relative;
    r->next_accuracy = r->accuracy;
    qp->friction.provisional = false;
    PetscCall(FrictionFreeze(contacts, source->rows));
  } else if (friction->relaxed && r->round == MAX_ROUNDS) {
    snprintf(detail, sizeof(detail), "friction is still off by a gap of %.7g after %d solves", worst, r->round + 1);
    PetscCall(ReLCPFail(lcp, RELCP_DIVERGED_MAX_IT, detail));
  } else {
    r->next_accuracy = Max(r->accuracy, next_solve_error * worst);
    PetscCall(Correct(contacts, source->rows, Max(enough, refined_error * error.sinking) / 2));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}
