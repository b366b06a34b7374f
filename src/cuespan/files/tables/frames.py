"""Tables in memory: pandas and Polars frames, and lists of dicts."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, Protocol

from cuespan.errors import InputError, PathLike
from cuespan.files.paths import find_files
from cuespan.files.tables.cells import NestedCellError, cell_text, nested_cell
from cuespan.files.tables.header import Schema
from cuespan.files.tables.table import Table


class DataFrame(Protocol):
    """Any frame that narwhals knows."""

    @property
    def columns(self) -> Any: ...


Tabular = DataFrame | Iterable[Mapping[str, Any]]
Data = PathLike | Iterable[PathLike] | Tabular


@dataclass(frozen=True, eq=False)
class Frame(os.PathLike[str]):
    """Stands wherever the path of a table does. Errors give its name, and count rows from 0."""

    name: str
    header: Sequence[str]
    column: Callable[[int], Sequence[object]]

    def __fspath__(self) -> str:
        return self.name

    def __str__(self) -> str:
        return self.name


def listed(data: Any, name: str = "data") -> list[Any]:
    """Paths, one ``Frame``, or whatever else ``data`` holds. A single thing gives a list of one."""
    if isinstance(data, str | os.PathLike):
        return [data]
    if hasattr(type(data), "columns"):
        return [_from_frame(data, name)]
    if isinstance(data, Mapping | bytes):
        raise TypeError(f"give a path, a frame or a list, not a {type(data).__name__}")
    items = list(data) if isinstance(data, Iterable) else [data]
    if items and all(isinstance(item, Mapping) for item in items):
        keys = list(dict.fromkeys(chain.from_iterable(items)))
        return [Frame(name, [*map(str, keys)], lambda at: [row.get(keys[at]) for row in items])]
    return items


def listed_unquoted(data: Any, name: str = "data") -> list[Any]:
    """``listed``, where strings in a list could be posts, which no error may give as a path."""
    items = listed(data, name)
    for place, item in enumerate(() if isinstance(data, str) else items):
        if isinstance(item, str) and isinstance(next(find_files([item])), InputError):
            raise TypeError(
                f"item {place} of the list names no file; give texts in a frame or in dicts"
            )
    return items


def are_sources(items: Sequence[Any]) -> bool:
    """Whether what ``listed`` gave is still to be read."""
    return bool(items) and all(isinstance(item, str | os.PathLike) for item in items)


def source_name(items: Sequence[Any], name: str = "data") -> str:
    """What errors call the whole of what ``listed`` gave."""
    return ", ".join(map(os.fspath, items)) if are_sources(items) else name


def _from_frame(data: Any, name: str) -> Frame:
    import narwhals

    # After set_index or groupby, pandas keeps ids and times in the index.
    if levels := [n for n in getattr(getattr(data, "index", None), "names", ()) if n is not None]:
        data = data.reset_index([level for level in levels if level not in data.columns])
    try:
        frame = narwhals.from_native(data)
    except narwhals.exceptions.DuplicateError:
        raise InputError(name, "two columns have the same name", remedy="rename one") from None
    whole = frame.collect() if isinstance(frame, narwhals.LazyFrame) else frame
    return Frame(name, [*map(str, whole.columns)], lambda at: whole[:, at].to_list())


def read_frame(frame: Frame, schema: Schema) -> Table:
    def scan(used: Sequence[int]) -> Iterator[tuple[int, list[str]]]:
        for number, values in enumerate(zip(*map(frame.column, used), strict=True)):
            cells = [""] * len(frame.header)
            try:
                for column, value in zip(used, values, strict=True):
                    cells[column] = cell_text(_plain(value))
            except NestedCellError:
                raise nested_cell(frame.name, f"row {number}") from None
            if any(cells):
                yield number, cells

    return Table(frame, schema, frame.header, scan)


def _plain(value: Any) -> object:
    """NumPy's values as Python's, and pandas' marks of a missing value as None."""
    kind = type(value).__name__
    if kind in ("NAType", "NaTType"):
        return None
    if kind == "datetime64":
        value = value.astype("datetime64[us]")
    return value.tolist() if hasattr(value, "tolist") else value
