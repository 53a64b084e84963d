"""What the drivers of other engines share. Each is run as DRIVER SCENE.npz RESULT.npz, in its engine's own Python.

A scene's box is [0, width] in x and y, with a floor at z = 0 and gravity along -z.
"""
import sys
import time
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import numpy as np

FRAMES = 10  # the overlap is measured this many times in a run
Frame = tuple[Any, Any]  # the centres, and the quaternions


def read_scene() -> SimpleNamespace:
    with np.load(sys.argv[1]) as arrays:
        return SimpleNamespace(**{name: value if value.ndim else value.item() for name, value in arrays.items()})


def write_result(seconds: float, frames: list[Frame], version: str) -> None:
    np.savez(sys.argv[2], seconds=seconds, x=[x for x, _ in frames], q=[q for _, q in frames], version=version)


def time_steps(step: Callable[[], object], state: Callable[[], Frame], steps: int) -> tuple[float, list[Frame]]:
    """Only the steps count, and only their time on the processor."""
    seconds, frames = 0.0, []
    for done in range(1, steps + 1):
        began = time.process_time()
        step()
        seconds += time.process_time() - began
        if done % (steps // FRAMES) == 0:
            frames.append(state())
    return seconds, frames
