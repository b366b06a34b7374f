"""Cheap signs that a sentence is the task description: its words, its place, its neighbours."""

import re
from collections import Counter
from itertools import pairwise

import numpy as np
from scipy import sparse

from cuespan.learn.choice import Floats
from cuespan.learn.ngrams import BUCKETS, hashed, ngrams, words
from cuespan.papers.document import Document

_FRAME_WEIGHT = 0.55
_TOPIC_MEASURES = 3
_LONGEST_HEADING = 200

_ACTIONS = (
    r"(?:predict|classif|identif|detect|extract|determin|assign|generat|rank|label|recogni[sz]"
    r"|disambiguat|produc|find|decid|translat|retriev|pars|select|distinguish|annotat|estimat"
    r"|answer|return|resolv|tag|link|categori[sz]|summari[sz]|correct|match|map|rat)"
)
_SOLVERS = r"(?:participants?|participating \w+|systems?|teams?|competitors|models?)"
_PATTERNS = [
    re.compile(pattern)
    for pattern in (
        r"^(?:\w+ ){0,3}given\b|[:(] given\b",
        r"\b(?:given|for each)\b",
        rf"\b{_SOLVERS} (?:\w+ ){{0,3}}(?:asked|required|invited|challenged|expected|tasked|must"
        r"|should|requested|supposed|(?:ha(?:d|s|ve)|needs?|needed|are|were) to)\b",
        rf"\b(?:ask|requir|invit|challeng)\w* (?:\w+ ){{0,2}}{_SOLVERS} to\b",
        r"\b(?:goal|aim|objective|purpose|task)s? (?:\w+ ){0,8}(?:is|was) to\b",
        r"\b(?:sub)?(?:task|challenge|track)s? (?:\w+ ){0,4}(?:consist|involv|requir|focus|aim|seek"
        r"|concern|address|ask|deal)",
        r"\btask (?:of|on|for) \w+ing\b",
        rf"\b(?:to|must|should) (?:\w+ly )?{_ACTIONS}[ey]?\b",
        rf"\b{_ACTIONS}y?ing\b",
        r"\bautomatic(?:ally)?\b",
        r"\bwhether\b|\beither\b",
        r"\b(?:two|three|four|five|0) (?:\w+ )?(?:sub ?)?tasks\b",
        r"\b(?:sub ?task|track) (?:[a-e]|0)\b",
        r"\btask\b",
        r"\b(?:this|the|our) (?:shared )?task\b",
        r"\b(?:this|the) paper\b|\bwe (?:present|describe|report)\b",
        r"\b(?:encourag|promot|foster|stimulat|advanc|catalyz|facilitat|spur|motivat)\w+"
        r"|\bprovide an? (?:\w+ )?(?:framework|benchmark|forum|platform|testbed)",
        r"\b(?:annotators?|workers?|turkers?|judges|raters?|crowd\w*|manually)\b",
        r"\b(?:results?|submissions?|submitted|best|baselines?|scores?|participated|achieved)\b",
        r"\bet al\b",
        r"\b(?:table|figure|section) 0",
        r"\bfor (?:example|instance)\b|\be g\b",
        r"\b(?:previous|last year|prior|earlier|past)\b",
        r"^(?:however|but|while|although|also|finally|therefore|thus|such|these|they|it)\b",
        r"\bas follows\b|\b(?:defined?|formulated?|framed?) (?:\w+ ){0,4}as\b",
    )
]
_INSTRUCTING = slice(0, 8)  # the patterns above that speak of what systems do
_HEADINGS = [
    re.compile(pattern)
    for pattern in (
        r"^abstract",
        r"introduction|motivation",
        r"\b(?:tasks?|problem|challenge)\b",
        r"description|definition|overview|formulation|set ?up",
        r"conclu|summary|discussion",
        r"related|background|previous",
        r"data|corp|annotat|resource",
        r"evaluat|result|system|baseline|participa|analys",
        r"sub ?task|track|task (?:[a-e]|0)\b",
    )
]
_COMMON = frozenset(
    words(
        "a an and are as at be by for from in is it of on or that the this to was we were with "
        "0 : ; ( task tasks shared semeval overview findings results report"
    )
)


