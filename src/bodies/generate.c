/* The layouts of generated bodies: at random, on a lattice, or as chainmail. */
#include "bodies/generate.h"
#include "sys/random.h"

/* Lets a lattice of bodies that just touch fit its box despite rounding. */
static const double fit_tolerance = 1e-12;

/* European four-in-one, in major radii: the rings of a row lean like roof tiles, each row the other way, and each ring
   passes through two of the row before it and two of the row after. Thicker tubes would overlap. */
static const double mail_pitch = 1.6, mail_row_pitch = 1.3, mail_lean = RELCP_PI / 6, mail_thickest_tube = 0.15;

/* In the plane, a flat shape such as a torus lies in it, and the others have their z axis along x. */
static Solid ModelSolid(const Plan *plan)
{
  const ReLCPBody *model = &plan->generator.model;
  Solid            solid = SolidMake(model->shape, model->size, model->shape_parameters);

  if (plan->planar && !ShapeOpsOf(model->shape)->flat) QuatAlong((double[3]){1, 0, 0}, solid.q);
  SolidPrepare(&solid);
  return solid;
}

/* The volume, or the area in the plane. */
static double BodyVolume(const Plan *plan)
{
  const Solid solid = ModelSolid(plan);

  return plan->planar ? SolidProjectedArea(&solid) : SolidVolume(&solid);
}

static double BoxLength(const Plan *plan, int axis)
{
  return plan->bounds[2 * axis + 1] - plan->bounds[2 * axis];
}

static double BodyWidth(const Plan *plan, int axis)
{
  const Solid solid = ModelSolid(plan);

  return SolidExtent(&solid, axis, -1) + SolidExtent(&solid, axis, 1);
}

/* Adds planes of sites wherever the cells have most room to spare, until there are enough. Returns whether they fit. */
static bool ChooseSites(Plan *plan)
{
  int *sites = plan->sites;

  sites[0] = sites[1] = sites[2] = 1;
  while ((double)sites[0] * sites[1] * sites[2] < plan->generator.count) {
    int roomiest = 0;

    for (int k = 1; k < (plan->planar ? 2 : 3); k++)
      if (BoxLength(plan, k) / ((sites[k] + 1) * BodyWidth(plan, k)) >
          BoxLength(plan, roomiest) / ((sites[roomiest] + 1) * BodyWidth(plan, roomiest)))
        roomiest = k;
    sites[roomiest]++;
  }
  for (int k = 0; k < (plan->planar ? 2 : 3); k++)
    if (BoxLength(plan, k) * (1 + fit_tolerance) < sites[k] * BodyWidth(plan, k)) return false;
  return true;
}

