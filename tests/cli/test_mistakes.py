"""What the relcp program says of misspelt options, and when memory runs out."""
import os
import re
import shlex
import sys
import unittest
from unittest import mock

from support.case import Case
from support.launch import BUILD, launch

RUN = "-relcp_bodies in.csv -ts_max_steps 2 -relcp_final out.csv"


class MisspeltOptions(Case):
    def setUp(self):
        super().setUp()
        self.write("in.csv", "x,radius,fx\n0,0.5,2\n1,0.5,0\n")

    def test_they_are_refused_before_the_run(self):
        self.write("dashes.opts", "--relcp_gravity 0,0,-1\n")
        self.write("slip.yaml", "ts:\n  max_tme: 1\n")
        cases = [
            ("--relcp_gravity 0,0,-1", "--relcp_gravity: no such option; the nearest is -relcp_gravity, with one dash"),
            ("--ts_dtt 0.1", "the nearest is -ts_dt, with one dash"),
            ("\u2013ts_dt 0.1", "the nearest is -ts_dt, with a plain dash"),
            ("-ts_adapt_dtmax 0.1", "-ts_adapt_dtmax: no such option; the nearest is -ts_adapt_dt_max"),
            ("-ts_veiw", "the nearest is -ts_view"),
            ("-relpc_gravity 0,0,-1", "the nearest is -relcp_gravity"),
            ("-options_file dashes.opts", "the nearest is -relcp_gravity"),
            ("-options_file_yaml slip.yaml", "the nearest is -ts_max_time"),
        ]
        for k, (options, message) in enumerate(cases):
            self.refuse(f"{RUN} {options}", message, ranks=2 if k == 0 else 1)
        with mock.patch.dict(os.environ, PETSC_OPTIONS="-ts_max_step 3"):
            self.refuse(RUN, "the nearest is -ts_max_steps")
        self.assertFalse((self.folder / "out.csv").exists())

    def test_true_options_pass(self):
        late = "-ts_view -ts_view_pre -ts_view_solution"
        of_others = "-ts_rk_type 4 -ts_event_tol 1e-3 -is_view -options_left 0"
        log = self.succeed(f"{RUN} {late} {of_others} -ts_monitor -ts_adapt_type none -ts_dt 1 -ts_adapt_dt_max 0.25")
        self.assertEqual(log.count("TS Object"), 2)
        self.assertIn("2 TS dt 0.25 time 0.5", log)


@unittest.skipUnless(sys.platform == "linux", "ulimit -v has no effect elsewhere")
class OutOfMemory(Case):
    def test_it_is_one_plain_message(self):
        if b"libasan" in (BUILD / "bin" / "relcp").read_bytes():
            self.skipTest("AddressSanitizer cannot run under ulimit -v")
        # A double for each body is beyond the limit, which is in kB and has room for any MPI.
        options = "-relcp_generate random -relcp_generate_count 1000000000 -relcp_generate_volume_fraction 0.1"
        limited = ["sh", "-c", 'ulimit -v 4000000 && exec "$@"', "sh"]
        for ranks in 1, 2:
            result = launch("bin/relcp", *shlex.split(options), "-ts_max_steps", 1, ranks=ranks, wrapper=limited)
            self.assertEqual(result.returncode, 1, result.stderr)
            errors = re.findall(r"relcp: error: ([^;\n]*)", result.stderr)
            self.assertEqual(errors, [f"out of memory on rank 0 of {ranks}"])
            self.assertNotIn("PETSC ERROR", result.stderr)
