"""A researcher's own system for risk levels."""

from collections.abc import Mapping, Sized
from dataclasses import replace
from typing import Self

import numpy as np

from cuespan.experiment.own import OwnSystem
from cuespan.learn.imbalance import Floats
from cuespan.learn.schedule import Training
from cuespan.tasks.risk.features import mean_vectors
from cuespan.tasks.risk.reading import Group
from cuespan.tasks.risk.systems.base import RiskSystem, TrainingSet
from cuespan.timelines.spellings import risk_level


class OwnRisk(OwnSystem, RiskSystem):
    """An estimator gets the mean of each user's vectors. Any other system gets the timelines."""

    reads_posts = False  # Finding evidence would ask it about users that do not exist.

    @classmethod
    def fit(cls, data: TrainingSet, training: Training) -> Self:
        levels = [data.levels[at] for at in data.classes]
        if cls.own.is_estimator:
            rows = mean_vectors(data.group)
            return cls(cls.own.fitted(training.seed, rows, np.array(levels)), data.levels)
        timelines = [
            replace(timeline, risk_level=level, original_risk_level=level)
            for user, level in zip(data.group.users, levels, strict=True)
            for timeline in user.timelines
        ]
        return cls(cls.own.fitted(training.seed, timelines), data.levels)

    def predict(self, group: Group, /) -> Floats:
        """It gives a level for each user, or for each timeline, of which the worst counts."""
        if self.own.is_estimator:
            return self.estimated(mean_vectors(group))
        users, timelines = group.users, list(group.posts.timelines)
        said = self.ask(timelines)
        if isinstance(said, Mapping):
            said = [said.get(timeline.user_id) for timeline in timelines]
        elif isinstance(said, Sized) and len(said) == len(users):
            return self.one_hot(self.counted(said, len(users), "a level for each user"), risk_level)
        said = self.counted(said, len(timelines), "a level for each timeline")
        classes = self.one_hot(said, risk_level).argmax(axis=1)
        starts = np.cumsum([0, *(len(user.timelines) for user in users[:-1])])
        return np.eye(len(self.labels))[np.maximum.reduceat(classes, starts)]
