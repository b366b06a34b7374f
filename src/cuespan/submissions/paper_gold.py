"""Texts with ``<TASK>`` tags, against which the records of ``papers extract`` are scored."""

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from cuespan.errors import InputError, PathLike, warn
from cuespan.files.json import parse_json, split_json
from cuespan.files.records import unguard_cell
from cuespan.files.tables import Schema, read_table, sniff
from cuespan.papers.corpus import read_marked
from cuespan.papers.document import Document, Example
from cuespan.papers.readers.raw import file_id
from cuespan.scoring.judgement import Judgement, sign
from cuespan.scoring.sentences import Picked, Sentences, sentence_confusion, token_f1
from cuespan.spans import Span
from cuespan.submissions.key import SPANS, describe_faults
from cuespan.submissions.predictions import naming_the_right_option
from cuespan.submissions.settings import Settings

MAX_SPAN_CHARACTERS = 20_000

_SCHEMA = Schema(
    {
        "id": [["paper_id", "paper"]],
        "text": [["description.text"], ["description", "span"]],
        "sentence": [["description.sentence"]],
        "start": [["description.start"]],
        "error": [],
    },
    required=["id", "text"],
)
_LEAST_LIKENESS = 0.6
_NOWHERE = -1  # the sentence of a span that the gold text lacks


class Prediction(NamedTuple):
    id: str
    text: str
    sentence: str
    start: str
    error: str


class PaperGold:
    def __init__(self, path: PathLike, settings: Settings) -> None:
        if settings.part:
            remedy = "give a folder that holds only the texts to score"
            raise InputError(path, "--part is for timelines, not papers", remedy=remedy)
        self._settings = settings
        self._papers: dict[str, Example] = {}
        for paper, spans in sorted(read_marked(path), key=lambda marked: marked[0].id):
            if paper.id in self._papers:
                raise InputError(path, f"two texts are named {paper.id}", remedy="rename one")
            self._papers[paper.id] = Example.of(paper, spans)
        self._marked = {
            name: [paper.document.text[span.start : span.end] for span in paper.spans]
            for name, paper in self._papers.items()
        }

    def require_labels(self) -> None:
        """Reading has refused texts with no tags."""

    def check(self, path: PathLike) -> tuple[str, Mapping[str, int]]:
        return SPANS, {"papers": len(self._align(path))}

    def judge(self, path: PathLike) -> Judgement:
        predictions, metric = self._align(path), Sentences()
        statistics, lost = [], 0
        for name, paper in self._papers.items():
            said = predictions[name]
            gold = frozenset(index for index, marked in enumerate(paper.labels) if marked)
            sentences = frozenset(locate(paper.document, said))
            lost += _NOWHERE in sentences
            overlap = max((token_f1(said.text, text) for text in self._marked[name]), default=0)
            statistics.append(metric.statistics(Picked(gold), Picked(sentences, overlap)))
        if failed := sum(bool(said.error) for said in predictions.values()):
            warn(f"{os.fspath(path)}: papers that failed count as having no span: {failed:,}")
        if lost:
            warn(f"{os.fspath(path)}: spans not in the gold text count as wrong: {lost:,}")
        total = sum(len(paper.labels) for paper in self._papers.values())
        return Judgement(
            task=SPANS,
            signature=sign(SPANS, self._marked),
            metric=metric,
            statistics=statistics,
            confusion=sentence_confusion(statistics, total + lost),
            counts={"papers": len(self._papers), "sentences": total},
        )

    def _align(self, path: PathLike) -> dict[str, Prediction]:
        with naming_the_right_option():
            records = list(map(_composed, _read(path, self._settings)))
        if any(len(said.text) > MAX_SPAN_CHARACTERS for said in records):
            raise InputError(path, f"a span passes the limit of {MAX_SPAN_CHARACTERS:,} characters")
        names = Counter(self._name(said) for said in records)
        faults = {
            "missing": [name for name in self._papers if name not in names],
            "surplus": [name[:64] or "no id" for name in names if name not in self._papers],
            "doubled": [name for name in self._papers if names[name] > 1],
        }
        if any(faults.values()):
            cause = describe_faults({kind: (len(ids), ids) for kind, ids in faults.items()})
            raise InputError(path, cause, remedy="give each paper one record, named as its text is")
        return {self._name(said): said for said in records}

    def _name(self, said: Prediction) -> str:
        """An id can be a file's name, as in ``Annotated-S19-5.pdf``."""
        name = said.id.removeprefix("Annotated-")
        return name if name in self._papers else file_id(name)


