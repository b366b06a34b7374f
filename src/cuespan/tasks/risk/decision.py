"""From probabilities to levels, by the system's own rule or by a threshold on the severe end."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from cuespan.learn.imbalance import Classes, Floats
from cuespan.tasks.posts.affect import Flags
from cuespan.tasks.risk.users import extremes


@dataclass(frozen=True)
class Threshold:
    """The rates are those on held-out folds of the training users."""

    wanted_recall: float
    value: float
    recall: float
    precision: float
    usual_recall: float  # under the system's own rule
    usual_precision: float | None
    severe_users: int

    @classmethod
    def reaching(
        cls, recall: float, shares: Floats, usual: Classes, classes: Classes, levels: Sequence[str]
    ) -> Self:
        """The most precise threshold that finds this share of the severe users.

        Of equals it is the lowest, and it lies halfway down to the next user's probability.
        """
        severe = extremes(levels)[1]
        chances, is_severe = shares[:, severe].sum(axis=1), np.isin(classes, severe)
        cuts, places = np.unique(chances, return_inverse=True)
        hits, called = (np.bincount(places, own)[::-1].cumsum()[::-1] for own in (is_severe, None))
        best = int(np.where(hits / hits[0] >= recall, hits / called, 0).argmax())
        before, usual_precision = rates(np.isin(usual, severe), is_severe)
        return cls(
            wanted_recall=recall,
            value=float(cuts[best - 1 : best + 1].mean()) if best else 0.0,
            recall=float(hits[best] / hits[0]),
            precision=float(hits[best] / called[best]),
            usual_recall=before or 0.0,
            usual_precision=usual_precision,
            severe_users=int(hits[0]),
        )

    def describe(self) -> str:
        usual = "none" if self.usual_precision is None else f"{self.usual_precision:.2f}"
        return (
            f"a user is called severe from a probability of {self.value:.3f}; on held-out folds "
            f"({self.severe_users:,} severe users) that gives recall {self.recall:.2f} at "
            f"precision {self.precision:.2f}, against recall {self.usual_recall:.2f} at precision "
            f"{usual} without the threshold"
        )

    def decide(self, shares: Floats, preferences: Floats, levels: Sequence[str]) -> Classes:
        """The threshold picks the side, and the system's own rule the level within it."""
        is_severe = np.isin(np.arange(len(levels)), extremes(levels)[1])
        called = shares[:, is_severe].sum(axis=1) >= self.value
        return np.asarray(np.where(called[:, None] == is_severe, preferences, -np.inf).argmax(1))


def rates(called: Flags, is_severe: Flags) -> tuple[float | None, float | None]:
    """Recall and precision; ``None`` where undefined."""
    hits, severe, said = (int(flags.sum()) for flags in (called & is_severe, is_severe, called))
    return hits / severe if severe else None, hits / said if said else None
