"""What came before each post: the writer's baseline, and their pace. Nothing here looks ahead."""

from collections.abc import Sequence

import numpy as np

from cuespan.tasks.posts.affect import Floats
from cuespan.timelines.timeline import Post

_MAX_PACE = 2.0  # in natural logarithms: about seven times the usual gap, or a seventh of it


def baseline(values: Floats, weights: Floats, memory: float, doubt: float = 1e-3) -> Floats:
    """Per post, a fading mean of the values of the posts before it.

    Each post of weight 1 multiplies the weight of the earlier ones by ``memory``, and one of
    weight 0 changes nothing. ``doubt`` is the weight of a 0 that is always part of the mean.
    """
    means = np.zeros(values.shape)
    total, mass = np.zeros(values.shape[1:]), 0.0
    for index, (value, weight) in enumerate(zip(values, weights.tolist(), strict=True)):
        means[index] = total / (mass + doubt)
        kept = 1 - weight * (1 - memory)
        total, mass = kept * total + weight * value, kept * mass + weight
    return means


def gaps(posts: Sequence[Post]) -> Floats:
    """Hours since the post before. NaN for the first, and where a time is missing."""
    hours = [post.timestamp.timestamp() / 3600 if post.timestamp else np.nan for post in posts]
    return np.abs(np.diff(hours, prepend=np.nan))


def pace(hours: Floats) -> Floats:
    """How long each gap is for this writer: 0 if usual or unknown, and more if longer."""
    known = ~np.isnan(hours)
    lengths = np.log1p(np.nan_to_num(hours))
    usual = lengths.cumsum() / known.cumsum().clip(1)
    return np.where(known, lengths - usual, 0).clip(-_MAX_PACE, _MAX_PACE)
