"""Shows that a change keeps every bit: runs the tutorials, the restart scenes and random scenes with one build, and
compares their tables, trajectories and checkpoints with those of another.

    RELCP_BUILD=OTHER/build python3 tests/compare_builds.py record FOLDER [PART OF A NAME...]
    python3 tests/compare_builds.py check FOLDER [PART OF A NAME...]
"""
import hashlib
import json
import shlex
import sys
import tempfile
from pathlib import Path

import h5py
import numpy as np

from cli.test_restarts import SCENES, write_inputs
from support import random_scenes, records
from support.launch import launch

TUTORIALS = {
    "ball_geyser": "", "cannonballs": "", "chainmail": "-ts_dt 0.04", "colony": "-generations 7 -ts_dt 0.005",
    "compaction": "-bodies 400 -ts_max_time 30", "ellipse_on_table": "", "granular_gas": "-ts_max_steps 60",
    "newtons_cradle": "", "own_force": "", "own_mobility": "", "own_shape": "", "own_source": "", "pendulum": "",
    "pool_break": "", "shaker": "-spheres 400 -width 0.24 -ts_max_time 0.4", "sphere_on_floor": "",
    "silo": "-spheres 500 -width 0.7 -opening 0.36 -settle 0.3 -ts_max_time 0.6", "two_ellipsoids": "-ts_dt 0.02"}
VARIANTS = {"colony.stress": "-generations 7 -ts_dt 0.01 -relcp_growth_stress_sensitivity 1e-3 -relcp_tol 1e-3",
            "own_mobility.resistance": "-resistance"}
RANDOM_SCENES = 60
OUTPUTS = ("-relcp_overwrite -relcp_final final.csv -relcp_stats steps.csv -relcp_wall_forces loads.csv "
           "-relcp_trajectory frames.h5 -relcp_trajectory_interval 20 -relcp_trajectory_contacts "
           "-relcp_checkpoint state.h5")
# These depend on the wall times in the step table.
TIMED = ("Progress/file_lengths", "Progress/file_hashes")


def runs(folder):
    """Yields a name, the program, and a function that writes its inputs and returns its options and layout."""
    for ranks in (1, 3):
        for name, options in {**TUTORIALS, **VARIANTS}.items():
            yield f"tutorial.{name}.{ranks}", f"examples/{name.split('.')[0]}", lambda: (options, dict(ranks=ranks))
        for name, options in SCENES.items():
            yield f"restart.{name}.{ranks}", "bin/relcp", lambda: (
                write_inputs(folder) or f"{options} -ts_max_steps 30", dict(ranks=ranks))
    for seed in range(RANDOM_SCENES):
        yield f"random.{seed}", "bin/relcp", lambda: random_scenes.write(random_scenes.draw(seed), folder)


def digest(value):
    return hashlib.sha256(value if isinstance(value, bytes) else repr(value).encode()).hexdigest()[:16]


def results(folder):
    found = {name: digest((folder / name).read_bytes()) for name in ("final.csv", "loads.csv")}
    found.update(steps=digest(records.step_rows(folder / "steps.csv")),
                 frames=digest(records.frames(folder / "frames.h5")))
    with h5py.File(folder / "state.h5") as file:
        for name, table in file["Checkpoint"].items():
            for member in () if name.startswith("Layout") else table.dtype.names:
                found[f"{name}/{member}"] = digest(np.ascontiguousarray(table[...][member]).tobytes())
    return {name: value for name, value in found.items() if name not in TIMED}


def main(action, store, *parts):
    Path(store).mkdir(exist_ok=True)
    count = differing = 0
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for name, program, prepare in runs(folder):
            if parts and not any(part in name for part in parts):
                continue
            options, layout = prepare()
            run = launch(program, *shlex.split(f"{options} {OUTPUTS}"), cwd=folder, **layout)
            found = {"error": run.stderr[:400]} if run.returncode else results(folder)
            record = Path(store, f"{name}.json")
            if action == "record":
                record.write_text(json.dumps(found))
            different = [key for key, value in json.loads(record.read_text()).items() if found.get(key) != value]
            count, differing = count + 1, differing + bool(different or run.returncode)
            if different or run.returncode:
                print(name, found.get("error") or f"differs in {', '.join(different[:8])}", flush=True)
    print(f"{count - differing} of {count} runs have the same bits")
    return int(differing > 0)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
