/* What a person sees of a run: a progress line, and a summary at its end. */
#ifndef RELCP_RELCP_TS_PROGRESS_H
#define RELCP_RELCP_TS_PROGRESS_H

#include "relcp/step/step.h"

typedef struct {
  bool       in_place, drawn; /* on a terminal the line is redrawn */
  double     began, next_print, pause;
  PetscInt   steps, retries;
  PetscInt64 recursions;
  double     max_overlap;
} ProgressLine;

void           ProgressBegin(ProgressLine *line, ReLCP lcp);
void           ProgressUpdate(ProgressLine *line, ReLCP lcp, double fraction_done);
void           ProgressClear(ProgressLine *line);
PetscErrorCode ProgressSummarize(const ProgressLine *line, ReLCP lcp);

#endif
