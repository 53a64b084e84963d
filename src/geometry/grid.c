/* A hierarchical hash grid. Each level holds one size class, and a ball searches its own level and the coarser ones. */
#include "geometry/grid.h"
#include "sys/threads.h"
#include "sys/vec3.h"

enum {
  LEVELS = 64,      /* each for radii twice as large as the one before; the last takes all that remain */
  LEAST_BUCKETS = 4 /* of a level; it gets at least two for each ball, to keep collisions rare */
};

/* Limits that keep cell indices, and their sums and differences, within an int64_t. */
static const double most_cell_index = 0x1p60, most_cells_in_period = 0x1p50;

/* Large odd multipliers, which scatter the rows of cells over the buckets. */
static const uint64_t hash_y = 0x9e3779b97f4a7c15ULL, hash_z = 0xc2b2ae3d27d4eb4fULL;

typedef struct {
  int     count;
  double  radius;          /* of the largest ball */
  double  width[3];        /* of a cell */
  int64_t cells[3];        /* in a period; 0 where not periodic */
  int64_t low[3], high[3]; /* the cells that its balls are in */
  size_t  first_bucket, mask;
} Level;

typedef struct {
  Ball    ball;
  int64_t cell[3];
  int     index;
} Entry;

typedef struct {
  GridSearch *search;
  double      smallest;
  int         levels;
  Level       level[LEVELS];
  int        *start; /* bucket b holds entries start[b] to start[b + 1] */
  Entry      *entries;
  int64_t     tests[MAX_CHUNKS];
} Grid;

static int LevelOf(const Grid *grid, const Ball *ball)
{
  const int level = ilogb(ball->radius / grid->smallest);

  return level < LEVELS ? level : LEVELS - 1;
}

static int64_t CellOf(const Level *level, int axis, double x)
{
  return (int64_t)floor(Clamp(x / level->width[axis], -most_cell_index, most_cell_index));
}

static int64_t Wrap(const Level *level, int axis, int64_t cell)
{
  const int64_t cells = level->cells[axis];

  if (cells == 0 || (cell >= 0 && cell < cells)) return cell;
  return (cell % cells + cells) % cells;
}

/* The Lees-Edwards offset of the image that holds a row of cells. Their x indices count from there. */
static double RowOffset(const Grid *grid, const Level *level, int64_t row)
{
  if (grid->search->slide == 0 || level->cells[1] == 0) return 0;
  const int64_t image = (row - Wrap(level, 1, row)) / level->cells[1];

  return grid->search->slide * (double)image;
}

/* Cells that follow each other along x get buckets that do too, which keeps a query within a few cache lines. */
static size_t BucketOf(const Level *level, const int64_t cell[3])
{
  uint64_t row = (uint64_t)Wrap(level, 1, cell[1]) * hash_y;

  row += (uint64_t)Wrap(level, 2, cell[2]) * hash_z;
  return level->first_bucket + (size_t)(((row >> 32) + (uint64_t)Wrap(level, 0, cell[0])) & level->mask);
}

/* Returns the number of buckets. */
static size_t PlanLevels(Grid *grid)
{
  const GridSearch *search = grid->search;
  size_t            buckets = 0;

  grid->smallest = INFINITY;
  for (int i = 0; i < search->count; i++) grid->smallest = Min(grid->smallest, search->balls[i].radius);
  for (int i = 0; i < search->count; i++) {
    const int l = LevelOf(grid, &search->balls[i]);

    grid->level[l].count++;
    grid->level[l].radius = Max(grid->level[l].radius, search->balls[i].radius);
    if (l >= grid->levels) grid->levels = l + 1;
  }
  for (Level *level = grid->level; level < grid->level + grid->levels; level++) {
    size_t size = LEAST_BUCKETS;

    if (!level->count) continue;
    for (int k = 0; k < 3; k++) {
      const double period = search->period[k],
                   cells = Clamp(floor(period / (2 * level->radius)), 1, most_cells_in_period);

      level->cells[k] = period > 0 ? (int64_t)cells : 0;
      level->width[k] = period > 0 ? period / cells : 2 * level->radius;
      level->low[k] = INT64_MAX, level->high[k] = INT64_MIN;
    }
    while (size < 2 * (size_t)level->count) size *= 2;
    level->first_bucket = buckets;
    level->mask = size - 1;
    buckets += size;
  }
  return buckets;
}

static Level *PlaceBall(Grid *grid, int i, Entry *entry)
{
  Level *level = &grid->level[LevelOf(grid, &grid->search->balls[i])];

  *entry = (Entry){.ball = grid->search->balls[i], .index = i};
  for (int k = 1; k < 3; k++) entry->cell[k] = CellOf(level, k, entry->ball.x[k]);
  entry->cell[0] = CellOf(level, 0, entry->ball.x[0] - RowOffset(grid, level, entry->cell[1]));
  return level;
}

