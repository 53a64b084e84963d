"""Kills a run at random moments, and restarts it each time."""
import os
import random
import signal
import subprocess
import time
from collections import Counter

from support import records
from support.launch import command_line, environment

SCENE = ("-relcp_generate random -relcp_generate_count 60 -relcp_generate_volume_fraction 0.3 -relcp_kt 1 -ts_dt 1e-3 "
         "-relcp_boundary periodic,periodic,periodic -relcp_trajectory_contacts -relcp_trajectory_interval 2").split()
FILES = "-relcp_stats steps.csv -relcp_trajectory run.h5 -relcp_final end.csv".split()
SAVING = "-relcp_checkpoint state.h5 -relcp_checkpoint_interval 7".split()
ENDLESS = ["-ts_max_steps", "1000000"]


def start(folder, options, ranks):
    return subprocess.Popen(command_line("bin/relcp", *options, ranks=ranks), env=environment(ranks, 1), cwd=folder,
                            stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)


def ranks_of(process):
    """The processes at the ends of the launcher's tree."""
    def leaves(pid):
        children = subprocess.run(["pgrep", "-P", str(pid)], capture_output=True, text=True).stdout.split()
        return [leaf for child in children for leaf in leaves(int(child))] or [pid]

    return leaves(process.pid)


def wait_until(condition, process):
    deadline = time.monotonic() + 120
    while not condition():
        if process.poll() is not None or time.monotonic() > deadline:
            process.terminate()
            raise AssertionError(f"the run ended or hung: {process.communicate()[0]}")
        time.sleep(0.002)


def changed(path):
    """A test of whether the file has been written since this call."""
    def stamp():
        return path.exists() and path.stat().st_mtime_ns

    before = stamp()
    return lambda: stamp() != before


def finish(folder, options, ranks):
    process = start(folder, options, ranks)
    log = process.communicate(timeout=600)[0]
    assert process.returncode == 0, log


def kill_once(folder, ranks, delay):
    """Returns what the run was writing. The delay counts from its first change to a file, or its first checkpoint."""
    first = not (folder / "state.h5").exists()
    begun = changed(folder / ("state.h5" if first else "steps.csv"))
    process = start(folder, [*(SCENE if first else ["-relcp_restart", "state.h5"]), *FILES, *SAVING, *ENDLESS], ranks)
    wait_until(lambda: len(ranks_of(process)) == ranks, process)
    victims = ranks_of(process)
    wait_until(begun, process)
    time.sleep(delay)
    for pid in victims:
        os.kill(pid, signal.SIGKILL)
    process.communicate(timeout=60)
    return "a checkpoint" if (folder / "state.h5.part").exists() else "frames or steps"


def survive(folder, kills, ranks, seed):
    """After each kill the frames must be readable, and in the end the files must be those of an unbroken run."""
    generator, moments, seen = random.Random(seed), Counter(), []
    for _ in range(kills):
        moments[kill_once(folder, ranks, generator.uniform(0, 0.25))] += 1
        step, frames = records.checkpoint_step(folder / "state.h5"), records.frames(folder / "run.h5")
        assert [frame[0] for frame in frames] == list(range(0, 2 * len(frames), 2)) and len(frames) > step // 2
        seen.append((len(frames) - 1, frames[-1]))
    end = ["-ts_max_steps", str(2 * max(seen, key=lambda last: last[0])[0] + 10)]
    finish(folder, ["-relcp_restart", "state.h5", *FILES, *SAVING, *end], ranks)
    (folder / "unbroken").mkdir()
    finish(folder / "unbroken", [*SCENE, *FILES, *end], ranks)
    expected = records.frames(folder / "unbroken" / "run.h5")
    assert records.frames(folder / "run.h5") == expected and all(frame == expected[k] for k, frame in seen)
    assert records.step_rows(folder / "steps.csv") == records.step_rows(folder / "unbroken" / "steps.csv")
    assert (folder / "end.csv").read_text() == (folder / "unbroken" / "end.csv").read_text()
    return moments, len(expected)
