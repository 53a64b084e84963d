/* One joint: what makes it sound, its frames in its bodies, and how far it is from holding. */
#include <relcp/private/joints.h>

const char *const joint_type_names[] = {"ball", "hinge", "slider", "weld", "distance", "spring", NULL};

static bool HasTwoAnchors(ReLCPJointType type)
{
  return type == RELCP_JOINT_DISTANCE || type == RELCP_JOINT_SPRING;
}

bool JointCheck(const ReLCPJoint *joint, char why[MESSAGE_SIZE / 2])
{
  const size_t size = MESSAGE_SIZE / 2;

  why[0] = '\0';
  if ((unsigned)joint->type > RELCP_JOINT_SPRING)
    snprintf(why, size, "type: %d is not a ReLCPJointType", (int)joint->type);
  else if (!isfinite(Norm(joint->anchor) + Norm(joint->second_anchor) + Norm(joint->axis) + joint->stiffness +
                     joint->rest_length + joint->rate))
    snprintf(why, size, "one of its numbers is not finite");
  else if (!joint->ground && joint->id[0] == joint->id[1])
    snprintf(why, size, "j: it joins body %lld to itself", (long long)joint->id[0]);
  else if ((joint->type == RELCP_JOINT_HINGE || joint->type == RELCP_JOINT_SLIDER) && Norm(joint->axis) == 0)
    snprintf(why, size, "ax,ay,az: it is 0,0,0 or missing, but a %s needs an axis", joint_type_names[joint->type]);
  else if (joint->type == RELCP_JOINT_SPRING && !(joint->stiffness > 0 && isfinite(1 / joint->stiffness)))
    snprintf(why, size, "stiffness: it is %.7g, but a spring needs a positive one", joint->stiffness);
  else if (HasTwoAnchors(joint->type) && joint->rest_length < 0 && joint->rest_length != RELCP_PRESENT_LENGTH)
    snprintf(why, size, "rest_length: %.7g is negative", joint->rest_length);
  else if (joint->type != RELCP_JOINT_HINGE && joint->rate != 0)
    snprintf(why, size, "rate: it is %.7g, but only a hinge can be driven", joint->rate);
  return !why[0];
}

static const Body ground = {.solid.q = {1}};

static const Body *BodyOf(const Bodies *bodies, const Joint *joint, int side)
{
  const int index = side ? joint->link.b : joint->link.a;

  return index < 0 ? &ground : &bodies->body[index];
}

static void IntoBodyFrame(const Solid *solid, const double world[3], double own[3])
{
  double axes[3][3];

  QuatAxes(solid->q, axes);
  for (int k = 0; k < 3; k++) own[k] = Dot(axes[k], world);
}

/* aLENS joins the centres of two caps by a spring that leaves a gap between their surfaces. */
static void JoinCaps(const Joints *joints, Joint *joint)
{
  const Solid *a = &BodyOf(joints->bodies, joint, 0)->solid, *b = &BodyOf(joints->bodies, joint, 1)->solid;

  joint->anchor[0][2] = SolidHalfCylinder(a);
  joint->anchor[1][2] = -SolidHalfCylinder(b);
  joint->given.stiffness = joints->link_stiffness;
  joint->given.rest_length = a->size[0] + b->size[0] + joints->link_gap;
}

