"""The top of the first page: title, authors and abstract."""

import re
from dataclasses import dataclass

from cuespan.papers.readers.numbering import parse_number
from cuespan.papers.readers.pdf.blocks import ABSTRACT, KEYWORDS, Block, Role, is_bold
from cuespan.papers.readers.pdf.body import Body
from cuespan.papers.readers.pdf.line import Line, Page, unmarked
from cuespan.papers.readers.pdf.words import ends_sentence, is_wordy

_BANNER = re.compile(
    r"(?:(?:International )?Journal of|Proceedings of|Transactions o[nf]|arXiv:|https?:|www\.)",
    re.I,
)
_KICKER = re.compile(
    r"(?:(?:original|research|review|regular|short|brief|full[- ]length|case|technical) ){0,2}"
    r"(?:articles?|papers?|research|review|communication|report|investigation|study|note)"
    r"(?: open access)?|open access",
    re.I,
)
_UNDER_BANNER = re.compile(r"journal homepage|contents lists available", re.I)
_SIDE_PANEL = re.compile(r"a ?r ?t ?i ?c ?l ?e +i ?n ?f ?o|article history|key ?words", re.I)
_COVER = re.compile(
    r"to cite this|how to cite|citation for (?:the )?published|recommended citation|downloaded from"
    r"|take[- ]?down policy|HAL is a multi|terms (?:and conditions )?of use|general rights"
    r"|see discussions, stats|this version is available|document version|stable url",
    re.I,
)
_FIRST_HEADING = re.compile(
    r"(?:1\.?|I\.)? ?(?:I ?ntroduction|Background|Motivation)\b.{0,30}", re.I
)


@dataclass(slots=True)
class Front:
    title: list[Line]
    byline: list[Line]  # what lies between the title and the text


def without_cover(pages: list[Page]) -> list[Page]:
    """Repositories put a sheet of their own in front of a paper."""
    pages = [page for page in pages if page.lines]
    if len(pages) > 1 and _COVER.search(" ".join(line.text for line in pages[0].lines)):
        first, second = (
            any(ABSTRACT.match(x.text) or _FIRST_HEADING.fullmatch(x.text) for x in page.lines)
            for page in pages[:2]
        )
        if second and (not first or any(ABSTRACT.match(x.text) for x in pages[1].lines)):
            return pages[1:]
    return pages


def take_front(page: Page, body: Body) -> Front:
    """Remove the title, and whatever else precedes the text, from the first page."""
    lines = sorted(page.lines, key=lambda line: (round(line.y), line.left))
    label = next((line for line in lines if ABSTRACT.match(line.text)), None)
    title = _title([x for x in lines if x.y < (label.y - 1 if label else 0.6 * page.height)], body)
    top = title[-1].y + 1 if title else 0.0
    below = [line for line in lines if line.y > top]
    start = label or _first_text(below, body)
    end = start.y - 0.6 * body.leading if start else top
    if start:  # the second column can start a little higher than the first
        second = [x for x in below if x.left > start.right]
        edge = min((x.left for x in second if x.y > end and _is_text(x, page)), default=0.0)
        for line in reversed([x for x in second if x.y < end]):
            flush = abs(line.left - edge) < 1.5 and edge > 0.45 * page.width
            if end - line.y < 2 * body.leading and (flush or _is_text(line, page)):
                end = line.y - 1
    byline = [line for line in below if line.y < end]
    unwanted = _side_panel(below, label, body) if label else set()
    page.lines = [line for line in page.lines if line.y >= end and line not in unwanted]
    return Front(title, byline)


def find_abstract(blocks: list[Block], body: Body) -> set[Block]:
    """The blocks of the abstract. Its label, if it has one, is taken off."""
    labelled = [i for i, block in enumerate(blocks) if ABSTRACT.match(block.first.text)]
    index = labelled[0] if labelled else 0
    if labelled:
        block = blocks[index]
        block.first.text = ABSTRACT.sub("", block.first.text, count=1)
        if not unmarked(block.first.text):
            if len(block.lines) > 1:
                del block.lines[0]
            else:
                del blocks[index]
        for before in blocks[:index]:
            before.role = Role.OTHER
    found: list[Block] = []
    for block in blocks[index:]:
        first = block.first
        if found and not body.same_size(first.size, found[0].first.size):
            break
        if _opens_section(block) or block.role is not Role.PROSE:
            break
        if found and (first.column != found[0].first.column or not is_wordy(block.text)):
            break
        found.append(block)
    if labelled or not found:
        return set(found)
    # Without a label, an abstract is the one short stretch of text before the first heading.
    after = blocks[len(found) :]
    set_apart = found[0].first.style != body.style or found[0].last.indent > body.size
    heading_next = bool(after) and _opens_section(after[0])
    return set(found) if len(found) <= 2 and (set_apart or heading_next) else set()


