/* One lock file, and what is written in it. sys/lock.h is the interface to these. */
#ifndef RELCP_SYS_LOCK_FILE_H
#define RELCP_SYS_LOCK_FILE_H

#include "sys/sys.h"
#include <pthread.h>
#include <semaphore.h>

/* The text of a lock file. Its first line names the process for people, and its second for programs. */
enum { LOCK_RECORD_SIZE = 512 };

typedef struct {
  char text[LOCK_RECORD_SIZE];
} LockRecord;

typedef enum { PROCESS_ALIVE, PROCESS_GONE, PROCESS_UNKNOWN } ProcessState;

LockRecord   LockRecordOfThisProcess(uint64_t inode);
LockRecord   LockRecordRead(int descriptor); /* empty if it cannot be read */
ProcessState LockRecordProcess(const LockRecord *record, uint64_t inode);
bool         LockRecordsNameOneProcess(const LockRecord *first, const LockRecord *second);
void         LockRecordDescribe(const LockRecord *record, const char *verb, char why[MESSAGE_SIZE]);

enum { RENEWAL_SECONDS = 1 }; /* between a holder's changes to the modification time */

/* It must stay at its address while it is held. */
typedef struct {
  char       path[PETSC_MAX_PATH_LEN];
  int        descriptor;
  LockRecord record;
  bool       from_silent; /* it was taken from a process that may only be suspended */
  pthread_t  renewer;
  sem_t      stop;
} LockFile;

typedef enum { LOCK_TAKEN, LOCK_HELD, LOCK_REMOVED, LOCK_FAILED } LockOutcome;

/* Needs the path. `other` gets the record of whoever holds it instead, and LOCK_FAILED leaves an errno. */
LockOutcome LockFileTake(LockFile *lock, LockRecord *other);
bool        LockFileIsOwn(const LockFile *lock, LockRecord *other);
void        LockFileRelease(LockFile *lock);

#endif
