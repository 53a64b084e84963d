"""The FCLIB files in $RELCP_DATA/fclib, solved by pgs, by apgd and by Siconos numerics, on one core.

Only the solve is timed: not reading, nor forming W, nor converting it to the storage that a solver likes best. Every
answer is checked by the same measure. Siconos's solvers stop on measures of their own, so each gets the loosest
tolerance, and then the fewest iterations, found at which its answer passes.
"""
import importlib
import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
import warnings
from dataclasses import dataclass, field
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, Optional

import h5py
import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.linalg import splu

from runs import BUILD, print_header, print_row

Vector = NDArray[np.float64]
TARGET = 1e-6
MOST_ITERATIONS = 200_000
REPEATS = 7  # the fastest counts
PATIENCE = 15  # seconds that one of Siconos's solvers gets to find its first passing answer, or a better one


@dataclass
class Problem:
    W: Any
    q: Vector
    mu: Vector
    global_form: Optional[tuple[Any, Any, Vector, Vector]] = None  # M, H, f, w

    def error(self, impulses: Vector) -> float:
        r, u = impulses.reshape(-1, 3), (self.W @ impulses + self.q).reshape(-1, 3)
        normal, tangent = r[:, 0] - u[:, 0] - self.mu * np.linalg.norm(u[:, 1:], axis=1), r[:, 1:] - u[:, 1:]
        side = np.linalg.norm(tangent, axis=1)
        normal = np.maximum(0, np.maximum(normal, (normal + self.mu * side) / (1 + self.mu ** 2)))
        tangent *= np.minimum(1, self.mu * normal / np.maximum(side, 1e-300))[:, None]
        return float(np.linalg.norm(r - np.column_stack([normal, tangent])) / np.linalg.norm(self.q))


@dataclass(order=True)
class Result:
    seconds: float
    iterations: int
    error: float


@dataclass
class Method:
    """Names are those of Siconos's constants, without SICONOS_."""

    solver: str
    contact_solver: str = ""
    settings: dict[str, int] = field(default_factory=dict)


# The light test looks only at the change of a sweep, which saves NSGS a product.
LIGHT = {"FRICTION_3D_IPARAM_ERROR_EVALUATION": 1}
FREEZING = {**LIGHT, "FRICTION_3D_NSGS_FREEZING_CONTACT": 10}
BALANCED = {"FRICTION_3D_ADMM_IPARAM_RHO_STRATEGY": 2}
METHODS = {
    "NSGS": Method("FRICTION_3D_NSGS", settings=LIGHT),
    "NSGS, Newton": Method("FRICTION_3D_NSGS", "FRICTION_3D_ONECONTACT_NSN", LIGHT),
    "NSGS, one projection": Method("FRICTION_3D_NSGS", "FRICTION_3D_ONECONTACT_ProjectionOnCone", LIGHT),
    "NSGS, projections": Method("FRICTION_3D_NSGS", "FRICTION_3D_ONECONTACT_ProjectionOnConeWithLocalIteration", LIGHT),
    "NSGS, freezing": Method("FRICTION_3D_NSGS", settings=FREEZING),
    "NSGS, Newton, freezing": Method("FRICTION_3D_NSGS", "FRICTION_3D_ONECONTACT_NSN", FREEZING),
    "ADMM": Method("FRICTION_3D_ADMM"),
    "ADMM, balanced": Method("FRICTION_3D_ADMM", settings=BALANCED),
    "Alart-Curnier Newton": Method("FRICTION_3D_NSN_AC"),
    "proximal Newton": Method("FRICTION_3D_PROX"),
    "extragradient": Method("FRICTION_3D_VI_EG"),
    "fixed point": Method("FRICTION_3D_VI_FPP"),
    "global ADMM": Method("GLOBAL_FRICTION_3D_ADMM"),
    "global ADMM, balanced": Method("GLOBAL_FRICTION_3D_ADMM", settings=BALANCED),
}


def read_matrix(group: Any) -> Any:
    shape, nz = (group["m"][0], group["n"][0]), group["nz"][0]
    p, i, x = (group[name][()] for name in "pix")
    if nz >= 0:
        return sparse.csc_matrix((x[:nz], (i[:nz], p[:nz])), shape)
    return (sparse.csc_matrix if nz == -1 else sparse.csr_matrix)((x, i, p), shape).tocsc()


def read_problem(path: Path) -> Problem:
    with h5py.File(path) as file:
        if "fclib_local" in file:
            group = file["fclib_local"]
            return Problem(read_matrix(group["W"]), group["vectors/q"][()], group["vectors/mu"][()])
        group = file["fclib_global"]
        M, H = read_matrix(group["M"]), read_matrix(group["H"])
        f, w, mu = (group["vectors"][name][()] for name in ("f", "w", "mu"))
    solve = splu(M).solve
    responses = sparse.hstack([sparse.csc_matrix(solve(H[:, k:k + 96].toarray())) for k in range(0, len(w), 96)])
    return Problem((H.T @ responses).tocsc().sorted_indices(), H.T @ solve(f) + w, mu, (M, H, f, w))


def run_ours(path: Path, problem: Problem, tao_type: str) -> Optional[Result]:
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder) / "r.txt"
        command = [str(BUILD / "examples" / "fclib_solve"), "-f", str(path), "-o", str(output), "-tao_type", tao_type,
                   "-tol", str(TARGET)]
        process = subprocess.run(command, stdout=subprocess.PIPE, text=True)
        if process.returncode:
            return None
        log = dict(line.split(": ") for line in process.stdout.splitlines())
        result = Result(float(log["Solve time"].split()[0]), int(log["Iterations"]), problem.error(np.loadtxt(output)))
    return result if result.error <= TARGET else None


