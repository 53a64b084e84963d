"""The published colony from one cell to 131,072, and how the cost of a step grows on the way."""
import math
import subprocess

from runs import BUILD, print_header, print_row, run, summarise

GENERATIONS, DT, LAST_STEPS = 17, 1e-3, 30


def whole_colony() -> None:
    state = BUILD / "bench" / "whole_colony.csv"
    state.parent.mkdir(exist_ok=True)
    count = math.ceil(GENERATIONS * math.log(2) / math.log1p(DT)) + LAST_STEPS
    options = f"-generations {GENERATIONS} -relcp_tol 1e-3 -ts_dt {DT} -ts_max_steps {count}".split()
    steps, _, peak_bytes = run([*options, "-relcp_final", str(state)], "examples/colony")
    if max(step["max_overlap"] for step in steps) > 1e-3:
        raise SystemExit("the colony broke its bound")
    print_header("The colony at tolerance 1e-3 on one core, per step of each generation", "Cells", "Steps", "Rows",
                 "LCPs", "Tao iterations", "Seconds", "Largest overlap")
    seconds = {}
    for cells in (2 ** generation for generation in range(12, GENERATIONS + 1)):
        own = [step for step in steps if step["bodies"] == cells]
        result = summarise(own, 0)
        seconds[cells] = result.seconds
        print_row(f"{cells:,}", len(own), f"{result.rows:,.0f}", f"{result.solves:.1f}", f"{result.iterations:,.0f}",
                  f"{result.seconds:.3g}", f"{result.overlap:.2e}")
    print(f"\nFrom 4,096 to 65,536 cells a step's time grows as N^{math.log(seconds[65536] / seconds[4096], 16):.2f}.")
    print(f"All {len(steps):,} steps took {sum(step['seconds'] for step in steps) / 60:.1f} minutes, and at most "
          f"{peak_bytes / 2 ** 20:.0f} MiB.", flush=True)
    subprocess.run([str(BUILD / "bin" / "relcp-plot"), str(state), "-o", str(state.with_suffix(".png"))], check=True)


STUDIES = {"whole_colony": whole_colony}
