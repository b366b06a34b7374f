"""A paper's sentences, each with its words and the part of the paper that it lies in."""

import re
from enum import Enum, auto
from functools import cached_property

from cuespan.papers.paper import Paper
from cuespan.papers.sentences import split_sentences
from cuespan.tasks.cards.card import Source

WORD = re.compile(r"[^\W_]+|\+\+")
# Longer "sentences" are tables or lists that lost their layout.
LONGEST_SENTENCE = 2000


class Part(Enum):
    TITLE = auto()
    ABSTRACT = auto()
    INTRODUCTION = auto()
    TASK = auto()
    DATA = auto()
    EVALUATION = auto()
    RESULTS = auto()
    CONCLUSION = auto()
    SYSTEMS = auto()  # how participants and baselines work
    RELATED = auto()  # other people's work, plans and thanks
    OTHER = auto()


FRONT = (Part.TITLE, Part.ABSTRACT)
ELSEWHERE = (Part.SYSTEMS, Part.RELATED)

_HEADINGS = {
    Part.ABSTRACT: r"^abstract$",
    Part.CONCLUSION: r"conclu|^summary$|final remarks",
    Part.RELATED: r"(?:related|previous|prior|past|future|existing) |literature|acknowledg"
    r"|state of the art|bibliograph|references",
    Part.INTRODUCTION: r"^introduction|^motivation",
    Part.EVALUATION: r"metric|measure|scoring|scorer|criteri|^evaluation(?! (?:data|results|set))"
    r"|evaluation$",
    Part.RESULTS: r"result|ranking|leaderboard|discussion|analysis$|findings|participation",
    Part.SYSTEMS: r"participa|submi|system|baseline|approaches|^methods$|\bteams?\b|models",
    Part.DATA: r"data|corpus|corpora|annotat|resources|languages|(?:test|training) sets?",
    Part.TASK: r"task|track|challenge|problem|definition|competition",
}
_HEADING_PATTERNS = {part: re.compile(pattern, re.I) for part, pattern in _HEADINGS.items()}
_EARLIER = re.compile(
    r"\b(?:(?:last|previous|past|prior|earlier|next|future|preceding) (?:\w+ )?(?:years?|editions?"
    r"|iterations?|works?|studies|research|(?:shared )?tasks?|campaigns?|evaluations?|challenges?)"
    r"|existing|to date|so far|predecessor)\b",
    re.I,
)
_PRESENT = re.compile(
    r"\b(?:this (?:year|edition|iteration)|(?:as|like) (?:in|with)|as last|following"
    r"|similar(?:ly)? to"
    r"|same (?:\w+ ){0,3}as|in line with|consistent with|building on|unlike|in contrast)\b",
    re.I,
)
YEAR = re.compile(r"(?<!\d)(?:199|20[0-4])\d(?!\d)")
# "In 2021, ..." and "The SemEval-2019 task ...", but not "The CoNLL-2003 data ...".
_OPENS_WITH_YEAR = re.compile(
    rf"(?:(?:In|At|For) )?(?:[Tt]he )?(?:[A-Z][A-Za-z]+[ -]?)?({YEAR.pattern})"
    r"(?!.{0,30}\b(?:data|corp|scor|test|train|set))"
)


class Words:
    def __init__(self, text: str) -> None:
        self.text = text
        self.words = WORD.findall(text)
        self.folded = [word.lower() for word in self.words]

    @cached_property
    def places(self) -> list[tuple[int, int]]:
        return [word.span() for word in WORD.finditer(self.text)]


class Passage(Words):
    def __init__(self, source: Source, part: Part, section: int, year: int | None) -> None:
        super().__init__(source.sentence)
        self.source = source
        self.part = part
        self.section = section  # index into Paper.sections; -1 for the title
        self.year = year  # of the task

    @cached_property
    def looks_back(self) -> bool:
        """Whether it speaks of earlier work or another edition, rather than of this task."""
        if self.part is Part.RELATED:
            return True
        return bool(_EARLIER.search(self.text) or self.is_dated) and not _PRESENT.search(self.text)

    @cached_property
    def is_dated(self) -> bool:
        """Whether it opens with an earlier year than the task's, and does not come back to it."""
        dated = _OPENS_WITH_YEAR.match(self.text)
        return bool(
            dated and self.year and int(dated[1]) < self.year and str(self.year) not in self.text
        )


def read_passages(paper: Paper, year: int | None) -> list[Passage]:
    # An overview can be printed in the year after its task.
    if year and str(year - 1) in YEAR.findall(paper.title) and str(year) not in paper.title:
        year -= 1
    parts = _parts(paper)
    passages = []
    for sentence in split_sentences(paper):
        if len(sentence.text) > LONGEST_SENTENCE:
            continue
        is_title = sentence.section < 0
        source = Source(
            sentence=sentence.text,
            start=sentence.start,
            end=sentence.end,
            section="Title" if is_title else sentence.heading,
            page=paper.page_at(sentence.start),
        )
        part = Part.TITLE if is_title else parts[sentence.section]
        passages.append(Passage(source, part, sentence.section, year))
    return passages


def _parts(paper: Paper) -> list[Part]:
    """A subsection with a heading that says nothing belongs to the part above it."""
    parts: list[Part] = []
    above: list[tuple[int, Part]] = []
    for section in paper.sections:
        while above and above[-1][0] >= section.level:
            above.pop()
        outer = above[-1][1] if above else Part.OTHER
        named = (part for part, p in _HEADING_PATTERNS.items() if p.search(section.heading))
        part = next(named, outer) if section.heading or parts else Part.ABSTRACT
        if outer is Part.RELATED or (outer in (Part.SYSTEMS, Part.RESULTS) and part is Part.TASK):
            part = outer
        parts.append(part)
        above.append((section.level, Part.OTHER if part is Part.ABSTRACT else part))
    return parts
