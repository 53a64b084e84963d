"""Large colonies: how the cost of a step grows with the cells, and how far an hour gets."""
import math
import os
import subprocess
from pathlib import Path
from statistics import median

import numpy as np

from checked import overlap, tables
from runs import BUILD, ROOT, environment, launcher, measure, peak_memory, print_header, print_row, run

FOLDER = BUILD / "colonies"
DT, TOLERANCE = 1e-3, 1e-3  # as published
SIZES, ROUNDS = (4096, 8192, 16384, 32768, 65536), 3
COARSENING = 4  # the states are grown with so many times the step and the tolerance
SETTLING, TIMED = 6, 12  # steps; the first ones bring such a state to the published step and tolerance


def midway_state(cells: int) -> Path:
    """The published colony halfway between two divisions. A state is grown from the one before, and kept."""
    path = FOLDER / f"colony_{cells}.csv"
    if path.exists():
        return path
    dt = COARSENING * DT
    options = f"-relcp_tol {COARSENING * TOLERANCE} -ts_dt {dt} -relcp_final {path}".split()
    if cells == SIZES[0]:
        run([*options, "-generations", str(int(math.log2(cells)))], "examples/colony", threads=2)
    else:
        options += "-relcp_planar -relcp_growth_rate 1 -relcp_division_length 4 -ts_max_steps".split()
        run([*options, str(round(math.log(2) / math.log1p(dt))), "-relcp_bodies", str(midway_state(cells // 2))],
            threads=2)
    return path


def sizes() -> None:
    FOLDER.mkdir(exist_ok=True)
    states = [midway_state(cells) for cells in SIZES]
    options = f"-relcp_planar -relcp_growth_rate 1 -relcp_tol {TOLERANCE} -ts_dt {DT} -ts_max_steps {SETTLING + TIMED}"
    rounds = [[measure(["-relcp_bodies", str(path), *options.split()], SETTLING) for path in states]
              for _ in range(ROUNDS)]
    print_header(f"The colony midway between divisions, on one core; per step, medians of {ROUNDS} runs", "Cells",
                 "Rows", "LCPs", "Tao iterations", "Seconds", "Power of N from 4,096")
    seconds = [median(means[k].seconds for means in rounds) for k in range(len(SIZES))]
    for cells, mean, own in zip(SIZES, rounds[0], seconds):
        if mean.overlap > TOLERANCE:
            raise SystemExit(f"{cells} cells broke their bound")
        print_row(f"{cells:,}", f"{mean.rows:,.0f}", f"{mean.solves:.1f}", f"{mean.iterations:,.0f}", f"{own:.3g}",
                  f"{math.log(own / seconds[0], cells / SIZES[0]):.2f}" if cells > SIZES[0] else "")


def hour() -> None:
    """The cells of the scene colony_stress, from one. MINUTES may give another length of time."""
    FOLDER.mkdir(exist_ok=True)
    founder, state, table = (FOLDER / f"hour_{name}.csv" for name in ("founder", "final", "steps"))
    tables.write(founder, radius=0.25, length=1, qw=1, qy=1)
    seconds = 60 * float(os.environ.get("MINUTES", 60))
    command = [*launcher(2), str(BUILD / "bin" / "relcp"), "-relcp_bodies", str(founder), "-options_file",
               str(ROOT / "examples" / "scenes" / "colony_stress.opts"), "-ts_max_steps", "1000000",
               "-relcp_max_wall_time", str(seconds), "-relcp_final", str(state), "-relcp_stats", str(table),
               "-relcp_overwrite"]
    peak_bytes = peak_memory(command, environment(1), subprocess.DEVNULL)
    steps = tables.read(table)
    depth = max(steps["max_overlap"].max(), overlap.Scene(tables.read_bodies(state)).deepest())
    if depth > TOLERANCE:
        raise SystemExit("the colony broke its bound")
    print_header("The colony with stress-dependent growth on two ranks; per step over the 20 before", "Cells",
                 "Minutes", "Steps", "Retries", "LCPs", "Tao iterations", "Seconds")
    marks = np.searchsorted(steps["bodies"], [9277, *(2 ** k for k in range(14, 20)), steps["bodies"][-1]])
    for k in marks[marks < len(steps["bodies"])]:
        lcps, iterations, cost = (steps[name][max(0, k - 19):k + 1].mean()
                                  for name in ("recursions", "qp_iterations", "seconds"))
        print_row(f"{steps['bodies'][k]:,.0f}", f"{steps['seconds'][:k + 1].sum() / 60:.1f}", f"{k + 1:,}",
                  f"{steps['retries'][:k + 1].sum():.0f}", f"{lcps:.1f}", f"{iterations:,.0f}", f"{cost:.3g}")
    print(f"\nLargest overlap {depth:.4g}; peak memory of a rank {peak_bytes / 2 ** 20:.0f} MiB")
    subprocess.run([str(BUILD / "bin" / "relcp-plot"), str(state), "--color", "length", "-o",
                    str(FOLDER / "colony_hour.png")], check=True)


STUDIES = {"colony_sizes": sizes, "colony_hour": hour}
