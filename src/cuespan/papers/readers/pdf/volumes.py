"""Proceedings in one file: where each of their papers starts and ends."""

import re
from dataclasses import dataclass

from cuespan.papers.readers.numbering import parse_number
from cuespan.papers.readers.pdf.authors import find_authors
from cuespan.papers.readers.pdf.blocks import ABSTRACT, BACK_MATTER
from cuespan.papers.readers.pdf.body import Body
from cuespan.papers.readers.pdf.line import Line, Page, Style

_INTRODUCTION = re.compile(r"(?:[1I]\.? +)?Introduction", re.I)
_SUPPLEMENT = re.compile(r"supplement|supporting|appendi", re.I)
_NO_PAPER = re.compile(
    r"(?:author|subject|keyword) index|index(?: of authors)?|(?:table of )?contents|preface"
    r"|(?:conference|workshop) program(?:me)?|(?:organi[sz]ing|program(?:me)?) committee",
    re.I,
)
_SHORTEST_PAGE = 200  # characters; less is a sheet that opens the next part


@dataclass(slots=True)
class _Part:
    title: Line
    first: int
    last: int
    has_references: bool = False
    is_over: bool = False


def find_papers(pages: list[Page], body: Body) -> list[tuple[int, int]]:
    """The first and last page of each paper of a volume; nothing if the file is one paper.

    A paper opens with a title and authors. It is sure if an abstract follows them and the last
    paper's references have passed; the titles of those vouch for the others that are set alike.
    """
    openings = [_opening(page, body) for page in pages]
    parts = _parts(pages, openings, set())
    sure = [part.title for part in parts]
    # A supplement can repeat its paper's title and abstract.
    if len(sure) <= 2 and len({title.text for title in sure}) < 2:
        return []
    parts = _parts(pages, openings, {(title.style, round(title.y / 30)) for title in sure[1:]})
    while not parts[0].has_references:  # a preface, or the abstract of a keynote
        del parts[0]
    return [(part.first, part.last) for part in parts]


def _parts(
    pages: list[Page], openings: list[tuple[Line, bool] | None], looks: set[tuple[Style, int]]
) -> list[_Part]:
    parts: list[_Part] = []
    for page, opening in zip(pages, openings, strict=True):
        if opening:
            title, labelled = opening
            closed = not parts or parts[-1].has_references
            alike = any((title.style, round(title.y / 30) + at) in looks for at in (-1, 0, 1))
            if (labelled and closed) or alike or (labelled and looks and parts[-1].is_over):
                parts.append(_Part(title, page.number, page.number))
        if not parts:
            continue
        part, short = parts[-1], [x for x in page.lines if len(x.text) < 30]
        top = min(x.y for x in page.lines) + 0.1 * page.height
        part.is_over |= any(
            x.y < top and x.size > 0.8 * part.title.size and _NO_PAPER.fullmatch(x.text)
            for x in short
        )
        part.has_references |= any(
            BACK_MATTER.fullmatch(x.text.lstrip("0123456789. ")) for x in short
        )
        if not part.is_over and (
            len(page.text) > _SHORTEST_PAGE
            or not any(x.size >= part.title.size for x in page.lines)
        ):
            part.last = page.number
    return parts


def _opening(page: Page, body: Body) -> tuple[Line, bool] | None:
    """A title that has authors under it, and whether an abstract or an introduction follows."""
    large = [x for x in page.lines if x.size > 1.15 * body.size and " " in x.text]
    large = [x for x in large if x.y < 0.35 * page.height and not _SUPPLEMENT.search(x.text)]
    if not large:
        return None
    title = max(large, key=lambda line: line.size)
    under = [line for line in page.lines if line.y > title.y]
    starts = [x.y for x in under if ABSTRACT.match(x.text) or _INTRODUCTION.fullmatch(x.text)]
    end = min(starts, default=title.y + 9 * body.size)
    # An appendix can quote an abstract, but it has no authors.
    byline = [line for line in under if line.y < end and line.size < title.size]
    return (title, bool(starts)) if find_authors(byline) and not parse_number(title.text) else None
