"""The rotating drum under Coulomb's law, beside LAMMPS's springs. The variable LMP may name its program."""
import os
import resource
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from checked import tables
from runs import ROOT, environment, print_header, print_row, run, scene

SCENES = ROOT / "examples" / "scenes"
LMP = os.environ.get("LMP", "lmp")
FRAMES, SETTLED = 50, 20  # in the run of 1 s; and the first that counts, once the slope has adjusted to the friction

# Hooke springs with a restitution of 0.5 for the mean reduced mass, and 25 steps in a collision.
STIFFNESS, REDUCED_MASS = 1000.0, 4.2e-5
CONTACT_TIME = np.pi * np.sqrt(REDUCED_MASS / STIFFNESS * (1 + (np.log(0.5) / np.pi) ** 2))
FRAME_STEPS = int(np.ceil(25 / CONTACT_TIME / FRAMES))

LAMMPS_INPUT = """units si
atom_style sphere
boundary f f p
newton off
comm_modify vel yes
read_data drum.data
neighbor 0.0008 bin
neigh_modify delay 0
pair_style gran/hooke/history {springs}
pair_coeff * *
fix move all nve/sphere
fix weight all gravity 9.81 vector 0 -1 0
variable turn equal 2*step*dt
region drum cylinder z 0 0 0.06 -1 1 side in units box rotate v_turn 0 0 0 0 0 1
fix drum all wall/gran/region hooke/history {springs} region drum
fix centre all print {interval} "$(xcm(all,x)) $(xcm(all,y))" file centres.txt screen no
timestep {dt}
run {steps}
"""


def lammps_centres(friction: float, folder: Path) -> Any:
    start = tables.read(SCENES / "drum.csv")
    with open(folder / "drum.data", "w") as file:
        file.write(f"drum\n\n{len(start['id'])} atoms\n1 atom types\n-0.061 0.061 xlo xhi\n-0.061 0.061 ylo yhi\n"
                   "0 0.02 zlo zhi\n\nAtoms # sphere\n\n")
        for number, radius, x, y, z in tables.columns(start, "id", "radius", "x", "y", "z"):
            print(int(number), 1, 2 * radius, 2500, x, y, z, file=file)
        file.write("\nVelocities\n\n")
        for number, *velocity in tables.columns(start, "id", "vx", "vy", "vz", "wx", "wy", "wz"):
            print(int(number), *velocity, file=file)
    springs = f"{STIFFNESS} NULL {-2 * np.log(0.5) / CONTACT_TIME} NULL {friction} 0"
    (folder / "drum.in").write_text(LAMMPS_INPUT.format(
        springs=springs, interval=FRAME_STEPS, dt=1 / (FRAMES * FRAME_STEPS), steps=FRAMES * FRAME_STEPS))
    subprocess.run([LMP, *"-in drum.in -log none -screen none".split()], cwd=folder, env=environment(1), check=True)
    return np.loadtxt(folder / "centres.txt")


def own_centres(path: Path) -> Any:
    with h5py.File(path) as file:
        mass = file["VTKHDF/PointData/mass"][:].reshape(FRAMES + 1, -1, 1)
        return (mass * file["VTKHDF/Points"][:].reshape(FRAMES + 1, -1, 3)).sum(axis=1) / mass.sum(axis=1)


def angle(centres: Any) -> str:
    """A flat surface is as steep as the line from the axis to the centre of mass is from the vertical."""
    angles = np.degrees(np.arctan2(centres[:, 0], -centres[:, 1]))[SETTLED - FRAMES - 1:]
    return f"{angles.mean():.1f} ± {angles.std():.1f}"


def child_seconds() -> float:
    """The processor time of all programs that have ended so far."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def compare() -> None:
    if not shutil.which(LMP):
        raise SystemExit("This needs LAMMPS as lmp on the PATH, or in the variable LMP; Debian's package is lammps.")
    print_header("1,000 spheres in a drum, for 1,000 steps on one core", "Friction", "Tolerance", "Steps halved",
                 "Median error of the friction law", "Angle of repose", "LAMMPS's", "Seconds", "LAMMPS's",
                 "Speed over LAMMPS's", "Cost over that at the scene's tolerance")
    default = 2e-5 * tables.read(SCENES / "drum.csv")["radius"].min()
    for friction in 0.5, 0.9:
        with tempfile.TemporaryDirectory() as name:
            start, frames = child_seconds(), Path(name) / "drum.vtkhdf"
            their_angle = angle(lammps_centres(friction, Path(name)))
            theirs, ours = child_seconds() - start, []
            for tolerance in 3.2e-6, default:
                start, options = child_seconds(), f"-relcp_friction {friction} -relcp_tol {tolerance}"
                steps = run([*scene("drum"), "-relcp_walls", str(SCENES / "drum_walls.csv"), *options.split(),
                             "-relcp_trajectory", str(frames), "-relcp_trajectory_interval", str(1000 // FRAMES)])[0]
                ours.append(child_seconds() - start)
                print_row(friction, f"{tolerance:.2g}", sum(step["retries"] > 0 for step in steps),
                          f"{np.median([step['friction_error'] for step in steps]):.0e}",
                          angle(own_centres(frames)), their_angle, f"{ours[-1]:.1f}", f"{theirs:.1f}",
                          f"{theirs / ours[-1]:.2f}", f"{ours[-1] / ours[0]:.1f}")


STUDIES = {"drum": compare}
