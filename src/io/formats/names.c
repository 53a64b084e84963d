/* The names that ReLCP, LAMMPS, LIGGGHTS, ASE, OVITO and ParaView give to the columns that describe a body. */
#include "io/formats/roles.h"
#include <ctype.h>
#include <strings.h>

/* A name is native where the format defines it, and foreign where another program's habit brings it in. Elsewhere only
   a mapping gives it its meaning. The first row that fits counts. */
typedef struct {
  const char *names; /* with spaces between them */
  int         role;
  unsigned    native, foreign, flags;
  int         width; /* of a vector */
} Name;

/* The names in a row have consecutive roles. */
static const Name scalars[] = {
    {"id", ROLE_ID, .native = IN_ANY},
    {"type", ROLE_SPECIES, .native = IN_XYZ | IN_DUMP},
    {"species", ROLE_SPECIES, .native = IN_XYZ},
    {"shape", ROLE_SHAPE_NUMBER, .native = OF_TRAJECTORY, .flags = NO_TARGET},
    {"shape", ROLE_SHAPE, .native = IN_TABLE},
    {"material parent", ROLE_MATERIAL, .native = IN_TABLE | IN_XYZ},
    {"fixed", ROLE_FIXED, .native = IN_TABLE | IN_XYZ, .foreign = IN_DUMP},
    {"x y z", ROLE_POSITION, .native = IN_TABLE | IN_DUMP},
    {"qw qx qy qz", ROLE_ORIENTATION, .native = IN_TABLE},
    {"radius", ROLE_RADIUS, .native = IN_ANY},
    {"length a b c major_radius", ROLE_LENGTH, .native = IN_TABLE},
    {"shape_1 shape_2", ROLE_PARAMETERS, .native = IN_TABLE},
    {"vx vy vz", ROLE_VELOCITY, .native = IN_TABLE | IN_DUMP, .foreign = IN_XYZ},
    {"wx wy wz", ROLE_SPIN, .native = IN_TABLE},
    {"fx fy fz", ROLE_FORCE, .native = IN_TABLE},
    {"mass", ROLE_MASS, .native = IN_ANY},

    /* LAMMPS gives custom properties the prefixes i_ and d_, and so do our dumps. */
    {"i_shape i_material i_parent i_fixed", ROLE_SHAPE_NUMBER, .native = IN_DUMP},
    {"d_fx d_fy d_fz", ROLE_FORCE, .native = IN_DUMP},
    {"d_shape_1 d_shape_2", ROLE_PARAMETERS, .native = IN_DUMP},

    /* LAMMPS. Its fx is the total force at one instant, and not one that is applied. */
    {"fx fy fz", ROLE_NONE, .native = IN_DUMP},
    {"xu yu zu xs ys zs xsu ysu zsu", ROLE_UNWRAPPED, .native = IN_DUMP, .foreign = IN_TABLE},
    {"ix iy iz", ROLE_IMAGE, .native = IN_DUMP, .foreign = IN_XYZ},
    {"quatw quati quatj quatk", ROLE_ORIENTATION, .native = IN_DUMP, .foreign = IN_ANY},
    {"mux muy muz", ROLE_DIRECTION, .foreign = IN_DUMP | IN_XYZ, .flags = ALSO_FIELD},
    {"diameter", ROLE_DIAMETER, .native = IN_DUMP, .foreign = IN_ANY},
    {"block1 block2", ROLE_BLOCKINESS, .foreign = IN_DUMP | WITH_AXES},
    {"omegax omegay omegaz", ROLE_SPIN, .native = IN_DUMP, .foreign = IN_ANY},
    {"angmomx angmomy angmomz", ROLE_ANGULAR_MOMENTUM, .native = IN_DUMP, .foreign = IN_ANY},
    {"end1x end1y end1z", ROLE_ORIENTATION, .foreign = IN_ANY, .flags = UNSUPPORTED | NO_TARGET},
    {"end2x end2y end2z", ROLE_ORIENTATION, .foreign = IN_ANY, .flags = UNSUPPORTED | NO_TARGET},
    {"corner1x corner1y corner1z", ROLE_ORIENTATION, .foreign = IN_ANY, .flags = UNSUPPORTED | NO_TARGET},
    {"corner2x corner2y corner2z", ROLE_ORIENTATION, .foreign = IN_ANY, .flags = UNSUPPORTED | NO_TARGET},
    {"corner3x corner3y corner3z", ROLE_ORIENTATION, .foreign = IN_ANY, .flags = UNSUPPORTED | NO_TARGET},

    /* The same three names are semi-axes in LIGGGHTS and diameters in LAMMPS. */
    {"shapex shapey shapez", ROLE_AXES, .foreign = BY_LIGGGHTS, .flags = NO_TARGET},
    {"shapex shapey shapez", ROLE_AXES, .foreign = BY_LAMMPS, .flags = HALVED},
    {"shapex shapey shapez", ROLE_AXES, .foreign = IN_ANY, .flags = ASK_SIZE | NO_TARGET},

    /* LIGGGHTS */
    {"quat1 quat2 quat3 quat4", ROLE_ORIENTATION, .foreign = IN_ANY},
    {"blockiness1 blockiness2", ROLE_BLOCKINESS, .foreign = IN_ANY},
    {"roundness1 roundness2", ROLE_BLOCKINESS, .foreign = IN_DUMP | BY_LIGGGHTS},
    {"density", ROLE_DENSITY, .foreign = IN_DUMP, .flags = ALSO_FIELD},

    /* ASE */
    {"masses", ROLE_MASS, .native = IN_XYZ, .foreign = IN_TABLE},
    {"move_mask", ROLE_MOBILE, .foreign = IN_ANY},
    {"radii", ROLE_RADIUS, .foreign = IN_ANY},
    {"diameters", ROLE_DIAMETER, .foreign = IN_ANY},
    {0}};

