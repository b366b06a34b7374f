"""The characters of one page: their text, places and fonts, as PDFium gives them."""

import ctypes
import math
import re
from functools import lru_cache
from typing import Any

import pypdfium2.raw as pdfium

from cuespan.papers.readers.pdf.line import Style

_BOLD = re.compile(r"bold|black|heavy|demi|medi(?!um)|cmb|sfb[xi]|bx\d|[-.,]bd?i?$|[a-z]tbi?$")
_ITALIC = re.compile(r"ital|obli|slant|cmti|cmsl|sf[tb]i|bxti|[-.,]b?it?$|boldit|[a-z]tb?i$")
_FAMILY = re.compile(r"(?:cidfont|tt|mstt|adv|t3|[a-z]\d).*|[a-z]{1,5}")  # serial names stay whole
_ITALIC_FLAG, _BOLD_FLAG = 1 << 6, 1 << 18
_NAME_BYTES = 128
_NAME_LENGTH = ctypes.c_ulong(_NAME_BYTES)
_SMALLEST_REAL_SIZE = 2.0
_CHUNK = 32


def unchecked(function: Any) -> Any:
    """The same C function without ctypes' argument checks, which cost twice what the call does."""
    copy = type(function)(ctypes.cast(function, ctypes.c_void_p).value)
    copy.restype = function.restype
    return copy


_get_box = unchecked(pdfium.FPDFText_GetCharBox)
_get_code = unchecked(pdfium.FPDFText_GetUnicode)
_get_font = unchecked(pdfium.FPDFText_GetFontInfo)
_get_matrix = unchecked(pdfium.FPDFText_GetMatrix)
_get_origin = unchecked(pdfium.FPDFText_GetCharOrigin)
_get_size = unchecked(pdfium.FPDFText_GetFontSize)
_get_object = unchecked(pdfium.FPDFText_GetTextObject)
_get_object.restype = ctypes.c_void_p


@lru_cache(maxsize=4096)
def _style(font: bytes, flags: int, size: float) -> Style:
    name = font.decode("latin-1").lower()
    name = name[7:] if name[6:7] == "+" else name  # the tag of a subset
    family = _FAMILY.search(name)
    return Style(
        family[0] if family else "",
        max(round(size, 1), 0.1) if math.isfinite(size) else 0.1,
        bool(flags & _BOLD_FLAG or _BOLD.search(name)),
        bool(flags & _ITALIC_FLAG or _ITALIC.search(name)),
    )


