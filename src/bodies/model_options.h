/* The options that describe a model body, of which an inflow or a generator makes copies. */
#ifndef RELCP_BODIES_MODEL_OPTIONS_H
#define RELCP_BODIES_MODEL_OPTIONS_H

#include "sys/settings.h"
#include <relcp/bodies.h>

/* Gives a model a shape, with that shape's default size and parameters. */
void ModelSetShape(ReLCPBody *model, ReLCPShape shape);

/* Whether the body z axis is a long axis, which has to be laid flat in a planar scene. */
bool ModelIsLongAlongZ(const ReLCPBody *model);

/* The `read` of settings whose members are the shape, and the size, of a ReLCPBody. */
PetscErrorCode ModelReadShape(Options o, const Setting *setting, void *state);
PetscErrorCode ModelReadSize(Options o, const Setting *setting, void *state);

#define MODEL_SIZE_HELP "Their radius; radius,length; a,b,c; or radius,major_radius"
#define MODEL_PARAMETERS_HELP "Their two exponents, or the parameters of a registered shape"

#endif