def stems(tokens: list[str]) -> set[str]:
    """Content words, cut short so that "detecting" meets "detection"."""
    return {token[:5] for token in tokens if token not in _COMMON}


def describe(document: Document) -> sparse.csr_array:
    """A row per sentence: hashed n-grams, then a few dozen measures."""
    tokens = [words(sentence.text) for sentence in document.sentences]
    cues = np.array([_matches(_PATTERNS, " ".join(row)) for row in tokens], dtype=np.float64)
    topic = _topic(document, tokens)
    instructs = cues[:, _INSTRUCTING].max(axis=1)
    is_title = np.array([sentence.section < 0 for sentence in document.sentences])
    measures = np.column_stack(
        [
            cues,
            topic,
            _places(document),
            _lengths(np.array([len(row) for row in tokens])),
            instructs,
            instructs * topic[:, 0],
            instructs * (np.cumsum(instructs) == 1),
            instructs * np.log1p(np.cumsum(instructs)) / 2,
            np.concatenate([[0], instructs[:-1]]),
            np.concatenate([instructs[1:], [0]]),
        ]
    )
    measures[is_title] = 0  # A title is no sentence: one weight speaks for it.
    grams = hashed(map(ngrams, tokens)) + _FRAME_WEIGHT * hashed(
        _frame(sentence.heading, row)
        for sentence, row in zip(document.sentences, tokens, strict=True)
    )
    return sparse.hstack([grams, np.column_stack([measures, is_title])], format="csr")


def neighbours(rows: sparse.csr_array, chosen: list[int]) -> Floats:
    """The wording and topic measures of the sentences before and after each chosen one."""
    measures = rows[:, BUCKETS : BUCKETS + len(_PATTERNS) + _TOPIC_MEASURES].toarray()
    padded = np.pad(measures, ((1, 1), (0, 0)))
    return np.hstack([padded[chosen], padded[np.add(chosen, 2)]])


def _frame(heading: str, tokens: list[str]) -> list[str]:
    """The heading's words, and how the sentence opens."""
    openings = [f"opens:{' '.join(tokens[:count])}" for count in (1, 2, 3)]
    return [f"under:{word}" for word in words(heading[:_LONGEST_HEADING])] + openings


def _matches(patterns: list[re.Pattern[str]], text: str) -> list[bool]:
    return [bool(pattern.search(text)) for pattern in patterns]


def _topic(document: Document, tokens: list[list[str]]) -> Floats:
    """How near each sentence is to the title, and to what the whole paper talks about."""
    content = [stems(row) for row in tokens]
    title = stems(words(document.title))
    spread = Counter(stem for row in content for stem in row)
    top = max(spread.values(), default=1)
    return np.array(
        [
            [
                len(row & title) / max(len(title), 1),
                min(len(row & title), 3) / 3,
                sum((spread[stem] / top) ** 0.5 for stem in sorted(row)) / (len(row) + 2) * 3,
            ]
            for row in content
        ]
    )


def _places(document: Document) -> Floats:
    headings = {
        heading: _matches(_HEADINGS, " ".join(words(heading)))
        for heading in {sentence.heading for sentence in document.sentences}
    }
    changes = [a.section != b.section for a, b in pairwise(document.sentences)]
    return np.array(
        [
            [
                *headings[sentence.heading],
                position.in_section == 1,
                position.in_section == 2,
                np.log(position.in_section) / 2,
                np.log(position.in_paper) / 2,
                position.paper_quadrant == 1,
                position.section_quadrant == 4,
                position.in_section <= 2 and headings[sentence.heading][2],
                position.in_section <= 2 and headings[sentence.heading][0],
                np.log1p(section) / 2,
            ]
            for sentence, position, section in zip(
                document.sentences, document.positions, np.cumsum([0, *changes]), strict=True
            )
        ],
        dtype=np.float64,
    )


def _lengths(counts: Floats) -> Floats:
    return np.column_stack([np.log1p(np.minimum(counts, 60)), counts < 10, counts > 70])
