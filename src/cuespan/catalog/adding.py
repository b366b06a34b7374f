"""Adding papers: workers make the cards, and this process stores them in short transactions."""

import hashlib
import os
import sqlite3
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path

from cuespan import __version__
from cuespan.batch import Settings
from cuespan.catalog.copies import Copy
from cuespan.catalog.schema import SCHEMA, open_catalog
from cuespan.catalog.store import Overview, renew_vectors, store
from cuespan.catalog.systems import link_systems, store_entrant
from cuespan.errors import InputError, PathLike
from cuespan.files.database import transaction
from cuespan.files.paths import find_files
from cuespan.papers.jobs import PaperJob, Record, run_job
from cuespan.papers.paper import Paper
from cuespan.tasks.cards.extract import extract_card
from cuespan.tasks.cards.systems.entrant import Entrant
from cuespan.tasks.descriptions.extract import load_extractor
from cuespan.tasks.descriptions.kinds import overview_lead

_SECONDS_PER_COMMIT = 1.0
_RENEWED_PER_COMMIT = 50
# An abstract this near to passing is remembered: its PDF may pass, and lack its year and venue.
_NEAR_MISS = -4.0


def paper_files(paths: Iterable[PathLike], catalog: PathLike) -> list[Path | InputError]:
    """The files that ``paths`` mean. The catalogue may lie among them."""
    own = {os.path.realpath(catalog) + ending for ending in ("", "-journal")}
    return [
        file
        for file in find_files(paths)
        if isinstance(file, InputError) or os.path.realpath(file) not in own
    ]


class Addition:
    """One run of ``catalog add``. The catalogue itself records how far it came."""

    def __init__(self, path: PathLike, *, force: bool = False, resume: bool = False) -> None:
        self.counts: Counter[str] = Counter()
        """Papers by their ``Outcome``, or as "skipped" or "failed"."""
        self.linked = 0
        """Those of the papers that are now linked to a task, as its participants'."""
        self._entrants: set[str] = set()
        self._path, self._force, self._resume = Path(path), force, resume
        self._stack = ExitStack()
        self._seen: set[bytes] = set()
        self._waiting: list[tuple[bytes, Record]] = []
        self._committed_at = time.monotonic()

    def run(
        self, files: Sequence[Path | InputError], settings: Settings
    ) -> Iterator[tuple[int, str | None]]:
        """For each paper, the number of its file and its error, if it has one."""
        job = PaperJob(partial(_read, self._force), _failed, {}, partial(load_extractor, None))
        with self._stack:
            if self._path.exists():
                # Opened now, so that a file of another kind is refused before any work.
                rows = self._connection.execute("SELECT fingerprint FROM seen")
                self._seen = {row[0] for row in rows}
            with closing(run_job(job, files, settings, self)) as records:
                for number, record in records:
                    if "outcome" in record:
                        self.counts[record["outcome"]] += 1
                    yield number, record.get("error")
            self._commit()
            if self.counts.total() > self.counts["failed"]:
                self._finish()

    def store(self, papers: Iterable[Paper]) -> None:
        """``run`` for papers that are read already, in this process."""
        with self._stack:
            for paper in papers:
                key = hashlib.sha256(paper.text.encode(errors="replace")).digest()
                self.add(key, _read(self._force, paper))
            self._commit()
            if self.counts:
                self._finish()

    def get(self, key: bytes) -> Record | None:
        return {"outcome": "skipped"} if self._resume and self._own(key) in self._seen else None

    def add(self, key: bytes, result: Record) -> None:
        self._waiting.append((self._own(key), result))
        if time.monotonic() - self._committed_at > _SECONDS_PER_COMMIT:
            self._commit()

    @cached_property
    def _connection(self) -> sqlite3.Connection:
        """A new file is made only when there is something to put in it."""
        return self._stack.enter_context(open_catalog(self._path, "create"))

    def _own(self, key: bytes) -> bytes:
        """Another release or format, or ``--force``, may make another card of the same paper."""
        salt = f"{__version__} {len(SCHEMA.versions)} {self._force}".encode()
        return hashlib.blake2b(key + salt, digest_size=12).digest()

    def _commit(self) -> None:
        if not self._waiting:
            return
        with transaction(connection := self._connection):
            for key, result in self._waiting:
                copy, overview = result["copy"], result["overview"]
                self.counts[store(connection, copy, overview) if copy else "other"] += 1
                if entrant := result["entrant"]:
                    store_entrant(connection, entrant)
                    self._entrants.add(entrant.id)
                connection.execute("INSERT OR IGNORE INTO seen VALUES (?)", (key,))
        self._waiting.clear()
        self._committed_at = time.monotonic()

    def _finish(self) -> None:
        with transaction(self._connection):
            self.linked = len(link_systems(self._connection) & self._entrants)
        while True:
            with transaction(self._connection):
                if not renew_vectors(self._connection, _RENEWED_PER_COMMIT):
                    return


def _read(force: bool, paper: Paper) -> Record:
    paper = _storable(paper)
    if not force and overview_lead(paper) < _NEAR_MISS:
        return {"copy": None, "overview": None, "entrant": Entrant.of(paper)}
    card = extract_card(paper, force=force)
    overview = Overview.of(paper, card) if force or card.extraction.is_overview else None
    entrant = None if overview else Entrant.of(paper)
    return {"copy": Copy.of(paper, card), "overview": overview, "entrant": entrant}


def _storable(paper: Paper) -> Paper:
    """File names and JSON can hold what is not Unicode, which SQLite refuses."""

    def escaped(text: str) -> str:
        return text.encode(errors="backslashreplace").decode()

    return replace(
        paper,
        source=escaped(paper.source),
        id=escaped(paper.id),
        venue=paper.venue and escaped(paper.venue),
        url=paper.url and escaped(paper.url),
    )


def _failed(source: str, paper_id: str, error: str) -> Record:
    return {"outcome": "failed", "error": error}
