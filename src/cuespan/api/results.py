"""Any result as rows."""

from collections.abc import Iterable, Mapping
from typing import Any


def records(result: Any) -> list[dict[str, Any]]:
    """What the command's JSON Lines, or its "results", would hold. A list gives those of each.

    ``pandas.json_normalize`` and ``polars.DataFrame`` take them.
    """
    if isinstance(result, Mapping):
        return [dict(result)]
    if hasattr(result, "records"):
        return [dict(row) for row in result.records()]
    if hasattr(result, "record"):
        return [result.record()]
    if isinstance(result, Iterable) and not isinstance(result, str | bytes):
        return [row for each in result for row in records(each)]
    raise TypeError(f"a {type(result).__name__} is no result of cuespan")
