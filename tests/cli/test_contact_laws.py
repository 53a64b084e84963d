"""Rolling and twisting friction, cohesion and the table of materials, against closed forms."""
import h5py
import numpy as np

from support import grains, tables
from support.case import Case

INERTIAL = "-relcp_bodies in.csv -relcp_dynamics inertial -relcp_tol 1e-6 -ts_dt 0.01"
FLOOR = f"{INERTIAL} -relcp_walls floor.csv"


class Laws(Case):
    def setUp(self):
        super().setUp()
        self.write("floor.csv", "shape\nplane\n")

    def test_rolling_and_spinning_balls_stop(self):
        """Rolling slows by 5/7 mu g, and a spin by 5/2 mu g / r. So many balls take the packed sweeps."""
        for count, options, ranks in (2, "", 1), (2, "-relcp_tao_type apgd", 1), (80, "", 2):
            rolls = np.arange(count) % 2
            tables.write(self.folder / "in.csv", y=2 * np.arange(count), z=0.5, radius=0.5, vx=rolls, wy=2 * rolls,
                         wz=4 * (1 - rolls))
            options += " -relcp_gravity 0,0,-10 -relcp_friction 0.5 -relcp_rolling_friction 0.14"
            for time, share in (0.5, 0.5), (1.2, 0):
                final, _ = self.simulate(f"{FLOOR} {options} -relcp_twisting_friction 0.08 -ts_max_time {time}",
                                         ranks=ranks, threads=ranks)
                np.testing.assert_allclose(tables.columns(final, "vx", "wy", "wz"),
                                           share * np.column_stack([rolls, 2 * rolls, 4 * (1 - rolls)]), atol=2e-3)

    def test_rolling_friction_holds_a_ball_on_a_gentle_slope_and_turns_the_floor(self):
        self.write("in.csv", "z,radius,mass\n0.5,0.5,2\n")
        for pull, speed in (1.9, 0), (3.4, 1):
            final, _ = self.simulate(f"{FLOOR} -relcp_gravity {pull},0,-10 -relcp_friction 0.5 -ts_max_time 1 "
                                     "-relcp_rolling_friction 0.2 -relcp_wall_forces loads.csv")
            self.assertAlmostEqual(final["vx"][0], speed, delta=1e-3)
            torque = tables.read(self.folder / "loads.csv")["ty"][-1] - 20 * (final["x"][0] - 0.01 * speed)
            self.assertAlmostEqual(torque, 2 * 0.5 * min(pull, 2), delta=1e-2)

    def test_two_balls_twist_with_their_reduced_radius(self):
        self.write("in.csv", "x,radius,mass,fx,wx\n0,1,1,3,2\n3,2,5,-3,0\n")
        final, _ = self.simulate(f"{INERTIAL} -relcp_twisting_friction 0.1 -ts_max_time 1")
        torque = 0.1 * 2 / 3 * 3
        np.testing.assert_allclose(final["wx"], [2 - torque / 0.4, torque / 8], atol=1e-3)

    def test_pull_off_force_is_the_same_for_any_shape(self):
        self.write("shapes.csv", grains.SHAPES)
        self.write("ceiling.stl", grains.text_stl(grains.uneven_plane(9, 100)))
        self.write("floor.csv", "shape,file\nmesh,ceiling.stl\n")
        tables.write(self.folder / "in.csv", shape=np.repeat(["sphere", "box", "twins"], 2), x=2 * np.arange(6) - 5,
                     z=-0.25, radius=np.repeat([0.25, 0, 0.25 * np.cbrt(2)], 2), a=0.4, b=0.3, c=0.25,
                     mass=[0.49, 0.51] * 3)
        final, _ = self.simulate(f"{FLOOR} -relcp_shapes shapes.csv -relcp_gravity 0,0,-10 -relcp_cohesion 5 "
                                 "-ts_max_time 0.5 -relcp_trajectory run.h5 -relcp_trajectory_contacts", ranks=3)
        np.testing.assert_allclose(final["vz"], [0, -4.9] * 3, atol=0.01)
        with h5py.File(self.folder / "run.h5") as file:
            contacts = file["ReLCP/Contacts"]
            self.assertAlmostEqual(contacts["force"][contacts["Offsets"][-1]:].sum(), -3 * 4.9, delta=0.02)

    def test_parting_takes_the_force_times_the_range(self):
        self.write("in.csv", "x,y,radius,mass,vx\n0,0,0.5,1,-1\n1,0,0.5,1,1\n0,3,0.5,1,-0.7\n1,3,0.5,1,0.7\n")
        final, _ = self.simulate(f"{INERTIAL} -relcp_cohesion 2 -relcp_cohesion_range 0.32 -ts_dt 0.002 "
                                 "-ts_max_time 1.5")
        np.testing.assert_allclose(final["vx"], [-0.6, 0.6, 0, 0], atol=0.01)

    def test_cohesion_adds_to_the_load_of_friction(self):
        self.write("in.csv", "shape,a,b,c,z,mass\nbox,1,1,0.1,0.1,1\n")
        final, _ = self.simulate(f"{FLOOR} -relcp_gravity 8,0,-10 -relcp_friction 0.5 -relcp_cohesion 4 -ts_max_time 1")
        self.assertAlmostEqual(final["vx"][0], 8 - 0.5 * 14, delta=2e-3)

    def test_each_pair_has_its_own_coefficients(self):
        self.write("materials.csv", "a,b,friction,restitution,rolling_friction,cohesion\n0,1,,0.2,,\n2,0,,0,,\n"
                                    "1,3,0,0.9,,\n0,4,,,0.14,10\n")
        self.write("in.csv", "y,z,radius,mass,material,vx,vz,wy\n0,1,0.5,1,1,0,-2,0\n2,1,0.5,1,2,0,-2,0\n"
                             "4,1,0.5,1,0,0,-2,0\n6,5,0.5,1,1,0,1,0\n6,7,0.5,1,3,0,-1,0\n8,0.5,0.5,1,4,2,0,4\n")
        options = f"{FLOOR} -relcp_materials materials.csv -relcp_restitution 0.6 -relcp_friction 0.5"
        whole, _ = self.simulate(f"{options} -ts_max_steps 100", ranks=2)
        np.testing.assert_allclose(whole["vz"], [0.4, 0, 1.2, -0.9, 0.9, 0], atol=1e-3)
        self.assertAlmostEqual(whole["vx"][5], 1, delta=2e-3)
        self.simulate(f"{options} -ts_max_steps 10 -relcp_checkpoint state.h5", ranks=2)
        resumed, _ = self.simulate("-relcp_restart state.h5 -ts_max_steps 100", ranks=2)
        np.testing.assert_array_equal(resumed["centre"], whole["centre"])

    def test_fixed_bodies_turn_about_an_outside_axis(self):
        self.write("in.csv", "x,radius,fixed\n2,0.5,1\n4,0.5,1\n9,0.5,1\n")
        self.write("motions.csv", "first_id,last_id,x,wz\n0,1,1,0.5\n")
        final, _ = self.simulate(f"{INERTIAL} -relcp_body_motions motions.csv -ts_max_time 2")
        arm = np.array([np.cos(1), np.sin(1), 0])
        np.testing.assert_allclose(final["centre"] - [1, 0, 0], [arm, 3 * arm, [8, 0, 0]], atol=1e-12)

    def test_refusals(self):
        self.write("in.csv", "radius\n1\n")
        for option, table, *texts in [
                ("materials", "a,b,restitution\n0,1,1.5\n", "bad.csv:2", "from 0 to 1", "1.5"),
                ("materials", "a,b,friction\n0,1,0.5\n1,0,0.4\n", "bad.csv:3", "earlier row"),
                ("materials", "a,b,restitution\n0,1,0.5\n", "needs -relcp_dynamics inertial"),
                ("friction_relaxed -relcp_materials", "a,b,rolling_friction\n0,1,0.5\n", "-relcp_rolling_friction"),
                ("body_motions", "first_id,last_id\n3,1\n", "bad.csv:2", "below the first_id")]:
            self.write("bad.csv", table)
            self.refuse(f"-relcp_bodies in.csv -relcp_{option} bad.csv -ts_max_steps 1", *texts)
