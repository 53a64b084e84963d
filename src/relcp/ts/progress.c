#include <relcp/private/progress.h>
#include <unistd.h>

void ProgressBegin(ProgressLine *line, ReLCP lcp)
{
  /* Open MPI's launcher makes standard output a terminal even when it goes to a file, but not standard error. */
  const bool in_place =
      isatty(fileno(PETSC_STDOUT)) && isatty(STDERR_FILENO) && !lcp->print_solves && !lcp->print_reason;

  *line = (ProgressLine){.in_place = in_place, .began = MPI_Wtime(), .pause = in_place ? 0.25 : 2};
  line->next_print = line->began + line->pause;
}

static void FormatDuration(double seconds, char text[32])
{
  if (seconds < 120) snprintf(text, 32, "%.0f s", seconds);
  else if (seconds < 7200) snprintf(text, 32, "%.0f min", seconds / 60);
  else snprintf(text, 32, "%.1f h", seconds / 3600);
}

void ProgressUpdate(ProgressLine *line, ReLCP lcp, double fraction_done)
{
  const ReLCPStatistics *s = &lcp->statistics;
  const double           now = MPI_Wtime();
  char                   left[32];
  int                    rank;

  line->steps++;
  line->retries += s->retries;
  line->recursions += s->recursions;
  line->max_overlap = Max(line->max_overlap, s->max_overlap);
  if (now < line->next_print || MPI_Comm_rank(ReLCPComm(lcp), &rank) || rank) return;
  /* A log gets its lines further and further apart, up to ten minutes. */
  if (!line->in_place) line->pause = Min(1.5 * line->pause, 600);
  line->next_print = now + line->pause;
  FormatDuration((now - line->began) * (1 - fraction_done) / fraction_done, left);
  fprintf(PETSC_STDOUT, "%s%3.0f%%  time %-9.4g  bodies %lld  overlap %.1e  about %s left%s",
          line->in_place ? "\r" : "", 100 * fraction_done, s->time, (long long)s->bodies, s->max_overlap, left,
          line->in_place ? "\033[K" : "\n");
  fflush(PETSC_STDOUT);
  line->drawn = line->in_place;
}

void ProgressClear(ProgressLine *line)
{
  if (!line->drawn) return;
  fputs("\r\033[K", PETSC_STDOUT);
  fflush(PETSC_STDOUT);
  line->drawn = false;
}

PetscErrorCode ProgressSummarize(const ProgressLine *line, ReLCP lcp)
{
  static const char *const contents[OUTPUTS] = {"final state", "step table", "wall forces", "trajectory", "checkpoint"};
  const MPI_Comm           comm = ReLCPComm(lcp);
  const ReLCPStatistics   *s = &lcp->statistics;

  PetscFunctionBegin;
  PetscCall(PetscPrintf(comm, "%s time %.10g after %" PetscInt_FMT " steps of %lld bodies, in %.3f s\n",
                        lcp->reason < 0 || lcp->checkpoints.interruption ? "Stopped at" : "Reached", s->time,
                        line->steps, (long long)s->bodies, MPI_Wtime() - line->began));
  if (lcp->checkpoints.interruption) PetscCall(PetscPrintf(comm, "Interrupted by %s\n", lcp->checkpoints.interruption));
  if (line->steps)
    PetscCall(PetscPrintf(comm,
                          "Largest overlap %.3e (tolerance %.3e), %.2f LCPs per step, %" PetscInt_FMT " retries\n",
                          line->max_overlap, lcp->tolerance, (double)line->recursions / line->steps, line->retries));
  if (line->steps && lcp->bodies.proxies)
    PetscCall(PetscPrintf(comm, "That is the true overlap. The spheres overlapped by %.3e in the last step\n",
                          s->proxy_overlap));
  for (int kind = 0; kind < OUTPUTS; kind++)
    if (lcp->output.path[kind])
      PetscCall(PetscPrintf(comm, "Wrote the %s to %s\n", contents[kind], lcp->output.path[kind]));
  PetscFunctionReturn(PETSC_SUCCESS);
}
