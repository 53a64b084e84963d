"""Nearly flat faces rest, and still slide, topple, roll and rock as mechanics says."""
from math import gamma

import numpy as np

from support import tables
from support.case import Case

G = 9.81
FALLING = f"-relcp_dynamics inertial -relcp_gravity 0,0,-{G} -relcp_friction 0.5 -ts_dt 0.01"
LEVELS = np.arange(4) + 0.5
SHIFTS = dict(x=np.array([0, 1, -0.6, 0.3]), y=np.array([0, -0.4, 0.8, -1]))


def turned(axis, angles):
    half = np.asarray(angles, float) / 2
    return {"qw": np.cos(half), "qx": 0.0, "qy": 0.0, "qz": 0.0, "q" + axis: np.sin(half)}


def shifted(distance):
    return {name: distance * values for name, values in SHIFTS.items()}


def speeds(final, names=("vx", "vy", "vz")):
    return np.linalg.norm([final[name] for name in names], axis=0)


def support(exponent, angle, a=0.5, c=0.5):
    """The height of the centre of a superellipse that is tilted on a floor."""
    dual = exponent / (exponent - 1)
    return (np.abs(a * np.sin(angle)) ** dual + np.abs(c * np.cos(angle)) ** dual) ** (1 / dual)


def gyration(exponent, a=0.5):
    """The squared radius of gyration of a superellipsoid with equal axes, from Dirichlet's integral."""
    return 2 * a * a * gamma(3 / exponent) * gamma(1 + 3 / exponent) / gamma(1 / exponent) / gamma(1 + 5 / exponent)


class Faces(Case):
    def run_bodies(self, options, steps, walls="shape,z\nplane,0\n", layout=None, **columns):
        """Near-cubes of side 1 on a floor, unless the arguments say otherwise."""
        columns = {"shape": "superellipsoid", "a": 0.5, "b": 0.5, "c": 0.5, "shape_1": 8, "x": 0.0, "y": 0.0, **columns}
        count = len(columns["z"])
        tables.write(self.folder / "in.csv", **{name: np.resize(values, count) for name, values in columns.items()})
        self.write("walls.csv", walls)
        return self.simulate(f"{FALLING} -relcp_bodies in.csv -relcp_walls walls.csv -relcp_wall_forces forces.csv "
                             f"-ts_max_time 100 -ts_max_steps {steps} {options}", **(layout or {}))

    def loads(self, steps, column="fz"):
        return -tables.read(self.folder / "forces.csv")[column].reshape(len(steps["step"]), -1).sum(axis=1)

    def assert_rests(self, final, steps, column="fz", size=1.0, slack=1e-5):
        """In the last ten steps the walls carry the weight, with one LCP for each."""
        weight = G * final["mass"][final["fixed"] == 0].sum()
        np.testing.assert_allclose(self.loads(steps, column)[-10:], weight, rtol=10 * slack)
        self.assertLess(speeds(final).max(), slack * np.sqrt(G * size))
        self.assertLess(speeds(final, ("wx", "wy", "wz")).max(), slack * np.sqrt(G / size))
        self.assertEqual((steps["recursions"][-10:].max(), steps["retries"].sum()), (1, 0))


