"""Runs the C unit tests and the tests of the programs. Arguments choose some: unit, cli, or parts of names."""
import re
import subprocess
import sys
import time
import unittest
from collections import Counter

from support.launch import ROOT, launch, leaks

LAYOUTS = [(1, 1), (2, 2), (3, 1), (4, 1)]
SERIAL_LAYOUTS = [(1, 1), (1, 2)]


def run_unit_program(source, ranks, threads):
    names = re.findall(r"TEST\((\w+)\)", source.read_text())
    try:
        result = launch(f"tests/{source.stem}", ranks=ranks, threads=threads)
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
        for ranks, threads in SERIAL_LAYOUTS if source.stem.startswith("serial_") else LAYOUTS:
            yield f"unit.{source.stem} on {ranks} x {threads}", run_unit_program, (source, ranks, threads)
    for test in flatten(unittest.defaultTestLoader.discover(str(ROOT / "tests" / "cli"))):
        yield f"cli.{test.id()}", run_cli_test, (test,)


def main(choices):
    total = Counter()
    for name, run, arguments in jobs():
        if choices and not any(name.startswith(c + ".") if c in ("unit", "cli") else c in name for c in choices):
            continue
        began = time.monotonic()
        counts = run(*arguments)
        total += counts
        print(f"{'FAIL' if counts['failed'] else 'ok':4} {name} ({time.monotonic() - began:.1f} s)", flush=True)
    skipped = f", {total['skipped']} skipped" if total["skipped"] else ""
    print(f"{total['passed']} passed, {total['failed']} failed{skipped}")
    return int(total["failed"] > 0 or total["passed"] == 0)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
