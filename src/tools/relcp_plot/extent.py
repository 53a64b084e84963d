"""How much of the unbounded walls to show."""
from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from .bounds import bounds_of, corners, padded, span, union
from .box import Box
from .frame import Array, WallShape
from .wall import Wall

# The extent grows to at most so many times that of the bodies, or a distant wall would shrink them to a speck.
FOR_A_WALL, FOR_A_CORNER, FOR_A_RIM = 8, 2, 3
MARGIN = 0.04


def _in_reach(points: Array, walls: Sequence[Wall], size: float) -> Array:
    """The bounds of those points that no wall shuts off."""
    for wall in walls:
        if wall.confines:
            points = points[wall.room(points) > -1e-6 * size]
    return bounds_of(points)


def _heights(wall: Wall, bounds: Array) -> Array:
    return np.asarray((corners(bounds) - wall.point) @ wall.axis)


def _landmarks(wall: Wall, content: Array) -> Array:
    """Points without which the wall would not be recognised."""
    if wall.shape == WallShape.PLANE:
        centre = content.mean(axis=1)
        return np.asarray(centre - wall.room(centre) * wall.axis)[None]
    if wall.shape == WallShape.SPHERE:
        return wall.mesh(content, 13).reshape(-1, 3)
    if wall.shape == WallShape.CYLINDER:
        heights = _heights(wall, content)
        return np.concatenate([wall.circle(up) for up in np.linspace(heights.min(), heights.max(), 3)])
    return wall.circle(0)


def _rim(cone: Wall, extent: Array) -> Array:
    return cone.circle(max(_heights(cone, extent).max(), 0))


def _meeting_points(walls: Sequence[Wall], centre: Array) -> Iterator[Array]:
    """The points nearest to `centre` at which slanted planes meet, as at the bottom of a trough or a hopper."""
    slanted = [wall for wall in walls if wall.shape == WallShape.PLANE and np.abs(wall.axis).max() < 1 - 1e-9]
    for group in [*combinations(slanted, 2), slanted] if len(slanted) > 1 else ():
        normals, rooms = np.array([wall.axis for wall in group]), np.array([wall.room(centre) for wall in group])
        yield (centre - np.linalg.lstsq(normals, rooms, rcond=1e-6)[0])[None]


def _grown(extent: Array, additions: Sequence[Array], longest: float) -> Array:
    for addition in sorted(additions, key=lambda bounds: span(union(extent, bounds))):
        if span(union(extent, addition)) <= longest:
            extent = union(extent, addition)
    return extent


def stand_in_for_bodies(poses: Sequence[Sequence[Wall]], box: Box) -> Array:
    """The bounds to start from if the scene has no bodies."""
    closed = np.array(box.boundary) != "none"
    bounds = bounds_of(*(wall.point + side * wall.radius for walls in poses for wall in walls for side in (-1, 1)))
    bounds = union(bounds, box.bounds) if closed.any() else bounds
    if not np.isfinite(bounds).all():
        bounds = np.zeros((3, 2))
    return bounds if span(bounds) > 0 else padded(bounds, 0.5)


def scene_extent(content: Array, poses: Sequence[Sequence[Wall]], box: Box) -> Array:
    """`content` bounds the bodies and joints, and `poses` holds the walls of each frame."""
    size = span(content)
    periods = np.where(box.periodic[:, None], box.bounds, content)
    extent = _grown(content, [periods] + [_in_reach(_landmarks(wall, content), walls, size)
                                          for walls in poses for wall in walls], FOR_A_WALL * size)
    extent = _grown(extent, [_in_reach(point, walls, size) for walls in poses
                             for point in _meeting_points(walls, content.mean(axis=1))], FOR_A_CORNER * span(extent))
    if any(poses):
        extent = padded(extent, MARGIN * span(extent))
    # A cone should end in a circle, and not at the sides of the extent.
    extent = _grown(extent, [_in_reach(_rim(wall, extent), walls, size)
                             for walls in poses for wall in walls if wall.is_conical], FOR_A_RIM * span(extent))
    within_periods = np.column_stack([np.maximum(extent[:, 0], periods[:, 0]), np.minimum(extent[:, 1], periods[:, 1])])
    return np.where(box.periodic[:, None], within_periods, extent)
