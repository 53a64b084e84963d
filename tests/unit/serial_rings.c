/* The geometry of tori, and of the spheres that stand in for a body. */
#include "../support/harness.h"

static Solid DrawTorus(Stream *stream)
{
  Solid torus = {.shape = RELCP_TORUS, .size = {Draw(stream, 0.05, 0.5), Draw(stream, 1, 3)}};

  DrawOrientation(stream, torus.q);
  SolidPrepare(&torus);
  return torus;
}

/* The least gap of many spheres along the circle. Another torus is a string of spheres too. */
static double SampledGap(const Solid *torus, const Solid *other, const double d[3], int samples)
{
  const Solid sphere = {.shape = RELCP_SPHERE, .size = {torus->size[0]}, .axis = {0, 0, 1}};
  double      axes[3][3], least = INFINITY;

  QuatAxes(torus->q, axes);
  for (int k = 0; k < samples; k++) {
    ContactPoint contact = {.normal = {1}};
    double       to[3];

    for (int c = 0; c < 3; c++)
      to[c] = d[c] - torus->size[1] *
                         (cos(2 * RELCP_PI * k / samples) * axes[0][c] + sin(2 * RELCP_PI * k / samples) * axes[1][c]);
    if (other->shape == RELCP_TORUS) {
      const double height = Dot(to, other->axis);

      contact.gap =
          hypot(height, sqrt(Max(0, Dot(to, to) - height * height)) - other->size[1]) - torus->size[0] - other->size[0];
    } else Separation(&sphere, other, to, INFINITY, &contact);
    least = Min(least, contact.gap);
  }
  return least;
}

static PetscErrorCode FindsTheDeepestPointAgainstEveryShape(PETSC_UNUSED MPI_Comm comm)
{
  Stream stream = {1, 0};

  PetscFunctionBeginUser;
  for (int draw = 0; draw < 600; draw++) {
    const Solid torus = DrawTorus(&stream),
                other = draw % 6 < 3 ? DrawSolid(&stream, (ReLCPShape)(draw % 6), 4) : DrawTorus(&stream);
    ContactPoint contact = {.normal = {1}}, swapped = {.normal = {1}}, all[MAX_CONTACT_POINTS] = {{.normal = {1}}};
    double       d[3], back[3];

    DrawDirection(&stream, d);
    Scale(Draw(&stream, 0, 5), d, d);
    Scale(-1, d, back);
    Separation(&torus, &other, d, INFINITY, &contact);
    Separation(&other, &torus, back, INFINITY, &swapped);
    SeparationAll(&torus, &other, d, contact.gap + 0.5, all);
    const double sampled = SampledGap(&torus, &other, d, 1000);

    /* The samples miss the minimum by at most half their spacing. */
    Expect(contact.gap <= sampled + 1e-11 && contact.gap >= sampled - RELCP_PI * torus.size[1] / 1000);
    ExpectNear(swapped.gap, contact.gap, 1e-10);
    ExpectNear(all[0].gap, contact.gap, 1e-10);
    for (int k = 0; k < 3; k++)
      ExpectNear(d[k] + contact.arm[1][k] - contact.arm[0][k], contact.gap * contact.normal[k], 1e-8);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SymmetricPosesHaveTheirClosedForms(PETSC_UNUSED MPI_Comm comm)
{
  Solid ring = {.shape = RELCP_TORUS, .size = {0.1, 1}, .q = {1}}, upright = ring, ball = {.size = {1.2}, .q = {1}};
  ContactPoint contacts[MAX_CONTACT_POINTS] = {{.normal = {1}}};

  PetscFunctionBeginUser;
  QuatAlong((double[3]){0, 1, 0}, upright.q);
  SolidPrepare(&ring);
  SolidPrepare(&upright);
  SolidPrepare(&ball);
  Separation(&ring, &ring, (double[3]){0, 0, 0.25}, INFINITY, contacts);
  ExpectNear(contacts[0].gap, 0.05, 1e-14);
  Separation(&ring, &ball, (double[3]){0, 0, 0.75}, INFINITY, contacts);
  ExpectNear(contacts[0].gap, -0.05, 1e-14);
  /* Taut links pull on the insides of each other. */
  Separation(&ring, &upright, (double[3]){1.79, 0, 0}, INFINITY, contacts);
  ExpectNear(contacts[0].gap, 0.01, 1e-14);
  ExpectNear(contacts[0].normal[0], -1, 1e-12);
  /* Parallel rings whose outlines cross touch twice. */
  Expect(SeparationAll(&ring, &ring, (double[3]){1, 0, 0.21}, 0.05, contacts) == 2);
  for (int k = 0; k < 2; k++) ExpectNear(fabs(contacts[k].arm[0][1]), sqrt(0.75), 1e-9);
  Separation(&ring, &ring, (double[3]){0}, INFINITY, contacts);
  ExpectNear(contacts[0].gap, -0.2, 1e-14);
  ExpectNear(Norm(contacts[0].normal), 1, 1e-14);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TorusInertiaMatchesThinHoops(PETSC_UNUSED MPI_Comm comm)
{
  const Solid torus = {.shape = RELCP_TORUS, .size = {0.7, 2}};
  double      volume = 0, along = 0, across = 0, moments[3];

  PetscFunctionBeginUser;
  for (int i = 0; i < 2000; i++) {
    for (int j = 0; j < 16; j++) {
      const double r = 0.7 * (i + 0.5) / 2000, angle = RELCP_PI * j / 8, hoop = 2 + r * cos(angle), z = r * sin(angle);
      const double mass = 2 * RELCP_PI * hoop * r * (0.7 / 2000) * (RELCP_PI / 8);

      volume += mass, along += mass * hoop * hoop, across += mass * (hoop * hoop / 2 + z * z);
    }
  }
  SolidInertia(&torus, volume, moments);
  ExpectNear(SolidVolume(&torus), volume, 1e-9);
  ExpectNear(moments[0], across, 1e-5);
  ExpectNear(moments[2], along, 1e-5);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A sphere is inscribed if its centre lies exactly its radius deep. */
static PetscErrorCode ProxySpheresAreInscribed(PETSC_UNUSED MPI_Comm comm)
{
  const Solid point = {.size = {1e-20}, .axis = {0, 0, 1}};
  Stream      stream = {2, 0};

  PetscFunctionBeginUser;
  for (int draw = 0; draw < 80; draw++) {
    Solid solid = draw % 4 < 3 ? DrawSolid(&stream, (ReLCPShape)(draw % 4), 5) : DrawTorus(&stream);

    solid.proxies = 1 + 2 * (draw / 4);
    for (int k = 0; k < ProxyCount(&solid); k++) {
      ContactPoint contact = {.normal = {1}};
      double       arm[3];
      const double radius = ProxySphere(&solid, k, arm);

      Separation(&solid, &point, arm, INFINITY, &contact);
      ExpectNear(contact.gap, -radius, 1e-7);
    }
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

const Test tests[] = {TEST(FindsTheDeepestPointAgainstEveryShape),
                      TEST(SymmetricPosesHaveTheirClosedForms),
                      TEST(TorusInertiaMatchesThinHoops),
                      TEST(ProxySpheresAreInscribed),
                      {0}};
