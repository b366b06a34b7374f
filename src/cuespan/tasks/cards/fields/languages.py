"""The languages of a task's data. A paper that never names English does not get it."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from cuespan.tasks.cards.card import Value
from cuespan.tasks.cards.fields.evidence import Evidence
from cuespan.tasks.cards.fields.numbers import NUMBER, value_of
from cuespan.tasks.cards.fields.passages import ELSEWHERE, FRONT, Part, Passage
from cuespan.tasks.cards.fields.vocabulary import Mention, vocabulary

_CODES = {
    **{"ar": "Arabic", "bg": "Bulgarian", "bn": "Bengali", "ca": "Catalan", "cs": "Czech"},
    **{"da": "Danish", "de": "German", "el": "Greek", "en": "English", "es": "Spanish"},
    **{"et": "Estonian", "eu": "Basque", "fa": "Persian", "fi": "Finnish", "fr": "French"},
    **{"ga": "Irish", "gu": "Gujarati", "ha": "Hausa", "he": "Hebrew", "hi": "Hindi"},
    **{"hr": "Croatian", "hu": "Hungarian", "is": "Icelandic", "it": "Italian", "ja": "Japanese"},
    **{"kk": "Kazakh", "km": "Khmer", "ko": "Korean", "lt": "Lithuanian", "lv": "Latvian"},
    **{"ml": "Malayalam", "mr": "Marathi", "ne": "Nepali", "nl": "Dutch", "pl": "Polish"},
    **{"ps": "Pashto", "pt": "Portuguese", "ro": "Romanian", "ru": "Russian", "si": "Sinhala"},
    **{"sv": "Swedish", "ta": "Tamil", "te": "Telugu", "th": "Thai", "tr": "Turkish"},
    **{"uk": "Ukrainian", "ur": "Urdu", "vi": "Vietnamese", "zh": "Chinese"},
}
_PAIR = re.compile(r"(?<![\w/-])([a-z]{2})(?:[-–]| ?[→↔⇔⇒] ?)([a-z]{2})(?![\w-])", re.I)
_JOINT = r"(?: \([^()]{1,30}\))?(?:,? and |,? or |, )"
_NAME = r"([A-Z][^\W\d_A-Z]{2,}(?:[ -][A-Z][^\W\d_A-Z]+)?)"
_BETWEEN = re.compile(rf"{_JOINT}(?:{_NAME}{_JOINT}){{0,6}}")
_LAST = re.compile(rf"(?:, {_NAME}){{0,4}},? and {_NAME}(?=[.;)]| \([a-z]{{2,3}}\)| languages)")
_NOT_ITS_LANGUAGE = re.compile(
    r"(?:\b(?:other than|beyond|besides|apart from|except(?: for)?|outside(?: of)?|unlike|than"
    r"|(?:mostly|mainly|primarily|predominantly|largely|has|have) (?:\w+ )?(?:focused|cent\w+ed)"
    r"(?: \w+ly)? on|(?:been|largely|mostly) (?:limited|restricted|confined) to"
    r"|(?:high|rich)[- ]resourced? languages?,? (?:like|such as)|speakers? of|University of)"
    r" |\bnon-)$",
    re.I,
)
_NO_LANGUAGE_AFTER = re.compile(
    r"[- ](?:centric|speaking|gloss\w*|numerals|script|Universit\w+|Institute|Ministry|Government"
    r"|government"
    r"|National (?:Science|Research)|Science|Association|Society|Council|Foundation|Agency|team"
    r"|[Ww]ar)\b"
)
_OF_DATA = re.compile(
    r"\b(?:data\w*|corp(?:us|ora)|texts?|tweets|posts|documents|articles|sentences|comments|sets?"
    r"|languages?|(?:sub-?)?tasks?|tracks?|pairs?|treebanks?|words|news|reviews|Wikipedia)\b",
    re.I,
)
_OURS = re.compile(
    r"\b(?:we|our|participants|th(?:is|e) (?:shared )?(?:task|year|challenge|data\w*|corpus)"
    r"|(?:sub-?)?tracks?|sub-?tasks?|(?:training|test) (?:data|sets?)|provided|following)\b",
    re.I,
)
_WE = re.compile(r"\b(?:we|our|this (?:year|(?:shared )?task))\b", re.I)
_ASIDE = re.compile(
    r"\b(?:e\.g|for instance|(?:for|an) example|such as|future|plan to|would|could try)\b", re.I
)
_CITATION = re.compile(r"(?:19|20)\d\d[a-z]?[);]")
_HOW_MANY = re.compile(rf"\b({NUMBER}) (?:[\w-]+ ){{0,3}}languages\b", re.I)
_PLACE = {Part.TASK: 1, Part.DATA: 1, Part.INTRODUCTION: 0.5, Part.CONCLUSION: 0.5}
_LEAST = 3
_FRONT_WEIGHT = 6
_LISTED_WEIGHT = 4


def find_languages(passages: Sequence[Passage]) -> tuple[Value, ...]:
    evidence = Evidence()
    first: dict[str, int] = {}
    announced = 0
    for passage in passages:
        if passage.part in FRONT and "languages" in passage.folded:
            announced = max([announced, *map(value_of, _HOW_MANY.findall(passage.text))])
        names = [] if passage.part is Part.RELATED else list(dict.fromkeys(_names(passage)))
        weight = _weight(passage, len(names)) if names else None
        for name in names if weight is not None else ():
            evidence.add(name, weight or 0, passage.source)
            first.setdefault(name, len(first))
    stated = [name for name, weight in evidence.best.items() if weight >= _FRONT_WEIGHT]
    if stated and len(stated) >= announced:
        # The front has named them, so the body adds only what it lists as the task's own.
        least = _FRONT_WEIGHT if announced else _LISTED_WEIGHT
        found = [value for value in evidence.values(least) if evidence.best[value.name] >= least]
    else:
        # The languages of examples are named often, but never as those of the data.
        found = [value for value in evidence.values(_LEAST) if evidence.best[value.name] > 1]
        if found and announced:
            found = found[
                : max(announced, sum(w >= _LISTED_WEIGHT for w in evidence.best.values()))
            ]
        elif found:
            least_score = min(evidence.score(found[0].name) - 1.5, 4)
            found = [value for value in found if evidence.score(value.name) >= least_score]
    return tuple(sorted(found, key=lambda value: first[value.name]))


def _weight(passage: Passage, count: int) -> float | None:
    text = passage.text
    if passage.part in FRONT:
        return 1 if passage.looks_back and not _OURS.search(text) else _FRONT_WEIGHT
    if passage.looks_back or passage.part in ELSEWHERE:
        return None
    of_data, ours = bool(_OF_DATA.search(text)), bool(_OURS.search(text))
    cites = passage.part is not Part.DATA and _CITATION.search(text) and not _WE.search(text)
    if cites or _ASIDE.search(text):
        return None
    is_counted = count in map(value_of, _HOW_MANY.findall(text))
    if count > 1 and of_data and passage.part in _PLACE and (is_counted or (ours and count > 2)):
        return _LISTED_WEIGHT
    return _PLACE.get(passage.part, 0) + of_data + ours


def _names(passage: Passage) -> Iterator[str]:
    text = passage.text
    mentions = [m for m in vocabulary("languages").find(passage) if not m.is_doubtful]
    unlisted = list(_unlisted(text, mentions))
    for mention in sorted([*mentions, *unlisted], key=lambda mention: mention.start):
        before = text[max(mention.start - 50, 0) : mention.start]
        if not (_NOT_ITS_LANGUAGE.search(before) or _NO_LANGUAGE_AFTER.match(text, mention.end)):
            is_signed = text.startswith((" Sign Language", " sign language"), mention.end)
            yield f"{mention.name} Sign Language" if is_signed else mention.name
    if "en" in passage.folded or "de" in passage.folded:
        for pair in _PAIR.findall(text):
            if all(code.lower() in _CODES for code in pair):
                yield from (_CODES[code.lower()] for code in pair)


def _unlisted(text: str, known: Sequence[Mention]) -> Iterator[Mention]:
    """No list has every language, but a name in the middle of a row of languages is one."""
    gaps = [_BETWEEN.fullmatch(text, left.end, right.start) for left, right in pairwise(known)]
    if gaps and gaps[-1]:
        gaps.append(_LAST.match(text, known[-1].end))
    for gap in filter(None, gaps):
        plain = re.sub(r"\([^()]*\)", lambda bracket: " " * len(bracket[0]), gap[0])
        for name in re.finditer(_NAME, plain):
            yield Mention(name[0], gap.start() + name.start(), gap.start() + name.end(), False)
