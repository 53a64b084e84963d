/* What a run has come to, in a form that suits any number of ranks. */
#include <relcp/private/relcpimpl.h>

/* Random numbers are functions of the seed, the step, the ids and the inflow's tries, so these are all their counters.
 */
static const Datum progress_data[] = {SOLVER_WHOLE("step", statistics.step),
                                      SOLVER_REALS("time", statistics.time),
                                      SOLVER_REALS("time_error", time_error),
                                      SOLVER_REALS("dt", statistics.dt),
                                      SOLVER_REALS("next_dt", adapt.next),
                                      SOLVER_WHOLE("bodies", statistics.bodies),
                                      SOLVER_WHOLE("last_id", bodies.last_id),
                                      SOLVER_WHOLE("joints_added", joints.added),
                                      SOLVER_REALS("inflow_owed", flow.owed),
                                      SOLVER_WHOLE("inflow_tries", flow.tries),
                                      SOLVER_REALS("diameter", diameter),
                                      SOLVER_REALS("left_violation", left_violation),
                                      SOLVER_REALS("relaxation_time", relaxation_time),
                                      SOLVER_WHOLE("unsettled", unsettled),
                                      SOLVER_WHOLE("grew", grew),
                                      SOLVER_WHOLE("divided", divided),
                                      SOLVER_WHOLE("with_tractions", contacts.pairs.with_tractions),
                                      SOLVER_WHOLE("last_solves", last_effort.solves),
                                      SOLVER_WHOLE("last_iterations", last_effort.iterations),
                                      WHOLES("file_lengths", struct _p_ReLCP, output.marks.lengths, OUTPUTS),
                                      WHOLES("file_hashes", struct _p_ReLCP, output.marks.hashes, OUTPUTS),
                                      SOLVER_WHOLE("frames", output.marks.frames.frames),
                                      SOLVER_WHOLE("frame_points", output.marks.frames.points),
                                      WHOLES("group_frames", struct _p_ReLCP, output.marks.frames.group_frames, GROUPS),
                                      WHOLES("group_rows", struct _p_ReLCP, output.marks.frames.group_rows, GROUPS),
                                      SOLVER_REALS("frame_time", output.marks.frames.time),
                                      SOLVER_WHOLE("frame_checksum", output.marks.frames.checksum),
                                      SOLVER_WHOLE("steps_with_proxies", output.with_proxies),
                                      SOLVER_WHOLE("steps_with_joints", output.with_joints),
                                      SOLVER_WHOLE("steps_with_impacts", output.with_impacts),
                                      SOLVER_WHOLE("steps_with_shift", output.with_shift),
                                      SOLVER_WHOLE("steps_with_shrinking", output.with_shrinking),
                                      {0}};

/* What a restart has to compare with its own. */
typedef struct {
  double bounds[6], shift;
  int    functions;
  char   shapes[MOST_SHAPES * SHAPE_NAME_SIZE];
} Scene;

static const Datum scene_data[] = {REALS("box", Scene, bounds),
                                   REALS("shear_shift", Scene, shift),
                                   WHOLE_OF("functions", Scene, functions),
                                   BYTES("registered_shapes", Scene, shapes),
                                   {0}};

#define COURSE(type)                                                                                                   \
  REALS("velocity", type, course.law.velocity), REALS("angular_velocity", type, course.law.angular_velocity),          \
      REALS("amplitude", type, course.law.amplitude), REALS("frequency", type, course.law.frequency),                  \
      REALS("pivot", type, course.law.pivot), REALS("motion_start", type, course.start),                               \
      WHOLE_OF("moves", type, course.moves)

static const Datum wall_data[] = {WHOLE_OF("present", Wall, present),
                                  WHOLE_OF("moved", Wall, moved),
                                  WHOLE_OF("material", Wall, material),
                                  WHOLE_OF("shape", Wall, surface.shape),
                                  WHOLE_OF("outside", Wall, surface.outside),
                                  REALS("point", Wall, surface.point),
                                  REALS("axis", Wall, surface.axis),
                                  REALS("radius", Wall, surface.radius),
                                  REALS("sine", Wall, surface.sine),
                                  REALS("cosine", Wall, surface.cosine),
                                  REALS("angle", Wall, angle),
                                  REALS("load", Wall, load),
                                  REALS("mean_load", Wall, mean_load),
                                  BYTES("place", Wall, place),
                                  COURSE(Wall),
                                  {0}};

static const Datum convoy_data[] = {
    WHOLE_OF("first_id", Convoy, first), WHOLE_OF("last_id", Convoy, last), COURSE(Convoy), {0}};

