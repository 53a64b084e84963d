/* Ghosts. A rank holds one copy of each body that one of its own may pair with, whatever the periodic image. */
#include <relcp/private/bodies.h>

static const struct {
  int  count;
  bool real;
} unit_table[HALO_UNITS] = {[HALO_BODY] = {sizeof(Body), false},
                            [HALO_MOTION] = {MOTION, true},
                            [HALO_SLOT] = {8, true},
                            [HALO_THREE] = {3, true},
                            [HALO_NINE] = {9, true},
                            [HALO_MOBILITY] = {12, true},
                            [HALO_SCALAR] = {1, true},
                            [HALO_INDEX] = {sizeof(PetscInt), false}};

/* The box around a rank's centres, and its largest radius and skin. The radius is negative on an empty rank. */
typedef struct {
  double centre[3], half[3], radius, skin;
} Region;

bool BodyHoldsPair(const Body *a, const Body *b)
{
  const int class_a = ilogb(SolidOuterRadius(&a->solid)), class_b = ilogb(SolidOuterRadius(&b->solid));

  if (class_a != class_b) return class_a < class_b;
  /* The parity spreads the pairs that cross between two ranks over both. */
  return (a->id < b->id) == ((a->id ^ b->id) & 1);
}

static int CompareLoans(const void *left, const void *right)
{
  const Loan *a = left, *b = right;

  return a->rank != b->rank ? a->rank - b->rank : a->index - b->index;
}

/* With `about`, each centre is taken in its nearest image to that point. */
static Region Enclose(const Bodies *bodies, const double *about)
{
  Region region = {.radius = -1};
  double low[3] = {INFINITY, INFINITY, INFINITY}, high[3] = {-INFINITY, -INFINITY, -INFINITY};

  for (const Body *body = bodies->body; body < bodies->body + bodies->owned; body++) {
    double x[3];
    int    image[3];

    Copy(body->solid.x, x);
    if (about) {
      AddScaled(x, -1, about, x);
      BoxShorten(&bodies->box, x, image);
      AddScaled(x, 1, about, x);
    }
    for (int k = 0; k < 3; k++) low[k] = Min(low[k], x[k]), high[k] = Max(high[k], x[k]);
    region.radius = Max(region.radius, SolidOuterRadius(&body->solid));
    region.skin = Max(region.skin, body->skin);
  }
  for (int k = 0; k < 3 && bodies->owned; k++)
    region.centre[k] = (low[k] + high[k]) / 2, region.half[k] = (high[k] - low[k]) / 2;
  return region;
}

/* A body that has crossed a period since the last migration must not stretch the region over the whole box. */
static Region OwnRegion(const Bodies *bodies)
{
  const Region plain = Enclose(bodies, NULL);
  double       mean[3] = {0};

  if (!BoxIsPeriodic(&bodies->box)) return plain;
  for (int i = 0; i < bodies->owned; i++) AddScaled(mean, 1.0 / bodies->owned, bodies->body[i].solid.x, mean);
  const Region gathered = Enclose(bodies, mean);

  return Norm(gathered.half) < Norm(plain.half) ? gathered : plain;
}

/* Whether a body in `from` may pair with one in `to` that holds the pair, and so is under twice its size. */
static bool Reaches(const Box *box, const Region *from, const Region *to)
{
  const double reach = from->radius + from->skin + Min(to->radius, 2 * from->radius) + to->skin;
  double       d[3], apart[3];
  int          image[3];

  if (from->radius < 0 || to->radius < 0) return false;
  AddScaled(from->centre, -1, to->centre, d);
  BoxShorten(box, d, image);
  /* Under a shift, an image that is further along y may be nearer along x. */
  const int layers = box->shift == 0 ? 0 : (int)Min((reach + from->half[1] + to->half[1]) / box->period[1] + 0.5, 1e4);

  for (int layer = -layers; layer <= layers; layer++) {
    Copy((double[3]){d[0] + layer * box->shift, 0, d[2]}, apart);
    BoxShorten(box, apart, image);
    apart[1] = d[1] + layer * box->period[1];
    for (int k = 0; k < 3; k++) apart[k] = Max(0, fabs(apart[k]) - from->half[k] - to->half[k]);
    if (Norm(apart) <= reach) return true;
  }
  return false;
}

