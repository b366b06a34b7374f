"""Giving each subtask the best description in the paper, however far from its name that lies."""

import re
from collections.abc import Sequence
from functools import partial

from cuespan.papers.paper import Paper
from cuespan.tasks.cards.card import Subtask
from cuespan.tasks.cards.fields.passages import Passage, Words
from cuespan.tasks.cards.fields.subtasks.division import (
    KIND,
    KIND_WORDS,
    Division,
    Draft,
    Offer,
    asks,
    headed,
    is_title,
    tidy,
)

_NAMES_A_PART = re.compile(
    rf"(?: \(\w+\))?(?: {KIND}| ?:|, (?:participants|systems|the (?:goal|task))| [–—-] "
    r"|,? (?:where|in which)\b| (?:requires|asks|involves|aims|is the task)\b)",
    re.I,
)
_TITLED = re.compile(
    r"(?!.{0,12}(?i:task|track))((?:[A-Z][\w-]+ ){0,6}[A-Z][\w-]+)(?:: | (?=(?:This|The|Given"
    r"|In this) [a-z]))([A-Z].{20,})"
)
_OWN_LABEL = re.compile(
    rf"^(?:• )?(?:{KIND}[ -]?[\w.]{{1,3}}(?: \([^()]+\))?(?: ?:| [–—-]|(?= (?-i:[A-Z][a-z]))) )?",
    re.I,
)
_FORMER_OR_LATTER = re.compile(r"\bthe (former|latter)\b.*?(?=\bthe latter\b|$)", re.I)
_AT_THE_START = 25  # characters, enough for "The goal of the"
_LEAST_WORDS = 6
_FAIR = 3.5


def describe(
    chosen: Division, divisions: Sequence[Division], paper: Paper, passages: Sequence[Passage]
) -> tuple[Subtask, ...]:
    for other in sorted(divisions, key=lambda division: -division.weight):
        if other is not chosen and _is_parallel(chosen, other):
            for draft, same in zip(chosen.drafts, other.drafts, strict=True):
                draft.offers.extend(
                    offer._replace(weight=offer.weight - 0.2) for offer in same.offers
                )
                draft.title = draft.title or same.title
    _offer_by_title(chosen.drafts, paper, passages)
    _offer_former_and_latter(chosen.drafts, passages)
    all_titled = all(draft.title for draft in chosen.drafts)
    subtasks = []
    for number, draft in enumerate(chosen.drafts, 1):
        best = max(draft.offers, key=partial(_worth, draft.title))
        title, text = draft.title, _OWN_LABEL.sub("", best.text)
        if (titled := _TITLED.fullmatch(text)) and is_title(titled[1]):
            title, text = titled[1], titled[2]
        # A sentence on who won is no description: the title, if any, is all that is known.
        source = best.passage.source
        if best.weight <= (2 if title else 0):
            naming = (o.passage.source for o in draft.offers if title in o.passage.text)
            text, source = title, next(naming, source)
        label = draft.label or ("" if all_titled else f"{chosen.kind.capitalize()} {number}")
        subtasks.append(Subtask(": ".join(filter(None, (label, title))), text, source))
    return tuple(subtasks)


def _worth(title: str, offer: Offer) -> float:
    """A text that only repeats the title yields to any fair description."""
    is_bare = len(_OWN_LABEL.sub("", offer.text)) <= len(title) + 4
    return min(offer.weight, _FAIR) if is_bare else offer.weight


def _is_parallel(one: Division, other: Division) -> bool:
    """Whether two divisions are one, as the abstract's list and the body's labels often are."""
    kinds = {one.kind, other.kind}
    return (
        one.is_ordered
        and other.is_ordered
        and len(one.drafts) == len(other.drafts)
        and (len(kinds) == 1 or "track" not in kinds)
        and not (one.drafts[0].label and other.drafts[0].label)
    )


def _offer_former_and_latter(drafts: Sequence[Draft], passages: Sequence[Passage]) -> None:
    """Right after a sentence that names both of two subtasks."""
    if len(drafts) != 2:
        return
    first, second = ({offer.passage for offer in draft.offers} for draft in drafts)
    for index, passage in enumerate(passages):
        if passage in first and passage in second:
            for later in passages[index + 1 : index + 3]:
                for match in _FORMER_OR_LATTER.finditer(later.text):
                    drafts[match[1].lower() == "latter"].offer(tidy(match[0]), later, 1)


def _offer_by_title(drafts: Sequence[Draft], paper: Paper, passages: Sequence[Passage]) -> None:
    patterns = [(draft, pattern) for draft in drafts if (pattern := _pattern(draft.title))]

    def named_in(text: str) -> list[tuple[Draft, re.Match[str]]]:
        found = [(draft, match) for draft, pattern in patterns if (match := pattern.search(text))]
        # "Parsing" inside "semantic parsing" names the longer one.
        return sorted(
            (
                (draft, m)
                for draft, m in found
                if not any(
                    o.start() <= m.start() <= m.end() <= o.end() and o is not m for _, o in found
                )
            ),
            key=lambda pair: pair[1].start(),
        )

    for heading, opening in headed(paper, passages) if patterns else ():
        if len(found := named_in(heading)) == 1:
            for place, passage in enumerate(opening):
                if place == 0 or asks(passage.text):
                    found[0][0].offer(passage.text, passage, 1 - place / 2)
    for passage in passages[1:] if patterns else ():
        found = named_in(passage.text)
        for place, (draft, match) in enumerate(found):
            end = found[place + 1][1].start() if place + 1 < len(found) else None
            text = tidy(passage.text[match.start() : end]) if len(found) > 1 else passage.text
            is_subject = match.start() < _AT_THE_START or len(found) > 1
            is_part = bool(_NAMES_A_PART.match(passage.text, match.end()))
            if text.count(" ") >= _LEAST_WORDS and (asks(text) or re.search(":| where ", text)):
                draft.offer(text, passage, 2 * is_subject + 2.5 * is_part - 4)


def _pattern(title: str) -> re.Pattern[str] | None:
    """The title's words, its initials, or the abbreviation in its brackets."""
    short = re.findall(r"\(([A-Z][\w-]{1,12})\)", title)
    if capitals := re.match(r"[A-Z]\w+(?: [A-Z]\w+){1,3}", title):
        short.append("".join(word[0] for word in capitals[0].split()))
    words = Words(re.sub(r"\([^()]*\)", "", title)).folded
    words = [word for word in words if word not in KIND_WORDS and word != "sub"]
    if not words:
        return None
    spellings = ["(?i:" + r"\W{0,3}".join(map(re.escape, words)) + ")", *map(re.escape, short)]
    return re.compile(rf"(?<![\w-])(?:{'|'.join(spellings)})\b")
