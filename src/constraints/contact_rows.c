/* Contacts on their way into the LCP. */
#include <relcp/private/contacts.h>

/* A later contact continues the pair's loaded one that acts nearest to it. */
static const ContactRow *NearestLoaded(const Contacts *contacts, const Rows *rows, const Pair *pair,
                                       const ContactRow *later)
{
  const ContactRow *all = contacts->rows.items, *nearest = NULL;
  double            least = INFINITY, apart[3], normal[3], friction[3];

  for (int k = pair->last_row; k >= 0; k = all[k].previous) {
    AddScaled(later->arm[0], -1, all[k].arm[0], apart);
    if (ContactForce(contacts, rows, &all[k], normal, friction) > 0 && Dot(apart, apart) < least)
      least = Dot(apart, apart), nearest = &all[k];
  }
  return nearest;
}

/* The row that a finding continues, if force is to be handed over from it. */
static const ContactRow *Continue(const Contacts *contacts, const Rows *rows, Finding *found, bool first_rows)
{
  const ContactRow *earlier =
      first_rows ? NULL : NearestLoaded(contacts, rows, PairOfContact(contacts, &found->contact), &found->contact);

  if (earlier) found->contact.slot = earlier->slot;
  return contacts->rules.warm ? earlier : NULL;
}

static void FillSmooth(Contacts *contacts, Rows *rows, const Finding *found, Link link, const ContactRow *earlier,
                       int index)
{
  rows->pair[link.row] = found->row;
  rows->link[link.row] = link;
  rows->offset[link.row] = found->offset;
  rows->force[link.row] = found->force;
  if (earlier && earlier->grip < 0) rows->handover[link.row] = (Handover){earlier->row, found->depth};
  if (contacts->rules.stressed_growth)
    ((Lever *)contacts->levers.items)[index] = (Lever){link, {found->lever[0], found->lever[1]}};
}

static void Enlist(Contacts *contacts, Finding *found, int row, int index)
{
  Pair *pair = PairOfContact(contacts, &found->contact);

  found->contact.row = row;
  found->contact.previous = pair->last_row;
  pair->last_row = index;
  ((ContactRow *)contacts->rows.items)[index] = found->contact;
}

static PetscErrorCode AppendRough(Contacts *contacts, Rows *rows, Finding *found, Grip *grip, const ContactRow *earlier)
{
  const Pair     *pair = PairOfContact(contacts, &found->contact);
  const Traction *traction =
      pair->traction < 0 ? NULL : (const Traction *)contacts->pairs.tractions.items + pair->traction;
  GripStart start = {.force = found->force, .small = 1e-6 * contacts->rules.tolerance, .depth = found->depth};
  double    values[3];

  PetscFunctionBegin;
  ContactsFrame(contacts, found, grip);
  GripMeasure(grip, contacts->bodies, values);
  for (int k = 0; k < 2; k++) {
    start.free_slip[k] = values[k + 1];
    if (traction) start.ratio[k] = Dot(traction->ratio[found->contact.slot], grip->row[k + 1].n);
  }
  if (traction) start.slip = traction->speed[found->contact.slot] * contacts->rules.dt;
  if (earlier && earlier->grip >= 0) start.earlier = (const Grip *)contacts->friction.grips.items + earlier->grip;
  found->contact.grip = contacts->friction.grips.count;
  PetscCall(FrictionAppend(&contacts->friction, rows, grip, &start));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Planar bodies that lie on each other or on a floor press on nothing, so they have no friction there. */
double ContactsCoefficient(const Contacts *contacts, const Pair *pair, const double normal[3])
{
  const Bodies *bodies = contacts->bodies;

  if (!contacts->rules.friction || (bodies->planar && normal[0] == 0 && normal[1] == 0)) return 0;
  return FrictionCoefficient(&contacts->friction, bodies->body[pair->i].material,
                             pair->j < 0 ? WallOf(bodies, pair->j)->material : bodies->body[pair->j].material);
}

typedef struct {
  Contacts *contacts;
  Rows     *rows;
  int       first_row;
  int       starts[MAX_CHUNKS + 1]; /* of each list of findings, among the contacts */
} Appending;

/* Without friction each finding has one row, so the threads know their places. */
static void AppendSmoothChunk(Chunk chunk, void *context)
{
  const Appending *a = context;

  for (int index = a->starts[chunk.index]; index < a->starts[chunk.index + 1]; index++) {
    Finding   *found = (Finding *)a->contacts->findings[chunk.index].items + (index - a->starts[chunk.index]);
    const Link link = LinkOfPair(PairOfContact(a->contacts, &found->contact), a->first_row + index - a->starts[0]);

    FillSmooth(a->contacts, a->rows, found, link, Continue(a->contacts, a->rows, found, a->starts[0] == 0), index);
    Enlist(a->contacts, found, link.row, index);
  }
}

static PetscErrorCode AppendAny(const Appending *a, Finding *found, int index)
{
  Contacts         *contacts = a->contacts;
  const Pair       *pair = PairOfContact(contacts, &found->contact);
  const ContactRow *earlier = Continue(contacts, a->rows, found, a->starts[0] == 0);
  const Link        link = LinkOfPair(pair, a->rows->count);
  const double      coefficient = ContactsCoefficient(contacts, pair, found->row.n);

  PetscFunctionBegin;
  if (coefficient == 0) {
    PetscCall(RowsGrow(a->rows, 1, &(int){0}));
    FillSmooth(contacts, a->rows, found, link, earlier, index);
  } else PetscCall(AppendRough(contacts, a->rows, found, &(Grip){.link = link, .coefficient = coefficient}, earlier));
  Enlist(contacts, found, link.row, index);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ContactsAppend(Contacts *contacts, Rows *rows)
{
  Appending a = {.contacts = contacts, .rows = rows, .starts = {contacts->rows.count}};
  int       lists = 1;

  PetscFunctionBegin;
  for (int c = 0; c < MAX_CHUNKS; c++) {
    a.starts[c + 1] = a.starts[c] + contacts->findings[c].count;
    if (contacts->findings[c].count) lists = c + 1;
  }
  ListResize(&contacts->rows, a.starts[lists], sizeof(ContactRow));
  if (contacts->rules.stressed_growth) ListResize(&contacts->levers, a.starts[lists], sizeof(Lever));
  PetscCall(ListCheck(&contacts->rows));
  PetscCall(ListCheck(&contacts->levers));
  if (!contacts->rules.friction) {
    PetscCall(RowsGrow(rows, a.starts[lists] - a.starts[0], &a.first_row));
    ForChunks(0, lists, AppendSmoothChunk, &a);
  }
  for (int c = 0; c < lists; contacts->findings[c++].count = 0)
    for (int k = 0; contacts->rules.friction && k < contacts->findings[c].count; k++)
      PetscCall(AppendAny(&a, (Finding *)contacts->findings[c].items + k, a.starts[c] + k));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ContactsDestroy(Contacts *contacts)
{
  PetscFunctionBegin;
  PetscCall(PairsDestroy(&contacts->pairs));
  FrictionDestroy(&contacts->friction);
  ListFree(&contacts->rows);
  ListFree(&contacts->blows);
  ListFree(&contacts->levers);
  ListFree(&contacts->scratch);
  PetscCall(PetscFree(contacts->per_body));
  PetscCall(PetscFree(contacts->stiffness));
  for (int c = 0; c < MAX_CHUNKS; c++) ListFree(&contacts->findings[c]);
  PetscFunctionReturn(PETSC_SUCCESS);
}
