"""Timelines composed of real posts, drawn at random by people's ratings along a set course."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from cuespan.timelines.timeline import Post, Timeline

# Each stretch is a pool of posts, and how many to draw. The change follows the first stretch.
COURSES = {
    "drop": ("down", [("high", 6), ("low", 5)]),
    "drop to suicidal": ("down", [("high", 6), ("suicidal", 4)]),
    "lift": ("up", [("low", 6), ("high", 5)]),
    "slide": ("down", [("neutral", 4), ("mildly low", 3), ("low", 2), ("suicidal", 3)]),
    "steadily high": (None, [("high", 12)]),
    "steadily neutral": (None, [("neutral", 12)]),
    "steadily low": (None, [("low", 12)]),
    "steadily suicidal": (None, [("suicidal", 12)]),
}
_RATINGS = {"high": (6.5, 9), "neutral": (4.5, 5.5), "mildly low": (4, 4), "low": (1, 3.5)}
_CHATTER = 0.25  # the chance of a post rated exactly neutral before each post


@dataclass(frozen=True)
class Composed:
    course: str
    direction: str | None
    start: int  # of the change
    timeline: Timeline


def composed(
    facebook: Mapping[str, float], suicidal: Sequence[str], each: int, seed: int = 0
) -> list[Composed]:
    """``facebook`` gives each text's valence, from 1 to 9."""
    pools = {
        name: [text for text, rating in facebook.items() if low <= rating <= high]
        for name, (low, high) in {**_RATINGS, "chatter": (5, 5)}.items()
    } | {"suicidal": list(suicidal)}
    sampler, found = random.Random(seed), []
    for course, (direction, stretches) in list(COURSES.items()) * each:
        texts, starts = [], []
        for pool, count in stretches:
            starts.append(len(texts))
            for text in sampler.sample(pools[pool], count):
                texts += [sampler.choice(pools["chatter"])] * (sampler.random() < _CHATTER) + [text]
        when, posts = datetime(2024, 1, 1, tzinfo=UTC), []
        for at, text in enumerate(texts):
            when += timedelta(days=sampler.uniform(0.3, 3))
            posts.append(Post(id=str(at), text=text, timestamp=when))
        name = str(len(found))
        timeline = Timeline(id=name, user_id=name, posts=tuple(posts))
        found.append(Composed(course, direction, starts[1 if direction else 0], timeline))
    return found
