"""The lines of one page.

A call into PDFium for each character would cost more than all the rest of the reader. So a line
is probed at its ends and its middle, and looked at more closely only when these give a reason.
"""

import re
import unicodedata
from bisect import bisect_left

from cuespan.papers.readers.pdf.characters import Characters
from cuespan.papers.readers.pdf.drawing import is_blank, visible_text
from cuespan.papers.readers.pdf.glyphs import GONE, SPACED, mended_text
from cuespan.papers.readers.pdf.line import LOWERED, RAISED, WIDE_GAP, Line, Page, Style
from cuespan.papers.readers.pdf.words import is_wordy

# PDFium gives a line-end hyphen as U+FFFE or U+0002, and no line end after it.
LINE = re.compile(r"[^\s\ufffe\x02][^\r\n\ufffe\x02]*[\ufffe\x02]?")
_MARK = re.compile(r"[\d*∗†‡§⋆][\d*∗†‡§⋆,]*(?<!,)")
_BETWEEN_MARKS = re.compile(f"{LOWERED} ?[,–−-] ?{RAISED}")  # as in a range of citations
_SPACE = re.compile(f"[ {GONE}]+")
_THREE_NUMBERS = re.compile(r" [-−.]?\d\S{0,9} [-−.]?\d\S{0,9} [-−.]?\d")
_THREE_WORDS = re.compile(r" [a-z]{2,20} [a-z]{2,20} [a-z]{2}")
_SUBSECTION = re.compile(r"\d{1,2}\.\d[\d.]* [A-Z]")
_LETTER = re.compile(r"[^\W\d_]")
PART_OF_A_WORD = re.compile(r"st|nd|rd|th|A")  # raised, as in "2nd" and "LaTeX"
_TIDY = (
    str.maketrans({"\ufffe": "-", "\x02": "-", RAISED: "\0", LOWERED: "\0", GONE: None}) | SPACED
)
_BEYOND_16_BITS = re.compile("[\ud800-\udfff\U0001d400-\U0001d7ff]+")
_SPARSE = 0.56  # ems a character; prose in a proportional font stays under this
_CROWDED = 0.25  # less than this, and the text has jumped back
_PROBES = 5  # for a line of mixed styles
_BYLINE_PAGES = 2

Range = tuple[int, int]


def read_page(characters: Characters, number: int, index: int) -> Page:
    """The upright lines of a paper's page ``index``, in the order in which it draws them."""
    characters.text = visible_text(characters)
    ranges = [match.span() for match in LINE.finditer(characters.text)]
    turns = [characters.turn_at(start) for start, _ in ranges]
    weights = [0] * 5
    for (start, end), turn in zip(ranges, turns, strict=True):
        weights[turn] += end - start
    characters.turn = max(range(4), key=weights.__getitem__)
    text = mended_text(characters)
    if text != characters.text:
        known = {start: turn for (start, _), turn in zip(ranges, turns, strict=True)}
        ranges = [match.span() for match in LINE.finditer(text)]
        turns = [known[at] if at in known else characters.turn_at(at) for at, _ in ranges]
    reader = _LineReader(characters, text, number, index < _BYLINE_PAGES)
    sideways = []
    for (start, end), turn in zip(ranges, turns, strict=True):
        if turn == characters.turn:
            reader.add(start, start + len(text[start:end].rstrip()))
        else:
            sideways.append(text[start:end])
    width, height = characters.page_size
    lines = [
        line
        for line in reader.lines
        if 0 <= line.y <= height and -9 < line.left < width and line.right < 9 * width
    ]
    return Page(
        number,
        width,
        height,
        lines,
        " ".join(sideways),
        characters.turn,
        text,
        is_blank(characters),
    )


