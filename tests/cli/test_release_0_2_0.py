"""Programs that were written against 0.2.0 keep working, and the files that it stored open whole."""
import gzip
import importlib
import json
import os
import re
import shutil
import subprocess
import sys
from unittest import mock

import h5py
import numpy as np

from cli.test_fclib import R, coupled_local
from support import records, tables
from support.case import Case
from support.launch import BUILD, ROOT

FROZEN = ROOT / "tests" / "releases" / "0.2.0"
NAMES = json.loads((FROZEN / "names.json").read_text())

# petsc.mk ends with a comment that has the build's own flags, such as those of the sanitizers.
MAKEFILE = """
include $(BUILD)/petsc.mk
ifeq ($(origin CC),default)
CC := $(PETSC_CC)
endif
program:
\t$(CC) -std=c11 -D_POSIX_C_SOURCE=200809L -Wall -Wextra -Werror $(DEFINES) -I$(ROOT)/include \
  $(patsubst -I%,-isystem %,$(filter-out -I/usr/include,$(PETSC_CFLAGS))) \
  $(shell tail -n 1 $(BUILD)/petsc.mk | cut -c 2-) $(SOURCE) -o $@ \
  -L$(BUILD)/lib -Wl,-rpath,$(BUILD)/lib -lrelcp $(PETSC_LIBS) -lm
"""

# What says nothing of the scene: how far the output files had got, and where the bodies lie among the ranks.
UNSTABLE = {"Progress": {"file_lengths", "file_hashes", "frames", "frame_points", "group_frames", "group_rows",
                         "frame_time", "frame_checksum"},
            "Joints": {"rank", "point", "first_body", "second_body"},
            "Bodies": {"DMSwarm_pid", "DMSwarm_rank"}}
# The members that identify a row, in the tables whose order is free.
KEYS = {"Bodies": ["ReLCP_id"], "Joints": ["index"], "CarriedForces": ["id", "image", "wall", "part"],
        "FrictionPairs": ["low", "high"], "InnerOptions": ["name"]}
COLUMNS = {"ReLCP_id": "id", "ReLCP_parent": "parent", "ReLCP_position": "x y z", "ReLCP_orientation": "qw qx qy qz",
           "ReLCP_velocity": "vx vy vz", "ReLCP_angular_velocity": "wx wy wz", "ReLCP_force": "fx fy fz",
           "ReLCP_mass": "mass", "ReLCP_fixed": "fixed", "ReLCP_material": "material"}
SIZES = {"sphere": "radius", "spherocylinder": "radius length", "ellipsoid": "a b c", "torus": "radius major_radius",
         "superellipsoid": "a b c"}


def text(characters):
    return characters.tobytes().partition(b"\0")[0].decode()


def read_checkpoint(path):
    """Each table as a dict of its members, with the swarm's fields as the table Bodies. Layout... is left out."""
    with h5py.File(path) as file:
        group = file["Checkpoint"]
        found = {name: {member: table[...][member] for member in table.dtype.names}
                 for name, table in group.items() if not name.startswith(("Layout", "Field"))}
        found["Bodies"] = {text(field["name"]): group[f"Field{k}"][...]["value"]
                           for k, field in enumerate(group["Fields"])}
    for name, table in found.items():
        for member, values in table.items():
            if values.dtype == np.uint8:
                table[member] = np.array([text(row) for row in values])
        if name in KEYS:
            order = np.lexsort(np.column_stack([table[key] for key in KEYS[name]]).T[::-1])
            found[name] = {member: values[order] for member, values in table.items()}
    return found


class Frozen(Case):
    def unpack(self, name):
        self.write(name, gzip.decompress((FROZEN / "stored" / f"{name}.gz").read_bytes()))
        return self.folder / name


