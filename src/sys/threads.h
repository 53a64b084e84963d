/* Threaded loops and run-time choice of the instruction set. Plain C: loop bodies must make no PETSc calls. */
#ifndef RELCP_SYS_THREADS_H
#define RELCP_SYS_THREADS_H

#include <stdlib.h>

/* A function so marked is compiled twice, and the loader picks the AVX2 copy where the processor has it. */
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__AVX2__) && !defined(RELCP_NO_CLONES)
#if !defined(__clang__) && __GNUC__ >= 12
#define RELCP_CLONES __attribute__((target_clones("arch=x86-64-v3", "default")))
#elif !defined(__clang__) || __clang_major__ >= 14
#define RELCP_CLONES __attribute__((target_clones("avx2", "default")))
#endif
#endif
#ifndef RELCP_CLONES
#define RELCP_CLONES
#endif

enum { MAX_CHUNKS = 64 }; /* the most threads; it sizes the arrays of partial results */

/* The fewest items that pay for waking a thread: in loops of plain arithmetic, and in those of collision tests. */
enum { GRAIN_ARITHMETIC = 1024, GRAIN_GEOMETRY = 128 };

typedef struct {
  int index, begin, end;
} Chunk;

typedef void ChunkFn(Chunk chunk, void *context);

void ThreadsSet(int count);
int  ThreadsGet(void);

/* How many chunks a loop over n items gets. It depends on nothing but its arguments and the thread count, so sums
   that are added up chunk by chunk give the same bits in every run. */
int   ChunkCount(int n, int grain);
Chunk ChunkOf(int n, int chunks, int index);
void  ForChunks(int n, int chunks, ChunkFn *work, void *context);

#endif
