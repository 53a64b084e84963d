"""Body files: what is read, and what is refused."""
import numpy as np

from support import tables
from support.case import Case
from support.tables import CLEAN

NO_STEPS = "-ts_max_steps 0"


class Tables(Case):
    def test_defaults(self):
        self.write("in.csv", "radius,length,a,b,c,x,mass\n0.5,,,,,,\n1,4,,,,9,\n,,1,2,3,20,7\n")
        final, _ = self.simulate(f"-relcp_bodies in.csv -relcp_density 3 {NO_STEPS}", ranks=2)
        self.assertEqual(list(final["shape"]), ["sphere", "spherocylinder", "ellipsoid"])
        self.assertEqual((list(final["id"]), list(final["qw"])), ([0, 1, 2], [1, 1, 1]))
        np.testing.assert_allclose(final["mass"], [np.pi / 2, 10 * np.pi, 7], rtol=1e-15)

    def test_final_table_reads_back_unchanged(self):
        tables.write_mixture(self.folder / "in.csv", 9000, 300, 2, fx=0.1, charge=np.arange(9000) / 7)
        given = tables.read(self.folder / "in.csv")
        log = self.succeed("-relcp_bodies in.csv -ts_max_steps 2 -relcp_final first.csv", ranks=3)
        self.assertEqual(log.count("'charge'"), 1)
        final, _ = self.simulate(f"-relcp_bodies first.csv {NO_STEPS}", ranks=2)
        self.assertTrue((self.folder / "first.csv").read_text() == (self.folder / "final.csv").read_text())
        np.testing.assert_array_equal(final["charge"], given["charge"][np.argsort(given["id"])])

    def test_ids_keep_all_64_bits(self):
        ids = [2**63 - 1, -2**63, 2**53 + 1]
        self.write("in.csv", "id,x,radius\n" + "".join(f"{id},{k},0.5\n" for k, id in enumerate(ids)))
        final, _ = self.simulate("-relcp_bodies in.csv -ts_max_steps 1", ranks=4)
        self.assertEqual(list(final["id"]), sorted(ids))

    def test_tables_as_people_save_them(self):
        for text in tables.VARIANTS:
            self.write("in.csv", text)
            final, _ = self.simulate(f"-relcp_bodies in.csv {NO_STEPS}")
            self.assertEqual(tables.columns(final, "id", "x", "radius", "length", "charge").tolist(),
                             [[3, -4, 0.25, 3, -1], [7, 1.5, 0.5, 0, 2]], text)

    def test_bad_tables(self):
        cases = [
            ("shape,a,b,c\nellipsoid,1,1,0\n", "in.csv:2: c: 0 is not positive"),
            ("shape,radius,length\n\ncapsule,1,1.5\n", "in.csv:3: length: 1.5 is below the diameter"),
            ("radius,qw,qx,qy,qz\n1,0,0,0,0\n", "in.csv:2: qw,qx,qy,qz: 0,0,0,0"),
            ("id,radius\n5,1\n6,1\n5,1\n", "in.csv:4: id: 5 is already the id of line 2"),
            ("id,radius\n1.5,1\n", "in.csv:2: id: '1.5' is not a whole number"),
            ("radius,x\n1,nan\n", "in.csv:2: x: 'nan' is not finite"),
            ("x,radius\n#DIV/0!,1\n", "in.csv:2: x: '#DIV/0!' is not a number"),
            ("radius;x\n0.5;2,500\n", "line 2 has '0.5' and line 2 has '2,500'"),
            ("radius\tx\n1\t2,500\n", "in.csv:2: the comma in '2,500' may mark decimals or group thousands"),
            ("radius,x\n1," + "0" * 2**20, "in.csv:2: the line is longer than 1048576 characters"),
            ("radius" + "," * 1024 + "\n", "in.csv:1: there are more than 1024 columns"),
            ("radius,x\n1,2,5\n", "in.csv:2: cell 3 holds '5'"),
            ("radius,x,y\n1,2", "in.csv:2: the row has 2 cells, but the header has 3"),
            ("shape,radius\ncube,1\n", "in.csv:2: shape: 'cube'"),
            ("shape,radius\nellipsoid,1\n", "in.csv:2: a: it is missing"),
            ("radius,mass\n1,-2\n", "in.csv:2: mass: -2 is not positive"),
            ("radius,fixed\n1,2\n", "in.csv:2: fixed: 2 is neither 0 nor 1"),
            ("radius,charge\n1,2\n1,red\n", "in.csv:3: charge: 'red' is not a number"),
            ("radius,x,X\n1,2,3\n", "in.csv:1: X: the column appears twice"),
            ("0,sphere,1\n", "in.csv:1: '0,sphere,1' is not a header"),
            ("", "in.csv:1: the file has no header line"),
            (CLEAN.encode("utf-16"), "save it as UTF-8"),
            ("x,radius\n" + "1,1\n" * 9000 + "1,-1\n", "in.csv:9002: radius: -1 is not positive"),
        ]
        for k, (text, message) in enumerate(cases):
            self.write("in.csv", text)
            self.refuse("-relcp_bodies in.csv -ts_max_steps 1 -relcp_final out.csv", message, ranks=1 + k % 4)
            self.assertFalse((self.folder / "out.csv").exists())

    def test_a_table_may_be_named_like_a_lammps_file(self):
        self.write("in.data", "# two bodies\n" + CLEAN)
        self.assertEqual(list(self.simulate(f"-relcp_bodies in.data {NO_STEPS}")[0]["id"]), [3, 7])

    def test_missing_file(self):
        self.refuse("-relcp_bodies none.csv -ts_max_steps 1", "none.csv: cannot be read", ranks=3)


class Alens(Case):
    def test_rods_are_read_by_their_cap_centres(self):
        self.write("in.dat", "2\n0.5\nC 12 0.5 1 1 4 1 1 0 3\n\nS\t5\t0.25\t7 0 0 10 4 0\n")
        final, _ = self.simulate("-relcp_bodies in.dat -relcp_gravity 1,0,0 -ts_dt 1 -ts_max_steps 1", ranks=2)
        self.assertEqual(tables.columns(final, "id", "radius", "length", "fixed", "group").tolist(),
                         [[5, 0.25, 5.5, 1, -1], [12, 0.5, 5, 0, 3]])
        np.testing.assert_allclose(final["rotation"][:, :, 2], [[0.6, 0.8, 0], [0, 0, -1]], atol=1e-15)
        np.testing.assert_allclose(final["centre"], [[8.5, 2, 0], [1 + np.pi * 7 / 6 / 5, 1, 2]], atol=1e-15)

    def test_bad_files(self):
        rod = "C 1 0.5 0 0 0 0 0 1\n"
        for text, message in [("1\n0\nC 1 0.5 0 0 0 0 0\n", "in.dat:3: the line is not"),
                              ("1\n0\nC 1 -1 0 0 0 0 0 1\n", "in.dat:3: radius: -1 is not positive"),
                              ("1\n0\n" + rod + "L 1 1\n", "in.dat:4: j: it joins body 1 to itself"),
                              ("1\n0\n" + rod + "L 1\n", "in.dat:4: the line is not 'L i j'"),
                              ("1\n0\n" + rod + "L 1 5\n", "in.dat:4: j: no body has the id 5"),
                              ("1\n0\n" + rod + rod, "in.dat:4: id: 1 is already"),
                              (rod + rod + rod, "in.dat:1: this is a body")]:
            self.write("in.dat", text)
            self.refuse("-relcp_bodies in.dat -ts_max_steps 1", message, ranks=2)
