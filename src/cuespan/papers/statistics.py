"""The corpus statistics of NLPSharedTasks, section 6."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import mean, pstdev
from typing import Any

from cuespan.errors import PathLike
from cuespan.papers.corpus import anthology_venue, anthology_year, read_marked
from cuespan.papers.document import Document
from cuespan.papers.paper import Paper
from cuespan.spans import Span

_WORDS_PER_BIN = 10
_LAST_BIN = 100
_MOST_NAMES = 12
_MOST_TOPICS = 20


@dataclass(frozen=True)
class Distribution:
    title: str
    unit: str  # what is counted
    counts: dict[str, int]


@dataclass(frozen=True)
class CorpusStatistics:
    totals: dict[str, int]
    lengths: dict[str, dict[str, float]]
    distributions: dict[str, Distribution]

    def record(self) -> dict[str, Any]:
        counts = {name: found.counts for name, found in self.distributions.items()}
        return {**self.totals, "span_length": self.lengths, **counts}


def corpus_statistics(
    corpus: PathLike,
    types: Sequence[str],
    type_of: Callable[[str], str],
    topic_of: Callable[[Paper, Sequence[Span]], str | None],
) -> CorpusStatistics:
    """Types and topics are judged by models, which the caller brings."""
    papers = read_marked(corpus)
    words, sentence_counts, headings, positions = [], [], [], []
    sentences = 0
    typed = dict.fromkeys([*types, "none"], 0)
    for paper, spans in papers:
        document = Document.of(paper)
        sentences += len(document.sentences)
        typed[type_of(paper.text[spans[0].start : spans[0].end]) if spans else "none"] += 1
        for span in spans:
            if covered := document.covering(span):
                words.append(len(paper.text[span.start : span.end].split()))
                sentence_counts.append(len(covered))
                headings.append(document.sentences[covered[0]].heading.capitalize() or "(none)")
                positions.append(document.positions[covered[0]])
    years = Counter(paper.year or anthology_year(paper.id) for paper, _ in papers)
    venues = [paper.venue or anthology_venue(paper.id) or "unknown" for paper, _ in papers]
    topics = [topic_of(paper, spans) or "unknown" for paper, spans in papers]
    return CorpusStatistics(
        totals={
            "papers": len(papers),
            "papers_with_description": sum(bool(spans) for _, spans in papers),
            "sentences": sentences,
            "spans": len(words),
        },
        lengths={"words": _spread(words), "sentences": _spread(sentence_counts)},
        distributions={
            "topics": Distribution("Main topic", "papers", _commonest(topics, _MOST_TOPICS)),
            "types": Distribution("Type of the description", "papers", typed),
            "span_words": Distribution("Words in the description", "spans", _binned(words)),
            "sections": Distribution("Section of the description", "spans", _commonest(headings)),
            "paper_quadrants": Distribution(
                "Quadrant of the paper", "spans", _quadrants([p.paper_quadrant for p in positions])
            ),
            "section_quadrants": Distribution(
                "Quadrant of the section",
                "spans",
                _quadrants([position.section_quadrant for position in positions]),
            ),
            "years": Distribution("Year", "papers", _by_year(years)),
            "venues": Distribution("Venue", "papers", _commonest(venues)),
        },
    )


def _spread(values: list[int]) -> dict[str, float]:
    values = values or [0]
    return {
        "mean": float(mean(values)),
        "sd": pstdev(values),
        "min": min(values),
        "max": max(values),
    }


def _binned(words: list[int]) -> dict[str, int]:
    counts = Counter(min(count - count % _WORDS_PER_BIN, _LAST_BIN) for count in words)
    return {
        f"{low}+" if low == _LAST_BIN else f"{low}-{low + _WORDS_PER_BIN - 1}": counts[low]
        for low in range(0, max(counts, default=0) + 1, _WORDS_PER_BIN)
    }


def _commonest(names: list[str], most: int = _MOST_NAMES) -> dict[str, int]:
    counts = dict(Counter(names).most_common(most))
    others = len(names) - sum(counts.values())
    return counts | ({"(others)": others} if others else {})


def _quadrants(quadrants: list[int]) -> dict[str, int]:
    return {str(quadrant): quadrants.count(quadrant) for quadrant in (1, 2, 3, 4)}


def _by_year(years: Counter[int | None]) -> dict[str, int]:
    known = [year for year in years if year]
    span = range(min(known), max(known) + 1) if known else ()
    return {str(year): years[year] for year in span} | (
        {"unknown": years[None]} if years[None] else {}
    )
