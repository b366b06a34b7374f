"""The system that learns from a user's own labels, whatever they are. It needs no PyTorch."""

from collections.abc import Sequence
from typing import Self

import numpy as np

from cuespan.learn.imbalance import UNLABELLED, Floats
from cuespan.learn.model_folder import Contents, ModelFolder
from cuespan.learn.parts import restore, store
from cuespan.learn.schedule import Training
from cuespan.tasks.moments.systems.base import MoodSystem, classes_of
from cuespan.tasks.moments.systems.default.dialogue import DialogueStages
from cuespan.tasks.moments.systems.default.monologue import MonologueStages
from cuespan.tasks.moments.systems.default.stacking import Stack, Stages
from cuespan.tasks.posts.features import Posts


class Default(MoodSystem):
    name = "default"
    summary = (
        "One logistic regression judges each post from its sentence vector and its affect. A "
        "second sets that beside the neighbouring posts, the time gaps and the writer's baseline."
    )
    can_run_online = uses_vectors = takes_own_vectors = True

    def __init__(self, labels: Sequence[str], stages: Stages) -> None:
        self.labels = tuple(labels)
        self.stages = stages

    @classmethod
    def fit(cls, data: Posts, training: Training) -> Self:
        labels, classes = classes_of(data)
        speakers = {post.speaker for timeline in data.timelines for post in timeline.posts}
        is_dialogue = UNLABELLED in classes or len(speakers) > 1
        stack = Stack.of(data, classes, len(labels), training.seed)
        return cls(labels, (DialogueStages if is_dialogue else MonologueStages).fit(data, stack))

    @classmethod
    def load(cls, folder: ModelFolder) -> Self:
        stages = restore(folder.manifest.settings.get("parts"), folder, Stages)
        return cls(folder.manifest.labels, stages)

    def contents(self) -> Contents:
        outline, files = store(self.stages)
        return files, {"parts": outline}

    def probabilities(self, posts: Posts, online: bool = False) -> list[Floats]:
        shares = np.zeros((0, len(self.labels)))
        if any(posts.lengths):
            shares = self.stages.probabilities(posts, online)
        return posts.by_timeline(shares)