class Rest(Faces):
    def test_ten_small_near_cubes(self):
        x, y = np.random.default_rng(1).uniform(-1e-4, 1e-4, (2, 10))
        for tolerance in 1e-5, 1e-7:
            with self.subTest(tolerance):
                final, steps = self.run_bodies(f"-relcp_density 2500 -ts_dt 1e-3 -relcp_tol {tolerance}", 200,
                                               a=0.005, b=0.005, c=0.005, x=x, y=y, z=0.005 + 0.01 * np.arange(10))
                self.assert_rests(final, steps, size=0.01)
                self.assert_bound(final, steps, tolerance)
                np.testing.assert_allclose(final["x"], x, atol=1e-5)

    def test_five_cubes_in_a_box(self):
        final, steps = self.run_bodies("-relcp_box -2,2,-2,2,-1,40 -relcp_boundary wall,wall,wall", 60,
                                       shape_1=20, z=np.arange(5) + 0.5)
        self.assert_rests(final, steps)
        np.testing.assert_allclose(final["z"], np.arange(5) + 0.5, atol=5e-5)

    def test_stacks(self):
        twisted = turned("z", [0, 0.3, 0.3 + np.pi / 4, 1.5])
        stacks = {"exponent 4": ("", dict(shape_1=4, **shifted(0.01))),
                  "turned": ("", dict(**shifted(0.07), **twisted)),
                  "exponent 50, dropped": ("", dict(shape_1=50, z=1.05 * LEVELS, **shifted(0.1), **twisted)),
                  "cylinders": ("", dict(shape_1=2, shape_2=20, **shifted(0.08))),
                  "pyramid": ("", dict(shape_1=20, a=[2, 1, 0.5, 0.3], b=[1, 1, 0.3, 0.3], **shifted(0.06), **twisted)),
                  "smooth": ("-relcp_friction 0", dict(shape_1=20, **shifted(0.05), **twisted)),
                  "loose": ("-relcp_tol 1e-3", shifted(0.08)),
                  "tight": ("-relcp_tol 1e-8", shifted(0.07)),
                  "long steps": ("-ts_dt 0.05", shifted(0.1)),
                  "one solve": ("-relcp_type single", dict(shape_1=20, **shifted(0.05)))}
        for name, (options, columns) in stacks.items():
            with self.subTest(name):
                self.assert_rests(*self.run_bodies(options, 120, **{"z": LEVELS, **columns}))

    def test_a_tilted_cube_settles(self):
        for exponent in 8, 20, 50:
            self.assert_rests(*self.run_bodies("", 400, shape_1=exponent, z=[0.7], qw=1, qx=0.1, qy=0.05, qz=0))

    def test_overdamped(self):
        for friction in 0, 0.5:
            final, steps = self.run_bodies(f"-relcp_dynamics overdamped -relcp_friction {friction}", 60,
                                           shape_1=20, z=LEVELS, **shifted(0.05))
            self.assert_rests(final, steps)

    def test_planar(self):
        final, steps = self.run_bodies(f"-relcp_planar -relcp_gravity 0,-{G},0", 120, "shape,ax,ay,az\nplane,0,1,0\n",
                                       x=0.05 * SHIFTS["x"], y=1.02 * LEVELS, z=np.zeros(4))
        self.assert_rests(final, steps, "fy")

    def test_flat_ellipsoids(self):
        final, steps = self.run_bodies("", 150, shape="ellipsoid", shape_1=0, c=0.01, x=[0, 0.01], z=[0.03, 0.08],
                                       **turned("x", [0.04, 0]))
        self.assert_rests(final, steps, slack=1e-4)

    def test_edges_on_faces(self):
        with self.subTest("a cylinder and a rod on a slab"):
            self.assert_rests(*self.run_bodies(
                "", 120, shape=["superellipsoid", "superellipsoid", "spherocylinder"], shape_1=[50, 2, 0],
                shape_2=[50, 20, 0], a=[2, 0.2, 0], b=[2, 0.2, 0], c=[0.5, 0.6, 0], radius=0.1, length=0.9,
                x=[0, -0.3, 0.3], z=[0.5, 1.2, 1.1], **turned("x", [0, np.pi / 2, np.pi / 2])))
        with self.subTest("a cube on two rails"):
            rails = "shape,x,z,ax,ay,az,radius,outside\n" + "".join(
                f"cylinder,{x},-0.1,0,1,0,0.1,1\n" for x in (-0.25, 0.25))
            self.assert_rests(*self.run_bodies("", 120, rails, shape_1=20, z=[0.55], **turned("x", [0.02])))

    def test_concave_walls(self):
        walls = [("cylinder", 2, 20, 1e-5), ("cylinder", 20, 8, 1e-3),
                 ("sphere", 2, 20, 1e-5), ("sphere", 500, 20, 1e-5)]
        for shape, radius, exponent, tolerance in walls:
            with self.subTest(shape, radius=radius):
                wall = f"shape,z,ax,ay,az,radius\n{shape},{radius},0,1,0,{radius}\n"
                self.assert_rests(*self.run_bodies(f"-relcp_tol {tolerance}", 300, wall, shape_1=exponent, z=[0.64],
                                                   **turned("x", [0.02])))

    def test_ranks_and_restarts(self):
        """The stack is carried along, so its lists are rebuilt and its bodies change ranks."""
        scene = dict(shape_1=20, z=LEVELS, vx=3.0, **shifted(0.05), walls="shape,z,vx\nplane,0,3\n")
        for ranks, threads in (1, 2), (3, 1):
            layout = dict(ranks=ranks, threads=threads)
            whole, steps = self.run_bodies("", 40, layout=layout, **scene)
            np.testing.assert_allclose(self.loads(steps)[10:], G * whole["mass"].sum(), rtol=1e-4)
            np.testing.assert_allclose(whole["vx"], 3, atol=1e-4)
            self.run_bodies("-relcp_checkpoint state.h5", 20, layout=layout, **scene)
            self.succeed("-relcp_restart state.h5 -ts_max_steps 40 -relcp_overwrite -relcp_final rest.csv", **layout)
            for name, values in tables.read_bodies(self.folder / "rest.csv").items():
                np.testing.assert_array_equal(values, whole[name])

    def test_the_published_method_keeps_one_first_row(self):
        for warm, rows in (0, 1), (1, 4):
            _, steps = self.run_bodies(f"-relcp_type single -relcp_friction 0 -relcp_warm_start {warm}", 1, z=LEVELS)
            self.assertEqual(steps["constraints"][0], 4 * rows)

    def test_a_heap(self):
        sites = 1.6 * np.indices((6, 3, 3)).reshape(3, -1)[:, :50] + 0.85
        poses = dict(zip(("qw", "qx", "qy", "qz"), np.random.default_rng(2).normal(size=(4, 50))))
        final, steps = self.run_bodies("-relcp_box 0,5,0,5,-1,40 -relcp_boundary wall,wall,wall -relcp_tol 1e-3 "
                                       "-ts_dt 0.02", 500, **dict(zip("zyx", sites)), **poses)
        self.assertLessEqual(steps["max_overlap"].max(), 1e-3)
        np.testing.assert_allclose(self.loads(steps)[-20:], G * final["mass"].sum(), rtol=0.02)
        # Nothing brakes a body that rocks on its round parts, so a few may go on.
        self.assertLess(np.sort(speeds(final))[-5], 1e-3)
        self.assertLess(steps["recursions"][-20:].mean(), 1.5)


