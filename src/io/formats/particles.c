/* Reads the frames and rows of extended XYZ and LAMMPS dumps, and formats the columns that both write. */
#include "io/formats/particles.h"
#include <errno.h>

/* In single precision, the cosine of 90 degrees comes out as 4.4e-8. */
static const double right_angle_rounding = 1e-7;

bool ParticlesSkip(Reader *reader, PetscInt64 rows)
{
  for (PetscInt64 left = rows; left > 0; left--)
    if (!ReaderNextLine(reader))
      return !reader->error[0] && ReaderFail(reader,
                                             "the file ends after %lld of a frame's %lld rows; -relcp_bodies_frame can "
                                             "name an earlier frame, from 0",
                                             (long long)(rows - left), (long long)rows);
  return true;
}

bool ParticlesSeek(Reader *reader, bool (*skip)(Reader *reader))
{
  const PetscInt64 wanted = reader->settings.frame;
  PetscInt64       frames = 0;

  if (wanted < 0) {
    while (skip(reader)) frames++;
    if (reader->error[0] || ReaderChooseFrame(reader, frames) < 0) return false;
    if (!ReaderRewind(reader))
      return ReaderFail(reader, "cannot be read twice (%s), so give -relcp_bodies_frame, from 0", strerror(errno));
  }
  for (PetscInt64 skipped = 0; skipped < (wanted < 0 ? frames + wanted : wanted); skipped++)
    if (!skip(reader)) return !reader->error[0] && ReaderChooseFrame(reader, skipped) >= 0;
  reader->held = ReaderNextLine(reader);
  return reader->held || (!reader->error[0] && ReaderChooseFrame(reader, wanted) >= 0);
}

void ParticleAxes(const ReLCPBody *body, double axes[3])
{
  const double *s = body->size;

  Copy(s, axes);
  if (body->shape == RELCP_CYLINDER) axes[1] = s[0], axes[2] = s[1];
  if (body->shape == RELCP_SPHERE || ShapeIsNamed(body->shape)) axes[1] = axes[2] = s[0];
  if (body->shape == RELCP_SPHEROCYLINDER) axes[1] = s[0], axes[2] = s[1] - 2 * s[0];
  if (body->shape == RELCP_TORUS) axes[0] = axes[1] = s[0] + s[1], axes[2] = s[0];
}

int ParticleFormatMotion(char *text, const Record *record)
{
  const ReLCPBody *body = &record->body;
  int              used = FormatReals(text, ' ', 3, body->velocity);

  used += FormatReals(text + used, ' ', 3, body->angular_velocity);
  used += FormatReals(text + used, ' ', 3, body->force);
  used += FormatReals(text + used, ' ', 1, &body->mass);
  return used + snprintf(text + used, (size_t)7 * LONGEST_CELL, " %lld %d %lld %lld %d %d %d", (long long)body->id,
                         body->fixed ? 1 : 0, (long long)body->material, (long long)record->parent, record->image[0],
                         record->image[1], record->image[2]);
}

bool IsRounding(double entry, double longest_side)
{
  return fabs(entry) <= right_angle_rounding * longest_side;
}

bool ParticlesAddUnnamed(Reader *reader, PetscInt64 rows)
{
  const Columns *file = reader->state;
  char          *words[MAX_COLUMNS], name[MAX_NAME];

  if (!rows || !(reader->held = ReaderNextLine(reader))) return !reader->error[0];
  const size_t size = strlen(reader->text) + 1;

  memcpy(reader->spare, reader->text, size);
  const int count = ReaderWords(reader, words);

  memcpy(reader->text, reader->spare, size);
  if (count > file->count && !reader->settings.columns)
    return ReaderFail(reader,
                      "the row has %d columns, but the file names %d; name them by their places, as in "
                      "-relcp_bodies_columns '%s%d=radius'",
                      count, file->count, file->count ? "" : "1=id,2=type,3=x,4=y,5=z,", file->count ? count : 6);
  while (file->count < count) {
    snprintf(name, sizeof(name), "column_%d", file->count + 1);
    if (!ColumnsAdd(reader, name)) return false;
  }
  return count >= 0;
}

static bool ParticlesNext(Reader *reader, Record *record)
{
  Columns *file = reader->state;
  char    *words[MAX_COLUMNS];

  if (file->left == 0) return ColumnsFinish(reader);
  if (!ReaderNextLine(reader))
    return !reader->error[0] && ReaderFail(reader, "the file ends %lld rows short of its count", (long long)file->left);
  const int count = ReaderWords(reader, words);

  file->left--;
  if (count != file->count)
    return count >= 0 && ReaderFail(reader, "the row has %d columns, but the frame has %d", count, file->count);
  return ColumnsReadRow(reader, words, record);
}

bool ParticlesBegin(Reader *reader, PetscInt64 rows, PetscInt64 header)
{
  ((Columns *)reader->state)->left = rows;
  reader->next = ParticlesNext;
  return ColumnsResolve(reader, header);
}
