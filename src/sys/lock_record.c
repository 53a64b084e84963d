/* Names a process in a lock file, and tells whether the one that is named still runs. */
#include "sys/lock_file.h"
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

enum { WORD_SIZE = 128 };

LockRecord LockRecordRead(int descriptor)
{
  LockRecord record = {""};

  if (pread(descriptor, record.text, sizeof(record.text) - 1, 0) < 0) record.text[0] = '\0';
  return record;
}

static LockRecord ReadStart(const char *path)
{
  const int        descriptor = open(path, O_RDONLY | O_CLOEXEC);
  const LockRecord start = LockRecordRead(descriptor);

  if (descriptor >= 0) close(descriptor);
  return start;
}

/* Processes with the same scope see each other under the same numbers. Containers may share a host's name but not its
   processes, so this adds the boot and the namespace. Returns false where Linux's /proc does not tell. */
static bool FindScope(const char *host, char scope[WORD_SIZE])
{
  const LockRecord boot = ReadStart("/proc/sys/kernel/random/boot_id");
  struct stat      space;
  const bool       known = boot.text[0] && !stat("/proc/self/ns/pid", &space);

  snprintf(scope, WORD_SIZE, "%llx/%.36s/%llu", (unsigned long long)TextHash(host), known ? boot.text : "unknown",
           known ? (unsigned long long)space.st_ino : 0);
  return known;
}

/* The time of its start tells a process from a later one with its number. Returns false if that cannot be read. */
static bool FindStart(long process, unsigned long long *start, bool *ended)
{
  enum { FIELDS_BEFORE_START = 20 }; /* of /proc/PID/stat, from the name on */
  char path[WORD_SIZE];

  snprintf(path, sizeof(path), "/proc/%ld/stat", process);
  const LockRecord status = ReadStart(path);
  const char      *field = strrchr(status.text, ')');

  *ended = field && (!strncmp(field, ") Z", 3) || !strncmp(field, ") X", 3));
  for (int k = 0; field && k < FIELDS_BEFORE_START; k++) field = strchr(field + 1, ' ');
  *start = field ? strtoull(field, NULL, 10) : 0;
  return field;
}

LockRecord LockRecordOfThisProcess(uint64_t inode)
{
  const char        *job = getenv("SLURM_JOB_ID");
  const long         process = getpid();
  char               host[WORD_SIZE] = "", scope[WORD_SIZE];
  unsigned long long start;
  LockRecord         record;

  gethostname(host, sizeof(host) - 1);
  FindScope(host, scope);
  FindStart(process, &start, &(bool){false});
  snprintf(record.text, sizeof(record.text), "process %ld on %s%s%.32s\n%s %ld %llu %llu\n", process, host,
           job ? ", Slurm job " : "", job ? job : "", scope, process, start, (unsigned long long)inode);
  return record;
}

ProcessState LockRecordProcess(const LockRecord *record, uint64_t inode)
{
  const char        *line = strchr(record->text, '\n');
  char               host[WORD_SIZE] = "", own_scope[WORD_SIZE], scope[WORD_SIZE];
  int                process;
  unsigned long long start, start_now, locked_inode;
  bool               ended;

  gethostname(host, sizeof(host) - 1);
  if (!line || sscanf(line, "%127s %9d %19llu %20llu", scope, &process, &start, &locked_inode) != 4 || process <= 0 ||
      !FindScope(host, own_scope) || strcmp(scope, own_scope) != 0)
    return PROCESS_UNKNOWN;
  /* A lock file that was copied with its folder locks nothing. */
  if (locked_inode != inode || (kill(process, 0) && errno == ESRCH)) return PROCESS_GONE;
  if (!FindStart(process, &start_now, &ended)) return PROCESS_UNKNOWN;
  return ended || start_now != start ? PROCESS_GONE : PROCESS_ALIVE;
}

/* The records of one process differ only in their last word, the inode. */
bool LockRecordsNameOneProcess(const LockRecord *first, const LockRecord *second)
{
  const char *last = strrchr(first->text, ' ');

  return last && !strncmp(first->text, second->text, (size_t)(last + 1 - first->text));
}

void LockRecordDescribe(const LockRecord *record, const char *verb, char why[MESSAGE_SIZE])
{
  int length = 0;

  while (record->text[length] >= ' ' && record->text[length] <= '~') length++;
  snprintf(why, MESSAGE_SIZE, "another job %s%s%.*s", verb, length ? ": " : "", length, record->text);
}
