"""Random scenes that are dense, confined or degenerate. Each has a way out, so each has to finish, within a bounded
amount of work and with no body faster than what drives it. A seed gives the same scene everywhere."""
import shlex
from dataclasses import dataclass, field

import h5py
import numpy as np
from scipy.spatial.transform import Rotation

from support import overlap, tables
from support.launch import launch, leaks
from support.random_scenes import kinetic_energy

GRAVITY = 10.0

# The most work that a step may take: in the mean over a run, and in any one step.
WORK_LIMITS = dict(recursions=(60, 1000), qp_iterations=(50_000, 1_000_000))

# The powers of length, time and mass.
DIMENSIONS = {**dict.fromkeys("x y z x2 y2 z2 radius length a b c relcp_box relcp_tol relcp_division_length "
                              "relcp_remove_outside relcp_generate_size".split(), (1, 0, 0)),
              **dict.fromkeys(["vx", "vy", "vz"], (1, -1, 0)),
              **dict.fromkeys("wx wy wz relcp_growth_rate relcp_shrink_rate relcp_shear_rate".split(), (0, -1, 0)),
              "mass": (0, 0, 1), "ts_dt": (0, 1, 0), "relcp_gravity": (1, -2, 0), "relcp_drag": (-1, -1, 1),
              "relcp_density": (-3, 0, 1), "relcp_growth_stress_sensitivity": (-1, 2, -1)}


@dataclass
class Scene:
    """Its numbers are near 1. They are multiplied by the units as they are written."""

    random: np.random.Generator
    options: dict = field(default_factory=lambda: dict(relcp_drag=1.0, relcp_density=1.0))
    bodies: dict = field(default_factory=dict)
    joints: dict = field(default_factory=dict)
    walls: dict = field(default_factory=dict)
    reach: float = np.inf  # how far what drives the bodies can move one in a step
    energy_loss: float = 1.0  # the share of its energy that an inertial scene may lose
    energy_gain: float = 0.0  # and that it may seem to gain, since velocities lag half a step behind the poses
    lowest: float = 0.0  # the height from which potential energy counts

    def choose(self, *choices):
        return choices[self.random.integers(len(choices))]

    def maybe(self, probability):
        return self.random.random() < probability

    def place(self, x, q=(1, 0, 0, 0), **columns):
        self.bodies.update(zip("xyz", np.transpose(x)), **columns)
        self.bodies.update(zip(("qw", "qx", "qy", "qz"), np.transpose(q)))

    def draw_friction(self, probability):
        if self.maybe(probability):
            self.options["relcp_friction"] = self.choose(0.2, 0.5, 0.9, 1.5)

    def draw_tolerance(self):
        """A third keep the default."""
        if self.maybe(2 / 3):
            self.options["relcp_tol"] = self.choose(1e-3, 1e-4)


def grid(*counts):
    return np.column_stack(np.unravel_index(np.arange(np.prod(counts)), counts)).astype(float)


def buckling_reach(excess, length):
    """A file that is too long by `excess` moves by at most that, and buckles by about sqrt(excess * length)."""
    return excess + 3 * np.sqrt(excess * length)


def trap(s):
    """Files of cells that span a channel from wall to wall, exactly or nearly straight, and grow."""
    length, files, cells = s.random.uniform(2.6, 4.8), s.choose(1, 3, 10, 25), s.choose(1, 2, 4, 7)
    noise, step = s.choose(0, 1e-9, 1e-5, 1e-3), s.choose(1e-3, 3e-3, 6e-3)
    x = (grid(files, cells, 1) + [0.5, 0.5, 0]) * [1 + 2 * noise * length + s.choose(0, 0.1), length, 0]
    turn = np.pi / 2 + noise * s.random.uniform(-1, 1, len(x))
    s.place(x, Rotation.from_euler("yz", np.column_stack([0 * turn + np.pi / 2, turn])).as_quat()[:, [3, 0, 1, 2]],
            shape="spherocylinder", radius=0.5, length=length)
    s.options.update(relcp_planar=1, relcp_box=[0, 500, 0, cells * length, -1, 1],
                     relcp_boundary=["wall", s.choose("wall", "wall", "periodic" if cells > 1 else "wall"), "none"],
                     relcp_growth_rate=1.0, relcp_division_length=5.0, relcp_division_noise=0.1, ts_dt=step,
                     ts_max_steps=s.choose(20, 40) if len(x) > 50 else 100)
    if files <= 10 and cells > 1 and s.maybe(0.2):  # friction locks a single cell between the walls
        s.options["relcp_friction"] = 0.2
    elif files <= 10 and s.maybe(0.25):
        s.options["relcp_growth_stress_sensitivity"] = s.choose(1e-4, 1e-2)
    # Cells that lie across the channel and buckle push all the files before them.
    s.reach = np.sqrt(files) * buckling_reach(step * cells * length * 2, length) + files * np.sqrt(step) * length


