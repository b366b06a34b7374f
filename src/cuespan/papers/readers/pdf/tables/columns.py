"""The columns of a table: channels of white space that its lines agree on, and upright rules."""

from bisect import bisect
from collections.abc import Iterator
from itertools import pairwise

from cuespan.papers.readers.pdf.drawing import Rule
from cuespan.papers.readers.pdf.tables.sheet import Phrase, is_number, joined


def find_borders(lines: list[list[Phrase]], upright: list[Rule]) -> list[float]:
    """The x between each two columns."""
    valleys = list(_valleys(lines))
    borders, ruled = [], set()
    for left, right in valleys:
        rules = [rule.at for rule in upright if left <= rule.at <= right]
        borders.append(rules[0] if rules else (left + right) / 2)
        ruled.update(rules[:1])
    while True:
        doubts = [0.0, *_doubts(lines, borders, ruled), 0.0]
        # The worst goes first, since without it its neighbours may prove sound.
        kept = [
            border
            for index, border in enumerate(borders, 1)
            if not (doubts[index] > doubts[index - 1] and doubts[index] >= doubts[index + 1])
        ]
        if len(kept) == len(borders):
            return borders
        borders = kept


def _valleys(lines: list[list[Phrase]]) -> Iterator[tuple[float, float]]:
    """The stretches of x that fewer phrases cover than on either side."""
    edges = sorted(
        edge for line in lines for phrase in line for edge in ((phrase.left, 0), (phrase.right, 1))
    )
    for (x, closes), (next_x, next_closes) in pairwise(edges):
        if closes and not next_closes:
            yield x, next_x


def _doubts(lines: list[list[Phrase]], borders: list[float], ruled: set[float]) -> list[float]:
    """Above 0 where more text runs across a border than stands on both sides of it."""
    crossed = [0.0] * len(borders)
    heights: list[list[Phrase]] = [[] for _ in range(len(borders) + 1)]
    for line in lines:
        for phrase in line:
            first, last = bisect(borders, phrase.left), bisect(borders, phrase.right)
            if first == last:
                heights[first].append(phrase)
            for index in range(first, last):
                crossed[index] += 1 if len(line) > 1 else 0.5  # a title is expected to span
    drawn = sorted((phrase for line in lines for phrase in line), key=lambda phrase: phrase.index)
    doubts, successors = [], dict(pairwise(drawn))
    for index, border in enumerate(borders):
        left, right = heights[index], heights[index + 1]
        beside = _side_by_side(left, right)
        if border in ruled and left and right:
            doubts.append(0.0)
        elif crossed[index] and _wraps_back(left, right, successors):
            doubts.append(1 / len(right))
        elif not beside:
            doubts.append(1 + crossed[index] + 1 / (1 + min(len(left), len(right))))
        else:
            doubts.append(max(crossed[index] - (beside if beside > 1 else 0), 0) / len(lines))
    return doubts


def _wraps_back(left: list[Phrase], right: list[Phrase], successors: dict[Phrase, Phrase]) -> bool:
    """Whether ``right`` are only the ends of justified lines: the text goes on under ``left``."""
    if not (left and right) or any(is_number(phrase.text) for phrase in right):
        return False
    start, edge = min(phrase.left for phrase in left), right[0].right
    return all(
        (after := successors.get(phrase))
        and abs(after.left - start) < 2
        and after.y > phrase.y
        and abs(phrase.right - edge) < 2
        for phrase in right
    )


def _side_by_side(left: list[Phrase], right: list[Phrase]) -> int:
    """How many of ``left`` have one of ``right`` level with them. Both run down the page."""
    count = at = 0
    for phrase in left:
        reach = 0.9 * phrase.style.size
        while at < len(right) and right[at].y < phrase.y - reach:
            at += 1
        if at < len(right) and right[at].y < phrase.y + reach:
            count += 2 if is_number(phrase.text) and is_number(right[at].text) else 1
    return count


def parted(line: list[Phrase], borders: list[float]) -> Iterator[Phrase]:
    """Cells so tight that they made one phrase come apart, at a border that falls between words."""
    for phrase in line:
        start, words = 0, phrase.words
        if bisect(borders, phrase.left) != bisect(borders, phrase.right):
            for index, (last, word) in enumerate(pairwise(words), 1):
                gap = (word.left - last.right) / phrase.size
                score = len(line) > 1 and "." in word.text and is_number(word.text)
                tight = gap > (0.1 if score else 0.4 if len(line) > 1 else 0.45)
                if tight and bisect(borders, last.middle) < bisect(borders, word.left + 1):
                    yield joined(words[start:index])
                    start = index
        yield joined(words[start:]) if start else phrase