def _opens_section(block: Block) -> bool:
    text = block.first.text
    short = len(block.lines) <= 2 and not ends_sentence(block.last.text)
    return bool(
        KEYWORDS.match(text)
        or _FIRST_HEADING.fullmatch(text)
        or (short and (is_bold(block.first) or parse_number(text)) and not block.running)
    )


def _height(line: Line) -> float:
    """Small capitals count at the size of their initials."""
    return max(line.size, line.opening.size) if line.text.isupper() else line.size


def _title(lines: list[Line], body: Body) -> list[Line]:
    """The first of the largest runs of lines, unless it is a journal's banner."""
    runs: list[list[Line]] = []
    for line in lines:
        if not unmarked(line.text) or (_KICKER.fullmatch(line.text) and not _goes_on(runs, line)):
            continue
        for run in runs[-3:]:
            last = run[-1]
            if (
                abs(_height(line) - _height(last))
                < max(0.6, 1.4 * body.tolerance * last.size - 0.3)
                and line.y - last.y < 1.75 * max(_height(last), body.leading / 1.3)
                and (line.style.bold == last.style.bold or body.is_large(line))
            ):
                run.append(line)
                break
        else:
            runs.append([line])
    banner_end = max((x.y for x in lines[:12] if _UNDER_BANNER.search(x.text)), default=0.0)
    runs = [
        run
        for run in runs
        if run[0].y > banner_end
        and sum(character.isalpha() for line in run for character in line.text) > 3
        and not _BANNER.match(run[0].text)
    ]

    def prominence(run: list[Line]) -> float:
        words = sum(line.text.count(" ") + 1 for line in run)
        return (
            max(map(_height, run)) * (1.05 if run[0].style.bold else 1) * (0.7 if words < 2 else 1)
        )

    if not runs:
        return []
    best = max(map(prominence, runs))
    title = next(run for run in runs if prominence(run) >= 0.96 * best)
    return title if len(title) <= 6 else []


def _goes_on(runs: list[list[Line]], line: Line) -> bool:
    """Whether "Case Study" is a title's last line, and no label over it."""
    return any(x[-1].style == line.style and 0 < line.y - x[-1].y < 1.75 * line.size for x in runs)


def _is_text(line: Line, page: Page) -> bool:
    return line.width > 0.3 * page.width and is_wordy(line.text) and "@" not in line.text


def _first_text(lines: list[Line], body: Body) -> Line | None:
    """Where the text starts if no label says so: at a first heading or a first paragraph."""
    for index, line in enumerate(lines):
        if _FIRST_HEADING.fullmatch(line.text):
            return line
        if len(line.text) < 30 or "@" in line.text or not is_wordy(line.text):
            continue
        under = [
            other
            for other in lines[index + 1 : index + 7]
            if 1 < other.y - line.y < 1.3 * body.leading and abs(other.left - line.left) < 30
        ]
        if under and is_wordy(under[0].text) and "@" not in under[0].text:
            above = [
                x for x in lines[max(index - 2, 0) : index] if line.y - x.y < 2.5 * body.leading
            ]
            # The number of a heading can be a piece of its own.
            row = [x for x in above if abs(x.y - above[-1].y) < 2 and is_bold(x)]
            return row[0] if parse_number(" ".join(x.text for x in row)) else line
    return None


def _side_panel(lines: list[Line], label: Line, body: Body) -> set[Line]:
    """Some journals print dates and keywords in a narrow panel to the left of the abstract."""
    beside = [x for x in lines if x.right < label.left and x.y > label.y - body.leading]
    if not (
        beside and beside[0].y < label.y + 3 * body.leading and _SIDE_PANEL.match(beside[0].text)
    ):
        return set()
    ends = (
        x.y
        for x in lines
        if x.y > label.y
        and x.left < label.left - 9
        and not body.is_small(x)
        and (x.right > label.left or parse_number(x.text))
    )
    end = min(ends, default=float("inf"))
    return {line for line in beside if line.y < end - 1}
