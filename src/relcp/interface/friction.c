/* Friction in the public interface. */
#include <relcp/private/relcpimpl.h>

static const char *const model_names[] = {"cone", "polyhedral", "recursive", "default", NULL};

static PetscErrorCode CheckCoefficient(ReLCP lcp, const char *option, double coefficient)
{
  PetscFunctionBegin;
  PetscValidHeaderSpecific(lcp, RELCP_CLASSID, 1);
  PetscCheck(coefficient >= 0 && isfinite(coefficient), ReLCPComm(lcp), PETSC_ERR_ARG_OUTOFRANGE,
             "%s: a coefficient must be finite and 0 or more, not %.7g", option, coefficient);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPSetFriction - Sets Coulomb's coefficient for all pairs of materials that have none of their own

  Logically Collective

  Options Database Key:
. -relcp_friction <mu> - the default is 0

.seealso: `ReLCPSetPairFriction()`, `ReLCPSetFrictionModel()`
@*/
PetscErrorCode ReLCPSetFriction(ReLCP lcp, PetscReal coefficient)
{
  PetscFunctionBegin;
  PetscCall(CheckCoefficient(lcp, "-relcp_friction", coefficient));
  lcp->contacts.friction.coefficient = coefficient;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPSetPairFriction - Sets the coefficient between two materials, in either order

  Logically Collective

  Options Database Key:
. -relcp_friction_pairs <material,material,mu,...> - any number of such triples

  Bodies and walls have the material 0 unless they are given another.
@*/
PetscErrorCode ReLCPSetPairFriction(ReLCP lcp, PetscInt material, PetscInt other, PetscReal coefficient)
{
  PetscFunctionBegin;
  PetscCall(CheckCoefficient(lcp, "-relcp_friction_pairs", coefficient));
  PetscCall(FrictionSetPair(&lcp->contacts.friction, (int)material, (int)other, coefficient));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPSetFrictionModel - Chooses the rows that stand for the friction cone

  Logically Collective

  Options Database Key:
. -relcp_friction_model <cone|polyhedral|recursive> - the default is cone, or recursive under a Tao type without cones
@*/
PetscErrorCode ReLCPSetFrictionModel(ReLCP lcp, ReLCPFrictionModel model)
{
  PetscFunctionBegin;
  PetscValidHeaderSpecific(lcp, RELCP_CLASSID, 1);
  PetscCheck((unsigned)model <= RELCP_FRICTION_DEFAULT, ReLCPComm(lcp), PETSC_ERR_ARG_OUTOFRANGE,
             "%d is not a ReLCPFrictionModel", (int)model);
  lcp->contacts.friction.wanted = model;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPSetFrictionDirections - Sets the number of directions of `RELCP_FRICTION_POLYHEDRAL`

  Logically Collective

  Options Database Key:
. -relcp_friction_directions <n> - from 3 to 256; the default is 8
@*/
PetscErrorCode ReLCPSetFrictionDirections(ReLCP lcp, PetscInt directions)
{
  PetscFunctionBegin;
  PetscValidHeaderSpecific(lcp, RELCP_CLASSID, 1);
  PetscCheck(directions >= 3 && directions <= MOST_DIRECTIONS, ReLCPComm(lcp), PETSC_ERR_ARG_OUTOFRANGE,
             "A friction cone needs 3 to %d directions, not %" PetscInt_FMT, MOST_DIRECTIONS, directions);
  lcp->contacts.friction.directions = directions;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@
  ReLCPSetFrictionRelaxed - Sets whether to solve the convex relaxation instead of Coulomb's law

  Logically Collective

  Options Database Key:
. -relcp_friction_relaxed <bool> - the default is false

  In the relaxation, a sliding contact lifts off by the coefficient times the slip of one step.
@*/
PetscErrorCode ReLCPSetFrictionRelaxed(ReLCP lcp, PetscBool relaxed)
{
  PetscFunctionBegin;
  PetscValidHeaderSpecific(lcp, RELCP_CLASSID, 1);
  lcp->contacts.friction.relaxed = relaxed;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ReLCPChooseSolver(ReLCP lcp, TaoType *type)
{
  Friction   *friction = &lcp->contacts.friction;
  const char *chosen = lcp->qp.tao_type;
  const bool  on = FrictionIsOn(friction), takes_cones = !chosen || TaoTypeTakesCones(chosen);

  PetscFunctionBegin;
  lcp->qp.coupled = DynamicsCouples(&lcp->dynamics);
  friction->model = friction->wanted != RELCP_FRICTION_DEFAULT ? friction->wanted
                    : takes_cones                              ? RELCP_FRICTION_CONE
                                                               : RELCP_FRICTION_RECURSIVE;
  const bool cones = on && friction->model == RELCP_FRICTION_CONE;

  PetscCall(QpChooseTaoType(&lcp->qp, cones && takes_cones, lcp->sources, type));
  PetscCheck(!cones || takes_cones, ReLCPComm(lcp), PETSC_ERR_USER_INPUT,
             "-relcp_tao_type: '%s' cannot solve -relcp_friction_model cone; use pgs or apgd, or the model recursive "
             "or polyhedral",
             chosen);
  PetscCheck(!on || lcp->growth.sensitivity == 0, ReLCPComm(lcp), PETSC_ERR_USER_INPUT,
             "-relcp_growth_stress_sensitivity cannot be combined with -relcp_friction");
  friction->in_tao = cones && TaoTypeTakesCoulomb(*type);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ReadPairs(ReLCP lcp, const char *text)
{
  PetscFunctionBegin;
  for (const char *next = text; next;) {
    double values[3];
    char  *end;

    for (int k = 0; k < 3; k++, next = end + 1) {
      values[k] = strtod(next, &end);
      const bool sound =
          k < 2 ? *end == ',' && values[k] == rint(values[k]) && fabs(values[k]) <= INT_MAX : *end == ',' || !*end;

      PetscCheck(
          end != next && sound, ReLCPComm(lcp), PETSC_ERR_USER_INPUT,
          "-relcp_friction_pairs: '%s' is not triples of two whole materials and a coefficient, like 0,1,0.3,1,1,0.5",
          text);
    }
    PetscCall(ReLCPSetPairFriction(lcp, (PetscInt)values[0], (PetscInt)values[1], values[2]));
    if (!*end) next = NULL;
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ReLCPReadFrictionOptions(ReLCP lcp, Options o)
{
  Friction *friction = &lcp->contacts.friction;
  int       model = friction->wanted;
  char     *pairs = NULL;

  PetscFunctionBegin;
  PetscCall(OptionReals(o, "-relcp_friction", "Coulomb's coefficient", 1, NOT_NEGATIVE, &friction->coefficient, NULL));
  PetscCall(OptionChoices(o, "-relcp_friction_model", "Rows that stand for the cone", model_names, 1, &model));
  friction->wanted = (ReLCPFrictionModel)model;
  PetscCall(OptionInt(o, "-relcp_friction_directions", "Directions of the polyhedral model", 3, MOST_DIRECTIONS,
                      &friction->directions));
  PetscCall(OptionBool(o, "-relcp_friction_relaxed", "Solve the convex relaxation, in which sliding lifts",
                       &friction->relaxed));
  PetscCall(OptionString(o, "-relcp_friction_pairs", "Coefficients as material,material,mu,...", &pairs));
  const PetscErrorCode refusal = ReadPairs(lcp, pairs);

  PetscCall(PetscFree(pairs));
  PetscCall(refusal);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ReLCPViewFriction(ReLCP lcp, PetscViewer viewer)
{
  const Friction     *friction = &lcp->contacts.friction;
  const MaterialPair *pairs = friction->materials.items;

  PetscFunctionBegin;
  if (!FrictionIsOn(friction)) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PetscViewerASCIIPrintf(viewer, "friction %.7g, model %s, %s\n", friction->coefficient,
                                   model_names[friction->model], friction->relaxed ? "relaxed" : "Coulomb's law"));
  for (int k = 0; k < friction->materials.count; k++)
    PetscCall(PetscViewerASCIIPrintf(viewer, "friction %.7g between materials %d and %d\n", pairs[k].coefficient,
                                     pairs[k].low, pairs[k].high));
  PetscFunctionReturn(PETSC_SUCCESS);
}
