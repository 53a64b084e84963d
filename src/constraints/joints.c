/* Keeps each joint on the rank of its first body. A joint finds its bodies by visiting the home ranks of their ids, so
   no rank has to know all bodies or all joints. */
#include <relcp/private/joints.h>

void JointName(const Joints *joints, const Joint *joint, char name[PLACE_SIZE])
{
  if (joint->file < 0) snprintf(name, PLACE_SIZE, "Joint %lld", (long long)joint->index);
  else
    snprintf(name, PLACE_SIZE, "%s:%lld", ((const JointFile *)joints->files.items)[joint->file].path,
             (long long)joint->line);
}

PetscErrorCode JointsAdd(Joints *joints, int count, const Joint added[], const char *path)
{
  PetscInt64 own = count, end, total;
  JointFile  file = {""};

  PetscFunctionBegin;
  if (path) snprintf(file.path, sizeof(file.path), "%s", path);
  PetscCallMPI(MPI_Scan(&own, &end, 1, MPIU_INT64, MPI_SUM, joints->bodies->comm));
  PetscCallMPI(MPI_Allreduce(&own, &total, 1, MPIU_INT64, MPI_SUM, joints->bodies->comm));
  if (path && total) ListAppend(&joints->files, &file, sizeof(file));
  PetscCall(ListCheck(&joints->files));
  for (int k = 0; k < count; k++) {
    Joint joint = added[k];

    joint.index = joints->added + end - own + k;
    joint.file = path ? joints->files.count - 1 : -1;
    ListAppend(&joints->list, &joint, sizeof(joint));
  }
  joints->added += total;
  PetscCall(ListCheck(&joints->list));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode JointsDestroy(Joints *joints)
{
  PetscFunctionBegin;
  ListFree(&joints->files);
  ListFree(&joints->list);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static bool IsLost(const Joint *joint)
{
  return joint->rank[0] < 0 || (!joint->given.ground && joint->rank[1] < 0);
}

enum { TO_FIRST_BODY = 2 };

/* Stops 0 and 1 are the homes of the two ids, where a joint learns the place of that body. */
static PetscErrorCode Travel(Joints *joints, const Directory *d, int stop)
{
  Joint *arrived;
  int   *destinations, count;

  PetscFunctionBegin;
  PetscCall(PetscMalloc1(joints->list.count + 1, &destinations));
  for (int k = 0; k < joints->list.count; k++) {
    const Joint *joint = (const Joint *)joints->list.items + k;

    destinations[k] = stop < TO_FIRST_BODY ? IdHome(joint->given.id[stop], d->size) : PetscMax(joint->rank[0], 0);
  }
  PetscCall(Exchange(joints->bodies->comm, joints->list.count, destinations, sizeof(Joint), joints->list.items, &count,
                     &arrived, NULL));
  joints->list.count = 0;
  for (Joint *joint = arrived; joint < arrived + count; joint++) {
    if (stop < TO_FIRST_BODY) {
      const PlacedId *found = FindId(d->count, d->ids, joint->given.id[stop]);

      joint->rank[stop] = found ? (int)(found->place % d->size) : -1;
      joint->point[stop] = found ? (int)(found->place / d->size) : -1;
    } else if (joint->bound && IsLost(joint)) continue;
    ListAppend(&joints->list, joint, sizeof(*joint));
  }
  PetscCall(PetscFree(destinations));
  PetscCall(PetscFree(arrived));
  PetscCall(ListCheck(&joints->list));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static int CompareJoints(const void *left, const void *right)
{
  const Joint *a = left, *b = right;

  return (a->index > b->index) - (a->index < b->index);
}

/* Either body's owner may hold their pair. */
static PetscErrorCode ExemptPartners(const Joints *joints)
{
  Bodies *bodies = joints->bodies;
  IdPair *sent, *arrived;
  int    *owners, count = 0;

  PetscFunctionBegin;
  bodies->exempt.count = 0;
  PetscCall(PetscMalloc2(joints->list.count + 1, &sent, joints->list.count + 1, &owners));
  for (int k = 0; k < joints->list.count; k++) {
    const Joint *joint = (const Joint *)joints->list.items + k;

    if (joint->given.ground || joint->given.collide) continue;
    sent[count] = IdPairOf(joint->given.id[0], joint->given.id[1]);
    ListAppend(&bodies->exempt, &sent[count], sizeof(IdPair));
    owners[count++] = joint->rank[1];
  }
  PetscCall(Exchange(bodies->comm, count, owners, sizeof(IdPair), sent, &count, &arrived, NULL));
  for (int k = 0; k < count; k++) ListAppend(&bodies->exempt, &arrived[k], sizeof(IdPair));
  PetscCall(ListCheck(&bodies->exempt));
  if (bodies->exempt.count) qsort(bodies->exempt.items, (size_t)bodies->exempt.count, sizeof(IdPair), CompareIdPairs);
  PetscCall(PetscFree2(sent, owners));
  PetscCall(PetscFree(arrived));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode BorrowPartners(Joints *joints, int rank)
{
  Joint *all = joints->list.items;
  Loan  *wanted;
  int   *indices;

  PetscFunctionBegin;
  PetscCall(PetscMalloc2(joints->list.count + 1, &wanted, joints->list.count + 1, &indices));
  for (int k = 0; k < joints->list.count; k++)
    wanted[k] = all[k].given.ground ? (Loan){rank, -1} : (Loan){all[k].rank[1], all[k].point[1]};
  PetscCall(HaloPin(joints->bodies, joints->list.count, wanted, indices));
  for (int k = 0; k < joints->list.count; k++) all[k].link = (Link){0, all[k].point[0], indices[k]};
  PetscCall(PetscFree2(wanted, indices));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode RefuseLost(const Joints *joints)
{
  char message[MESSAGE_SIZE] = "", name[PLACE_SIZE];

  PetscFunctionBegin;
  for (int k = 0; k < joints->list.count && !message[0]; k++) {
    const Joint *joint = (const Joint *)joints->list.items + k;
    const int    side = joint->rank[0] >= 0;

    if (!IsLost(joint)) continue;
    JointName(joints, joint, name);
    snprintf(message, sizeof(message), "%s: %c: no body has the id %lld%s", name, "ij"[side],
             (long long)joint -> given.id[side],
             side && joint->file >= 0 && !joint->joins_caps ? "; leave the cell empty for the ground" : "");
  }
  PetscCall(MessageRaise(joints->bodies->comm, PETSC_ERR_USER_INPUT, message));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode BindNew(Joints *joints, double time)
{
  char message[MESSAGE_SIZE] = "", name[PLACE_SIZE], why[MESSAGE_SIZE / 2];

  PetscFunctionBegin;
  for (int k = 0; k < joints->list.count && !message[0]; k++) {
    Joint *joint = (Joint *)joints->list.items + k;

    if (joint->bound || JointBind(joints, joint, time, why)) continue;
    JointName(joints, joint, name);
    snprintf(message, sizeof(message), "%s: %s", name, why);
  }
  PetscCall(MessageRaise(joints->bodies->comm, PETSC_ERR_USER_INPUT, message));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode JointsFollowBodies(Joints *joints, double time)
{
  Directory directory;

  PetscFunctionBegin;
  if (!joints->added) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(DirectoryCreate(joints->bodies->swarm, &directory));
  for (int stop = 0; stop <= TO_FIRST_BODY; stop++) PetscCall(Travel(joints, &directory, stop));
  PetscCall(PetscFree(directory.ids));
  if (joints->list.count) qsort(joints->list.items, (size_t)joints->list.count, sizeof(Joint), CompareJoints);
  PetscCall(RefuseLost(joints));
  PetscCall(ExemptPartners(joints));
  PetscCall(BorrowPartners(joints, directory.rank));
  PetscCall(BindNew(joints, time));
  PetscFunctionReturn(PETSC_SUCCESS);
}
