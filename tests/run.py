"""Runs the C unit tests and the tests of the programs. Arguments choose some: unit, cli, or parts of names.
A part after a minus sign leaves tests out."""
import multiprocessing
import os
import re
import subprocess
import sys
import tempfile
import time
import unittest
from collections import Counter
from contextlib import redirect_stdout
from io import StringIO

from support.launch import ROOT, cores, launch, leaks

LAYOUTS = [(1, 1), (2, 2), (3, 1), (4, 1)]
SERIAL_LAYOUTS = [(1, 1), (1, 2)]
LONG = ("solvers", "friction", "operators", "impact_operator")  # these do without the last layout


def run_unit_program(source, ranks, threads):
    names = re.findall(r"TEST\((\w+)\)", source.read_text())
    try:
        with tempfile.TemporaryDirectory() as folder:
            result = launch(f"tests/{source.stem}", ranks=ranks, threads=threads, cwd=folder)
    except subprocess.TimeoutExpired as error:
        print(error)
        return Counter(failed=len(names))
    passed = sum(f"PASS {name}\n" in result.stdout.replace("\r", "") for name in names)
    failed = max(len(names) - passed, int(result.returncode != 0 or bool(leaks(result))))
    if failed:
        print(result.stdout, result.stderr)
    return Counter(passed=passed, failed=failed)


def run_cli_test(test):
    result = unittest.TestResult()
    test.run(result)
    for case, trace in result.failures + result.errors:
        print(case, trace, sep="\n")
    for _, reason in result.skipped:
        print(f"     skipped: {reason}")
    return Counter({"failed" if not result.wasSuccessful() else "skipped" if result.skipped else "passed": 1})


def flatten(suite):
    for item in suite:
        yield from flatten(item) if isinstance(item, unittest.TestSuite) else [item]


def jobs():
    for source in sorted((ROOT / "tests" / "unit").glob("*.c")):
        layouts = LAYOUTS[:-1] if source.stem in LONG else LAYOUTS
        for ranks, threads in SERIAL_LAYOUTS if source.stem.startswith("serial_") else layouts:
            yield f"unit.{source.stem} on {ranks} x {threads}", run_unit_program, (source, ranks, threads)
    for test in flatten(unittest.defaultTestLoader.discover(str(ROOT / "tests" / "cli"))):
        yield f"cli.{test.id()}", run_cli_test, (test,)


def run_job(job):
    name, run, arguments = job
    began = time.monotonic()
    with redirect_stdout(StringIO()) as log:
        counts = run(*arguments)
    print(f"{log.getvalue()}{'FAIL' if counts['failed'] else 'ok':4} {name} ({time.monotonic() - began:.1f} s)",
          flush=True)
    return counts


def start_worker(shares, scratch):
    """On shared cores, a rank that waits would give its turn to the other test.
    In a shared TMPDIR, Open MPI would delete the folder that the other test's run is using."""
    os.sched_setaffinity(0, shares.get())
    os.environ["TMPDIR"] = tempfile.mkdtemp(dir=scratch)


def run_side_by_side(chosen):
    available = cores()
    count = min(len(available), max(2, len(available) // 4)) if hasattr(os, "sched_setaffinity") else 1
    if count == 1 or len(chosen) < 2:
        return list(map(run_job, chosen))
    context = multiprocessing.get_context("fork")
    shares = context.SimpleQueue()
    for k in range(count):
        shares.put(available[k::count])
    with tempfile.TemporaryDirectory() as scratch, context.Pool(count, start_worker, (shares, scratch)) as pool:
        return pool.map(run_job, chosen, chunksize=1)


def is_chosen(name, choices):
    def matches(choice):
        return name.startswith(choice + ".") if choice in ("unit", "cli") else choice in name

    wanted = [choice for choice in choices if not choice.startswith("-")]
    unwanted = [choice[1:] for choice in choices if choice.startswith("-")]
    return (not wanted or any(map(matches, wanted))) and not any(map(matches, unwanted))


def main(choices):
    chosen = [job for job in jobs() if is_chosen(job[0], choices)]
    # The threads of the kernels must really run at once, or a race would not show.
    alone = [job for job in chosen if re.match(r"unit.(solvers|friction|operators|cholesky) on 2", job[0])]
    total = sum([*map(run_job, alone), *run_side_by_side([job for job in chosen if job not in alone])], Counter())
    skipped = f", {total['skipped']} skipped" if total["skipped"] else ""
    print(f"{total['passed']} passed, {total['failed']} failed{skipped}")
    return int(total["failed"] > 0 or total["passed"] == 0)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
