"""A researcher's own system for task descriptions."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from cuespan.errors import CuespanError
from cuespan.experiment.own import OwnSystem
from cuespan.learn.schedule import Training
from cuespan.learn.vectors import Vectors
from cuespan.papers.document import Document, Example
from cuespan.tasks.descriptions.systems.base import DescriptionSystem, Prediction, classified


@dataclass(frozen=True, slots=True, kw_only=True)
class PaperSentences:
    """A paper as an own system gets it. The three lists have an entry for each sentence."""

    id: str
    title: str
    sentences: tuple[str, ...]
    headings: tuple[str, ...]
    labels: tuple[bool, ...] | None = None  # True for a description; only in training


class OwnDescriptions(OwnSystem, DescriptionSystem):
    """An estimator gets each sentence's vector. Any other system gets ``PaperSentences``."""

    embed: ClassVar[Callable[[Sequence[str]], Vectors]]  # The task sets it.

    @classmethod
    def fit(cls, data: Sequence[Example], training: Training) -> Self:
        papers = [_shown(example.document, tuple(example.labels)) for example in data]
        if not cls.own.is_estimator:
            return cls(cls.own.fitted(training.seed, papers))
        rows = cls.embed([text for paper in papers for text in paper.sentences])
        classes = np.concatenate([example.labels for example in data]).astype(int)
        return cls(cls.own.fitted(training.seed, rows, classes), ("0", "1"))

    def predict(self, document: Document, /, top: int = 1) -> Prediction:
        paper = _shown(document, None)
        if self.own.is_estimator:
            scores = self.estimated(type(self).embed(paper.sentences))[:, 1]
        else:
            (said,) = self.counted(self.ask([paper]), 1, "a list for each paper")
            what = f"a label or a probability for each sentence of {paper.id}"
            scores = np.array(self.counted(said, len(paper.sentences), what))
            if scores.ndim > 1 or scores.dtype.kind not in "biuf" or np.isnan(scores).any():
                raise CuespanError(f"the system {self.name} must predict {what}, as numbers")
        return classified(document, scores.astype(np.float64), scores > 0.5, top)


def _shown(document: Document, labels: tuple[bool, ...] | None) -> PaperSentences:
    return PaperSentences(
        id=document.id,
        title=document.title,
        sentences=tuple(sentence.text for sentence in document.sentences),
        headings=tuple(sentence.heading for sentence in document.sentences),
        labels=labels,
    )
