/* Reads STL files. Their normals are passed over, since a mesh has two sides. */
#include "io/formats/mesh_file.h"
#include "io/formats/stream.h"
#include <strings.h>

enum { TITLE_BYTES = 80, FACET_BYTES = 50, NORMAL_BYTES = 12 };

static uint32_t LittleEndian(const unsigned char bytes[4])
{
  return bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}

static bool DecodeFacet(const unsigned char bytes[FACET_BYTES], Triangle *triangle)
{
  for (size_t k = 0; k < 9; k++) {
    const uint32_t bits = LittleEndian(bytes + NORMAL_BYTES + 4 * k);
    float          value;

    memcpy(&value, &bits, sizeof(value));
    if (!isfinite(value)) return false;
    triangle->corners[k / 3][k % 3] = value;
  }
  return true;
}

/* Programs that write to a pipe leave the count at 0. Some others pad the file by a few bytes. */
bool StlReadBinary(Reader *reader, TriangleList *triangles)
{
  unsigned char bytes[TITLE_BYTES + 4];
  Triangle      triangle;

  if (StreamRead(reader, sizeof(bytes), bytes) < sizeof(bytes))
    return !reader->error[0] && ReaderFailFile(reader, "this is neither text nor long enough for a binary STL file");
  const uint32_t declared = LittleEndian(bytes + TITLE_BYTES);

  if (declared > MAX_TRIANGLES)
    return ReaderFailFile(reader, "this is no binary STL file, or its count of %lu triangles is above the limit of %d",
                          (unsigned long)declared, MAX_TRIANGLES);
  while (StreamRead(reader, FACET_BYTES, bytes) == FACET_BYTES) {
    if (!DecodeFacet(bytes, &triangle))
      return ReaderFailFile(reader, "triangle %d has a corner that is not finite", triangles->count);
    if (!MeshFileAdd(reader, &triangle, triangles)) return false;
  }
  if (reader->error[0]) return false;
  return (triangles->count && (!declared || (uint32_t)triangles->count == declared)) ||
         ReaderFailFile(reader, "this binary STL file declares %lu triangles, but holds %d; copy or export it again",
                        (unsigned long)declared, triangles->count);
}

typedef struct {
  Triangle triangle;
  int      corners; /* of the open facet, or -1 */
  bool     in_solid;
} TextState;

static bool ReadVertex(Reader *reader, int count, char *const words[], TextState *state)
{
  if (state->corners < 0 || state->corners == 3)
    return ReaderFail(reader, "a vertex must be one of the three of a facet");
  if (count < 3) return ReaderFail(reader, "the vertex has %d of its 3 coordinates", count);
  for (int k = 0; k < 3; k++)
    if (!ReaderReal(reader, "vertex", words[k], &state->triangle.corners[state->corners][k])) return false;
  state->corners++;
  return true;
}

static bool ReadKeyword(Reader *reader, const char *word, TextState *state, TriangleList *triangles)
{
  const bool opens = !strcasecmp(word, "facet");

  if (!opens && strcasecmp(word, "endfacet") != 0) return true;
  if (opens && state->corners >= 0) return ReaderFail(reader, "a facet starts before the last one has its endfacet");
  if (!opens && state->corners != 3)
    return ReaderFail(reader, "the facet has %d vertices, not 3", PetscMax(state->corners, 0));
  state->corners = opens ? 0 : -1;
  return opens || MeshFileAdd(reader, &state->triangle, triangles);
}

/* A file may hold several solids. The rest of a line that starts or ends one is its name. */
bool StlReadText(Reader *reader, TriangleList *triangles)
{
  TextState state = {.corners = -1};
  char     *words[MAX_COLUMNS];

  while (ReaderNextLine(reader)) {
    const int count = ReaderWords(reader, words);

    if (count > 0 && (!strncasecmp(words[0], "solid", 5) || !strncasecmp(words[0], "endsolid", 8))) {
      state.in_solid = !strncasecmp(words[0], "solid", 5);
      continue;
    }
    for (int w = 0; w < count && !reader->error[0]; w++)
      if (strcasecmp(words[w], "vertex") != 0) ReadKeyword(reader, words[w], &state, triangles);
      else ReadVertex(reader, count - w - 1, words + w + 1, &state);
    if (reader->error[0]) return false;
  }
  return !reader->error[0] &&
         ((!state.in_solid && state.corners < 0) ||
          ReaderFail(reader, "the file ends after %d triangles without its endsolid; copy or export it again",
                     triangles->count));
}
