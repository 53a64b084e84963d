/* The accelerated projected gradient on pair rows in single precision, with one pass over the rows per step.

   A body's motion is kept in coordinates in which its mobility is the identity. Forces and motions are counted from
   the last rebase, which keeps rounding small beside what is left to correct. Each thread owns a range of bodies, and
   has every row that touches one of them. So a row between two threads is updated by both, and neither waits.

   Twins are two rows of one pair that nearly repeat each other. The objective is almost flat between them, and force
   would take thousands of steps to move from one to the other. So they become their sum and their difference, each
   scaled to unit length. Both forces are positive where the difference is within a slope times the sum. */
#ifndef RELCP_PACKS_H
#define RELCP_PACKS_H

#include <relcp/private/batches.h>

/* Floats for each body. A narrow one has three unknowns, as in a plane or among smooth spheres, and a wide one six. */
enum { NARROW = 4, WIDE = 8 };

/* Eight rows. Their columns follow, for one row after the other: NARROW floats on each side, or else MOTION. */
typedef struct {

  float gradient[LANES], lower[LANES], length[LANES], shift[LANES];
  float x[LANES], ahead[LANES]; /* the iterate, and the point that the momentum leads to */
  int   offset[LANES][2];       /* of their bodies among the motions */
  float columns[];
} Pack;

/* The first packs come in twos, with the sums of twins and then their differences. In those, `lower` is how far each
   twin's force is from zero, times the length of the difference. `shift` is the slope, and then half its inverse. */

/* One thread's part. Its motions are its own bodies', and then copies of the others that its rows touch. Those pass
   through compact buffers, because a cache line that two cores use is slow to change hands. */
typedef struct {
  int    width, packs, twin_packs, own, copies, exports;
  char  *memory, *first_pack;
  float *motions[2];            /* that `ahead` causes; a step reads one and fills the other */
  float *weights;               /* of each row, in the residual */
  float *norms;                 /* of the sum or difference in each lane of the twin packs */
  int   *rows;                  /* which each lane holds, or -1 */
  int   *exported;              /* the offsets of the own bodies that other threads copy */
  float *buffers[2];            /* those bodies' motions */
  const float *(*originals)[2]; /* of the copies, in other threads' buffers */
} Packs;

static inline int PackSide(int width)
{
  return width == NARROW ? NARROW : MOTION;
}

static inline size_t PackSize(int width)
{
  return sizeof(Pack) + sizeof(float) * 2 * LANES * (size_t)PackSide(width);
}

static inline Pack *PackAt(const Packs *packs, int index)
{
  return (Pack *)(packs->first_pack + PackSize(packs->width) * (size_t)index);
}

typedef enum { PACKS_PUSH, PACKS_STEP, PACKS_STEP_AND_TALLY } PacksWork;

/* Fills motions[!turn] from `ahead`: as it is, or after a step from motions[turn]. The totals are a Descender's. */
Totals PacksPass(const Packs *packs, int turn, PacksWork work, float momentum);

void PacksExport(const Packs *packs, int turn);

/* Between some bodies' motions[turn] and a message. */
void PacksCopyOut(int count, float *(*motions)[2], int turn, int width, float message[]);
void PacksCopyIn(int count, float *(*motions)[2], int turn, int width, bool add, const float message[]);

/* For each own body, a close upper bound on the largest eigenvalue of the sum of its columns' squares. `work` has
   room for MOTION * WIDE floats for each body and copy. */
void PacksStiffness(const Packs *packs, float work[], float stiffness[]);

#endif
