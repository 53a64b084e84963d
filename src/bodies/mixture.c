/* Draws kinds and sizes. A size is the diameter of the sphere of the body's volume. */
#include "bodies/mixture.h"
#include "geometry/shapes/solid.h"
#include "sys/random.h"

/* A log-normal distribution is cut off at so many standard deviations, since one speck would set the tolerance. */
static const double most_deviations = 3;

/* The steps of an additive sequence that fills a square evenly: 2^64 over the root of x^3 = x + 1, and over its square.
 */
static const uint64_t sequence_steps[2] = {0xc13fa9a902a6328fULL, 0x91e10da5c79e7b1dULL};

/* As for the sizes of bodies, with room for any proportions. */
static const double least_diameter = 1e-30, most_diameter = 1e30;

static PetscErrorCode Store(List *list, int count, size_t size, const void *items)
{
  ListResize(list, count, size);
  PetscCall(ListCheck(list));
  return PetscMemmove(list->items, items, size * (size_t)count);
}

static PetscErrorCode CheckSieves(MPI_Comm comm, const char *origin, int count, const double diameters[],
                                  const double passing[])
{
  PetscFunctionBegin;
  for (int k = 1; k < count; k++)
    PetscCheck(diameters[k] > diameters[k - 1] && passing[k] >= passing[k - 1] && isfinite(passing[k]), comm,
               PETSC_ERR_USER_INPUT,
               "%s: %.7g passes the diameter %.7g and %.7g passes %.7g, but a wider sieve must pass at least as much",
               origin, passing[k - 1], diameters[k - 1], passing[k], diameters[k]);
  PetscCheck(passing[0] == 0, comm, PETSC_ERR_USER_INPUT,
             "%s: %.7g passes the finest sieve, of %.7g; add the diameter of the smallest grains, which 0 passes",
             origin, passing[0], diameters[0]);
  PetscCheck(passing[count - 1] == 1 || passing[count - 1] == 100, comm, PETSC_ERR_USER_INPUT,
             "%s: %.7g passes the widest sieve, of %.7g; add the diameter of the largest grains, which 1 or 100 passes",
             origin, passing[count - 1], diameters[count - 1]);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MixtureSetDistribution(MPI_Comm comm, const char *origin, ReLCPSizeDistribution distribution, int count,
                                      const double diameters[], const double passing[], Mixture *mixture)
{
  const bool sieve = distribution == RELCP_SIZES_SIEVE;

  PetscFunctionBegin;
  PetscCheck((unsigned)distribution <= RELCP_SIZES_SIEVE, comm, PETSC_ERR_ARG_OUTOFRANGE,
             "%d is not a ReLCPSizeDistribution", (int)distribution);
  if (distribution == RELCP_SIZES_EQUAL) count = 0;
  else {
    PetscCheck(count >= 2 && count <= (sieve ? MAX_SIEVES : 2), comm, PETSC_ERR_USER_INPUT,
               "%s: it needs %s numbers, not %d", origin, sieve ? "2 to 1000" : "2", count);
    PetscCheck(diameters && (passing || !sieve), comm, PETSC_ERR_ARG_NULL, "%s: an array is NULL", origin);
  }
  for (int k = 0; k < count; k++)
    PetscCheck(diameters[k] >= least_diameter && diameters[k] <= most_diameter, comm, PETSC_ERR_USER_INPUT,
               "%s: %.7g is not from %g to %g", origin, diameters[k], least_diameter, most_diameter);
  PetscCheck(distribution != RELCP_SIZES_UNIFORM || diameters[0] <= diameters[1], comm, PETSC_ERR_USER_INPUT,
             "%s: the smallest diameter, %.7g, is above the largest, %.7g", origin, diameters[0], diameters[1]);
  PetscCheck(distribution != RELCP_SIZES_LOGNORMAL || (diameters[1] >= 1 && diameters[1] <= 10), comm,
             PETSC_ERR_USER_INPUT, "%s: the geometric standard deviation is a factor from 1 to 10, not %.7g", origin,
             diameters[1]);
  if (sieve) PetscCall(CheckSieves(comm, origin, count, diameters, passing));
  PetscCall(Store(&mixture->diameters.untyped, count, sizeof(double), diameters));
  PetscCall(Store(&mixture->passing.untyped, sieve ? count : 0, sizeof(double), passing));
  mixture->distribution = distribution;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MixtureSetKinds(MPI_Comm comm, const char *origin, int count, const ReLCPBody kinds[],
                               const double shares[], bool by_mass, Mixture *mixture)
{
  char   why[WHY_SIZE];
  double total = 0;

  PetscFunctionBegin;
  PetscCheck(count >= 0 && count <= MAX_KINDS, comm, PETSC_ERR_USER_INPUT, "%s: there may be up to %d kinds, not %d",
             origin, MAX_KINDS, count);
  PetscCheck(!count || (kinds && shares), comm, PETSC_ERR_ARG_NULL, "%s: an array is NULL", origin);
  for (int k = 0; k < count; total += shares[k++]) {
    PetscCheck(ShapeCheck(kinds[k].shape, kinds[k].size, kinds[k].shape_parameters, why), comm, PETSC_ERR_USER_INPUT,
               "%s: kind %d: %s", origin, k, why);
    PetscCheck(shares[k] >= 0 && kinds[k].mass >= 0 && isfinite(shares[k] + kinds[k].mass), comm, PETSC_ERR_USER_INPUT,
               "%s: kind %d has the share %.7g and the mass %.7g, but both must be finite and 0 or more", origin, k,
               shares[k], kinds[k].mass);
  }
  PetscCheck(!count || total > 0, comm, PETSC_ERR_USER_INPUT, "%s: all shares are 0", origin);
  PetscCall(Store(&mixture->kinds.untyped, count, sizeof(ReLCPBody), kinds));
  PetscCall(Store(&mixture->shares.untyped, count, sizeof(double), shares));
  mixture->by_mass = by_mass, mixture->has_materials = true;
  PetscFunctionReturn(PETSC_SUCCESS);
}

void MixtureFree(Mixture *mixture)
{
  List *lists[] = {&mixture->diameters.untyped, &mixture->passing.untyped, &mixture->kinds.untyped,
                   &mixture->shares.untyped, &mixture->numbers.untyped};

  for (size_t k = 0; k < PETSC_STATIC_ARRAY_LENGTH(lists); k++) ListFree(lists[k]);
}

static double VolumeOf(const ReLCPBody *body)
{
  const Solid solid = SolidMake(body->shape, body->size, body->shape_parameters);

  return SolidVolume(&solid);
}

/* Under a distribution of sizes, all kinds have the same mean volume. */
PetscErrorCode MixtureWeigh(Mixture *mixture, double density)
{
  double total = 0;

  mixture->numbers.count = 0;
  for (int k = 0; k < mixture->kinds.count; k++) {
    const ReLCPBody *kind = &mixture->kinds.items[k];
    const double     volume = VolumeOf(kind), mass = kind->mass > 0 ? kind->mass : density * volume;

    total += mixture->shares.items[k] / (!mixture->by_mass                            ? 1
                                         : mixture->distribution == RELCP_SIZES_EQUAL ? mass
                                                                                      : mass / volume);
    ListPush(&mixture->numbers, &total);
  }
  ListForEach(number, &mixture->numbers) *number /= total;
  return ListCheck(&mixture->numbers.untyped);
}

/* By bisection, in standard deviations. */
static double NormalQuantile(double quantile)
{
  const double wanted = (2 * quantile - 1) * erf(most_deviations / sqrt(2));
  double       x = 0;

  for (int halving = 1; halving < DBL_MANT_DIG; halving++)
    x += ldexp(erf(x / sqrt(2)) < wanted ? most_deviations : -most_deviations, -halving);
  return x;
}

/* Between two sieves the mass is even in the logarithm of the diameter, as a grading curve is drawn. So the number is
   even in the inverse cube. */
static double GrainsBetween(const Mixture *mixture, int k)
{
  const double *d = mixture->diameters.items, *passing = mixture->passing.items;

  return (passing[k] - passing[k - 1]) / log(d[k] / d[k - 1]) * (pow(d[0] / d[k - 1], 3) - pow(d[0] / d[k], 3));
}

static double SieveQuantile(const Mixture *mixture, double quantile)
{
  const double *d = mixture->diameters.items;
  double        left = 0;
  int           k = 1;

  for (int sieve = 1; sieve < mixture->diameters.count; sieve++) left += quantile * GrainsBetween(mixture, sieve);
  for (; k < mixture->diameters.count - 1 && left >= GrainsBetween(mixture, k); k++) left -= GrainsBetween(mixture, k);
  const double share = left < GrainsBetween(mixture, k) ? left / GrainsBetween(mixture, k) : 1;

  return d[k - 1] / cbrt(1 - share * (1 - pow(d[k - 1] / d[k], 3)));
}

ReLCPBody MixtureBody(const Mixture *mixture, const ReLCPBody *model, int kind, double quantile)
{
  const double *d = mixture->diameters.items;
  ReLCPBody     body = *model;

  if (mixture->kinds.count) {
    const ReLCPBody *own = &mixture->kinds.items[kind];

    body.shape = own->shape, body.mass = own->mass;
    Copy(own->size, body.size);
    memcpy(body.shape_parameters, own->shape_parameters, sizeof(body.shape_parameters));
    if (mixture->has_materials) body.material = own->material;
  }
  if (mixture->distribution == RELCP_SIZES_EQUAL) return body;
  const double diameter = mixture->distribution == RELCP_SIZES_UNIFORM     ? d[0] + quantile * (d[1] - d[0])
                          : mixture->distribution == RELCP_SIZES_LOGNORMAL ? d[0] * pow(d[1], NormalQuantile(quantile))
                                                                           : SieveQuantile(mixture, quantile);
  const double factor = diameter / cbrt(6 * VolumeOf(&body) / RELCP_PI);

  ShapeScale(body.shape, factor, body.size, body.shape_parameters);
  body.mass *= factor * factor * factor;
  return body;
}

ReLCPBody MixtureDraw(const Mixture *mixture, const ReLCPBody *model, PetscInt seed, PetscInt64 index, bool even)
{
  const uint64_t key = RandomStream(seed, RANDOM_MIXTURE, even ? 0 : index);
  double         draws[2];
  int            kind = 0;

  for (int k = 0; k < 2; k++)
    draws[k] = (double)((RandomKey(key, (uint64_t)k) + (uint64_t)index * sequence_steps[k]) >> 11) * 0x1p-53;
  while (kind < mixture->kinds.count - 1 && draws[0] >= mixture->numbers.items[kind]) kind++;
  return MixtureBody(mixture, model, kind, draws[1]);
}
