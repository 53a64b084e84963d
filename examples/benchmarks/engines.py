"""ReLCP beside other engines. The first run installs them, which takes some gigabytes."""
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from checked import deepest, options_of, read_start, run_checked
from runs import ROOT, environment, print_header, print_row

PEERS = Path(os.environ.get("RELCP_PEERS", ROOT / "build" / "peers"))
ROUNDS = 3


def write_scene(name: str, start: dict[str, Any], path: Path, stiffness: float) -> None:
    options = options_of(name)
    dt = float(options["-ts_dt"])
    np.savez(path, x=start["centre"], q=np.column_stack([start[k] for k in ("qw", "qx", "qy", "qz")]),
             radii=np.column_stack([np.maximum(start[k], start["radius"]) for k in "abc"]),
             width=float(options["-relcp_box"].split(",")[1]), gravity=-float(options["-relcp_gravity"].split(",")[2]),
             density=float(options["-relcp_density"]), friction=float(options.get("-relcp_friction", 0)), dt=dt,
             steps=round(float(options["-ts_max_time"]) / dt), stiffness=stiffness)


def run_peer(engine: str, name: str, start: dict[str, Any],
             stiffness: float = 0) -> tuple[float, float, float, str]:
    """Returns the seconds, the largest overlap of the sampled frames, the last mean height and the version.

    The stiffness is that of LAMMPS's Hertz springs.
    """
    python = sys.executable if engine == "LAMMPS" else str(PEERS / "bin" / "python")
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder) / "scene.npz", Path(folder) / "result.npz"]
        write_scene(name, start, files[0], stiffness)
        subprocess.run([python, str(Path(__file__).parent / "peers" / f"run_{engine.lower()}.py"), *map(str, files)],
                       env=environment(1), check=True)
        result = dict(np.load(files[1]))
    depth = max(deepest(name, {**start, "centre": x, "rotation": Rotation.from_quat(np.roll(q, -1, 1)).as_matrix()})
                for x, q in zip(result["x"], result["q"]))
    return float(result["seconds"]), depth, float(result["x"][-1][:, 2].mean()), str(result["version"])


def compare() -> None:
    subprocess.run([str(ROOT / "scripts" / "setup.sh"), "peers", str(PEERS)], check=True)
    print_header(f"ellipsoid_pile on one core; medians of {ROUNDS} whole runs that take turns", "Engine", "Seconds",
                 "Largest overlap", "Mean height at the end", "ReLCP is faster by")
    name, engines = "ellipsoid_pile", ["MuJoCo", "Chrono"]
    start = read_start(name)
    rounds = [(run_checked(name), [run_peer(engine, name, start) for engine in engines]) for _ in range(ROUNDS)]
    ours, seconds = rounds[0][0], median(own.seconds for own, _ in rounds)
    print_row("ReLCP", f"{seconds:.3g}", f"{ours.mean.overlap:.1e}", f"{ours.final['z'].mean():.3g}", "")
    for k, engine in enumerate(engines):
        (_, depth, height, version), theirs = rounds[0][1][k], median(peers[k][0] for _, peers in rounds)
        print_row(f"{engine} {version}", f"{theirs:.3g}", f"{depth:.1e}", f"{height:.3g}", f"{theirs / seconds:.3g}")


STUDIES = {"engines": compare}