/* The names in a row are synonyms. Case and punctuation do not count, since OVITO has several spellings. */
static const Name vectors[] = {
    {"pos", ROLE_POSITION, .native = IN_XYZ, .foreign = IN_ANY, .flags = LETTERS, .width = 3},
    {"position positions points", ROLE_POSITION, .foreign = IN_ANY, .flags = LETTERS, .width = 3},
    {"periodic_image", ROLE_IMAGE, .native = IN_XYZ, .foreign = IN_ANY, .flags = LETTERS, .width = 3},
    {"map_shift", ROLE_IMAGE, .foreign = IN_ANY, .width = 3},
    {"image", ROLE_IMAGE, .foreign = OF_TRAJECTORY, .width = 3},

    {"orientation", ROLE_ORIENTATION, .native = IN_XYZ, .flags = W_LAST, .width = 4},
    {"orientation", ROLE_ORIENTATION, .foreign = OF_TRAJECTORY, .flags = NO_TARGET, .width = 4},
    {"orientation quat quaternion quaternions", ROLE_ORIENTATION, .foreign = IN_ANY,
     .flags = ASK_ORDER | LETTERS | NO_TARGET, .width = 4},
    {"c_q c_quat c_quaternion c_orient c_orientation", ROLE_ORIENTATION, .foreign = IN_ANY,
     .flags = ASK_ORDER | NO_TARGET, .width = 4},
    {"w_first", ROLE_ORIENTATION, .width = 4},
    {"w_last", ROLE_ORIENTATION, .flags = W_LAST, .width = 4},
    {"tensor", ROLE_ORIENTATION, .foreign = BY_LIGGGHTS, .flags = UNSUPPORTED | NO_TARGET, .width = 9},
    {"dipoles dipole_orientation", ROLE_DIRECTION, .foreign = IN_ANY, .flags = ALSO_FIELD | LETTERS, .width = 3},
    {"axis", ROLE_DIRECTION, .width = 3},

    {"aspherical_shape", ROLE_AXES, .native = IN_XYZ, .foreign = IN_ANY, .flags = LETTERS, .width = 3},
    {"semi_axes radii", ROLE_AXES, .foreign = IN_XYZ, .width = 3},
    {"diameters diameter", ROLE_AXES, .foreign = IN_XYZ, .flags = HALVED, .width = 3},
    {"c_diameter", ROLE_AXES, .foreign = IN_ANY, .flags = HALVED, .width = 3},
    {"c_shape", ROLE_AXES, .foreign = IN_ANY, .flags = ASK_SIZE | NO_TARGET, .width = 3},
    {"shape", ROLE_AXES, .foreign = IN_XYZ, .flags = ASK_SIZE | NO_TARGET, .width = 3},
    {"size", ROLE_SIZE, .foreign = OF_TRAJECTORY, .flags = NO_TARGET, .width = 3},
    {"shape_parameters", ROLE_PARAMETERS, .native = IN_XYZ, .foreign = OF_TRAJECTORY, .width = 2},
    {"superquadric_roundness", ROLE_ROUNDNESS, .native = IN_XYZ, .foreign = IN_ANY, .flags = LETTERS, .width = 2},

    {"velo velocity", ROLE_VELOCITY, .native = IN_XYZ, .foreign = IN_ANY, .flags = LETTERS, .width = 3},
    {"vel velocities", ROLE_VELOCITY, .foreign = IN_ANY, .flags = LETTERS, .width = 3},
    {"v", ROLE_VELOCITY, .foreign = BY_PARAVIEW, .flags = NO_TARGET, .width = 3},
    {"momenta", ROLE_MOMENTUM, .foreign = IN_ANY, .flags = LETTERS, .width = 3},
    {"angular_velocity", ROLE_SPIN, .native = IN_XYZ, .foreign = IN_ANY, .flags = LETTERS, .width = 3},
    {"omega", ROLE_SPIN, .foreign = IN_ANY, .flags = LETTERS, .width = 3},
    {"angular_momentum angmom", ROLE_ANGULAR_MOMENTUM, .foreign = IN_ANY, .flags = LETTERS, .width = 3},
    {"applied_force", ROLE_FORCE, .native = IN_XYZ, .width = 3},
    {"force", ROLE_FORCE, .foreign = OF_TRAJECTORY, .flags = NO_TARGET, .width = 3},
    {"move_mask", ROLE_MOBILE, .foreign = IN_ANY, .width = 3},
    {0}};

