"""The atom styles and sections of LAMMPS data files, and how the rods of aLENS files collide."""
import shutil

import numpy as np
from scipy.special import beta

from support import tables
from support.case import Case
from support.launch import ROOT

NO_STEPS = "-ts_max_steps 0"
HEADER = "a title\n\n1 atoms\n1 atom types\n{}\n0 9 xlo xhi\n0 9 ylo yhi\n\n"
FIRST = ("material", "radius", "x", "y", "z", "mass", "vx", "vy", "vz", "wz")


class DataFiles(Case):
    def setUp(self):
        super().setUp()
        shutil.copytree(ROOT / "tests" / "data" / "lammps", self.folder, dirs_exist_ok=True)

    def load(self, source, **layout):
        return self.simulate(f"-relcp_bodies {source} {NO_STEPS}", **layout)[0]

    def assert_first(self, final, spin):
        """As the scripts in tests/data/lammps set it."""
        np.testing.assert_allclose(tables.columns(final, *FIRST)[0], [2, 0.25, 2, 3, 4, 5, 1, 2, 3, spin])

    def test_styles_with_a_diameter(self):
        bonded = (self.folder / "hybrid_bond.data").read_text()
        self.write("listed.data", bonded.replace("# hybrid", "# hybrid bond sphere"))
        self.write("bpm.data", HEADER.format("") + "Atoms # bpm/sphere\n\n1 9 2 0.5 76.394372684 2 3 4\n\n"
                   "Velocities\n\n1 1 2 3 0 0 3\n")
        self.assert_first(self.load("hybrid.data -relcp_bodies_style sphere"), 3)
        self.assert_first(self.load("granular.data -relcp_bodies_atom_style granular"), 3)
        for source, ranks in [("hybrid_bond.data -relcp_bodies_atom_style hybrid,bond,sphere", 3),
                              ("listed.data", 1), ("bpm.data -relcp_bodies_style sphere", 1)]:
            final = self.load(source, ranks=ranks)
            self.assert_first(final, 3)
            self.assertEqual(set(final["molecule"]), {9})

    def test_spheres_beside_ellipsoids(self):
        """The ellipsoid's body y axis points along z, and its moment about that is m (a^2 + c^2) / 5."""
        final = self.load("hybrid_ellipsoid.data -relcp_bodies_atom_style 'hybrid sphere ellipsoid'", ranks=2)
        self.assert_first(final, 3)
        np.testing.assert_allclose(tables.columns(final, "a", "b", "c", "mass", "wz")[1], [0.5, 1, 1.5, 7, 2])

    def test_points_have_labels_masses_and_dipoles(self):
        text = (self.folder / "labels.data").read_text()
        self.write("later.data", text.replace("Masses\n\n1 7\n2 5\n", "") + "\nMasses\n\nlight 5\nheavy 7\n")
        for source in ("labels.data -relcp_bodies_style sphere", "later.data", "dipole.data"):
            final = self.load(f"{source} -relcp_bodies_radius 0.25")
            self.assert_first(final, 0)
            self.assertEqual((final["q"][0], final["mass"][1]), (-1, 7))
        np.testing.assert_allclose(final["rotation"][0, :, 2], [0, 1, 0], atol=1e-15)

    def test_image_flags(self):
        self.succeed("-relcp_bodies hybrid.data -relcp_bodies_style sphere -relcp_boundary periodic,periodic,periodic "
                     f"{NO_STEPS} -relcp_final out.dump")
        names, row = (line.split() for line in (self.folder / "out.dump").read_text().splitlines()[8:10])
        self.assertEqual([row[names.index(name) - 2] for name in ("ix", "iy", "iz")], ["1", "0", "-2"])

    def test_superellipsoids(self):
        """Both programs give the exponent along z first. LAMMPS gives diameters, and LIGGGHTS semi-axes."""
        volume = 8 * (1 * 2 * 3) * beta(1 / 3, 1 / 3 + 1) / 3 * beta(1 / 8, 2 / 8 + 1) / 8
        for text in (HEADER.format("1 ellipsoids") + "Atoms # ellipsoid\nid type flag density x y z\n1 1 1 2 4 4 0\n\n"
                     "Ellipsoids\nid, sizes and so on\n1 2 4 6 1 0 0 0 8 3\n",
                     HEADER.format("") + "Atoms # superquadric\n\n1 1 2 1 2 3 8 3 4 4 0\n"):
            self.write("in.data", text)
            final = self.load("in.data")
            self.assertEqual(final["shape"][0], "superellipsoid")
            np.testing.assert_allclose(tables.columns(final, "a", "b", "c", "shape_1", "shape_2", "x", "mass"),
                                       [[1, 2, 3, 3, 8, 4, 2 * volume]])

    def test_two_dimensions(self):
        """The box leans by 2, so a disc that leaves through its top comes back 2 further left."""
        final, _ = self.simulate("-relcp_bodies flat.data -relcp_planar -relcp_boundary periodic,periodic,none "
                                 "-relcp_dynamics inertial -relcp_gravity 0,6,0 -ts_dt 1 -ts_max_steps 1")
        np.testing.assert_allclose(tables.columns(final, "x", "y", "radius", "mass"), [[1, 1, 1, 5]])
        self.write("in.data", HEADER.format("") + "Atoms # sphere\n\n1 1 1 1 4 4 0\n")
        self.assertIn("the box 0,9,0,9,-0.5,0.5",
                      self.succeed(f"-relcp_bodies in.data -relcp_boundary wall,wall,none {NO_STEPS}"))

    def test_no_option_reads_the_wrong_columns(self):
        self.write("peri.data", HEADER.format("") + "Atoms # peri\n\n1 1 1 1 4 4 0\n")
        for source, message in [("hybrid.data", "the style is 'hybrid', and the file does not list"),
                                ("hybrid_bond.data -relcp_bodies_style sphere", "the style is 'hybrid', and the line"),
                                ("labels.data -relcp_bodies_style sphere", "'full', whose atoms are points"),
                                ("labels.data -relcp_bodies_atom_style sphere", "the style is 'full', but"),
                                ("peri.data -relcp_bodies_style sphere", "the style is 'peri'"),
                                ("granular.data -relcp_bodies_atom_style superquadric", "leaves out the shapes")]:
            self.refuse(f"-relcp_bodies {source} {NO_STEPS}", message)


