"""Output files, and runs that have to stop."""
import os

import h5py
import numpy as np

from support import tables
from support.case import Case

RUN = "-relcp_bodies in.csv -ts_dt 0.1 -ts_max_steps 5"
PUSHED_PAIR = "id,x,radius,fx,stress\n4,0,0.5,2,8\n9,1,0.5,0,3\n"


def frame(file, index, name):
    grid = file["VTKHDF"]
    first, count = grid["Steps/PointOffsets"][index], grid["NumberOfPoints"][index]
    order = np.argsort(grid["PointData/id"][first:first + count])
    return grid[name][first:first + count][order]


class Output(Case):
    def setUp(self):
        super().setUp()
        self.write("in.csv", PUSHED_PAIR)

    def test_trajectory(self):
        for ranks in (1, 4):
            self.simulate(f"{RUN} -relcp_trajectory run.vtkhdf -relcp_trajectory_interval 2 -relcp_trajectory_contacts",
                          ranks=ranks)
            with h5py.File(self.folder / "run.vtkhdf") as file:
                grid, contacts = file["VTKHDF"], file["ReLCP/Contacts"]
                self.assertEqual((grid.attrs["Type"], grid["Steps"].attrs["NSteps"]), (b"UnstructuredGrid", 4))
                self.assertEqual(file["ReLCP"].attrs["FormatVersion"], 1)
                self.assertIn(b"-relcp_trajectory_interval 2", file["ReLCP"].attrs["Options"])
                self.assertEqual((list(grid["Offsets"]), list(grid["Connectivity"])), ([0, 1, 2] * 4, [0, 1] * 4))
                np.testing.assert_allclose(grid["Steps/Values"], [0, 0.2, 0.4, 0.5])
                np.testing.assert_allclose(frame(file, 2, "Points"), [[0.4, 0, 0], [1.4, 0, 0]])
                np.testing.assert_allclose(frame(file, 3, "PointData/velocity")[:, 0], [1, 1])
                np.testing.assert_allclose(frame(file, 3, "PointData/contact_force")[:, 0], [-1, 1])
                np.testing.assert_allclose(frame(file, 3, "PointData/stress")[:, 0], -0.5 / (np.pi / 6))
                np.testing.assert_array_equal(frame(file, 3, "PointData/user0_stress"), [8, 3])
                self.assertEqual((list(contacts["Counts"]), sorted(contacts["id"][0])), ([0, 1, 1, 1], [4, 9]))
                np.testing.assert_allclose(contacts["force"], 1)

    def test_no_bodies(self):
        self.write("in.csv", "x,radius\n")
        self.succeed(f"{RUN} -relcp_trajectory run.h5 -relcp_final out.csv", ranks=4)
        self.assertEqual(len(tables.read(self.folder / "out.csv")["id"]), 0)
        with h5py.File(self.folder / "run.h5") as file:
            self.assertEqual(list(file["VTKHDF/NumberOfPoints"]), [0] * 6)

    def test_outputs_are_checked_before_the_first_step(self):
        self.write("old.csv", "precious")
        self.write("old.h5", "precious")
        cases = [("-relcp_final old.csv", "-relcp_final: cannot write old.csv: the file exists; add -relcp_overwrite"),
                 ("-relcp_trajectory old.h5", "-relcp_overwrite"),
                 ("-relcp_final none/out.csv", "cannot write none/out.csv: No such file"),
                 ("-relcp_trajectory none/run.h5", "cannot write none/run.h5"),
                 ("-relcp_checkpoint none/state.h5", "cannot write none/state.h5: No such file"),
                 ("-relcp_trajectory run.h5 -relcp_checkpoint ./run.h5", "another output goes to the same file"),
                 ("-relcp_trajectory run.gif", "must be .vtkhdf or .h5, or .xyz or .dump"),
                 ("-relcp_final ./steps.csv", "another output goes to the same file"),
                 ("-relcp_final . -relcp_overwrite", "this is a folder")]
        for k, (options, message) in enumerate(cases):
            self.refuse(f"{RUN} -relcp_stats steps.csv {options}", message, ranks=1 + k % 3)
            self.assertEqual(sorted(os.listdir(self.folder)), ["in.csv", "old.csv", "old.h5"])
        self.assertEqual((self.folder / "old.csv").read_text(), "precious")

    def test_final_table_may_replace_the_input(self):
        self.succeed(f"{RUN} -relcp_final in.csv -relcp_overwrite", ranks=2)
        np.testing.assert_allclose(tables.read(self.folder / "in.csv")["x"], [0.5, 1.5])

    def test_full_disk(self):
        if not os.path.exists("/dev/full"):
            self.skipTest("there is no /dev/full")
        for option in ("-relcp_final", "-relcp_stats"):
            self.refuse(f"{RUN} {option} /dev/full", "No space left", ranks=2)

    def test_failed_run_names_the_bodies_and_leaves_its_files_whole(self):
        self.write("in.csv", "id,x,y,a,b,c,fy\n4,0,0,3,1,1,5\n9,0.7,3,3,1,1,-5\n")
        self.refuse("-relcp_bodies in.csv -ts_dt 0.3 -ts_max_steps 50 -relcp_max_it 1 -relcp_max_retries 1 "
                    "-relcp_tol 1e-9 -relcp_final out.csv -relcp_stats steps.csv -relcp_trajectory run.h5",
                    "DIVERGED_MAX_IT", "bodies 4 and 9", ranks=3)
        self.assertGreater(len(tables.read(self.folder / "steps.csv")["step"]), 0)
        with h5py.File(self.folder / "run.h5") as file:
            np.testing.assert_array_equal(frame(file, -1, "Points")[:, 0], tables.read(self.folder / "out.csv")["x"])

    def test_too_many_bodies_for_the_box(self):
        tables.write_mixture(self.folder / "in.csv", 60, 3, 3)
        self.refuse(f"{RUN} -relcp_box -1,4,-1,4,-1,3 -relcp_boundary wall,wall,wall", "DIVERGED_JAMMED", ranks=2)