static PetscErrorCode ChooseRegion(const Bodies *bodies, Plan *plan)
{
  GeneratorSettings *generator = &plan->generator;
  const int          axes = plan->planar ? 2 : 3;
  const bool         boxed = BoxIsSet(&bodies->box);
  double             region = 1;

  PetscFunctionBegin;
  PetscCheck(generator->count >= 0 && generator->fraction >= 0 && generator->fraction < 1, bodies->comm,
             PETSC_ERR_USER_INPUT, "-relcp_generate: cannot make %" PetscInt_FMT " bodies at a volume fraction of %.7g",
             generator->count, generator->fraction);
  PetscCheck(
      boxed + (generator->count > 0) + (generator->fraction > 0) == 2, bodies->comm, PETSC_ERR_USER_INPUT,
      "-relcp_generate needs exactly two of -relcp_generate_count, -relcp_generate_volume_fraction and -relcp_box");
  memcpy(plan->bounds, bodies->box.bounds, sizeof(plan->bounds));
  plan->new_box = !boxed;
  for (int k = 0; k < 6 && !boxed; k++)
    plan->bounds[k] = (k % 2 ? 0.5 : -0.5) *
                      (k / 2 < axes ? pow(generator->count * BodyVolume(plan) / generator->fraction, 1.0 / axes)
                                    : BodyWidth(plan, 2));
  for (int k = 0; k < axes; k++) {
    PetscCheck(BoxLength(plan, k) > 0, bodies->comm, PETSC_ERR_USER_INPUT,
               "-relcp_generate: -relcp_box has no extent along %c", "xyz"[k]);
    region *= BoxLength(plan, k);
  }
  const double count = generator->count ? generator->count : rint(generator->fraction * region / BodyVolume(plan));

  PetscCheck(count < INT_MAX, bodies->comm, PETSC_ERR_USER_INPUT, "-relcp_generate: %.7g bodies are too many", count);
  generator->count = (PetscInt)count;
  generator->fraction = count * BodyVolume(plan) / region;
  PetscCheck(generator->fraction < 1, bodies->comm, PETSC_ERR_USER_INPUT,
             "-relcp_generate: the bodies would fill %.7g times -relcp_box", generator->fraction);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode PlanMake(const Bodies *bodies, const GeneratorSettings *generator, Plan *plan)
{
  const MPI_Comm   comm = bodies->comm;
  const ReLCPBody *model = &generator->model;
  char             why[WHY_SIZE];

  PetscFunctionBegin;
  *plan = (Plan){.generator = *generator, .planar = bodies->planar};
  PetscCheck(ShapeCheck(model->shape, model->size, model->shape_parameters, why), comm, PETSC_ERR_USER_INPUT,
             "-relcp_generate_%s: %s", strncmp(why, "shape", 5) ? "size" : "parameters", why);
  if (generator->layout != LAYOUT_CHAINMAIL) {
    PetscCall(ChooseRegion(bodies, plan));
    PetscCheck(generator->layout == RELCP_LAYOUT_RANDOM || ChooseSites(plan), comm, PETSC_ERR_USER_INPUT,
               "-relcp_generate: no lattice of %" PetscInt_FMT
               " such bodies fits at a volume fraction of %.7g; lower it, or use random",
               plan->generator.count, plan->generator.fraction);
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  PetscCheck(model->shape == RELCP_TORUS && model->size[0] <= mail_thickest_tube * model->size[1], comm,
             PETSC_ERR_USER_INPUT,
             "-relcp_generate: chainmail needs a torus whose tube radius is at most %.7g of its major radius, not a %s "
             "of size %.7g,%.7g",
             mail_thickest_tube, ShapeKindOf(model->shape)->name, model->size[0], model->size[1]);
  PetscCheck(generator->columns > 0 && generator->rows > 0 && (double)generator->columns * generator->rows < INT_MAX,
             comm, PETSC_ERR_USER_INPUT,
             "-relcp_generate: chainmail cannot have %" PetscInt_FMT " columns and %" PetscInt_FMT " rows",
             generator->columns, generator->rows);
  plan->generator.count = generator->columns * generator->rows;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static void PlaceRing(const GeneratorSettings *generator, PetscInt index, ReLCPBody *ring)
{
  const PetscInt row = index / generator->columns;
  const double   side = row % 2 ? 1 : -1, major = ring->size[1];

  ring->position[0] = major * mail_pitch * (index % generator->columns - (generator->columns - 1) / 2.0 + side / 4);
  ring->position[1] = major * mail_row_pitch * (row - (generator->rows - 1) / 2.0);
  ring->position[2] = 0;
  QuatTurn((double[4]){1}, (double[3]){0, side * mail_lean, 0}, ring->orientation);
}

/* Uniform over all rotations (Shoemake's method), or over those about z. */
static void RandomOrientation(bool planar, uint64_t key, double q[4])
{
  const double share = RandomUniform(key, 3), first = 2 * RELCP_PI * RandomUniform(key, 4),
               second = 2 * RELCP_PI * RandomUniform(key, 5);

  if (planar) QuatTurn(q, (double[3]){0, 0, first}, q);
  else
    q[0] = sqrt(share) * cos(first), q[1] = sqrt(share) * sin(first), q[2] = sqrt(1 - share) * cos(second),
    q[3] = sqrt(1 - share) * sin(second);
}

ReLCPBody PlanPlace(const Plan *plan, PetscInt seed, PetscInt index)
{
  const GeneratorSettings *generator = &plan->generator;
  const bool               random = generator->layout == RELCP_LAYOUT_RANDOM;
  ReLCPBody                body = generator->model;
  const uint64_t           key = RandomStream(seed, RANDOM_PLACEMENT, body.id += index);

  if (generator->layout == LAYOUT_CHAINMAIL) {
    PlaceRing(generator, index, &body);
    return body;
  }
  /* Spare sites are spread evenly through the lattice. */
  int64_t site = random ? 0 : (int64_t)index * plan->sites[0] * plan->sites[1] * plan->sites[2] / generator->count;

  for (int k = 0; k < 3; k++) {
    const double place = k == 2 && plan->planar ? 0.5
                         : random               ? RandomUniform(key, (uint64_t)k)
                                                : ((double)(site % plan->sites[k]) + 0.5) / plan->sites[k];

    body.position[k] = plan->bounds[2 * k] + place * BoxLength(plan, k);
    if (!random) site /= plan->sites[k];
  }
  const Solid solid = ModelSolid(plan);

  /* A registered shape may reach further one way than the other. */
  for (int k = 0; k < 3 && !random; k++)
    body.position[k] += (SolidExtent(&solid, k, -1) - SolidExtent(&solid, k, 1)) / 2;
  memcpy(body.orientation, solid.q, sizeof(solid.q));
  if (random) RandomOrientation(plan->planar, key, body.orientation);
  return body;
}
