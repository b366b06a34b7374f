"""Where the tables of a page lie. Each is grown from its caption, upwards or downwards."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from cuespan.papers.readers.pdf.blocks import CAPTION, Role
from cuespan.papers.readers.pdf.body import Body
from cuespan.papers.readers.pdf.columns import FULL, LEFT, RIGHT
from cuespan.papers.readers.pdf.drawing import Rule
from cuespan.papers.readers.pdf.line import RAISED, Line
from cuespan.papers.readers.pdf.tables.sheet import Phrase, Sheet, into_lines, is_number, joined

UP, DOWN = -1, 1
Item = list[Phrase] | Rule  # a line or a level rule

_TO_BE_CONTINUED = re.compile(r"\(?(?:table \S+ )?continue[sd]\b.{0,25}", re.I)
_MOST_CAPTIONS = 24  # on a page


@dataclass(slots=True, eq=False)
class Caption:
    lines: list[Phrase]
    number: str
    is_table: bool
    left: float
    right: float

    @property
    def top(self) -> float:
        return self.lines[0].top

    @property
    def bottom(self) -> float:
        return self.lines[-1].y


@dataclass(slots=True)
class Region:
    """The parts of one table, each with its own columns, and the notes under it."""

    parts: list[list[Item]] = field(default_factory=list)
    notes: list[Phrase] = field(default_factory=list)
    distance: float = 0.0  # from the caption
    step: int = DOWN
    open_ended: bool = False  # nothing but the page's margin lies beyond it
    doubtful: bool = False  # it ends at a figure's caption, and may be the figure

    @property
    def phrases(self) -> list[Phrase]:
        return [x for part in self.parts for line in lines_of(part) for x in line]

    @property
    def extent(self) -> tuple[float, float]:
        phrases = self.phrases
        return min(x.left for x in phrases), max(x.right for x in phrases)


def lines_of(items: list[Item]) -> list[list[Phrase]]:
    return [item for item in items if isinstance(item, list)]


def rules_of(items: list[Item]) -> list[Rule]:
    return [item for item in items if isinstance(item, Rule)]


class Floats:
    """One sheet's captions, and the tables that they claim.

    ``roles`` tells what the reader of prose took each line for; None is the page's furniture.
    """

    def __init__(
        self, sheet: Sheet, roles: list[tuple[Line, Role | None]], gutter: float | None, body: Body
    ) -> None:
        self.sheet, self._gutter, self._size = sheet, gutter, body.size
        self._leading = body.leading
        self._text: defaultdict[int, list[tuple[Line, Role | None]]] = defaultdict(list)
        for line, role in roles:
            if role not in (Role.CAPTION, Role.OTHER):
                for near in range(-2, 3):
                    self._text[round(line.y) + near].append((line, role))
        self._owners: dict[Phrase | Rule, Caption | None] = {}  # of what has been claimed
        self.captions = list(self._find_captions())

    def tables(self) -> list[tuple[Caption, Region | None]]:
        """A caption with a table on one side only claims it first, which settles the others."""
        waiting = [caption for caption in self.captions if caption.is_table]
        found: dict[Caption, Region | None] = dict.fromkeys(waiting)
        options = {caption: self._options(caption) for caption in waiting}
        while waiting:
            caption = min(
                waiting,
                key=lambda x: (len(options[x]), [o.distance for o in options[x]]),
            )
            waiting.remove(caption)
            if options[caption]:
                found[caption] = region = options[caption][0]
                self.claim(region)
                for other in waiting:
                    if any(x in self._owners for option in options[other] for x in option.phrases):
                        options[other] = self._options(other)
        return list(found.items())

    def from_edge(self, step: int, column: int) -> Region | None:
        """A table with no caption that starts at the top of a column, or ends at its foot."""
        edge, gutter, width = (
            0.0 if step == DOWN else self.sheet.height,
            self._gutter or 0,
            self.sheet.width,
        )
        left, right = {FULL: (0.0, width), LEFT: (0.0, gutter), RIGHT: (gutter, width)}[column]
        items = self._items(edge, step, left, right)
        # A repeated header passes for a running head, and small print at the foot for notes.
        margin = [
            at
            for at, x in enumerate(items)
            if isinstance(x, list)
            and (len(x) < 3 or self._is_marked(x))
            and self._role(x[0]) in (None, Role.NOTE)
        ]
        start = 0
        for at in margin:
            if lines_of(items[start:at]):
                break
            start = at + 1
        items = items[start:]
        while (
            len(items) > 1
            and isinstance(items[0], Rule)
            and step * (_near(items[1], step) - items[0].at) > self._size
        ):
            del items[0]  # the rule over the footnotes, or under a running head
        return self._grow(items, _near(items[0], step), step) if items else None

    def _is_marked(self, line: list[Phrase]) -> bool:
        return any(x.text[0] == RAISED for x, _ in self._text[round(line[-1].y)])

    def column_of(self, left: float, right: float) -> int:
        if self._gutter is None or left < self._gutter < right:
            return FULL
        return LEFT if right <= self._gutter else RIGHT

    def claim(self, region: Region) -> None:
        self._owners.update(dict.fromkeys([*region.phrases, *region.notes]))

    def _role(self, phrase: Phrase) -> Role | None:
        for line, role in self._text.get(round(phrase.y), ()):
            if line.left - 1 <= phrase.middle <= line.right + 1:
                return role
        return Role.OTHER

    def _find_captions(self) -> Iterator[Caption]:
        phrases, count = self.sheet.phrases, 0
        for index, first in enumerate(phrases):
            if first.text[0] not in "TFALSECB" or first in self._owners:
                continue
            if not CAPTION.match(first.text + " 1" * first.text.isalpha()):
                continue
            pieces = _line_from(phrases, index)
            match = CAPTION.match(joined(pieces).text)
            if not match or (self._role(first) is Role.PROSE and not match["colon"]):
                continue
            caption = self._caption(pieces, match["number"], match["name"][0] == "T")
            yield caption
            if (count := count + 1) == _MOST_CAPTIONS:
                return

    def _caption(self, pieces: list[Phrase], number: str, is_table: bool) -> Caption:
        first = joined(pieces)
        caption = Caption([first], number, is_table, first.left, first.right)
        self._owners.update(dict.fromkeys(pieces, caption))
        alone = len(first.text) < 14  # the label has a line to itself
        left, right = self._column(caption) if alone else (first.left - 9, first.right + 9)
        for item in self._items(first.y + 1, DOWN, left, right):
            last = caption.lines[-1]
            if isinstance(item, Rule):
                if item.at > last.y + 2.2:
                    break
                continue
            line = joined(item)
            spaces = [after.left - before.right for before, after in pairwise(item)]
            justified = abs(line.left - caption.left) < 2 and abs(line.right - caption.right) < 2
            word = item[0].words[0] if item[0].words else item[0]
            room = caption.right - caption.left - (last.right - last.left)
            if (
                line.y - last.y > max((1.9 if alone else 1.42) * last.size, self._leading + 0.6)
                or abs(line.size - last.size) > 0.22 * last.size
                or max(spaces, default=0) > (2.5 if justified else 0.9) * line.size
                or (len(item) > 2 and 2 * sum(is_number(x.text) for x in item) > len(item))
                or any(x in self._owners for x in item)
                or (CAPTION.match(line.text) and last.text[-1] == ".")
                or (last.text[-1] == "." and room > word.right - word.left + 2 * line.size)
            ):
                break
            caption.lines.append(line)
            caption.left, caption.right = (
                min(caption.left, line.left),
                max(caption.right, line.right),
            )
            self._owners.update(dict.fromkeys(item, caption))
            alone = False
        return caption

    def _column(self, caption: Caption) -> tuple[float, float]:
        gutter, width = self._gutter, self.sheet.width
        if gutter is None or caption.left < gutter < caption.right:
            return 0.0, width
        return (0.0, gutter) if caption.right <= gutter else (gutter, width)

    def _options(self, caption: Caption) -> list[Region]:
        """The tables above and below, the likelier first."""
        found = []
        for step, edge in (
            (UP, caption.top),
            (DOWN, caption.bottom + 0.2 * caption.lines[-1].size),
        ):
            left, right = self._slot(caption, edge, step)
            if region := self._grow(self._items(edge, step, left, right), edge, step):
                found.append(region)
        found = [region for region in found if not region.doubtful] or found
        ruled = [x for x in found if rules_of(x.parts[0])]
        return sorted(ruled or found, key=lambda region: region.distance)

    def _slot(self, caption: Caption, edge: float, step: int) -> tuple[float, float]:
        """How far a table may reach: over its column or the page, up to whatever stands beside."""
        left, right = self._column(caption)
        reach = 5 * self._size
        near = [(x.y, x.left, x.right) for x in self.sheet.phrases if x not in self._owners]
        near = [x for x in near if 0 < step * (x[0] - edge) < reach / 2]
        rules = [rule for rule in self.sheet.level if 0 < step * (rule.at - edge) < reach]
        rules = [x for x in rules if x.start < caption.right and caption.left < x.end]
        gutter = self._gutter or 0.0
        if any(a < gutter - 25 and gutter + 25 < b for _, a, b in [*near, *rules]):
            left, right = 0.0, self.sheet.width
        start = min((rule.start for rule in rules), default=caption.left)
        end = max((rule.end for rule in rules), default=caption.right)
        beside = [
            (x.left, x.right)
            for x in self.captions
            if abs(x.top - caption.top) < reach
            or (rules and abs(x.top - caption.top) < 30 * self._size)
        ]
        beside += [
            (line.left, line.right)
            for y in range(round(caption.top), round(caption.bottom) + 5, 4)
            for line, role in self._text.get(y, ())
            if role is Role.PROSE
        ]
        start, end = min(start, caption.left), max(end, caption.right)
        for other in self.captions:  # Word rules a page's two tables as one.
            if abs(other.top - caption.top) < 2 and start < (other.left + other.right) / 2 < end:
                start = (
                    (other.right + caption.left) / 2 + 4 if other.right < caption.left else start
                )
                end = (caption.right + other.left) / 2 - 4 if caption.right < other.left else end
        for a, b in beside:
            if b < start:
                left = max(left, start - 4 if rules else (b + start) / 2)
            elif a > end:
                right = min(right, end + 4 if rules else (a + end) / 2)
        return left, right

    def _items(self, edge: float, step: int, left: float, right: float) -> list[Item]:
        """What lies beyond ``edge``, the nearest first."""
        phrases = (
            x for x in self.sheet.phrases if step * (x.y - edge) > 0 and left <= x.middle <= right
        )
        rules = [
            x
            for x in self.sheet.level
            if step * (x.at - edge) > 0 and left <= (x.start + x.end) / 2 <= right
        ]
        items: list[Item] = [*into_lines(phrases), *rules]
        return sorted(
            items, key=lambda x: step * (x.at if isinstance(x, Rule) else x[0].y - 0.3 * x[0].size)
        )

    def _grow(self, items: list[Item], edge: float, step: int) -> Region | None:
        """Take items until text, a caption or white space ends the table."""
        claimed = (
            at
            for at, x in enumerate(items)
            if isinstance(x, list) and any(p in self._owners for p in x)
        )
        end = next(claimed, len(items))
        region, parts = Region(step=step), list[list[Item]]([[]])
        frame: Rule | None = None  # the longest rule so far
        for index, item in enumerate(items[:end]):
            gap, part = step * (_near(item, step) - edge), parts[-1]
            after_rule = (
                bool(lines_of(part)) and isinstance(part[-1], Rule) and _alike(part[-1], frame)
            )
            walled = gap > 3 and self._is_walled(item, edge + step * gap / 2)
            apart = (
                after_rule
                and not walled
                and gap > (0.45 if isinstance(item, Rule) else 1.15) * self._size
            )
            is_text = isinstance(item, list) and self._is_text(item)
            if is_text or gap > (2.3 if index else 4.5) * self._size:
                closes = any(_alike(rule, frame) for rule in rules_of(items[index:end]))
                if apart or not (walled or (closes and gap < 6 * self._size)):
                    break
            if apart:
                parts.append([])
            elif isinstance(item, Rule) and _frames_another(item, frame, part):
                last = max(at for at, other in enumerate(part) if isinstance(other, Rule)) + 1
                keep = last if step == DOWN else len(part)  # a title goes with what is under it
                parts[-1:] = part[:keep], part[keep:]
            if isinstance(item, Rule) and (
                frame is None or item.length > frame.length or not rules_of(parts[-1])
            ):
                frame = item
            region.distance = region.distance if index else gap
            parts[-1].append(item)
            edge = step * max(step * edge, step * _near(item, -step))
        else:
            index = end
            owners = [self._owners.get(x) for line in lines_of(items[end : end + 1]) for x in line]
            region.doubtful = step == DOWN and any(x and not x.is_table for x in owners)
        region.open_ended = all(
            self._role(x[0]) in (None, Role.NOTE) for x in lines_of(items[index:])
        )
        for number, part in enumerate(parts):
            part = part[::step]
            if not _is_tabular(part):
                if (
                    region.parts == []
                    and step == UP
                    and len(lines_of(part)) < 9
                    and not rules_of(part)
                ):
                    region.notes += map(joined, lines_of(part))
                elif number == 0:
                    return None
            elif not region.parts or (rules_of(part) and not region.doubtful):
                region.parts.append(part)
        if not region.parts:
            return None
        region.doubtful &= len(parts) == 1
        region.parts = region.parts[::step]
        region.notes += _take_notes(region.parts[-1])
        if step == UP:
            _drop_strays(region.parts[0])
        region.parts = [half for part in region.parts for half in _halves(part)]
        return region

    def _is_walled(self, item: Item, y: float) -> bool:
        left, right = (
            (item.start, item.end) if isinstance(item, Rule) else (item[0].left, item[-1].right)
        )
        return any(
            x.start < y < x.end and left - 15 < x.at < right + 15 for x in self.sheet.upright
        )

    def _is_text(self, line: list[Phrase]) -> bool:
        roles = {self._role(phrase) for phrase in line}
        if Role.HEADING in roles or roles == {None}:
            return len(line) < 3
        if not roles & {Role.PROSE, Role.REFERENCE}:
            return False
        # Only a line that is justified has wide spaces.
        justified = any(
            abs(x.slack) < 2
            for x, _ in self._text[round(line[-1].y)]
            if abs(x.right - line[-1].right) < 2
        )
        widest = max(
            (b.left - a.right for a, b in pairwise(line[1:] if len(line[0].text) < 5 else line)),
            default=0.0,
        )
        return widest < (3 if justified else 0.8) * line[0].size


def _line_from(phrases: list[Phrase], index: int) -> list[Phrase]:
    """The line of text that starts at ``index``, however widely it is spaced."""
    line = [phrases[index]]
    for phrase in phrases[index + 1 : index + 30]:
        reach = (4 if len(line) == 1 and len(line[0].text) < 14 else 1.6) * line[0].size
        if abs(phrase.y - line[0].y) > 3 or not -2 < phrase.left - line[-1].right < reach:
            break
        if (match := CAPTION.match(phrase.text)) and match["colon"]:
            break
        line.append(phrase)
    return line


def _near(item: Item, step: int) -> float:
    """The edge of an item that one meets first, going by ``step``."""
    if isinstance(item, Rule):
        return item.at
    return item[0].top if step == DOWN else item[0].y + 0.2 * item[0].size


def _alike(rule: Rule, other: Rule | None) -> bool:
    return other is not None and abs(rule.start - other.start) < 4 and abs(rule.end - other.end) < 4


def _frames_another(rule: Rule, frame: Rule | None, part: list[Item]) -> bool:
    """Whether a rule opens a second table, which is centred like the first but not as wide."""
    return (
        frame is not None
        and abs(rule.start + rule.end - frame.start - frame.end) < 2
        and 8 < abs(rule.length - frame.length) < 0.4 * frame.length
        and len(lines_of(part)) > 2
        and any(_alike(other, frame) for other in rules_of(part[-3:]))
        and all(len(line) == 1 for line in lines_of(part[-1:]))
    )


def _is_tabular(part: list[Item]) -> bool:
    lines = lines_of(part)
    in_cells = sum(any(b.left - a.right > 0.7 * a.size for a, b in pairwise(x)) for x in lines)
    return in_cells > 1 or (bool(lines) and len(rules_of(part)) > 1)


def _take_notes(part: list[Item]) -> list[Phrase]:
    """Remove what stands under the closing rule, unless it goes on as the rows did."""
    last = max((at for at, item in enumerate(part) if isinstance(item, Rule)), default=len(part))
    under = lines_of(part[last + 1 :])
    if len(lines_of(part[:last])) < 2 or 2 * sum(len(line) > 2 for line in under) > len(under):
        under = [x for x in lines_of(part[-1:]) if _TO_BE_CONTINUED.fullmatch(joined(x).text)]
    elif 2 * sum(len(line) > 1 and is_number(line[-1].text) for line in under) > len(under):
        under = []
    del part[len(part) - len(under) :]
    return [x for x in map(joined, under) if not _TO_BE_CONTINUED.fullmatch(x.text)]


def _drop_strays(part: list[Item]) -> None:
    """Remove lone lines that stand well above the table, such as the end of a list."""
    start = 0
    for index, (line, below) in enumerate(pairwise(part), 1):
        if isinstance(line, Rule) or len(line) > 1:
            break
        if _near(below, DOWN) - line[0].y > 1.3 * line[0].size:
            start = index
    del part[:start]


def _halves(part: list[Item]) -> list[list[Item]]:
    """Tables that share a caption and stand side by side, each with rules of its own."""
    rules = sorted(rules_of(part), key=lambda rule: rule.start)
    reach = rules[0].end if rules else 0.0
    for index, rule in enumerate(rules):
        if rule.start > reach + 3 and index > 1:
            x = (reach + rule.start) / 2
            sides: list[list[Item]] = [[], []]
            for item in part:
                if isinstance(item, Rule):
                    sides[item.start > x].append(item)
                    continue
                for side in (0, 1):
                    sides[side] += filter(None, [[p for p in item if (p.middle > x) == side]])
            framed = all(
                len(rules_of(side)) > 1
                and isinstance(side[-1 if len(lines_of(side[-1:])) == 0 else -2], Rule)
                for side in sides
            )
            if framed and all(sum(len(line) > 1 for line in lines_of(side)) > 1 for side in sides):
                return [sides[0], *_halves(sides[1])]
        reach = max(reach, rule.end)
    return [part]
