"""Runs of lines that are set alike and close together."""

import re
from dataclasses import dataclass
from enum import Enum, auto

from cuespan.papers.readers.numbering import parse_number
from cuespan.papers.readers.pdf.body import Body
from cuespan.papers.readers.pdf.line import RAISED, Line, unmarked
from cuespan.papers.readers.pdf.words import ends_sentence, is_wordy

CAPTION = re.compile(
    r"(?:Supplementary |Extended Data )?"
    r"(?P<name>T ?(?:able|ABLE|ab\.)|F ?(?:igure|IGURE|ig\.?|IG\.?)"
    r"|Algorithm|Listing|Chart|Box)\.?[ -]?"
    r"(?P<number>(?:[A-Z]\.?)?(?:\d{1,3}(?:[.-]\d{1,2})?[a-z]?|[IVXL]{1,6}\b))"
    r"(?:(?P<colon> ?[:|])| ?[.–—-](?!\d)|$| (?=[A-Z]|\(?cont(?:inued|'?d|\.)|\(Cont))"
)
ABSTRACT = re.compile(
    r"(?:A ?(?i:b ?s ?t ?r ?a ?c ?t)|a ?b ?s ?t ?r ?a ?c ?t$|S(?i:ummary)$)"
    r"(?: ?[.:—–-]+ ?|$| (?=[A-Z]))"
)
KEYWORDS = re.compile(
    r"(?:(?:Additional )?Key ?-?words?(?: and phrases)?|Index Terms|CCS Concepts|General Terms"
    r"|ACM Reference Format|Categories and Subject Descriptors|(?:PACS|MSC|JEL)\b[\w ]{0,15})"
    r"(?: ?[.:—–-]|$| (?-i:[A-Z]))",
    re.I,
)
BACK_MATTER = re.compile(
    r"(?:(?:Bibliographical|Language Resource) )?R ?eferences?(?: and notes| cited)?[.:]?"
    r"|Bibliography|Literature(?: cited)?|Works cited|Literatur(?:verzeichnis)?|Références"
    r"|Referencias|Bibliograf[ií]a|Bibliographie",
    re.I,
)


class Role(Enum):
    PROSE = auto()
    HEADING = auto()
    CAPTION = auto()
    NOTE = auto()
    REFERENCE = auto()
    OTHER = auto()  # tables, figures, formulas and front matter


@dataclass(slots=True, eq=False)
class Block:
    lines: list[Line]
    space_above: float  # between baselines; infinite at the top of a column
    role: Role = Role.PROSE
    running: bool = False  # has a line of running text that fills its column
    title: str = ""  # of a heading, without its number
    level: int = 0
    doubtful: bool = False  # a heading by its style alone

    @property
    def first(self) -> Line:
        return self.lines[0]

    @property
    def last(self) -> Line:
        return self.lines[-1]

    @property
    def text(self) -> str:
        return " ".join(unmarked(line.text) for line in self.lines)


def make_blocks(lines: list[Line], body: Body) -> list[Block]:
    """Group one page's lines, which are in reading order."""
    blocks: list[Block] = []
    for line in lines:
        block = blocks[-1] if blocks else None
        space = float("inf")
        if block and block.last.column == line.column and line.y > block.last.y:
            space = line.y - block.last.y
        caption = _opens_caption(line, block, space, body)
        if block and not caption and _belongs(line, block, space, body):
            block.lines.append(line)
        else:
            blocks.append(Block([line], space, Role.CAPTION if caption else Role.PROSE))
    for block in blocks:
        block.running = any(fills_column(line) and is_wordy(line.text) for line in block.lines)
    return blocks


def fills_column(line: Line) -> bool:
    column = line.indent + line.width + line.slack
    return not line.gaps and line.indent < 0.2 * column and line.slack < 0.15 * column


def is_bold(line: Line) -> bool:
    return line.style.bold and line.opening.bold and not line.lead


