/* The settings of the box, its shear and its shrinking, and their part of the checkpoint. */
#include "bodies/bodies.h"
#include "component/component.h"

static void *State(ReLCP lcp)
{
  return lcp->bodies;
}

PetscErrorCode BoxChange(ReLCP lcp, const double bounds[6], const ReLCPBoundary boundary[3])
{
  Bodies *bodies = lcp->bodies;

  PetscFunctionBegin;
  PetscCheck(!lcp->set_up, bodies->comm, PETSC_ERR_ORDER, "The box cannot change after ReLCPSetUp()");
  PetscCall(BoxSet(bodies->comm, &bodies->box, bounds, boundary));
  PetscCall(BoxPlaceWalls(&bodies->box, &bodies->walls));
  bodies->box_request.has_pending = false;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode BoxChangeShift(ReLCP lcp, double shift)
{
  PetscFunctionBegin;
  PetscCheck(!lcp->set_up, ReLCPComm(lcp), PETSC_ERR_ORDER, "The shift cannot be set after ReLCPSetUp()");
  PetscCheck(isfinite(shift), ReLCPComm(lcp), PETSC_ERR_ARG_OUTOFRANGE, "The shift cannot be %.7g", shift);
  lcp->bodies->box.shift = shift;
  lcp->bodies->needs_validation = lcp->bodies->may_overlap = true;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A wall that starts to move becomes every body's neighbour. */
PetscErrorCode BoxChangeShrinkRate(ReLCP lcp, const double rates[3])
{
  const Wall *sides = lcp->bodies->walls.items;

  PetscFunctionBegin;
  PetscCheck(isfinite(Norm(rates)), ReLCPComm(lcp), PETSC_ERR_ARG_OUTOFRANGE,
             "The box cannot shrink at the rates %.7g, %.7g, %.7g", rates[0], rates[1], rates[2]);
  for (int w = 0; w < BOX_SIDES && lcp->set_up; w++)
    if (rates[w / 2] != 0 && sides[w].present && !sides[w].prescribed.moves) BodiesNoteSceneChange(lcp->bodies);
  Copy(rates, lcp->bodies->box.shrink_rate);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ReadBoundary(Options o, const Setting *setting, void *state)
{
  const Box  *box = &((Bodies *)state)->box;
  BoxRequest *request = &((Bodies *)state)->box_request;
  int         kinds[3] = {box->boundary[0], box->boundary[1], box->boundary[2]};
  PetscBool   given;

  PetscFunctionBegin;
  PetscCall(OptionChoices(o, setting->option, setting->help, boundary_names, 3, kinds));
  PetscCall(PetscOptionsHasName(o.object->options, o.object->prefix, setting->option, &given));
  for (int k = 0; k < 3 && given; k++) request->pending[k] = (ReLCPBoundary)kinds[k];
  if (given) request->has_pending = true;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ReadBounds(Options o, const Setting *setting, void *state)
{
  const Box           *box = &((Bodies *)state)->box;
  const BoxRequest    *request = &((Bodies *)state)->box_request;
  const ReLCPBoundary *boundary = request->has_pending ? request->pending : box->boundary;
  double               bounds[6];
  PetscBool            given;
  bool                 changed = false;

  PetscFunctionBegin;
  PetscCall(PetscArraycpy(bounds, box->bounds, 6));
  PetscCall(OptionReals(o, setting->option, setting->help, 6, ANY_SIGN, bounds, &given));
  if (!given && !BoxIsSet(box)) PetscFunctionReturn(PETSC_SUCCESS);
  if (!given) PetscCall(BoxCheckBoundary(PetscObjectComm(o.object), bounds, boundary));
  for (int k = 0; k < 6; k++)
    changed = changed || bounds[k] != box->bounds[k] || boundary[k / 2] != box->boundary[k / 2];
  if (changed) PetscCall(BoxChange((ReLCP)o.object, bounds, boundary));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The option is the shift at the start, so reading it again later leaves the present one. */
static PetscErrorCode ReadShift(Options o, const Setting *setting, void *state)
{
  ReLCP     lcp = (ReLCP)o.object;
  double    shift = ((Bodies *)state)->box.shift;
  PetscBool given;

  PetscFunctionBegin;
  PetscCall(OptionReals(o, setting->option, setting->help, 1, ANY_SIGN, &shift, &given));
  if (given && !lcp->set_up) PetscCall(BoxChangeShift(lcp, shift));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ReadShrinkRate(Options o, const Setting *setting, void *state)
{
  const char *text;
  double      rates[3];
  PetscBool   given;

  PetscFunctionBegin;
  PetscCall(PetscOptionsFindPair(o.object->options, o.object->prefix, setting->option, &text, &given));
  const bool each = given && text && strchr(text, ',');

  Copy(((Bodies *)state)->box.shrink_rate, rates);
  PetscCall(OptionReals(o, setting->option, setting->help, each ? 3 : 1, ANY_SIGN, rates, NULL));
  if (given) PetscCall(BoxChangeShrinkRate((ReLCP)o.object, each ? rates : (double[3]){rates[0], rates[0], rates[0]}));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static const Setting settings[] = {
    {"-relcp_boundary", "Boundary along x,y,z", .key = "Settings/boundary", .read = ReadBoundary},
    {"-relcp_box", "Bounds x0,x1,y0,y1,z0,z1", .key = "Settings/box", .read = ReadBounds},
    {"-relcp_shear_rate", "Rate of the flow along x over the height along y", SETTING_REAL,
     MEMBER(Bodies, box.shear_rate), .key = "shear_rate"},
    {"-relcp_shear_shift", "Initial shift along x of the images along y", .key = "Scene/shear_shift",
     .read = ReadShift},
    {"-relcp_shrink_rate", "Each side shrinks by exp(-rate t); one rate, or three", SETTING_REAL,
     MEMBER(Bodies, box.shrink_rate), .key = "shrink_rate", .read = ReadShrinkRate},
    {"-relcp_box_pressure", "Pressures px,py,pz at which the box is held; 0 leaves an axis as it is", SETTING_REAL,
     MEMBER(Bodies, box.pressure), .sign = NOT_NEGATIVE, .key = "box_pressure"},
    {"-relcp_box_mass", "Mass, or overdamped drag, of an axis under that pressure", SETTING_REAL,
     MEMBER(Bodies, box.mass), .sign = POSITIVE, .zero_is_default = true, .key = "box_mass"},
    {0}};

static PetscErrorCode SetFromOptions(ReLCP lcp, Options o)
{
  BoxRequest *request = &lcp->bodies->box_request;
  const bool  awaits_bounds = request->awaits_bounds;
  PetscBool   given;

  PetscFunctionBegin;
  request->awaits_bounds = false;
  PetscCall(PetscOptionsHasName(o.object->options, o.object->prefix, "-relcp_boundary", &given));
  if (given && request->has_pending && !awaits_bounds)
    PetscCall(BoxCheckBoundary(ReLCPComm(lcp), lcp->bodies->box.bounds, request->pending));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode BoxCheckShift(const Bodies *bodies)
{
  const Box *box = &bodies->box;

  PetscFunctionBegin;
  PetscCheck(box->shift == 0 || (box->period[0] > 0 && box->period[1] > 0), bodies->comm, PETSC_ERR_USER_INPUT,
             "-relcp_shear_shift: %.7g needs -relcp_boundary to be periodic along x and y", box->shift);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Check(ReLCP lcp)
{
  const Box        *box = &lcp->bodies->box;
  const BoxRequest *request = &lcp->bodies->box_request;

  PetscFunctionBegin;
  if (request->has_pending) PetscCall(BoxCheckBoundary(ReLCPComm(lcp), box->bounds, request->pending));
  PetscCall(BoxCheckShift(lcp->bodies));
  PetscCheck(box->shear_rate == 0 || box->period[0] > 0 || box->period[1] == 0, ReLCPComm(lcp), PETSC_ERR_USER_INPUT,
             "-relcp_shear_rate: %.7g needs -relcp_boundary to be periodic along x and y, or not along y",
             box->shear_rate);
  PetscCheck(
      Norm(box->shrink_rate) == 0 || BoxShrinks(box, lcp->bodies->planar), ReLCPComm(lcp), PETSC_ERR_USER_INPUT,
      "-relcp_shrink_rate: %.7g,%.7g,%.7g needs -relcp_boundary to be wall or periodic along an axis that shrinks",
      box->shrink_rate[0], box->shrink_rate[1], box->shrink_rate[2]);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static void NoteRequest(Bodies *bodies)
{
  memcpy(bodies->box_request.bounds, bodies->box.bounds, sizeof(bodies->box.bounds));
  memcpy(bodies->box_request.boundary, bodies->box.boundary, sizeof(bodies->box.boundary));
}

static PetscErrorCode SetUp(ReLCP lcp)
{
  if (!lcp->restart) NoteRequest(lcp->bodies);
  return PETSC_SUCCESS;
}

static PetscErrorCode View(ReLCP lcp, PetscViewer viewer)
{
  const Box *box = &lcp->bodies->box;

  PetscFunctionBegin;
  for (size_t k = 0; k < 3; k++)
    if (box->boundary[k] != RELCP_BOUNDARY_NONE)
      PetscCall(PetscViewerASCIIPrintf(viewer, "%c: %s from %.7g to %.7g\n", "xyz"[k], boundary_names[box->boundary[k]],
                                       box -> bounds[2 * k], box -> bounds[2 * k + 1]));
  if (box->shear_rate != 0 || box->shift != 0 || Norm(box->shrink_rate) > 0)
    PetscCall(PetscViewerASCIIPrintf(viewer, "shear rate %.7g, shift %.7g, shrink rates %.7g,%.7g,%.7g\n",
                                     box->shear_rate, BoxWrappedShift(box), box->shrink_rate[0], box->shrink_rate[1],
                                     box->shrink_rate[2]));
  if (Norm(box->pressure) > 0)
    PetscCall(PetscViewerASCIIPrintf(viewer, "held at the pressures %.7g,%.7g,%.7g\n", box->pressure[0],
                                     box->pressure[1], box->pressure[2]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* It adds to the walls' own motions, so it comes after them in the list of components. */
static PetscErrorCode Prescribe(ReLCP lcp, double dt)
{
  Bodies       *bodies = lcp->bodies;
  const double *period = bodies->box.period;

  BoxPlan(&bodies->box, bodies->planar, dt, &bodies->walls);
  return WallsCheckPeriods(bodies->comm, &bodies->walls,
                           (double[3]){period[0], period[1], bodies->planar ? 0 : period[2]});
}

static PetscErrorCode BeginAttempt(ReLCP lcp)
{
  PetscFunctionBegin;
  if (lcp->bodies->box.frame.size > max_deformation)
    PetscCall(ReLCPFail(lcp, RELCP_DIVERGED_TOO_FAST, "the box deforms too far in one step"));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Commit(ReLCP lcp)
{
  BoxAccept(&lcp->bodies->box);
  return PETSC_SUCCESS;
}

static const Datum request_data[] = {
    REALS("box", BoxRequest, bounds), INTEGERS("boundary", BoxRequest, boundary, 3), {0}};
static const Datum present_data[] = {
    REALS("box", Box, bounds), REALS("shear_shift", Box, shift), REALS("expansion_rate", Box, expansion_rate), {0}};

static PetscErrorCode Save(ReLCP lcp, Archive *archive)
{
  PetscFunctionBegin;
  PetscCall(ArchiveAddMembers(archive, "Settings", request_data, &lcp->bodies->box_request));
  PetscCall(ArchiveAddMembers(archive, "Scene", present_data, &lcp->bodies->box));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode LoadSettings(ReLCP lcp, Archive *archive)
{
  BoxRequest *request = &lcp->bodies->box_request;

  PetscFunctionBegin;
  PetscCall(ArchiveReadMembers(archive, "Settings", request_data, request));
  PetscCall(BoxChange(lcp, request->bounds, request->boundary));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* If the restart asks for the same box as the first run did, it gets the stored one, which may have shrunk since. */
static PetscErrorCode Load(ReLCP lcp, Archive *archive, bool *same_scene)
{
  Bodies   *bodies = lcp->bodies;
  const Box given = bodies->box;
  Box       stored = {0};
  bool      same_bounds = true;

  PetscFunctionBegin;
  for (int k = 0; k < 6; k++) same_bounds = same_bounds && given.bounds[k] == bodies->box_request.bounds[k];
  const bool same = same_bounds && !memcmp(given.boundary, bodies->box_request.boundary, sizeof(given.boundary));

  NoteRequest(bodies);
  PetscCall(ArchiveReadMembers(archive, "Scene", present_data, &stored));
  PetscCall(BoxSet(bodies->comm, &bodies->box, same_bounds ? stored.bounds : given.bounds, given.boundary));
  bodies->box.shift = stored.shift;
  Copy(stored.expansion_rate, bodies->box.expansion_rate);
  if (same) PetscFunctionReturn(PETSC_SUCCESS);
  *same_scene = false;
  PetscCall(BoxPlaceWalls(&bodies->box, &bodies->walls));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static uint64_t HashLists(ReLCP lcp)
{
  const Box *box = &lcp->bodies->box;

  return HASH_NUMBERS(box->shear_rate, box->shrink_rate[0], box->shrink_rate[1], box->shrink_rate[2], box->pressure[0],
                      box->pressure[1], box->pressure[2]);
}

static PetscErrorCode TransferState(ReLCP lcp, Archive *archive)
{
  return ArchiveTransferOne(archive, (Table){"Box", sizeof(Box), NULL}, &lcp->bodies->box);
}

const Component box_component = {
    .state = State,
    .settings = settings,
    .setfromoptions = SetFromOptions,
    .check = Check,
    .setup = SetUp,
    .view = View,
    .prescribe = Prescribe,
    .beginattempt = BeginAttempt,
    .commit = Commit,
    .save = Save,
    .loadsettings = LoadSettings,
    .load = Load,
    .hashlists = HashLists,
    .transferstate = TransferState,
};
