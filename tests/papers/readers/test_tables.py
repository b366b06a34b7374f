"""One table, one footnote and one link, in each format that marks them up."""

import io
import json

import pytest

from cuespan import read_paper
from cuespan.cli.papers.print import PAPER_WRITERS
from cuespan.errors import InputError
from cuespan.papers.paper import Table

PROSE = "Teams must name the frogs in the notes that we give them."
NOTE = "See https://example.org/frogs."
ROWS = (("Team", "Score", ""), ("", "P", "R"), ("Newt", "0.63 1", "0.5"))
HTML = (
    '<table><tr><th rowspan="2">Team</th><th colspan="2">Score</th></tr>'
    "<tr><th>P</th><th>R</th></tr>"
    "<tr><td>Newt</td><td><b>0.63</b><sub>1</sub></td><td>0.5</td></tr></table>"
)
PIPES = "| Team | Score | |\n|---|---|---|\n| | P | R |\n| Newt | **0.63**<sub>1</sub> | 0.5 |"
FILES = {
    "tei": '<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><fileDesc><titleStmt><title>Frogs'
    f"</title></titleStmt></fileDesc></teiHeader><text><body><div><p>{PROSE}</p></div>"
    '<figure type="table"><head>Table 2 :</head><label>2</label><figDesc>Scores.</figDesc><table>'
    '<row><cell rows="2">Team</cell><cell cols="2">Score</cell></row>'
    "<row><cell>P</cell><cell>R</cell></row>"
    "<row><cell>Newt</cell><cell>0.63 1</cell><cell>0.5</cell></row></table></figure>"
    f'<note place="foot" n="1">{NOTE}</note></body></text></TEI>',
    "jats": "<article><front><article-meta><title-group><article-title>Frogs</article-title>"
    f"</title-group></article-meta></front><body><p>{PROSE}</p><table-wrap><label>Table 2</label>"
    f"<caption><p>Scores.</p></caption>{HTML}</table-wrap></body>"
    f"<back><fn-group><fn><label>1</label><p>{NOTE}</p></fn></fn-group></back></article>",
    "s2orc": json.dumps(
        {
            "title": "Frogs",
            "body_text": [
                {"text": PROSE, "section": "Task", "sec_num": "1"},
                {"text": NOTE, "section": "", "sec_num": None},
            ],
            "ref_entries": {"T": {"type_str": "table", "text": "Table 2: Scores.", "html": HTML}},
        }
    ),
    "pipes": f"# Frogs\n\n{PROSE}[^1]\n\nTable 2: Scores.\n\n{PIPES}\n\n[^1]: {NOTE}\n",
    "html": f"# Frogs\n\n{PROSE}[^1]\n\n{HTML}\n\n**Table 2.** Scores.\n\n[^1]: {NOTE}\n",
}


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (tmp_path / "paper").write_text(text, encoding="utf-8")
        return read_paper(tmp_path / "paper", **options)

    return read


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_parts(read, name):
    paper = read(FILES[name])
    header_rows = 1 if name in ("tei", "pipes") else 2  # These two mark none.
    assert paper.tables == (Table.of(ROWS, header_rows, "2", "Scores."),)
    assert [note.text for note in paper.footnotes] == [NOTE]
    assert [link.url for link in paper.links] == ["https://example.org/frogs"]
    assert paper.text.endswith(PROSE)
    prose = read(FILES[name], prose_only=True)
    assert (prose.text, prose.tables, prose.footnotes, prose.links) == (paper.text, (), (), ())


@pytest.mark.parametrize("format_name", ["json", "markdown"])
def test_what_is_printed_can_be_read_again(read, format_name):
    record, stream = read(FILES["pipes"]).record(), io.StringIO()
    PAPER_WRITERS[format_name]([record], stream)
    assert read(stream.getvalue()).record() == record


def test_a_record_with_broken_tables_is_refused(read):
    record = read(FILES["pipes"]).record() | {"tables": [{"rows": 3}]}
    with pytest.raises(InputError, match="tables"):
        read(json.dumps(record))


def test_a_cell_cannot_span_without_limit(read):
    (table,) = read(FILES["jats"].replace('colspan="2"', 'colspan="99999999"')).tables
    assert len(table.rows[0]) == 200
