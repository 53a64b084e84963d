/* Applies -relcp_bodies_columns, which is a list of entries OLD=NEW, or NEW alone for the next column by position. */
#include "io/formats/field_names.h"
#include "io/formats/roles.h"
#include <ctype.h>
#include <strings.h>

enum { MAX_OLD = 4 * MAX_NAME }; /* room for the names of a quaternion's columns */

typedef struct {
  const char *rest; /* of the mapping */
  int         next; /* the column that an entry without OLD stands for */
  char        old[MAX_OLD], target[MAX_NAME];
  bool        bare, too_long;
  int         first, count; /* of the columns, if OLD is missing or can be a number or a range; or else 0 */
} Entry;

static bool CopyTrimmed(const char *start, const char *end, char *text, size_t size)
{
  while (start < end && isblank((unsigned char)*start)) start++;
  while (end > start && isblank((unsigned char)end[-1])) end--;
  return (size_t)snprintf(text, size, "%.*s", (int)(end - start), start) < size;
}

static void ParseRange(Entry *entry)
{
  char      *end;
  const long first = strtol(entry->old, &end, 10), last = *end == '-' ? strtol(end + 1, &end, 10) : first;

  if (!*end && first >= 1 && last >= first && last <= MAX_COLUMNS)
    entry->first = (int)first - 1, entry->count = (int)(last - first) + 1;
}

static bool NextEntry(Entry *entry)
{
  if (!entry->rest || !entry->rest[strspn(entry->rest, ", \t")]) return false;
  const char *start = entry->rest, *end = start + strcspn(start, ","), *target = end;

  /* The last sign counts, since a column's name may have one. */
  while (target > start && target[-1] != '=') target--;
  entry->rest = end + (*end == ',');
  entry->bare = target == start;
  entry->too_long = !CopyTrimmed(target, end, entry->target, MAX_NAME);
  entry->too_long |= !CopyTrimmed(start, target - !entry->bare, entry->old, MAX_OLD);
  entry->first = entry->count = 0;
  if (entry->bare) entry->first = entry->next, entry->count = PetscMax(TargetWidth(entry->target), 1);
  else ParseRange(entry);
  if (entry->count) entry->next = PetscMin(entry->first + entry->count, MAX_COLUMNS);
  return true;
}

bool MappingHasName(const char *mapping, const char *name)
{
  for (Entry entry = {.rest = mapping}; NextEntry(&entry);)
    if (!entry.count && *name && !strcasecmp(entry.old, name)) return true;
  return false;
}

bool MappingFitsData(const Reader *reader, int count, char *const cells[])
{
  int numbers = 0;

  for (Entry entry = {.rest = reader->settings.columns}; NextEntry(&entry);) {
    if (entry.first + entry.count > count) return false;
    if (!entry.count || TargetMeaning(IN_TABLE, entry.target, 0, entry.count).role < ROLE_POSITION) continue;
    for (int c = entry.first; c < entry.first + entry.count; c++) {
      if (*cells[c] && !ReaderIsNumber(reader, cells[c])) return false;
      numbers += *cells[c] != '\0';
    }
  }
  return numbers > 0;
}

static int FindColumn(const Columns *file, const char *name)
{
  int found = -1;

  for (int c = file->count - 1; c >= 0 && *name; c--)
    if (!strcasecmp(file->columns[c].name, name) && (found < 0 || !strcmp(file->columns[c].name, name))) found = c;
  return found;
}

/* c_q and c_q[*] both stand for c_q[1], c_q[2] and so on. */
static int FindVector(const Columns *file, const char *name, int chosen[MAX_COLUMNS])
{
  const size_t length = strlen(name) - (HasExtension(name, "[*]") ? 3 : 0);
  int          count = 0;

  for (int c = 0; c < file->count && length; c++) {
    const FileColumn *column = &file->columns[c];
    int               place = count;

    if ((size_t)column->stem != length || strncasecmp(column->name, name, length) != 0) continue;
    for (; place > 0 && file->columns[chosen[place - 1]].index > column->index; place--)
      chosen[place] = chosen[place - 1];
    chosen[place] = c, count++;
  }
  return count;
}

/* Names with colons between them. */
static int FindList(const Columns *file, const char *list, int chosen[MAX_COLUMNS])
{
  char name[MAX_OLD];
  int  count = 0;

  for (const char *end; *list; list = end + (*end == ':')) {
    end = list + strcspn(list, ":");
    CopyTrimmed(list, end, name, sizeof(name));
    if ((chosen[count++] = FindColumn(file, name)) < 0) return 0;
  }
  return count;
}

