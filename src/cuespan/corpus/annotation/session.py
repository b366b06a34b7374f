"""One annotator's view of the database. Every query here is limited to that annotator."""

import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime

import msgspec
from msgspec import Raw, Struct

from cuespan.corpus.annotation.answers import checked
from cuespan.corpus.annotation.schema import SCHEMA, Answer, Content, Job
from cuespan.errors import CuespanError, PathLike
from cuespan.files.database import open_database, transaction

_LARGEST_INTEGER = 2**63 - 1


class UnknownLinkError(CuespanError):
    """The secret was never given out, or has been renewed."""


class NoSuchItemError(CuespanError):
    """The job has no item of this number."""


class StaleError(CuespanError):
    """The request rests on a state that another tab has changed."""


class Progress(Struct):
    done: int
    total: int
    next: int | None
    """The first unfinished item from here on, going round to the start."""
    undo: int | None
    """The action that undo would take back."""


class Welcome(Struct):
    """What is shown before the content warning is accepted, so it holds no post."""

    name: str
    job: Job
    guidelines: str
    progress: Progress


class State(Struct):
    number: int
    version: int
    """The action that gave this answer, or 0. A change names the version that it replaces."""
    answer: Answer
    finished: bool
    progress: Progress


class Screen(Struct):
    key: str
    part: int
    parts: int
    content: Raw
    state: State


@dataclass(frozen=True)
class Session:
    _connection: sqlite3.Connection
    _annotator: int
    _name: str
    _job: Job

    def welcome(self) -> Welcome:
        query = "SELECT value FROM settings WHERE name = ?"
        guidelines = self._connection.execute(query, (f"guidelines.{self._job}",)).fetchone()
        last = self._last_action()
        progress = self._progress(last["number"] if last else 1)
        return Welcome(self._name, self._job, guidelines[0] if guidelines else "", progress)

    def screen(self, number: int) -> Screen:
        item = self._item(number)
        query = "SELECT count(*) FROM items WHERE job = ? AND key = ?"
        (parts,) = self._connection.execute(query, (self._job, item["key"])).fetchone()
        return Screen(item["key"], item["part"], parts, Raw(item["content"]), self._state(number))

    def save(self, number: int, version: int, answer: Answer, finished: bool) -> State:
        """On disk when this returns. Sending the same answer twice stores it once."""
        item = self._item(number)
        answer = checked(self._job, msgspec.json.decode(item["content"], type=Content), answer)
        encoded = msgspec.json.encode(answer).decode()
        with transaction(self._connection):
            state = self._state(number)
            if (state.answer, state.finished) == (answer, finished):
                return state
            if state.version != version:
                raise StaleError("This was changed in another tab. Here is what is saved.")
            self._connection.execute(
                "INSERT INTO actions (annotator, item, answer, finished, at) VALUES (?,?,?,?,?)",
                (self._annotator, item["id"], encoded, finished, _now()),
            )
            return self._state(number)

    def undo(self, action: int) -> State:
        """Take back the last action. It is named, so that a repeated request undoes no other."""
        with transaction(self._connection):
            named = self._connection.execute(
                "SELECT number, undone_at FROM actions JOIN items ON items.id = item "
                "WHERE annotator = ? AND actions.id = ?",
                (self._annotator, _bounded(action)),
            ).fetchone()
            last = self._last_action()
            if named is None or not (named["undone_at"] or (last and last["id"] == action)):
                raise StaleError("You have done more in another tab, so nothing was undone.")
            self._connection.execute(
                "UPDATE actions SET undone_at = ? WHERE id = ? AND undone_at IS NULL",
                (_now(), action),
            )
            return self._state(named["number"])

    def _item(self, number: int) -> sqlite3.Row:
        query = "SELECT * FROM items WHERE job = ? AND number = ?"
        item: sqlite3.Row | None = self._connection.execute(
            query, (self._job, _bounded(number))
        ).fetchone()
        if item is None:
            raise NoSuchItemError("There is no item of that number.")
        return item

    def _state(self, number: int) -> State:
        row = self._connection.execute(
            "SELECT action, answer, finished FROM answers WHERE annotator = ? "
            "AND item = (SELECT id FROM items WHERE job = ? AND number = ?)",
            (self._annotator, self._job, number),
        ).fetchone()
        version, stored, finished = row or (0, "{}", False)
        answer = msgspec.json.decode(stored, type=Answer)
        return State(number, version, answer, bool(finished), self._progress(number))

    def _last_action(self) -> sqlite3.Row | None:
        last: sqlite3.Row | None = self._connection.execute(
            "SELECT actions.id, number FROM actions JOIN items ON items.id = item WHERE actions.id "
            "= (SELECT max(id) FROM actions WHERE annotator = ? AND undone_at IS NULL)",
            (self._annotator,),
        ).fetchone()
        return last

    def _progress(self, here: int) -> Progress:
        total, left, ahead, first = self._connection.execute(
            """SELECT count(*), count(open), min(open) FILTER (WHERE open >= ?), min(open) FROM (
                SELECT CASE WHEN id NOT IN (
                    SELECT item FROM answers WHERE annotator = ? AND finished
                ) THEN number END AS open FROM items WHERE job = ?
            )""",
            (here, self._annotator, self._job),
        ).fetchone()
        last = self._last_action()
        return Progress(total - left, total, ahead or first, last["id"] if last else None)


@contextmanager
def open_session(database: PathLike, secret: str) -> Iterator[Session]:
    """The secret is looked up each time, so a renewed link stops working at once."""
    with open_database(database, SCHEMA, "write") as connection:
        for row in connection.execute("SELECT id, name, job, secret FROM annotators").fetchall():
            if secrets.compare_digest(row["secret"].encode(), secret.encode()):
                yield Session(connection, row["id"], row["name"], row["job"])
                return
    raise UnknownLinkError("This link is incomplete or has been replaced. Ask the organiser.")


def _bounded(number: int) -> int:
    """What SQLite cannot hold becomes 0, which names no row."""
    return number if abs(number) <= _LARGEST_INTEGER else 0


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
