"""Tops keep their energy, heavy loads on light links take few solves, and the fault of a clump is named."""
import h5py
import numpy as np
from scipy.integrate import solve_ivp
from scipy.spatial.transform import Rotation

from support import tables
from support.case import Case

G = 9.81
JOINED = "-relcp_bodies in.csv -relcp_joints joints.csv"
FALLING = f"-relcp_dynamics inertial -relcp_gravity 0,0,-{G}"


def floor(height):
    return f"-relcp_box -500,500,-500,500,{height},500 -relcp_boundary wall,wall,wall"


def tilted(angle):
    """The columns of a body whose z axis leans towards x."""
    return dict(qw=np.cos(angle / 2), qx=0, qy=np.sin(angle / 2), qz=0)


class Motion(Case):
    def record(self, options, interval=1, **layout):
        """Returns the frames, as arrays of frame x body, and the step table."""
        final, steps = self.simulate(f"{options} -relcp_trajectory run.h5 -relcp_trajectory_interval {interval}",
                                     **layout)
        with h5py.File(self.folder / "run.h5") as file:
            frames = {name: values[:] for name, values in file["VTKHDF/PointData"].items()}
            frames["centre"] = file["VTKHDF/Points"][:]
        frames["rotation"] = Rotation.from_quat(frames["orientation"][:, [1, 2, 3, 0]]).as_matrix()
        order = np.argsort(frames["id"].reshape(-1, len(final["id"])))
        order += len(final["id"]) * np.arange(len(order))[:, None]
        return {name: values[order] for name, values in frames.items()}, steps


class Tops(Motion):
    def write_top(self, sizes=(0.5, 0.5, 0.1), spin=100, tilt=0.5):
        """A disc on a pivot at the origin, which starts in slow, steady precession."""
        axis = np.array([np.sin(tilt), 0, np.cos(tilt)])
        precession = G * 0.5 / ((sizes[0] ** 2 + sizes[1] ** 2) / 5 * spin)
        w = spin * axis + [0, 0, precession]
        tables.write(self.folder / "in.csv", a=sizes[0], b=sizes[1], c=sizes[2], mass=1, x=axis[0] / 2, z=axis[2] / 2,
                     vy=precession * axis[0] / 2, wx=w[0], wz=w[2], **tilted(tilt))
        tables.write(self.folder / "joints.csv", type="ball", i=0, x=0)

    def assert_conserved(self, frames, tilt_range=0.03):
        """Of ellipsoids, of which the last is the top. Neither gravity nor the support has a vertical torque."""
        mass, squares = frames["mass"][..., None], frames["size"] ** 2
        moments = mass * (squares.sum(axis=-1, keepdims=True) - squares) / 5
        spin = np.einsum("fbji,fbj->fbi", frames["rotation"], frames["angular_velocity"])
        momentum = (np.einsum("fbij,fbj->fbi", frames["rotation"], moments * spin) +
                    mass * np.cross(frames["centre"], frames["velocity"]))[..., 2].sum(axis=1)
        energy = ((moments * spin ** 2 + mass * frames["velocity"] ** 2).sum(axis=(1, 2)) / 2 +
                  G * (frames["mass"] * frames["centre"][..., 2]).sum(axis=1))
        np.testing.assert_allclose(momentum, momentum[0], rtol=1e-5)
        np.testing.assert_allclose(energy, energy[0], rtol=5e-5)
        np.testing.assert_allclose(np.arccos(frames["rotation"][:, -1, 2, 2]), 0.5, atol=tilt_range)

    def test_gyroscope_keeps_its_tilt_through_a_precession(self):
        self.write_top()
        frames, _ = self.record(f"{JOINED} {FALLING} -ts_dt 0.001 -ts_max_time 12.6", 600)
        self.assert_conserved(frames, 0.003)
        # Steady precession solves I1 cos(tilt) W^2 - I3 w3 W + m g l = 0, with I1 about the pivot.
        rate = np.roots([0.302 * np.cos(0.5), -0.1 * (100 + 0.4905 * np.cos(0.5)), G / 2]).min()
        x, y = frames["centre"][:, 0, :2].T
        self.assertAlmostEqual(np.unwrap(np.arctan2(y, x))[-1] / (12.6 * rate), 1, delta=0.005)

    def test_other_shapes_steps_and_tolerances(self):
        for sizes, options in [((0.5, 0.4, 0.1), "-ts_dt 0.002"), ((0.5, 0.5, 0.1), "-ts_dt 0.01"),
                               ((0.5, 0.5, 0.1), "-ts_dt 0.002 -relcp_tol 1e-3"),
                               ((0.5, 0.5, 0.1), "-ts_dt 0.004 -relcp_tol 1e-10")]:
            with self.subTest(sizes=sizes, options=options):
                self.write_top(sizes)
                frames, steps = self.record(f"{JOINED} {FALLING} {options} -ts_max_time 2", 50)
                self.assert_conserved(frames)
                self.assertEqual(steps["retries"].sum(), 0)
                self.assertLessEqual(steps["recursions"].max(), 10)

    def test_gimbals(self):
        s, c = np.sin(0.5), np.cos(0.5)
        tables.write(self.folder / "in.csv", a=[0.05, 0.05, 0.5], b=[0.05, 0.05, 0.5], c=[0.05, 0.05, 0.1],
                     mass=[0.1, 0.1, 1], x=[0, 0.2 * s, 0.5 * s], z=[-1, 0.2 * c, 0.5 * c], wx=[0, 0, 100 * s],
                     wz=[0, 0, 100 * c], **tilted(0.5))
        tables.write(self.folder / "joints.csv", type="hinge", i=[0, 1, 2], j=["", 0, 1], x=0, ax=[0, 0, s],
                     ay=[0, 1, 0], az=[1, 0, c])
        self.assert_conserved(self.record(f"{JOINED} {FALLING} -ts_dt 0.002 -ts_max_time 2", 50)[0])

    def test_top_on_a_smooth_floor_while_a_ball_bounces(self):
        """The impacts elsewhere have the velocities of all bodies found anew."""
        s, c = np.sin(0.5), np.cos(0.5)
        tables.write(self.folder / "in.csv", a=[0.5, 0.1], b=[0.5, 0.1], c=0.1, mass=1, x=[0, 3], vz=[0, 50],
                     z=[np.hypot(0.5 * s, 0.1 * c), 0.3], wx=[100 * s, 0], wz=[100 * c, 0], **tilted(0.5))
        for restitution in (0, 1):
            frames, _ = self.record(f"-relcp_bodies in.csv {FALLING} -relcp_box -9,9,-9,9,0,0.6 -relcp_tol 2e-6 "
                                    "-relcp_boundary wall,wall,wall -ts_dt 0.001 -ts_max_time 1 "
                                    f"-relcp_restitution {restitution}", 100)
            self.assert_conserved({name: values[:, :1] for name, values in frames.items()}, 0.01)


