"""A sheet together with what is known of it: its columns, its prose and what tables have taken."""

from collections import defaultdict
from itertools import pairwise
from math import inf

from cuespan.papers.readers.pdf.blocks import Role
from cuespan.papers.readers.pdf.body import Body
from cuespan.papers.readers.pdf.columns import FULL, LEFT, RIGHT
from cuespan.papers.readers.pdf.drawing import Rule
from cuespan.papers.readers.pdf.line import RAISED, Line
from cuespan.papers.readers.pdf.tables.sheet import Phrase, Sheet, into_lines

UP, DOWN = -1, 1
Item = list[Phrase] | Rule  # a line or a level rule
Roles = list[tuple[Line, Role | None]]  # None is the page's furniture


class Layout:
    def __init__(self, sheet: Sheet, roles: Roles, gutter: float | None, body: Body) -> None:
        self.sheet, self.gutter, self.body = sheet, gutter, body
        self.taken: set[Phrase] = set()  # by a caption or a table
        self.of_figures: set[Phrase] = set()  # the words of their captions
        self._roles: defaultdict[int, Roles] = defaultdict(list)
        for line, role in roles:
            for near in range(-2, 3) if role is not Role.OTHER else ():
                self._roles[round(line.y) + near].append((line, role))

    def column_of(self, left: float, right: float) -> int:
        if self.gutter is None or left < self.gutter < right:
            return FULL
        return LEFT if right <= self.gutter else RIGHT

    def span(self, column: int) -> tuple[float, float]:
        left = self.gutter if column == RIGHT else None
        right = self.gutter if column == LEFT else None
        return left or 0.0, right or self.sheet.width

    def items(
        self, edge: float, step: int, left: float, right: float, reach: float = inf
    ) -> list[Item]:
        """What lies beyond ``edge``, the nearest first."""
        phrases, rules = self.sheet.phrases, self.sheet.level
        lines = into_lines(
            x
            for x in phrases
            if 0 < step * (x.y - edge) < reach and 2 * left <= x.left + x.right <= 2 * right
        )
        beyond = (x for x in rules if step * (x.at - edge) > 0 and left <= x.middle <= right)
        items: list[Item] = [*lines, *beyond]
        return sorted(
            items,
            key=lambda x: x.at if isinstance(x, Rule) else x[0].y - 0.3 * x[0].style.size,
            reverse=step == UP,
        )

    def role(self, phrase: Phrase) -> Role | None:
        return self._line_of(phrase)[1]

    def prose_between(self, top: float, bottom: float) -> list[Line]:
        found = (pair for y in range(round(top), round(bottom) + 5, 4) for pair in self._roles[y])
        return [line for line, role in found if role is Role.PROSE]

    def is_text(self, line: list[Phrase]) -> bool:
        """Whether a line was taken for prose or a heading, and shows no cells."""
        roles = {self.role(phrase) for phrase in line}
        if Role.HEADING in roles or roles == {None}:
            return len(line) < 3
        if not roles & {Role.PROSE, Role.REFERENCE}:
            return False
        whole = self._line_of(line[-1])[0]
        justified = whole is not None and abs(whole.slack) < 2
        unlabelled = line[len(line[0].text) < 5 :]
        return widest_gap(unlabelled) < (3 if justified else 0.8) * line[0].size

    def is_marginal(self, line: list[Phrase]) -> bool:
        """Whether a line is a running head or a footnote. A table's rows can pass for either."""
        whole, role = self._line_of(max(line, key=lambda phrase: phrase.width))
        marked = whole is not None and whole.text[0] == RAISED
        return role in (None, Role.NOTE) and (len(line) < 3 or marked)

    def _line_of(self, phrase: Phrase) -> tuple[Line | None, Role | None]:
        for line, role in self._roles.get(round(phrase.y), ()):
            if line.left - 1 <= phrase.middle <= line.right + 1:
                return line, role
        return None, Role.OTHER


def lines_of(items: list[Item]) -> list[list[Phrase]]:
    return [item for item in items if isinstance(item, list)]


def rules_of(items: list[Item]) -> list[Rule]:
    return [item for item in items if isinstance(item, Rule)]


def near(item: Item, step: int) -> float:
    """The edge of an item that one meets first, going by ``step``."""
    if isinstance(item, Rule):
        return item.at
    return item[0].top if step == DOWN else item[0].y + 0.2 * item[0].size


def widest_gap(line: list[Phrase]) -> float:
    return max((after.left - before.right for before, after in pairwise(line)), default=0.0)
