"""The tables of a PDF. They are read after the prose, which they never change."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from cuespan.papers.paper import Footnote, Table
from cuespan.papers.readers.hyphens import HyphenMender
from cuespan.papers.readers.pdf.blocks import CAPTION, Block, Role
from cuespan.papers.readers.pdf.body import Body
from cuespan.papers.readers.pdf.columns import FULL, LEFT, RIGHT
from cuespan.papers.readers.pdf.document import Document
from cuespan.papers.readers.pdf.ligatures import Ligatures
from cuespan.papers.readers.pdf.line import Line, Page
from cuespan.papers.readers.pdf.tables.grid import Grid
from cuespan.papers.readers.pdf.tables.regions import (
    DOWN,
    UP,
    Caption,
    Floats,
    Region,
    lines_of,
    rules_of,
)
from cuespan.papers.readers.pdf.tables.sheet import read_sheet
from cuespan.papers.readers.pdf.textpage import LINE as LINE

_MENTION = re.compile(
    r"^[^\S\n]*(?:Supplementary |Extended Data )?T ?(?:able|ABLE|ab\.) ?\S{1,6}.{0,12}", re.M
)
_CONTINUED = re.compile(r"\bcont(?:inued|inuation|['’]?d\b|\.)", re.I)

Cells = tuple[list[list[str]], int]  # rows, and how many are the header


@dataclass
class _Draft:
    number: str
    caption: str
    page: int
    pieces: list[Cells] = field(default_factory=list)

    def table(self) -> Table:
        rows, header_rows = self.pieces[0] if self.pieces else ([], 0)
        header = rows[:header_rows]
        for more, _ in self.pieces[1:]:
            rows = rows + more[header_rows if more[:header_rows] == header else 0 :]
        return Table.of(rows, header_rows, self.number, self.caption, self.page)


class TableReader:
    def __init__(
        self,
        document: Document,
        pages: list[Page],
        blocks: list[Block],
        body: Body,
        mender: HyphenMender,
        ligatures: Ligatures,
    ) -> None:
        self._document, self._body, self._mender = document, body, mender
        self._ligatures = ligatures
        self._pages = {page.number: page for page in pages}
        self._roles: dict[int, list[tuple[Line, Role | None]]] = {
            page.number: [(line, None) for line in page.furniture] for page in pages
        }
        for block in blocks:
            self._roles[block.first.page] += [(line, block.role) for line in block.lines]
        self._floats: dict[tuple[int, int], Floats] = {}
        self._boxes: dict[int, list[tuple[float, float, float, float]]] = {}
        self.notes: list[Footnote] = []
        """What is printed under the tables."""

    def read(self) -> list[Table]:
        found = [
            (page, turn, caption, region)
            for page in self._pages.values()
            for turn in self._turns(page)
            for caption, region in self._floats_of(page, turn).tables()
        ]
        drafts: list[_Draft] = []
        for page, turn, caption, region in found:
            text = self._mender.join(line.text for line in caption.lines)
            draft = _Draft(caption.number, CAPTION.sub("", text, count=1).strip(), page.number)
            last = next((x for x in drafts[::-1][:3] if x.number == draft.number), None)
            if last and (_CONTINUED.search(text) or draft.caption in ("", last.caption)):
                draft = last
            else:
                drafts.append(draft)
            if region:
                draft.pieces += self._cells(page, turn, region)
            elif turned := self._turned_table(page, turn):
                draft.pieces += self._cells(page, *turned)
                continue
            self._carry_on(draft, page, turn, caption, region)
        return [draft.table() for draft in drafts]

    def covers(self, line: Line) -> bool:
        """Whether a line is part of a table that has been read, or of its caption or notes."""
        return any(
            left < line.right and line.left < right and top < line.y < bottom
            for left, top, right, bottom in self._boxes.get(line.page, ())
        )

    def _turns(self, page: Page) -> list[int]:
        """The directions in which the page has what may be a table's caption."""
        starts = [
            x.start()
            for x in _MENTION.finditer(page.text.replace("\r", "\n"))
            if CAPTION.match(x[0].strip())
        ]
        captioned = any(
            x.text[0] == "T" and CAPTION.match(x.text) for x, _ in self._roles[page.number]
        )
        turns = {page.turn} if captioned else set()
        if starts:
            turns.update(map(self._document.characters(page.number).turn_at, starts))
        return sorted(turns - {-1})

    def _floats_of(self, page: Page, turn: int) -> Floats:
        if (page.number, turn) not in self._floats:
            sheet = read_sheet(self._document.characters(page.number), page, turn)
            for phrase in sheet.phrases:
                phrase.text = self._ligatures.mend(phrase.text)
            roles, gutter = (
                (self._roles[page.number], page.gutter) if turn == page.turn else ([], None)
            )
            self._floats[page.number, turn] = Floats(sheet, roles, gutter, self._body)
        return self._floats[page.number, turn]

    def _grids(self, page: Page, turn: int, region: Region) -> Iterator[Cells]:
        for part in region.parts:
            phrases = [phrase for line in lines_of(part) for phrase in line]
            top, bottom = phrases[0].top, phrases[-1].y
            upright = [
                x
                for x in self._floats_of(page, turn).sheet.upright
                if x.start < bottom and top < x.end
            ]
            yield Grid(phrases, rules_of(part), upright).rows(self._mender)

    def _cells(
        self, page: Page, turn: int, region: Region, cells: list[Cells] | None = None
    ) -> list[Cells]:
        self._floats_of(page, turn).claim(region)
        if region.notes:
            self.notes.append(
                Footnote(self._mender.join(x.text for x in region.notes), page.number)
            )
        if turn == page.turn:
            phrases = region.phrases + region.notes
            xs, ys = [x.middle for x in phrases], [x.y for x in phrases]
            self._boxes.setdefault(page.number, []).append(
                (min(xs), min(ys) - 2, max(xs), max(ys) + 2)
            )
        return cells or list(self._grids(page, turn, region))

    def _turned_table(self, page: Page, turn: int) -> tuple[int, Region] | None:
        """A table can lie on its side under an upright caption."""
        for other in ((turn + 1) % 4, (turn + 3) % 4) if page.sideways else ():
            if region := self._floats_of(page, other).from_edge(DOWN, FULL):
                return other, region
        return None

    def _carry_on(
        self, draft: _Draft, page: Page, turn: int, caption: Caption, region: Region | None
    ) -> None:
        """Add the rows that go on in the next column, or began in the last, under no caption."""
        step = region.step if region else DOWN if caption.top > page.height / 2 else UP
        left, right = region.extent if region else (caption.left, caption.right)
        column, width = self._floats_of(page, turn).column_of(left, right), right - left
        while region is None or region.open_ended:
            if column != (LEFT if step == DOWN else RIGHT):
                if page.number + step not in self._pages:
                    return
                page = self._pages[page.number + step]
            column = {FULL: FULL, LEFT: RIGHT, RIGHT: LEFT}[column]
            # Most tables at the head of a page begin there, and its neighbour need not be read.
            lines = sorted(
                (x for x in page.lines if column in (FULL, x.column)), key=lambda x: step * x.y
            )
            if turn == page.turn and not any(x.gaps for x in lines[: 4 if step == DOWN else 12]):
                return
            region = self._floats_of(page, turn).from_edge(step, column if page.gutter else FULL)
            if region is None:
                return
            cells = list(self._grids(page, turn, region))
            if draft.pieces:
                ours, theirs = len(draft.pieces[0][0][0]), len(cells[0][0][0])
                left, right = region.extent
                if ours != theirs or abs(right - left - width) > 0.25 * width:
                    return
            self._cells(page, turn, region, cells)
            if step == UP or not draft.pieces:
                draft.page = page.number
            draft.pieces = draft.pieces + cells if step == DOWN else cells + draft.pieces
