"""Random scenes across the features, and the laws that each has to obey. A seed gives the same scene everywhere."""
import shlex
from dataclasses import dataclass, field

import numpy as np
from scipy.special import gamma

from support import overlap, tables
from support.launch import launch, leaks

CONVEX = ["sphere", "spherocylinder", "ellipsoid", "superellipsoid"]


@dataclass
class Scene:
    """Lengths, times and masses are drawn near 1, and then multiplied by the units."""

    random: np.random.Generator
    length: float
    time: float
    mass: float
    planar: bool
    inertial: bool
    options: dict = field(default_factory=dict)
    bodies: dict = field(default_factory=dict)
    joints: dict = field(default_factory=dict)

    def choose(self, *choices):
        return choices[self.random.integers(len(choices))]

    def maybe(self, probability):
        return self.random.random() < probability


def draw_sizes(s, count):
    """Returns each body's bounding radius. Tori keep to themselves, since the checker pairs them with nothing else."""
    kinds = ["torus"] if s.maybe(0.1) else s.choose(CONVEX, CONVEX[:3], CONVEX[:3], *([kind] for kind in CONVEX[:3]))
    shape, size = s.random.choice(kinds, count), 0.5 * s.random.uniform(s.choose(1, 0.7, 0.2), 1, count)
    aspect = s.random.uniform(1, s.choose(1.5, 3, 6), (3, count))
    sizes = dict(radius=np.where(shape == "sphere", size, size / (1 + aspect[0])), length=2 * size, a=size / aspect[1],
                 b=size / aspect[2], c=size, major_radius=size * aspect[0] / (1 + aspect[0]))
    s.bodies.update(shape=shape, **{name: s.length * value for name, value in sizes.items()},
                    shape_1=np.where(shape == "superellipsoid", s.random.uniform(2, 5, count), 0))
    return np.where(shape == "superellipsoid", np.linalg.norm([sizes[name] for name in "abc"], axis=0), size)


def draw_poses(s, reach):
    """On a lattice, so that nothing overlaps at first. The bodies then run towards its middle."""
    count, axes = len(reach), 2 if s.planar else 3
    side, spacing = max(2, int(np.ceil(count ** (1 / axes)))), 2 * reach.max() * s.random.uniform(1.01, 1.2)
    sites = np.column_stack(np.unravel_index(s.random.permutation(side ** axes)[:count], (side,) * axes))
    x, q = np.zeros((count, 3)), s.random.normal(size=(count, 4))
    x[:, :axes] = spacing * (sites + 0.5)
    push, spin = s.random.normal(size=(2, count, 3))
    push[:, :axes] += 4 * (0.5 - x[:, :axes] / (side * spacing))
    if s.planar:
        turn = s.random.uniform(0, np.pi, count)
        flat = s.bodies["shape"][0] == "torus"
        q = np.column_stack([np.cos(turn), np.cos(turn) * (not flat), np.sin(turn) * (not flat), np.sin(turn)])
        push[:, 2] = spin[:, 0] = spin[:, 1] = 0
    s.bodies.update(zip("xyz", s.length * x.T), mass=s.mass * 10 ** s.random.uniform(-s.choose(0, 2), 0, count))
    s.bodies.update(zip(("qw", "qx", "qy", "qz"), q.T))
    if s.inertial:
        s.bodies.update(zip(("vx", "vy", "vz", "wx", "wy", "wz"), [*(s.length * push.T / s.time), *(spin.T / s.time)]))
    else:
        s.bodies.update(zip(("fx", "fy", "fz"), s.mass * s.length / s.time ** 2 * reach * push.T))
    boundary = s.choose(["none"] * 3, ["periodic"] * 3, ["wall"] * 3, s.random.choice(["none", "wall", "periodic"], 3))
    s.options.update(relcp_box=[0, s.length * side * spacing] * 3,
                     relcp_boundary=[*boundary[:2], "none" if s.planar else boundary[2]])