def floor_colony(s):
    """Cells that fill a periodic floor, and have to form a second layer."""
    length, side = s.random.uniform(2.6, 4.8), s.choose(2, 3, 4)
    rows = int(side * length / s.choose(1, 1.2))
    s.place((grid(side, rows, 1) + 0.5) * [length, side * length / rows, 1], (1, 0, 1, 0), shape="spherocylinder",
            radius=0.5, length=length)
    step = s.choose(2e-3, 1e-2)
    s.options.update(relcp_box=[0, side * length] * 2 + [0, 100], relcp_boundary=["periodic", "periodic", "wall"],
                     relcp_gravity=[0, 0, -s.choose(0.5, 5)], relcp_growth_rate=1.0, relcp_division_length=5.0,
                     relcp_division_noise=0.1, ts_dt=step, ts_max_steps=30)
    s.draw_friction(0.25)
    s.reach = 2 * buckling_reach(2 * step * side * length, length)


def squeezed_lattice(s):
    """An exact lattice under an open top, whose sides close in."""
    planar, side, layers = s.maybe(0.4), s.choose(3, 5, 8), s.choose(1, 1, 2, 4)
    shape, width = s.choose(("sphere", 1), ("sphere", 1), ("ellipsoid", 1.6), ("spherocylinder", 2.5))
    x = (grid(side, layers, 1) + [0.5, 0.5, 0] if planar else grid(side, side, layers) + 0.5) * [width, 1, 1]
    s.place(x, (1, 0, 1, 0), shape=shape, radius=0.5, length=width, a=0.5, b=0.5, c=width / 2)
    sides, up, step = s.choose("wall", "periodic"), 1 if planar else 2, s.choose(1e-4, 1e-3, 3e-3)
    s.options.update(relcp_planar=int(planar), ts_dt=0.01, ts_max_steps=20,
                     relcp_box=[0, side * width, *([0, 100, -1, 1] if planar else [0, side, 0, 100])],
                     relcp_boundary=[sides, "wall", "none"] if planar else [sides, sides, "wall"],
                     relcp_gravity=-np.eye(3)[up], relcp_shrink_rate=step / 0.01 * (np.arange(3) < up))
    s.reach = np.sqrt(layers) * buckling_reach(2 * step * side * width, width)


def pile(s):
    """Hundreds of grains, or tens of flat-faced ones, that fall into a box."""
    shape = s.choose("sphere", "sphere", "ellipsoid", "spherocylinder", "superellipsoid")
    side, layers = (s.choose(1, 2), 4) if shape == "superellipsoid" else (s.choose(3, 5), s.choose(4, 8))
    x = grid(side, side, layers)
    tidy, spacing = s.maybe(0.3), 1.8 if shape == "superellipsoid" else 1.05
    x = (x + 0.5) * ([spacing, spacing, 1] if tidy else spacing) + s.random.uniform(-0.02, 0.02, x.shape) * [1, 1, 0]
    flat = 0.5 if shape == "superellipsoid" else 0.3
    s.place(x, (1, 0, 0, 0) if tidy else s.random.normal(size=(len(x), 4)), shape=shape, length=1.0, a=flat, b=0.4,
            c=0.5, radius=s.random.uniform(0.35, 0.5, len(x)) * (1 if shape == "sphere" else 0.6),
            shape_1=s.choose(4, 8, 20) * (shape == "superellipsoid"))
    s.options.update(relcp_dynamics="inertial", relcp_gravity=[0, 0, -GRAVITY], ts_dt=s.choose(0.01, 0.02),
                     relcp_box=[0, side * spacing] * 2 + [0, 100], ts_max_steps=50,
                     relcp_boundary=[s.choose("wall", "periodic") if side > 1 else "wall"] * 2 + ["wall"])
    s.draw_friction(0.8)
    if s.maybe(0.4):
        s.options["relcp_restitution"] = s.choose(0.3, 0.9)


