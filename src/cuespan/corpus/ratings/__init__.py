"""What annotators have said, from annotation databases, label tables or tagged texts."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from cuespan.corpus.annotation.results import Results, read_results
from cuespan.corpus.annotation.schema import Job
from cuespan.corpus.ratings.joined import Ratings, join_sheets
from cuespan.corpus.ratings.sheets import read_sheet, source_names, stored_sheet
from cuespan.corpus.ratings.texts import MarkedPapers, holds_tagged_texts, read_marked_papers
from cuespan.errors import CuespanError, InputError, PathLike
from cuespan.files.database import is_database
from cuespan.files.paths import find_files
from cuespan.files.tables import Frame
from cuespan.timelines.readers.collection import is_documentation

__all__ = ["MarkedPapers", "Ratings", "read_ratings"]


def read_ratings(
    paths: Sequence[PathLike],
    *,
    job: Job | None = None,
    scale: Sequence[str] = (),
    columns: Mapping[str, str] | None = None,
) -> Ratings | MarkedPapers:
    """``job`` picks among several in one file. ``scale`` is a label set, from lowest to highest."""
    if frames := [path for path in paths if isinstance(path, Frame)]:
        return join_sheets([read_sheet(f, f.name, job, columns or {}) for f in frames], scale)
    stored = {Path(path): read_results(path) for path in paths if is_database(path)}
    others = [Path(path) for path in paths if Path(path) not in stored]
    if not job and stored:
        job = _only_job(*next(iter(stored.items())))
    if job == "spans" or (not job and any(map(holds_tagged_texts, others))):
        if scale or columns:
            raise CuespanError("--labels and --column are for tables, not for spans in papers")
        return read_marked_papers(list(map(Path, paths)), stored)
    files = list(_files(paths))
    stored |= {f: read_results(f) for f in files if f not in stored and is_database(f)}
    sheets = [
        stored_sheet(file, stored[file], job or _only_job(file, stored[file]))
        if file in stored
        else read_sheet(file, name, job, columns or {})
        for file, name in zip(files, source_names(files), strict=True)
    ]
    return join_sheets(sheets, scale)


def _files(paths: Sequence[PathLike]) -> Iterator[Path]:
    named, is_empty = list(map(Path, paths)), True
    for found in find_files(paths):
        if isinstance(found, InputError):
            raise found
        if not is_documentation(found, named):
            is_empty = False
            yield found
    if is_empty:
        raise InputError(paths[0], "holds no label table and no text with <TASK> tags")


def _only_job(path: Path, results: Results) -> Job:
    if not results.jobs:
        raise InputError(path, "holds no job")
    if results.jobs[1:]:
        remedy = f"choose with --job {'|'.join(results.jobs)}"
        raise InputError(path, "holds more than one job", remedy=remedy)
    return results.jobs[0]
