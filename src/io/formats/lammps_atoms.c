/* Reads the lines of a LAMMPS data file's sections. */
#include "io/formats/lammps_data.h"
#include <ctype.h>

static const double max_image_flag = 1e9; /* fits in an int */

static int CompareTypes(const void *left, const void *right)
{
  const TypeEntry *a = left, *b = right;

  return (a->type > b->type) - (a->type < b->type);
}

static int CompareTexts(const void *left, const void *right)
{
  return strcmp(((const TypeEntry *)left)->text, ((const TypeEntry *)right)->text);
}

void AtomSortTypes(LammpsData *data)
{
  TypeList *list = data->section == MASSES ? &data->masses : data->section == LABELS ? &data->labels : NULL;

  if (list && list->count)
    qsort(list->items, (size_t)list->count, sizeof(TypeEntry), data->section == MASSES ? CompareTypes : CompareTexts);
}

static const TypeEntry *Find(const TypeList *list, const TypeEntry *key, int (*compare)(const void *, const void *))
{
  return list->count ? bsearch(key, list->items, (size_t)list->count, sizeof(TypeEntry), compare) : NULL;
}

/* A number, or a label. */
static bool ReadType(Reader *reader, const char *text, PetscInt *type)
{
  const LammpsData *data = reader->state;
  TypeEntry         key = {0};

  if (isdigit((unsigned char)text[*text == '-' || *text == '+'])) return ReaderMaterial(reader, text, type);
  snprintf(key.text, sizeof(key.text), "%s", text);
  const TypeEntry *label = data->section == LABELS ? NULL : Find(&data->labels, &key, CompareTexts);

  if (!label) return ReaderFail(reader, "type: '%.60s' is neither a number nor among the Atom Type Labels above", text);
  *type = label->type;
  return true;
}

/* A mass stays text until an atom needs it, since styles with a density ignore these. */
bool AtomReadTypeEntry(Reader *reader, int count, char *const words[])
{
  LammpsData *data = reader->state;
  TypeList   *list = data->section == MASSES ? &data->masses : &data->labels;
  TypeEntry   entry = {0};

  if (count < 2) return ReaderFail(reader, "the line is not 'type %s'", data->section == MASSES ? "mass" : "label");
  if (strlen(words[1]) >= sizeof(entry.text))
    return ReaderFail(reader, "'%.30s...' is longer than %d characters", words[1], (int)sizeof(entry.text) - 1);
  if (!ReadType(reader, words[0], &entry.type)) return false;
  snprintf(entry.text, sizeof(entry.text), "%s", words[1]);
  ListPush(list, &entry);
  return !list->untyped.failed || ReaderFail(reader, "out of memory");
}

/* Without any Masses the mass stays 0, and follows from the run's density. */
static bool TakeMassOfType(Reader *reader, ReLCPBody *body)
{
  const TypeList  *masses = &((const LammpsData *)reader->state)->masses;
  const TypeEntry *entry = Find(masses, &(TypeEntry){.type = body->material}, CompareTypes);

  if (!entry) return !masses->count || ReaderFail(reader, "type: the Masses lack %lld", (long long)body->material);
  return ReaderReal(reader, "the mass of its type", entry->text, &body->mass) &&
         (body->mass > 0 || ReaderFail(reader, "the mass of its type: %s is not positive", entry->text));
}

static bool ReadColumns(Reader *reader, const AtomColumns *columns, char *const words[], double values[ATOM_VALUES],
                        ReLCPBody *body)
{
  for (int c = 1; c < columns->count; c++) {
    const AtomValue value = columns->values[c];

    if (value == ATOM_TYPE ? !ReadType(reader, words[c], &body->material)
                           : !ReaderReal(reader, atom_value_names[value], words[c], &values[value]))
      return false;
    if (value == ATOM_DENSITY && !(values[value] > 0))
      return ReaderFail(reader, "density: %.60s is not positive", words[c]);
    if (value == ATOM_IS_ELLIPSOID && values[value] != 0 && values[value] != 1)
      return ReaderFail(reader, "ellipsoidflag: %.60s is neither 0 nor 1", words[c]);
  }
  return true;
}

static bool ReadImageFlags(Reader *reader, char *const words[3], int image[3])
{
  static const char *const names[] = {"ix", "iy", "iz"};
  double                   flag;

  for (int k = 0; k < 3; k++) {
    if (!ReaderReal(reader, names[k], words[k], &flag)) return false;
    if (flag != rint(flag) || fabs(flag) > max_image_flag)
      return ReaderFail(reader, "%s: %.60s is not an image flag", names[k], words[k]);
    image[k] = (int)flag;
  }
  return true;
}

static bool CheckShape(Reader *reader, const ReLCPBody *body)
{
  char why[WHY_SIZE];

  return ShapeCheck(body->shape, body->size, body->shape_parameters, why) || ReaderFail(reader, "%s", why);
}

