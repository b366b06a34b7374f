"""The learned heading filter of NLPSharedTasks, section 7.1."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from scipy import sparse
from scipy.special import expit

from cuespan.learn.choice import Floats
from cuespan.learn.classifiers import logistic_regression
from cuespan.learn.encoder import Encoder
from cuespan.learn.model_folder import Contents, ModelFolder, pack, unpack
from cuespan.learn.ngrams import hashed, ngrams, words
from cuespan.learn.schedule import Training
from cuespan.papers.document import Document, Example
from cuespan.tasks.descriptions.systems.base import DescriptionSystem, Prediction, classified
from cuespan.tasks.descriptions.systems.bert import fine_tuned, probabilities


def _features(headings: Sequence[str]) -> sparse.csr_array:
    rows = hashed(ngrams([*words(heading), "$"]) for heading in headings)
    return sparse.hstack([rows, np.ones((len(headings), 1))], format="csr")


class HeadingFilter(DescriptionSystem):
    name = "heading-filter"
    summary = "Keeps every sentence of the sections whose heading is likely to hold a description."
    can_fine_tune = True

    def __init__(self, model: Encoder | Floats) -> None:
        self._model = model

    @classmethod
    def fit(cls, examples: Sequence[Example], training: Training) -> Self:
        """Fine-tunes ``training.encoder`` if there is one; else a logistic regression does."""
        sections = [
            {(s.section, s.heading.lower()) for s in example.document.sentences}
            for example in examples
        ]
        headings = [heading for paper in sections for _, heading in sorted(paper)]
        # A heading is likely if it stood over a description in any training paper.
        likely = {s.heading.lower() for e in examples for s in e.reduced().document.sentences}
        labels = [heading in likely for heading in headings]
        if training.encoder is not None:
            return cls(fine_tuned(headings, labels, training))
        rows = _features(headings)
        if len(set(labels)) == 1:
            return cls(np.concatenate([np.zeros(rows.shape[1] - 1), [1.0]]))
        seen = np.unique(rows.indices)
        weights = np.zeros(rows.shape[1])
        regression = logistic_regression(10, fit_intercept=False, max_iter=1000)
        weights[seen] = regression.fit(rows[:, seen], labels).coef_[0]
        return cls(weights)

    @classmethod
    def load(cls, folder: ModelFolder) -> Self:
        if folder.manifest.settings["fine_tuned"]:
            return cls(Encoder.load(folder))
        return cls(unpack(folder.arrays())["headings"])

    def contents(self) -> Contents:
        if isinstance(self._model, Encoder):
            return self._model.files, {"fine_tuned": True}
        return {"weights.safetensors": pack({"headings": self._model})}, {"fine_tuned": False}

    def predict(self, document: Document, top: int = 1) -> Prediction:
        headings, which = np.unique(
            [sentence.heading.lower() for sentence in document.sentences], return_inverse=True
        )
        if isinstance(self._model, Encoder):
            scores = probabilities(self._model, headings.tolist())[which]
        else:
            scores = expit(_features(headings.tolist()) @ self._model)[which]
        return classified(document, scores, scores > 0.5, top)
