"""The captions on a sheet, each with all of its lines."""

from collections.abc import Iterator
from dataclasses import dataclass

from cuespan.papers.readers.pdf.blocks import CAPTION, Role
from cuespan.papers.readers.pdf.tables.layout import DOWN, Layout, lines_of, widest_gap
from cuespan.papers.readers.pdf.tables.sheet import Phrase, is_number, joined, underlines

_TALLEST = 220  # points
_LONGEST_LABEL = 14  # characters


@dataclass(slots=True, eq=False)
class Caption:
    lines: list[Phrase]
    number: str
    is_table: bool
    doubtful: bool  # it may be a sentence that happens to start a line with "Table 2."

    @property
    def left(self) -> float:
        return min(line.left for line in self.lines)

    @property
    def right(self) -> float:
        return max(line.right for line in self.lines)

    @property
    def top(self) -> float:
        return self.lines[0].top

    @property
    def bottom(self) -> float:
        return self.lines[-1].y + 0.2 * self.lines[-1].size


def find_captions(layout: Layout) -> Iterator[Caption]:
    for index, first in enumerate(layout.sheet.phrases):
        if first.text[0] not in "TFALSECB" or first in layout.taken:
            continue
        if not CAPTION.match(
            first.text + " 1" * first.text.isalpha()
        ):  # Its number can stand apart.
            continue
        pieces = _first_line(layout, index)
        if match := CAPTION.match((line := joined(pieces)).text):
            doubtful = layout.role(first) is Role.PROSE and not match["colon"]
            caption = Caption([line], match["number"], match["name"][0] == "T", doubtful)
            pieces += _further_lines(layout, caption, pieces)
            if not doubtful:
                layout.taken.update(pieces)
                layout.of_figures.update(() if caption.is_table else pieces)
            yield caption


def _first_line(layout: Layout, index: int) -> list[Phrase]:
    """The line of text that starts with a phrase, however widely it is spaced."""
    first, *following = layout.sheet.phrases[index : index + 40]
    line = [first]
    for phrase in following:
        sure = layout.role(phrase) is Role.CAPTION or len(joined(line).text) < _LONGEST_LABEL
        gap = (phrase.left - line[-1].right) / first.size
        if abs(phrase.y - first.y) > 0.6 * first.size or not -1 < gap < (4 if sure else 1.6):
            break
        if (match := CAPTION.match(phrase.text)) and (match["colon"] or gap > 1):
            break  # the caption of the table beside
        line.append(phrase)
    return line


def _further_lines(layout: Layout, caption: Caption, pieces: list[Phrase]) -> list[Phrase]:
    """Add them to the caption, and return their phrases."""
    first, found = caption.lines[0], []
    left, right = first.left - 9, first.right + 9
    if len(first.text) < _LONGEST_LABEL:
        left, right = layout.span(layout.column_of(first.left, first.right))
    indents = [word.left for piece in pieces for word in piece.words or [piece]][:4]
    rules = [x for x in layout.sheet.level if x.start < first.right and first.left < x.end]
    for phrases in lines_of(layout.items(first.y + 0.5 * first.size, DOWN, left, right, _TALLEST)):
        last, line = caption.lines[-1], joined(phrases)
        after_label = last is first and len(first.text) < _LONGEST_LABEL
        spacing = max((1.9 if after_label else 1.42) * last.size, layout.body.leading + 0.6)
        if (
            line.y - last.y > spacing
            or abs(line.size - last.size) > 0.22 * last.size
            or any(last.y + 1 < rule.at < line.y and not underlines(rule, last) for rule in rules)
            or not layout.taken.isdisjoint(phrases)
            or not _reads_on(caption, phrases, layout)
        ):
            break
        aligned = abs(line.middle - first.middle) < 3 or any(
            abs(line.left - x) < 3 for x in indents
        )
        if not (aligned or after_label or line.text[0].islower() or line.text[-1] == "."):
            break
        caption.lines.append(line)
        found += phrases
    return found


def _reads_on(caption: Caption, phrases: list[Phrase], layout: Layout) -> bool:
    """Whether a line is more of the caption's text, and no row of cells."""
    last, line = caption.lines[-1], joined(phrases)
    if len(phrases) > 2 and 2 * sum(is_number(phrase.text) for phrase in phrases) > len(phrases):
        return False
    justified = abs(line.left - caption.left) < 2 and abs(line.right - caption.right) < 2
    loose = justified or all(layout.role(phrase) is Role.CAPTION for phrase in phrases)
    word = (phrases[0].words or phrases)[0]
    room = caption.right - caption.left - last.width
    ended = last.text[-1] == "." and (room > word.width + 2 * line.size or CAPTION.match(line.text))
    return not ended and widest_gap(phrases) <= (2.5 if loose else 0.9) * line.size
