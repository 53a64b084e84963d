/* The dense kernels of a front: its partial factorisation, its update matrix and its substitutions. */
#include "cholesky/cholesky.h"
#include "sys/simd.h"

enum { QUADS = STRIP / 4 };

#define EACH_QUAD _Pragma("GCC unroll 4") for (int q = 0; q < QUADS; q++)
#define EACH_COLUMN _Pragma("GCC unroll 4") for (int j = 0; j < GROUP; j++)

static inline double *InverseOf(const Panel *panel, int column)
{
  return PanelStrip(panel, panel->strips) + (size_t)GROUP * (size_t)column;
}

/* tile -= strip * rows', over their first `depth` columns */
INLINE void SubtractProduct(int depth, const double *strip, const double *rows, Quad tile[GROUP][QUADS])
{
  for (int k = 0; k < depth; k++, strip += STRIP, rows += STRIP)
    EACH_COLUMN EACH_QUAD tile[j][q] -= READ(strip + 4 * q) * rows[j];
}

/* Sets the columns of `inverse` to those of the inverse of a block's Cholesky factor. */
INLINE void InvertFactor(const double *block, double floor, double inverse[GROUP * GROUP])
{
  double root[GROUP][GROUP], reciprocal[GROUP];

  EACH_COLUMN
  {
#pragma GCC unroll 4
    for (int i = j; i < GROUP; i++) {
      double rest = block[STRIP * j + i];

      for (int k = 0; k < j; k++) rest -= root[k][i] * root[k][j];
      if (i == j) reciprocal[j] = 1 / sqrt(Max(rest, floor));
      root[j][i] = rest * reciprocal[j];
    }
  }
  EACH_COLUMN
  {
#pragma GCC unroll 4
    for (int i = 0; i < GROUP; i++) {
      double rest = i == j;

      for (int k = j; k < i; k++) rest -= root[k][i] * inverse[GROUP * j + k];
      inverse[GROUP * j + i] = rest * reciprocal[i];
    }
  }
}

RELCP_CLONES
void PanelFactorStrip(const Panel *panel, int strip, double floor)
{
  double   *own = PanelStrip(panel, strip);
  const int end = PetscMin(panel->columns, STRIP * (strip + 1));

  for (int column = 0; column < end; column += GROUP) {
    const int diagonal = column - STRIP * strip; /* the row of the diagonal block, if it is in this strip */
    double   *values = own + (size_t)STRIP * (size_t)column, *inverse = InverseOf(panel, column);
    Quad      tile[GROUP][QUADS];

    EACH_COLUMN EACH_QUAD tile[j][q] = READ(values + STRIP * j + 4 * q);
    SubtractProduct(column, own, PanelStrip(panel, column / STRIP) + column % STRIP, tile);
    if (diagonal >= 0) {
      EACH_COLUMN EACH_QUAD AT(values + STRIP * j + 4 * q) = tile[j][q];
      InvertFactor(values + diagonal, floor, inverse);
    }
    EACH_COLUMN EACH_QUAD
    {
      Quad sum = tile[0][q] * inverse[j];

#pragma GCC unroll 4
      for (int k = 1; k <= j; k++) sum += tile[k][q] * inverse[GROUP * k + j];
      AT(values + STRIP * j + 4 * q) = sum;
    }
    for (int row = 0; row <= diagonal; row += 4) EACH_COLUMN AT(values + STRIP * j + row) = (Quad){0};
  }
}

RELCP_CLONES
void PanelUpdateStrip(const Panel *panel, int boundary_strip, double update[])
{
  const double *own = PanelStrip(panel, panel->pivot_strips + boundary_strip);
  double       *values = update + TriangleStrip(boundary_strip);

  for (int strip = 0; strip <= boundary_strip; strip++) {
    for (int row = 0; row < STRIP; row += GROUP, values += STRIP * GROUP) {
      Quad tile[GROUP][QUADS] = {0};

      SubtractProduct(panel->columns, own, PanelStrip(panel, panel->pivot_strips + strip) + row, tile);
      EACH_COLUMN EACH_QUAD AT(values + STRIP * j + 4 * q) = tile[j][q];
    }
  }
}

/* The factor outgrows the cache, and its short runs defeat the hardware prefetcher. So prefetch eight tiles ahead. */
enum { PREFETCH_DISTANCE = 8 * STRIP * GROUP };

INLINE void PrefetchTile(const double *tile, int distance)
{
#pragma GCC unroll 6
  for (int k = 0; k < STRIP * GROUP; k += 8) __builtin_prefetch(tile + distance + k);
}

RELCP_CLONES
void PanelForward(const Panel *panel, double v[])
{
  for (int strip = 0; strip < panel->strips; strip++) {
    const double *values = PanelStrip(panel, strip);
    const int     first = STRIP * strip, end = PetscMin(panel->columns, first);
    Quad          sums[2][QUADS] = {0};

    for (int k = 0; k < end; k += GROUP, values += STRIP * GROUP) {
      PrefetchTile(values, PREFETCH_DISTANCE);
      EACH_COLUMN EACH_QUAD sums[j % 2][q] += READ(values + STRIP * j + 4 * q) * v[k + j];
    }
    EACH_QUAD AT(v + first + 4 * q) -= sums[0][q] + sums[1][q];
    for (int k = first; k < PetscMin(panel->columns, first + STRIP); k += GROUP, values += STRIP * GROUP) {
      Quad solved = {0};

      PrefetchTile(values, PREFETCH_DISTANCE);

      EACH_COLUMN solved += READ(InverseOf(panel, k + j)) * v[k + j];
      AT(v + k) = solved;
      EACH_QUAD
      {
        Quad sum = {0};

        EACH_COLUMN sum += READ(values + STRIP * j + 4 * q) * solved[j];
        AT(v + first + 4 * q) -= sum;
      }
    }
  }
}

/* v[0 .. GROUP) -= tile' rows */
INLINE void SubtractTransposed(const double *tile, const double *rows, double v[])
{
  Quad sums[GROUP] = {0};

  EACH_COLUMN EACH_QUAD sums[j] += READ(tile + STRIP * j + 4 * q) * READ(rows + 4 * q);
  AT(v) -= LANE_SUMS(sums[0], sums[1], sums[2], sums[3]);
}

RELCP_CLONES
void PanelBackward(const Panel *panel, double v[])
{
  for (int strip = panel->strips - 1; strip >= 0; strip--) {
    const double *values = PanelStrip(panel, strip);
    const int     first = STRIP * strip;

    for (int k = PetscMin(panel->columns, first + STRIP) - GROUP; k >= 0; k -= GROUP) {
      Quad sums[GROUP];

      PrefetchTile(values + (size_t)STRIP * (size_t)k, -PREFETCH_DISTANCE);
      SubtractTransposed(values + (size_t)STRIP * (size_t)k, v + first, v + k);
      if (k < first) continue;
      EACH_COLUMN sums[j] = READ(InverseOf(panel, k + j)) * READ(v + k);
      AT(v + k) = LANE_SUMS(sums[0], sums[1], sums[2], sums[3]);
    }
  }
}
