"""The tables of a whole paper, each joined from the columns and pages that it runs over."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

from cuespan.papers.paper import Footnote, Table
from cuespan.papers.readers.hyphens import HyphenMender
from cuespan.papers.readers.pdf.blocks import CAPTION, Block, Role, fills_column
from cuespan.papers.readers.pdf.body import Body
from cuespan.papers.readers.pdf.columns import FULL, LEFT, RIGHT
from cuespan.papers.readers.pdf.document import Document
from cuespan.papers.readers.pdf.ligatures import Ligatures
from cuespan.papers.readers.pdf.line import Line, Page
from cuespan.papers.readers.pdf.tables.captions import Caption
from cuespan.papers.readers.pdf.tables.grid import Grid
from cuespan.papers.readers.pdf.tables.layout import DOWN, UP, Layout, Roles, lines_of, rules_of
from cuespan.papers.readers.pdf.tables.pairing import pair_tables
from cuespan.papers.readers.pdf.tables.regions import Region, from_margin
from cuespan.papers.readers.pdf.tables.rows import Cells, read_cells
from cuespan.papers.readers.pdf.tables.sheet import read_sheet

_LABEL = re.compile(r"(?:^|\n) *(T[aA ][^\r\n]{1,24})")
_NUMBERS = re.compile(r"\d \d|\.\d")
_CONTINUED = re.compile(r"\bcont(?:inued|inuation|['’]?d\b|\.)", re.I)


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
        self._document, self._body, self._mender, self._ligatures = (
            document,
            body,
            mender,
            ligatures,
        )
        self._pages = {page.number: page for page in pages}
        self._roles: dict[int, Roles] = {
            x.number: [(line, None) for line in x.furniture] for x in pages
        }
        for block in blocks:
            self._roles[block.first.page] += [(line, block.role) for line in block.lines]
        self._layouts: dict[tuple[int, int], Layout] = {}
        self._boxes: defaultdict[int, list[tuple[float, float, float, float]]] = defaultdict(list)
        self.notes: list[Footnote] = []
        """What is printed under the tables."""

    def read(self) -> list[Table]:
        found = [
            (page, turn, caption, region)
            for page in self._pages.values()
            for turn in self._turns(page)
            for caption, region in pair_tables(self._layout(page, turn))
        ]
        sure = {caption.number for _, _, caption, _ in found if not caption.doubtful}
        drafts: list[_Draft] = []
        for page, turn, caption, region in found:
            if caption.doubtful and caption.number in sure:
                continue
            text = self._mender.join(line.text for line in caption.lines)
            draft = _Draft(caption.number, CAPTION.sub("", text, count=1).strip(), page.number)
            last = next((x for x in drafts[:-4:-1] if x.number == draft.number), None)
            if last and (_CONTINUED.search(text) or draft.caption in ("", last.caption)):
                draft = last
            else:
                drafts.append(draft)
            # A table can lie on its side under an upright caption.
            for other in ((turn + 1) % 4, (turn + 3) % 4) if page.sideways and not region else ():
                if not region and (region := from_margin(self._layout(page, other), DOWN, FULL)):
                    turn, region.open_ended = other, False
            if region:
                draft.pieces += self._cells(page, turn, region)
                self._take(page, turn, region)
            self._carry_on(draft, page, turn, caption, region)
        return [draft.table() for draft in drafts]

    def covers(self, line: Line) -> bool:
        """Whether a line is part of a table that has been read, or of its notes."""
        return any(
            left < line.right and line.left < right and top < line.y < bottom
            for left, top, right, bottom in self._boxes[line.page]
        )

    def _turns(self, page: Page) -> list[int]:
        """The directions in which the page has what may be a table's caption."""
        starts = [x.start(1) for x in _LABEL.finditer(page.text) if CAPTION.match(x[1].strip())]
        turns = {self._document.characters(page.number).turn_at(start) for start in starts}
        labels = (CAPTION.match(line.text) for line, _ in self._roles[page.number])
        if any(label and label["name"][0] == "T" for label in labels):
            turns.add(page.turn)
        return sorted(turns - {-1})

    def _layout(self, page: Page, turn: int) -> Layout:
        if (page.number, turn) not in self._layouts:
            roles, gutter = (
                (self._roles[page.number], page.gutter) if turn == page.turn else ([], None)
            )
            prose = [
                x for x, role in roles if role in (Role.PROSE, Role.REFERENCE) and _is_plain(x)
            ]
            sheet = read_sheet(self._document.characters(page.number), page, turn, prose)
            for phrase in sheet.phrases:
                phrase.text = self._ligatures.mend(phrase.text)
            self._layouts[page.number, turn] = Layout(sheet, roles, gutter, self._body)
        return self._layouts[page.number, turn]

    def _cells(self, page: Page, turn: int, region: Region) -> list[Cells]:
        pieces, upright = [], self._layout(page, turn).sheet.upright
        for part in region.parts:
            phrases = [phrase for line in lines_of(part) for phrase in line]
            walls = [x for x in upright if x.start < phrases[-1].y and phrases[0].top < x.end]
            pieces.append(
                read_cells(Grid(phrases, rules_of(part), walls, self._mender), self._mender)
            )
        return pieces

    def _take(self, page: Page, turn: int, region: Region) -> None:
        self._layout(page, turn).taken.update(region.phrases)
        if region.notes:
            self.notes.append(
                Footnote(self._mender.join(x.text for x in region.notes), page.number)
            )
        if turn == page.turn:
            left, right = region.extent
            heights = [phrase.y for phrase in region.phrases + region.notes]
            self._boxes[page.number].append((left, min(heights) - 2, right, max(heights) + 2))

    def _carry_on(
        self, draft: _Draft, page: Page, turn: int, caption: Caption, region: Region | None
    ) -> None:
        """Add the rows that go on in the next column, or began in the last, under no caption."""
        step = region.step if region else DOWN if caption.top > page.height / 2 else UP
        left, right = region.extent if region else (caption.left, caption.right)
        column = self._layout(page, turn).column_of(left, right)
        while region is None or region.open_ended:
            if column != (LEFT if step == DOWN else RIGHT):
                if page.number + step not in self._pages:
                    return
                page = self._pages[page.number + step]
            column = {FULL: FULL, LEFT: RIGHT, RIGHT: LEFT}[column]
            if turn == page.turn and not _has_rows_at_margin(page, step, column):
                return
            last, region = region, from_margin(self._layout(page, turn), step, column)
            if region is None:
                return
            cells = self._cells(page, turn, region)
            if last and not _go_together(
                last, draft.pieces[-1 if step == DOWN else 0], region, cells[0]
            ):
                return
            self._take(page, turn, region)
            if step == UP or not draft.pieces:
                draft.page = page.number
            draft.pieces = draft.pieces + cells if step == DOWN else cells + draft.pieces


def _is_plain(line: Line) -> bool:
    return fills_column(line) and not _NUMBERS.search(line.text)


def _has_rows_at_margin(page: Page, step: int, column: int) -> bool:
    """A quick look, as most tables at a page's edge end there, and the next need not be read."""
    lines = sorted((x for x in page.lines if column in (FULL, x.column)), key=lambda x: step * x.y)
    return any(line.gaps for line in lines[: 4 if step == DOWN else 12])


def _go_together(known: Region, known_cells: Cells, more: Region, more_cells: Cells) -> bool:
    widths = [right - left for left, right in (known.extent, more.extent)]
    (rows, header_rows), (more_rows, _) = known_cells, more_cells
    if min(widths) < 0.75 * max(widths):
        return False
    if known.step == DOWN:  # A header alone need not show every column.
        return len(rows) <= header_rows + 1 or len(rows[0]) == len(more_rows[0])
    # Most tables at the head of a page begin there, with a header of their own.
    begins = header_rows > 0 and rows[0] != more_rows[0] and not rules_of(more.parts[-1][-1:])
    return not begins and len(rows[0]) == len(more_rows[0])