class Chains(Motion):
    def write_chain(self, kind="ball", links=10, ratio=1e4, angle=0.5, sideways=0, unit=1):
        """Light rods, or beads on distance joints, hang from the origin and end in a heavy ball. Returns its radius
        from the origin. Every second hinge lies across the others."""
        link, down = 0.2 * unit, np.array([np.sin(angle), 0, -np.cos(angle)])
        radii = link * (np.arange(links + 1) + 0.5)
        x, rods = radii[:, None] * down, kind != "distance"
        tables.write(self.folder / "in.csv", shape=["capsule" if rods else "sphere"] * links + ["sphere"],
                     radius=[link / 10] * links + [link / 2], length=[link * rods] * links + [0],
                     mass=[1] * links + [ratio], x=x[:, 0], z=x[:, 2], vy=sideways * radii / radii[-1],
                     **tilted(np.pi - angle))
        i, j = np.arange(links + 1), ["", *range(links)]
        if rods:
            anchors, odd = x - link / 2 * down, i % 2
            tables.write(self.folder / "joints.csv", type=["ball"] + [kind] * links, i=i, j=j, x=anchors[:, 0],
                         z=anchors[:, 2], ax=odd * down[2], ay=1 - odd, az=-odd * down[0])
        else:
            tables.write(self.folder / "joints.csv", type=kind, i=i, j=j, x=x[:, 0], z=x[:, 2],
                         x2=np.r_[0, x[:-1, 0]], z2=np.r_[0, x[:-1, 2]])
        return radii[-1]

    def assert_cheap(self, steps, solves=3, iterations=40):
        self.assertEqual(steps["retries"].sum(), 0)
        self.assertLessEqual(steps["recursions"].mean(), solves)
        self.assertLessEqual(steps["qp_iterations"].mean(), iterations)

    def assert_swings(self, centre, length, time, dt=0.01, unit=1):
        """As a simple pendulum from 0.5 radians. Starting from rest puts the scheme half a step ahead."""
        angle = solve_ivp(lambda t, y: [y[1], -G * unit / length * np.sin(y[0])], (0, time + dt / 2), [0.5, 0],
                          rtol=1e-9).y[0, -1]
        np.testing.assert_allclose(centre[[0, 2]] / length, [np.sin(angle), -np.cos(angle)], atol=2e-3)

    @staticmethod
    def ball_energy(frames, dt=0.01):
        """For each unit of its mass. A step's velocity belongs to its middle."""
        v, w = frames["velocity"][1:, -1], frames["angular_velocity"][1:, -1]
        return (v ** 2 + 0.4 * 0.1 ** 2 * w ** 2).sum(axis=1) / 2 + G * (frames["centre"][1:, -1, 2] - dt / 2 * v[:, 2])

    def test_heavy_ball_swings_as_a_pendulum(self):
        for kind, ratio, unit, layout in [("ball", 1e4, 1, {}), ("ball", 1e6, 1e-6, {}), ("hinge", 1e6, 1, {}),
                                          ("weld", 1e6, 1e3, {}), ("distance", 1e6, 1, dict(threads=2))]:
            with self.subTest(kind=kind, ratio=ratio, unit=unit):
                length = self.write_chain(kind, ratio=ratio, unit=unit)
                final, steps = self.simulate(f"{JOINED} {FALLING} -relcp_gravity 0,0,{-G * unit} -ts_dt 0.01 "
                                             "-ts_max_time 2", **layout)
                self.assert_cheap(steps)
                self.assertLessEqual(steps["recursions"].max(), 4)
                self.assertLessEqual(steps["joint_error"].max(), 4e-7 * unit)
                self.assert_swings(final["centre"][-1], length, 2, unit=unit)

    def test_wide_swing_keeps_its_energy(self):
        length = self.write_chain(angle=1.5, sideways=1)
        frames, steps = self.record(f"{JOINED} {FALLING} -ts_dt 0.01 -ts_max_time 10", 50)
        self.assert_cheap(steps)
        self.assertLess(np.ptp(self.ball_energy(frames)), 0.001 * G * length)

    def test_long_chains(self):
        for count, ratio, time in [(100, 1e3, 0.5), (1000, 1e6, 0.1)]:
            index = np.arange(count)
            last = index == count - 1
            tables.write(self.folder / "in.csv", z=-0.5 - index, radius=0.3, mass=np.where(last, ratio, 1), vx=1 * last)
            tables.write(self.folder / "joints.csv", type="ball", i=index, j=["", *index[:-1]], x=0, z=-index)
            frames, steps = self.record(f"{JOINED} {FALLING} -ts_dt 0.01 -ts_max_time {time}", 1000)
            self.assert_cheap(steps, 2, 20)
            self.assertAlmostEqual(frames["centre"][-1, -1, 0] / time, 1, delta=0.05)
            with h5py.File(self.folder / "run.h5") as file:
                self.assertAlmostEqual(file["ReLCP/Joints/force"][-count, 2] / (G * (ratio + count - 1)), 1, delta=0.01)

    def test_swing_on_two_chains_with_redundant_hinges(self):
        down = np.array([np.sin(0.5), 0, -np.cos(0.5)])
        x = np.array([(k + 0.5) / 2 * down + [0, y, 0] for y in (-1, 1) for k in range(4)] + [2.2 * down])
        anchors = np.array([k / 2 * down + [0, y, 0] for y in (-1, 1) for k in range(5)])
        tables.write(self.folder / "in.csv", x=x[:, 0], y=x[:, 1], z=x[:, 2], radius=0.1, mass=[1] * 8 + [1e5])
        tables.write(self.folder / "joints.csv", type="hinge", i=[0, 1, 2, 3, 8, 4, 5, 6, 7, 8],
                     j=["", 0, 1, 2, 3, "", 4, 5, 6, 7], x=anchors[:, 0], y=anchors[:, 1], z=anchors[:, 2], ay=1)
        for ranks, time in [(1, 2), (3, 0.1)]:
            final, steps = self.simulate(f"{JOINED} {FALLING} -ts_dt 0.01 -ts_max_time {time}", ranks=ranks)
            self.assert_cheap(steps)
            self.assert_swings(final["centre"][-1], 2.2, time)

    def test_chain_that_snaps_taut_gains_no_energy(self):
        for kind in ("ball", "distance"):
            length = self.write_chain(kind, angle=2.3, sideways=0.3)
            frames, steps = self.record(f"{JOINED} {FALLING} -ts_dt 0.01 -ts_max_time 2.5", 10)
            energy = self.ball_energy(frames)
            self.assertLess((energy - energy[0]).max(), 0.01 * G * length)
            self.assertLess(np.count_nonzero(steps["retries"]), 8)

    def test_ball_drags_over_a_floor(self):
        self.write_chain(ratio=1e6, sideways=0.3)
        for options, iterations in [("", 60), ("-relcp_friction 0.3", 300)]:
            final, steps = self.simulate(f"{JOINED} {FALLING} {floor(-2.15)} -ts_dt 0.01 -ts_max_time 1 {options}")
            self.assert_cheap(steps, 4, iterations)
            self.assertLessEqual(max(steps["max_overlap"].max(), steps["joint_error"].max()), 4e-7)
            self.assertGreaterEqual(final["z"][-1], -2.05 - 4e-7)

    def test_overdamped_chain_comes_to_hang(self):
        """An explicit step would have to be a hundred times shorter."""
        length = self.write_chain(links=20, ratio=1e3, angle=0.2)
        frames, steps = self.record(f"{JOINED} -relcp_gravity 0,0,-{G} -ts_dt 1e-4 -ts_max_time 0.01", 5)
        self.assert_cheap(steps)
        self.assertLess(np.diff(frames["centre"][:, -1, 2]).max(), 1e-6)
        np.testing.assert_allclose(frames["centre"][-1, -1], [0, 0, -length], atol=1e-3)

    def test_brownian_chains_at_a_loose_tolerance(self):
        """Their inexact solves can leave a correction without effect, which must not be extrapolated."""
        chain, k = np.divmod(np.arange(400), 40)
        x = 8 * chain + 0.25 * (-1) ** k
        tables.write(self.folder / "in.csv", x=x, z=k, radius=0.5)
        i = np.flatnonzero(k)
        tables.write(self.folder / "joints.csv", type="ball", i=i, j=i - 1, x=8 * chain[i], z=k[i] - 0.5)
        final, steps = self.simulate(f"{JOINED} -relcp_kt 1 -ts_dt 1e-4 -ts_max_steps 20 -relcp_tol 1e-3")
        self.assertLessEqual(steps["joint_error"].max(), 1e-3)
        self.assertLess(steps["recursions"].mean(), 10)
        # A free bead would spread by sqrt(2 kT t) = 0.06.
        self.assertLess(np.abs(final["x"] - x).max(), 0.3)

    def test_restart_gives_the_same_bits(self):
        self.write_chain(angle=1, sideways=1)
        options = f"{JOINED} {FALLING} -ts_dt 0.01"
        for ranks in (1, 2):
            self.simulate(f"{options} -ts_max_steps 8", ranks=ranks)
            whole = (self.folder / "final.csv").read_text()
            for stop in (1, 4)[ranks - 1:]:
                self.simulate(f"{options} -ts_max_steps {stop} -relcp_checkpoint saved.h5", ranks=ranks)
                self.simulate("-relcp_restart saved.h5 -ts_max_steps 8", ranks=ranks)
                self.assertEqual((self.folder / "final.csv").read_text(), whole)


