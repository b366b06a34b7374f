"""A page word by word, with its rules. Only pages with tables are read this closely."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from cuespan.papers.readers.marks import SUPERSCRIPT
from cuespan.papers.readers.pdf.characters import Characters
from cuespan.papers.readers.pdf.drawing import Rule, read_rules
from cuespan.papers.readers.pdf.glyphs import GONE
from cuespan.papers.readers.pdf.line import Line, Page, Style
from cuespan.papers.readers.pdf.textpage import LINE, PART_OF_A_WORD, tidy

_WORD = re.compile(rf"\S(?:\S|{GONE}+(?=\S))*")
_NUMBER = re.compile(
    r"[-−–+<>≤≥~∼≈*∗†‡(\[$]{0,2} ?[.,]?\d[\d.,]*(?:[eE][-−+]?\d+)?(?! ?[^\W\d_]{3}|[^\W\dkKMB])"
)
_BARE_NUMBER = re.compile(r"[-−+]?[.,]?\d[\d.,]*%?")
_THOUSANDS = re.compile(r"\d{1,3} \d{3}(?:[.,]\d+)?")
_MOST_TURNED = 1_500  # letters
_MOST_UNDERSCORES = 300
_WIDEST_SPACE = 0.52  # in ems


@dataclass(slots=True, eq=False)
class Phrase:
    """Words on one baseline with ordinary spaces between: a cell's line, or a line of text."""

    text: str
    left: float
    right: float
    y: float
    style: Style
    words: Sequence["Phrase"] = ()  # if it has several
    spaced: bool = False  # the file has a space before it
    index: int = -1  # of its first character, which tells the order of drawing
    is_whole: bool = False  # it is all the lines of a wrapped cell

    @property
    def size(self) -> float:
        return self.style.size

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def middle(self) -> float:
        return (self.left + self.right) / 2

    @property
    def top(self) -> float:
        return self.y - 0.75 * self.style.size


@dataclass(slots=True)
class Sheet:
    phrases: list[Phrase]
    level: list[Rule]
    upright: list[Rule]
    width: float
    height: float


@lru_cache(maxsize=4096)
def is_number(text: str) -> bool:
    """Whether a cell is a number, with whatever rank, unit, mark or deviation."""
    return _NUMBER.match(text) is not None and sum(map(str.isalpha, text)) < 4


def read_sheet(characters: Characters, page: Page, turn: int, prose: list[Line]) -> Sheet:
    """The page as held so that text of ``turn`` is upright. Other text stands where it starts.

    The lines of ``prose`` are not taken apart.
    """
    known = {(line.left, line.y): line for line in prose}
    characters.turn = turn
    words: list[Phrase] = []
    turned: defaultdict[int, list[int]] = defaultdict(list)
    for line in LINE.finditer(page.text):
        start, end = line.span()
        if (
            known
            and (whole := known.get(characters.origin(start)))
            and abs(len(whole.text) - end + start) < 6
        ):
            words.append(
                Phrase(whole.text, whole.left, whole.right, whole.y, whole.style, index=start)
            )
            continue
        spans = [word.span() for word in _WORD.finditer(page.text, start, end)]
        own, last = characters.turn_at(start), characters.turn_at(spans[-1][0])
        if own == last == -1 and (style := characters.style_at(start)).size < 14:  # no watermark
            x, y = characters.origin(start)
            words.append(Phrase(tidy(line[0]).strip(), x, x + style.size / 2, y, style))
        is_mixed = own != last
        for span in spans:
            own = characters.turn_at(span[0]) if is_mixed else own
            if own == turn:
                words += _pieces(characters, page.text, *span)
            elif own >= 0:
                turned[own] += range(*span)
    for own, indices in turned.items():
        if len(indices) < _MOST_TURNED and 2 * len(indices) < 5 * len(words):
            headings = _turned(characters, page.text, indices, own)
            # What stands in the margins is a page number, a running head or a stamp.
            for heading in headings:
                margin = 0.15 if heading.text.isdecimal() else 0.09
                if margin < heading.left / characters.page_size[0] < 1 - margin:
                    words.append(heading)
    width, height = characters.page_size
    numbers = {(round(line.left), round(line.y)) for line in page.line_numbers}
    words = [
        word
        for word in words
        if word.text
        and 0 <= word.y <= height
        and -9 < word.left < width
        and not (numbers and (round(word.left), round(word.y)) in numbers)
    ]
    level, upright = read_rules(characters)
    short = [rule for rule in level if rule.length < 8][:_MOST_UNDERSCORES]
    level = [rule for rule in level if rule.length >= 8]
    return Sheet(list(_phrases(words, short, upright)), level, upright, width, height)


def _pieces(characters: Characters, text: str, start: int, end: int) -> Iterator[Phrase]:
    """A word, cut where it is raised or lowered, or jumps to a cell with no space between."""
    (left, y), right = characters.origin(start), characters.right(end - 1)
    style, spaced = characters.style_at(start), text[start - 1] == " "
    if end - start > 1 and (
        not 0 < right - left < 0.8 * style.size * (end - start)
        or abs(characters.origin(end - 1)[1] - y) > 0.1 * style.size
    ):
        for index in range(start + 1, end):
            if text[index] == GONE or text[index - 1] == GONE:
                continue
            (x, next_y), before = characters.origin(index), characters.right(index - 1)
            if abs(next_y - y) > 0.1 * style.size or not -2 < (x - before) / style.size < 0.5:
                yield Phrase(
                    tidy(text[start:index]), left, before, y, style, spaced=spaced, index=start
                )
                spaced = False
                start, left, y, style = index, x, next_y, characters.style_at(index)
    yield Phrase(
        tidy(text[start:end]), left, max(left, right), y, style, spaced=spaced, index=start
    )


