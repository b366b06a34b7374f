"""Which blocks are headings, and at what level.

Numbers that count up are the surest sign. The styles of those headings then vouch for the
unnumbered ones; in a paper with no numbers, the usual section names do.
"""

import re
from collections import Counter
from dataclasses import dataclass, replace
from itertools import pairwise

from cuespan.papers.readers.hyphens import HyphenMender
from cuespan.papers.readers.numbering import Numbered, parse_number
from cuespan.papers.readers.pdf.blocks import BACK_MATTER, KEYWORDS, Block, Role, is_bold
from cuespan.papers.readers.pdf.body import Body
from cuespan.papers.readers.pdf.line import unmarked
from cuespan.papers.readers.pdf.words import BULLET, ends_sentence, is_formula

_USUAL = re.compile(
    r"(?:introduction|background|related work|(?:materials and )?methods?|methodology|results"
    r"|discussion|results and discussion|conclusions?(?: and future work)?|experiments|limitations"
    r"|acknowledge?ments?|ethics statement|ethical considerations|appendix|appendices"
    r"|supplementary materials?)[.:]?",
    re.I,
)
_APPENDIX = re.compile(r"(?:appendix|annex)(?: [A-Z\d])?[.:]?", re.I)
_BARE_LETTER = re.compile(r"([A-H]) (?=[A-Z\d])")
_SMALL_CAPITAL = re.compile(r"\b([A-Z]) (?=[A-Z]{2})")
_LONGEST = 160  # characters
_LOOK_BACK = 60  # candidates; keeps the search for the numbering linear

Look = tuple[int, bool, bool, bool]  # size, bold, capitals, italic: the greater, the higher


@dataclass(slots=True, eq=False)
class _Candidate:
    block: Block
    text: str
    look: Look
    marked: bool  # set differently from the text
    number: Numbered | None
    following: Block | None
    path: tuple[int, ...] = ()
    under_heading: bool = False  # where it needs no space above it


def mark_headings(blocks: list[Block], body: Body, mender: HyphenMender) -> None:
    """``blocks`` is the whole paper after the abstract."""
    candidates = [
        candidate
        for block, following in zip(blocks, [*blocks[1:], None], strict=False)
        if (candidate := _candidate(block, following, body, mender))
    ]
    for above, candidate in pairwise(candidates):
        candidate.under_heading = above.following is candidate.block and is_bold(above.block.last)
    back = [c for c in candidates if BACK_MATTER.fullmatch(c.number.title if c.number else c.text)]
    back = [c for c in back if c.marked or c.block.space_above > 1.5 * body.leading]
    end = candidates.index(back[0]) if back else len(candidates)
    numbered = _numbering(candidates[: end + 1], body)
    levels = {c.look: len(c.path) for c in reversed(numbered) if c.marked}
    for candidate in numbered:
        if candidate.marked:
            levels[candidate.look] = min(levels[candidate.look], len(candidate.path))
    named = [c for c in candidates[:end] if c.number and not c.path and _APPENDIX.match(c.text)]
    numbered += _appendices([*named, *candidates[end + 1 :]], levels)
    for candidate in numbered:
        assert candidate.number
        _accept(candidate, candidate.number.title, len(candidate.path))
    for candidate in back:
        _accept(candidate, "References", 1)
    _unnumbered([c for c in candidates if c.block.role is not Role.HEADING], levels, body)


def drop_doubtful(blocks: list[Block]) -> None:
    """A bold line over a table or a figure belongs to it. Call this once those are known."""
    following = Role.OTHER
    for block in reversed(blocks):
        if block.doubtful and following not in (Role.PROSE, Role.HEADING):
            block.role = Role.OTHER
        if block.role is not Role.NOTE:
            following = block.role


def _accept(candidate: _Candidate, title: str, level: int) -> None:
    block = candidate.block
    block.role, block.title, block.level = Role.HEADING, title.rstrip(".: ") or title, level


def split_run_in(blocks: list[Block]) -> list[Block]:
    """Give a numbered heading that shares its line with the text a block of its own."""
    result = []
    for block in blocks:
        first = block.first
        number = parse_number(first.text[: first.lead]) if first.lead else None
        if (
            number
            and number.level > 1
            and block.role is Role.PROSE
            and first.text[first.lead :].strip()
        ):
            head = replace(
                first, text=first.text[: first.lead], style=first.opening, lead=0, gaps=0
            )
            head.slack = first.slack + first.width / 2
            first.text, first.lead = first.text[first.lead :].strip(), 0
            first.opening = first.style = first.style._replace(bold=False, italic=False)
            result.append(Block([head], block.space_above))
            block.space_above = 0.0
        result.append(block)
    return result


