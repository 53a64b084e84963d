"""File systems without locks or fallocate(), readers, second jobs, options files and CPU sets."""
import errno
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from unittest import mock

import h5py
import numpy as np

from support import kills, records, tables
from support.case import Case
from support.launch import BUILD, ROOT, environment, launch

# A sphere that moves by 1 in each step.
START = "-relcp_bodies in.csv -ts_dt 1"
FILES = "-relcp_stats steps.csv -relcp_trajectory run.h5 -relcp_checkpoint state.h5 -relcp_final end.csv"
AT_THE_END = ["end.csv", "in.csv", "run.h5", "state.h5", "steps.csv"]


class Cluster(Case):
    def setUp(self):
        super().setUp()
        self.write("in.csv", "radius,fx\n0.5,1\n")

    def imitating(self, **variables):
        """For the programs that are started within it; file_system.c lists the variables."""
        source, library = ROOT / "tests" / "cli" / "file_system.c", BUILD / "tests" / "file_system.so"
        if not library.exists() or library.stat().st_mtime < source.stat().st_mtime:
            draft = f"{library}.{os.getpid()}"
            subprocess.run(["cc", "-shared", "-fPIC", source, "-o", draft, "-ldl"], check=True)
            os.replace(draft, library)
        return mock.patch.dict(os.environ, LD_PRELOAD=f"{library} {BUILD / 'tests' / 'yield.so'}",
                               **{f"MOCK_{name.upper()}": str(value) for name, value in variables.items()})

    def assert_unbroken(self, steps, interval=1, table="steps.csv", trajectory="run.h5"):
        self.assertEqual(list(tables.read(self.folder / table)["step"]), list(range(1, steps + 1)))
        with h5py.File(self.folder / trajectory, locking=False) as file:
            np.testing.assert_allclose(file["VTKHDF/Points"][:, 0], [*range(0, steps, interval), steps], rtol=1e-12)

    def read_in_python(self, statement):
        program = f"import relcp_plot; run = relcp_plot.Trajectory('run.h5'); {statement}"
        subprocess.run([sys.executable, "-Bc", program],
                       env={**os.environ, "PYTHONPATH": str(ROOT / "src" / "tools")}, cwd=self.folder, check=True)

    def assert_no_litter(self, *more):
        self.assertEqual(sorted(os.listdir(self.folder)), sorted([*AT_THE_END, *more]))

    def run_beyond_the_checkpoint(self):
        self.succeed(f"{START} {FILES} -ts_max_steps 3")
        self.succeed("-relcp_restart state.h5 -relcp_trajectory run.h5 -relcp_stats steps.csv -ts_max_steps 9")

    def start_job(self, options=f"{START} {FILES}", interval=5000):
        """Returns once it has written a checkpoint. By default it is seldom within a frame.
        In a shared TMPDIR, the end of another run would delete Open MPI's folder."""
        scratch, saved = tempfile.TemporaryDirectory(), kills.changed(self.folder / "state.h5")
        self.addCleanup(scratch.cleanup)
        defaults = f"-relcp_trajectory_interval {interval} -relcp_checkpoint_interval {interval}"
        with mock.patch.dict(os.environ, TMPDIR=scratch.name):
            job = kills.start(self.folder, f"{defaults} -ts_max_steps 100000000 {options}".split(), 1)
        self.addCleanup(lambda: (job.kill(), job.communicate()))
        kills.wait_until(saved, job)
        return job

    def assert_ends_unbroken(self, job):
        job.send_signal(signal.SIGUSR1)
        job.send_signal(signal.SIGCONT)
        log = job.communicate(timeout=60)[0]
        self.assertEqual(job.returncode, 0, log)
        self.assert_goes_on()

    def assert_goes_on(self):
        steps = records.checkpoint_step(self.folder / "state.h5") + 2
        self.succeed(f"-relcp_restart state.h5 {FILES} -ts_max_steps {steps}")
        self.assert_unbroken(steps, 5000)


