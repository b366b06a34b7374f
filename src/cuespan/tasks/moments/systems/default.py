"""The system that learns from a user's own labels, whatever they are. It needs no PyTorch.

One logistic regression judges each post alone. A second sets that verdict and the post's affect
beside its neighbours, the time gaps and the writer's baseline.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import accumulate, pairwise
from typing import Any, Self

import numpy as np

from cuespan.errors import CuespanError
from cuespan.learn import classifiers
from cuespan.learn.classifiers import Classifier, Examples, Items
from cuespan.learn.folds import grouped_folds
from cuespan.learn.imbalance import UNLABELLED, Classes
from cuespan.learn.model_folder import Arrays, ModelFolder
from cuespan.learn.parts import Part, restore, store
from cuespan.tasks.moments.imbalance import boosted, fit_boosts
from cuespan.tasks.moments.systems.base import MoodSystem, Training, label_set
from cuespan.tasks.posts.affect import Affect, Floats
from cuespan.tasks.posts.features import Features
from cuespan.tasks.posts.history import baseline, gaps, pace
from cuespan.timelines.timeline import Timeline

_INNER_FOLDS = 4
_POST_C, _CONTEXT_C = 1.0, 0.05
_MEMORIES = (0.0, 0.6, 0.93)  # the post before, the last few, and the writer's baseline
_LAGS = (1, 2, 3)
_LEAST_SHARE = 1e-3
_LEAST_SPREAD, _MAX_SPREADS = 0.02, 6.0


@dataclass(frozen=True, eq=False)
class InContext(Part, kind="mood-in-context"):
    centres: Floats
    spreads: Floats
    classifier: Classifier
    boosts: Floats

    def probabilities(self, rows: Floats) -> Floats:
        items = Items(_standard(rows, self.centres, self.spreads), [len(rows)])
        return boosted(self.classifier.probabilities(items), self.boosts)


@dataclass(frozen=True, eq=False)
class Stages(Part, kind="mood-stages"):
    alone: Classifier
    offline: InContext
    online: InContext


class Default(MoodSystem):
    name = "default"
    summary = (
        "One logistic regression judges each post from its sentence vector and its affect. A "
        "second sets that beside the neighbouring posts, the time gaps and the writer's baseline."
    )
    can_run_online = True
    uses_vectors = True

    def __init__(self, labels: Sequence[str], stages: Stages) -> None:
        self.labels = tuple(labels)
        self.stages = stages

    @classmethod
    def fit(cls, timelines: Sequence[Timeline], training: Training, features: Features) -> Self:
        labels = label_set(timelines)
        names = [post.label for timeline in timelines for post in timeline.posts]
        if not any(names):
            raise CuespanError("there is no labelled post to learn from")
        examples = _Examples(
            np.array([labels.index(name) if name else UNLABELLED for name in names]),
            len(labels),
            list(_inner_folds(timelines, training.schedule.seed)),
        )
        # The second stage must learn how far to trust verdicts on people the first has not seen.
        alone, verdicts = examples.fit(_post_rows(timelines, features), _POST_C)

        def in_context(online: bool) -> InContext:
            rows = _context_rows(timelines, features, verdicts, online)
            known = np.ma.masked_invalid(rows)
            centres = np.ma.filled(known.mean(axis=0), 0)
            spreads = np.ma.filled(known.std(axis=0), 1).clip(_LEAST_SPREAD)
            classifier, shares = examples.fit(_standard(rows, centres, spreads), _CONTEXT_C)
            labelled = examples.classes != UNLABELLED
            boosts = fit_boosts(shares[labelled], examples.classes[labelled])
            return InContext(centres, spreads, classifier, boosts)

        return cls(labels, Stages(alone, in_context(online=False), in_context(online=True)))

    @classmethod
    def load(cls, folder: ModelFolder) -> Self:
        stages = restore(folder.manifest.settings.get("parts"), folder, Stages)
        return cls(folder.manifest.labels, stages)

    def contents(self) -> tuple[Mapping[str, bytes | Arrays], Mapping[str, Any]]:
        outline, files = store(self.stages)
        return files, {"parts": outline}

    def probabilities(
        self, timelines: Sequence[Timeline], features: Features, online: bool = False
    ) -> list[Floats]:
        shares = np.zeros((0, len(self.labels)))
        if any(timeline.posts for timeline in timelines):
            rows = _post_rows(timelines, features)
            verdicts = self.stages.alone.probabilities(Items(rows, [len(rows)]))
            stage = self.stages.online if online else self.stages.offline
            shares = stage.probabilities(_context_rows(timelines, features, verdicts, online))
        return _per_timeline(shares, timelines)


@dataclass(frozen=True)
class _Examples:
    classes: Classes
    class_count: int
    folds: Sequence[tuple[list[int], list[int]]]

    def fit(self, rows: Floats, c: float) -> tuple[Classifier, Floats]:
        """A classifier of all the rows, and each row's probabilities from one that missed it."""

        def fitted(chosen: slice | list[int]) -> Classifier:
            classes = self.classes[chosen]
            weights = (classes != UNLABELLED).astype(np.float64)
            examples = Examples(rows[chosen], [len(classes)], classes=classes, weights=weights)
            return classifiers.fit(partial(classifiers.logistic, c=c), examples, self.class_count)

        unseen = np.full((len(rows), self.class_count), 1 / self.class_count)
        for train, test in self.folds:
            if (self.classes[train] != UNLABELLED).any():
                unseen[test] = fitted(train).probabilities(Items(rows[test], [len(test)]))
        return fitted(slice(None)), unseen


