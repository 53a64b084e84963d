#include <errno.h>
#include <relcp/private/particles.h>

bool ParticlesSkip(Reader *reader, PetscInt64 rows)
{
  for (PetscInt64 left = rows; left > 0; left--)
    if (!ReaderNextLine(reader))
      return !reader->error[0] && ReaderFail(reader,
                                             "the file ends after %lld of a frame's %lld rows; -relcp_bodies_frame can "
                                             "name an earlier frame, from 0",
                                             (long long)(rows - left), (long long)rows);
  return true;
}

bool ParticlesSeek(Reader *reader, bool (*pass)(Reader *reader))
{
  const PetscInt64 wanted = reader->settings.frame;
  PetscInt64       frames = 0;

  if (wanted < 0) {
    while (pass(reader)) frames++;
    if (reader->error[0] || ReaderChooseFrame(reader, frames) < 0) return false;
    if (fseek(reader->file, 0, SEEK_SET))
      return ReaderFail(reader, "cannot be read twice (%s), so give -relcp_bodies_frame, from 0", strerror(errno));
    reader->line = 0;
  }
  for (PetscInt64 passed = 0; passed < (wanted < 0 ? frames + wanted : wanted); passed++)
    if (!pass(reader)) return !reader->error[0] && ReaderChooseFrame(reader, passed) >= 0;
  reader->held = ReaderNextLine(reader);
  return reader->held || (!reader->error[0] && ReaderChooseFrame(reader, wanted) >= 0);
}

const char *ParticlesRename(const Reader *reader, const char *name, char renamed[MAX_NAME])
{
  const size_t length = strlen(name);

  for (const char *entry = reader->settings.columns; entry && *entry; entry += *entry == ',') {
    const size_t size = strcspn(entry, ",");

    if (size > length + 1 && !strncmp(entry, name, length) && entry[length] == '=') {
      snprintf(renamed, MAX_NAME, "%.*s", (int)(size - length - 1), entry + length + 1);
      return renamed;
    }
    entry += size;
  }
  return name;
}

bool ParticlesAddColumn(Reader *reader, const char *name, int role)
{
  Particles *p = reader->state;

  if (reader->column_count == MAX_COLUMNS) return ReaderFail(reader, "there are more than %d columns", MAX_COLUMNS);
  /* Of two that say the same, like x and xu, the second is only kept. */
  if (role != UNNAMED && role < ROLES && p->names[role][0]) role = role == ROLE_SPECIES ? UNNAMED : ROLES;
  if (role == ROLES) role += ReaderAddUserField(reader, name);
  else if (role != UNNAMED) snprintf(p->names[role], MAX_NAME, "%s", name);
  else ReaderNote(reader, "passing over the column '%.60s'", name);
  reader->column_role[reader->column_count++] = role;
  return !reader->error[0];
}

void ParticleAxes(const ReLCPBody *body, double axes[3])
{
  const double *s = body->size;

  Copy(s, axes);
  if (body->shape == RELCP_SPHERE) axes[1] = axes[2] = s[0];
  if (body->shape == RELCP_SPHEROCYLINDER) axes[1] = s[0], axes[2] = s[1] - 2 * s[0];
  if (body->shape == RELCP_TORUS) axes[0] = axes[1] = s[0] + s[1], axes[2] = s[0];
}

int ParticleFormatMotion(char *text, const Record *record)
{
  const ReLCPBody *body = &record->body;
  int              used = FormatReals(text, ' ', 3, body->velocity);

  used += FormatReals(text + used, ' ', 3, body->angular_velocity);
  used += FormatReals(text + used, ' ', 3, body->force);
  used += FormatReals(text + used, ' ', 1, &body->mass);
  return used + snprintf(text + used, (size_t)7 * LONGEST_CELL, " %lld %d %lld %lld %d %d %d", (long long)body->id,
                         body->fixed ? 1 : 0, (long long)body->material, (long long)record->parent, record->image[0],
                         record->image[1], record->image[2]);
}

const char *ParticleColumnName(const char *field, char name[MAX_NAME])
{
  snprintf(name, MAX_NAME, "%s", field);
  for (char *c = name; (c = strpbrk(c, " \t:#\"="));) *c = '_';
  return name;
}

