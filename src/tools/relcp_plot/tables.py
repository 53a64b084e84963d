"""The reader of body tables and step tables."""
from __future__ import annotations

from pathlib import Path

import numpy as np

from .cells import Cells, to_number
from .errors import InputError
from .frame import Array, Frame, Shape

SHAPE_NAMES = {shape.name.lower(): shape for shape in Shape} | {"capsule": Shape.SPHEROCYLINDER}
SIZE_COLUMNS = {Shape.SPHERE: ("radius",), Shape.SPHEROCYLINDER: ("radius", "length"),
                Shape.ELLIPSOID: ("a", "b", "c"), Shape.TORUS: ("radius", "major_radius"),
                Shape.SUPERELLIPSOID: ("a", "b", "c"), Shape.BOX: ("a", "b", "c"), Shape.CYLINDER: ("radius", "length")}
VECTOR_COLUMNS = {"velocity": ("vx", "vy", "vz"), "angular_velocity": ("wx", "wy", "wz"), "force": ("fx", "fy", "fz")}
GEOMETRY_COLUMNS = {"id", "shape", "qw", "qx", "qy", "qz", "size", "orientation"}
BODY_COLUMNS = GEOMETRY_COLUMNS.union("xyz", ["mass", "fixed", "parent", "material", "shape_1", "shape_2"],
                                      *SIZE_COLUMNS.values(), *VECTOR_COLUMNS.values())
HEADER_MARKS = {"radius", "diameter", "a"}


def _is_header(names: list[str], may_be_sentence: bool) -> bool:
    if {"step", "time"} <= set(names):
        return True
    mostly_known = 2 * sum(name in BODY_COLUMNS | HEADER_MARKS for name in names) > len(names)
    return bool(HEADER_MARKS & set(names)) and (mostly_known or not may_be_sentence)


class Table(Cells):
    """Columns of text by lower-case name."""

    def __init__(self, path: Path) -> None:
        super().__init__(path, _is_header)
        if not self.names:
            raise InputError(f"{path} is not a trajectory, a body table (with the column radius, or a, b and c) "
                             "or a step table (with the columns step and time)")
        self.is_step_table = not HEADER_MARKS & set(self.names)
        self.columns = {name: [row[k] for row in self.rows] for k, name in enumerate(self.names) if name}

    def __len__(self) -> int:
        return len(self.rows)

    def require(self, valid: Array, message: str) -> None:
        if not valid.all():
            raise self.error(int(np.argmin(valid)), message)

    def numbers(self, name: str, default: float = 0.0) -> Array:
        values = np.full(len(self), default)
        for row, cell in enumerate(self.columns.get(name, ())):
            try:
                if cell:
                    values[row] = to_number(cell)
            except ValueError:
                raise self.error(row, f"{name}: {cell!r} is not a number") from None
        return values


def _is_number(cell: str) -> bool:
    try:
        to_number(cell)
    except ValueError:
        return False
    return True


def _holds_text(cells: list[str]) -> bool:
    """As in the library: most cells decide, or else the first."""
    texts = [not _is_number(cell) for cell in cells if cell]
    return bool(texts) and 2 * sum(texts) + texts[0] > len(texts)


def _ids(table: Table) -> Array:
    ids = np.arange(len(table), dtype=np.int64)
    for row, cell in enumerate(table.columns.get("id", ())):
        try:
            if cell:  # digits do not go through float, which would round large ids
                ids[row] = int(cell) if cell.lstrip("+-").isdigit() else int(to_number(cell))
        except (ValueError, OverflowError):
            raise table.error(row, f"id: {cell!r} is not a 64-bit integer") from None
    return ids


def _shapes_and_sizes(table: Table, columns: dict[str, Array]) -> tuple[Array, Array]:
    def column(name: str) -> Array:
        return columns.get(name, np.zeros(len(table)))

    shapes = np.select([column("major_radius") > 0, column("a") > 0, column("length") > 0],
                       [Shape.TORUS, Shape.ELLIPSOID, Shape.SPHEROCYLINDER], Shape.SPHERE)
    for row, cell in enumerate(table.columns.get("shape", ())):
        name = cell.lower()
        if name and name not in SHAPE_NAMES:
            raise table.error(row, f"shape: {name!r} is not one of {', '.join(SHAPE_NAMES)}; "
                                   "only a trajectory describes any other")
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
    arrays = {name: table.numbers(name) for name, cells in table.columns.items()
              if name not in GEOMETRY_COLUMNS and (name in BODY_COLUMNS or not _holds_text(cells))}
    if "radius" not in arrays and "diameter" in arrays:
        arrays["radius"] = arrays["diameter"] / 2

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
