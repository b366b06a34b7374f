"""Weights on the labels, without which the rare ones would hardly ever be the likeliest."""

import numpy as np

from cuespan.learn.imbalance import Classes
from cuespan.tasks.posts.affect import Floats

# At 0 the likeliest label wins, and at 1 all labels count as equally common.
_POWERS = np.linspace(0, 1, 21)
_SMOOTHING = np.array([1, 2, 3, 2, 1])
_AS_GOOD = (
    0.005  # Of powers that score this near the best, the least raises the fewest false alarms.
)


def boosted(shares: Floats, boosts: Floats) -> Floats:
    scores = shares * boosts
    weighted: Floats = scores / scores.sum(axis=1, keepdims=True)
    return weighted


def fit_boosts(shares: Floats, classes: Classes) -> Floats:
    """The power of each label's rarity that gives about the best macro F1."""
    counts = np.bincount(classes, minlength=shares.shape[1])
    rarity = counts.max() / counts.clip(1)

    def macro_f1(power: float) -> float:
        found = (shares * rarity**power).argmax(axis=1)
        hits = np.bincount(found[found == classes], minlength=len(counts))
        return float(
            np.mean(2 * hits / (counts + np.bincount(found, minlength=len(counts))).clip(1))
        )

    scores = np.pad([macro_f1(power) for power in _POWERS], len(_SMOOTHING) // 2, mode="edge")
    smooth = np.convolve(scores, _SMOOTHING / _SMOOTHING.sum(), mode="valid")
    boosts: Floats = rarity ** _POWERS[np.argmax(smooth >= smooth.max() - _AS_GOOD)]
    return boosts
