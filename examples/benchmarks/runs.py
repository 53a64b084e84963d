"""Runs the relcp program on one core and measures it."""
import csv
import os
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("RELCP_BUILD", ROOT / "build"))
WARM_UP = 2  # these steps have no forces to start from


@dataclass
class Measurement:
    """Means are per step, after the warm-up."""

    seconds: float
    rows: float
    solves: float
    iterations: float
    overlap: float
    peak_bytes: int


def scene(name: str) -> list[str]:
    path = ROOT / "examples" / "scenes" / name
    return ["-relcp_bodies", f"{path}.csv", "-options_file", f"{path}.opts"]


def measure(options: list[str], program: str = "bin/relcp") -> Measurement:
    environment = dict(os.environ, OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder) / "steps.csv"
        command = [str(BUILD / program), *options, "-relcp_stats", str(table)]
        process = subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            raise SystemExit(f"failed: {' '.join(command)}")
        with open(table, newline="") as file:
            steps = list(csv.DictReader(file))
    seconds, rows, solves, iterations = (mean(float(step[name]) for step in steps[WARM_UP:])
                                         for name in ("seconds", "constraints", "recursions", "qp_iterations"))
    overlap = max(float(step["max_overlap"]) for step in steps)
    return Measurement(seconds, rows, solves, iterations, overlap, 1024 * usage.ru_maxrss)


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_header(title: str, *names: str) -> None:
    print(f"\n{title}\n")
    print_row(*names)
    print("|---" * len(names) + "|", flush=True)
