/* Refuses columns whose meaning is open or incomplete, and words the option that would open the file. */
#include "io/formats/roles.h"
#include <ctype.h>
#include <strings.h>

enum { ENTRY_SIZE = MESSAGE_SIZE / 8, OPTION_SIZE = MESSAGE_SIZE / 4 };

const char *MappingWith(const Reader *reader, const char *entries, char text[OPTION_SIZE])
{
  const char *given = reader->settings.columns ? reader->settings.columns : "";

  if (snprintf(text, OPTION_SIZE, "-relcp_bodies_columns '%s%s%s'", given, *given ? "," : "", entries) >= OPTION_SIZE)
    snprintf(text, OPTION_SIZE, "-relcp_bodies_columns '%s%.220s'", *given ? "...," : "", entries);
  return text;
}

const char *MappingEntry(const Columns *file, const FileColumn *column, const char *target, char text[ENTRY_SIZE])
{
  const Quantity quantity = QuantityOf(column->meaning.role);

  text[0] = '\0';
  if (column->width > 1) snprintf(text, ENTRY_SIZE, "%.*s", column->stem, column->name);
  else if (column->meaning.role == ROLE_NONE) snprintf(text, ENTRY_SIZE, "%s", column->name);
  else
    for (int k = 0; k < quantity.count; k++)
      if (ColumnOf(file, quantity.first + k))
        snprintf(text + strlen(text), ENTRY_SIZE - strlen(text), "%s%s", text[0] ? ":" : "",
                 ColumnOf(file, quantity.first + k)->name);
  snprintf(text + strlen(text), ENTRY_SIZE - strlen(text), "=%s", target);
  return text;
}

/* What a name like "Radius [m]", PosX(mm) or v_r probably means. It is only ever suggested, since the units of the
   columns may differ, and r may be a distance. */
static const char *Guess(const Columns *file, const char *name)
{
  char plain[MAX_NAME];
  int  length = 0;

  if (file->context & IN_DUMP && name[0] && name[1] == '_') name += 2;
  for (; name[length] && !strchr("[(/", name[length]); length++)
    plain[length] = (char)tolower((unsigned char)name[length]);
  while (length && plain[length - 1] == ' ') length--;
  plain[length] = '\0';
  const int role = TargetMeaning(IN_TABLE, plain, 0, 1).role, first = QuantityOf(role).first;

  if (role == ROLE_RADIUS || !strcmp(plain, "r") || !strcmp(plain, "rad")) return "radius";
  if (role == ROLE_DIAMETER || !strcmp(plain, "d") || !strcmp(plain, "diam")) return "diameter";
  if (first == ROLE_POSITION) return column_names[COLUMN_POSITION + role - first];
  if (first == ROLE_VELOCITY) return column_names[COLUMN_VELOCITY + role - first];
  if (role > ROLE_RADIUS && role < ROLE_DIAMETER) return column_names[COLUMN_RADIUS + role - ROLE_RADIUS];
  return role == ROLE_MASS ? "mass" : NULL;
}

/* Entries for the roles that the file lacks. Returns whether one is for a role from `first` to before `end`. */
static bool GuessEntries(const Columns *file, int first, int end, char entries[OPTION_SIZE])
{
  bool guessed[ROLES] = {0}, found = false;

  entries[0] = '\0';
  for (const FileColumn *column = file->columns; column < file->columns + file->count; column++) {
    const char *target = column->meaning.claim || column->width > 1 ? NULL : Guess(file, column->name);
    const int   role = target ? TargetMeaning(IN_TABLE, target, 0, 1).role : ROLE_NONE;

    if (role == ROLE_NONE || ColumnOf(file, role) || guessed[role]) continue;
    guessed[role] = true;
    found = found || (role >= first && role < end);
    snprintf(entries + strlen(entries), OPTION_SIZE - strlen(entries), "%s%s=%s", entries[0] ? "," : "", column->name,
             target);
  }
  return found;
}

bool RefuseWithoutSize(Reader *reader)
{
  const Columns *file = reader->state;
  char           entries[OPTION_SIZE], option[OPTION_SIZE];
  const char    *other_reading = "";

  if (!GuessEntries(file, ROLE_RADIUS, ROLE_PARAMETERS, entries)) {
    snprintf(entries, sizeof(entries), "NAME=radius");
    /* Bodies that have orientations probably have three sizes. */
    for (int c = file->count - 1; c >= 0 && ColumnOf(file, ROLE_ORIENTATION); c--) {
      if (file->columns[c].width != 3 || file->columns[c].meaning.claim) continue;
      MappingEntry(file, &file->columns[c], "diameters", entries);
      other_reading = ", or with semi_axes after the =";
    }
  }
  return ReaderFail(reader,
                    "the body has no size; give -relcp_bodies_radius R, or name the column that has it, as in %s%s",
                    MappingWith(reader, entries, option), other_reading);
}

static bool Ask(Reader *reader, const FileColumn *column, bool order)
{
  char entry[ENTRY_SIZE], options[2][OPTION_SIZE];

  MappingWith(reader, MappingEntry(reader->state, column, order ? "w_first" : "semi_axes", entry), options[0]);
  MappingWith(reader, MappingEntry(reader->state, column, order ? "w_last" : "diameters", entry), options[1]);
  return ReaderFail(
      reader,
      "%.60s: the file does not tell %s, and programs differ. Give %s or %s. If it is neither, put keep or "
      "skip after the =",
      column->name, order ? "whether this quaternion has w first or last" : "whether these are semi-axes or diameters",
      options[0], options[1]);
}

