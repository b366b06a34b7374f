"""The default system. It needs no PyTorch.

The levels are a ladder. On each kind of feature, a ridge regression scores whether a user is above
each rung. Scores from held-out folds then teach a logistic regression the chance that a user who
has reached a rung goes higher, which both weighs the kinds and calibrates the result.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from cuespan.learn.classifiers import Rows
from cuespan.learn.folds import stratified_folds
from cuespan.learn.imbalance import Floats
from cuespan.learn.parts import Part
from cuespan.learn.schedule import Training
from cuespan.tasks.posts.affect import Flags
from cuespan.tasks.risk.features import Feature, fit_features
from cuespan.tasks.risk.reading import Group
from cuespan.tasks.risk.systems.base import RiskSystem, TrainingSet

PENALTIES = {
    "ngrams": 1.0,
    "keywords": 1.0,
    "piece-meaning": 2.0,
    "piece-ratings": 2.0,
    "meaning": 2.0,
    "troubled-meaning": 2.0,
    "troubled-themes": 2.0,
    "troubled-theme-counts": 2.0,
    "emotions": 2.0,
    "moments": 1.0,
    "own-vectors": 2.0,
}
_FOLDS = 8
_TRUST_PENALTY = 0.15
_RARITY_POWER = 0.75  # At 0 the likeliest level wins, and at 1 all count as equally common.


@dataclass(frozen=True, eq=False)
class Scorer(Part, kind="risk-scorer"):
    weights: NDArray[np.float32]  # columns by rungs
    biases: Floats

    @classmethod
    def fit(cls, rows: Rows, above: Flags, penalty: float) -> Self:
        from sklearn.linear_model import Ridge

        if not rows.shape[1]:
            return cls(np.zeros((0, above.shape[1]), np.float32), above.mean(axis=0))
        ridge = Ridge(penalty, tol=1e-3).fit(rows, above.astype(np.float64))
        weights = ridge.coef_.reshape(above.shape[1], -1).T
        return cls(np.ascontiguousarray(weights, np.float32), np.atleast_1d(ridge.intercept_))

    def scores(self, rows: Rows) -> Floats:
        return np.asarray(rows @ self.weights + self.biases)


@dataclass(frozen=True, eq=False)
class Default(RiskSystem, kind="risk-default"):
    name = "default"
    summary = (
        "An ordinal stack of ridge regressions on hashed n-grams, keywords, sentence vectors, "
        "nearness to themes and emotions, over all of a user's posts."
    )
    uses_vectors = takes_own_vectors = True
    is_calibrated = True

    features: tuple[Feature, ...]
    scorers: tuple[Scorer, ...]
    trust: Floats  # rungs by a bias and a weight for each scorer
    boosts: Floats

    @classmethod
    def fit(cls, data: TrainingSet, training: Training) -> Self:
        has_vectors = data.group.posts.features.own_vectors is not None
        is_given = {"moments": data.has_moments, "own-vectors": has_vectors}
        # It reads every sentence a second time, which only a better encoder is worth.
        is_given["meaning"] = training.encoder is not None
        names = [name for name in PENALTIES if is_given.get(name, True)]
        features, classes = fit_features(data.group, names), data.classes
        above = classes[:, None] > np.arange(data.level_count - 1)
        folds = [*stratified_folds(classes, _FOLDS, training.seed)]
        scorers, unseen = [], np.zeros((*above.shape, len(names)))
        for place, (name, feature) in enumerate(zip(names, features, strict=True)):
            rows = feature.rows(data.group)
            scorers.append(Scorer.fit(rows, above, PENALTIES[name]))
            for train, test in folds if folds[1:] else ():
                scorer = Scorer.fit(rows[train], above[train], PENALTIES[name])
                unseen[test, :, place] = scorer.scores(rows[test])
        trust = [
            _trust(unseen[classes >= rung, rung], above[classes >= rung, rung])
            for rung in range(above.shape[1])
        ]
        counts = np.bincount(classes, minlength=data.level_count)
        boosts = (counts > 0) * counts.clip(1) ** -_RARITY_POWER
        return cls(features, tuple(scorers), np.array(trust), boosts)

    def predict(self, group: Group) -> Floats:
        pairs = zip(self.features, self.scorers, strict=True)
        scores = np.stack([scorer.scores(feature.rows(group)) for feature, scorer in pairs], axis=2)
        higher = expit((scores * self.trust[:, 1:]).sum(axis=2) + self.trust[:, 0])
        reached = np.column_stack([np.ones(len(higher)), higher.cumprod(axis=1)])
        return np.asarray(reached * np.column_stack([1 - higher, np.ones(len(higher))]))

    def preferences(self, probabilities: Floats) -> Floats:
        return probabilities * self.boosts


def _trust(scores: Floats, is_above: Flags) -> Floats:
    """A logistic regression's bias and weights. None is negative: that could only fit noise."""
    from scipy.optimize import minimize

    if not len(scores):
        return np.zeros(1 + scores.shape[1])
    # Platt's targets: a few users cannot make anything certain.
    ups, stays = is_above.sum(), (~is_above).sum()
    targets = np.where(is_above, (ups + 1) / (ups + 2), 1 / (stays + 2))
    centres = scores.mean(axis=0)
    rows = np.column_stack([np.ones(len(scores)), scores - centres])
    penalties = np.append(0, np.full(len(centres), _TRUST_PENALTY))

    def loss(weights: Floats) -> tuple[float, Floats]:
        odds = rows @ weights
        total = (np.logaddexp(0, odds) - targets * odds).sum() + penalties @ weights**2 / 2
        return total, rows.T @ (expit(odds) - targets) + penalties * weights

    bounds = [(None, None), *[(0, None)] * len(centres)]
    found = minimize(loss, np.zeros(len(bounds)), jac=True, method="L-BFGS-B", bounds=bounds).x
    return np.append(found[0] - centres @ found[1:], found[1:])
