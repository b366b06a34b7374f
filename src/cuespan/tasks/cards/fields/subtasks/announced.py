"""Sentences that count the subtasks ("We offered three tracks")."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from cuespan.tasks.cards.fields.numbers import NUMBER, value_of
from cuespan.tasks.cards.fields.passages import Part, Passage
from cuespan.tasks.cards.fields.subtasks.division import KIND, KIND_WORDS, MOST_SUBTASKS, kind_of

_COUNTED = re.compile(
    rf"(?<![\w.-])(?P<count>{NUMBER}) (?:\(\d+\) )?"
    r"(?:(?!(?:of|the|for|in|on|to|teams|systems|participants|submissions|runs|languages|with|and"
    r"|downstream|auxiliary|tasks?)\b)"
    rf"[\w/-]+,? ){{0,4}}?(?P<kind>{KIND})s\b"
    r"|\b(?:task|challenge) (?:ha[sd]|consist\w+ of|compris\w+|(?:is|was) \w+ into) "
    rf"(?P<parts>{NUMBER}) (?:\w+ )?(?:parts|sub-?problems)\b"
    rf"|\bthe following (?:\w+ )?(?P<uncounted>{KIND})s\b|\b(?P<plain>task)s(?= (?:are|were):)"
    r"|\b(?P<opening>sub-?task|track)s(?=(?: [^.:;]{0,60})?: (?:•|\(?[1ai][.)])|:| (?:were|are"
    r"|included?):? (?!\w+ed\b|\w+ (?:in|on|to|by)\b))",
    re.I,
)
_OFFERS = re.compile(
    r"\b(?:consist\w*|compris\w+|compos\w+|divided?|split|organi[sz]\w+|featur\w+|offer\w*"
    r"|includ\w+"
    r"|propos\w+|ha[sd]|have|defin\w+|involv\w+|contain\w*|encompass\w+|present\w*|provid\w+"
    r"|host\w*"
    r"|introduc\w+|design\w*|structured|there|into|ran|run|set up|cover\w*|focus\w*|address\w*"
    r"|following|held|consider\w*|creat\w+|formulat\w+|establish\w+|fram\w+"
    r"|tackl\w+)\b[^.;]{0,50}$",
    re.I,
)
_OFFERED = re.compile(
    r" (?:were |are )?(?:\w+ )?(?:propos|offer|organi|defin|includ|held|run)|(?: are| were)?:"
    r"|[^.:]{0,40}?,? (?:namely|viz|i\.,? ?e)"
)
_OWN = re.compile(r"\b(?:we|our|th(?:is|e) (?:shared )?(?:task|challenge|competition))\b", re.I)
_IN_GENERAL = re.compile(r"\b(?:can be|typically|usually|traditionally|often|commonly)\b")
_OF_AN_ENTRANT = re.compile(
    r"\b(?:[Tt]eam [A-Z]|[Tt]h(?:e|is) team\b|[Tt]hey (?!could|can|may)"
    r"|[Tt]heir (?:system|approach)"
    r"|pipeline|(?:[Mm]ost|[Ss]ome|[Mm]any) teams (?:\w+ )?(?:split|divid|decompos|treat|fram))"
)
_SOME = re.compile(
    r"\b(?:first|last|other|remaining|least|only|top|previous|additional|new|one of|any)\b"
    r"|\b(?:task|table|section)[ -]\d",
    re.I,
)
_MOST_ANNOUNCEMENTS = 20
_PLACE = {
    Part.ABSTRACT: 3,
    Part.TASK: 3,
    Part.INTRODUCTION: 2.5,
    Part.OTHER: 2,
    Part.CONCLUSION: 2,
    Part.SYSTEMS: 0.4,
}


class Announcement(NamedTuple):
    number: int | None
    kind: str
    weight: float
    passage: int
    end: int


def announcements(passages: Sequence[Passage]) -> list[Announcement]:
    found = []
    for index, passage in enumerate(passages):
        if KIND_WORDS.isdisjoint(passage.folded) or passage.looks_back:
            continue
        for match in _COUNTED.finditer(passage.text):
            before = passage.text[max(match.start() - 70, 0) : match.start()]
            number = match["count"] or match["parts"]
            count = value_of(number) if number else None
            kinds = (match[group] for group in ("kind", "uncounted", "opening", "plain"))
            word = next(filter(None, kinds), "subtask")
            if _SOME.search(before[-12:] + match[0].removesuffix(f"{word}s")) or not (
                2 <= (count or 2) <= MOST_SUBTASKS
            ):
                continue
            kind = kind_of(word)
            is_offered = _OFFERS.search(before) or _OFFERED.match(passage.text, match.end())
            weight = _PLACE.get(passage.part, 1) - (kind == "task") / 2
            weight -= 0 if is_offered else 1.5 if kind == "task" else 0.7
            if count is None and passage.part not in (Part.ABSTRACT, Part.TASK):
                weight -= 0 if _OWN.search(before) else 2
            if _OF_AN_ENTRANT.search(before):
                continue  # A system divides its work in its own way.
            if _IN_GENERAL.search(before):
                weight -= 2
            # "Two main challenges" are difficulties.
            if word.lower() != "challenge" and weight > 0:
                found.append(Announcement(count, kind, weight, index, match.end()))
    return sorted(found, key=lambda announcement: -announcement.weight)[:_MOST_ANNOUNCEMENTS]
