"""A researcher's own system for moments of change."""

from dataclasses import replace
from typing import Self

import numpy as np

from cuespan.experiment.own import OwnSystem
from cuespan.learn.imbalance import UNLABELLED, Floats
from cuespan.learn.schedule import Training
from cuespan.tasks.moments.systems.base import MoodSystem, classes_of
from cuespan.tasks.posts.features import Posts
from cuespan.timelines.spellings import label_key
from cuespan.timelines.timeline import Timeline


class OwnMoments(OwnSystem, MoodSystem):
    """An estimator gets each post's vector. Any other system gets the timelines."""

    can_run_online = True

    @classmethod
    def fit(cls, data: Posts, training: Training) -> Self:
        labels, classes = classes_of(data)
        if not cls.own.is_estimator:
            return cls(cls.own.fitted(training.seed, list(data.timelines)), labels)
        known = classes != UNLABELLED
        names = np.array(labels)[classes[known]]
        return cls(cls.own.fitted(training.seed, _vectors(data)[known], names), labels)

    def probabilities(self, posts: Posts, online: bool = False) -> list[Floats]:
        if not any(posts.lengths):
            return posts.by_timeline(self.one_hot([]))
        if self.own.is_estimator:
            return posts.by_timeline(self.estimated(_vectors(posts)))
        if not online or getattr(self.fitted, "online", False) is True:
            return self._labelled(list(posts.timelines))
        # It cannot read what it is not given: step n has each timeline's first n posts.
        found = [np.zeros((length, len(self.labels))) for length in posts.lengths]
        for step in range(1, max(posts.lengths) + 1):
            going = [at for at, length in enumerate(posts.lengths) if length >= step]
            heads = [replace(t := posts.timelines[at], posts=t.posts[:step]) for at in going]
            for at, shares in zip(going, self._labelled(heads), strict=True):
                found[at][step - 1] = shares[-1]
        return found

    def _labelled(self, timelines: list[Timeline]) -> list[Floats]:
        said = self.counted(self.ask(timelines), len(timelines), "a list for each timeline")
        return [
            self.one_hot(
                self.counted(own, len(each.posts), f"a label for each post of {each.id}"), label_key
            )
            for each, own in zip(timelines, said, strict=True)
        ]


def _vectors(posts: Posts) -> Floats:
    return np.vstack(posts.features.vectors(posts.timelines), dtype=np.float64)
