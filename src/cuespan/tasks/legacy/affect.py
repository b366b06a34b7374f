"""Pooling for an affect encoder that has not learned to weigh the pieces of a post."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from cuespan.cores import usable_cores
from cuespan.learn.encoder import Encoder
from cuespan.learn.vectors import OUTPUT, Chunker, Vectors
from cuespan.tasks.posts.affect import EMOTIONS, MAX_AROUSAL, MAX_VALENCE, sigmoid

_FIRST_EMOTION = 3
_LEAST_WEIGHT = 1e-4
_SURE = 3.0  # the log odds of being on topic at which a part gets half its weight
_FAINT = 0.05  # the weight of a neutral part, where a valence of 1 or -1 adds 1
_LONG_TOKENS = 96
_LEAST_WORDS, _MOST_WORDS, _MOST_CHARACTERS = 3, 25, 300  # of a last sentence
_STOPS = (".", "!", "?", "…", '."')
_MAX_THREADS = 8


class AffectModel:
    """Gives each text the row of an ``Affect``. A long text is read whole, in chunks."""

    def __init__(self, encoder: Encoder, identity: str) -> None:
        self.identity = f"affect-1-{identity}"
        self._encoder = encoder
        self._chunker = Chunker(encoder)
        self.width = _FIRST_EMOTION + len(EMOTIONS) + len(encoder.encode("").outputs[OUTPUT])

    def vectors(self, texts: Sequence[str]) -> Vectors:
        # When this is interrupted, ``map`` cancels the texts that are still waiting.
        with ThreadPoolExecutor(min(usable_cores(), _MAX_THREADS)) as pool:
            return np.array(list(pool.map(self._row, texts)), np.float32).reshape(-1, self.width)

    def _row(self, text: str) -> Vectors:
        chunks = list(self._chunker.chunks(text))
        if not chunks:
            return np.zeros(self.width, np.float32)
        # The telling sentence is often the last, and a long chunk would water it down.
        is_long = sum(map(len, chunks)) > _LONG_TOKENS
        ending = list(self._chunker.chunks(_last_sentence(text))) if is_long else []
        outputs = [self._encoder.run(ids) for ids in chunks + ending]
        ratings, log_odds, vectors = (
            np.array([each[name] for each in outputs]) for name in ("ratings", "log_odds", OUTPUT)
        )
        topic_odds, whole = log_odds[:, 0], slice(len(chunks))
        # A part counts as far as it is on topic and, for the ratings, as far as it is strong.
        telling = _shares(sigmoid(topic_odds - _SURE) * (ratings[:, 0] ** 2 + _FAINT))
        weights = _shares(sigmoid(topic_odds[whole]) + _LEAST_WEIGHT)
        vector = weights @ vectors[whole]
        return np.hstack(
            [
                (telling @ ratings).clip((-MAX_VALENCE, 0), (MAX_VALENCE, MAX_AROUSAL)),
                # Among many parts, one may seem on topic by chance.
                sigmoid(topic_odds.max() - np.log(len(chunks))),
                weights @ sigmoid(log_odds[whole, 1:]),
                vector / np.linalg.norm(vector),
            ],
            dtype=np.float32,
        )


def _last_sentence(text: str) -> str:
    words = text.rsplit(maxsplit=_MOST_WORDS)[-_MOST_WORDS:]
    ends = [at + 1 for at, word in enumerate(words[:-_LEAST_WORDS]) if word.endswith(_STOPS)]
    return " ".join(words[max(ends, default=0) :])[-_MOST_CHARACTERS:]


def _shares(weights: Vectors) -> Vectors:
    shares: Vectors = weights / weights.sum()
    return shares