class Programs(Case):
    def compile(self, name, defines=""):
        settings = {key: value for key, value in os.environ.items() if key not in ("MAKEFLAGS", "MFLAGS")}
        result = subprocess.run(["make", "-f", "-", f"ROOT={ROOT}", f"BUILD={BUILD}", f"DEFINES={defines}",
                                 f"SOURCE={FROZEN / 'programs' / name}.c"],
                                input=MAKEFILE, cwd=self.folder, env=settings, text=True, capture_output=True)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        return self.folder / "program"

    def assert_passes(self, name):
        program = self.compile(name)
        for ranks in (1, 2):
            self.assertIn("All as expected", self.succeed("", program=program, ranks=ranks))

    def test_interface(self):
        same_soname = os.readlink(BUILD / "lib" / "librelcp.so") == "librelcp.so.1"
        self.assertEqual(self.succeed("", program=self.compile("interface", "-DSAME_SONAME" * same_soname)), "")

    def test_callbacks(self):
        self.assert_passes("callbacks")

    def test_time_stepper_checkpoint_and_impacts(self):
        self.assert_passes("collision")

    def test_own_types(self):
        self.assert_passes("types")


class CommandLines(Case):
    def assert_accepted(self, folder):
        """With -options_left, an argument that nothing reads gives a warning."""
        shutil.copytree(FROZEN / "inputs", self.folder, dirs_exist_ok=True)
        lines = re.findall(rf"^({folder}/\w+) (\d+) (.*(?:\n .*)*)", (FROZEN / "command_lines.txt").read_text(), re.M)
        self.assertEqual(len(lines), 9)
        for program, bodies, arguments in lines:
            with self.subTest(f"{program} {arguments}"):
                final, _ = self.simulate(f"{arguments} -options_left", program=program)
                self.assertEqual(len(final["id"]), int(bodies))

    def test_options(self):
        self.assert_accepted("bin")

    def test_tutorials(self):
        self.assertLessEqual(set(NAMES["tutorials"].split()), set(os.listdir(BUILD / "examples")))
        self.assert_accepted("examples")

    def test_fclib_tutorial(self):
        with h5py.File(self.folder / "problem.h5", "w") as file:
            file.update(coupled_local())
        self.succeed("-f problem.h5 -o r.txt -tol 1e-9 -tao_type apgd -options_left", program="examples/fclib_solve")
        np.testing.assert_allclose(np.loadtxt(self.folder / "r.txt"), R, atol=1e-6)


class Checkpoints(Frozen):
    def assert_same_state(self, stored, again):
        for name, table in stored.items():
            for member in table.keys() - UNSTABLE.get(name, set()):
                with self.subTest(f"{name}/{member}"):
                    np.testing.assert_array_equal(again[name][member], table[member])

    def assert_same_bodies(self, bodies, final):
        own_fields = {name: name for name in bodies if not name.startswith(("ReLCP_", "DMSwarm"))}
        for field, columns in {**COLUMNS, **own_fields}.items():
            np.testing.assert_array_equal(tables.columns(final, *columns.split()).ravel(), bodies[field].ravel(), field)
        self.assertEqual(list(final["shape"]), [list(SIZES)[shape] for shape in bodies["ReLCP_shape"]])
        for k, shape in enumerate(final["shape"]):
            sizes = [final[column][k] for column in SIZES[shape].split()]
            self.assertEqual(sizes, list(bodies["ReLCP_size"][k][:len(sizes)]))

    def assert_columns(self, name, kind, table):
        """Later releases may add columns, but the old ones keep their order."""
        old = f"{NAMES[kind]['all']} {NAMES[kind].get(name, '')}".split()
        self.assertEqual([column for column in table if column in old], old)

    def assert_opens_whole(self, name, bound=None):
        stored = read_checkpoint(self.unpack(f"{name}.h5"))
        step, settings = int(stored["Progress"]["step"][0]), stored["Settings"]
        boundary = [("none", "wall", "periodic")[kind] for kind in settings["boundary"][0]]
        for ranks in (1, 2):
            final, _ = self.simulate(f"-relcp_restart {name}.h5 -relcp_checkpoint again.h5", ranks=ranks)
            self.assert_same_bodies(stored["Bodies"], final)
            self.assert_same_state(stored, read_checkpoint(self.folder / "again.h5"))

            final, steps = self.simulate(f"-relcp_restart {name}.h5 -relcp_wall_forces loads.csv "
                                         f"-ts_max_steps {step + 5}", ranks=ranks)
            self.assertEqual(list(steps["step"]), list(range(step + 1, step + 6)))
            self.assertAlmostEqual(steps["time"][-1], stored["Progress"]["time"][0] + steps["dt"].sum())
            box = [steps[side][-1] for side in "x0 x1 y0 y1 z0 z1".split()] if "x0" in steps else settings["box"][0]
            # The independent geometry cannot measure a torus against another shape.
            convex = {column: values[final["shape"] != "torus"] for column, values in final.items()}
            self.assert_bound(convex, steps, bound or settings["tol"][0], box, boundary)
            self.assertLessEqual(max(steps.get("joint_error", [0])), settings["tol"][0])
            self.assert_columns(name, "final table", final)
            self.assert_columns(name, "step table", steps)
            self.assert_columns(name, "wall table", tables.read(self.folder / "loads.csv"))

    def test_friction_walls_and_joints(self):
        self.assert_opens_whole("friction")

    def test_impacts(self):
        self.assert_opens_whole("impacts")

    def test_inflow(self):
        self.assert_opens_whole("inflow")

    def test_multisphere(self):
        """This type keeps no tolerance: two bodies sink into the grooves between each other's spheres."""
        self.assert_opens_whole("multisphere", bound=0.1)

    def test_colony(self):
        self.assert_opens_whole("colony")

    def test_shear(self):
        self.assert_opens_whole("shear")

    def test_links(self):
        self.assert_opens_whole("links")

    def test_prescribed_body(self):
        self.assert_opens_whole("collision")


