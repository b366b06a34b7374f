"""The steps from a PDF's lines to a paper, in order."""

from dataclasses import replace
from functools import partial
from itertools import groupby
from math import inf

from cuespan.errors import InputError, warn
from cuespan.files.streams import open_bytes, read_limited
from cuespan.papers.paper import Paper, PaperBuilder
from cuespan.papers.readers.hyphens import HyphenMender
from cuespan.papers.readers.pdf.authors import find_authors
from cuespan.papers.readers.pdf.blocks import KEYWORDS, Block, Role, make_blocks
from cuespan.papers.readers.pdf.body import Body, measure_body
from cuespan.papers.readers.pdf.checks import check_readable, warn_of_doubts
from cuespan.papers.readers.pdf.columns import arrange
from cuespan.papers.readers.pdf.document import MAX_SIZE, open_document
from cuespan.papers.readers.pdf.floats import mark_floats, mark_notes
from cuespan.papers.readers.pdf.flow import follow_sentences
from cuespan.papers.readers.pdf.front import find_abstract, take_front, without_cover
from cuespan.papers.readers.pdf.furniture import (
    find_venue,
    find_year,
    remove_furniture,
    remove_sidebar,
)
from cuespan.papers.readers.pdf.headings import drop_doubtful, mark_headings, split_run_in
from cuespan.papers.readers.pdf.ligatures import Ligatures
from cuespan.papers.readers.pdf.line import RAISED, Line, Page, unmarked
from cuespan.papers.readers.pdf.links import add_links
from cuespan.papers.readers.pdf.notes import read_footnotes
from cuespan.papers.readers.pdf.paragraphs import note_numbers, paged_text, paragraphs
from cuespan.papers.readers.pdf.tables import TableReader
from cuespan.papers.readers.pdf.volumes import find_papers
from cuespan.papers.readers.raw import SEVERAL_PAPERS, RawPaper, VolumeError


def read_file(raw: RawPaper, span: tuple[int, int] | None = None) -> Paper:
    with open_bytes(raw.source) as stream:
        content = read_limited(stream, raw.source, MAX_SIZE)
    return read_pdf(content, raw.source, raw.id, span, prose_only=raw.prose_only)


def read_pdf(
    content: bytes,
    source: str,
    paper_id: str,
    span: tuple[int, int] | None = None,
    *,
    prose_only: bool = False,
) -> Paper:
    """Read one paper: the whole file, or the pages of a volume that ``span`` begins and ends."""
    with open_document(content, source) as document:
        loaded = document.pages(span)
        whole = span or (1, len(loaded))
        check_readable(loaded, source)
        pages = without_cover(loaded)
        body = measure_body(pages)
        if not span and (spans := find_papers(pages, body)):
            cause = f"the PDF is a proceedings volume of about {len(spans)} papers"
            error = VolumeError(source, cause, remedy=SEVERAL_PAPERS)
            error.papers = [
                RawPaper(source, f"{paper_id}:{number}", partial(read_file, span=part))
                for number, part in enumerate(spans, 1)
            ]
            raise error
        ligatures = _mend_ligatures(pages)
        paper, blocks, mender = _read_prose(pages, body, source, paper_id)
        paper = replace(paper, pages=whole)
        warn_of_doubts(source, loaded, blocks, body, ligatures.unsure)
        if prose_only:
            return paper
        reader = TableReader(document, pages, blocks, body, mender, ligatures)
        tables = reader.read()
        if unread := [f"{table.number} (page {table.page})" for table in tables if not table.rows]:
            warn(f"{source}: no cells were found for table {', '.join(unread)}, as in a picture")
        notes = [line for line in _lines(blocks, Role.NOTE) if not reader.covers(line)]
        footnotes = [
            *read_footnotes(notes, _lines(blocks, Role.PROSE), paper, mender),
            *reader.notes,
        ]
        footnotes.sort(key=lambda note: note.page or 0)
        paper = replace(paper, tables=tuple(tables), footnotes=tuple(footnotes))
        return add_links(paper, document, pages, blocks, mender)


