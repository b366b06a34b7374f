"""How well sentences describe a task when they stand alone: 2 well, 1 usably, 0 not.

A corpus marks one span a paper, which leaves its other good sentences as false negatives and has
few of the sentences that only sound right. ``ratings.tsv`` holds model-labelled ratings of the
likely sentences of the public papers, by paper and digest. A paper's ratings are used only when
it is trained on. ``invented.tsv`` holds invented sentences, from which every model learns.
"""

import hashlib
from functools import cache
from pathlib import Path

from cuespan.papers.document import Document
from cuespan.papers.paper import PaperBuilder

BEST = 2

_HEADINGS = ("Abstract", "Introduction", "Task Description")
_INVENTED_PAPERS = 15


def digest(sentence: str) -> str:
    """Of its first letters alone, which readers of PDF and of text agree on."""
    letters = "".join(filter(str.isalpha, sentence.lower()))[:80]
    return hashlib.blake2b(letters.encode(errors="replace"), digest_size=3).hexdigest()


def _rows(name: str) -> list[list[str]]:
    lines = Path(__file__).with_name(name).read_text(encoding="utf-8").splitlines()
    return [line.split("\t") for line in lines if not line.startswith("#")]


@cache
def _rated() -> dict[str, dict[str, int]]:
    return {
        paper: {key: rating for rating, keys in enumerate(columns) for key in keys.split()}
        for paper, *columns in _rows("ratings.tsv")
    }


def ratings_of(document: Document) -> dict[int, int]:
    """By the index of the sentence. It is empty for a paper that nobody rated."""
    if not (known := _rated().get(document.id)):
        return {}
    digests = (digest(sentence.text) for sentence in document.sentences)
    return {at: known[key] for at, key in enumerate(digests) if key in known}


@cache
def invented_papers() -> list[tuple[Document, dict[int, int]]]:
    """The invented sentences, dealt out so that no place or heading tells their rating."""
    rows = sorted(_rows("invented.tsv"), key=lambda row: digest(row[1]))
    known = {text: int(rating) for rating, text in rows}
    papers = []
    for number in range(_INVENTED_PAPERS):
        builder = PaperBuilder("Overview of the Shared Task")
        for place, (_, text) in enumerate(rows[number::_INVENTED_PAPERS]):
            if place % 3 == 0:
                builder.heading(_HEADINGS[min(place // 3, len(_HEADINGS) - 1)])
            builder.paragraph(text)
        document = Document.of(builder.build("invented", "invented"))
        texts = (sentence.text for sentence in document.sentences)
        papers.append((document, {at: known[t] for at, t in enumerate(texts) if t in known}))
    return papers
