"""The two passes over a dump. Each runs in a worker, and leaves sorted runs in a folder.

The first lists who posts in the chosen subreddits. The second keeps every post of those who do so
often enough.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import compress, groupby
from pathlib import Path
from typing import NamedTuple

import msgspec

from cuespan.corpus.timelines.bloom_filter import passing
from cuespan.corpus.timelines.cells import DumpPost, authors_of
from cuespan.corpus.timelines.dump import Batch, Dump, Layout, Tally
from cuespan.corpus.timelines.sorting import write_runs
from cuespan.errors import InputError, OutputError, os_errors_as
from cuespan.timelines.subreddits import plain_names

# Python, R and databases each have their word for a deleted author.
NOBODY = {"", "[deleted]", "[removed]", "automoderator"}
NOBODY |= {"none", "nan", "<na>", "na", "n/a", "null", r"\n"}
_TIME_OFFSET = 10**10

_encode = msgspec.json.Encoder().encode


class Kept(msgspec.Struct, array_like=True, gc=False):
    """A line of the second pass. Times have one width, so lines sort by author and then by time."""

    author: str
    time: int
    id: str
    subreddit: str
    title: str
    text: str


class Scanned(msgspec.Struct):
    """What a pass found in one dump."""

    tally: Tally
    runs: dict[str, int]  # names and sizes
    by_nobody: int = 0
    subreddits: set[str] = set()  # those of the chosen ones that have a post


class Task(NamedTuple):
    dump: Path
    folder: Path


@dataclass(frozen=True)
class FindAuthors:
    """A line with the author's name for each post in ``subreddits``."""

    subreddits: frozenset[str]
    layout: Layout

    def __call__(self, task: Task) -> Scanned | InputError:
        by_nobody = 0
        seen: set[str] = set()

        def lines(batch: Batch) -> list[bytes]:
            nonlocal by_nobody
            posts = batch[0]
            authors = authors_of(posts)
            by_nobody += sum(map(NOBODY.__contains__, map(str.lower, authors)))
            names = plain_names([post.subreddit for post in posts])
            if not (found := self.subreddits.intersection(names)):
                return []
            seen.update(found)
            chosen = compress(authors, map(found.__contains__, names))
            return [_encode(author) + b"\n" for author in chosen if author.lower() not in NOBODY]

        dump = Dump(task.dump, self.layout, task.folder)
        scanned = _scan(dump, map(lines, dump.batches()), task.folder)
        if isinstance(scanned, Scanned):
            scanned.by_nobody, scanned.subreddits = by_nobody, seen
        return scanned


@dataclass(frozen=True)
class KeepPosts:
    """A ``Kept`` line for each post whose author passes the filter in ``bloom_filter``."""

    bloom_filter: Path
    layout: Layout

    def __call__(self, task: Task) -> Scanned | InputError:
        with os_errors_as(OutputError, self.bloom_filter):
            bloom_filter = partial(passing, self.bloom_filter.read_bytes())
        dump = Dump(task.dump, self.layout, task.folder)
        lines = (
            list(map(_kept_line, authors_of(posts), posts))
            for _, posts in dump.batches(bloom_filter)
        )
        return _scan(dump, lines, task.folder)


def _kept_line(author: str, post: DumpPost) -> bytes:
    kept = Kept(
        author,
        int(post.created_utc) + _TIME_OFFSET,
        post.id or "",
        post.subreddit,
        post.title or "",
        post.body or post.selftext or "",
    )
    return _encode(kept) + b"\n"


def read_kept(lines: Iterable[bytes]) -> Iterator[Kept]:
    for post in map(msgspec.json.Decoder(Kept).decode, lines):
        post.time -= _TIME_OFFSET
        yield post


def count_authors(lines: Iterable[bytes]) -> Iterator[tuple[str, int]]:
    """From the first pass's lines, in order."""
    for line, copies in groupby(lines):
        yield msgspec.json.decode(line, type=str), sum(1 for _ in copies)


def _scan(dump: Dump, lines: Iterable[list[bytes]], folder: Path) -> Scanned | InputError:
    try:
        with os_errors_as(OutputError, folder):
            runs = write_runs(lines, folder)
            return Scanned(dump.tally, {run.name: run.stat().st_size for run in runs})
    except InputError as error:
        return error
