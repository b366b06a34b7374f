"""What a page draws besides letters: its rules, and the clipping paths that hide text."""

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
_clip_path = unchecked(pdfium.FPDFPageObj_GetClipPath)
_count_paths = unchecked(pdfium.FPDFClipPath_CountPaths)
_segment_point = unchecked(pdfium.FPDFPathSegment_GetPoint)
_FLOATS = [ctypes.c_float() for _ in range(4)]  # shared, under the lock that PDFium needs anyway
_POINTERS = [ctypes.byref(value) for value in _FLOATS]

Box = tuple[float, float, float, float]


class Rule(NamedTuple):
    """A level rule lies ``at`` a y and runs from left to right; an upright one lies at an x."""

    at: float
    start: float
    end: float

    @property
    def length(self) -> float:
        return self.end - self.start

    @property
    def middle(self) -> float:
        return (self.start + self.end) / 2


def read_rules(characters: Characters) -> tuple[list[Rule], list[Rule]]:
    """The level rules and the upright ones. Word draws a rule cell by cell; here it is whole."""
    level, upright = [], []
    for box in _strokes(characters.page):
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


def _strokes(page: Any) -> Iterator[Box]:
    """The bounds of each thin path, and of each side of an outlined one."""
    for item, kind, matrix, clip in _objects(page, None, None, 0):
        if kind in (pdfium.FPDF_PAGEOBJ_PATH, pdfium.FPDF_PAGEOBJ_IMAGE):
            box = _bounds_of(item, matrix)
            if clip and not _meet(box, clip):
                continue
            if min(box[2] - box[0], box[3] - box[1]) < _THIN:
                yield _overlap(box, clip)  # dvips draws its rules as images
            elif kind == pdfium.FPDF_PAGEOBJ_PATH:
                yield from (x for x in _sides(item, matrix) if not clip or _meet(x, clip))


def is_blank(characters: Characters) -> bool:
    return not pdfium.FPDFPage_CountObjects(characters.page)


def visible_text(characters: Characters) -> str:
    """The page's text, with spaces for what a clipping path hides, as round a cropped figure."""
    clips: dict[int | None, Box] = {}
    for item, kind, matrix, outer in _objects(characters.page, None, None, 0):
        if kind != pdfium.FPDF_PAGEOBJ_TEXT or not (outer or _count_paths(_clip_path(item)) > 0):
            continue
        if clip := _clip_of(item, matrix, outer):
            box = _bounds_of(item, matrix)
            if _overlap(box, clip) != box:
                clips[ctypes.cast(item, ctypes.c_void_p).value] = clip
    if not clips:
        return characters.text
    letters = list(characters.text)
    for index, letter in enumerate(letters):
        clip = None if letter in " \r\n" else clips.get(characters.object_at(index))
        if clip and not _meet(characters.ink(index), clip):
            letters[index] = " "
    return "".join(letters)


def _objects(
    holder: Any, matrix: PdfMatrix | None, clip: Box | None, depth: int
) -> Iterator[tuple[Any, int, PdfMatrix | None, Box | None]]:
    """Each object with its kind, and the matrix and the clip of the forms that it lies in."""
    count = (pdfium.FPDFFormObj_CountObjects if depth else pdfium.FPDFPage_CountObjects)(holder)
    get = _form_object if depth else _page_object
    for index in range(count if count <= _MOST_OBJECTS else 0):
        item = get(holder, index)
        if (kind := _kind(item)) != pdfium.FPDF_PAGEOBJ_FORM:
            yield item, kind, matrix, clip
        elif depth < _DEEPEST_FORM:
            inner = _clip_of(item, matrix, clip)
            if inner and _overlap(box := _bounds_of(item, matrix), inner) == box:
                inner = None  # It hides nothing, as where a whole page is one form.
            yield from _objects(item, _matrix_of(item, matrix), inner, depth + 1)


def _clip_of(item: Any, matrix: PdfMatrix | None, clip: Box | None) -> Box | None:
    """``clip``, narrowed by the bounds of the object's own clipping paths."""
    paths = _clip_path(item)
    for path in range(_count_paths(paths)):
        count = pdfium.FPDFClipPath_CountPathSegments(paths, path)
        if 0 < count < 20:  # a shape of more sides is no frame
            segments = (pdfium.FPDFClipPath_GetPathSegment(paths, path, at) for at in range(count))
            xs, ys = zip(*map(_point, segments), strict=True)
            box = min(xs), min(ys), max(xs), max(ys)
            clip = _overlap(matrix.on_rect(*box) if matrix else box, clip)
    return clip


def _bounds_of(item: Any, matrix: PdfMatrix | None) -> Box:
    _bounds(item, *_POINTERS)
    box = _FLOATS[0].value, _FLOATS[1].value, _FLOATS[2].value, _FLOATS[3].value
    if matrix and not (matrix.b or matrix.c) and matrix.a > 0 < matrix.d:  # as most are, and quick
        a, d, e, f = matrix.a, matrix.d, matrix.e, matrix.f
        return a * box[0] + e, d * box[1] + f, a * box[2] + e, d * box[3] + f
    return matrix.on_rect(*box) if matrix else box


def _point(segment: Any) -> tuple[float, float]:
    _segment_point(segment, *_POINTERS[:2])
    return _FLOATS[0].value, _FLOATS[1].value


def _overlap(a: Box, b: Box | None) -> Box:
    return (max(a[0], b[0]), max(a[1], b[1]), min(a[2], b[2]), min(a[3], b[3])) if b else a


def _meet(a: Box, b: Box) -> bool:
    left, bottom, right, top = _overlap(a, b)
    return left <= right and bottom <= top


def _matrix_of(item: Any, outer: PdfMatrix | None) -> PdfMatrix:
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
    matrix, last = _matrix_of(path, outer), (0.0, 0.0)
    for index in range(count):
        segment = pdfium.FPDFPath_GetPathSegment(path, index)
        kind = pdfium.FPDFPathSegment_GetType(segment)
        if kind == pdfium.FPDF_SEGMENT_BEZIERTO:
            return
        point = matrix.on_point(*_point(segment))
        if kind == pdfium.FPDF_SEGMENT_LINETO:
            (left, right), (bottom, top) = map(sorted, zip(last, point, strict=True))
            yield left, bottom, right, top
        last = point
