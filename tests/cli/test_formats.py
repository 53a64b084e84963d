"""The files of other programs, and our own frames as input."""
import shutil

import numpy as np

from support import tables
from support.case import Case
from support.launch import ROOT, launch

NO_STEPS = "-ts_max_steps 0"
MAPPING = ",".join([*(f"c_q[{k + 1}]=quat{c}" for k, c in enumerate("wijk")),
                    *(f"c_d[{k + 1}]=shape{c}" for k, c in enumerate("xyz"))])
XYZ = """2
Lattice="10 0 0 0 8 0 0 0 6" pbc="T T F" Properties=species:S:1:pos:R:3:orientation:R:4:aspherical_shape:R:3:charge:R:1
A 1 2 3 0.6 0 0 0.8 0.5 1 1.5 7
B 11 5 3 0 0 0 1 0.25 0 2 8
"""


class Lammps(Case):
    def setUp(self):
        super().setUp()
        shutil.copytree(ROOT / "tests" / "data" / "lammps", self.folder, dirs_exist_ok=True)

    def test_spheres(self):
        for ranks, source in [(3, "spheres.data -relcp_boundary periodic,periodic,none"), (1, "spheres.dump")]:
            final, _ = self.simulate(f"-relcp_bodies {source} {NO_STEPS}", ranks=ranks)
            np.testing.assert_allclose(tables.columns(final, "id", "material", "radius", "x", "y", "z", "vx", "wz"),
                                       [[1, 1, 0.5, 1, 2, 3, 0, 3], [2, 2, 0.25, -0.5, 5, 1, 1, 0]])
            np.testing.assert_allclose(final["mass"], [2 * np.pi / 6, 4 * np.pi / 48])

    def test_frames_and_scaled_positions(self):
        self.refuse(f"-relcp_bodies scaled.lammpstrj {NO_STEPS}", "give -relcp_bodies_radius")
        final, _ = self.simulate(f"-relcp_bodies scaled.lammpstrj -relcp_bodies_radius 0.1 -relcp_bodies_frame 0 "
                                 f"{NO_STEPS}", ranks=2)
        np.testing.assert_allclose(final["centre"], [[1, 2, 3], [8.5, 5, 1]], atol=1e-5)
        self.refuse(f"-relcp_bodies spheres.dump -relcp_bodies_frame 9 {NO_STEPS}", "is 9, but the file has 2 frames")

    def test_box_given_by_its_edges(self):
        """OVITO writes every box so."""
        dump = ("ITEM: NUMBER OF ATOMS\n1\nITEM: BOX BOUNDS abc origin pp pp ff\n10 0 0 -1\n2 8 0 0\n0 0 6 0\n"
                "ITEM: ATOMS x y z radius\n5 9 1 0.5\n")
        self.write("in.dump", dump)
        np.testing.assert_allclose(self.simulate(f"-relcp_bodies in.dump {NO_STEPS}")[0]["centre"], [[3, 1, 1]])
        self.write("in.dump", dump.replace("0 0 6", "0 3 6"))
        self.refuse(f"-relcp_bodies in.dump {NO_STEPS}", "in.dump:6: BOX BOUNDS: value 2 is 3")

    def test_ellipsoids(self):
        """The first one's body y axis points along z, and its moment about that is m (a^2 + c^2) / 5."""
        for ranks, source in [(4, "ellipsoids.data"), (2, f"ellipsoids.dump -relcp_bodies_columns {MAPPING}")]:
            final, _ = self.simulate(f"-relcp_bodies {source} {NO_STEPS}", ranks=ranks)
            np.testing.assert_allclose(tables.columns(final, "a", "b", "c", "mass"), [[0.5, 1, 1.5, 2 * np.pi]] * 2)
            np.testing.assert_allclose(final["rotation"][:, :, 1], [[0, 0, 1], [0, 1, 0]], atol=1e-12)
            np.testing.assert_allclose(final["wz"], [5 / (2 * np.pi * 2.5 / 5), 0])
        self.refuse(f"-relcp_bodies ellipsoids.dump {NO_STEPS}", "ellipsoids.dump:9: c_q[1]", "-relcp_bodies_columns")

    def test_bad_data_files(self):
        whole = (self.folder / "ellipsoids.data").read_text()
        for text, message in [(whole.replace(" # ellipsoid", ""), "give -relcp_bodies_style"),
                              (whole.replace("# ellipsoid", "# full"), "the style is 'full'"),
                              (whole.replace("2 atoms", "3 atoms"), "has 2 lines, but the header declares 3"),
                              (whole.replace("2 atoms", "99999999999 atoms"), "is not from 0 to 2000000000"),
                              (whole[:whole.index("Ellipsoids")], "Ellipsoids: the section has 0 lines")]:
            self.write("bad.data", text)
            self.refuse(f"-relcp_bodies bad.data {NO_STEPS}", "bad.data:", message, ranks=2)


