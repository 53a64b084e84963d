/* Decides which column of a file has which role, and which become user fields. */
#include "io/formats/roles.h"
#include <ctype.h>
#include <strings.h>

Quantity QuantityOf(int role)
{
  static const Quantity quantities[] = {{ROLE_FIXED, 1, "fixity"},
                                        {ROLE_MOBILE, 3, "fixity"},
                                        {ROLE_IMAGE, 3, "image flags"},
                                        {ROLE_POSITION, 3, "positions"},
                                        {ROLE_UNWRAPPED, 3, "positions"},
                                        {ROLE_SCALED, 3, "positions"},
                                        {ROLE_SCALED_UNWRAPPED, 3, "positions"},
                                        {ROLE_ORIENTATION, 4, "orientations"},
                                        {ROLE_DIRECTION, 3, "directions of the body z axes"},
                                        {ROLE_RADIUS, 1, "radii"},
                                        {ROLE_DIAMETER, 1, "diameters"},
                                        {ROLE_AXES, 3, "semi-axes"},
                                        {ROLE_SIZE, 3, "sizes"},
                                        {ROLE_PARAMETERS, 2, "exponents"},
                                        {ROLE_ROUNDNESS, 2, "exponents"},
                                        {ROLE_BLOCKINESS, 2, "exponents"},
                                        {ROLE_VELOCITY, 3, "velocities"},
                                        {ROLE_MOMENTUM, 3, "momenta"},
                                        {ROLE_SPIN, 3, "angular velocities"},
                                        {ROLE_ANGULAR_MOMENTUM, 3, "angular momenta"},
                                        {ROLE_FORCE, 3, "applied forces"},
                                        {ROLE_MASS, 1, "masses"},
                                        {ROLE_DENSITY, 1, "densities"}};

  for (size_t q = 0; q < PETSC_STATIC_ARRAY_LENGTH(quantities); q++)
    if (role >= quantities[q].first && role < quantities[q].first + quantities[q].count) return quantities[q];
  return (Quantity){role, 1, "same"};
}

const FileColumn *ColumnOfAny(const Columns *file, int role, int count)
{
  for (int k = 0; k < count; k++)
    if (ColumnOf(file, role + k)) return ColumnOf(file, role + k);
  return NULL;
}

bool ColumnsCreate(Reader *reader, unsigned format)
{
  if (!ReaderAllocate(reader, sizeof(Columns))) return false;
  ((Columns *)reader->state)->context = format;
  return true;
}

/* LAMMPS numbers the columns of a vector as in v[1], and ParaView as in v:0 or v_0. */
static void FindStem(FileColumn *column)
{
  const char *name = column->name, *end = name + strlen(name);
  const bool  bracket = end > name && end[-1] == ']';
  const char *digits = end -= bracket;

  while (digits > name && isdigit((unsigned char)digits[-1]) && end - digits < 4) digits--;
  if (digits == end || digits < name + 2 || !strchr(bracket ? "[" : ":_", digits[-1])) return;
  column->stem = (int)(digits - name) - 1;
  column->index = (int)strtol(digits, NULL, 10) - bracket;
}

FileColumn *ColumnsAdd(Reader *reader, const char *name)
{
  Columns *file = reader->state;

  if (file->count == MAX_COLUMNS) ReaderSetError(reader, "there are more than %d columns", MAX_COLUMNS);
  else if (strlen(name) >= MAX_NAME)
    ReaderSetError(reader, "%.60s...: the name is longer than %d characters", name, MAX_NAME - 1);
  if (reader->error[0]) return NULL;
  FileColumn *column = &file->columns[file->count++];

  *column = (FileColumn){.width = 1, .meaning.role = ROLE_NONE, .field = -1};
  snprintf(column->name, MAX_NAME, "%s", name);
  FindStem(column);
  return column;
}

/* Columns with one stem are a vector if they are numbered from its start without a gap. */
static void FindWidth(const Columns *file, FileColumn *column)
{
  int count = 0, last = 0;

  for (const FileColumn *other = file->columns; other < file->columns + file->count; other++) {
    if (other->stem != column->stem || other->declared ||
        strncasecmp(other->name, column->name, (size_t)column->stem) != 0)
      continue;
    count++;
    last = other->index < 0 ? MAX_COLUMNS : PetscMax(last, other->index);
  }
  if (last == count - 1) column->width = count;
}

