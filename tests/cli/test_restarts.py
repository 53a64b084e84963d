"""A restart goes on as if the run had never stopped."""
import shutil

import h5py
import numpy as np

from support import records, tables
from support.case import Case
from support.launch import ROOT

PERIODIC = "-relcp_boundary periodic,periodic,periodic"
HEAP = ("-relcp_bodies in.csv -relcp_dynamics inertial -relcp_gravity 0,0,-9.81 -relcp_box -2,9,-2,9,-2,20 "
        "-relcp_boundary wall,wall,wall -relcp_tol 1e-4 -ts_dt 0.04")
SCENES = {
    "friction_and_walls": f"{HEAP} -relcp_friction 0.2 -relcp_friction_pairs 0,1,0.1 -relcp_walls walls.csv",
    "joints": f"{HEAP} -relcp_joints joints.csv -relcp_tao_type bbpgd -relcp_tao_max_it 90000",
    "impacts": f"{HEAP} -relcp_restitution 0.6 -relcp_impact_type pairwise -relcp_impact_pairwise_random",
    "inflow": f"{HEAP} -relcp_inflow_rate 13 -relcp_inflow_region 0,7,0,7,9,10 -relcp_remove_outside -9,9,-9,9,0,20",
    "multisphere": f"{HEAP} -relcp_type multisphere -relcp_multisphere_count 3 -relcp_tao_type blmvm",
    "colony": "-relcp_generate random -relcp_generate_shape capsule -relcp_generate_size 0.25,1.9 -relcp_planar "
              "-relcp_generate_count 150 -relcp_generate_volume_fraction 0.6 -relcp_growth_rate 1 -relcp_tol 1e-4 "
              "-relcp_division_length 2.3 -relcp_division_noise 0.1 -relcp_adapt -ts_dt 0.01",
    "sheared_noise": f"-relcp_generate random -relcp_generate_count 80 -relcp_generate_volume_fraction 0.35 {PERIODIC} "
                     "-relcp_generate_shape ellipsoid -relcp_kt 0.01 -relcp_seed 5 -relcp_mobility anisotropic "
                     "-relcp_shear_rate 1 -relcp_shrink_rate 0.05 -ts_dt 0.03",
}
STORED = ROOT / "tests" / "data"


def write_inputs(folder):
    tables.write_mixture(folder / "in.csv", 40, 7, 3, material=np.arange(40) % 2, charge=np.arange(40) / 3)
    (folder / "walls.csv").write_text("shape,z,amplitude_z,frequency\nplane,-1.9,0.3,1\n")
    (folder / "joints.csv").write_text("type,i,j,stiffness,x,x2\nspring,0,3,2,1,2\nweld,6,9,,,\nspring,12,,5,3,4\n")


def outputs(name):
    return (f"-relcp_overwrite -relcp_final {name}.csv -relcp_stats {name}_steps.csv -relcp_trajectory {name}.h5 "
            f"-relcp_wall_forces {name}_walls.csv")