def _candidate(
    block: Block, following: Block | None, body: Body, mender: HyphenMender
) -> _Candidate | None:
    first = block.first
    if block.role is not Role.PROSE or len(block.lines) > 3 or first.gaps > 1:
        return None
    text = mender.join(unmarked(line.text) for line in block.lines)
    capitals = text.isupper()
    size = max(first.size, first.opening.size) if capitals else first.size
    if not 2 < len(text) <= _LONGEST or size < 0.78 * body.size or KEYWORDS.match(text):
        return None
    number = parse_number(text)
    if number and capitals and first.opening.size > first.size:
        number = number._replace(title=_SMALL_CAPITAL.sub(r"\1", number.title))
    words = number.title if number else text
    if is_formula(words) or BULLET.match(text) or (first.gaps and not number):
        return None
    bold = first.style.bold and not first.lead and not block.last.lead
    italic = first.style.italic and not first.lead and first.opening.italic
    large = size > body.size * (1 + body.tolerance)
    marked = bold or large or italic or capitals or first.style.family != body.style.family
    steps = round((size / body.size - 1) / (2 * body.tolerance))
    return _Candidate(block, text, (steps, bold, capitals, italic), marked, number, following)


def _numbering(candidates: list[_Candidate], body: Body) -> list[_Candidate]:
    """The most convincing run of candidates whose numbers follow one another."""
    usable = [(c, weight) for c in candidates if c.number and (weight := _weight(c, body)) > 0]
    romans = sum(c.number is not None and c.number.scheme == "roman" for c, _ in usable)
    best: list[tuple[float, int, tuple[int, ...], bool]] = []  # score, previous, path, roman
    for index, (candidate, weight) in enumerate(usable):
        number = candidate.number
        assert number
        roman = number.scheme == "roman"
        start = number.parts if number.scheme != "letter" else (99,)
        choice = (weight - _distance((0,), start), -1, start, roman)
        for previous in range(max(index - _LOOK_BACK, 0), index):
            score, _, before, in_roman = best[previous]
            path = _path(number, candidate.text, before, in_roman and romans > 1)
            if path and (total := score + weight - _distance(before, path)) > choice[0]:
                choice = (total, previous, path, in_roman)
        best.append(choice)
    chain = []
    index = max(range(len(best)), key=lambda at: best[at][0], default=-1)
    if index < 0 or best[index][0] < 2:
        return []
    while index >= 0:
        candidate = usable[index][0]
        _, index, candidate.path, _ = best[index]
        chain.append(candidate)
    chain.reverse()
    # Authors who number by hand repeat and skip numbers; the style still tells.
    looks = {(c.look, len(c.path)) for c in chain if c.look[1] or c.look[0] > 0}
    for candidate, weight in usable:
        assert candidate.number
        parts = candidate.number.parts
        sure = weight >= 3 and (len(parts) > 1 or candidate.look[0] > 0)
        if not candidate.path and sure and (candidate.look, len(parts)) in looks:
            candidate.path = parts
            chain.append(candidate)
    return chain


def _path(number: Numbered, text: str, before: tuple[int, ...], roman: bool) -> tuple[int, ...]:
    """Under roman sections, letters number the subsections and digits the level below."""
    if _APPENDIX.match(text):
        return ()
    if not roman:
        return number.parts if number.scheme == "arabic" else ()
    if number.scheme == "roman":
        ninth_letter = text.startswith("I.") and before[1:2] == (8,)
        return (before[0], 9) if ninth_letter else number.parts
    if number.scheme == "letter":
        return (before[0], *number.parts)
    if number.level > 1:
        return number.parts
    return (*before[:2], *number.parts) if len(before) > 1 else ()


def _distance(before: tuple[int, ...], after: tuple[int, ...]) -> float:
    """A cost for each number skipped between two headings."""
    if after <= before:
        return float("inf")
    depth = next(
        (i for i, (a, b) in enumerate(zip(before, after, strict=False)) if a != b), len(before)
    )
    skipped = after[depth] - (before[depth] if depth < len(before) else 0) - 1
    return 1.2 * (abs(skipped) + sum(after[depth + 1 :]))


def _weight(candidate: _Candidate, body: Body) -> float:
    assert candidate.number
    block, title = candidate.block, candidate.number.title
    steps, bold, capitals, italic = candidate.look
    spaced = block.space_above > 1.25 * body.leading
    weight = (
        3.0
        if bold or steps > 0
        else 2.0
        if capitals or italic
        else 1.0
        if candidate.marked
        else 0.7
    )
    if not (bold or steps > 0):
        sentence = title[-1] in ".,;:" and (candidate.number.level == 1 or title.count(" ") > 5)
        if not spaced or sentence or title[0].islower() or block.first.gaps:
            return 0.0
        if not candidate.marked and (len(block.lines) > 2 or block.last.slack < body.size):
            return 0.0
    if steps < 0 and not capitals:
        weight -= 1
    if block.first.gaps or title[0].islower():
        weight -= 1.5
    return weight + 0.5 * (steps > 0) + 1.5 * bool(_USUAL.fullmatch(title))


