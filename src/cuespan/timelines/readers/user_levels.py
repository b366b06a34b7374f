"""Tables with a row for each user and no posts: UMD's label files, and any list of risk levels."""

from typing import NamedTuple

from cuespan.files.tables import Table
from cuespan.timelines import labels
from cuespan.timelines.readers.rows import PARTS, PostRows, risk_levels

_POST_FIELDS = ("text", "title", "post_id", "post_index", "timestamp", "time", "timeline_id")


def is_user_table(table: Table) -> bool:
    if "user_id" not in table or any(name in table for name in _POST_FIELDS):
        return False
    if "risk_level" in table:
        return "label" not in table
    # Labels of another kind are those of posts, in the order of the rows.
    spellings = set(table.columns("label")[1]["label"])
    return "label" in table and all(labels.risk_level(cell) is not None for cell in spellings)


def without_python_blanks(cells: list[str]) -> list[str]:
    """Where ``a`` is no risk, ``None`` can only be a blank that Python wrote."""
    if {"a", "b", "c", "d"} & set(cells):
        return ["" if cell == "None" else cell for cell in cells]
    return cells


class UserRow(NamedTuple):
    level: str  # the file's own; blank in UMD marks a control
    part: str | None
    fold: str | None


def read_user_levels(rows: PostRows) -> dict[str, UserRow]:
    rows.require_filled("user_id")
    name = "risk_level" if "risk_level" in rows.cells else "label"
    rows.cells[name] = without_python_blanks(rows.cells[name])
    levels = risk_levels(rows, name)
    seen: dict[str, int] = {}
    for index, user_id in enumerate(rows.cells["user_id"]):
        if (first := seen.setdefault(user_id, index)) != index:
            raise rows.error(
                index, f"the user_id is doubled: {rows.place(first)} has it", "keep one row a user"
            )
    parts, folds = rows.column("part"), rows.column("fold")
    return {
        user_id: UserRow(
            levels[at], PARTS.get(parts[at].casefold()), folds[at].removesuffix(".0") or None
        )
        for user_id, at in seen.items()
    }
