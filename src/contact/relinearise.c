/* Replaces a pair's rows where they do not describe its contact.

   A nearly straight file of bodies that is too long can shed a length d only by buckling, with an amplitude like
   sqrt(d L). Its rows ask for d over the angle of its kink, which has no bound, and have no solution if it is straight.
   Rows that are linearised at a buckled pose lead to the true amplitude, as Newton's method leads to a square root. */
#include "contact/laws/law.h"
#include "contact/narrow_phase.h"
#include "contact/sides.h"
#include "lcp/recursion.h"

/* A pair that bears force may end a step apart by so many tolerances, for the error of a solve, or by so many times
   the squeeze. A buckle is then within a factor of 2 of its true amplitude. */
static const double open_tolerances = 4, open_squeezes = 2;

/* It may end further apart if it has moved by less than so many times the violation or its own free motion. That is
   sliding off a curved surface, or a glancing impact. */
static const double explained_motion = 4;

/* In a large packing some pairs slide off each other in every step, and each QP that replaces them brings up others.
   That is the step's ordinary error as long as their forces, over their gaps, do less than this share of the work that
   all forces do over the squeeze. The forces of a file that is flung do most of it. */
static const double negligible_work = 0.02;

/* In inner radii: a pair that has moved further is replaced whatever its work. Up to the second number that waits until
   nothing overlaps, since most such bodies have flown through others that had no rows yet, and will be stopped. */
static const double flung_motion = 4, wild_motion = 64;

/* In inner radii: the least radius of curvature that the screening of pairs allows for. */
static const double sharpest_curvature = 0.05;

/* A pair is first linearised within so many times sqrt(squeeze * inner radius) of the start poses, which is about the
   amplitude of a buckle. That trust radius grows by the same factor each time, but by an inner radius at most. */
static const double trust_factor = 4;

/* A bound on how far a pair's translations, and its wall or its image, move the surfaces against each other. */
static inline double RelativeTranslation(const Bodies *bodies, const Pair *pair, const double (*motion)[MOTION])
{
  const Solid *solid = &bodies->body[pair->i].solid;
  double       d[3];

  if (pair->j < 0)
    return Norm(motion[pair->i]) + WallDisplacement(WallOf(bodies, pair->j), solid->x, SolidOuterRadius(solid));
  AddScaled(motion[pair->j], -1, motion[pair->i], d);
  PairAddImageMotion(bodies, pair, d);
  return Norm(d);
}

/* The same with their rotations. */
static double RelativeMotion(const Bodies *bodies, const Pair *pair, const double (*motion)[MOTION])
{
  return RelativeTranslation(bodies, pair, motion) +
         SolidRotationBound(&bodies->body[pair->i].solid, motion[pair->i] + 3) +
         (pair->j < 0 ? 0 : SolidRotationBound(&bodies->body[pair->j].solid, motion[pair->j] + 3));
}

/* The pair's contact points at a time within the bodies' motion, nearest first. */
static int PointsAt(const Bodies *bodies, const Pair *pair, double time, double reach,
                    ContactPoint points[MAX_CONTACT_POINTS])
{
  Sides sides;

  SidesAt(bodies, pair, time, &sides);
  Copy(pair->normal, points[0].normal);
  const int count = SidesSeparation(&sides, reach, points);

  SidesToBodies(&sides, count, points);
  return count;
}

/* The latest time, up to 1, at which the pair is within its trust radius. */
static double TrustedTime(const Contacts *contacts, const Pair *pair, double squeeze)
{
  const Bodies *bodies = contacts->bodies;
  const double  radius = SmallerRadius(bodies, pair);
  int           rounds = 1;

  for (int k = pair->last_row; k >= 0; k = contacts->rows.items[k].previous)
    rounds = PetscMax(rounds, 1 + contacts->rows.items[k].replacements);
  const double trusted = Min(sqrt(squeeze * radius) * pow(trust_factor, rounds), rounds * radius);

  return Min(1, trusted / (RelativeMotion(bodies, pair, (const double(*)[MOTION])bodies->motion) + DBL_MIN));
}

