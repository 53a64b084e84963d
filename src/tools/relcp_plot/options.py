"""The command line."""
from __future__ import annotations

import argparse
import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NoReturn

from .errors import InputError


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(message)


def _within(kind: type[int] | type[float], low: float, high: float) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not low <= kind(text) <= high:
            raise argparse.ArgumentTypeError(f"{text} is not from {low} to {high}")
        return kind(text)
    return number


def _angles(text: str) -> tuple[float, float]:
    try:
        azimuth, elevation = map(float, text.split(","))
        if math.isfinite(azimuth) and math.isfinite(elevation):
            return azimuth, elevation
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"'{text}' is not AZIMUTH,ELEVATION in degrees")


def parse(arguments: Sequence[str]) -> argparse.Namespace:
    parser = _Parser(prog="relcp-plot", allow_abbrev=False, description="Draws the bodies or the steps of a ReLCP run.")
    add = parser.add_argument
    add("file", metavar="FILE", type=Path, help="a trajectory, a body table or a step table")
    add("-o", "--output", metavar="OUT", type=Path,
        help=".png, .pdf or .jpg for a picture, .gif or .mp4 for an animation (default: FILE with .png)")
    add("--frame", metavar="N", type=int, help="the frame of a picture, from 0, or from the end if negative "
        "(default: the last)")
    add("--color", "--colour", metavar="NAME", help="orientation, force, stress, rank, length, speed, id, or any "
        "scalar array (default: orientation; id for spheres)")
    add("--view", metavar="AZIMUTH,ELEVATION", type=_angles,
        help="where the camera stands, in degrees (default: -90,90 for a flat scene, otherwise -60,25)")
    add("--cut", action="store_true", help="leave out the half of the bodies nearer the camera")
    add("--size", metavar="PIXELS", type=_within(int, 100, 5000),
        help="the width (default: 1200; 720 for an animation)")
    add("--every", metavar="N", type=_within(int, 1, 10**9), help="animate every Nth frame (default: 1)")
    add("--fps", type=_within(float, 0.01, 240), help="frames per second (default: 15)")
    # argparse would take the value in `--view -60,25` for an option.
    words = list(arguments)
    while "--view" in words[:-1]:
        at = words.index("--view")
        words[at:at + 2] = [f"--view={words[at + 1]}"]
    return parser.parse_args(words)
