"""A sentence that runs on at the text's own spacing is prose, whatever its lines look like."""

from itertools import pairwise

from cuespan.papers.readers.pdf.blocks import CAPTION, Block, Role
from cuespan.papers.readers.pdf.body import Body
from cuespan.papers.readers.pdf.line import RAISED, Line
from cuespan.papers.readers.pdf.words import ITEM, ends_sentence, is_wordy


def follow_sentences(blocks: list[Block], left_out: set[Line], body: Body) -> list[Block]:
    """Take back the lines that prose runs into or out of. The rest of ``left_out`` gets blocks."""
    for before, block in pairwise(x for x in blocks if x.role in (Role.PROSE, Role.CAPTION)):
        if block.role is Role.CAPTION and _ends_a_mention(before, block.first, body):
            block.role = Role.PROSE
    pairs = [(line, block) for block in blocks for line in block.lines]
    lines = [line for line, block in pairs if _may_be_prose(line, block, body)]
    prose = {line for line, block in pairs if block.role is Role.PROSE} - left_out
    last: list[Line] = []  # the latest lines of prose
    for previous, line in zip([None, *lines], lines, strict=False):
        if line not in prose and last and _goes_on(last, line, previous is last[-1], body):
            prose.add(line)
        if line in prose:
            last = [*last[-2:], line]
    for line, below in zip(lines[-2::-1], lines[::-1], strict=False):
        if line not in prose and below in prose and _leads_into(line, below, body):
            prose.add(line)
    result = []
    for block in blocks:
        kept = [line for line in block.lines if line in prose]
        if kept and len(kept) < len(block.lines):
            rest = [line for line in block.lines if line not in prose]
            result.append(
                Block(
                    rest, block.space_above, Role.OTHER if block.role is Role.PROSE else block.role
                )
            )
        if kept:
            block.lines, block.role = kept, Role.PROSE
        elif block.role is Role.PROSE:
            block.role = Role.OTHER
        result.append(block)
    return result


def _ends_a_mention(before: Block, line: Line, body: Body) -> bool:
    """A column can end with "as shown in", and the next begin with "Table 2. The"."""
    label = CAPTION.match(line.text)
    plain = line.opening == line.style == body.style and abs(line.indent) < 2
    mentions = before.role is Role.PROSE and before.last.text.endswith((" in", " see", "(see"))
    return mentions and plain and label is not None and not label["colon"]


def _may_be_prose(line: Line, block: Block, body: Body) -> bool:
    if block.role is Role.NOTE:
        return (
            block.space_above < 1.13 * body.leading and body.fits(line) and line.text[0] != RAISED
        )
    return block.role in (Role.PROSE, Role.OTHER)


def _goes_on(above: list[Line], line: Line, comes_next: bool, body: Body) -> bool:
    last = above[-1]
    # An abstract or a quotation is narrower than its column.
    edge = last.slack if len(above) > 1 and abs(above[-2].right - last.right) < 1.5 else 0.0
    first_word = (len(line.text.partition(" ")[0]) + 1) * 0.5 * line.size
    if last.slack - edge > first_word or abs(line.size - last.size) > 0.15 * last.size:
        return False
    own_spacing = len(above) > 1 and abs(line.y - 2 * last.y + above[-2].y) < 0.5
    if _is_next(last, line, body) or (own_spacing and comes_next and line.text[0].islower()):
        hangs = 3.5 if ITEM.match(last.text) else 0.3
        if not -3.5 < (line.indent - last.indent) / line.size < hangs:
            return False
        return not ends_sentence(last.text) or (not line.gaps and line.style == last.style)
    # Past a float, a note or the column's end, only the look of the text itself will do.
    return (
        not ends_sentence(last.text)
        and (line.column, line.page) != (last.column, last.page)
        and line.style.family == last.style.family
        and (comes_next or (line.style == last.style and abs(line.indent - last.indent) < 2))
        and line.text[0].islower()
        and not line.gaps
        and is_wordy(line.text)
        and ends_sentence(line.text)
    )


def _leads_into(line: Line, below: Line, body: Body) -> bool:
    return (
        _is_next(line, below, body)
        and abs(line.size - below.size) < 0.15 * line.size
        and -3.5 < (line.indent - below.indent) / line.size < 3.5
        and (abs(line.slack) < 2 or abs(line.right - below.right) < 2)
        and not ends_sentence(line.text)
        and (below.text[0].islower() or line.text.endswith(("-", ",")) or is_wordy(line.text))
    )


def _is_next(line: Line, below: Line, body: Body) -> bool:
    step = (below.y - line.y) / body.leading
    return (line.page, line.column) == (below.page, below.column) and 0.75 < step < 1.13
