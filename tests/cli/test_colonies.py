"""Growing colonies."""
import numpy as np

from support import tables
from support.case import Case, scene

COLONY = "-relcp_bodies in.csv -relcp_growth_rate 1 -relcp_division_length 4 -ts_dt 0.01"


class Colonies(Case):
    def setUp(self):
        super().setUp()
        self.write("in.csv", "id,radius,length,qw,qy,x,strain\n5,0.25,2,1,1,0,7\n")

    def test_planar_colony_of_a_thousand_cells_stays_in_its_plane(self):
        final, steps = self.simulate(f"{COLONY} -relcp_planar -relcp_tol 1e-3 -ts_max_time 7.05", ranks=2)
        self.assert_bound(final, steps, 1e-3)
        self.assertEqual((len(final["id"]), np.abs(final["z"]).max(), set(final["strain"])), (1024, 0, {7}))
        self.assertLess(np.abs(final["rotation"][:, 2, 2]).max(), 1e-13)
        # Each generation takes the next ids, two for each mother in turn.
        np.testing.assert_array_equal(final["id"] - 4, np.arange(1024, 2048))
        np.testing.assert_array_equal(final["parent"] - 4, (final["id"] - 4) // 2)

    def test_noise_and_turns_depend_on_the_seed_and_not_on_the_ranks(self):
        options = f"{COLONY} -relcp_division_noise 0.2 -relcp_division_turn 1 -relcp_tol 1e-8 -ts_max_time 2.75"
        finals = [self.simulate(f"{options} -relcp_seed {seed}", ranks=ranks, threads=threads)[0]
                  for seed, ranks, threads in [(1, 1, 1), (1, 2, 2), (1, 4, 1), (2, 1, 1)]]
        for other in finals[1:3]:
            for name in ("id", "parent", "length"):
                np.testing.assert_array_equal(other[name], finals[0][name])
            np.testing.assert_allclose(other["rotation"], finals[0]["rotation"], atol=1e-4)
        self.assertNotEqual(list(finals[3]["length"]), list(finals[0]["length"]))
        self.assertGreater(np.abs(finals[0]["z"]).max(), 0.01)
        self.assertTrue(0 < np.ptp(finals[0]["length"]) and finals[0]["length"].max() < 4.8 * 1.01)

    def test_stress_slows_the_centre_under_both_solvers(self):
        for solver, ranks in [("projcg", 3), ("blmvm", 1)]:
            final, steps = self.simulate(f"{COLONY} -relcp_planar -relcp_growth_stress_sensitivity 0.05 -relcp_tol 1e-4"
                                         f" -relcp_division_turn 1 -ts_max_time 5 -relcp_tao_type {solver}",
                                         ranks=ranks)
            self.assert_bound(final, steps, 1e-4)
            # Free growth would give a total length of 2 * 1.01^500.
            self.assertTrue(20 < final["length"].sum() < 0.9 * 2 * 1.01**500)
            self.assertEqual(steps["retries"].max(), 0)

    def test_packed_steps_grow_rods_as_newtons_method_does(self):
        """Long files of rods that nearly touch, in a plane and in space. One LCP has one answer, and projcg shares no
        kernel with the packed steps."""
        generator = np.random.default_rng(1)
        for counts, planar in [((60, 6, 1), "-relcp_planar"), ((60, 3, 2), "")]:
            x, y, z = (np.indices(counts).reshape(3, -1) - 0.5 * (np.array(counts)[:, None] - 1))
            turn = 1e-3 * generator.normal(size=(2, x.size))
            tables.write(self.folder / "rods.csv", radius=0.25, length=1.5, x=1.5 * x, y=0.51 * y, z=0.51 * z,
                         qw=1, qx=-turn[0], qy=1 + (0 if planar else turn[1]), qz=turn[0])
            options = (f"-relcp_bodies rods.csv {planar} -relcp_growth_rate 1 -relcp_growth_stress_sensitivity 0.002 "
                       "-relcp_type single -relcp_tol 1e-8 -ts_dt 0.002 -ts_max_steps 1")
            expected, _ = self.simulate(f"{options} -relcp_tao_type projcg")
            self.assertLess(expected["length"].mean() - 1.5, 0.9 * 1.5 * 0.002)
            for layout in (dict(), dict(ranks=3)):
                with self.subTest(planar=planar, **layout):
                    log = self.succeed(f"{options} -relcp_tao_view -relcp_overwrite -relcp_final final.csv", **layout)
                    self.assertTrue("type: apgd" in log)
                    final = tables.read_bodies(self.folder / "final.csv")
                    np.testing.assert_allclose(final["length"], expected["length"], atol=1e-7, rtol=0)
                    np.testing.assert_allclose(final["centre"], expected["centre"], atol=1e-5, rtol=0)

    def test_a_large_colony_takes_few_solves_and_restarts_to_the_same_bits(self):
        """Some of its 30,000 contacts slide apart in every step, and solving again for each would never end."""
        options = f"{scene('colony_stress')} -ts_max_steps 2"
        whole, steps = self.simulate(options, threads=2)
        self.assertLessEqual(steps["max_overlap"].max(), 1e-3)
        self.assertEqual(steps["retries"].max(), 0)
        self.assertLessEqual(steps["recursions"].max(), 12)
        self.simulate(f"{options} -ts_max_steps 1 -relcp_checkpoint half.h5", threads=2)
        again, _ = self.simulate("-relcp_restart half.h5 -ts_max_steps 2", threads=2)
        np.testing.assert_array_equal(again["centre"], whole["centre"])

    def test_inertial_colony_in_a_periodic_channel(self):
        final, steps = self.simulate(f"{COLONY} -relcp_dynamics inertial -relcp_box -4,4,-4,4,-1,1 "
                                     "-relcp_boundary periodic,periodic,wall -relcp_division_turn 2 -relcp_tol 1e-4 "
                                     "-ts_max_time 3", ranks=2)
        self.assert_bound(final, steps, 1e-4, [-4, 4, -4, 4, -1, 1], ["periodic", "periodic", "wall"])
        self.assertEqual(len(final["id"]), 16)

    def test_refusals(self):
        for k, (options, message) in enumerate([
                ("-relcp_growth_stress_sensitivity 1 -relcp_tao_type bqpip", "'bqpip' cannot take stress-dependent"),
                ("-relcp_division_noise 1", "-relcp_division_noise: 1 is not"),
                ("-relcp_growth_rate -1", "-relcp_growth_rate: '-1' is negative"),
                ("-relcp_division_length 0.6", "below her diameter of 0.5"),
                ("-relcp_box 0,3,0,0,0,0 -relcp_boundary periodic,none,none", "could touch its own image")]):
            self.refuse(f"{COLONY} -ts_max_time 1 {options}", message, ranks=1 + k % 2)
