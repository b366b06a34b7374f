"""The baseline of NLPSharedTasks, section 8.2."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Self

import numpy as np

from cuespan.learn.model_folder import Contents, ModelFolder
from cuespan.learn.schedule import Training
from cuespan.papers.document import Document, Example
from cuespan.tasks.descriptions.systems.base import DescriptionSystem, Prediction, classified

COMMON_WORDS = 20
LEAST_DENSITY = 0.03


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", text.lower())


class Density(DescriptionSystem):
    name = "density"
    summary = (
        f"Takes each sentence in the first half of its section in which the {COMMON_WORDS} "
        f"commonest content words have a density over {LEAST_DENSITY}. Its confidence is that "
        "density, not a probability."
    )
    learns_from_reduced = True

    def __init__(self, common: Sequence[str]) -> None:
        self._common = list(common)

    @classmethod
    def fit(cls, examples: Sequence[Example], training: Training) -> Self:
        from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

        counts = Counter(
            word
            for example in examples
            for sentence in example.document.sentences
            for word in _words(sentence.text)
            if word not in ENGLISH_STOP_WORDS and len(word) > 1
        )
        return cls([word for word, _ in counts.most_common(COMMON_WORDS)])

    @classmethod
    def load(cls, folder: ModelFolder) -> Self:
        return cls(folder.manifest.settings["words"])

    def contents(self) -> Contents:
        return {}, {"words": self._common}

    def predict(self, document: Document, top: int = 1) -> Prediction:
        sentences = [_words(sentence.text) for sentence in document.sentences]
        density = np.array(
            [sum(word in self._common for word in row) / max(len(row), 1) for row in sentences]
        )
        early = np.array([position.section_quadrant <= 2 for position in document.positions])
        return classified(document, density, (density > LEAST_DENSITY) & early, top)