static const Meaning no_meaning = {ROLE_NONE, 0, CLAIM_NONE};

/* The place of the name in a row's list, or -1. */
static int FindWord(const char *list, const char *name, int (*compare)(const char *, const char *, size_t))
{
  for (int k = 0; *list; k++) {
    const size_t length = strcspn(list, " ");

    if (!compare(list, name, length) && !name[length]) return k;
    list += length + (list[length] == ' ');
  }
  return -1;
}

/* Whether the first `length` characters of the name are a word of the list and then the ending, but for case and
   punctuation. */
static bool IsSpelling(const char *list, const char *ending, const char *name, size_t length)
{
  char plain[MAX_NAME], word[MAX_NAME];
  int  used = 0;

  for (size_t k = 0; k < length && used < MAX_NAME - 1; k++)
    if (!strchr("_. :", name[k])) plain[used++] = name[k];
  plain[used] = '\0';
  for (used = 0;; list++) {
    if (*list && *list != ' ') {
      if (*list != '_') word[used++] = *list;
      continue;
    }
    if (!strncasecmp(plain, word, (size_t)used) && !strcasecmp(plain + used, ending)) return true;
    if (!*list) return false;
    used = 0;
  }
}

static Meaning MeaningOf(const Name *row, unsigned context, int component)
{
  if (row->role == ROLE_NONE) return no_meaning;
  if (row->flags & W_LAST) component = (component + 1) % 4;
  if (row->flags & UNSUPPORTED) component = 0;
  return (Meaning){row->role + component, row->flags, row->native & context ? CLAIM_NATIVE : CLAIM_FOREIGN};
}

/* A name like Position.X or OrientationW. It leaves no doubt about the order. */
static Meaning LetteredMeaning(const char *name)
{
  static const char *const endings[][4] = {[2] = {"phi", "theta"}, {"x", "y", "z"}, {"w", "x", "y", "z"}};

  for (const Name *row = vectors; row->names; row++)
    for (int k = 0; row->flags & LETTERS && k < row->width; k++)
      if (IsSpelling(row->names, endings[row->width][k], name, strlen(name)))
        return (Meaning){row->role + k, row->flags & ~(unsigned)ASK_ORDER, CLAIM_FOREIGN};
  return no_meaning;
}

