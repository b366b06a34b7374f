"""Links: those that a PDF makes clickable, and those that it only prints."""

import ctypes
from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

import pypdfium2.raw as pdfium

from cuespan.papers.paper import Link, Paper, clean
from cuespan.papers.readers.hyphens import HyphenMender
from cuespan.papers.readers.pdf.blocks import Block, Role
from cuespan.papers.readers.pdf.document import Document
from cuespan.papers.readers.pdf.line import Line, Page, unmarked
from cuespan.papers.readers.pdf.notes import offset_of
from cuespan.papers.readers.urls import address, urls_in, with_links

_LONGEST_URL = 2_000
_MOST_ANNOTATIONS = 2_000  # on a page


def add_links(
    paper: Paper, document: Document, pages: list[Page], blocks: list[Block], mender: HyphenMender
) -> Paper:
    by_page: dict[int, list[Block]] = {page.number: [] for page in pages}
    for block in blocks:
        by_page[block.first.page].append(block)
    printed, clickable = [], []
    for page in pages:
        for block in by_page[page.number]:
            if block.role not in (Role.PROSE, Role.NOTE) and any(
                "/" in x.text for x in block.lines
            ):
                text = clean(mender.join(unmarked(line.text) for line in block.lines))
                printed += [Link(url, page.number, _place(block)) for _, url in urls_in(text)]
        for url, x, y in _annotations(document, page):
            clickable.append(_placed(Link(url, page.number), x, y, by_page[page.number], paper))
    paper = with_links(paper, printed + clickable)
    # Where a line's end has cut a printed address short, the clickable one is whole.
    targets: dict[int | None, set[str]] = {}
    for link in clickable:
        targets.setdefault(link.page, set()).add(address(link.url))
    links = [link for link in paper.links if not _is_garbled(link, targets.get(link.page, set()))]
    return replace(paper, links=tuple(links))


def _is_garbled(link: Link, targets: set[str]) -> bool:
    own = address(link.url)
    return own not in targets and any(x.startswith(own) or own.startswith(x) for x in targets)


def _place(block: Block) -> Literal["text", "footnote", "references", "other"]:
    if block.role is Role.REFERENCE:
        return "references"
    return (
        "text" if block.role is Role.PROSE else "footnote" if block.role is Role.NOTE else "other"
    )


def _placed(link: Link, x: float, y: float, blocks: list[Block], paper: Paper) -> Link:
    """The link with what the line under its annotation tells of it."""
    for block in blocks:
        for line in block.lines:
            if line.left <= x <= line.right and abs(line.y - 0.3 * line.size - y) < 0.6 * line.size:
                return replace(link, place=_place(block), offset=_offset(line, block, paper))
    return link


def _offset(line: Line, block: Block, paper: Paper) -> int | None:
    words = clean(unmarked(line.text)).rstrip("-")[:30]
    if block.role is Role.NOTE:
        notes = (x for x in paper.footnotes if x.page == line.page and words[2:] in x.text)
        return next((note.offset for note in notes), None)
    return offset_of(paper, line.page, words) if block.role is Role.PROSE else None


def _annotations(document: Document, page: Page) -> Iterator[tuple[str, float, float]]:
    """The target and the middle of each annotation that leads to the web."""
    characters = document.characters(page.number)
    characters.turn = page.turn
    position, link, box = ctypes.c_int(), pdfium.FPDF_LINK(), pdfium.FS_RECTF()
    target = ctypes.create_string_buffer(_LONGEST_URL)
    while position.value < _MOST_ANNOTATIONS and pdfium.FPDFLink_Enumerate(
        characters.page, position, link
    ):
        action = pdfium.FPDFLink_GetAction(link)
        if not action or pdfium.FPDFAction_GetType(action) != pdfium.PDFACTION_URI:
            continue
        if (
            0
            < pdfium.FPDFAction_GetURIPath(document.handle, action, target, _LONGEST_URL)
            <= _LONGEST_URL
        ):
            pdfium.FPDFLink_GetAnnotRect(link, box)
            middle = characters.place((box.left + box.right) / 2, (box.top + box.bottom) / 2)
            text = target.value.decode(errors="replace").strip().replace(" ", "%20")
            for at, url in urls_in(text):
                if at == 0:
                    yield url, *middle
