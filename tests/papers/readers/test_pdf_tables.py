import io

import pytest
from pdf_layouts import BOLD, SECTIONS, TITLE
from reportlab import platypus
from reportlab.lib import colors
from reportlab.lib.styles import ParagraphStyle

from cuespan.errors import CuespanWarning
from cuespan.papers.readers.pdf import read_pdf

TEXT = ParagraphStyle("text", fontName="Times-Roman", fontSize=10, leading=12, spaceAfter=6)
CELL = ParagraphStyle("cell", TEXT, fontSize=9, leading=11, spaceAfter=0)
ROWS = [
    ["Rank", "Team", "Precision", "Macro F1"],
    ["1", "Pantry Lab", "0.812", "0.790"],
    ["2", "University of the Northern Marshes and Fens", "0.771", "0.765"],
    ["3", "stew_2", "0.702", "–"],
    ["", "Baseline", "0.333", "0.250"],
]
BOOKTABS = [
    ("LINEABOVE", (0, 0), (-1, 1), 0.5, colors.black),
    ("LINEBELOW", (0, -1), (-1, -1), 0.5, colors.black),
]
STYLES = {
    "three rules": BOOKTABS,
    "no rules": [],
    "grid": [("GRID", (0, 0), (-1, -1), 0.5, colors.black)],
    "shaded": [("ROWBACKGROUNDS", (0, 0), (-1, -1), [colors.lightgrey, None])],
}


def table(rows=ROWS, style=BOOKTABS, widths=(36, 90, 56, 56), **options):
    cells = [[platypus.Paragraph(text, CELL) for text in row] for row in rows]
    padding = [(f"{side}PADDING", (0, 0), (-1, -1), 1) for side in ("TOP", "BOTTOM")]
    return platypus.Table(cells, widths, style=[*padding, *style], spaceAfter=8, **options)


def caption(number=1):
    return platypus.Paragraph(f"Table {number}: Scores of the teams.", TEXT)


def read(*floats, **options):
    story = [
        platypus.Paragraph(TITLE, ParagraphStyle("title", fontName=BOLD, fontSize=14, leading=40)),
        *(platypus.Paragraph(text, TEXT) for text in SECTIONS[0]),
        platypus.Spacer(1, 8),
        *floats,
        platypus.Spacer(1, 12),
        platypus.Paragraph(SECTIONS[1][0], TEXT),
    ]
    buffer = io.BytesIO()
    platypus.SimpleDocTemplate(buffer).build(story)
    return read_pdf(buffer.getvalue(), "paper.pdf", "paper", **options)


def rows_of(paper):
    return [list(map(list, found.rows)) for found in paper.tables]


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("align", ["TOP", "MIDDLE", "BOTTOM"])
@pytest.mark.parametrize("order", [1, -1], ids=["caption above", "caption below"])
def test_every_style_gives_the_same_table(style, align, order):
    drawn = table(style=[*STYLES[style], ("VALIGN", (0, 0), (-1, -1), align)])
    paper = read(*[caption(), drawn][::order])
    (found,) = paper.tables
    assert (found.number, found.caption, found.page) == ("1", "Scores of the teams.", 1)
    assert (found.header_rows, rows_of(paper)) == (1, [ROWS])


def test_the_prose_is_the_same_without_tables():
    whole, prose = read(caption(), table()), read(caption(), table(), prose_only=True)
    assert (prose.text, prose.tables) == (whole.text, ())
    assert "Pantry" not in whole.text


@pytest.mark.parametrize("order", [1, -1])
def test_stacked_tables_find_their_own_captions(order):
    other = [ROWS[0], ["1", "Soup", "0.5", "0.4"], ["2", "Pie", "0.3", "0.2"]]
    paper = read(*[caption(1), table()][::order], *[caption(2), table(other)][::order])
    assert rows_of(paper) == [ROWS, other]


def test_tables_side_by_side():
    left = [["Team", "F1"], ["Soup", "0.5"], ["Pie", "0.3"]]
    right = [["Team", "MAP"], ["Tart", "0.9"], ["Stew", "0.8"], ["Bun", "0.1"]]
    pair = [[[caption(n), table(rows, widths=(70, 50))] for n, rows in ((1, left), (2, right))]]
    paper = read(platypus.Table(pair, (190, 190), style=[("VALIGN", (0, 0), (-1, -1), "TOP")]))
    assert rows_of(paper) == [left, right]


def test_spanning_headings_and_group_rows():
    rows = [
        ["", "Finding", "", "", "Writing", "", ""],
        ["Team", "P", "R", "F1", "P", "R", "F1"],
        ["Official runs", "", "", "", "", "", ""],
        ["Soup", "0.11", "0.12", "0.13", "0.14", "0.15", "0.16"],
        ["Late runs", "", "", "", "", "", ""],
        ["Pie", "0.21", "0.22", "0.23", "0.24", "0.25", "0.26"],
    ]
    style = [
        *(("SPAN", (at, 0), (at + 2, 0)) for at in (1, 4)),
        *(("FONT", (0, at), (0, at), "Helvetica-Oblique") for at in (2, 4)),
        ("ALIGN", (1, 0), (-1, -1), "CENTER"),
        ("LINEBELOW", (0, 1), (-1, 1), 0.5, colors.black),
    ]
    paper = read(caption(), platypus.Table(rows, style=style))
    assert (rows_of(paper), paper.tables[0].header_rows) == ([rows], 2)


def test_a_number_stays_apart_from_its_rank_and_mark():
    rows = [ROWS[0], ["1", "Soup<super>2</super>", "0.63<sub>1</sub>", "0.5<super>a</super>"]]
    assert rows_of(read(caption(), table([*rows, ROWS[1]])))[0][1] == [
        "1",
        "Soup²",
        "0.63 1",
        "0.5 a",
    ]


@pytest.mark.parametrize("repeated", [0, 1])
@pytest.mark.parametrize("order", [1, -1])
def test_a_table_goes_on_over_pages(repeated, order):
    rows = [ROWS[0], *([str(n), f"Team {n}x", f"0.{999 - n}", "0.50"] for n in range(1, 91))]
    paper = read(*[caption(), table(rows, STYLES["grid"], repeatRows=repeated)][::order])
    assert (rows_of(paper), paper.tables[0].page) == ([rows], 1)


class Sideways(platypus.Flowable):
    def __init__(self, *parts):
        super().__init__()
        self.parts, self.width, self.height = parts, 400, 500

    def draw(self):
        self.canv.rotate(90)
        top = -60
        for part in self.parts:
            top -= part.wrap(400, 400)[1] + 8
            part.drawOn(self.canv, 60, top)


def test_a_table_on_its_side():
    paper = read(platypus.PageBreak(), Sideways(caption(), table()))
    assert (rows_of(paper), paper.tables[0].page) == ([ROWS], 2)


def test_a_note_under_a_table_is_a_footnote():
    note = platypus.Paragraph("* This run came after the deadline.", CELL)
    drawn = table(hAlign="LEFT")
    drawn.spaceAfter = 2
    paper = read(caption(), drawn, note)
    assert rows_of(paper) == [ROWS]
    assert [x.text for x in paper.footnotes] == ["* This run came after the deadline."]


def test_a_table_without_text_is_kept_and_named():
    with pytest.warns(CuespanWarning, match=r"no cells were found for table 1 \(page 1\)"):
        assert rows_of(read(caption(), platypus.Spacer(1, 90))) == [[]]
