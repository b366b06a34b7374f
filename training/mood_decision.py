"""Choosing the weights of the labels, and calibrating confidence, on held-out timelines."""

from collections.abc import Sequence

import numpy as np
from sklearn.linear_model import LogisticRegression

from cuespan.spans import runs
from cuespan.tasks.moments.decision import Decision, evidence
from cuespan.tasks.moments.decoder import CLASSES, Decoder
from cuespan.tasks.posts.affect import Floats
from training.mood_courses import Classes
from training.mood_network import Sample

ALARMS = 0.15  # the share of steady timelines that may have a moment

_BOOSTS = (1.0, 1.15, 1.3)  # of both kinds of change


def fit_decision(decoder: Decoder, samples: Sequence[Sample], online: bool) -> Decision:
    """The best macro F1 with at most ``ALARMS``."""
    gap = np.eye(len(CLASSES))[0]  # A post between timelines ends any moment.
    shares = np.vstack([np.vstack([decoder.shares(each.rows, online), gap]) for each in samples])
    truth = np.concatenate([np.append(each.classes, -1) for each in samples])
    owners = np.repeat(np.arange(len(samples)), [len(each.classes) + 1 for each in samples])
    is_steady = np.bincount(owners, truth > 0) == 0

    def classes(weights: Floats) -> Classes:
        labels, rising = Decision(weights, np.zeros(3)).weighed(shares)
        return np.asarray((2 * labels.argmax(axis=1) - rising).clip(0))

    def score(weights: Floats) -> float:
        found = classes(weights)
        alarms = np.mean(np.bincount(owners, found > 0)[is_steady] > 0)
        return macro_f1(truth[truth >= 0], found[truth >= 0]) - max(0, alarms - ALARMS)

    weights = max((np.array([1, boost, boost]) for boost in _BOOSTS), key=score)
    rows, are_real = [], []
    # With bolder weights, so that it holds for the moments that a higher sensitivity adds.
    for name, span in runs(classes(weights * (1, 2, 2)).tolist()):
        if name:
            own = list(range(span.start, span.end))
            rows.append(evidence(shares, own, (name + 1) // 2, bool(name % 2))[-1])
            are_real.append(name in truth[own])
    return Decision(weights, LogisticRegression(fit_intercept=False).fit(rows, are_real).coef_[0])


def macro_f1(truth: Classes, found: Classes) -> float:
    """Over O, IS and IE, whatever the direction."""
    counts = np.bincount((truth + 1) // 2 * 3 + (found + 1) // 2, minlength=9).reshape(3, 3)
    return float(np.mean(2 * counts.diagonal() / (counts.sum(0) + counts.sum(1)).clip(1)))
