"""Footnotes: the text of each, and the place of its mark in the prose."""

import re
from collections.abc import Iterator

from cuespan.papers.paper import Footnote, Paper, clean
from cuespan.papers.readers.hyphens import HyphenMender
from cuespan.papers.readers.pdf.furniture import IMPRINT
from cuespan.papers.readers.pdf.line import LOWERED, RAISED, Line, unmarked
from cuespan.papers.readers.pdf.words import ends_sentence

_OPENING = re.compile(
    rf"{RAISED}(?P<raised>[^{LOWERED}]{{1,5}}){LOWERED} ?|(?P<sign>[*∗†‡§¶⋆]{{1,3}}) ?"
    r"|(?P<number>\d{1,2})(?:\.? ?(?=[A-Z][a-z]|A |https?:|www\.))"
)


def read_footnotes(
    lines: list[Line], prose: list[Line], paper: Paper, mender: HyphenMender
) -> Iterator[Footnote]:
    """``lines`` are those of all notes, in reading order."""
    notes: list[tuple[str, int, list[str]]] = []  # mark, page, lines
    last: Line | None = None
    count = 0
    for line in lines:
        match = _OPENING.match(line.text)
        mark = match[match.lastgroup or 0] if match else ""
        if match and match["number"] and not count < int(mark) <= count + 3:
            match, mark = None, ""  # a number in the running text of a note
        count = int(mark) if mark.isdecimal() else count
        text = unmarked(line.text[match.end() :] if match else line.text)
        if mark or last is None or not _goes_on(last, line):
            notes.append((mark, line.page, []))
        notes[-1][2].append(text)
        last = line
    marked: dict[int, list[Line]] = {}
    for line in prose:
        if RAISED in line.text:
            marked.setdefault(line.page, []).append(line)
    for mark, page, texts in notes:
        text = clean(mender.join(texts))
        if any(map(str.isalpha, text)) and (mark or not IMPRINT.match(text)):
            yield Footnote(text, page, _offset(mark, marked.get(page, []), paper))


def _goes_on(last: Line, line: Line) -> bool:
    if (last.page, last.column) == (line.page, line.column):
        return 0 < line.y - last.y < 1.6 * line.size and not IMPRINT.match(line.text)
    unfinished = not ends_sentence(last.text) and last.slack < 3 * last.size
    return unfinished and line.page - last.page < 2 and not IMPRINT.search(last.text + line.text)


def _offset(mark: str, lines: list[Line], paper: Paper) -> int | None:
    """Found by the words before the mark, as the text itself keeps no trace of it."""
    pattern = re.compile(rf"{RAISED}(?:[^{LOWERED}]*,)?{re.escape(mark)}[,{LOWERED}]")
    for line in lines if mark else ():
        if match := pattern.search(line.text):
            at = offset_of(paper, line.page, unmarked(line.text[: match.start()]))
            if at is not None:
                return at
    return None


def offset_of(paper: Paper, page: int, words: str) -> int | None:
    """Where ``words``, the start of a line of that page, end in the text."""
    words = clean(words)[-40:]
    start = next((at for at, number in paper.page_starts if number == page), 0)
    at = paper.text.find(words, max(start - 40, 0), start + 20_000) if words else -1
    return at + len(words) if at >= 0 else None
