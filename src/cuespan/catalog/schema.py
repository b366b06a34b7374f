"""The format of a catalogue file. A released version is never edited."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

import msgspec

from cuespan.errors import InputError, PathLike
from cuespan.files.database import Mode, Schema, open_database

_VERSION_1 = (
    # ``record`` is Card.record(), whose offsets count in ``text``. ``id`` never changes;
    # ``source_id`` is the id of the copy that the card now comes from.
    """CREATE TABLE cards (
        number INTEGER PRIMARY KEY,
        id TEXT NOT NULL UNIQUE,
        source_id TEXT NOT NULL,
        encoder TEXT NOT NULL,
        vectors BLOB NOT NULL,
        record TEXT NOT NULL,
        abstract TEXT NOT NULL,
        text TEXT NOT NULL
    )""",
    # Each form in which a paper was met. One without a card was not taken for an overview,
    # but may yet lend its year and venue to the whole paper.
    """CREATE TABLE copies (
        number INTEGER PRIMARY KEY,
        card INTEGER REFERENCES cards,
        id TEXT NOT NULL,
        title_key TEXT NOT NULL,
        opening_key TEXT NOT NULL,
        record TEXT NOT NULL
    )""",
    "CREATE INDEX copies_by_card ON copies (card)",
    "CREATE INDEX copies_by_id ON copies (id)",
    "CREATE INDEX copies_by_title ON copies (title_key)",
    "CREATE INDEX copies_by_opening ON copies (opening_key)",
    # What has been read, for --resume.
    "CREATE TABLE seen (fingerprint BLOB PRIMARY KEY) WITHOUT ROWID",
    # The rowid is the card's number.
    """CREATE VIRTUAL TABLE words USING fts5(
        title, task, labels, abstract, authors,
        tokenize = 'porter unicode61 remove_diacritics 2'
    )""",
)

_VERSION_2 = (
    # Papers that may describe a participant's system. ``record`` is an Entrant.
    """CREATE TABLE entrants (
        title_key TEXT NOT NULL,
        id TEXT NOT NULL,
        record TEXT NOT NULL,
        PRIMARY KEY (title_key, id)
    )""",
    # A cache of the tasks found for each year's entrants; 0 stands for no year.
    "CREATE TABLE links (year INTEGER PRIMARY KEY, record TEXT NOT NULL)",
)

SCHEMA = Schema("a catalogue", int.from_bytes(b"CUEc"), [_VERSION_1, _VERSION_2])


@contextmanager
def open_catalog(path: PathLike, mode: Mode = "read") -> Iterator[sqlite3.Connection]:
    try:
        with open_database(path, SCHEMA, mode) as connection:
            yield connection
    except (json.JSONDecodeError, msgspec.DecodeError) as error:
        # SQLite has no checksums, so damage inside a row shows only here.
        raise InputError(path, "is damaged", remedy="restore it from a copy") from error