def _inner_folds(timelines: Sequence[Timeline], seed: int) -> Iterator[tuple[list[int], list[int]]]:
    """By user. One user's posts are cut into stretches."""
    groups = [timeline.user_id for timeline in timelines for _ in timeline.posts]
    if len(set(groups)) < 2:
        groups = [str(index * _INNER_FOLDS // len(groups)) for index in range(len(groups))]
    if len(set(groups)) > 1:
        yield from grouped_folds(groups, min(_INNER_FOLDS, len(set(groups))), seed)


def _per_timeline(rows: Floats, timelines: Sequence[Timeline]) -> list[Floats]:
    cuts = accumulate((len(timeline.posts) for timeline in timelines), initial=0)
    return [rows[start:end] for start, end in pairwise(cuts)]


def _standard(rows: Floats, centres: Floats, spreads: Floats) -> Floats:
    """An unknown gap counts as a usual one."""
    return np.nan_to_num((rows - centres) / spreads).clip(-_MAX_SPREADS, _MAX_SPREADS)


# Saved models have a weight for each column below, so a new column needs a new kind of part.


def _post_rows(timelines: Sequence[Timeline], features: Features) -> Floats:
    affect = [
        np.column_stack([each.rows, abs(each.valence)]) for each in features.affect(timelines)
    ]
    return np.hstack([np.vstack(affect), np.vstack(features.vectors(timelines))])


def _context_rows(
    timelines: Sequence[Timeline], features: Features, verdicts: Floats, online: bool
) -> Floats:
    tables = []
    for timeline, affect, shares in zip(
        timelines, features.affect(timelines), _per_timeline(verdicts, timelines), strict=True
    ):
        if not timeline.posts:
            continue
        hours, valence = gaps(timeline.posts), affect.valence
        columns = [np.log(shares + _LEAST_SHARE), valence, abs(valence), affect.arousal]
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
        yield np.log(baseline(verdicts, everyone, memory) + _LEAST_SHARE)
        # A Switch can be a range of posts, which goes on after the step that began it.
        if not memory:
            for lag in _LAGS:
                yield np.pad(abs(step), (lag, 0))[: len(step)]