class Clumps(Case):
    RUN = f"{JOINED} -relcp_dynamics inertial -ts_dt 1e-3 -ts_max_steps 1"

    def test_two_welds_leave_a_pair_that_collides(self):
        self.write("in.csv", "radius,x,y,z\n0.003,-0.023574586,-0.001150459,0.006378233\n"
                   "0.003,-0.020384342,0.000998133,0.00747637\n0.003,-0.023241072,0.000152326,0.010145397\n")
        self.write("joints.csv", "type,i,j\nweld,0,1\nweld,0,2\n")
        self.refuse(self.RUN, "bodies 1 and 2 collide", "add one between these")
        self.write("joints.csv", "type,i,j\nweld,0,1\nweld,0,2\nweld,1,2\n")
        final, _ = self.simulate(self.RUN)
        np.testing.assert_allclose(final["x"], [-0.023574586, -0.020384342, -0.023241072], atol=1e-12)

    def test_ends_of_a_welded_arc(self):
        angle = np.linspace(0, 2 * np.pi - 0.2, 12)
        tables.write(self.folder / "in.csv", id=10 + np.arange(12), x=3 * np.cos(angle), y=3 * np.sin(angle), radius=1)
        tables.write(self.folder / "joints.csv", type="weld", i=10 + np.arange(11), j=11 + np.arange(11))
        for ranks in (1, 2):
            self.refuse(self.RUN, "bodies 10 and 21 collide", ranks=ranks)

    def test_other_joints(self):
        self.write("in.csv", "x,radius\n0,1\n1,1\n")
        for joints in ("type,i,j,x,x2,collide\ndistance,0,1,0,1,1\n", "type,i,x\nball,0,0\nball,1,1\n"):
            self.write("joints.csv", joints)
            self.refuse(self.RUN, "bodies 0 and 1 collide", "'collide' is 0")

    def test_clump_welded_into_a_wall(self):
        self.write("in.csv", "z,radius\n2,1\n0.5,1\n")
        self.write("joints.csv", "type,i,j\nweld,0,\nweld,0,1\n")
        self.refuse(f"{self.RUN} {floor(0)}", "body 1 and the lower z wall collide", "move the wall")

    def test_lack_of_room_is_not_blamed_on_the_joints(self):
        self.write("in.csv", "x,radius\n-0.5,1\n0.5,1\n")
        self.write("joints.csv", "type,i,j\nweld,0,1\n")
        self.refuse(f"{self.RUN} -relcp_box -1.1,1.1,-1.1,1.1,-1.1,1.1 -relcp_boundary wall,wall,wall", "no room")
