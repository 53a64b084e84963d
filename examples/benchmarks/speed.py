"""The inner solvers beside the published set-up, and the kernels beside the machine's limits."""
import math
import random
import subprocess
import tempfile
from pathlib import Path
from statistics import median

from checked import run_checked
from runs import BUILD, ROOT, environment, measure, print_header, print_row, scene

PUBLISHED = "-relcp_tao_type bbpgd -relcp_warm_start 0 -relcp_mat_type aij"
OURS = ["", *(f"-relcp_tao_type {name}" for name in ("projcg", "apgd", "interior", "pgs", "bbpgd"))]


def compare(name: str, steps: int, choices: list[str]) -> None:
    """The first choice is the one that the others are measured against."""
    print_header(f"{name} on one core, per step from the 3rd to the {steps}th", "Options", "Seconds", "LCPs",
                 "Tao iterations", "Largest overlap", "Speed-up")
    first = None
    for options in choices:
        mean = run_checked(name, f"{options} -ts_max_steps {steps}").mean
        first = first or mean.seconds
        print_row("the published set-up" if options == PUBLISHED else f"`{options}`" if options else "default",
                  f"{mean.seconds:.3g}", f"{mean.solves:.1f}", f"{mean.iterations:,.0f}", f"{mean.overlap:.2e}",
                  f"{first / mean.seconds:.3g}")


def solvers() -> None:
    compare("ellipsoids_2000", 10, [PUBLISHED, *OURS, "-relcp_tao_type blmvm", "-relcp_tao_type bqpip"])


def published() -> None:
    compare("colony_4096", 4, [PUBLISHED, *OURS[:4]])
    compare("ellipsoids_10000", 6, [PUBLISHED, *OURS[:3]])


def linear() -> None:
    interior = "-relcp_tao_type interior"
    other = f"{interior} -relcp_tao_interior_pc_type cholesky -relcp_tao_interior_pc_factor_mat_"
    compare("colony_4096", 4, [interior, f"{other}ordering_type nd", f"{other}solver_type cholmod",
                               f"{other}solver_type mumps"])


def small_steps() -> None:
    print_header("Two ellipsoids on one core", "Steps", "Microseconds per step")
    print_row("1,000,000", f"{1e6 * measure([*scene('two_ellipsoids'), '-ts_dt', '4e-5']).seconds:.1f}")


def bandwidth() -> None:
    """Copies of a packed ball of ellipsoids, side by side."""
    rows_only = "-relcp_tol 1e-3 -relcp_type single -relcp_single_stabilised false"
    header, *lines = (ROOT / "examples" / "scenes" / "ellipsoids_10000.csv").read_text().splitlines()
    print_header("The product with A beside a STREAM triad; medians of runs that take turns", "Rows", "Megabytes moved",
                 "Product, GB/s", "Triad, GB/s", "Share")
    with tempfile.TemporaryDirectory() as folder, open(Path(folder) / "balls.csv", "w") as file:
        print(header, file=file)
        for copy in range(32):
            for shape, x, rest in (line.split(",", 2) for line in lines):
                print(shape, repr(float(x) + 100 * copy), rest, sep=",", file=file)
        file.flush()
        output = subprocess.check_output([str(BUILD / "benchmarks" / "bandwidth"), "-relcp_bodies", file.name,
                                          *rows_only.split()], env=environment(1), text=True)
    rows, moved, product, triad = (median(column) for column in zip(*(map(float, line.split())
                                                                      for line in output.splitlines())))
    print_row(f"{rows:,.0f}", f"{moved / 1e6:.0f}", f"{product / 1e9:.1f}", f"{triad / 1e9:.1f}",
              f"{product / triad:.0%}")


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


STUDIES = {"solvers": solvers, "published": published, "linear": linear, "small_steps": small_steps,
           "bandwidth": bandwidth, "million": million}
