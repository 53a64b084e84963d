"""Options of the relcp program."""
import re

from support.case import Case
from support.launch import ROOT

RUN = "-relcp_bodies in.csv -ts_max_steps 2"


class Options(Case):
    def setUp(self):
        super().setUp()
        self.write("in.csv", "x,radius,fx\n0,0.5,2\n1,0.5,0\n")

    def test_bad_options(self):
        cases = [
            ("-relcp_toll 1", "-relcp_toll: no such option; the nearest is -relcp_tol"),
            ("-relcp_tolerance 1", "the nearest is -relcp_tol"),
            ("-relcp_tao_typ blmvm", "the nearest is -relcp_tao_type"),
            ("-relcp_tol -1", "-relcp_tol: '-1' is not positive"),
            ("-relcp_tol nan", "-relcp_tol: 'nan' is not a finite number"),
            ("-relcp_drag default", "-relcp_drag: 'default'"),
            ("-relcp_tol", "-relcp_tol: the value is missing"),
            ("-relcp_gravity 0,-9.81", "-relcp_gravity: '0,-9.81' is not 3 finite numbers"),
            ("-relcp_dynamics damped", "-relcp_dynamics: 'damped' is not one of overdamped, inertial"),
            ("-relcp_type double", "-relcp_type: 'double' is not one of"),
            ("-relcp_tao_type magic", "-relcp_tao_type: 'magic' is not one of"),
            ("-relcp_tao_type nm", "'nm' is not a bound-constrained minimiser"),
            ("-relcp_planar maybe", "-relcp_planar: 'maybe' is neither true nor false"),
            ("-relcp_max_it 0", "-relcp_max_it: '0'"),
            ("-relcp_boundary wall,wall,wall", "needs -relcp_box"),
            ("-relcp_box 0,1,0,1,0,1 -relcp_boundary wall", "-relcp_boundary: 'wall' is not 3 words"),
            ("-relcp_box 0,1,2,1,0,1", "-relcp_box: y runs from 2 to 1"),
            ("-ts_dt 0", "-ts_dt: '0' is not positive"),
            ("-ts_time_step nan", "-ts_time_step: 'nan'"),
            ("-ts_max_time inf", "-ts_max_time: 'inf'"),
            ("-options_file none.opts", "none.opts"),
        ]
        for k, (options, message) in enumerate(cases):
            self.refuse(f"{RUN} {options}", message, ranks=1 + k % 3)
        self.refuse("-relcp_bodies in.csv", "give -ts_max_time or -ts_max_steps", ranks=2)
        self.refuse("-ts_max_steps 1", "-relcp_bodies FILE is missing", ranks=2)

    def test_both_spellings_of_the_step(self):
        for first, second in [("-ts_dt", "-ts_time_step"), ("-ts_time_step", "-ts_dt")]:
            self.write("run.opts", f"{first} 0.5\n")
            for override, dt in [("", 0.5), (f"{second} 0.25", 0.25)]:
                _, steps = self.simulate(f"{RUN} -options_file run.opts {override}")
                self.assertEqual(list(steps["dt"]), [dt, dt])

    def test_yaml(self):
        self.write("run.yaml", "relcp:\n  bodies: in.csv\n  drag: 4\n  gravity: [0, 0, 0]\n"
                               "ts:\n  dt: 0.5\n  max_time: 1\n")
        final, _ = self.simulate("-options_file_yaml run.yaml", ranks=2)
        self.assertAlmostEqual(final["x"][0], 0.25, places=9)

    def test_reports(self):
        log = self.succeed(f"{RUN} -relcp_monitor -relcp_converged_reason -relcp_view -relcp_tao_converged_reason "
                           "-log_view -relcp_final out.csv", ranks=2)
        self.assertEqual((log.count("ReLCP overlap"), log.count("due to CONVERGED_TOLERANCE")), (2, 2))
        for text in ("type: recursive", "inner solver projcg", "ReLCPStep", "ReLCPQP", "final state to out.csv"):
            self.assertIn(text, log)
        self.assertNotIn("\033", log)

    def test_help_and_manual_list_the_same_options(self):
        listed = set(re.findall(r"^\s*(-relcp_\w+)", self.succeed("-help -relcp_type multisphere"), re.M))
        ours = {name for name in listed if "_tao_" not in name or name.endswith("_tao_type")}
        manual = (ROOT / "docs" / "options.md").read_text()
        self.assertEqual(ours, set(re.findall(r"^\| `(-relcp_\w+)", manual, re.M)))
