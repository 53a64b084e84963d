"""The bodies at one time."""
from __future__ import annotations

from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]


class Shape(IntEnum):
    SPHERE = 0
    SPHEROCYLINDER = 1
    ELLIPSOID = 2
    TORUS = 3


@dataclass(frozen=True, eq=False)
class Contacts:
    """The loaded contacts, a row each. `wall` is -1 between bodies; at a wall `id[:, 1]` means nothing."""
    id: Array
    wall: Array
    point: Array
    normal: Array
    force: Array

    def __len__(self) -> int:
        return len(self.force)


@dataclass(frozen=True, eq=False)
class Frame:
    """Arrays with a row per body, sorted by id: `frame.velocity` or `frame["velocity"]`.

    A frame that comes from a body table has no time and no step.
    """
    positions: Array = field(repr=False)
    arrays: dict[str, Array] = field(repr=False)
    time: float | None = None
    step: int | None = None
    contacts: Contacts | None = field(default=None, repr=False)

    def __len__(self) -> int:
        return len(self.positions)

    def __contains__(self, name: str) -> bool:
        return name in self.arrays

    def __getitem__(self, name: str) -> Array:
        return self.arrays[name]

    def __getattr__(self, name: str) -> Array:
        # Through __dict__, because copy and pickle ask for attributes before `arrays` exists.
        arrays: dict[str, Array] = self.__dict__.get("arrays", {})
        if name not in arrays:
            raise AttributeError(f"the frame has no array '{name}'; it has {', '.join(sorted(arrays))}")
        return arrays[name]
