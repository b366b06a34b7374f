"""What the ways of finding subtasks share."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from cuespan.papers.paper import Paper
from cuespan.tasks.cards.fields.passages import Part, Passage

MOST_SUBTASKS = 20
LONGEST_HEADING = 200
KIND = r"(?:sub[- ]?)?(?:task|track|challenge)"
KIND_WORDS = {
    f"{sub}{kind}{plural}"
    for sub in ("", "sub")
    for kind in ("task", "track", "challenge")
    for plural in ("", "s")
}

_ASKS = re.compile(
    r"\b(?:goal|aim(?:s|ed)?|objective|ask(?:s|ed)?|requir(?:es?|ed)|must|ha(?:ve|d|s) to"
    r"|needs? to|should|expected to|tasked|challenged|(?:is|was) (?:to|about)|focus\w*|consist\w+"
    r"|involv\w+|concern\w*|deal[st]? with|address\w+|targets|allowed|(?:may|can"
    r"|could) (?:only )?(?:use|be used|be extended)|permitted|restricted"
    r"|(?:is|was|as) an? (?:[\w-]+ ){0,4}(?:task|problem)|concentrat\w+|dedicated|devoted)\b",
    re.I,
)
_STATES_TASK = re.compile(
    r"(?:^|[:,“] ?)given\b|\b(?:goal|aim|objective|task)\b[^.,;]{0,45}\b(?:is|was) to\b"
    r"|\b(?:participants|systems?|teams|models?)\b[^.,;]{0,25}\b(?:asked|required|expected|tasked"
    r"|must|should|ha(?:ve|d|s) to|needs? to|needed to|challenged)\b|\b(?:asks|requires) \w+ ",
    re.I,
)
_DIGRESSES = re.compile(
    r"^(?:However|Our (?:goal|aim)|Despite|Moreover|When|Likewise|More recently|Ultimately"
    r"|In contrast|Note"
    r"|For (?:example|instance)|Since"
    r"|Although|While|Thus|The same|We)\b"
    r"|\bexamples? (?:of|is|are)\b|\(20\d\d\)|, 20\d\d[a-z]?[);]"
)
_DOES = re.compile(
    r"\b(?:classif|identif|predict|detect|determin|extract|generat|recogni|translat|decid|assign"
    r"|label|rank|retriev|select|answer|summari[sz]|estimat|distinguish|categori[sz]|disambiguat"
    r"|pars|find|produc|link|correct|verif|rewrit|simplif|locat|convert|match|normali[sz]"
    r"|writ(?:e|ing)|fill|mark(?!et)|whether)\w*",
    re.I,
)
_REPORTS = re.compile(
    r"\b(?:teams?(?! (?:were|are|must|had|have|should))|submissions?|submitted|achiev\w+|obtain\w+"
    r"|outperform\w*|best|winn\w+|won|baselines?"
    r"|results?|rankings|performance|performed|F1|F-\w+|accuracy|metrics?|participated|Tables?"
    r"|Section|ranked"
    r"|received|attracted|scored|(?:test|development) (?:sets?|data)|annotators?"
    r"|summarized in|shown in|https?)\b|\d\.\d\d",
    re.I,
)
_OF_DATA = re.compile(
    r"\b(?:data(?: ?sets?)?|corpus|corpora|sets?) (?:\w+ ){0,4}(?:consist|contain|compris|comes?\b"
    r"|(?:is|are|was|were) (?:\w+ )?(?:collected|derived|drawn|taken|built|split|divided|annotated"
    r"|created|released))|\b(?:was|were) (?:collected|crawled|removed)\b"
    r"|\d,\d{3}\b|\b\d+[kKM]\b|\b(?:JSON|XML|CSV|TSV|CodaLab)\b"
)
_OF_ENTRANTS = re.compile(
    r"\b(?:team|submission|baseline)\b(?! (?:must|should|ha[ds] to|is|was (?:asked|required)))"
    r"|fine-?tun|\bensemble|\b(?:did|do|does) not (?:need|have) to|\bwe (?:believ|hop|observ|found"
    r"|not[ei])|\bcontributions\b",
    re.I,
)
_DEFINITION = re.compile(r"(?:task )?(?:task|definition|description|formulation|goal)s?", re.I)
_CLAUSE = re.compile(
    r"\b(?:is|are|was|were|we|only|given|which|that|where|based on the)\b|\d{4}\)|•", re.I
)
_TITLE_WORDS = 8
_OPENING = 6  # sentences
_PLACE = {Part.TASK: 2, Part.ABSTRACT: 1.5, Part.INTRODUCTION: 1.5, Part.OTHER: 0.5}
_AWAY = {Part.RESULTS: -2, Part.SYSTEMS: -2.5, Part.RELATED: -4, Part.DATA: -0.5}
_LOOSE_START = re.compile(
    r"^(?:[\s:;,.)\]•–—-]+|(?:and|or|while|whereas|as well as|namely|viz\.|i\.e\.)\W)+"
)
_LOOSE_END = re.compile(
    r"[\s:;,&(\[•–—-]+$|\b(?:and|or|while|whereas|in|for|the|their|finally)$", re.I
)


class Offer(NamedTuple):
    """A text that may describe a subtask."""

    weight: float
    text: str
    passage: Passage


@dataclass
class Draft:
    label: str = ""  # "Subtask A"
    title: str = ""  # "Gap Detection"
    offers: list[Offer] = field(default_factory=list)

    def offer(self, text: str, passage: Passage, bonus: float = 0) -> None:
        self.offers.append(Offer(_describing(text, passage) + bonus, text, passage))


class Division(NamedTuple):
    kind: str  # "task", "subtask" or "track"
    drafts: Sequence[Draft]
    weight: float
    is_ordered: bool = True  # its first is the paper's first, and so on


def kind_of(word: str) -> str:
    word = word.lower()
    return "track" if "track" in word else "subtask" if word.startswith("sub") else "task"


def is_title(text: str) -> bool:
    return (
        len(text) > 2
        and text[0].isalpha()
        and text.count(" ") < _TITLE_WORDS
        and not _CLAUSE.search(text)
    )


def tidy(text: str) -> str:
    """A piece of a sentence, without the joints that held it to its neighbours."""
    text = _LOOSE_START.sub("", text)
    while loose := _LOOSE_END.search(text, max(len(text) - 20, 0)):
        text = text[: loose.start()]
    if text.endswith(")") and text.count(")") > text.count("("):
        text = text[:-1]
    return text.removesuffix(".") if text.count(". ") == 0 else text


def asks(text: str) -> bool:
    return bool(_ASKS.search(text) or _STATES_TASK.search(text))


def _describing(text: str, passage: Passage) -> float:
    """How much a text reads as saying what a subtask asks, rather than how it went."""
    words = text.count(" ") + 1
    cues = 2 * bool(_STATES_TASK.search(text)) + 1.5 * asks(text) + 1.5 * bool(_DOES.search(text))
    return (
        (cues or -2)
        - 2 * min(len(_REPORTS.findall(text)), 2)
        - 3 * bool(_OF_DATA.search(text) and not _STATES_TASK.search(text))
        - 5 * bool(_OF_ENTRANTS.search(text))
        + min(words, 12) / 6
        - 2 * (words > 70)
        - 1.5 * bool(_DIGRESSES.search(text))
        + (_PLACE | _AWAY).get(passage.part, 0)
        - 2 * passage.looks_back
    )


def headed(paper: Paper, passages: Sequence[Passage]) -> Iterator[tuple[str, list[Passage]]]:
    """Each heading, and the first sentences under it.

    Those of a subheading such as "Task Definition" count too, or else those of its first one.
    """
    under: dict[int, list[Passage]] = defaultdict(list)
    for passage in passages:
        under[passage.section].append(passage)
    for index, section in enumerate(paper.sections):
        inner = []
        for at, child in enumerate(paper.sections[index + 1 : index + _OPENING], index + 1):
            if child.level <= section.level:
                break
            inner.append((child.heading, under[at][:_OPENING]))
        defining = next((found for name, found in inner if _DEFINITION.fullmatch(name)), [])
        own = under[index][:_OPENING]
        opening = [*own[:2], *defining] if defining else own or (inner[0][1] if inner else [])
        if opening and len(section.heading) <= LONGEST_HEADING:
            yield section.heading, opening
