/* Ends the fixed-point iteration of refine.c with one solve in which the friction is frozen, and measures the error
   that this leaves in Coulomb's law. */
#include "contact/laws/law.h"
#include "lcp/qp/coulomb.h"

PetscErrorCode FrictionFreeze(Contacts *contacts, Rows *rows)
{
  PetscFunctionBegin;
  ListForEach(row, &contacts->rows) {
    FrictionContact *contact = FrictionOf(contacts, row);

    if (!contact || contact->mobility == 0) continue;
    PetscCall(contacts->law->freeze(contacts, rows, row));
    contact->frozen = true;
  }
  contacts->friction.frozen = true;
  PetscFunctionReturn(PETSC_SUCCESS);
}

void FrictionThaw(Contacts *contacts, Rows *rows)
{
  ListForEach(row, &contacts->rows) {
    FrictionContact *contact = FrictionOf(contacts, row);

    if (!contact) continue;
    contact->closed = false;
    if (contact->frozen) contacts->law->thaw(contacts, rows, row);
    contact->frozen = false;
  }
  contacts->friction.frozen = false;
}

/* As a gap: how far the friction exceeds its limit; or else how far it falls short of the most dissipation, unless the
   slip is less than that. */
static double LawError(const Contacts *contacts, FrictionContact *contact, double normal, const double friction[3])
{
  const double limit = contact->coefficient * normal, excess = Norm(friction) - limit;
  const double slip = contacts->law->refine ? hypot(contact->slip[0], contact->slip[1])
                                            : contacts->law->assess(&contacts->friction, contact, 0, true);
  double       dissipation = 0;

  for (int k = 0; k < 2; k++) dissipation -= Dot(friction, contact->row[k + 1].n) * contact->slip[k];
  return Max(contact->mobility * excess,
             slip > 0 ? Clamp(contact->mobility * (limit - dissipation / slip), 0, slip) : 0);
}

PetscErrorCode FrictionMeasureError(Contacts *contacts, const Rows *rows, double *relative)
{
  double squares[2] = {0};

  PetscFunctionBegin;
  ListForEach(row, &contacts->rows) {
    FrictionContact *contact = FrictionOf(contacts, row);
    double           friction[3];

    if (!contact) continue;
    const double normal = contacts->law->force(contacts, rows, row, friction),
                 error = LawError(contacts, contact, normal, friction);

    squares[0] += error * error;
    squares[1] += PetscSqr(contact->mobility * normal);
  }
  PetscCall(Reduce(contacts->bodies->comm, MPI_SUM, 2, squares));
  *relative = RelativeError(sqrt(squares[0]), sqrt(squares[1]));
  PetscFunctionReturn(PETSC_SUCCESS);
}
