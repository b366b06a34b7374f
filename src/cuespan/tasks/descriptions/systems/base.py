"""What a system for task descriptions adds to any system: ranked answers, and their spans."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from cuespan.experiment.system import System
from cuespan.papers.document import Document, Example
from cuespan.spans import Span


@dataclass(frozen=True)
class Answer:
    sentences: Span
    characters: Span
    confidence: float


@dataclass(frozen=True)
class Prediction:
    ranking: Sequence[int]  # sentences, best first; the hopeless may be left out
    chosen: Sequence[int]  # the sentences that the system calls task descriptions
    answers: Sequence[Answer]  # best first; no two share a sentence


class DescriptionSystem(System[Sequence[Example], Document, Prediction]):
    # The published systems learn only from the sections that hold a description.
    learns_from_reduced: ClassVar[bool] = False

    @abstractmethod
    def predict(self, document: Document, /, top: int = 1) -> Prediction:
        """``document`` has at least one sentence; ``top`` is the most answers to give."""

    def trim(self, document: Document, sentences: Span) -> Span:
        """The characters of these sentences that are the description."""
        return document.characters(sentences)


def classified(
    document: Document, scores: NDArray[Any], chosen: NDArray[np.bool_], top: int
) -> Prediction:
    """The prediction of a system that judges each sentence alone and returns it whole."""
    ranking = [int(index) for index in np.lexsort((-scores, ~chosen))]
    answers = [
        Answer(Span(at, at + 1), document.characters(Span(at, at + 1)), float(scores[at]))
        for at in ranking[:top]
    ]
    return Prediction(ranking, np.flatnonzero(chosen).tolist(), answers)
