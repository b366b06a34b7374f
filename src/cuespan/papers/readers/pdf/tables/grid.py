"""From the phrases and rules of one table to its rows of cells."""

import re
from bisect import bisect
from collections import Counter
from dataclasses import dataclass, field
from itertools import pairwise

from cuespan.papers.readers.hyphens import HyphenMender
from cuespan.papers.readers.pdf.drawing import Rule
from cuespan.papers.readers.pdf.tables.columns import find_borders, parted
from cuespan.papers.readers.pdf.tables.sheet import Phrase, into_lines, is_number, joined

_NO_VALUE = re.compile(r"[-–—−]+|n/?a", re.I)
_DECIMAL = re.compile(r"[.,]\d")
_QUALIFIER = re.compile(r"[(\[±]")  # under a number: its deviation, interval or rank
_LONGEST_HEADER = 7  # lines


@dataclass(slots=True, eq=False)
class _Line:
    y: float
    size: float
    cells: dict[int, Phrase] = field(default_factory=dict)  # by their first column
    spans: bool = False  # a cell runs over a border
    rules: list[Rule] = field(default_factory=list)  # just above it
    ruled: bool = False  # those part it from the line above in most columns


class Grid:
    def __init__(self, phrases: list[Phrase], level: list[Rule], upright: list[Rule]) -> None:
        lines = into_lines(phrases)
        self._upright = upright
        self._borders = find_borders(lines, upright)
        self._width = len(self._borders) + 1
        self._lines = [self._place(line) for line in lines]
        self._extents = [self._extent(column) for column in range(self._width)]
        self._add_rules(level)
        self._numeric = {column for column in range(self._width) if self._is_numeric(column)}

    def rows(self, mender: HyphenMender) -> tuple[list[list[str]], int]:
        """The text of the cells, and the number of header rows."""
        end = self._header_end()
        header, body = self._header_rows(self._lines[:end]), self._body_rows(self._lines[end:])
        rows = [
            [
                mender.join(texts) if len(texts) > 1 else "".join(texts)
                for column in range(self._width)
                for texts in [[line.cells[column].text for line in row if column in line.cells]]
            ]
            for row in header + body
        ]
        self._lift_labels(body, rows[len(header) :])
        return [row for row in rows if any(row)], len(header)

    def _place(self, phrases: list[Phrase]) -> _Line:
        main = max(phrases, key=lambda phrase: phrase.style.size)
        line = _Line(main.y, main.size)
        for phrase in parted(phrases, self._borders):
            column = bisect(self._borders, phrase.left)
            line.spans |= column != bisect(self._borders, phrase.right)
            before = line.cells.get(column)
            if before and before.text == phrase.text and phrase.left < before.middle:
                continue  # drawn twice, for a poor man's bold
            line.cells[column] = joined([before, phrase]) if before else phrase
        return line

    def _column(self, column: int) -> list[Phrase]:
        return [line.cells[column] for line in self._lines if column in line.cells]

    def _extent(self, column: int) -> tuple[float, float]:
        cells = self._column(column)
        cells = [x for x in cells if bisect(self._borders, x.right) == column] or cells
        if not cells:
            return (self._borders[column - 1],) * 2
        return min(cell.left for cell in cells), max(cell.right for cell in cells)

    def _is_numeric(self, column: int) -> bool:
        texts = [x.text for x in self._column(column)[1:] if not _NO_VALUE.fullmatch(x.text)]
        return bool(texts) and 2 * sum(map(is_number, texts)) >= len(texts)

    def _add_rules(self, level: list[Rule]) -> None:
        heights = [line.y - 0.3 * line.size for line in self._lines]
        for rule in level:
            index = bisect(heights, rule.at)
            if 0 < index < len(heights):
                underlines = any(
                    x.left - 1.5 < rule.start
                    and rule.end < x.right + 2
                    and rule.at - x.y < 0.4 * x.size
                    for x in self._lines[index - 1].cells.values()
                )
                self._lines[index].rules += [] if underlines else [rule]
        for line in self._lines:
            line.ruled = bool(line.rules) and 2 * len(self._under(line.rules)) >= self._width

    def _under(self, rules: list[Rule]) -> list[int]:
        """The columns that ``rules`` run along."""
        return [
            column
            for column, (left, right) in enumerate(self._extents)
            if any(rule.start < (left + right) / 2 < rule.end for rule in rules)
        ]

    def _values(self, line: _Line) -> list[str]:
        texts = (cell.text for column, cell in line.cells.items() if column in self._numeric)
        return [text for text in texts if is_number(text) or _NO_VALUE.fullmatch(text)]

    def _header_end(self) -> int:
        """The header is what lies above the first numbers, or else above the first rule."""
        lines = self._lines[: _LONGEST_HEADER + 1]
        rules = [index for index, line in enumerate(lines) if line.ruled]
        decimals = any(_DECIMAL.search(text) for x in self._lines[-3:] for text in self._values(x))
        for index, line in enumerate(lines):
            values = self._values(line)
            if not values or 2 * len(values) < len(self._numeric & set(line.cells)):
                continue
            # Years and cut-offs head columns too.
            whole = decimals and not any(map(_DECIMAL.search, values))
            boxed = decimals and len(rules) > 2
            if rules and index < rules[0] and (whole or (rules[0] == 1 and not boxed)):
                continue
            if whole and index + 1 in rules and 0 not in line.cells:
                continue
            ends = [at for at in rules if at <= index] or list(range(1, index + 1))
            while len(ends) > 1 and len(lines[ends[-1] - 1].cells) == 1 == ends[-1] - ends[-2]:
                if not rules and 0 not in lines[ends[-2]].cells and not lines[ends[-2]].spans:
                    break
                ends.pop()  # the title of the first group of rows
            return ends[-1] if ends else 0
        return rules[0] if rules else 1

    def _header_rows(self, lines: list[_Line]) -> list[list[_Line]]:
        """Lines are one row until one of them heads several columns."""
        rows: list[list[_Line]] = []
        closed: set[int] = set()  # columns under a heading of several
        for index, line in enumerate(lines):
            wide = self._widen(line, lines[index + 1 :])
            if not rows or (closed & set(line.cells) and not wide >= closed) or line.ruled:
                rows.append([])
                closed = set()
            elif closed and wide and set(line.cells) - set(rows[-1][-1].cells) & closed:
                rows.append([])
            rows[-1].append(line)
            closed |= wide
        return rows

    def _widen(self, line: _Line, below: list[_Line]) -> set[int]:
        """Move each heading to the first of the columns that it heads. Returns those columns."""
        under = {column: cell.text for x in below[::-1] for column, cell in x.cells.items()}
        repeats = Counter(under.values())
        rules = [rule for x in below[:2] for rule in x.rules]
        cells, line.cells, wide, free = sorted(line.cells.items()), {}, set[int](), 0
        for (column, cell), (stop, _) in pairwise([*cells, (self._width, cells[0][1])]):
            last = min(bisect(self._borders, cell.right), stop - 1)
            spans = [
                (a, b)
                for a in range(min(free, column), column + 1)
                for b in range(last, stop)
                if all(at in under for at in range(a, b + 1))
            ]
            own = [self._under([rule]) for rule in rules if rule.start < cell.middle < rule.end]
            walls = [
                bisect(self._borders, x.at + 0.1)
                for x in self._upright
                if x.start < cell.y - 2 < x.end
            ]
            drawn = [(some[0], some[-1]) for some in own if 0 < len(some) < self._width]
            if walls:
                first = max((at for at in walls if at <= column), default=0)
                drawn.append(
                    (first, min((at for at in walls if at > last), default=self._width) - 1)
                )
            misses = {
                (a, b): abs(self._extents[a][0] + self._extents[b][1] - 2 * cell.middle) / 2
                for a, b in spans
            }
            best = min(misses.values(), default=0.0)
            fitting = sorted(
                (s for s in spans if misses[s] < best + 0.6 * cell.size), key=lambda s: s[1] - s[0]
            )
            span = next(
                (span for span in drawn if span in spans and misses[span] < 3 * cell.size), None
            )
            if span is None and fitting and abs(cell.left - self._extents[column][0]) > 1:
                # Over an odd number of columns, a heading is also centred over the middle one.
                grouped = own or repeats[under[column]] > 1
                span = fitting[-1] if grouped else fitting[0]
            first, last = span or (column, last)
            if first == last and repeats[under.get(column, "")] > 1 and stop > column + 1:
                last = stop - 1
            line.cells[first], free = cell, last + 1
            wide.update(range(first, last + 1) if last > first else ())
        return wide

    def _body_rows(self, lines: list[_Line]) -> list[list[_Line]]:
        """Each row has one key line. The lines between two are shared out at the widest gap."""
        bands: list[list[_Line]] = []
        for line in lines:
            if line.ruled or not bands:
                bands.append([])
            bands[-1].append(line)
        counts = [sum(map(self._has_values, band)) for band in bands]
        boxed = len(bands) > 2 and sum(count <= 1 for count in counts) >= 0.75 * len(bands)
        rows: list[list[_Line]] = []
        for band, count in zip(bands, counts, strict=True):
            if boxed and count <= 1 and (self._numeric or self._is_one_row(band)):
                rows.append(band)
                continue
            keys = [index for index in range(len(band)) if self._opens_row(band, index)]
            cuts = [
                max(range(b, a, -1), key=lambda at: _space_above(band, at) + 0.3 * (at == b))
                if len(band[a].cells) > 1 or len(band[b].cells) == 1
                else a + 1
                for a, b in pairwise(keys)
            ]
            rows += [band[a:b] for a, b in pairwise([0, *cuts, len(band)])]
        return rows

    def _is_one_row(self, band: list[_Line]) -> bool:
        return sum(len(x.cells) > 1 and self._opens_row(band, at) for at, x in enumerate(band)) < 3

    def _has_values(self, line: _Line) -> bool:
        return any(not _QUALIFIER.match(text) for text in self._values(line))

    def _opens_row(self, band: list[_Line], index: int) -> bool:
        line = band[index]
        if self._has_values(line):
            return True
        near = [
            x for x in band[max(index - 1, 0) : index + 2] if 0 < abs(x.y - line.y) < 0.85 * x.size
        ]
        if any(self._has_values(x) or len(x.cells) > len(line.cells) for x in near):
            return False  # centred between two lines, so part of a taller cell
        fresh = [column for column in line.cells if not self._wraps(band, index, column)]
        if len(line.cells) > 1:
            if self._numeric and not self._numeric & set(line.cells):
                return len(fresh) == len(line.cells) and not self._leads_in(band, index)
            return 0 in fresh or 2 * len(fresh) > len(line.cells)
        return bool(fresh) and (line.spans or not self._leads_in(band, index))

    def _wraps(self, band: list[_Line], index: int, column: int) -> bool:
        """Whether a cell goes on from the line above, which had no room for its first word."""
        cell = band[index].cells[column]
        above = next(
            (x.cells[column] for x in band[max(index - 2, 0) : index][::-1] if column in x.cells),
            None,
        )
        if above is None or cell.y - above.y > 1.55 * cell.size:
            return False
        if _QUALIFIER.match(cell.text) or above.text[-1] in "-,/&+":
            return True
        if cell.style.bold > above.style.bold or (band[index].spans and not band[index - 1].spans):
            return False
        left, right = self._extents[column]
        word = cell.words[0] if cell.words else cell
        full = above.right - above.left + word.right - word.left + 0.3 * cell.size > right - left
        if len(band[index].cells) == 1 or self._numeric:
            return full or cell.text[0].islower()
        return full and (" " in above.text or " " in cell.text) and not cell.text[0].isupper()

    def _leads_in(self, band: list[_Line], index: int) -> bool:
        """Whether a line starts cells that end on a lower line, which holds their numbers."""
        if index + 1 == len(band):
            return False
        line, below = band[index], band[index + 1]
        return all(
            column in below.cells
            and below.cells[column].style == cell.style
            and self._wraps(band, index + 1, column)
            for column, cell in line.cells.items()
        )

    def _lift_labels(self, body: list[list[_Line]], rows: list[list[str]]) -> None:
        """A label that is centred beside a ruled group of rows belongs to the first of them."""
        for column in range(min(self._width - 1, 3)):
            if 4 * sum(bool(row[column]) for row in rows) > 3 * len(rows):
                return
            x = sum(self._extents[column]) / 2
            starts = [
                index
                for index, row in enumerate(body)
                if not index
                or any(rule.start < x < rule.end for line in row for rule in line.rules)
            ]
            for start, end in pairwise([*starts, len(body)]):
                lines = [line for row in body[start:end] for line in row]
                label = [line.y for line in lines if column in line.cells]
                filled = [index for index in range(start, end) if rows[index][column]]
                if (
                    not 0 < len(filled) < 4
                    or filled[0] == start
                    or filled[-1] - filled[0] >= len(label)
                ):
                    continue
                if abs(label[0] + label[-1] - lines[0].y - lines[-1].y) < 2.2 * lines[0].size:
                    text = " ".join(rows[index][column] for index in filled)
                    for index in range(start, end):
                        rows[index][column] = text * (index == start)


def _space_above(band: list[_Line], index: int) -> float:
    return round(band[index].y - band[index - 1].y)
