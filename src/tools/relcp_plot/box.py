"""The outline of the walls and periods."""
from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np

from .camera import Camera
from .frame import Array


@dataclass(frozen=True)
class Edge:
    ends: Array
    on_wall: bool

    def visible_part(self, camera: Camera, heights: Array) -> tuple[Array, Array]:
        """Camera x and y along the edge, NaN where it is out of view or behind the surfaces at `heights`."""
        start, end = self.ends @ camera.basis.T
        samples = int(np.clip(np.linalg.norm((end - start)[:2]) / camera.pixel, 2, 100_000))
        x, y, z = np.linspace(start, end, samples).T
        row, column = np.rint(camera.row_of(y)), np.rint(camera.column_of(x))
        visible = (row >= 0) & (row < camera.rows) & (column >= 0) & (column < camera.columns)
        visible[visible] = z[visible] + camera.pixel >= heights[row[visible].astype(int), column[visible].astype(int)]
        return np.where(visible, x, np.nan), np.where(visible, y, np.nan)


def box_edges(box: Array, boundary: tuple[str, ...], body_bounds: Array) -> Iterator[Edge]:
    """The edges of the faces that are walls or periods. Along an open axis they reach as far as the bodies do."""
    closed = np.array(boundary) != "none"
    bounds = np.where(closed[:, None], box, body_bounds)
    for along in range(3):
        across = [axis for axis in range(3) if axis != along]
        for corner in product(*bounds[across]) if closed[across].any() else ():
            ends = np.empty((2, 3))
            ends[:, along], ends[:, across] = bounds[along], corner
            yield Edge(ends, any(boundary[axis] == "wall" for axis in across))
