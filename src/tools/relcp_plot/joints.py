"""The lines and the places of the marks that stand for joints."""
from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from .box import Box
from .errors import InputError
from .frame import Array, Frame, JointType
from .segments import along, joined

# A straight lead at each end, and the same number of bends at any length, so that a stretch shows.
SPRING_ALONG = np.r_[0, 0.12, np.linspace(0.15, 0.85, 12), 0.88, 1]
SPRING_ACROSS = np.r_[0, 0, np.tile([1, -1], 6), 0, 0]


@dataclass(frozen=True)
class Linkage:
    links: Array  # segments between anchors
    arms: Array  # segments from anchors to centres
    anchors: Array
    grounds: Array


def anchors_of(frame: Frame) -> Array:
    """The shape is (joints, 2, 3)."""
    if frame.joints is None:
        return joined([])
    if not np.isfinite(frame.joints.points).all():
        raise InputError(f"a joint's anchor is not finite at step {frame.step}")
    return joined([frame.joints.points.reshape(-1, 2, 3)])


def _zigzags(springs: Array, towards: Array, widest: float) -> Array:
    start, reach = springs[:, 0], springs[:, 1] - springs[:, 0]
    sideways = np.cross(reach, towards)
    length = np.linalg.norm(sideways, axis=1, keepdims=True)
    sideways *= np.minimum(widest / np.maximum(length, 1e-300), 0.15)
    points = start[:, None] + SPRING_ALONG[:, None] * reach[:, None] + SPRING_ACROSS[:, None] * sideways[:, None]
    return joined(map(along, points))


def linkage(frame: Frame, shown: Array, box: Box, towards: Array, spring_width: float) -> Linkage:
    """Of the joints that hold one of the bodies in the rows `shown`."""
    joints, anchors = frame.joints, anchors_of(frame)
    if joints is None or not len(shown):
        return Linkage(joined([]), joined([]), np.zeros((0, 3)), np.zeros((0, 3)))
    ground = joints.ground != 0
    on_ground = np.column_stack([np.zeros_like(ground), ground])
    ids, centres = frame["id"][shown], frame.positions[shown]
    rows = np.minimum(np.searchsorted(ids, joints.id), len(ids) - 1)
    held = (ids[rows] == joints.id) & ~on_ground
    drawn = held.any(axis=1)
    # Across a period, each body gets its own end of the link, which points to the other's nearest image.
    anchors[held] = centres[rows[held]] + box.nearest_image(anchors[held] - centres[rows[held]])
    reach = anchors[:, 1] - anchors[:, 0]
    shift = np.where(ground[:, None], 0, box.nearest_image(reach) - reach)
    wraps = drawn & shift.any(axis=1)
    links = joined([(anchors + shift[:, None] * [[0], [1]])[drawn], (anchors - shift[:, None] * [[1], [0]])[wraps]])
    spring = np.concatenate([joints.type[drawn], joints.type[wraps]]) == JointType.SPRING
    return Linkage(joined([links[~spring], _zigzags(links[spring], towards, spring_width / 2)]),
                   np.stack([anchors[held], centres[rows[held]]], axis=1),
                   anchors[drawn].reshape(-1, 3), anchors[drawn & ground, 1])
