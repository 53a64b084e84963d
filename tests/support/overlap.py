"""The true overlap in a body table, with geometry that shares no code with the library."""
import itertools

import numpy as np
from scipy.spatial import cKDTree

from support.tables import columns


def dot(u, v):
    return np.einsum("...i,...i->...", u, v)


def unit(v):
    return v / np.linalg.norm(v, axis=-1, keepdims=True)


def apply(matrix, v):
    return np.einsum("pij,pj->pi", matrix, v)


def ellipsoid_gap(d, first, second):
    """Maximum over unit n of n.d - sqrt(n.An) - sqrt(n.Bn), by Newton steps that must ascend.

    Every n gives a lower bound, so an overlap is never underestimated.
    """
    def value(n):
        return dot(n, d) - np.sqrt(dot(n, apply(first, n))) - np.sqrt(dot(n, apply(second, n)))

    d = d + 1e-300
    n = unit(np.linalg.solve(first + second, (d + 1e-100)[..., None])[..., 0])
    gap, scale = value(n), np.ones(len(d))
    for _ in range(80):
        slope, curvature = d.copy(), np.zeros_like(first)
        for shape in first, second:
            height = np.sqrt(dot(n, apply(shape, n)))[:, None]
            support = apply(shape, n) / height
            slope -= support
            curvature += (shape - support[:, :, None] * support[:, None, :]) / height[:, :, None]
        slope -= gap[:, None] * n
        size = np.einsum("pii->p", curvature)[:, None, None]
        curvature += np.maximum(gap, 0)[:, None, None] * np.eye(3) + size * n[:, :, None] * n[:, None, :]
        trial = unit(n + scale[:, None] * np.linalg.solve(curvature, slope[..., None])[..., 0])
        reached = value(trial)
        better = reached >= gap
        n[better], gap[better] = trial[better], reached[better]
        scale = np.where(better, np.minimum(1, 2 * scale), scale / 4)
    return gap


def place_of_minimum(f, low, high, iterations):
    """Golden-section search of a function that has one minimum in each interval."""
    ratio = (np.sqrt(5) - 1) / 2
    for _ in range(iterations):
        left, right = high - ratio * (high - low), low + ratio * (high - low)
        keep_left = f(left) < f(right)
        low, high = np.where(keep_left, low, left), np.where(keep_left, right, high)
    return (low + high) / 2


def minimum_on_interval(f, low, high, iterations):
    return f(place_of_minimum(f, low, high, iterations))


def convex_gap(gap_along, n):
    """The gap along a vector of any length is concave in it. This climbs it over tangent planes, from below."""
    for width in (2, 1, 0.2):
        first, wide = unit(np.cross(n, [0.36, 0.48, 0.8])), np.full(len(n), float(width))
        second = np.cross(n, first)

        def best_along(direction, origin):
            place = place_of_minimum(lambda t: -gap_along(origin + t[:, None] * direction), -wide, wide, 28)
            return origin + place[:, None] * direction

        place = place_of_minimum(lambda t: -gap_along(best_along(second, n + t[:, None] * first)), -wide, wide, 28)
        n = unit(best_along(second, n + place[:, None] * first))
    return gap_along(n)


def segment_distance(d, u, half_u, v, half_v):
    def to_second(s):
        p = s[:, None] * u - d
        return np.linalg.norm(p - np.clip(dot(p, v), -half_v, half_v)[:, None] * v, axis=1)

    return minimum_on_interval(to_second, -half_u, half_u, 70)


def circle_distance(d, frame, major, axis, other_major, arcs=90):
    def to_second(angle):
        p = major[:, None] * (np.cos(angle)[:, None] * frame[:, :, 0] + np.sin(angle)[:, None] * frame[:, :, 1]) - d
        height = dot(p, axis)
        return np.hypot(height, np.linalg.norm(p - height[:, None] * axis, axis=1) - other_major)

    edges = np.linspace(0, 2 * np.pi, arcs + 1)[:, None] * np.ones(len(d))
    return np.min([minimum_on_interval(to_second, a, b, 45) for a, b in zip(edges, edges[1:])], axis=0)


