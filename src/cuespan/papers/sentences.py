"""A paper as a sequence of sentences, which is what the systems rank."""

import re
from dataclasses import dataclass

import nupunkt

from cuespan.papers.paper import Paper
from cuespan.spans import Span

TITLE_HEADING = "title"

# nupunkt learned its abbreviations from legal text, so scholarly habits are mended here.
_NEVER_FINAL = re.compile(
    r"(?:\b(?:e\. ?g|i\. ?e|cf|vs|viz|resp|approx|incl|w\.r\.t|a\.k\.a|Figs?|Tabs?|Secs?|Sect|Eqs?"
    r"|Eqn|Ch|Ex|App|Refs?|Nos?|Vol|pp|Dr|Prof|Mrs?|Ms|St|Univ|Dept|Assoc)"
    r"|(?:^|[:;] )(?:\d{1,2}|[a-z]|[ivx]{1,4}))\.$"
)
_CITATION_GOES_ON = re.compile(r"[(\[\d,;a-z]|['’]s")
_MISSED_END = re.compile(
    r"[.?](?:(?<=[a-z\d)\]].)|(?<=[a-z\d)\]]\.) |(?<=\b[A-Z]\.) )"
    r"(?=(?:The|This|These|We|Our|In|It|For|Each|Given|There|However|Participants|Systems) [a-z\d])"
)
# Ordinary words ("tasks.", "hand.") and the letters of subtasks, which it takes for abbreviations.
_FALSE_ABBREVIATION = re.compile(
    r"\. (?:(?<=[a-z]{4}\. )|(?<=[Tt]ask [A-Z]\. )|(?<=[Tt]rack [A-Z]\. )|(?<=Appendix [A-Z]\. ))"
    r"(?=[A-Z][a-z]*,? )|\. (?=• [A-Z])"
)
_LONG_RUN = re.compile(r"(?<!\S)\S{100,}")
_ITEM_NUMBER = re.compile(r"(?:\d{1,2}|[a-z]|[ivx]{1,4})\.")
_LONGEST_ABBREVIATION = 12
_LONGEST_BRACKET = 80


@dataclass(frozen=True, slots=True)
class Sentence:
    text: str
    start: int
    end: int
    heading: str  # TITLE_HEADING for the title
    section: int  # index into Paper.sections; -1 for the title


def split_sentences(paper: Paper) -> list[Sentence]:
    """The title, then every sentence of the prose. Headings are not sentences."""
    sentences = []
    if paper.title:
        sentences.append(Sentence(paper.title, 0, len(paper.title), TITLE_HEADING, -1))
    section = 0
    for paragraph in paper.paragraphs:
        while paper.sections[section].end < paragraph.end:
            section += 1
        heading = paper.sections[section].heading
        for span in sentence_spans(paper.text[paragraph.start : paragraph.end]):
            start, end = paragraph.start + span.start, paragraph.start + span.end
            sentences.append(Sentence(paper.text[start:end], start, end, heading, section))
    return sentences


def sentence_spans(paragraph: str) -> list[Span]:
    """The sentences of one paragraph, without the space between them."""
    starts = {start for start, _ in nupunkt.sent_spans(_LONG_RUN.sub(_masked, paragraph))}
    for pattern in (_MISSED_END, _FALSE_ABBREVIATION):
        starts.update(match.end() for match in pattern.finditer(paragraph))
    cuts = sorted({0, *starts})
    spans: list[Span] = []
    for start, end in zip(cuts, [*cuts[1:], len(paragraph)], strict=True):
        piece = paragraph[start:end]
        if not piece.strip():
            continue
        span = Span(end - len(piece.lstrip()), start + len(piece.rstrip()))
        if spans and _continues(paragraph, spans[-1], span):
            span = Span(spans.pop().start, span.end)
        spans.append(span)
    return spans


def _masked(run: re.Match[str]) -> str:
    """nupunkt's time grows with the square of a run of marks that has no space in it."""
    return run[0][:20] + "x" * (len(run[0]) - 40) + run[0][-20:]


def _continues(paragraph: str, before: Span, after: Span) -> bool:
    ending = paragraph[max(before.start, before.end - _LONGEST_ABBREVIATION) : before.end]
    if ending.endswith("et al."):
        return bool(_CITATION_GOES_ON.match(paragraph, after.start))
    if _NEVER_FINAL.search(ending) or paragraph[after.start] in ")]”,;:":
        return True
    if paragraph[after.start].isdigit() and _in_brackets(paragraph, before):
        return True
    # A lower-case start continues the sentence, unless it numbers the next item of a list.
    return paragraph[after.start].islower() and not _ITEM_NUMBER.match(paragraph, after.start)


def _in_brackets(paragraph: str, span: Span) -> bool:
    start = max(span.start, span.end - _LONGEST_BRACKET)
    return paragraph.rfind("(", start, span.end) > paragraph.rfind(")", start, span.end)
