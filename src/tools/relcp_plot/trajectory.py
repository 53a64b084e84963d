"""The reader of trajectories. docs/files.md gives the layout."""
from __future__ import annotations

import operator
import os
from collections.abc import Iterator
from dataclasses import MISSING, fields
from typing import Any, TypeVar

import h5py
import numpy as np

from .errors import InputError
from .frame import Array, Contacts, Frame, Joints, Walls

FORMAT_VERSION = 1
BOUNDARY_NAMES = ("none", "wall", "periodic")
Rows = TypeVar("Rows", Contacts, Walls, Joints)


def _text(value: object) -> str:
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def _open(path: str) -> Any:
    with open(path, "rb"):  # the system's message for a missing file is plainer than HDF5's
        pass
    if not h5py.is_hdf5(path):
        raise InputError(f"{path} is not a ReLCP trajectory: it is not an HDF5 file")
    try:
        return h5py.File(path, "r", locking=False)  # a run may still hold the lock
    except OSError:
        try:
            return h5py.File(path, "r")  # HDF5 insists on the lock if this process has the file open with one
        except OSError as error:
            raise InputError(f"{path} is damaged: {error}") from error


class Trajectory:
    """The sequence of the frames that were complete when the file was opened. Each is read on demand."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = os.fspath(path)
        self._file = _open(self.path)
        try:
            self._read_header()
        except BaseException:
            self.close()
            raise

    def _read_header(self) -> None:
        if "VTKHDF" not in self._file or "ReLCP" not in self._file or "FormatVersion" not in self._file["ReLCP"].attrs:
            raise InputError(f"{self.path} is not a ReLCP trajectory: it lacks /VTKHDF or /ReLCP's FormatVersion")
        header = self._file["ReLCP"].attrs
        self.format_version = int(header["FormatVersion"])
        if self.format_version > FORMAT_VERSION:
            raise InputError(f"{self.path} has format version {self.format_version}, but this reader knows only "
                             f"versions up to {FORMAT_VERSION}; use a newer ReLCP")
        try:
            self.version = _text(header["Version"])
            self.options = _text(header["Options"]).strip()
            self.box: Array = np.reshape(header["Box"], (3, 2))
            self.boundary = tuple(BOUNDARY_NAMES[kind] for kind in header["Boundary"])
            count = int(self._file["VTKHDF/Steps"].attrs["NSteps"])
            self.times: Array = self._file["VTKHDF/Steps/Values"][:count] if count else np.zeros(0)
            self.steps: Array = self._file["ReLCP/Step"][:count] if count else np.zeros(0, np.int64)
            moves = count and "Bounds" in self._file["ReLCP"]
            self.bounds: Array = np.reshape(self._file["ReLCP/Bounds"][:count] if moves else [self.box] * count,
                                            (count, 3, 2))
            self._shifts: Array = self._file["ReLCP/ShearShift"][:count] if moves else np.zeros(count)
        except (KeyError, IndexError, ValueError, OSError) as error:
            raise InputError(f"{self.path} is damaged: {error}") from error

    def __len__(self) -> int:
        return len(self.times)

    def __iter__(self) -> Iterator[Frame]:
        return (self[index] for index in range(len(self)))

    def __getitem__(self, index: int) -> Frame:
        if not -len(self) <= operator.index(index) < len(self):
            raise IndexError(f"frame {index} is out of range: {self.path} has {len(self)} frames")
        if not self._file:
            raise ValueError(f"{self.path} has been closed")
        try:
            return self._read_frame(index % len(self))
        except (KeyError, IndexError, OSError) as error:
            raise InputError(f"{self.path} is damaged at frame {index}: {error}") from error

    def _read_frame(self, index: int) -> Frame:
        grid = self._file["VTKHDF"]
        first = int(grid["Steps/PointOffsets"][index])
        rows = slice(first, first + int(grid["NumberOfPoints"][index]))
        order = np.argsort(grid["PointData/id"][rows])
        arrays = {name: dataset[rows][order] for name, dataset in grid["PointData"].items()}
        return Frame(grid["Points"][rows][order], arrays, float(self.times[index]), int(self.steps[index]),
                     self._read_group("Contacts", Contacts, index), self._read_group("Walls", Walls, index),
                     self._read_group("Joints", Joints, index),
                     self.bounds[index], float(self._shifts[index]))

    def _read_group(self, name: str, kind: type[Rows], index: int) -> Rows | None:
        if name not in self._file["ReLCP"]:
            return None
        group = self._file["ReLCP"][name]
        first, count = int(group["Offsets"][index]), int(group["Counts"][index])
        if not count and not group.keys() - {"Offsets", "Counts"}:
            return None
        arrays = {column.name: group[column.name][first:first + count] for column in fields(kind)
                  if column.default is MISSING or column.name in group}
        if any(len(array) != count for array in arrays.values()):
            raise IndexError(f"/ReLCP/{name} has too few rows")
        return kind(**arrays)

    def close(self) -> None:
        self._file.close()

    def __enter__(self) -> Trajectory:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