def _mend_ligatures(pages: list[Page]) -> Ligatures:
    lines = [line for page in pages for line in page.lines]
    ligatures = Ligatures("\n".join(line.text for line in lines))
    for line in lines if ligatures.are_found else ():
        line.text = ligatures.mend(line.text)
    return ligatures


def _lines(blocks: list[Block], role: Role) -> list[Line]:
    return [line for block in blocks if block.role is role for line in block.lines]


def _read_prose(
    pages: list[Page], body: Body, source: str, paper_id: str
) -> tuple[Paper, list[Block], HyphenMender]:
    remove_furniture(pages, body)
    remove_sidebar(pages[0], body)
    front = take_front(pages[0], body)
    arrange(pages, body)
    mender = HyphenMender("\n".join(line.text for page in pages for line in page.lines))
    blocks, abstract = _label_blocks(pages, body, mender)
    notes = _lines(blocks, Role.NOTE)
    numbers = note_numbers(notes)

    title = mender.join(unmarked(line.text) for line in front.title).rstrip(" ,*∗⋆†")
    builder = PaperBuilder(title, pages[0].number)
    if abstract:
        builder.heading("Abstract")
    kept = (block for block in blocks if block.role in (Role.HEADING, Role.PROSE))
    for is_heading, group in groupby(kept, key=lambda block: block.role is Role.HEADING):
        if is_heading:
            for block in group:
                builder.heading(block.title, block.level)
        else:
            for lines in paragraphs(list(group), body):
                builder.paged_paragraph(paged_text(lines, mender, numbers))
    first_notes = [line for line in notes if line.page == pages[0].number]
    paper = builder.build(
        source,
        paper_id,
        authors=find_authors(front.byline),
        year=find_year(pages[0], pages[0].furniture, first_notes),
        venue=find_venue(pages[0].furniture, first_notes),
    )
    if not paper.paragraphs:
        remedy = "if it is a scan, it needs OCR"
        raise InputError(source, "the PDF has no running text", remedy=remedy)
    return paper, blocks, mender


def _label_blocks(
    pages: list[Page], body: Body, mender: HyphenMender
) -> tuple[list[Block], set[Block]]:
    """All blocks in reading order with their roles, and those of the abstract."""
    by_page = [split_run_in(make_blocks(page.lines, body)) for page in pages]
    abstract = find_abstract(by_page[0], body)
    for page, blocks in zip(pages, by_page, strict=True):
        mark_notes(page, blocks, body, abstract)
    everything = [block for blocks in by_page for block in blocks]
    mark_headings([block for block in everything if block not in abstract], body, mender)
    left_out = {line for blocks in by_page for line in mark_floats(blocks, body, abstract)}
    everything = follow_sentences(everything, left_out, body)
    drop_doubtful(everything)
    _mark_keywords([block for block in everything if block.first.page <= pages[0].number + 1], body)
    _mark_references(everything)
    return everything, abstract


def _mark_keywords(blocks: list[Block], body: Body) -> None:
    label_alone = inside = False
    for block in blocks:
        match = KEYWORDS.match(block.first.text)
        inside = bool(match or label_alone) or (
            inside and block.space_above < 1.1 * body.leading and not block.running
        )
        if inside and block.role is Role.PROSE:
            block.role = Role.OTHER
        label_alone = bool(match and match.end() == len(block.text))


def _mark_references(blocks: list[Block]) -> None:
    in_references = False
    titled = any(block.title == "References" for block in blocks)
    for index, block in enumerate(blocks):
        # The list is in small print down to the foot of the page, but a true note has a mark.
        under_a_note = index and blocks[index - 1].role is Role.NOTE and block.space_above < inf
        if (
            in_references
            and block.role is Role.NOTE
            and not (under_a_note or block.first.text[0] == RAISED)
        ):
            block.role = Role.REFERENCE
        # Physics journals print no heading over the list.
        if not titled and 2 * index > len(blocks) and block.first.text.startswith("[1] "):
            in_references = True
        if block.role is Role.HEADING:
            in_references = block.title == "References"
        if block.role in (Role.HEADING, Role.PROSE) and in_references:
            block.role = Role.REFERENCE
