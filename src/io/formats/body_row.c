/* Makes a body from a row whose columns have their roles. */
#include "io/formats/body_row.h"

/* A velocity and a momentum agree within this share. It allows for the six digits that programs write by default. */
static const double momentum_rounding = 1e-4;

/* ASE writes eight decimals, whatever the size of a number. */
static const double decimal_rounding = 1e-8;

bool RowRefuseColumn(Reader *reader, const Row *row, int role, const char *why)
{
  const FileColumn *column = ColumnOfAny(row->file, role, QuantityOf(role).count);
  char              entry[MESSAGE_SIZE / 8], option[MESSAGE_SIZE / 4];

  if (!column || column->meaning.claim == CLAIM_MAPPED) return ReaderFail(reader, "%s: %s", RowName(row, role), why);
  return ReaderFail(reader, "%.*s: %s; %s passes over it", column->width > 1 ? column->stem : MAX_NAME, column->name,
                    why, MappingWith(reader, MappingEntry(row->file, column, "skip", entry), option));
}

/* A species is the name of a shape, a number, or another word. The last two stand for materials. */
static bool ReadSpecies(Reader *reader, const Row *row, int *shape, PetscInt *material)
{
  Columns    *file = reader->state;
  const char *text = row->text[ROLE_SPECIES];
  int         named = ShapeFind(text);

  /* Without sizes along three axes, "box" and "cylinder" are words like any other. */
  if ((named == RELCP_BOX || named == RELCP_CYLINDER) && !ColumnOf(file, ROLE_AXES)) named = -1;
  if (*shape < 0) *shape = named;
  if (named >= 0 || ColumnOf(file, ROLE_MATERIAL)) return true;
  if (!text[strspn(text, "0123456789")]) return ReaderMaterial(reader, text, material);
  for (*material = 0; *material < file->species_count; ++*material)
    if (!strcmp(text, file->species[*material])) return true;
  if (file->species_count == MAX_SPECIES || strlen(text) >= SHAPE_NAME_SIZE)
    return ReaderFail(reader, "%s: '%.60s' is beyond %d names of up to %d letters", RowName(row, ROLE_SPECIES), text,
                      MAX_SPECIES, SHAPE_NAME_SIZE - 1);
  snprintf(file->species[file->species_count++], SHAPE_NAME_SIZE, "%s", text);
  ReaderNote(reader, "the species %s is the material %d", text, (int)*material);
  return true;
}

static bool ReadInt(Reader *reader, const Row *row, int role, int *value)
{
  PetscInt64 number = *value;

  if (row->text[role] && !ReaderInteger(reader, RowName(row, role), row->text[role], &number)) return false;
  *value = (int)number;
  return (number >= INT_MIN && number <= INT_MAX) ||
         ReaderFail(reader, "%s: %.60s does not fit in 32 bits", RowName(row, role), row->text[role]);
}

/* ASE's mask is true where an atom may move. */
static bool ReadFixed(Reader *reader, const Row *row, PetscBool *fixed)
{
  PetscBool mobile[3] = {PETSC_TRUE};

  for (int k = 0; k < 3; k++) {
    mobile[k] = mobile[0];
    if (!ReaderFlag(reader, RowName(row, ROLE_MOBILE + k), row->text[ROLE_MOBILE + k], &mobile[k])) return false;
  }
  if (mobile[1] != mobile[0] || (mobile[2] != mobile[0] && !reader->settings.planar))
    return RowRefuseColumn(reader, row, ROLE_MOBILE,
                           "a body cannot be fixed along some axes alone, except along z by -relcp_planar");
  if (!ReaderFlag(reader, RowName(row, ROLE_FIXED), row->text[ROLE_FIXED], fixed)) return false;
  if (!mobile[0]) *fixed = PETSC_TRUE;
  return true;
}

