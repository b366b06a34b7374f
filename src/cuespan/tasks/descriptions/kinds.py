"""What kind of paper this is: only the organisers' overview has a task description to extract.

Titles mislead in both directions, so the abstract is read too, and in a whole paper the voice of
the body: organisers write of teams and submissions, participants of their own system. A record
with nothing but a title has weights of its own.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice
from typing import Self

import numpy as np
from scipy import sparse

from cuespan.learn.choice import Floats
from cuespan.learn.model_folder import SHIPPED, Arrays, open_model, pack, unpack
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
_MOST_MENTIONS = 4  # of one phrase

_EVENT = (
    r"(?:shared tasks?|sub ?tasks?|challenges?|competitions?|campaigns?|s[ae]\w{1,3}eval|tracks?"
    r"|contests?|bake ?offs?)"
)
_ENTRANTS = r"(?:teams|participants|groups|entrants|competitors|contestants)"
_ENTRIES = r"(?:systems|runs|submissions|entries|methods|algorithms|solutions|models|agents)"
_MANY = r"(?:0|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|\w+ty)"
_ORGANISER = [
    re.compile(pattern)
    for pattern in (
        rf"\b(?:participating|submitted|competing) (?:{_ENTRANTS}|{_ENTRIES})\b",
        rf"\b{_MANY} (?:\w+ )?(?:{_ENTRANTS}|{_ENTRIES}) (?:\w+ ){{0,4}}"
        r"(?:participat|submit|regist|took part|sign|enter|compet|sent)",
        rf"\b(?:received|attracted|drew) (?:\w+ ){{0,4}}(?:{_ENTRANTS}|{_ENTRIES})\b",
        r"\b(?:our|this year s) (?:shared task|competition|contest|evaluation campaign|lab)\b"
        rf"|\b(?:edition|iteration) of (?:\w+ ){{1,3}}(?:{_EVENT}|lab)\b",
        r"\b(?:registered (?:teams|participants)|official submissions|teams (?:from|made|submitted)"
        r"|(?:winning|top|best performing) teams?)\b",
        rf"\b{_ENTRIES} (?:\w+ )?(?:from|by) {_MANY} (?:\w+ ){{0,2}}{_ENTRANTS}\b",
    )
]
# Authors of studies on people say these too.
_HOST = [
    re.compile(pattern)
    for pattern in (
        rf"\b{_ENTRANTS} (?:\w+ )?(?:were|are|could|can|had to|have to|will|must|may) ",
        r"\bwe (?:\w+ )?(?:organi[sz]ed?|asked|invited?|allowed|received|encouraged?|provided"
        r"|held|hosted|launched)\b",
        r"\b(?:to|for|by|all|most|many|some) (?:the )?(?:participants|teams|entrants)\b",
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
        rf"\b(?:for|to|in|at) (?:the )?(?:\S+ ){{0,6}}(?:{_EVENT}|task)\b",
        r"^(?:\S+ ){1,3}: ",
        r"\b(?:using|with|based|applying|approach|via)\b",
    )
]


def title_features(papers: Sequence[Paper]) -> sparse.csr_array:
    """A row per paper: hashed n-grams, the shapes of title that it has, and a constant."""
    titles = [words(paper.title[:_OPENING]) for paper in papers]
    grams = hashed(ngrams([*title, "$"], "t:") for title in titles)
    return _rows(grams, [_found(_TITLES, title) for title in titles])


def abstract_features(papers: Sequence[Paper]) -> sparse.csr_array:
    """The same of the title and the abstract or, lacking one, the first paragraphs."""
    titles = [words(paper.title[:_OPENING]) for paper in papers]
    openings = [words(_opening(paper)) for paper in papers]
    cues = [
        _found(_TITLES, title)
        + _found([*_ORGANISER, *_HOST, *_PARTICIPANT, _ONLOOKER, _EVENT_NAMED], opening)
        for title, opening in zip(titles, openings, strict=True)
    ]
    grams = hashed(map(ngrams, openings)) + hashed(ngrams(title, "t:") for title in titles) / 2
    return _rows(grams, cues)


def has_only_title(paper: Paper) -> bool:
    return not paper.paragraphs


def _opening(paper: Paper) -> str:
    return (paper.abstract or paper.text[len(paper.title) :])[:_OPENING]


def _found(patterns: Sequence[re.Pattern[str]], tokens: list[str]) -> list[bool]:
    text = " ".join(tokens)
    return [bool(pattern.search(text)) for pattern in patterns]


def _rows(grams: sparse.csr_array, cues: list[list[bool]]) -> sparse.csr_array:
    return sparse.hstack([grams, np.array(cues) / 5, np.ones((len(cues), 1))], format="csr")


def body_features(paper: Paper, lead: float) -> Floats:
    """The abstract's ``lead``, and how often the body speaks as organisers and as participants."""
    body = " ".join(words(paper.text[:_BODY]))
    counts = [
        sum(len(list(islice(pattern.finditer(body), _MOST_MENTIONS))) for pattern in side)
        for side in (_ORGANISER, _HOST, _PARTICIPANT, [_EVENT_NAMED])
    ]
    return np.array([lead, *np.log1p(counts), 1])


def lead_of(scores: Floats) -> float:
    """The log odds of an overview against the likeliest other kind."""
    overview, *others = scores
    return float(overview - max(others))


@dataclass(frozen=True)
class KindClassifier:
    title: Floats  # features by kinds
    abstract: Floats  # likewise
    body: Floats  # gives a whole paper's lead

    @classmethod
    def of(cls, arrays: Arrays) -> Self:
        found = unpack(arrays)
        title, abstract = (
            np.column_stack([found[f"{part}.{kind}"] for kind in KINDS])
            for part in ("title", "abstract")
        )
        return cls(title, abstract, found["body"])

    def arrays(self) -> Arrays:
        columns = {
            f"{part}.{kind}": column
            for part, weights in (("title", self.title), ("abstract", self.abstract))
            for kind, column in zip(KINDS, weights.T, strict=True)
        }
        return pack({**columns, "body": self.body})

    def scores(self, paper: Paper) -> Floats:
        scores: Floats
        if has_only_title(paper):
            scores = (title_features([paper]) @ self.title)[0]
        else:
            scores = (abstract_features([paper]) @ self.abstract)[0]
        if len(paper.text) - len(paper.abstract) >= _LEAST_BODY:
            scores[0] = scores[1:].max() + body_features(paper, lead_of(scores)) @ self.body
        return scores

    def kind(self, paper: Paper) -> str:
        return KINDS[int(np.argmax(self.scores(paper)))]


def paper_kind(paper: Paper) -> str:
    return _shipped().kind(paper)


def overview_lead(paper: Paper) -> float:
    return lead_of(_shipped().scores(paper))


@cache
def _shipped() -> KindClassifier:
    return KindClassifier.of(open_model(SHIPPED / "kinds", "paper-kinds").arrays())
