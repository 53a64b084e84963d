"""Confined bodies buckle where they can, and are called jammed only where they cannot."""
import re
import shlex

import numpy as np

from support import tables
from support.case import Case
from support.launch import ROOT, launch

TRAP = "-relcp_planar -relcp_boundary wall,wall,none -relcp_tol 1e-3 -relcp_growth_rate 0.0277 -ts_dt 0.2"
ALONG_Y = dict(shape="capsule", qw=1, qx=1, radius=0.5)


def stored(name):
    return ROOT / "tests" / "data" / "steps" / f"{name}.csv"


class Buckling(Case):
    def test_trapped_cells_are_not_flung(self):
        for name, ranks in ("cell_file", 1), ("full_trap", 1), ("full_trap", 2):
            final, steps = self.simulate(f"-relcp_bodies {shlex.quote(str(stored(name)))} {TRAP} -ts_max_steps 1 "
                                         "-relcp_box 0,100,-10,10,-1,1", ranks=ranks)
            start = tables.read(stored(name))
            moved = final["centre"][:, :2] - tables.columns(start, "x", "y")[np.argsort(start["id"])]
            self.assertLess(np.linalg.norm(moved, axis=1).max(), 1)
            self.assert_bound(final, steps, 1e-3, [0, 100, -10, 10, -1, 1], ["wall", "wall", "none"])

    def test_file_of_spheres_buckles_by_its_true_amplitude(self):
        """Two unit spheres between walls that are 2 - d apart end sqrt(1 - (1 - d)^2) beside each other."""
        for kink, squeeze, law in ((0, 1e-2, ""), (1e-7, 1e-2, ""), (1e-4, 1e-3, ""),
                                   (0, 1e-4, "-relcp_dynamics inertial")):
            tables.write(self.folder / "in.csv", x=[0.5, 1.5], y=[0, kink], radius=0.5)
            final, _ = self.simulate(f"-relcp_bodies in.csv -relcp_box 0,2,-9,9,-9,9 -relcp_boundary wall,none,none "
                                     f"-relcp_shrink_rate {squeeze / 2},0,0 -ts_dt 1 -ts_max_steps 1 {law}")
            aside = np.linalg.norm(np.diff(final["centre"], axis=0)[0, 1:])
            self.assertTrue(0.98 < aside / np.sqrt(2 * squeeze) < 2, (kink, squeeze, aside))

    def test_cell_across_a_channel_tilts(self):
        """It grows from 4 to 4.2 in a channel of width 4, so its axis of 3.2 spans 3."""
        for options in "-relcp_planar", "", "-relcp_planar -relcp_type single":
            tables.write(self.folder / "in.csv", x=0, length=4, **ALONG_Y)
            final, _ = self.simulate("-relcp_bodies in.csv -relcp_box -9,9,-2,2,-9,9 -relcp_boundary none,wall,none "
                                     f"-relcp_growth_rate {np.log(1.05)} -ts_dt 0.02 -ts_max_time 1 {options}")
            self.assertAlmostEqual(abs(final["rotation"][0, 1, 2]), 3 / (final["length"][0] - 1), delta=1e-3)

    def test_open_trap_never_jams(self):
        tables.write(self.folder / "in.csv", x=2, length=2.5, **ALONG_Y)
        for options in *(f"-relcp_seed {seed}" for seed in range(1, 5)), "-relcp_growth_stress_sensitivity 1e-3":
            final, steps = self.simulate(f"-relcp_bodies in.csv {TRAP} -relcp_box 0,100,-4,4,-1,1 -ts_max_time 600 "
                                         "-relcp_remove_outside -1,20,-9,9,-9,9 -relcp_division_length 5 "
                                         f"-relcp_division_noise 0.1 {options}")
            self.assert_bound(final, steps, 1e-3, [0, 100, -4, 4, -1, 1], ["wall", "wall", "none"])
            # Cells cover 2.3 to 4.8 each, so the trap's 160 hold over 25 for as long as none is flushed out.
            self.assertGreater(steps["bodies"][steps["time"] > 300].min(), 25)

    def test_colony_on_a_floor_forms_a_second_layer(self):
        tables.write(self.folder / "in.csv", x=2, y=2, z=0.25, length=1, **{**ALONG_Y, "radius": 0.25})
        for options in ("-ts_max_time 5.6", "-ts_max_time 4.6 -relcp_friction 0.5",
                        "-ts_max_time 4.3 -relcp_friction 0.2 -relcp_seed 1"):
            final, steps = self.simulate("-relcp_bodies in.csv -relcp_box 0,5,0,5,0,50 -relcp_gravity 0,0,-5 "
                                         "-ts_dt 0.01 -relcp_boundary periodic,periodic,wall -relcp_growth_rate 1 "
                                         f"-relcp_division_length 2 -relcp_division_noise 0.1 {options}")
            self.assertGreater((0.5 * (final["length"] - 0.5) + np.pi / 16).sum(), 25)
            self.assertGreater(final["z"].max(), 0.5)
            self.assert_bound(final, steps, 5e-6, [0, 5, 0, 5, 0, 50], ["periodic", "periodic", "wall"])
            self.assertLess(steps["qp_iterations"].max(), 150000)

    def test_rough_cells_leave_an_open_trap(self):
        """Friction locks files of cells between the walls long before the trap is full."""
        tables.write(self.folder / "in.csv", x=2, length=2.5, **ALONG_Y)
        for friction in 0.2, 1:
            final, steps = self.simulate(f"-relcp_bodies in.csv {TRAP} -relcp_box 0,100,-4,4,-1,1 -ts_max_time 150 "
                                         "-relcp_remove_outside -1,20,-9,9,-9,9 -relcp_division_length 5 -relcp_seed 2 "
                                         f"-relcp_division_noise 0.1 -relcp_friction {friction}")
            self.assert_bound(final, steps, 1e-3, [0, 100, -4, 4, -1, 1], ["wall", "wall", "none"])
            self.assertLess(steps["qp_iterations"].max(), 150000)

    def test_squeezed_layer_rises(self):
        """In the end the floor is 3.6 wide, and holds fewer than 16 spheres."""
        x, y = 1.1 * (np.mgrid[:4, :4].reshape(2, -1) + 0.5)
        tables.write(self.folder / "exact.csv", x=x, y=y, z=0.5, radius=0.5)
        loose = shlex.quote(str(stored("layer_squeezed")))
        for path, friction, ranks in ((loose, 0, 1), ("exact.csv", 0, 1), ("exact.csv", 0, 3), (loose, 0.5, 1),
                                      (loose, 1.5, 1), ("exact.csv", 0.5, 1), (loose, 0.2, 2)):
            final, steps = self.simulate(f"-relcp_bodies {path} -relcp_box 0,4.4,0,4.4,0,50 -relcp_gravity 0,0,-1 "
                                         "-relcp_boundary wall,wall,wall -relcp_shrink_rate 0.01,0.01,0 -ts_dt 0.1 "
                                         f"-ts_max_time 20 -relcp_friction {friction}", ranks=ranks)
            half = 2.2 * np.exp(-0.2)
            self.assert_bound(final, steps, 1e-5, [2.2 - half, 2.2 + half] * 2 + [0, 50], ["wall"] * 3)
            self.assertTrue(0.9 < final["z"].max() < 2, final["z"].max())