void ParticleSetSpin(ReLCPBody *body, const double momentum[3])
{
  Solid  solid = SolidMake(body->shape, body->size, body->shape_parameters);
  double moments[3], inverse[6];

  memcpy(solid.q, body->orientation, sizeof(solid.q));
  QuatNormalize(solid.q);
  SolidInertia(&solid, body->mass, moments);
  QuatTensor(solid.q, (double[3]){1 / moments[0], 1 / moments[1], 1 / moments[2]}, inverse);
  SymApply(inverse, momentum, body->angular_velocity);
}

/* A species is the name of a shape, a number, or another word. The last two stand for materials. */
static bool ReadSpecies(Reader *reader, const char *text, int *shape, PetscInt *material)
{
  Particles *p = reader->state;

  if (*shape < 0) *shape = ShapeFind(text);
  if (ShapeFind(text) >= 0 || p->names[ROLE_MATERIAL][0]) return true;
  if (!text[strspn(text, "0123456789")]) return ReaderMaterial(reader, text, material);
  for (*material = 0; *material < p->species_count; ++*material)
    if (!strcmp(text, p->species[*material])) return true;
  if (p->species_count == MAX_SPECIES || strlen(text) >= SHAPE_NAME_SIZE)
    return ReaderFail(reader, "%s: '%.60s' is beyond %d names of up to %d letters", p->names[ROLE_SPECIES], text,
                      MAX_SPECIES, SHAPE_NAME_SIZE - 1);
  snprintf(p->species[p->species_count++], SHAPE_NAME_SIZE, "%s", text);
  ReaderNote(reader, "the species %s is the material %d", text, (int)*material);
  return true;
}

static bool ReadSizes(Reader *reader, int shape, const double values[ROLES], ReLCPBody *body)
{
  const Particles *p = reader->state;
  const double     given = values[ROLE_RADIUS] != 0 ? values[ROLE_RADIUS] : values[ROLE_DIAMETER] / 2;
  const bool squared = values[ROLE_ROUNDNESS] > 0 && values[ROLE_ROUNDNESS + 1] > 0 && !p->names[ROLE_PARAMETERS][0];
  double     axes[3];
  char       why[WHY_SIZE];

  Scale(p->semi_per_axis, values + ROLE_AXES, axes);
  if (shape < 0)
    shape = Norm(axes) == 0                                           ? RELCP_SPHERE
            : reader->settings.style == STYLE_CAPSULE || axes[1] == 0 ? RELCP_SPHEROCYLINDER
            : squared                                                 ? RELCP_SUPERELLIPSOID
                                                                      : RELCP_ELLIPSOID;
  body->shape = (ReLCPShape)shape;
  Copy(axes, body->size);
  if (shape == RELCP_SPHERE)
    Copy((double[3]){given != 0 ? given : axes[0] != 0 ? axes[0] : reader->settings.radius}, body->size);
  if (shape == RELCP_SPHEROCYLINDER) Copy((double[3]){axes[0], axes[2] + 2 * axes[0]}, body->size);
  if (shape == RELCP_TORUS) Copy((double[3]){axes[2], axes[0] - axes[2]}, body->size);
  for (int k = 0; k < 2; k++)
    body->shape_parameters[k] = squared ? 2 / values[ROLE_ROUNDNESS + k] : values[ROLE_PARAMETERS + k];
  if (shape == RELCP_SPHERE && body->size[0] == 0)
    return ReaderFail(reader, "the body has no size; give -relcp_bodies_radius");
  return ShapeCheck(body->shape, body->size, body->shape_parameters, why) || ReaderFail(reader, "%s", why);
}

static bool ReadWholes(Reader *reader, const char *const text[ROLES], Record *record, int *shape)
{
  const Particles *p = reader->state;
  PetscInt64       wholes[ROLE_POSITION] = {[ROLE_ID] = reader->bodies, [ROLE_SHAPE] = -1, [ROLE_PARENT] = -1};

  for (int role = 0; role < ROLE_POSITION; role++) {
    if (!text[role] || role == ROLE_SPECIES) continue;
    if (!ReaderInteger(reader, p->names[role], text[role], &wholes[role])) return false;
    if (role != ROLE_ID && role != ROLE_PARENT && (wholes[role] > INT_MAX || wholes[role] < INT_MIN))
      return ReaderFail(reader, "%s: %.60s does not fit in 32 bits", p->names[role], text[role]);
  }
  record->body = (ReLCPBody){.id = wholes[ROLE_ID], .material = (PetscInt)wholes[ROLE_MATERIAL]};
  record->parent = wholes[ROLE_PARENT];
  for (int k = 0; k < 3; k++) record->image[k] = (int)wholes[ROLE_IMAGE + k];
  *shape = (int)wholes[ROLE_SHAPE];
  return ReaderFlag(reader, p->names[ROLE_FIXED], text[ROLE_FIXED], &record->body.fixed) &&
         (!text[ROLE_SPECIES] || ReadSpecies(reader, text[ROLE_SPECIES], shape, &record->body.material));
}