def run_siconos(problem: Problem, method: Method, tolerance: float, limit: int, blocks: bool) -> Result:
    """The problem is built anew, because a solver may leave its factors in it."""
    numerics = importlib.import_module("siconos.numerics")
    options = numerics.SolverOptions(getattr(numerics, f"SICONOS_{method.solver}"))
    if method.contact_solver:
        numerics.solver_options_update_internal(options, 0, getattr(numerics, f"SICONOS_{method.contact_solver}"))
    for name, value in {"IPARAM_MAX_ITER": limit, **method.settings}.items():
        options.iparam[getattr(numerics, f"SICONOS_{name}")] = value
    options.dparam[numerics.SICONOS_DPARAM_TOL] = tolerance
    r, u = np.zeros_like(problem.q), np.zeros_like(problem.q)
    if problem.global_form and method.solver.startswith("GLOBAL"):
        M, H, f, w = (part.copy() for part in problem.global_form)
        theirs = numerics.GlobalFrictionContactProblem()
        theirs.dimension, theirs.numberOfContacts = 3, len(problem.mu)
        theirs.M, theirs.H, theirs.q, theirs.b, theirs.mu = M, H, f, w, problem.mu.copy()
        driver, arguments = numerics.gfc3d_driver, [theirs, r, u, np.zeros_like(f)]
    else:
        W = numerics.SBM_from_csparse(3, problem.W)[1] if blocks else problem.W.copy()
        theirs = numerics.FrictionContactProblem(3, W, problem.q.copy(), problem.mu)
        driver, arguments = numerics.fc3d_driver, [theirs, r, u]
    began = time.perf_counter()
    driver(*arguments, options)
    seconds = time.perf_counter() - began
    return Result(seconds, int(options.iparam[numerics.SICONOS_IPARAM_ITER_DONE]), problem.error(r))


def tune_siconos(problem: Problem, method: Method, results: Connection) -> None:
    """Sends every answer that passes: on the way down the tolerances, while bisecting, and in both storages."""
    def attempt(tolerance: float, limit: int = MOST_ITERATIONS, blocks: bool = "NSGS" in method.solver) -> bool:
        result = run_siconos(problem, method, tolerance, limit, blocks)
        if result.error <= TARGET:
            results.send(result)
            counts.append(result.iterations)
        return result.error <= TARGET

    counts: list[int] = []
    warnings.simplefilter("ignore")
    # Siconos prints its warnings unasked. Python's errors must still be seen.
    sys.stderr = os.fdopen(os.dup(2), "w")
    for stream in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    tolerance = next((10.0 ** -k for k in range(1, 13) if attempt(10.0 ** -k)), None)
    if tolerance is None:
        return
    for halvings in range(1, 6):
        looser = tolerance * 10 ** 0.5 ** halvings
        tolerance = looser if attempt(looser) else tolerance
    too_few, enough = 0, counts[-1] + 1
    while enough - too_few > 1:
        middle = (too_few + enough) // 2
        too_few, enough = (too_few, middle) if attempt(tolerance, middle) else (middle, enough)
    for _ in range(REPEATS):
        attempt(tolerance, enough)
    for _ in range(REPEATS):
        attempt(tolerance, enough, "NSGS" not in method.solver)


def best_of_siconos(problem: Problem, method: Method) -> Optional[Result]:
    """In a process of its own, because some solvers crash or never end on some problems."""
    receiver, sender = multiprocessing.Pipe(duplex=False)
    process = multiprocessing.get_context("spawn").Process(target=tune_siconos, args=(problem, method, sender))
    process.start()
    sender.close()
    results: list[Result] = []
    deadline = time.monotonic() + PATIENCE
    try:
        while receiver.poll(max(0, deadline - time.monotonic())):
            results.append(receiver.recv())
            if results[-1] is min(results):
                deadline = time.monotonic() + PATIENCE
    except EOFError:
        pass
    process.kill()
    process.join()
    return min(results, default=None)


def compare() -> None:
    paths = sorted((Path(os.environ.get("RELCP_DATA", "")) / "fclib").glob("*.hdf5"))
    if "RELCP_DATA" not in os.environ or not paths:
        raise SystemExit("set RELCP_DATA to a folder that holds FCLIB files as fclib/*.hdf5")
    try:
        importlib.import_module("siconos.numerics")
    except ImportError as error:
        raise SystemExit(f"Siconos is missing ({error}): install Debian's python3-siconos, "
                         "and pass PYTHON=/usr/bin/python3 to make")
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    for path in paths:
        problem = read_problem(path)
        ours = {name: min(filter(None, (run_ours(path, problem, name) for _ in range(REPEATS))), default=None)
                for name in ("pgs", "apgd")}
        theirs = {f"Siconos {name}": best_of_siconos(problem, method) for name, method in METHODS.items()
                  if problem.global_form or not method.solver.startswith("GLOBAL")}
        best = min(filter(None, theirs.values()), default=None)
        print_header(f"{path.stem}, {len(problem.mu)} contacts, to an error of {TARGET:g}", "Solver", "Milliseconds",
                     "Iterations", "Error", "Speed against the best of Siconos")
        for name, result in {**ours, **theirs}.items():
            if result:
                print_row(name, f"{1e3 * result.seconds:.4g}", result.iterations, f"{result.error:.1e}",
                          f"{best.seconds / result.seconds:.3g}" if best else "")
            else:
                print_row(name, "no answer", "", "", "")