static bool ReadLabels(Reader *reader, const Row *row, Record *record, int *shape)
{
  const char *const *text = row->text;
  ReLCPBody         *body = &record->body;

  if (text[ROLE_ID] && !ReaderInteger(reader, RowName(row, ROLE_ID), text[ROLE_ID], &body->id)) return false;
  if (text[ROLE_PARENT] && !ReaderInteger(reader, RowName(row, ROLE_PARENT), text[ROLE_PARENT], &record->parent))
    return false;
  for (int k = 0; k < 3; k++)
    if (!ReadInt(reader, row, ROLE_IMAGE + k, &record->image[k])) return false;
  if (text[ROLE_SHAPE] && (*shape = ShapeFind(text[ROLE_SHAPE])) < 0)
    return ReaderFail(reader,
                      "%s: '%.60s' is not sphere, spherocylinder, capsule, ellipsoid, torus, superellipsoid, box, "
                      "cylinder, a shape of -relcp_shapes or a registered shape",
                      RowName(row, ROLE_SHAPE), text[ROLE_SHAPE]);
  return ReadInt(reader, row, ROLE_SHAPE_NUMBER, shape) && ReadFixed(reader, row, &body->fixed) &&
         ReaderMaterial(reader, text[ROLE_MATERIAL], &body->material) &&
         (!text[ROLE_SPECIES] || ReadSpecies(reader, row, shape, &body->material));
}

/* A coordinate from the column of the role `first`, or else from its scaled form. Returns false if there is neither. */
static bool Coordinate(const Row *row, const FileBox *box, int first, size_t k, double *value)
{
  const double *scaled = row->values + first + (ROLE_SCALED - ROLE_POSITION);

  *value = row->values[first + k];
  if (row->text[first + k]) return true;
  if (!row->text[first + (ROLE_SCALED - ROLE_POSITION) + k]) return false;
  *value = box->bounds[2 * k] + scaled[k] * (box->bounds[2 * k + 1] - box->bounds[2 * k]) +
           (k == 0 ? box->shift * scaled[1] : 0);
  return true;
}

/* An unwrapped position includes its image flag, which the set-up finds again when it wraps the body into the box. */
static bool ReadPosition(Reader *reader, const Row *row, Record *record)
{
  const FileBox *box = &reader->box;
  const int     *column = row->file->column_of;

  for (size_t k = 3; k-- > 0;) {
    double       wrapped, unwrapped;
    const bool   has_wrapped = Coordinate(row, box, ROLE_POSITION, k, &wrapped);
    const bool   has_unwrapped = Coordinate(row, box, ROLE_UNWRAPPED, k, &unwrapped);
    const bool   comes_first = row->text[ROLE_UNWRAPPED + k] && column[ROLE_UNWRAPPED + k] < column[ROLE_POSITION + k];
    const double period = box->bounds[2 * k + 1] - box->bounds[2 * k];

    record->body.position[k] = wrapped;
    if (!has_unwrapped) continue;
    if (!has_wrapped || comes_first) record->body.position[k] = unwrapped, record->image[k] = 0;
    else if (!row->text[ROLE_IMAGE + k] && period > 0) {
      const double image = rint((unwrapped - wrapped - (k == 0 ? record->image[1] * box->shift : 0)) / period);

      if (!(fabs(image) <= INT_MAX))
        return ReaderFail(reader, "%cu: %.7g is too many periods from the box", "xyz"[k], unwrapped);
      record->image[k] = (int)image;
    }
  }
  return true;
}

static bool ReadOrientation(Reader *reader, const Row *row, double q[4])
{
  double direction[3];

  memcpy(q, row->values + ROLE_ORIENTATION, 4 * sizeof(double));
  if (!row->text[ROLE_ORIENTATION]) q[0] = 1;
  Copy(row->values + ROLE_DIRECTION, direction);
  if (!RowHasAny(row, ROLE_ORIENTATION, 4) && Normalize(direction) > 0) QuatAlong(direction, q);
  if (q[0] != 0 || q[1] != 0 || q[2] != 0 || q[3] != 0) return true;
  /* That is what LAMMPS writes for a point particle. */
  q[0] = 1;
  return !RowHasTableColumn(row, ROLE_ORIENTATION) || ReaderFail(reader, "qw,qx,qy,qz: 0,0,0,0 is not an orientation");
}

static double VolumeOf(const ReLCPBody *body)
{
  const Solid solid = SolidMake(body->shape, body->size, body->shape_parameters);

  return SolidVolume(&solid);
}

