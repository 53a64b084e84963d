"""The strip under the bodies, with the directions of the world's axes and the scale bar. Units are pixels."""
from __future__ import annotations

from typing import Any

import numpy as np

from .camera import Camera
from .frame import Array
from .painter import INK

# As parts of the strip's height.
ARM, LETTER = 0.34, 0.12


def _round_length(limit: float) -> float:
    decade = 10.0**np.floor(np.log10(limit))
    return float(max(factor for factor in (0.5, 1, 2, 5) if factor * decade <= limit) * decade)


def _arms(basis: Array) -> dict[str, tuple[Array, Array]]:
    """The tip and the place of the letter of each axis that does not point nearly at the viewer."""
    arms: dict[str, tuple[Array, Array]] = {}
    for name, direction in sorted(zip("xyz", basis[:2].T), key=lambda arm: -float(np.linalg.norm(arm[1]))):
        if np.linalg.norm(direction) > 0.3:
            x, y = unit = direction / np.linalg.norm(direction)
            tip, aside = ARM * direction, np.array([y, -x])
            for other, _ in arms.values():
                if unit @ other > 0.9 * np.linalg.norm(other):  # the letter would lie on a longer arm
                    unit = -aside if aside @ other > 1e-9 else aside
            arms[name] = tip, tip + LETTER * unit
    return arms


def draw_footer(axes: Any, camera: Camera, columns: int, rows: int) -> None:
    axes.set(xlim=(0, columns), ylim=(0, rows))
    axes.set_axis_off()
    length = _round_length(min(0.25 * columns, 0.6 * camera.columns) * camera.pixel)
    end, across = 0.97 * columns, length / camera.pixel
    axes.plot([end - across, end], [0.6 * rows] * 2, color=INK, linewidth=2.5, solid_capstyle="butt")
    axes.text(end - across / 2, 0.5 * rows, f"{length:g}", ha="center", va="top", color=INK)
    arms = _arms(camera.basis)
    used = np.array([(0, 0), *(letter for _, letter in arms.values())])
    origin = np.array([0.7, 0.5]) - (used.min(axis=0) + used.max(axis=0)) / 2
    for name, (tip, letter) in arms.items():
        axes.plot(*(rows * np.column_stack([origin, origin + tip])), color=INK, linewidth=1)
        axes.text(*(rows * (origin + letter)), name, ha="center", va="center", color=INK, fontsize=9)
