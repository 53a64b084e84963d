"""An orthographic camera. Its coordinates are x to the right, y up and z towards the viewer."""
from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from .frame import Array

FROM_ABOVE = (-90.0, 90.0)
OBLIQUE = (-60.0, 25.0)


def view_basis(azimuth: float, elevation: float) -> Array:
    """The camera's axes as rows. It stands `azimuth` degrees from +x towards +y, and `elevation` above z = 0."""
    turn, tilt = np.radians([azimuth, elevation])
    right = np.array([-np.sin(turn), np.cos(turn), 0])
    towards = np.array([np.cos(turn) * np.cos(tilt), np.sin(turn) * np.cos(tilt), np.sin(tilt)])
    return np.array([right, np.cross(towards, right), towards])


@dataclass(frozen=True)
class Camera:
    basis: Array
    left: float
    top: float
    pixel: float
    columns: int
    rows: int

    @staticmethod
    def showing(basis: Array, bounds: Array, columns: int, min_rows: int, max_rows: int) -> Camera:
        """Centres `bounds`, in camera coordinates, with a small margin."""
        width, height = 1.05 * (bounds[:2, 1] - bounds[:2, 0])
        x, y = bounds[:2].mean(axis=1)
        pixel = max(width / columns, height / max_rows)
        rows = min(max(int(np.ceil(height / pixel)), min_rows), max_rows)
        return Camera(basis, x - pixel * columns / 2, y + pixel * rows / 2, pixel, columns, rows)

    def refined(self, factor: int) -> Camera:
        return Camera(self.basis, self.left, self.top, self.pixel / factor, self.columns * factor, self.rows * factor)

    def window(self) -> tuple[float, float, float, float]:
        """Left, right, bottom and top."""
        return self.left, self.left + self.pixel * self.columns, self.top - self.pixel * self.rows, self.top

    def pixel_centres(self) -> Array:
        """The world coordinates, at camera z = 0, of each row and column."""
        x, y = self.x_of(np.arange(self.columns)), self.y_of(np.arange(self.rows))
        return np.asarray(x[None, :, None] * self.basis[0] + y[:, None, None] * self.basis[1])

    # Pixel centres are at whole columns and rows.
    def x_of(self, column: Array) -> Array:
        return self.left + (column + 0.5) * self.pixel

    def y_of(self, row: Array) -> Array:
        return self.top - (row + 0.5) * self.pixel

    def column_of(self, x: Array) -> Array:
        return (x - self.left) / self.pixel - 0.5

    def row_of(self, y: Array) -> Array:
        return (self.top - y) / self.pixel - 0.5