static const Datum joint_data[] = {WHOLE_OF("type", Joint, given.type),
                                   WHOLES("id", Joint, given.id, 2),
                                   WHOLE_OF("ground", Joint, given.ground),
                                   WHOLE_OF("collide", Joint, given.collide),
                                   REALS("given_anchor", Joint, given.anchor),
                                   REALS("given_second_anchor", Joint, given.second_anchor),
                                   REALS("given_axis", Joint, given.axis),
                                   REALS("stiffness", Joint, given.stiffness),
                                   REALS("rest_length", Joint, given.rest_length),
                                   REALS("rate", Joint, given.rate),
                                   WHOLE_OF("index", Joint, index),
                                   WHOLE_OF("line", Joint, line),
                                   WHOLE_OF("file", Joint, file),
                                   WHOLE_OF("joins_caps", Joint, joins_caps),
                                   WHOLE_OF("bound", Joint, bound),
                                   REALS("anchors", Joint, anchor),
                                   REALS("axes", Joint, axis),
                                   REALS("relative", Joint, relative),
                                   REALS("lever", Joint, lever),
                                   REALS("since", Joint, since),
                                   WHOLES("image", Joint, image, 3),
                                   WHOLES("rank", Joint, rank, 2),
                                   WHOLES("point", Joint, point, 2),
                                   WHOLE_OF("first_body", Joint, link.a),
                                   WHOLE_OF("second_body", Joint, link.b),
                                   WHOLE_OF("rows", Joint, rows),
                                   WHOLE_OF("linear_rows", Joint, linear_rows),
                                   REALS("force", Joint, force),
                                   REALS("torque", Joint, torque),
                                   REALS("arm", Joint, arm),
                                   REALS("span", Joint, span),
                                   {0}};

static const Datum file_data[] = {BYTES("path", JointFile, path), {0}};

static const Table progress_table = {"Progress", sizeof(struct _p_ReLCP), progress_data},
                   scene_table = {"Scene", sizeof(Scene), scene_data}, wall_table = {"Walls", sizeof(Wall), wall_data},
                   convoy_table = {"BodyMotions", sizeof(Convoy), convoy_data},
                   joint_table = {"Joints", sizeof(Joint), joint_data},
                   file_table = {"JointFiles", sizeof(JointFile), file_data};

static Table MemoryTable(const Pairs *pairs)
{
#define PAIR_FORCES                                                                                                    \
  WHOLES("id", Memory, key.id, 2), WHOLES("image", Memory, key.image, 3), WHOLE_OF("wall", Memory, key.wall),          \
      WHOLES("part", Memory, key.part, 2), REALS("force", Memory, force)
  static const Datum smooth[] = {PAIR_FORCES, {0}}, rough[] = {PAIR_FORCES,
                                                               REALS("friction_ratio", Memory, traction.ratio),
                                                               REALS("slip_speed", Memory, traction.speed),
                                                               {0}};

  return (Table){"CarriedForces", MemorySize(pairs), pairs->with_tractions ? rough : smooth};
}

/* No file can hold these. */
static int CountFunctions(ReLCP lcp)
{
  const Dynamics *dynamics = &lcp->dynamics;
  int count = lcp->forces.count + !!lcp->growth.growth + !!lcp->growth.division + !!dynamics->coupling.function +
              !!dynamics->medium.flow;

  for (ReLCPSource source = lcp->sources; source; source = source->next) count += !source->built_in;
  for (int w = 0; w < lcp->bodies.walls.count; w++) count += !!WallOf(&lcp->bodies, -1 - w)->course.law.function;
  for (int k = 0; k < dynamics->convoys.count; k++)
    count += !!((const Convoy *)dynamics->convoys.items)[k].course.law.function;
  return count;
}

