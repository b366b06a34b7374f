"""The sentence classifier of NLPSharedTasks, section 8."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from cuespan.errors import CuespanError, require_extra
from cuespan.experiment.system import TORCH
from cuespan.learn.encoder import Encoder, Text
from cuespan.learn.model_folder import Contents, ModelFolder
from cuespan.learn.schedule import Training
from cuespan.papers.document import Document, Example
from cuespan.tasks.descriptions.systems.base import DescriptionSystem, Prediction, classified


def fine_tuned(texts: Sequence[Text], labels: Sequence[bool], training: Training) -> Encoder:
    if training.encoder is None:
        raise CuespanError("fine-tuning needs an encoder: a hub model or a folder")
    require_extra("train", "fine-tuning", "torch", "transformers", "onnx")
    from cuespan.learn.text_classifier import train_classifier

    classes = [int(label) for label in labels]
    return train_classifier(texts, classes, training.encoder, training.schedule, training.progress)


def probabilities(encoder: Encoder, texts: Sequence[Text]) -> NDArray[np.float64]:
    return np.array([softmax(encoder.encode(text).outputs["logits"])[1] for text in texts])


class Bert(DescriptionSystem):
    name = "bert"
    summary = "A fine-tuned transformer that judges each sentence by its text alone."
    needs = (*TORCH, "transformers")
    learns_from_reduced = True
    can_fine_tune = must_fine_tune = True

    def __init__(self, encoder: Encoder, settings: Mapping[str, Any]) -> None:
        self._encoder = encoder
        self._settings = settings

    @staticmethod
    def inputs(document: Document) -> list[Text]:
        return [sentence.text for sentence in document.sentences]

    @classmethod
    def fit(cls, examples: Sequence[Example], training: Training) -> Self:
        texts = [text for example in examples for text in cls.inputs(example.document)]
        labels = [label for example in examples for label in example.labels]
        settings = {"encoder": training.encoder, **asdict(training.schedule)}
        return cls(fine_tuned(texts, labels, training), settings)

    @classmethod
    def load(cls, folder: ModelFolder) -> Self:
        return cls(Encoder.load(folder), folder.manifest.settings)

    def contents(self) -> Contents:
        return self._encoder.files, self._settings

    def predict(self, document: Document, top: int = 1) -> Prediction:
        scores = probabilities(self._encoder, self.inputs(document))
        return classified(document, scores, scores > 0.5, top)


class BertWithFeatures(Bert):
    name = "bert-features"
    summary = (
        "A fine-tuned transformer that judges each sentence by its text, its heading "
        "and four position features."
    )

    @staticmethod
    def inputs(document: Document) -> list[Text]:
        return [
            (sentence.text, " ".join([sentence.heading, *map(str, position)]))
            for sentence, position in zip(document.sentences, document.positions, strict=True)
        ]