def shear(s):
    """A dense suspension, below the fraction at which it would jam."""
    s.draw_friction(0.7)
    shape, size = s.choose(("sphere", 0.5), ("sphere", 0.5), ("ellipsoid", [0.4, 0.5, 0.7]),
                           ("spherocylinder", [0.4, 2]))
    rough = s.options.get("relcp_friction", 0) > 0.4
    s.options.update(relcp_generate="random", relcp_generate_shape=shape, relcp_generate_size=size,
                     relcp_generate_count=s.choose(60, 200), relcp_boundary=["periodic"] * 3, relcp_shear_rate=1.0,
                     relcp_generate_volume_fraction=s.random.uniform(0.4, 0.5 if rough else 0.56), ts_dt=0.01,
                     ts_max_steps=25)
    s.reach = 1.0


def crystal(s):
    """A ball that hits a close-packed crystal, which fits its box exactly."""
    planar, side, layers = s.maybe(0.5), s.choose(3, 4, 6), s.choose(2, 4)
    if planar:
        x = [(i + 0.5 + k % 2 / 2, 0.5 + k * 0.75 ** 0.5, 0) for k in range(layers) for i in range(side - k % 2)]
    else:
        x = [(i + 0.5 + k % 2 / 2, j + 0.5 + k % 2 / 2, 0.5 + k * 0.5 ** 0.5) for k in range(layers)
             for i in range(side - k % 2) for j in range(side - k % 2)]
    up = np.eye(3)[1 if planar else 2]
    ball = np.where(up, np.max(x, axis=0) + 1.05, side / 2 + s.choose(0, 0.3)) * [1, 1, not planar]
    s.place([*x, ball], radius=0.5)
    s.bodies.update(zip(("vx", "vy", "vz"), np.outer(-s.choose(2, 10) * up, np.arange(len(x) + 1) == len(x))))
    s.options.update(relcp_dynamics="inertial", relcp_planar=int(planar), ts_dt=0.01, ts_max_steps=20,
                     relcp_gravity=-GRAVITY * up * s.choose(0, 1), relcp_restitution=s.choose(0.5, 0.9, 1),
                     relcp_box=[0, side, *([0, 100, -1, 1] if planar else [0, side, 0, 100])],
                     relcp_boundary=["wall", "wall", "none" if planar else "wall"])
    s.draw_friction(0.3)


def chain(s):
    """A long chain with a heavy end, which swings through less than a right angle."""
    links, angle, kind = s.choose(3, 10, 40, 150), s.random.uniform(0.1, 0.6), s.choose("ball", "hinge")
    along, link = np.array([np.sin(angle), 0, -np.cos(angle)]), np.arange(links)
    s.place(np.outer(link + 0.5, along), (np.cos(angle / 2), 0, -np.sin(angle / 2), 0), shape="spherocylinder",
            radius=0.1, length=0.8, mass=np.where(link == links - 1, s.choose(1, 30, 1000), 1.0))
    s.joints.update(zip("xyz", np.outer(along, link)), type=kind, i=link, j=["", *link[:-1]], ax=0, ay=1, az=0)
    s.options.update(relcp_dynamics="inertial", relcp_gravity=[0, 0, -GRAVITY], ts_dt=s.choose(0.003, 0.01),
                     ts_max_steps=100)
    s.lowest, s.energy_loss, s.energy_gain = -(link + 0.5), 0.05, 0.05