/* The role that gives the same thing most directly. */
static int PlainRole(const Columns *file, int role)
{
  const int first = QuantityOf(role).first, k = role - first;

  if (first == ROLE_SHAPE_NUMBER) return ROLE_SHAPE;
  if (first == ROLE_DIAMETER) return ROLE_RADIUS;
  if (first == ROLE_AXES || first == ROLE_SIZE) return ROLE_SEMI_AXES + k;
  if (first == ROLE_ROUNDNESS || first == ROLE_BLOCKINESS) return ROLE_PARAMETERS + k;
  if (first == ROLE_ANGULAR_MOMENTUM) return ROLE_SPIN + k;
  if (first == ROLE_DENSITY) return ROLE_MASS;
  if (first == ROLE_SCALED) return ROLE_POSITION + k;
  /* Outside tables these add something: image flags, and a check of the velocities. */
  if (first == ROLE_UNWRAPPED || first == ROLE_SCALED_UNWRAPPED)
    return (file->context & IN_TABLE ? ROLE_POSITION : ROLE_UNWRAPPED) + k;
  return first == ROLE_MOMENTUM && file->context & IN_TABLE ? ROLE_VELOCITY + k : role;
}

/* A name that leaves a doubt gives way to any that leaves none. */
static int Strength(const FileColumn *column)
{
  return column->meaning.flags & (ASK_ORDER | ASK_SIZE | UNSUPPORTED) ? CLAIM_NONE : (int)column->meaning.claim;
}

/* The column that is used in place of this one, or NULL. */
static const FileColumn *FindRival(const Columns *file, const int plain[], int c)
{
  const FileColumn *column = &file->columns[c];

  for (int o = 0; o < file->count; o++) {
    const FileColumn *other = &file->columns[o];

    if (other->meaning.role == ROLE_NONE || o == c) continue;
    if (column->meaning.claim != CLAIM_MAPPED && QuantityOf(column->meaning.role).first == ROLE_DIRECTION &&
        other->meaning.role == ROLE_ORIENTATION)
      return other;
    if (plain[o] != plain[c]) continue;
    if (Strength(other) > Strength(column) ||
        (Strength(other) == Strength(column) && other->meaning.role == column->meaning.role && o < c))
      return other;
  }
  return NULL;
}

static bool SettleRivals(Reader *reader)
{
  Columns          *file = reader->state;
  const FileColumn *rivals[MAX_COLUMNS] = {0};
  int               plain[MAX_COLUMNS];

  for (int c = 0; c < file->count; c++) plain[c] = PlainRole(file, file->columns[c].meaning.role);
  for (int c = 0; c < file->count; c++)
    if (file->columns[c].meaning.role != ROLE_NONE) rivals[c] = FindRival(file, plain, c);
  for (int role = 0; role < ROLES; role++) file->column_of[role] = -1;
  for (int c = 0; c < file->count; c++) {
    FileColumn *column = &file->columns[c];
    const int   role = column->meaning.role;

    if (role != ROLE_NONE && !rivals[c]) file->column_of[role] = c;
    if (!rivals[c]) continue;
    if (column->meaning.claim == CLAIM_MAPPED)
      return ReaderFail(reader, "-relcp_bodies_columns: it makes both '%.60s' and '%.60s' the column %.60s",
                        rivals[c]->name, column->name, column->target);
    column->skipped = role == ROLE_SPECIES;
    if (!column->skipped && role == QuantityOf(role).first && !(column->meaning.flags & (ALSO_FIELD | UNSUPPORTED)))
      ReaderNote(reader, "'%.40s' is not used, since '%.40s' takes its place", column->name, rivals[c]->name);
    column->meaning = (Meaning){ROLE_NONE, 0, CLAIM_NONE};
  }
  return true;
}

/* Some columns that are used are user fields as well, so that a run's output has them: the later of x and xu, and a
   diameter that may be that of an ellipsoid's equal sphere. */
