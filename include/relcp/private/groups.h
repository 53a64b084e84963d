/* What a trajectory's frames hold beside the bodies: contacts, walls and joints. */
#ifndef RELCP_GROUPS_H
#define RELCP_GROUPS_H

#include <relcp/private/h5.h>
#include <relcp/private/output.h>

enum { FRAME_CHUNK = 256 };

typedef struct {
  int64_t frames, rows; /* written so far */
} Group;

typedef struct {
  bool    with_contacts;
  hsize_t chunk_rows; /* for the contacts */
  Group   contacts, walls, joints;
} Groups;

PetscErrorCode GroupsAppend(Groups *groups, H5File *file, int64_t frame, const Snapshot *snapshot);

#endif
