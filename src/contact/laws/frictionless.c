/* Contact without friction: one unilateral row. */
#include "contact/laws/law.h"

void FrictionlessFill(const Contacts *contacts, Rows *rows, int row, const ContactCandidate *found,
                      const ContactRow *earlier)
{
  rows->pair[row] = found->row;
  rows->link[row] = LinkOfPair(PairOfContact(contacts, &found->contact), row);
  rows->offset[row] = found->offset;
  rows->force[row] = found->force;
  if (earlier && earlier->friction_contact < 0) rows->transfer[row] = (ForceTransfer){earlier->row, found->depth};
}

static PetscErrorCode Append(Contacts *contacts, Rows *rows, ContactCandidate *found, PETSC_UNUSED Material material,
                             const ContactRow *earlier)
{
  int row;

  PetscFunctionBegin;
  PetscCall(RowsGrow(rows, 1, &row));
  FrictionlessFill(contacts, rows, row, found, earlier);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static int NextRow(PETSC_UNUSED const Contacts *contacts, const ContactRow *contact, int *cursor)
{
  return (*cursor)++ ? -1 : contact->row;
}

static const PairRow *NormalRow(PETSC_UNUSED const Contacts *contacts, const Rows *rows, const ContactRow *contact)
{
  return &rows->pair[contact->row];
}

static double Force(PETSC_UNUSED const Contacts *contacts, const Rows *rows, const ContactRow *contact,
                    double friction[3])
{
  friction[0] = friction[1] = friction[2] = 0;
  return rows->force[contact->row];
}

const ContactLaw frictionless_law = {
    .name = "frictionless", .append = Append, .nextrow = NextRow, .normalrow = NormalRow, .force = Force};