class Xyz(Case):
    def test_conventions(self):
        """The quaternion has w last, a capsule's length leaves out its caps, and the box comes from the file."""
        for text in (XYZ, "\ufeff" + XYZ.replace("\n", "\r\n") + "\r\n", XYZ.replace(" 0.5 ", "\t5D-1   ")):
            self.write("in.xyz", text)
            final, _ = self.simulate(f"-relcp_bodies in.xyz {NO_STEPS}")
            self.assertEqual(list(final["shape"]), ["ellipsoid", "spherocylinder"])
            np.testing.assert_allclose(tables.columns(final, "x", "qw", "qx", "c", "length", "material", "charge"),
                                       [[1, 0.8, 0.6, 1.5, 0, 0, 7], [1, 1, 0, 0, 2.5, 1, 8]])

    def test_options_win_over_the_files_box(self):
        self.write("in.xyz", XYZ)
        for options in ("-relcp_boundary none,none,none", "-relcp_box 0,20,0,8,0,6 -relcp_boundary periodic,none,none"):
            self.assertEqual(self.simulate(f"-relcp_bodies in.xyz {NO_STEPS} {options}", ranks=2)[0]["x"][1], 11)

    def test_bad_files(self):
        for text, message in [(XYZ.replace("2\n", "3\n", 1), "the file ends"),
                              (XYZ.replace("2\n", "1999999999\n", 1), "the file ends"),
                              (XYZ.replace("10 0 0", "10 0 1"), "in.xyz:2: Lattice"),
                              (XYZ.replace("charge:R:1", "charge:R:2000"), "more than 1024 columns"),
                              (XYZ.replace(" 7\n", "\n"), "in.xyz:3: the row has 11 columns, but the frame has 12")]:
            self.write("in.xyz", text)
            self.refuse(f"-relcp_bodies in.xyz {NO_STEPS}", message, ranks=2)


class Limits(Case):
    def test_huge_counts_and_an_endless_line_are_refused_within_400_megabytes(self):
        many = "1999999999"
        self.write("in.xyz", XYZ.replace("2", many, 1))
        self.write("in.dump", f"ITEM: NUMBER OF ATOMS\n{many}\nITEM: ATOMS x y radius\n0 0 1\n")
        self.write("in.data", f"LAMMPS data file\n\n{many} atoms\n\nAtoms # sphere\n\n1 1 1 1 0 0 0\n")
        capped = ["sh", "-c", 'ulimit -d 400000; yes 1 | tr -d "\\n" | "$@"', "sh"]
        for path, message in [("in.xyz", "the file ends"), ("in.dump", "the file ends"),
                              ("in.data", f"declares {many}"), ("/dev/stdin", "the line is longer than")]:
            result = launch("bin/relcp", "-relcp_bodies", path, *NO_STEPS.split(), cwd=self.folder, wrapper=capped)
            self.assertEqual(result.returncode, 1, result.stderr)
            self.assertRegex(result.stderr, f"relcp: error: {path}:.*{message}")


class OwnFrames(Case):
    def test_any_frame_of_any_format_gives_the_table_of_its_step(self):
        tables.write_mixture(self.folder / "in.csv", 30, 14, 1, fx=0.5, material=3, charge=np.arange(30) / 7)
        run = ("-relcp_bodies in.csv -relcp_box 0,14,0,14,0,14 -relcp_boundary periodic,periodic,none "
               "-relcp_shear_rate 2")
        expected, _ = self.simulate(f"{run} -ts_max_steps 2", ranks=2)
        for ranks, name in enumerate(["run.vtkhdf", "run.xyz", "run.dump"], 1):
            self.succeed(f"{run} -ts_max_steps 3 -relcp_trajectory {name}", ranks=2)
            log = self.succeed(f"-relcp_bodies {name} -relcp_bodies_frame -2 -relcp_final out.csv -relcp_overwrite "
                               f"{NO_STEPS}", ranks=ranks)
            self.assertIn("with the boundary periodic,periodic,none", log)
            found = tables.read_bodies(self.folder / "out.csv")
            self.assertEqual((list(found), list(found["shape"])), (list(expected), list(expected["shape"])))
            for column in set(expected) - {"shape"}:
                np.testing.assert_allclose(found[column], expected[column], rtol=1e-14, atol=1e-14, err_msg=column)
