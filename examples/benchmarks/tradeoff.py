"""Time against largest overlap, for ReLCP's tolerances and LAMMPS's stiffnesses. It draws build/tradeoff.png."""
import tempfile
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

import drum
from checked import overlap, read_start, run_checked, tables
from engines import run_peer
from runs import BUILD, lammps, print_header, print_row, run, scene

Point = tuple[float, float, float]  # the largest overlap in diameters, the seconds, and the mean height at the end

DRUM_TIME, DRUM_DIAMETER, PILE_DIAMETER = 0.2, 3.2e-3, 0.026
TOLERANCES = 1e-5, 1e-4, 1e-3, 1e-2  # in diameters


def drum_in_relcp(tolerance: float) -> Point:
    with tempfile.TemporaryDirectory() as folder:
        steps = run([*scene("drum"), "-relcp_walls", str(drum.SCENES / "drum_walls.csv"), "-ts_max_time",
                     str(DRUM_TIME), "-relcp_tol", str(tolerance * DRUM_DIAMETER), "-relcp_final",
                     f"{folder}/end.csv"])[0]
        height = tables.read(f"{folder}/end.csv")["y"].mean()
    return max(step["max_overlap"] for step in steps) / DRUM_DIAMETER, sum(step["seconds"] for step in steps), height


def drum_in_lammps(stiffness: float) -> Point:
    start, depth = read_start("drum", ["-relcp_walls", str(drum.SCENES / "drum_walls.csv")]), 0.0
    start = {name: column[np.argsort(start["id"])] for name, column in start.items()}
    with tempfile.TemporaryDirectory() as folder:
        seconds, frames = drum.run_lammps(0.5, Path(folder), stiffness, DRUM_TIME)
    for centres in frames[1:]:
        pairs = overlap.Scene({**start, "centre": centres}, drum.BOX, ["none", "none", "periodic"]).deepest()
        depth = max(depth, pairs, (np.hypot(centres[:, 0], centres[:, 1]) + start["radius"]).max() - drum.RADIUS)
    return depth / DRUM_DIAMETER, seconds, frames[-1][:, 1].mean()


def pile_in_relcp(tolerance: float) -> Point:
    checked = run_checked("sphere_pile", tolerance=tolerance * PILE_DIAMETER)
    return checked.mean.overlap / PILE_DIAMETER, checked.seconds, checked.final["z"].mean()


def pile_in_lammps(stiffness: float) -> Point:
    seconds, depth, height, _ = run_peer("LAMMPS", "sphere_pile", read_start("sphere_pile"), stiffness)
    return depth / PILE_DIAMETER, seconds, height


def compare() -> None:
    lammps()
    studies = [("1,000 spheres in a drum, for 0.2 s", drum_in_relcp, drum_in_lammps, (1e3, 1e4, 1e5, 1e6)),
               ("4,000 spheres settle, for 1 s", pile_in_relcp, pile_in_lammps, (2.1e6, 2.1e7, 2.1e8, 2.1e9, 2.1e10))]
    figure = Figure(figsize=(10, 4), layout="constrained")
    for axes, (title, ours, theirs, stiffnesses) in zip(figure.subplots(1, 2), studies):
        print_header(title, "Engine", "Tolerance or stiffness", "Largest overlap, diameters", "Seconds",
                     "Mean height at the end")
        for engine, measure, settings in ("ReLCP", ours, TOLERANCES), ("LAMMPS", theirs, stiffnesses):
            points = [measure(setting) for setting in settings]
            for setting, (depth, seconds, height) in zip(settings, points):
                print_row(engine, f"{setting:.2g}", f"{depth:.1e}", f"{seconds:.3g}", f"{height:.4f}")
            axes.loglog(*np.transpose(points)[:2], "o-" if engine == "ReLCP" else "s--", label=engine)
        axes.set(title=title, xlabel="largest overlap, in diameters", ylabel="seconds on one core")
        axes.grid(which="both", alpha=0.2)
        axes.legend()
    figure.savefig(BUILD / "tradeoff.png", dpi=110)


STUDIES = {"tradeoff": compare}
