"""What every mood system offers: ``fit``, ``predict``, ``save`` and ``load``."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Self

import numpy as np

from cuespan.errors import CuespanError, PathLike
from cuespan.learn.model_folder import Arrays, ModelFolder, fingerprint, save_model
from cuespan.learn.schedule import Progress, Schedule, silent
from cuespan.tasks.posts.affect import Affect, Flags, Floats
from cuespan.tasks.posts.features import Features, Role
from cuespan.timelines.timeline import MOMENT_LABELS, Timeline

KIND = "mood"

_RECENT = 0.5  # the weight of the latest post in the mood that a direction is measured from


@dataclass(frozen=True)
class Training:
    """The user's choices. Each system takes those that apply to it."""

    encoder: str | None = None
    schedule: Schedule = field(default_factory=Schedule)  # holds the seed
    progress: Progress = silent


@dataclass(frozen=True)
class Prediction:
    """One timeline, with a row per post."""

    probabilities: Floats  # post by label; the largest is the post's label
    valence: Floats
    rising: Flags  # means nothing where the label is "O"
    skipped: Flags  # posts that the system stepped over: they do not end a moment


class MoodSystem(ABC):
    name: ClassVar[str]
    summary: ClassVar[str]
    can_run_online: ClassVar[bool] = False
    uses_vectors: ClassVar[bool] = False  # whether it calls ``Features.vectors``

    labels: Sequence[str]  # in the order of the probabilities: ``label_set`` of the training data

    @classmethod
    @abstractmethod
    def fit(cls, timelines: Sequence[Timeline], training: Training, features: Features) -> Self:
        """Every post has a label."""

    @classmethod
    @abstractmethod
    def load(cls, folder: ModelFolder) -> Self:
        """The labels are in the manifest. ``Features.load`` gives the features to go with it."""

    @abstractmethod
    def contents(self) -> tuple[Mapping[str, bytes | Arrays], Mapping[str, Any]]:
        """The files and settings from which ``load`` rebuilds the system. They hold no text."""

    @abstractmethod
    def probabilities(
        self, timelines: Sequence[Timeline], features: Features, online: bool = False
    ) -> list[Floats]:
        """Per timeline, post by label. With ``online``, no row depends on a later post."""

    def predict(
        self, timelines: Sequence[Timeline], features: Features, online: bool = False
    ) -> list[Prediction]:
        if online and not self.can_run_online:
            raise CuespanError(
                f"the system '{self.name}' reads later posts, so it cannot run online"
            )
        found = self.probabilities(timelines, features, online)
        return [
            Prediction(shares, affect.valence, rising(affect), np.zeros(len(shares), bool))
            for shares, affect in zip(found, features.affect(timelines), strict=True)
        ]

    def save(
        self,
        path: PathLike,
        timelines: Sequence[Timeline],
        features: Features,
        *,
        card: str | None = None,
        with_encoders: bool = True,
    ) -> None:
        """``timelines`` and ``features`` are those it was fitted on."""
        files, settings = self.contents()
        roles: list[Role] = ["affect", "vectors"] if self.uses_vectors else ["affect"]
        identities = {role: source.identity for role, source in features.sources(roles).items()}
        posts = [post for timeline in timelines for post in timeline.posts]
        save_model(
            path,
            kind=KIND,
            system=self.name,
            files={**files, **(features.files(roles) if with_encoders else {})},
            settings={**settings, "encoders": identities},
            labels=self.labels,
            data_fingerprint=fingerprint(f"{post.label} {post.text}" for post in posts),
            card=card
            or f"# Moments of change in mood: {self.name}\n\n{self.summary}\n\n"
            f"Trained on {len(posts):,} posts in {len(timelines):,} timelines, with the labels "
            f"{', '.join(self.labels)}. It is a research tool, and does not assess anyone's health "
            "or risk.\n\nUse it with `cuespan mood detect PATH --model FOLDER`.\n",
        )


def label_set(timelines: Sequence[Timeline]) -> tuple[str, ...]:
    """O, IS and IE if no others occur. Otherwise the labels that occur, those three first."""
    found = {post.label for timeline in timelines for post in timeline.posts if post.label}
    if found <= set(MOMENT_LABELS):
        return MOMENT_LABELS
    return (*filter(found.__contains__, MOMENT_LABELS), *sorted(found - set(MOMENT_LABELS)))


def rising(affect: Affect) -> Flags:
    """Whether each post's valence lies above that of the on-topic posts before it."""
    above = np.zeros(len(affect.rows), bool)
    mood = 0.0
    for index, (valence, weight) in enumerate(zip(affect.valence, affect.on_topic, strict=True)):
        above[index] = valence > mood
        mood += _RECENT * weight * (valence - mood)
    return above
