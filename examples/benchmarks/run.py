"""Side-by-side benchmarks. Name the ones to run; the default is solvers."""
import math
import random
import sys
import tempfile
from pathlib import Path

import fclib
import granular
import impacts
import published
import whole_colony
from runs import measure, print_header, print_row, scene

PUBLISHED = "-relcp_tao_type bbpgd -relcp_warm_start 0 -relcp_mat_type aij"


def solvers() -> None:
    """An interior-point step takes so long that it is timed on fewer steps, against the same steps of the baseline."""
    print_header("ellipsoids_2000 on one core, per step after the first two", "Options", "Steps", "Seconds", "LCPs",
                 "Tao iterations", "Largest overlap", "Speed against the published set-up")
    baseline: dict[int, float] = {}
    for options, steps in [(PUBLISHED, 20), ("", 20), ("-relcp_tao_type bbpgd", 20), ("-relcp_tao_type blmvm", 20),
                           (PUBLISHED, 3), ("-relcp_tao_type bqpip", 3)]:
        run = measure([*scene("ellipsoids_2000"), *options.split(), "-ts_max_steps", str(steps)])
        if run.overlap > 1e-5:
            raise SystemExit(f"'{options}' left an overlap of {run.overlap}")
        ratio = baseline.setdefault(steps, run.seconds) / run.seconds
        print_row(f"`{options}`" if options else "default", steps, f"{run.seconds:.3g}", f"{run.solves:.1f}",
                  f"{run.iterations:.0f}", f"{run.overlap:.2e}", f"{ratio:.3g}")


def write_dilute_gas(path: Path, count: int) -> float:
    """Ellipsoids with semi-axes (1, 1, 2) at a volume fraction of 2%, in random order. Returns the box's side."""
    generator, side, spacing = random.Random(1), math.ceil(count ** (1 / 3) - 1e-9), 7.5
    with open(path, "w") as file:
        print("x,y,z,qw,qx,qy,qz,fx,fy,fz,a,b,c", file=file)
        for site in generator.sample(range(side ** 3), count):
            centre = [spacing * (site // side ** k % side) + generator.uniform(0, 3.4) for k in range(3)]
            values = centre + [generator.gauss(0, 1) for _ in range(7)]
            print(*(f"{value:.5f}" for value in values), 1, 1, 2, sep=",", file=file)
    return float(spacing * side)


def million() -> None:
    print_header("Dilute ellipsoids under random forces in a periodic box, 40 steps on one core", "Bodies", "Rows",
                 "Seconds per step", "Microseconds per body and step", "Peak memory of the process, bytes per body")
    for count in (100_000, 1_000_000):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "gas.csv"
            side = write_dilute_gas(path, count)
            run = measure(["-relcp_bodies", str(path), "-relcp_box", ",".join([f"0,{side}"] * 3), "-relcp_boundary",
                           "periodic,periodic,periodic", "-ts_dt", "0.1", "-ts_max_steps", "40"])
        print_row(f"{count:,}", f"{run.rows:.0f}", f"{run.seconds:.3g}", f"{1e6 * run.seconds / count:.2f}",
                  run.peak_bytes // count)


BENCHMARKS = {"solvers": solvers, "million": million, "two_ellipsoids": published.two_ellipsoids,
              "compaction": published.compaction, "colony": published.colony,
              "large_colony": published.large_colony, "chainmail": published.chainmail, "fclib": fclib.compare,
              **granular.STUDIES, **impacts.STUDIES, **whole_colony.STUDIES}

if __name__ == "__main__":
    for name in sys.argv[1:] or ["solvers"]:
        if name not in BENCHMARKS:
            raise SystemExit(f"no benchmark is called '{name}'; there are {', '.join(BENCHMARKS)}")
        BENCHMARKS[name]()
