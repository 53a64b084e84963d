/* The bytes of an input file, which may be compressed with gzip. */
#ifndef RELCP_IO_FORMATS_STREAM_H
#define RELCP_IO_FORMATS_STREAM_H

#include "io/formats/reader.h"

#ifndef HEAD_SIZE
#define HEAD_SIZE (1 << 16) /* bytes in one read; the fuzzer sets a size that its inputs can pass */
#endif

/* The start of a file, decompressed. A pipe cannot be read twice, so this is all that decides the format. */
typedef struct {
  const char *bytes; /* a zero follows the last */
  size_t      size;
  bool        compressed;
} Head;

/* Opens the file and reads its head, which lasts until the first line is read. */
bool StreamOpen(Reader *reader, const char *path, Head *head);

/* Opens `trial` on a copy of the head, so that a format can be tried without using up the file. */
bool StreamOpenHead(Reader *trial, const Reader *reader);

/* Returns how many bytes it has read, which is fewer only at the end of the file or on an error. */
size_t StreamRead(Reader *reader, size_t size, void *bytes);

/* A gzip file's checksum is at its end. This makes reader->next() go on to there after the last body. */
void StreamVerifyAtEnd(Reader *reader);
void StreamClose(Reader *reader);

/* Whether the head is that of an HDF5 file. */
bool BinaryIsHdf5(const Head *head);

/* Fails if the head is that of a known format that is not read as text, and says what it is. */
bool BinaryRefuse(Reader *reader, const Head *head);

/* For an error of the whole file, which has no line. */
void ReaderSetFileError(Reader *reader, const char *format, ...) __attribute__((format(printf, 2, 3)));
#define ReaderFailFile(...) (ReaderSetFileError(__VA_ARGS__), ReaderFailed())

#endif
