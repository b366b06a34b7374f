"""How data divides itself: into train, dev and test parts, or into folds."""

import re
from itertools import takewhile
from pathlib import Path

from cuespan.errors import warn
from cuespan.timelines.readers.rows import PARTS, PostRows


def settle_parts(rows: PostRows, *, is_named: bool) -> None:
    """A column that the user has named as the part, and that holds no part's name, holds folds."""
    spellings = {cell.casefold() for cell in rows.spellings("part")} - {""}
    if spellings <= PARTS.keys():
        return
    if is_named and spellings.isdisjoint(PARTS):
        rows.cells["fold"] = rows.cells.pop("part")
    elif rows.has("label") or rows.has("risk_level"):
        other = next(c for c in rows.spellings("part") if c and c.casefold() not in PARTS)
        place = rows.first_place("part", other)
        warn(
            f"{rows.path}: {place}: a part other than train, dev and test is ignored; "
            "if the column holds folds, use --column fold=NAME"
        )


def parts_by_name(paths: list[str]) -> dict[str, str]:
    """Names such as ``train.csv`` and ``test/posts.csv`` mark parts, if both of these are there."""
    steps = [Path(path).absolute().parts for path in paths]
    shared = len(list(takewhile(lambda names: len(set(names)) == 1, zip(*steps, strict=False))))
    parts = {}
    for path, path_steps in zip(paths, steps, strict=True):
        words = re.findall(r"[a-z]+", " ".join(path_steps[shared:]).lower())
        if len(named := {PARTS[word] for word in words if word in PARTS}) == 1:
            parts[path] = named.pop()
    return parts if {"train", "test"} <= set(parts.values()) else {}
