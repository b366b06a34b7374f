"""Reading timelines from any of the formats in docs/timelines.md."""

from collections.abc import Iterable, Mapping

from cuespan.errors import InputError, PathLike
from cuespan.timelines.readers.collection import Collection
from cuespan.timelines.timeline import Timeline


def read_timelines(
    path: PathLike, *, columns: Mapping[str, str] | None = None, day_first: bool | None = None
) -> list[Timeline]:
    """Read a file, a corpus folder, any other folder or a pattern. Formats are told by content.

    ``columns`` maps fields to unusual headers, as in ``{"text": "Diary entry"}``. ``day_first``
    says how to read dates such as 01/02/2024 where the file itself cannot settle it.

    Raises ``InputError`` for the first file that cannot be read.
    """
    timelines, errors = collect_timelines([path], columns=columns, day_first=day_first)
    if errors:
        raise errors[0]
    return timelines


def collect_timelines(
    paths: Iterable[PathLike],
    *,
    columns: Mapping[str, str] | None = None,
    day_first: bool | None = None,
    need_text: bool = True,
) -> tuple[list[Timeline], list[InputError]]:
    """The timelines of the files that can be read, and an error for each of the others.

    Without ``need_text``, tables of labels alone are read too: their posts have empty text, and a
    table of users' risk levels gives timelines with no posts.
    """
    collection = Collection(columns or {}, day_first, need_text)
    return collection.read(paths), collection.errors
