/* What the laws with friction share, and the list of them. */
#include "contact/laws/law.h"

/* In tolerances: a slip below this needs no row of its own. */
static const double negligible_slip = 1e-6;

extern const ContactLaw cone_law, polyhedral_law, recursive_law;

const ContactLaw *FrictionLaw(int model)
{
  static const ContactLaw *const laws[] = {[RELCP_FRICTION_CONE] = &cone_law,
                                           [RELCP_FRICTION_POLYHEDRAL] = &polyhedral_law,
                                           [RELCP_FRICTION_RECURSIVE] = &recursive_law};

  return (size_t)model < PETSC_STATIC_ARRAY_LENGTH(laws) ? laws[model] : NULL;
}

void FrictionContactMeasure(const FrictionContact *contact, const Bodies *bodies, double values[3])
{
  for (int k = 0; k < 3; k++) values[k] = contact->offset[k] + PairRowApply(&contact->row[k], contact->link, bodies);
}

const PairRow *FrictionNormalRow(const Contacts *contacts, PETSC_UNUSED const Rows *rows, const ContactRow *contact)
{
  return &FrictionOf(contacts, contact)->row[0];
}

PetscErrorCode FrictionBeginContact(Contacts *contacts, const Rows *rows, ContactCandidate *found, Material material,
                                    const ContactRow *earlier, FrictionGuess *guess)
{
  Friction              *friction = &contacts->friction;
  const Pair            *pair = PairOfContact(contacts, &found->contact);
  const FrictionHistory *history = pair->history < 0 ? NULL : &contacts->neighbours.histories.items[pair->history];
  FrictionContact        contact = {.link = LinkOfPair(pair, rows->count), .last_facet = -1, .closing_row = -1};
  double                 values[3];

  PetscFunctionBegin;
  *guess = (FrictionGuess){
      .force = found->force, .negligible = negligible_slip * contacts->rules.tolerance, .depth = found->depth};
  contact.coefficient = material.friction;
  ContactsSetFrictionRows(contacts, found, &contact);
  FrictionContactMeasure(&contact, contacts->bodies, values);
  for (int k = 0; k < 2; k++) {
    guess->free_slip[k] = values[k + 1];
    if (history) guess->ratio[k] = Dot(history->ratio[found->contact.manifold_point], contact.row[k + 1].n);
  }
  /* Frozen friction may have ended outside its cone. */
  DiscProject(contact.coefficient, guess->ratio);
  if (history) guess->slip = history->speed[found->contact.manifold_point] * contacts->rules.dt;
  if (!friction->relaxed && !friction->in_tao)
    contact.de_saxce_shift =
        contact.coefficient * (guess->force > 0 ? guess->slip : hypot(guess->free_slip[0], guess->free_slip[1]));
  found->contact.friction_contact = friction->contacts.count;
  ListPush(&friction->contacts, &contact);
  PetscCall(ListCheck(&friction->contacts.untyped));
  if (earlier) guess->earlier = FrictionOf(contacts, earlier);
  PetscFunctionReturn(PETSC_SUCCESS);
}
