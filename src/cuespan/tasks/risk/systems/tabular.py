"""Published systems that give each user one row. docs/training.md says where each departs."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
from scipy import sparse

from cuespan.learn import classifiers
from cuespan.learn.classifiers import Classifier, Examples, Items, Rows
from cuespan.learn.imbalance import Floats
from cuespan.learn.schedule import Training
from cuespan.learn.trees import random_forest
from cuespan.tasks.risk.features import Feature, fit_features
from cuespan.tasks.risk.reading import Group
from cuespan.tasks.risk.systems.base import RiskSystem, TrainingSet


@dataclass(frozen=True, eq=False)
class Majority(RiskSystem, kind="risk-majority"):
    name = "majority"
    summary = "Gives every user the commonest level."
    reads_moments = reads_posts = False

    shares: Floats

    @classmethod
    def fit(cls, data: TrainingSet, training: Training) -> Self:
        return cls(np.bincount(data.classes, minlength=data.level_count) / len(data.classes))

    def predict(self, group: Group) -> Floats:
        return np.tile(self.shares, (len(group.users), 1))


@dataclass(frozen=True, eq=False)
class _Tabular(RiskSystem):
    """Moments of change, where they are fed in, are more columns."""

    recipe: ClassVar[tuple[str, ...]]

    features: tuple[Feature, ...]
    classifier: Classifier

    @staticmethod
    def learn(examples: Examples) -> Classifier:
        return classifiers.logistic(examples)

    @classmethod
    def fit(cls, data: TrainingSet, training: Training) -> Self:
        group = cls.focus(data.group)
        extra = ["moments"] * (data.has_moments and not cls.built_on_moments)
        features = fit_features(group, [*cls.recipe, *extra])
        examples = data.examples(_rows(features, group), data.classes, training)
        return cls(features, classifiers.fit(cls.learn, examples, data.level_count))

    def predict(self, group: Group) -> Floats:
        rows = _rows(self.features, self.focus(group))
        return self.classifier.probabilities(Items(rows, [len(group.users)]))


def _rows(features: tuple[Feature, ...], group: Group) -> Rows:
    blocks = [feature.rows(group) for feature in features]
    if any(map(sparse.issparse, blocks)):
        return sparse.hstack([sparse.csr_array(block) for block in blocks], format="csr")
    return np.hstack(blocks)


class TfIdf(_Tabular, kind="risk-tfidf"):
    name = "tfidf"
    summary = "Logistic regression on a user's hashed words and word pairs, weighted by TF-IDF."
    recipe = ("ngrams",)


class WResearch(_Tabular, kind="risk-wresearch"):
    name = "wresearch"
    summary = "Logistic regression on the n-grams and emotion bandwidth of the posts in a change."
    built_on_moments = True
    recipe = ("ngrams", "bandwidth")
    keeps_to_changes = True


class LAMA(_Tabular, kind="risk-lama"):
    name = "lama"
    summary = "A random forest on sentiment and on the frequencies of keywords."
    recipe = ("sentiment", "keywords")

    @staticmethod
    def learn(examples: Examples) -> Classifier:
        return random_forest(examples, 200, least_in_leaf=3)


class WWBP(_Tabular, kind="risk-wwbp"):
    name = "wwbp"
    summary = (
        "Logistic regression on n-grams, emotions, and nearness to themes from theories of "
        "suicide, such as burden, loneliness and hopelessness."
    )
    uses_vectors = True
    recipe = ("ngrams", "themes", "emotions")