def draw_joints(s):
    """Between neighbours, and no body has two, so that they cannot contradict each other."""
    x = tables.columns(s.bodies, *"xyz")
    free, pairs = list(range(len(x))), []
    while len(free) > max(1, len(x) // 2):
        i = free.pop()
        pairs.append((i, free.pop(int(np.argmin(np.linalg.norm(x[free] - x[i], axis=1))))))
    i, j = np.transpose(pairs)
    kind = s.random.choice(["ball", "hinge", "slider", "weld", "distance", "spring"], len(i))
    anchor = np.where(np.isin(kind, ["ball", "hinge"])[:, None], (x[i] + x[j]) / 2, x[i])
    axis = np.where((kind == "hinge")[:, None], [0, 0, 1], x[j] - x[i])
    s.joints.update(type=kind, i=i, j=j, collide=1, stiffness=s.mass / s.time ** 2)
    s.joints.update(zip(("x", "y", "z", "x2", "y2", "z2", "ax", "ay", "az"), [*anchor.T, *x[j].T, *axis.T]))


def draw_physics(s):
    o = s.options
    o.update(relcp_tol=s.length * s.choose(1e-3, 1e-4, 1e-5), ts_dt=s.time * s.choose(0.01, 0.03, 0.1), ts_max_steps=15,
             relcp_dynamics="inertial" if s.inertial else "overdamped", relcp_planar=int(s.planar),
             relcp_drag=s.mass / s.time / s.length)
    solvers = ["projcg", "apgd", "interior", "pgs", "bbpgd", "blmvm", "bqpip"]
    if s.maybe(0.4):
        o.update(relcp_friction=s.choose(0.1, 0.3, 0.5), relcp_friction_relaxed=int(s.maybe(0.3)),
                 relcp_friction_model=s.choose("cone", "cone", "cone", "polyhedral", "recursive"))
        solvers = ["pgs", "apgd"] if o["relcp_friction_model"] == "cone" else solvers[:4]
    if s.maybe(0.5):
        o["relcp_tao_type"] = s.choose(*solvers)
    if s.inertial and s.maybe(0.5):
        o.update(relcp_restitution=s.choose(0.5, 1), relcp_impact_type=s.choose("reflections", "pairwise"))
    if s.inertial and s.maybe(0.3):
        o["relcp_gravity"] = [0, -3 * s.length / s.time ** 2, 0]
    if s.maybe(0.1):
        o["relcp_mat_type"] = s.choose("aij", "reference")
    if s.maybe(0.1):
        o["relcp_warm_start"] = 0


def draw(seed):
    random = np.random.default_rng(seed)
    s = Scene(random, *(10.0 ** random.choice([-6, -3, 0, 0, 3], 3)), random.random() < 0.25, random.random() < 0.6)
    draw_poses(s, draw_sizes(s, s.choose(2, 8, 8, 27, 27, 60)))
    draw_physics(s)
    if s.maybe(0.25):
        draw_joints(s)
    return s


def kinetic_energy(table):
    """From the mean squares of each body's own coordinates."""
    r, h, p = table["radius"], np.maximum(table["length"] - 2 * table["radius"], 0), table.get("shape_1", 0)
    p = np.where(table["shape"] == "superellipsoid", p, 2)
    share = gamma(3 / p) * gamma(1 + 3 / p) / (gamma(1 / p) * gamma(1 + 5 / p))
    squares = share[:, None] * tables.columns(table, "a", "b", "c") ** 2
    caps = 4 * r / (4 * r + 3 * h + (r == 0))
    across = caps * r ** 2 / 5 + (1 - caps) * r ** 2 / 4
    along = caps * (r ** 2 / 5 + 3 * h * r / 8 + h ** 2 / 4) + (1 - caps) * h ** 2 / 12
    torus = table["shape"] == "torus"
    across = np.where(torus, table["major_radius"] ** 2 / 2 + 3 * r ** 2 / 8, across)
    squares = np.where((r > 0)[:, None], np.column_stack([across, across, np.where(torus, r ** 2 / 4, along)]), squares)
    spin = np.einsum("pji,pj->pi", table["rotation"], tables.columns(table, "wx", "wy", "wz"))
    speed = tables.columns(table, "vx", "vy", "vz")
    return (table["mass"][:, None] * (speed ** 2 + (squares.sum(axis=1)[:, None] - squares) * spin ** 2)).sum() / 2


def check_laws(s, start, final, steps):
    """Yields what is broken."""
    o, count = s.options, len(start["id"])
    tolerance, dt = o["relcp_tol"], o["ts_dt"]
    if list(final["id"]) != list(range(count)) or list(steps["bodies"]) != [count] * o["ts_max_steps"]:
        yield "bodies or steps are lost"
    depth = overlap.Scene(final, o["relcp_box"], o["relcp_boundary"]).deepest()
    if max(depth, steps["max_overlap"].max(), steps.get("joint_error", np.zeros(1)).max()) > tolerance:
        yield f"the bound is broken: {depth / tolerance:.3g} tolerances"
    free = np.array(o["relcp_boundary"]) != "wall"
    free &= free.all() or "relcp_friction" not in o
    before, after = (tables.columns(table, "vx", "vy", "vz") for table in (start, final))
    if s.inertial:
        weight = final["mass"][:, None]
        expected = weight * (before + np.multiply(o.get("relcp_gravity", 0), dt * o["ts_max_steps"]))
    else:
        extent = 2 * tables.columns(final, "a", "b", "c").max(axis=1) + 2 * (final["radius"] + final["major_radius"])
        weight = o["relcp_drag"] * np.where(final["length"] > 0, final["length"], extent)[:, None]
        expected = tables.columns(start, "fx", "fy", "fz")
    error = abs((weight * after - expected).sum(axis=0))[free].max(initial=0) / abs(expected).sum()
    if error > 1e-9 and (s.inertial or "superellipsoid" not in final["shape"]):
        yield f"momentum or force is off by {error:.3g}"
    if not s.inertial or "relcp_gravity" in o:
        return
    # A step may part bodies by a tolerance, which gives them that speed.
    gain, slack = kinetic_energy(final) / kinetic_energy(start) - 1, 1e-6 + 4 * tolerance / dt * s.time / s.length
    elastic = o.get("relcp_restitution") == 1 and "relcp_friction" not in o and not s.joints
    if gain > slack or (elastic and gain < -slack):
        yield f"the energy changed by {gain:.3g}"


def write(s, folder):
    """Writes the scene's tables, and returns its options, and its ranks and threads."""
    layout = dict(ranks=s.choose(1, 1, 1, 2, 2, 3, 4), threads=s.choose(1, 1, 2))
    tables.write(folder / "in.csv", **s.bodies)
    options = "-relcp_bodies in.csv -relcp_overwrite " + " ".join(
        f"-{name} {','.join(map(str, np.atleast_1d(value)))}" for name, value in s.options.items())
    if s.joints:
        tables.write(folder / "joints.csv", **s.joints)
        options += " -relcp_joints joints.csv"
    return options, layout


def run(seed, folder):
    """Returns the scene's command line, and what went wrong."""
    s = draw(seed)
    options, layout = write(s, folder)
    described = f"seed {seed}, {layout}: {options}"
    result = launch("bin/relcp", *shlex.split(options), "-relcp_final", "end.csv", "-relcp_stats", "steps.csv",
                    cwd=folder, **layout)
    if result.returncode or leaks(result):
        return described, [result.stderr.strip().splitlines()[0] if result.returncode else "memory leaks"]
    final = tables.read_bodies(folder / "end.csv")
    start = tables.with_poses({**final, **{name: s.bodies.get(name, 0 * final["x"]) for name in
                                           "qw qx qy qz vx vy vz wx wy wz fx fy fz".split()}})
    return described, list(check_laws(s, start, final, tables.read(folder / "steps.csv")))
