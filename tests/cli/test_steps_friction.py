"""Coulomb friction finishes its steps without halving them, reports its error, and knows a jam."""
import re
import shlex

import h5py
import numpy as np

from support import records, tables
from support.case import Case
from support.launch import launch

RANDOM = "-relcp_generate random -relcp_generate_size 0.5"
PERIODIC = f"{RANDOM} -relcp_boundary periodic,periodic,periodic"
MODELS = ("", "-relcp_tao_type apgd", "-relcp_tao_type bbpgd", "-relcp_friction_model polyhedral",
          "-relcp_friction_model recursive")


def heap(count, side):
    """Spheres of diameter 1 that fall into a corner of a box."""
    return (f"{RANDOM} -relcp_generate_count {count} -relcp_box 0,{side},0,{side},0,4.5 -relcp_boundary wall,wall,wall "
            "-relcp_dynamics inertial -relcp_gravity 3,1,-9.81 -ts_dt 0.02")


class Flows(Case):
    def test_dense_shear(self):
        for count, time, options in [(200, 0.4, ""), (60, 0.3, "-relcp_seed 2 -relcp_friction 1.5"),
                                     (60, 0.1, "-relcp_friction_model recursive")]:
            with self.subTest(options):
                _, steps = self.simulate(
                    f"{PERIODIC} -relcp_generate_count {count} -relcp_generate_volume_fraction 0.58 "
                    "-relcp_shear_rate 1 -relcp_friction 0.5 -relcp_tol 1e-3 -ts_dt 0.01 "
                    f"-ts_max_time {time} {options}")
                self.assertLessEqual(np.count_nonzero(steps["retries"]), 1)
                self.assertLessEqual(steps["max_overlap"].max(), 1e-3)
                self.assertLess(steps["qp_iterations"].mean(), 15000 if "recursive" in options else 3000)
                self.assertLess(np.median(steps["friction_error"]), 0.05)

    def test_a_drum_at_the_default_tolerance(self):
        self.write("drum.csv", "shape,ax,ay,az,radius,wz\ncylinder,0,0,1,0.03,6\n")
        box = (-0.02, 0.02, -0.022, 0.014, 0, 0.016)
        _, steps = self.simulate(
            "-relcp_generate random -relcp_generate_size 0.002 -relcp_generate_count 200 -relcp_walls drum.csv "
            f"-relcp_box {','.join(map(str, box))} -relcp_boundary none,none,periodic -relcp_dynamics inertial "
            "-relcp_density 2500 -relcp_gravity 0,-9.81,0 -relcp_friction 0.9 -relcp_restitution 0.5 -ts_dt 1e-3 "
            "-ts_max_time 0.15")
        self.assertLess(np.mean(steps["retries"] > 0), 0.01)
        self.assertLessEqual(steps["max_overlap"].max(), 4e-8)
        self.assertLess(steps["qp_iterations"].mean(), 3000)

    def test_a_large_drum_meets_the_friction_tolerance(self):
        """From 1,000 rows on, a proximal term finishes a solve. It leaves nothing that a restart would miss."""
        self.write("drum.csv", "shape,ax,ay,az,radius,wz\ncylinder,0,0,1,0.035,4\n")
        box, boundary = (-0.024, 0.024, -0.025, 0.005, 0, 0.02), ("none", "none", "periodic")
        self.simulate(
            "-relcp_generate random -relcp_generate_size 0.002 -relcp_generate_count 320 -relcp_walls drum.csv "
            f"-relcp_box {','.join(map(str, box))} -relcp_boundary {','.join(boundary)} -relcp_dynamics inertial "
            "-relcp_density 2500 -relcp_gravity 0,-9.81,0 -relcp_friction 0.5 -relcp_restitution 0.5 -ts_dt 1e-3 "
            "-ts_max_steps 120 -relcp_tol 4e-6 -relcp_checkpoint start.h5")
        tight = "-relcp_restart start.h5 -relcp_tol 4e-8"
        for layout in {"threads": 2}, {"ranks": 2}:
            with self.subTest(**layout):
                whole, steps = self.simulate(f"{tight} -ts_max_steps 130", **layout)
                steps = {name: column[120:] for name, column in steps.items()}
                self.assertGreater(steps["constraints"].min(), 1000)
                self.assertEqual(steps["retries"].max(), 0)
                self.assert_bound(whole, steps, 4e-8, box, boundary)
                self.assertLessEqual(np.median(steps["friction_error"]), 1e-3)
                self.assertLess(np.median(steps["qp_iterations"]), 1500)
        self.simulate(f"{tight} -ts_max_steps 126 -relcp_checkpoint half.h5", **layout)
        again, _ = self.simulate("-relcp_restart half.h5 -ts_max_steps 130", **layout)
        np.testing.assert_array_equal(again["centre"], whole["centre"])

    def test_painleves_rod_never_gains_energy(self):
        self.write("floor.csv", "shape,z\nplane,0\n")
        tables.write(self.folder / "rod.csv", shape="capsule", radius=0.01, length=2, mass=1, z=0.8430562749598175,
                     vx=-5, qw=0.9595496299847904, qx=0, qy=0.2815395311427007, qz=0)
        # About its middle: a cylinder of length 1.98 and two caps.
        r, h = 0.01, 1.98
        cylinder = h / (h + 4 * r / 3)
        inertia = cylinder * (h**2 / 12 + r**2 / 4) + (1 - cylinder) * (0.4 * r**2 + h**2 / 4 + 3 * h * r / 8)
        for options in ["-relcp_friction 2", "-relcp_friction 1.4", "-relcp_friction 5",
                        "-relcp_friction 2 -relcp_tao_type apgd", "-relcp_friction 2 -relcp_friction_model recursive"]:
            with self.subTest(options):
                _, steps = self.simulate(
                    "-relcp_bodies rod.csv -relcp_walls floor.csv -relcp_dynamics inertial -relcp_gravity 0,0,-9.81 "
                    f"-ts_dt 0.004 -ts_max_time 0.8 -relcp_trajectory rod.h5 -relcp_trajectory_interval 1 {options}")
                with h5py.File(self.folder / "rod.h5") as file:
                    z = file["VTKHDF/Points"][:, 2]
                    v, w = (file[f"VTKHDF/PointData/{name}"][()] for name in ("velocity", "angular_velocity"))
                energy = 9.81 * z + (v**2).sum(axis=1) / 2 + inertia * w[:, 1]**2 / 2
                self.assertLessEqual(np.count_nonzero(steps["retries"]), 2)
                self.assertLess(steps["friction_error"].max(), 1e-3)
                self.assertLess(np.diff(energy).max(), 1e-7 * energy[0])


