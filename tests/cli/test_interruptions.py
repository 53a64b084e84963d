"""Signals, kills, full disks and impossible problems lose nothing."""
import os
import signal
import subprocess

import numpy as np

from support import kills, records, tables
from support.case import Case
from support.launch import launch

RUN = " ".join([*kills.SCENE, *kills.FILES])


class Interruptions(Case):
    def assert_goes_on_unbroken(self, ranks=1):
        end = f"-ts_max_steps {records.checkpoint_step(self.folder / 'state.h5') + 9}"
        self.succeed(f"-relcp_restart state.h5 {' '.join(kills.FILES)} {end}", ranks=ranks)
        found = records.frames(self.folder / "run.h5"), records.step_rows(self.folder / "steps.csv")
        self.succeed(f"{RUN} {end} -relcp_overwrite", ranks=ranks)
        self.assertTrue(found == (records.frames(self.folder / "run.h5"), records.step_rows(self.folder / "steps.csv")))

    def test_signals_finish_the_step(self):
        """One rank's signal is enough."""
        for ranks, number in [(1, signal.SIGTERM), (3, signal.SIGUSR1)]:
            saved = kills.changed(self.folder / "state.h5")
            process = kills.start(self.folder, [*RUN.split(), *kills.SAVING, *kills.ENDLESS, "-relcp_overwrite"], ranks)
            kills.wait_until(saved, process)
            os.kill(kills.ranks_of(process)[-1], number)
            log = process.communicate(timeout=120)[0]
            self.assertEqual(process.returncode, 0, log)
            self.assertIn(f"Interrupted by {number.name}", log)
            self.assertEqual(records.checkpoint_step(self.folder / "state.h5"),
                             tables.read(self.folder / "steps.csv")["step"][-1])
            self.assert_goes_on_unbroken(ranks)

    def test_wall_time(self):
        log = self.succeed(f"{RUN} -ts_max_steps 1000000 -relcp_checkpoint state.h5 -relcp_max_wall_time 0:00:01",
                           ranks=2)
        self.assertIn("Interrupted by -relcp_max_wall_time", log)
        self.assert_goes_on_unbroken(2)
        self.refuse(f"{RUN} -ts_max_steps 1 -relcp_max_wall_time 1:30", "-relcp_max_wall_time: '1:30'")
        self.refuse(f"{RUN} -ts_max_steps 1 -relcp_checkpoint_interval 5", "needs -relcp_checkpoint FILE")

    def test_kills(self):
        moments, _ = kills.survive(self.folder, 5, 2, seed=1)
        self.assertEqual(sum(moments.values()), 5)

    def test_full_disk(self):
        """The run gets a file system of its own, which another program fills. Its files are then copied out."""
        private = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
        (self.folder / "disk").mkdir()
        if subprocess.run([*private, "mount -t tmpfs tmpfs disk"], cwd=self.folder, capture_output=True).returncode:
            self.skipTest("this system allows no private mounts")
        fill = "until grep -qs ^20, steps.csv; do sleep 0.01; done; cat /dev/zero >.ballast 2>/dev/null"
        script = f'mount -t tmpfs -o size=20m tmpfs disk && cd disk || exit; ({fill}) & "$@"; c=$?; cp * ..; exit $c'
        for ranks in (1, 2):
            result = launch("bin/relcp", *RUN.split(), *kills.SAVING, *kills.ENDLESS, ranks=ranks, cwd=self.folder,
                            wrapper=[*private, script, "sh"])
            self.assertEqual(result.returncode, 1, result.stderr)
            self.assertEqual(result.stderr.count("No space left on device"), 1, result.stderr)
            step = records.checkpoint_step(self.folder / "state.h5")
            self.assertGreater(step, 0)
            self.assertGreater(len(records.frames(self.folder / "run.h5")), step // 2)
            self.assert_goes_on_unbroken(ranks)

    def test_impossible_problems_name_the_bodies_and_save_the_state(self):
        walls = "-relcp_boundary wall,wall,wall -relcp_box 0,2,0,2,0,2"
        places = np.random.default_rng(1).uniform(0.5, 1.5, (3, 30))
        tables.write(self.folder / "crowd.csv", x=places[0], y=places[1], z=places[2], radius=0.5)
        self.write("wide.csv", "id,x,y,z,radius\n7,1,1,1,1.2\n")
        self.write("pair.csv", "id,x,radius\n7,0,0.5\n8,2,0.5\n")
        self.write("joints.csv", "type,i,j,x,x2,rest_length\ndistance,7,8,0,2,2\ndistance,7,8,0,2,3\n")
        cases = [(f"crowd.csv {walls}", "bod", 30), (f"wide.csv {walls}", "body 7 and the", 1),
                 ("pair.csv -relcp_joints joints.csv", "joint between body 7 and body 8", 2)]
        for ranks, (options, culprit, count) in enumerate(cases, 1):
            self.refuse(f"-relcp_bodies {options} -ts_max_steps 5 -relcp_checkpoint state.h5 -relcp_overwrite",
                        "Step 1 failed", culprit, ranks=ranks)
            final, _ = self.simulate("-relcp_restart state.h5 -ts_max_steps 0")
            np.testing.assert_array_equal(final["x"], tables.read(self.folder / options.split()[0])["x"])
            self.assertEqual(len(final["id"]), count)
