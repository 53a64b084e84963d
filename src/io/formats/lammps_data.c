/* Reads the header of a data file of LAMMPS or LIGGGHTS, and finds its sections.

   An atom's lines lie in up to three sections, in any order. Each line becomes a partial record, and LammpsDataMerge()
   joins them. */
#include "io/formats/lammps_data.h"
#include <ctype.h>
#include <errno.h>

static const char *const section_names[OTHER_SECTION] = {"Atoms", "Ellipsoids", "Velocities", "Masses",
                                                         "Atom Type Labels"};

/* LAMMPS's box along an axis that the header leaves out, as that of a two-dimensional file may. */
static const double default_bounds[2] = {-0.5, 0.5};

static bool ReadValues(Reader *reader, char *const words[], int count, const char *name, double values[])
{
  for (int k = 0; k < count; k++)
    if (!ReaderReal(reader, name, words[k], &values[k])) return false;
  return true;
}

/* An edge of a general triclinic box. It moves the upper bound, and the origin moves both. */
static bool ReadEdge(Reader *reader, char *const words[], size_t axis)
{
  double edge[3];

  if (!ReadValues(reader, words, 3, words[3], edge)) return false;
  for (size_t k = 0; k < 3; k++)
    if (k == axis ? edge[k] < 0 : edge[k] != 0 && (axis != 1 || k != 0))
      return ReaderFail(
          reader, "%s: value %d is %.7g, but the sides must run along x, y and z; only the second may lean, along x",
          words[3], (int)k + 1, edge[k]);
  reader->box.bounds[2 * axis + 1] = reader->box.bounds[2 * axis] + edge[axis];
  if (axis == 1) reader->box.shift = edge[0];
  return true;
}

static void MoveBox(FileBox *box, const double origin[3])
{
  for (size_t k = 0; k < 3; k++)
    box->bounds[2 * k + 1] = origin[k] + (box->bounds[2 * k + 1] - box->bounds[2 * k]), box->bounds[2 * k] = origin[k];
}

static bool ReadCount(Reader *reader, int count, char *const words[])
{
  LammpsData *data = reader->state;
  PetscInt64  number;

  if (count < 2 || !isalpha((unsigned char)words[1][0]))
    return ReaderFail(reader, "this is neither a count nor the bounds of a box along x, y or z");
  if (!ReaderCount(reader, words[1], words[0], &number)) return false;
  if (count > 2) return true;
  if (!strcmp(words[1], "atoms")) data->declared[ATOMS] = data->declared[VELOCITIES] = number;
  else if (!strcmp(words[1], "ellipsoids")) data->declared[ELLIPSOIDS] = number;
  else if (number && !strcmp(words[1], "bonds"))
    ReaderNote(reader, "its bonds do not become joints; -relcp_joints can give those");
  else if (number && strcmp(words[1], "angles") != 0 && strcmp(words[1], "dihedrals") != 0 &&
           strcmp(words[1], "impropers") != 0 && strcmp(words[1], "crossterms") != 0)
    return ReaderFail(reader, "%.60s: there are %lld, but only atoms and ellipsoids can be read", words[1],
                      (long long)number);
  return true;
}

static bool ReadHeaderLine(Reader *reader, int count, char *const words[], double origin[3], bool *has_edges)
{
  double tilt[3];

  if (count == 4 && strchr("xyz", words[2][0]) && !strcmp(words[2] + 1, "lo")) {
    reader->box.has_bounds = true;
    double *bounds = reader->box.bounds + 2 * (size_t)(words[2][0] - 'x');

    return ReaderReal(reader, words[2], words[0], bounds) && ReaderReal(reader, words[3], words[1], bounds + 1);
  }
  if (count == 4 && strchr("abc", words[3][0]) && !strcmp(words[3] + 1, "vec")) {
    reader->box.has_bounds = *has_edges = true;
    return ReadEdge(reader, words, (size_t)(words[3][0] - 'a'));
  }
  if (count == 5 && !strcmp(words[3], "abc")) return ReadValues(reader, words, 3, "abc origin", origin);
  if (count != 6 || strcmp(words[3], "xy") != 0) return ReadCount(reader, count, words);
  if (!ReadValues(reader, words, 3, "xy xz yz", tilt)) return false;
  reader->box.shift = tilt[0];
  return (tilt[1] == 0 && tilt[2] == 0) ||
         ReaderFail(reader, "xz, yz: they are %.7g and %.7g, but the box may lean only by xy", tilt[1], tilt[2]);
}

static const char *Trimmed(const Reader *reader)
{
  return reader->text + strspn(reader->text, " \t");
}

static bool ReadHeader(Reader *reader)
{
  char  *words[MAX_COLUMNS];
  double origin[3] = {0};
  bool   has_edges = false;

  for (int k = 0; k < 6; k++) reader->box.bounds[k] = default_bounds[k % 2];
  if (!ReaderNextLine(reader)) return !reader->error[0] && ReaderFail(reader, "the file is empty");
  while (ReaderNextLine(reader) && !(reader->held = isalpha((unsigned char)*Trimmed(reader)))) {
    const int count = ReaderWords(reader, words);

    if (count < 0 || (count && !ReadHeaderLine(reader, count, words, origin, &has_edges))) return false;
  }
  if (has_edges) MoveBox(&reader->box, origin);
  return !reader->error[0];
}

