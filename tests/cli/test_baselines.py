"""The multisphere type, and adaptive steps."""
import numpy as np

from support import overlap
from support.case import Case, scene


class Multisphere(Case):
    def test_rod_sinks_between_the_spheres_of_another(self):
        """The pressed rod's middle sphere settles between two of the fixed rod's, which are 0.75 apart."""
        self.write("in.csv", "x,z,qw,qx,qy,radius,length,fz,fixed\n0,0,1,0,1,0.5,4,0,1\n0.3,1,1,1,0,0.5,4,-9,0\n")
        for ranks in (1, 3):
            final, steps = self.simulate("-relcp_bodies in.csv -relcp_type multisphere -relcp_multisphere_count 5 "
                                         "-ts_dt 0.01 -ts_max_steps 40", ranks=ranks)
            depth = 1 - np.sqrt(1 - 0.375**2)
            np.testing.assert_allclose(final["centre"][1], [0.375, 0, 1 - depth], atol=1e-5)
            self.assertAlmostEqual(steps["max_overlap"][-1], depth, delta=1e-5)
            self.assertLess(steps["proxy_overlap"].max(), 1e-5)
            self.assertEqual((steps["contacts"][-1], steps["qp_iterations"][-1]), (2, 0))

    def test_true_overlap_is_reported(self):
        final, steps = self.simulate(f"{scene('ellipsoid_pile')} -relcp_type multisphere -relcp_multisphere_count 3 "
                                     "-ts_max_time 1.5", ranks=2, threads=2)
        measured = overlap.Scene(final, [0, 32.8, 0, 32.8, 0, 100], ["wall"] * 3).deepest()
        self.assertAlmostEqual(steps["max_overlap"][-1], measured, places=8)
        self.assertGreater(measured, 10 * steps["proxy_overlap"][-1])

    def test_ellipsoids_need_an_odd_count(self):
        self.refuse(f"{scene('two_ellipsoids')} -relcp_type multisphere -relcp_multisphere_count 4", "4 is even",
                    ranks=2)


class AdaptiveSteps(Case):
    def test_step_follows_the_relative_motion(self):
        """Two spheres of radius 0.5 close in at speed 2, then rest against each other."""
        self.write("in.csv", "x,radius,fx\n0,0.5,1\n1.6,0.5,-1\n")
        for ranks in (1, 2):
            final, steps = self.simulate("-relcp_bodies in.csv -relcp_adapt -relcp_adapt_motion 0.02 -ts_dt 0.04 "
                                         "-relcp_adapt_dt_max 0.5 -ts_max_time 6", ranks=ranks)
            np.testing.assert_allclose(steps["dt"][(steps["time"] > 0.22) & (steps["time"] < 0.3)], 0.005)
            self.assertEqual((steps["dt"].max(), steps["time"][-1]), (0.5, 6))
            self.assertAlmostEqual(steps["dt"].sum(), 6)
            self.assert_bound(final, steps, 1e-5)

    def test_step_shrinks_with_the_recursions(self):
        options = f"{scene('two_ellipsoids')} -ts_dt 0.5 -relcp_adapt -relcp_adapt_motion 9 -relcp_adapt_recursions"
        strict, lax = (self.simulate(f"{options} {limit}")[1] for limit in (1, 20))
        np.testing.assert_array_less(strict["dt"][1:-1][strict["recursions"][:-2] > 1],
                                     strict["dt"][:-2][strict["recursions"][:-2] > 1])
        self.assertGreater(len(strict["dt"]), 5 * len(lax["dt"]))
