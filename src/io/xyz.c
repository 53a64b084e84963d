/* Reads and writes extended XYZ, as OVITO has it. */
#include <relcp/private/particles.h>
#include <strings.h>

static const struct {
  const char *name;
  int         role, count;
} properties[] = {{"species", ROLE_SPECIES, 1},
                  {"type", ROLE_SPECIES, 1},
                  {"id", ROLE_ID, 1},
                  {"pos", ROLE_POSITION, 3},
                  {"orientation", ROLE_ORIENTATION, 4},
                  {"aspherical_shape", ROLE_AXES, 3},
                  {"radius", ROLE_RADIUS, 1},
                  {"velo", ROLE_VELOCITY, 3},
                  {"velocity", ROLE_VELOCITY, 3},
                  {"angular_velocity", ROLE_SPIN, 3},
                  {"applied_force", ROLE_FORCE, 3},
                  {"mass", ROLE_MASS, 1},
                  {"masses", ROLE_MASS, 1},
                  {"fixed", ROLE_FIXED, 1},
                  {"material", ROLE_MATERIAL, 1},
                  {"parent", ROLE_PARENT, 1},
                  {"periodic_image", ROLE_IMAGE, 3},
                  {"shape_parameters", ROLE_PARAMETERS, 2},
                  {"superquadric_roundness", ROLE_ROUNDNESS, 2}};

/* Blank lines may follow the last frame. */
static bool ReadCount(Reader *reader, PetscInt64 *rows)
{
  char *words[MAX_COLUMNS];
  int   count = 0;

  while (!count && ReaderNextLine(reader)) count = ReaderWords(reader, words);
  if (count > 1)
    return ReaderFail(reader, "a frame starts with the number of its bodies alone, not with '%.30s %.30s'", words[0],
                      words[1]);
  return count == 1 && ReaderCount(reader, "the number of bodies", words[0], rows);
}

static bool PassFrame(Reader *reader)
{
  PetscInt64 rows = 0;

  return ReadCount(reader, &rows) && ParticlesSkip(reader, rows + 1);
}

/* Copies the value of KEY=VALUE or KEY="VALUE" to reader->spare. */
static char *FindValue(Reader *reader, const char *key)
{
  for (const char *next = reader->text; *(next += strspn(next, " \t"));) {
    const size_t length = strcspn(next, "= \t");
    const bool   found = length == strlen(key) && !strncasecmp(next, key, length);

    next += length + strspn(next + length, " \t");
    if (*next != '=') continue;
    next += 1 + strspn(next + 1, " \t");
    const bool   quoted = *next == '"';
    const size_t size = strcspn(next += quoted, quoted ? "\"" : " \t");

    if (found) snprintf(reader->spare, MAX_LINE + 1, "%.*s", (int)size, next);
    if (found) return reader->spare;
    next += size + (quoted && next[size]);
  }
  return NULL;
}

/* Returns false if the key is missing, too. */
static bool FindWords(Reader *reader, const char *key, int count, char *words[])
{
  char *value = FindValue(reader, key), *rest;
  int   found = 0;

  if (!value) return false;
  for (char *word = strtok_r(value, " \t,", &rest); word; word = strtok_r(NULL, " \t,", &rest))
    if (found++ < count) words[found - 1] = word;
  return found == count || ReaderFail(reader, "%s: it has %d values, not %d", key, found, count);
}

static bool FindReals(Reader *reader, const char *key, int count, double values[])
{
  char *words[9];

  if (!FindWords(reader, key, count, words)) return false;
  for (int k = 0; k < count; k++)
    if (!ReaderReal(reader, key, words[k], &values[k])) return false;
  return true;
}

static bool ReadBox(Reader *reader)
{
  FileBox *box = &reader->box;
  double   cell[9], origin[3] = {0};
  char    *words[3];

  if (!FindReals(reader, "Lattice", 9, cell)) return !reader->error[0];
  FindReals(reader, "Origin", 3, origin);
  for (int e = 0; e < 9; e++)
    if (e % 4 ? e != 3 && cell[e] != 0 : cell[e] < 0)
      return ReaderFail(
          reader,
          "Lattice: value %d is %.7g, but the sides must run along x, y and z; only the second may lean, along x",
          e + 1, cell[e]);
  *box = (FileBox){true, true, .shift = cell[3]};
  const bool has_flags = FindWords(reader, "pbc", 3, words);

  for (size_t k = 0; k < 3; k++) {
    box->bounds[2 * k] = origin[k], box->bounds[2 * k + 1] = origin[k] + cell[4 * k];
    if (has_flags && !strchr("TtFf01", words[k][0]))
      return ReaderFail(reader, "pbc: '%.60s' is neither T nor F", words[k]);
    box->boundary[k] =
        cell[4 * k] > 0 && (!has_flags || strchr("Tt1", words[k][0])) ? RELCP_BOUNDARY_PERIODIC : RELCP_BOUNDARY_NONE;
  }
  for (int k = 0, boundary, ours = FindWords(reader, "Boundary", 3, words); ours && k < 3; k++)
    if (ReaderChoice(reader, "Boundary", words[k], boundary_names, &boundary))
      box->boundary[k] = (ReLCPBoundary)boundary;
  return !reader->error[0];
}

