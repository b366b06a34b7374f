"""A hidden Markov model of a writer's true valence, of which each post gives a noisy view.

The chance of each next level depends on the last, on the writer's baseline and on the time gap.
"""

from dataclasses import dataclass

import numpy as np

from cuespan.tasks.legacy.rule import IS_PROMISE, IS_RIPE, LEVEL_OF, LEVELS, MAY_BEGIN, MAY_FOLLOW
from cuespan.tasks.posts.affect import MAX_VALENCE, Floats
from cuespan.tasks.posts.history import baseline, pace

_MEMORY, _DOUBT = 0.93, 2.0  # A baseline spans about 15 posts, and starts from neutral.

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
