"""Subtasks known by name: "the Closed Track", or the subheadings of a section "Subtasks"."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cuespan.papers.paper import Paper
from cuespan.tasks.cards.fields.numbers import NUMBER, ORDINALS
from cuespan.tasks.cards.fields.passages import Part, Passage, Words
from cuespan.tasks.cards.fields.subtasks.division import (
    KIND,
    KIND_WORDS,
    MOST_SUBTASKS,
    Division,
    Draft,
    Offer,
    headed,
    kind_of,
)

_NOT_IN_NAME = (
    r"(?:the|an?|this|that|these|each|every|both|all|our|same|other|another|one|of|in|for|on|to|and"
    r"|or"
    rf"|with|by|per|is|was|shared|new|previous|last|latter|former|{'|'.join(ORDINALS)}|{NUMBER}"
    r"|corresponding|respective|whole|overall|original|current|specific|following|entire|given"
    r"|most|more|additional|official|\w+ year['’]s|related|different|separate|individual|particular"
    r"|actual|proposed)\b"
)
_NAMED = re.compile(
    rf"\b(?:the|an?) (?P<name>(?:(?!{_NOT_IN_NAME})[\w/-]+ ){{1,4}}?)(?:\([\w-]+\) )?"
    r"(?P<kind>sub[- ]?task|(?:sub-?)?track)\b(?![ -](?:\d|[A-Z]\b))",
    re.I,
)
_SHORT = rf"(?:(?!{_NOT_IN_NAME})[\w/-]+ )?(?!{_NOT_IN_NAME})[\w/-]+"
# "the English and Spanish subtasks"
_IN_A_ROW = re.compile(
    rf"\b(?:the|both|compris\w+|includ\w+|into|ha[sd]|offer\w+) (?P<names>(?:{_SHORT}, ){{0,6}}"
    rf"{_SHORT},? and (?:the )?{_SHORT}) (?P<kind>sub[- ]?task|track)s\b",
    re.I,
)
_ABBREVIATED = re.compile(
    r"\b(?P<kind>[Ss]ub-?[Tt]ask)[ -](?P<name>(?![A-F]{2,}\b|I+\b)[A-Z]{2,6})\b"
)
_HEADING = re.compile(
    rf"(?:the )?(?P<name>(?:(?!{_NOT_IN_NAME})[\w/()-]+ ){{1,5}}?)(?P<kind>{KIND})(?:[:.] .*"
    r"| \(.*)?",
    re.I,
)
_HOLDS_SUBTASKS = re.compile(
    rf"(?:the |shared |evaluation |competition )*(?P<kind>{KIND})"
    r"(?:s(?: (?:and|&) \w+)?|s? (?:description|definition|overview|setup|formulation)s?)?",
    re.I,
)
_ROUTINE = re.compile(
    r"\b(?:data\w*|corp\w+|evaluation$|metrics?|baselines?|set-?up|overview|definitions?"
    r"|descriptions?"
    r"|formats?|schedule|timeline|organi[sz]ation|rules|results|participa\w+|submissions?"
    r"|annotation"
    r"|motivation|background|examples?|resources|formulation|phases?|scoring|measures|systems)\b",
    re.I,
)


class _Use(NamedTuple):
    weight: float
    title: str
    passage: Passage


def named_divisions(paper: Paper, passages: Sequence[Passage]) -> Iterator[Division]:
    yield from _by_subheadings(paper, passages)
    uses: dict[str, dict[str, list[_Use]]] = defaultdict(lambda: defaultdict(list))
    for name, kind, weight, passage in _uses(paper, passages):
        use = _Use(weight, f"{name} {kind}", passage)
        uses[kind_of(kind)]["".join(Words(name).folded)].append(use)
    for kind, names in uses.items():
        totals = {name: sum(use.weight for use in found) for name, found in names.items()}
        ranked = _without_variants(sorted(names, key=lambda name: -totals[name])[:MOST_SUBTASKS])
        firm = sum(totals[name] >= max(3, totals[ranked[0]] / 4) for name in ranked)
        for size in range(2, len(ranked) + 1):
            chosen = [max(names[name], key=lambda use: use.weight) for name in ranked[:size]]
            chosen.sort(key=lambda use: use.passage.source.start)
            drafts = [_draft(use.title, use.passage) for use in chosen]
            yield Division(kind, drafts, 3.5 if size == firm else 1, is_ordered=False)


def _uses(paper: Paper, passages: Sequence[Passage]) -> Iterator[tuple[str, str, float, Passage]]:
    for heading, opening in headed(paper, passages):
        match = _HEADING.fullmatch(heading)
        if match and opening[0].part is not Part.RELATED and not _ROUTINE.search(match["name"]):
            yield match["name"].strip(), match["kind"], 3, opening[0]
    for passage in passages:
        if KIND_WORDS.isdisjoint(passage.folded) or passage.looks_back:
            continue
        weight = 3 if passage.part is Part.ABSTRACT else 1
        for match in _NAMED.finditer(passage.text):
            yield match["name"].strip(), match["kind"], weight, passage
        for match in _ABBREVIATED.finditer(passage.text):
            yield match["name"], match["kind"].lower(), weight, passage
        for match in _IN_A_ROW.finditer(passage.text):
            for name in re.split(r",? and (?:the )?|, ", match["names"]):
                yield name, match["kind"], weight, passage


def _draft(title: str, passage: Passage) -> Draft:
    return Draft(title=title, offers=[Offer(0, title, passage)])


def _without_variants(names: list[str]) -> list[str]:
    """A name that begins another ("span", "span identification") is the same subtask."""
    kept: list[str] = []
    for name in names:
        if not any(name.startswith(other) or other.startswith(name) for other in kept):
            kept.append(name)
    return kept


def _by_subheadings(paper: Paper, passages: Sequence[Passage]) -> Iterator[Division]:
    first = {passage.section: passage for passage in reversed(passages)}
    kind, level, found = "", 0, list[Draft]()
    weight = 0.0
    for index, section in enumerate([*paper.sections, None]):
        if kind and section and section.level > level:
            if (
                section.level == level + 1
                and index in first
                and not _ROUTINE.search(section.heading)
            ):
                found.append(_draft(section.heading, first[index]))
            continue
        if 2 <= len(found) <= MOST_SUBTASKS:
            yield Division(kind, found, weight, is_ordered=False)
        kind, found = "", []
        if section and (holds := _HOLDS_SUBTASKS.fullmatch(section.heading[:100])):
            kind, level = kind_of(holds["kind"]), section.level
            weight = 3.5 if section.heading.lower().endswith(("tasks", "tracks")) else 1.5
