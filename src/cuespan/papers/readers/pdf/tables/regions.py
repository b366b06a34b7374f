"""The extent of one table: grown from an edge until text, a caption or white space ends it."""

import re
from dataclasses import dataclass
from itertools import pairwise

from cuespan.papers.readers.pdf.blocks import Role
from cuespan.papers.readers.pdf.drawing import Rule
from cuespan.papers.readers.pdf.tables.layout import (
    DOWN,
    UP,
    Item,
    Layout,
    lines_of,
    near,
    rules_of,
    widest_gap,
)
from cuespan.papers.readers.pdf.tables.sheet import Phrase, is_number, joined

_TO_BE_CONTINUED = re.compile(r"\(?(?:table \S+ )?continue[sd]\b.{0,25}", re.I)


@dataclass(slots=True)
class Region:
    parts: list[list[Item]]  # each has columns of its own
    notes: list[Phrase]  # the lines under it
    step: int  # the way in which it was grown
    distance: float  # from the caption
    open_ended: bool  # nothing but the page's margin lies beyond it
    doubtful: bool  # it ends at a figure's caption, and may be the figure

    @property
    def phrases(self) -> list[Phrase]:
        return [phrase for part in self.parts for line in lines_of(part) for phrase in line]

    @property
    def has_cells(self) -> bool:
        return any(len(line) > 1 for line in lines_of(self.parts[0]))

    @property
    def extent(self) -> tuple[float, float]:
        return min(x.left for x in self.phrases), max(x.right for x in self.phrases)


def from_margin(layout: Layout, step: int, column: int) -> Region | None:
    """A table with no caption that starts at the top of a column, or ends at its foot."""
    items = layout.items(0.0 if step == DOWN else layout.sheet.height, step, *layout.span(column))
    start = 0
    for at, (item, following) in enumerate(pairwise(items), 1):
        if isinstance(item, list) and not layout.is_marginal(item):
            break
        is_page_number = isinstance(item, list) and joined(item).text.isdecimal()
        if (
            is_page_number
            or step * (near(following, step) - near(item, -step)) > 0.9 * layout.body.size
        ):
            start = at
    return grow(layout, items[start:], near(items[start], step), step) if items else None


def grow(layout: Layout, items: list[Item], edge: float, step: int) -> Region | None:
    """``items`` are those beyond ``edge``, the nearest first."""
    taken = (
        at for at, x in enumerate(items) if isinstance(x, list) and layout.taken.intersection(x)
    )
    end = next(taken, len(items))
    stretches = _stretches(layout, items[:end], edge, step)
    rest = lines_of(items[sum(map(len, stretches)) :])
    at_figure = step == DOWN and bool(rest and layout.of_figures.intersection(rest[0]))
    notes: list[list[Phrase]] = []
    if step == UP and not _is_tabular(stretches[0]) and not rules_of(stretches[0]):
        notes = lines_of(stretches.pop(0))[::-1]
    if not stretches or not _is_tabular(first := stretches[0]):
        return None
    more = [] if at_figure else [x for x in stretches[1:] if _is_tabular(x) and _lines_up(x, first)]
    parts = [part[::step] for part in (first, *more)][::step]
    notes = _take_notes(parts[-1]) + notes
    _drop_strays(parts[0] if step == UP else [])
    return Region(
        [half for part in parts for half in _halves(part)],
        [note for note in map(joined, notes) if not _TO_BE_CONTINUED.fullmatch(note.text)],
        step,
        step * (near(first[0], step) - edge),
        all(layout.role(line[0]) in (None, Role.NOTE) for line in rest),
        at_figure and len(stretches) == 1,
    )


def _stretches(layout: Layout, items: list[Item], edge: float, step: int) -> list[list[Item]]:
    """The items that are taken, cut wherever a table's closing rule seems to have passed."""
    size, stretches = layout.body.size, list[list[Item]]([[]])
    frame: Rule | None = None  # the longest rule of the stretch
    for index, item in enumerate(items):
        gap, part = step * (near(item, step) - edge), stretches[-1]
        walled = gap > 3 and _is_walled(layout, item, edge + step * gap / 2)
        closed = len(part) > 1 and isinstance(part[-1], Rule) and _alike(part[-1], frame)
        apart = closed and not walled and gap > (0.45 if isinstance(item, Rule) else 1.15) * size
        is_text = isinstance(item, list) and layout.is_text(item)
        if is_text and step == UP and frame is None and _is_note(layout, items[index : index + 6]):
            is_text = False
        if is_text or gap > (2.3 if index else 4.5) * size:
            inside = gap < 6 * size and any(_alike(x, frame) for x in rules_of(items[index:]))
            if apart or not (walled or inside):
                break
        if apart:
            stretches.append([])
        elif isinstance(item, Rule) and _frames_another(item, frame, part):
            # A title goes with what is under it.
            keep = len(part) if step == UP else part.index(rules_of(part)[-1]) + 1
            stretches[-1:] = part[:keep], part[keep:]
        if isinstance(item, Rule) and not (
            frame and rules_of(stretches[-1]) and item.length < frame.length
        ):
            frame = item
        stretches[-1].append(item)
        edge = step * max(step * edge, step * near(item, -step))
    return stretches