class FrozenFriction(Case):
    def contacts(self):
        """For each step: the centres by id, and the loaded contacts."""
        with h5py.File(self.folder / "heap.h5") as file:
            count = file["VTKHDF/NumberOfPoints"][0]
            centres, ids = file["VTKHDF/Points"][()].reshape(-1, count, 3), file["VTKHDF/PointData/id"][()]
            found = {name: data[()] for name, data in file["ReLCP/Contacts"].items()}
        for frame in range(1, len(centres)):
            rows = slice(found["Offsets"][frame], found["Offsets"][frame] + found["Counts"][frame])
            yield (centres[frame][np.argsort(ids.reshape(-1, count)[frame])],
                   {name: found[name][rows] for name in ("id", "wall", "force", "friction")})

    def test_every_model_keeps_the_bound_without_lift(self):
        for options in [*MODELS, "-relcp_mat_type reference", "-relcp_mat_type aij"]:
            with self.subTest(options):
                final, steps = self.simulate(
                    f"{heap(40, 3.6)} -relcp_friction 1.5 -relcp_friction_tol 0.02 -ts_max_time 0.5 -relcp_tol 1e-6 "
                    "-relcp_max_retries 0 -relcp_trajectory heap.h5 -relcp_trajectory_interval 1 "
                    f"-relcp_trajectory_contacts {options}")
                self.assert_bound(final, steps, 1e-6, (0, 3.6, 0, 3.6, 0, 4.5), ("wall",) * 3)
                exceeded = 0
                for error, (centres, contacts) in zip(steps["friction_error"], self.contacts()):
                    on_floor = contacts["id"][contacts["wall"] == 4, 0]
                    self.assertLess(np.abs(centres[on_floor, 2] - 0.5).max(initial=0), 1e-6)
                    # Friction beyond its limit is part of the error. A wall's contact weighs half of another.
                    excess = np.maximum(np.linalg.norm(contacts["friction"], axis=1) - 1.5 * contacts["force"], 0)
                    self.assertLessEqual(np.linalg.norm(excess), (2 * error + 1e-9) * np.linalg.norm(contacts["force"]))
                    exceeded += np.linalg.norm(excess) > 1e-9 * np.linalg.norm(contacts["force"])
                self.assertGreater(exceeded, 0, "no step was finished with frozen friction")

    def test_the_tolerance_trades_error_for_work(self):
        runs = [self.simulate(f"{heap(150, 7)} -relcp_friction 0.3 -ts_max_time 0.6 -relcp_tol 1e-7 "
                              f"-relcp_friction_tol {tol}")[1] for tol in (1e-2, 1e-4, 0)]
        for steps, tol in zip(runs, (1e-2, 1e-4, 1e-5)):
            self.assertLess(np.median(steps["friction_error"]), tol)
        self.assertLess(runs[0]["qp_iterations"].sum(), runs[2]["qp_iterations"].sum())

    def test_a_wedged_heap_does_not_creep(self):
        """Rattlers aside, which may roll for ever."""
        options = f"{heap(150, 7)} -relcp_friction 0.6"
        before, _ = self.simulate(f"{options} -ts_max_time 5 -relcp_checkpoint rest.h5")
        after, _ = self.simulate("-relcp_restart rest.h5 -ts_max_time 9")
        moved = after["centre"][np.argsort(after["id"])] - before["centre"][np.argsort(before["id"])]
        self.assertLess(np.median(np.linalg.norm(moved, axis=1)), 1e-5)

    def test_restarts_give_the_same_bits(self):
        for ranks, threads, model in [(1, 2, ""), (2, 1, "-relcp_friction_model recursive")]:
            with self.subTest(ranks=ranks, model=model):
                layout = {"ranks": ranks, "threads": threads}
                options = f"{heap(40, 3.6)} -relcp_friction 1.5 -relcp_friction_tol 0.02 {model}"
                whole, steps = self.simulate(f"{options} -ts_max_steps 12", **layout)
                rows = records.step_rows(self.folder / "steps.csv")
                self.simulate(f"{options} -ts_max_steps 8 -relcp_checkpoint half.h5", **layout)
                again, _ = self.simulate("-relcp_restart half.h5 -ts_max_steps 12", **layout)
                self.assertEqual(steps["retries"].max(), 0)
                self.assertEqual(records.step_rows(self.folder / "steps.csv"), rows)
                np.testing.assert_array_equal(again["centre"], whole["centre"])

    def test_only_coulombs_law_has_the_column(self):
        for options in ("", "-relcp_friction 0.5 -relcp_friction_relaxed"):
            self.assertNotIn("friction_error", self.simulate(f"{heap(3, 3.6)} -ts_max_steps 1 {options}")[1])
        self.refuse(f"{heap(3, 3.6)} -ts_max_steps 1 -relcp_friction_tol -1", "-relcp_friction_tol")


