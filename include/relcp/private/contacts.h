/* The neighbour list, and the constraint source that turns it into rows. Walls are neighbours too. */
#ifndef RELCP_CONTACTS_H
#define RELCP_CONTACTS_H

#include <relcp/private/friction.h>

/* A pair may start a step with a row at its nearest points and one at each end of a shared span, or with one on
   each quarter of a torus. */
enum { SLOT_NEAREST, SLOT_SPAN_END, SLOTS = 4 };
enum { WHOLE = -1 };

typedef struct {
  int    i, j;      /* i is an own body; j is a body, or -1 - the index of a wall */
  int    image[3];  /* the periods between their unwrapped positions */
  short  part[2];   /* which of their proxy spheres, or WHOLE */
  int    last_row;  /* its latest ContactRow in this step, or -1 */
  int    traction;  /* its index among the tractions, or -1 */
  double gap;       /* at the start of the step; only a lower bound if they are far apart */
  double normal[3]; /* the latest one found */
  double force[SLOTS];
} Pair;

/* What friction did at a pair's slots in the last step. */
typedef struct {
  double ratio[SLOTS][3]; /* its force over the normal one */
  double speed[SLOTS];    /* of the slip */
} Traction;

/* What identifies a pair on any rank and in any list. */
typedef struct {
  PetscInt64 id[2];
  int        image[3], wall, part[2];
} PairKey;

/* What a pair carries into the next list. */
typedef struct {
  PairKey  key;
  double   force[SLOTS];
  Traction traction;
} Memory;

/* Where an own body was when the list was last extended. */
typedef struct {
  double x[3], q[4], radius;
} Anchor;

typedef struct {
  List    list;         /* Pair */
  List    tractions;    /* Traction */
  List    memories;     /* what the pairs of the last list carried */
  List    memory_index; /* of those; empty until they are on their ranks */
  Anchor *anchors;
  Box     anchored; /* the box at that time */
  bool    built, extended, with_tractions;
} Pairs;

/* Without friction a memory ends before its traction. */
static inline size_t MemorySize(const Pairs *pairs)
{
  return pairs->with_tractions ? sizeof(Memory) : offsetof(Memory, traction);
}

/* Whether any own body is about to leave its skin, judged by its last pace. */
bool PairsExpired(const Pairs *pairs, const Bodies *bodies);

/* Notes the pairs' forces by their bodies' ids, so that they outlast a change of the swarm. */
PetscErrorCode PairsRemember(Pairs *pairs, const Bodies *bodies);
PetscErrorCode PairsListMemories(const Pairs *pairs, const Bodies *bodies, List *memories); /* changes nothing */

/* Empties the list. If `ranks` is set, what was noted goes to the ranks that the swarm's points are going to. */
PetscErrorCode PairsRetire(Pairs *pairs, Bodies *bodies, const int ranks[]);
PetscErrorCode PairsForwardMemories(Pairs *pairs, const Bodies *bodies, const int ranks[]);
void           PairRecall(Pairs *pairs, const Bodies *bodies, Pair *pair);

/* A hash table for a list whose items have the given size and start with a PairKey. An empty one finds nothing. */
PairKey        PairKeyOf(const Bodies *bodies, const Pair *pair);
PetscErrorCode PairKeysIndex(const List *keyed, size_t size, List *index);
const void    *PairKeysFind(const List *keyed, size_t size, const List *index, const Bodies *bodies, const Pair *pair);

/* Builds or extends the list and the ghosts until they hold every pair that can touch within the bodies' paces and
   the given motion, which is optional. Existing pairs and ghosts keep their indices. Sets `too_fast` on all ranks,
   with the id of the fastest body, if the list would be unreasonably long. */
PetscErrorCode PairsCover(Pairs *pairs, Bodies *bodies, Vec motion, bool *too_fast, PetscInt64 *id);
PetscErrorCode PairsDestroy(Pairs *pairs);

/* Appends the pairs of proxy spheres that are within the skins of a pair of whole bodies. */
void ProxiesAddPairs(const Bodies *bodies, const Pair *whole, List *found);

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

typedef struct {
  int    row, pair, slot; /* row is its first */
  int    grip;            /* or -1 without friction */
  int    previous;        /* the pair's ContactRow before this one, or -1 */
  double arm[2][3];       /* from each centre to its surface point */
  double point[3];
  double time;       /* within the step, of the pose that it is linearised at */
  double gap, drift; /* its offset is their sum; drift is what walls, images and growth add in one step */
} ContactRow;

/* What a thread found. */
typedef struct {
  ContactRow contact;
  PairRow    row;
  double     offset, force, depth, lever[2];
} Finding;

