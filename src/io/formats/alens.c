/* Reads the .dat files of aLENS and SimToolbox.

   A rod is "C gid radius mx my mz px py pz [group]", with the centres of its minus and plus caps, or has S for C if it
   is fixed. "L i j" is a spring from the plus end of i to the minus end of j. Later versions of aLENS write
   E for L, and P for a ball joint between those ends.

   aLENS collides a rod whose caps are less than a diameter apart as its bounding sphere, and exempts no pair from
   contact. Options choose each of these. */
#include "io/formats/reader.h"

enum { KIND, GID, RADIUS, MINUS_END, PLUS_END = MINUS_END + 3, GROUP = PLUS_END + 3, WORDS };

/* A rod that has become a sphere. Its links still start at the centres of its caps. */
typedef struct {
  PetscInt64 id;
  double     half_cylinder;
} Bead;

typedef struct {
  PetscInt64   short_rods, springs;
  ListOf(Bead) beads;
} Alens;

static void TakeShortRod(Reader *reader, double cylinder, ReLCPBody *body)
{
  Alens *alens = reader->state;

  alens->short_rods++;
  if (!reader->settings.alens_spheres) return;
  body->shape = RELCP_SPHERE;
  body->size[0] = body->size[1] / 2, body->size[1] = 0;
  ListPush(&alens->beads, &(Bead){body->id, cylinder / 2});
}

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

  if (bad >= 0)
    return ReaderFail(reader, "%s: %.7g %s", ShapeKindOf(body->shape)->size_names[bad], body->size[bad], why);
  if (cylinder < 2 * values[RADIUS]) TakeShortRod(reader, cylinder, body);
  return true;
}

static bool ReadLink(Reader *reader, int count, char *const words[WORDS])
{
  const bool pin = words[KIND][0] == 'P'; /* pinned caps always overlap, so they cannot collide */
  Joint      link = {.given = {.type = pin ? RELCP_JOINT_BALL : RELCP_JOINT_SPRING,
                               .collide = pin ? PETSC_FALSE : reader->settings.link_collide},
                     .line = reader->line,
                     .joins_caps = true};

  if (count != 3) return ReaderFail(reader, "the line is not '%s i j'", words[KIND]);
  if (!ReaderInteger(reader, "i", words[1], &link.given.id[0]) ||
      !ReaderInteger(reader, "j", words[2], &link.given.id[1]))
    return false;
  if (link.given.id[0] == link.given.id[1]) return ReaderFail(reader, "j: it joins body %.60s to itself", words[2]);
  ((Alens *)reader->state)->springs += !pin;
  ListAppend(&reader->joints, &link, sizeof(link));
  return true;
}

static int CompareBeads(const void *left, const void *right)
{
  const Bead *a = left, *b = right;

  return (a->id > b->id) - (a->id < b->id);
}

static void AnchorLinksInBeads(Reader *reader)
{
  Alens       *alens = reader->state;
  Joint       *links = reader->joints.items;
  const size_t count = (size_t)alens->beads.count;

  if (count) qsort(alens->beads.items, count, sizeof(Bead), CompareBeads);
  for (int k = 0; count && k < reader->joints.count; k++)
    for (int side = 0; side < 2; side++) {
      const Bead *bead =
          bsearch(&(Bead){.id = links[k].given.id[side]}, alens->beads.items, count, sizeof(Bead), CompareBeads);

      if (bead) links[k].anchor[side][2] = side ? -bead->half_cylinder : bead->half_cylinder;
    }
}

static bool Finish(Reader *reader)
{
  const Alens *alens = reader->state;

  if (alens->beads.untyped.failed) return ReaderFail(reader, "out of memory");
  AnchorLinksInBeads(reader);
  if (alens->short_rods)
    ReaderNote(reader, "rods shorter than their diameter (%lld of %lld) %s", (long long)alens->short_rods,
               (long long)reader->bodies,
               reader->settings.alens_spheres ? "become spheres, as in aLENS"
                                              : "stay capsules; -relcp_alens_spheres makes them spheres, as in aLENS");
  if (alens->springs)
    ReaderNote(reader, "linked rods %s",
               reader->settings.link_collide
                   ? "collide with each other, as in aLENS"
                   : "do not collide with each other; with -relcp_link_collide they do, as in aLENS");
  return false;
}

static bool IsKind(const char *word, const char *letters)
{
  return strchr(letters, word[0]) && !word[1];
}

static bool AlensNext(Reader *reader, Record *record)
{
  while (ReaderNextLine(reader)) {
    char     *words[MAX_COLUMNS];
    const int count = ReaderWords(reader, words);

    if (count < 0) return false;
    if (count == 0) continue;
    if (IsKind(words[KIND], "LEP")) {
      if (!ReadLink(reader, count, words)) return false;
      continue;
    }
    if (IsKind(words[KIND], "BT"))
      return ReaderFail(reader, "kind: %s is a bending spring, and no joint is like it; remove such lines",
                        words[KIND]);
    if (!IsKind(words[KIND], "CS")) return ReaderFail(reader, "kind: '%.60s' is not C, S, L, E or P", words[KIND]);
    if (count < GROUP || count > WORDS)
      return ReaderFail(reader, "the line is not '%s gid radius mx my mz px py pz' with an optional group",
                        words[KIND]);
    record->user[0] = -1;
    return ReadRod(reader, words, &record->body) &&
           (count == GROUP || ReaderReal(reader, "group", words[GROUP], &record->user[0]));
  }
  return !reader->error[0] && Finish(reader);
}

static void AlensClose(Reader *reader)
{
  ListFree(&((Alens *)reader->state)->beads.untyped);
}

bool AlensOpen(Reader *reader)
{
  if (!ReaderAllocate(reader, sizeof(Alens))) return false;
  reader->next = AlensNext, reader->close = AlensClose;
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
