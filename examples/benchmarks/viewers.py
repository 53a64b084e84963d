"""VTK and OVITO read our files. The first run installs them."""
import os
import subprocess
import tempfile
from pathlib import Path

import numpy as np

from checked import tables
from runs import ROOT, print_header, print_row, run

VIEWERS = Path(os.environ.get("RELCP_VIEWERS", ROOT / "build" / "viewers"))
READER = Path(__file__).parent / "peers" / "read_frames.py"
SCREEN = ["xvfb-run", "-a", "-s", "-screen 0 1200x800x24"]
FILES = {"run.vtkhdf": "VTK", "run.xyz": "OVITO", "run.dump": "OVITO"}


def compare() -> None:
    subprocess.run([str(ROOT / "scripts" / "setup.sh"), "viewers", str(VIEWERS)], check=True)
    print_header("The last frame as other programs see it, against the final table", "File", "Reader", "Frames",
                 "Error of centres", "Of sizes", "Of orientations")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        tables.write_mixture(folder / "in.csv", 60, 12, 1)
        for file, reader in FILES.items():
            run(f"-relcp_bodies {folder}/in.csv -relcp_radial_force -1 -ts_max_steps 4 -relcp_final {folder}/end.csv "
                f"-relcp_trajectory {folder}/{file}".split(), ranks=2)
            subprocess.run([*SCREEN, str(VIEWERS / "bin" / "python"), str(READER), reader, str(folder / file),
                            str(folder / "seen.npz")], check=True)
            end, seen = tables.read_bodies(folder / "end.csv"), np.load(folder / "seen.npz")
            r, rod = end["radius"], end["shape"] == "spherocylinder"
            sizes = tables.columns(end, "a", "b", "c") + np.column_stack(
                [r, end["length"], 0 * r] if reader == "VTK" else [r, r, np.where(rod, end["length"] - 2 * r, r)])
            errors = [abs(seen[key] - expected).max() for key, expected in
                      [("x", end["centre"]), ("size", sizes), ("q", tables.columns(end, "qw", "qx", "qy", "qz"))]]
            print_row(f"`{file}`", f"{reader} {seen['version']}", seen["frames"], *(f"{e:.0e}" for e in errors))
            if seen["frames"] != 5 or max(errors) > 1e-6:
                raise SystemExit(f"{reader} misreads {file}")