static bool ReadReals(Reader *reader, const char *const text[ROLES], int shape, ReLCPBody *body)
{
  const Particles *p = reader->state;
  const FileBox   *box = &reader->box;
  double           values[ROLES] = {0};

  for (int role = ROLE_POSITION; role < ROLES; role++)
    if (text[role] && !ReaderReal(reader, p->names[role], text[role], &values[role])) return false;
  if (!ReadSizes(reader, shape, values, body)) return false;
  Copy(values + ROLE_POSITION, body->position);
  for (size_t k = 0; k < 3; k++)
    if (!text[ROLE_POSITION + k] && text[ROLE_SCALED + k])
      body->position[k] = box->bounds[2 * k] + values[ROLE_SCALED + k] * (box->bounds[2 * k + 1] - box->bounds[2 * k]) +
                          (k == 0 ? box->shift * values[ROLE_SCALED + 1] : 0);
  /* A point particle of LAMMPS has a quaternion of zeros. */
  memcpy(body->orientation, values + ROLE_ORIENTATION, sizeof(body->orientation));
  if (body->orientation[0] == 0 && Norm(body->orientation + 1) == 0) body->orientation[0] = 1;
  Copy(values + ROLE_VELOCITY, body->velocity);
  Copy(values + ROLE_SPIN, body->angular_velocity);
  Copy(values + ROLE_FORCE, body->force);
  body->mass = values[ROLE_MASS];
  if (body->mass < 0 || (body->mass == 0 && text[ROLE_ANGULAR_MOMENTUM]))
    return ReaderFail(reader, "mass: %.7g is not positive", body->mass);
  if (text[ROLE_ANGULAR_MOMENTUM] && !text[ROLE_SPIN]) ParticleSetSpin(body, values + ROLE_ANGULAR_MOMENTUM);
  return true;
}

static bool ParticlesNext(Reader *reader, Record *record)
{
  Particles  *p = reader->state;
  const char *text[ROLES] = {0};
  char       *words[MAX_COLUMNS];
  int         shape = -1;

  if (p->left == 0) return false;
  if (!ReaderNextLine(reader))
    return !reader->error[0] && ReaderFail(reader, "the file ends %lld rows short of its count", (long long)p->left);
  const int count = ReaderWords(reader, words);

  p->left--;
  if (count != reader->column_count)
    return count >= 0 &&
           ReaderFail(reader, "the row has %d columns, but the frame has %d", count, reader->column_count);
  for (int c = 0; c < count; c++) {
    const int role = reader->column_role[c];

    if (role >= ROLES &&
        !ReaderUserValue(reader, reader->user_names[role - ROLES], words[c], &record->user[role - ROLES]))
      return false;
    if (role != UNNAMED && role < ROLES) text[role] = words[c];
  }
  return ReadWholes(reader, text, record, &shape) && ReadReals(reader, text, shape, &record->body);
}

bool ParticlesBegin(Reader *reader, PetscInt64 rows, double semi_per_axis)
{
  static const struct {
    int first, count;
  } groups[] = {{ROLE_ORIENTATION, 4}, {ROLE_AXES, 3}, {ROLE_ANGULAR_MOMENTUM, 3}};
  Particles *p = reader->state;

  p->left = rows, p->semi_per_axis = semi_per_axis;
  reader->next = ParticlesNext;
  for (int k = 0; k < 2; k++)
    if (!p->names[ROLE_POSITION + k][0] && !p->names[ROLE_SCALED + k][0])
      return ReaderFail(reader, "no column has the positions along %c", "xy"[k]);
  for (size_t g = 0; g < PETSC_STATIC_ARRAY_LENGTH(groups); g++)
    for (int k = 0; k < groups[g].count; k++)
      if (p->names[groups[g].first + k][0] && !p->names[groups[g].first + (k + 1) % groups[g].count][0])
        return ReaderFail(reader, "%s: the column needs the %d others that go with it", p->names[groups[g].first + k],
                          groups[g].count - 1);
  if (p->names[ROLE_AXES][0] && !p->names[ROLE_ORIENTATION][0])
    ReaderNote(reader, "no column has the orientations, so no body is turned");
  return true;
}
