"""Reading and extracting as batch jobs: from files to one record for each paper."""

import hashlib
import os
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from cuespan.batch import Failure, Job, Settings, map_in_order
from cuespan.errors import InputError
from cuespan.papers.paper import Paper
from cuespan.papers.readers import split_papers
from cuespan.papers.readers.raw import RawPaper, file_id

Record = dict[str, Any]


@dataclass(frozen=True)
class PaperJob:
    """What to make of each paper. The functions run in workers, so they must be importable."""

    record: Callable[[Paper], Record]
    failed_record: Callable[[str, str, str], Record]  # source, id, error
    options: Mapping[str, Any]  # all that decides a record besides the paper
    prepare: Callable[[], object] | None = None


class Progress(Protocol):
    """Finished records by their papers' fingerprints, as a ``Journal`` keeps them."""

    def get(self, key: bytes) -> Record | None: ...
    def add(self, key: bytes, result: Record) -> None: ...


class _Item(NamedTuple):
    paper: RawPaper | InputError
    file_number: int
    key: bytes


def run_job(
    job: PaperJob,
    files: Iterable[Path | InputError],
    settings: Settings,
    journal: Progress | None = None,
) -> Generator[tuple[int, Record]]:
    """Each paper's record, in order, after the number of its file. A failed one has ``error``."""
    reused: set[bytes] = set()

    def known(item: _Item) -> Record | InputError | None:
        if isinstance(item.paper, InputError):
            return item.paper
        record: Record | None = journal.get(item.key) if journal else None
        if record is not None:
            reused.add(item.key)
        return record

    work = Job(partial(_work, job.record), job.prepare)
    with closing(map_in_order(work, _items(files, bool(journal)), settings, known)) as results:
        for (paper, number, key), result in results:
            if isinstance(paper, InputError):
                yield number, job.failed_record(paper.path, file_id(paper.path), str(paper))
            elif isinstance(result, Failure | InputError):
                # Not saved: what failed may have failed for a passing reason, and is tried again.
                error = (
                    paper.error(result.cause, result.remedy)
                    if isinstance(result, Failure)
                    else result
                )
                yield number, job.failed_record(paper.source, paper.id, str(error))
            else:
                if journal and key not in reused:
                    journal.add(key, result)
                reused.discard(key)
                yield number, result


def _items(files: Iterable[Path | InputError], with_keys: bool) -> Iterator[_Item]:
    for number, file in enumerate(files):
        for paper in [file] if isinstance(file, InputError) else split_papers(file):
            try:
                key = paper.fingerprint() if with_keys and isinstance(paper, RawPaper) else b""
            except InputError as error:
                paper, key = error, b""
            yield _Item(paper, number, key)


def _work(record: Callable[[Paper], Record], item: _Item) -> Record | InputError:
    try:
        return item.paper if isinstance(item.paper, InputError) else record(item.paper.read())
    except InputError as error:
        return error


def reading() -> PaperJob:
    return PaperJob(Paper.record, _failed_reading, {"command": "papers read"})


def _failed_reading(source: str, paper_id: str, error: str) -> Record:
    empty: Record = {"title": None, "authors": [], "year": None, "text": None, "sections": []}
    return {"source": source, "id": paper_id, **empty, "error": error}


def extraction(top: int, force: bool, model: Path | None) -> PaperJob:
    # The model's libraries are imported where they run: the parent process has no use for them.
    options = {
        "command": "papers extract",
        "--top": top,
        "--force": force,
        "--card": False,
        "--model": _digest(model),
    }
    return PaperJob(
        partial(_extract, top, force, model), _failed_extraction, options, partial(_load, model)
    )


def _extract(top: int, force: bool, model: Path | None, paper: Paper) -> Record:
    from cuespan.tasks.descriptions.extract import extract_task

    return extract_task(paper, top=top, force=force, model=model).record()


def _load(model: Path | None) -> None:
    from cuespan.tasks.descriptions.extract import load_model

    load_model(model)


def _failed_extraction(source: str, paper_id: str, error: str) -> Record:
    from cuespan.tasks.descriptions.extract import failed_record

    return failed_record(source, paper_id, error)


def _digest(model: Path | None) -> str | None:
    """Changes when the model is trained again. A missing folder is the workers' to report."""
    if model is None:
        return None
    try:
        with os.scandir(model) as listing:
            files = sorted((e.name, e.stat().st_size, e.stat().st_mtime_ns) for e in listing)
    except OSError:
        files = []
    return hashlib.blake2b(repr(files).encode(), digest_size=8).hexdigest()
