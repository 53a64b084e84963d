"""Where the panels and the key go. Units are pixels, from the lower left."""
from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from .camera import Camera
from .scene import Scene

# As parts of the picture's width.
MARGIN, FOOTER, TITLE, GUTTER = 0.015, 0.085, 0.055, 0.012
PANELS_WIDTH, KEY_GAP, KEY_BAR, LONGEST_KEY = 0.82, 0.02, 0.02, 0.5
PREFERRED_HEIGHT = 0.7  # of a grid of panels, as a part of its width

Rectangle = tuple[float, float, float, float]


@dataclass(frozen=True)
class Layout:
    height: int
    camera: Camera
    panels: list[Rectangle]
    key: Rectangle
    footer: Rectangle


def _best_columns(count: int, scene: Scene, room: int, title: int) -> int:
    """Those that give the largest scale; of equals, the fewest empty places."""
    across, up = np.ptp(scene.bounds[:2], axis=1)

    def scale(columns: int) -> float:
        return float(min(room / columns / across, (PREFERRED_HEIGHT * room / math.ceil(count / columns) - title) / up))

    return max({math.ceil(count / rows) for rows in range(1, count + 1)}, key=lambda columns: (scale(columns), columns))


def lay_out(scene: Scene, width: int, count: int, columns: int | None, key_size: tuple[float, float]) -> Layout:
    """`key_size` is what the key needs with its text, from the left of its bar; (0, 0) if there is none."""
    margin, footer, title = (round(part * width) for part in (MARGIN, FOOTER, TITLE))
    room = width - 2 * margin
    if key_size[0]:
        room = min(round(PANELS_WIDTH * width), max(int(room - KEY_GAP * width - key_size[0]), width // 3))
    columns = min(columns or _best_columns(count, scene, room, title), count)
    rows, gutter = math.ceil(count / columns), int(GUTTER * width)
    across = max((room - gutter * (columns - 1)) // columns, 1)
    lowest = max(round(0.4 * room) if count == 1 else 1, math.ceil((key_size[1] - title * rows) / rows))
    camera = Camera.showing(scene.basis, scene.bounds, across, lowest, max(room // rows, across, lowest))
    pitch = camera.rows + title
    panels: list[Rectangle] = [(margin + k % columns * (across + gutter), footer + (rows - 1 - k // columns) * pitch,
                                across, camera.rows) for k in range(count)]
    grid = rows * pitch - title
    bar = min(0.85 * grid, LONGEST_KEY * width)
    key = (margin + room + KEY_GAP * width, footer + (grid - bar) / 2, KEY_BAR * width, bar)
    return Layout(footer + rows * pitch, camera, panels, key, (margin, 0, room, footer))
