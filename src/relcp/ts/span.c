/* The times of TSSetTimeSpan() and TSSetEvaluationTimes(), and the solutions that are kept at them. */
#include "bodies/bodies.h"
#include "relcp/ts/ts.h"

/* Before PETSc 3.23 each time has the solution of the same index. Since then they are stored as they are reached. */
#if PETSC_VERSION_LT(3, 23, 0)
#define SPAN(ts) ((ts)->tspan)
#define COUNT num_span_times
#define TIMES span_times
#define NEXT spanctr
#define FILLED spanctr
#define SOLUTIONS vecs_sol
#else
#define SPAN(ts) ((ts)->eval_times)
#define COUNT num_time_points
#define TIMES time_points
#define NEXT time_point_idx
#define FILLED sol_idx
#define SOLUTIONS sol_vecs
#endif

TimeSpan TSReLCPSpan(TS ts)
{
  return SPAN(ts) ? (TimeSpan){SPAN(ts)->COUNT, SPAN(ts)->NEXT, SPAN(ts)->TIMES} : (TimeSpan){0};
}

/* A time that is this near to the present one counts as reached. */
static double Tolerance(TS ts)
{
  const double dt = TSReLCPEventPhase(ts) == EVENT_NONE ? ts->time_step : TSReLCPData(ts)->nominal_dt;

  return SPAN(ts)->reltol * dt + SPAN(ts)->abstol;
}

typedef struct {
  PetscInt64 id;
  double     values[13]; /* position, orientation, velocity and angular velocity */
} BodyRow;

/* A block for each body, in the order of the ids: the id, and then the values of a BodyRow. */
static PetscErrorCode CreateBodyVec(ReLCP lcp, Vec *vec)
{
  enum { BLOCK = 14 };
  BodyRow *rows;
  Fields   fields;
  double  *entries;

  PetscFunctionBegin;
  PetscCall(FieldsGet(lcp->bodies->swarm, &fields));
  int count = fields.count;

  PetscCall(PetscMalloc1(count + 1, &rows));
  for (int i = 0; i < count; i++) {
    rows[i].id = fields.id[i];
    Copy(fields.x[i], rows[i].values);
    memcpy(rows[i].values + 3, fields.q[i], sizeof(fields.q[i]));
    Copy(fields.v[i], rows[i].values + 7);
    Copy(fields.w[i], rows[i].values + 10);
  }
  PetscCall(FieldsRestore(lcp->bodies->swarm, &fields));
  PetscCall(SortByIdAcrossRanks(ReLCPComm(lcp), sizeof(BodyRow), &count, &rows));
  PetscCall(VecEnsure(ReLCPComm(lcp), BLOCK * (PetscInt)count, vec));
  PetscCall(VecSetBlockSize(*vec, BLOCK));
  PetscCall(VecGetArrayWrite(*vec, &entries));
  for (size_t i = 0; i < (size_t)count; i++) {
    entries[BLOCK * i] = (double)rows[i].id;
    memcpy(entries + BLOCK * i + 1, rows[i].values, sizeof(rows[i].values));
  }
  PetscCall(VecRestoreArrayWrite(*vec, &entries));
  PetscCall(PetscFree(rows));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The bodies stand in for a solution that is empty. */
static PetscErrorCode StoreSolution(TS ts, PetscInt slot)
{
  PetscInt size;

  PetscFunctionBegin;
  if (!SPAN(ts)->SOLUTIONS) PetscCall(VecDuplicateVecs(ts->vec_sol, SPAN(ts)->COUNT, &SPAN(ts)->SOLUTIONS));
  Vec *stored = &SPAN(ts)->SOLUTIONS[slot];

  PetscCall(VecGetSize(ts->vec_sol, &size));
  if (!size) PetscCall(VecDestroy(stored));
  PetscCall(size ? VecCopy(ts->vec_sol, *stored) : CreateBodyVec(TSReLCPData(ts)->lcp, stored));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Counts the times from this one on as not reached. */
static void ForgetFrom(TS ts, double time)
{
  while (SPAN(ts)->NEXT > 0 && SPAN(ts)->TIMES[SPAN(ts)->NEXT - 1] >= time) SPAN(ts)->NEXT--;
#if PETSC_VERSION_GE(3, 23, 0)
  while (SPAN(ts)->FILLED > 0 && SPAN(ts)->sol_times[SPAN(ts)->FILLED - 1] >= time) SPAN(ts)->FILLED--;
#endif
}

/* The TSStep() of older PETScs counts a time as reached even if the step is then undone. */
void TSReLCPSpanRollBack(TS ts)
{
  if (SPAN(ts)) ForgetFrom(ts, ts->ptime + Tolerance(ts));
}

/* PETSc may have stored the empty solution for the present time, so that is stored again. */
PetscErrorCode TSReLCPSpanStore(TS ts)
{
  PetscFunctionBegin;
  if (!SPAN(ts)) PetscFunctionReturn(PETSC_SUCCESS);
  ForgetFrom(ts, ts->ptime - Tolerance(ts));
  for (; SPAN(ts)->NEXT < SPAN(ts)->COUNT; SPAN(ts)->NEXT++) {
    const double ahead = SPAN(ts)->TIMES[SPAN(ts)->NEXT] - ts->ptime;

    if (ahead > Tolerance(ts)) break;
    if (ahead < -Tolerance(ts) || SPAN(ts)->FILLED == SPAN(ts)->COUNT) continue;
    PetscCall(StoreSolution(ts, SPAN(ts)->FILLED));
#if PETSC_VERSION_GE(3, 23, 0)
    SPAN(ts)->sol_times[SPAN(ts)->FILLED++] = ts->ptime;
#endif
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* If the time has been set back, PETSc copies the solution into Vecs that hold the bodies of an earlier solve. So those
   get the solution's size again. */
PetscErrorCode TSReLCPSpanSetUp(TS ts)
{
  const TimeSpan span = TSReLCPSpan(ts);
  PetscInt       sizes[2];

  PetscFunctionBegin;
  for (PetscInt k = 0; k < span.count; k++)
    PetscCheck(isfinite(span.times[k]) && (!k || span.times[k] > span.times[k - 1]), PetscObjectComm((PetscObject)ts),
               PETSC_ERR_USER_INPUT,
               "-ts_time_span: the times must be finite and rise, but entry %" PetscInt_FMT " is %.7g", k + 1,
               span.times[k]);
  if (!span.count || !SPAN(ts)->SOLUTIONS) PetscFunctionReturn(PETSC_SUCCESS);
  ForgetFrom(ts, ts->ptime - Tolerance(ts));
  PetscCall(VecGetSize(ts->vec_sol, &sizes[0]));
  for (Vec *unused = SPAN(ts)->SOLUTIONS + SPAN(ts)->FILLED; unused < SPAN(ts)->SOLUTIONS + span.count; unused++) {
    PetscCall(VecGetSize(*unused, &sizes[1]));
    if (sizes[0] == sizes[1]) continue;
    PetscCall(VecDestroy(unused));
    PetscCall(VecDuplicate(ts->vec_sol, unused));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}
