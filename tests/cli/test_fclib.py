"""The FCLIB tutorial, on problems with closed-form answers and on files of the public collection."""
import itertools
import re
import shlex

import h5py
import numpy as np
from scipy import sparse
from scipy.linalg import block_diag
from scipy.sparse.linalg import factorized

from support.case import Case
from support.launch import launch

PROGRAM = "examples/fclib_solve"
STORAGES = ("columns", "rows", "triplets")
TYPES = ("pgs", "apgd")

# Each row is mu, r and u of a contact: it sticks, slides, is open, has no friction, and slides with mu above 1.
CONTACTS = np.array([[0.5, 2, 0.3, -0.4, 0, 0, 0],
                     [0.5, 2, -0.6, 0.8, 0, 1.5, -2],
                     [0.3, 0, 0, 0, 0.7, 5, 1],
                     [0.0, 3, 0, 0, 0, -1, 2],
                     [1.5, 1, 0, -1.5, 0, 0, 0.25]])
MU, R, U = CONTACTS[:, 0], CONTACTS[:, 1:4].ravel(), CONTACTS[:, 4:].ravel()


def stored(name, dense, storage):
    """Triplets come backwards and in two unequal parts. All arrays have room to spare, as in the collection."""
    if storage == "triplets":
        entries = sparse.coo_matrix(dense)
        i, p = np.tile(entries.row[::-1], 2), np.tile(entries.col[::-1], 2)
        x, nz = np.outer([1.5, -0.5], entries.data[::-1]).ravel(), len(i)
    else:
        matrix, nz = (sparse.csr_matrix(dense), -2) if storage == "rows" else (sparse.csc_matrix(dense), -1)
        p, i, x = matrix.indptr, matrix.indices, matrix.data
    fields = dict(m=[len(dense)], n=[dense.shape[1]], nz=[nz], nzmax=[len(x) + 1], p=p, i=np.append(i, -7))
    return {f"{name}/x": np.append(x, np.nan), **{f"{name}/{key}": np.int32(value) for key, value in fields.items()}}


def local_problem(W, q, mu, storage="columns", spacedim=3):
    fields = {**stored("W", W, storage), "vectors/q": q, "vectors/mu": mu, "spacedim": [spacedim]}
    return {f"fclib_local/{name}": value for name, value in fields.items()}


def global_problem(M, H, f, w, mu, storage="columns", spacedim=3):
    fields = {**stored("M", M, storage), **stored("H", H, storage), "vectors/f": f, "vectors/w": w, "vectors/mu": mu,
              "spacedim": [spacedim]}
    return {f"fclib_global/{name}": value for name, value in fields.items()}


def coupled_local(storage="columns"):
    """W is far from symmetric, and its couplings are weak enough for the solution to be unique."""
    W = np.diag(np.tile([1.0, 3.5, 3.0], 5)) + np.random.default_rng(1).uniform(-0.06, 0.06, (15, 15))
    return local_problem(W, U - W @ R, MU, storage)


def coupled_global(storage="columns"):
    """M has full blocks of several sizes, whose velocities are shuffled, and H leaves some of those alone."""
    generator = np.random.default_rng(2)
    roots = [np.eye(n) * generator.uniform(1, 2) + generator.uniform(-0.1, 0.1, (n, n)) for n in (6, 1, 3, 8, 2)]
    order = generator.permutation(20)
    M = block_diag(*(root @ root.T for root in roots))[np.ix_(order, order)]
    H = (np.eye(20, 15) + generator.uniform(-0.03, 0.03, (20, 15)) * (np.arange(20) < 17)[:, None])[order]
    v = generator.uniform(-1, 1, 20)
    return global_problem(M, H, M @ v - H @ R, U - H.T @ v, MU, storage)


def read_matrix(group):
    shape, nz = (group["m"][0], group["n"][0]), group["nz"][0]
    p, i, x = (group[name][()] for name in "pix")
    if nz >= 0:
        return sparse.csc_matrix((x[:nz], (i[:nz], p[:nz])), shape)
    return (sparse.csc_matrix if nz == -1 else sparse.csr_matrix)((x, i, p), shape).tocsc()


def relative_error(path, r):
    with h5py.File(path) as file:
        if "fclib_local" in file:
            group = file["fclib_local"]
            q = group["vectors/q"][()]
            u = read_matrix(group["W"]) @ r + q
        else:
            group = file["fclib_global"]
            H, solve = read_matrix(group["H"]), factorized(read_matrix(group["M"]))
            q = H.T @ solve(group["vectors/f"][()]) + group["vectors/w"][()]
            u = H.T @ solve(H @ r) + q
        friction = group["vectors/mu"][()]
    errors = []
    for mu, impulse, velocity in zip(friction, r.reshape(-1, 3), u.reshape(-1, 3)):
        z = impulse - velocity - [mu * np.linalg.norm(velocity[1:]), 0, 0]
        side = np.linalg.norm(z[1:])
        if mu * side <= -z[0]:
            z[:] = 0
        elif side > mu * z[0]:
            edge = np.array([1, *(mu * z[1:] / side)])
            z = edge * (edge @ z) / (edge @ edge)
        errors.append(impulse - z)
    return np.linalg.norm(errors) / np.linalg.norm(q)


