/* Reads the data files of LAMMPS, of the atom styles sphere and ellipsoid. An atom's lines lie in up to three sections,
   in any order, so each becomes a record of its own. */
#include <ctype.h>
#include <relcp/private/particles.h>

/* The first two are in the Atoms section. */
typedef enum { PART_WHOLE, PART_WITHOUT_SHAPE, PART_SHAPE, PART_VELOCITY, PART_MOMENTUM } Part;
typedef enum { ATOMS, ELLIPSOIDS, VELOCITIES, OTHER } Section;

static const char *const section_names[] = {"Atoms", "Ellipsoids", "Velocities"};

typedef struct {
  Section    section;
  FileStyle  style;
  PetscInt64 declared[OTHER], found[OTHER];
} Data;

static bool ReadValues(Reader *reader, char *const words[], int count, const char *const names[], double values[])
{
  for (int k = 0; k < count; k++)
    if (!ReaderReal(reader, names[k], words[k], &values[k])) return false;
  return true;
}

static bool ReadHeaderLine(Reader *reader, int count, char *const words[])
{
  Data      *data = reader->state;
  double     tilt[3];
  PetscInt64 number;

  if (count == 4 && strchr("xyz", words[2][0]) && !strcmp(words[2] + 1, "lo")) {
    reader->box.has_bounds = true;
    return ReadValues(reader, words, 2, (const char *const *)words + 2,
                      reader->box.bounds + 2 * (size_t)(words[2][0] - 'x'));
  }
  if (count == 6 && !strcmp(words[3], "xy")) {
    if (!ReadValues(reader, words, 3, (const char *const *)words + 3, tilt)) return false;
    reader->box.shift = tilt[0];
    return (tilt[1] == 0 && tilt[2] == 0) ||
           ReaderFail(reader, "xz, yz: they are %.7g and %.7g, but the box may lean only by xy", tilt[1], tilt[2]);
  }
  if (count < 2 || !isalpha((unsigned char)words[1][0]))
    return ReaderFail(reader, "this is neither a count nor the bounds of a box along x, y or z");
  if (!ReaderCount(reader, words[1], words[0], &number)) return false;
  if (count == 2 && !strcmp(words[1], "atoms")) data->declared[ATOMS] = data->declared[VELOCITIES] = number;
  else if (count == 2 && !strcmp(words[1], "ellipsoids")) data->declared[ELLIPSOIDS] = number;
  else if (count == 2 && number)
    return ReaderFail(reader, "%.60s: there are %lld, but only atoms and ellipsoids can be read", words[1],
                      (long long)number);
  return true;
}

static bool ChooseStyle(Reader *reader, const char *comment)
{
  Data *data = reader->state;
  char  named[32] = "";

  if (comment) sscanf(comment + 1, "%31s", named);
  data->style = !strcmp(named, "sphere")      ? STYLE_SPHERE
                : !strcmp(named, "ellipsoid") ? STYLE_ELLIPSOID
                                              : reader->settings.style;
  if (data->style == STYLE_SPHERE || data->style == STYLE_ELLIPSOID) return true;
  if (named[0]) return ReaderFail(reader, "Atoms: the style is '%s', but only sphere and ellipsoid can be read", named);
  return ReaderFail(reader, "Atoms: the file does not name their style; give -relcp_bodies_style sphere or ellipsoid");
}

static bool StartSection(Reader *reader)
{
  Data        *data = reader->state;
  const char  *title = reader->text + strspn(reader->text, " \t");
  const size_t length = strcspn(title, " \t#");

  for (data->section = 0; data->section < OTHER; data->section++)
    if (length == strlen(section_names[data->section]) && !strncmp(title, section_names[data->section], length)) break;
  if (data->section == OTHER) ReaderNote(reader, "passing over the section '%.60s'", title);
  else if (data->section != ATOMS && !data->style)
    return ReaderFail(reader, "%s: this has to follow the Atoms", section_names[data->section]);
  return data->section != ATOMS || ChooseStyle(reader, strchr(title, '#'));
}

static bool StartsWithLetter(const Reader *reader)
{
  return isalpha((unsigned char)reader->text[strspn(reader->text, " \t")]);
}

