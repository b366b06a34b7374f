"""Features that set a post beside the earlier posts of its timeline."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from cuespan.learn.classifiers import Items, Rows
from cuespan.learn.neural import Forecaster, Plan
from cuespan.learn.schedule import Training
from cuespan.tasks.posts.features import Posts
from cuespan.tasks.posts.parts import Feature

_FORECAST_FROM = 4  # posts
_FORECAST_PLAN = Plan(dropout=0, epochs=6)


def _previous(items: Items) -> Rows:
    """A timeline's first post stands in for its own forerunner, so it shows no change."""
    lengths = np.array(items.lengths)
    firsts = np.repeat(lengths.cumsum() - lengths, lengths)
    return items.rows[np.maximum(np.arange(len(firsts)) - 1, firsts)]


@dataclass(frozen=True, eq=False)
class Previous(Feature, kind="previous"):
    inner: Feature

    def rows(self, posts: Posts) -> Rows:
        return _previous(self.inner.items(posts))


@dataclass(frozen=True, eq=False)
class Difference(Feature, kind="difference"):
    """The step from the post before, and its size: a change may go either way."""

    inner: Feature

    def rows(self, posts: Posts) -> Rows:
        items = self.inner.items(posts)
        steps = items.rows - _previous(items)
        return np.hstack([steps, np.abs(steps)])


@dataclass(frozen=True, eq=False)
class Surprise(Feature, kind="surprise"):
    """How a post differs from what an LSTM expected after those before it. Fitting needs torch."""

    inner: Feature
    forecaster: Forecaster | None = None

    def learn(self, posts: Posts, training: Training) -> Self:
        from cuespan.learn.fit_neural import forecaster

        items, seed = self.inner.items(posts), training.schedule.seed
        fitted = forecaster(items, _FORECAST_FROM, _FORECAST_PLAN, seed, training.progress)
        return replace(self, forecaster=fitted)

    def rows(self, posts: Posts) -> Rows:
        if self.forecaster is None:
            raise ValueError("not fitted")
        items = self.inner.items(posts)
        errors = items.rows - self.forecaster.expected(items)
        return np.column_stack([errors, np.linalg.norm(errors, axis=1)])
