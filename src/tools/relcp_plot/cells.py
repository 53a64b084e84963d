"""The rows, cells and numbers of a table as people save it, by the rules of the library's reader."""
from __future__ import annotations

import csv
import re
from collections.abc import Callable
from pathlib import Path

from .errors import InputError

MAX_TITLES = 100
# A spreadsheet's error, like #N/A or #DIV/0!, starts a row of data.
COMMENT = re.compile(r"\s*#(?!N/A|[A-Z/0]{3,}[!?])")
NUMBER = re.compile(r"[-+.,eEdD]*\d[-+.,eEdD\d]*")
BARE_EXPONENT = re.compile(r"(\.\d*)([-+]\d{3})$")
# The apostrophe that keeps a spreadsheet from running a name like =1+1.
FORMULA_GUARD = re.compile(r"^'(?='*[-=+@])")
MAYBE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")

# It gets the lower-case cells, and whether the line may be a sentence.
HeaderTest = Callable[[list[str], bool], bool]


def to_number(cell: str) -> float:
    """Also takes a decimal comma, and Fortran's 1.5D-3 and 1.5-100."""
    try:
        return float(cell)
    except ValueError:
        return float(BARE_EXPONENT.sub(r"\1e\2", cell.lower().replace(",", ".").replace("d", "e")))


def _separator(line: str) -> str:
    mark = re.search("[,;]", re.sub('"[^"]*"', "", line))
    return mark[0] if mark else "\t" if "\t" in line else " " if " " in line.strip() else ","


def _split(line: str, separator: str) -> list[str]:
    if separator == " ":
        line = line.replace("\t", " ").strip()
    return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])]


def _count_numbers(cells: list[str]) -> int:
    return sum(bool(NUMBER.fullmatch(cell)) for cell in cells)


class Cells:
    """`names` is empty if no header comes before the data."""

    def __init__(self, path: Path, is_header: HeaderTest) -> None:
        self.path = path
        self.names: list[str] = []
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            lines = {number: line for number, line in enumerate(file, 1) if line.strip(' \t\n,;"')}
        if all(map(COMMENT.match, lines.values())):
            raise InputError(f"{path} is empty")
        try:
            header, separator = self._find_header(lines, is_header)
            self.line_numbers = [n for n in lines if self.names and n > header and not COMMENT.match(lines[n])]
            self.rows = [_split(lines[number], separator) for number in self.line_numbers]
        except csv.Error as error:
            raise InputError(f"{path} is not a CSV table: {error}") from error
        named = max((k + 1 for k, name in enumerate(self.names) if name), default=0)
        # A running job, or one that met a full disk, may have written only the start of its last step.
        if (self.names[:2] == ["step", "time"] and self.rows and len(self.rows[-1]) < named
                and not lines[self.line_numbers[-1]].endswith("\n")):
            del self.rows[-1], self.line_numbers[-1]
        for index, row in enumerate(self.rows):
            if len(row) < named or any(row[named:]):
                raise self.error(index, f"{len(row)} cells, but the header has {named}")
        self._check_decimals(separator)

    def error(self, row: int, message: str) -> InputError:
        return InputError(f"{self.path}:{self.line_numbers[row]}: {message}")

    def _take_header(self, line: str, is_header: HeaderTest) -> bool:
        separator = _separator(line)
        names = _split(line.lower(), separator)
        if is_header(names, separator == " ") and not (separator == " " and _count_numbers(names)):
            self.names = [FORMULA_GUARD.sub("", name) for name in names]
        return bool(self.names)

    def _find_header(self, lines: dict[int, str], is_header: HeaderTest) -> tuple[int, str]:
        """Its line number and separator. NumPy writes it as a comment."""
        comment, titles = 0, 0
        for number, line in lines.items():
            if COMMENT.match(line):
                comment = number
                continue
            if self._take_header(line, is_header):
                return number, _separator(line)
            cells = _split(line, _separator(line))
            numbers, remark = _count_numbers(cells), lines.get(comment, "").lstrip(" \t#")
            if numbers and self._take_header(remark, is_header):
                if len(self.names) == len(cells) or _separator(remark) == ";":
                    return number - 1, _separator(remark)
                self.names = []
            titles += 1
            if titles > MAX_TITLES or (numbers >= 2 and 2 * numbers > len(cells)):
                break
        return 0, ","

    def _check_decimals(self, separator: str) -> None:
        commas = [(index, cell) for index, row in enumerate(self.rows) for cell in row
                  if "," in cell and NUMBER.fullmatch(cell)]
        if not commas:
            return
        index, cell = commas[0]
        if (any("." in other for row in self.rows for other in row)
                or (separator != ";" and all(MAYBE_THOUSANDS.fullmatch(other) for _, other in commas))):
            raise self.error(index, f"the comma in {cell!r} may mark decimals or group thousands; "
                                    "write decimals with a point, and no mark between thousands")