def _is_note(layout: Layout, above: list[Item]) -> bool:
    """Whether small print stands between a caption and the rule that closes its table."""
    rule = next((at for at, item in enumerate(above) if isinstance(item, Rule)), 0)
    lines = map(joined, lines_of(above[:rule]))
    return rule > 0 and all(
        x.size < 0.95 * layout.body.size or not x.text[0].isalnum() for x in lines
    )


def _is_walled(layout: Layout, item: Item, y: float) -> bool:
    left, right = (
        (item.start, item.end) if isinstance(item, Rule) else (item[0].left, item[-1].right)
    )
    return any(x.start < y < x.end and left - 15 < x.at < right + 15 for x in layout.sheet.upright)


def _alike(rule: Rule, other: Rule | None) -> bool:
    return other is not None and abs(rule.start - other.start) < 4 and abs(rule.end - other.end) < 4


def _frames_another(rule: Rule, frame: Rule | None, part: list[Item]) -> bool:
    """Whether a rule opens a second table, which is centred like the first but not as wide."""
    return (
        frame is not None
        and abs(rule.middle - frame.middle) < 1
        and 8 < abs(rule.length - frame.length) < 0.4 * frame.length
        and len(lines_of(part)) > 2
        and any(_alike(other, frame) for other in rules_of(part[-3:]))
        and all(len(line) == 1 for line in lines_of(part[-1:]))
    )


def _is_tabular(part: list[Item]) -> bool:
    lines = lines_of(part)
    in_cells = sum(widest_gap(line) > 0.7 * line[0].size for line in lines)
    return in_cells > 1 or (bool(lines) and len(rules_of(part)) > 1)


def _lines_up(part: list[Item], other: list[Item]) -> bool:
    """Whether two ruled tables share their left edge or their middle."""
    ours, theirs = rules_of(part), rules_of(other)
    if not (ours and theirs):
        return False
    left, other_left = (min(rule.start for rule in rules) for rules in (ours, theirs))
    right, other_right = (max(rule.end for rule in rules) for rules in (ours, theirs))
    return min(abs(left - other_left), abs(left + right - other_left - other_right) / 2) < 15


def _take_notes(part: list[Item]) -> list[list[Phrase]]:
    """Remove the lines after the last row: under its rule, or running across its columns."""
    rows = [
        at for at, item in enumerate(part) if isinstance(item, Rule) or _is_row(item, part[at - 1])
    ]
    if not rows:
        return []
    last = part[rows[-1]]
    start = rows[-1] + 1
    if isinstance(last, list):
        across = (
            at
            for at, x in enumerate(lines_of(part[start:]), start)
            if x[0].left < last[1].left < x[-1].right - x[0].size
        )
        start = next(across, len(part))
    elif not lines_of(part[:start]):
        return []
    notes = lines_of(part[start:])
    del part[start:]
    return notes


def _is_row(line: list[Phrase], above: Item) -> bool:
    if len(line) == 2 and len(line[0].text) < 4 and not is_number(line[1].text):
        return False  # a note after its mark
    as_above = isinstance(above, list) and len(above) == len(line) > 2
    return as_above or widest_gap(line) > 0.7 * line[0].size


def _drop_strays(part: list[Item]) -> None:
    """Remove lone lines that stand well above the table, such as the end of a list."""
    start = 0
    for index, (line, below) in enumerate(pairwise(part), 1):
        if isinstance(line, Rule) or len(line) > 1:
            break
        if near(below, DOWN) - line[0].y > 1.3 * line[0].size:
            start = index
    del part[: start if lines_of(part[start:]) else 0]


def _halves(part: list[Item]) -> list[list[Item]]:
    """Tables that share a caption and stand side by side, each with rules of its own."""
    rules = sorted(rules_of(part), key=lambda rule: rule.start)
    reach = rules[0].end if rules else 0.0
    for rule in rules:
        if rule.start > reach + 3:
            sides = [_side(part, (reach + rule.start) / 2, sign) for sign in (-1, 1)]
            if all(
                rules_of(x[-2:]) and sum(len(line) > 1 for line in lines_of(x)) > 1 for x in sides
            ):
                return [sides[0], *_halves(sides[1])]
        reach = max(reach, rule.end)
    return [part]


def _side(part: list[Item], x: float, sign: int) -> list[Item]:
    items = (
        item if isinstance(item, Rule) else [p for p in item if sign * (p.middle - x) > 0]
        for item in part
    )
    return [
        item for item in items if item and (isinstance(item, list) or sign * (item.middle - x) > 0)
    ]
