"""The tutorials of the extension points, the plugin, and the reference."""
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np

from support.case import Case
from support.launch import BUILD, ROOT, environment

PLUGIN = ["-dll_append", str(BUILD / "lib" / "librelcp.so")]


class Tutorials(Case):
    def test_own_force(self):
        for ranks in (1, 3):
            log = self.succeed("", program="examples/own_force", ranks=ranks)
            forces = [10, 9, 7, 4, 0]
            self.assertEqual(sorted(re.findall(r"at x = -?([\d.]+), normal .1, force (\S+)", log)),
                             [(f"{x:.3f}", f"{forces[x]:.3f}") for x in range(4)])
            for k in range(4):
                self.assertIn(f"Bead {k} has the stress {-(forces[k] + forces[k + 1]) / 2 / (np.pi / 6):.3f}", log)

    def test_own_source(self):
        for ranks in (1, 2):
            log = self.succeed("", program="examples/own_source", ranks=ranks)
            np.testing.assert_allclose(np.array(log.split()[-3:], float), [0.09, -0.6, 1], atol=2e-5)

    def test_own_shape(self):
        final, steps = self.simulate("-ts_max_time 1.2", program="examples/own_shape", ranks=2, threads=2)
        self.assertEqual(list(final["shape"]).count("pillow"), 18)
        self.assert_bound(final, steps, 1e-4)
        self.assertGreater(steps["contacts"][-20:].mean(), 15)
        self.assertLess(final["z"].max(), -1)
        volume = 8 * 0.6 * 0.5 * 0.3 * 0.9064024770554771**3 / 0.9190625268488832  # Gamma(5/4)^3 / Gamma(7/4)
        np.testing.assert_allclose(final["mass"][final["shape"] == "pillow"], volume, rtol=1e-3)

    def test_own_mobility(self):
        for options, ranks in [("", 1), ("", 4), ("-resistance", 2), ("-resistance -relcp_friction 0.3", 1)]:
            log = self.succeed(options, program="examples/own_mobility", ranks=ranks)
            self.assertAlmostEqual(float(log.split()[-1]), 10 * (1 - 0.4) / 5, delta=1e-3)


class Plugin(Case):
    def assert_found(self, log, name):
        self.assertIn(f"{name} found the spikes", log)
        self.assertLess(float(log.split()[-1]), 1e-5)

    def test_plain_program_gets_our_tao_types(self):
        self.assertNotIn(b"relcp", subprocess.check_output(["readelf", "-d", BUILD / "plugin" / "deblur"]))
        for k, name in enumerate(["projcg", "interior", "pgs", "apgd", "bbpgd"]):
            self.assert_found(self.succeed(f"{' '.join(PLUGIN)} -tao_type {name}", program="plugin/deblur",
                                           ranks=1 + k % 2), name)

    def test_petsc4py_gets_our_tao_types(self):
        prefix = Path(re.search(r"-rpath,(\S+)", (BUILD / "petsc.mk").read_text()).group(1))
        folders = [path.parent for path in [*prefix.glob("petsc4py"), *prefix.glob("python*/*-packages/petsc4py")]]
        if not folders:
            self.skipTest("this PETSc has no petsc4py; scripts/setup.sh clients installs Debian's")
        settings = {**environment(1, 1), "PYTHONPATH": os.pathsep.join(map(str, folders))}
        for name in ("interior", "apgd"):
            self.assert_found(subprocess.check_output([sys.executable, ROOT / "examples" / "plugin" / "deblur.py",
                                                       *PLUGIN, "-tao_type", name], env=settings, text=True), name)


def exported():
    """The type of each symbol that the library defines, by its name."""
    table = subprocess.check_output(["nm", "-D", "--defined-only", BUILD / "lib" / "librelcp.so"], text=True)
    return {name: kind for *_, kind, name in map(str.split, table.splitlines())}


def declared(folder):
    """The functions and variables that the headers below a folder mark PETSC_EXTERN."""
    code = re.sub(r"/\*.*?\*/", "", "".join(path.read_text() for path in folder.rglob("*.h")), flags=re.S)
    return set(re.findall(r"^PETSC_EXTERN\s[^;(\[]*?(\w+)\s*[;(\[]", code, re.M))


class Exports(Case):
    def test_the_library_exports_what_the_headers_declare_and_nothing_else(self):
        self.assertEqual(set(exported()), declared(ROOT / "include") | {"PetscDLLibraryRegister_relcp"})


class Reference(Case):
    def test_it_lists_every_function_that_the_library_exports(self):
        page = (ROOT / "docs" / "reference.md").read_text()
        self.assertEqual(page, subprocess.check_output([sys.executable, ROOT / "scripts" / "reference.py"], text=True),
                         "run make reference")
        functions = {name for name, kind in exported().items() if kind == "T"}
        self.assertEqual(functions - declared(ROOT / "include" / "relcp" / "private"),
                         set(re.findall(r"^\| \[`(\w+)`", page, re.M)) | {"PetscDLLibraryRegister_relcp"})
