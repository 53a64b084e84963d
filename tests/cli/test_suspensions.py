"""Noise, shear, shrinking boxes and superellipsoids, through the program."""
import h5py
import numpy as np

from support import tables
from support.case import Case
from support.launch import launch

PERIODIC = ("periodic",) * 3
RANDOM = "-relcp_generate random -relcp_boundary periodic,periodic,periodic"
BOUNDS = ("x0", "x1", "y0", "y1", "z0", "z1")


class Suspensions(Case):
    def test_hard_spheres_have_nearly_carnahan_and_starlings_pressure(self):
        side = (200 * np.pi / 6 / 0.3)**(1 / 3)
        box = [0, side] * 3
        final, steps = self.simulate(f"{RANDOM} -relcp_generate_count 200 -relcp_box {','.join(map(str, box))} "
                                     "-relcp_kt 1 -ts_dt 2e-4 -ts_max_steps 1500", ranks=2)
        self.assert_bound(final, steps, 1e-5, box, PERIODIC)
        excess = steps["pressure"][500:].mean() * side**3 / 200
        # A step of 0.02 diameters makes the spheres seem a little smaller.
        self.assertAlmostEqual(excess / ((1 + 0.3 + 0.3**2 - 0.3**3) / 0.7**3 - 1), 0.93, delta=0.07)
        trace = steps["stress_xx"] + steps["stress_yy"] + steps["stress_zz"]
        np.testing.assert_allclose(trace, -3 * steps["pressure"], rtol=1e-12)

    def test_sheared_swimming_rods_keep_the_bound(self):
        final, steps = self.simulate(
            f"{RANDOM} -relcp_generate_shape capsule -relcp_generate_count 300 -relcp_box 0,8,0,7,0,7 -relcp_kt 0.05 "
            "-relcp_mobility anisotropic -relcp_propulsion 0.5 -relcp_shear_rate 2 -relcp_shear_shift 1 -ts_dt 0.02 "
            "-ts_max_time 2 -relcp_trajectory run.h5 -relcp_trajectory_interval 50", ranks=3)
        self.assert_bound(final, steps, 5e-6, [0, 8, 0, 7, 0, 7], PERIODIC)
        np.testing.assert_allclose(steps["shear_shift"][-1], (1 + 2 * 7 * 2) % 8)
        self.assertGreater(steps["stress_xy"].mean(), 0)
        with h5py.File(self.folder / "run.h5") as file:
            np.testing.assert_allclose(file["ReLCP/ShearShift"], [1, 15, 29])

    def test_planar_swimmers_whose_axis_leaves_the_plane_are_reported_once(self):
        """The second is tilted by 60 degrees, the third swims along x, and the last is fixed."""
        run = "-relcp_planar -relcp_propulsion 1 -ts_dt 0.5 -ts_max_steps 4"
        self.write("in.csv", f"y,radius,qw,qy,fixed\n0,0.5,1,0,0\n2,0.5,1,{np.tan(np.pi / 12)},0\n4,0.5,1,1,0\n"
                             "6,0.5,1,0,1\n")
        log = self.succeed(f"{run} -relcp_bodies in.csv -relcp_final out.csv", ranks=2)
        self.assertEqual(log.count("2 bodies cannot swim"), 1)
        np.testing.assert_allclose(tables.read(self.folder / "out.csv")["x"], [0, 1, 2, 0], atol=1e-12)
        generated = f"{run} -relcp_generate lattice -relcp_generate_count 4 -relcp_box 0,9,0,9,0,0"
        self.assertNotIn("cannot swim", self.succeed(generated))
        self.assertIn("4 bodies cannot swim", self.succeed(f"{generated} -relcp_generate_shape torus"))
        self.assertIn("1 body cannot swim",
                      self.succeed(f"{generated} -relcp_inflow_rate 1 -relcp_inflow_region 20,29,0,9,0,0"))

    def test_sheared_grains_keep_the_bound(self):
        final, steps = self.simulate(
            f"{RANDOM} -relcp_generate_count 200 -relcp_box 0,6,0,6,0,6 -relcp_dynamics inertial -relcp_friction 0.2 "
            "-relcp_restitution 0.5 -relcp_shear_rate 1 -relcp_tol 1e-4 -ts_dt 0.02 -ts_max_time 4", ranks=2, threads=2)
        self.assert_bound(final, steps, 1e-4, [0, 6] * 3, PERIODIC)
        self.assertAlmostEqual(np.polyfit(final["y"], final["vx"], 1)[0], 1, delta=0.3)

    def test_compressed_spheres_end_jammed(self):
        options = (f"{RANDOM} -relcp_generate_count 64 -relcp_generate_volume_fraction 0.4 -relcp_shrink_rate 0.01 "
                   "-relcp_tol 1e-4 -ts_dt 0.2 -ts_max_time 100 -relcp_tao_type interior -relcp_stats steps.csv")
        result = launch("bin/relcp", *options.split(), cwd=self.folder, ranks=2)
        self.assertEqual(result.returncode, 1)
        self.assertRegex(result.stderr, r"DIVERGED_JAMMED: .*jammed at a volume fraction of 0\.6[1-6]")
        steps = tables.read(self.folder / "steps.csv")
        np.testing.assert_allclose(steps["volume_fraction"], 0.4 * np.exp(3 * 0.01 * steps["time"]))
        np.testing.assert_allclose(steps["volume_fraction"] * (steps["x1"] - steps["x0"])**3, 64 * np.pi / 6)
        self.assertLessEqual(steps["max_overlap"].max(), 1e-4)

    def test_shrinking_walls_keep_the_bound(self):
        tables.write_mixture(self.folder / "in.csv", 90, 10, seed=1)
        boundary = ("wall", "periodic", "wall")
        final, steps = self.simulate(
            f"-relcp_bodies in.csv -relcp_box 0,10,0,10,0,10 -relcp_boundary {','.join(boundary)} "
            "-relcp_shrink_rate 0.2,0.2,0 -relcp_tol 1e-5 -ts_dt 0.1 -ts_max_time 2", ranks=4)
        box = [steps[name][-1] for name in BOUNDS]
        np.testing.assert_allclose(box, [5 - 5 * np.exp(-0.4), 5 + 5 * np.exp(-0.4)] * 2 + [0, 10])
        self.assert_bound(final, steps, 1e-5, box, boundary)

    def test_superellipsoids_pile_up_among_other_shapes(self):
        random = np.random.default_rng(2)
        tables.write(self.folder / "in.csv", shape=np.resize(["superellipsoid", "sphere", "superellipsoid", "capsule",
                                                              "superellipsoid", "ellipsoid"], 30),
                     **{name: random.uniform(0.5, 3.5, 30) for name in "xyz"},
                     **{name: random.normal(size=30) for name in ("qw", "qx", "qy", "qz")},
                     radius=0.3, length=1.2, a=0.5, b=0.4, c=0.3, shape_1=random.uniform(2, 8, 30), shape_2=3)
        box = "-relcp_box 0,4,0,4,0,9 -relcp_boundary periodic,wall,wall"
        final, steps = self.simulate(
            f"-relcp_bodies in.csv {box} -relcp_dynamics inertial -relcp_gravity 0,0,-9.81 "
            "-relcp_friction 0.3 -relcp_tol 1e-4 -ts_dt 0.02 -ts_max_time 1.2", ranks=2, threads=2)
        self.assert_bound(final, steps, 1e-4, [0, 4, 0, 4, 0, 9], ("periodic", "wall", "wall"))
        self.assertLess(final["z"].max(), 2)
        self.succeed(f"-relcp_bodies final.csv {box} -ts_max_steps 0 -relcp_final again.csv")
        self.assertEqual((self.folder / "again.csv").read_text(), (self.folder / "final.csv").read_text())

    def test_settings_that_do_not_go_together(self):
        self.write("in.csv", "x,radius,length\n0,0.5,2\n")
        self.write("blocks.csv", "shape,a,b,c,shape_1\nsuperellipsoid,1,1,1,4\n")
        self.write("flat.csv", "shape,a,b,c\nsuperellipsoid,1,1,1\n")
        box = "-relcp_box 0,9,0,9,0,9 -relcp_boundary"
        cases = [
            ("-relcp_kt 1 -relcp_dynamics inertial", "-relcp_kt needs -relcp_dynamics overdamped"),
            ("-relcp_kt 2 -relcp_mobility rpy", "-relcp_kt: 2 needs -relcp_mobility isotropic or anisotropic"),
            ("-relcp_mobility rpy", "rpy is for spheres, but body 0 has the shape spherocylinder"),
            (f"-relcp_mobility rpy {box} periodic,none,none", "cannot be periodic"),
            ("-relcp_viscosity 3", "-relcp_viscosity: 3 needs -relcp_mobility"),
            ("-relcp_mobility anisotropic -relcp_drag 3", "-relcp_drag: 3 needs -relcp_mobility isotropic"),
            (f"-relcp_flow_gradient 0,2,0,0,0,0,0,0,0 {box} none,periodic,none", "varies by 2 along y"),
            (f"-relcp_shear_rate 2 {box} wall,periodic,none", "-relcp_shear_rate: 2 needs"),
            ("-relcp_shear_shift 2", "-relcp_shear_shift: 2 needs"),
            ("-relcp_shrink_rate 0.1", "-relcp_shrink_rate: 0.1,0.1,0.1 needs"),
            ("-relcp_shrink_rate 0.1,0.1", "'0.1,0.1' is not 3 finite numbers"),
            ("-relcp_bodies blocks.csv -relcp_type multisphere", "body 0 is a superellipsoid"),
            ("-relcp_bodies flat.csv", "flat.csv:2: shape_1: it is 0, but a superellipsoid needs an exponent"),
        ]
        for k, (options, message) in enumerate(cases):
            self.refuse(f"-relcp_bodies in.csv -ts_max_steps 1 {options}", message, ranks=1 + k % 2)
