"""The detector that release 0.1.0 shipped: valence, decoded by a hidden Markov model."""

from typing import Self

import numpy as np

from cuespan.errors import CuespanError
from cuespan.learn.model_folder import Contents, ModelFolder
from cuespan.learn.schedule import Training
from cuespan.tasks.legacy import despair
from cuespan.tasks.legacy.decoder import Decoder
from cuespan.tasks.moments.systems.base import MoodSystem, Prediction
from cuespan.tasks.posts.affect import Floats
from cuespan.tasks.posts.features import Posts
from cuespan.timelines.timeline import MOMENT_LABELS

_DECODER_FILE = "decoder.safetensors"
_LEAST_ON_TOPIC = 0.5


class MarkovSystem(MoodSystem):
    name = "markov"
    summary = "A hidden Markov model over the valence of the posts that tell of mood."
    can_run_online = True
    labels = MOMENT_LABELS

    def __init__(self, decoder: Decoder) -> None:
        self.decoder = decoder

    @classmethod
    def fit(cls, data: Posts, training: Training) -> Self:
        raise CuespanError("the system 'markov' learns from valence ratings, not from labels")

    @classmethod
    def load(cls, folder: ModelFolder) -> Self:
        return cls(Decoder.from_arrays(folder.arrays(_DECODER_FILE)))

    def contents(self) -> Contents:
        return {_DECODER_FILE: self.decoder.arrays()}, {}

    def probabilities(self, posts: Posts, online: bool = False) -> list[Floats]:
        return [found.probabilities for found in self.predict(posts, online)]

    def predict(self, posts: Posts, online: bool = False) -> list[Prediction]:
        found, timelines = [], posts.timelines
        for timeline, affect in zip(timelines, posts.features.affect(timelines), strict=True):
            dire = np.array([despair.speaks_of_dying(post.text) for post in timeline.posts], bool)
            on_topic = dire | (affect.on_topic > _LEAST_ON_TOPIC)
            valence = np.where(dire, np.minimum(affect.valence, despair.VALENCE), affect.valence)
            shares, rising = self.decoder.decode(timeline.posts, valence, on_topic, online)
            found.append(Prediction(shares, valence, rising, ~on_topic))
        return found
