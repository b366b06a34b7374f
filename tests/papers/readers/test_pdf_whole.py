"""Nothing visible is lost: lines of prose, letters, footnotes, links and the papers of a volume."""

import io
import json
import re

import pypdfium2
import pytest
from pdf_layouts import (
    BOLD,
    HEIGHT,
    ITALIC,
    ROMAN,
    SECTIONS,
    TITLE,
    WIDTH,
    Layout,
    Typesetter,
    draw,
    short_paper,
    typeset,
)
from reportlab.pdfbase.pdfmetrics import stringWidth
from reportlab.pdfgen.canvas import Canvas

import cuespan
from cuespan.batch import Settings
from cuespan.errors import CuespanWarning, InputError
from cuespan.papers.jobs import reading, run_job
from cuespan.papers.readers.pdf import read_pdf
from cuespan.papers.readers.pdf.ligatures import UNKNOWN, Ligatures

pytestmark = pytest.mark.filterwarnings("error::cuespan.CuespanWarning")


def read(content):
    return read_pdf(content, "paper.pdf", "paper")


def drawn(pieces, also=lambda canvas: None):
    buffer = io.BytesIO()
    canvas = Canvas(buffer, pagesize=(WIDTH, HEIGHT))
    draw(canvas, pieces)
    also(canvas)
    canvas.save()
    return buffer.getvalue()


def first_page(layout=None):
    return Typesetter(layout or Layout()).paper()[0]


def justified(page, text, font=ROMAN):
    page.line(text, font, stretch=(page.width - stringWidth(text, font, 10)) / text.count(" "))


@pytest.mark.parametrize("font", [ROMAN, BOLD])
@pytest.mark.parametrize(
    "middle", ["BERT, XLM-R, T5, GPT-2 (2019), ELMo,", "0.71, 0.68, 0.66, 0.52, 0.4,"]
)
def test_a_line_inside_a_sentence_is_prose_whatever_it_looks_like(middle, font):
    def write(page):
        justified(page, "The " + "teams that took part in the task sent runs that " * 2 + "had")
        justified(page, middle, font)
        page.line("and nothing more.")

    assert f"had {middle} and nothing more." in read(short_paper(write)).text


def test_a_last_line_that_looks_like_a_formula_is_prose():
    def write(page):
        justified(page, "The " + "teams that took part in the task sent runs that " * 2 + "had")
        page.line("(P = 0.5; R = 0.4; F = 0.44)", BOLD)

    assert read(short_paper(write)).text.endswith("had (P = 0.5; R = 0.4; F = 0.44)")


def test_keywords_end_with_their_line():
    def write(page):
        page.line("Keywords: noise, steps")
        page.paragraph(SECTIONS[1][0], indent=12)

    text = read(short_paper(write)).text
    assert SECTIONS[1][0] in text
    assert "noise" not in text


def test_a_raised_range_of_citations_goes_whole():
    def write(page):
        page.put(page.left, page.y, "Tools were made")
        x = page.left + stringWidth("Tools were made", ROMAN, 10)
        page.put(x, page.y - 4, "2–4", size=7)
        page.put(x + 13, page.y, "to find them.")

    assert read(short_paper(write)).text.endswith("Tools were made to find them.")


def test_clipped_text_is_left_out():
    def figure(canvas):
        canvas.beginForm("figure")
        draw(canvas, [(72, y, "noise " * 9, ROMAN, 10, 0) for y in range(300, 400, 12)])
        canvas.endForm()
        frame = canvas.beginPath()
        frame.rect(500, 10, 20, 20)
        canvas.clipPath(frame, stroke=0)
        canvas.doForm("figure")

    assert read(drawn(first_page(), figure)).text == read(drawn(first_page())).text


def test_a_sidebar_is_left_out():
    setter = Typesetter(Layout(2))
    setter.width = 170
    shifted = [(x + 100, *rest) for x, *rest in setter.paper()[0]]
    sidebar = [(30, y, "Department of noise,", "Helvetica", 7, 0) for y in range(200, 330, 9)]
    paper = read(drawn(shifted + sidebar))
    assert "noise" not in paper.text
    assert SECTIONS[0][0] in paper.text


def test_a_label_over_the_title_is_not_the_title():
    assert read(drawn([(72, 70, "Research Article", ITALIC, 16, 0), *first_page()])).title == TITLE


