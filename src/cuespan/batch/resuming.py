"""A map that saves each result, so that a run which was broken off can be finished."""

import hashlib
import os
from collections.abc import Callable, Generator, Iterable, Mapping
from contextlib import AbstractContextManager, closing, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, NamedTuple, Protocol

from cuespan import __version__
from cuespan.batch.engine import Settings, map_in_order
from cuespan.batch.journal import Journal
from cuespan.batch.worker import Failure, Item, Job, Result
from cuespan.errors import CuespanError


class Saved(Protocol):
    """Finished results by their items' keys, as a ``Journal`` keeps them."""

    def get(self, key: bytes) -> Any: ...
    def add(self, key: bytes, result: Any) -> None: ...


class Outcome(NamedTuple, Generic[Result]):
    done: int  # of the batch's ``total``, with this item
    result: Result | None  # None if there is nothing to write
    error: str | None = None


@dataclass(frozen=True)
class Batch(Generic[Result]):
    """A job with its inputs, ready to run."""

    run: Callable[[Saved | None], Generator[Outcome[Result]]]
    options: Mapping[str, Any]  # all that decides a result besides its item
    unit: str  # of the items, such as "papers"
    total: int
    measure: str  # of ``total``: "files", or the unit itself


def journal_for(
    output: Path | None, options: Mapping[str, Any], *, resume: bool
) -> AbstractContextManager[Journal | None]:
    """None for standard output, a pipe or a device. ``options`` is all that decides a result."""
    if output is None or (output.exists() and not output.is_file()):
        return nullcontext()
    return Journal(output, {"release of cuespan": __version__, **options}, resume=resume)


def folder_stamp(folder: Path | None) -> str | None:
    """An option's value that changes when a model is trained again."""
    if folder is None:
        return None
    try:
        with os.scandir(folder) as listing:
            files = sorted((e.name, e.stat().st_size, e.stat().st_mtime_ns) for e in listing)
    except OSError:
        files = []
    return hashlib.blake2b(repr(files).encode(), digest_size=8).hexdigest()


def map_resuming(
    job: Job[Item, Result],
    items: Iterable[Item],
    settings: Settings,
    saved: Saved | None,
    key: Callable[[Item], bytes],
    known: Callable[[Item], Result | None] = lambda _: None,
) -> Generator[tuple[Item, Result | Failure]]:
    """``map_in_order``, less the work that is saved.

    Failures and errors are not saved: their cause may have passed, so they are tried again.
    """
    reused: set[bytes] = set()

    def lookup(item: Item) -> Result | None:
        result = known(item)
        if result is None and saved and (result := saved.get(key(item))) is not None:
            reused.add(key(item))
        return result

    with closing(map_in_order(job, items, settings, lookup)) as results:
        for item, result in results:
            if saved and not isinstance(result, Failure | CuespanError):
                if key(item) not in reused:
                    saved.add(key(item), result)
                reused.discard(key(item))
            yield item, result
