/* Preloaded under MPICH when there are more ranks than cores. MPICH waits by spinning, which then costs a whole time
   slice for each message; this gives the core away whenever nothing has arrived. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): the name that enables RTLD_NEXT */
#include <dlfcn.h>
#include <sched.h>

unsigned ucp_worker_progress(void *worker)
{
  static unsigned (*progress)(void *);

  if (!progress) *(void **)&progress = dlsym(RTLD_NEXT, "ucp_worker_progress");
  const unsigned events = progress(worker);

  if (!events) sched_yield();
  return events;
}