def smooth_contact(s):
    """Bodies far from each other that rock, spin and slide on a smooth floor, or one that circles in a bowl."""
    s.options.update(relcp_dynamics="inertial", relcp_gravity=[0, 0, -GRAVITY], ts_dt=s.choose(0.002, 0.005),
                     ts_max_steps=600)
    s.energy_loss = s.energy_gain = 0.05
    if s.maybe(0.3):
        radius, angle = s.random.uniform(1, 4), s.random.uniform(0.2, 1.2)
        s.walls.update(shape="sphere", radius=radius + 0.5)
        s.place([radius * np.array([np.sin(angle), 0, -np.cos(angle)])], radius=0.5, vy=s.random.uniform(0, 5))
        s.lowest = -radius
        return
    count = s.choose(1, 10)
    semi = s.random.uniform(0.45, 0.7, (count, 3)) * [1, 1, 0.6]
    turn = Rotation.from_rotvec(s.random.uniform(-0.3, 0.3, (count, 3)))
    height = np.linalg.norm(turn.as_matrix()[:, 2] * semi, axis=1)
    s.place(np.column_stack([3.0 * np.arange(count), 0 * height, height]), turn.as_quat()[:, [3, 0, 1, 2]],
            shape="ellipsoid", **dict(zip("abc", semi.T)), wz=s.choose(0, 3) * s.random.uniform(-1, 1, count))
    s.walls.update(shape="plane", z=0.0)
    s.lowest = semi[:, 2]


KINDS = [trap, trap, floor_colony, squeezed_lattice, pile, pile, shear, crystal, chain, smooth_contact]


def draw(seed):
    s = Scene(np.random.default_rng([seed, 1]))
    KINDS[seed % len(KINDS)](s)
    s.draw_tolerance()
    s.options["relcp_seed"] = seed
    return s


def in_units(named, units):
    return {name: np.multiply(value, np.prod(units ** DIMENSIONS[name])) if name in DIMENSIONS else value
            for name, value in named.items()}


def write(s, folder, units):
    """Writes the scene's tables, and returns its options."""
    options = " ".join(f"-{name} {','.join(map(str, np.atleast_1d(value)))}"
                       for name, value in in_units(s.options, units).items())
    for name, table in dict(bodies=s.bodies, joints=s.joints, walls=s.walls).items():
        if table:
            tables.write(folder / f"{name}.csv", **in_units(table, units))
            options += f" -relcp_{name} {name}.csv"
    return options


def read_frames(path, units):
    """For each frame, the columns that the checks need, in the order of the ids and in the scene's own numbers."""
    length, time, mass = units
    scales = dict(id=1, orientation=1, velocity=length / time, angular_velocity=1 / time, mass=mass)
    with h5py.File(path, locking=False) as file:
        grid = file["VTKHDF"]
        arrays = {name: grid["PointData"][name][:] / scale for name, scale in scales.items()}
        arrays["centre"] = grid["Points"][:] / length
        for first, count in zip(grid["Steps/PointOffsets"][:], grid["NumberOfPoints"][:]):
            rows = first + np.argsort(arrays["id"][first:first + count])
            yield {name: array[rows] for name, array in arrays.items()}


def largest_move(s, frames):
    """Of a body's centre in one step. Daughters start elsewhere than their mother, and do not count at first."""
    largest = 0
    for before, after in zip(frames, frames[1:]):
        speed = np.linalg.norm(after["velocity"], axis=1).max()
        _, i, j = np.intersect1d(before["id"], after["id"], return_indices=True)
        moved = np.linalg.norm(after["centre"][j] - before["centre"][i], axis=1)
        periodic = "periodic" in s.options["relcp_boundary"]
        largest = max(largest, speed * s.options["ts_dt"] if periodic else moved.max(initial=0))
    return largest


