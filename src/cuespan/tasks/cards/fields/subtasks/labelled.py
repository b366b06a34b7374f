"""Subtasks with labels: "Subtask A", "Task 1b", "Track 2.1".

Every mention of a label is a candidate for its description, wherever in the paper it lies.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import takewhile

from cuespan.papers.paper import Paper
from cuespan.tasks.cards.fields.numbers import ORDINALS
from cuespan.tasks.cards.fields.passages import ELSEWHERE, Part, Passage
from cuespan.tasks.cards.fields.subtasks.division import (
    KIND,
    KIND_WORDS,
    MOST_SUBTASKS,
    Division,
    Draft,
    headed,
    is_title,
    kind_of,
    tidy,
)

_LABEL = r"(?:\d{1,2}(?:[.-]?[a-fA-F]|\.\d)?|I{2,3}|IV|[A-I](?:[.-]?\d)?)(?![\w%]|[.,]\d)"
_MENTION = re.compile(
    rf"\b(?P<kind>(?i:{KIND})|S[TB](?=-?\d))(?P<plural>s)?(?:[ -]|(?<=[kTB])(?=[A-Z\d]))#?"
    rf"(?P<label>{_LABEL}|[a-f](?=[:)])|\([A-Fa-f1-9]\)(?<!s \(.\)))"
    rf"(?P<more>(?:(?:,? and |, |,? or | ?[&/] ?){_LABEL}(?![)-]))*)"
)
# "SemEval-2016 Task 4" is a whole shared task.
_OF_AN_EVENT = re.compile(r"(?:\d\d|Eval|EVAL|eval)(?:['’]s)?[ ,:(-]{1,3}(?:[Ss]hared )?$")
_TITLE_AFTER = re.compile(
    r" ?\((?P<bracketed>[^()\d]{2,70})\)"
    r"|(?: \(\w+\d\))?(?: ?:| ?[–—-]) (?P<set_off>[A-Z][^.:;,()•]{2,70}?(?: \([A-Z-]+\))?)(?=[.:]"
    r"| [–—-] |$)"
    r"|(?: \(\w+\d\))?\.? (?P<bare>[A-Z][^.:;,()•]{2,60})(?=: )"
)
_NO_TITLE = re.compile(
    r"\b(?:results?|data(?:sets?)?(?!-)|baselines?|^evaluation|systems|see|Table|Figure|Section"
    r"|teams|Given"
    r"|examples?|metrics?|submissions?|participants|annotation|training|scor\w+|analysis of"
    r"|description)\b",
    re.I,
)
_LEAD_IN = re.compile(r"(?:^|[•;:,.)] ?|\b(?:and|while|whereas) )(?:(?:[Ii]n|[Ff]or|[Tt]he) )*$")
_ASKING_BEFORE = re.compile(r"\b(?:goal|aim|objective|purpose|focus) (?:of|in|for) (?:the )?$")
_NEXT_ITEM = re.compile(r"[;,]? (?:and )?(?:\(?(?:\d|[a-h]|[ivx]{1,4})\)|•) ?$")
_OPENS_ITEM = re.compile(r"(?:[:;,]|\b(?:and|or|their|the|of|to)) \($")
_LIST_OPENING = re.compile(r"[:;] | [–—-] |\b(?:tasks|tracks|both),? (?:namely |i\.e\., )?")
_SET_OFF = re.compile(r" ?[:)]| [–—-] |\. ")
_ROMAN = {"I": 1, "II": 2, "III": 3, "IV": 4}
_KINDS = ("subtask", "task", "track")
_BY_ORDINAL = re.compile(rf"\b(?:the|our) ({'|'.join(ORDINALS)}) ({KIND})\b", re.I)
_PASSING = -9  # for a mention that says nothing of its subtask


@dataclass
class _Label(Draft):
    kinds: list[str] = field(default_factory=list)  # the word before it, at each mention
    titles: list[tuple[float, str]] = field(default_factory=list)

    def finish(self, label: str) -> Draft:
        title = max(self.titles, key=lambda title: title[0], default=(0, ""))[1]
        return Draft(
            f"{max(_KINDS, key=self.kinds.count).capitalize()} {label}", title, self.offers
        )


_Families = dict[tuple[bool, str], dict[str, _Label]]  # by (is a track, style), then by label


def labelled_divisions(paper: Paper, passages: Sequence[Passage]) -> Iterator[Division]:
    families: _Families = defaultdict(lambda: defaultdict(_Label))
    own = {m["label"] for m in _MENTION.finditer(paper.title[:500]) if m["kind"].lower() == "task"}
    for index, passage in enumerate(passages):
        if passage.part not in (Part.TITLE, Part.RELATED):
            _read_sentence(passage, passages[index + 1 : index + 2], own, families)
    for heading, opening in headed(paper, passages):
        if opening[0].part is not Part.RELATED:
            _read_heading(heading, opening, own, families)
    for labels in families.values():
        for rank, run in enumerate(_runs(labels)):
            kinds = [kind for label in run for kind in labels[label].kinds]
            kind = max(_KINDS, key=kinds.count)
            described = [max(o.weight for o in labels[label].offers) > 2 for label in run]
            weight = 3 + min(len(kinds) / len(run), 8) / 4 + 1.5 * sum(described) / len(run)
            # Bare numbered tasks are often those of a corpus or of a neighbouring event.
            if kind == "task" and run[0].isdigit() and sum(described) < 2:
                weight -= 1.5
            drafts = [labels[label].finish(label) for label in run]
            yield Division(kind, drafts, weight - rank)
    yield from _by_ordinals(passages)


def _by_ordinals(passages: Sequence[Passage]) -> Iterator[Division]:
    """Subtasks called "the first subtask" and "the second subtask"."""
    found: dict[str, dict[int, Draft]] = defaultdict(lambda: defaultdict(Draft))
    for passage in passages:
        if KIND_WORDS.isdisjoint(passage.folded) or passage.looks_back:
            continue
        matches = list(_BY_ORDINAL.finditer(passage.text))
        for index, match in enumerate(matches):
            end = matches[index + 1].start() if index + 1 < len(matches) else None
            text = tidy(passage.text[match.start() : end]) if len(matches) > 1 else passage.text
            if match[2].lower() != "challenge":
                found[kind_of(match[2])][ORDINALS.index(match[1].lower())].offer(text, passage, 1)
    for kind, drafts in found.items():
        run = [drafts[place] for place in takewhile(drafts.__contains__, range(len(ORDINALS)))]
        if len(run) > 1:
            yield Division(kind, run, 2 if kind == "task" else 3.5)


def _mentions(text: str, own: set[str]) -> list[re.Match[str]]:
    def is_whole_task(match: re.Match[str]) -> bool:
        before = text[max(match.start() - 20, 0) : match.start()]
        return match["kind"].lower() == "task" and bool(
            (match["label"][0].isdigit() and _OF_AN_EVENT.search(before)) or match["label"] in own
        )

    return [match for match in _MENTION.finditer(text) if not is_whole_task(match)]


def _entries(match: re.Match[str], families: _Families) -> list[_Label]:
    more = re.findall(_LABEL, match["more"]) if match["plural"] else []
    kind = "subtask" if match["kind"] in ("ST", "SB") else kind_of(match["kind"])
    entries = []
    for written in [match["label"].strip("()"), *more]:
        label = re.sub(r"(?<=\d)[.-](?=\D)|(?<=\D)[.-]", "", written).upper()
        style = "roman" if label in _ROMAN else "number" if label[0].isdigit() else "letter"
        family = families[kind == "track", style]
        if style == "number" and label[-1].isalpha():
            label = label.lower()
        family[label].kinds.append(kind)
        entries.append(family[label])
    return entries


def _read_sentence(
    passage: Passage, following: Sequence[Passage], own: set[str], families: _Families
) -> None:
    text = passage.text
    mentions = _mentions(text, own)
    for index, match in enumerate(mentions):
        entries = _entries(match, families)
        if len(entries) > 1 or match["more"].startswith((" and", " or", " &")):
            for entry in entries:
                entry.offer(text, passage, _PASSING)
            continue
        # In "Task B is like Task A, but ...", the second label starts no new description.
        later = (m.start() for m in mentions[index + 1 :] if _starts_item(m, text))
        end = next(later, None)
        is_last = end is None
        before = text[mentions[index - 1].end() if index else 0 : match.start()]
        after = text[match.end("label") : end]
        after = _NEXT_ITEM.sub("", after)
        entry, leads = entries[0], bool(_LEAD_IN.search(text[: match.start()][-30:]))
        if before.endswith("(") and after[:1] in (")", ",", ";") and not _OPENS_ITEM.search(before):
            # "detecting the gap (Subtask A)"
            piece = tidy(_LIST_OPENING.split(before)[-1])
            entry.offer(piece, passage, 1 if len(mentions) > 1 else -1)
            if is_title(piece) and len(mentions) > 1 and re.search(r"tasks|tracks", text):
                _note_title(entry, re.sub(r"^(?:an?|the) ", "", piece), passage, -1)
            continue
        rest = _after_title(entry, after, passage)
        if not tidy(rest):
            # A label and a title stand alone, and the description is the next sentence.
            entry.offer(tidy(after), passage, 0 if tidy(after) and leads else _PASSING)
            for next_one in following if len(mentions) == 1 and leads else ():
                if not _mentions(next_one.text, own):
                    entry.offer(next_one.text, next_one, 2)
        elif _SET_OFF.match(rest):
            entry.offer(tidy(rest), passage, 3.5 if leads else 1)
        elif index == 0 and is_last and ": " not in before and "•" not in before:
            entry.offer(text, passage, 1 if leads or _ASKING_BEFORE.search(before[-30:]) else -1.5)
        else:
            piece = tidy(
                rest if rest.startswith(",") else text[match.start() : match.end("label")] + after
            )
            entry.offer(piece, passage, 1 if leads else -1.5)


def _starts_item(match: re.Match[str], text: str) -> bool:
    before = text[max(match.start() - 30, 0) : match.start()]
    return bool(_LEAD_IN.search(before) or _ASKING_BEFORE.search(before) or before.endswith("("))


def _after_title(entry: _Label, after: str, passage: Passage) -> str:
    """Note the title in "Subtask A (Gap Detection): decide ...", and return what follows it."""
    titled = _TITLE_AFTER.match(after)
    if not titled:
        return after
    title, rest = tidy(titled[titled.lastgroup or 0]), after[titled.end() :]
    is_capitalised = all(word[0].isupper() for word in title.split() if len(word) > 4)
    if not is_title(title) or _NO_TITLE.search(title):
        return after
    if is_capitalised or _SET_OFF.match(rest) or not titled["bracketed"]:
        _note_title(entry, title, passage, is_capitalised)
    return rest


def _note_title(entry: _Label, title: str, passage: Passage, weight: float) -> None:
    if title and not _NO_TITLE.search(title) and passage.part not in (*ELSEWHERE, Part.RESULTS):
        entry.titles.append((weight + (passage.part is Part.TASK), title))


def _read_heading(heading: str, opening: list[Passage], own: set[str], families: _Families) -> None:
    mentions = _mentions(heading, own)
    entries = [entry for match in mentions for entry in _entries(match, families)]
    for entry in entries:
        entry.offer(opening[0].text, opening[0], _PASSING)
    if len(entries) != 1:
        return
    title = tidy(heading.replace(mentions[0][0], "").replace("()", ""))
    title = title[1:].removesuffix(")") if title.startswith("(") else title
    _note_title(entries[0], title, opening[0], 1.5)
    for place, passage in enumerate(opening):
        if all(m["label"] == mentions[0]["label"] for m in _mentions(passage.text, own)):
            entries[0].offer(passage.text, passage, 1.5 * (not _NO_TITLE.search(title)) - place / 2)


def _runs(labels: dict[str, _Label]) -> Iterator[list[str]]:
    """The labels from the first on, without a gap: as "1, 2", and as "1a, 1b, 2"."""
    below: dict[int, list[str]] = defaultdict(list)
    for label in sorted(labels):
        digits = re.match(r"\d+", label)
        place = int(digits[0]) if digits else _ROMAN.get(label) or ord(label[0]) - ord("A") + 1
        below[place].append(label)
    tops: list[str] = []
    leaves: list[str] = []
    place = 0 if below[0] else 1
    while group := below[place]:
        parts = [label for label in group if not label.isdigit() and not label.isalpha()]
        whole = [label for label in group if label not in parts]
        if not whole:
            whole = [re.sub(r"(?<=\w)(?:\.\d|[a-f])$|(?<=[A-Z])\d$", "", parts[0])]
            for part in parts:
                labels[whole[0]].kinds += labels[part].kinds
                labels[whole[0]].offers += labels[part].offers
        tops += whole
        leaves += parts if len(parts) > 1 else whole
        place += 1
    if len(leaves) < 2:
        # "Subtask 4A" and "Subtask 4B" of a task that is the fourth of its event.
        leaves = max(([x for x in group if not x.isdigit()] for group in below.values()), key=len)
    for run in [leaves] if tops == leaves else [leaves, tops]:
        if 2 <= len(run) <= MOST_SUBTASKS:
            yield run
