"""Whether a description runs on into the sentence beside it."""

import re
from collections.abc import Sequence

import numpy as np
from scipy.special import expit

from cuespan.learn.choice import Floats, fit_choice
from cuespan.papers.document import Document, Example
from cuespan.spans import Span
from cuespan.tasks.descriptions.systems.default.reading import Reader

MAX_SENTENCES = 4

_PART = r"(?:(?:sub-?)?task|track|phase|step|part)"
_ITEM = re.compile(
    rf"(?:\w+,? ){{0,2}}(?:{_PART} ?(?:[a-e]|\d|i+)\b|(?:first|second|third|fourth|last|other) "
    rf"(?:\S+ )?(?:{_PART}|one)\b)|\(?(?:\d|[a-e]|i+|iv)[.)] |• |(?:second|third)(?:ly)?,",
    re.IGNORECASE,
)
_FIRST_ITEM = re.compile(
    rf"\b{_PART} ?(?:a|1|i)\b|\bfirst (?:\S+ )?{_PART}|(?:^|[ (])(?:1|a|i)[.)] ", re.IGNORECASE
)
_LATER_ITEM = re.compile(rf"\b{_PART} ?(?:b|2|ii)\b|\bsecond\b|[ (](?:2|b|ii)[.)] ", re.IGNORECASE)
_ANNOUNCES = re.compile(rf"\b(?:two|three|four|\d) (?:\S+ )?{_PART}s\b", re.IGNORECASE)
_GOES_ON = re.compile(
    r"\bthen\b|\balso\b|^(?:in addition|additionally|for each|in particular|instead|it \w+s)\b",
    re.IGNORECASE,
)
_OUTCOME = re.compile(r"\b(?:attracted|received|participated|submitted|achieved|submissions)\b")
_FEATURES = 10


def _features(document: Document, before: int, forward: bool, reader: Reader) -> Floats | None:
    """Signs that sentence ``before`` and the next are one description; None if they cannot be."""
    if before < 0 or before + 1 >= len(document.sentences):
        return None
    first, second = document.sentences[before], document.sentences[before + 1]
    joined = (second if forward else first).text
    if first.section != second.section or _OUTCOME.search(joined):
        return None
    item = bool(_ITEM.match(second.text))
    unfinished = not _LATER_ITEM.search(first.text)
    return np.array(
        [
            3.0,  # A large constant, so that the penalty barely holds the bias back.
            forward,
            item,
            item and bool(_ITEM.match(first.text)),
            item and unfinished and bool(_FIRST_ITEM.search(first.text)),
            item and unfinished and bool(_ANNOUNCES.search(first.text)),
            item and not unfinished and not _ITEM.match(first.text),
            bool(_GOES_ON.search(second.text)),
            expit(reader.read(joined).rating[1]),
            len(joined) > 400,
        ],
        dtype=np.float64,
    )


def fit_extending(examples: Sequence[Example], reader: Reader) -> Floats:
    groups, targets = [], []
    for example in examples:
        for at in np.flatnonzero(example.labels).tolist():
            for before, forward in ((at, True), (at - 1, False)):
                features = _features(example.document, before, forward, reader)
                if features is not None:
                    joined = example.labels[before] and example.labels[before + 1]
                    groups.append(np.array([features, np.zeros(_FEATURES)]))
                    targets.append(np.array([joined, not joined]))
    return fit_choice(groups, targets, 0.5) if groups else np.zeros(_FEATURES)


def extend(document: Document, at: int, taken: set[int], reader: Reader, weights: Floats) -> Span:
    """The sentences of the description that holds sentence ``at``, none of them ``taken``."""

    def joins(before: int, forward: bool) -> bool:
        features = _features(document, before, forward, reader)
        return features is not None and bool(features @ weights > 0)

    start, end = at, at + 1
    while end - start < MAX_SENTENCES and end not in taken and joins(end - 1, True):
        end += 1
    while end - start < MAX_SENTENCES and start - 1 not in taken and joins(start - 1, False):
        start -= 1
    return Span(start, end)


def with_antecedent(document: Document, sentences: Span, taken: set[int]) -> Span:
    """With the sentence that an opening pronoun points back to, if that is free."""
    before = sentences.start - 1
    if before < 0 or before in taken:
        return sentences
    if document.sentences[before].section != document.sentences[sentences.start].section:
        return sentences
    return Span(before, sentences.end)
