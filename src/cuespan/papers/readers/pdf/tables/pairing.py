"""Which table belongs to which caption. A caption can stand above its table or below."""

from itertools import islice

from cuespan.papers.readers.pdf.columns import FULL
from cuespan.papers.readers.pdf.tables.captions import Caption, find_captions
from cuespan.papers.readers.pdf.tables.layout import DOWN, UP, Layout, rules_of
from cuespan.papers.readers.pdf.tables.regions import Region, grow

_MOST_CAPTIONS = 24  # on a page


def pair_tables(layout: Layout) -> list[tuple[Caption, Region | None]]:
    """A caption with a table on one side only takes it first, which settles the others."""
    captions = list(islice(find_captions(layout), _MOST_CAPTIONS))
    sure = [caption for caption in captions if not caption.doubtful]
    options = {x: _options(layout, x, sure) for x in captions if x.is_table}
    found: dict[Caption, Region | None] = dict.fromkeys(options)
    while options:
        caption = min(
            options, key=lambda x: (x.doubtful, len(options[x]), [o.distance for o in options[x]])
        )
        for region in options.pop(caption)[:1]:
            found[caption] = region
            layout.taken.update(region.phrases)
            for other, regions in options.items():
                if any(layout.taken.intersection(x.phrases) for x in regions):
                    options[other] = _options(layout, other, sure)
    return [
        (caption, region) for caption, region in found.items() if region or not caption.doubtful
    ]


def _options(layout: Layout, caption: Caption, others: list[Caption]) -> list[Region]:
    """The tables above and below, the likelier first."""
    found: list[Region] = []
    for step, edge in ((UP, caption.top), (DOWN, caption.bottom)):
        items = layout.items(edge, step, *_slot(layout, caption, others, edge, step))
        found += filter(None, [grow(layout, items, edge, step)])
    found = [region for region in found if not region.doubtful] or found
    found = [region for region in found if region.has_cells] or found
    ruled = [region for region in found if rules_of(region.parts[0])]
    return sorted(ruled if ruled or caption.doubtful else found, key=lambda region: region.distance)


def _slot(
    layout: Layout, caption: Caption, others: list[Caption], edge: float, step: int
) -> tuple[float, float]:
    """How far a table may reach: over its column or the page, up to whatever stands beside it."""
    reach, start, end = 5 * layout.body.size, caption.left, caption.right
    rules = [x for x in layout.sheet.level if 0 < step * (x.at - edge) < reach]
    ruled = [(x.start, x.end) for x in rules if x.start < end and start < x.end]
    close = [(x.left, x.right) for x in layout.sheet.phrases if 0 < step * (x.y - edge) < reach / 2]
    across = any(layout.column_of(a + 25, b - 25) == FULL for a, b in ruled + close)
    left, right = layout.span(FULL if across else layout.column_of(start, end))
    for other in others:
        if abs(other.top - caption.top) < reach and other.right < start:
            left = max(
                left,
                min(
                    (other.right + start) / 2, *(a - 4 for a, _ in ruled if a > other.right), start
                ),
            )
        elif abs(other.top - caption.top) < reach and other.left > end:
            right = min(
                right,
                max((end + other.left) / 2, *(b + 4 for _, b in ruled if b < other.left), end),
            )
    start, end = min([start, *(a for a, _ in ruled)]), max([end, *(b for _, b in ruled)])
    beside = [(x.left, x.right) for x in others if ruled and abs(x.top - caption.top) < 6 * reach]
    beside += [(x.left, x.right) for x in layout.prose_between(caption.top, caption.bottom)]
    for a, b in beside:
        if b < start:
            left = max(left, start - 4 if ruled else (b + start) / 2)
        elif a > end:
            right = min(right, end + 4 if ruled else (a + end) / 2)
    return left, right