void ParticleSetSpin(ReLCPBody *body, const double momentum[3])
{
  Solid  solid = SolidMake(body->shape, body->size, body->shape_parameters);
  double moments[3], principal[4], inverse[6];

  memcpy(solid.q, body->orientation, sizeof(solid.q));
  QuatNormalize(solid.q);
  SolidInertia(&solid, body->mass, moments);
  SolidPrincipalFrame(&solid, principal);
  QuatTensor(principal, (double[3]){1 / moments[0], 1 / moments[1], 1 / moments[2]}, inverse);
  SymApply(inverse, momentum, body->angular_velocity);
}

static bool ReadVelocity(Reader *reader, const Row *row, ReLCPBody *body)
{
  const double *momentum = row->values + ROLE_MOMENTUM;
  double        difference[3];

  Copy(row->values + ROLE_VELOCITY, body->velocity);
  if (!RowHasAny(row, ROLE_MOMENTUM, 3)) return true;
  if (RowHasAny(row, ROLE_VELOCITY, 3)) {
    AddScaled(momentum, -body->mass, body->velocity, difference);
    return body->mass == 0 ||
           Norm(difference) <=
               momentum_rounding * Norm(momentum) + decimal_rounding * (1 + body->mass + Norm(body->velocity)) ||
           RowRefuseColumn(reader, row, ROLE_MOMENTUM, "it is not the mass times the velocity that the row also has");
  }
  for (int k = 0; k < 3 && body->mass > 0; k++) body->velocity[k] = momentum[k] / body->mass;
  return body->mass > 0 || Norm(momentum) == 0 ||
         RowRefuseColumn(reader, row, ROLE_MOMENTUM,
                         "it needs the masses, which ASE writes only after atoms.set_masses(atoms.get_masses())");
}

static bool ReadMotion(Reader *reader, const Row *row, ReLCPBody *body)
{
  const int mass = row->text[ROLE_MASS] ? ROLE_MASS : ROLE_DENSITY;

  /* Outside tables, 0 stands for the default. */
  if (row->values[mass] < 0 || (row->values[mass] == 0 && row->text[mass] && row->file->context & IN_TABLE))
    return ReaderFail(reader, "%s: %.60s is not positive", RowName(row, mass), row->text[mass]);
  body->mass = row->values[mass] * (row->text[ROLE_DENSITY] && mass == ROLE_DENSITY ? VolumeOf(body) : 1);
  Copy(row->values + ROLE_FORCE, body->force);
  Copy(row->values + ROLE_SPIN, body->angular_velocity);
  if (RowHasAny(row, ROLE_ANGULAR_MOMENTUM, 3) && !RowHasAny(row, ROLE_SPIN, 3)) {
    ReLCPBody weighed = *body;

    if (weighed.mass == 0) weighed.mass = reader->settings.density * VolumeOf(body);
    ParticleSetSpin(&weighed, row->values + ROLE_ANGULAR_MOMENTUM);
    Copy(weighed.angular_velocity, body->angular_velocity);
  }
  return ReadVelocity(reader, row, body);
}

bool ColumnsReadRow(Reader *reader, char *const cells[], Record *record)
{
  Columns *file = reader->state;
  Row      row = {.file = file};
  int      shape = -1;

  for (int c = 0; c < file->count; c++) {
    FileColumn *column = &file->columns[c];
    const int   role = column->meaning.role;

    if (column->field >= 0 && !ColumnReadField(reader, column, cells[c], &record->user[column->field])) return false;
    if (role == ROLE_NONE || !*cells[c]) continue;
    row.text[role] = cells[c];
    if (role >= ROLE_POSITION && !ReaderReal(reader, RowName(&row, role), cells[c], &row.values[role])) return false;
    if (column->meaning.flags & HALVED) row.values[role] /= 2;
  }
  record->body = (ReLCPBody){.id = reader->bodies};
  record->parent = -1;
  return ReadLabels(reader, &row, record, &shape) && RowReadSize(reader, &row, shape, &record->body) &&
         ReadPosition(reader, &row, record) && ReadOrientation(reader, &row, record->body.orientation) &&
         ReadMotion(reader, &row, &record->body);
}
