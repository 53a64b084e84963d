"""Faded earlier poses."""
from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from .camera import Camera
from .exposure import expose
from .frame import Frame
from .scene import Scene
from .segments import joined
from .shading import Layer

OLDEST, NEWEST = 0.14, 0.42  # opacities


class Ghosts:
    """Lays each pose over the older ones as time advances, so that an animation casts each only once."""

    def __init__(self, scene: Scene, camera: Camera, supersampling: int) -> None:
        self.scene, self.camera, self.supersampling = scene, camera, supersampling
        self.times = np.array([frame.time for frame in self._frames()], float)
        self.opacities = np.linspace(NEWEST, OLDEST, len(self.times))[::-1]
        self._restart()

    def _frames(self) -> Iterator[Frame]:
        return self.scene.source.ghosts() if self.scene.source.ghosts else iter(())

    def _restart(self) -> None:
        self.layer, self.joints = Layer(np.zeros(3, np.float32), np.zeros(1, np.float32)), joined([])
        self._laid, self._waiting = 0, self._frames()

    def advance_to(self, time: float) -> None:
        due = int((self.times < time).sum())
        if due < self._laid:
            self._restart()
        for opacity in self.opacities[self._laid:due]:
            pose = expose(next(self._waiting), self.scene, self.camera, self.supersampling)
            self.layer = pose.layer.faded(float(opacity)).over_layer(self.layer)
            self.joints = joined([self.joints, pose.linkage.links, pose.linkage.arms])
        self._laid = due