class Fclib(Case):
    def save(self, fields):
        with h5py.File(self.folder / "problem.hdf5", "w") as file:
            for name, value in fields.items():
                if value is not None:
                    file[name] = value

    def impulses(self):
        return np.array((self.folder / "r.txt").read_text().split(), float)

    def assert_solves(self, fields, expected, options="", **layout):
        self.save(fields)
        self.succeed(f"-f problem.hdf5 -o r.txt -tol 1e-12 {options}", program=PROGRAM, **layout)
        np.testing.assert_allclose(self.impulses(), expected, rtol=0, atol=1e-9)

    def assert_refuses(self, text, options="", name="problem.hdf5", **layout):
        result = launch(PROGRAM, "-f", name, "-o", "r.txt", *options.split(), cwd=self.folder, timeout=120, **layout)
        errors = [line for line in result.stderr.splitlines() if line.startswith(f"fclib_solve: error: {name}: ")]
        self.assertEqual((result.returncode, len(errors)), (1, 1), result.stdout + result.stderr)
        self.assertIn(text, errors[0])
        self.assertNotRegex(result.stderr, "PETSC ERROR|HDF5-DIAG")
        self.assertFalse((self.folder / "r.txt").exists())

    def test_every_storage(self):
        for problem, storage, kind in itertools.product((coupled_local, coupled_global), STORAGES, TYPES):
            with self.subTest(problem=problem.__name__, storage=storage, type=kind):
                self.assert_solves(problem(storage), R, f"-tao_type {kind}")
        self.assertRegex((self.folder / "r.txt").read_text(), r"\A(-?\d\.\d{16}e[-+]\d+\n){15}\Z")

    def test_triplets_with_rows_in_p(self):
        fields = coupled_global("triplets")
        i, p = "fclib_global/H/i", "fclib_global/H/p"
        self.assert_solves({**fields, i: fields[p], p: fields[i]}, R)

    def test_in_parallel(self):
        for ranks, problem, kind in [(2, coupled_local, "pgs"), (3, coupled_local, "apgd"), (3, coupled_global, "pgs"),
                                     (4, coupled_global, "apgd")]:
            self.assert_solves(problem(), R, f"-tao_type {kind}", ranks=ranks)

    def test_thrown_ball_slides_or_rolls(self):
        """A unit ball of mass 2 lands at speed 1. To roll, it must lose 2/7 of its speed of 7 along the floor."""
        M, f = np.diag([2, 2, 2, 0.8, 0.8, 0.8]), [14, 0, -2, 0, 0, 0]
        H = np.array([[0, 0, 1, 0, 0, 0], [1, 0, 0, 0, -1, 0], [0, 1, 0, 1, 0, 0]], float).T
        for (mu, drag), (kind, ranks) in itertools.product([(0, 0), (0.3, 0.6), (3, 4)], [("pgs", 3), ("apgd", 2)]):
            ball = global_problem(M, H, f, np.zeros(3), [mu])
            self.assert_solves(ball, [2, -drag, 0], f"-tao_type {kind}", ranks=ranks)

    def test_planar_problems(self):
        W, r, u = np.eye(4) + 0.1, np.array([2, -1, 1, 0.2]), np.array([0, 3, 0, 0])
        H = np.array([[0, 1, 0], [1, 0, 1]], float).T
        for kind, ranks in zip(TYPES, (1, 3)):
            self.assert_solves(local_problem(W, u - W @ r, [0.5, 0.5], "rows", 2), r, f"-tao_type {kind}", ranks=ranks)
            # A disc of mass 1 rolls once it has lost a third of its speed.
            disc = global_problem(np.diag([1, 1, 0.5]), H, [3, -2, 0], [0, 0], [0.9], spacedim=2)
            self.assert_solves(disc, [2, -1], f"-tao_type {kind}")

    def test_very_light_and_heavy_bodies(self):
        W = np.eye(15) + 0.05
        for mass, kind in itertools.product((1e-12, 1e6), TYPES):
            self.save(local_problem(W / mass, U - W @ R, MU))
            self.succeed(f"-f problem.hdf5 -o r.txt -tao_type {kind}", program=PROGRAM)
            np.testing.assert_allclose(self.impulses() / mass, R, rtol=0, atol=1e-4)

    def test_nothing_to_do(self):
        for kind, ranks in zip(TYPES, (1, 2)):
            at_rest = local_problem(np.eye(6), np.zeros(6), [0.5, 0])
            self.assert_solves(at_rest, np.zeros(6), f"-tao_type {kind}", ranks=ranks)
            self.assert_solves(local_problem(np.eye(0), [], []), [], f"-tao_type {kind}", ranks=ranks)
        self.assert_solves(global_problem(np.eye(2), np.eye(2, 0), [1, 1], [], []), [])

    def test_stored_answers_are_ignored(self):
        self.save({**coupled_local(), "solution/r": R, "guesses/1/r": R, "guesses/number_of_guesses": [1]})
        for kind, ranks in zip(TYPES, (1, 2)):
            self.assert_refuses("did not converge", f"-tao_type {kind} -tao_max_it 1", ranks=ranks)

    def test_problem_without_a_solution(self):
        """Two walls overlap the body between them."""
        self.save(local_problem(np.kron([[1, -1], [-1, 1]], np.eye(3)), [-1, 0, 0, -1, 0, 0], [0.3, 0.3]))
        for kind in TYPES:
            self.assert_refuses("did not converge", f"-tao_type {kind}")

    def test_bad_files(self):
        self.assert_refuses("No such file", ranks=2)
        self.write("problem.hdf5", "1 2 3\n")
        self.assert_refuses("not an HDF5 file")
        self.save(coupled_local())
        self.write("problem.hdf5", (self.folder / "problem.hdf5").read_bytes()[:3000])
        self.assert_refuses("damaged")
        self.save({"other": [1]})
        self.assert_refuses("neither")

    def test_bad_local_problems(self):
        good = coupled_local()
        starts, rows, values = (good[f"fclib_local/W/{name}"] for name in "pix")
        for text, changes in [
                ("vectors/q is missing", {"vectors/q": None}), ("vectors/q has 14", {"vectors/q": U[1:]}),
                ("call for 12", {"vectors/mu": MU[1:]}), ("vectors/mu is -0.5", {"vectors/mu": -MU}),
                ("vectors/q is not finite", {"vectors/q": U + np.inf}), ("as numbers", {"vectors/q": "text"}),
                ("spacedim is 4", {"spacedim": [4]}), ("W is 15 x 12", {"W/n": [12]}),
                ("not one integer", {"W/m": [15, 15]}), ("no storage", {"W/nz": [-3]}),
                ("fewer than", {"W/nz": [1000]}), ("W/p has 15", {"W/p": starts[1:]}),
                ("does not rise", {"W/p": starts[::-1]}), ("does not rise", {"W/x": values[:100]}),
                ("index outside", {"W/i": rows + 1}), ("index outside", {"W/i": rows - 1}),
                ("W/x is not finite", {"W/x": values[::-1]}),
                ("equality constraints", {**stored("V", np.ones((15, 1)), "rows"), "vectors/s": [0]})]:
            with self.subTest(text):
                self.save({**good, **{f"fclib_local/{name}": value for name, value in changes.items()}})
                self.assert_refuses(text)

    def test_bad_global_problems(self):
        for text, changes in [
                ("vectors/f has 3", {"vectors/f": [1, 2, 3]}), ("vectors/w has 3", {"vectors/w": [1, 2, 3]}),
                ("H is 19 x 15", stored("H", np.eye(19, 15), "rows")),
                ("not positive definite", stored("M", np.diag(np.arange(20.0)), "rows")),
                ("not positive definite", stored("M", np.ones((20, 20)), "rows")),
                ("not positive definite", stored("M", np.kron(np.eye(10), [[1, 2], [2, 1]]), "rows")),
                ("equality constraints", {**stored("G", np.ones((20, 1)), "rows"), "vectors/b": [0]})]:
            with self.subTest(text):
                self.save({**coupled_global(), **{f"fclib_global/{name}": value for name, value in changes.items()}})
                self.assert_refuses(text, ranks=2)

    def test_bad_options(self):
        self.save(coupled_local())
        self.assert_refuses("cannot solve Coulomb's law", "-tao_type blmvm")
        self.assert_refuses("-tol", "-tol 0")
        self.assert_refuses("overwrite", "-o ./problem.hdf5")
        self.assert_refuses("cannot write absent/r.txt", "-o absent/r.txt", ranks=2)

    def test_public_files(self):
        for name in ("Box_Stacks-i0122-82-5", "Capsules-i125-1213", "Spheres-i099-356-679"):
            path = self.outside_data(f"fclib/{name}.hdf5")
            for options, ranks in [("", 1), ("", 4), ("-tao_type apgd", 1), ("-tao_type apgd", 3)]:
                with self.subTest(name=name, options=options, ranks=ranks):
                    log = self.succeed(f"-f {path} -o r.txt {options}", program=PROGRAM, ranks=ranks)
                    error = relative_error(shlex.split(path)[0], self.impulses())
                    self.assertLess(error, 1e-6)
                    self.assertAlmostEqual(float(re.search(r"Error: (\S+)", log)[1]), error, delta=1e-11)
