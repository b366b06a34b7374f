"""Opening a PDF with PDFium, within limits."""

import re
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

import pypdfium2
import pypdfium2.raw as pdfium

from cuespan.errors import InputError
from cuespan.papers.readers.pdf.characters import Characters
from cuespan.papers.readers.pdf.line import Page
from cuespan.papers.readers.pdf.textpage import read_page

MAX_SIZE = 256 << 20
MAX_PAGES = 2_000
MAX_PAGE_CHARACTERS = 100_000
MAX_CHARACTERS = 20_000_000

_OPEN_PAGES = 48  # Tables are read after the prose, and to load a page twice is slow.
_DAMAGED = "the PDF is damaged or truncated"
_AGAIN = "download it again"
_PROMISED_LENGTH = re.compile(rb"/Linearized\s[^>]{0,200}?/L\s+(\d{1,12})")
_LOCK = threading.Lock()  # PDFium is not thread-safe, even across documents


class Document:
    """An open PDF. Its pages are counted from 1."""

    def __init__(self, handle: pypdfium2.PdfDocument, source: str) -> None:
        self.handle, self.source = handle, source
        self._loaded: dict[int, tuple[Any, Any, Characters]] = {}

    def pages(self, span: tuple[int, int] | None = None) -> list[Page]:
        """The lines of each page from the first of ``span`` to its last, in the order drawn."""
        first, last = span or (1, len(self.handle))
        pages, characters = [], 0
        for number in range(first, last + 1):
            pages.append(read_page(self.characters(number), number, number - first))
            characters += sum(len(line.text) for line in pages[-1].lines)
            if characters > MAX_CHARACTERS:
                cause = f"more than {MAX_CHARACTERS:,} characters, the limit for a PDF"
                raise InputError(self.source, cause, f"page {number}")
        return pages

    def characters(self, number: int) -> Characters:
        """Good until another page is asked for."""
        if number in self._loaded:
            return self._loaded[number][2]
        if len(self._loaded) >= _OPEN_PAGES:
            _close(*self._loaded.popitem()[1][:2])
        page = pdfium.FPDF_LoadPage(self.handle, number - 1)
        text = pdfium.FPDFText_LoadPage(page) if page else None
        if not text or pdfium.FPDFText_CountChars(text) > MAX_PAGE_CHARACTERS:
            too_long = f"more than {MAX_PAGE_CHARACTERS:,} characters, the limit for a page"
            cause, remedy = (too_long, "") if text else (_DAMAGED, _AGAIN)
            _close(page, text)
            raise InputError(self.source, cause, f"page {number}", remedy)
        self._loaded[number] = page, text, Characters(page, text)
        return self._loaded[number][2]

    def close(self) -> None:
        for page, text, _ in self._loaded.values():
            _close(page, text)
        self.handle.close()


@contextmanager
def open_document(content: bytes, source: str) -> Iterator[Document]:
    with _LOCK, closing(Document(_open(content, source), source)) as document:
        if len(document.handle) > MAX_PAGES:
            cause = f"the PDF has {len(document.handle):,} pages, and the limit is {MAX_PAGES:,}"
            raise InputError(source, cause, remedy="split it into smaller files")
        yield document


def _open(content: bytes, source: str) -> pypdfium2.PdfDocument:
    # PDFium would rebuild a cut file from what is left, and silently give part of the paper.
    cut_short = content.rfind(b"%%EOF") < max(content.rfind(b" obj"), 0)
    if promised := _PROMISED_LENGTH.search(content, 0, 1024):
        cut_short = cut_short or len(content) < 0.99 * int(promised[1])
    if cut_short and b"%PDF-" in content[:1024]:
        raise InputError(source, "the PDF is truncated", remedy=_AGAIN)
    try:
        return pypdfium2.PdfDocument(content)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY):
            remedy = "save a copy without the password"
            raise InputError(source, "the PDF is encrypted", remedy=remedy) from error
        raise InputError(source, _DAMAGED, remedy=_AGAIN) from error


def _close(page: Any, text: Any) -> None:
    if text:
        pdfium.FPDFText_ClosePage(text)
    if page:
        pdfium.FPDF_ClosePage(page)
