"""Cards as BibTeX. Letters stay UTF-8, so that no name loses an accent."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import count
from typing import TextIO
from urllib.parse import quote

from cuespan.catalog.reader import Hit

_ESCAPES = {
    **{sign: f"\\{sign}" for sign in "&%$#_"},
    # BibTeX counts a brace even after a backslash.
    "{": r"\textbraceleft{}",
    "}": r"\textbraceright{}",
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
}
_TABLE = str.maketrans(_ESCAPES)
_LIGATURE = re.compile(r"([-`'])(?=\1)")
_SPLITS_A_NAME = re.compile(r",|\band\b", re.IGNORECASE)
_BLANKS = re.compile(r"[\s\x00-\x1f\x7f-\x9f]+")
_LONGEST_KEY = 100


def write_bibtex(hits: Iterable[Hit], stream: TextIO) -> None:
    """``annote`` holds the task's description, and ``keywords`` its topics."""
    taken: set[str] = set()
    for hit in hits:
        card, extraction = hit.card, hit.card.extraction
        fields = {
            # The inner braces keep a style from lower-casing "SemEval".
            "title": extraction.title and f"{{{_text(extraction.title)}}}",
            "author": " and ".join(map(_name, card.authors)),
            "year": card.year,
            "booktitle": _text(card.venue or ""),
            "url": quote(card.link or "", safe="%/:?#[]@!$&'()*+,;="),
            "abstract": _text(hit.abstract),
            "annote": extraction.description and _text(extraction.description.text),
            "keywords": ", ".join(_text(topic.name) for topic in card.topics),
        }
        kind = "inproceedings" if card.venue else "misc"
        gap = "\n" if taken else ""
        stream.write(f"{gap}@{kind}{{{_free_key(extraction.id, taken)},\n")
        stream.writelines(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
        stream.write("}\n")


def _text(text: str) -> str:
    return _LIGATURE.sub(r"\1{}", _BLANKS.sub(" ", text).translate(_TABLE))


def _name(name: str) -> str:
    """One comma is BibTeX's own "Last, First"."""
    is_ambiguous = _SPLITS_A_NAME.search(name.replace(",", "", 1)) or name.endswith(",")
    return f"{{{_text(name)}}}" if is_ambiguous else _text(name)


def _free_key(card_id: str, taken: set[str]) -> str:
    """The id, in the characters that a citation can hold. BibTeX ignores case in keys."""
    plain = unicodedata.normalize("NFKD", card_id).encode("ascii", "ignore").decode()
    stem = re.sub(r"[^\w.:/+-]+", "-", plain).strip("-")[:_LONGEST_KEY] or "task"
    keys = (stem if rank == 1 else f"{stem}-{rank}" for rank in count(1))
    key = next(key for key in keys if key.lower() not in taken)
    taken.add(key.lower())
    return key