static bool RefuseUnsupported(Reader *reader, const FileColumn *column)
{
  const Columns *file = reader->state;
  char           entries[OPTION_SIZE] = "", option[OPTION_SIZE];

  if (column->width > 1) MappingEntry(file, column, "keep", entries);
  else
    for (const FileColumn *other = file->columns; other < file->columns + file->count; other++)
      if (other->meaning.claim != CLAIM_MAPPED && NameMeaning(file->context, other).flags & UNSUPPORTED)
        snprintf(entries + strlen(entries), sizeof(entries) - strlen(entries), "%s%.60s=keep", entries[0] ? "," : "",
                 other->name);
  return ReaderFail(reader, "%.60s: %s cannot be read; %s makes it a user field, and skip passes over it", column->name,
                    column->width > 1 ? "a rotation matrix" : "the line segments and triangles of LAMMPS",
                    MappingWith(reader, entries, option));
}

static bool CheckWhole(Reader *reader, int role)
{
  const Columns    *file = reader->state;
  const Quantity    quantity = QuantityOf(role);
  const FileColumn *column = ColumnOfAny(file, role, quantity.count);
  char              entry[ENTRY_SIZE], option[OPTION_SIZE];

  if (!column) return true;
  if (column->meaning.flags & UNSUPPORTED) return RefuseUnsupported(reader, column);
  /* The body table's own columns have defaults. */
  if (file->context & IN_TABLE && role == ROLE_ORIENTATION && column->meaning.claim == CLAIM_NATIVE) return true;
  for (int k = 0; k < quantity.count; k++) {
    if (ColumnOf(file, role + k)) continue;
    if (column->meaning.claim == CLAIM_MAPPED)
      return ReaderFail(reader, "-relcp_bodies_columns: %s needs the %d others that go with it", column->target,
                        quantity.count - 1);
    return ReaderFail(reader, "%s: the column needs the %d other%s with it; %s makes it a user field", column->name,
                      quantity.count - 1, quantity.count > 2 ? "s that go" : " that goes",
                      MappingWith(reader, MappingEntry(file, column, "keep", entry), option));
  }
  return !(column->meaning.flags & (ASK_ORDER | ASK_SIZE)) || Ask(reader, column, column->meaning.flags & ASK_ORDER);
}

static bool HasPosition(const Columns *file, int axis)
{
  for (int role = ROLE_POSITION; role < ROLE_ORIENTATION; role += 3)
    if (ColumnOf(file, role + axis)) return true;
  return false;
}

/* A table may leave out its positions, unless they seem to be there under other names. That is likely if its size
   needed a mapping. */
static bool CheckPositions(Reader *reader)
{
  const Columns    *file = reader->state;
  const FileColumn *size = ColumnOfAny(file, ROLE_RADIUS, ROLE_PARAMETERS - ROLE_RADIUS);
  const FileColumn *scaled = ColumnOfAny(file, ROLE_SCALED, 6);
  char              entries[OPTION_SIZE], option[OPTION_SIZE];
  const bool        guessed = GuessEntries(file, ROLE_POSITION, ROLE_UNWRAPPED, entries);
  const int         missing = !HasPosition(file, 0) ? 0 : !HasPosition(file, 1) ? 1 : 2;

  if (scaled && !reader->box.has_bounds)
    return ReaderFail(
        reader, "%s: these are fractions of a box, but the file has none; if they are lengths, rename them as in %s",
        scaled->name, MappingWith(reader, "xs=x,ys=y,zs=z", option));
  if (file->context & IN_TABLE) {
    if (HasPosition(file, 0) || HasPosition(file, 1) || HasPosition(file, 2)) return true;
    if (!guessed && size && (size->meaning.claim != CLAIM_MAPPED || file->count == 1)) return true;
  } else if (missing == 2) {
    if (!HasPosition(file, 2) && !reader->settings.planar)
      ReaderNote(reader, "no column has z, so it is 0; -relcp_planar keeps the bodies in that plane");
    return true;
  }
  return ReaderFail(reader, "no column has the positions along %c; name the columns, as in %s", "xy"[missing],
                    MappingWith(reader, guessed ? entries : "1=x,2=y,3=z", option));
}

/* Only the input script knows what a compute is. One with four columns beside unturned ellipsoids is too likely their
   quaternion to become a user field unasked. */
static bool CheckComputes(Reader *reader)
{
  const Columns *file = reader->state;

  if (ColumnOf(file, ROLE_ORIENTATION) || !(ColumnOf(file, ROLE_AXES) || ColumnOf(file, ROLE_SEMI_AXES))) return true;
  for (const FileColumn *column = file->columns; column < file->columns + file->count; column++)
    if (column->width == 4 && !column->meaning.claim && !strncmp(column->name, "c_", 2))
      return Ask(reader, column, true);
  return true;
}

bool ColumnsCheck(Reader *reader)
{
  const Columns *file = reader->state;

  if (!CheckWhole(reader, ROLE_ORIENTATION) || !CheckWhole(reader, ROLE_AXES) || !CheckWhole(reader, ROLE_ROUNDNESS) ||
      !CheckWhole(reader, ROLE_BLOCKINESS) || !CheckComputes(reader) || !CheckPositions(reader))
    return false;
  /* A named shape has a size of its own. */
  return !(file->context & IN_TABLE) || reader->settings.radius > 0 ||
         (ColumnOf(file, ROLE_SHAPE) && ShapeKindOf(RELCP_FIRST_NAMED_SHAPE)) ||
         ColumnOfAny(file, ROLE_RADIUS, ROLE_PARAMETERS - ROLE_RADIUS) || RefuseWithoutSize(reader);
}
