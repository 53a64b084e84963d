/* The neighbour list, and the cache that keeps its forces for the next list. Walls are neighbours too. */
#ifndef RELCP_CONTACT_NEIGHBOUR_LIST_H
#define RELCP_CONTACT_NEIGHBOUR_LIST_H

#include "contact/skins.h"

/* The manifold points of a pair, which identify its forces from step to step: the nearest points and the two ends of a
   shared span, the keys of a face's Manifold, or the values of SolidFeature(). Any number of rows may share one. */
enum { POINT_NEAREST, POINT_SPAN_END, MANIFOLD_POINTS = 4 };
enum { WHOLE_BODY = -1 };

typedef struct {
  int    i, j;      /* i is an own body; j is a body, or -1 - the index of a wall */
  int    image[3];  /* the periods between their unwrapped positions */
  int    part[2];   /* which part of a compound, patch of a mesh or proxy sphere; or WHOLE_BODY */
  int    last_row;  /* its latest ContactRow in this step, or -1 */
  int    history;   /* its index in NeighbourList.histories, or -1 */
  int    turning;   /* with rolling or twisting friction: its index in Friction.turning, or -1 */
  double gap;       /* at the start of the step; only a lower bound if they are far apart */
  double normal[3]; /* the latest one found */
  double force[MANIFOLD_POINTS];
} Pair;

typedef ListOf(Pair) PairList;

/* Its normal force in the last step. */
static inline double PairLoad(const Pair *pair)
{
  double total = 0;

  for (int k = 0; k < MANIFOLD_POINTS; k++) total += pair->force[k];
  return total;
}

/* The friction at each of a pair's manifold points in the last step. */
typedef struct {
  double ratio[MANIFOLD_POINTS][3]; /* its force over the normal one */
  double speed[MANIFOLD_POINTS];    /* of the slip */
  double torque[3];                 /* of the pair's rolling and twisting friction, on its second body */
} FrictionHistory;

/* What identifies a pair on any rank and in any list. */
typedef struct {
  PetscInt64 id[2];
  int        image[3], wall, part[2];
} PairKey;

/* An entry of the contact cache. */
typedef struct {
  PairKey         key;
  double          force[MANIFOLD_POINTS];
  FrictionHistory history;
} CachedForce;

typedef struct {
  PairList                list;
  ListOf(FrictionHistory) histories;
  List                    contact_cache; /* a CachedForce for each loaded pair of the last list */
  List                    cache_index;   /* their hash table; empty until they are on their ranks */
  Skins                   skins;
  bool                    built, extended, with_history;

  /* For proxies: appends the pairs of spheres that are within the skins of a pair of whole bodies. */
  void (*addparts)(const Bodies *bodies, const Pair *whole, PairList *found);
} NeighbourList;

/* Without friction, a CachedForce is stored without its history. */
static inline size_t CachedForceSize(const NeighbourList *neighbours)
{
  return neighbours->with_history ? sizeof(CachedForce) : offsetof(CachedForce, history);
}

/* Whether any own body is about to leave its skin, judged by its last contact margin. */
bool NeighbourListExpired(const NeighbourList *neighbours, const Bodies *bodies);

/* Caches the pairs' forces by their bodies' ids, so that they outlast a change of the swarm. */
PetscErrorCode CacheStore(NeighbourList *neighbours, const Bodies *bodies);

/* Appends the same entries to another list, and leaves the cache as it is. */
PetscErrorCode CacheList(const NeighbourList *neighbours, const Bodies *bodies, List *contact_cache);

/* Empties the list. If `ranks` is set, the cache goes to the ranks that the swarm's points are going to. */
PetscErrorCode NeighbourListClear(NeighbourList *neighbours, Bodies *bodies, const int ranks[]);
PetscErrorCode CacheMigrate(NeighbourList *neighbours, const Bodies *bodies, const int ranks[]);

/* Gives a new pair its cached forces, and returns their entry or NULL. Threads may call it. */
const CachedForce *CacheLoad(const NeighbourList *neighbours, const Bodies *bodies, Pair *pair);

/* A hash table for a list whose items have the given size and start with a PairKey. An empty one finds nothing. */
PairKey        PairKeyOf(const Bodies *bodies, const Pair *pair);
PetscErrorCode PairKeysIndex(const List *keyed, size_t size, List *index);
const void    *PairKeysFind(const List *keyed, size_t size, const List *index, const Bodies *bodies, const Pair *pair);

/* Builds or extends the list and the ghosts until they hold every pair that can touch within the contact margins and
   the given motion, which is optional. Existing pairs and ghosts keep their indices. Sets `too_fast` on all ranks, with
   the id of the fastest body, if the list would be unreasonably long. */
PetscErrorCode NeighbourListExtend(NeighbourList *neighbours, Bodies *bodies, Vec motion, bool *too_fast,
                                   PetscInt64 *id);
PetscErrorCode NeighbourListDestroy(NeighbourList *neighbours);

/* The image of j that is meant, counted from the box itself. */
static inline void PairImage(const Bodies *bodies, const Pair *pair, int image[3])
{
  for (int k = 0; k < 3; k++)
    image[k] = pair->image[k] + bodies->body[pair->j].image[k] - bodies->body[pair->i].image[k];
}

/* The centre of j's image less the centre of i, from their poses at a fraction of the attempt. */
static inline void PairOffset(const Bodies *bodies, const Pair *pair, const Solid *a, const Solid *b, double fraction,
                              double d[3])
{
  int image[3];

  PairImage(bodies, pair, image);
  BoxImage(&bodies->box, image, fraction, d);
  for (int k = 0; k < 3; k++) d[k] += b->x[k] - a->x[k];
}

/* Adds what the deformation of the box adds to the translation of j's image. */
static inline void PairAddImageMotion(const Bodies *bodies, const Pair *pair, double translation[3])
{
  double motion[3];
  int    image[3];

  if (bodies->box.frame.size == 0) return;
  PairImage(bodies, pair, image);
  BoxImageMotion(&bodies->box, image, motion);
  AddScaled(translation, 1, motion, translation);
}

#endif
