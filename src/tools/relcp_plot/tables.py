"""The reader of body tables and step tables, in the CSV dialects that relcp itself reads."""
from __future__ import annotations

import csv
from pathlib import Path

import numpy as np

from .errors import InputError
from .frame import Array, Frame, Shape

SHAPE_NAMES = {shape.name.lower(): shape for shape in Shape} | {"capsule": Shape.SPHEROCYLINDER}
SIZE_COLUMNS = {Shape.SPHERE: ("radius",), Shape.SPHEROCYLINDER: ("radius", "length"),
                Shape.ELLIPSOID: ("a", "b", "c"), Shape.TORUS: ("radius", "major_radius"),
                Shape.SUPERELLIPSOID: ("a", "b", "c")}
VECTOR_COLUMNS = {"velocity": ("vx", "vy", "vz"), "angular_velocity": ("wx", "wy", "wz"), "force": ("fx", "fy", "fz")}
GEOMETRY_COLUMNS = {"id", "shape", "qw", "qx", "qy", "qz", "size", "orientation"}


class Table:
    """Columns of text by lower-case name."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            lines = {number: line for number, line in enumerate(file, 1)
                     if line.strip(' \t\n,;"') and not line.lstrip().startswith("#")}
        if not lines:
            raise InputError(f"{path} is empty")
        delimiter = max(",;\t", key=next(iter(lines.values())).count)
        try:
            header, *rows = csv.reader(lines.values(), delimiter=delimiter, skipinitialspace=True)
        except csv.Error as error:
            raise InputError(f"{path} is not a CSV table: {error}") from error
        names = [name.strip().lower() for name in header]
        self.is_step_table = {"step", "time"} <= set(names) and not {"radius", "a"} & set(names)
        if not self.is_step_table and not {"radius", "a"} & set(names):
            raise InputError(f"{path} is not a trajectory, a body table (with the column radius, or a, b and c) "
                             "or a step table (with the columns step and time)")
        self._line_numbers = list(lines)[1:]
        for index, row in enumerate(rows):
            if len(row) != len(names):
                raise self.error(index, f"{len(row)} cells, but the header has {len(names)}")
        self.columns = {name: [row[k] for row in rows] for k, name in enumerate(names) if name}

    def __len__(self) -> int:
        return len(self._line_numbers)

    def error(self, row: int, message: str) -> InputError:
        return InputError(f"{self.path}:{self._line_numbers[row]}: {message}")

    def require(self, valid: Array, message: str) -> None:
        if not valid.all():
            raise self.error(int(np.argmin(valid)), message)

    def numbers(self, name: str, default: float = 0.0) -> Array:
        values = np.full(len(self), default)
        for row, cell in enumerate(self.columns.get(name, ())):
            try:
                if cell.strip():
                    values[row] = float(cell)
            except ValueError:
                raise self.error(row, f"{name}: {cell.strip()!r} is not a number") from None
        return values


def _ids(table: Table) -> Array:
    ids = np.arange(len(table), dtype=np.int64)
    for row, cell in enumerate(table.columns.get("id", ())):
        try:
            if cell.strip():  # digits do not go through float, which would round large ids
                ids[row] = int(cell) if cell.strip().lstrip("+-").isdigit() else int(float(cell))
        except (ValueError, OverflowError):
            raise table.error(row, f"id: {cell.strip()!r} is not a 64-bit integer") from None
    return ids


def _shapes_and_sizes(table: Table, columns: dict[str, Array]) -> tuple[Array, Array]:
    def column(name: str) -> Array:
        return columns.get(name, np.zeros(len(table)))

    shapes = np.select([column("major_radius") > 0, column("a") > 0, column("length") > 0],
                       [Shape.TORUS, Shape.ELLIPSOID, Shape.SPHEROCYLINDER], Shape.SPHERE)
    for row, cell in enumerate(table.columns.get("shape", ())):
        name = cell.strip().lower()
        if name and name not in SHAPE_NAMES:
            raise table.error(row, f"shape: {name!r} is not one of {', '.join(SHAPE_NAMES)}")
        if name:
            shapes[row] = SHAPE_NAMES[name]
    sizes = np.zeros((len(table), 3))
    for shape, names in SIZE_COLUMNS.items():
        chosen = shapes == shape
        for k, name in enumerate(names):
            table.require(~chosen | (np.isfinite(column(name)) & (column(name) > 0)), f"{name}: must be positive")
            sizes[chosen, k] = column(name)[chosen]
    return shapes, sizes


def read_bodies(table: Table) -> Frame:
    """Names the arrays as a trajectory does. The other columns stay, so that each can be a colour."""
    arrays = {name: table.numbers(name) for name in table.columns if name not in GEOMETRY_COLUMNS}

    def vectors(*names: str) -> Array:
        return np.column_stack([arrays.pop(name, np.zeros(len(table))) for name in names])

    positions = vectors("x", "y", "z")
    table.require(np.isfinite(positions).all(axis=1), "x, y, z: must be finite")
    orientation = np.column_stack([table.numbers("qw", 1.0), *(table.numbers(name) for name in ("qx", "qy", "qz"))])
    norm = np.linalg.norm(orientation, axis=1)
    table.require(np.isfinite(norm) & (norm > 0), "qw, qx, qy, qz: must be finite and not all zero")
    arrays["shape"], arrays["size"] = _shapes_and_sizes(table, arrays)
    arrays["shape_parameters"] = exponents = vectors("shape_1", "shape_2")
    sound = (exponents[:, 0] > 1) & ((exponents[:, 1] > 1) | (exponents[:, 1] == 0))
    table.require((arrays["shape"] != Shape.SUPERELLIPSOID) | sound, "shape_1, shape_2: must be above 1")
    arrays.update({name: vectors(*parts) for name, parts in VECTOR_COLUMNS.items()})
    arrays.update(id=_ids(table), orientation=orientation / norm[:, None])
    order = np.argsort(arrays["id"])
    return Frame(positions[order], {name: array[order] for name, array in arrays.items()})
