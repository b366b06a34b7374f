"""Turns the affect of a timeline's posts into labels with a direction."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from cuespan.learn.model_folder import Arrays
from cuespan.tasks.legacy.chain import Chain, Course
from cuespan.tasks.legacy.rule import HAS_LABEL, LEVEL_OF
from cuespan.tasks.legacy.visible import slides, visibility
from cuespan.tasks.moments.imbalance import boosted
from cuespan.tasks.posts.affect import Flags, Floats
from cuespan.tasks.posts.history import gaps, pace
from cuespan.timelines.timeline import MOMENT_LABELS, Post

# Moods are not compared across a silence that is this long, and unusual for the writer.
_SILENCE_HOURS, _SILENCE_PACE = 90 * 24, 1.5
_SLIDE_TRUST = 0.75
_NO_CHANGE, _, _ESCALATION = np.eye(len(MOMENT_LABELS))


@dataclass(frozen=True)
class Decoder:
    chain: Chain
    boosts: Floats  # offline and online, by label

    def decode(
        self, posts: Sequence[Post], valence: Floats, on_topic: Flags, online: bool
    ) -> tuple[Floats, Flags]:
        """Probabilities of the labels, and whether the likeliest points up.

        Off-topic posts are stepped over: they neither cause a change nor hide one.
        """
        probabilities = np.tile(_NO_CHANGE, (len(posts), 1))
        rising = np.zeros(len(posts), bool)
        for rows in _stretches(posts, on_topic):
            course = Course(valence[rows], gaps([posts[row] for row in rows]))
            states = _states(self.chain, course, online)
            shares = boosted(states @ HAS_LABEL, self.boosts[int(online)])
            slope = _SLIDE_TRUST * slides(course.valence, online)
            probabilities[rows] = shares + abs(slope)[:, None] * (_ESCALATION - shares)
            likeliest = probabilities[rows].argmax(axis=1)
            # On a slide, the chain can have ruled out every state with the label.
            rising[rows] = np.where(
                (slope != 0) & (_ESCALATION[likeliest] > 0),
                slope > 0,
                (states * HAS_LABEL.T[likeliest]) @ LEVEL_OF > 0,
            )
        return probabilities, rising

    def arrays(self) -> Arrays:
        return {**vars(self.chain), "boosts": self.boosts}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        chain = {name: values for name, values in arrays.items() if name != "boosts"}
        return cls(Chain(**chain), arrays["boosts"])


def _states(chain: Chain, course: Course, online: bool) -> Floats:
    return chain.states(course, online) * visibility(course.valence, online)


def _stretches(posts: Sequence[Post], on_topic: Flags) -> Iterator[list[int]]:
    """The positions of the on-topic posts between long silences."""
    hours = gaps(posts)
    silences = np.flatnonzero((hours > _SILENCE_HOURS) & (pace(hours) > _SILENCE_PACE))
    for rows in np.split(np.arange(len(posts)), silences):
        if telling := rows[on_topic[rows]].tolist():
            yield telling
