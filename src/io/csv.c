/* Reads the body table. Roles from KNOWN_COLUMNS on are its extra columns. */
#include <relcp/private/reader.h>
#include <strings.h>

static bool ReadShape(Reader *reader, const char *const text[KNOWN_COLUMNS], ReLCPShape *shape)
{
  const char *name = text[COLUMN_SHAPE];

  if (!name) {
    const bool axes = text[COLUMN_SEMI_AXES] || text[COLUMN_SEMI_AXES + 1] || text[COLUMN_SEMI_AXES + 2];

    *shape = axes                        ? RELCP_ELLIPSOID
             : text[COLUMN_LENGTH]       ? RELCP_SPHEROCYLINDER
             : text[COLUMN_MAJOR_RADIUS] ? RELCP_TORUS
                                         : RELCP_SPHERE;
    if (!(axes && text[COLUMN_RADIUS]) && axes + !!text[COLUMN_LENGTH] + !!text[COLUMN_MAJOR_RADIUS] <= 1) return true;
    return ReaderFail(reader, "shape: it is missing, and the sizes do not tell which it is");
  }
  const int found = ShapeFind(name);

  *shape = (ReLCPShape)PetscMax(found, 0);
  return found >= 0 || ReaderFail(reader,
                                  "shape: '%.60s' is not sphere, spherocylinder, capsule, ellipsoid, torus, "
                                  "superellipsoid or a registered shape",
                                  name);
}

static bool CheckSizes(Reader *reader, const char *const text[KNOWN_COLUMNS], ReLCPBody *body)
{
  const char *why;
  char        fault[WHY_SIZE];
  const int   bad = ShapeFindBadSize(body->shape, body->size, &why);

  for (int c = COLUMN_RADIUS; bad >= 0 && c < COLUMN_VELOCITY; c++) {
    if (ColumnMember(body, c) != &body->size[bad]) continue;
    if (!text[c])
      return ReaderFail(reader, "%s: it is missing, and every %s needs one", column_names[c],
                        ShapeKindOf(body->shape)->name);
    return ReaderFail(reader, "%s: %.60s %s", column_names[c], text[c], why);
  }
  return ShapeCheck(body->shape, body->size, body->parameters, fault) || ReaderFail(reader, "%s", fault);
}

static bool ReadBody(Reader *reader, const char *const text[KNOWN_COLUMNS], ReLCPBody *body)
{
  const double *q = body->orientation;

  *body = (ReLCPBody){.id = reader->bodies, .orientation = {1}};
  if (text[COLUMN_ID] && !ReaderInteger(reader, "id", text[COLUMN_ID], &body->id)) return false;
  if (!ReadShape(reader, text, &body->shape)) return false;
  for (int c = COLUMN_POSITION; c < KNOWN_COLUMNS; c++) {
    double *member = text[c] ? ColumnMember(body, c) : NULL;

    if (member && !ReaderReal(reader, column_names[c], text[c], member)) return false;
  }
  if (!CheckSizes(reader, text, body)) return false;
  if (q[0] == 0 && q[1] == 0 && q[2] == 0 && q[3] == 0)
    return ReaderFail(reader, "qw,qx,qy,qz: 0,0,0,0 is not an orientation");
  if (text[COLUMN_MASS] && body->mass <= 0) return ReaderFail(reader, "mass: %.60s is not positive", text[COLUMN_MASS]);
  return ReaderFlag(reader, "fixed", text[COLUMN_FIXED], &body->fixed) &&
         ReaderMaterial(reader, text[COLUMN_MATERIAL], &body->material);
}

/* An extra column may hold anything that a real field can, NaN included, as long as nothing of it is lost. */
static bool ReadUserValue(Reader *reader, const char *column, const char *text, double *value)
{
  char *end;

  *value = strtod(text, &end);
  if (*end)
    return ReaderFail(reader, "%s: '%.60s' is not a number, and only the shape column may hold words", column, text);
  if (!(fabs(*value) >= 0x1p53) || text[strspn(text, "+-0123456789")]) return true;
  return (fabs(*value) < 0x1p63 && (long long)*value == strtoll(text, NULL, 10)) ||
         ReaderFail(reader, "%s: %.60s has more digits than a real field can keep", column, text);
}

static bool CsvNext(Reader *reader, Record *record)
{
  const char *text[KNOWN_COLUMNS] = {0};
  char       *cells[MAX_COLUMNS];
  const int   count = CellsNextRow(reader, cells);

  if (!count) return false;
  for (int c = 0; c < reader->column_count; c++) {
    const int role = reader->column_role[c];

    if (role == UNNAMED) continue;
    if (role < KNOWN_COLUMNS) text[role] = *cells[c] ? cells[c] : NULL;
    else if (!ReadUserValue(reader, reader->user_names[role - KNOWN_COLUMNS], cells[c],
                            &record->user[role - KNOWN_COLUMNS]))
      return false;
  }
  return ReadBody(reader, text, &record->body) &&
         (!text[COLUMN_PARENT] || ReaderInteger(reader, "parent", text[COLUMN_PARENT], &record->parent));
}

static bool AssignRole(Reader *reader, char *const names[], int c)
{
  const char *name = names[c];

  if (!CellsAssignRole(reader, names, c, KNOWN_COLUMNS, column_names)) return false;
  if (!*name || reader->column_role[c] != UNNAMED) return true;
  if (strlen(name) >= MAX_NAME)
    return ReaderFail(reader, "%.60s...: the name is longer than %d characters", name, MAX_NAME - 1);
  if (!strncmp(name, "ReLCP_", 6) || !strncmp(name, "DMSwarm", 7))
    return ReaderFail(reader, "%s: the name is reserved", name);
  snprintf(reader->user_names[reader->user_count], MAX_NAME, "%s", name);
  reader->column_role[c] = KNOWN_COLUMNS + reader->user_count++;
  return true;
}

bool CsvOpen(Reader *reader)
{
  char *names[MAX_COLUMNS], start[MAX_NAME];
  bool  sized = false;

  reader->next = CsvNext;
  if (!CellsHeader(reader, names, start)) return false;
  for (int c = 0; c < reader->column_count; c++)
    for (int role = COLUMN_RADIUS; role < COLUMN_VELOCITY; role++)
      sized = sized || !strcasecmp(names[c], column_names[role]);
  if (!sized)
    return ReaderFail(
        reader, "'%s' is not a header that names a size (radius, or a, b and c); a title line has to start with #",
        start);
  for (int c = 0; c < reader->column_count; c++)
    if (!AssignRole(reader, names, c)) return false;
  return true;
}