class Readers(Cluster):
    def test_locks_are_refused(self):
        self.run_beyond_the_checkpoint()
        for steps, ranks, number in [(5, 1, errno.ENOSYS), (6, 2, errno.ENOLCK), (7, 1, errno.EOPNOTSUPP)]:
            with self.imitating(locks=number):
                self.succeed(f"-relcp_restart state.h5 {FILES} -ts_max_steps {steps}", ranks=ranks)
            self.assert_unbroken(steps)
        with self.imitating(locks=errno.ENOLCK):
            self.succeed("-relcp_bodies run.h5 -ts_max_steps 0 -relcp_final end.csv -relcp_overwrite")
            self.assertAlmostEqual(tables.read(self.folder / "end.csv")["x"][0], 7)
            self.read_in_python("assert len(run[7]) == 1")
            with mock.patch.dict(os.environ, HDF5_USE_FILE_LOCKING="TRUE"):
                self.refuse("-relcp_restart state.h5", "cannot be read: HDF5_USE_FILE_LOCKING", "No locks available")
        self.assert_no_litter()

    def test_a_reader_keeps_its_frames_through_a_restart(self):
        self.run_beyond_the_checkpoint()
        with h5py.File(self.folder / "state.h5"), h5py.File(self.folder / "run.h5") as reader:
            self.succeed(f"-relcp_restart state.h5 {FILES} -ts_max_steps 5")
            np.testing.assert_allclose(reader["VTKHDF/Points"][:, 0], range(10))
        with h5py.File(self.folder / "run.h5"):
            self.succeed(f"-relcp_restart state.h5 {FILES} -ts_max_steps 7", ranks=2)
        self.assert_unbroken(7)
        self.assert_no_litter()

    def test_a_good_file_is_not_called_damaged(self):
        self.succeed(f"{START} {FILES} -ts_max_steps 3")
        shutil.copy(self.folder / "state.h5", self.folder / "copy.h5")
        (self.folder / "folder.h5").mkdir()
        self.refuse("-relcp_restart folder.h5", "folder.h5 cannot be read: this is a folder", ranks=2)
        self.refuse("-relcp_bodies folder.h5 -ts_max_steps 1", "folder")
        for number, options in [(errno.EACCES, "-relcp_restart state.h5"), (errno.EMFILE, "-relcp_restart state.h5"),
                                (errno.EIO, "-relcp_bodies run.h5 -ts_max_steps 1"),
                                (errno.EIO, "-relcp_restart copy.h5 -relcp_trajectory run.h5 -relcp_overwrite")]:
            with self.imitating(read=number):
                self.refuse(options, os.strerror(number))
        self.assert_unbroken(3)

    def test_the_files_of_a_running_job(self):
        """With so many bodies, each frame lengthens the file."""
        tables.write(self.folder / "in.csv", y=2.0 * np.arange(256), radius=0.5, fx=1)
        self.start_job(f"{START} {FILES} -relcp_trajectory_interval 1", interval=20)
        for start, ranks in [("-relcp_bodies run.h5", 1), ("-relcp_restart state.h5", 2)]:
            with self.imitating(slow=1):
                self.succeed(f"{start} -ts_max_steps 0 -relcp_final copy.csv -relcp_overwrite", ranks=ranks)
            x = tables.read(self.folder / "copy.csv")["x"]
            np.testing.assert_allclose(x, [round(x[0])] * 256)
        with self.imitating(slow=1):
            self.read_in_python("assert abs(run[-1].positions[:, 0] - run.times[-1]).max() < 1e-9")