class Scene:
    def __init__(self, table, box=None, boundary=("none",) * 3, shift=0):
        self.shift = shift
        self.t, self.box, self.boundary = table, None if box is None else np.reshape(box, (3, 2)), boundary
        shape, radius = table["shape"], table["radius"]
        self.ellipsoid, self.torus = shape == "ellipsoid", shape == "torus"
        self.rod = np.isin(shape, ["sphere", "spherocylinder", "capsule"])  # a sphere is a rod with no cylinder
        self.blocky = ~self.ellipsoid & ~self.torus & ~self.rod  # superellipsoids
        self.half = np.where(self.rod & (shape != "sphere"), table["length"] / 2 - radius, 0)
        self.major = np.where(self.torus, table["major_radius"], 0)
        self.axis = table["rotation"][:, :, 2]
        self.semi = semi = np.where((self.rod | self.torus)[:, None], radius[:, None], columns(table, "a", "b", "c"))
        self.form = np.einsum("pij,pj,pkj->pik", table["rotation"], semi**2, table["rotation"])
        self.reach = np.where(self.blocky, np.linalg.norm(semi, axis=1), semi.max(axis=1)) + self.half + self.major

    def pairs(self):
        """Indices i, j and offsets d of every pair, images included, whose bounding spheres meet."""
        x, shifts = self.t["centre"].copy(), [[0], [0], [0]]
        for k in range(3):
            if self.boundary[k] == "periodic":
                period = np.ptp(self.box[k])
                x[:, k] = self.box[k, 0] + (x[:, k] - self.box[k, 0]) % period
                images = int(2 * self.reach.max() // period) + 1 + (self.shift != 0 and k == 0)
                shifts[k] = period * np.arange(-images, images + 1)
        tree, found = cKDTree(x), []
        for shift in itertools.product(*shifts):
            if self.shift:
                slide = shift[1] / np.ptp(self.box[1]) * self.shift % np.ptp(self.box[0])
                shift = (shift[0] + slide, *shift[1:])
            near = tree.sparse_distance_matrix(cKDTree(x + shift), 2 * self.reach.max(), output_type="ndarray")
            i, j = near["i"], near["j"]
            keep = (near["v"] <= self.reach[i] + self.reach[j]) & ((i < j) | ((i == j) & any(shift)))
            found.append((i[keep], j[keep], x[j[keep]] + shift - x[i[keep]]))
        return [np.concatenate(part) for part in zip(*found)]

    def gaps(self, i, j, d):
        swap = self.ellipsoid[i] & self.rod[j]
        i, j, d = np.where(swap, j, i), np.where(swap, i, j), np.where(swap[:, None], -d, d)
        gap, radius = np.full(len(i), np.nan), self.t["radius"]
        for first, second, measure in [
            (self.rod, self.rod, lambda i, j, d: segment_distance(
                d, self.axis[i], self.half[i], self.axis[j], self.half[j]) - radius[i] - radius[j]),
            (self.ellipsoid, self.ellipsoid, lambda i, j, d: ellipsoid_gap(d, self.form[i], self.form[j])),
            (self.rod, self.ellipsoid, lambda i, j, d: minimum_on_interval(lambda s: ellipsoid_gap(
                d - s[:, None] * self.axis[i], self.form[i], self.form[j]), -self.half[i], self.half[i], 32)),
            (self.torus, self.torus, lambda i, j, d: circle_distance(
                d, self.t["rotation"][i], self.major[i], self.axis[j], self.major[j]) - radius[i] - radius[j]),
        ]:
            chosen = first[i] & second[j]
            if chosen.any():
                gap[chosen] = measure(i[chosen], j[chosen], d[chosen])
        chosen = (self.blocky[i] | self.blocky[j]) & ~self.torus[i] & ~self.torus[j]
        if chosen.any():
            i, j, d = i[chosen], j[chosen], d[chosen]
            gap[chosen] = convex_gap(lambda n: dot(n, d) - self.height(i, n) - self.height(j, n), unit(d))
        if np.isnan(gap).any():
            raise ValueError("a torus lies near another shape, or a value is not finite")
        return gap

    def wall_overlap(self):
        everyone = np.arange(len(self.half))
        extent = np.column_stack([self.height(everyone, np.tile(n, (len(everyone), 1))) for n in np.eye(3)])
        x = self.t["centre"]
        return max([0.0] + [max((self.box[k, 0] - x + extent)[:, k].max(), (x + extent - self.box[k, 1])[:, k].max())
                            for k in range(3) if self.boundary[k] == "wall"])

    def height(self, i, n):
        """The support function. A superellipsoid's is the norm with the dual exponents."""
        own = abs(np.einsum("pji,pj->pi", self.t["rotation"][i], n))
        x, y, z = (own * self.semi[i]).T
        p = r = 2
        if self.blocky.any():
            p = np.where(self.blocky[i], self.t["shape_1"][i], 2)
            r = np.where(self.blocky[i] & (self.t["shape_2"][i] > 0), self.t["shape_2"][i], p)
        p, r = p / (p - 1), r / (r - 1)
        return (((x**p + y**p)**(r / p) + z**r)**(1 / r) + self.half[i] * own[:, 2]
                + self.major[i] * np.hypot(own[:, 0], own[:, 1]))

    def unseparated(self, i, j, d):
        """Drops the pairs that a plane through one of a few obvious normals parts."""
        for guess in (lambda: np.cross(self.axis[i], self.axis[j]), lambda: d,
                      lambda: d - dot(d, self.axis[i])[:, None] * self.axis[i],
                      lambda: d - dot(d, self.axis[j])[:, None] * self.axis[j]):
            n = unit(guess() + 1e-30)
            keep = ~(abs(dot(n, d)) > self.height(i, n) + self.height(j, n))
            i, j, d = i[keep], j[keep], d[keep]
        return i, j, d

    def deepest(self):
        return max(self.wall_overlap(), -self.gaps(*self.unseparated(*self.pairs())).min(initial=0.0))
