"""The true overlap of any shapes and meshes, with geometry that shares no code with the library.

Everything is a union of convex parts. Two parts overlap by the distance from the origin to the surface of their
Minkowski difference, which SciPy's convex hulls close in on from within.
"""
import itertools
from dataclasses import dataclass
from typing import Callable

import numpy as np
from scipy.spatial import ConvexHull, cKDTree

from support.overlap import dot, unit

DIRECTIONS = unit(np.array([n for n in itertools.product((-1, 0, 1), repeat=3) if any(n)]) + [0.011, 0.017, 0.023])
RING_SPHERES = 48  # for a torus, whose overlap is then too small by up to 0.002 major_radius^2 / radius


@dataclass
class Part:
    centre: np.ndarray
    reach: float
    support: Callable  # from rows of unit directions to the furthest points, relative to the centre

    def placed(self, rotation, x, scale=1.0):
        return Part(x + scale * rotation @ self.centre, scale * self.reach,
                    lambda n: scale * self.support(n @ rotation) @ rotation.T)


def polytope(vertices, rounding=0.0):
    centre = np.mean(vertices, axis=0)
    arms = vertices - centre
    return Part(centre, np.linalg.norm(arms, axis=1).max() + rounding,
                lambda n: arms[(n @ arms.T).argmax(axis=1)] + rounding * n)


def box(half_sides, rounding=0.0, centre=(0, 0, 0)):
    corners = np.array(list(itertools.product((-1, 1), repeat=3)))
    return polytope(centre + corners * (np.array(half_sides) - rounding), rounding)


def cylinder(radius, length, rounding=0.0):
    def support(n):
        rim = (radius - rounding) * unit(n[:, :2] + 1e-100)
        return np.column_stack([rim, np.copysign(length / 2 - rounding, n[:, 2])]) + rounding * n

    return Part(np.zeros(3), np.hypot(radius, length / 2), support)


def superellipsoid(semi_axes, exponent):
    def support(n):
        dual, scaled = exponent / (exponent - 1), n * semi_axes
        return semi_axes * np.sign(n) * (abs(scaled) / np.linalg.norm(scaled, dual, axis=1)[:, None])**(dual - 1)

    return Part(np.zeros(3), np.linalg.norm(semi_axes), support)


def built_in_parts(row):
    shape, radius, first = row["shape"], row["radius"], row.get("shape_1", 0)
    semi_axes = np.array([row[name] for name in "abc"])
    if shape == "torus":
        turn = np.linspace(0, 2 * np.pi, RING_SPHERES, endpoint=False)
        return [polytope(row["major_radius"] * np.array([[np.cos(t), np.sin(t), 0]]), radius) for t in turn]
    if shape in ("sphere", "spherocylinder"):
        return [polytope(np.outer([-1, 1], [0, 0, max(row["length"] / 2 - radius, 0)]), radius)]
    if shape in ("ellipsoid", "superellipsoid"):
        return [superellipsoid(semi_axes, first or 2)]
    return [{"box": box(semi_axes, first), "cylinder": cylinder(radius, row["length"], first)}[shape]]


def parts_of(table, named):
    """For each body. `named` gives each name's parts about its centroid, and its volume."""
    for k, shape in enumerate(table["shape"]):
        row = {name: column[k] for name, column in table.items()}
        parts, volume = named[shape] if shape in named else (built_in_parts(row), None)
        scale = row["radius"] / np.cbrt(0.75 * volume / np.pi) if volume else 1.0
        yield [part.placed(row["rotation"], row["centre"], scale) for part in parts]


def depth(first, second, d, floor, accuracy):
    """An upper bound on the overlap, which is within `accuracy` of it or else at most `floor`."""
    n, points, least = np.vstack([DIRECTIONS, unit(d + 1e-100)]), np.zeros((0, 3)), np.inf
    while True:
        new = first.support(n) - second.support(-n) - d
        points, least = np.vstack([points, new]), min(least, dot(n, new).min())
        if least <= floor:
            return least
        planes = ConvexHull(points, qhull_options="QJ").equations
        if least + planes[:, 3].max() <= accuracy:
            return least
        n = planes[np.argsort(-planes[:, 3])[:8], :3]


def deepest(table, named=None, triangles=(), periods=(0, 0, 0), accuracy=1e-7):
    """Between the bodies of a table from read_bodies(), and with triangles. It is too large by up to `accuracy`."""
    groups = [*parts_of(table, named or {}), [polytope(corners) for corners in triangles]]
    parts, owner = sum(groups, []), np.repeat(np.arange(len(groups)), list(map(len, groups)))
    x, reach = np.array([part.centre for part in parts]), np.array([part.reach for part in parts])
    x -= np.where(periods, periods * np.floor(x / np.where(periods, periods, 1)), 0)
    corners, normals = np.reshape(triangles, (-1, 3, 3)), np.zeros_like(x)
    areas = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    normals[len(x) - len(corners):] = unit(areas + 1e-100)
    own, worst = np.flatnonzero(owner < len(groups) - 1), 0.0
    for shift in itertools.product(*([-period, 0, period] if period else [0] for period in periods)):
        for i, near in zip(own, cKDTree(x + shift).query_ball_point(x[own], reach[own] + reach.max())):
            near = np.array(near, int)
            d = x[near] + shift - x[i]
            close = ((owner[near] > owner[i]) & (np.linalg.norm(d, axis=1) < reach[i] + reach[near])
                     & (abs(dot(d, normals[near])) < reach[i]))
            for j, offset in zip(near[close], d[close]):
                worst = max(worst, depth(parts[i], parts[j], offset, worst + accuracy, accuracy))
    return worst
