"""Run as read_frames.py VTK|OVITO FILE RESULT.npz. Saves the last frame as that program has it, sorted by id."""
import sys
from typing import Any

import numpy as np


def read_with_vtk(path: str) -> dict[str, Any]:
    from vtkmodules.util.numpy_support import vtk_to_numpy
    from vtkmodules.vtkCommonCore import vtkVersion
    from vtkmodules.vtkIOHDF import vtkHDFReader

    reader = vtkHDFReader()
    reader.SetFileName(path)
    reader.UpdateInformation()
    reader.SetStep(reader.GetNumberOfSteps() - 1)
    reader.Update()
    grid = reader.GetOutput()
    ids, size, q = (vtk_to_numpy(grid.GetPointData().GetArray(name)) for name in ("id", "size", "orientation"))
    order = np.argsort(ids)
    return dict(x=vtk_to_numpy(grid.GetPoints().GetData())[order], size=size[order], q=q[order],
                frames=reader.GetNumberOfSteps(), version=vtkVersion.GetVTKVersion())


def read_with_ovito(path: str) -> dict[str, Any]:
    import ovito
    from ovito.io import import_file

    pipeline = import_file(path, sort_particles=True, multiple_frames=True)
    bodies = pipeline.compute(pipeline.source.num_frames - 1).particles
    return dict(x=bodies["Position"][...], size=bodies["Aspherical Shape"][...], version=ovito.version_string,
                q=np.roll(bodies["Orientation"][...], 1, axis=1), frames=pipeline.source.num_frames)


if __name__ == "__main__":
    np.savez(sys.argv[3], **{"VTK": read_with_vtk, "OVITO": read_with_ovito}[sys.argv[1]](sys.argv[2]))