static bool IsAlsoField(const Columns *file, int c)
{
  const Meaning meaning = file->columns[c].meaning;
  const int     first = QuantityOf(meaning.role).first;

  if (first >= ROLE_POSITION && first < ROLE_ORIENTATION) {
    const int twin = file->column_of[meaning.role + (first == ROLE_POSITION || first == ROLE_SCALED ? 3 : -3)];

    return twin >= 0 && twin < c;
  }
  const bool has_axes = ColumnOf(file, ROLE_SEMI_AXES) || ColumnOf(file, ROLE_AXES);

  return meaning.flags & ALSO_FIELD ||
         (PlainRole(file, meaning.role) == ROLE_RADIUS && meaning.claim == CLAIM_FOREIGN && has_axes);
}

static bool AddFields(Reader *reader)
{
  Columns *file = reader->state;

  for (int c = 0; c < file->count; c++) {
    FileColumn *column = &file->columns[c];
    const char *name = column->target[0] ? column->target : column->name;

    if (column->skipped && column->name[0]) ReaderNote(reader, "passing over the column '%.60s'", column->name);
    if (column->skipped || !*name || (column->meaning.role != ROLE_NONE && !IsAlsoField(file, c))) continue;
    if ((column->field = ReaderAddUserField(reader, name)) < 0) return false;
  }
  return true;
}

static void NoteReadings(Reader *reader)
{
  const Columns *file = reader->state;

  for (int role = 0; role < ROLES; role = QuantityOf(role).first + QuantityOf(role).count) {
    const FileColumn *column = ColumnOfAny(file, role, QuantityOf(role).count);

    if (column && column->meaning.claim == CLAIM_FOREIGN)
      ReaderNote(reader, "taking the %s from '%.*s'",
                 column->meaning.flags & HALVED ? "diameters" : QuantityOf(role).name,
                 column->width > 1 ? column->stem : MAX_NAME, column->name);
  }
  if (ColumnOf(file, ROLE_AXES) && !ColumnOfAny(file, ROLE_ORIENTATION, ROLE_RADIUS - ROLE_ORIENTATION))
    ReaderNote(reader, "no column has the orientations, so no body is turned");
  if (ColumnOfAny(file, ROLE_ANGULAR_MOMENTUM, 3) && !ColumnOfAny(file, ROLE_SPIN, 3) &&
      !ColumnOfAny(file, ROLE_MASS, 2))
    ReaderNote(reader, "no column has the masses, so the angular momenta are those of bodies of -relcp_density %.7g",
               reader->settings.density);
}

static bool CheckDeclaredWidth(Reader *reader, const FileColumn *column)
{
  char property[MAX_NAME];

  snprintf(property, sizeof(property), "%.*s", column->width > 1 ? column->stem : MAX_NAME, column->name);
  const int width = NativeXyzWidth(property);

  return !width || width == column->width ||
         ReaderFail(reader,
                    "Properties: %s has %d columns, not %d; -relcp_bodies_columns '%s=keep' makes it a user field",
                    property, column->width, width, property);
}

bool ColumnsResolve(Reader *reader, PetscInt64 header)
{
  Columns         *file = reader->state;
  const PetscInt64 line = reader->line;

  reader->line = header;
  for (FileColumn *column = file->columns; column < file->columns + file->count; column++)
    if (column->stem && !column->declared) FindWidth(file, column);
  if (!MappingApply(reader)) return false;
  NamesSurvey(file);
  for (FileColumn *column = file->columns; column < file->columns + file->count; column++) {
    if (column->meaning.claim == CLAIM_MAPPED || column->literal) continue;
    for (const FileColumn *other = file->columns; other < column && file->context & IN_TABLE; other++)
      if (column->name[0] && other->meaning.claim != CLAIM_MAPPED && !strcasecmp(other->name, column->name))
        return ReaderFail(reader, "%.60s: the column appears twice", column->name);
    if (file->context & IN_XYZ && (column->declared || !column->stem) && !CheckDeclaredWidth(reader, column))
      return false;
    column->meaning = NameMeaning(file->context, column);
    if (column->meaning.role != ROLE_NONE) column->skipped = false;
  }
  if (!SettleRivals(reader) || !ColumnsCheck(reader) || !AddFields(reader)) return false;
  NoteReadings(reader);
  reader->line = line;
  return true;
}