class Mechanics(Faces):
    def incline(self, slope, friction, steps, **columns):
        angle = np.arctan(slope)
        gravity = f"-relcp_gravity {G * np.sin(angle)},0,{-G * np.cos(angle)}"
        return self.run_bodies(f"{gravity} -relcp_friction {friction}", steps, **columns)[0], angle

    def test_sticking_and_sliding(self):
        """On the floor, and on a fixed slab."""
        for scene in dict(z=[0.5]), dict(z=[2.5, 1], a=[0.5, 9], b=[0.5, 9], c=[0.5, 1], fixed=[0, 1]):
            final, _ = self.incline(0.38, 0.4, 80, shape_1=50, **scene)
            self.assertLess(abs(final["x"][0]) + speeds(final)[0], 1e-4)
            final, angle = self.incline(0.45, 0.4, 80, shape_1=50, **scene)
            self.assertAlmostEqual(final["vx"][0] / (0.8 * G * (np.sin(angle) - 0.4 * np.cos(angle))), 1, delta=1e-3)
            self.assertLess(abs(final["vy"][0]) + speeds(final, ("wx", "wy", "wz"))[0], 1e-4)

    def test_toppling(self):
        """Released upright, a block falls over if its centre never has to rise above where it starts."""
        tilts = np.linspace(1e-4, 1, 5000)
        for slope in 0.4, 0.5:
            angle = np.arctan(slope)
            height = support(50, tilts, 0.25)
            travel = np.cumsum(height) * (tilts[1] - tilts[0])
            energy = (height - 0.5) * np.cos(angle) - travel * np.sin(angle)
            final, _ = self.incline(slope, 2, 150, shape_1=50, a=0.25, z=[0.5])
            self.assertEqual(energy.max() < 0, slope == 0.5)
            self.assertEqual(final["x"][0] > 0.3, slope == 0.5)

    def test_overhang(self):
        """The flat part of the lower face ends short of 0.5."""
        for shift, falls in (0.4, False), (0.51, True):
            final, _ = self.run_bodies("", 150, shape_1=50, x=[0, shift], z=[0.5, 1.5], fixed=[1, 0])
            self.assertEqual(final["z"][1] < 1.2, falls)
            self.assertTrue(falls or abs(final["z"][1] - 1.5) + speeds(final)[1] < 1e-4)

    def test_a_cylinder_rolls_freely(self):
        """Its radius of gyration is within 1% of a true cylinder's."""
        for slope in 0.002, 0.2:
            final, angle = self.incline(slope, 0.5, 100, shape_1=2, shape_2=50, c=1, z=[0.5],
                                        **turned("x", [np.pi / 2]))
            self.assertAlmostEqual(final["vx"][0] / (2 / 3 * G * np.sin(angle)), 1, delta=0.01)

    def test_rocking(self):
        """Rolling conserves the energy, which gives the period by quadrature."""
        def inertia(tilt):
            arm = (support(4, tilt + 1e-7) - support(4, tilt - 1e-7)) / 2e-7
            return gyration(4) + support(4, tilt) ** 2 + arm ** 2

        for amplitude in 0.05, 0.2:
            phases = (np.arange(4000) + 0.5) * np.pi / 8000
            tilts, top = amplitude * np.sin(phases), support(4, amplitude)
            rate = np.sqrt(2 * G * (top - support(4, tilts)) / inertia(tilts))
            period = 2 * np.pi * np.mean(amplitude * np.cos(phases) / rate)
            final, _ = self.run_bodies(f"-relcp_friction 2 -ts_dt {period / 4000}", 5000,
                                       shape_1=4, z=[top], **turned("y", [amplitude]))
            # After a period and a quarter it is upright.
            tilt, spin = 2 * np.arcsin(final["qy"][0]), final["wy"][0]
            self.assertLess(abs(tilt / spin), 0.015 * period)
            energy = inertia(tilt) * spin ** 2 / 2 + G * (support(4, tilt) - 0.5)
            self.assertAlmostEqual(energy / (G * (top - 0.5)), 1, delta=0.05)