/* A contact that takes part in an impact. Its offset is a speed, and its forces are impulses over the step's length. */
typedef struct {
  Finding found;
  Link    link;
  int     disc;  /* the first row of its friction, or 0 */
  double  slack; /* an approach up to this is no impact */
  double  force, friction[3];
} Blow;

/* How fast a row's gap closes as each of its bodies gets longer. */
typedef struct {
  Link   link;
  double arm[2];
} Lever;

typedef struct {
  double     depth; /* the deepest overlap, or 0 */
  PetscInt64 id[2];
  int        wall; /* or -1 */
} Overlap;

/* What a search saw on this rank. */
typedef struct {
  Overlap worst;
  double  squares;         /* the sum of the squared overlaps at the start pose */
  double  true_depth;      /* with proxies: the deepest overlap of the true surfaces */
  double  relative_motion; /* the most that neighbours close in, over the smaller radius; see rules.adaptive */
} Survey;

typedef struct {
  bool   warm;       /* carry forces, and give near-parallel rods two rows */
  bool   last_solve; /* no rows will follow the first ones */
  bool   untangling; /* cap the offsets of deep overlaps */
  bool   body_frame; /* give the torques of later poses in the start pose's body frame */
  bool   stressed_growth;
  bool   friction;
  bool   unstabilised; /* leave existing overlaps as they are */
  bool   adaptive;     /* the survey must have the relative motion of all pairs */
  double dt;
  double tolerance;
  double relaxation; /* the share of an existing overlap that this step removes */
} ContactRules;

typedef struct {
  Bodies      *bodies;
  Pairs        pairs;
  ContactRules rules;
  const Rows  *loose;   /* set if these were solved loosely: what they leave in overlap needs no new row */
  List         rows;    /* ContactRow */
  List         blows;   /* Blow */
  List         scratch; /* for the report */
  List         findings[MAX_CHUNKS];
  Survey       survey;
  Friction     friction;
  /* For stress-dependent growth. */
  List    levers;
  double *per_body, *stiffness;
  int     per_body_capacity;
} Contacts;

static inline Pair *PairOfContact(const Contacts *contacts, const ContactRow *contact)
{
  return (Pair *)contacts->pairs.list.items + contact->pair;
}

static inline Link LinkOfPair(const Pair *pair, int row)
{
  return (Link){row, pair->i, PetscMax(pair->j, -1)};
}

/* Find the rows of the start pose; and those that the bodies' trial motion calls for, beyond `tolerance`. The first
   also looks along the trial motion for impacts between distant bodies, unless it is untangling. */
PetscErrorCode ContactsFindFirst(Contacts *contacts);
PetscErrorCode ContactsFindMore(Contacts *contacts, double tolerance);

/* Appends what the last search found. */
PetscErrorCode ContactsAppend(Contacts *contacts, Rows *rows);

double ContactsCoefficient(const Contacts *contacts, const Pair *pair, const double normal[3]);

/* Gives a contact's grip its three rows, from what a search found. */
void ContactsFrame(const Contacts *contacts, const Finding *found, Grip *grip);

/* Returns a contact's normal force, and sets its normal and its friction force on the second body. */
double ContactForce(const Contacts *contacts, const Rows *rows, const ContactRow *contact, double normal[3],
                    double friction[3]);

/* Stores each pair's forces for the next step, each body's contact force, torque and stress, and each wall's load.
   Gives this rank's virial, the sum of offset (x) force over its pairs, and its number of loaded contacts. */
PetscErrorCode ContactsReport(Contacts *contacts, const Rows *rows, double virial[9], double *loaded);

/* The contacts that are reported: those of the LCP, and then the blows. */
int  ContactsCount(const Contacts *contacts);
void ContactsDescribe(const Contacts *contacts, const Rows *rows, int index, ReLCPContact *contact);
void BlowDescribe(const Contacts *contacts, const Blow *blow, ReLCPContact *contact);

int            ContactsFindRow(const Contacts *contacts, int row); /* the contact that has it, or -1 */
PetscErrorCode ContactsDestroy(Contacts *contacts);

/* The term that stress-dependent growth adds to the objective; y += its Hessian times x, where it was last evaluated;
   and the stretches that go with the given forces. */
PetscErrorCode StressedGrowthObjective(Contacts *contacts, double sensitivity, Vec forces, double *value, Vec gradient);
PetscErrorCode StressedGrowthCurvature(Contacts *contacts, Vec x, Vec y);
PetscErrorCode StressedGrowthApply(Contacts *contacts, double sensitivity, Vec forces);

#endif