class _LineReader:
    def __init__(self, characters: Characters, text: str, page: int, byline: bool) -> None:
        self._origin, self._right = characters.origin, characters.right
        self._style_at = characters.style_at
        self._text = text
        self._page = page
        width, height = characters.page_size
        self._middle = width / 2
        self._byline_end = 0.45 * height if byline else 0.0
        self.lines: list[Line] = []

    def add(self, start: int, end: int, may_split: bool = True) -> None:
        """Add what PDFium takes for one line: it may be several, or a piece of the last."""
        left, y = self._origin(start)
        right = self._right(end - 1)
        opening = self._style_at(start)
        if may_split and self._is_row_of_numbers(start, end, right - left, opening.size):
            text = tidy(self._text[start:end])
            self.lines.append(Line(text, self._page, left, right, y, opening, opening, gaps=2))
            return
        if may_split and (cuts := self._cuts(start, end, left, right, y, opening.size)):
            for before, after in (*cuts, (end, end)):
                if start < before:
                    self.add(start, before, may_split=False)
                start = after
            return
        style, opening, lead = self._styles(start, end, opening)
        if opening.size < 0.9 * style.size:
            y = self._origin(self._letter_from((start + end) // 2, end))[1]
        text = self._text[start:end]
        if y < self._byline_end and not is_wordy(text):
            text = self._byline_text(start, end, y, style.size)
        else:
            text = self._marked_text(start, end, y, style.size)
        if not text:
            return
        line = Line(text, self._page, left, max(left, right), y, style, opening, lead)
        if self.lines and _carries_on(self.lines[-1], line):
            self.lines[-1].absorb(line)
        else:
            self.lines.append(line)

    def _is_row_of_numbers(self, start: int, end: int, width: float, size: float) -> bool:
        """Result tables hold most of a paper's cells, and are not worth taking apart."""
        return (
            width > _SPARSE * size * (end - start)
            and _THREE_NUMBERS.search(self._text, start, end) is not None
            and not _THREE_WORDS.search(self._text, start, end)
        )

    def _cuts(
        self, start: int, end: int, left: float, right: float, y: float, size: float
    ) -> list[Range]:
        """The spaces at which the text jumps: to another cell, column, line or margin number."""
        if end - start < 3:
            return []
        middle = self._middle
        evenly_filled = _CROWDED < (right - left) / (size * (end - start)) < _SPARSE
        if not evenly_filled or abs(self._origin(end - 1)[1] - y) > 0.8 * size:
            spaces = self._spaces(start, end)
        elif left < middle - size and right > middle + size:
            spaces = self._spaces(start, end)
            at = bisect_left(spaces, middle, key=lambda space: self._origin(space[1])[0])
            spaces = sorted({*spaces[max(at - 1, 0) : at + 1], *self._edge_spaces(start, end)})
        else:
            spaces = self._edge_spaces(start, end)
        cuts = []
        for before, after in spaces:
            x, next_y = self._origin(after)
            gap = x - self._right(before - 1)
            if abs(gap) < 0.8 * size:
                continue
            next_size = self._style_at(after).size
            em = max(size, next_size)
            over_gutter = gap > 0.85 * em and x - gap - em < middle < x + em
            numbered = self._text[start:before].isdigit() or self._text[after:end].isdigit()
            wide = gap > (0.8 * min(size, next_size) if numbered else WIDE_GAP * em)
            if wide or gap < -2 * em or over_gutter or abs(next_y - y) > 0.8 * em:
                cuts.append((before, after))
        return cuts

    def _spaces(self, start: int, end: int) -> list[Range]:
        return [match.span() for match in _SPACE.finditer(self._text, start, end)]

    def _edge_spaces(self, start: int, end: int) -> list[Range]:
        """The spaces that part a number at either end of a line from the rest."""
        opens, closes = self._text[start].isdigit(), self._text[end - 1].isdigit()
        if not (opens or closes):
            return []
        spaces = self._spaces(start, end)
        return sorted({*spaces[:opens], *spaces[len(spaces) - closes :]})

    def _styles(self, start: int, end: int, opening: Style) -> tuple[Style, Style, int]:
        """The style of most of a line, that of its first word, and the length of its lead."""
        if end - start < 6:
            return opening, opening, 0
        middle = self._style_at(self._letter_from((start + end) // 2, end))
        emphatic = opening.bold or opening.italic
        if middle == opening and not (
            " " in self._text[start:end] if emphatic else _SUBSECTION.match(self._text, start, end)
        ):
            return opening, opening, 0
        first = self._letter_from(start, end)
        places = [
            self._letter_from(first + (end - first) * k // _PROBES, end) for k in range(_PROBES)
        ]
        styles = [self._style_at(place) for place in places]
        style = max(styles, key=styles.count)
        if style.size < 0.9 * max(other.size for other in styles):
            # Small capitals, code and indices are smaller than the line that they are in.
            style = max(styles, key=lambda other: other.size)
        if opening.size >= 0.9 * style.size:
            opening = styles[0]
        if not (styles[0].bold or styles[0].italic):
            return style, opening, 0
        last = self._letter_from(max(first, self._text.rfind(" ", start, end)), end)
        if self._text[last].isalpha() and _is_plainer(self._style_at(last), styles[0]):
            words = self._spaces(first, last)
            plain = (
                before for before, after in words if _is_plainer(self._style_at(after), styles[0])
            )
            lead = tidy(self._text[start : next(plain, last)])
            return style, opening, len(lead)
        return style, opening, 0

    def _marked_text(self, start: int, end: int, y: float, size: float) -> str:
        """The text, with raised digits and daggers marked."""
        text, pieces = self._text, []
        if end - start > 3:
            for match in _MARK.finditer(text, start, end):
                first = last = match.end()
                if last - match.start() == 4 and text.startswith(("19", "20"), last - 4):
                    continue  # a year, as most numbers in prose are
                while first > match.start() and y - self._origin(first - 1)[1] > 0.2 * size:
                    first -= 1
                if first < last:
                    pieces += [tidy(text[start:first]), RAISED, text[first:last], LOWERED]
                    start = last
        return _BETWEEN_MARKS.sub(",", "".join(pieces)) + tidy(text[start:end])

    def _byline_text(self, start: int, end: int, y: float, size: float) -> str:
        """Names carry raised letters, and only a wide space may part them: it is doubled."""
        pieces = []
        for before, after in (*self._spaces(start, end), (end, end)):
            first = before
            while first > start and y - self._origin(first - 1)[1] > 0.2 * size:
                first -= 1
            mark = tidy(self._text[first:before])
            if mark and not PART_OF_A_WORD.fullmatch(mark):
                pieces += [self._marked_text(start, first, y, size), RAISED, mark, LOWERED]
            else:
                pieces.append(self._marked_text(start, before, y, size))
            if " " in self._text[before:after]:
                wide = self._origin(after)[0] - self._right(before - 1) > 0.55 * size
                pieces.append("  " if wide else " ")
            start = after
        return "".join(pieces)

    def _letter_from(self, index: int, end: int) -> int:
        match = _LETTER.search(self._text, index, end)
        return match.start() if match else end - 1


def _is_plainer(style: Style, lead: Style) -> bool:
    return not (style.bold if lead.bold else style.italic)


def tidy(text: str) -> str:
    if text.isascii():
        return text if text.isprintable() else text.translate(_TIDY)
    text = text.translate(_TIDY) if not text.isprintable() else text
    return _BEYOND_16_BITS.sub(_plain_letters, text)


def _plain_letters(match: re.Match[str]) -> str:
    """Join surrogate pairs, and write mathematical letters as ordinary ones."""
    joined = match[0].encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
    return unicodedata.normalize("NFKC", joined)


def _carries_on(line: Line, piece: Line) -> bool:
    size = max(line.size, piece.size)
    gap = piece.left - line.right
    return abs(piece.y - line.y) < 0.6 * size and -size < gap < 0.8 * min(line.size, piece.size)
