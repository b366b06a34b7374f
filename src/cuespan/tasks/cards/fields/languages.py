"""The languages of a task's data. A paper that never names English does not get it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from cuespan.papers.paper import Table
from cuespan.tasks.cards.card import Value
from cuespan.tasks.cards.fields.context import (
    Found,
    Rankers,
    around,
    cue_kinds,
    place,
    shipped,
    size,
    values,
    with_counts,
)
from cuespan.tasks.cards.fields.numbers import NUMBER, value_of
from cuespan.tasks.cards.fields.passages import Passage, Words
from cuespan.tasks.cards.fields.vocabulary import Mention, vocabulary
from cuespan.tasks.cards.ranker import Candidate, marks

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
# "The French King" speaks of a nation.
_OF_A_NATION = re.compile(
    r" (?:king|queen|emperor|president|government|parliament|minist\w+|army|troops|forces|fleet"
    r"|revolution|empire|war|universit\w+|institute|society|council|foundation|agency)s?\b",
    re.I,
)
_CAPITAL = re.compile(r" [A-Z][a-z]")
_HOW_MANY = re.compile(rf"\b({NUMBER}) (?:[\w-]+ ){{0,3}}languages\b", re.I)


def find_languages(
    passages: Sequence[Passage], tables: Sequence[Table] = (), rankers: Rankers = shipped
) -> tuple[Value, ...]:
    """In the paper's order."""
    found = language_candidates(passages, tables)
    chosen = {choice.value: choice for choice in rankers("languages").accepted(found)}
    return values(chosen[name] for name in dict.fromkeys(c.value for c in found) if name in chosen)


def language_candidates(passages: Sequence[Passage], tables: Sequence[Table]) -> list[Found]:
    counting = (passage.text for passage in passages if "languages" in passage.folded)
    announced = {value_of(count) for text in counting for count in _HOW_MANY.findall(text)}
    found = []
    for passage in passages:
        mentions = list(_mentions(passage))
        together = len({mention.name for mention in mentions})
        for name, start, end, is_doubtful in mentions:
            features = around(passage, start, end) | {
                f"together:{size(together)}": 1.0,
                f"as announced:{together in announced}": 1.0,
                f"doubtful:{is_doubtful}": 1.0,
                f"in a name:{bool(_CAPITAL.match(passage.text, end))}": 1.0,
                f"English:{name == 'English'}": 1.0,
            }
            found.append(Candidate(name, features, passage.source))
    for table in tables:
        found += _in_table(table, passages, announced)
    # Where the paper counts its languages, those that it names most are likely to be them.
    order = {name: at for at, (name, _) in enumerate(Counter(c.value for c in found).most_common())}
    for name, features, _ in found:
        features[f"within count:{announced and order[name] < max(announced)}"] = 1.0
    return with_counts(found, passages)


def _in_table(table: Table, passages: Sequence[Passage], announced: set[int]) -> list[Found]:
    """The cells that name a language. Their evidence is the sentence that cites the table."""
    cells = (cell for row in table.rows for cell in row if cell[:1].isupper())
    names = dict.fromkeys(
        m.name for cell in cells for m in vocabulary("languages").find(Words(cell))
    )
    cites = re.compile(rf"\bTab(?:les?|\.) {re.escape(table.number or '?')}\b")
    citing = next((passage for passage in passages if names and cites.search(passage.text)), None)
    if not citing:
        return []
    features = {
        "table": 1.0,
        f"in table:{size(len(names))}": 1.0,
        f"as announced:{len(names) in announced}": 1.0,
        **place(citing),
        **marks("caption cue", cue_kinds(table.caption), 0.5),
    }
    return [Candidate(name, dict(features), citing.source) for name in names]


def _mentions(passage: Passage) -> Iterator[Mention]:
    text = passage.text
    listed = vocabulary("languages").find(passage)
    known = [m for m in listed if not (m.is_doubtful or _OF_A_NATION.match(text, m.end))]
    for mention in sorted([*known, *_unlisted(text, known)], key=lambda mention: mention.start):
        is_signed = text.startswith((" Sign Language", " sign language"), mention.end)
        yield mention._replace(name=f"{mention.name} Sign Language") if is_signed else mention
    for pair in _PAIR.finditer(text) if "en" in passage.folded or "de" in passage.folded else ():
        if all(code.lower() in _CODES for code in pair.groups()):
            yield from (
                Mention(_CODES[code.lower()], *pair.span(), False) for code in pair.groups()
            )


def _unlisted(text: str, known: Sequence[Mention]) -> Iterator[Mention]:
    """No list has every language, but a name in the middle of a row of languages is one."""
    gaps = [_BETWEEN.fullmatch(text, left.end, right.start) for left, right in pairwise(known)]
    if gaps and gaps[-1]:
        gaps.append(_LAST.match(text, known[-1].end))
    for gap in filter(None, gaps):
        plain = re.sub(r"\([^()]*\)", lambda bracket: " " * len(bracket[0]), gap[0])
        for name in re.finditer(_NAME, plain):
            yield Mention(name[0], gap.start() + name.start(), gap.start() + name.end(), True)
