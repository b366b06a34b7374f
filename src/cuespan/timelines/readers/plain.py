"""Plain tables of posts. The posts of UMD and of CLPsych 2025 and 2026 are such tables too."""

import re

from cuespan.errors import InputError, warn
from cuespan.files.tables import Table, clean_ids
from cuespan.timelines.readers.fields import SYNONYMS
from cuespan.timelines.readers.rows import PostRows

IDS = ("user_id", "timeline_id", "post_id")
NAMELESS = "[deleted]"

_CLOCK_ONLY = re.compile(r"\d\d?(:\d\d|\s?[ap]\.?m)", re.IGNORECASE)
_HAS_TIME = re.compile(r":|^\d{9}|^\d{5}[.,]\d")  # a clock, an epoch, or a day and a fraction
_MIDNIGHT = re.compile(r"[T ]00:00(:00)?$")


def fields_of(table: Table) -> list[str]:
    return [name for name in SYNONYMS if name in table]


def table_rows(table: Table, rows: PostRows | None = None) -> PostRows:
    """Every field that the table has, with its ids cleaned. ``rows`` is a slice of it as it is."""
    rows = rows or PostRows(table.path, *table.columns(*fields_of(table)), table.unit)
    if not rows.numbers:
        raise InputError(table.path, "has a header but no rows")
    for name in filter(rows.cells.__contains__, IDS):
        are_floats = name in rows.whole.float_ids if rows.whole else None
        rows.cells[name] = clean_ids(table, name, rows.numbers, rows.cells[name], are_floats)
    return rows


def post_rows(table: Table, rows: PostRows | None = None, *, need_text: bool) -> PostRows:
    if "timeline_id" not in table:
        table.require("user_id")
    if need_text:
        table.require("text")
    rows = table_rows(table, rows)
    pairs = list(zip(rows.column("user_id"), rows.column("timeline_id"), strict=True))
    if rows.has("user_id") or "timeline_id" not in table:
        rows.require_filled("user_id")
    if rows.has("timeline_id") or not rows.has("user_id"):
        _require_all_or_none_per_user(rows, pairs)
    rows.cells["user_id"] = [user or timeline for user, timeline in pairs]
    rows.cells["timeline_id"] = [timeline or user for user, timeline in pairs]
    rows.require_filled("timeline_id")
    nameless = rows.whole.nameless if rows.whole else rows.cells["timeline_id"].count(NAMELESS)
    if nameless > 1:
        warn(f"{table.path}: {nameless:,} posts by [deleted] are read as one person's; drop them")
    if rows.has("time"):
        rows.cells["timestamp"] = list(
            map(join_day_and_time, rows.column("timestamp"), rows.cells["time"])
        )
    if need_text and not rows.has("text") and not rows.has("title"):
        warn(f"{table.path}: every post is empty; if the text is elsewhere, use --column text=NAME")
    is_ordered = rows.has("timestamp") or rows.has("post_index")
    if need_text and not is_ordered and not rows.has("risk_level"):
        warn(
            f"{table.path}: no timestamps, so posts keep the order of the rows; "
            "if there are some, name them with --column timestamp=NAME"
        )
    return rows


def _require_all_or_none_per_user(rows: PostRows, pairs: list[tuple[str, str]]) -> None:
    """An id left out by mistake would cut a timeline in two."""
    named = {user for user, timeline in pairs if timeline}
    for index, (user, timeline) in enumerate(pairs):
        if not timeline and user in named:
            raise rows.error(index, "the timeline_id is empty", "fill it in")


def join_day_and_time(day: str, time: str) -> str:
    """``time`` is the time of day beside a date, or else the timestamp itself."""
    if day and _CLOCK_ONLY.match(time):
        day = _MIDNIGHT.sub("", day)
        if len(day) == 8 and day.isdigit():
            day = f"{day[:4]}-{day[4:6]}-{day[6:]}"
        return day if _HAS_TIME.search(day) else f"{day} {time}"
    return day or time