static Section FindSection(const char *title)
{
  for (Section section = 0; section < OTHER_SECTION; section++) {
    const size_t length = strlen(section_names[section]);

    if (!strncmp(title, section_names[section], length) && strchr(" \t#", title[length])) return section;
  }
  return OTHER_SECTION;
}

static bool StartsWithNumber(const char *text)
{
  char *end;

  text += strspn(text, " \t");
  (void)strtod(text, &end);
  return end != text && (strchr(" \t#", *end) || !isalpha((unsigned char)*text));
}

static bool StartSection(Reader *reader)
{
  LammpsData *data = reader->state;
  const char *title = Trimmed(reader), *comment = title + strcspn(title, "#");

  AtomSortTypes(data);
  data->section = FindSection(title);
  data->below_title = true;
  if (data->section == OTHER_SECTION) ReaderNote(reader, "passing over the section '%.60s'", title);
  if (data->section >= MASSES) return true;
  if (data->section != ATOMS)
    return data->style.name[0] || ReaderFail(reader, "%s: this has to follow the Atoms", section_names[data->section]);
  if (data->style.name[0]) return ReaderFail(reader, "Atoms: the section appears twice");
  return AtomStyleChoose(reader, comment, data->declared[ELLIPSOIDS] > 0, &data->style);
}

/* Reads on to the next line of the Atoms, the Ellipsoids or the Velocities, and returns the number of its words.
   Returns 0 at the end of the file or on an error, and also at the title of the Atoms. */
static int NextRow(Reader *reader, char *words[MAX_COLUMNS])
{
  LammpsData *data = reader->state;

  while (ReaderNextLine(reader)) {
    const char *text = Trimmed(reader);
    /* LAMMPS skips the line below a title, so some files have a legend there. */
    const bool is_legend = data->below_title && !StartsWithNumber(text) && FindSection(text) == OTHER_SECTION;
    /* A line of the Masses may start with a type's label. */
    const bool is_mass = data->section == MASSES && StartsWithNumber(text + strcspn(text, " \t"));

    data->below_title = false;
    if (is_legend && !is_mass) continue;
    if (isalpha((unsigned char)*text) && !is_mass) {
      if (!StartSection(reader) || data->section == ATOMS) return 0;
      continue;
    }
    const int count = ReaderWords(reader, words);

    if (count < 0) return 0;
    if (count == 0 || data->section == OTHER_SECTION) continue;
    if (data->section < MASSES) return count;
    if (!AtomReadTypeEntry(reader, count, words)) return 0;
  }
  return 0;
}

static bool CheckCounts(Reader *reader)
{
  const LammpsData *data = reader->state;

  for (Section s = 0; s < MASSES && !reader->error[0]; s++)
    if (data->found[s] != data->declared[s] && (s != VELOCITIES || data->found[s]))
      ReaderFail(reader, "%s: the section has %lld lines, but the header declares %lld", section_names[s],
                 (long long)data->found[s], (long long)data->declared[s]);
  return false;
}

static bool DataNext(Reader *reader, Record *record)
{
  LammpsData *data = reader->state;
  char       *words[MAX_COLUMNS];
  const int   count = NextRow(reader, words);

  if (!count) return CheckCounts(reader);
  data->found[data->section]++;
  record->body = (ReLCPBody){.orientation = {1}};
  return ReaderInteger(reader, "id", words[0], &record->body.id) &&
         (data->section == ATOMS        ? AtomRead
          : data->section == ELLIPSOIDS ? AtomReadEllipsoid
                                        : AtomReadVelocity)(reader, count, words, record);
}

/* Point particles have their masses by type, and those may follow the Atoms. */
static bool ReadLaterMasses(Reader *reader)
{
  LammpsData      *data = reader->state;
  const PetscInt64 title = reader->line;
  const size_t     notes = strlen(reader->notes);
  char            *words[MAX_COLUMNS];

  while (NextRow(reader, words)) continue;
  if (reader->error[0]) return false;
  AtomSortTypes(data);
  if (!ReaderRewind(reader))
    return ReaderFail(reader, "cannot be read twice (%s), so the Masses must come before the Atoms", strerror(errno));
  while (reader->line < title && ReaderNextLine(reader)) continue;
  data->section = ATOMS, data->below_title = true;
  reader->notes[notes] = '\0';
  return !reader->error[0];
}

static void DataClose(Reader *reader)
{
  LammpsData *data = reader->state;

  ListFree(&data->masses.untyped);
  ListFree(&data->labels.untyped);
}

bool LammpsDataOpen(Reader *reader)
{
  char *words[MAX_COLUMNS];

  if (!ReaderAllocate(reader, sizeof(LammpsData))) return false;
  LammpsData        *data = reader->state;
  const AtomColumns *columns = &data->style.atoms;

  reader->next = DataNext, reader->close = DataClose, reader->in_parts = true;
  data->section = OTHER_SECTION;
  /* The style, and so the user fields, are known at the title of the Atoms. */
  if (!ReadHeader(reader) || NextRow(reader, words) || reader->error[0]) return false;
  for (AtomValue value = ATOM_MOLECULE; value <= ATOM_CHARGE; value++)
    if (columns->has[value] && ReaderAddUserField(reader, atom_value_names[value]) < 0) return false;
  if (columns->has[ATOM_DIPOLE]) ReaderNote(reader, "turning each sphere's z axis along its dipole");
  return !columns->count || columns->has[ATOM_DENSITY] || data->masses.count || ReadLaterMasses(reader);
}
