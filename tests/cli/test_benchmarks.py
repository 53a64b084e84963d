"""What the benchmarks measure with."""
import importlib
import os
import subprocess
import sys
from unittest import mock

from support.case import Case
from support.launch import ROOT

MIB = 2**20


class PeakMemory(Case):
    def test_it_is_the_command_s_own(self):
        with mock.patch.object(sys, "path", [str(ROOT / "examples" / "benchmarks"), *sys.path]):
            runs = importlib.import_module("runs")
        ballast = b"x" * (200 * MIB)
        peak = runs.peak_memory([sys.executable, "-c", f"block = b'x' * {50 * MIB}"], dict(os.environ),
                                subprocess.DEVNULL)
        self.assertTrue(50 * MIB < peak < len(ballast) / 2, f"{peak / MIB:.0f} MiB")
        self.assertRaises(SystemExit, runs.peak_memory, ["false"], dict(os.environ), subprocess.DEVNULL)
