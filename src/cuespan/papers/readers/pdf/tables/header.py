"""A table's header: where it ends, its rows, and the columns that each heading spans."""

import re
from bisect import bisect
from collections import Counter

from cuespan.papers.readers.pdf.tables.grid import Grid, GridLine
from cuespan.papers.readers.pdf.tables.sheet import Phrase

_DECIMAL = re.compile(r"[.,·]\d")
_LONGEST_HEADER = 7  # lines


def header_end(grid: Grid) -> int:
    """The header is what lies above the first numbers, or else above the first rule."""
    lines = grid.lines[: _LONGEST_HEADER + 1]
    rules = [index for index, line in enumerate(lines) if line.ruled]
    decimals = any(_DECIMAL.search(text) for line in grid.lines[-3:] for text in grid.values(line))
    for index, line in enumerate(lines):
        values = grid.values(line)
        if not values or 2 * len(values) < len(grid.numeric & set(line.cells)):
            continue
        # Years and cut-offs head columns too.
        whole = decimals and not any(map(_DECIMAL.search, values))
        boxed = decimals and len(rules) > 2
        if rules and index < rules[0] and (whole or (rules[0] == 1 and not boxed)):
            continue
        if whole and index + 1 in rules and 0 not in line.cells:
            continue
        ends = [at for at in rules if at <= index] or list(range(1, index + 1))
        # A lone cell just over the numbers is the title of their group.
        while (
            len(ends) > 1 and len((last := lines[ends[-1] - 1]).cells) == 1 == ends[-1] - ends[-2]
        ):
            if not (rules or 0 in last.cells or last.spans):
                break
            ends.pop()
        return ends[-1] if ends else 0
    return rules[0] if rules else 1


def header_rows(grid: Grid, lines: list[GridLine]) -> list[list[GridLine]]:
    """Lines are one row until a rule parts them, or one of them heads several columns."""
    rows: list[list[GridLine]] = []
    closed: set[int] = set()
    for index, line in enumerate(lines):
        wide = _widen(grid, line, lines[index + 1 :])
        closed.update(grid.along(line.rules))
        if not rows or closed & set(line.cells):
            rows.append([])
            closed = set()
        rows[-1].append(line)
        closed |= wide
    return rows


def _widen(grid: Grid, line: GridLine, below: list[GridLine]) -> set[int]:
    """Move each heading to the first of the columns that it heads. Returns those columns."""
    under = {column: cell.text for x in below[::-1] for column, cell in x.cells.items()}
    counts = Counter(under.values())
    repeated = sorted(column for column, text in under.items() if counts[text] > 1)
    cells, line.cells, wide, free = sorted(line.cells.items()), {}, set[int](), 0
    groups = [column for column, _ in cells if column in repeated]
    for (column, cell), stop in zip(cells, [*(at for at, _ in cells[1:]), grid.width], strict=True):
        own = column, min(bisect(grid.borders, cell.right), stop - 1)
        spans = [
            (first, last)
            for first in range(min(free, column), column + 1)
            for last in range(own[1], stop)
            if all(at in under for at in range(first, last + 1))
        ]
        likely = _drawn_spans(grid, cell, own, below)
        if column in groups and len(repeated) % len(groups) == 0:  # as "P R F P R F" shows
            size, place = len(repeated) // len(groups), groups.index(column)
            group = repeated[place * size], repeated[(place + 1) * size - 1]
            if column == group[0] or _miss(grid, cell, group) < 2.5 * cell.size:
                likely.append(group)
        spans.sort(
            key=lambda span: (_miss(grid, cell, span) // (0.6 * cell.size), span[1] - span[0])
        )
        flush = abs(cell.left - grid.extents[column][0]) < 1
        first, last = next(
            (x for x in likely if x in spans), spans[0] if spans and not flush else own
        )
        line.cells[first], free = cell, last + 1
        wide.update(range(first, last + 1) if last > first else ())
    return wide


def _miss(grid: Grid, cell: Phrase, span: tuple[int, int]) -> float:
    return abs((grid.extents[span[0]][0] + grid.extents[span[1]][1]) / 2 - cell.middle)


def _drawn_spans(
    grid: Grid, cell: Phrase, own: tuple[int, int], below: list[GridLine]
) -> list[tuple[int, int]]:
    """The columns along a short rule under the heading, and between upright rules beside it."""
    rules = [x for line in below[:2] for x in line.rules if x.start < cell.middle < x.end]
    spans = [(x[0], x[-1]) for rule in rules if 0 < len(x := grid.along([rule])) < grid.width]
    walls = [bisect(grid.borders, x.at + 0.1) for x in grid.upright if x.start < cell.y - 2 < x.end]
    first = max((at for at in walls if at <= own[0]), default=0)
    last = min((at for at in walls if at > own[1]), default=grid.width) - 1
    centred = walls and _miss(grid, cell, (first, last)) < 3 * cell.size
    return [*spans, (first, last)] if centred else spans
