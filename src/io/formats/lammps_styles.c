/* The atom styles of LAMMPS and LIGGGHTS, which decide what the columns of a data file mean. */
#include "io/formats/lammps_data.h"

const char *const atom_value_names[ATOM_VALUES] = {
    "id",     "type",   "molecule", "q",           "x",           "y",   "z",   "diameter", "density", "ellipsoidflag",
    "shapex", "shapey", "shapez",   "blockiness1", "blockiness2", "mux", "muy", "muz",      "vx",      "vy",
    "vz",     "wx",     "wy",       "wz",          "lx",          "ly",  "lz"};

typedef struct {
  const char *name;
  const char *atoms;     /* the columns of the Atoms */
  const char *rotations; /* those of the Velocities, after the id and the velocity */
} KnownStyle;

enum { SPHERE, ELLIPSOID };

static const KnownStyle styles[] = {
    [SPHERE] = {"sphere", "id type diameter density x y z", "wx wy wz"},
    [ELLIPSOID] = {"ellipsoid", "id type ellipsoidflag density x y z", "lx ly lz"},
    {"granular", "id type diameter density x y z", "wx wy wz"},
    {"bpm/sphere", "id molecule type diameter density x y z", "wx wy wz"},
    {"superellipsoid", "id type ellipsoidflag density x y z", "lx ly lz"},
    {"superquadric", "id type density shapex shapey shapez blockiness1 blockiness2 x y z", "wx wy wz"},
    {"hybrid", "id type x y z", ""},
    {"atomic", "id type x y z", ""},
    {"oxdna", "id type x y z", ""},
    {"charge", "id type q x y z", ""},
    {"dipole", "id type q x y z mux muy muz", ""},
    {"bond", "id molecule type x y z", ""},
    {"bond/gran", "id molecule type x y z", ""},
    {"angle", "id molecule type x y z", ""},
    {"molecular", "id molecule type x y z", ""},
    {"full", "id molecule type q x y z", ""}};

/* Their columns could pass for those of another style, so they must not be taken for a mere comment. */
static const char unread_styles[] =
    " amoeba apip body convexhull dielectric dpd edpd electron line mdpd meso mesont peri "
    "rheo rheo/thermal smd sph spin tdpd template tri wavepacket ";

static const char separators[] = " \t,#";

/* Copies the first word, without the suffix of an accelerated style, and returns what follows. */
static const char *NextWord(const char *text, char word[MAX_NAME])
{
  text += strspn(text, separators);
  const size_t length = strcspn(text, separators);

  snprintf(word, MAX_NAME, "%.*s", (int)PetscMin(length, MAX_NAME), text);
  if (HasExtension(word, "/kk")) word[strlen(word) - 3] = '\0';
  return text + length;
}

static const KnownStyle *FindStyle(const char *word)
{
  for (size_t k = 0; k < PETSC_STATIC_ARRAY_LENGTH(styles); k++)
    if (!strcmp(word, styles[k].name)) return &styles[k];
  return NULL;
}

static bool IsStyle(const char *word)
{
  char padded[MAX_NAME + 2];

  snprintf(padded, sizeof(padded), " %s ", word);
  return FindStyle(word) || strstr(unread_styles, padded);
}

/* A value that two sub-styles of a hybrid have comes only once. */
static void AddColumns(AtomColumns *columns, const char *names)
{
  char word[MAX_NAME];

  for (names = NextWord(names, word); *word; names = NextWord(names, word))
    for (AtomValue value = 0; value < ATOM_VALUES; value++) {
      if (columns->has[value] || strcmp(word, atom_value_names[value]) != 0) continue;
      const size_t used = strlen(columns->legend);

      snprintf(columns->legend + used, sizeof(columns->legend) - used, "%s%s", used ? " " : "",
               atom_value_names[value]);
      columns->has[value] = true, columns->values[columns->count++] = value;
    }
}

static void AddStyle(AtomStyle *style, const KnownStyle *known)
{
  const size_t used = strlen(style->name);

  snprintf(style->name + used, sizeof(style->name) - used, "%s%s", used ? " " : "", known->name);
  AddColumns(&style->atoms, known->atoms);
  AddColumns(&style->velocities, "id vx vy vz");
  AddColumns(&style->velocities, known->rotations);
}