class Jams(Case):
    def jam(self, options):
        """Returns the message, and the iterations of the longest solve that succeeded."""
        result = launch("bin/relcp", *shlex.split(f"{options} -relcp_monitor -relcp_overwrite -relcp_final final.csv"),
                        cwd=self.folder)
        self.assertEqual(result.returncode, 1, result.stderr)
        self.assertIn("DIVERGED_JAMMED", result.stderr)
        return result.stderr, max(map(int, re.findall(r"(\d+) QP iterations", result.stdout)), default=0)

    def test_a_shrinking_box_stops_at_the_frictional_jam(self):
        """Rough spheres jam near random loose packing, 0.55, and far below the 0.64 of smooth ones. So few
        scatter by some 0.02. A cone of facets takes several LCPs where a round one takes one."""
        shrinking = (f"{PERIODIC} -relcp_generate_count 60 -relcp_generate_volume_fraction 0.5 -relcp_shrink_rate 0.01 "
                     "-relcp_friction 0.5 -ts_dt 0.1 -ts_max_time 30")
        for options in ("", "-relcp_dynamics inertial -relcp_tol 1e-3 -ts_dt 0.02", "-relcp_friction_model recursive"):
            with self.subTest(options):
                message, iterations = self.jam(f"{shrinking} {options}")
                self.assertTrue(0.51 < float(re.search(r"volume fraction of ([\d.]+\d)", message)[1]) < 0.62, message)
                self.assertLess(iterations, 300000 if "recursive" in options else 50000)
                self.assertEqual(len(tables.read(self.folder / "final.csv")["id"]), 60)

    def test_a_closing_wedge_locks_below_the_angle_of_friction(self):
        angle = 0.3
        self.write("ball.csv", "shape,radius\nsphere,0.5\n")
        normal = np.array([[np.cos(angle), -np.cos(angle)], [np.sin(angle)] * 2])
        tables.write(self.folder / "wedge.csv", shape="plane", x=-0.5 * normal[0], z=-0.5 * normal[1], ax=normal[0],
                     az=normal[1], vx=[0.1, -0.1])
        for model in MODELS:
            with self.subTest(model):
                options = f"-relcp_bodies ball.csv -relcp_walls wedge.csv -ts_dt 0.01 -ts_max_time 0.1 {model}"
                self.jam(f"{options} -relcp_friction {1.2 * np.tan(angle)}")
                final, _ = self.simulate(f"{options} -relcp_friction {0.8 * np.tan(angle)}")
                self.assertAlmostEqual(final["z"][0], 0.01 / np.tan(angle), delta=1e-4)
