"""Texts in which ``<TASK>…</TASK>`` marks the task description, as in NLPSharedTasks."""

import os
import re
from collections.abc import Iterator

from cuespan.errors import InputError, PathLike
from cuespan.files.streams import read_text
from cuespan.papers.paper import Paper, clean
from cuespan.papers.readers.raw import RawPaper, file_id
from cuespan.papers.readers.sniff import Head
from cuespan.papers.readers.text import MAX_TEXT_SIZE, TASK_TAG, parse_text
from cuespan.spans import Span

MAX_SPANS = 200

_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
_ANCHOR = 24
_CONTEXT = 200
_LEAST_CONTEXT = 4


def read_tagged(path: PathLike) -> tuple[Paper, list[Span]]:
    """The paper, exactly as it reads without tags, and where in its text the tags were."""
    source = os.fspath(path)
    Head.of(source).refuse_binary()
    paper_id = file_id(source).removeprefix("Annotated-")
    return parse_tagged(read_text(source, MAX_TEXT_SIZE), source, paper_id)


def parse_tagged(tagged: str, source: str, paper_id: str) -> tuple[Paper, list[Span]]:
    text, marked = _remove_tags(tagged, source)
    paper = RawPaper(source, paper_id, lambda raw: parse_text(text, raw)).read()
    # Reading drops markup, hyphens and spaces, so spans are found again by letters and digits.
    offsets = [index for index, character in enumerate(paper.text) if character.isalnum()]
    letters = "".join(paper.text[index] for index in offsets)
    spans = []
    for span in marked:
        found = _find(letters, text, span)
        if found is None:
            line = text.count("\n", 0, span.start) + 1
            cause = "the <TASK> tags mark nothing in the title, the abstract or the prose"
            raise InputError(source, cause, f"line {line}")
        core = Span(offsets[found.start], offsets[found.end - 1] + 1)
        spans.append(_with_punctuation(core, paper.text, clean(text[span.start : span.end])))
    return paper, spans


def _remove_tags(text: str, source: str) -> tuple[str, list[Span]]:
    def fault(cause: str, offset: int) -> InputError:
        line = text.count("\n", 0, offset) + 1
        return InputError(source, cause, f"line {line}")

    spans: list[Span] = []
    opening, start, removed = None, 0, 0
    for tag in TASK_TAG.finditer(text):
        if tag[0] == "<TASK>":
            if opening:
                break
            opening, start = tag, tag.start() - removed
        elif opening is None:
            raise fault("</TASK> has no <TASK> before it", tag.start())
        else:
            spans.append(Span(start, tag.start() - removed))
            opening = None
        removed += len(tag[0])
        if len(spans) > MAX_SPANS:
            raise fault(f"has more than the limit of {MAX_SPANS} <TASK> spans", tag.start())
    if opening:
        raise fault("<TASK> is not closed by </TASK>", opening.start())
    return TASK_TAG.sub("", text), spans


def _letters(text: str) -> str:
    return _NOT_ALPHANUMERIC.sub("", clean(text))


def _find(letters: str, text: str, span: Span) -> Span | None:
    """Of the places where the span's words stand, the one whose surroundings agree best."""
    wanted = _letters(text[span.start : span.end])
    before = _letters(text[max(0, span.start - _CONTEXT) : span.start])[::-1]
    after = _letters(text[span.end : span.end + _CONTEXT])

    def agreement(place: Span) -> int:
        left = letters[max(0, place.start - _CONTEXT) : place.start][::-1]
        return _shared(before, left) + _shared(after, letters[place.end : place.end + _CONTEXT])

    opening = before[::-1].removeprefix("title")
    if wanted and letters.startswith(opening + wanted):  # A title has little around it to go by.
        return Span(len(opening), len(opening) + len(wanted))
    best = max(_places(letters, wanted), key=agreement, default=None)
    # A few words tagged in a caption may also stand, by chance, in the prose.
    if best and len(wanted) < _ANCHOR and agreement(best) < _LEAST_CONTEXT:
        return None
    return best


def _places(letters: str, wanted: str) -> Iterator[Span]:
    if not wanted:
        return
    if wanted in letters:
        yield from (Span(*match.span()) for match in re.finditer(wanted, letters))
        return
    # The span runs across something that was dropped, such as a footnote or a link's address.
    anchor = max(1, min(_ANCHOR, len(wanted) // 4))
    for match in re.finditer(wanted[:anchor], letters):
        end = letters.rfind(wanted[-anchor:], match.end(), match.start() + len(wanted))
        if end >= 0:
            yield Span(match.start(), end + anchor)


def _with_punctuation(core: Span, text: str, marked: str) -> Span:
    """Take back the brackets, quotes and stops at the ends of what was marked."""
    inner = [index for index, character in enumerate(marked) if character.isalnum()]
    leading, trailing = marked[: inner[0]], marked[inner[-1] + 1 :]
    before = text[max(0, core.start - len(leading)) : core.start].replace("\n", " ")
    start = core.start - _shared(leading[::-1], before[::-1])
    end = core.end + _shared(trailing, text[core.end : core.end + len(trailing)])
    found = text[start:end]
    return Span(end - len(found.lstrip()), start + len(found.rstrip()))


def _shared(one: str, other: str) -> int:
    """The length of the common beginning."""
    pairs = enumerate(zip(one, other, strict=False))
    return next((index for index, (a, b) in pairs if a != b), min(len(one), len(other)))
