"""Whole runs: accuracy, the overlap bound, and reproducibility."""
import numpy as np
from scipy.integrate import solve_ivp

from support import tables
from support.case import Case, scene


def glancing_collision(end):
    """The exact x, y and angle of the second of the two ellipsoids.

    The scene is symmetric about the origin, so during contact the origin lies on this ellipse.
    """
    def push(state):
        x, y, angle = state
        axis, across = np.array([np.cos(angle), np.sin(angle)]), np.array([-np.sin(angle), np.cos(angle)])
        normal = (np.outer(axis, axis) / 4 + np.outer(across, across)) @ [x, y]
        return np.array([*normal, y * normal[0] - x * normal[1]])

    def rate(_, state):
        mobility, free, row = np.array([1 / 4, 1 / 4, 12 / 64]), np.array([0, -1 / 4, 0]), push(state)
        return free + mobility * row * max(0, -row @ free / (row @ (mobility * row)))

    def parting(_, state):
        return push(state)[1]

    parting.terminal = True
    contact = solve_ivp(rate, (2, end), [0.5, 1.5, np.pi / 4], events=parting, rtol=1e-11, atol=1e-12)
    return contact.y[:, -1] + [0, -(end - contact.t[-1]) / 4, 0]


class Accuracy(Case):
    def test_two_ellipsoids_converge_at_first_order(self):
        exact = glancing_collision(40)
        for solver, ranks in [("projcg", 1), ("projcg", 2), ("blmvm", 1), ("bqpip", 1)]:
            errors = []
            for dt in (0.1, 0.02, 0.01):
                final, steps = self.simulate(f"{scene('two_ellipsoids')} -ts_dt {dt} -relcp_tao_type {solver}",
                                             ranks=ranks)
                axis = final["rotation"][1, :, 2]
                errors.append(np.linalg.norm([final["x"][1], final["y"][1], np.arctan(axis[1] / axis[0])] - exact))
                self.assertLess(errors[-1], 0.6 * dt, solver)
                self.assertEqual((steps["time"][-1], len(steps["time"])), (40, round(40 / dt)))
                self.assert_bound(final, steps, 1e-5)
            self.assertAlmostEqual(errors[1] / errors[2], 2, delta=0.05, msg=solver)
            self.assertEqual((steps["recursions"].max(), steps["constraints"].max()), (1, 1), "a row was appended")


class Bound(Case):
    def test_packed_ellipsoids(self):
        for ranks, threads in [(1, 2), (3, 1)]:
            final, steps = self.simulate(f"{scene('ellipsoids_2000')} -ts_max_steps 6", ranks=ranks, threads=threads)
            self.assert_bound(final, steps, 1e-5)

    def test_large_colony_under_each_solver(self):
        for options, ranks, threads in [("", 1, 2), ("", 3, 1), ("-relcp_tao_type interior", 2, 2)]:
            final, steps = self.simulate(f"{scene('colony_4096')} -ts_max_steps 2 {options}", ranks=ranks,
                                         threads=threads)
            self.assert_bound(final, steps, 1e-5)
            self.assertEqual(steps["retries"].max(), 0)

    def test_falling_pile(self):
        final, steps = self.simulate(scene("ellipsoid_pile"), ranks=2)
        self.assert_bound(final, steps, 1e-3, [0, 32.8, 0, 32.8, 0, 100], ["wall"] * 3)
        self.assertEqual(len(final["id"]), 1000)

    def test_single_does_not_bound_the_overlap(self):
        _, steps = self.simulate(f"{scene('ellipsoids_2000')} -ts_max_steps 2 -relcp_type single", ranks=2)
        self.assertEqual(list(steps["recursions"]), [1, 1])
        self.assertGreater(steps["max_overlap"].min(), 1e-5)

    def test_overlapping_mixture_in_a_periodic_channel(self):
        tables.write_mixture(self.folder / "in.csv", 400, 12, 1, vx=np.linspace(-20, 20, 400))
        for ranks, law in [(1, "inertial"), (4, "inertial"), (3, "overdamped")]:
            final, steps = self.simulate(
                f"-relcp_bodies in.csv -relcp_dynamics {law} -relcp_gravity 0,3,-10 -relcp_box 0,12,0,12,0,12 "
                "-relcp_boundary periodic,periodic,wall -relcp_tol 1e-4 -ts_dt 0.02 -ts_max_steps 15", ranks=ranks)
            self.assert_bound(final, steps, 1e-4, [0, 12] * 3, ["periodic", "periodic", "wall"])
            self.assertEqual(list(final["id"]), list(range(0, 1200, 3)))
            self.assertGreater(steps["pressure"][-1], 0)

    def test_too_few_recursions_are_made_up_by_substeps(self):
        final, steps = self.simulate(f"{scene('two_ellipsoids')} -ts_dt 1 -relcp_max_it 1", ranks=2)
        self.assert_bound(final, steps, 1e-5)
        self.assertEqual(list(steps["time"]), list(range(1, 41)))
        self.assertGreater(steps["retries"].max(), 2)

    def check_alens(self, name, count, box, boundary, tolerance):
        path = self.outside_data(f"alens/{name}.dat")
        for ranks in (1, 2, 3):
            final, steps = self.simulate(f"-relcp_bodies {path} -relcp_box {','.join(map(str, box))} "
                                         f"-relcp_boundary {','.join(boundary)} -ts_dt 1e-3 -ts_max_steps 2",
                                         ranks=ranks)
            self.assert_bound(final, steps, tolerance, box, boundary)
            self.assertEqual(len(set(final["id"])), count)

    def test_alens_rods(self):
        self.check_alens("rods_2000", 2000, [0, 30] * 3, ["periodic"] * 3, 1e-5)

    def test_alens_microtubules(self):
        self.check_alens("microtubules_3000", 3000, [0, 3, 0, 1, 0, 1], ["periodic", "none", "none"], 2.5e-7)


class Reproducibility(Case):
    def test_same_layout_gives_the_same_bits_whatever_is_written(self):
        for ranks, threads in [(1, 2), (2, 2), (3, 1)]:
            texts = []
            for output in ("", "-relcp_trajectory run.vtkhdf -relcp_trajectory_contacts"):
                self.simulate(f"{scene('ellipsoids_2000')} -ts_max_steps 3 {output}", ranks=ranks, threads=threads)
                texts.append((self.folder / "final.csv").read_text())
            self.assertTrue(texts[0] == texts[1], (ranks, threads))
