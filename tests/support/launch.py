"""Runs the built programs on any number of ranks and threads."""
import os
import shlex
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("RELCP_BUILD", ROOT / "build"))
MPIEXEC = shlex.split(os.environ.get("MPIEXEC", "mpiexec"))


def cores():
    return sorted(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else list(range(os.cpu_count() or 1))


def environment(ranks, threads):
    settings = dict(
        OMPI_ALLOW_RUN_AS_ROOT="1", OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1",
        OMPI_MCA_rmaps_base_oversubscribe="1", PRTE_MCA_rmaps_default_mapping_policy=":oversubscribe",
        OMPI_MCA_hwloc_base_binding_policy="none", OMPI_MCA_pml="ob1", OMPI_MCA_btl="self,vader",
        OMPI_MCA_odls_base_sigkill_timeout="0", OMPI_MCA_ess_singleton_isolated="1",
        OMP_WAIT_POLICY="passive", OPENBLAS_NUM_THREADS="1")
    if ranks * threads > len(cores()):
        settings["OMPI_MCA_mpi_yield_when_idle"] = "1"
        settings["LD_PRELOAD"] = str(BUILD / "tests" / "yield.so")
    return {**settings, **os.environ, "OMP_NUM_THREADS": str(threads)}


def command_line(program, *arguments, ranks=1):
    return [*([*MPIEXEC, "-n", str(ranks)] if ranks > 1 else []), str(BUILD / program), *map(str, arguments)]


def launch(program, *arguments, ranks=1, threads=1, cwd=None, timeout=300, wrapper=()):
    """A hang ends in an exception. With -malloc_dump, PETSc lists what was not freed."""
    command = [*wrapper, *command_line(program, *arguments, "-malloc_dump", ranks=ranks)]
    with subprocess.Popen(command, env=environment(ranks, threads), cwd=cwd, stdin=subprocess.DEVNULL, text=True,
                          stdout=subprocess.PIPE, stderr=subprocess.PIPE, errors="replace") as process:
        try:
            out, err = process.communicate(timeout=timeout)
        except subprocess.TimeoutExpired:
            process.terminate()
            raise
    return subprocess.CompletedProcess(command, process.returncode, out, err)


def leaks(result):
    return [line for line in (result.stdout + result.stderr).splitlines() if " bytes " in line and "() at " in line]
