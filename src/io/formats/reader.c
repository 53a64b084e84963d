/* What the readers of all formats share: errors, notes, words, user fields and the choice of a frame. */
#include "io/formats/stream.h"
#include <stdarg.h>
#include <strings.h>

bool HasExtension(const char *path, const char *extension)
{
  const size_t length = strlen(path), tail = strlen(extension);

  return length >= tail && !strcasecmp(path + length - tail, extension);
}

bool ReaderOpenText(Reader *reader, const char *path)
{
  Head head;

  return StreamOpen(reader, path, &head) && BinaryRefuse(reader, &head);
}

void ReaderClose(Reader *reader)
{
  if (reader->close) reader->close(reader);
  free(reader->state);
  StreamClose(reader);
}

bool ReaderAllocate(Reader *reader, size_t size)
{
  reader->state = calloc(1, size);
  return reader->state || ReaderFail(reader, "out of memory");
}

void ReaderNote(Reader *reader, const char *format, ...)
{
  const size_t used = strlen(reader->notes);
  char         note[MESSAGE_SIZE / 4];
  va_list      arguments;

  va_start(arguments, format);
  vsnprintf(note, sizeof(note), format, arguments);
  va_end(arguments);
  if (used < MESSAGE_SIZE / 2) snprintf(reader->notes + used, MESSAGE_SIZE - used, "%.200s: %s\n", reader->path, note);
}

void ReaderSetError(Reader *reader, const char *format, ...)
{
  const int used = snprintf(reader->error, sizeof(reader->error), "%.600s:%lld: ", reader->path,
                            (long long)PetscMax(reader->line, 1));
  va_list   arguments;

  va_start(arguments, format);
  vsnprintf(reader->error + used, sizeof(reader->error) - (size_t)used, format, arguments);
  va_end(arguments);
}

void ReaderSetFileError(Reader *reader, const char *format, ...)
{
  const int used = snprintf(reader->error, sizeof(reader->error), "%.600s: ", reader->path);
  va_list   arguments;

  va_start(arguments, format);
  vsnprintf(reader->error + used, sizeof(reader->error) - (size_t)used, format, arguments);
  va_end(arguments);
}

int ReaderWords(Reader *reader, char *words[MAX_COLUMNS])
{
  char *rest;
  int   count = 0;

  reader->text[strcspn(reader->text, "#")] = '\0';
  for (char *word = strtok_r(reader->text, " \t", &rest); word; word = strtok_r(NULL, " \t", &rest)) {
    if (count == MAX_COLUMNS) return ReaderFail(reader, "there are more than %d columns", MAX_COLUMNS) - 1;
    words[count++] = word;
  }
  return count;
}

int ReaderAddUserField(Reader *reader, const char *name)
{
  char *kept = reader->user_names[reader->user_count];
  bool  taken = false;

  if (FieldIsReserved(name)) return ReaderFail(reader, "%s: the name is reserved", name) - 1;
  if (reader->user_count == MAX_COLUMNS) return ReaderFail(reader, "there are more than %d columns", MAX_COLUMNS) - 1;
  /* A column like LAMMPS's fx does not mean what ours does, so it gets a prefix that keeps them apart in a table. */
  for (int c = 0; c < KNOWN_COLUMNS; c++) taken = taken || !strcasecmp(name, column_names[c]);
  if (snprintf(kept, MAX_NAME, "%s%s", taken ? "file_" : "", name) >= MAX_NAME)
    return ReaderFail(reader, "%.60s...: the name is longer than %d characters", name, MAX_NAME - 1) - 1;
  for (int k = 0; k < reader->user_count; k++)
    if (!strcasecmp(kept, reader->user_names[k]))
      return ReaderFail(reader, "%.60s: the column appears twice", name) - 1;
  return reader->user_count++;
}

PetscInt64 ReaderChooseFrame(Reader *reader, PetscInt64 frames)
{
  const PetscInt64 wanted = reader->settings.frame, frame = wanted < 0 ? frames + wanted : wanted;

  if (frame >= 0 && frame < frames) return frame;
  ReaderSetFileError(reader, "-relcp_bodies_frame is %lld, but the file has %lld frame%s", (long long)wanted,
                     (long long)frames, frames == 1 ? "" : "s");
  return -1;
}