class TwoJobs(Cluster):
    def test_the_second_is_refused(self):
        with mock.patch.dict(os.environ, SLURM_JOB_ID="803"):
            job = self.start_job()
        job.send_signal(signal.SIGSTOP)
        (self.folder / "here").symlink_to(".")
        (self.folder / "link.h5").symlink_to("state.h5")
        os.link(self.folder / "run.h5", self.folder / "hard.h5")
        holder = f"another job is writing it: process {job.pid} on {os.uname().nodename}, Slurm job 803"
        self.refuse(f"-relcp_restart state.h5 {FILES}", holder, ranks=2)
        for option in ("-relcp_wall_forces here/steps.csv", f"-relcp_final {self.folder}/./end.csv",
                       "-relcp_checkpoint link.h5", "-relcp_trajectory hard.h5"):
            self.refuse(f"{START} -ts_max_steps 1 -relcp_overwrite -relcp_stats own.csv {option}", holder)
        (self.folder / "hard.h5").unlink()
        self.assert_ends_unbroken(job)
        self.assert_no_litter("here", "link.h5")

    def test_hard_links_in_other_folders_keep_their_content(self):
        self.succeed(f"{START} {FILES} -ts_max_steps 3")
        for name, start, steps in [("a", "-relcp_restart state.h5", 5), ("b", f"{START} -relcp_overwrite", 2)]:
            shutil.copytree(self.folder, self.folder / name, copy_function=os.link, ignore=lambda *_: ["a", "b"])
            self.succeed(f"{start} {FILES} -ts_max_steps {steps}")
            self.assert_unbroken(steps)
        self.assert_unbroken(3, 1, "a/steps.csv", "a/run.h5")
        self.assert_unbroken(5, 1, "b/steps.csv", "b/run.h5")

    def test_a_killed_job_does_not_block(self):
        """It is not yet reaped when its successor starts."""
        for variables in ({}, dict(locks=errno.ENOLCK)):
            with self.imitating(**variables):
                job = self.start_job(f"{START} {FILES} -relcp_overwrite")
                job.send_signal(signal.SIGSTOP)
                self.refuse(f"-relcp_restart state.h5 {FILES}", f"process {job.pid} on")
                job.kill()
                os.waitid(os.P_PID, job.pid, os.WEXITED | os.WNOWAIT)
                self.assert_goes_on()
            self.assert_no_litter()

    def test_another_host_without_locks(self):
        with self.imitating(locks=errno.ENOSYS, host="node12"):
            job = self.start_job()
        with self.imitating(locks=errno.ENOSYS):
            self.refuse(f"-relcp_restart state.h5 {FILES}", f"process {job.pid} on node12")
        job.kill()
        job.wait()
        with self.imitating(locks=errno.ENOSYS, hurry=1):
            self.assert_goes_on()
        self.assert_no_litter()

    def test_a_job_that_has_lost_its_files_stops(self):
        """It is suspended long before its next frame or checkpoint."""
        files = "-relcp_trajectory run.h5 -relcp_checkpoint state.h5"
        with self.imitating(locks=errno.ENOSYS, host="node12"):
            job = self.start_job(f"{START} {files}", interval=10**8)
        job.send_signal(signal.SIGSTOP)
        with self.imitating(locks=errno.ENOSYS, hurry=1):
            self.succeed(f"-relcp_restart state.h5 {files} -relcp_stats steps.csv -relcp_trajectory_interval 1 "
                         "-relcp_trajectory_contacts -ts_max_steps 5")  # the contacts lengthen the file
        written = [(self.folder / name).read_bytes() for name in ("run.h5", "state.h5")]
        time.sleep(1)  # it looks at its locks once a second
        job.send_signal(signal.SIGUSR1)
        job.send_signal(signal.SIGCONT)
        self.assertIn("another job has taken it over", job.communicate(timeout=60)[0])
        self.assertEqual(job.returncode, 1)
        self.assertTrue(written == [(self.folder / name).read_bytes() for name in ("run.h5", "state.h5")])
        self.assert_unbroken(5)


class OptionsFiles(Cluster):
    def test_no_output_replaces_one(self):
        """Most of them have no option at their start, so that only the way to them tells what they are."""
        files = {"outer": "alias -a -b\n\t-OPTIONS_FILE  \"in ner\" # a remark\n", "in ner": "# empty\n", "named": "",
                 "tree": "ts:\n  dt: 1\n", ".petscrc": "-options_file third\n", "third": "", "fourth": "",
                 "s.h5.part": "", "unused": "# of another run\n-ts_dt 2\n"}
        for name, text in files.items():
            self.write(name, text)
        (self.folder / "link.h5").symlink_to("named")
        os.link(self.folder / "in ner", self.folder / "hard.csv")
        cases = ["-options_file outer -relcp_stats hard.csv", "-options_file named -relcp_trajectory link.h5",
                 "-options_file_yaml tree -relcp_final ./tree", "-options_file tree:yaml -relcp_checkpoint tree",
                 "-relcp_wall_forces .petscrc", "-relcp_final third", "-relcp_final fourth", "-relcp_final unused",
                 "-options_file s.h5.part -relcp_checkpoint s.h5"]
        with mock.patch.dict(os.environ, PETSC_OPTIONS="-options_file ${WORKINGDIRECTORY}/fourth"):
            for k, options in enumerate(cases):
                self.refuse(f"{START} -ts_max_steps 1 -relcp_overwrite {options}", "an options file",
                            ranks=1 if k else 2)
        self.assertEqual({name: (self.folder / name).read_text() for name in files}, files)


