"""Equal spheres in LAMMPS, on Hertz springs with friction, for the same simulated time.

A force is the scene's stiffness times sqrt(reduced radius) overlap^1.5. The variable LMP names the program.
"""
import math
import os
import re
import subprocess
import tempfile
from pathlib import Path
from types import SimpleNamespace

import numpy as np

import driver

DAMPING_RATIO, STEPS_PER_CONTACT = 0.3, 20  # of a contact that bears the weight of one column


def write_input(scene: SimpleNamespace, folder: Path) -> int:
    """Returns the number of steps."""
    r, w, count, top = scene.radii[0, 0], scene.width, len(scene.x), 2 * scene.x[:, 2].max()
    mass = scene.density * 4 / 3 * math.pi * r ** 3
    load = count * mass * scene.gravity * (2 * r / w) ** 2
    patch = math.sqrt(r / 2 * (load / (scene.stiffness * math.sqrt(r / 2))) ** (2 / 3))
    frequency, duration = math.sqrt(1.5 * scene.stiffness * patch / (mass / 2)), scene.dt * scene.steps
    steps: int = driver.FRAMES * math.ceil(duration * frequency / math.pi * STEPS_PER_CONTACT / driver.FRAMES)
    contact = f"{scene.stiffness} NULL {2 * DAMPING_RATIO * frequency / patch} NULL {scene.friction} 1"
    atoms = "".join(f"{i + 1} 1 {2 * r} {scene.density} {x} {y} {z}\n" for i, (x, y, z) in enumerate(scene.x))
    (folder / "data").write_text(f"pile\n\n{count} atoms\n1 atom types\n0 {w} xlo xhi\n0 {w} ylo yhi\n"
                                 f"0 {top} zlo zhi\n\nAtoms # sphere\n\n{atoms}")
    (folder / "in").write_text(f"""units si
atom_style sphere
boundary f f f
newton off
comm_modify vel yes
read_data data
neighbor {0.2 * r} bin
neigh_modify delay 0 every 1 check yes
pair_style gran/hertz/history {contact}
pair_coeff * *
fix move all nve/sphere
fix fall all gravity {scene.gravity} vector 0 0 -1
fix wx all wall/gran hertz/history {contact} xplane 0 {w}
fix wy all wall/gran hertz/history {contact} yplane 0 {w}
fix wz all wall/gran hertz/history {contact} zplane 0 NULL
dump out all custom {steps // driver.FRAMES} frame.* x y z
dump_modify out sort id format float %.17g
timestep {duration / steps}
run {steps}
""")
    return steps


def main() -> None:
    scene = driver.read_scene()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        steps = write_input(scene, folder)
        log = subprocess.run([os.environ["LMP"], "-in", "in", "-log", "none", "-nocite"], cwd=folder, check=True,
                             text=True, stdout=subprocess.PIPE).stdout
        frames = [(np.loadtxt(folder / f"frame.{k * steps // driver.FRAMES}", skiprows=9), scene.q)
                  for k in range(1, driver.FRAMES + 1)]
    driver.write_result(float(re.findall(r"Loop time of (\S+)", log)[0]), frames,
                        re.findall(r"LAMMPS \((\d+ \w+ \d+)", log)[0])


if __name__ == "__main__":
    main()