def test_italic_headings_of_the_third_level():
    page = Typesetter(Layout())
    page.centre(60, TITLE, BOLD, 15)
    for name in ("Introduction", "Methods"):
        page.heading(name)
        page.paragraph(SECTIONS[0][0])
        page.heading("Cooks", 2)
        page.y -= 4
        page.line("Choosing the cooks", ITALIC)
        page.paragraph(SECTIONS[0][1])
    found = [(section.heading, section.level) for section in read(drawn(page.pages[0])).sections]
    assert found[-3:] == [("Methods", 1), ("Cooks", 2), ("Choosing the cooks", 3)]


@pytest.mark.parametrize(
    ("printed", "meant"),
    [
        (
            "We \ue000nd the \ue000rst \ue000lament di\ue001erent",
            "We find the first filament different",
        ),
        (f"an e{UNKNOWN}cient work{UNKNOWN}ow", "an efficient workflow"),
        ("ParƟcipants send predicƟons", "Participants send predictions"),
        ("no8on ac8ve op8on ra8ng", "notion active option rating"),
        ("a function(ticks) and service#general", "a function(ticks) and service#general"),
    ],
)
def test_ligatures_are_told_by_their_words(printed, meant):
    ligatures = Ligatures(printed)
    assert (ligatures.mend(printed), ligatures.unsure) == (meant, False)


def test_letters_that_cannot_be_told_are_not_guessed():
    ligatures = Ligatures(text := "the zy\ue005qw")
    assert (ligatures.mend(text), ligatures.unsure) == (text, True)


def test_a_page_without_text_is_named():
    def picture(canvas):
        canvas.showPage()
        canvas.rect(100, 100, 300, 300, fill=1)

    with pytest.warns(CuespanWarning, match="page 2: no text"):
        read(drawn(first_page(), picture))


def test_footnotes_and_links():
    page = Typesetter(Layout())
    page.centre(60, TITLE, BOLD, 15)
    page.heading("Introduction", number="1")
    page.paragraph(SECTIONS[0][0])
    page.put(72 + stringWidth("The data is free.", ROMAN, 10), page.y - 4, "1", size=7)
    page.line("The data is free.")
    page.line("So is the scorer.")
    page.put(72, 697, "1", size=6)
    for row, text in enumerate(["See https://larder.example.", "org/data/", "2021_v2.zip."]):
        page.put(76, 700 + 9 * row, text, size=8)
    box = (72, HEIGHT - page.y + 10, 140, HEIGHT - page.y + 20)
    paper = read(drawn(page.pages[0], lambda x: x.linkURL("https://example.org/scorer", box)))
    (note,) = paper.footnotes
    assert (note.text, note.page) == ("See https://larder.example.org/data/2021_v2.zip.", 1)
    assert paper.text[: note.offset].endswith("The data is free.")
    assert [(link.url, link.page, link.place) for link in paper.links] == [
        ("https://larder.example.org/data/2021_v2.zip", 1, "footnote"),
        ("https://example.org/scorer", 1, "text"),
    ]


@pytest.fixture
def volume(tmp_path, examples):
    def sheet(heading):
        return drawn([(72, 90, heading, BOLD, 16, 0), (72, 130, "noise " * 15, ROMAN, 10, 0)])

    parts = sheet("Table of Contents"), typeset(Layout()), (examples / "overview.pdf").read_bytes()
    with pypdfium2.PdfDocument.new() as document:
        for part in (*parts, sheet("Author Index")):
            document.import_pages(pypdfium2.PdfDocument(part))
        document.save(tmp_path / "volume.pdf")
    return tmp_path / "volume.pdf"


def test_a_volume_gives_its_papers(volume, examples):
    alone = read(typeset(Layout())), cuespan.read_paper(examples / "overview.pdf")
    first, second = cuespan.read_papers(volume.parent)
    assert (first.text, second.text) == tuple(paper.text for paper in alone)
    assert (first.id, first.pages) == ("volume:1", (2, 1 + alone[0].pages[1]))
    assert second.pages == (first.pages[1] + 1, first.pages[1] + alone[1].pages[1])
    assert second.tables[0].page == first.pages[1] + alone[1].tables[0].page


def test_a_job_takes_a_volume(volume):
    records = [record for _, record in run_job(reading(), [volume], Settings(jobs=1))]
    assert json.dumps(records) == json.dumps([x.record() for x in cuespan.read_papers(volume)])


def test_read_papers_warns_of_a_bad_file_and_raises_if_all_are(examples, tmp_path):
    missing = tmp_path / "missing.pdf"
    with pytest.warns(CuespanWarning, match=re.escape(missing.name)):
        assert len(list(cuespan.read_papers([missing, examples / "overview.pdf"]))) == 1
    with pytest.raises(InputError, match="no such file"):
        list(cuespan.read_papers(missing))