static void SortIntoBuckets(Grid *grid, size_t buckets)
{
  Entry entry;

  for (int i = 0; i < grid->search->count; i++) {
    Level *level = PlaceBall(grid, i, &entry);

    grid->start[BucketOf(level, entry.cell)]++;
    for (int k = 0; k < 3; k++) {
      if (entry.cell[k] < level->low[k]) level->low[k] = entry.cell[k];
      if (entry.cell[k] > level->high[k]) level->high[k] = entry.cell[k];
    }
  }
  for (size_t b = 0; b < buckets; b++) grid->start[b + 1] += grid->start[b];
  for (int i = grid->search->count - 1; i >= 0; i--) {
    const Level *level = PlaceBall(grid, i, &entry);

    grid->entries[--grid->start[BucketOf(level, entry.cell)]] = entry;
  }
}

/* Whether an image of the entry lies in the cell, which it need not: cells share buckets. */
static bool FindImage(const Level *level, const int64_t cell[3], const Entry *entry, int image[3])
{
  for (int k = 0; k < 3; k++) {
    const int64_t apart = cell[k] - entry->cell[k];

    if (apart != 0 && (level->cells[k] == 0 || apart % level->cells[k] != 0)) return false;
    image[k] = apart ? (int)(apart / level->cells[k]) : 0;
  }
  return true;
}

static bool SearchCell(Grid *grid, const Level *level, const int64_t cell[3], int i, int after, int chunk,
                       int64_t *tests)
{
  const GridSearch *search = grid->search;
  const Ball       *ball = &search->balls[i];
  const size_t      bucket = BucketOf(level, cell);

  for (int e = grid->start[bucket + 1] - 1; e >= grid->start[bucket] && grid->entries[e].index > after; e--) {
    const Entry *other = &grid->entries[e];
    const double reach = ball->radius + other->ball.radius;
    int          image[3];
    double       d[3];

    ++*tests;
    if (!FindImage(level, cell, other, image)) continue;
    for (int k = 0; k < 3; k++) d[k] = other->ball.x[k] + image[k] * search->period[k] - ball->x[k];
    d[0] += image[1] * search->slide;
    if (Dot(d, d) <= reach * reach && !search->visit(i, other->index, image, chunk, search->context)) return false;
  }
  return true;
}

/* Visits the balls of a level with an index above `after`. */
static bool SearchLevel(Grid *grid, const Level *level, int i, int after, int chunk, int64_t *tests)
{
  const Ball *ball = &grid->search->balls[i];
  int64_t     low[3], high[3], cell[3];

  for (int k = 0; k < 3; k++) {
    low[k] = CellOf(level, k, ball->x[k] - ball->radius - level->radius);
    high[k] = CellOf(level, k, ball->x[k] + ball->radius + level->radius);
    if (level->cells[k] == 0 && low[k] < level->low[k]) low[k] = level->low[k];
    if (level->cells[k] == 0 && high[k] > level->high[k]) high[k] = level->high[k];
  }
  for (cell[2] = low[2]; cell[2] <= high[2]; cell[2]++) {
    for (cell[1] = low[1]; cell[1] <= high[1]; cell[1]++) {
      if (grid->search->slide != 0) {
        const double x = ball->x[0] - RowOffset(grid, level, cell[1]), reach = ball->radius + level->radius;

        low[0] = CellOf(level, 0, x - reach), high[0] = CellOf(level, 0, x + reach);
      }
      for (cell[0] = low[0]; cell[0] <= high[0]; cell[0]++)
        if (!SearchCell(grid, level, cell, i, after, chunk, tests)) return false;
    }
  }
  return true;
}

static void SearchChunk(Chunk chunk, void *context)
{
  Grid   *grid = context;
  int64_t tests = 0;

  for (int i = chunk.begin; i < chunk.end; i++) {
    const int own = LevelOf(grid, &grid->search->balls[i]);

    for (int l = own; l < grid->levels; l++)
      if (grid->level[l].count && !SearchLevel(grid, &grid->level[l], i, l == own ? i : -1, chunk.index, &tests))
        return;
  }
  grid->tests[chunk.index] = tests;
}

bool GridFindPairs(GridSearch *search)
{
  Grid         grid = {.search = search};
  const size_t buckets = PlanLevels(&grid);
  const int    chunks = ChunkCount(search->count, GRAIN_GEOMETRY);

  grid.start = calloc(buckets + 1, sizeof(int));
  grid.entries = malloc(((size_t)search->count + 1) * sizeof(Entry));
  const bool allocated = grid.start && grid.entries;

  search->tests = 0;
  if (allocated) {
    SortIntoBuckets(&grid, buckets);
    ForChunks(search->count, chunks, SearchChunk, &grid);
    for (int c = 0; c < chunks; c++) search->tests += grid.tests[c];
  }
  free(grid.start);
  free(grid.entries);
  return allocated;
}
