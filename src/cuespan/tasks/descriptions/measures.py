"""How well a system finds the marked description, as statistics per paper."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from cuespan.papers.document import Example
from cuespan.scoring.bootstrap import Floats, estimate
from cuespan.spans import Span
from cuespan.tasks.descriptions.systems.base import System

_CONFIDENCE_BINS = 5


def token_f1(predicted: str, gold: str) -> float:
    """F1 of the two texts' bags of lower-case words."""
    ours, theirs = (Counter(re.findall(r"\w+", text.lower())) for text in (predicted, gold))
    total = ours.total() + theirs.total()
    return 2 * (ours & theirs).total() / total if total else 1.0


@dataclass(frozen=True)
class Outcome:
    """What a system did with one paper."""

    true_positives: int
    false_positives: int
    false_negatives: int
    true_negatives: int
    rank: int | None  # of the first marked sentence, from 1; None if it was not ranked
    confidence: float
    answer_is_marked: bool
    span_f1: float | None  # given the marked sentences; None with no marked span

    @property
    def has_description(self) -> bool:
        return self.true_positives + self.false_negatives > 0


def judge(system: System, example: Example) -> Outcome:
    document, labels = example.document, example.labels
    prediction = system.predict(document)
    hits = sum(labels[at] for at in prediction.chosen)
    misses = sum(labels) - hits
    best = prediction.answers[0]
    overlaps = []
    for span in example.spans:
        if covered := document.covering(span):
            ours = system.trim(document, Span(covered[0], covered[-1] + 1))
            overlaps.append(
                token_f1(document.text[ours.start : ours.end], document.text[span.start : span.end])
            )
    return Outcome(
        true_positives=hits,
        false_positives=len(prediction.chosen) - hits,
        false_negatives=misses,
        true_negatives=len(labels) - len(prediction.chosen) - misses,
        rank=next((place for place, at in enumerate(prediction.ranking, 1) if labels[at]), None),
        confidence=best.confidence,
        answer_is_marked=labels[prediction.ranking[0]],
        span_f1=sum(overlaps) / len(overlaps) if overlaps else None,
    )


# Every measure is a ratio of two sums over papers: here, one paper's share of each.
MEASURES: dict[str, Callable[[Outcome], tuple[float, float]]] = {
    "precision": lambda o: (o.true_positives, o.true_positives + o.false_positives),
    "recall": lambda o: (o.true_positives, o.true_positives + o.false_negatives),
    "f1": lambda o: (
        2 * o.true_positives,
        2 * o.true_positives + o.false_positives + o.false_negatives,
    ),
    "first": lambda o: (o.rank == 1, o.has_description),
    "top_3": lambda o: (o.rank is not None and o.rank <= 3, o.has_description),
    "span_f1": lambda o: (o.span_f1 or 0, o.span_f1 is not None),
}


def _ratio(totals: Floats) -> Floats:
    return totals[:, 0] / np.where(totals[:, 1] > 0, totals[:, 1], np.nan)


def summarise(outcomes: Sequence[Outcome], seed: int) -> dict[str, dict[str, float] | None]:
    """Each measure with its 95% interval over papers; None where it is undefined."""
    summary: dict[str, dict[str, float] | None] = {}
    for name, share in MEASURES.items():
        statistics = np.array([share(outcome) for outcome in outcomes], dtype=np.float64)
        summary[name] = None
        if len(outcomes) and statistics[:, 1].any():
            value, low, high = estimate(statistics, _ratio, seed)
            summary[name] = {"value": value, "low": low, "high": high}
    return summary


def confusion(outcomes: Sequence[Outcome]) -> dict[str, int]:
    cells = ("true_positives", "false_positives", "false_negatives", "true_negatives")
    return {cell: sum(getattr(outcome, cell) for outcome in outcomes) for cell in cells}


def calibration_error(outcomes: Sequence[Outcome]) -> float:
    """The mean gap between confidence and accuracy, over bins of equal size."""
    ordered = sorted((o.confidence, o.confidence - o.answer_is_marked) for o in outcomes)
    bins = np.array_split([gap for _, gap in ordered], _CONFIDENCE_BINS)
    return float(sum(abs(gaps.sum()) for gaps in bins) / max(len(outcomes), 1))
