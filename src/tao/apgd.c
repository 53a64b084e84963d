#include <relcp/private/taotypes.h>

PetscErrorCode TaoCreate_APGD(Tao tao)
{
  return TaoCreate_BBPGD(tao);
}
