"""The geometry of one wall, in world coordinates. include/relcp/shape.h defines the shapes."""
from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from .bounds import corners
from .errors import InputError
from .frame import Array, Frame, WallShape

TINY = 1e-9


def _dot(first: Array, second: Array) -> Array:
    return np.asarray(np.einsum("...i,...i->...", first, second))


@dataclass(frozen=True)
class Wall:
    """Holds tuples so that equal walls compare equal. A cone's radius is 0, and a funnel is never `outside`."""
    shape: WallShape
    origin: tuple[float, ...]
    direction: tuple[float, ...]
    radius: float = 0.0
    degrees: float = 0.0
    outside: bool = False

    @staticmethod
    def plane(point: Array, normal: Array) -> Wall:
        return Wall(WallShape.PLANE, tuple(point), tuple(normal))

    @property
    def point(self) -> Array:
        return np.array(self.origin)

    @property
    def axis(self) -> Array:
        return np.array(self.direction)

    @property
    def is_conical(self) -> bool:
        return self.shape in (WallShape.CONE, WallShape.FUNNEL)

    @property
    def confines(self) -> bool:
        """All bodies are within it, so other walls do not matter beyond it."""
        return self.shape != WallShape.FUNNEL and not self.outside

    @property
    def slope(self) -> tuple[float, float]:
        """The sine and cosine of the angle from the axis to the surface. Not for a sphere."""
        angle = np.radians(90 if self.shape == WallShape.PLANE else self.degrees)
        return float(np.sin(angle)), float(np.cos(angle))

    def _split(self, points: Array) -> tuple[Array, Array, Array]:
        """The height along the axis, the offset from the axis and its length. A sphere's axis is only its centre."""
        offset = points - self.point
        up = offset @ self.axis * (self.shape != WallShape.SPHERE)
        outward: Array = offset - up[..., None] * self.axis
        return up, outward, np.sqrt(_dot(outward, outward))

    def room(self, points: Array) -> Array:
        """Positive on the bodies' side, and about the distance from the surface."""
        if self.shape == WallShape.PLANE:
            return np.asarray(points @ self.axis - self.point @ self.axis)
        (up, _, across), (sine, cosine) = self._split(points), self.slope
        return np.asarray((up * sine - (across - self.radius) * cosine) * (-1 if self.outside else 1))

    def normals(self, points: Array) -> Array:
        """Unit vectors towards the bodies; into a funnel."""
        if self.shape == WallShape.PLANE:
            return np.broadcast_to(self.axis, points.shape)
        (_, outward, across), (sine, cosine) = self._split(points), self.slope
        inward = sine * self.axis - cosine * outward / np.maximum(across, 1e-300)[..., None]
        return np.asarray(-inward if self.outside else inward)

    def _revolved(self, across: Array, up: Array, count: int) -> Array:
        first = np.cross(self.axis, np.eye(3)[np.abs(self.axis).argmin()])
        first /= np.linalg.norm(first)
        turn = np.linspace(0, 2 * np.pi, count + 1)[:, None]
        spokes = np.cos(turn) * first + np.sin(turn) * np.cross(self.axis, first)
        return np.asarray(self.point + up[:, None, None] * self.axis + across[:, None, None] * spokes)

    def circle(self, up: float, count: int = 48) -> Array:
        """Points around a cylinder, cone or funnel at this height along its axis."""
        sine, cosine = self.slope
        return np.asarray(self._revolved(np.array([self.radius + up * sine / cosine]), np.array([up]), count)[0])

    def mesh(self, bounds: Array, count: int) -> Array:
        """A grid of points on the surface, which covers the part within `bounds`."""
        if self.shape == WallShape.SPHERE:
            latitude = np.linspace(0, np.pi, count)
            return self._revolved(self.radius * np.sin(latitude), self.radius * np.cos(latitude), 2 * count)
        if self.shape == WallShape.PLANE:
            centre = bounds.mean(axis=1)
            first, second = np.linalg.svd(self.axis[None])[2][1:]
            steps = np.linspace(-0.51, 0.51, count)[:, None] * np.linalg.norm(np.ptp(bounds, axis=1))
            return np.asarray(centre - self.room(centre) * self.axis + steps[:, None] * first + steps * second)
        (up, _, across), (sine, cosine) = self._split(corners(bounds)), self.slope
        along = (across - self.radius) * sine + up * cosine
        margin = 0.01 * np.ptp(bounds, axis=1).max()
        lengths = np.linspace(0 if self.is_conical else along.min() - margin, max(along.max(), 0) + margin, count)
        return self._revolved(self.radius + lengths * sine, lengths * cosine, 2 * count)

    def facing_heights(self, starts: Array, towards: Array) -> Array:
        """How far along `towards` each line meets the part of the wall whose bodies' side faces that way, or NaN."""
        (sine, cosine), side = self.slope, -1 if self.outside else 1
        tilt = float(self.axis @ towards)
        if cosine < TINY:
            heights = (self.point - starts) @ self.axis / (tilt if side * tilt > TINY else np.nan)
        else:
            # The surface is cosine² |d|² - axial (d·axis)² = radius², with d measured from the tip or the point.
            offset = starts - self.point + (self.radius * cosine / sine * self.axis if self.is_conical else 0)
            axial, up = float(self.shape != WallShape.SPHERE), offset @ self.axis
            square = cosine**2 - axial * tilt**2
            square = square if abs(square) > TINY else TINY
            linear = cosine**2 * (offset @ towards) - axial * tilt * up
            constant = cosine**2 * _dot(offset, offset) - axial * up**2 - (0 if self.is_conical else self.radius**2)
            discriminant = linear**2 - square * constant
            heights = (-linear - side * np.sqrt(np.where(discriminant >= 0, discriminant, np.nan))) / square
        if self.is_conical:
            up, _, across = self._split(starts + heights[..., None] * towards)
            heights = np.where((across - self.radius) * sine + up * cosine >= 0, heights, np.nan)
        return np.asarray(heights)

    def is_mirrored_in(self, z: float, tolerance: float) -> bool:
        """Its section with that plane then tells all about it."""
        lying, centred = abs(self.direction[2]) < 1e-6, abs(self.origin[2] - z) <= tolerance
        if self.shape == WallShape.PLANE:
            return lying
        if self.shape == WallShape.CYLINDER and abs(self.direction[2]) > 1 - 1e-9:
            return True
        return centred and (lying or self.shape == WallShape.SPHERE)


