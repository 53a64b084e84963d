/* Reads the shape and the size of a model body. */
#include "bodies/model_options.h"
#include "geometry/shapes/solid.h"

void ModelSetShape(ReLCPBody *model, ReLCPShape shape)
{
  const ShapeKind *kind = shape_kinds[shape];

  model->shape = shape;
  Copy(kind->default_size, model->size);
  memcpy(model->shape_parameters, kind->default_parameters, sizeof(model->shape_parameters));
  memset(model->orientation, 0, sizeof(model->orientation));
}

/* A shape with three sizes has them along its own axes. */
bool ModelIsLongAlongZ(const ReLCPBody *model)
{
  const ShapeKind *kind = ShapeKindOf(model->shape);

  if (kind->ops->symmetry == SYMMETRY_AXIAL) return !kind->ops->flat;
  return kind->size_names[2] && model->size[2] > Min(model->size[0], model->size[1]);
}

PetscErrorCode ModelReadShape(Options o, const Setting *setting, void *state)
{
  ReLCPBody  *model = (ReLCPBody *)((char *)state + setting->offset - offsetof(ReLCPBody, shape));
  const char *names[MAX_SHAPES + 2];
  int         choice = 0;

  PetscFunctionBegin;
  ShapesList(names);
  PetscCheck(ShapeKindOf(model->shape), PetscObjectComm(o.object), PETSC_ERR_USER_INPUT,
             "%s: the checkpoint has a shape that this program has not registered", setting->option);
  while (ShapeFind(names[choice]) != (int)model->shape) choice++;
  PetscCall(OptionChoices(o, setting->option, setting->help, names, 1, &choice));
  if ((int)model->shape != ShapeFind(names[choice])) ModelSetShape(model, (ReLCPShape)ShapeFind(names[choice]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ModelReadSize(Options o, const Setting *setting, void *state)
{
  ReLCPBody *model = (ReLCPBody *)((char *)state + setting->offset - offsetof(ReLCPBody, size));
  int        count = 0;

  PetscFunctionBegin;
  while (count < 3 && ShapeKindOf(model->shape)->size_names[count]) count++;
  PetscCall(OptionReals(o, setting->option, setting->help, count, POSITIVE, model->size, NULL));
  PetscFunctionReturn(PETSC_SUCCESS);
}