def _opens_caption(line: Line, block: Block | None, space: float, body: Body) -> bool:
    if not (match := CAPTION.match(line.text)):
        return False
    if match["colon"] and space > 1.1 * body.leading:
        return True
    if block and space < 1.2 * body.leading and body.same_size(line.size, block.last.size):
        # "... as shown in / Table 2. The ..." is running text.
        return line.opening.bold or not fills_column(block.last)
    plain = body.fits(line) and line.opening == body.style and abs(line.indent) < 2
    return bool(match["colon"]) or not plain or space != float("inf") or line.y < 9 * body.size


def _belongs(line: Line, block: Block, space: float, body: Body) -> bool:
    last = block.last
    if block.role is Role.CAPTION:
        label_alone = len(block.lines) == 1 and len(last.text) < 12
        return not line.gaps and (
            space < 1.3 * body.leading
            if label_alone
            else space < (1.25 if body.is_small(line) else 1.12) * body.leading
            and body.same_size(line.size, last.size)
            and not (ends_sentence(last.text) and last.slack > 3 * last.size)
        )
    if space > 1.18 * body.leading * max(1.0, min(line.size, last.size) / body.size):
        return False
    if _ends_keywords(block, line) or _is_italic_heading(block, line):
        return False
    if not body.same_size(line.size, last.size):
        return _runs_on(last, line, space, body) or _continues_small_capitals(block, line)
    if line.text[0] == RAISED and space > 1.05 * body.leading:
        return False
    if is_bold(line) != is_bold(last):
        return bool(line.lead and is_bold(last) and line.opening.bold and last.slack < last.size)
    if not line.text[0].islower() and _stands_alone(line, last):
        return False
    if len(block.lines) <= 2 and _stands_alone(block.first, None):
        return (
            line.style == last.style
            and (line.style != body.style or line.text.isupper() == last.text.isupper())
            and (bool(parse_number(block.first.text)) or last.slack < 5 * last.size)
        )
    return True


def _ends_keywords(block: Block, line: Line) -> bool:
    last = block.last
    if last.text[-1] in ",;:·" or not line.text[0].isupper() or not fills_column(line):
        return False
    label = KEYWORDS.match(block.first.text)
    closed = not fills_column(last) or last.text[-1] == "."
    return label is not None and label.end() < len(block.text) and closed


def _is_italic_heading(block: Block, below: Line) -> bool:
    line = block.last
    return (
        len(block.lines) == 1
        and line.style.italic
        and line.opening.italic
        and not (line.lead or below.style.italic or ends_sentence(line.text))
        and line.slack > 4 * line.size
        and below.text[0].isupper()
        and fills_column(below)
    )


def _runs_on(last: Line, line: Line, space: float, body: Body) -> bool:
    """A line in small capitals or in code differs in size, but keeps its paragraph's spacing."""
    return (
        abs(space - body.leading) < 0.4
        and (body.fits(last) or body.fits(line))
        and abs(last.slack) < 2
        and not (last.gaps or line.gaps or ends_sentence(last.text) or is_bold(line))
        and line.indent < last.indent + 2
    )


def _continues_small_capitals(block: Block, line: Line) -> bool:
    """The lines of such a heading differ in size with their share of large initials."""
    first = block.first
    return (
        len(block.lines) < 3
        and first.text.isupper()
        and line.text.isupper()
        and (line.style.family, line.style.bold) == (first.style.family, first.style.bold)
        and min(line.size, first.size) > 0.74 * max(line.size, first.size)
        and not (line.gaps or parse_number(line.text))
        and bool(parse_number(first.text))
    )


def _stands_alone(line: Line, above: Line | None) -> bool:
    """Whether a line looks like a heading even with no space round it."""
    text = line.text
    if text[0].islower():
        return False
    if ABSTRACT.match(text) or BACK_MATTER.fullmatch(text):
        return (
            above is None or not fills_column(above) or ends_sentence(above.text) or len(text) > 9
        )
    if KEYWORDS.match(text):
        return above is not None
    marked = line.style.bold or (line.style.italic and not line.lead) or text.isupper()
    return marked and bool(parse_number(text))
