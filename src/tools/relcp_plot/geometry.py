"""The poses and extents of bodies."""
from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from .bounds import bounds_of
from .errors import InputError
from .frame import FIRST_REGISTERED_SHAPE, Array, Frame, Shape

# How far an axis may leave the x-y plane, as a sine, and still lie in it.
PLANAR_SINE = 0.05


def rotation_matrices(quaternions: Array) -> Array:
    """Column k of each matrix is the body's axis k."""
    w, x, y, z = quaternions.T
    rows = [[1 - 2 * (y * y + z * z), 2 * (x * y - w * z), 2 * (x * z + w * y)],
            [2 * (x * y + w * z), 1 - 2 * (x * x + z * z), 2 * (y * z - w * x)],
            [2 * (x * z - w * y), 2 * (y * z + w * x), 1 - 2 * (x * x + y * y)]]
    return np.ascontiguousarray(np.array(rows).transpose(2, 0, 1))


def nested_norm(vectors: Array, exponents: Array) -> Array:
    """Over the last axis: the first exponent joins x and y, and the second joins that with z."""
    largest = np.maximum(np.abs(vectors).max(axis=-1), 1e-300)
    x, y, z = np.moveaxis(np.abs(vectors), -1, 0) / largest
    p, r = np.moveaxis(exponents, -1, 0)
    return np.asarray(largest * ((x**p + y**p)**(r / p) + z**r)**(1 / r))


@dataclass(frozen=True)
class Bodies:
    centres: Array
    rotations: Array
    shapes: Array
    sizes: Array
    exponents: Array  # of superellipsoids, and 2 for other shapes

    @staticmethod
    def of(frame: Frame) -> Bodies:
        """Only its application knows a registered shape, so the ellipsoid of its sizes stands in for it."""
        shapes = np.where(frame["shape"] >= FIRST_REGISTERED_SHAPE, Shape.ELLIPSOID, frame["shape"])
        unknown = np.setdiff1d(shapes, list(Shape))
        if len(unknown):
            raise InputError(f"shape number {unknown[0]} is not known to this version")
        if not all(np.isfinite(array).all() for array in (frame.positions, frame["orientation"], frame["size"])):
            raise InputError(f"a body's position, orientation or size is not finite at step {frame.step}")
        exponents = np.full((len(frame), 2), 2.0)
        if (shapes == Shape.SUPERELLIPSOID).any():
            given = frame["shape_parameters"][shapes == Shape.SUPERELLIPSOID]
            exponents[shapes == Shape.SUPERELLIPSOID] = np.where(given == 0, given[:, :1], given)
        return Bodies(frame.positions, rotation_matrices(frame["orientation"]), shapes, frame["size"], exponents)

    def __len__(self) -> int:
        return len(self.shapes)

    def take(self, chosen: Array) -> Bodies:
        return Bodies(self.centres[chosen], self.rotations[chosen], self.shapes[chosen], self.sizes[chosen],
                      self.exponents[chosen])

    def turned(self, basis: Array) -> Bodies:
        """The same bodies in coordinates along the rows of `basis`."""
        return Bodies(self.centres @ basis.T, basis @ self.rotations, self.shapes, self.sizes, self.exponents)

    def have_semi_axes(self) -> Array:
        return np.asarray((self.shapes == Shape.ELLIPSOID) | (self.shapes == Shape.SUPERELLIPSOID))

    def half_extents(self) -> Array:
        """Half the sides of each body's tight bounding box."""
        axis, radius, second = self.rotations[:, :, 2], self.sizes[:, :1], self.sizes[:, 1:2]
        shapes = self.shapes[:, None]
        return np.select(
            [shapes == Shape.SPHEROCYLINDER, self.have_semi_axes()[:, None], shapes == Shape.TORUS],
            [radius + np.maximum(second / 2 - radius, 0) * np.abs(axis),
             nested_norm(self.rotations * self.sizes[:, None, :], (self.exponents / (self.exponents - 1))[:, None, :]),
             radius + second * np.sqrt(np.maximum(1 - axis**2, 0))], radius)

    def bounds(self) -> Array:
        """A row of (low, high) for each axis; (inf, -inf) without bodies."""
        half = self.half_extents()
        return bounds_of(self.centres - half, self.centres + half)

    def thicknesses(self) -> Array:
        """The smallest diameter of each body, or of a ring's tube."""
        return 2 * np.where(self.have_semi_axes(), self.sizes.min(axis=1), self.sizes[:, 0])

    def typical_thickness(self) -> float:
        return float(np.median(self.thicknesses())) if len(self) else 1.0

    def lengths(self) -> Array:
        """The largest diameter of each body."""
        radius, second = self.sizes[:, 0], self.sizes[:, 1]
        return np.select([self.shapes == Shape.SPHEROCYLINDER, self.shapes == Shape.TORUS],
                         [second, 2 * (radius + second)], 2 * self.sizes.max(axis=1))

    def equivalent_diameters(self) -> Array:
        """Of the spheres with the same volumes. A superellipsoid counts as its ellipsoid."""
        radius, second = self.sizes[:, 0], self.sizes[:, 1]
        cubes = np.select(
            [self.shapes == Shape.SPHEROCYLINDER, self.have_semi_axes(), self.shapes == Shape.TORUS],
            [radius**2 * (0.75 * second - 0.5 * radius), self.sizes.prod(axis=1), 1.5 * np.pi * second * radius**2],
            radius**3)
        return np.asarray(2 * np.cbrt(cubes))

    def directors(self) -> Array:
        """The long axis; the axis of symmetry of a ring or an oblate spheroid; the body z axis of a sphere."""
        ordered = np.sort(self.sizes, axis=1)
        oblate = ordered[:, 1] == ordered[:, 2]
        backwards = self.sizes[:, ::-1]  # so that a tie goes to z
        distinct = 2 - np.where(oblate, backwards.argmin(axis=1), backwards.argmax(axis=1))
        return self.rotations[np.arange(len(self)), :, np.where(self.have_semi_axes(), distinct, 2)]

    def directors_are_planar(self) -> bool:
        elongated = self.shapes != Shape.SPHERE
        return bool(elongated.any() and (np.abs(self.directors()[elongated, 2]) < PLANAR_SINE).all())

    def is_flat(self) -> bool:
        """One layer across z in which no body stands up, so that the view from above hides nothing."""
        if not len(self):
            return True
        lying_height = np.where(self.have_semi_axes(), 2 * np.median(self.sizes, axis=1), self.thicknesses())
        lying = 2 * self.half_extents()[:, 2] <= lying_height + PLANAR_SINE * self.lengths()
        return bool(lying.all() and np.ptp(self.centres[:, 2]) <= self.thicknesses().max() / 2)
