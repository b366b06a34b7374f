"""The series of a task, read from its title: editions of a rerun task get the same key.

A task with a name of its own ("OffensEval", "NADI") is known by it. Otherwise it is known by its
subject, and by its host where that runs several tasks ("WMT", "Quality Estimation").
"""

import re
from collections.abc import Sequence

from cuespan.tasks.cards.card import Series
from cuespan.tasks.cards.fields.imprint import hosts
from cuespan.tasks.cards.fields.numbers import ORDINALS
from cuespan.tasks.cards.fields.passages import Part, Passage

_ORDINAL = rf"(?:{'|'.join(ORDINALS)}|\d+(?:st|nd|rd|th))"
_EVENT = r"(?:shared?[ -]tasks?|tasks?|challenges?|competition|(?:evaluation )?campaign|lab|track)"
_NUMBERED = re.compile(r"\b(?:shared )?task[ -]?#?\d{1,2}[a-z]?\b", re.I)
_FRAME = re.compile(
    r"\b(?:(?:an? |the )?(?:overview|findings|results|report|summary|introduction)"
    r"(?: (?:of|on|from|to|for)\b|(?= ?:|$))"
    rf"|(?:the )?{_ORDINAL}(?! language)(?: (?:edition|iteration)(?: of)?)?|edition [\d.]+(?: of)?"
    rf"|(?<!multi-){_EVENT}(?![ -]oriented)(?: (?:on|for|in|of)\b)?|workshop(?: on)?|proposal"
    r"|part \d|(?:19|20)\d\d|I{2,3})\b"
    r"|-Eval\b|['’]\d\d\b|['’]s\b",
    re.I,
)
_SMALL = {"the", "a", "an", "of", "on", "in", "for", "at", "and", "to", "from", "with", "using"}
_EDGE = re.compile(rf"^(?:\W|(?:{'|'.join(_SMALL)}|\d+)\b)+", re.I)
_OWN_NAME = re.compile(
    r"(?<![\w-])#?((?:[A-Z][a-z]+-(?=[A-Z]{2}))?[A-Za-z][A-Za-z\d]*[A-Z][A-Za-z\d]*"
    r"(?:-[A-Z\d][A-Za-z]+)*)",
    re.ASCII,
)
_JARGON = {
    *(
        "NLP",
        "NLG",
        "NLU",
        "NLI",
        "NER",
        "LLM",
        "LLMS",
        "AI",
        "MT",
        "QA",
        "QE",
        "ASR",
        "OCR",
        "POS",
    ),
    *("COVID", "AMR", "UCCA", "ESG", "RDF", "SQL", "WSD", "YOUTUBE", "WORDNET", "FRAMENET", "II"),
    *("III", "IV", "EHR", "RAG", "GENAI", "UD", "TV", "US", "MWE", "GPT", "CHATGPT", "BERT"),
}
_MARKS_NAME = re.compile(
    r"[ '’-]*(?:\d|\)|:|\+|and \w+ (?:shared )?task|, (?:[A-Z]\w+ing|an?|the)\b"
    r"|$|@|[–—-] |at\b|I{1,3}\b"
    rf"|{_EVENT}\b|evaluation\b)",
    re.I,
)
_WORD_AND_YEAR = re.compile(r"\b([A-Z][a-z]{2,}[é!]?|[A-Z]\w+!)(?:[ -]?20\d\d\b|\d\d\b| [Ll]ab\b)")
_VENUE_TAIL = re.compile(r"^\d*(?:[-–][A-Z]\w*[A-Z]\w*(?=[- ]+(?:20|@|[A-Z]\w*[A-Z])))*")
# Editions add and drop these words.
_PASSING = {
    *("multilingual", "crosslingual", "largescale", "finegrained", "automatic", "machine"),
    *("detection", "detecting", "identification", "identifying", "prediction", "predicting"),
}
_IS_SHARED = re.compile(
    rf"\b(?:shared?[ -]task|Challenge|campaign|{_ORDINAL}\b.*\b(?:{_EVENT}|workshop|evaluation))",
    re.I,
)
_IS_EVENT = re.compile(rf"\b(?:{_EVENT}|{_ORDINAL} (?:\w+ )?(?:edition|workshop))\b", re.I)


