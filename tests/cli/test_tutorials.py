"""The tutorials, which link the shared library as an application would."""
import numpy as np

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
