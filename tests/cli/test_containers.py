"""Wall tables, friction in whole scenes, and bodies that flow in and out."""
import h5py
import numpy as np

from support import tables, walls
from support.case import Case

FALLING = "-relcp_dynamics inertial -relcp_gravity 0,0,-9.81 -ts_dt 0.02"
CONTAINERS = {
    "bowl": [dict(shape="sphere", point=(2, 2, 3), radius=5)],
    "tilted cone": [dict(shape="cone", point=(1, 2, -4), axis=(0.2, 0, 1), angle=40)],
    "silo": [dict(shape="cylinder", point=(2, 2, 0), radius=4.5),
             dict(shape="funnel", point=(2, 2, -3), radius=0.9, angle=55)],
    "obstacles": [dict(shape="plane", point=(0, 0, -4), axis=(0.1, 0.2, 1)),
                  dict(shape="sphere", outside=True, point=(0, 0, -3), radius=2),
                  dict(shape="cylinder", outside=True, point=(4, 0, -2), axis=(0, 1, 0), radius=0.7),
                  dict(shape="cone", outside=True, point=(2, 3, -1.5), axis=(0, 0, -1), angle=35)]}


def wall_table(rows):
    lines = [[wall["shape"], int(wall.get("outside", 0)), *wall["point"], *wall.get("axis", ("", "", "")),
              wall.get("radius", ""), wall.get("angle", "")] for wall in rows]
    return "shape,outside,x,y,z,ax,ay,az,radius,angle\n" + "".join(",".join(map(str, line)) + "\n" for line in lines)


