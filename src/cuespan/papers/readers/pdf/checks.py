"""PDFs that open, but from which no text can be read."""

import re

from cuespan.errors import InputError
from cuespan.papers.readers.pdf.line import Page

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


def _is_garbled(text: str) -> bool:
    text = text[max(len(text) - _SAMPLE, 0) // 2 :][:_SAMPLE]
    if len(_JUNK.findall(text)) > 0.15 * len(text):
        return True
    letters = sum(map(len, _WORD.findall(text)))
    if letters < 0.3 * (len(text) - text.count(" ") - sum(map(text.count, "0123456789.,"))):
        return True
    # A font that maps each letter to some other letter makes words that nobody could say.
    words = _LATIN_WORD.findall(text)
    return len(words) > 20 and sum(not _VOWEL.search(word) for word in words) > 0.2 * len(words)
