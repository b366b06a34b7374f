"""PDFs that open, but from which no text can be read, or not all of it with confidence."""

import re
from collections import Counter

from cuespan.errors import InputError, warn
from cuespan.papers.readers.pdf.blocks import KEYWORDS, Block, Role
from cuespan.papers.readers.pdf.body import Body
from cuespan.papers.readers.pdf.ligatures import IS_SUSPECT
from cuespan.papers.readers.pdf.line import Line, Page
from cuespan.papers.readers.pdf.words import is_formula, is_wordy

_OCR = "it needs OCR (for example with ocrmypdf{})"
_STAMP_CHARACTERS = 200  # a scan can carry a page number or a library's stamp as text
_SAMPLE_PAGES = 5
_SAMPLE = 800  # characters from the middle of a page
# Indic and Thai vowel signs are not letters to Python.
_WORD = re.compile(r"(?:[^\W\d_]|[\u0900-\u0eff]){2,}")
_LATIN_WORD = re.compile(r"[A-Za-z]{4,}")
_DIGIT = re.compile(r"\d")
_VOWEL = re.compile(r"[aeiouy]", re.I)
_JUNK = re.compile(r"[\0-\x08\x10-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd]")


def check_readable(pages: list[Page], source: str) -> None:
    texts = [" ".join(line.text for line in page.lines) for page in pages]
    printed = [text for text in texts if len(text) > _STAMP_CHARACTERS]
    # A scan can have a cover sheet, and the same notice on each page.
    different = {_DIGIT.sub("", text) for text in printed[:4]}
    if not printed or (len(different) < 3 and len(pages) > 3 * len(different)):
        cause = "the PDF has no text, as in a scan"
        raise InputError(source, cause, remedy=_OCR.format(""))
    sample = printed[:_SAMPLE_PAGES]
    if 2 * sum(map(_is_garbled, sample)) > len(sample):
        cause = "the PDF's fonts have an unusable encoding"
        raise InputError(source, cause, remedy=_OCR.format(" --force-ocr"))


def warn_of_doubts(
    source: str, pages: list[Page], blocks: list[Block], body: Body, unknown_letters: bool
) -> None:
    with_floats = {block.first.page for block in blocks if block.role is Role.CAPTION}
    left_out, merged = Counter[int](), Counter[int]()
    for block in blocks:
        page = block.first.page
        if block.role is Role.OTHER and page not in with_floats:
            if not KEYWORDS.match(block.first.text):
                left_out[page] += sum(_looks_like_prose(line, body) for line in block.lines)
        elif block.role is Role.PROSE:
            merged[page] += sum(line.gaps > 0 and len(line.text) > 60 for line in block.lines)
    doubts = {
        "no text, as in a scan or a picture": [
            x.number for x in pages if not (x.text.strip() or x.is_blank)
        ],
        "a font with an unusable encoding": [x.number for x in pages if _is_junk(x.text[:_SAMPLE])],
        "lines that may be prose were left out": [page for page, n in left_out.items() if n],
        "the columns may have been mixed": [page for page, n in merged.items() if n > 9],
    }
    for cause, numbers in doubts.items():
        if numbers:
            warn(
                f"{source}: page{'s' * (len(numbers) > 1)} {', '.join(map(str, numbers))}: {cause}"
            )
    prose = (line.text for block in blocks if block.role is Role.PROSE for line in block.lines)
    if unknown_letters and any(map(IS_SUSPECT.search, prose)):
        warn(f"{source}: some words lack letters, which their font does not name")


def _looks_like_prose(line: Line, body: Body) -> bool:
    flush = -2 < line.indent < 2.5 * line.size and line.slack < 3 * line.size
    return flush and body.fits(line) and is_wordy(line.text) and not is_formula(line.text)


def _is_junk(text: str) -> bool:
    return len(_JUNK.findall(text)) > 0.15 * max(len(text), _STAMP_CHARACTERS)


def _is_garbled(text: str) -> bool:
    text = text[max(len(text) - _SAMPLE, 0) // 2 :][:_SAMPLE]
    if _is_junk(text):
        return True
    letters = sum(map(len, _WORD.findall(text)))
    if letters < 0.3 * (len(text) - text.count(" ") - sum(map(text.count, "0123456789.,"))):
        return True
    # A font that maps each letter to some other letter makes words that nobody could say.
    words = _LATIN_WORD.findall(text)
    return len(words) > 20 and sum(not _VOWEL.search(word) for word in words) > 0.2 * len(words)
