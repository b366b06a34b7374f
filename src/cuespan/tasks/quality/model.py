"""A logistic regression over standardised features, and its model folder."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import msgspec
import numpy as np
from numpy.typing import NDArray

from cuespan.errors import ModelError, PathLike
from cuespan.learn.model_folder import MANIFEST, open_model, save_model
from cuespan.tasks.quality.features import FEATURES, timeline_features

KIND = "filter"
SYSTEM = "logistic-regression"
GOOD, BAD = "good", "bad"
THRESHOLD = 0.5

_ARRAYS = ("mean", "scale", "weights", "bias")


@dataclass(frozen=True)
class QualityModel:
    mental_health: frozenset[str]
    data_fingerprint: str
    mean: NDArray[np.float64] = field(repr=False)
    scale: NDArray[np.float64] = field(repr=False)
    weights: NDArray[np.float64] = field(repr=False)
    bias: NDArray[np.float64] = field(repr=False)

    @classmethod
    def fit(
        cls,
        features: NDArray[np.float64],
        is_good: NDArray[np.bool_],
        mental_health: frozenset[str],
        data_fingerprint: str = "",
    ) -> Self:
        """Both ratings weigh the same. Else, with few bad timelines, it would keep everything."""
        from sklearn.linear_model import LogisticRegression
        from sklearn.preprocessing import StandardScaler

        scaler = StandardScaler().fit(features)
        regression = LogisticRegression(class_weight="balanced", max_iter=1000)
        regression.fit(scaler.transform(features), is_good)
        weights, bias = regression.coef_[0], regression.intercept_
        return cls(mental_health, data_fingerprint, scaler.mean_, scaler.scale_, weights, bias)

    def predict(self, features: Sequence[float] | NDArray[np.float64]) -> float:
        """The probability that a timeline is good."""
        score = (np.asarray(features) - self.mean) / self.scale @ self.weights + self.bias[0]
        return (1 + math.tanh(score / 2)) / 2  # the logistic function, which cannot overflow so

    def probability(self, subreddits: Sequence[str]) -> float:
        return self.predict(timeline_features(subreddits, self.mental_health))

    def save(self, path: PathLike, card: str) -> None:
        save_model(
            path,
            kind=KIND,
            system=SYSTEM,
            files={"weights.safetensors": {name: getattr(self, name) for name in _ARRAYS}},
            card=card,
            settings={"features": FEATURES, "subreddits": sorted(self.mental_health)},
            data_fingerprint=self.data_fingerprint,
            labels=(BAD, GOOD),
        )

    @classmethod
    def load(cls, path: PathLike) -> Self:
        folder = open_model(path, KIND)
        manifest = folder.manifest
        if manifest.system != SYSTEM:
            raise ModelError(path, "holds an unknown kind of filter", remedy="upgrade cuespan")
        try:
            subreddits = msgspec.convert(manifest.settings.get("subreddits"), frozenset[str])
        except msgspec.ValidationError as error:
            raise ModelError(folder.path / MANIFEST, "is damaged (no subreddits)") from error
        arrays = folder.arrays()
        return cls(subreddits, manifest.data_fingerprint, *(arrays[name] for name in _ARRAYS))


@dataclass(frozen=True)
class QualityFilter:
    model: QualityModel
    threshold: float = THRESHOLD

    @property
    def step(self) -> str:
        return f"that the model rates good (probability {self.threshold:g} or more)"

    def keeps(self, subreddits: Sequence[str]) -> bool:
        return self.model.probability(subreddits) >= self.threshold

    def added_to(self, settings: dict[str, Any]) -> dict[str, Any]:
        """A corpus's settings, with this filter after any earlier ones."""
        own = {"data_fingerprint": self.model.data_fingerprint, "threshold": self.threshold}
        return settings | {"filters": [*settings.get("filters", []), own]}