class Chains(Case):
    def test_straight_chain_buckles_between_closing_walls(self):
        """Shedding a length of 0.05 takes an amplitude of about sqrt(0.05 * 4 / 2) = 0.3."""
        i = np.arange(4)
        for kind, kink, options, ranks in [("distance", 0, "", 1), ("ball", 1e-5, "-relcp_dynamics inertial", 1),
                                           ("ball", 0, "-relcp_planar", 2), (None, 0, "-relcp_type multisphere", 1)]:
            tables.write(self.folder / "in.csv", x=np.arange(5) + 0.5, y=kink * (np.arange(5) % 2), radius=0.5)
            tables.write(self.folder / "joints.csv", type=kind, i=i, j=i + 1, x=i + (0.5 if kind == "distance" else 1),
                         x2=i + 1.5)
            final, steps = self.simulate("-relcp_bodies in.csv -relcp_box 0,5,-9,9,-9,9 -relcp_boundary wall,none,none "
                                         f"-relcp_shrink_rate 0.01,0,0 -ts_dt 0.1 -ts_max_steps 10 {options} "
                                         + ("-relcp_joints joints.csv" if kind else ""), ranks=ranks)
            self.assertLessEqual(max(steps["max_overlap"].max(), max(steps.get("joint_error", [0]))), 1e-5)
            self.assertLessEqual(np.ptp(final["x"]), 5 * np.exp(-0.01) - 1 + 2e-5)
            if "inertial" not in options:
                self.assertLess(abs(final["centre"][:, 1:]).max(), 0.5)


