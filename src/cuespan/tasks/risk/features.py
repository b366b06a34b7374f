"""Rows for whole users. Saved models have a weight for each column, so none may change."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import softmax

from cuespan.learn.imbalance import Floats
from cuespan.learn.ngrams import BUCKETS
from cuespan.learn.parts import Part
from cuespan.tasks.posts.parts import Emotions, Sentences
from cuespan.tasks.risk import measures
from cuespan.tasks.risk.reading import Group, Measure

_MIN_USERS = 2  # A rarer n-gram teaches little, and would tell of a single person.
_LEAST_SPREAD, _MAX_SPREADS = 1e-3, 5.0
_TOP_SENTENCES = 3
_NO_THEME, _SHARPNESS = 0.45, 20  # A sentence further than this from all themes has none.


@dataclass(frozen=True, eq=False)
class Ngrams(Part, kind="risk-ngrams"):
    """TF-IDF of hashed words and word pairs, with the log of each count."""

    buckets: NDArray[np.int32]
    weights: NDArray[np.float32]

    @classmethod
    def fit(cls, group: Group) -> Self:
        users = np.bincount(_counts(group).indices, minlength=BUCKETS)
        buckets = np.flatnonzero(users >= _MIN_USERS).astype(np.int32)
        weights = 1 + np.log((1 + len(group.users)) / (1 + users[buckets]))
        return cls(buckets, weights.astype(np.float32))

    def rows(self, group: Group) -> sparse.csr_array:
        rows = sparse.csr_array(_counts(group)[:, self.buckets])
        rows.data = (1 + np.log(rows.data)) * self.weights[rows.indices]
        rows.data /= np.repeat(np.sqrt((rows * rows).sum(axis=1)), np.diff(rows.indptr))
        return rows


def _counts(group: Group) -> sparse.csr_array:
    found = [
        np.unique(np.concatenate(own), return_counts=True)
        for own in group.measured(measures.hashed_ngrams)
    ]
    buckets, counts = (np.concatenate(side) for side in zip(*found, strict=True))
    ends = np.cumsum([0, *(len(own) for own, _ in found)])
    return sparse.csr_array((counts.astype(np.float64), buckets, ends), (len(found), BUCKETS))


def _meaning(sums: Measure, row: int, group: Group) -> Floats:
    """The direction of the mean of a user's sentences. ``row`` is one of ``sentence_sums``."""
    found = group.measured(sums)
    totals = np.array([np.sum(own, axis=0)[row] for own in found], np.float64)
    return np.asarray(totals / np.linalg.norm(totals, axis=1, keepdims=True).clip(1e-9))


def mean_vectors(group: Group) -> Floats:
    return group.pooled(Sentences().rows(group.posts), np.mean)


def _peaks(measure: Measure, group: Group) -> Floats:
    """Each column's value: in the highest sentence, in the few highest, and in all."""
    rows = []
    for own in group.measured(measure):
        ranked = np.sort(np.vstack(own), axis=0)
        rows.append(np.hstack([ranked[-1], ranked[-_TOP_SENTENCES:].mean(0), ranked.mean(0)]))
    return np.array(rows, np.float64)


def _theme_counts(measure: Measure, group: Group) -> Floats:
    """Each sentence is shared among its nearest themes: their largest share, number and rate."""
    rows = []
    for own in group.measured(measure):
        nearness = np.pad(np.vstack(own), [(0, 0), (0, 1)], constant_values=_NO_THEME)
        shares = softmax(_SHARPNESS * nearness, axis=1)[:, :-1]
        rows.append(np.hstack([shares.max(0), np.log1p(shares.sum(0)), np.sqrt(shares.mean(0))]))
    return np.array(rows, np.float64)


def _emotions(group: Group) -> Floats:
    """The mean of each rating, and the lowest valence. No post is dropped as off topic."""
    rows = Emotions().rows(group.posts)
    return np.column_stack([group.pooled(rows, np.mean), group.pooled(rows[:, 0], np.min)])


def _bandwidth(group: Group) -> Floats:
    """The range that each rating spans over a user's posts."""
    return group.pooled(Emotions().rows(group.posts), np.ptp)


def _sentiment(group: Group) -> Floats:
    valence = Emotions().rows(group.posts)[:, 0]
    shares = group.pooled(np.column_stack([valence < -0.5, valence > 0.5]), np.mean)
    pools = (np.mean, np.min, np.max, np.std)
    return np.column_stack([shares, *(group.pooled(valence, pool) for pool in pools)])


def _keywords(group: Group) -> Floats:
    """The log of each count, and the root of its rate."""
    counts = np.array([np.sum(own, axis=0) for own in group.measured(measures.keyword_counts)])
    return np.hstack([np.log1p(counts), np.sqrt(counts[:, 1:] / counts[:, :1].clip(1))])


def _moments(group: Group) -> Floats:
    """For Switches, then Escalations: their share of the posts, their number, and their valence."""
    valence = Emotions().rows(group.posts)[:, 0]
    columns = []
    for kind in (1, 2):
        within = (group.moments == kind).astype(np.float64)
        runs = [(np.diff(own, prepend=0) > 0).sum() for own in group.by_user(within)]
        mood = group.pooled(within * valence, np.sum) / group.pooled(within, np.sum).clip(1)
        columns += [group.pooled(within, np.mean), np.log1p(runs), mood]
    return np.column_stack(columns)


_TABLES: dict[str, Callable[[Group], Floats]] = {
    "meaning": partial(_meaning, measures.sentence_sums, 0),
    "own-meaning": partial(_meaning, measures.sentence_sums, 1),
    "themes": partial(_peaks, measures.theme_nearness),
    "theme-counts": partial(_theme_counts, measures.theme_nearness),
    "piece-meaning": partial(_meaning, measures.piece_sums, 0),
    "troubled-meaning": partial(_meaning, measures.troubled_sums, 1),
    "troubled-themes": partial(_peaks, measures.troubled_nearness),
    "troubled-theme-counts": partial(_theme_counts, measures.troubled_nearness),
    "piece-ratings": partial(_peaks, measures.piece_ratings),
    "emotions": _emotions,
    "bandwidth": _bandwidth,
    "sentiment": _sentiment,
    "keywords": _keywords,
    "moments": _moments,
    "own-vectors": mean_vectors,
}


@dataclass(frozen=True, eq=False)
class Table(Part, kind="risk-table"):
    """Standardised columns, scaled so that a row's length is about 1, as a row of n-grams' is."""

    name: str
    centres: Floats
    spreads: Floats

    @classmethod
    def fit(cls, group: Group, name: str) -> Self:
        rows = _TABLES[name](group)
        return cls(name, rows.mean(axis=0), rows.std(axis=0).clip(_LEAST_SPREAD))

    def rows(self, group: Group) -> Floats:
        rows = (_TABLES[self.name](group) - self.centres) / self.spreads
        return np.asarray(rows.clip(-_MAX_SPREADS, _MAX_SPREADS) / len(self.centres) ** 0.5)


Feature = Ngrams | Table


def fit_features(group: Group, names: Sequence[str]) -> tuple[Feature, ...]:
    return tuple(
        Ngrams.fit(group) if name == "ngrams" else Table.fit(group, name) for name in names
    )
