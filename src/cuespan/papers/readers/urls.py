"""Web addresses in text."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from cuespan.papers.paper import Link, Paper

_HOSTS = r"github\.com|gitlab\.com|bitbucket\.org|huggingface\.co|zenodo\.org|doi\.org|osf\.io"
URL = re.compile(
    rf"(?:(?:https?|ftp)://|(?<![\w.@/-])(?:www\.(?=\w)|(?:{_HOSTS}|[\w-]{{1,40}}\.github\.io)(?=/)))"
    r"[^\s<>\"“”‘’{}|\\^`\0-\x1f]{1,2000}"
)
_TILDES = str.maketrans("∼˜", "~~")  # as TeX prints them


def urls_in(text: str) -> Iterator[tuple[int, str]]:
    """Each address with its offset, less the punctuation of the sentence round it."""
    if "/" not in text and "www." not in text:
        return
    for match in URL.finditer(text):
        url = match[0].translate(_TILDES).rstrip(".,;:!?'*")
        while url[-1] in ")]" and url.count(url[-1]) > url.count("(["[url[-1] == "]"]):
            url = url[:-1].rstrip(".,;:!?'*")
        if "." in url.strip("."):
            yield match.start(), url if "://" in url[:8] else f"https://{url}"


def address(url: str) -> str:
    """What two spellings of one address share."""
    return re.sub(r"^\w+://(?:www\.)?|[\W_]", "", url).lower()


def with_links(paper: Paper, others: Iterable[Link] = ()) -> Paper:
    """The paper with the addresses that it prints, and ``others``, each once for a page."""
    printed = [Link(url, paper.page_at(at), "text", at) for at, url in urls_in(paper.text)]
    for note in paper.footnotes:
        printed += [Link(url, note.page, "footnote", note.offset) for _, url in urls_in(note.text)]
    for table in paper.tables:
        text = " ".join([table.caption, *map(" ".join, table.rows)])
        printed += [Link(url, table.page, "table") for _, url in urls_in(text)]
    links = {(link.page, address(link.url)): link for link in reversed(printed)}
    for link in others:
        # A link's own target is surer than its print, which may have lost a hyphen or a tilde.
        known = links.get(key := (link.page, address(link.url)))
        links[key] = replace(known, url=link.url) if known else link
    if not links:
        return paper
    order = {link: at for at, link in enumerate(printed)}
    ranked = sorted(
        links.values(),
        key=lambda x: (x.page or 0, x.offset is None, x.offset or 0, order.get(x, 0)),
    )
    return replace(paper, links=tuple(ranked))