class Walls(Case):
    def test_every_shape_stays_in_every_container(self):
        random = np.random.default_rng(1)
        sites = 2.0 * np.indices((3, 3, 3)).reshape(3, -1)
        tables.write(self.folder / "in.csv", shape=np.resize(["sphere", "capsule", "ellipsoid", "torus"], 27),
                     **dict(zip("xyz", sites)), **{q: random.normal(size=27) for q in ("qw", "qx", "qy", "qz")},
                     radius=0.25, length=1.8, a=0.3, b=0.5, c=0.9, major_radius=0.6)
        for (name, container), (ranks, threads) in zip(CONTAINERS.items(), [(1, 2), (2, 1), (3, 1), (4, 1)]):
            with self.subTest(name):
                self.write("walls.csv", wall_table(container))
                final, steps = self.simulate(f"{FALLING} -relcp_bodies in.csv -relcp_walls walls.csv -relcp_tol 1e-4 "
                                             "-relcp_friction 0.3 -ts_max_time 1.3 -relcp_wall_forces forces.csv",
                                             ranks=ranks, threads=threads)
                convex = {column: values[final["shape"] != "torus"] for column, values in final.items()}
                self.assert_bound(convex, steps, 1e-4)
                self.assertLessEqual(max(walls.deepest(final, wall) for wall in container), 1e-4)
                # The walls' impulse is all that keeps the momentum from that of free fall.
                forces, mass = tables.read(self.folder / "forces.csv"), final["mass"]
                impulse = 0.02 * tables.columns(forces, "fx", "fy", "fz").sum(axis=0)
                np.testing.assert_allclose(mass @ tables.columns(final, "vx", "vy", "vz") + impulse,
                                           [0, 0, -9.81 * 1.3 * mass.sum()], atol=1e-9)
                self.assertLess(impulse[2], -mass.sum())

    def test_drum_lifts_a_sledge_to_the_angle_of_friction(self):
        """Two welded spheres cannot roll, so they slide where the wall is as steep as friction allows."""
        self.write("in.csv", "x,y,radius\n-0.1,-9.9495,0.05\n0.1,-9.9495,0.05\n")
        self.write("joints.csv", "type,i,j\nweld,0,1\n")
        self.write("walls.csv", "shape,radius,wz,material\ncylinder,10,0.1,3\n")
        final, _ = self.simulate("-relcp_bodies in.csv -relcp_joints joints.csv -relcp_walls walls.csv -relcp_planar "
                                 "-relcp_gravity 0,-1000,0 -relcp_friction_pairs 0,3,0.25 -ts_dt 0.05 -ts_max_time 15 "
                                 "-relcp_trajectory run.h5 -relcp_trajectory_interval 100", ranks=2)
        self.assertAlmostEqual(final["x"].mean() / -final["y"].mean(), 0.25, delta=2e-3)
        with h5py.File(self.folder / "run.h5") as file:
            stored = file["ReLCP/Walls"]
            self.assertEqual(stored["Counts"][:].tolist(), [1] * 4)
            self.assertEqual((stored["index"][-1], stored["radius"][-1]), (6, 10))
            np.testing.assert_allclose(stored["force"][-1], [0, -1000 * final["mass"].sum(), 0], atol=1e-2)

    def test_shaken_plane_in_a_periodic_box(self):
        self.write("in.csv", "z,radius\n0.5,0.5\n")
        self.write("walls.csv", "shape,amplitude_z,frequency\nplane,0.1,0.25\n")
        final, _ = self.simulate(f"{FALLING} -relcp_bodies in.csv -relcp_walls walls.csv -ts_max_time 1 "
                                 "-relcp_box 0,3,0,3,0,0 -relcp_boundary periodic,periodic,none")
        self.assertAlmostEqual(final["z"][0], 0.6, delta=1e-5)

    def test_bad_walls_and_friction(self):
        self.write("in.csv", "radius\n0.5\n")
        run = "-relcp_bodies in.csv -ts_max_steps 1"
        for text, message in [("shape\nbox\n", "walls.csv:2: shape: 'box' is not one of plane, sphere"),
                              ("shape,radius\nplane,\nsphere,-2\n", "walls.csv:3: radius: it is -2"),
                              ("shape,angle\ncone,120\n", "walls.csv:2: angle: it is 120"),
                              ("shape,nz\nplane,1\n", "walls.csv:1: nz: no such column"),
                              ("shape,ax,ay,az\nplane,0,0,0\n", "walls.csv:2: ax,ay,az: 0,0,0"),
                              ("shape,amplitude_x\nplane,1\n", "walls.csv:2: frequency"),
                              ("shape,ax\nplane,1\n", "walls.csv:2: this plane is not the same all along x")]:
            self.write("walls.csv", text)
            self.refuse(f"{run} -relcp_walls walls.csv -relcp_box 0,3,0,0,0,0 -relcp_boundary periodic,none,none",
                        message)
        for options, message in [
                ("-relcp_walls absent.csv", "absent.csv: cannot be read"),
                ("-relcp_friction -0.1", "-relcp_friction: '-0.1' is negative"),
                ("-relcp_friction_pairs 0,1.5,0.3", "-relcp_friction_pairs: '0,1.5,0.3' is not triples"),
                ("-relcp_friction 1 -relcp_friction_model cone -relcp_tao_type bqpip", "'bqpip' cannot solve"),
                ("-relcp_friction 1 -relcp_tao_pgs_omega 2", "-relcp_tao_pgs_omega: 2 is not below 2"),
                ("-relcp_single_stabilised 0", "needs -relcp_type single"),
                ("-relcp_inflow_rate 3", "-relcp_inflow_region need each other"),
                ("-relcp_remove_outside 1,0,0,1,0,1", "-relcp_remove_outside: x runs from 1 to 0")]:
            self.refuse(f"{run} {options}", message, ranks=2 if "absent" in options else 1)