bool JointBind(const Joints *joints, Joint *joint, double time, char why[MESSAGE_SIZE / 2])
{
  const Bodies *bodies = joints->bodies;
  const Solid  *first = &BodyOf(bodies, joint, 0)->solid;
  int           image[3];
  ReLCPJoint   *given = &joint->given;
  Strain        strain;

  /* Where neither body can turn against the other, any anchor would do, and a far one would only cost accuracy. */
  if (given->type == RELCP_JOINT_SLIDER || given->type == RELCP_JOINT_WELD) Copy(first->x, given->anchor);
  if (!HasTwoAnchors(given->type)) Copy(given->anchor, given->second_anchor);
  Normalize(given->axis);
  for (int side = 0; side < 2; side++) {
    const Solid *solid = &BodyOf(bodies, joint, side)->solid;
    double       arm[3];

    AddScaled(side ? given->second_anchor : given->anchor, -1, solid->x, arm);
    if (BodyOf(bodies, joint, side) != &ground) BoxShorten(&bodies->box, arm, image);
    if (!joint->joins_caps) IntoBodyFrame(solid, arm, joint->anchor[side]);
    IntoBodyFrame(solid, given->axis, joint->axis[side]);
    joint->lever = Max(joint->lever, 2 * SolidOuterRadius(solid));
  }
  if (joint->joins_caps) JoinCaps(joints, joint);
  QuatMultiply(first->q, -1, BodyOf(bodies, joint, 1)->solid.q, joint->relative);
  joint->since = time;
  JointStrain(bodies, joint, false, time, &strain);
  Copy(strain.span, joint->span);
  BoxShorten(&bodies->box, joint->span, image);
  for (int k = 0; k < 3; k++) joint->image[k] += image[k];
  Copy(strain.arm[0], joint->arm);
  const bool rigid = given->type == RELCP_JOINT_DISTANCE;

  if (given->rest_length < 0 || (rigid && given->rest_length == 0)) given->rest_length = Norm(joint->span);
  if (HasTwoAnchors(given->type) && given->rest_length <= 1e-12 * joint->lever) given->rest_length = 0;
  snprintf(why, MESSAGE_SIZE / 2, "rest_length: it is 0, and the anchors coincide; use a ball joint");
  return joint->bound = !rigid || given->rest_length > 0;
}

void JointStrain(const Bodies *bodies, const Joint *joint, bool trial, double time, Strain *strain)
{
  const ReLCPJoint *given = &joint->given;
  const Solid      *solids[2];
  double            axes[3][3], target[4], turn[3];
  int               image[3];

  *strain = (Strain){0};
  for (int side = 0; side < 2; side++) {
    const Body *body = BodyOf(bodies, joint, side);

    solids[side] = trial && body != &ground ? &bodies->trial[body - bodies->body] : &body->solid;
    QuatAxes(solids[side]->q, axes);
    for (int k = 0; k < 3; k++) {
      AddScaled(strain->arm[side], joint->anchor[side][k], axes[k], strain->arm[side]);
      AddScaled(strain->axis[side], joint->axis[side][k], axes[k], strain->axis[side]);
    }
  }
  for (int k = 0; k < 3; k++)
    image[k] = joint->image[k] + BodyOf(bodies, joint, 1)->image[k] - BodyOf(bodies, joint, 0)->image[k];
  BoxImage(&bodies->box, image, trial, strain->span);
  BoxImageMotion(&bodies->box, image, strain->carried);
  for (int k = 0; k < 3; k++)
    strain->span[k] += solids[1]->x[k] - solids[0]->x[k] + (strain->arm[1][k] - strain->arm[0][k]);
  if (HasTwoAnchors(given->type) && given->rest_length != 0) {
    strain->stretch = Norm(strain->span) - given->rest_length;
    return;
  }
  AddScaled(strain->span, given->type == RELCP_JOINT_SLIDER ? -Dot(strain->span, strain->axis[1]) : 0, strain->axis[1],
            strain->linear);
  if (given->type == RELCP_JOINT_BALL || HasTwoAnchors(given->type)) return;
  if (given->type == RELCP_JOINT_HINGE && given->rate == 0) Cross(strain->axis[0], strain->axis[1], strain->angular);
  else {
    QuatMultiply(solids[0]->q, 1, joint->relative, target);
    Scale(-given->rate * (time - joint->since), strain->axis[0], turn);
    QuatTurn(target, turn, target);
    QuatBetween(target, solids[1]->q, strain->angular);
  }
  Scale(joint->lever, strain->angular, strain->angular);
}
