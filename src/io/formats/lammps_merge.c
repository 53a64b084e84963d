/* Joins the partial records of a LAMMPS data file's atoms. */
#include "io/formats/lammps_data.h"

void AtomScaleMass(ReLCPBody *body)
{
  const Solid solid = SolidMake(body->shape, body->size, body->shape_parameters);

  body->mass *= SolidVolume(&solid);
}

static int CompareParts(const void *left, const void *right)
{
  const Record *a = left, *b = right;

  if (a->body.id != b->body.id) return a->body.id < b->body.id ? -1 : 1;
  return a->part != b->part ? a->part - b->part : (a->line > b->line) - (a->line < b->line);
}

/* Merges a part into its atom's record, whose `part` then names the last one merged. */
static bool AddPart(Reader *reader, Record *atom, const Record *part)
{
  ReLCPBody    *body = &atom->body;
  const double *momentum = part->body.force;

  if (part->part == PART_SHAPE ? atom->part != PART_WITHOUT_SHAPE : atom->part > PART_SHAPE)
    return ReaderFail(reader, "id: atom %lld has had such a line, or is no ellipsoid", (long long)body->id);
  if (atom->part == PART_WITHOUT_SHAPE && part->part != PART_SHAPE) return true;
  atom->part = part->part;
  if (part->part == PART_SHAPE) {
    body->shape = part->body.shape;
    Copy(part->body.size, body->size);
    memcpy(body->shape_parameters, part->body.shape_parameters, sizeof(body->shape_parameters));
    memcpy(body->orientation, part->body.orientation, sizeof(body->orientation));
    AtomScaleMass(body);
    return true;
  }
  Copy(part->body.velocity, body->velocity);
  Copy(part->body.angular_velocity, body->angular_velocity);
  /* A hybrid style can give both. LAMMPS turns a sphere by its angular velocity, and an ellipsoid by its momentum. */
  if (Norm(momentum) > 0 && (body->shape != RELCP_SPHERE || Norm(body->angular_velocity) == 0))
    ParticleSetSpin(body, momentum);
  return true;
}

void LammpsDataMerge(Reader *reader, int *count, void *records)
{
  const int fields = reader->user_count;
  int       kept = 0;

  if (*count) qsort(records, (size_t)*count, RecordSize(fields), CompareParts);
  for (int k = 0; k < *count && !reader->error[0]; k++) {
    const Record *part = RecordAt(records, fields, k);

    reader->line = part->line;
    if (part->part <= PART_WITHOUT_SHAPE) memmove(RecordAt(records, fields, kept++), part, RecordSize(fields));
    else if (kept && RecordAt(records, fields, kept - 1)->body.id == part->body.id)
      AddPart(reader, RecordAt(records, fields, kept - 1), part);
    else ReaderFail(reader, "id: no atom has the id %lld", (long long)part->body.id);
  }
  for (int k = 0; k < kept && !reader->error[0]; k++) {
    reader->line = RecordAt(records, fields, k)->line;
    if (RecordAt(records, fields, k)->part == PART_WITHOUT_SHAPE)
      ReaderFail(reader, "ellipsoidflag: it is 1, but the Ellipsoids lack this atom");
  }
  *count = kept;
}
