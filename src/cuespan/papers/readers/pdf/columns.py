"""One column or two: where they lie, and the reading order that follows."""

from collections import Counter
from statistics import median
from typing import NamedTuple

from cuespan.papers.readers.pdf.body import LONG_LINE, Body
from cuespan.papers.readers.pdf.line import Line, Page
from cuespan.papers.readers.pdf.words import is_label
from cuespan.papers.readers.pdf.wraps import without_wrapped_floats

FULL, LEFT, RIGHT = 0, 1, 2
_LEAST_LINES = 4  # to measure a column by


class Edges(NamedTuple):
    left: float
    right: float


def arrange(pages: list[Page], body: Body) -> None:
    """Put each page's lines in reading order, whole from side to side of their column."""
    if len(pages) > 1 and pages[0].span:  # A sidebar gives its page columns of their own.
        arrange(pages[:1], body)
        pages = pages[1:]
    long_lines = [
        [x for x in page.lines if len(x.text) >= LONG_LINE and body.fits(x)] for page in pages
    ]
    halves = [_halves(page, lines) for page, lines in zip(pages, long_lines, strict=True)]
    early = slice(0, 8)
    on_right = sum(len(right) for _, right in halves[early])
    two_columns = on_right > 0.12 * sum(map(len, long_lines[early])) and any(a for a, _ in halves)
    if not two_columns:
        for page, edges in zip(pages, _edges_by_page(long_lines, pages), strict=True):
            page.lines = _rows(without_wrapped_floats(page.lines, body), FULL, edges, body)
        return
    lefts = _edges_by_page([left for left, _ in halves], pages)
    rights = _edges_by_page([right for _, right in halves], pages)
    for page, left, right in zip(pages, lefts, rights, strict=True):
        page.lines = _two_columns(page.lines, left, right, body)
        page.gutter = (left.right + right.left) / 2


def _halves(page: Page, lines: list[Line]) -> tuple[list[Line], list[Line]]:
    """The lines that would lie in a left column, and in a right one."""
    start, end = page.span or (0.0, page.width)
    width = end - start
    return (
        [x for x in lines if x.right < start + 0.56 * width and x.left < start + 0.3 * width],
        [x for x in lines if x.left > start + 0.45 * width and x.width > 0.28 * width],
    )


def _edges_by_page(lines_by_page: list[list[Line]], pages: list[Page]) -> list[Edges]:
    """A column is as wide on every page, but facing pages and scans shift it."""
    widths = sorted(line.width for lines in lines_by_page for line in lines)
    if not widths:
        return [_extent(page) for page in pages]
    width, count = Counter(round(width / 2) * 2.0 for width in widths).most_common(1)[0]
    slack = 3.0
    if count < 0.2 * len(widths) or width < widths[len(widths) // 2] - slack:  # ragged right
        width = widths[len(widths) * 19 // 20]
        slack = 0.04 * width
    starts = [[x.left for x in lines if abs(x.width - width) <= slack] for lines in lines_by_page]
    everywhere = [left for lefts in starts for left in lefts]
    by_side = [median([x for lefts in starts[s::2] for x in lefts] or everywhere) for s in (0, 1)]
    found = (
        median(lefts) if len(lefts) >= _LEAST_LINES else by_side[index % 2]
        for index, lefts in enumerate(starts)
    )
    return [Edges(left, left + width) for left in found]


def _extent(page: Page) -> Edges:
    return Edges(
        min((line.left for line in page.lines), default=0.0),
        max((line.right for line in page.lines), default=page.width),
    )


def _two_columns(lines: list[Line], left: Edges, right: Edges, body: Body) -> list[Line]:
    groups: tuple[list[Line], list[Line], list[Line]] = ([], [], [])
    wide: Line | None = None
    lines = sorted(lines, key=lambda line: (round(line.y), line.left))
    crosses = [x.left < left.right - 2 and x.right > right.left + 2 for x in lines]
    # A line that overflows the left column by a little has text beside it.
    beside = {round(x.y / 8) for x in lines if abs(x.left - right.left) < 2 * body.size}
    wide_rows: set[int] = set()
    for index, line in enumerate(lines):
        overflows = line.right < right.left + 5 * body.size and line.left < left.left + 30
        if crosses[index] and overflows and round(line.y / 8) in beside:
            crosses[index] = False
        elif crosses[index]:
            wide_rows.add(round(line.y))
    for line, crossing in zip(lines, crosses, strict=True):
        ends_wide_paragraph = (
            wide is not None
            and 0 < line.y - wide.y < 1.15 * body.leading
            and abs(line.size - wide.size) < 0.3
            and wide.left - 2 * body.size < line.left < left.right
        )
        if crossing or round(line.y) in wide_rows:
            wide = line if crossing else wide
            groups[FULL].append(line)
        elif ends_wide_paragraph:
            groups[FULL].append(line)
        else:
            on_right = (
                line.left + line.right > left.right + right.left and line.left > left.right - 9
            )
            groups[RIGHT if on_right else LEFT].append(line)
    across = _rows(groups[FULL], FULL, Edges(left.left, right.right), body)
    sides = _rows(groups[LEFT], LEFT, left, body), _rows(groups[RIGHT], RIGHT, right, body)
    # Each line across the page closes the band of columns above it.
    ordered: list[Line] = []
    done = [0, 0]
    for divider in across:
        for side, column in enumerate(sides):
            while done[side] < len(column) and column[done[side]].y < divider.y:
                ordered.append(column[done[side]])
                done[side] += 1
        ordered.append(divider)
    return ordered + sides[0][done[0] :] + sides[1][done[1] :]


def _rows(lines: list[Line], column: int, edges: Edges, body: Body) -> list[Line]:
    """The lines of one column from the top down, with the pieces of each row joined."""
    rows: list[list[Line]] = []
    anchor: Line | None = None
    for line in sorted(lines, key=lambda line: line.y):
        if anchor and line.y - anchor.y < 0.5 * min(max(line.size, anchor.size), 1.5 * body.size):
            rows[-1].append(line)
            anchor = line if line.width > anchor.width else anchor
        else:
            rows.append([line])
            anchor = line
    joined = [row[0] if len(row) == 1 else _join(row, body) for row in rows]
    for line in joined:
        line.column = column
        line.indent = line.left - edges.left
        line.slack = edges.right - line.right
    return joined


def _join(row: list[Line], body: Body) -> Line:
    row.sort(key=lambda line: line.left)
    longest = max(row, key=lambda line: line.width)
    if len(longest.text) >= LONG_LINE and body.fits(longest):
        # Smaller print beside running text is a margin note, or a float that the text wraps.
        near = longest.left - 1.5 * body.size, longest.right + 0.8 * body.size
        row = [x for x in row if not body.is_small(x) or (x.right > near[0] and x.left < near[1])]
    line, last = row[0], row[0].text
    for piece in row[1:]:
        if piece.text == last and piece.left < line.right - 1:
            continue  # drawn twice, for a shadow or a poor man's bold
        labelled = is_label(line.text) or (line.style.bold and not piece.style.bold)
        gaps = line.gaps
        line.absorb(piece)
        if labelled and len(row) == 2 and piece.left - line.left < line.width / 2:
            line.gaps = gaps
        last = piece.text
    return line