/* An ellipsoid's mass holds its density until it has its shape. A point has a mass in place of a density. */
static bool ReadAtom(Reader *reader, int count, char *const words[], Record *record)
{
  const bool        spheres = ((const Data *)reader->state)->style == STYLE_SPHERE;
  const char *const names[] = {spheres ? "diameter" : "ellipsoidflag", "density", "x", "y", "z", "ix", "iy", "iz"};
  double            values[8] = {0};
  ReLCPBody        *body = &record->body;
  char              why[WHY_SIZE];

  if (count != 7 && count != 10)
    return ReaderFail(reader, "the line is not 'id type %s density x y z', with or without three image flags",
                      names[0]);
  if (!ReaderMaterial(reader, words[1], &body->material) || !ReadValues(reader, words + 2, count - 2, names, values))
    return false;
  if (!(values[1] > 0)) return ReaderFail(reader, "density: %.60s is not positive", words[3]);
  if (!spheres && values[0] != 0 && values[0] != 1)
    return ReaderFail(reader, "ellipsoidflag: %.60s is neither 0 nor 1", words[2]);
  for (int k = 0; k < 3; k++) {
    if (values[5 + k] != rint(values[5 + k]) || fabs(values[5 + k]) > 1e9)
      return ReaderFail(reader, "%s: %.60s is not an image flag", names[5 + k], words[7 + k]);
    body->position[k] = values[2 + k], record->image[k] = (int)values[5 + k];
  }
  record->part = spheres || values[0] == 0 ? PART_WHOLE : PART_WITHOUT_SHAPE;
  body->mass = values[1];
  if (record->part == PART_WITHOUT_SHAPE) return true;
  body->size[0] = values[0] == 0 ? reader->settings.radius : values[0] / 2;
  if (body->size[0] == 0) return ReaderFail(reader, "the atom is a point; give -relcp_bodies_radius");
  if (values[0] != 0) body->mass *= 4 * RELCP_PI / 3 * pow(body->size[0], 3);
  return ShapeCheck(RELCP_SPHERE, body->size, body->shape_parameters, why) || ReaderFail(reader, "%s", why);
}

static bool ReadEllipsoid(Reader *reader, int count, char *const words[], Record *record)
{
  static const char *const names[] = {"shapex", "shapey", "shapez", "quatw", "quati", "quatj", "quatk"};
  ReLCPBody               *body = &record->body;
  char                     why[WHY_SIZE];

  if (count != 8) return ReaderFail(reader, "the line is not 'id shapex shapey shapez quatw quati quatj quatk'");
  if (!ReadValues(reader, words + 1, 3, names, body->size) ||
      !ReadValues(reader, words + 4, 4, names + 3, body->orientation))
    return false;
  if (body->orientation[0] == 0 && Norm(body->orientation + 1) == 0)
    return ReaderFail(reader, "quatw: 0 0 0 0 is not an orientation");
  Scale(0.5, body->size, body->size);
  record->part = PART_SHAPE;
  return ShapeCheck(RELCP_ELLIPSOID, body->size, body->shape_parameters, why) || ReaderFail(reader, "%s", why);
}

static bool ReadVelocity(Reader *reader, int count, char *const words[], Record *record)
{
  static const char *const names[] = {"vx", "vy", "vz", "wx", "wy", "wz", "lx", "ly", "lz"};
  const bool               spheres = ((const Data *)reader->state)->style == STYLE_SPHERE;

  if (count != 7) return ReaderFail(reader, "the line is not 'id vx vy vz %s'", spheres ? "wx wy wz" : "lx ly lz");
  record->part = spheres ? PART_VELOCITY : PART_MOMENTUM;
  return ReadValues(reader, words + 1, 3, names, record->body.velocity) &&
         ReadValues(reader, words + 4, 3, names + (spheres ? 3 : 6), record->body.angular_velocity);
}

static bool CheckCounts(Reader *reader)
{
  const Data *data = reader->state;

  for (int s = 0; s < OTHER && !reader->error[0]; s++)
    if (data->found[s] != data->declared[s] && (s != VELOCITIES || data->found[s]))
      ReaderFail(reader, "%s: the section has %lld lines, but the header declares %lld", section_names[s],
                 (long long)data->found[s], (long long)data->declared[s]);
  return false;
}

