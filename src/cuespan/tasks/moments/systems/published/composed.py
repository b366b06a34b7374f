"""A system made of three choices: features, weights and a classifier."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import accumulate, pairwise
from typing import Any, ClassVar, Self

import numpy as np

from cuespan.errors import CuespanError, require_extra
from cuespan.learn import classifiers, neural, trees  # noqa: F401 - ``restore`` needs their parts
from cuespan.learn.classifiers import Classifier, Examples
from cuespan.learn.imbalance import UNLABELLED, Floats
from cuespan.learn.model_folder import Arrays, ModelFolder
from cuespan.learn.parts import Part, restore, store
from cuespan.tasks.moments.systems.base import MoodSystem, Training, label_set
from cuespan.tasks.moments.systems.published.balance import Balance
from cuespan.tasks.posts.features import Features
from cuespan.tasks.posts.parts import Feature, Posts
from cuespan.timelines.timeline import Timeline

TORCH = ("torch", "onnx")


@dataclass(frozen=True, eq=False)
class Fitted(Part, kind="mood-pipeline"):
    feature: Feature
    classifier: Classifier


class Composed(MoodSystem):
    """A subclass sets ``feature`` and ``balance``, and defines ``learn``."""

    can_run_online = True
    feature: ClassVar[Feature]
    balance: ClassVar[Balance]
    needs: ClassVar[Sequence[str]] = ()  # modules of the [train] extra, for fitting only
    fine_tunes: ClassVar[bool] = False
    learns_risk: ClassVar[bool] = False

    def __init_subclass__(cls) -> None:
        parts = cls.feature.walk()
        cls.uses_vectors = any(isinstance(part, Feature) and part.uses_vectors for part in parts)

    def __init__(self, labels: Sequence[str], fitted: Fitted, training: Mapping[str, Any]) -> None:
        self.labels = tuple(labels)
        self.fitted = fitted
        self._training = training

    @staticmethod
    @abstractmethod
    def learn(examples: Examples) -> Classifier: ...

    @classmethod
    def check(cls, training: Training) -> None:
        """Refuses at once what ``fit`` could not finish."""
        if cls.fine_tunes and training.encoder is None:
            raise CuespanError(
                f"the system '{cls.name}' fine-tunes a pretrained model; name a hub model or a "
                "folder, such as --encoder google-bert/bert-base-uncased"
            )
        require_extra("train", f"training the system '{cls.name}'", *cls.needs)

    @classmethod
    def fit(cls, timelines: Sequence[Timeline], training: Training, features: Features) -> Self:
        cls.check(training)
        labels, posts = label_set(timelines), Posts(timelines, features)
        names = [post.label for timeline in timelines for post in timeline.posts]
        if not any(names):
            raise CuespanError("there is no labelled post to learn from")
        classes = np.array([labels.index(name) if name else UNLABELLED for name in names])
        feature = cls.feature.fit(posts, training)
        examples = Examples(
            feature.rows(posts),
            posts.lengths,
            classes=classes,
            weights=cls.balance(posts, classes, training.schedule.seed),
            sequence_classes=_risk_classes(timelines) if cls.learns_risk else (),
            checkpoint=training.encoder,
            schedule=training.schedule,
            progress=training.progress,
        )
        fitted = Fitted(feature, classifiers.fit(cls.learn, examples, len(labels)))
        noted = asdict(training.schedule) if cls.fine_tunes else {"seed": examples.seed}
        return cls(labels, fitted, noted)

    @classmethod
    def load(cls, folder: ModelFolder) -> Self:
        settings = folder.manifest.settings
        fitted = restore(settings.get("parts"), folder, Fitted)
        return cls(folder.manifest.labels, fitted, settings.get("training", {}))

    def contents(self) -> tuple[Mapping[str, bytes | Arrays], Mapping[str, Any]]:
        outline, files = store(self.fitted)
        return files, {"training": self._training, "parts": outline}

    def probabilities(
        self, timelines: Sequence[Timeline], features: Features, online: bool = False
    ) -> list[Floats]:
        posts = Posts(timelines, features)
        shares = np.zeros((0, len(self.labels)))
        if any(posts.lengths):
            shares = self.fitted.classifier.probabilities(self.fitted.feature.items(posts))
        return [shares[start:end] for start, end in pairwise(accumulate(posts.lengths, initial=0))]


def _risk_classes(timelines: Sequence[Timeline]) -> list[int]:
    levels = sorted({timeline.risk_level for timeline in timelines if timeline.risk_level})
    return [levels.index(each.risk_level) if each.risk_level else UNLABELLED for each in timelines]
