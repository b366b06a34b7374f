"""Papers as Python callers give them: paths, a frame with a row for each, or read already."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from cuespan.files.tables import Data, Frame, Schema, are_sources, listed, read_table
from cuespan.papers.paper import Paper, PaperBuilder
from cuespan.papers.readers import read_papers
from cuespan.papers.readers.tagged import parse_tagged
from cuespan.papers.readers.text import MAX_TEXT_SIZE, TASK_TAG
from cuespan.spans import Span

Papers = Data | Paper | Iterable[Paper]

_FIELDS = {"id": [["paper_id"]], "title": [], "abstract": [], "text": [["body"]], "fold": []}


class PaperRow(NamedTuple):
    paper: Paper
    spans: list[Span]  # where <TASK> tags were
    fold: str | None


def papers_of(data: Papers, *, prose_only: bool = False) -> Iterator[Paper]:
    items = listed(data)
    if all(isinstance(item, Paper) for item in items):
        return iter(items)
    if isinstance(items[0], Frame):
        return (row.paper for row in paper_rows(items[0]))
    if not are_sources(items):
        raise TypeError("give papers as paths, a frame, a list of dicts, or read papers")
    return read_papers(items, prose_only=prose_only)


def paper_rows(frame: Frame) -> Iterator[PaperRow]:
    table = read_table(frame, Schema(_FIELDS))
    if "abstract" not in table:
        table.require("text")
    for number, (paper_id, title, abstract, text, fold) in table.rows(*_FIELDS):
        if len(title) + len(abstract) + len(text) > MAX_TEXT_SIZE:
            raise table.error(number, f"passes the limit of {MAX_TEXT_SIZE:,} characters")
        names = f"{frame}: row {number}", paper_id or str(number)
        if text or TASK_TAG.search(title + abstract):
            parts = [title and f"# {title}", abstract and f"## Abstract\n\n{abstract}", text]
            yield PaperRow(*parse_tagged("\n\n".join(filter(None, parts)), *names), fold or None)
            continue
        builder = PaperBuilder(title)
        if abstract:
            builder.heading("Abstract")
            builder.paragraph(abstract)
        yield PaperRow(builder.build(*names), [], fold or None)