class Characters:
    """Wraps an FPDF_TEXTPAGE. An index into ``text`` is PDFium's index of that character.

    Places are measured from the top left of the page, held so that its text is upright.
    """

    def __init__(self, page: Any, handle: Any) -> None:
        self.page, self._handle = page, handle
        box = pdfium.FS_RECTF()
        pdfium.FPDF_GetPageBoundingBox(page, box)
        self._box: tuple[float, float, float, float] = box.left, box.bottom, box.right, box.top
        # Made once, since building ctypes arguments costs more than the calls.
        self._doubles = [ctypes.c_double() for _ in range(4)]
        self._pointers = [ctypes.byref(value) for value in self._doubles]
        self._x, self._y = self._doubles[:2]
        self._x_pointer, self._y_pointer = self._pointers[:2]
        self._styles: dict[int | None, Style] = {}  # by text object
        self._matrix = pdfium.FS_MATRIX()
        self._matrix_pointer = ctypes.byref(self._matrix)
        self._name = ctypes.create_string_buffer(_NAME_BYTES)
        self._flags = ctypes.c_int()
        self._flags_pointer = ctypes.byref(self._flags)
        self._drawn_sizes: dict[tuple[int | None, float], float] = {}
        self.turn = 0  # quarter turns of the page's text, anticlockwise
        self.text = self._read_text()

    @property
    def page_size(self) -> tuple[float, float]:
        left, bottom, right, top = self._box
        return (top - bottom, right - left) if self.turn % 2 else (right - left, top - bottom)

    def turn_at(self, index: int) -> int:
        """Quarter turns of a character, or -1 for a slant such as a watermark's."""
        _get_matrix(self._handle, index, self._matrix_pointer)
        a, b = self._matrix.a, self._matrix.b
        if abs(b) <= 0.1 * abs(a):
            return 0 if a >= 0 else 2
        return (1 if b > 0 else 3) if abs(a) <= 0.1 * abs(b) else -1

    def style_at(self, index: int) -> Style:
        handle = self._handle
        text_object = _get_object(handle, index)
        if style := self._styles.get(text_object):
            return style
        length = _get_font(handle, index, self._name, _NAME_LENGTH, self._flags_pointer)
        name = self._name.value if 0 < length <= _NAME_BYTES else b""
        _get_matrix(handle, index, self._matrix_pointer)
        size = abs(_get_size(handle, index)) * max(abs(self._matrix.c), abs(self._matrix.d))
        if size < _SMALLEST_REAL_SIZE and not name and text_object:
            return _style(name, self._flags.value, self._drawn_size(index, size))
        style = self._styles[text_object] = _style(name, self._flags.value, size)
        return style

    def origin(self, index: int) -> tuple[float, float]:
        """Where a character starts, on its baseline."""
        _get_origin(self._handle, index, self._x_pointer, self._y_pointer)
        if not self.turn:
            return self._x.value - self._box[0], self._box[3] - self._y.value
        return self.place(self._x.value, self._y.value)

    def place(self, x: float, y: float) -> tuple[float, float]:
        """A point of the file's own space, as this class measures it."""
        box = self._box
        if not self.turn:
            return x - box[0], box[3] - y
        left, bottom, right, top = box
        turned = (y - bottom, x - left), (right - x, y - bottom), (top - y, right - x)
        return turned[self.turn - 1]

    def right(self, index: int) -> float:
        """Where a character's ink ends."""
        _get_box(self._handle, index, *self._pointers)  # left, right, bottom, top
        if not self.turn:
            return self._y.value - self._box[0]
        edge = self._doubles[(1, 3, 0, 2)[self.turn]].value
        return (edge - self._box[self.turn]) * (1 if self.turn == 1 else -1)

    def ink(self, index: int) -> tuple[float, float, float, float]:
        """A character's left, bottom, right and top, in the file's own space."""
        _get_box(self._handle, index, *self._pointers)
        left, right, bottom, top = self._doubles
        return left.value, bottom.value, right.value, top.value

    def gap_after(self, index: int) -> float:
        """From where a character's own width ends to the next. Only for an upright page."""
        box = pdfium.FS_RECTF()
        pdfium.FPDFText_GetLooseCharBox(self._handle, index, box)
        return 0.0 if self.turn else float(self.origin(index + 1)[0] + self._box[0] - box.right)

    def code_at(self, index: int) -> int:
        return int(_get_code(self._handle, index))

    def object_at(self, index: int) -> int | None:
        """The address of the text object that draws a character."""
        address: int | None = _get_object(self._handle, index)
        return address

    def _read_text(self) -> str:
        # PDFium leaves some characters out of a page's text, which would shift every index.
        count = max(pdfium.FPDFText_CountChars(self._handle), 0)
        return self._whole(0, count) or "".join(
            self._whole(start, min(_CHUNK, count - start)) or self._one_by_one(start, count)
            for start in range(0, count, _CHUNK)
        )

    def _whole(self, start: int, count: int) -> str:
        """The text of a range, or nothing if that is not one character for each index."""
        buffer = (ctypes.c_ushort * (2 * count + 2))()
        if pdfium.FPDFText_GetText(self._handle, start, count, buffer) - 1 != count:
            return ""
        text = ctypes.string_at(buffer, 2 * count).decode("utf-16-le", "surrogatepass")
        return text if len(text) == count else ""

    def _one_by_one(self, start: int, count: int) -> str:
        indices = range(start, min(start + _CHUNK, count))
        codes = (self.code_at(index) for index in indices)
        return "".join(chr(code) if code <= 0x10FFFF else "\0" for code in codes)

    def _drawn_size(self, index: int, nominal: float) -> float:
        """The size of a bitmap font, which states none, from the height of a letter."""
        font = pdfium.FPDFTextObj_GetFont(pdfium.FPDFText_GetTextObject(self._handle, index))
        key = (ctypes.cast(font, ctypes.c_void_p).value, nominal)
        if key in self._drawn_sizes:
            return self._drawn_sizes[key]
        left, bottom, right, top = self.ink(index)
        height = right - left if self.turn % 2 else top - bottom
        letter = self.text[index]
        size = height / (0.46 if letter in "acemnorsuvwxz" else 0.62 if letter == "t" else 0.68)
        if letter.isalnum() and letter != "j":
            self._drawn_sizes[key] = size
        return size
