"""The affect model rates each post alone: how the writer feels, and whether the post says so."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cuespan.cores import usable_cores
from cuespan.learn.encoder import Encoder
from cuespan.learn.model_folder import SHIPPED
from cuespan.learn.vectors import OUTPUT, Chunker, Vectors

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

AFFECT = SHIPPED / "affect"
EMOTIONS = tuple(
    "admiration amusement anger annoyance approval caring confusion curiosity desire "  # noqa: SIM905
    "disappointment disapproval disgust embarrassment excitement fear gratitude grief joy love "
    "nervousness optimism pride realization relief remorse sadness surprise neutral".split()
)
MAX_VALENCE = MAX_AROUSAL = 2

_FIRST_EMOTION = 3
_LEAST_WEIGHT = 1e-4
_SURE = 3.0  # the log odds of being on topic at which a part gets half its weight
_FAINT = 0.05  # the weight of a neutral part, where a valence of 1 or -1 adds 1
_LONG_TOKENS = 96
_LEAST_WORDS, _MOST_WORDS, _MOST_CHARACTERS = 3, 25, 300  # of a last sentence
_STOPS = (".", "!", "?", "…", '."')
_MAX_THREADS = 8


@dataclass(frozen=True)
class Affect:
    """A row per post. A blank post's is all zeros."""

    rows: Vectors

    @property
    def valence(self) -> Floats:
        """From -2 to 2."""
        return self.rows[:, 0].astype(np.float64)

    @property
    def arousal(self) -> Floats:
        """From 0 to 2."""
        return self.rows[:, 1].astype(np.float64)

    @property
    def on_topic(self) -> Floats:
        """The probability that the post tells how its writer feels."""
        return self.rows[:, 2].astype(np.float64)

    @property
    def emotions(self) -> Vectors:
        """A probability for each of ``EMOTIONS``."""
        return self.rows[:, _FIRST_EMOTION : _FIRST_EMOTION + len(EMOTIONS)]

    @property
    def vectors(self) -> Vectors:
        """The encoder's own summary of the post, of length 1."""
        return self.rows[:, _FIRST_EMOTION + len(EMOTIONS) :]


class AffectModel:
    """Gives each text the row of an ``Affect``. A long text is read whole, in chunks."""

    def __init__(self, encoder: Encoder, identity: str) -> None:
        self.identity = f"affect-1-{identity}"  # The number rises when ``_row`` changes.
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
        telling = _shares(_sigmoid(topic_odds - _SURE) * (ratings[:, 0] ** 2 + _FAINT))
        weights = _shares(_sigmoid(topic_odds[whole]) + _LEAST_WEIGHT)
        vector = weights @ vectors[whole]
        return np.hstack(
            [
                (telling @ ratings).clip((-MAX_VALENCE, 0), (MAX_VALENCE, MAX_AROUSAL)),
                # Among many parts, one may seem on topic by chance.
                _sigmoid(topic_odds.max() - np.log(len(chunks))),
                weights @ _sigmoid(log_odds[whole, 1:]),
                vector / np.linalg.norm(vector),
            ],
            dtype=np.float32,
        )


def _last_sentence(text: str) -> str:
    words = text.rsplit(maxsplit=_MOST_WORDS)[-_MOST_WORDS:]
    ends = [at + 1 for at, word in enumerate(words[:-_LEAST_WORDS]) if word.endswith(_STOPS)]
    return " ".join(words[max(ends, default=0) :])[-_MOST_CHARACTERS:]


def _sigmoid(log_odds: Vectors) -> Vectors:
    probabilities: Vectors = np.exp(-np.logaddexp(0, -log_odds))
    return probabilities


def _shares(weights: Vectors) -> Vectors:
    shares: Vectors = weights / weights.sum()
    return shares