def _composed(said: Prediction) -> Prediction:
    """Accents as the gold text has them: joined to their letters."""
    text, sentence = (unicodedata.normalize("NFC", own) for own in (said.text, said.sentence))
    return said._replace(text=text, sentence=sentence)


def _is_extract_output(path: PathLike) -> bool:
    """Its records nest the span under ``description``, so they are no table."""
    return "description" in read_table(path, Schema({"description": []}))


def _read(path: PathLike, settings: Settings) -> Iterator[Prediction]:
    if sniff(path) != "json" or not _is_extract_output(path):
        table = read_table(path, _SCHEMA, settings.predicted_columns)
        for _, cells in table.rows(*Prediction._fields):
            yield Prediction(*map(unguard_cell, cells))
        return
    for number, piece in enumerate(split_json(path), 1):
        if isinstance(piece, InputError):
            raise piece
        record = parse_json(piece.text, path, piece.line)
        span = record.get("description", False) if isinstance(record, dict) else False
        fields = span if isinstance(span, dict) else {"text": "" if span is None else span}
        if not isinstance(fields.get("text"), str) or record.get("id") is None:
            remedy = "give what 'cuespan papers extract' writes"
            raise InputError(path, "has no id or no description", f"record {number}", remedy)
        found = (fields.get("sentence"), fields.get("start"), record.get("error"))
        yield Prediction(
            str(record["id"]), str(fields["text"]), *("" if v is None else str(v) for v in found)
        )


def locate(document: Document, said: Prediction) -> Sequence[int]:
    """The gold's sentences under a span that may have been read from another copy of the paper."""
    if not said.text.strip():
        return []
    start = int(said.start) if said.start.isdecimal() and len(said.start) < 12 else None
    if start is not None and document.text.startswith(said.text, start):
        return document.covering(Span(start, start + len(said.text))) or [_NOWHERE]
    # Readers differ in spaces, hyphens and punctuation, so only letters and digits are compared.
    offsets = [index for index, character in enumerate(document.text) if character.isalnum()]
    letters, wanted = _letters(document.text), _letters(said.text)
    places = [
        Span(offsets[match.start()], offsets[match.end() - 1] + 1)
        for match in (re.finditer(re.escape(wanted), letters) if wanted else ())
    ]
    covered = [(place, document.covering(place)) for place in places[:100]]

    def likeness(first: int, last: int, text: str) -> float:
        whole = document.characters(Span(first, last + 1))
        return token_f1(text, document.text[whole.start : whole.end])

    whole = said.sentence or said.text
    if ranked := [
        (likeness(found[0], found[-1], whole), -abs(place.start - (start or 0)), found)
        for place, found in covered
        if found
    ]:
        return max(ranked)[2]
    # The words differ too: take the run of sentences most like the span's own.
    count = len(document.sentences)
    score, first = max(((likeness(at, at, whole), at) for at in range(count)), default=(0, 0))
    last = first
    while grown := [
        (better, *run)
        for run in ((first - 1, last), (first, last + 1))
        if run[0] >= 0 and run[1] < count and (better := likeness(*run, whole)) > score
    ]:
        score, first, last = max(grown)
    return range(first, last + 1) if score >= _LEAST_LIKENESS else [_NOWHERE]


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))