class Rods(Case):
    def run_file(self, lines, options, **layout):
        self.write("in.dat", "#\n#\n" + lines)
        log = self.succeed(f"-relcp_bodies in.dat {options} -relcp_overwrite -relcp_final out.csv", **layout)
        return tables.read_bodies(self.folder / "out.csv"), log

    def test_short_rods_are_capsules_or_spheres(self):
        rods = "C 0 0.5 0 0 -0.4 0 0 0.4\nC 1 0.5 1.2 0 -0.4 1.2 0 0.4\nC 2 0.5 9 0 0 9 0 1\n"
        for option, shape, distance, note in [("", "spherocylinder", 1.2, "(2 of 3) stay capsules"),
                                              ("-relcp_alens_spheres", "sphere", 1.8, "(2 of 3) become spheres")]:
            final, log = self.run_file(rods, f"{option} -ts_max_steps 1")
            self.assertEqual(list(final["shape"]), [shape, shape, "spherocylinder"])
            self.assertAlmostEqual(final["x"][1] - final["x"][0], distance, delta=1e-2)
            self.assertIn(note, log)

    def test_linked_beads_sink_or_collide(self):
        """A weight of 20 presses on the spring of stiffness 100, which rests at 1.01."""
        beads = "S 0 0.5 0 0 0 0 0 0\nC 1 0.5 1.01 0 0 1.01 0 0\nL 0 1\n"
        for option, x, note in [("", 0.81, "linked rods do not collide"),
                                ("-relcp_link_collide", 1, "linked rods collide")]:
            final, log = self.run_file(beads, f"{option} -relcp_gravity {-120 / np.pi},0,0 -ts_dt 0.02 "
                                              "-ts_max_steps 30 -relcp_tol 1e-6", ranks=2)
            self.assertAlmostEqual(final["x"][1], x, delta=1e-5)
            self.assertIn(note, log)

    def test_links_start_at_the_caps_of_a_rod_that_is_a_sphere(self):
        """It hangs by its minus cap, so it turns to point down, 0.2 below a spring of 0.25 + 0.25 + 0.5 + 1 / 100."""
        final, _ = self.run_file("E 0 1\nS 0 0.25 0 0 0.2 0 0 0\nC 1 0.25 0 0 -1 0.4 0 -1\n",
                                 f"-relcp_alens_spheres -relcp_link_gap 0.5 -ts_dt 0.2 -ts_max_steps 200 "
                                 f"-relcp_gravity 0,0,{-1 / (4 / 3 * np.pi * 0.45**3)}")
        np.testing.assert_allclose(final["centre"][1], [0, 0, -1.01 - 0.2], atol=1e-3)
        np.testing.assert_allclose(final["rotation"][1, :, 2], [0, 0, -1], atol=1e-3)

    def test_pinned_rod_swings_down_and_bending_springs_are_refused(self):
        rods = "S 0 0.1 0 0 1 0 0 0\nC 1 0.1 0 0 0 1 0 0\nP 0 1\n"
        final, _ = self.run_file(rods, "-relcp_link_collide -relcp_gravity 0,0,-100 -ts_dt 0.05 -ts_max_steps 100")
        np.testing.assert_allclose(final["centre"][1], [0, 0, -0.5], atol=1e-3)
        self.write("in.dat", "#\n#\n" + rods + "B 0 1\n")
        self.refuse(f"-relcp_bodies in.dat {NO_STEPS}", "in.dat:6: kind: B is a bending spring")
