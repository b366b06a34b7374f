"""Telling footnotes, tables, figures and formulas from the prose round them."""

import re
from dataclasses import replace

from cuespan.papers.readers.pdf.blocks import Block, Role, fills_column
from cuespan.papers.readers.pdf.body import Body
from cuespan.papers.readers.pdf.columns import FULL
from cuespan.papers.readers.pdf.furniture import IMPRINT
from cuespan.papers.readers.pdf.line import LOWERED, RAISED, Line, Page
from cuespan.papers.readers.pdf.words import ITEM, ends_sentence, is_formula, is_wordy

_NOTE_MARK = re.compile(rf"{RAISED}|[*∗†‡⋆]|\d{{1,2}} ?(?:[A-Z]|http|www)")
_NOTE_LIKE_AN_ITEM = re.compile(r"\d{1,2}\. ")
_FULL_SIZE_NOTE = re.compile(
    rf"{RAISED}[^{LOWERED}]+{LOWERED} ?(?:[A-Z]|http|www)|©|Copyright (?:©|\d|for)"
    r"|This work is licen[sc]ed|Permission to make"
)
_MOST_FLOATS = 40  # on a page
_SMALLEST_PROSE = 0.79  # of the body's size; quotations and lists are often set smaller


def mark_notes(page: Page, blocks: list[Block], body: Body, abstract: set[Block]) -> None:
    """Footnotes are the small print under the last full-size text of their column."""
    for column in {block.first.column for block in blocks}:
        foot: list[Block] = []
        for block in reversed([block for block in blocks if block.first.column == column]):
            first = block.first
            if block in abstract or block.role is Role.CAPTION:
                break
            noted = _FULL_SIZE_NOTE.match(first.text)
            set_off = block.space_above > 1.3 * body.leading and first.y > 0.75 * page.height
            if body.is_small(first) or (noted and set_off) or len(block.text) < 4:
                foot.append(block)
            else:
                break
        foot.reverse()
        # Small print above the first mark is a list or a quotation, or a note carried over.
        for index, block in enumerate(foot):
            carried_over = block.first.y > 0.7 * page.height and not ITEM.match(block.first.text)
            tiny = block.first.size < 0.87 * body.size
            set_off = block.first.y > 0.8 * page.height and block.space_above > 1.3 * body.leading
            if (
                _NOTE_MARK.match(block.first.text)
                or (tiny and set_off and _NOTE_LIKE_AN_ITEM.match(block.first.text))
                or IMPRINT.search(block.text)
                or (carried_over and (tiny or block.space_above > 1.5 * body.leading))
            ):
                for note in foot[index:]:
                    if note.role is Role.PROSE and note.first.y > 0.35 * page.height:
                        note.role = Role.NOTE
                break


def mark_floats(blocks: list[Block], body: Body, abstract: set[Block]) -> set[Line]:
    """Mark what is not prose among one page's blocks, whose headings and notes are known.

    Returns the lines that do not look like prose in the blocks that do.
    """
    in_columns = any(block.running and block.first.column != FULL for block in blocks)
    for caption in [block for block in blocks if block.role is Role.CAPTION][:_MOST_FLOATS]:
        column = caption.first.column
        near = sorted(
            (block for block in blocks if column == FULL or block.first.column in (FULL, column)),
            key=lambda block: block.first.y,
        )
        place = near.index(caption)
        figure = caption.first.text[0] == "F"
        if _interrupts_sentence(caption, near[:place], near[place + 1 :]):
            for block in near[:place]:
                if block.first.column == column and block not in abstract:
                    block.role = block.role if block.role is Role.CAPTION else Role.OTHER
        for side in (near[:place][::-1], [] if figure else near[place + 1 :]):
            for block in side:
                if block in abstract or _ends_float(block, body, in_columns):
                    break
                block.role = Role.OTHER
    left_out: set[Line] = set()
    for block in blocks:
        if block.role is Role.PROSE and block not in abstract:
            if kept := _prose_lines(replace(block), body):
                left_out.update(set(block.lines).difference(kept))
            else:
                block.role = Role.OTHER
    return left_out


