"""What is drawn of the walls and periods: shading that goes behind the bodies, and lines."""
from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from . import meshes
from .bounds import padded, span
from .box import Box
from .camera import Camera
from .enclosure import Enclosure
from .frame import Array, Mesh, WallShape
from .scene import Scene
from .segments import clipped, joined
from .shading import LIGHT
from .surfaces import MISS
from .wall import Wall

TINT = np.array([0.95, 0.965, 1.0], np.float32)
SOLID = 0.88 * TINT


@dataclass(frozen=True)
class Backdrop:
    image: Array
    heights: Array  # the camera z of each shaded pixel, or MISS
    section: Array
    far: Array
    near: Array
    periods: Array


def _shaded(light: Array) -> Array:
    """`light` is the cosine between the normal and the lamp."""
    return np.asarray((0.78 + 0.19 * np.maximum(light, 0))[:, None] * TINT)


def _paint_far_sides(enclosure: Enclosure, cut: list[Wall], camera: Camera, image: Array, heights: Array) -> None:
    starts, towards = camera.pixel_centres().reshape(-1, 3), camera.basis[2]
    colours, nearest = image.reshape(-1, 3), heights.reshape(-1)
    for wall in enclosure.walls:
        met = wall.facing_heights(starts, towards)
        pixels = np.flatnonzero(met > nearest)
        points = starts[pixels] + met[pixels, None] * towards
        inside = enclosure.within(points, enclosure.limits(wall) + cut)
        pixels, points = pixels[inside], points[inside]
        colours[pixels], nearest[pixels] = _shaded(wall.normals(points) @ (LIGHT @ camera.basis)), met[pixels]


def _paint_solid(enclosure: Enclosure, z: float, camera: Camera, image: Array) -> None:
    points = camera.pixel_centres()
    points[..., 2] = z
    solid = ~enclosure.within(points, [wall for wall in enclosure.walls if wall.shape != WallShape.FUNNEL])
    image[solid & enclosure.within(points, Enclosure((), enclosure.extent).limits())] = SOLID


def _without_meshes(scene: Scene, walls: tuple[Wall, ...], bounds: tuple[float, ...], camera: Camera) -> Backdrop:
    enclosure, nothing = Enclosure(walls, scene.extent), joined([])
    image = np.ones((camera.rows, camera.columns, 3), np.float32)
    heights = np.full((camera.rows, camera.columns), MISS)
    # A little room, or the edges that lie in a wall would be cut off by it.
    loose = Enclosure(walls, padded(scene.extent, 1e-3 * span(scene.extent)))
    periods = loose.trim(Box(np.reshape(bounds, (3, 2)), scene.box.boundary).period_edges(scene.extent), loose.limits())
    if not walls:
        return Backdrop(image, heights, nothing, nothing, nothing, periods)
    if scene.layer is not None:
        _paint_solid(enclosure, scene.layer, camera, image)
        section = enclosure.section(Wall.plane(np.array([0, 0, scene.layer]), np.eye(3)[2]))
        return Backdrop(image, heights, section, nothing, nothing, periods)
    far, near = enclosure.outlines(camera.basis[2])
    plane = scene.cut.plane
    _paint_far_sides(enclosure, [plane] if plane else [], camera, image, heights)
    if not plane:
        return Backdrop(image, heights, nothing, far, near, periods)
    return Backdrop(image, heights, enclosure.section(plane), clipped(far, plane.room(far)),
                    joined([near, clipped(far, -plane.room(far))]), periods)


def backdrop(scene: Scene, walls: tuple[Wall, ...], mesh_walls: tuple[Mesh, ...], bounds: tuple[float, ...],
             camera: Camera) -> Backdrop:
    drawn, triangles = _without_meshes(scene, walls, bounds, camera), meshes.placed_triangles(mesh_walls)
    if not len(triangles):
        return drawn
    plane = scene.cut.plane if scene.layer is None else Wall.plane(np.array([0, 0, scene.layer]), np.eye(3)[2])
    if plane:
        drawn = replace(drawn, section=joined([drawn.section, meshes.section(triangles, plane)]))
    if scene.layer is not None:
        return drawn
    heights, normals = meshes.far_sides(triangles, camera, plane)
    nearer = heights > drawn.heights
    drawn.image[nearer], drawn.heights[nearer] = _shaded(normals[nearer] @ LIGHT), heights[nearer]
    return replace(drawn, near=joined([drawn.near, meshes.sharp_edges(triangles)]))
