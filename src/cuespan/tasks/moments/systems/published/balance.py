"""How a system weighs its training posts, given that most of them mark no change."""

from collections.abc import Callable

import numpy as np

from cuespan.learn.imbalance import Classes, Floats, class_weights, undersample
from cuespan.tasks.posts.features import Posts

Balance = Callable[[Posts, Classes, int], Floats]  # posts, their classes and a seed to weights

_POLARITY_ODDS = 1.0  # the log of how much likelier a post is dropped per point of valence


def weighted(power: float) -> Balance:
    return lambda posts, classes, seed: class_weights(classes, power)


def downsampled(ratio: float) -> Balance:
    return lambda posts, classes, seed: undersample(classes, ratio, seed)


def downsampled_by_sentiment(ratio: float) -> Balance:
    """Of the commonest class, posts of strong sentiment go first: they look most like changes."""

    def weigh(posts: Posts, classes: Classes, seed: int) -> Floats:
        valence = np.concatenate([each.valence for each in posts.features.affect(posts.timelines)])
        return undersample(classes, ratio, seed, np.exp(_POLARITY_ODDS * np.abs(valence)))

    return weigh
