"""Proceedings in one file: where each of their papers starts and ends."""

import re

from cuespan.papers.readers.numbering import parse_number
from cuespan.papers.readers.pdf.authors import find_authors
from cuespan.papers.readers.pdf.blocks import ABSTRACT, BACK_MATTER
from cuespan.papers.readers.pdf.body import Body
from cuespan.papers.readers.pdf.line import Page

_INTRODUCTION = re.compile(r"(?:[1I]\.? +)?Introduction", re.I)
_SUPPLEMENT = re.compile(r"supplement|supporting|appendi", re.I)


def find_papers(pages: list[Page], body: Body) -> list[tuple[int, int]]:
    """The first and last page of each paper of a volume; nothing if the file is one paper.

    A new paper has a title, authors and an abstract, after the last one's references.
    """
    starts: list[tuple[int, str]] = []
    closed = True
    for page in pages:
        if closed and (title := _opening_title(page, body)):
            starts.append((page.number, title))
            closed = False
        closed = closed or any(
            len(line.text) < 30 and BACK_MATTER.fullmatch(line.text.lstrip("0123456789. "))
            for line in page.lines
        )
    # A supplement can repeat its paper's title and abstract.
    if len(starts) <= 2 and len({title for _, title in starts}) < 2:
        return []
    ends = [number - 1 for number, _ in starts[1:]] + [pages[-1].number]
    return [(first, last) for (first, _), last in zip(starts, ends, strict=True)]


def _opening_title(page: Page, body: Body) -> str:
    large = [x for x in page.lines if x.size > 1.15 * body.size and x.text.count(" ") > 1]
    large = [x for x in large if x.y < 0.35 * page.height and not _SUPPLEMENT.search(x.text)]
    if not large:
        return ""
    title = max(large, key=lambda line: line.size)
    under = [line for line in page.lines if line.y > title.y]
    starts = [x.y for x in under if ABSTRACT.match(x.text) or _INTRODUCTION.fullmatch(x.text)]
    # An appendix can quote an abstract, but it has no authors.
    byline = [line for line in under if starts and line.y < min(starts) and line.size < title.size]
    return title.text if find_authors(byline) and not parse_number(title.text) else ""