class Trajectories(Frozen):
    def test_a_restart_continues_it(self):
        self.unpack("friction.h5")
        for ranks in (1, 2):
            path = self.unpack("friction.vtkhdf")
            before = records.frames(path)
            self.succeed("-relcp_restart friction.h5 -relcp_trajectory friction.vtkhdf -ts_max_steps 22", ranks=ranks)
            after = records.frames(path)
            self.assertEqual([frame[0] for frame in after], [0, 10, 20, 22])
            for (_, _, old), (_, _, new) in zip(before, after):
                self.assertLessEqual(old.items(), new.items())

    def test_a_run_starts_from_its_last_frame(self):
        bodies = read_checkpoint(self.unpack("friction.h5"))["Bodies"]
        self.unpack("friction.vtkhdf")
        final, _ = self.simulate("-relcp_bodies friction.vtkhdf -ts_max_steps 0")
        np.testing.assert_array_equal(final["centre"], bodies["ReLCP_position"])
        np.testing.assert_array_equal(final["charge"], bodies["charge"])

    def test_the_python_reader(self):
        with mock.patch.object(sys, "path", [str(BUILD / "lib" / "python"), *sys.path]):
            reader = importlib.import_module("relcp_plot")
        path, box = self.unpack("friction.vtkhdf"), [[0, 4], [0, 4], [0, 9]]
        with reader.Trajectory(path) as run:
            self.assertEqual((len(run), list(run.steps), [len(frame) for frame in run]), (3, [0, 10, 20], [10] * 3))
            self.assertEqual((run.version, run.format_version, tuple(run.boundary)), ("0.2.0", 1, ("wall",) * 3))
            self.assertEqual((run.box.tolist(), run.bounds.tolist()), (box, [box] * 3))
            self.assertIn("-relcp_friction 0.2", run.options)
            np.testing.assert_allclose(run.times, [0, 0.2, 0.4])
            last = run[-1]
        self.assertIsInstance(last, reader.Frame)
        self.assertEqual((round(last.time, 12), last.step, last.box.tolist(), last.shear_shift), (0.4, 20, box, 0))
        with h5py.File(path) as file:
            rows = 20 + np.argsort(file["VTKHDF/PointData/id"][20:])
            np.testing.assert_array_equal(last.positions, file["VTKHDF/Points"][...][rows])
            for name, array in file["VTKHDF/PointData"].items():
                for values in (last[name], getattr(last, name), last.arrays[name]):
                    np.testing.assert_array_equal(values, array[...][rows], name)
            for kind, names in NAMES["reader"].items():
                group, found = file["ReLCP"][kind], getattr(last, kind.lower())
                self.assertIsInstance(found, getattr(reader, kind))
                self.assertGreater(len(found), 0)
                for name in names.split():
                    np.testing.assert_array_equal(getattr(found, name), group[name][group["Offsets"][2]:], name)
        for kind, names in NAMES["reader's numbers"].items():
            for number, name in enumerate(names.split()):
                self.assertEqual(getattr(reader, kind)[name], number)
        self.assertTrue(issubclass(reader.InputError, ValueError))
        self.assertRaises(reader.InputError, reader.Trajectory, self.unpack("friction.h5"))