static bool AddProperty(Reader *reader, const char *given, char kind, int count)
{
  char        renamed[MAX_NAME], part[2 * MAX_NAME];
  const char *name = ParticlesRename(reader, given, renamed);
  int         role = kind == 'R' || kind == 'I' ? ROLES : UNNAMED;

  for (size_t p = 0; p < PETSC_STATIC_ARRAY_LENGTH(properties); p++) {
    if (strcasecmp(name, properties[p].name) != 0) continue;
    if (count != properties[p].count)
      return ReaderFail(reader, "Properties: %s has %d columns, not %d", name, count, properties[p].count);
    role = properties[p].role;
  }
  for (int k = 0; k < count; k++) {
    /* Their quaternion has w last. */
    const int component = role == UNNAMED || role == ROLES ? 0 : role == ROLE_ORIENTATION ? (k + 1) % 4 : k;

    snprintf(part, sizeof(part), count > 1 ? "%.200s_%d" : "%.200s", name, k);
    if (!ParticlesAddColumn(reader, part, role + component)) return false;
  }
  return true;
}

static bool ReadProperties(Reader *reader)
{
  char plain[] = "species:S:1:pos:R:3", *list = FindValue(reader, "Properties"), *rest;

  for (char *name = strtok_r(list ? list : plain, ":", &rest); name; name = strtok_r(NULL, ":", &rest)) {
    const char *kind = strtok_r(NULL, ":", &rest), *columns = kind ? strtok_r(NULL, ":", &rest) : NULL;
    PetscInt64  count;

    if (!columns || !strchr("SRIL", kind[0]) || kind[1])
      return ReaderFail(reader, "Properties: '%.60s' is not followed by S, R, I or L and a count", name);
    if (!ReaderCount(reader, "Properties", columns, &count) || !AddProperty(reader, name, kind[0], (int)count))
      return false;
  }
  return true;
}

bool XyzOpen(Reader *reader)
{
  PetscInt64 rows = 0;

  if (!ReaderAllocate(reader, sizeof(Particles)) || !ParticlesSeek(reader, PassFrame)) return false;
  if (!ReadCount(reader, &rows) || !ReaderNextLine(reader))
    return !reader->error[0] && ReaderFail(reader, "the file ends before the frame's second line");
  return ReadBox(reader) && ReadProperties(reader) && ParticlesBegin(reader, rows, 1);
}

static void WriteHeader(FILE *file, const Sheet *sheet)
{
  const Box    *box = &sheet->bodies->box;
  const double *b = sheet->bounds;
  char          name[MAX_NAME];

  fprintf(file, "%lld\nLattice=\"%.17g 0 0 %.17g %.17g 0 0 0 %.17g\" Origin=\"%.17g %.17g %.17g\" pbc=\"%c %c %c\" ",
          (long long)sheet->count, b[1] - b[0], BoxNearestShift(box), b[3] - b[2], b[5] - b[4], b[0], b[2], b[4],
          "FT"[box->period[0] > 0], "FT"[box->period[1] > 0], "FT"[box->period[2] > 0]);
  fprintf(file, "Boundary=\"%s %s %s\" Time=%.17g Step=%" PetscInt_FMT " ", boundary_names[box->boundary[0]],
          boundary_names[box->boundary[1]], boundary_names[box->boundary[2]], sheet->statistics->time,
          sheet->statistics->step);
  fputs("Properties=species:S:1:pos:R:3:orientation:R:4:aspherical_shape:R:3:radius:R:1:velo:R:3:angular_velocity:R:3:"
        "applied_force:R:3:mass:R:1"
        ":id:I:1:fixed:I:1:material:I:1:parent:I:1:periodic_image:I:3",
        file);
  if (sheet->with_parameters) fputs(":shape_parameters:R:2:superquadric_roundness:R:2", file);
  for (int k = 0; k < sheet->bodies->user.count; k++)
    fprintf(file, ":%s:R:1", ParticleColumnName(sheet->bodies->user.names[k], name));
  fputc('\n', file);
}

static int WriteRow(char *text, Record *record, const Sheet *sheet)
{
  const ReLCPBody *body = &record->body;
  const double    *q = body->orientation, *e = body->shape_parameters;
  double           axes[3], roundness[2] = {1, 1};
  int used = snprintf(text, LONGEST_CELL, "%s", ShapeKindOf(body->shape) ? ShapeKindOf(body->shape)->name : "?");

  ParticleAxes(body, axes);
  used += FormatReals(text + used, ' ', 3, body->position);
  used += FormatReals(text + used, ' ', 4, (double[4]){q[1], q[2], q[3], q[0]});
  used += FormatReals(text + used, ' ', 3, axes);
  used += FormatReals(text + used, ' ', 1, body->size);
  used += ParticleFormatMotion(text + used, record);
  for (int k = 0; k < 2 && body->shape == RELCP_SUPERELLIPSOID; k++) roundness[k] = 2 / (e[k] == 0 ? e[0] : e[k]);
  if (sheet->with_parameters)
    used += FormatReals(text + used, ' ', 4, (double[4]){e[0], e[1], roundness[0], roundness[1]});
  return used + FormatReals(text + used, ' ', sheet->bodies->user.count, record->user);
}

const TextFormat xyz_format = {WriteHeader, WriteRow};
