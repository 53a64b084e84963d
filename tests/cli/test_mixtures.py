"""Distributions of sizes and mixtures of shapes, in the generators and the inflow."""
import numpy as np

from support import tables
from support.case import Case

GENERATE = "-relcp_generate random -relcp_generate_count 2000 -relcp_generate_volume_fraction 0.01 -ts_max_steps 1"


class Mixtures(Case):
    def diameters(self, options, **layout):
        return np.cbrt(6 / np.pi * self.simulate(f"{GENERATE} {options}", **layout)[0]["mass"])

    def test_uniform_and_lognormal_sizes(self):
        uniform = self.diameters("-relcp_generate_uniform 1,3 -relcp_generate_shape cylinder", ranks=2)
        np.testing.assert_allclose(np.quantile(uniform, [0, 0.25, 0.5, 1]), [1, 1.5, 2, 3], atol=0.01)
        lognormal = self.diameters("-relcp_generate_lognormal 2,1.5")
        np.testing.assert_allclose(np.quantile(lognormal, [0.1587, 0.5, 0.8413]), [2 / 1.5, 2, 3], rtol=0.01)

    def test_sieves_pass_their_shares_of_the_mass(self):
        self.write("sieves.csv", "Diameter;Passing\n2;100\n1,5;70\n1,2;20\n1;0\n")
        d = self.diameters("-relcp_generate_sieve sieves.csv")
        np.testing.assert_allclose([(d[d < sieve]**3).sum() / (d**3).sum() for sieve in (1, 1.2, 1.5, 2)],
                                   [0, 0.2, 0.7, 1], atol=0.01)

    def test_shares_by_mass(self):
        self.write("kinds.csv", "shape,radius,a,b,c,density,material,mass_share\n"
                                "sphere,1,,,,3,1,30\nbox,,1,1,0.5,,2,70\n")
        final, _ = self.simulate(f"{GENERATE} -relcp_generate_mixture kinds.csv")
        spheres = final["shape"] == "sphere"
        self.assertAlmostEqual(final["mass"][spheres].sum() / final["mass"].sum(), 0.3, delta=0.01)
        np.testing.assert_allclose(final["mass"], np.where(spheres, 4 * np.pi, 4))
        np.testing.assert_array_equal(final["material"], np.where(spheres, 1, 2))

    def test_an_inflow_keeps_its_mixture_through_a_restart(self):
        self.write("kinds.csv", "shape,radius,length,number_share\nsphere,1,,1\ncylinder,1,1,3\n")
        start = ("-relcp_inflow_rate 400 -relcp_inflow_region 0,20,0,20,0,20 -relcp_inflow_mixture kinds.csv "
                 "-relcp_inflow_uniform 0.5,1 -ts_dt 0.05 -relcp_tol 1e-4")
        whole, _ = self.simulate(f"{start} -ts_max_steps 10", ranks=2)
        self.assertAlmostEqual((whole["shape"] == "sphere").mean(), 0.25, delta=0.02)
        self.assertAlmostEqual(np.cbrt(6 / np.pi * whole["mass"]).mean(), 0.75, delta=0.01)
        self.simulate(f"{start} -ts_max_steps 4 -relcp_checkpoint state.h5", ranks=2)
        resumed, _ = self.simulate("-relcp_restart state.h5 -ts_max_steps 10", ranks=2)
        np.testing.assert_array_equal(*(tables.columns(t, "x", "qx", "radius", "length") for t in (resumed, whole)))

    def test_refusals(self):
        self.write("sieves.csv", "diameter,passing\n1,10\n2,100\n")
        self.write("kinds.csv", "shape,radius,number_share\nsphere,1,-1\n")
        for options, *texts in [("-relcp_generate_uniform 3,1", "-relcp_generate_uniform", "above the largest"),
                                ("-relcp_generate_lognormal 1,0.3", "geometric standard deviation", "0.3"),
                                ("-relcp_generate_sieve sieves.csv", "sieves.csv", "finest sieve"),
                                ("-relcp_generate_mixture kinds.csv", "kinds.csv:2", "-1 is negative"),
                                ("-relcp_generate_uniform 1,2 -relcp_generate_lognormal 1,2", "cannot be combined")]:
            self.refuse(f"{GENERATE} {options}", *texts)