def _interrupts_sentence(caption: Block, above: list[Block], below: list[Block]) -> bool:
    """Whether a sentence from the last column resumes under this caption, and not above it."""
    column = caption.first.column
    above = [block for block in above if block.first.column == column and block.role is Role.PROSE]
    return bool(
        above
        and below
        and below[0].running
        and below[0].first.text[0].islower()
        and abs(below[0].first.indent) < 2
        and not any(block.running and _meets_margin(block) for block in above)
    )


def _meets_margin(block: Block) -> bool:
    return any(abs(line.indent) < 2.5 for line in block.lines)


def _ends_float(block: Block, body: Body, in_columns: bool) -> bool:
    if block.role is not Role.PROSE:
        return block.role is not Role.OTHER
    first, last = block.first, block.last
    if not body.fits(first) or _is_table(block) or (in_columns and first.column == FULL):
        return False
    boxed = len(block.lines) > 1 and all(x.indent > 2.5 and x.slack > 2.5 for x in block.lines)
    if boxed and not ITEM.match(first.text):
        return False
    if block.running and any(x.slack < 0.5 * x.size or len(block.lines) > 2 for x in block.lines):
        return True
    aligned = -2 < first.indent < 2.5 * body.size and not first.gaps
    return aligned and (ends_sentence(last.text) or bool(ITEM.match(first.text)))


def _is_row(line: Line) -> bool:
    """Justified text can be spaced as widely as cells, but it is words from edge to edge."""
    return line.gaps > 0 and not (
        abs(line.slack) < 1.5 and line.indent < 3.5 * line.size and is_wordy(line.text)
    )


def _is_table(block: Block) -> bool:
    rows = sum(map(_is_row, block.lines))
    return rows > sum(map(fills_column, block.lines)) or (rows > 0 and not block.running)


def _is_displayed(line: Line, body: Body) -> bool:
    """A formula can sit so close under its sentence that the two make one block."""
    return (
        line.indent > 4 * body.size
        and (line.slack > 2 * body.size or line.gaps > 0)
        and (is_formula(line.text) or not (is_wordy(line.text) or ends_sentence(line.text)))
    )


def _prose_lines(block: Block, body: Body) -> list[Line]:
    if block.running or not _is_displayed(block.first, body):
        block.lines = [x for x in block.lines if not _is_displayed(x, body)] or block.lines
    first, lines = block.first, block.lines
    if not _SMALLEST_PROSE * body.size < first.size < 1.3 * body.size:
        return []
    if block.running:
        rows = [False, *map(_is_row, lines), False]
        if body.is_small(first) and _is_table(block):
            return []
        return [
            line
            for index, line in enumerate(lines, 1)
            if not rows[index] or _within_text(lines, index - 1, rows[index - 1] or rows[index + 1])
        ]
    if ITEM.match(first.text) and first.indent < 5 * body.size and not first.gaps:
        return [] if is_formula(block.text[2:]) and not body.fits(first) else lines
    aligned = -2 < first.indent < 4 * body.size
    if _is_table(block):
        justified = aligned and len(lines) > 1 and all(abs(x.slack) < 1.5 for x in lines[:-1])
        return lines if justified and body.fits(first) and ends_sentence(block.text) else []
    text = block.text
    if aligned and body.fits(first):
        lead_ins = [x for x in lines if x.text.endswith(":") and not is_formula(x.text)]
        return lines if ends_sentence(text) or not is_formula(text) else lead_ins
    sentence_like = is_wordy(text) and text.count(" ") >= 4 and not is_formula(text)
    return lines if sentence_like and (body.fits(first) or ends_sentence(text)) else []


def _within_text(lines: list[Line], index: int, beside_a_row: bool) -> bool:
    line = lines[index]
    if abs(line.slack) < 1.5 and line.indent < 3.5 * line.size:
        return not beside_a_row or sum(map(str.isdigit, line.text)) < 0.25 * len(line.text)
    return not beside_a_row and index > 0 and not is_formula(line.text)
