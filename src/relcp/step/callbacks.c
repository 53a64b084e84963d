/* Keeps track of which contexts the application's functions still use. */
#include "relcp/step/callbacks.h"

static PetscErrorCode ListAll(ReLCP lcp, CallbackList *callbacks)
{
  PetscFunctionBegin;
  ComponentsForEach(component, lcp)
    if (component->listcallbacks) component->listcallbacks(lcp, callbacks);
  PetscCall(ListCheck(&callbacks->untyped));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode CallbacksReleaseUnused(ReLCP lcp)
{
  Callbacks   *own = lcp->callbacks;
  CallbackList callbacks = {0};

  PetscFunctionBegin;
  if (!own->owned.count) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(ListAll(lcp, &callbacks));
  for (int k = own->owned.count - 1; k >= 0; k--) {
    const OwnedContext owned = own->owned.items[k];
    bool               in_use = false;

    ListForEach(callback, &callbacks) in_use = in_use || callback->context == owned.context;
    if (in_use) own->owned.items[k].used = true;
    if (in_use || !owned.used) continue;
    own->owned.items[k] = own->owned.items[--own->owned.count];
    PetscCall(owned.destroy(owned.context));
  }
  ListFree(&callbacks.untyped);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Of the functions that decide how the bodies move. */
static PetscErrorCode CountFunctions(ReLCP lcp, int *count)
{
  CallbackList callbacks = {0};

  PetscFunctionBegin;
  *count = 0;
  PetscCall(ListAll(lcp, &callbacks));
  ListForEach(callback, &callbacks) *count += !callback->observes;
  ListFree(&callbacks.untyped);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static void *State(ReLCP lcp)
{
  return lcp->callbacks;
}

static PetscErrorCode Create(ReLCP lcp)
{
  PetscFunctionBegin;
  PetscCall(PetscNew(&lcp->callbacks));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Destroy(ReLCP lcp)
{
  PetscFunctionBegin;
  ListForEach(owned, &lcp->callbacks->owned) PetscCall(owned->destroy(owned->context));
  ListFree(&lcp->callbacks->owned.untyped);
  ListFree(&lcp->callbacks->monitors.untyped);
  PetscCall(PetscFree(lcp->callbacks));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static void ListMonitors(ReLCP lcp, CallbackList *callbacks)
{
  ListForEach(monitor, &lcp->callbacks->monitors) ListPush(callbacks, &(Callback){monitor->context, .observes = true});
}

/* No file can hold a function, so a restart can only say that some are missing. */
static const Datum count_data[] = {{"functions", DATUM_INTEGER, 1, 0, sizeof(int)}, {0}};

static PetscErrorCode Save(ReLCP lcp, Archive *archive)
{
  int count;

  PetscFunctionBegin;
  PetscCall(CountFunctions(lcp, &count));
  PetscCall(ArchiveAddMembers(archive, "Scene", count_data, &count));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Load(ReLCP lcp, Archive *archive, PETSC_UNUSED bool *same_scene)
{
  int stored = 0, count;

  PetscFunctionBegin;
  PetscCall(CountFunctions(lcp, &count));
  PetscCall(ArchiveReadMembers(archive, "Scene", count_data, &stored));
  if (count < stored)
    PetscCall(PetscPrintf(ReLCPComm(lcp),
                          "%s: the run had %d functions of its application (forces, sources, motions), which no file "
                          "can hold; this one has %d\n",
                          archive->path, stored, count));
  PetscFunctionReturn(PETSC_SUCCESS);
}

const Component callback_component = {
    .state = State, .create = Create, .destroy = Destroy, .listcallbacks = ListMonitors, .save = Save, .load = Load};