/* In both programs the first blockiness is the exponent along z, and the second that across it. Ours are the other way
   round. */
static void SetBlockiness(ReLCPBody *body, const double blockiness[2])
{
  const bool round = blockiness[0] == 2 && blockiness[1] == 2;

  body->shape = round ? RELCP_ELLIPSOID : RELCP_SUPERELLIPSOID;
  for (int k = 0; k < 2 && !round; k++) body->shape_parameters[k] = blockiness[1 - k];
}

/* For a point particle the density is the mass. An ellipsoid's `mass` holds its density until its shape is merged in.
 */
static bool SetShapeAndMass(Reader *reader, const AtomColumns *columns, const double values[ATOM_VALUES],
                            Record *record)
{
  ReLCPBody *body = &record->body;
  const bool sized = columns->has[ATOM_SEMI_AXES] || values[ATOM_DIAMETER] != 0;

  record->part = values[ATOM_IS_ELLIPSOID] != 0 ? PART_WITHOUT_SHAPE : PART_WITH_SHAPE;
  body->mass = values[ATOM_DENSITY];
  if (!sized && record->part == PART_WITHOUT_SHAPE) return true;
  if (!sized && reader->settings.radius == 0)
    return ReaderFail(reader, "the atom is a point; give -relcp_bodies_radius");
  body->size[0] = sized ? values[ATOM_DIAMETER] / 2 : reader->settings.radius;
  if (columns->has[ATOM_SEMI_AXES])
    Copy(values + ATOM_SEMI_AXES, body->size), SetBlockiness(body, values + ATOM_BLOCKINESS);
  if (!CheckShape(reader, body)) return false;
  /* An ellipsoid of a hybrid style may have a diameter too. LAMMPS then multiplies its density by both volumes. */
  if (sized) AtomScaleMass(body);
  return columns->has[ATOM_DENSITY] || TakeMassOfType(reader, body);
}

bool AtomRead(Reader *reader, int count, char *const words[], Record *record)
{
  const AtomStyle   *style = &((const LammpsData *)reader->state)->style;
  const AtomColumns *columns = &style->atoms;
  double             values[ATOM_VALUES] = {0};
  int                field = 0;

  if (!AtomStyleCheckCount(reader, style, count) || !ReadColumns(reader, columns, words, values, &record->body))
    return false;
  if (count > columns->count && !ReadImageFlags(reader, words + columns->count, record->image)) return false;
  Copy(values + ATOM_POSITION, record->body.position);
  if (Normalize(values + ATOM_DIPOLE) > 0) QuatAlong(values + ATOM_DIPOLE, record->body.orientation);
  for (AtomValue value = ATOM_MOLECULE; value <= ATOM_CHARGE; value++)
    if (columns->has[value]) record->user[field++] = values[value];
  return SetShapeAndMass(reader, columns, values, record);
}

bool AtomReadEllipsoid(Reader *reader, int count, char *const words[], Record *record)
{
  enum { DIAMETERS, QUATERNION = 3, BLOCKINESS = QUATERNION + 4, VALUES = BLOCKINESS + 2 };
  static const char *const names[VALUES] = {"shapex", "shapey", "shapez", "quatw", "quati",
                                            "quatj",  "quatk",  "block1", "block2"};
  double                   values[VALUES] = {[BLOCKINESS] = 2, 2};
  ReLCPBody               *body = &record->body;

  if (count != 1 + BLOCKINESS && count != 1 + VALUES)
    return ReaderFail(reader, "the line is not 'id shapex shapey shapez quatw quati quatj quatk', with or without "
                              "'block1 block2'");
  for (int k = 0; k < count - 1; k++)
    if (!ReaderReal(reader, names[k], words[k + 1], &values[k])) return false;
  if (values[QUATERNION] == 0 && Norm(values + QUATERNION + 1) == 0)
    return ReaderFail(reader, "quatw: 0 0 0 0 is not an orientation");
  memcpy(body->orientation, values + QUATERNION, sizeof(body->orientation));
  Scale(0.5, values + DIAMETERS, body->size);
  SetBlockiness(body, values + BLOCKINESS);
  record->part = PART_SHAPE;
  return CheckShape(reader, body);
}

bool AtomReadVelocity(Reader *reader, int count, char *const words[], Record *record)
{
  const AtomColumns *columns = &((const LammpsData *)reader->state)->style.velocities;
  double             values[ATOM_VALUES] = {0};

  if (count != columns->count) return ReaderFail(reader, "the line is not '%s'", columns->legend);
  if (!ReadColumns(reader, columns, words, values, &record->body)) return false;
  record->part = PART_VELOCITY;
  Copy(values + ATOM_VELOCITY, record->body.velocity);
  Copy(values + ATOM_SPIN, record->body.angular_velocity);
  Copy(values + ATOM_MOMENTUM, record->body.force);
  return true;
}
