"""What stays the same over the frames that are drawn: the camera, the box and the colour scale."""
from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from .box import Edge, box_edges
from .camera import FROM_ABOVE, OBLIQUE, view_basis
from .colouring import Colouring, choose_colouring
from .frame import Array, Frame
from .geometry import Bodies

# A box this many times larger than the bodies' extent is cropped, or a distant wall would shrink them to a speck.
LARGEST_BOX = 8


@dataclass(frozen=True)
class Source:
    """`frames` starts a new pass each time, so that an animation need not fit in memory."""
    frames: Callable[[], Iterator[Frame]]
    box: Array | None = None
    boundary: tuple[str, ...] = ("none",) * 3


@dataclass(frozen=True)
class Scene:
    basis: Array
    bounds: Array  # in camera coordinates
    edges: list[Edge]
    colouring: Colouring


def _union(first: Array, second: Array) -> Array:
    return np.column_stack([np.minimum(first[:, 0], second[:, 0]), np.maximum(first[:, 1], second[:, 1])])


def _span(bounds: Array) -> float:
    return float((bounds[:2, 1] - bounds[:2, 0]).max())


def survey(source: Source, view: tuple[float, float] | None, colour: str | None) -> Scene:
    views = [view] if view else [FROM_ABOVE, OBLIQUE]
    nothing = np.tile([np.inf, -np.inf], (3, 1))
    world, seen = nothing, dict.fromkeys(views, nothing)
    flat = planar = True
    sample = next(source.frames())
    for frame in filter(len, source.frames()):
        bodies, sample = Bodies.of(frame), frame
        flat, planar = flat and bodies.is_flat(), planar and bodies.directors_are_planar()
        world = _union(world, bodies.bounds())
        seen = {angles: _union(bounds, bodies.turned(view_basis(*angles)).bounds()) for angles, bounds in seen.items()}
    view = view or (FROM_ABOVE if flat else OBLIQUE)
    basis, bounds = view_basis(*view), seen[view]
    if not len(sample):
        world = bounds = np.tile([-0.5, 0.5], (3, 1))
    edges = [] if source.box is None else list(box_edges(source.box, source.boundary, world))
    if edges:
        corners = np.concatenate([edge.ends for edge in edges]) @ basis.T
        with_box = _union(bounds, np.column_stack([corners.min(axis=0), corners.max(axis=0)]))
        if not len(sample) or _span(with_box) <= LARGEST_BOX * _span(bounds):
            bounds = with_box
    return Scene(basis, bounds, edges, choose_colouring(colour, sample, source.frames(), flat and planar))
