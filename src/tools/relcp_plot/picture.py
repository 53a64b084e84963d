"""The figure of the bodies: their image, with a title, a key, a scale and the box."""
from __future__ import annotations

from typing import Any

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from .camera import Camera
from .frame import Array, Frame
from .geometry import Bodies
from .raycast import cast
from .scene import Scene
from .shading import shade

INCHES = 8  # the width, whatever the number of pixels, so that text keeps its proportions
# As parts of the width.
LEFT, IMAGE_WIDTH, BELOW, ABOVE = 0.015, 0.82, 0.085, 0.055
INK = "0.2"


def far_half(bodies: Bodies, camera: Camera) -> Array:
    height = bodies.centres @ camera.basis[2]
    # The allowance keeps round-off from thinning a layer that faces the camera.
    return np.flatnonzero(height <= np.median(height) + 1e-3 * camera.pixel)


def _round_length(limit: float) -> float:
    decade = 10.0**np.floor(np.log10(limit))
    return float(max(factor for factor in (0.5, 1, 2, 5) if factor * decade <= limit) * decade)


class Picture:
    """One figure, on which frames are drawn in turn."""

    def __init__(self, scene: Scene, width: int, cut: bool) -> None:
        self.scene, self.cut = scene, cut
        columns = round(IMAGE_WIDTH * width)
        self.camera = camera = Camera.showing(scene.basis, scene.bounds, columns, round(0.4 * columns), columns)
        self.supersampling = 3 if width <= 500 else 2
        left, below = round(LEFT * width), round(BELOW * width)
        height = below + camera.rows + round(ABOVE * width)
        dpi = width / INCHES
        self.figure: Any = Figure(figsize=(INCHES, (height + 1e-6) / dpi), dpi=dpi, facecolor="white")
        FigureCanvasAgg(self.figure)

        def add_axes(x: float, y: float, across: float, up: float) -> Any:
            return self.figure.add_axes((x / width, y / height, across / width, up / height))

        self.axes = add_axes(left, below, columns, camera.rows)
        right, bottom = camera.left + camera.pixel * columns, camera.top - camera.pixel * camera.rows
        extent = (camera.left, right, bottom, camera.top)
        self.image = self.axes.imshow(np.ones((1, 1, 3)), extent=extent, interpolation="none", aspect="auto")
        self.axes.set_autoscale_on(False)
        self.axes.set_axis_off()
        self.lines = [self.axes.plot([], [], color=INK if edge.on_wall else "0.6", linewidth=0.9)[0]
                      for edge in scene.edges]
        key_height = min(0.85 * camera.rows, 0.5 * width)
        scene.colouring.draw_key(add_axes(0.855 * width, below + (camera.rows - key_height) / 2, 0.02 * width,
                                          key_height))
        self._draw_footer(add_axes(left, 0, columns, below), below)

    def _draw_footer(self, axes: Any, rows: int) -> None:
        """The scale bar, which holds at every depth, and the directions of the world's axes. Units are pixels."""
        columns = self.camera.columns
        axes.set(xlim=(0, columns), ylim=(0, rows))
        axes.set_axis_off()
        length = _round_length(0.25 * columns * self.camera.pixel)
        end, across = 0.97 * columns, length / self.camera.pixel
        axes.plot([end - across, end], [0.6 * rows] * 2, color=INK, linewidth=2.5, solid_capstyle="butt")
        axes.text(end - across / 2, 0.5 * rows, f"{length:g}", ha="center", va="top", color=INK)
        origin = np.array([0.07 * columns, 0.42 * rows])
        for name, direction in zip("xyz", self.camera.basis[:2].T):
            foreshortening = np.linalg.norm(direction)
            if foreshortening > 0.1:
                tip = origin + 0.36 * rows * direction
                axes.plot(*np.column_stack([origin, tip]), color=INK, linewidth=1)
                axes.text(*(tip + 0.13 * rows * direction / foreshortening), name, ha="center", va="center",
                          color=INK, fontsize=9)

    def draw(self, frame: Frame) -> None:
        bodies, colours = Bodies.of(frame), self.scene.colouring.colours(frame)
        title = f"{len(frame):,} {'body' if len(frame) == 1 else 'bodies'}"
        if self.cut and len(frame):
            kept = far_half(bodies, self.camera)
            bodies, colours = bodies.take(kept), colours[kept]
            title += f" ({len(kept):,} shown)"
        fine = self.camera.refined(self.supersampling)
        hits = cast(bodies, fine)
        thickness = float(np.median(bodies.thicknesses())) if len(bodies) else 1.0
        self.image.set_data(shade(hits, colours, thickness, fine.pixel, self.supersampling))
        for line, edge in zip(self.lines, self.scene.edges):
            line.set_data(*edge.visible_part(fine, hits.height))
        self.axes.set_title(title if frame.time is None else f"t = {frame.time:.6g},  {title}")

    def pixels(self, frame: Frame) -> Array:
        self.draw(frame)
        self.figure.canvas.draw()
        return np.array(self.figure.canvas.buffer_rgba())[..., :3]
