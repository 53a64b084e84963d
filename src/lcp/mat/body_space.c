/* Builds the graph of the matrix in body space from the rows, and has it analysed for the Cholesky factorisation. */
#include "lcp/mat/operators.h"

static void AppendTerm(BodySpace *space, Term term)
{
  if (Dot(term.value, term.value) > 0) ListPush(&space->terms, &term);
}

static PetscErrorCode FindTerms(const Delassus *delassus, BodySpace *space)
{
  const Jacobian *J = delassus->jacobian;
  const Mobility *blocks;
  Mobility       *shared;
  WideMobility   *roots;

  PetscFunctionBegin;
  PetscCall(JacobianShareMobility(J, delassus->W, &blocks, &shared));
  PetscCall(PetscMalloc1(J->bodies->total + 1, &roots));
  for (int i = 0; i < J->bodies->total; i++) {
    const WideMobility wide = MobilityWiden(&blocks[i], 1);

    MobilityFactor(&wide, &roots[i]);
  }
  space->terms.count = 0;
  for (int r = 0; r < J->rows.count; r++) {
    for (int side = 0; side < 2; side++) {
      const int body = side ? J->rows.link[r].b : J->rows.link[r].a;
      double    z[MOTION];

      if (body < 0) continue;
      PairRowReduce(&delassus->scaled[r], side, &roots[body], z);
      if (space->parts == 1) AppendTerm(space, (Term){{z[0], z[1], z[5]}, body, r});
      else
        for (int part = 0; part < 2; part++)
          AppendTerm(space, (Term){{z[NODE * part], z[NODE * part + 1], z[NODE * part + 2]}, 2 * body + part, r});
    }
  }
  PetscCall(PetscFree(roots));
  PetscCall(PetscFree(shared));
  PetscCall(ListCheck(&space->terms.untyped));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Labels the nodes as in cholesky.h. A node's level is the highest bit in which the rank of any of its users differs
   from that of its owner. */
static PetscErrorCode LabelNodes(const Bodies *bodies, BodySpace *space)
{
  const Term        *terms = space->terms.items;
  const PetscSFNode *owners = bodies->halo.received.items;
  const int          owned = space->parts * bodies->owned, nodes = space->graph.nodes;
  PetscInt64        *label = space->graph.label, first = 0;
  double(*values)[NODE] = space->values.items;
  int rank;

  PetscFunctionBegin;
  for (int v = 0; v < nodes; v++) label[v] = NODE_UNUSED;
  for (int t = 0; t < space->terms.count; t++) label[terms[t].node] = NODE_PRIVATE;
  if (!bodies->halo.sf) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCallMPI(MPI_Comm_rank(bodies->comm, &rank));
  PetscCallMPI(MPI_Scan(&(PetscInt64){owned}, &first, 1, MPIU_INT64, MPI_SUM, bodies->comm));
  PetscCall(PetscArrayzero(values, nodes));
  for (int v = owned; v < nodes; v++)
    if (label[v] == NODE_PRIVATE) values[v][0] = 1 + ilogb(rank ^ (int)owners[(v - owned) / space->parts].rank);
  PetscCall(HaloReduce(bodies, BodySpaceUnit(space), MPI_MAX, values));
  for (int v = 0; v < owned; v++) values[v][1] = (double)(first - owned + v);
  PetscCall(HaloBroadcast(bodies, BodySpaceUnit(space), values));
  for (int v = 0; v < nodes; v++)
    if (values[v][0] > 0 && (v < owned || label[v] == NODE_PRIVATE))
      label[v] = ((PetscInt64)values[v][0] << LEVEL_SHIFT) + (PetscInt64)values[v][1];
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MakeGraph(const Bodies *bodies, BodySpace *space)
{
  const Term *terms = space->terms.items;
  const int   nodes = space->parts * bodies->total;
  const List *lists[] = {&space->labels.untyped, &space->x.untyped, &space->values.untyped, &space->diagonal.untyped};

  PetscFunctionBegin;
  ListSetCount(&space->labels, nodes + 1);
  ListSetCount(&space->x, nodes + 1);
  ListSetCount(&space->values, nodes + 1);
  ListSetCount(&space->diagonal, nodes + 1);
  for (size_t k = 0; k < PETSC_STATIC_ARRAY_LENGTH(lists); k++) PetscCall(ListCheck(lists[k]));
  space->ends.count = 0;
  for (int t = 0; t < space->terms.count; t++)
    for (int u = t + 1; u < space->terms.count && terms[u].row == terms[t].row; u++)
      ListPush(&space->ends, &(int[2]){terms[t].node, terms[u].node});
  PetscCall(ListCheck(&space->ends.untyped));
  space->graph = (Graph){nodes, space->ends.count, space->labels.items, space->x.items, space->ends.items};
  for (int v = 0; v < nodes; v++) Copy(bodies->body[v / space->parts].solid.x, space->graph.x[v]);
  PetscCall(LabelNodes(bodies, space));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode BodySpaceAnalyse(Delassus *delassus)
{
  const Jacobian *J = delassus->jacobian;
  BodySpace      *space = &delassus->space;

  PetscFunctionBegin;
  if (space->analysed) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PetscLogEventBegin(relcp_events.analyse, 0, 0, 0, 0));
  space->parts = J->bodies->planar ? 1 : 2;
  PetscCall(FindTerms(delassus, space));
  PetscCall(MakeGraph(J->bodies, space));
  space->cholesky.comm = J->comm;
  PetscCall(PetscObjectGetNewTag((PetscObject)delassus->A, &space->cholesky.tag));
  PetscCall(CholeskyAnalyse(&space->cholesky, &space->graph, space->epoch == J->rows.epoch));
  space->epoch = J->rows.epoch;
  space->analysed = true;
  PetscCall(PetscLogEventEnd(relcp_events.analyse, 0, 0, 0, 0));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode BodySpaceDestroy(BodySpace *space)
{
  List *lists[] = {&space->terms.untyped,    &space->labels.untyped, &space->x.untyped,     &space->ends.untyped,
                   &space->diagonal.untyped, &space->edges.untyped,  &space->values.untyped};

  PetscFunctionBegin;
  for (size_t k = 0; k < PETSC_STATIC_ARRAY_LENGTH(lists); k++) ListFree(lists[k]);
  PetscCall(CholeskyDestroy(&space->cholesky));
  PetscFunctionReturn(PETSC_SUCCESS);
}
