"""What is drawn of mesh walls: their far sides, their free and sharp edges, and their sections."""
from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from .camera import Camera
from .frame import Array, Mesh
from .geometry import rotation_matrices
from .raycast import keep_nearest, no_hits, ray_batches
from .surfaces import MISS
from .wall import Wall

SHARP_COSINE = np.cos(np.radians(31))  # between the triangles of an edge that is drawn; a dodecagon's are not


def _normals(triangles: Array) -> Array:
    areas = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    return np.asarray(areas / np.maximum(np.linalg.norm(areas, axis=1, keepdims=True), 1e-300))


def placed_triangles(meshes: Iterable[Mesh]) -> Array:
    """Those that have an area, in world coordinates."""
    placed = (mesh.triangles @ rotation_matrices(np.array([mesh.orientation]))[0].T + mesh.point for mesh in meshes)
    triangles = np.concatenate([np.zeros((0, 3, 3)), *placed])
    return np.asarray(triangles[_normals(triangles).any(axis=1)])


def sharp_edges(triangles: Array) -> Array:
    points, corners = np.unique(triangles.reshape(-1, 3), axis=0, return_inverse=True)
    ends = np.sort(corners.reshape(-1, 3)[:, [[0, 1], [1, 2], [2, 0]]].reshape(-1, 2), axis=1)
    order = np.lexsort(ends.T)
    ends, normals = ends[order], _normals(triangles)[order // 3]
    smooth = (ends[1:] == ends[:-1]).all(axis=1) & (np.abs((normals[1:] * normals[:-1]).sum(axis=1)) > SHARP_COSINE)
    return np.asarray(points[ends[~np.r_[smooth, False] & ~np.r_[False, smooth]]])


def section(triangles: Array, plane: Wall) -> Array:
    levels = plane.room(triangles)
    triangle, side = np.nonzero((levels > 0) != np.roll(levels > 0, -1, axis=1))
    start, end = (triangle, side), (triangle, (side + 1) % 3)
    share = (levels[start] / (levels[start] - levels[end]))[:, None]
    return np.reshape((1 - share) * triangles[start] + share * triangles[end], (-1, 2, 3))


def far_sides(triangles: Array, camera: Camera, cut: Wall | None) -> tuple[Array, Array]:
    """For each pixel: the camera z of the furthest triangle behind the cut, or MISS; and its normal, facing forward."""
    seen, hits = triangles @ camera.basis.T, no_hits(camera)
    normals = _normals(seen)
    seen, normals = seen[np.abs(normals[:, 2]) > 1e-9], normals[np.abs(normals[:, 2]) > 1e-9]
    low, high = seen.min(axis=1), seen.max(axis=1)
    for index, row, column in ray_batches(camera, (low + high) / 2, (high - low) / 2):
        points, normal = np.column_stack([camera.x_of(column), camera.y_of(row), np.zeros(len(row))]), normals[index]
        arms = seen[index] - points[:, None]
        turns = arms[..., 0] * np.roll(arms[..., 1], -1, axis=1) - arms[..., 1] * np.roll(arms[..., 0], -1, axis=1)
        points[:, 2] = (arms[:, 0] * normal).sum(axis=1) / normal[:, 2]
        met = (turns * normal[:, 2:] >= 0).all(axis=1) & (cut is None or cut.room(points @ camera.basis) >= 0)
        keep_nearest(hits, (row * camera.columns + column)[met], index[met], -points[met, 2])
    facing = np.concatenate([normals * np.sign(normals[:, 2:]), np.zeros((1, 3))])
    return np.where(hits.body >= 0, -hits.height, MISS), facing[hits.body]
