"""A hidden Markov model of a writer's true valence, of which each post gives a noisy view.

The chance of each next level depends on the last, on the writer's baseline and on the time gap.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from cuespan.tasks.moments.rule import IS_PROMISE, IS_RIPE, LEVEL_OF, LEVELS, MAY_BEGIN, MAY_FOLLOW
from cuespan.tasks.posts.affect import MAX_VALENCE, Floats
from cuespan.tasks.posts.history import baseline, pace

_MEMORY, _DOUBT = 0.93, 2.0  # A baseline spans about 15 posts, and starts from neutral.
_FULL_WEIGHT_POSTS = 60  # A longer timeline weighs no more than this: one writer must not rule.

_PLACE = LEVEL_OF + MAX_VALENCE  # each state's level, counted from 0
_FROM, _TO = np.meshgrid(LEVELS, LEVELS, indexing="ij")
_DISTANCE = abs(_TO - _FROM)
_TRAITS = np.stack(  # of a move, by the levels that it joins
    [
        *(level == _TO for level in LEVELS),
        _DISTANCE == 0,
        _DISTANCE,
        abs(_FROM * _TO) == MAX_VALENCE**2,
        _FROM * _TO > 0,
    ],
    axis=-1,
)


@dataclass(frozen=True)
class Course:
    """The posts of a timeline that tell of mood."""

    valence: Floats  # as the affect model reads it
    hours: Floats  # since the post before

    @property
    def baseline(self) -> Floats:
        return baseline(self.valence, np.ones(len(self.valence)), _MEMORY, _DOUBT)


@dataclass(frozen=True)
class Chain:
    moves: Floats  # a weight for each trait of a move, then for the baseline and for the gap
    means: Floats  # the valence usually read at each level
    habit: Floats  # how much of the baseline shows in a post, whatever its level
    spread: Floats

    @classmethod
    def fit(cls, courses: Sequence[Course], levels: Sequence[Sequence[int]]) -> Self:
        """``courses`` must be read by a model that has not seen their writers."""
        from scipy.optimize import minimize

        places = np.concatenate(levels) + MAX_VALENCE
        lengths = np.array([len(each) for each in levels])
        weights = np.repeat((_FULL_WEIGHT_POSTS / lengths).clip(max=1), lengths)
        later = np.setdiff1d(np.arange(len(places)), lengths.cumsum() - lengths)
        usual = np.concatenate([course.baseline for course in courses])
        paces = np.concatenate([pace(course.hours) for course in courses])

        def loss(moves: Floats) -> float:
            chances = _chances(moves, usual, paces)[later, places[later - 1], places[later]]
            return float(moves @ moves / 2 - weights[later] @ np.log(chances))

        moves = minimize(loss, np.zeros(_TRAITS.shape[-1] + 2), method="L-BFGS-B").x
        valence = np.concatenate([course.valence for course in courses])
        causes = np.column_stack([np.eye(len(LEVELS))[places], usual])
        effects = np.linalg.lstsq(causes * weights[:, None] ** 0.5, valence * weights**0.5)[0]
        variance = np.average((valence - causes @ effects) ** 2, weights=weights)
        return cls(moves, effects[:-1], effects[-1:], np.sqrt([variance]))

    def states(self, course: Course, online: bool) -> Floats:
        """Post by state: probabilities given all the posts or, ``online``, those so far."""
        usual = course.baseline
        chances = _chances(self.moves, usual, pace(course.hours))
        errors = (course.valence - self.habit * usual)[:, None] - self.means[_PLACE]
        fits = np.exp(-0.5 * (errors / self.spread) ** 2)

        def transitions(post: int) -> Floats:
            allowed: Floats = chances[post][_PLACE][:, _PLACE] * MAY_FOLLOW
            return allowed

        # Forward and backward. Rescaling at each post keeps long timelines in range.
        states: Floats = np.empty_like(fits)
        for post, fit in enumerate(fits):
            if post:
                expected = states[post - 1] @ transitions(post)
            else:
                expected = chances[0].mean(axis=0)[_PLACE] * MAY_BEGIN
            states[post] = expected * fit / (expected @ fit)
        if online:
            states *= _prospects(chances)
        else:
            future = 1.0 - IS_PROMISE
            for post in reversed(range(len(fits))):
                states[post] *= future
                future = transitions(post) @ (future * fits[post])
                future /= future.sum()
        states /= states.sum(axis=1, keepdims=True)
        return states


def _chances(moves: Floats, usual: Floats, paces: Floats) -> Floats:
    """Post by last level by next level."""
    *traits, pull, drift = moves
    scores = _TRAITS @ traits + pull * usual[:, None, None] * _TO
    chances: Floats = np.exp(scores + drift * paces[:, None, None] * _DISTANCE)
    chances /= chances.sum(axis=2, keepdims=True)
    return chances


def _prospects(chances: Floats) -> Floats:
    """Post by state: the chance that posts still to come will bear the state out."""
    stays = chances[:, _PLACE, _PLACE]
    deepens = chances[:, _PLACE, np.sign(LEVEL_OF) * MAX_VALENCE + MAX_VALENCE] / (1 - stays)
    escalates = np.where(abs(LEVEL_OF) == 1, deepens * np.where(IS_RIPE, 1, stays), 0)
    return np.where(IS_PROMISE, escalates, 1 - escalates)