def _turned(characters: Characters, text: str, indices: list[int], turn: int) -> Iterator[Phrase]:
    """Headings set on end over their columns. PDFium gives their letters in no sure order."""
    upright, characters.turn = characters.turn, turn
    letters = {letter: at for at in indices for letter in _pieces(characters, text, at, at + 1)}
    characters.turn = upright
    for line in into_lines(letters):
        for phrase in _phrases(line, [], []):
            ends = (phrase.words or [phrase])[0], (phrase.words or [phrase])[-1]
            (x, y), (_, other_y) = (characters.origin(letters[end]) for end in ends)
            left = x - 0.7 * phrase.size * ((turn - upright) % 4 == 1)
            yield Phrase(phrase.text, left, left + 0.7 * phrase.size, max(y, other_y), phrase.style)


def _phrases(words: list[Phrase], short: list[Rule], upright: list[Rule]) -> Iterator[Phrase]:
    run: list[Phrase] = []
    for word in words:
        if run and not _follows(run[-1], word, short, upright):
            yield joined(run)
            run = []
        run.append(word)
    if run:
        yield joined(run)


def _follows(last: Phrase, word: Phrase, short: list[Rule], upright: list[Rule]) -> bool:
    size, gap = last.style.size, word.left - last.right
    if word.y == last.y and gap > 1.2 * size:  # the usual case, so settled first
        return False
    size = max(size, word.style.size)
    if abs(word.y - last.y) > 0.62 * size or not -0.6 * size < gap < 1.2 * size:
        return False
    for rule in short if gap > 0.25 * size else ():
        # TeX draws an underscore as a rule.
        between = last.right - 1 < rule.start < rule.end < word.left + 1
        if between and abs(rule.at - word.y) < 1.2 and gap - rule.length < 0.4 * size:
            last.text, last.right = last.text + "_", word.left
            word.spaced = False
            return True
    if gap > _WIDEST_SPACE * size:
        return False
    if gap < 0.2 * size:
        return word.style.size != last.style.size or abs(word.y - last.y) < 0.3 * size
    if word.style.size == last.style.size:
        if abs(word.y - last.y) > 0.3 * size:
            return False
        if _BARE_NUMBER.fullmatch(word.text) and _BARE_NUMBER.fullmatch(last.text.strip("()*")):
            return bool(_THOUSANDS.fullmatch(f"{last.text} {word.text}")) or last.text[-1] == ","
    return gap < 0.33 * size or not any(
        last.right < rule.at < word.left and rule.start < word.y < rule.end for rule in upright
    )


def joined(words: Sequence[Phrase]) -> Phrase:
    """Neighbours as one. What is raised or lowered never runs into a number's digits."""
    if len(words) == 1:
        return words[0]
    main = words[0]
    if any(word.style is not main.style for word in words):
        main = max(
            words, key=lambda word: (word.text[0].isalnum(), word.style.size, len(word.text))
        )
    parts, last = [words[0].text], words[0]
    for word in words[1:]:
        text, size = word.text, max(word.style.size, last.style.size)
        overhang = word.spaced and word.y == last.y and last.text[-1] in "f/"
        spaced = overhang or word.left - last.right > 0.17 * size
        if abs(word.y - last.y) > 0.1 * size and not spaced:
            raised = word.y < last.y and word.style.size < last.style.size
            if raised and text.lstrip("-−").isdecimal() and not _is_score(last.text):
                text = text.translate(SUPERSCRIPT)
            elif _is_score(last.text) or (is_number(text) and last.style.size < size):
                spaced = not PART_OF_A_WORD.fullmatch(text) and text[0] not in ").,"
        parts.append(" " * spaced + text)
        last = word
    right = max(word.right for word in words)
    return Phrase(
        "".join(parts), words[0].left, right, main.y, main.style, words, index=words[0].index
    )


def _is_score(text: str) -> bool:
    return is_number(text) and text.lstrip("×·") != "10"


def into_lines(phrases: Iterable[Phrase]) -> list[list[Phrase]]:
    """From the top down, each from left to right."""
    lines: list[list[Phrase]] = []
    first: Phrase | None = None
    for phrase in sorted(phrases, key=lambda phrase: phrase.y):
        if first and phrase.y - first.y < 0.33 * max(first.style.size, phrase.style.size):
            lines[-1].append(phrase)
            first = phrase if phrase.style.size > first.style.size else first
        else:
            lines.append([first := phrase])
    return [sorted(line, key=lambda phrase: phrase.left) for line in lines]


def underlines(rule: Rule, cell: Phrase) -> bool:
    within = cell.left - 1.5 < rule.start and rule.end < cell.right + 2
    return within and rule.at - cell.y < 0.4 * cell.size
