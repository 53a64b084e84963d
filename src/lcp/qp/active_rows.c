/* A direct solve for the rows that are not at a limit: joints, the normal rows of loaded contacts, and the tangential
   rows of those that stick. Gauss-Seidel sweeps find out quickly which these are, but take very long to pass a heavy
   load along light links. */
#include "lcp/qp/qp.h"

/* Added to the unit diagonal: of a row that is held; of an equality, for redundant joints; and of a contact, whose
   redundant rows may also contradict each other. */
static const double held_shift = 1e30, equality_shift = 1e-11, contact_shift = 1e-8;

/* A contact that reaches a limit is held there, which takes a new factorisation. Full steps for the sliding friction
   alternate with those for the other rows. */
enum { MAX_FACTORISATIONS = 8, FULL_STEPS = 5 };

/* In changes of the sliding friction: a trial that is too short to reverse any; and the longest step. */
static const double trial_length = 0.1, longest_friction_step = 4;

/* A force beyond this share of its limit has reached it, but for the rounding of single precision. */
static const double inside = 1 - 1e-5;

static bool Sticks(const double x[3], double friction)
{
  return hypot(x[1], x[2]) < inside * friction * x[0];
}

/* Sets the diagonal that holds the rows at a limit. `lift` gets the gap that a sliding, relaxed cone has to keep. */
static PetscErrorCode ChooseRows(Qp *qp, Vec diagonal, Vec lift)
{
  const Rows   *rows = &qp->jacobian.rows;
  const double *x, *gradient, *cones;
  double       *shift, *gap;

  PetscFunctionBegin;
  PetscCall(VecSet(lift, 0));
  PetscCall(VecGetArrayRead(qp->x, &x));
  PetscCall(VecGetArrayRead(qp->gradient, &gradient));
  PetscCall(VecGetArrayRead(qp->cones, &cones));
  PetscCall(VecGetArrayWrite(diagonal, &shift));
  PetscCall(VecGetArray(lift, &gap));
  for (int r = 0; r < rows->count; r += cones[r] < 0 ? 1 : 3) {
    shift[r] = rows->kind[r] == RELCP_BLOCK_FREE ? equality_shift : x[r] > 0 ? contact_shift : held_shift;
    if (cones[r] < 0) continue;
    const bool sticks = Sticks(x + r, cones[r]);

    shift[r + 1] = shift[r + 2] = sticks ? contact_shift : held_shift;
    if (!sticks && !rows->coulomb[r]) gap[r] = cones[r] * hypot(gradient[r + 1], gradient[r + 2]);
  }
  PetscCall(VecRestoreArray(lift, &gap));
  PetscCall(VecRestoreArrayWrite(diagonal, &shift));
  PetscCall(VecRestoreArrayRead(qp->cones, &cones));
  PetscCall(VecRestoreArrayRead(qp->gradient, &gradient));
  PetscCall(VecRestoreArrayRead(qp->x, &x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The share of a step, up to 1, at which a contact reaches a limit. Only friction that sticks has one of its own. */
static double BlockingLength(const double x[], const double step[], double friction, bool sticks)
{
  const double opening = x[0] + step[0] < 0 ? x[0] / -step[0] : 1;

  if (!sticks || hypot(x[1] + step[1], x[2] + step[2]) <= friction * (x[0] + step[0])) return opening;
  /* The first root of a t^2 + 2 b t + c, which is the squared friction less its squared limit. */
  const double squared = friction * friction, a = step[1] * step[1] + step[2] * step[2] - squared * step[0] * step[0];
  const double b = x[1] * step[1] + x[2] * step[2] - squared * x[0] * step[0];
  const double c = Min(x[1] * x[1] + x[2] * x[2] - squared * x[0] * x[0], 0), root = sqrt(Max(b * b - a * c, 0));

  return Min(opening, b > 0 ? -c / (b + root) : a > 0 ? (root - b) / a : 1);
}

/* Goes along a step as far as the first limit, and holds the rows that reach it. Says if there were any. */
static PetscErrorCode Advance(Qp *qp, Vec direction, Vec diagonal, bool *blocked)
{
  const Rows   *rows = &qp->jacobian.rows;
  const double *cones, *step;
  double       *x, *shift, length = 1;

  PetscFunctionBegin;
  PetscCall(VecGetArrayRead(qp->cones, &cones));
  PetscCall(VecGetArrayRead(direction, &step));
  PetscCall(VecGetArray(qp->x, &x));
  PetscCall(VecGetArray(diagonal, &shift));
  for (int r = 0; r < rows->count; r += cones[r] < 0 ? 1 : 3)
    if (shift[r] == contact_shift)
      length = Min(length, BlockingLength(x + r, step + r, cones[r], cones[r] >= 0 && shift[r + 1] != held_shift));
  PetscCall(Reduce(qp->jacobian.comm, MPI_MIN, 1, &length));
  *blocked = length < 1;
  for (int r = 0, size; r < rows->count; r += size) {
    size = cones[r] < 0 ? 1 : 3;
    if (shift[r] == held_shift) continue;
    const double before = x[r];

    x[r] += length * step[r];
    if (shift[r] == contact_shift && x[r] <= (1 - inside) * before) x[r] = 0, shift[r] = held_shift;
    for (int k = r + 1; k < r + size && cones[r] > 0; k++) {
      x[k] += length * step[k];
      /* A blocked step often moves force between two rows of one contact, and sliding friction has to go along. */
      if (x[r] == 0 || (*blocked && shift[k] == held_shift)) x[k] *= x[r] / before;
    }
    if (size == 3 && !Sticks(x + r, cones[r])) shift[r + 1] = shift[r + 2] = held_shift;
  }
  PetscCall(VecRestoreArray(diagonal, &shift));
  PetscCall(VecRestoreArray(qp->x, &x));
  PetscCall(VecRestoreArrayRead(direction, &step));
  PetscCall(VecRestoreArrayRead(qp->cones, &cones));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode UpdateGradient(Qp *qp)
{
  PetscFunctionBegin;
  PetscCall(MatMult(qp->hessian.A, qp->x, qp->gradient));
  PetscCall(VecAXPY(qp->gradient, 1, qp->linear));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* It takes the options of the interior-point method's KSP. */
static PetscErrorCode CreateKsp(const Qp *qp, KSP *ksp)
{
  const PetscObject tao = (PetscObject)qp->tao;
  PC                pc;

  PetscFunctionBegin;
  PetscCall(KSPCreate(qp->jacobian.comm, ksp));
  PetscCall(KSPGetPC(*ksp, &pc));
  PetscCall(PetscObjectSetOptions((PetscObject)pc, tao->options));
  PetscCall(PetscObjectSetOptions((PetscObject)*ksp, tao->options));
  PetscCall(KSPSetOptionsPrefix(*ksp, tao->prefix));
  PetscCall(KSPAppendOptionsPrefix(*ksp, "tao_interior_"));
  PetscFunctionReturn(PETSC_SUCCESS);
}

enum { DIAGONAL, LIFT, RHS, STEP, FRICTION, WORK_VECS };

/* Sets work[FRICTION] to the change that brings each sliding friction to the limit of its normal force. */
static PetscErrorCode FindFrictionChange(Qp *qp, Vec work[])
{
  const double *x, *cones, *shift;
  double       *change;

  PetscFunctionBegin;
  PetscCall(VecSet(work[FRICTION], 0));
  PetscCall(VecGetArrayRead(qp->x, &x));
  PetscCall(VecGetArrayRead(qp->cones, &cones));
  PetscCall(VecGetArrayRead(work[DIAGONAL], &shift));
  PetscCall(VecGetArray(work[FRICTION], &change));
  for (int r = 0; r < qp->jacobian.rows.count; r += cones[r] < 0 ? 1 : 3) {
    const double friction = cones[r] > 0 && shift[r + 1] == held_shift ? hypot(x[r + 1], x[r + 2]) : 0;

    for (int k = r + 1; friction > 0 && k < r + 3; k++) change[k] = (cones[r] * x[r] / friction - 1) * x[k];
  }
  PetscCall(VecRestoreArray(work[FRICTION], &change));
  PetscCall(VecRestoreArrayRead(work[DIAGONAL], &shift));
  PetscCall(VecRestoreArrayRead(qp->cones, &cones));
  PetscCall(VecRestoreArrayRead(qp->x, &x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Sets work[STEP] to a change of the sliding friction, with the response of the other rows. That moves the limits, on a
   taut chain by more than the change itself. So the step gets the length that leaves the least difference. */
static PetscErrorCode FindFrictionStep(Qp *qp, ShiftedSolveOps *shifted, Vec work[])
{
  double along, squares;

  PetscFunctionBegin;
  PetscCall(FindFrictionChange(qp, work));
  PetscCall(MatMult(qp->hessian.A, work[FRICTION], work[RHS]));
  PetscCall(shifted->solve(shifted, work[RHS], work[STEP]));
  PetscCall(VecAYPX(work[STEP], -1, work[FRICTION]));

  /* The difference is linear along the step, so a short trial gives its slope. */
  PetscCall(VecCopy(work[FRICTION], work[RHS]));
  PetscCall(VecCopy(qp->x, qp->candidate));
  PetscCall(VecAXPY(qp->x, trial_length, work[STEP]));
  PetscCall(FindFrictionChange(qp, work));
  PetscCall(VecCopy(qp->candidate, qp->x));
  PetscCall(VecAYPX(work[FRICTION], -1, work[RHS]));
  PetscCall(VecDot(work[FRICTION], work[RHS], &along));
  PetscCall(VecDot(work[FRICTION], work[FRICTION], &squares));
  PetscCall(VecScale(work[STEP], along > 0 ? Min(trial_length * along / squares, longest_friction_step) : 1));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode QpSolveActiveRows(Qp *qp)
{
  ShiftedSolveOps *shifted;
  KSP              ksp;
  Vec             *work;
  bool             blocked = true;

  PetscFunctionBegin;
  PetscCall(VecDuplicateVecs(qp->x, WORK_VECS, &work));
  PetscCall(CreateKsp(qp, &ksp));
  PetscCall(DelassusCreateShiftedSolve(qp->hessian.A, ksp, &shifted));
  PetscCall(UpdateGradient(qp));
  PetscCall(ChooseRows(qp, work[DIAGONAL], work[LIFT]));
  for (int factorisations = 0, full_steps = 0; factorisations < MAX_FACTORISATIONS && full_steps < FULL_STEPS;) {
    if (blocked) PetscCall(shifted->factor(shifted, work[DIAGONAL]));
    if (full_steps % 2 && !blocked) PetscCall(FindFrictionStep(qp, shifted, work));
    else {
      PetscCall(VecWAXPY(work[RHS], -1, qp->gradient, work[LIFT]));
      PetscCall(shifted->solve(shifted, work[RHS], work[STEP]));
    }
    PetscCall(Advance(qp, work[STEP], work[DIAGONAL], &blocked));
    PetscCall(UpdateGradient(qp));
    factorisations += blocked, full_steps += !blocked;
  }
  PetscCall(shifted->destroy(shifted));
  PetscCall(KSPDestroy(&ksp));
  PetscCall(VecDestroyVecs(WORK_VECS, &work));
  PetscFunctionReturn(PETSC_SUCCESS);
}