class WithoutFallocate(Cluster):
    def test_the_files_are_the_same(self):
        self.succeed(f"{START} {FILES} -ts_max_steps 3")
        sizes = [(self.folder / name).stat().st_size for name in ("run.h5", "state.h5")]
        with self.imitating(fallocate=errno.EOPNOTSUPP):
            self.succeed(f"{START} {FILES} -ts_max_steps 3 -relcp_overwrite")
        self.assert_unbroken(3)
        np.testing.assert_allclose([(self.folder / name).stat().st_size for name in ("run.h5", "state.h5")], sizes,
                                   atol=2048)

    def test_a_full_disk_loses_nothing(self):
        """The run fills a small file system of its own, with or without warning. Its files are then copied out."""
        private = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
        (self.folder / "disk").mkdir()
        if subprocess.run([*private, "mount -t tmpfs tmpfs disk"], cwd=self.folder, capture_output=True).returncode:
            self.skipTest("this system allows no private mounts")
        script = 'mount -t tmpfs -o size={}k tmpfs disk && cd disk || exit; "$@"; c=$?; cp * ..; exit $c'
        for ranks, size, variables in [(1, 6000, {}), (2, 2500, dict(quota=1))]:
            with self.imitating(fallocate=errno.EOPNOTSUPP, **variables):
                result = launch("bin/relcp", *kills.SCENE, *kills.FILES, *kills.SAVING, *kills.ENDLESS,
                                "-relcp_generate_count", 200, ranks=ranks, cwd=self.folder,
                                wrapper=[*private, script.format(size), "sh"])
            self.assertEqual(result.returncode, 1, result.stderr)
            self.assertRegex(result.stderr, "relcp: error: .*No space left on device")
            step, before = records.checkpoint_step(self.folder / "state.h5"), records.frames(self.folder / "run.h5")
            self.assertTrue(step > 0 and len(before) > step // 2)
            self.succeed(f"-relcp_restart state.h5 {' '.join(kills.FILES)} -ts_max_steps {2 * len(before)}",
                         ranks=ranks)
            self.assertTrue(records.frames(self.folder / "run.h5")[:-1] == before)


class Cpus(Cluster):
    def test_threads_follow_the_cpu_set(self):
        one, two = "0", "0,1"
        if subprocess.run(["sh", "-c", "taskset -c 0 true && taskset -c 1 true"], capture_output=True).returncode:
            self.skipTest("this needs taskset, and CPUs 0 and 1")
        cases = [(one, 1, {}, 1), (two, 1, {}, 2), (two, 2, {}, 1), (two, 1, dict(OMP_PROC_BIND="true"), 2),
                 (one, 1, dict(OMP_NUM_THREADS="3"), 3)]
        for cpus, ranks, more, threads in cases:
            variables = {name: value for name, value in environment(2, 1).items() if name != "OMP_NUM_THREADS"}
            command = kills.command_line("bin/relcp", *f"{START} -ts_max_steps 1 -relcp_view".split(), ranks=ranks)
            log = subprocess.run(["taskset", "-c", cpus, *command], env={**variables, **more}, cwd=self.folder,
                                 capture_output=True, text=True, timeout=120).stdout
            self.assertIn(f", {threads} threads", log, (cpus, ranks, more))

    def test_the_slurm_script_passes_its_cpus_on(self):
        self.write("srun", '#!/bin/sh\necho "$OMP_NUM_THREADS $*"\n')
        (self.folder / "srun").chmod(0o755)
        variables = {**os.environ, "PATH": f"{self.folder}:{os.environ['PATH']}", "SLURM_CPUS_PER_TASK": "6"}
        log = subprocess.run(["bash", ROOT / "examples" / "slurm.sh"], env=variables, cwd=self.folder, check=True,
                             capture_output=True, text=True).stdout
        self.assertTrue(log.startswith("6 --cpus-per-task=6 relcp "), log)
