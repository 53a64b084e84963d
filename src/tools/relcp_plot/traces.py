"""The paths of bodies' centres."""
from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from .errors import InputError
from .frame import Array, Frame

MAX_TRACES = 2000


@dataclass(frozen=True)
class Traces:
    """For each unbroken stretch of a path, rows of time, x, y and z."""
    stretches: list[Array]

    def points(self) -> Array:
        return np.asarray(np.concatenate(self.stretches)[:, 1:])

    def until(self, time: float) -> list[Array]:
        return [rows[rows[:, 0] <= time, 1:] for rows in self.stretches if len(rows) > 1 and rows[1, 0] <= time]


def follow(frames: Iterable[Frame], ids: Sequence[int] | None) -> Traces:
    """Of all bodies if `ids` is None. A path breaks where its body is missing or crosses a period."""
    found: set[int] = set()
    labels, places = [], []
    for index, frame in enumerate(frames):
        rows = np.arange(len(frame)) if ids is None else np.flatnonzero(np.isin(frame["id"], ids))
        found.update(frame["id"][rows].tolist())
        if len(found) > MAX_TRACES:
            raise InputError(f"--trace: more than {MAX_TRACES:,} paths would hide each other; name some ids")
        if not np.isfinite(frame.positions[rows]).all():
            raise InputError(f"a body's position is not finite at step {frame.step}")
        images = frame["image"][rows] if "image" in frame else np.zeros((len(rows), 3))
        labels.append(np.column_stack([frame["id"][rows], np.full(len(rows), index), images.astype(np.int64)]))
        places.append(np.column_stack([np.full(len(rows), frame.time), frame.positions[rows]]))
    if missing := set(ids or ()) - found:
        raise InputError(f"--trace: no body has id {min(missing)} up to the last frame that is drawn")
    label = np.concatenate(labels)
    order = np.argsort(label[:, 0], kind="stable")
    breaks = np.flatnonzero((np.diff(label[order], axis=0) != [0, 1, 0, 0, 0]).any(axis=1)) + 1
    return Traces(np.split(np.concatenate(places)[order], breaks))