static bool DataNext(Reader *reader, Record *record)
{
  Data *data = reader->state;
  char *words[MAX_COLUMNS];

  while (ReaderNextLine(reader)) {
    if (StartsWithLetter(reader)) {
      if (!StartSection(reader)) return false;
      continue;
    }
    const int count = ReaderWords(reader, words);

    if (count < 0) return false;
    if (count == 0 || data->section == OTHER) continue;
    data->found[data->section]++;
    record->body = (ReLCPBody){.orientation = {1}};
    return ReaderInteger(reader, "id", words[0], &record->body.id) &&
           (data->section == ATOMS        ? ReadAtom
            : data->section == ELLIPSOIDS ? ReadEllipsoid
                                          : ReadVelocity)(reader, count, words, record);
  }
  return CheckCounts(reader);
}

bool LammpsDataOpen(Reader *reader)
{
  char *words[MAX_COLUMNS];

  reader->next = DataNext, reader->in_parts = true;
  if (!ReaderAllocate(reader, sizeof(Data))) return false;
  if (!ReaderNextLine(reader)) return ReaderFail(reader, "the file is empty");
  while (ReaderNextLine(reader) && !(reader->held = StartsWithLetter(reader))) {
    const int count = ReaderWords(reader, words);

    if (count < 0 || (count && !ReadHeaderLine(reader, count, words))) return false;
  }
  return !reader->error[0];
}

static int CompareParts(const void *left, const void *right)
{
  const Record *a = left, *b = right;

  if (a->body.id != b->body.id) return a->body.id < b->body.id ? -1 : 1;
  return a->part != b->part ? a->part - b->part : (a->line > b->line) - (a->line < b->line);
}

/* A body's part is the last one that it has got. */
static bool AddPart(Reader *reader, Record *whole, const Record *part)
{
  ReLCPBody *body = &whole->body;

  reader->line = part->line;
  if (part->part == PART_SHAPE ? whole->part != PART_WITHOUT_SHAPE : whole->part > PART_SHAPE)
    return ReaderFail(reader, "id: atom %lld has had such a line, or is no ellipsoid", (long long)body->id);
  if (whole->part == PART_WITHOUT_SHAPE && part->part != PART_SHAPE) return true;
  whole->part = part->part;
  if (part->part == PART_SHAPE) {
    body->shape = RELCP_ELLIPSOID;
    Copy(part->body.size, body->size);
    memcpy(body->orientation, part->body.orientation, sizeof(body->orientation));
    body->mass *= 4 * RELCP_PI / 3 * body->size[0] * body->size[1] * body->size[2];
    return true;
  }
  Copy(part->body.velocity, body->velocity);
  Copy(part->body.angular_velocity, body->angular_velocity);
  if (part->part == PART_MOMENTUM) ParticleSetSpin(body, part->body.angular_velocity);
  return true;
}

void LammpsDataMerge(Reader *reader, int *count, void *records)
{
  int kept = 0;

  if (*count) qsort(records, (size_t)*count, sizeof(Record), CompareParts);
  for (int k = 0; k < *count && !reader->error[0]; k++) {
    const Record *part = RecordAt(records, 0, k);

    reader->line = part->line;
    if (part->part <= PART_WITHOUT_SHAPE) memmove(RecordAt(records, 0, kept++), part, sizeof(Record));
    else if (kept && RecordAt(records, 0, kept - 1)->body.id == part->body.id)
      AddPart(reader, RecordAt(records, 0, kept - 1), part);
    else ReaderFail(reader, "id: no atom has the id %lld", (long long)part->body.id);
  }
  for (int k = 0; k < kept && !reader->error[0]; k++) {
    reader->line = RecordAt(records, 0, k)->line;
    if (RecordAt(records, 0, k)->part == PART_WITHOUT_SHAPE)
      ReaderFail(reader, "ellipsoidflag: it is 1, but the Ellipsoids lack this atom");
  }
  *count = kept;
}
