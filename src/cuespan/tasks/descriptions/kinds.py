"""What kind of paper this is: only the organisers' overview has a task description to extract.

Titles mislead in both directions, so the abstract is read too, and in a whole paper the voice of
the body: organisers write of teams and submissions, participants of their own system.
"""

import re
from collections.abc import Sequence
from functools import cache

import numpy as np
from scipy import sparse

from cuespan.learn.choice import Floats
from cuespan.learn.model_folder import SHIPPED, open_model, unpack
from cuespan.learn.ngrams import hashed, ngrams, words
from cuespan.papers.paper import Paper

OVERVIEW = "overview"
REASONS = {
    "system": "it reads as a participant's system paper, not the organisers' overview",
    "regular": "it reads as an ordinary paper, not the overview of a shared task",
    "workshop": "it reads as a workshop summary, not the overview of a shared task",
}
KINDS = (OVERVIEW, *REASONS)

_OPENING = 2500  # characters
_BODY = 100_000
_LEAST_BODY = 3000
_BY_CHANCE = 3  # Any paper may use this many of either side's phrases.
_VOICE_WEIGHT = 2.5

_EVENT = (
    r"(?:shared tasks?|sub ?tasks?|challenges?|competitions?|campaigns?|s[ae]\w{1,3}eval|tracks?)"
)
_MANY = r"(?:0|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|\w+ty)"
_ORGANISER = [
    re.compile(pattern)
    for pattern in (
        r"\bparticipating (?:teams|systems|groups)\b|\bsubmitted (?:systems|runs)\b",
        r"\b(?:participants|teams) (?:\w+ )?(?:were|are|could|can|had to|have to|will|must|may) ",
        rf"\b{_MANY} (?:\w+ )?(?:teams|participants|groups|systems) (?:\w+ ){{0,4}}"
        r"(?:participat|submit|regist|took part|sign|enter)",
        r"\b(?:received|attracted) (?:\w+ ){0,4}(?:submissions|teams|participants|runs|systems)\b",
        r"\bwe (?:\w+ )?(?:organi[sz]ed?|asked|invited?|allowed|received|encouraged?|provided)\b",
        r"\b(?:to|for|by|all|most|many|some) (?:the )?(?:participants|teams)\b",
        r"\b(?:our|this year s) (?:shared task|competition|evaluation campaign|lab)\b"
        rf"|\b(?:edition|iteration) of (?:\w+ ){{1,3}}(?:{_EVENT}|lab)\b",
        r"\b(?:registered (?:teams|participants)|official submissions|teams (?:from|made|submitted)"
        r"|(?:winning|top|best performing) teams?)\b",
    )
]
_PARTICIPANT = [
    re.compile(pattern)
    for pattern in (
        r"\bour (?:\w+ ){0,2}(?:systems?|submissions?|team|entry|participation|runs?|solution)\b",
        r"\bwe (?:\w+ )?(?:participated?|submit(?:ted)?|rank(?:ed)?|placed?|took part|entered"
        r"|achieved?|secured?)\b",
        r"\b(?:rank|plac|finish|secur)\w* (?:\w+ )?(?:0 (?:st|nd|rd|th)|first|second|third|\w+th)\b"
        r"|\b0 (?:st|nd|rd|th) (?:place|position|rank|of|out|among|on the)\b",
        r"\b(?:by|from) the (?:\w+ ){0,2}organi[sz]ers\b|\borgani[sz]ers (?:have )?provided?\b",
        r"\bour (?:\w+ ){0,2}(?:approach|models?|method)\b|\bproposed (?:system|model|approach)\b",
    )
]
_ONLOOKER = re.compile(
    r"\b(?:survey|review|revisit|re ?analy[sz]|meta analy|recruit|interview|retrospect)\w*"
)
_EVENT_NAMED = re.compile(rf"\b{_EVENT}\b")
_TITLES = [
    re.compile(pattern)
    for pattern in (
        r"^(?:\S+ ){0,4}(?:at|@) .*(?:0|task)",
        r"\b(?:overview|findings|results|report|introduction to)\b",
        rf"^(?:the )?(?:\S+ ){{0,3}}(?:shared task|task 0|{_EVENT} 0)",
        r"\b(?:submissions?|participation|systems? (?:for|at|to|in|description)|team)\b",
        _EVENT_NAMED.pattern,
        r"\b(?:workshop|proceedings|preface|tutorial)\b",
    )
]


def features(papers: Sequence[Paper]) -> sparse.csr_array:
    """A row per paper, from its title and its abstract or, lacking one, its first paragraphs."""
    titles = [words(paper.title[:_OPENING]) for paper in papers]
    openings = [
        words((paper.abstract or paper.text[len(paper.title) :])[:_OPENING]) for paper in papers
    ]
    cues = [
        [
            *(bool(pattern.search(" ".join(title))) for pattern in _TITLES),
            *(
                bool(p.search(" ".join(opening)))
                for p in (*_ORGANISER, *_PARTICIPANT, _ONLOOKER, _EVENT_NAMED)
            ),
        ]
        for title, opening in zip(titles, openings, strict=True)
    ]
    grams = hashed(map(ngrams, openings)) + hashed(ngrams(title, "t:") for title in titles) / 2
    return sparse.hstack([grams, np.array(cues) / 5, np.ones((len(papers), 1))], format="csr")


def organiser_voice(paper: Paper) -> float:
    """Above zero if the body speaks as organisers do, below if it does not; 0 with no body."""
    if len(paper.text) - len(paper.abstract) < _LEAST_BODY:
        return 0.0
    body = " ".join(words(paper.text[:_BODY]))
    organiser = sum(min(len(pattern.findall(body)), 4) for pattern in _ORGANISER)
    participant = sum(min(len(pattern.findall(body)), 4) for pattern in _PARTICIPANT)
    return float(np.log((organiser + _BY_CHANCE) / (participant + _BY_CHANCE)))


def paper_kind(paper: Paper) -> str:
    return KINDS[int(np.argmax(_kind_scores(paper)))]


def overview_lead(paper: Paper) -> float:
    """The log odds of an overview against the likeliest other kind."""
    overview, *others = _kind_scores(paper)
    return float(overview - max(others))


def _kind_scores(paper: Paper) -> Floats:
    scores: Floats = (features([paper]) @ _shipped_weights())[0]
    scores[KINDS.index(OVERVIEW)] += _VOICE_WEIGHT * organiser_voice(paper)
    return scores


@cache
def _shipped_weights() -> Floats:
    weights = unpack(open_model(SHIPPED / "kinds", "paper-kinds").arrays())
    return np.column_stack([weights[kind] for kind in KINDS])
