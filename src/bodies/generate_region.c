/* The region that generated bodies fill: a box, or the inside of a mesh. It decides their number or follows from it. */
#include "bodies/generate.h"
#include "geometry/walls/mesh.h"
#include "sys/random.h"

/* The points that measure the volume within a mesh, to about 0.3%. */
enum { VOLUME_SAMPLES = 100000 };

/* The volume of a body, or its area in the plane. */
static double BodyVolume(const Plan *plan, PetscInt64 index)
{
  const ReLCPBody body = PlanBody(plan, index);
  const Solid     solid = PlanSolid(plan, &body);

  return plan->planar ? SolidProjectedArea(&solid) : SolidVolume(&solid);
}

/* Sets whichever of the two is 0, with the number that comes nearest to the volume. */
static void CountBodies(const Plan *plan, double *count, double *volume)
{
  const double wanted = *volume, first = BodyVolume(plan, 0);

  if (!MixtureIsSet(plan->mixture)) {
    if (*count == 0) *count = rint(wanted / first);
    *volume = *count * first;
    return;
  }
  PetscInt64 done = 0;

  for (*volume = 0; done < (*count > 0 ? (PetscInt64)*count : INT_MAX); done++) {
    const double next = BodyVolume(plan, done);

    if (*count == 0 && *volume + next / 2 > wanted) break;
    *volume += next;
  }
  *count = (double)done;
}

void PlanRandomPoint(const Plan *plan, uint64_t key, double x[3])
{
  for (int k = 0; k < 3; k++)
    x[k] = plan->bounds[2 * k] + (k == 2 && plan->planar ? 0.5 : RandomUniform(key, (uint64_t)k)) * PlanLength(plan, k);
}

/* Narrows the bounds to the mesh's, and gives the share of them that it encloses. */
static PetscErrorCode FitToMesh(const Bodies *bodies, Plan *plan, double *share)
{
  const PetscInt number = plan->generator.inside;
  double         bounds[6], x[3];
  int            inside = 0;

  PetscFunctionBegin;
  PetscCheck(
      number < bodies->walls.count && bodies->walls.items[number].present && bodies->walls.items[number].surface.mesh,
      bodies->comm, PETSC_ERR_USER_INPUT,
      "-relcp_generate_inside: wall %" PetscInt_FMT " is no mesh; the rows of -relcp_walls count from 6", number);
  PetscCheck(plan->generator.layout == RELCP_LAYOUT_RANDOM, bodies->comm, PETSC_ERR_USER_INPUT,
             "-relcp_generate_inside goes with -relcp_generate random");
  PetscCheck((plan->generator.count > 0) != (plan->generator.fraction > 0), bodies->comm, PETSC_ERR_USER_INPUT,
             "-relcp_generate_inside needs exactly one of -relcp_generate_count and -relcp_generate_volume_fraction");
  plan->container = &bodies->walls.items[number].surface;
  MeshWallBounds(plan->container, bounds);
  for (int k = 0; k < 6; k++)
    if (bodies->box.bounds[k] == bodies->box.bounds[k ^ 1]) plan->bounds[k] = bounds[k];
    else plan->bounds[k] = Clamp(bounds[k], bodies->box.bounds[k & ~1], bodies->box.bounds[k | 1]);
  const int samples = plan->generator.count ? VOLUME_SAMPLES / 10 : VOLUME_SAMPLES; /* a count needs only a check */

  for (int sample = 0; sample < samples; sample++) {
    PlanRandomPoint(plan, RandomStream(0, RANDOM_PLACEMENT, sample), x);
    inside += MeshWallEncloses(plan->container, x);
  }
  PetscCheck(inside, bodies->comm, PETSC_ERR_USER_INPUT,
             "-relcp_generate_inside: %s: this mesh encloses nothing within the box; it may be open along only one of "
             "its axes",
             bodies->walls.items[number].place);
  *share = (double)inside / samples;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode PlanChooseRegion(const Bodies *bodies, Plan *plan)
{
  GeneratorSettings *generator = &plan->generator;
  const int          axes = plan->planar ? 2 : 3;
  const bool         boxed = BoxIsSet(&bodies->box);
  double             region = 1, count = generator->count, volume = 0;

  PetscFunctionBegin;
  PetscCheck(generator->count >= 0 && generator->fraction >= 0 && generator->fraction < 1, bodies->comm,
             PETSC_ERR_USER_INPUT, "-relcp_generate: cannot make %" PetscInt_FMT " bodies at a volume fraction of %.7g",
             generator->count, generator->fraction);
  memcpy(plan->bounds, bodies->box.bounds, sizeof(plan->bounds));
  if (generator->inside) PetscCall(FitToMesh(bodies, plan, &region));
  else
    PetscCheck(
        boxed + (generator->count > 0) + (generator->fraction > 0) == 2, bodies->comm, PETSC_ERR_USER_INPUT,
        "-relcp_generate needs exactly two of -relcp_generate_count, -relcp_generate_volume_fraction and -relcp_box");
  plan->new_box = !boxed && !generator->inside;
  if (count > 0) CountBodies(plan, &count, &volume);
  for (int k = 0; k < 6 && plan->new_box; k++)
    plan->bounds[k] =
        (k % 2 ? 0.5 : -0.5) * (k / 2 < axes ? pow(volume / generator->fraction, 1.0 / axes) : plan->widths[2]);
  for (int k = 0; k < axes; k++) {
    PetscCheck(PlanLength(plan, k) > 0, bodies->comm, PETSC_ERR_USER_INPUT,
               "-relcp_generate: -relcp_box has no extent along %c", "xyz"[k]);
    region *= PlanLength(plan, k);
  }
  /* Counting a mixture takes as long as making it, so an absurd number is refused first. */
  if (count == 0 && generator->fraction * region > INT_MAX * plan->largest_volume)
    count = generator->fraction * region / BodyVolume(plan, 0);
  else if (count == 0) volume = generator->fraction * region, CountBodies(plan, &count, &volume);
  PetscCheck(count < INT_MAX, bodies->comm, PETSC_ERR_USER_INPUT, "-relcp_generate: %.7g bodies are too many", count);
  generator->count = (PetscInt)count;
  generator->fraction = volume / region;
  PetscCheck(generator->fraction < 1, bodies->comm, PETSC_ERR_USER_INPUT,
             "-relcp_generate: the bodies would fill %.7g times %s", generator->fraction,
             generator->inside ? "the mesh" : "-relcp_box");
  PetscFunctionReturn(PETSC_SUCCESS);
}
