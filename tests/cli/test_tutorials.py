"""The tutorials, which link the shared library as an application would."""
import numpy as np

from support.case import Case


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
        final, steps = self.simulate("-bodies 64 -ts_max_time 40", program="examples/compaction", ranks=2)
        self.assert_bound(final, steps, 1e-5)
        # A ball of 64 such bodies at a volume fraction of 0.5 has a radius of 6.35.
        self.assertLess(np.linalg.norm(final["centre"], axis=1).max(), 6.35)
