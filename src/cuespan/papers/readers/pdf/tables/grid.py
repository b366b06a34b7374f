"""A table's printed lines, with each phrase in its column and each rule over its line."""

import re
from bisect import bisect
from dataclasses import dataclass, field, replace

from cuespan.papers.readers.hyphens import HyphenMender
from cuespan.papers.readers.pdf.drawing import Rule
from cuespan.papers.readers.pdf.tables.columns import find_borders, parted
from cuespan.papers.readers.pdf.tables.sheet import (
    Phrase,
    into_lines,
    is_number,
    joined,
    underlines,
)

Run = list[tuple[int, int, Phrase]]  # line, column and text
QUALIFIER = re.compile(r"[(\[±]")  # under a number: its deviation, interval or rank
_NO_VALUE = re.compile(r"[-–—−]+|n/?a", re.I)


@dataclass(slots=True, eq=False)
class GridLine:
    y: float
    size: float
    cells: dict[int, Phrase] = field(default_factory=dict)  # by their first column
    spans: bool = False  # a cell runs over a border
    rules: list[Rule] = field(default_factory=list)  # just above it
    ruled: bool = False  # those part it from the line above in most columns


class Grid:
    def __init__(
        self, phrases: list[Phrase], level: list[Rule], upright: list[Rule], mender: HyphenMender
    ) -> None:
        lines = into_lines(phrases)
        self.upright = upright
        self.borders = find_borders(lines, upright)
        self.width = len(self.borders) + 1
        self.lines = [self._place(line) for line in lines]
        self.extents = [self._extent(column) for column in range(self.width)]
        self.numeric = {column for column in range(self.width) if self._is_numeric(column)}
        self._gather_cells(level, mender)
        self._add_rules(level)

    def values(self, line: GridLine) -> list[str]:
        """The numbers that a line has in the columns of numbers, and the dashes for them."""
        texts = (cell.text for column, cell in line.cells.items() if column in self.numeric)
        return [text for text in texts if is_number(text) or _NO_VALUE.fullmatch(text)]

    def has_values(self, line: GridLine) -> bool:
        return any(not QUALIFIER.match(text) for text in self.values(line))

    def along(self, rules: list[Rule]) -> list[int]:
        """The columns that ``rules`` run along."""
        return [
            column
            for column, (left, right) in enumerate(self.extents)
            if any(rule.start < (left + right) / 2 < rule.end for rule in rules)
        ]

    def _place(self, phrases: list[Phrase]) -> GridLine:
        main = max(phrases, key=lambda phrase: phrase.style.size)
        line = GridLine(main.y, main.size)
        for phrase in parted(phrases, self.borders):
            column = bisect(self.borders, phrase.left)
            line.spans |= column != bisect(self.borders, phrase.right)
            before = line.cells.get(column)
            if before and before.text == phrase.text and phrase.left < before.middle:
                continue  # drawn twice, for a poor man's bold
            line.cells[column] = joined([before, phrase]) if before else phrase
        return line

    def _column(self, column: int) -> list[Phrase]:
        return [line.cells[column] for line in self.lines if column in line.cells]

    def _extent(self, column: int) -> tuple[float, float]:
        cells = self._column(column)
        cells = [x for x in cells if bisect(self.borders, x.right) == column] or cells
        if not cells:
            return (self.borders[column - 1],) * 2
        return min(cell.left for cell in cells), max(cell.right for cell in cells)

    def _is_numeric(self, column: int) -> bool:
        texts = [x.text for x in self._column(column)[1:] if not _NO_VALUE.fullmatch(x.text)]
        # A heading can have more lines than the column has numbers.
        first = next((at for at, text in enumerate(texts[:4]) if is_number(text)), 0)
        return bool(texts) and 2 * sum(map(is_number, texts)) >= len(texts) - first

    def _gather_cells(self, level: list[Rule], mender: HyphenMender) -> None:
        """Join the lines of each wrapped cell, as the order of drawing shows them.

        Such lines are drawn one after another, and the cell beside them then starts higher up.
        """
        drawn = sorted(
            (cell.index, at, column, cell)
            for at, line in enumerate(self.lines)
            for column, cell in line.cells.items()
            if cell.index >= 0
        )
        runs: list[Run] = []
        for _, at, column, cell in drawn:
            _, last_column, last = runs[-1][-1] if runs else (0, 0, cell)
            aligned = column == last_column or abs(last.middle - cell.middle) < 2
            if not (aligned and _is_under(last, cell, level)):
                runs.append([])
            runs[-1].append((at, column, cell))
        valued = [self.has_values(line) for line in self.lines]
        wrapped = [
            run
            for before, run, after in zip([[], *runs], runs, [*runs[1:], []], strict=False)
            if len(run) > 1
            and sum(valued[run[0][0] : run[-1][0] + 1]) <= 1
            and _is_one_cell(before, run, after)
        ]
        for at, column, _ in (part for run in wrapped for part in run):
            del self.lines[at].cells[column]
        for run in sorted(wrapped, key=len):
            column, cells = min(part[1] for part in run), [part[2] for part in run]
            home = max(self.lines[run[0][0] : run[-1][0] + 1], key=lambda line: len(line.cells))
            texts = [x.text for x in (*filter(None, [home.cells.get(column)]), *cells)]
            widest = max(cells, key=lambda cell: cell.width)
            home.cells[column] = replace(widest, text=mender.join(texts), y=home.y, is_whole=True)
        self.lines = [line for line in self.lines if line.cells]

    def _add_rules(self, level: list[Rule]) -> None:
        heights = [line.y - 0.3 * line.size for line in self.lines]
        for rule in level:
            index = bisect(heights, rule.at)
            if 0 < index < len(heights):
                cells = self.lines[index - 1].cells.values()
                if not any(underlines(rule, cell) for cell in cells):
                    self.lines[index].rules.append(rule)
        for line in self.lines:
            line.ruled = bool(line.rules) and 2 * len(self.along(line.rules)) >= self.width


def _is_one_cell(before: Run, run: Run, after: Run) -> bool:
    (first, column, _), last = run[0], run[-1][0]
    if after and after[0][1] > column:  # The row goes on, from higher up or from where it came.
        return after[0][0] < last or bool(before and before[-1][0] == last)
    return bool(before) and before[-1][0] >= first and before[0][1] < column


def _is_under(above: Phrase, cell: Phrase, level: list[Rule]) -> bool:
    """Whether ``cell`` could be the next line of the cell ``above``."""
    return (
        0.6 * cell.size < cell.y - above.y < 2.1 * cell.size
        and cell.left < above.right
        and above.left < cell.right
        and (
            above.style == cell.style
            or not (above.style.bold or above.style.italic)
            or bool(QUALIFIER.match(cell.text))
        )
        and not any(
            above.y < rule.at < cell.y
            and rule.start < cell.middle < rule.end
            and not underlines(rule, above)
            for rule in level
        )
    )