class Restarts(Case):
    def setUp(self):
        super().setUp()
        write_inputs(self.folder)

    def read(self, name):
        return ((self.folder / f"{name}.csv").read_text(), records.step_rows(self.folder / f"{name}_steps.csv"),
                (self.folder / f"{name}_walls.csv").read_text(), records.frames(self.folder / f"{name}.h5"))

    def assert_same_bits(self, name, again="", **layout):
        scene = f"{SCENES[name]} -relcp_trajectory_interval 3 -relcp_trajectory_contacts"
        self.succeed(f"{scene} {outputs('whole')} -ts_max_steps 30", **layout)
        self.succeed(f"{scene} {outputs('parts')} -ts_max_steps 18 -relcp_checkpoint state.h5", **layout)
        self.succeed(f"{again} -relcp_restart state.h5 {outputs('parts')} -ts_max_steps 30", **layout)
        for what, whole, parts in zip(("bodies", "steps", "walls", "frames"), self.read("whole"), self.read("parts")):
            self.assertTrue(whole == parts, f"{name}: the {what} differ")

    def test_friction_and_moving_walls(self):
        self.assert_same_bits("friction_and_walls", ranks=2, threads=2)

    def test_joints(self):
        self.assert_same_bits("joints", ranks=3)

    def test_random_impacts(self):
        self.assert_same_bits("impacts")

    def test_inflow_and_outflow(self):
        self.assert_same_bits("inflow", ranks=2)

    def test_multisphere(self):
        self.assert_same_bits("multisphere", threads=2)

    def test_colony_with_its_first_command_line(self):
        self.assert_same_bits("colony", again=SCENES["colony"], ranks=2)

    def test_noise_division_and_friction_together(self):
        self.write("cell.csv", "radius,length,qw,qx\n0.25,1,1,1\n")
        run = ("-relcp_bodies cell.csv -relcp_planar -relcp_growth_rate 1 -relcp_division_length 2 -relcp_kt 1e-3 "
               "-relcp_friction 0.2 -relcp_tol 1e-4 -ts_dt 0.02")
        whole, steps = self.simulate(f"{run} -ts_max_steps 200", ranks=2)
        self.simulate(f"{run} -ts_max_steps 100 -relcp_checkpoint state.h5", ranks=2)
        parts, _ = self.simulate("-relcp_restart state.h5 -ts_max_steps 200", ranks=2)
        self.assertTrue(len(whole["id"]) == 32 and steps["contacts"][-1] > 0)
        np.testing.assert_equal(parts, whole)

    def test_noise_in_a_deforming_box(self):
        self.assert_same_bits("sheared_noise", ranks=4)

    def test_other_rank_counts(self):
        """The state arrives whole, and the next step differs by no more than its solves may."""
        for name, before, after in [("friction_and_walls", 2, 1), ("joints", 1, 4), ("sheared_noise", 3, 2)]:
            saved, _ = self.simulate(f"{SCENES[name]} -ts_max_steps 18 -relcp_checkpoint state.h5", ranks=before)
            text = (self.folder / "final.csv").read_text()
            self.simulate("-relcp_restart state.h5", ranks=after)
            self.assertEqual((self.folder / "final.csv").read_text(), text)
            own, _ = self.simulate("-relcp_restart state.h5 -ts_max_steps 19", ranks=before)
            other, steps = self.simulate("-relcp_restart state.h5 -ts_max_steps 19", ranks=after)
            self.assertEqual(list(steps["step"]), list(range(1, 20)))
            self.assertLess(abs(other["centre"] - own["centre"]).max(), 1e-3)
            self.assertGreater(abs(saved["centre"] - own["centre"]).max(), 1e-2)

    def test_the_command_line_wins_and_file_names_are_not_restored(self):
        self.write("one.csv", "radius,mass\n0.5,1\n")
        self.succeed("-relcp_bodies one.csv -relcp_gravity 1,0,0 -ts_dt 0.25 -ts_max_steps 4 -relcp_stats old.csv "
                     "-relcp_checkpoint state.h5")
        old = (self.folder / "old.csv").read_text()
        final, steps = self.simulate("-relcp_restart state.h5 -relcp_drag 2 -ts_max_time 2", ranks=2)
        self.assertEqual((list(steps["step"]), list(final["x"])), ([5, 6, 7, 8], [1.5]))
        self.assertEqual((self.folder / "old.csv").read_text(), old)
        self.write("other.csv", "precious")
        for option in ("-relcp_stats other.csv", "-relcp_final other.csv"):
            self.refuse(f"-relcp_restart state.h5 {option}", "is not that of the checkpoint's run")

    def test_the_frames_of_a_like_run_are_not_cut(self):
        self.succeed(f"{HEAP} -ts_max_steps 2 -relcp_trajectory own.h5 -relcp_checkpoint state.h5")
        self.succeed(f"{HEAP} -ts_max_steps 4 -relcp_trajectory other.h5 -relcp_gravity 0,0,-1")
        self.refuse("-relcp_restart state.h5 -relcp_trajectory other.h5", "is not that of the checkpoint's run")

    def test_text_frames_go_on(self):
        run = "-relcp_overwrite -relcp_trajectory_interval 2 -relcp_trajectory"
        self.succeed(f"{HEAP} {run} whole.xyz -ts_max_steps 8")
        self.succeed(f"{HEAP} {run} parts.xyz -ts_max_steps 4 -relcp_checkpoint state.h5")
        for _ in range(2):
            self.succeed("-relcp_restart state.h5 -relcp_trajectory parts.xyz -ts_max_steps 8")
            self.assertTrue((self.folder / "whole.xyz").read_text() == (self.folder / "parts.xyz").read_text())

    def test_damaged_and_newer_files_are_refused(self):
        self.succeed(f"{HEAP} -ts_max_steps 2 -relcp_checkpoint state.h5 -relcp_trajectory run.h5")
        whole = (self.folder / "state.h5").read_bytes()
        with h5py.File(self.folder / "state.h5") as file:
            places = {name: table.id.get_chunk_info(0).byte_offset for name, table in file["Checkpoint"].items()
                      if name in ("Settings", "Field7", "Walls", "LayoutPairs")}
        for ranks, (name, place) in enumerate(places.items(), 1):
            self.write("bad.h5", whole[:place] + bytes([whole[place] ^ 4]) + whole[place + 1:])
            self.refuse("-relcp_restart bad.h5", f"bad.h5 is damaged, in {name}", ranks=ranks)
        for content in (whole[:len(whole) // 2], b"", b"x,radius\n"):
            self.write("bad.h5", content)
            self.refuse("-relcp_restart bad.h5", "bad.h5 is damaged", ranks=2)
        with h5py.File(self.folder / "state.h5", "r+") as file:
            file["Checkpoint"].attrs.modify("FormatVersion", 2)
        self.refuse("-relcp_restart state.h5", "state.h5 has the format version 2")
        self.refuse("-relcp_restart none.h5", "none.h5 cannot be read")
        self.refuse("-relcp_restart run.h5", "run.h5 is a trajectory")
        self.refuse("-relcp_bodies state.h5 -ts_max_steps 1", "give it to -relcp_restart")

    def test_stored_files_of_format_1(self):
        """tests/data/README.md has the scene: a sphere that pushes another, and a welded pair."""
        for ranks in (1, 2):
            for name in ("checkpoint_1.h5", "trajectory_1.vtkhdf"):
                shutil.copy(STORED / name, self.folder)
            final, steps = self.simulate("-relcp_restart checkpoint_1.h5 -relcp_trajectory trajectory_1.vtkhdf "
                                         "-ts_max_steps 8", ranks=ranks)
            self.assertEqual((list(steps["step"]), list(final["charge"])), ([5, 6, 7, 8], [1, 2, 3, 4]))
            np.testing.assert_allclose(final["x"], [2, 3, 4, 6], atol=1e-4)
            self.assertEqual([frame[0] for frame in records.frames(self.folder / "trajectory_1.vtkhdf")], [0, 4, 8])
        for name in ("trajectory_1.vtkhdf", "trajectory_1_of_0.1.0.vtkhdf"):
            shutil.copy(STORED / name, self.folder)
            final, _ = self.simulate(f"-relcp_bodies {name} -ts_max_steps 0")
            np.testing.assert_allclose(final["x"], [1, 2, 2, 4], atol=1e-4)
            self.assertEqual(list(final["charge"]), [1, 2, 3, 4])