Meaning NameMeaning(unsigned context, const FileColumn *column)
{
  const bool is_part = column->declared && column->width > 1;

  for (const Name *row = scalars; row->names && !is_part; row++) {
    const int k = (row->native | row->foreign) & context ? FindWord(row->names, column->name, strncasecmp) : -1;

    if (k < 0) continue;
    /* LAMMPS writes its own names in lower case, so Z gives way to z. */
    return MeaningOf(row, context & IN_DUMP && FindWord(row->names, column->name, strncmp) < 0 ? 0 : context, k);
  }
  for (const Name *row = vectors; row->names; row++)
    if ((row->native | row->foreign) & context && row->width == column->width &&
        IsSpelling(row->names, "", column->name, (size_t)column->stem))
      return MeaningOf(row, column->declared ? context : 0, column->index);
  return is_part ? no_meaning : LetteredMeaning(column->name);
}

static const Name *FindTarget(const Name *row, unsigned native, const char *target, int width)
{
  for (; row->names; row++)
    if (!(row->flags & NO_TARGET) && (!native || row->native & native) && (width < 0 || row->width == width) &&
        FindWord(row->names, target, strncasecmp) >= 0)
      return row;
  return NULL;
}

Meaning TargetMeaning(unsigned context, const char *target, int index, int width)
{
  const Name *list = width > 1 ? vectors : scalars, *row = FindTarget(list, context, target, width > 1 ? width : 0);

  if (!row) row = FindTarget(list, 0, target, width > 1 ? width : 0);
  if (!row) return width > 1 ? no_meaning : LetteredMeaning(target);
  return MeaningOf(row, context, width > 1 ? index : FindWord(row->names, target, strncasecmp));
}

int TargetWidth(const char *target)
{
  const Name *row = FindTarget(vectors, 0, target, -1);

  return FindTarget(scalars, 0, target, 0) ? 1 : row ? row->width : 0;
}

int NativeXyzWidth(const char *property)
{
  const Name *row = FindTarget(vectors, IN_XYZ, property, -1);

  return row ? row->width : FindTarget(scalars, IN_XYZ, property, 0) != NULL;
}

bool NameIsKnown(const char *name)
{
  FileColumn column = {.width = 1};

  snprintf(column.name, MAX_NAME, "%s", name);
  const size_t length = strlen(column.name);

  /* Take Points:0 for a part of a vector. */
  if (length > 2 && strchr(":_", name[length - 2]) && isdigit((unsigned char)name[length - 1]))
    column.stem = (int)length - 2, column.width = 3;
  return NameMeaning(IN_TABLE, &column).role != ROLE_NONE;
}

/* Whether a scalar has one of the names, in the file or else under the mapping. */
static bool HasScalar(const Columns *file, const char *list, bool mapped)
{
  for (const FileColumn *column = file->columns; column < file->columns + file->count; column++)
    if (!column->literal && FindWord(list, mapped ? column->target : column->name, strncasecmp) >= 0) return true;
  return false;
}

static bool HasVector(const Columns *file, const char *list, int width)
{
  for (const FileColumn *column = file->columns; column < file->columns + file->count; column++)
    if (!column->literal && column->width == width && IsSpelling(list, "", column->name, (size_t)column->stem))
      return true;
  return false;
}

void NamesSurvey(Columns *file)
{
  static const char lammps_names[] = "quatw quati quatj quatk block1 block2 i_shape";
  const bool        paraview = file->context & IN_TABLE && HasVector(file, "points", 3);
  const bool        axes = HasScalar(file, "shapex", false), lammps = HasScalar(file, lammps_names, false);
  const bool        liggghts = HasScalar(file, "quat1 quat2 quat3 quat4 blockiness1 blockiness2", false) ||
                        (axes && (HasScalar(file, "roundness1 roundness2", false) || HasVector(file, "tensor", 9)));

  if (paraview) file->context |= BY_PARAVIEW;
  if (paraview && HasVector(file, "size", 3) && HasScalar(file, "shape", false)) file->context |= OF_TRAJECTORY;
  if (liggghts && !lammps) file->context |= BY_LIGGGHTS;
  if (!liggghts && (lammps || HasScalar(file, lammps_names, true))) file->context |= BY_LAMMPS;
  if (axes || HasScalar(file, "a", false) || HasVector(file, "c_diameter c_shape aspherical_shape", 3))
    file->context |= WITH_AXES;
}
