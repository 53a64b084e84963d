/* Reads the .dat files of aLENS and SimToolbox: C gid radius mx my mz px py pz [group], with the caps' centres; and L i
 * j, a spring from i's p end to j's m end. */
#include <relcp/private/reader.h>

enum { KIND, GID, RADIUS, MINUS_END, PLUS_END = MINUS_END + 3, GROUP = PLUS_END + 3, WORDS };

static bool ReadRod(Reader *reader, char *const words[WORDS], ReLCPBody *body)
{
  static const char *const names[WORDS] = {"kind", "gid", "radius", "mx", "my", "mz", "px", "py", "pz", "group"};
  double                   values[GROUP], axis[3];
  const char              *why;

  *body = (ReLCPBody){
      .shape = RELCP_SPHEROCYLINDER, .fixed = words[KIND][0] == 'S' ? PETSC_TRUE : PETSC_FALSE, .orientation = {1}};
  if (!ReaderInteger(reader, names[GID], words[GID], &body->id)) return false;
  for (int k = RADIUS; k < GROUP; k++)
    if (!ReaderReal(reader, names[k], words[k], &values[k])) return false;
  AddScaled(values + PLUS_END, -1, values + MINUS_END, axis);
  AddScaled(values + MINUS_END, 0.5, axis, body->position);
  const double cylinder = Normalize(axis);

  if (cylinder > 0) QuatAlong(axis, body->orientation);
  body->size[0] = values[RADIUS];
  body->size[1] = cylinder + 2 * values[RADIUS];
  const int bad = ShapeFindBadSize(body->shape, body->size, &why);

  return bad < 0 || ReaderFail(reader, "%s: %.7g %s", ShapeKindOf(body->shape)->size_names[bad], body->size[bad], why);
}

static bool ReadLink(Reader *reader, int count, char *const words[WORDS])
{
  Joint link = {.given.type = RELCP_JOINT_SPRING, .line = reader->line, .joins_caps = true};

  if (count != 3) return ReaderFail(reader, "the line is not 'L i j'");
  if (!ReaderInteger(reader, "i", words[1], &link.given.id[0]) ||
      !ReaderInteger(reader, "j", words[2], &link.given.id[1]))
    return false;
  if (link.given.id[0] == link.given.id[1]) return ReaderFail(reader, "j: it joins body %.60s to itself", words[2]);
  ListAppend(&reader->joints, &link, sizeof(link));
  return true;
}

static bool AlensNext(Reader *reader, Record *record)
{
  while (ReaderNextLine(reader)) {
    char     *words[MAX_COLUMNS];
    const int count = ReaderWords(reader, words);

    if (count < 0) return false;
    if (count == 0) continue;
    if (!strcmp(words[KIND], "L")) {
      if (!ReadLink(reader, count, words)) return false;
      continue;
    }
    if (strcmp(words[KIND], "C") != 0 && strcmp(words[KIND], "S") != 0)
      return ReaderFail(reader, "kind: '%.60s' is not C, S or L", words[KIND]);
    if (count < GROUP || count > WORDS)
      return ReaderFail(reader, "the line is not '%s gid radius mx my mz px py pz' with an optional group",
                        words[KIND]);
    record->user[0] = -1;
    return ReadRod(reader, words, &record->body) &&
           (count == GROUP || ReaderReal(reader, "group", words[GROUP], &record->user[0]));
  }
  return false;
}

bool AlensOpen(Reader *reader)
{
  reader->next = AlensNext;
  reader->user_count = 1;
  snprintf(reader->user_names[0], MAX_NAME, "group");
  for (int k = 0; k < 2; k++) {
    if (!ReaderNextLine(reader))
      return !reader->error[0] && ReaderFail(reader, "the file ends within its two header lines");
    char   kind;
    double last;

    /* Skipping a body as if it were the header would lose it silently. */
    if (sscanf(reader->text, " %c %*f %*f %*f %*f %*f %*f %*f %lf", &kind, &last) == 2 && (kind == 'C' || kind == 'S'))
      return ReaderFail(reader, "this is a body, but the first two lines are the header");
  }
  return true;
}
