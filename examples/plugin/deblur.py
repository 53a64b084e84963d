"""The problem of deblur.c, from petsc4py.

    python3 examples/plugin/deblur.py -dll_append build/lib/librelcp.so -tao_type interior
"""
import sys
from typing import Any

import numpy as np
import petsc4py

SIZE = 500


def main(petsc: Any) -> None:
    blur = petsc.Mat().createAIJ(SIZE, nnz=3)
    rows = np.arange(*blur.getOwnershipRange())
    for i in rows:
        for j in range(max(i - 1, 0), min(i + 2, SIZE)):
            blur[i, j] = 1 if i == j else 0.4
    blur.assemble()
    hessian = blur.matMult(blur)
    spikes, linear = hessian.createVecs()
    spikes.array = np.where(rows % 10, 0, 1 + rows % 7)
    hessian.mult(-spikes, linear)
    linear.array += np.where(rows % 10, 0.1, 0)

    def misfit(tao: Any, x: Any, gradient: Any) -> float:
        hessian.multAdd(x, linear, gradient)
        return float(x.dot(gradient) + x.dot(linear)) / 2

    x, lower, upper = (spikes.duplicate() for _ in range(3))
    for vector, value in ((x, 1), (lower, 0), (upper, petsc.INFINITY)):
        vector.set(value)
    tao = petsc.TAO().create()
    tao.setType("blmvm")
    tao.setVariableBounds(lower, upper)
    tao.setObjectiveGradient(misfit, None)
    tao.setHessian(lambda *unchanged: None, hessian)
    tao.setTolerances(1e-7, 0, 0)
    tao.setFromOptions()
    tao.solve(x)
    petsc.Sys.Print(f"{tao.getType()} found the spikes within {(x - spikes).norm(petsc.NormType.INFINITY):.1e}")


if __name__ == "__main__":
    petsc4py.init(sys.argv)
    from petsc4py import PETSc
    main(PETSc)