class Heaps(Case):
    HEAP = (f"{FALLING} -relcp_box 0,3.5,0,3.5,0,7 -relcp_boundary periodic,periodic,wall -relcp_friction 0.5 "
            "-relcp_tol 1e-4")
    BOX = dict(box=(0, 3.5, 0, 3.5, 0, 7), boundary=("periodic", "periodic", "wall"))
    ELLIPSOIDS = "-relcp_generate random -relcp_generate_shape ellipsoid -relcp_generate_size 0.3,0.4,0.7"

    def test_ellipsoids_come_to_rest_and_stay(self):
        """Nothing resists rolling, so a body that lies loose in a cavity may rock for ever. In about one heap in six
        it keeps its neighbours moving too, and rounding decides in which."""
        resting_heaps = 0
        for seed, layout in enumerate(5 * [dict(threads=2), dict(ranks=2)]):
            final, steps = self.simulate(f"{self.HEAP} {self.ELLIPSOIDS} -relcp_generate_count 60 -ts_max_time 16 "
                                         f"-relcp_seed {seed} -relcp_trajectory run.h5 -relcp_trajectory_interval 500",
                                         **layout)
            self.assert_bound(final, steps, 1e-4, **self.BOX)
            with h5py.File(self.folder / "run.h5") as file:
                at_ten = file["VTKHDF/Points"][60:120][np.argsort(file["VTKHDF/PointData/id"][60:120])]
            speeds = np.abs(tables.columns(final, "vx", "vy", "vz", "wx", "wy", "wz")).max(axis=1)
            resting_heaps += np.sum((speeds < 1e-4) & (np.abs(final["centre"] - at_ten).max(axis=1) < 1e-4)) >= 57
        self.assertGreaterEqual(resting_heaps, 5)

    def test_every_model_and_solver_keeps_the_bound(self):
        for options, ranks, threads in [("-relcp_generate_count 110", 4, 1), ("-relcp_tao_type apgd", 2, 2),
                                        ("-relcp_friction_model polyhedral", 1, 2), ("-relcp_tao_type blmvm", 2, 1),
                                        ("-relcp_friction 0 -relcp_tao_type pgs", 3, 1),
                                        ("-relcp_dynamics overdamped -relcp_density 4", 2, 1),
                                        ("-relcp_warm_start 0 -relcp_friction_relaxed", 1, 1)]:
            with self.subTest(options):
                final, steps = self.simulate(f"{self.HEAP} {self.ELLIPSOIDS} -relcp_generate_count 25 -relcp_tol 1e-3 "
                                             f"-ts_max_time 1 {options}", ranks=ranks, threads=threads)
                self.assert_bound(final, steps, 1e-3, **self.BOX)
                self.assertGreater(steps["contacts"][-1], 10)


class Flow(Case):
    def test_inflow_does_not_depend_on_the_ranks(self):
        """Each body falls for a second before it is removed, so a hundred are on their way."""
        options = (f"{FALLING} -relcp_inflow_rate 100 -relcp_inflow_region 0,9,0,9,0,0 -relcp_inflow_shape capsule "
                   "-relcp_inflow_size 0.1,0.5 -relcp_inflow_velocity 0,0,-5 -relcp_inflow_material 4 "
                   "-relcp_remove_outside -99,99,-99,99,-9.9,1 -ts_max_time 2 -relcp_trajectory run.h5")
        alone, steps = self.simulate(options)
        shared, _ = self.simulate(options, ranks=3)
        self.assertEqual(alone["id"].tolist(), list(range(100, 200)))
        self.assertEqual(steps["bodies"][:3].tolist(), [2, 4, 6])
        self.assertEqual(set(alone["material"]), {4})
        np.testing.assert_array_equal(alone["centre"], shared["centre"])

    def test_inflow_waits_for_room(self):
        self.write("walls.csv", "shape,radius\nsphere,1.5\n")
        final, steps = self.simulate("-relcp_inflow_rate 50 -relcp_inflow_region -2,2,-2,2,-2,2 -relcp_walls walls.csv "
                                     "-ts_dt 0.1 -ts_max_time 2", ranks=2)
        self.assert_bound(final, steps, 1e-12)
        self.assertLessEqual(np.linalg.norm(final["centre"], axis=1).max(), 1)
        self.assertTrue(3 < len(final["id"]) < 14)
