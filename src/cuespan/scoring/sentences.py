"""The measures of a span picked from a paper: by its sentences, and by its words."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from cuespan.scoring.judgement import Confusion
from cuespan.scoring.metric import Metric, Value, counted_rates, keyed, ratio


def token_f1(predicted: str, gold: str) -> float:
    """F1 of the two texts' bags of lower-case words."""
    ours, theirs = (Counter(re.findall(r"\w+", text.lower())) for text in (predicted, gold))
    total = ours.total() + theirs.total()
    return 2 * (ours & theirs).total() / total if total else 1.0


class Picked(NamedTuple):
    sentences: frozenset[int]
    token_f1: float = 0  # of a prediction against the gold


class Sentences(Metric):
    """Sentences are pooled. Token F1 is a mean over the papers that have a gold span."""

    headline = ("span", "sentence", "f1")

    def statistics(self, gold: Picked, predicted: Picked) -> list[float]:
        hits = len(gold.sentences & predicted.sentences)
        counts = [hits, len(predicted.sentences), len(gold.sentences)]
        return [*counts, predicted.token_f1, bool(gold.sentences)]

    def values(self, totals: Sequence[Any]) -> dict[tuple[str, ...], Value]:
        sentences = keyed(("span",), {"sentence": counted_rates(*totals[:3])})
        return sentences | {("span", "token", "f1"): ratio(totals[3], totals[4])}


class Ranked(NamedTuple):
    chosen: frozenset[int]
    ranking: Sequence[int]  # sentences, best first; the hopeless may be left out
    span_f1: float | None  # of the span cut from the gold's sentences; None with no gold span


class Ranking(Sentences):
    """For a system that ranks sentences. Ranks count over the papers that have a gold sentence."""

    def statistics(self, gold: Picked, predicted: Ranked) -> list[float]:  # type: ignore[override]
        counts = super().statistics(gold, Picked(predicted.chosen))[:3]
        first, top_3 = (not gold.sentences.isdisjoint(predicted.ranking[:n]) for n in (1, 3))
        span = [predicted.span_f1 or 0, predicted.span_f1 is not None]
        return [*counts, *span, first, top_3, bool(gold.sentences)]

    def values(self, totals: Sequence[Any]) -> dict[tuple[str, ...], Value]:
        return super().values(totals) | {
            ("rank", "first", "recall"): ratio(totals[5], totals[7]),
            ("rank", "top_3", "recall"): ratio(totals[6], totals[7]),
        }


def sentence_confusion(statistics: Sequence[Sequence[float]], total: int) -> Confusion:
    hits, given, wanted = (int(sum(row[at] for row in statistics)) for at in range(3))
    return {
        "task": {"task": hits, "other": wanted - hits},
        "other": {"task": given - hits, "other": total - given - wanted + hits},
    }