def _appendices(candidates: list[_Candidate], levels: dict[Look, int]) -> list[_Candidate]:
    """Lettered or numbered headings after the references."""
    found: list[_Candidate] = []
    for candidate in candidates:
        block = candidate.block
        familiar = candidate.marked and candidate.look in levels and len(block.lines) < 3
        if block.first.gaps or not (candidate.look[1] or familiar):
            continue
        if not candidate.number and (match := _BARE_LETTER.match(candidate.text)):
            letter = ord(match[1]) - ord("A") + 1
            if letter <= (found[-1].path[0] + 2 if found else 1):
                candidate.number = Numbered("letter", (letter,), candidate.text[match.end() :])
        if not (number := candidate.number):
            continue
        # "A. Author" and "1. Author" open references; "1 Team" opens a row of results.
        if not candidate.look[1] and number.level == 1 and ends_sentence(candidate.text):
            continue
        if number.scheme == "letter" or candidate.look[0] > 0 or (familiar and number.level > 1):
            candidate.path = number.parts
            found.append(candidate)
    return found


def _unnumbered(candidates: list[_Candidate], levels: dict[Look, int], body: Body) -> None:
    plain = [c for c in candidates if not c.number and _stands_as_heading(c, body)]
    has_numbers = bool(levels)
    if not has_numbers:
        usual = Counter(c.look for c in plain if c.marked and _USUAL.fullmatch(c.text))
        looks = Counter(c.look for c in plain if c.marked)
        top = max(usual or looks, key=lambda look: (usual[look], look), default=None)
        lower = sorted((x for x in looks if top and x < top and looks[x] > 1), reverse=True)
        ranked = [top, *lower] if top else []
        levels = {look: min(level, 3) for level, look in enumerate(ranked, 1)}
    deepest = max(levels.values(), default=0)
    for candidate in plain:
        steps, bold, _, _ = candidate.look
        level = levels.get(candidate.look)
        if _USUAL.fullmatch(candidate.text) or _APPENDIX.fullmatch(candidate.text):
            closing = candidate.text.lower().startswith(("ack", "append", "annex"))
            if closing or (level is None and not has_numbers) or steps > 0:
                level = 1 if closing else level or 1
        if level is None and bold and steps >= 0:
            level = 1 if steps > 0 and not deepest else min(deepest + 1, 3)
        if level and (bold or steps > 0 or not has_numbers or _USUAL.fullmatch(candidate.text)):
            _accept(candidate, candidate.text, level)
            candidate.block.doubtful = steps <= 0 and not _USUAL.fullmatch(candidate.text)


def _stands_as_heading(candidate: _Candidate, body: Body) -> bool:
    block, following, text = candidate.block, candidate.following, candidate.text
    if _USUAL.fullmatch(text) or _APPENDIX.fullmatch(text):
        return block.space_above > 1.2 * body.leading and (
            candidate.look[0] > 0 or candidate.look[2] or _heads_text(block, following, body)
        )
    if not candidate.marked or len(block.lines) > 2 or text[0].islower() or text[-1] in ",;":
        return False
    fills_line = block.last.slack < body.size and candidate.look[0] <= 0
    if text[0] in "([" or (fills_line and (len(block.lines) > 1 or "(" in text or "[" in text)):
        return False  # the label of an example, or the bold start of a paragraph
    if ends_sentence(text) and text[-1] != "?" and text.count(" ") > 4:
        return False
    centred = abs(block.first.indent - block.first.slack) < body.size
    return (
        (
            abs(block.first.indent) < 1.6 * body.size
            or (centred and candidate.look[:3] > (0, True, False))
        )
        and (
            block.space_above > (1.05 if is_bold(block.first) else 1.3) * body.leading
            or (candidate.under_heading and not is_bold(block.first))
        )
        and _heads_text(block, following, body)
    )


def _heads_text(block: Block, following: Block | None, body: Body) -> bool:
    if following is None:
        return False
    first = following.first
    prominent = is_bold(block.first) and body.is_large(block.first)
    if following.role is Role.CAPTION:
        return prominent and abs(block.first.indent) < 2
    if (
        is_bold(block.first)
        and first.style.italic
        and not (first.gaps or body.is_small(first))
        and (prominent or len(following.lines) == 1)
    ):
        return True  # over an italic subheading
    if first.text[0].islower() and block.last.slack < 2 * body.size:
        return False
    if is_bold(first) and not first.gaps and not body.is_small(first):
        return abs(first.indent) < 1.6 * body.size or body.is_large(block.first)
    return (
        following.running
        or bool(BULLET.match(first.text))
        or (body.fits(first) and not first.gaps and ends_sentence(following.last.text))
    )
