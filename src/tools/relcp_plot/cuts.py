"""Which bodies to leave out so that the inside of a scene shows."""
from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from .frame import Array, WallShape
from .geometry import Bodies
from .wall import Wall


@dataclass(frozen=True)
class SectionRequest:
    axis: int
    place: float | None = None  # the middle


@dataclass(frozen=True)
class Cut:
    """Keeps the half of the bodies that is further from `viewer`, or those that reach behind `plane`, or all."""
    viewer: Array | None = None
    plane: Wall | None = None

    def kept(self, bodies: Bodies) -> Array:
        if self.plane is not None:
            return np.flatnonzero(self.plane.room(bodies.centres) + bodies.half_extents() @ np.abs(self.plane.axis) > 0)
        if self.viewer is not None and len(bodies):
            height = bodies.centres @ self.viewer
            # The allowance keeps round-off from thinning a layer that faces the camera.
            return np.flatnonzero(height <= np.median(height) + 1e-5 * bodies.typical_thickness())
        return np.arange(len(bodies))


def _middle(axis: int, content: Array, walls: Iterable[Wall]) -> float:
    """On the axis of a round vessel if there is one, because its bodies may lie to one side."""
    for wall in walls:
        if wall.shape != WallShape.PLANE and not wall.outside:
            if wall.shape == WallShape.SPHERE or abs(wall.direction[axis]) < 1e-6:
                return wall.origin[axis]
    return float(content[axis].mean())


def view_of_section(request: SectionRequest, walls: Iterable[Wall]) -> tuple[float, float]:
    """Face on for a round vessel, whose section is then its outline. A box needs a turn to show its depth."""
    turn = 0 if any(wall.shape != WallShape.PLANE and not wall.outside for wall in walls) else 15
    return ((-turn, 15), (turn - 90, 15), (-60, 50))[request.axis]


def choose_cut(request: SectionRequest | bool, towards: Array, content: Array, walls: Iterable[Wall]) -> Cut:
    if isinstance(request, bool):
        return Cut(viewer=towards if request else None)
    across = np.eye(3)[request.axis]
    place = _middle(request.axis, content, walls) if request.place is None else request.place
    return Cut(plane=Wall.plane(place * across, across if towards[request.axis] < 0 else -across))
