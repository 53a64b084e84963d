"""The box of a run: its walls and its periods."""
from __future__ import annotations

from dataclasses import dataclass
from itertools import product

import numpy as np

from .frame import Array, Frame
from .wall import Wall, listed_walls

SIDES = 6


def side_of(bounds: Array, index: int) -> Wall:
    """The sides are numbered in the order of the bounds, and face inwards."""
    axis, upper = divmod(index, 2)
    return Wall.plane(bounds[:, upper], np.eye(3)[axis] * (-1 if upper else 1))


@dataclass(frozen=True)
class Box:
    bounds: Array
    boundary: tuple[str, ...]
    shift: float = 0.0

    def at(self, frame: Frame) -> Box:
        return self if frame.box is None else Box(frame.box, self.boundary, frame.shear_shift)

    @property
    def periodic(self) -> Array:
        return np.array([kind == "periodic" for kind in self.boundary])

    def walls(self, frame: Frame) -> tuple[Wall, ...]:
        """The sides that stand still, and the walls that the frame lists."""
        sides = {index: side_of(self.bounds, index) for index in range(SIDES) if self.boundary[index // 2] == "wall"}
        return tuple((sides | listed_walls(frame)).values())

    def period_edges(self, extent: Array) -> Array:
        """The edges of the periodic faces, as segments. Along other axes they span `extent`."""
        bounds, edges = np.where(self.periodic[:, None], self.bounds, extent), []
        for along in range(3):
            across = [axis for axis in range(3) if axis != along]
            for corner in product(*bounds[across]) if self.periodic[across].any() else ():
                ends = np.empty((2, 3))
                ends[:, along], ends[:, across] = bounds[along], corner
                edges.append(ends)
        return np.reshape(edges, (-1, 2, 3))

    def nearest_image(self, offsets: Array) -> Array:
        periods = np.where(self.periodic, np.ptp(self.bounds, axis=1), 1)
        offsets = offsets - np.rint(offsets[..., 1:2] / periods[1]) * [self.shift, 0, 0]
        return np.asarray(offsets - self.periodic * periods * np.rint(offsets / periods))
