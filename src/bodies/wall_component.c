/* The wall component: the walls' settings, their motion in a step, and their part of the checkpoint. */
#include "bodies/bodies.h"
#include "bodies/mesh_archive.h"
#include "bodies/motion_archive.h"
#include "component/component.h"

static void *State(ReLCP lcp)
{
  return lcp->bodies;
}

PetscErrorCode BodiesAddWall(Bodies *bodies, Wall *wall, PetscInt *index)
{
  PetscFunctionBegin;
  snprintf(wall->place, sizeof(wall->place), "Wall %d", bodies->walls.count);
  if (index) *index = bodies->walls.count;
  ListPush(&bodies->walls, wall);
  PetscCall(ListCheck(&bodies->walls.untyped));
  BodiesNoteSceneChange(bodies);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The sides may have materials of their own, so the option changes them only if it differs from the first's. */
static PetscErrorCode ReadBoxMaterial(Options o, const Setting *setting, void *state)
{
  Wall    *sides = ((Bodies *)state)->walls.items;
  PetscInt material = sides[0].material;

  PetscFunctionBegin;
  PetscCall(OptionInt(o, setting->option, setting->help, (PetscInt)setting->low, (PetscInt)setting->high, &material));
  if (material != sides[0].material)
    for (int w = 0; w < BOX_SIDES; w++) sides[w].material = (int)material;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static const Setting settings[] = {{"-relcp_box_material", "Material of the box's walls", ANY_INTEGER,
                                    .key = "Choices/box_materials", .read = ReadBoxMaterial},
                                   {0}};

static PetscErrorCode Create(ReLCP lcp)
{
  return BoxPlaceWalls(&lcp->bodies->box, &lcp->bodies->walls);
}

static PetscErrorCode Check(ReLCP lcp)
{
  const Box *box = &lcp->bodies->box;
  const bool images_move = box->shift != 0 || (box->shear_rate != 0 && box->period[1] > 0) ||
                           Dot(box->period, (double[3]){fabs(box->shrink_rate[0]), fabs(box->shrink_rate[1]),
                                                        fabs(box->shrink_rate[2])}) > 0 ||
                           Dot(box->period, box->pressure) > 0;

  PetscFunctionBegin;
  ListForEach(wall, &lcp->bodies->walls) {
    if (!wall->present || !wall->surface.mesh) continue;
    PetscCheck(!lcp->bodies->proxies, ReLCPComm(lcp), PETSC_ERR_USER_INPUT,
               "%s: a mesh cannot be combined with -relcp_type multisphere", wall->place);
    PetscCheck(!images_move, ReLCPComm(lcp), PETSC_ERR_USER_INPUT,
               "%s: a mesh cannot be combined with periods that -relcp_shear_rate, -relcp_shear_shift, "
               "-relcp_shrink_rate or -relcp_box_pressure change",
               wall->place);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode View(ReLCP lcp, PetscViewer viewer)
{
  PetscFunctionBegin;
  for (int w = BOX_SIDES; w < lcp->bodies->walls.count; w++) {
    const Wall *wall = &lcp->bodies->walls.items[w];

    if (wall->present)
      PetscCall(PetscViewerASCIIPrintf(viewer, "wall %d: a %s%s of material %d\n", w,
                                       wall->prescribed.moves ? "moving " : "", wall_shape_names[wall->surface.shape],
                                       wall->material));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Destroy(ReLCP lcp)
{
  WallsDestroyMeshes(&lcp->bodies->walls);
  ListFree(&lcp->bodies->walls.untyped);
  return PETSC_SUCCESS;
}

static void ListCallbacks(ReLCP lcp, CallbackList *callbacks)
{
  ListForEach(wall, &lcp->bodies->walls)
    if (wall->present && wall->prescribed.law.function)
      ListPush(callbacks, &(Callback){.context = wall->prescribed.law.context});
}

static PetscErrorCode Prescribe(ReLCP lcp, double dt)
{
  return WallsPlan(ReLCPComm(lcp), &lcp->bodies->walls, lcp->statistics.time, dt);
}

static PetscErrorCode Commit(ReLCP lcp)
{
  if (lcp->attempt.substep == 0) WallsClearLoads(&lcp->bodies->walls);
  WallsAccept(&lcp->bodies->walls, lcp->attempt.dt / lcp->statistics.dt);
  return PETSC_SUCCESS;
}

static const Datum wall_data[] = {INTEGER("present", Wall, present),
                                  INTEGER("moved", Wall, moved),
                                  INTEGER("material", Wall, material),
                                  INTEGER("shape", Wall, surface.shape),
                                  INTEGER("outside", Wall, surface.outside),
                                  REALS("point", Wall, surface.point),
                                  REALS("axis", Wall, surface.axis),
                                  REALS("orientation", Wall, surface.q),
                                  REALS("radius", Wall, surface.radius),
                                  REALS("sine", Wall, surface.sine),
                                  REALS("cosine", Wall, surface.cosine),
                                  REALS("angle", Wall, angle),
                                  REALS("load", Wall, load),
                                  REALS("mean_load", Wall, mean_load),
                                  BYTES("place", Wall, place),
                                  REALS("control_force", Wall, control.force),
                                  REALS("control_pressure", Wall, control.pressure),
                                  REALS("control_mass", Wall, control.mass),
                                  REALS("retreat_speed", Wall, retreat_speed),
                                  PRESCRIBED_MOTION(Wall),
                                  {0}};

static const Table wall_table = {"Walls", sizeof(Wall), wall_data};

/* These are settings, which come back before the walls do, and which options may change meanwhile. */
typedef struct {
  int of[BOX_SIDES];
} SideMaterials;

static const Datum side_data[] = {INTEGERS("box_materials", SideMaterials, of, BOX_SIDES), {0}};

static SideMaterials GetSideMaterials(const WallList *walls)
{
  SideMaterials materials;

  for (int w = 0; w < BOX_SIDES; w++) materials.of[w] = walls->items[w].material;
  return materials;
}

static void SetSideMaterials(WallList *walls, SideMaterials materials)
{
  for (int w = 0; w < BOX_SIDES; w++) walls->items[w].material = materials.of[w];
}

static PetscErrorCode Save(ReLCP lcp, Archive *archive)
{
  const WallList     *walls = &lcp->bodies->walls;
  const SideMaterials materials = GetSideMaterials(walls);

  PetscFunctionBegin;
  PetscCall(ArchiveAddMembers(archive, "Choices", side_data, &materials));
  PetscCall(ArchiveWriteOnce(archive, wall_table, walls->count, walls->items));
  PetscCall(ArchiveWriteMeshes(archive, walls));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode LoadSettings(ReLCP lcp, Archive *archive)
{
  SideMaterials materials = {0};

  PetscFunctionBegin;
  PetscCall(ArchiveReadMembers(archive, "Choices", side_data, &materials));
  SetSideMaterials(&lcp->bodies->walls, materials);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Load(ReLCP lcp, Archive *archive, PETSC_UNUSED bool *same_scene)
{
  WallList           *walls = &lcp->bodies->walls;
  const SideMaterials materials = GetSideMaterials(walls);

  PetscFunctionBegin;
  WallsDestroyMeshes(walls);
  PetscCall(ArchiveRead(archive, wall_table, READ_ALL, &walls->untyped));
  PetscCall(ArchiveReadMeshes(archive, walls));
  SetSideMaterials(walls, materials);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TransferState(ReLCP lcp, Archive *archive)
{
  return ArchiveTransfer(archive, wall_table, &lcp->bodies->walls.untyped);
}

const Component wall_component = {
    .state = State,
    .settings = settings,
    .create = Create,
    .check = Check,
    .view = View,
    .destroy = Destroy,
    .listcallbacks = ListCallbacks,
    .prescribe = Prescribe,
    .commit = Commit,
    .save = Save,
    .loadsettings = LoadSettings,
    .load = Load,
    .transferstate = TransferState,
};
