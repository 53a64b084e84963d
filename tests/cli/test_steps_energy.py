"""Smooth contact that lasts keeps the energy, at any tolerance."""
import numpy as np

from support import tables
from support.case import Case
from support.random_scenes import kinetic_energy

G = 9.81


class LastingContact(Case):
    def share_kept(self, start_energy, lowest, options):
        final, _ = self.simulate(f"-relcp_bodies in.csv -relcp_walls walls.csv -relcp_dynamics inertial "
                                 f"-relcp_gravity 0,0,{-G} {options}")
        return (kinetic_energy(final) + G * (final["z"][0] - lowest)) / start_energy

    def rock(self, tilt, options, spin=0):
        height = np.hypot(0.5 * np.sin(tilt), 0.3 * np.cos(tilt))
        tables.write(self.folder / "in.csv", a=0.5, b=0.6, c=0.3, mass=1, z=height, qw=np.cos(tilt / 2),
                     qy=np.sin(tilt / 2), wz=spin)
        self.write("walls.csv", "shape,z\nplane,0\n")
        inertia = ((0.36 + 0.09) * np.sin(tilt) ** 2 + (0.25 + 0.36) * np.cos(tilt) ** 2) / 5
        return self.share_kept(G * (height - 0.3) + inertia * spin ** 2 / 2, 0.3, options)

    def test_ellipsoid_rocks(self):
        """Its velocity lags half a step behind its pose, which shifts the energy by up to omega dt / 2 = 4%."""
        for options in "", "-relcp_tol 1e-9", "-relcp_tol 2e-5", "-relcp_tol 1e-3", "-relcp_restitution 0.5":
            self.assertAlmostEqual(self.rock(0.2, f"-ts_dt 0.01 -ts_max_time 10 {options}"), 1, delta=0.05, msg=options)

    def test_ellipsoid_rocks_widely_rolls_and_spins(self):
        for options, spin in ("", 0), ("-relcp_friction 1", 0), ("", 3):
            self.assertAlmostEqual(self.rock(0.7, f"-ts_dt 0.005 -ts_max_time 10 {options}", spin), 1, delta=0.05)

    def test_ball_loops_in_a_hollow_sphere(self):
        self.write("walls.csv", "shape,radius\nsphere,2\n")
        for options, spin in ("", 0), ("-relcp_friction 1", 24):
            tables.write(self.folder / "in.csv", z=-1.5, radius=0.5, mass=1, vx=12, wy=spin)
            kept = self.share_kept(72 + 0.05 * spin ** 2, -1.5, f"-ts_dt 0.005 -ts_max_time 5 {options}")
            self.assertAlmostEqual(kept, 1, delta=0.02)
