"""A file's content decides its format. Gzip is read, and other binary formats are named."""
import bz2
import gzip
import io
import lzma
import shutil
import zipfile

import h5py
import numpy as np
import scipy.io

from support import tables
from support.case import Case
from support.launch import ROOT, launch

NO_STEPS = "-ts_max_steps 0"

# Each has spheres of radius 0.5 at x = 2 and x = 5, or rods there.
DATA = "two\n\n2 atoms\n1 atom types\n\n0 9 xlo xhi\n\nAtoms # sphere\n\n1 1 1 1 2 0 0\n2 1 1 1 5 0 0\n"
DUMP = "ITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n2\nITEM: ATOMS x y z radius\n2 0 0 0.5\n5 0 0 0.5\n"
XYZ = "2\nProperties=species:S:1:pos:R:3:radius:R:1\nC 2 0 0 0.5\nC 5 0 0 0.5\n"
ALENS = "2\n# shape id radius x y z a b c\nC 0 0.5 2 0 -1 2 0 1\nS 1 0.5 5 0 -1 5 0 1\n"
TABLE = "x y radius\n2 0 0.5\n5 0 0.5\n"


class Files(Case):
    def opens(self, name, content, options="", **layout):
        self.write(name, content)
        final, _ = self.simulate(f"-relcp_bodies {name} {NO_STEPS} {options}", **layout)
        self.assertEqual(tables.columns(final, "x", "radius").tolist(), [[2, 0.5], [5, 0.5]], name)

    def refuses(self, name, content, *messages, options="", **layout):
        self.write(name, content)
        self.refuse(f"-relcp_bodies {name} {NO_STEPS} {options}", f"{name}:", *messages, **layout)


class Content(Files):
    def test_each_format_opens_under_the_name_of_another(self):
        for name, text in [("a.dat", DATA), ("a.xyz", DATA), ("a.csv", DUMP), ("a.data", XYZ), ("a.xyz", ALENS),
                           ("a.dat", TABLE), ("a.dump", TABLE), ("a.h5", TABLE)]:
            self.opens(name, text)
        self.opens("a.txt", "2\n2 atoms\nC 2 0 0\nC 5 0 0\n", "-relcp_bodies_radius 0.5")
        self.opens("a.xyz", "# plain\n0\n\n2\n\n1 2 0 0\n1 5 0 0\n", "-relcp_bodies_radius 0.5")
        self.succeed(f"-relcp_bodies a.dat {NO_STEPS} -relcp_trajectory run.vtkhdf")
        self.opens("a.csv", (self.folder / "run.vtkhdf").read_bytes(), ranks=2)

    def test_a_tables_title_may_look_like_another_format(self):
        self.opens("a.txt", "2\nid x y radius\n0 2 0 0.5\n1 5 0 0.5\n")
        self.opens("a.data", "LAMMPS data file, converted\n2 atoms\n0 9 xlo xhi\n" + TABLE)

    def test_a_broken_file_gets_the_message_of_its_format(self):
        for name, text, message in [("a.txt", DATA.replace("2 atoms\n", ""), "the header declares 0"),
                                    ("a.dat", DATA[:DATA.index("Atoms")], "Atoms: the section has 0 lines"),
                                    ("a.txt", "a title\n" + DUMP, "is not an ITEM"),
                                    ("a.txt", XYZ[2:], "the number of bodies"),
                                    ("a.xyz", "two atoms\n\nC 2 0 0\n", "the number of its bodies alone"),
                                    ("a.txt", ALENS[ALENS.index("C"):], "the first two lines are the header"),
                                    ("a.dat", "2 0 0 0.5\n5 0 0 0.5\n", "header")]:
            self.refuses(name, text, message)

    def test_a_pipe_is_read_once(self):
        self.write("long.gz", gzip.compress((DATA + "\n" * 100000).encode()))
        result = launch("bin/relcp", *f"-relcp_bodies /dev/stdin {NO_STEPS} -relcp_final out.csv".split(),
                        cwd=self.folder, wrapper=["sh", "-c", 'cat long.gz | "$@"', "sh"])
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertEqual(list(tables.read(self.folder / "out.csv")["x"]), [2, 5])


