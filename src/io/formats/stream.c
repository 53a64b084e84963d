/* Reads the lines of all text formats through zlib, which passes a file that is not compressed on as it is. */
#include "io/formats/stream.h"
#include <errno.h>
#include <zlib.h>

struct Stream {
  gzFile file;      /* NULL in a trial */
  size_t next, end; /* in `bytes` */
  bool   past_head; /* `bytes` no longer holds the start of the file */
  bool   verified;  /* the end of the file has been reached without an error */
  bool (*next_body)(Reader *reader, Record *record);
  char bytes[HEAD_SIZE + 1];
};

static bool Allocate(Reader *reader, const char *path)
{
  reader->path = path;
  reader->text = malloc(2 * (size_t)(MAX_LINE + 1));
  reader->spare = reader->text ? reader->text + MAX_LINE + 1 : NULL;
  reader->file = calloc(1, sizeof(Stream));
  return (reader->text && reader->file) || ReaderFailFile(reader, "out of memory");
}

/* Returns false at the end of the file or on an error. */
static bool Refill(Reader *reader)
{
  Stream *stream = reader->file;
  int     status;

  if (!stream->file) return false;
  const int count = gzread(stream->file, stream->bytes, HEAD_SIZE), cause = errno;

  gzerror(stream->file, &status);
  if (status == Z_ERRNO) return ReaderFailFile(reader, "cannot be read: %s", strerror(cause));
  if (status == Z_MEM_ERROR) return ReaderFailFile(reader, "out of memory");
  if (status == Z_BUF_ERROR)
    return ReaderFailFile(reader, "the gzip file is truncated; copy it again, or recover its start with zcat");
  if (status != Z_OK || count < 0) return ReaderFailFile(reader, "the gzip file is corrupt; copy it again");
  stream->verified = stream->verified || count < HEAD_SIZE;
  if (count == 0) return false;
  stream->past_head = stream->end > 0;
  stream->next = 0, stream->end = (size_t)count;
  stream->bytes[count] = '\0';
  return true;
}

bool StreamOpen(Reader *reader, const char *path, Head *head)
{
  if (!Allocate(reader, path)) return false;
  Stream *stream = reader->file;

  stream->file = gzopen(path, "rb");
  if (!stream->file) return ReaderFailFile(reader, "cannot be read: %s", strerror(errno));
  Refill(reader);
  *head = (Head){stream->bytes, stream->end, !gzdirect(stream->file)};
  return !reader->error[0];
}

bool StreamOpenHead(Reader *trial, const Reader *reader)
{
  if (!Allocate(trial, reader->path)) return false;
  Stream *copy = trial->file;

  trial->settings = reader->settings;
  *copy = *reader->file;
  copy->file = NULL;
  /* The head may end within a line. */
  while (!copy->verified && copy->end && !strchr("\r\n", copy->bytes[copy->end - 1])) copy->end--;
  copy->bytes[copy->end] = '\0';
  return true;
}

static bool NextBodyOrVerify(Reader *reader, Record *record)
{
  Stream *stream = reader->file;

  if (stream->next_body(reader, record)) return true;
  while (!reader->error[0] && !stream->verified) Refill(reader);
  return false;
}

void StreamVerifyAtEnd(Reader *reader)
{
  if (gzdirect(reader->file->file)) return;
  reader->file->next_body = reader->next;
  reader->next = NextBodyOrVerify;
}

void StreamClose(Reader *reader)
{
  if (reader->file && reader->file->file) gzclose(reader->file->file);
  free(reader->file);
  free(reader->text);
}

bool ReaderRewind(Reader *reader)
{
  Stream *stream = reader->file;

  if (stream->past_head && gzrewind(stream->file)) return false;
  if (stream->past_head) stream->end = 0, stream->past_head = false;
  stream->next = 0;
  reader->line = 0, reader->held = false;
  return true;
}

static bool HasMore(Reader *reader)
{
  return reader->file->next < reader->file->end || Refill(reader);
}

size_t StreamRead(Reader *reader, size_t size, void *bytes)
{
  Stream *stream = reader->file;
  size_t  done = 0;

  while (done < size && HasMore(reader)) {
    const size_t count = PetscMin(size - done, stream->end - stream->next);

    memcpy((char *)bytes + done, stream->bytes + stream->next, count);
    done += count, stream->next += count;
  }
  return done;
}

/* Takes the line ends of Unix, Windows and old Macs, and drops a byte-order mark. */
bool ReaderNextLine(Reader *reader)
{
  Stream *stream = reader->file;
  size_t  length = 0;
  char    end = 0;

  if (reader->held) {
    reader->held = false;
    return true;
  }
  reader->text[0] = '\0';
  if (!HasMore(reader)) return false;
  reader->line++;
  while (!end && HasMore(reader)) {
    const size_t size = strcspn(stream->bytes + stream->next, "\r\n");

    if (length + size > MAX_LINE) return ReaderFail(reader, "the line is longer than %d characters", MAX_LINE);
    memcpy(reader->text + length, stream->bytes + stream->next, size);
    length += size, stream->next += size;
    reader->text[length] = '\0';
    if (stream->next == stream->end) continue;
    end = stream->bytes[stream->next++];
    if (!end)
      return ReaderFail(reader, "this is neither plain text nor a trajectory; if it is UTF-16, save it as UTF-8");
  }
  if (end == '\r' && HasMore(reader) && stream->bytes[stream->next] == '\n') stream->next++;
  if (reader->line == 1 && !strncmp(reader->text, "\xef\xbb\xbf", 3))
    memmove(reader->text, reader->text + 3, length - 2);
  return !reader->error[0];
}
