"""Recurrent networks that turn the affect of a timeline's posts into changes with a direction."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cuespan.learn.model_folder import Arrays
from cuespan.tasks.posts.affect import Affect, Floats
from cuespan.tasks.posts.history import baseline, pace

CLASSES = ("O", "IS+", "IS-", "IE+", "IE-")

_MEMORIES = (0.0, 0.7)  # the last post that told of mood, and the last few
_HABIT = 0.93  # about 15 posts
_MOST_WORDS, _MOST_HOURS = 300, 24 * 365  # Training saw no more.


def readings(affect: Affect, texts: Sequence[str]) -> Floats:
    """All that the decoder knows of each post's text."""
    words = np.log1p([min(len(text.split()), _MOST_WORDS) for text in texts])
    return np.column_stack([affect.valence, affect.arousal, affect.on_topic, words])


def inputs(read: Floats, hours: Floats) -> Floats:
    """A row per post, of about unit scale, from its reading and the hours since the post before."""
    valence, arousal, on_topic, words = read.T
    known, gap = ~np.isnan(hours), np.log1p(np.nan_to_num(hours).clip(0, _MOST_HOURS))
    said = [valence, valence * on_topic, abs(valence), 2 * arousal - 2, 3 * on_topic - 2, words - 3]
    for memory in _MEMORIES:
        step = on_topic * (valence - baseline(valence, on_topic.clip(0, 1), memory))
        said += [step, abs(step)]
    said += [known * (gap - 3) / 2, pace(hours)]
    habits = np.column_stack([valence, abs(step), 3 * on_topic - 2, words - 3, said[-2]])
    return np.column_stack([*said, known, baseline(habits, np.ones(len(read)), _HABIT, doubt=1)])


@dataclass(frozen=True)
class Decoder:
    """One GRU reads backwards. A second reads forwards, and sees what the first found ahead.

    The online form is a third, which reads forwards alone. The weights have PyTorch's names.
    """

    weights: Arrays

    def shares(self, rows: Floats, online: bool) -> Floats:
        """Post by ``CLASSES``, from ``inputs``."""
        # Row by row: a product of whole tables could round by the length of the timeline.
        rows = np.array([np.tanh(self._linear("post", row)) for row in rows])
        name = "online" if online else "offline"
        if not online:
            rows = np.hstack([rows, self._states("ahead", rows[::-1])[::-1]])
        scores = np.array(
            [
                self._linear(f"{name}_out", np.tanh(self._linear(f"{name}_mix", np.append(*pair))))
                for pair in zip(rows, self._states(name, rows), strict=True)
            ]
        )
        return np.asarray(np.exp(scores - np.logaddexp.reduce(scores, axis=1, keepdims=True)))

    def _linear(self, name: str, row: Floats, ending: str = "") -> Floats:
        weights, bias = (self.weights[f"{name}.{part}{ending}"] for part in ("weight", "bias"))
        return np.asarray(weights @ row + bias)

    def _states(self, name: str, rows: Floats) -> Floats:
        size = len(self.weights[f"{name}.bias_hh_l0"]) // 3
        states = np.zeros((len(rows) + 1, size))
        for at, row in enumerate(rows):
            given, held = (
                self._linear(name, row, "_ih_l0"),
                self._linear(name, states[at], "_hh_l0"),
            )
            gates = (1 + np.tanh((given + held)[: 2 * size] / 2)) / 2
            fresh = np.tanh(given[2 * size :] + gates[:size] * held[2 * size :])
            states[at + 1] = fresh + gates[size:] * (states[at] - fresh)
        return states[1:]
