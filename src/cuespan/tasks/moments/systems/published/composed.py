"""A system made of three choices: features, weights and a classifier."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, ClassVar, Self

import numpy as np

from cuespan.learn import classifiers, neural, trees  # noqa: F401 - ``restore`` needs their parts
from cuespan.learn.classifiers import Classifier, Examples
from cuespan.learn.imbalance import UNLABELLED, Floats
from cuespan.learn.model_folder import Contents, ModelFolder
from cuespan.learn.parts import Part, restore, store
from cuespan.learn.schedule import Training
from cuespan.tasks.moments.systems.base import MoodSystem, classes_of
from cuespan.tasks.moments.systems.published.balance import Balance
from cuespan.tasks.posts.features import Posts
from cuespan.tasks.posts.parts import Feature, Sentences
from cuespan.timelines.timeline import Timeline


@dataclass(frozen=True, eq=False)
class Fitted(Part, kind="mood-pipeline"):
    feature: Feature
    classifier: Classifier


class Composed(MoodSystem):
    """A subclass sets ``feature`` and ``balance``, and defines ``learn``."""

    can_run_online = True
    feature: ClassVar[Feature]
    balance: ClassVar[Balance]
    learns_risk: ClassVar[bool] = False

    def __init_subclass__(cls) -> None:
        parts = list(cls.feature.walk())
        cls.uses_vectors = any(isinstance(part, Feature) and part.uses_vectors for part in parts)
        cls.takes_own_vectors = any(isinstance(part, Sentences) for part in parts)

    def __init__(self, labels: Sequence[str], fitted: Fitted, training: Mapping[str, Any]) -> None:
        self.labels = tuple(labels)
        self.fitted = fitted
        self._training = training

    @staticmethod
    @abstractmethod
    def learn(examples: Examples) -> Classifier: ...

    @classmethod
    def fit(cls, posts: Posts, training: Training) -> Self:
        labels, classes = classes_of(posts)
        feature = cls.feature.fit(posts, training)
        examples = Examples(
            feature.rows(posts),
            posts.lengths,
            classes=classes,
            weights=cls.balance(posts, classes, training.schedule.seed),
            sequence_classes=_risk_classes(posts.timelines) if cls.learns_risk else (),
            checkpoint=training.encoder,
            schedule=training.schedule,
            progress=training.progress,
        )
        fitted = Fitted(feature, classifiers.fit(cls.learn, examples, len(labels)))
        noted = asdict(training.schedule) if cls.must_fine_tune else {"seed": examples.seed}
        return cls(labels, fitted, noted)

    @classmethod
    def load(cls, folder: ModelFolder) -> Self:
        settings = folder.manifest.settings
        fitted = restore(settings.get("parts"), folder, Fitted)
        return cls(folder.manifest.labels, fitted, settings.get("training", {}))

    def contents(self) -> Contents:
        outline, files = store(self.fitted)
        return files, {"training": self._training, "parts": outline}

    def probabilities(self, posts: Posts, online: bool = False) -> list[Floats]:
        shares = np.zeros((0, len(self.labels)))
        if any(posts.lengths):
            shares = self.fitted.classifier.probabilities(self.fitted.feature.items(posts))
        return posts.by_timeline(shares)


def _risk_classes(timelines: Sequence[Timeline]) -> list[int]:
    levels = sorted({timeline.risk_level for timeline in timelines if timeline.risk_level})
    return [levels.index(each.risk_level) if each.risk_level else UNLABELLED for each in timelines]
