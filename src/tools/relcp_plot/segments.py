"""Curves in space, as arrays of straight segments with the shape (n, 2, 3)."""
from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from .camera import Camera
from .frame import Array


def joined(parts: Iterable[Array]) -> Array:
    return np.concatenate([np.zeros((0, 2, 3)), *parts])


def along(points: Array) -> Array:
    return np.stack([points[:-1], points[1:]], axis=1)


def zero_contour(mesh: Array, values: Array) -> Array:
    """Where `values`, given at each point of a grid, change sign."""
    positive = values > 0
    first = positive[:-1, :-1]
    row, column = np.nonzero((first != positive[1:, :-1]) | (first != positive[1:, 1:]) | (first != positive[:-1, 1:]))
    around = (row[:, None] + np.array([0, 1, 1, 0, 0]), column[:, None] + np.array([0, 0, 1, 1, 0]))
    points, levels, signs = mesh[around], values[around], positive[around]
    # A cell has two or four crossed sides, so crossings pair up in the order found.
    cell, side = np.nonzero(signs[:, :-1] != signs[:, 1:])
    share = (levels[cell, side] / (levels[cell, side] - levels[cell, side + 1]))[:, None]
    return np.reshape((1 - share) * points[cell, side] + share * points[cell, side + 1], (-1, 2, 3))


def clipped(segments: Array, values: Array) -> Array:
    """The parts where `values`, given at both ends, are not negative."""
    kept = values.max(axis=1) >= 0
    segments, values = segments[kept], values[kept]
    cut, end = np.nonzero(values < 0)
    share = values[cut, end] / (values[cut, end] - values[cut, 1 - end])
    segments[cut, end] += share[:, None] * (segments[cut, 1 - end] - segments[cut, end])
    return np.asarray(segments)


def polyline(segments: Array, camera: Camera) -> tuple[Array, Array]:
    """Camera x and y, with NaN between segments."""
    points = np.concatenate([segments @ camera.basis.T, np.full((len(segments), 1, 3), np.nan)], axis=1)
    return points[..., 0].ravel(), points[..., 1].ravel()


def visible_polyline(segments: Array, camera: Camera, heights: Array) -> tuple[Array, Array]:
    """Like `polyline`, without what is out of view or behind the surfaces at `heights`."""
    start, end = (segments @ camera.basis.T).transpose(1, 0, 2)
    steps = np.clip(np.linalg.norm((end - start)[:, :2], axis=1) / camera.pixel, 1, 100_000).astype(np.int64)
    counts = steps + 2  # both ends, and a gap
    owner = np.repeat(np.arange(len(steps)), counts)
    share = (np.arange(len(owner)) - (np.cumsum(counts) - counts)[owner]) / steps[owner]
    x, y, z = (start[owner] + share[:, None] * (end - start)[owner]).T
    row, column = np.rint(camera.row_of(y)), np.rint(camera.column_of(x))
    visible = (share <= 1) & (row >= 0) & (row < camera.rows) & (column >= 0) & (column < camera.columns)
    visible[visible] = z[visible] + camera.pixel >= heights[row[visible].astype(int), column[visible].astype(int)]
    return np.where(visible, x, np.nan), np.where(visible, y, np.nan)