class InitialOverlaps(Case):
    def test_long_rods_are_generated(self):
        for length, count, side, seed in (50, 277, 55, 0), (50, 277, 55, 5), (20, 150, 22, 0):
            self.succeed(f"-relcp_generate random -relcp_generate_shape capsule -relcp_generate_size 0.5,{length} "
                         f"-relcp_generate_count {count} -relcp_box 0,{side},0,{side},0,{side} -relcp_seed {seed} "
                         "-relcp_boundary periodic,periodic,periodic -ts_max_steps 0 -relcp_overwrite "
                         "-relcp_final out.csv")
            final = tables.read_bodies(self.folder / "out.csv")
            self.assert_bound(final, dict(max_overlap=np.array([1e-5])), 1e-5, [0, side] * 3, ["periodic"] * 3)

    def test_straight_file_that_overlaps_buckles(self):
        for shape in dict(radius=0.5), dict(length=1, **{**ALONG_Y, "radius": 0.2}):
            tables.write(self.folder / "in.csv", x=0, y=0.98 * (np.arange(6) + 0.5), **shape)
            final, steps = self.simulate("-relcp_bodies in.csv -relcp_box -9,9,0,5.88,-9,9 -ts_dt 1 -ts_max_steps 1 "
                                         "-relcp_boundary none,wall,none -relcp_tol 1e-5")
            self.assert_bound(final, steps, 1e-5, [-9, 9, 0, 5.88, -9, 9], ["none", "wall", "none"])
            self.assertLess(abs(final["centre"][:, [0, 2]]).max(), 1)


class TrueJams(Case):
    def test_wedged_cells_are_named(self):
        """Cells 3 and 4 fill a slit of their own width between fixed rods. The others are free."""
        tables.write(self.folder / "in.csv", id=[1, 2, 3, 4, 5, 6], x=[20, 21, 0.5, 0.5, 1.5, 30],
                     y=[0, 0, -2, 2, 0, 0], length=[2, 2, 4, 4, 8, 2], fixed=[0, 0, 0, 0, 1, 0], **ALONG_Y)
        for ranks in 1, 3:
            self.refuse(f"-relcp_bodies in.csv {TRAP} -relcp_box 0,100,-4,4,-1,1 -ts_max_steps 5", "DIVERGED_JAMMED",
                        "bodies 3 and 4 are wedged", "-relcp_growth_max_force", ranks=ranks)

    def test_shrinking_box_jams_at_random_close_packing(self):
        result = launch("bin/relcp", *"-relcp_generate random -relcp_generate_count 100 -relcp_shrink_rate 0.01 "
                        "-relcp_generate_volume_fraction 0.55 -relcp_boundary periodic,periodic,periodic -ts_dt 0.1 "
                        "-relcp_tol 1e-4 -ts_max_time 30 -relcp_stats steps.csv".split(), cwd=self.folder)
        fraction = re.search(r"DIVERGED_JAMMED: the bodies are jammed at a volume fraction of ([\d.]+)", result.stderr)
        self.assertTrue(fraction and 0.61 < float(fraction[1]) < 0.66, result.stderr)
