"""A table's rows: which of its lines belong together, and the text of their cells."""

from itertools import pairwise

from cuespan.papers.readers.hyphens import HyphenMender
from cuespan.papers.readers.pdf.tables.grid import QUALIFIER, Grid, GridLine
from cuespan.papers.readers.pdf.tables.header import header_end, header_rows

Cells = tuple[list[list[str]], int]  # rows, and how many of them are the header
_LABEL_COLUMNS = 3


def read_cells(grid: Grid, mender: HyphenMender) -> Cells:
    def text(row: list[GridLine], column: int) -> str:
        texts = [line.cells[column].text for line in row if column in line.cells]
        return mender.join(texts) if len(texts) > 1 else "".join(texts)

    end = header_end(grid)
    header, body = header_rows(grid, grid.lines[:end]), _body_rows(grid, grid.lines[end:])
    rows = [[text(row, column) for column in range(grid.width)] for row in header + body]
    _lift_labels(grid, body, rows[len(header) :])
    return [row for row in rows if any(row)], len(header)


def _body_rows(grid: Grid, lines: list[GridLine]) -> list[list[GridLine]]:
    """Each row has one key line. The lines between two are shared out at the widest gap."""
    bands: list[list[GridLine]] = []
    for line in lines:
        if line.ruled or not bands:
            bands.append([])
        bands[-1].append(line)
    keys = [[at for at in range(len(band)) if _opens_row(grid, band, at)] for band in bands]
    counts = [
        _count_rows(grid, [band[at] for at in some]) for band, some in zip(bands, keys, strict=True)
    ]
    boxed = len(bands) > 2 and sum(count <= 1 for count in counts) >= 0.75 * len(bands)
    rows: list[list[GridLine]] = []
    for band, some, count in zip(bands, keys, counts, strict=True):
        cuts = [] if boxed and count <= 1 else [_cut(band, a, b) for a, b in pairwise(some)]
        rows += [band[a:b] for a, b in pairwise([0, *cuts, len(band)])]
    return rows


def _count_rows(grid: Grid, keys: list[GridLine]) -> int:
    """How many rows these key lines make at the least."""
    if grid.numeric:
        return sum(map(grid.has_values, keys))
    return max(sum(0 in key.cells for key in keys), sum(len(key.cells) > 1 for key in keys) - 1)


def _cut(band: list[GridLine], key: int, next_key: int) -> int:
    if len(band[key].cells) == 1 < len(band[next_key].cells):
        return key + 1  # under the title of a group
    return max(range(next_key, key, -1), key=lambda at: round(band[at].y - band[at - 1].y))


def _opens_row(grid: Grid, band: list[GridLine], index: int) -> bool:
    line = band[index]
    if grid.has_values(line):
        return True
    near = [x for x in band[max(index - 1, 0) : index + 2] if 0 < abs(x.y - line.y) < 0.85 * x.size]
    if any(grid.has_values(x) or len(x.cells) > len(line.cells) for x in near):
        return False  # centred between two lines, so part of a taller cell
    fresh = [column for column in line.cells if not _wraps(grid, band, index, column)]
    if len(line.cells) == 1:
        return bool(fresh) and (line.spans or not _leads_in(grid, band, index))
    if grid.numeric and not grid.numeric & set(line.cells):
        return len(fresh) == len(line.cells) and not _leads_in(grid, band, index)
    return 0 in fresh or 2 * len(fresh) > len(line.cells)


def _wraps(grid: Grid, band: list[GridLine], index: int, column: int) -> bool:
    """Whether a cell goes on from the line above, which had no room for its first word."""
    line, cell = band[index], band[index].cells[column]
    over = [x.cells[column] for x in band[max(index - 2, 0) : index] if column in x.cells]
    if not over or cell.y - over[-1].y > 1.55 * cell.size or cell.is_whole or over[-1].is_whole:
        return False
    above = over[-1]
    if QUALIFIER.match(cell.text) or (above.text[-1] in "-,/&+" and len(above.text) > 2):
        return True
    emphatic = cell.style.bold > above.style.bold or cell.style.italic > above.style.italic
    if emphatic or (line.spans and not band[index - 1].spans):
        return False
    left, right = grid.extents[column]
    word = cell.words[0] if cell.words else cell
    full = above.width + word.width + 0.3 * cell.size > right - left
    if len(line.cells) == 1 or grid.numeric:
        return full or cell.text[0].islower()
    return full and " " in above.text + cell.text and not cell.text[0].isupper()


def _leads_in(grid: Grid, band: list[GridLine], index: int) -> bool:
    """Whether a line starts cells that end on a lower line, which holds their numbers."""
    return index + 1 < len(band) and all(
        (below := band[index + 1].cells.get(column))
        and below.style == cell.style
        # Rows are indented under the title of their group.
        and (below.left < cell.left + 0.5 * cell.size or below.text[0].islower())
        and _wraps(grid, band, index + 1, column)
        for column, cell in band[index].cells.items()
    )


def _lift_labels(grid: Grid, body: list[list[GridLine]], rows: list[list[str]]) -> None:
    """A label that is centred beside a ruled group of rows belongs to the first of them."""
    for column in range(min(grid.width - 1, _LABEL_COLUMNS)):
        if 4 * sum(bool(row[column]) for row in rows) > 3 * len(rows):
            return
        ruled = (at for at, row in enumerate(body) if at and column in grid.along(row[0].rules))
        for start, end in pairwise([0, *ruled, len(body)]):
            lines = [line for row in body[start:end] for line in row]
            label = [line.y for line in lines if column in line.cells]
            filled = [at for at in range(start, end) if rows[at][column]]
            if (
                not 0 < len(filled) < 4
                or filled[0] == start
                or filled[-1] - filled[0] >= len(label)
            ):
                continue
            if abs(label[0] + label[-1] - lines[0].y - lines[-1].y) < 2.2 * lines[0].size:
                text = " ".join(rows[at][column] for at in filled)
                for at in range(start, end):
                    rows[at][column] = text * (at == start)
