"""The measures of CLPsych 2022 Task B: one class for each user.

Codabench runs this file: it keeps to Python 3.7 and the standard library.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from cuespan.scoring.metric import (
    MACRO,
    MEASURES,
    Metric,
    Rates,
    Value,
    counted_rates,
    keyed,
    ratio,
)

if TYPE_CHECKING:
    from cuespan.scoring.metric import Key

AVERAGES = (MACRO, "weighted", "micro")


class Classes(Metric):
    """Scores labels that are all among ``labels``: by hits, predictions and gold for each class.

    An average counts an undefined value as 0, and leaves out a class that neither side has.
    """

    def __init__(self, labels: Sequence[str], family: str = "risk") -> None:
        self.headline = (family, MACRO, "f1")
        self.labels = tuple(labels)
        self._starts = {label: 3 * index for index, label in enumerate(self.labels)}

    def statistics(self, gold: Sequence[str], predicted: Sequence[str]) -> list[float]:
        if len(gold) != len(predicted):
            raise ValueError("gold and predicted differ in length")
        found = [0.0] * (3 * len(self.labels))
        for true, said in zip(gold, predicted):  # noqa: B905
            found[self._starts[true]] += true == said
            found[self._starts[said] + 1] += 1
            found[self._starts[true] + 2] += 1
        return found

    def values(self, totals: Sequence[Any]) -> dict[Key, Value]:
        block = {label: counted_rates(*totals[at : at + 3]) for label, at in self._starts.items()}
        classes = list(block.values())
        block[MACRO] = _average(classes, [1 * found.f1.defined for found in classes])
        block["weighted"] = _average(classes, totals[2::3])
        block["micro"] = counted_rates(*(sum(totals[start::3]) for start in range(3)))
        return keyed(self.headline[:1], block)


def _average(classes: Sequence[Rates], weights: Sequence[Any]) -> Rates:
    sums = [
        sum(getattr(found, name).number * weights[index] for index, found in enumerate(classes))
        for name in MEASURES
    ]
    return Rates(*(ratio(total, sum(weights)) for total in sums))