def find_series(passages: Sequence[Passage]) -> Series | None:
    if not passages or passages[0].part is not Part.TITLE:
        return None
    source = passages[0].source
    title = source.sentence
    # A title in two languages has the English one in brackets.
    if translated := re.search(r"\(([^()]{30,})\)$", title):
        title = translated[1] if not title[: translated.start()].isascii() else title
    venues, rest = hosts(title), title
    for venue in venues:
        # Its year goes with it, and so do the partners in "FinNLP-LLMFinLegal".
        end = venue.end + len(_VENUE_TAIL.findall(title[venue.end :])[0])
        rest = rest[: venue.start] + " " * (end - venue.start) + rest[end:]
    name, numbered = _own_name(rest), _NUMBERED.search(title)
    host = venues[0].name if venues else ""
    if name and numbered and title.find(name) < numbered.start():
        # A name before "Task 2" is the host's.
        host, rest = host or name, re.sub(rf"{re.escape(name)}\d*", "", rest, count=1)
        name = _own_name(rest)
    if name:
        return Series(name, _key(name), source)
    if venues and venues[0].is_doubtful and not numbered:
        return Series(host, _key(host), source)
    if not (host or numbered or _IS_SHARED.search(title)):
        return None
    # The findings of WMT as a whole are a series, whatever their slogan.
    subject = "" if host and "Conference on" in title else _subject(rest)
    event = _IS_EVENT.search(title)
    if venues and event and venues[0].start > event.start() and len(subject.split()) > 2:
        host = ""  # "... at EACL 2024" is where it met that year.
    words = {_key(word).removesuffix("s") for word in re.split(r"[ /]", subject)} - _SMALL
    key = " ".join(filter(None, [_key(host), *sorted(words - _PASSING or words)]))
    return Series(f"{host} {subject}".strip(), key, source) if key else None


def _own_name(title: str) -> str | None:
    if title.isupper():
        return None
    for match in _OWN_NAME.finditer(title):
        # "FinSim4-ESG" is an edition of FinSim; "PreTENS-Evaluating" is a name and a title.
        name = re.sub(r"(?<=[A-Za-z]{2})\d+(?:$|-.*)|-[A-Z][a-z]+ing$", "", match[1])
        is_marked = name != match[1] or _MARKS_NAME.match(title, match.end())
        ends_phrase = match.end() == len(title) or title[match.end()] == ":"
        follows_word = re.search(r"[a-z] $", title[: match.start()]) and not re.search(
            r"(?i)(?:overview|findings|results) of (?:the )?$", title[: match.start()]
        )
        is_jargon = name.upper().partition("-")[0] in _JARGON or len(name) < 3
        if is_marked and not is_jargon and not (ends_phrase and follows_word):
            return name
    named = _WORD_AND_YEAR.search(title)
    if named and not _FRAME.search(named[1]) and _is_opening(title[: named.start()]):
        return None if named[1].lower() in _SMALL else named[1]
    return None


def _is_opening(text: str) -> bool:
    return not _EDGE.sub("", _FRAME.sub("", text))


def _subject(title: str) -> str:
    """The first part of the title that says more than "Findings of the 2024 shared task"."""
    title = re.sub(r"\([^()]*\)", "", title)
    if (numbered := _NUMBERED.search(title)) and len(title[numbered.end() :].split()) > 2:
        title = title[numbered.start() :]
    parts = re.split(r":| [–—-] |[?!]", title)
    # A slogan may come before the part that names the event.
    first = next((index for index, part in enumerate(parts) if _IS_EVENT.search(part)), 0)
    for part in [*parts[first:], *parts[:first]]:
        words = _EDGE.sub("", _FRAME.sub(" ", _NUMBERED.sub(" ", part))).split()
        while words and (words[-1].lower() in _SMALL or not re.search(r"[^\W\d]", words[-1])):
            words.pop()
        if words:
            return " ".join(words).strip("-@,. ")
    return ""


def _key(name: str) -> str:
    letters = re.sub(r"[\W_]", "", name.casefold())
    return letters.replace("isation", "ization").replace("elling", "eling")
