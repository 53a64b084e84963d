/* What a trajectory's frames hold beside the bodies: contacts, walls and joints. */
#ifndef RELCP_GROUPS_H
#define RELCP_GROUPS_H

#include <relcp/private/h5.h>
#include <relcp/private/trajectory.h>

enum { FRAME_CHUNK = 256 };

typedef struct {
  bool    with_contacts;
  hsize_t chunk_rows; /* for the contacts */
  Frames *written;
} Groups;

PetscErrorCode GroupsAppend(const Groups *groups, H5File *file, const Snapshot *snapshot);

#endif
