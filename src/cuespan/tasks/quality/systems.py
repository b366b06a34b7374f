"""Systems that tell timelines worth annotating from the others."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, fields
from typing import NamedTuple, Self

import numpy as np
from scipy.special import expit

from cuespan.experiment.own import OwnSystem
from cuespan.experiment.registry import Registry
from cuespan.experiment.system import System
from cuespan.learn.imbalance import Floats
from cuespan.learn.model_folder import Contents, ModelFolder
from cuespan.learn.schedule import Training
from cuespan.timelines.timeline import Timeline

BAD, GOOD = RATINGS = ("bad", "good")


class Featured(NamedTuple):
    rows: Floats  # timeline by ``FEATURES``
    timelines: Sequence[Timeline] = ()  # In training, each has its ``quality``.


QualitySystem = System[Featured, Featured, Floats]  # It predicts the probabilities of being good.


@dataclass(frozen=True, eq=False)
class Logistic(QualitySystem):
    name = "logistic-regression"
    summary = (
        "A logistic regression that tells timelines rated good from those rated bad, by their "
        "length and subreddits. It reads no text, and says nothing about a person."
    )

    mean: Floats = field(repr=False)
    scale: Floats = field(repr=False)
    weights: Floats = field(repr=False)
    bias: Floats = field(repr=False)

    @classmethod
    def fit(cls, data: Featured, training: Training) -> Self:
        """Both ratings weigh the same. Else, with few bad timelines, it would keep everything."""
        from sklearn.linear_model import LogisticRegression
        from sklearn.preprocessing import StandardScaler

        scaler = StandardScaler().fit(data.rows)
        regression = LogisticRegression(class_weight="balanced", max_iter=1000)
        regression.fit(scaler.transform(data.rows), [t.quality == GOOD for t in data.timelines])
        return cls(scaler.mean_, scaler.scale_, regression.coef_[0], regression.intercept_)

    def predict(self, given: Featured, /) -> Floats:
        return np.asarray(expit((given.rows - self.mean) / self.scale @ self.weights + self.bias))

    def contents(self) -> Contents:
        return {"weights.safetensors": asdict(self)}, {}

    @classmethod
    def load(cls, folder: ModelFolder) -> Self:
        arrays = folder.arrays()
        return cls(*(arrays[each.name] for each in fields(cls)))


class OwnQuality(OwnSystem, QualitySystem):
    """An estimator gets the paper's features. Any other system gets the timelines."""

    estimators_use_vectors = False

    @classmethod
    def fit(cls, data: Featured, training: Training) -> Self:
        ratings = np.array([timeline.quality for timeline in data.timelines])
        given = (data.rows, ratings) if cls.own.is_estimator else (list(data.timelines),)
        return cls(cls.own.fitted(training.seed, *given), RATINGS)

    def predict(self, given: Featured, /) -> Floats:
        if self.own.is_estimator:
            return self.estimated(given.rows)[:, 1]
        said = self.ask(list(given.timelines))
        return self.one_hot(self.counted(said, len(given.rows), "a rating for each timeline"))[:, 1]


SYSTEMS: Registry[QualitySystem] = Registry(
    __package__, {"default": "systems:Logistic"}, {Logistic.name: "systems:Logistic"}
)
