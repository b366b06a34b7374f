"""The posts that weighed most for a label, found by asking the system again. Any system can be."""

from collections import Counter
from dataclasses import replace

import numpy as np

from cuespan.learn.imbalance import Floats
from cuespan.tasks.risk.reading import Group, Reader
from cuespan.tasks.risk.systems.base import RiskSystem
from cuespan.tasks.risk.users import User

MOST_POSTS = 3

_SHORTLIST = 8  # Leaving each post out in turn would take quadratic time.
_LEAST = 1e-9


def evidence(system: RiskSystem, user: User, level: int, reader: Reader) -> list[str]:
    """Ids of up to three posts, the weightiest first; ``timeline/post`` where an id is doubled.

    A post's weight is the support that it gives alone, plus what the user's loses without it. The
    first finds posts that repeat each other, and the second those that count only in context.
    """
    counts = Counter(post.id for post in user.posts)
    (user,) = system.focus(Group([user], reader)).users
    posts = user.posts
    alone = [
        replace(user, timelines=(replace(timeline, posts=(post,)),))
        for timeline in user.timelines
        for post in timeline.posts
    ]
    weights = _support(system.predict(Group(alone, reader)), level)
    has_words = [
        index for index, text in enumerate(Group([user], reader).posts.texts) if text.strip()
    ]
    shortlist = sorted(has_words, key=lambda index: -weights[index])[:_SHORTLIST]
    if len(shortlist) > 1:
        rests = [user.keeping(at != index for at in range(len(posts))) for index in shortlist]
        weights[shortlist] -= _support(system.predict(Group(rests, reader)), level)
    shortlist.sort(key=lambda index: -weights[index])
    ids = [
        post.id if counts[post.id] == 1 else f"{timeline.id}/{post.id}"
        for timeline in user.timelines
        for post in timeline.posts
    ]
    return [ids[index] for index in shortlist[:MOST_POSTS]]


def _support(shares: Floats, level: int) -> Floats:
    """The log odds of this level or a worse one; for the lowest level, of that alone."""
    share = shares[:, level:].sum(axis=1) if level else shares[:, 0]
    return np.asarray(np.log(share + _LEAST) - np.log((1 - share).clip(0) + _LEAST))