/* Takes what follows atom_style in a script. Words that name no style are arguments, or the rest of a comment. */
static bool Parse(Reader *reader, const char *text, AtomStyle *style)
{
  char word[MAX_NAME];

  *style = (AtomStyle){0};
  for (text = NextWord(text, word); IsStyle(word) || (*word && style->name[0]); text = NextWord(text, word)) {
    if (!IsStyle(word)) continue;
    if (!FindStyle(word))
      return ReaderFail(reader,
                        "Atoms: the style is '%s', which cannot be read; LAMMPS can write the positions and sizes to a "
                        "dump instead",
                        word);
    AddStyle(style, FindStyle(word));
    if (strncmp(style->name, "hybrid", 6) != 0) break;
  }
  return true;
}

static bool SameColumns(const AtomStyle *a, const AtomStyle *b)
{
  return !strcmp(a->atoms.legend, b->atoms.legend);
}

/* -relcp_bodies_atom_style may complete what the file states, but not contradict it. */
static bool TakeAtomStyleOption(Reader *reader, AtomStyle *style)
{
  const char *text = reader->settings.atom_style;
  AtomStyle   given;

  if (!Parse(reader, text, &given)) return false;
  if (!given.name[0]) return ReaderFail(reader, "-relcp_bodies_atom_style: '%.60s' is not a known atom style", text);
  const bool completes = !style->name[0] || (!strcmp(style->name, "hybrid") && !strncmp(given.name, "hybrid", 6));

  if (!completes && !SameColumns(style, &given))
    return ReaderFail(reader, "Atoms: the style is '%s', but -relcp_bodies_atom_style is '%.60s'", style->name, text);
  *style = given;
  return true;
}

bool AtomStyleChoose(Reader *reader, const char *comment, bool has_ellipsoids, AtomStyle *style)
{
  const FileStyle   asked = reader->settings.style;
  const KnownStyle *shape = asked == STYLE_SPHERE      ? &styles[SPHERE]
                            : asked == STYLE_ELLIPSOID ? &styles[ELLIPSOID]
                                                       : NULL;

  if (!Parse(reader, comment, style) || (reader->settings.atom_style && !TakeAtomStyleOption(reader, style)))
    return false;
  /* LAMMPS writes "hybrid" without the sub-styles. */
  style->assumed = !strcmp(style->name, "hybrid");
  if (style->assumed && has_ellipsoids) shape = &styles[ELLIPSOID];
  if (style->assumed && !shape)
    return ReaderFail(reader, "Atoms: the style is 'hybrid', and the file does not list its sub-styles; give those of "
                              "the script, as in -relcp_bodies_atom_style hybrid,sphere,bond");
  if (!style->name[0] && !shape)
    return ReaderFail(reader,
                      "Atoms: the file does not name their style; give -relcp_bodies_style sphere or ellipsoid, "
                      "or any other as -relcp_bodies_atom_style");
  if (style->assumed || !style->name[0]) AddStyle(style, shape);
  else if (asked != STYLE_UNKNOWN &&
           (asked == STYLE_CAPSULE || !style->atoms.has[asked == STYLE_SPHERE ? ATOM_DIAMETER : ATOM_IS_ELLIPSOID]))
    ReaderNote(reader, "the atom style is '%s', so -relcp_bodies_style is not used", style->name);
  return style->atoms.has[ATOM_DENSITY] || reader->settings.radius > 0 ||
         ReaderFail(reader, "Atoms: the style is '%s', whose atoms are points; give -relcp_bodies_radius", style->name);
}

bool AtomStyleCheckCount(Reader *reader, const AtomStyle *style, int count)
{
  enum { LIGGGHTS_WRITTEN = 10 }; /* id type density volume x y z, and the image flags */

  if (count == style->atoms.count || count == style->atoms.count + 3) return true;
  if (style->assumed)
    return ReaderFail(reader,
                      "Atoms: the style is 'hybrid', and the line is not '%s'; give the script's sub-styles in their "
                      "order, as in -relcp_bodies_atom_style hybrid,sphere,bond",
                      style->atoms.legend);
  return ReaderFail(reader, "the line is not '%s', with or without three image flags, as the style '%s' has it%s",
                    style->atoms.legend, style->name,
                    style->atoms.has[ATOM_BLOCKINESS] && count == LIGGGHTS_WRITTEN
                        ? "; LIGGGHTS's write_data leaves out the shapes, so use a dump"
                        : "");
}
