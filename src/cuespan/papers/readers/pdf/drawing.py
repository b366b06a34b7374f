"""The rules that a page draws: level and upright lines, however the file makes them."""

import ctypes
from collections.abc import Iterator
from typing import Any, NamedTuple

import pypdfium2.raw as pdfium
from pypdfium2 import PdfMatrix

from cuespan.papers.readers.pdf.characters import Characters, unchecked

_THIN = 3.2  # points; PDFium's bounds include twice a stroke's width
_MOST_OBJECTS = 20_000  # of a page or a form; only a plot has more
_MOST_SEGMENTS = 2_000
_DEEPEST_FORM = 8

_page_object = unchecked(pdfium.FPDFPage_GetObject)
_form_object = unchecked(pdfium.FPDFFormObj_GetObject)
_kind = unchecked(pdfium.FPDFPageObj_GetType)
_bounds = unchecked(pdfium.FPDFPageObj_GetBounds)

Box = tuple[float, float, float, float]


class Rule(NamedTuple):
    """A level rule lies ``at`` a y and runs from left to right; an upright one lies at an x."""

    at: float
    start: float
    end: float

    @property
    def length(self) -> float:
        return self.end - self.start


def read_rules(characters: Characters) -> tuple[list[Rule], list[Rule]]:
    """The level rules and the upright ones. Word draws a rule cell by cell; here it is whole."""
    level, upright = [], []
    for box in _strokes(characters.page, None, 0):
        (x0, y0), (x1, y1) = characters.place(*box[:2]), characters.place(*box[2:])
        width, height = abs(x1 - x0), abs(y1 - y0)
        if height < _THIN and width > height:
            level.append(Rule((y0 + y1) / 2, min(x0, x1), max(x0, x1)))
        elif width < _THIN < height:
            upright.append(Rule((x0 + x1) / 2, min(y0, y1), max(y0, y1)))
    return _joined(level), _joined(upright)


def _joined(pieces: list[Rule]) -> list[Rule]:
    aligned: list[list[Rule]] = []
    for piece in sorted(pieces):
        if aligned and piece.at - aligned[-1][0].at < 0.9:
            aligned[-1].append(piece)
        else:
            aligned.append([piece])
    rules: list[Rule] = []
    for group in aligned:
        for index, piece in enumerate(sorted(group, key=lambda piece: piece.start)):
            if index and piece.start < rules[-1].end + 2.6:  # a double rule's gap
                rules[-1] = Rule(rules[-1].at, rules[-1].start, max(piece.end, rules[-1].end))
            else:
                rules.append(piece)
    return rules


def _strokes(holder: Any, matrix: PdfMatrix | None, depth: int) -> Iterator[Box]:
    """The bounds of each thin path, and of each side of an outlined one."""
    count = (pdfium.FPDFFormObj_CountObjects if depth else pdfium.FPDFPage_CountObjects)(holder)
    get = _form_object if depth else _page_object
    left, bottom, right, top = values = [ctypes.c_float() for _ in range(4)]
    pointers = [ctypes.byref(value) for value in values]
    for index in range(count if count <= _MOST_OBJECTS else 0):
        item = get(holder, index)
        kind = _kind(item)
        if kind == pdfium.FPDF_PAGEOBJ_FORM and depth < _DEEPEST_FORM:
            yield from _strokes(item, matrix_of(item, matrix), depth + 1)
        elif kind in (pdfium.FPDF_PAGEOBJ_PATH, pdfium.FPDF_PAGEOBJ_IMAGE):
            _bounds(item, *pointers)
            box = left.value, bottom.value, right.value, top.value
            box = matrix.on_rect(*box) if matrix else box
            if min(box[2] - box[0], box[3] - box[1]) < _THIN:
                yield box  # dvips draws its rules as images
            elif kind == pdfium.FPDF_PAGEOBJ_PATH:
                yield from _sides(item, matrix)


def matrix_of(item: Any, outer: PdfMatrix | None) -> PdfMatrix:
    raw = pdfium.FS_MATRIX()
    pdfium.FPDFPageObj_GetMatrix(item, raw)
    own = PdfMatrix.from_raw(raw)
    return own.multiply(outer) if outer else own


def _sides(path: Any, outer: PdfMatrix | None) -> Iterator[Box]:
    fill, stroked = ctypes.c_int(), ctypes.c_int()
    pdfium.FPDFPath_GetDrawMode(path, fill, stroked)
    count = pdfium.FPDFPath_CountSegments(path)
    # One filled rectangle is shading, which Word paints for each line of a cell.
    if count > _MOST_SEGMENTS or (not stroked.value and count < 8):
        return
    matrix, x, y, last = matrix_of(path, outer), ctypes.c_float(), ctypes.c_float(), (0.0, 0.0)
    for index in range(count):
        segment = pdfium.FPDFPath_GetPathSegment(path, index)
        kind = pdfium.FPDFPathSegment_GetType(segment)
        if kind == pdfium.FPDF_SEGMENT_BEZIERTO:
            return
        pdfium.FPDFPathSegment_GetPoint(segment, x, y)
        point = matrix.on_point(x.value, y.value)
        if kind == pdfium.FPDF_SEGMENT_LINETO:
            yield last[0], last[1], point[0], point[1]
        last = point
