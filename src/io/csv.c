/* Reads and writes the body table. Roles from KNOWN_COLUMNS on are its extra columns. */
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
  return ShapeCheck(body->shape, body->size, body->shape_parameters, fault) || ReaderFail(reader, "%s", fault);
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
    else if (!ReaderUserValue(reader, reader->user_names[role - KNOWN_COLUMNS], cells[c],
                              &record->user[role - KNOWN_COLUMNS]))
      return false;
  }
  return ReadBody(reader, text, &record->body) &&
         (!text[COLUMN_PARENT] || ReaderInteger(reader, "parent", text[COLUMN_PARENT], &record->parent));
}

static bool AssignRole(Reader *reader, char *const names[], int c)
{
  if (!CellsAssignRole(reader, names, c, KNOWN_COLUMNS, column_names)) return false;
  if (!*names[c] || reader->column_role[c] != UNNAMED) return true;
  reader->column_role[c] = KNOWN_COLUMNS + ReaderAddUserField(reader, names[c]);
  return !reader->error[0];
}

bool CsvOpen(Reader *reader)
{
  const Heading heading = {KNOWN_COLUMNS, COLUMN_RADIUS, COLUMN_VELOCITY, column_names,
                           "a size (radius, or a, b and c)"};
  char         *names[MAX_COLUMNS];

  reader->next = CsvNext;
  if (!CellsHeader(reader, &heading, names)) return false;
  for (int c = 0; c < reader->column_count; c++)
    if (!AssignRole(reader, names, c)) return false;
  return true;
}

static void WriteHeader(FILE *file, const Sheet *sheet)
{
  const UserFields *user = &sheet->bodies->user;

  for (int c = 0; c < (sheet->with_parameters ? KNOWN_COLUMNS : COLUMN_PARAMETERS); c++)
    fprintf(file, "%s%s", c ? "," : "", column_names[c]);
  for (int k = 0; k < user->count; k++) {
    const char *quote = strpbrk(user->names[k], ",\"") ? "\"" : "";

    fprintf(file, ",%s", quote);
    for (const char *c = user->names[k]; *c; c++) fprintf(file, *c == '"' ? "\"%c" : "%c", *c);
    fputs(quote, file);
  }
  fputc('\n', file);
}

static int WriteRow(char *text, Record *record, const Sheet *sheet)
{
  ReLCPBody *body = &record->body;
  int        used = snprintf(text, (size_t)2 * LONGEST_CELL, "%lld,%s", (long long)body->id,
                      ShapeKindOf(body->shape) ? ShapeKindOf(body->shape)->name : "?");

  for (int c = COLUMN_POSITION; c <= COLUMN_MASS; c++) {
    const double *member = ColumnMember(body, c);

    /* A body that has not been through a set-up has no mass yet. */
    if (c == COLUMN_MASS && body->mass == 0) text[used++] = ',';
    else used += FormatReals(text + used, ',', 1, member ? member : &(double){0});
  }
  used += snprintf(text + used, (size_t)3 * LONGEST_CELL, ",%d,%lld,%lld", body->fixed ? 1 : 0,
                   (long long)record->parent, (long long)body->material);
  if (sheet->with_parameters) used += FormatReals(text + used, ',', 2, body->shape_parameters);
  return used + FormatReals(text + used, ',', sheet->bodies->user.count, record->user);
}

const TextFormat csv_format = {WriteHeader, WriteRow};
