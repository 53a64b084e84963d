"""The tutorials, which link the shared library as an application would."""
import numpy as np

from support import walls
from support.case import Case
from support.linking import linked_pairs


class Tutorials(Case):
    def test_sphere_on_floor(self):
        for ranks in (1, 2):
            log = self.succeed("", program="examples/sphere_on_floor", ranks=ranks)
            self.assertIn("Height of the centre: 0.500000", log)
            self.assertIn(f"Force of the floor: {3 * 9.81:.6f}", log)

    def test_options_write_files_from_an_application_loop(self):
        final, steps = self.simulate("-relcp_gravity 0,0,-0.5", program="examples/sphere_on_floor")
        self.assertEqual(len(steps["step"]), 200)
        self.assertAlmostEqual(final["vz"][0], -1, places=12)

    def test_compaction(self):
        final, steps = self.simulate("-bodies 64 -ts_max_time 60", program="examples/compaction", ranks=2)
        self.assert_bound(final, steps, 1e-5)
        # A ball of 64 such bodies at a volume fraction of 0.5 has a radius of 6.35.
        self.assertLess(np.linalg.norm(final["centre"], axis=1).max(), 6.35)

    def test_two_ellipsoids(self):
        def error(options, ranks=1):
            log = self.succeed(f"-ts_dt 0.02 {options}", program="examples/two_ellipsoids", ranks=ranks)
            return np.abs(np.array(log.split()[-2:], float))

        self.assertLess(error("", ranks=2).max(), 0.6 * 0.02)
        in_x = [error(f"-relcp_type multisphere -relcp_multisphere_count {count}")[0] for count in (3, 7, 13, 27)]
        self.assertEqual(in_x, sorted(in_x, reverse=True))

    def test_colony(self):
        final, steps = self.simulate("-generations 6 -ts_dt 0.005", program="examples/colony", ranks=3)
        self.assert_bound(final, steps, 1e-5)
        self.assertEqual(len(final["id"]), 64)

    def test_chainmail_keeps_its_links(self):
        start, _ = self.simulate("-ts_max_steps 0", program="examples/chainmail")
        for ranks, threads in [(1, 2), (3, 1)]:
            final, steps = self.simulate("-ts_dt 0.04", program="examples/chainmail", ranks=ranks, threads=threads)
            self.assert_bound(final, steps, 1e-5)
            self.assertEqual(linked_pairs(final), linked_pairs(start))
            self.assertGreaterEqual(steps["contacts"][-1], len(linked_pairs(start)) / 2)

    def compare_steps(self, name, column):
        """The errors of the recursive, the stabilised and the unstabilised step, and the first one's final table."""
        single = "-relcp_type single -relcp_single_stabilised"
        runs = [self.simulate(options, program=f"examples/{name}") for options in ("", f"{single} 1", f"{single} 0")]
        return [steps[column] for _, steps in runs], runs[0][0]

    def test_pendulum(self):
        (recursive, stabilised, unstabilised), final = self.compare_steps("pendulum", "joint_error")
        self.assertLessEqual(np.linalg.norm(final["centre"][0] - 2 * final["rotation"][0, :, 2]), 2e-6)
        self.assertLessEqual(recursive.max(), 2e-6)
        self.assertLess(stabilised[500:].max(), 1.1 * stabilised[:500].max())
        self.assertGreater(unstabilised[-1], 10 * stabilised.max())
        self.assertIn("2.0000", self.succeed("-ts_max_time 3", program="examples/pendulum", ranks=2))

    def test_ellipse_on_table(self):
        (_, stabilised, unstabilised), final = self.compare_steps("ellipse_on_table", "max_overlap")
        self.assertGreater(unstabilised[-50:].mean(), 100 * stabilised[-50:].mean())
        self.assertAlmostEqual(final["y"][0], np.linalg.norm(final["rotation"][0, 1] * [4, 2, 2]), delta=4e-5)

    def test_cannonballs_end_on_the_table(self):
        final, steps = self.simulate("", program="examples/cannonballs", ranks=2)
        self.assert_bound(final, steps, 6e-5)
        self.assertEqual(len(final["id"]), 21)
        self.assertLess(np.median(final["y"]), 3 + 6e-5)
        self.assertGreater(np.diff(np.sort(final["x"])).min(), 5)

    def test_intruders_rise_in_the_shaker(self):
        final, steps = self.simulate("-spheres 400 -width 0.24 -ts_max_time 2.5", program="examples/shaker", threads=2)
        self.assert_bound(final, steps, 0.002 * 0.026)
        # The floor is back at 0. Small spheres have got under the intruders, which started on it.
        self.assertGreater(final["z"][:3].mean() - 0.039, 0.026)

    def test_silo_holds_and_then_drains(self):
        final, steps = self.simulate("-spheres 500 -width 0.7 -opening 0.36 -settle 0.5 -ts_max_time 1.3",
                                     program="examples/silo", ranks=2)
        self.assert_bound(final, steps, 0.002 * 0.06)
        self.assertLessEqual(walls.deepest(final, dict(shape="funnel", radius=0.18, angle=50)), 0.002 * 0.06)
        self.assertEqual(steps["bodies"][49], 500)
        self.assertTrue(100 < steps["bodies"][-1] < 400)