def listed_walls(frame: Frame) -> dict[int, Wall]:
    """By index, without the meshes. What a shape does not use is ignored."""
    rows, walls = frame.walls, {}
    if rows is None:
        return {}
    for k, index in enumerate(rows.index):
        if rows.shape[k] not in list(WallShape):
            raise InputError(f"wall shape number {rows.shape[k]} is not known to this version")
        shape = WallShape(rows.shape[k])
        if shape == WallShape.MESH:
            continue
        conical = shape in (WallShape.CONE, WallShape.FUNNEL)
        axis = np.array([0, 0, 1.0]) if shape == WallShape.SPHERE else rows.axis[k]
        radius = 0.0 if shape in (WallShape.PLANE, WallShape.CONE) else float(rows.radius[k])
        degrees = float(rows.angle[k]) if conical else 0.0
        if not (np.isfinite([*rows.point[k], *axis, radius]).all() and axis.any() and radius >= 0
                and (0 < degrees <= 90 + TINY or not conical)):
            raise InputError(f"wall {index} has a bad point, axis, radius or angle at step {frame.step}")
        walls[int(index)] = Wall(shape, tuple(rows.point[k]), tuple(axis / np.linalg.norm(axis)), radius, degrees,
                                 bool(rows.outside[k]) and shape not in (WallShape.PLANE, WallShape.FUNNEL))
    return walls
