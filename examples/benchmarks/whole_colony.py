"""The published colony from one cell to 131,072, and how the cost of a step grows on the way."""
import math
import subprocess
from pathlib import Path

import h5py
import numpy as np

from checked import overlap, tables
from runs import BUILD, measure, print_header, print_row, run, summarise

GENERATIONS, DT, TOLERANCE, LAST_STEPS = 17, 1e-3, 1e-3, 10
STEPS_PER_GENERATION = math.log(2) / math.log1p(DT)
TIMED = (4096, 8192, 16384, 32768, 65536)
FOLDER = BUILD / "published"


def grow(trajectory: Path, state: Path) -> None:
    options = (f"-generations {GENERATIONS} -relcp_tol {TOLERANCE} -ts_dt {DT} "
               f"-ts_max_steps {math.ceil(GENERATIONS * STEPS_PER_GENERATION) + LAST_STEPS} "
               f"-relcp_trajectory_interval {round(STEPS_PER_GENERATION / 2)}").split()
    steps, _, peak_bytes = run([*options, "-relcp_final", str(state), "-relcp_trajectory", str(trajectory)],
                               "examples/colony", threads=2)
    depth = max(summarise(steps, 0).overlap, overlap.Scene(tables.read_bodies(state)).deepest())
    if depth > TOLERANCE:
        raise SystemExit("the colony broke its bound")
    print_header("The whole colony on two threads", "Cells", "Steps", "Retries", "Minutes", "Peak memory, MiB",
                 "Largest overlap")
    print_row(f"{steps[-1]['bodies']:,.0f}", f"{len(steps):,}", f"{sum(step['retries'] for step in steps):.0f}",
              f"{sum(step['seconds'] for step in steps) / 60:.0f}", f"{peak_bytes / 2 ** 20:.0f}", f"{depth:.3e}")


def write_midway(trajectory: Path, cells: int, path: Path) -> None:
    """Frames are half a generation apart, and the odd ones are midway between divisions."""
    with h5py.File(trajectory) as file:
        grid, frame = file["VTKHDF"], 2 * int(math.log2(cells)) + 1
        first = grid["Steps/PointOffsets"][frame]
        x, q, size = (grid[name][first:first + cells] for name in ("Points", "PointData/orientation", "PointData/size"))
    np.savetxt(path, np.column_stack([x, q, size[:, :2]]), "spherocylinder" + ",%.17g" * 9, comments="",
               header="shape,x,y,z,qw,qx,qy,qz,radius,length")


def time_sizes(trajectory: Path) -> None:
    print_header("The colony midway between divisions, on one core; per step from the 3rd to the 20th", "Cells", "Rows",
                 "LCPs", "Tao iterations", "Seconds", "Power of N from 4,096")
    options = f"-relcp_planar -relcp_growth_rate 1 -relcp_tol {TOLERANCE} -ts_dt {DT} -ts_max_steps 20".split()
    first = 0.0
    for cells in TIMED:
        path = FOLDER / f"colony_{cells}_midway.csv"
        write_midway(trajectory, cells, path)
        mean = measure(["-relcp_bodies", str(path), *options])
        if mean.overlap > TOLERANCE:
            raise SystemExit(f"{cells} cells broke their bound")
        power = f"{math.log(mean.seconds / first, cells / TIMED[0]):.2f}" if first else ""
        first = first or mean.seconds
        print_row(f"{cells:,}", f"{mean.rows:,.0f}", f"{mean.solves:.1f}", f"{mean.iterations:,.0f}",
                  f"{mean.seconds:.3g}", power)


def whole_colony() -> None:
    FOLDER.mkdir(exist_ok=True)
    trajectory, state = FOLDER / "whole_colony.h5", FOLDER / "whole_colony.csv"
    grow(trajectory, state)
    time_sizes(trajectory)
    subprocess.run([str(BUILD / "bin" / "relcp-plot"), str(state), "-o", str(state.with_suffix(".png"))], check=True)


STUDIES = {"whole_colony": whole_colony}
