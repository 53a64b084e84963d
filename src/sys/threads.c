/* Splits loops into chunks, and runs those on OpenMP threads. */
#include "sys/threads.h"
#include <stdint.h>

static int thread_count = 1;

void ThreadsSet(int count)
{
  thread_count = count < 1 ? 1 : count > MAX_CHUNKS ? MAX_CHUNKS : count;
}

int ThreadsGet(void)
{
  return thread_count;
}

int ChunkCount(int n, int grain)
{
  const int most = n / grain;

  return most < 1 ? 1 : most < thread_count ? most : thread_count;
}

Chunk ChunkOf(int n, int chunks, int index)
{
  return (Chunk){index, (int)((int64_t)n * index / chunks), (int)((int64_t)n * (index + 1) / chunks)};
}

void ForChunks(int n, int chunks, ChunkFn *work, void *context)
{
  if (chunks == 1) {
    work((Chunk){0, 0, n}, context);
    return;
  }
  /* The team keeps its size from loop to loop, because resizing it creates and ends threads. */
#pragma omp parallel for schedule(static, 1) num_threads(thread_count)
  for (int c = 0; c < chunks; c++) work(ChunkOf(n, chunks, c), context);
}
