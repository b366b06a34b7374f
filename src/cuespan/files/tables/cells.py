"""Typed cells as text, and ids as they were before a spreadsheet met them."""

import datetime
import math
import re
from collections.abc import Sequence
from decimal import Decimal

from cuespan.errors import InputError
from cuespan.files.records import unguard_cell
from cuespan.files.tables.table import Table

MAX_ID_LENGTH = 256

_SURROGATE = re.compile("[\ud800-\udfff]")
_ROUNDED = re.compile(r"\d(?:[.,]\d+)?[eE]\+\d+")
_WHOLE_FLOAT = re.compile(r"-?\d+\.0")
_TEXT_FORMULA = re.compile(r'="([^"]*)"')


class NestedCellError(Exception):
    """A cell holds a list, an object or bytes."""


def cell_text(value: object) -> str:
    """A cell as it would stand in a CSV file. A whole number never gains ``.0``."""
    if isinstance(value, str):
        text = value.replace("\r\n", "\n").replace("\r", "\n") if "\r" in value else value
        return text if text.isascii() else _SURROGATE.sub("\ufffd", text)
    if value is None:
        return ""
    if isinstance(value, float):
        if math.isnan(value):
            return ""
        if abs(value) >= 1e15:  # Digits are lost from here on, and the spelling shows it.
            return f"{value:.15e}"
        return str(int(value)) if value.is_integer() else repr(value)
    if isinstance(value, Decimal):
        return str(int(value)) if value == value.to_integral_value() else str(value)
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if isinstance(value, list | tuple | dict | bytes):
        raise NestedCellError
    return str(value)


def nested_cell(path: str, place: str) -> InputError:
    return InputError(path, "a cell holds a list or an object", place, "give one value per cell")


def are_whole_floats(cells: Sequence[str]) -> bool:
    return all(_WHOLE_FLOAT.fullmatch(cell) for cell in cells if cell)


def clean_ids(
    table: Table,
    name: str,
    numbers: Sequence[int],
    cells: list[str],
    are_floats: bool | None = None,
) -> list[str]:
    """A whole column of ids, unguarded, and with ``7.0`` back to ``7`` if all are so written.

    Leading zeros stay. An id that has lost digits is an error; an empty one is left empty.
    For a part of a column, ``are_floats`` says whether all of the column is so written.
    """
    if are_whole_floats(cells) if are_floats is None else are_floats:
        return [cell[:-2] for cell in cells]
    joined = "".join(cells)
    if any(mark in joined for mark in "+'=\n") or max(map(len, cells)) > MAX_ID_LENGTH:
        pairs = zip(numbers, cells, strict=True)
        return [_clean_id(table, name, number, cell) for number, cell in pairs]
    return cells


def _clean_id(table: Table, name: str, number: int, cell: str) -> str:
    if len(cell) > MAX_ID_LENGTH or "\n" in cell:
        raise table.error(
            number,
            f"the {name} has a line break or more than {MAX_ID_LENGTH} characters",
            "check that the cells are in the right columns",
        )
    if _ROUNDED.fullmatch(cell):
        raise table.error(
            number,
            f"the {name} was stored as a number and has lost digits",
            "export the ids again as text",
        )
    formula = _TEXT_FORMULA.fullmatch(cell)  # ="007" is how exports keep leading zeros.
    return formula[1] if formula else unguard_cell(cell)
