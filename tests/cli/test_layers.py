"""Includes point down the table of layers in docs/architecture.md."""
import re
import unittest

from support.launch import ROOT

SOURCES = ROOT / "src"


def read_levels():
    """The row of each folder, counted from the top."""
    table = (ROOT / "docs" / "architecture.md").read_text().split("| Folders in `src/` |")[1].split("\n\n")[0]
    rows = [line.split("|")[1] for line in table.splitlines()[2:]]
    return {folder: level for level, row in enumerate(rows) for folder in re.findall(r"`(.+?)`", row)}


def upward_includes(folder, text, levels):
    """A header is named from src/, so one with no known folder counts as wrong too."""
    included = re.findall(r'^\s*#\s*include\s*"(.+?)"', text, re.MULTILINE)
    return [name for name in included if levels.get(name.rpartition("/")[0], -1) < levels[folder]]


class Layers(unittest.TestCase):
    def setUp(self):
        self.levels = read_levels()
        self.files = {path: path.parent.relative_to(SOURCES).as_posix() for path in SOURCES.rglob("*.[ch]")}

    def test_table_lists_exactly_the_folders(self):
        self.assertEqual(set(self.levels), set(self.files.values()))

    def test_no_include_points_up(self):
        wrong = [f"{path.relative_to(ROOT)} includes {name}" for path, folder in self.files.items()
                 for name in upward_includes(folder, path.read_text(), self.levels)]
        self.assertEqual(wrong, [])

    def test_check_finds_includes_that_point_up(self):
        text = '#include "sys/sys.h"\n#include "contact/contacts.h"\n#include "../joints/joints.h"\n'
        self.assertEqual(upward_includes("lcp", text, self.levels), ["contact/contacts.h", "../joints/joints.h"])

    def test_recursion_knows_only_sources(self):
        for name in ("recursive.c", "single.c"):
            text = (SOURCES / "relcp" / "impls" / name).read_text()
            self.assertEqual(upward_includes("lcp", text, self.levels), ["relcp/impls/types.h"])

    def test_installed_headers_include_no_private_one(self):
        for path in (ROOT / "include").rglob("*.h"):
            self.assertNotRegex(path.read_text(), r'#\s*include\s*("|<hdf5)', path)
