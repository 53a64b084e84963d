"""Boxes along the axes, as a row of (low, high) for each axis."""
from __future__ import annotations

from itertools import product

import numpy as np

from .frame import Array


def bounds_of(*points: Array) -> Array:
    """Each argument has x, y and z along its last axis. Without points, every row is (inf, -inf)."""
    rows = np.concatenate([np.zeros((0, 3)), *(np.reshape(part, (-1, 3)) for part in points)])
    return np.column_stack([rows.min(axis=0, initial=np.inf), rows.max(axis=0, initial=-np.inf)])


def union(first: Array, second: Array) -> Array:
    return np.column_stack([np.minimum(first[:, 0], second[:, 0]), np.maximum(first[:, 1], second[:, 1])])


def span(bounds: Array) -> float:
    """The longest side; -inf if the box is empty."""
    return float((bounds[:, 1] - bounds[:, 0]).max())


def padded(bounds: Array, margin: float) -> Array:
    return np.asarray(bounds + np.array([-margin, margin]))


def corners(bounds: Array) -> Array:
    return np.array(list(product(*bounds)))
