"""The default for one person's posts.

One logistic regression judges each post alone. A second sets that verdict and the post's affect
beside its neighbours, the time gaps and the writer's baseline.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from cuespan.learn.classifiers import Classifier, Items
from cuespan.tasks.moments.systems.default.stacking import LEAST_SHARE, InContext, Stack, Stages
from cuespan.tasks.posts.affect import Affect, Floats
from cuespan.tasks.posts.features import Posts
from cuespan.tasks.posts.history import baseline, gaps, pace

_POST_C, _CONTEXT_C = 1.0, 0.05
_MEMORIES = (0.0, 0.6, 0.93)  # the post before, the last few, and the writer's baseline
_LAGS = (1, 2, 3)


@dataclass(frozen=True, eq=False)
class MonologueStages(Stages, kind="mood-stages"):
    alone: Classifier
    offline: InContext
    online: InContext

    @classmethod
    def fit(cls, posts: Posts, stack: Stack) -> Self:
        alone, verdicts = stack.fit(post_rows(posts), _POST_C)
        offline, online = (
            stack.in_context(context_rows(posts, verdicts, online), [_CONTEXT_C])
            for online in (False, True)
        )
        return cls(alone, offline, online)

    def probabilities(self, posts: Posts, online: bool) -> Floats:
        verdicts = self.alone.probabilities(Items(post_rows(posts), posts.lengths))
        stage = self.online if online else self.offline
        return stage.probabilities(context_rows(posts, verdicts, online))


# Saved models have a weight for each column below, so a new column needs a new kind of part.


def post_rows(posts: Posts) -> Floats:
    timelines, features = posts.timelines, posts.features
    affect = [
        np.column_stack([each.rows, abs(each.valence)]) for each in features.affect(timelines)
    ]
    return np.hstack([np.vstack(affect), np.vstack(features.vectors(timelines))])


def context_rows(posts: Posts, verdicts: Floats, online: bool) -> Floats:
    tables = []
    for timeline, affect, shares in zip(
        posts.timelines,
        posts.features.affect(posts.timelines),
        posts.by_timeline(verdicts),
        strict=True,
    ):
        if not timeline.posts:
            continue
        hours, valence = gaps(timeline.posts), affect.valence
        columns = [np.log(shares + LEAST_SHARE), valence, abs(valence), affect.arousal]
        columns += [affect.on_topic, np.log1p(hours), pace(hours), *_one_side(affect, shares)]
        if not online:
            after = _one_side(Affect(affect.rows[::-1]), shares[::-1])
            columns += [np.append(pace(hours)[1:], 0), *(column[::-1] for column in after)]
        tables.append(np.column_stack(columns))
    return np.vstack(tables)


def _one_side(affect: Affect, verdicts: Floats) -> Iterator[Floats]:
    """Each post beside the posts before it."""
    valence, on_topic = affect.valence, affect.on_topic
    everyone = np.ones(len(valence))
    yield 1 / everyone.cumsum()
    for memory in _MEMORIES:
        mood, strength, topical = (
            baseline(valence, on_topic, memory),
            baseline(abs(valence), on_topic, memory),
            baseline(on_topic, everyone, memory),
        )
        step = on_topic * (valence - mood) * (on_topic.cumsum() - on_topic).clip(0, 1)
        yield from (mood, strength, topical, step, abs(step), mood * valence.clip(-1, 1))
        yield baseline(abs(step), on_topic, _MEMORIES[-1])
        yield np.log(baseline(verdicts, everyone, memory) + LEAST_SHARE)
        # A Switch can be a range of posts, which goes on after the step that began it.
        if not memory:
            for lag in _LAGS:
                yield np.pad(abs(step), (lag, 0))[: len(step)]
