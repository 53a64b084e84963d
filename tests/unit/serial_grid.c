/* The neighbour search against all pairs. */
#include "../support/harness.h"
#include "geometry/grid.h"

/* A sum of hashes is the same for two lists exactly when they hold the same pairs, as often each. */
typedef struct {
  int64_t  count[MAX_CHUNKS];
  uint64_t hash[MAX_CHUNKS];
} Tally;

static bool Count(int i, int j, const int image[3], int chunk, void *context)
{
  Tally   *tally = context;
  uint64_t key = RandomKey((uint64_t)PetscMin(i, j), (uint64_t)PetscMax(i, j));

  for (int k = 0; k < 3; k++) key = RandomKey(key, (uint64_t)(i < j ? image[k] : -image[k]));
  tally->count[chunk]++;
  tally->hash[chunk] += key;
  return true;
}

static PetscErrorCode Search(GridSearch *search, Tally *tally)
{
  PetscFunctionBeginUser;
  *tally = (Tally){0};
  search->visit = Count;
  search->context = tally;
  Expect(GridFindPairs(search));
  for (int c = 1; c < MAX_CHUNKS; c++) tally->count[0] += tally->count[c], tally->hash[0] += tally->hash[c];
  search->context = NULL;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static void Images(double period, double distance, double reach, int *low, int *high)
{
  if (period > 0) *low = (int)ceil((distance - reach) / period), *high = (int)floor((distance + reach) / period);
}

static void CountImages(const GridSearch *search, int i, int j, Tally *tally)
{
  const Ball  *a = &search->balls[i], *b = &search->balls[j];
  const double reach = a->radius + b->radius;
  int          low[3] = {0}, high[3] = {0}, image[3];
  double       d[3];

  Images(search->period[1], a->x[1] - b->x[1], reach, &low[1], &high[1]);
  Images(search->period[2], a->x[2] - b->x[2], reach, &low[2], &high[2]);
  for (image[1] = low[1]; image[1] <= high[1]; image[1]++) {
    Images(search->period[0], a->x[0] - b->x[0] - image[1] * search->slide, reach, &low[0], &high[0]);
    for (image[0] = low[0]; image[0] <= high[0]; image[0]++)
      for (image[2] = low[2]; image[2] <= high[2]; image[2]++) {
        for (int k = 0; k < 3; k++) d[k] = b->x[k] + image[k] * search->period[k] - a->x[k];
        d[0] += image[1] * search->slide;
        if (Norm(d) <= reach) Count(i, j, image, 0, tally);
      }
  }
}

static PetscErrorCode FindsWhatAllPairsFinds(PETSC_UNUSED MPI_Comm comm)
{
  static Ball balls[400];
  Stream      stream = {1, 0};
  int64_t     total = 0;

  PetscFunctionBeginUser;
  for (int draw = 0; draw < 64; draw++) {
    const double unit = pow(10, Draw(&stream, -6, 3)), spread = draw % 3 ? 30 : 1.5, side = Draw(&stream, 2, 40);
    GridSearch   search = {.count = draw < 3 ? draw : (int)Draw(&stream, 50, 400), .balls = balls};
    Tally        found, expected = {0};

    for (int k = 0; k < 3; k++) search.period[k] = draw >> k & 1 ? unit * side * Draw(&stream, 0.3, 1) : 0;
    if (draw % 4 == 3 && draw > 16) search.slide = unit * side * Draw(&stream, -5, 5);
    for (int i = 0; i < search.count; i++) {
      balls[i].radius = 0.1 * unit * pow(spread, Draw(&stream, 0, 1));
      for (int k = 0; k < 3; k++) balls[i].x[k] = unit * side * Draw(&stream, -0.7, 0.7) + (i == 7 ? 1e4 * unit : 0);
    }
    PetscCall(Search(&search, &found));
    for (int i = 0; i < search.count; i++)
      for (int j = 0; j < i; j++) CountImages(&search, i, j, &expected);
    ExpectNear(found.count[0], expected.count[0], 0);
    Expect(found.hash[0] == expected.hash[0]);
    total += expected.count[0];
  }
  Expect(total > 10000);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode StaysLinearBesideOneHugeBall(PETSC_UNUSED MPI_Comm comm)
{
  static Ball balls[10001] = {{{0, 0, -100.4}, 100}};
  GridSearch  search = {.count = 10001, .balls = balls};
  Tally       found;

  PetscFunctionBeginUser;
  for (int i = 0; i < 10000; i++) {
    const int cell[3] = {i % 20, i / 20 % 20, i / 400};

    balls[i + 1] = (Ball){{0.99 * cell[0] - 10, 0.99 * cell[1] - 10, 0.99 * cell[2]}, 0.5};
  }
  PetscCall(Search(&search, &found));
  /* The lattice has this many bonds, and the huge ball touches part of its lowest layer. */
  const int bonds = 2 * 19 * 20 * 25 + 20 * 20 * 24;

  Expect(found.count[0] > bonds && found.count[0] < bonds + 400);
  /* One grid, with cells as wide as the huge ball, would test 5,000 partners for each. */
  Expect(search.tests < 60 * (int64_t)search.count);
  PetscFunctionReturn(PETSC_SUCCESS);
}

const Test tests[] = {TEST(FindsWhatAllPairsFinds), TEST(StaysLinearBesideOneHugeBall), {0}};
