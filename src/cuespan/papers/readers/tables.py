"""Tables that are marked up as in HTML (so also JATS, S2ORC and Markdown), or as in TEI."""

import re
from collections.abc import Iterator

from lxml import etree

from cuespan.files.xml import Element
from cuespan.papers.paper import Table
from cuespan.papers.readers.elements import text_of

LABEL = re.compile(
    r"(?:Supplementary )?Tab(?:le|\.) ?((?:[A-Z]\.?)?\d{1,3}(?:\.\d{1,2})?[a-z]?|[IVXL]{1,6})\b"
    r" ?[:.|—–-]? ?",
    re.I,
)
_LONGEST_SPAN = 1_000  # rows; the limit of columns is lower, as their places are filled
_WIDEST = 200


def table_of(caption: str, grids: list[Element], number: str = "") -> Table:
    """``caption`` can open with "Table 3:". The rows of ``grids`` follow one another."""
    if label := LABEL.match(caption):
        number, caption = label[1], caption[label.end() :]
    rows = [row for grid in grids for row in _rows(grid)]
    marked = next((at for at, (_, is_header) in enumerate(rows) if not is_header), 0)
    header_rows = marked or min(len(rows), 1)
    return Table.of([cells for cells, _ in rows], header_rows, number or None, caption)


def html_tables(markup: str) -> list[Element]:
    root = etree.fromstring(markup.encode(errors="replace"), etree.HTMLParser(encoding="utf-8"))
    return [] if root is None else root.findall(".//table")[:1]


def _rows(grid: Element) -> Iterator[tuple[list[str], bool]]:
    """Each row's cells, and whether it is marked as a header."""
    covered: dict[int, int] = {}  # by column, the last row that a cell from above reaches
    for number, row in enumerate(grid.iter("tr", "row")):
        cells: list[str] = []
        given = [cell for cell in row if cell.tag in ("td", "th", "cell", "entry")]
        for cell in given:
            while covered.get(len(cells), -1) >= number:
                cells.append("")
            down, across = _span(cell, "rowspan", "rows"), _span(cell, "colspan", "cols")
            across = max(min(across, _WIDEST - len(cells)), 1)
            covered.update(dict.fromkeys(range(len(cells), len(cells) + across), number + down - 1))
            cells += [text_of(cell, ("tex-math", "annotation"), in_cell=True), *[""] * (across - 1)]
        in_head = any(True for _ in row.iterancestors("thead")) or row.get("role") == "label"
        if any(cells):
            yield cells, in_head or all(cell.tag == "th" for cell in given)


def _span(cell: Element, *names: str) -> int:
    value = next(filter(None, map(cell.get, names)), "").strip()
    return min(max(int(value), 1), _LONGEST_SPAN) if value.isdecimal() and len(value) < 9 else 1
