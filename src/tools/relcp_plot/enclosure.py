"""The walls of one frame, trimmed by each other and by the scene's extent, and their outlines."""
from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from .bounds import span
from .box import SIDES, side_of
from .frame import Array, WallShape
from .segments import along, clipped, joined, zero_contour
from .wall import Wall


@dataclass(frozen=True)
class Enclosure:
    walls: tuple[Wall, ...]
    extent: Array
    resolution: int = 120

    @property
    def slack(self) -> float:
        """Keeps round-off from nibbling at a wall that coincides with another."""
        return 1e-6 * span(self.extent)

    def limits(self, trimmed: Wall | None = None) -> list[Wall]:
        """The surfaces at which a wall ends."""
        return ([side_of(self.extent, index) for index in range(SIDES)]
                + [wall for wall in self.walls if wall.confines and wall is not trimmed])

    def trim(self, segments: Array, limits: list[Wall]) -> Array:
        for limit in limits:
            if len(segments):
                segments = clipped(segments, limit.room(segments) + 2 * self.slack)
        return segments

    def _edges(self, wall: Wall, mesh: Array) -> Iterator[Array]:
        limits = self.limits(wall)
        for limit in limits:
            edge = zero_contour(mesh, limit.room(mesh) + self.slack)
            yield self.trim(edge, [other for other in limits if other is not limit])
        if wall.shape == WallShape.FUNNEL:
            yield self.trim(along(mesh[0]), limits)

    def outlines(self, towards: Array) -> tuple[Array, Array]:
        """The edges and silhouettes of the far side, as seen from `towards`, and the edges of the near side."""
        far, near = [], []
        for wall in self.walls:
            mesh = wall.mesh(self.extent, self.resolution)
            edges = joined(self._edges(wall, mesh))
            facing = wall.normals(edges.mean(axis=1)) @ towards > -1e-6
            far.append(edges[facing])
            near.append(edges[~facing])
            if wall.shape != WallShape.PLANE:
                smooth = mesh[1:] if wall.is_conical and not wall.radius else mesh  # a tip has no normal
                far.append(self.trim(zero_contour(smooth, wall.normals(smooth) @ towards + 1e-6), self.limits(wall)))
        return joined(far), joined(near)

    def section(self, plane: Wall) -> Array:
        meshes = ((wall, wall.mesh(self.extent, self.resolution)) for wall in self.walls)
        return joined(self.trim(zero_contour(mesh, plane.room(mesh) + self.slack), self.limits(wall))
                      for wall, mesh in meshes)

    def within(self, points: Array, limits: list[Wall]) -> Array:
        inside = np.ones(points.shape[:-1], bool)
        for limit in limits:
            inside &= limit.room(points) >= -self.slack
        return inside
