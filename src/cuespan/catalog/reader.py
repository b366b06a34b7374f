"""Reading a catalogue: searching, and looking up cards."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cuespan.catalog.filters import FACETS, Filters
from cuespan.catalog.index import Index
from cuespan.catalog.offline import OfflineIndex, offline_index
from cuespan.catalog.ranking import rank_like, rank_query
from cuespan.catalog.schema import open_catalog
from cuespan.errors import CuespanError, InputError, PathLike, os_errors_as
from cuespan.tasks.cards.card import Card

MAX_QUERY_SIZE = 10_000  # characters

_CONTEXT = 1200  # characters on each side of a description
_NO_FILTERS = Filters()


class UnknownCardError(InputError):
    """No card has the id."""


@dataclass(frozen=True, slots=True)
class Hit:
    card: Card
    score: float | None  # None if nothing was asked; it only orders the hits of one search
    abstract: str

    def record(self) -> dict[str, Any]:
        return self.card.record() | {"score": self.score}

    def _repr_html_(self) -> str:
        return self.card._repr_html_()


@dataclass(frozen=True, slots=True)
class Results:
    total: int
    hits: tuple[Hit, ...]  # the page that was asked for
    facets: dict[str, list[tuple[str, int]]]
    """For each of ``FACETS``, each value with the number of cards that choosing it would give.

    Years run from the newest, and other values from the commonest.
    """


@dataclass(frozen=True, slots=True)
class Entry:
    card: Card
    abstract: str
    before: str
    after: str
    """``before``, the description's text and ``after`` make up the paragraph that holds it."""
    editions: tuple[Card, ...]  # the other cards of its series, newest first


class CatalogReader:
    """Never changes the file, sees what is added meanwhile, and may be shared among threads."""

    def __init__(self, path: PathLike) -> None:
        self.path = Path(path)
        self._lock = threading.Lock()
        self._loaded: tuple[object, Index] | None = None
        with self._open():
            pass

    def __len__(self) -> int:
        with self._open() as (_, index):
            return len(index.numbers)

    def search(
        self,
        query: str = "",
        filters: Filters = _NO_FILTERS,
        *,
        like: str | None = None,
        offset: int = 0,
        limit: int | None = 10,
    ) -> Results:
        """The best cards first. With no query and no ``like``, every card, newest first."""
        if len(query) > MAX_QUERY_SIZE:
            raise CuespanError(f"the query is longer than {MAX_QUERY_SIZE:,} characters")
        if offset < 0 or (limit or 0) < 0:
            raise CuespanError("offset and limit cannot be negative")
        with self._open() as (connection, index):
            scores = self._scores(connection, index, query.strip(), like)
            found = set(index.numbers if scores is None else scores)
            chosen = {
                facet: set().union(*map(index.facets[facet].select, values))
                for facet, values in filters.values.items()
            }
            passed = found.intersection(*chosen.values())
            ranked = [number for number in index.numbers if number in passed]
            if scores:
                ranked.sort(key=lambda number: -scores[number])
            hits = tuple(
                _hit(connection, index, number, round(scores[number], 4) if scores else None)
                for number in ranked[offset:][:limit]
            )
            facets = {facet: _counts(index, facet, found, chosen) for facet in FACETS}
            return Results(len(ranked), hits, facets)

    def entry(self, card_id: str) -> Entry:
        """A card with its context. Raises ``UnknownCardError``."""
        with self._open() as (connection, index):
            number = self._number(connection, card_id)
            record, abstract, text = connection.execute(
                "SELECT record, abstract, text FROM cards WHERE number = ?", (number,)
            ).fetchone()
            card, key = index.card(number, record), index.cards[number].series_key
            editions = tuple(
                _hit(connection, index, other, None).card
                for other, listing in index.cards.items()
                if key and listing.series_key == key and other != number
            )
            return Entry(card, abstract, *_context(card, text), editions)

    def unknown_values(self, filters: Filters) -> list[str]:
        """A line for each value that no card has, with the values that may have been meant."""
        with self._open() as (_, index):
            return [
                index.facets[facet].advice(value)
                for facet, values in filters.values.items()
                for value in values
                if facet != "year" and not index.facets[facet].select(value)
            ]

    def offline_index(self) -> OfflineIndex:
        with self._open() as (connection, index):
            return offline_index(connection, index)

    def _scores(
        self, connection: sqlite3.Connection, index: Index, query: str, like: str | None
    ) -> dict[int, float] | None:
        alike = None
        if like is not None:
            number = self._number(connection, like)
            alike = rank_like(number, index.numbers, index.vectors(connection))
        if not query or not index.numbers:
            return alike
        scores = rank_query(connection, index, query)
        return scores if alike is None else {n: scores[n] + alike[n] for n in scores if n in alike}

    def _number(self, connection: sqlite3.Connection, card_id: str) -> int:
        """A card also answers to the id of any source that was merged into it."""
        card_id = card_id.encode(errors="replace").decode()
        for statement in (
            "SELECT number FROM cards WHERE id = ?",
            "SELECT card FROM copies WHERE id = ? COLLATE NOCASE AND card NOT NULL ORDER BY card",
        ):
            if row := connection.execute(statement, (card_id,)).fetchone():
                return int(row[0])
        cause = f"has no card with the id '{card_id[:200]}'"
        raise UnknownCardError(self.path, cause, remedy="'catalog search' shows the ids")

    @contextmanager
    def _open(self) -> Iterator[tuple[sqlite3.Connection, Index]]:
        """One state of the file, and its index."""
        with self._lock, open_catalog(self.path) as connection:
            connection.execute("BEGIN")
            (copies,) = connection.execute("SELECT max(number) FROM copies").fetchone()
            with os_errors_as(InputError, self.path):
                status = self.path.stat()
            state = (copies, status.st_mtime_ns, status.st_size, status.st_ino)
            if self._loaded is None or self._loaded[0] != state:
                self._loaded = state, Index(connection)
            yield connection, self._loaded[1]


def _hit(connection: sqlite3.Connection, index: Index, number: int, score: float | None) -> Hit:
    record, abstract = connection.execute(
        "SELECT record, abstract FROM cards WHERE number = ?", (number,)
    ).fetchone()
    return Hit(index.card(number, record), score, abstract)


def _counts(
    index: Index, name: str, found: set[int], chosen: dict[str, set[int]]
) -> list[tuple[str, int]]:
    facet = index.facets[name]
    cards = found.intersection(*(passed for other, passed in chosen.items() if other != name))
    counts = [(value, len(cards & facet.select(value))) for value in facet.names.values()]
    if name != "year":
        counts.sort(key=lambda pair: (-pair[1], pair[0].casefold()))
    return [pair for pair in counts if pair[1]]


def _context(card: Card, text: str) -> tuple[str, str]:
    description = card.extraction.description
    if description is None:
        return "", ""
    start, end = description.start, description.end
    before = text[max(start - _CONTEXT, 0) : start].rpartition("\n\n")[2]
    after = text[end : end + _CONTEXT].partition("\n\n")[0]
    if len(before) == _CONTEXT:
        before = "… " + before.partition(" ")[2]
    if len(after) == _CONTEXT:
        after = after.rpartition(" ")[0] + " …"
    return before, after
