"""What superellipsoids cost, beside ellipsoids under the same options."""
import resource
import tempfile
from pathlib import Path
from statistics import mean

from checked import deepest, options_of, tables
from runs import ROOT, print_header, print_row, run, scene

SCENES = ROOT / "examples" / "scenes"
EXPONENTS = 8, 1.1, 2, 4, 50


def measure(bodies: str) -> tuple[float, float, float, float]:
    """Runs near_cubes with this table. Returns the CPU time, the rows and LCPs per step, and the largest overlap."""
    with tempfile.TemporaryDirectory() as name:
        start, final = Path(name) / "start.csv", Path(name) / "final.csv"
        start.write_text(bodies)
        before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
        steps = run([*scene("near_cubes"), "-relcp_bodies", str(start), "-relcp_final", str(final)])[0]
        seconds = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before
        overlap = max(deepest("near_cubes", tables.read_bodies(final)), *(step["max_overlap"] for step in steps))
    if overlap > float(options_of("near_cubes")["-relcp_tol"]):
        raise SystemExit(f"near_cubes broke its bound, with an overlap of {overlap:.3g}")
    return seconds, mean(step["constraints"] for step in steps), mean(step["recursions"] for step in steps), overlap


def compare() -> None:
    print_header("500 bodies fall into a box, for 800 steps", "Shape", "CPU seconds", "Against ellipsoids",
                 "Rows per step", "LCPs per step", "Largest overlap")
    cubes = (SCENES / "near_cubes.csv").read_text()
    shapes = {"ellipsoids": (SCENES / "near_cubes_control.csv").read_text(),
              **{f"exponent {exponent}": cubes.replace(",8,", f",{exponent},") for exponent in EXPONENTS}}
    control = 0.0
    for name, bodies in shapes.items():
        seconds, rows, solves, overlap = measure(bodies)
        control = control or seconds
        print_row(name, f"{seconds:.1f}", f"{seconds / control:.1f}", f"{rows:.0f}", f"{solves:.2f}", f"{overlap:.1e}")


STUDIES = {"shapes": compare}
