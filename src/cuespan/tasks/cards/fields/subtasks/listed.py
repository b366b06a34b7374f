"""Subtasks as the items of a list: numbered, bulleted, or strung together with commas."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from cuespan.tasks.cards.fields.numbers import ORDINALS
from cuespan.tasks.cards.fields.passages import Passage
from cuespan.tasks.cards.fields.subtasks.announced import Announcement
from cuespan.tasks.cards.fields.subtasks.division import (
    MOST_SUBTASKS,
    Division,
    Draft,
    is_title,
    tidy,
)

_NUMERALS = (
    [str(number) for number in range(1, MOST_SUBTASKS + 1)],
    list("abcdefghijkl"),
    list("ABCDEFGHIJKL"),
    ["i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x"],
    ["I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X"],
)
_ORDINAL_NOUN = r"(?: (?:\w+ )?(?:one|(?:sub-?)?(?:task|track)))"
_STYLES = [
    *(
        [
            re.compile(
                rf"(?<![^\s:;,])(?:\(?{n}\)|\[{n}\]|(?:(?<![a-z] )|(?<=, and )){n}\.(?= |$))"
            )
            for n in numerals
        ]
        for numerals in _NUMERALS
    ),
    [re.compile(r"\([A-Z]\.?\d?\)")] * MOST_SUBTASKS,
    [re.compile("•")] * MOST_SUBTASKS,
]
_BY_ORDINAL = [
    [
        re.compile(
            rf"(?:\b(?:in|for) )?\b(?:the|a) (?:{ordinal}{'|last|final|other' * bool(place)})\b"
            rf"(?={_ORDINAL_NOUN}\b|,| (?:\w+s|\w+ed|was|is|of which|on|for|to)\b)"
            rf"|^{ordinal}(?:ly)?,",
            re.I,
        )
        for place, ordinal in enumerate(ORDINALS)
    ],
    [re.compile(r"(?<![a-z] )one(?= \w)|(?<=and )one\b|\b(?:the other|another)\b")] * MOST_SUBTASKS,
]
_OPENS_LIST = re.compile(
    r"[^:.]{0,100}?[:;] ?|[^:.]{0,40}?,? \(?(?:namely|viz\.?|i\.,? ?e\.)[,:]? ?|,? (?:were|are"
    r"|included?|such as|including|(?:that|which) (?:are|were)"
    r"|focus\w+ on|on|for)[,:]? | ?[—–] ?| - | \(|, (?!and|each|which|with|one|both|in|we|the)"
)
_HEADED = re.compile(
    r"(?P<name>[^:.]{2,60}?)(?::| [–—-]|,(?: where| in which| which|(?= to ))|\.(?= [A-Z]))"
    r" (?P<text>.{10,})"
)
_WINDOW = 14  # sentences in which a list may go on
_ASIDE = re.compile(
    r", (?:and \w+ (?:were|are)|are|each|both|all|with|respectively|in|and it|\w+ing)\b| [–—-] "
)
_NO_TITLE = re.compile(
    rf"(?:in |for )?(?:the |a )?(?:{'|'.join(ORDINALS)}|other|last|final)\b|(?:for the|given|one"
    r"|another"
    r"|to)\b"
    r"|.*(?:task|track)[ -]\w\b|\(?\w{1,3}[.)] ",
    re.I,
)

_ENTRANTS = re.compile(r" ?(?:\(|,? with )\w+ (?:teams|participants|submissions)\)?$")

_Item = tuple[str, Passage]


def listed_divisions(
    passages: Sequence[Passage], announced: Sequence[Announcement]
) -> Iterator[Division]:
    for count, kind, weight, index, end in announced:
        window = passages[index : index + _WINDOW]
        lists = [
            *((_marked(window, end, style, count), 2.0) for style in _STYLES),
            (_coordinated(window[0], end, count), 1.8),
            *((_marked(window, end, s, count, keep_marks=True), 1.6) for s in _BY_ORDINAL),
        ]
        for items, sureness in lists:
            if len(items) >= 2 and len(items) == (count or len(items)):
                drafts = [_draft(*item) for item in items]
                yield Division(kind, drafts, sureness + (weight / 100 if count else weight - 0.5))
                break


def _marked(
    window: Sequence[Passage],
    start: int,
    marks: Sequence[re.Pattern[str]],
    count: int | None,
    *,
    keep_marks: bool = False,
) -> list[_Item]:
    """Each item runs from its mark to the next, or to the end of its sentence."""
    places: list[tuple[int, re.Match[str]]] = []
    at = 0
    for mark in marks[:count]:
        reach = range(at, min(at + (6 if places else 3), len(window)))
        found = ((i, mark.search(window[i].text, start if i == at else 0)) for i in reach)
        at, match = next(((i, match) for i, match in found if match), (at, None))
        if not match:
            break
        places.append((at, match))
        start = match.end()
    items = []
    for number, (at, match) in enumerate(places):
        ends = [m.start() for i, m in places[number + 1 : number + 2] if i == at]
        text = tidy(
            window[at].text[match.start() if keep_marks else match.end() : min(ends, default=None)]
        )
        is_last_here = not ends and at + 1 < len(window)
        goes_on = is_last_here and all(i != at + 1 or m.start() > 20 for i, m in places)
        if not text and is_last_here:
            at, text = at + 1, tidy(window[at + 1].text)
        elif goes_on and match.start() == 0 and text.count(" ") < 5:
            # "1. Gap detection. Systems decide ...": the first sentence is only a name.
            at, text = at + 1, f"{text}: {window[at + 1].text}"
        items.append((text, window[at]))
    return items if all(text for text, _ in items) else []


def _coordinated(passage: Passage, start: int, count: int | None) -> list[_Item]:
    """A list such as "two tracks: X and Y"."""
    opening = _OPENS_LIST.match(passage.text, start)
    if not opening:
        return []
    text = passage.text[opening.end() :]
    if closing := {"(": ")", "—": "—", "–": "–"}.get(opening[0].strip()):
        text = text.partition(closing)[0]
    outside = re.sub(r"\([^()]*\)", lambda bracket: "_" * len(bracket[0]), text)
    cuts = _cuts(outside, count)
    if not cuts:
        return []
    aside = _ASIDE.search(outside, cuts[-1])
    edges = [0, *cuts, aside.start() if aside else len(text)]
    items = [tidy(text[left:right]) for left, right in pairwise(edges)]
    return [(item, passage) for item in items] if all(items) else []


def _cuts(text: str, count: int | None) -> list[int]:
    """Items hold commas and "and"s of their own; the count says which ones part them."""
    semicolons = [joint.end() for joint in re.finditer("; ", text)]
    if semicolons and len(semicolons) + 1 == (count or len(semicolons) + 1):
        return semicolons
    commas = [
        joint.end() for joint in re.finditer(r",(?! (?:where|which|in which|i\.e|e\.g))", text)
    ]
    for last in (r", and ", r"_ and ", r" and (?=an? |the |[A-Z])", r" and "):
        for joint in re.finditer(last, text):
            cuts = [*(comma for comma in commas if comma <= joint.start()), joint.end()]
            if len(cuts) + 1 == (count or len(cuts) + 1):
                return cuts
    return commas if len(commas) + 1 == count and " and " not in text[commas[-1] :] else []


def _draft(item: str, passage: Passage) -> Draft:
    draft = Draft()
    item = _ENTRANTS.sub("", item)
    headed = _HEADED.fullmatch(item)
    title = re.sub(r"^(?:an?|the) ", "", headed["name"] if headed else item)
    if is_title(title) and not _NO_TITLE.match(item):
        draft.title = title
    draft.offer(headed["text"] if headed and draft.title else item, passage, 3)
    return draft
