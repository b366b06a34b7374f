"""Two stages of logistic regression, of which the second learns how far to trust the first."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np

from cuespan.learn import classifiers
from cuespan.learn.classifiers import Classifier, Examples, Items, Rows
from cuespan.learn.folds import grouped_folds
from cuespan.learn.imbalance import UNLABELLED, Classes, Floats
from cuespan.learn.parts import Part
from cuespan.tasks.moments.imbalance import boosted, fit_boosts
from cuespan.tasks.posts.features import Posts

LEAST_SHARE = 1e-3

_INNER_FOLDS = 4
_LEAST_SPREAD, _MAX_SPREADS = 0.02, 6.0


class Stages(Part):
    def probabilities(self, posts: Posts, online: bool) -> Floats:
        """A row for each post. There is at least one."""
        raise NotImplementedError


@dataclass(frozen=True, eq=False)
class InContext(Part, kind="mood-in-context"):
    centres: Floats
    spreads: Floats
    classifier: Classifier
    boosts: Floats

    def probabilities(self, rows: Floats) -> Floats:
        items = Items(_standard(rows, self.centres, self.spreads), [len(rows)])
        return boosted(self.classifier.probabilities(items), self.boosts)


@dataclass(frozen=True)
class Stack:
    """The training posts' classes, and folds in which each gets a verdict as a new post would."""

    classes: Classes
    class_count: int
    folds: Sequence[tuple[list[int], list[int]]]

    @classmethod
    def of(cls, posts: Posts, classes: Classes, class_count: int, seed: int) -> Self:
        """The folds are by user. One user's posts are cut into stretches."""
        groups = [timeline.user_id for timeline in posts.timelines for _ in timeline.posts]
        if len(set(groups)) < 2:
            groups = [str(index * _INNER_FOLDS // len(groups)) for index in range(len(groups))]
        count = min(_INNER_FOLDS, len(set(groups)))
        return cls(classes, class_count, [*grouped_folds(groups, count, seed)] if count > 1 else [])

    def fit(self, rows: Rows, c: float) -> tuple[Classifier, Floats]:
        """A classifier of all the rows, and each row's probabilities from one that missed it."""

        def fitted(chosen: slice | list[int]) -> Classifier:
            classes = self.classes[chosen]
            weights = (classes != UNLABELLED).astype(np.float64)
            examples = Examples(rows[chosen], [len(classes)], classes=classes, weights=weights)
            return classifiers.fit(partial(classifiers.logistic, c=c), examples, self.class_count)

        unseen = np.full((len(self.classes), self.class_count), 1 / self.class_count)
        for train, test in self.folds:
            if (self.classes[train] != UNLABELLED).any():
                unseen[test] = fitted(train).probabilities(Items(rows[test], [len(test)]))
        return fitted(slice(None)), unseen

    def fit_best(self, rows: Rows, cs: Sequence[float]) -> tuple[Classifier, Floats]:
        """``fit`` with the penalty whose held-out probabilities are the best."""
        known = np.flatnonzero(self.classes != UNLABELLED)
        return max(
            (self.fit(rows, c) for c in cs),
            key=lambda found: np.log(found[1][known, self.classes[known]] + LEAST_SHARE).sum(),
        )

    def in_context(self, rows: Floats, cs: Sequence[float]) -> InContext:
        """The second stage, with the weights of the rare labels."""
        known = np.ma.masked_invalid(rows)
        centres = np.ma.filled(known.mean(axis=0), 0)
        spreads = np.ma.filled(known.std(axis=0), 1).clip(_LEAST_SPREAD)
        classifier, shares = self.fit_best(_standard(rows, centres, spreads), cs)
        labelled = self.classes != UNLABELLED
        boosts = fit_boosts(shares[labelled], self.classes[labelled])
        return InContext(centres, spreads, classifier, boosts)


def _standard(rows: Floats, centres: Floats, spreads: Floats) -> Floats:
    """An unknown gap counts as a usual one."""
    return np.nan_to_num((rows - centres) / spreads).clip(-_MAX_SPREADS, _MAX_SPREADS)
