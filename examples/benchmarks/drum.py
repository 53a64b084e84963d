"""The rotating drum under Coulomb's law, beside LAMMPS's springs."""
import re
import resource
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from checked import tables
from runs import ROOT, environment, lammps, print_header, print_row, run, scene

SCENES = ROOT / "examples" / "scenes"
RADIUS, BOX = 0.06, [-0.061, 0.061, -0.061, 0.061, 0, 0.02]
FRAMES, SETTLED = 50, 20  # in the run of 1 s; and the first that counts, once the slope has adjusted to the friction

# Hooke springs with a restitution of 0.5 for the mean reduced mass, and 25 steps in a collision.
STIFFNESS, REDUCED_MASS = 1000.0, 4.2e-5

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
dump out all custom {interval} frame.* x y z
dump_modify out sort id format float %.10g
timestep {dt}
run {steps}
"""


def run_lammps(friction: float, folder: Path, stiffness: float = STIFFNESS, duration: float = 1) -> tuple[float, Any]:
    """Returns the seconds of the steps, and the spheres' centres in each frame in the order of their ids."""
    contact_time = np.pi * np.sqrt(REDUCED_MASS / stiffness * (1 + (np.log(0.5) / np.pi) ** 2))
    interval = int(np.ceil(25 * duration / contact_time / FRAMES))
    start = tables.read(SCENES / "drum.csv")
    with open(folder / "drum.data", "w") as file:
        file.write(f"drum\n\n{len(start['id'])} atoms\n1 atom types\n-0.061 0.061 xlo xhi\n-0.061 0.061 ylo yhi\n"
                   "0 0.02 zlo zhi\n\nAtoms # sphere\n\n")
        for number, radius, x, y, z in tables.columns(start, "id", "radius", "x", "y", "z"):
            print(int(number), 1, 2 * radius, 2500, x, y, z, file=file)
        file.write("\nVelocities\n\n")
        for number, *velocity in tables.columns(start, "id", "vx", "vy", "vz", "wx", "wy", "wz"):
            print(int(number), *velocity, file=file)
    springs = f"{stiffness} NULL {-2 * np.log(0.5) / contact_time} NULL {friction} 0"
    (folder / "drum.in").write_text(LAMMPS_INPUT.format(
        springs=springs, interval=interval, dt=duration / (FRAMES * interval), steps=FRAMES * interval))
    log = subprocess.check_output([lammps(), *"-in drum.in -log none -nocite".split()], cwd=folder, env=environment(1),
                                  text=True)
    frames = [np.loadtxt(folder / f"frame.{k * interval}", skiprows=9) for k in range(FRAMES + 1)]
    return float(re.findall(r"Loop time of (\S+)", log)[0]), np.array(frames)


def lammps_centres(frames: Any) -> Any:
    start = tables.read(SCENES / "drum.csv")
    return np.average(frames, axis=1, weights=start["radius"][np.argsort(start["id"])] ** 3)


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
    print_header("1,000 spheres in a drum, for 1,000 steps on one core", "Friction", "Tolerance", "Steps halved",
                 "Median error of the friction law", "Angle of repose", "LAMMPS's", "Seconds", "LAMMPS's",
                 "Speed over LAMMPS's", "Cost over that at the scene's tolerance")
    default = 2e-5 * tables.read(SCENES / "drum.csv")["radius"].min()
    for friction in 0.5, 0.9:
        with tempfile.TemporaryDirectory() as name:
            theirs, their_frames = run_lammps(friction, Path(name))
            their_angle, frames, ours = angle(lammps_centres(their_frames)), Path(name) / "drum.vtkhdf", []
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