def energies(s, frames, final, units):
    sizes = {name: final[name] / units[0] for name in "radius length a b c major_radius".split()}
    for frame in frames:
        table = {**final, **sizes, "mass": frame["mass"],
                 "rotation": Rotation.from_quat(frame["orientation"][:, [1, 2, 3, 0]]).as_matrix()}
        table.update(zip("vx vy vz wx wy wz".split(), [*frame["velocity"].T, *frame["angular_velocity"].T]))
        gravity = np.array(s.options["relcp_gravity"])
        potential = -frame["centre"] @ gravity - np.linalg.norm(gravity) * s.lowest
        yield kinetic_energy(table) + frame["mass"] @ potential


def check_laws(s, folder, units):
    """Yields what is broken."""
    final, steps = tables.read_bodies(folder / "end.csv"), tables.read(folder / "steps.csv")
    frames, o = list(read_frames(folder / "frames.vtkhdf", units)), s.options
    thinnest = np.where(final["radius"] > 0, final["radius"], tables.columns(final, *"abc").min(axis=1)).min()
    tolerance = o["relcp_tol"] * units[0] if "relcp_tol" in o else 2e-5 * thinnest
    steady_box = "relcp_box" in o and "relcp_shrink_rate" not in o
    box = (np.multiply(o["relcp_box"], units[0]), o["relcp_boundary"]) if steady_box else ()
    depth = max(overlap.Scene(final, *box).deepest(), steps["max_overlap"].max(), max(steps.get("joint_error", [0])))
    if depth > tolerance * (1 + 1e-9):
        yield f"the bound is broken: {depth / tolerance:.3g} tolerances"
    for name, (mean, most) in WORK_LIMITS.items():
        if steps[name].mean() > mean or steps[name].max() > most:
            yield f"too many {name}: {steps[name].mean():.0f} in the mean, and up to {steps[name].max():.0f}"
    if np.isfinite(s.reach) and largest_move(s, frames) > s.reach:
        yield f"a body moved by {largest_move(s, frames):.3g} in a step, but is driven by {s.reach:.3g}"
    if o.get("relcp_dynamics") != "inertial":
        return
    energy = np.array(list(energies(s, frames, final, units)))
    # A step may part bodies by a tolerance, which lifts them and gives them that speed.
    parting = tolerance / units[0] * (GRAVITY * len(final["id"]) ** (1 / 3) + tolerance / units[0] / o["ts_dt"] ** 2)
    slack = 4 * parting * frames[0]["mass"].sum()
    if "relcp_restitution" in o:  # the lag of the velocity shifts the energy of a body that has turned back
        weights = np.linalg.norm(o["relcp_gravity"]) * frames[0]["mass"]
        slack += o["ts_dt"] * max(weights @ np.linalg.norm(frame["velocity"], axis=1) for frame in frames)
    if energy.max() > energy[0] * (1 + s.energy_gain) + slack or energy.min() < energy[0] * (1 - s.energy_loss) - slack:
        yield f"the energy ranged from {energy.min() / energy[0]:.3g} to {energy.max() / energy[0]:.3g} of its first"


def run(seed, folder):
    """Returns the scene's command line, and what went wrong."""
    s = draw(seed)
    units = 10.0 ** s.random.choice([-6, -3, 0, 0, 3], 3)
    layout = dict(ranks=s.choose(*[1] * 12, 2, 2, 3, 4), threads=s.choose(1, 1, 1, 2))
    options = write(s, folder, units)
    interval = 1 if np.isfinite(s.reach) else s.options["ts_max_steps"] // 20
    described = f"hard seed {seed}, {KINDS[seed % len(KINDS)].__name__}, {layout}: {options}"
    result = launch("bin/relcp", *shlex.split(options), "-relcp_overwrite", "-relcp_final", "end.csv", "-relcp_stats",
                    "steps.csv", "-relcp_trajectory", "frames.vtkhdf", "-relcp_trajectory_interval", interval,
                    cwd=folder, **layout)
    if result.returncode or leaks(result):
        return described, [result.stderr.strip().splitlines()[0] if result.returncode else "memory leaks"]
    return described, list(check_laws(s, folder, units))