/* Returns the number of columns that an entry stands for. */
static int Choose(const Columns *file, Entry *entry, int chosen[MAX_COLUMNS])
{
  int count = 0;

  if (file->context & IN_XYZ) UnescapeBrackets(entry->old);
  if ((chosen[0] = FindColumn(file, entry->old)) >= 0) return 1;
  if (!entry->count && !(count = FindVector(file, entry->old, chosen))) count = FindList(file, entry->old, chosen);
  for (; count < entry->count && entry->first + entry->count <= file->count; count++)
    chosen[count] = entry->first + count;
  return count;
}

static bool RefuseMissing(Reader *reader, const Entry *entry)
{
  const Columns *file = reader->state;
  char           all[MESSAGE_SIZE / 2] = "";

  if (entry->count)
    return ReaderFail(reader, "-relcp_bodies_columns: '%.60s' is for column %d, but the file has %d", entry->target,
                      entry->first + entry->count, file->count);
  for (int c = 0; c < file->count; c++)
    snprintf(all + strlen(all), sizeof(all) - strlen(all), "%s%s", c ? ", " : "", file->columns[c].name);
  return ReaderFail(reader, "-relcp_bodies_columns: the file has no column '%.60s'. Its columns, from 1, are %s",
                    entry->old, all);
}

static bool Assign(Reader *reader, FileColumn *column, const char *target, int index, int width)
{
  const Columns *file = reader->state;
  const bool     keep = !strcasecmp(target, "keep");

  if (column->meaning.claim == CLAIM_MAPPED)
    return ReaderFail(reader, "-relcp_bodies_columns: it names column %d, '%.60s', twice",
                      (int)(column - file->columns) + 1, column->name);
  column->skipped = !strcasecmp(target, "skip");
  column->meaning = TargetMeaning(file->context, target, index, width);
  column->meaning.claim = CLAIM_MAPPED;
  if (keep || column->skipped) return true;
  /* A list in the wrong order would otherwise scramble a table without a word. */
  if (file->context & IN_TABLE && width == 1 && strcasecmp(column->name, target) != 0 && NameIsKnown(column->name))
    ReaderNote(reader, "taking the column '%.60s' as %.60s", column->name, target);
  if (snprintf(column->target, MAX_NAME, width > 1 ? "%s_%d" : "%s", target, index) >= MAX_NAME)
    return ReaderFail(reader, "-relcp_bodies_columns: %.60s... is longer than %d characters", target, MAX_NAME - 1);
  /* A speed may be called velocity, so one column under a vector's name is a user field, unless no user would mean
     that. */
  const int  needed = TargetWidth(target);
  const bool as_field = width == 1 && strncasecmp(target, "w_", 2) != 0 && strcasecmp(target, "semi_axes") != 0;

  return column->meaning.role != ROLE_NONE || !needed || as_field ||
         ReaderFail(reader, "-relcp_bodies_columns: %s takes %d column%s, but gets %d, from '%.60s' on", target, needed,
                    needed > 1 ? "s" : "", width, column->name);
}

bool MappingApply(Reader *reader)
{
  Columns *file = reader->state;
  int      chosen[MAX_COLUMNS];

  reader->has_columns = true;
  for (Entry entry = {.rest = reader->settings.columns}; NextEntry(&entry);) {
    if (entry.too_long)
      return ReaderFail(reader, "-relcp_bodies_columns: %.60s%.60s... is longer than %d characters", entry.old,
                        entry.target, MAX_NAME - 1);
    if (entry.bare && !entry.target[0]) continue;
    if (!entry.target[0])
      return ReaderFail(reader, "-relcp_bodies_columns: '%.60s=' lacks a new name, keep or skip", entry.old);
    const int count = Choose(file, &entry, chosen);

    /* A run often goes on from a final table with the options that its first file needed. */
    if (!count && !file->final_table) return RefuseMissing(reader, &entry);
    if (!count)
      ReaderNote(reader, "-relcp_bodies_columns: '%.60s' is not used, since there is no such column", entry.old);
    for (int k = 0; k < count; k++)
      if (!Assign(reader, &file->columns[chosen[k]], entry.target, k, count)) return false;
  }
  return true;
}
