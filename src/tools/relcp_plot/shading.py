"""Turns what the rays hit into an image."""
from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from .frame import Array
from .raycast import Hits

# From the upper left, in camera coordinates.
LIGHT = np.array([-0.36, 0.48, 0.8], np.float32)
HALFWAY = ((LIGHT + [0, 0, 1]) / np.linalg.norm(LIGHT + [0, 0, 1])).astype(np.float32)
NEIGHBOURS = ((0, 1), (1, 0), (0, -1), (-1, 0))


@dataclass(frozen=True)
class Layer:
    """An image that lets some of what lies under it through. `colour` is already multiplied by `opacity`."""
    colour: Array
    opacity: Array

    def over(self, image: Array) -> Array:
        return np.asarray(self.colour + (1 - self.opacity) * image)

    def over_layer(self, lower: Layer) -> Layer:
        return Layer(self.over(lower.colour), self.opacity + (1 - self.opacity) * lower.opacity)

    def faded(self, strength: float) -> Layer:
        return Layer(self.colour * strength, self.opacity * strength)


def _overlap(image_shape: tuple[int, ...], down: int, right: int) -> tuple[slice, slice]:
    """The pixels that stay in the image when moved by this much."""
    rows, columns = image_shape
    return slice(max(-down, 0), max(rows - max(down, 0), 0)), slice(max(-right, 0), max(columns - max(right, 0), 0))


def _outlines(body: Array, width: int) -> Array:
    edge = np.zeros(body.shape, bool)
    for down, right in NEIGHBOURS:
        here, there = (_overlap(body.shape, sign * width * down, sign * width * right) for sign in (1, -1))
        edge[here] |= body[here] != body[there]
    return edge


def _blur(image: Array, radius: int) -> Array:
    """Two box filters along each axis."""
    width = 2 * radius + 1
    for _ in range(4):
        sums = np.cumsum(np.pad(image, ((0, 0), (radius + 1, radius))), axis=1)
        image = ((sums[:, width:] - sums[:, :-width]) / np.float32(width)).T
    return image


def _enclosure(height: Array, covered: Array, thickness: float, pixel: float) -> Array:
    """From 0 to 1, how far each pixel lies below its surroundings. This stands in for ambient occlusion."""
    radius = int(np.clip(0.6 * thickness / pixel, 1, min(height.shape)))
    weight = _blur(covered.astype(np.float32), radius)
    depth = np.maximum(_blur(height, radius) - weight * height, 0) / np.float32(thickness)
    return np.asarray(depth**2 / (depth**2 + 0.5))


def _averaged(image: Array, side: int) -> Array:
    total = sum(image[i::side, j::side] for i in range(side) for j in range(side))
    return np.asarray(total / np.float32(side**2))


def shade(hits: Hits, colours: Array, thickness: float, pixel: float, supersampling: int) -> Layer:
    """RGB from 0 to 1, averaged over squares of `supersampling` pixels. `thickness` is that of a typical body."""
    covered = hits.body >= 0
    image = np.zeros((*covered.shape, 3), np.float32)
    if covered.any():
        far = hits.height[covered].min()
        height = np.where(covered, hits.height - far, 0).astype(np.float32)
        across = thickness / pixel
        # Outlines and relief fade as bodies shrink to a few pixels, where they would drown the colours.
        detail = float(np.clip((across - 2) / 12, 0.1, 1))
        outline = _outlines(hits.body, max(1, min(round(across / 50), supersampling)))
        dimming = 1 - 0.65 * _enclosure(height, covered, thickness, pixel)
        dimming[outline] *= 1 - 0.55 * detail
        # A second light at the camera keeps the far side from going flat.
        light = 0.7 * np.maximum(hits.normal @ LIGHT, 0) + 0.3 * hits.normal[..., 2]
        diffuse = 1.05 - (0.4 + 0.22 * detail) * (1 - light)
        gloss = 0.25 * detail * np.maximum(hits.normal @ HALFWAY, 0.2)**40
        image = colours.astype(np.float32)[hits.body] * (diffuse * dimming)[..., None] + (gloss * dimming)[..., None]
        image[~covered] = 0
    return Layer(_averaged(np.minimum(image, 1), supersampling),
                 _averaged(covered[..., None].astype(np.float32), supersampling))