/* Appends to halo->lent. */
static PetscErrorCode FindNewLoans(Bodies *bodies)
{
  List        *lent = &bodies->halo.lent;
  const size_t old = (size_t)lent->count;
  const Region own = OwnRegion(bodies);
  Region      *regions;
  int          size, rank;

  PetscFunctionBegin;
  PetscCallMPI(MPI_Comm_size(bodies->comm, &size));
  PetscCallMPI(MPI_Comm_rank(bodies->comm, &rank));
  PetscCall(PetscMalloc1(size, &regions));
  PetscCallMPI(MPI_Allgather(&own, sizeof(Region), MPI_BYTE, regions, sizeof(Region), MPI_BYTE, bodies->comm));
  for (int r = 0; r < size; r++) {
    if (r == rank || !Reaches(&bodies->box, &own, &regions[r])) continue;
    for (int i = 0; i < bodies->owned; i++) {
      const Solid *solid = &bodies->body[i].solid;
      const Region ball = {{solid->x[0], solid->x[1], solid->x[2]}, {0}, SolidOuterRadius(solid), bodies->body[i].skin};
      const Loan   loan = {r, i};

      if (!Reaches(&bodies->box, &ball, &regions[r])) continue;
      if (!old || !bsearch(&loan, lent->items, old, sizeof(Loan), CompareLoans)) ListAppend(lent, &loan, sizeof(loan));
    }
  }
  PetscCall(PetscFree(regions));
  PetscCall(ListCheck(lent));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Tells the borrowers of the loans from `first` on, and appends what others lend to halo->borrowed. */
static PetscErrorCode AnnounceLoans(Bodies *bodies, int first)
{
  Halo     *halo = &bodies->halo;
  Loan     *loans = halo->lent.items;
  const int count = halo->lent.count - first;
  int      *borrowers, *indices, arrived, *arrivals, *lenders;

  PetscFunctionBegin;
  PetscCall(PetscMalloc2(count, &borrowers, count, &indices));
  for (int k = 0; k < count; k++) borrowers[k] = loans[first + k].rank, indices[k] = loans[first + k].index;
  PetscCall(Exchange(bodies->comm, count, borrowers, sizeof(int), indices, &arrived, &arrivals, &lenders));
  for (int k = 0; k < arrived; k++)
    ListAppend(&halo->borrowed, &(PetscSFNode){.rank = lenders[k], .index = arrivals[k]}, sizeof(PetscSFNode));
  PetscCall(ListCheck(&halo->borrowed));
  if (first && count) qsort(loans, (size_t)halo->lent.count, sizeof(Loan), CompareLoans);
  PetscCall(PetscFree2(borrowers, indices));
  PetscCall(PetscFree(arrivals));
  PetscCall(PetscFree(lenders));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The pinned loans come first, so their ghosts are always the first ones, in the order of their owners. */
static PetscErrorCode AnnouncePinned(Bodies *bodies)
{
  Halo *halo = &bodies->halo;

  PetscFunctionBegin;
  for (int k = 0; k < halo->pinned.count; k++)
    ListAppend(&halo->lent, (const Loan *)halo->pinned.items + k, sizeof(Loan));
  PetscCall(ListCheck(&halo->lent));
  PetscCall(AnnounceLoans(bodies, 0));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode HaloConnect(Bodies *bodies)
{
  Halo *halo = &bodies->halo;

  PetscFunctionBegin;
  for (int u = 0; u < HALO_UNITS; u++) {
    if (halo->unit[u]) continue;
    PetscCallMPI(MPI_Type_contiguous(unit_table[u].count, unit_table[u].real ? MPIU_REAL : MPI_BYTE, &halo->unit[u]));
    PetscCallMPI(MPI_Type_commit(&halo->unit[u]));
  }
  PetscCall(PetscSFDestroy(&halo->sf));
  PetscCall(PetscSFCreate(bodies->comm, &halo->sf));
  PetscCall(PetscSFSetGraph(halo->sf, bodies->owned, halo->borrowed.count, NULL, PETSC_COPY_VALUES,
                            halo->borrowed.items, PETSC_COPY_VALUES));
  PetscCall(BodiesReserve(bodies, bodies->owned + halo->borrowed.count));
  PetscCall(HaloShare(bodies, HALO_BODY, bodies->body));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode HaloPin(Bodies *bodies, int count, const Loan wanted[], int indices[])
{
  Halo *halo = &bodies->halo;
  Loan *remote;
  int  *owners, *points, *asked, *borrowers, rank, size, distinct = 0, arrived;

  PetscFunctionBegin;
  PetscCallMPI(MPI_Comm_rank(bodies->comm, &rank));
  PetscCallMPI(MPI_Comm_size(bodies->comm, &size));
  for (int k = 0; k < count; k++) indices[k] = wanted[k].index;
  if (size == 1) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PetscMalloc3(count + 1, &remote, count + 1, &owners, count + 1, &points));
  PetscCall(PetscArraycpy(remote, wanted, count));
  qsort(remote, (size_t)count, sizeof(Loan), CompareLoans);
  for (int k = 0; k < count; k++) {
    if (remote[k].rank == rank || (distinct && !CompareLoans(&remote[k], &remote[distinct - 1]))) continue;
    owners[distinct] = remote[k].rank, points[distinct] = remote[k].index;
    remote[distinct++] = remote[k];
  }
  for (int k = 0; k < count; k++) {
    const Loan *ghost = bsearch(&wanted[k], remote, (size_t)distinct, sizeof(Loan), CompareLoans);

    if (ghost) indices[k] = bodies->owned + (int)(ghost - remote);
  }
  PetscCall(Exchange(bodies->comm, distinct, owners, sizeof(int), points, &arrived, &asked, &borrowers));
  halo->pinned.count = 0;
  halo->has_pins = true;
  for (int k = 0; k < arrived; k++) ListAppend(&halo->pinned, &(Loan){borrowers[k], asked[k]}, sizeof(Loan));
  PetscCall(ListCheck(&halo->pinned));
  PetscCall(PetscFree3(remote, owners, points));
  PetscCall(PetscFree(asked));
  PetscCall(PetscFree(borrowers));
  PetscCall(AnnouncePinned(bodies));
  PetscCall(HaloConnect(bodies));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode HaloExtend(Bodies *bodies)
{
  int size;

  PetscFunctionBegin;
  PetscCallMPI(MPI_Comm_size(bodies->comm, &size));
  if (size == 1) PetscFunctionReturn(PETSC_SUCCESS);
  if (!bodies->halo.sf && bodies->halo.has_pins) PetscCall(AnnouncePinned(bodies));
  const int old = bodies->halo.lent.count;

  PetscCall(FindNewLoans(bodies));
  PetscCall(AnnounceLoans(bodies, old));
  PetscCall(HaloConnect(bodies));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode HaloClear(Bodies *bodies)
{
  PetscFunctionBegin;
  PetscCall(PetscSFDestroy(&bodies->halo.sf));
  bodies->halo.lent.count = bodies->halo.borrowed.count = 0;
  bodies->total = bodies->owned;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode HaloDestroy(Halo *halo)
{
  PetscFunctionBegin;
  PetscCall(PetscSFDestroy(&halo->sf));
  for (int u = 0; u < HALO_UNITS; u++)
    if (halo->unit[u]) PetscCallMPI(MPI_Type_free(&halo->unit[u]));
  ListFree(&halo->lent);
  ListFree(&halo->borrowed);
  ListFree(&halo->pinned);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* PetscSF cannot add a derived type of one element. */
static MPI_Datatype TypeOf(const Halo *halo, HaloUnit unit)
{
  return unit == HALO_SCALAR ? MPIU_REAL : halo->unit[unit];
}

static void *Ghosts(const Bodies *bodies, HaloUnit unit, void *array)
{
  return (char *)array +
         (size_t)bodies->owned * (size_t)unit_table[unit].count * (unit_table[unit].real ? sizeof(double) : 1);
}

PetscErrorCode HaloShare(const Bodies *bodies, HaloUnit unit, void *array)
{
  const Halo *halo = &bodies->halo;

  PetscFunctionBegin;
  if (!halo->sf) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PetscSFBcastBegin(halo->sf, TypeOf(halo, unit), array, Ghosts(bodies, unit, array), MPI_REPLACE));
  PetscCall(PetscSFBcastEnd(halo->sf, TypeOf(halo, unit), array, Ghosts(bodies, unit, array), MPI_REPLACE));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode HaloCombine(const Bodies *bodies, HaloUnit unit, MPI_Op op, void *array)
{
  const Halo *halo = &bodies->halo;

  PetscFunctionBegin;
  if (!halo->sf) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PetscSFReduceBegin(halo->sf, TypeOf(halo, unit), Ghosts(bodies, unit, array), array, op));
  PetscCall(PetscSFReduceEnd(halo->sf, TypeOf(halo, unit), Ghosts(bodies, unit, array), array, op));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode HaloCollect(const Bodies *bodies, HaloUnit unit, void *array)
{
  return HaloCombine(bodies, unit, MPI_SUM, array);
}