class Gzip(Files):
    # The first frames are longer than what is read at once.
    frames = (DUMP.replace("\n5 ", "\n7 ") * 2000 + DUMP).replace("\n", "\r\n").encode()

    def test_bodies_joints_and_walls(self):
        self.opens("a.data.gz", gzip.compress(DATA.encode()), ranks=2)
        self.opens("a", gzip.compress(self.frames[:1000]) + gzip.compress(self.frames[1000:]))
        self.write("joints", gzip.compress(b"type,i,j\nweld,1,2\n"))
        self.write("walls", gzip.compress(b"shape,x,ax\nplane,1.5,1\n"))
        final, _ = self.simulate("-relcp_bodies a.data.gz -relcp_joints joints -relcp_walls walls -ts_dt 1 "
                                 "-relcp_gravity -1,0,0 -ts_max_steps 1")
        np.testing.assert_allclose(final["x"], [2, 5], atol=1e-3)

    def test_damage_is_an_error_wherever_it_lies(self):
        whole = gzip.compress(self.frames)
        self.refuses("a.gz", gzip.compress(TABLE.encode())[:-4], "truncated", ranks=2)
        self.refuses("a.gz", whole[:-40], "truncated")
        self.refuses("a.gz", whole[:-8] + bytes(4) + whole[-4:], "corrupt", options="-relcp_bodies_frame 0")
        self.write("a.csv", TABLE)
        self.write("walls", gzip.compress(b"shape,z\n" + b"plane,-1\n" * 10000)[:-4])
        self.refuse(f"-relcp_bodies a.csv -relcp_walls walls {NO_STEPS}", "walls: the gzip file is truncated")


def written(write):
    file = io.BytesIO()
    write(file)
    return file.getvalue()


def workbook(file):
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("xl/workbook.xml", "")


def h5md(file):
    with h5py.File(file, "w") as root:
        root.create_group("h5md")


class Binary(Files):
    def test_formats_are_named(self):
        """Where Python cannot write a format, the bytes are the signature in its specification."""
        data = ROOT / "tests" / "data"
        with scipy.io.netcdf_file(self.folder / "a.nc", "w") as file:
            file.createDimension("atom", 2)
        shutil.copy(data / "checkpoint_1.h5", self.folder / "a")
        self.refuse(f"-relcp_bodies a {NO_STEPS}", "a checkpoint", "-relcp_restart", ranks=2)
        self.write("a.csv", TABLE)
        self.refuse(f"-relcp_bodies a.csv -relcp_joints a.nc {NO_STEPS}", "a.nc: this is a NetCDF file")
        for content, message in [
                (written(workbook), "Excel workbook (.xlsx), which cannot be read here; save the sheet as CSV"),
                (written(lambda file: np.save(file, [1])), "NumPy array"),
                (written(lambda file: np.savez(file, [1])), "NumPy arrays (.npz)"),
                (written(lambda file: scipy.io.savemat(file, {"x": 1})), "MATLAB"),
                (written(h5md), "an HDF5 file in the H5MD format"),
                (gzip.compress((data / "trajectory_1.vtkhdf").read_bytes()), "HDF5 file compressed with gzip"),
                (bz2.compress(TABLE.encode()), "bzip2"), (lzma.compress(TABLE.encode()), "with xz"),
                (TABLE.encode("utf-16"), "is UTF-16 text"),
                ((data / "lammps" / "binary.bin").read_bytes(), "binary dump of LAMMPS"),
                (b"\x54\0\0\0CORD", "DCD"),
                ((data / "lammps" / "binary.restart").read_bytes(), "LAMMPS restart"),
                (bytes.fromhex("d0cf11e0a1b11ae1"), "(.xls)"), (bytes.fromhex("28b52ffd"), "zstd"),
                (bytes.fromhex("df65" * 4), "GSD"), (b"PAR1\x15\x04", "Parquet"), (b"- of UlmASE-Trajectory", "ASE"),
                (b'<?xml version="1.0"?>\n<VTKFile type="PolyData">', "VTK")]:
            self.refuses("a.csv", content, message)
