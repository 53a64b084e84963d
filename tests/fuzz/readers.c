/* A target for libFuzzer. Each input goes to every reader of text, which must either give sound bodies or say why not.
 */
#include <fcntl.h>
#include <relcp/private/reader.h>
#include <unistd.h>

static void Require(bool condition)
{
  if (!condition) abort();
}

static void ReadBodies(const char *path, PetscInt frame)
{
  static Reader reader;
  static double storage[sizeof(Record) / sizeof(double) + MAX_COLUMNS];
  Record       *record = (Record *)storage;
  List          parts = {0};
  char          why[WHY_SIZE];

  memset(&reader, 0, sizeof(reader));
  reader.settings = (ReadSettings){.frame = frame, .radius = 0.5, .columns = (char[]){"c_q=radius"}};
  for (bool open = ReaderOpen(&reader, path); open && reader.next(&reader, memset(record, 0, sizeof(Record)));
       reader.bodies++) {
    if (reader.in_parts) ListAppend(&parts, record, sizeof(Record));
    else Require(ShapeCheck(record->body.shape, record->body.size, record->body.shape_parameters, why));
  }
  if (!reader.error[0]) LammpsDataMerge(&reader, &parts.count, parts.items);
  Require(!reader.error[0] || !strncmp(reader.error, path, strlen(path)));
  ListFree(&parts);
  ListFree(&reader.joints);
  ReaderClose(&reader);
  HullsForget();
}

static PetscErrorCode ReadTables(const char *path)
{
  Bodies bodies = {.comm = PETSC_COMM_SELF};
  Joints joints = {.bodies = &bodies};

  PetscFunctionBeginUser;
  Require(JointsLoad(&joints, path) == 0 || joints.list.count == 0);
  PetscCall(JointsDestroy(&joints));
  const PetscErrorCode refusal = WallsLoad(PETSC_COMM_SELF, &bodies.walls, path, 0);

  Require(!refusal || refusal == PETSC_ERR_USER_INPUT);
  ListFree(&bodies.walls);
  PetscFunctionReturn(PETSC_SUCCESS);
}

int LLVMFuzzerInitialize(PETSC_UNUSED int *argc, PETSC_UNUSED char ***argv)
{
  Require(!PetscOptionsSetValue(NULL, "-no_signal_handler", NULL) && !PetscInitializeNoArguments());
  Require(!PetscPushErrorHandler(PetscReturnErrorHandler, NULL));
  return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
  static const char *const paths[] = {"input.csv", "input.dat", "input.xyz", "input.dump", "input.data"};
  const int                file = open(paths[0], O_WRONLY | O_CREAT, 0600);

  /* Emptying the file first would make some file systems wait for the disk. */
  Require(file >= 0 && write(file, data, size) == (ssize_t)size && !ftruncate(file, (off_t)size) && !close(file));
  for (size_t k = 0; k < PETSC_STATIC_ARRAY_LENGTH(paths); k++) {
    Require(!k || !access(paths[k], R_OK) || !symlink(paths[0], paths[k]));
    ReadBodies(paths[k], size % 2 ? -1 : 0);
  }
  Require(!ReadTables(paths[0]));
  return 0;
}
