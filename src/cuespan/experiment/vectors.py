"""A user's own embeddings, with one for each item of the data."""

import os
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import BadZipFile

import numpy as np

from cuespan.errors import InputError, os_errors_as
from cuespan.files.tables import Frame, Schema, clean_ids, listed, read_table
from cuespan.files.tables.cells import cell_text
from cuespan.files.tables.header import name_key
from cuespan.learn.vectors import Vectors

_KEYS = {
    "timeline_id": [["timeline"]],
    "user_id": [["user"]],
    "post_id": [["post_ids"], ["id", "ids"]],
    "text": [["texts"]],
}
_LAYOUTS = (
    "give .npy with a row for each row of the data, or .npz or a table whose post_id or text "
    "names each vector"
)


class Item(NamedTuple):
    timeline_id: str
    user_id: str
    post_id: str
    text: str


def read_vectors(given: Any, items: Sequence[Item]) -> Vectors:
    """A row for each item. An array with no ids must be in the order of ``items``."""
    source, keys, rows = _read(given)
    if rows.ndim != 2 or not rows.size or rows.dtype.kind not in "biuf":
        raise InputError(source, "holds no table of numbers", remedy=_LAYOUTS)
    rows = rows.astype(np.float32)
    if (faulty := np.flatnonzero(~np.isfinite(rows).all(axis=1))).size:
        raise InputError(source, "a number is missing or infinite", f"vector {faulty[0] + 1}")
    if not keys:
        if len(rows) != len(items):
            cause = f"has {len(rows):,} vectors for {len(items):,} rows of data"
            raise InputError(source, cause, remedy=_LAYOUTS)
        return rows
    if any(len(column) != len(rows) for column in keys.values()):
        raise InputError(source, "its ids and its vectors differ in number")
    return rows[_places(source, keys, rows, items)]


def _places(
    source: str, keys: Mapping[str, Sequence[str]], rows: Vectors, items: Sequence[Item]
) -> list[int]:
    has_ids = "post_id" in keys and all(item.post_id for item in items)
    names = [name for name in keys if (name != "text") == has_ids]
    if not has_ids and "text" not in keys:
        raise InputError(source, "names its vectors by nothing that the data has", remedy=_LAYOUTS)
    wanted = [tuple(getattr(item, name).strip() for name in names) for item in items]
    if has_ids and max(Counter(wanted).values()) > 1:
        cause = "has no timeline_id, and some post ids stand in several timelines"
        raise InputError(source, cause, remedy="add a timeline_id")
    places: dict[tuple[str, ...], int] = {}
    for place, key in enumerate(zip(*(keys[name] for name in names), strict=True)):
        first = places.setdefault(key, place)
        if first != place and not np.allclose(rows[first], rows[place], atol=1e-4):
            cause = f"vectors {first + 1} and {place + 1} differ, and have the same {names[-1]}"
            raise InputError(source, cause, remedy="keep one")
    if lacking := [item for item, key in zip(items, wanted, strict=True) if key not in places]:
        first_name = "/".join(filter(None, (lacking[0].timeline_id, lacking[0].post_id)))
        raise InputError(source, f"items with no vector: {len(lacking):,}, first in {first_name}")
    return [places[key] for key in wanted]


def _read(given: Any) -> tuple[str, Mapping[str, Sequence[str]], Vectors]:
    if isinstance(given, np.ndarray):
        return "vectors", {}, given
    (path, *others) = listed(given, "vectors")
    if others or not isinstance(path, str | os.PathLike):
        return "vectors", {}, np.array([path, *others])
    is_numpy = not isinstance(path, Frame) and Path(path).suffix.lower() in (".npy", ".npz")
    reader: Callable[[Any], Any] = _read_numpy if is_numpy else _read_table
    keys, rows = reader(path)
    return os.fspath(path), keys, rows


def _read_numpy(path: str) -> tuple[Mapping[str, Sequence[str]], Vectors]:
    try:
        with os_errors_as(InputError, path):
            loaded = np.load(path, allow_pickle=False)
            if isinstance(loaded, np.ndarray):
                return {}, loaded
            with closing(loaded):
                arrays = [loaded[name] for name in loaded.files]
    except (ValueError, EOFError, BadZipFile):
        cause = "is damaged, or holds Python objects"
        raise InputError(path, cause, remedy="save numbers, and ids as dtype=str") from None
    tables = [array for array in arrays if array.ndim == 2]
    found = Schema(_KEYS).locate(loaded.files, path)
    if len(tables) != 1 or (not found and arrays[1:]):
        raise InputError(path, "needs one table of vectors, and its ids", remedy=_LAYOUTS)
    keys = {
        name: [cell_text(cell).strip() for cell in arrays[at].ravel().tolist()]
        for name, (at, *_) in found.items()
    }
    return keys, tables[0]


def _read_table(path: str) -> tuple[Mapping[str, Sequence[str]], Vectors]:
    """Each column whose name ends in a digit is a dimension."""
    header = read_table(path, Schema(_KEYS)).header
    dimensions = [name for name in header if name_key(name)[-1:].isdigit()]
    dimensions = [name for name in dimensions if not name.startswith("Unnamed: ")]
    table = read_table(path, Schema({**_KEYS, **{name: [] for name in dimensions}}))
    names = [name for name in _KEYS if name in table]
    if not dimensions:
        raise InputError(path, "has no numbered columns, such as d0, d1, …", remedy=_LAYOUTS)
    numbers, keys, rows = [], [], []
    for number, cells in table.rows(*names, *dimensions):
        try:
            rows.append(np.array(cells[len(names) :], np.float32))
        except ValueError:
            raise table.error(number, "a cell of the vector is no number") from None
        numbers.append(number)
        keys.append(cells[: len(names)])
    columns = {name: [key[at] for key in keys] for at, name in enumerate(names)}
    for name in columns.keys() - {"text"} if keys else ():
        columns[name] = clean_ids(table, name, numbers, columns[name])
    return columns, np.array(rows)
