"""Named shapes with their closed forms, and meshes."""
import itertools
import struct

import numpy as np
from scipy.spatial import Delaunay

from support.penetration import box, cylinder, polytope

TETRAHEDRON = np.array([[0, 0, 0], [1.2, 0, 0], [0.2, 1, 0], [0.3, 0.4, 0.9]])
PYRAMID = np.array([*((x, y, 0) for x, y in itertools.product((-0.5, 0.5), repeat=2)), (0.2, 0, 0.8)])
OCTAHEDRON = 0.4 * np.vstack([np.eye(3), -np.eye(3)])

SHAPES = "name,shape,x,y,z,rounding,a,b,c,radius,length\n" + "".join(
    f"{name},vertex,{x},{y},{z},{rounding},,,,,\n" for name, vertices, rounding in
    [("tetra", TETRAHEDRON, ""), ("pyramid", PYRAMID, ""), ("pebble", OCTAHEDRON, 0.1)] for x, y, z in vertices) + """\
ell,box,0.5,0.1,0,,0.5,0.1,0.15,,
ell,box,0.1,0.5,0,,0.1,0.3,0.15,,
nail,cylinder,0,0,0.4,,,,,0.1,0.8
nail,cylinder,0,0,0.85,,,,,0.3,0.1
twins,sphere,-0.25,0,0,,,,,0.25,
twins,sphere,0.25,0,0,,,,,0.25,
"""


def _centred(parts, volumes, centroids):
    centroid = np.average(centroids, axis=0, weights=volumes)
    return [part.placed(np.eye(3), -centroid) for part in parts], sum(volumes)


def _rounded_octahedron(edge, r):
    """Steiner's formula."""
    return (np.sqrt(2) / 3 * edge**3 + 2 * np.sqrt(3) * edge**2 * r + 6 * edge * np.arccos(1 / 3) * r**2
            + 4 * np.pi / 3 * r**3)


_NAIL = np.array([[0, 0, 0.4], [0, 0, 0.85]])
_ELL = np.array([[0.5, 0.1, 0], [0.1, 0.5, 0]])
NAMED = {
    "tetra": _centred([polytope(TETRAHEDRON)], [1.2 * 0.9 / 6], [TETRAHEDRON.mean(axis=0)]),
    "pyramid": _centred([polytope(PYRAMID)], [0.8 / 3], [PYRAMID[-1] / 4]),
    "pebble": ([polytope(OCTAHEDRON, 0.1)], _rounded_octahedron(0.4 * np.sqrt(2), 0.1)),
    "ell": _centred([box((0.5, 0.1, 0.15), 0, _ELL[0]), box((0.1, 0.3, 0.15), 0, _ELL[1])], [0.06, 0.036], _ELL),
    "nail": _centred([cylinder(0.1, 0.8).placed(np.eye(3), _NAIL[0]), cylinder(0.3, 0.1).placed(np.eye(3), _NAIL[1])],
                     [0.008 * np.pi, 0.009 * np.pi], _NAIL),
    "twins": ([polytope(np.array([[x, 0, 0]]), 0.25) for x in (-0.25, 0.25)], np.pi / 24)}


def uneven_plane(half_side, points, seed=0):
    """A square at z = 0, in triangles of very different sizes and of either winding."""
    random = np.random.default_rng(seed)
    xy = half_side * np.vstack([list(itertools.product((-1, 1), repeat=2)), random.uniform(-1, 1, (points, 2))])
    return np.column_stack([xy, np.zeros(len(xy))])[random.permuted(Delaunay(xy).simplices, axis=1)]


def revolved(profile, sides, rows=1):
    """The surface about the z axis through points (radius, z). Each band between two is cut into so many rows."""
    steps = np.linspace(0, len(profile) - 1, rows * (len(profile) - 1) + 1)
    radius, z = (np.interp(steps, range(len(profile)), column)[:, None] for column in np.transpose(profile))
    turn = 2 * np.pi * (np.arange(sides + 1) % sides) / sides
    grid = np.stack(np.broadcast_arrays(radius * np.cos(turn), radius * np.sin(turn), z), axis=-1)
    a, b, c, d = grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]
    return np.concatenate([np.stack(corners, axis=-2).reshape(-1, 3, 3) for corners in ((a, b, c), (a, c, d))])


def text_stl(triangles):
    facets = ("facet normal 0 0 0\n outer loop\n" + "".join("  vertex %.17g %.17g %.17g\n" % tuple(x) for x in corners)
              + " endloop\nendfacet\n" for corners in triangles)
    return "solid wall\n" + "".join(facets) + "endsolid wall\n"


def binary_stl(triangles, title=b"solid from a CAD program"):
    return title.ljust(80) + struct.pack("<I", len(triangles)) + b"".join(
        struct.pack("<12fH", 0, 0, 0, *corners.ravel(), 0) for corners in triangles)


def obj(triangles):
    return "".join("".join("v %.17g %.17g %.17g\n" % tuple(x) for x in corners) + "f -3 -2 -1\n"
                   for corners in triangles)