PetscErrorCode StateWrite(Archive *archive, ReLCP lcp)
{
  const Bodies *bodies = &lcp->bodies;
  const Pairs  *pairs = &lcp->contacts.pairs;
  Scene         scene = {.shift = bodies->box.shift, .functions = CountFunctions(lcp)};
  List          listed = {0};
  const List   *memories = pairs->list.count ? &listed : &pairs->memories;

  PetscFunctionBegin;
  memcpy(scene.bounds, bodies->box.bounds, sizeof(scene.bounds));
  ShapesRegistered(scene.shapes);
  PetscCall(ArchiveWriteOnce(archive, progress_table, 1, lcp));
  PetscCall(ArchiveWriteOnce(archive, scene_table, 1, &scene));
  PetscCall(ArchiveWriteOnce(archive, wall_table, bodies->walls.count, bodies->walls.items));
  PetscCall(ArchiveWriteOnce(archive, convoy_table, lcp->dynamics.convoys.count, lcp->dynamics.convoys.items));
  PetscCall(ArchiveWriteOnce(archive, file_table, lcp->joints.files.count, lcp->joints.files.items));
  PetscCall(ArchiveWrite(archive, joint_table, lcp->joints.list.count, lcp->joints.list.items));
  PetscCall(ArchiveWriteSwarm(archive, bodies->swarm, &bodies->user));
  PetscCall(PairsListMemories(pairs, bodies, &listed));
  PetscCall(ArchiveWrite(archive, MemoryTable(pairs), memories->count, memories->items));
  ListFree(&listed);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The box that the run was given again is not a new one, though it may have shrunk since. */
static PetscErrorCode ReadWalls(Archive *archive, ReLCP lcp, const Scene *scene, bool *unchanged)
{
  Bodies    *bodies = &lcp->bodies;
  const Box *first = &lcp->checkpoints.first_box, given = bodies->box;
  bool       same_bounds = true;
  int        materials[BOX_SIDES];

  PetscFunctionBegin;
  for (int k = 0; k < 6; k++) same_bounds = same_bounds && given.bounds[k] == first->bounds[k];
  *unchanged = same_bounds && !memcmp(given.boundary, first->boundary, sizeof(given.boundary));
  for (int w = 0; w < BOX_SIDES; w++) materials[w] = WallOf(bodies, -1 - w)->material;
  PetscCall(ArchiveRead(archive, wall_table, READ_ALL, &bodies->walls));
  PetscCall(BoxSet(bodies->comm, &bodies->box, same_bounds ? scene->bounds : given.bounds, given.boundary));
  bodies->box.shift = scene->shift;
  if (!*unchanged) PetscCall(BoxPlaceWalls(&bodies->box, &bodies->walls));
  for (int w = 0; w < BOX_SIDES; w++) WallOf(bodies, -1 - w)->material = materials[w];
  lcp->checkpoints.first_box = given;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A registered shape gets its number from the order of the calls. */
static PetscErrorCode RenumberShapes(const Archive *archive, ReLCP lcp, const char *names, bool *renumbered)
{
  const Bodies *bodies = &lcp->bodies;
  char          why[WHY_SIZE], message[MESSAGE_SIZE] = "";
  Fields        fields;

  PetscFunctionBegin;
  *renumbered = false;
  PetscCall(FieldsGet(bodies->swarm, &fields));
  for (int i = 0; i < fields.count && !message[0]; i++) {
    ReLCPShape shape = (ReLCPShape)fields.shape[i];

    if (!ShapeRenumber(names, &shape, why))
      snprintf(message, sizeof(message), "-relcp_restart: %.600s: body %lld: %s", archive->path,
               (long long)fields.id[i], why);
    *renumbered = *renumbered || (PetscInt)shape != fields.shape[i];
    fields.shape[i] = shape;
  }
  PetscCall(FieldsRestore(bodies->swarm, &fields));
  if (!ShapeRenumber(names, &lcp->flow.model.shape, why))
    snprintf(message, sizeof(message), "-relcp_restart: %.600s: the inflow's %s", archive->path, why);
  PetscCall(MessageRaise(bodies->comm, PETSC_ERR_USER_INPUT, message));
  PetscCall(Anywhere(bodies->comm, renumbered));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode StateRead(Archive *archive, ReLCP lcp, bool *unchanged)
{
  Bodies *bodies = &lcp->bodies;
  Pairs  *pairs = &lcp->contacts.pairs;
  Scene   scene = {0};
  bool    renumbered;

  PetscFunctionBegin;
  PetscCall(PairsRetire(pairs, bodies, NULL));
  ListFree(&pairs->memories);
  PetscCall(ArchiveReadOne(archive, progress_table, READ_ALL, lcp));
  PetscCall(ArchiveReadOne(archive, scene_table, READ_ALL, &scene));
  PetscCall(ReadWalls(archive, lcp, &scene, unchanged));
  PetscCall(ArchiveRead(archive, convoy_table, READ_ALL, &lcp->dynamics.convoys));
  PetscCall(ArchiveRead(archive, file_table, READ_ALL, &lcp->joints.files));
  PetscCall(ArchiveRead(archive, joint_table, READ_SHARE, &lcp->joints.list));
  PetscCall(ArchiveReadSwarm(archive, bodies->swarm, &bodies->user));
  PetscCall(RenumberShapes(archive, lcp, scene.shapes, &renumbered));
  *unchanged = *unchanged && !renumbered;
  PetscCall(ArchiveRead(archive, MemoryTable(pairs), READ_SHARE, &pairs->memories));
  PetscCall(SendToBodies(bodies->swarm, MemorySize(pairs), &pairs->memories));
  if (CountFunctions(lcp) < scene.functions)
    PetscCall(PetscPrintf(bodies->comm,
                          "%s: the run had %d functions of its application (forces, sources, motions), which no file "
                          "can hold; this one has %d\n",
                          archive->path, scene.functions, CountFunctions(lcp)));
  PetscFunctionReturn(PETSC_SUCCESS);
}
