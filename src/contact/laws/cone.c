/* Coulomb friction with the round cone: three rows, which the Tao projects onto the cone together. */
#include "contact/laws/law.h"

static PetscErrorCode Append(Contacts *contacts, Rows *rows, ContactCandidate *found, Material material,
                             const ContactRow *earlier)
{
  Friction     *friction = &contacts->friction;
  FrictionGuess guess;
  int           r;

  PetscFunctionBegin;
  PetscCall(FrictionBeginContact(contacts, rows, found, material, earlier, &guess));
  FrictionContact *contact = FrictionOf(contacts, &found->contact);

  PetscCall(RowsGrow(rows, 3, &r));
  for (int k = 0; k < 3; k++) {
    rows->pair[r + k] = contact->row[k];
    rows->link[r + k] = (Link){r + k, contact->link.a, contact->link.b};
    rows->offset[r + k] = contact->offset[k] + (k ? 0 : contact->de_saxce_shift);
    rows->force[r + k] = guess.force * (k ? guess.ratio[k - 1] : 1);
    rows->kind[r + k] = RELCP_BLOCK_CONE;
  }
  rows->friction[r] = contact->coefficient;
  rows->coulomb[r] = friction->in_tao && !friction->relaxed;
  if (guess.earlier) rows->transfer[r] = (ForceTransfer){guess.earlier->link.row, guess.depth};
  PetscFunctionReturn(PETSC_SUCCESS);
}

static int NextRow(PETSC_UNUSED const Contacts *contacts, const ContactRow *contact, int *cursor)
{
  return *cursor < 3 ? contact->row + (*cursor)++ : -1;
}

static double Force(const Contacts *contacts, const Rows *rows, const ContactRow *contact, double friction[3])
{
  return FrictionContactForce(&contacts->friction.contacts.items[contact->friction_contact], &rows->force[contact->row],
                              friction);
}

static double Assess(PETSC_UNUSED const Friction *friction, FrictionContact *contact, PETSC_UNUSED double gap,
                     PETSC_UNUSED bool loaded)
{
  return hypot(contact->slip[0], contact->slip[1]);
}

/* Under a Tao that cannot solve Coulomb's law, the QP freezes the limits of the cones that obey it. */
static PetscErrorCode Freeze(Contacts *contacts, Rows *rows, const ContactRow *contact)
{
  rows->offset[contact->row] -= FrictionOf(contacts, contact)->de_saxce_shift;
  rows->coulomb[contact->row] = true;
  return PETSC_SUCCESS;
}

static void Thaw(Contacts *contacts, Rows *rows, const ContactRow *contact)
{
  rows->offset[contact->row] += FrictionOf(contacts, contact)->de_saxce_shift;
  rows->coulomb[contact->row] = false;
}

const ContactLaw cone_law = {.name = "cone",
                             .cones = true,
                             .append = Append,
                             .nextrow = NextRow,
                             .normalrow = FrictionNormalRow,
                             .force = Force,
                             .assess = Assess,
                             .freeze = Freeze,
                             .thaw = Thaw};
