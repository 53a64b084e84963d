/* Reads the columns that become user fields, and tells those of text from those of numbers. */
#include "io/formats/body_row.h"

/* Text is only counted here, since the whole column tells whether it is a mistake. */
bool ColumnReadField(Reader *reader, FileColumn *column, const char *text, double *value)
{
  const char *name = reader->user_names[column->field];
  PetscBool   flag = PETSC_FALSE;

  *value = 0;
  if (!*text) return true;
  if (ReaderIsNumber(reader, text)) return column->numbers++, ReaderUserValue(reader, name, text, value);
  if (column->meaning.claim == CLAIM_MAPPED) {
    if (!ParseLogical(text, &flag)) return ReaderUserValue(reader, name, text, value);
    *value = flag;
  } else if (!column->texts++) {
    column->starts_with_text = !column->numbers;
    column->first_text.line = reader->line;
    snprintf(column->first_text.text, sizeof(column->first_text.text), "%.60s", text);
  }
  return true;
}

bool ColumnsFinish(Reader *reader)
{
  const Columns *file = reader->state;
  char           entry[2 * MAX_NAME], option[MESSAGE_SIZE / 4];

  for (int c = 0; c < file->count && !reader->error[0]; c++) {
    const FileColumn *column = &file->columns[c];

    if (!column->texts) continue;
    reader->user_is_text[column->field] = column->texts + column->starts_with_text > column->numbers;
    if (reader->user_is_text[column->field]) continue;
    reader->line = column->first_text.line;
    snprintf(entry, sizeof(entry), "%s=skip", column->name);
    ReaderSetError(reader, "%s: '%s' is not a number, unlike the column's other cells; %s passes over them all",
                   column->name, column->first_text.text, MappingWith(reader, entry, option));
  }
  return false;
}