/* Disables the pair's rows, and gives it candidates at the trusted part of the bodies' motion. */
static void Replace(Contacts *contacts, Rows *rows, const Pair *pair, double squeeze)
{
  NarrowPhase  phase = {.contacts = contacts, .bodies = contacts->bodies, .candidates = &contacts->candidates[0]};
  const double time = TrustedTime(contacts, pair, squeeze), force = PairForce(contacts, rows, pair);
  const double reach = 2 * SmallerRadius(contacts->bodies, pair) + Max(pair->gap, 0);
  ContactPoint points[MAX_CONTACT_POINTS];
  const int    count = PointsAt(contacts->bodies, pair, time, reach, points);

  for (int k = pair->last_row; k >= 0; k = contacts->rows.items[k].previous) {
    ContactRow *contact = &contacts->rows.items[k];

    contact->gap = INFINITY, contact->replacements++;
    ContactForEachRow(r, contacts, contact) rows->disabled[r] = true, rows->force[r] = 0;
  }
  for (int k = 0; k < count && points[k].gap <= reach; k++)
    AddTangentRow(&phase, pair, &points[k], time, k ? 0 : force);
}

static PetscErrorCode ReplaceAll(Contacts *contacts, Rows *rows, const IntList *pairs, double squeeze, bool keep_forces)
{
  PetscFunctionBegin;
  for (int c = 0; c < MAX_CHUNKS; c++) contacts->candidates[c].count = 0;
  if (!keep_forces) PetscCall(PetscArrayzero(rows->force, rows->count));
  ListForEach(p, pairs) Replace(contacts, rows, &contacts->neighbours.list.items[*p], squeeze);
  PetscCall(ListCheck(&contacts->candidates[0].untyped));
  PetscCall(ContactsAppend(contacts, rows));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The gap that the rows themselves leave, where relaxed friction lifts a contact that slides. */
static double Lift(const Contacts *contacts, const Rows *rows, const Pair *pair)
{
  double lift = 0, values[3];

  for (int k = pair->last_row; k >= 0; k = contacts->rows.items[k].previous) {
    const ContactRow *contact = &contacts->rows.items[k];

    if (contact->friction_contact < 0 || ContactNormalForce(contacts, rows, contact) == 0) continue;
    FrictionContactMeasure(&contacts->friction.contacts.items[contact->friction_contact], contacts->bodies, values);
    lift = Max(lift, values[0]);
  }
  return lift;
}

static bool EndsApart(const Bodies *bodies, const Pair *pair, double gap)
{
  ContactPoint points[MAX_CONTACT_POINTS];

  PointsAt(bodies, pair, 1, gap, points);
  return points[0].gap > gap;
}

typedef struct {
  const Contacts *contacts;
  const Rows     *rows;
  double          allowed_gap, allowed_motion;
  IntList         open[MAX_CHUNKS]; /* pairs that bear force, and end further apart than that */
} OpenSearch;

static void BoundRotationChunk(Chunk chunk, void *context)
{
  const Bodies *bodies = context;

  for (int i = chunk.begin; i < chunk.end; i++)
    bodies->motion_bound[i].rotation = SolidRotationBound(&bodies->body[i].solid, bodies->motion[i] + 3);
}

static void FindOpenChunk(Chunk chunk, void *context)
{
  OpenSearch   *search = context;
  const Bodies *bodies = search->contacts->bodies;

  for (int p = chunk.begin; p < chunk.end; p++) {
    const Pair *pair = &search->contacts->neighbours.list.items[p];

    if (pair->last_row < 0) continue;
    const double motion = RelativeTranslation(bodies, pair, (const double(*)[MOTION])bodies->motion) +
                          bodies->motion_bound[pair->i].rotation +
                          (pair->j < 0 ? 0 : bodies->motion_bound[pair->j].rotation);

    /* The error of a row is of second order in the motion. */
    if (motion > search->allowed_motion &&
        motion * motion > 2 * sharpest_curvature * SmallerRadius(bodies, pair) * search->allowed_gap &&
        PairForce(search->contacts, search->rows, pair) > 0 &&
        EndsApart(bodies, pair, search->allowed_gap + Lift(search->contacts, search->rows, pair)))
      ListPush(&search->open[chunk.index], &p);
  }
}

/* Keeps the pairs whose own free motion does not explain their motion either. */
static PetscErrorCode KeepUnexplained(ReLCP lcp, IntList *pairs)
{
  const Bodies *bodies = lcp->bodies;
  const double *own;
  double(*free_motion)[MOTION];
  int kept = 0;

  PetscFunctionBegin;
  PetscCall(PetscMalloc1(bodies->total + 1, &free_motion));
  PetscCall(VecGetArrayRead(lcp->problem.free_motion, &own));
  PetscCall(PetscMemcpy(free_motion, own, (size_t)bodies->owned * sizeof(*free_motion)));
  PetscCall(VecRestoreArrayRead(lcp->problem.free_motion, &own));
  PetscCall(HaloBroadcast(bodies, HALO_MOTION, free_motion));
  ListForEach(p, pairs) {
    const Pair  *pair = &lcp->contacts->neighbours.list.items[*p];
    const double motion = RelativeMotion(bodies, pair, (const double(*)[MOTION])bodies->motion);

    if (motion > explained_motion * RelativeMotion(bodies, pair, (const double(*)[MOTION])free_motion))
      pairs->items[kept++] = *p;
  }
  pairs->count = kept;
  PetscCall(PetscFree(free_motion));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode WorkIsNegligible(const Contacts *contacts, const Rows *rows, const IntList *pairs, double squeeze,
                                       bool *negligible)
{
  const Bodies *bodies = contacts->bodies;
  double        work[2] = {0}; /* of the pairs, and of all rows */

  PetscFunctionBegin;
  ListForEach(p, pairs) {
    const Pair  *pair = &contacts->neighbours.list.items[*p];
    ContactPoint points[MAX_CONTACT_POINTS];

    PointsAt(bodies, pair, 1, flung_motion * SmallerRadius(bodies, pair), points);
    work[0] += PairForce(contacts, rows, pair) * points[0].gap;
  }
  for (int r = 0; r < rows->count; r++) work[1] += RowIsOneSided(rows, r) ? rows->force[r] * squeeze : 0;
  PetscCall(Reduce(bodies->comm, MPI_SUM, 2, work));
  *negligible = work[0] < negligible_work * work[1];
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Keeps the pairs that have moved by over so many inner radii. Returns the most that any has. */
static double KeepBeyond(const Contacts *contacts, IntList *pairs, double radii)
{
  const Bodies *bodies = contacts->bodies;
  double        most = 0;
  int           kept = 0;

  ListForEach(p, pairs) {
    const Pair  *pair = &contacts->neighbours.list.items[*p];
    const double motion =
        RelativeMotion(bodies, pair, (const double(*)[MOTION])bodies->motion) / SmallerRadius(bodies, pair);

    if (motion > radii) pairs->items[kept++] = *p;
    most = Max(most, motion);
  }
  pairs->count = kept;
  return most;
}

PetscErrorCode ContactsRelineariseOpen(ReLCPSource source, Drive drive, bool *changed)
{
  ReLCP      lcp = source->lcp;
  Contacts  *contacts = lcp->contacts;
  const int  count = contacts->neighbours.list.count, chunks = ChunkCount(count, GRAIN_GEOMETRY);
  OpenSearch search = {.contacts = contacts,
                       .rows = source->rows,
                       .allowed_gap = Max(Max(open_tolerances, 2 * RecursionAccuracy(lcp)) * lcp->tolerance,
                                          open_squeezes * drive.squeeze),
                       .allowed_motion = explained_motion * drive.violation};
  IntList   *open = &search.open[0];
  bool       negligible = false;

  PetscFunctionBegin;
  *changed = false;
  contacts->flung.count = 0;
  if (!contacts->rules.warm || contacts->rules.last_solve || !lcp->progress.rows) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(BodiesSetMotions(lcp->bodies, lcp->problem.motion));
  ForChunks(lcp->bodies->total, ChunkCount(lcp->bodies->total, GRAIN_ARITHMETIC), BoundRotationChunk, lcp->bodies);
  ForChunks(count, chunks, FindOpenChunk, &search);
  for (int c = 1; c < chunks; c++) {
    PetscCall(ListCheck(&search.open[c].untyped));
    ListForEach(p, &search.open[c]) ListPush(open, p);
    ListFree(&search.open[c].untyped);
  }
  PetscCall(ListCheck(&open->untyped));
  *changed = open->count > 0;
  PetscCall(AllreduceOr(ReLCPComm(lcp), changed));
  if (!*changed) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(KeepUnexplained(lcp, open));
  PetscCall(WorkIsNegligible(contacts, source->rows, open, drive.squeeze, &negligible));
  const bool far = KeepBeyond(contacts, open, negligible ? flung_motion : 0) > 1 && !negligible;

  if (negligible) {
    ListForEach(p, open) ListPush(&contacts->flung, p);
    PetscCall(ListCheck(&contacts->flung.untyped));
    KeepBeyond(contacts, open, wild_motion);
  }
  double anywhere[2] = {open->count, far};

  PetscCall(Reduce(ReLCPComm(lcp), MPI_MAX, 2, anywhere));
  *changed = anywhere[0] > 0;
  if (*changed) PetscCall(PetscInfo(lcp, "Linearising %d pairs again, which bore force across a gap\n", open->count));
  /* The forces behind so wide a motion are far too large to start from. */
  if (*changed) PetscCall(ReplaceAll(contacts, source->rows, open, drive.squeeze, anywhere[1] == 0));
  ListFree(&open->untyped);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ContactsRelineariseFlung(ReLCPSource source)
{
  ReLCP     lcp = source->lcp;
  Contacts *contacts = lcp->contacts;
  bool      any = contacts->flung.count > 0;

  PetscFunctionBegin;
  PetscCall(AllreduceOr(ReLCPComm(lcp), &any));
  if (!any) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PetscInfo(lcp, "Linearising %d flung pairs again\n", contacts->flung.count));
  if (source->state == SOURCE_APPENDING)
    PetscCall(ReplaceAll(contacts, source->rows, &contacts->flung, lcp->recursion->drive.squeeze, true));
  else PetscCall(RecursionFailOnMotion(lcp));
  contacts->flung.count = 0;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ContactsRelineariseWedged(ReLCPSource source, Drive drive, double least_force, int nudge, bool *changed)
{
  ReLCP     lcp = source->lcp;
  Contacts *contacts = lcp->contacts;
  IntList   wedged = {0};

  PetscFunctionBegin;
  for (int p = 0; p < contacts->neighbours.list.count && !lcp->bodies->proxies; p++)
    if (PairForce(contacts, source->rows, &contacts->neighbours.list.items[p]) > least_force) ListPush(&wedged, &p);
  PetscCall(ListCheck(&wedged.untyped));
  *changed = wedged.count > 0;
  PetscCall(AllreduceOr(ReLCPComm(lcp), changed));
  if (!*changed) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PetscInfo(lcp, "Linearising %d wedged pairs again, at nudged poses\n", wedged.count));
  PetscCall(BodiesSetMotions(lcp->bodies, lcp->problem.free_motion));
  for (int i = 0; i < lcp->bodies->total; i++) JamAddNudge(lcp, &lcp->bodies->body[i], nudge, lcp->bodies->motion[i]);
  PetscCall(ReplaceAll(contacts, source->rows, &wedged, drive.squeeze, false));
  ListFree(&wedged.untyped);
  PetscFunctionReturn(PETSC_SUCCESS);
}
