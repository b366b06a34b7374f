"""What every system offers: ``fit``, ``predict``, ``save`` and ``load``."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from cuespan.errors import PathLike
from cuespan.learn.model_folder import Arrays, ModelFolder, fingerprint, save_model
from cuespan.learn.schedule import Progress, Schedule, silent
from cuespan.papers.document import Document, Example
from cuespan.spans import Span

KIND = "papers"


@dataclass(frozen=True)
class Training:
    """The user's choices. Each system takes those that apply to it."""

    encoder: str | None = None
    schedule: Schedule = field(default_factory=Schedule)
    progress: Progress = silent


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


class System(ABC):
    name: ClassVar[str]
    summary: ClassVar[str]
    # The published systems learn only from the sections that hold a description.
    learns_from_reduced: ClassVar[bool] = False
    can_fine_tune: ClassVar[bool] = False
    must_fine_tune: ClassVar[bool] = False
    is_calibrated: ClassVar[bool] = False

    @classmethod
    @abstractmethod
    def fit(cls, examples: Sequence[Example], training: Training) -> Self: ...

    @classmethod
    @abstractmethod
    def load(cls, folder: ModelFolder) -> Self: ...

    @abstractmethod
    def predict(self, document: Document, top: int = 1) -> Prediction:
        """``document`` has at least one sentence; ``top`` is the most answers to give."""

    @abstractmethod
    def contents(self) -> tuple[Mapping[str, bytes | Arrays], Mapping[str, Any]]:
        """The files and settings from which ``load`` rebuilds the system."""

    def trim(self, document: Document, sentences: Span) -> Span:
        """The characters of these sentences that are the description."""
        return document.characters(sentences)

    def save(self, path: PathLike, examples: Sequence[Example], credit: str = "") -> None:
        """``examples`` are those it was fitted on; ``credit`` says where they came from."""
        files, settings = self.contents()
        marked = sum(any(example.labels) for example in examples)
        card = (
            f"# Task description model: {self.name}\n\n{self.summary}\n\n"
            f"Trained on {len(examples)} papers, {marked} of them with a marked description. "
            f"{credit}\n\nUse it with `cuespan papers extract PATH --model FOLDER`. "
            "It reads English.\n"
        )
        save_model(
            path,
            kind=KIND,
            system=self.name,
            files=files,
            settings=settings,
            card=card.replace(" \n", "\n"),
            data_fingerprint=fingerprint(
                f"{example.document.text}{list(example.labels)}" for example in examples
            ),
        )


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
