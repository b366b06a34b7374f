"""Ranks a whole paper's sentences against each other, then finds the exact span."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cache
from typing import Any, ClassVar, Self

import numpy as np
from scipy import sparse
from scipy.special import expit, logit

from cuespan.learn.choice import Floats, fit_choice, softmax
from cuespan.learn.encoder import Encoder
from cuespan.learn.folds import grouped_folds
from cuespan.learn.model_folder import (
    SHIPPED,
    Contents,
    ModelFolder,
    open_model,
    pack,
    unpack,
)
from cuespan.learn.ngrams import BUCKETS, words
from cuespan.learn.schedule import Training
from cuespan.papers.document import Document, Example
from cuespan.spans import Span
from cuespan.tasks.descriptions.systems.base import Answer, DescriptionSystem, Prediction
from cuespan.tasks.descriptions.systems.default.cues import describe, neighbours
from cuespan.tasks.descriptions.systems.default.extending import extend, fit_extending
from cuespan.tasks.descriptions.systems.default.reading import FOR_A_PAPER, Reader
from cuespan.tasks.descriptions.systems.default.trimming import fit_trimming, trim
from cuespan.tasks.descriptions.systems.default.vetoes import is_vetoed

SHORTLIST = 16
_NGRAM_PENALTY, _PENALTY = 0.3, 1.5
# Under one penalty, a feature's scale sets how freely it is used.
_NEIGHBOUR_SCALE, _VECTOR_SCALE = 0.45, 4.5
_VETO = 5.0  # logits
_ACCEPTABLE = 1.0  # the logit from which the encoder calls a sentence a description
_CALIBRATION_FOLDS = 5
_REPEAT = 0.8  # the share of words from which two answers are the same


@dataclass(frozen=True)
class _Weights:
    shortlist: Floats
    rerank: Floats
    calibration: Floats  # slope and intercept, on the logit of a sentence's share
    extend: Floats
    start: Floats
    end: Floats


@cache
def _shipped_reader() -> Reader:
    return Reader(Encoder.load(open_model(SHIPPED / "papers", "papers")))


class Default(DescriptionSystem):
    name = "default"
    summary = (
        "A linear ranker shortlists a paper's sentences; a small int8 encoder reranks them and "
        "marks the span. The encoder is sentence-transformers/all-MiniLM-L6-v2 (Apache-2.0), "
        "fine-tuned on model-labelled ACL Anthology abstracts."
    )
    is_calibrated = True
    has_encoder: ClassVar[bool] = True

    def __init__(self, weights: _Weights, reader: Reader) -> None:
        self._weights = weights
        self._reader = reader

    @classmethod
    def fit(cls, examples: Sequence[Example], training: Training) -> Self:
        reader = _shipped_reader() if cls.has_encoder else Reader(None)
        return cls.fit_with(examples, training, reader)

    @classmethod
    def fit_with(cls, examples: Sequence[Example], training: Training, reader: Reader) -> Self:
        """Fit every linear stage. The encoder stays as it is."""
        cues = [describe(example.document) for example in examples]
        labels = [np.array(example.labels) for example in examples]
        penalty = np.full(cues[0].shape[1], _PENALTY)
        penalty[:BUCKETS] = _NGRAM_PENALTY
        shortlist = fit_choice(cues, labels, penalty)

        groups, targets = [], []
        for example, rows, marked in zip(examples, cues, labels, strict=True):
            kept = _shortlist(example.document, rows @ shortlist)
            groups.append(_with_readings(example.document, rows, kept, reader))
            targets.append(marked[kept])
            training.progress("reading papers", len(groups), len(examples))
        added = groups[0].shape[1] - len(penalty)
        penalty = np.concatenate([penalty, np.full(added, _PENALTY)])
        weights = _Weights(
            shortlist,
            fit_choice(groups, targets, penalty),
            _fit_calibration(groups, targets, penalty, training.schedule.seed),
            fit_extending(examples, reader),
            *fit_trimming(examples, reader),
        )
        return cls(weights, reader)

    @classmethod
    def load(cls, folder: ModelFolder) -> Self:
        encoder = Encoder.load(folder) if cls.has_encoder else None
        return cls(_Weights(**unpack(folder.arrays())), Reader(encoder, FOR_A_PAPER))

    def contents(self) -> Contents:
        encoder = self._reader.encoder
        weights = pack(asdict(self._weights))
        return {"weights.safetensors": weights, **(encoder.files if encoder else {})}, {}

    def predict(self, document: Document, top: int = 1) -> Prediction:
        rows = describe(document)
        kept = _shortlist(document, rows @ self._weights.shortlist)
        scores = _with_readings(document, rows, kept, self._reader) @ self._weights.rerank
        vetoed = np.array([is_vetoed(document.sentences[at].text) for at in kept])
        shares = softmax(self._title_last(document, kept, scores - _VETO * vetoed))
        ranked = sorted(zip(kept, shares.tolist(), strict=True), key=lambda pair: -pair[1])
        slope, intercept = self._weights.calibration
        answers: list[Answer] = []
        taken: set[int] = set()
        given: list[set[str]] = []
        for at, share in ranked:
            if at in taken or len(answers) == top:
                continue
            sentences = extend(document, at, taken, self._reader, self._weights.extend)
            taken.update(range(sentences.start, sentences.end))
            span = self.trim(document, sentences)
            # Papers repeat their description in the abstract, the introduction and the conclusion.
            wording = set(words(document.text[span.start : span.end]))
            if any(len(wording & said) >= _REPEAT * len(wording | said) for said in given):
                continue
            given.append(wording)
            confidence = float(expit(slope * _log_odds(share) + intercept))
            answers.append(Answer(sentences, span, confidence))
        best = answers[0].sentences
        return Prediction([at for at, _ in ranked], range(best.start, best.end), answers)

    def _title_last(self, document: Document, kept: list[int], scores: Floats) -> Floats:
        """The title yields to its nearest rival, if that is a description in its own right."""
        first, *others = np.argsort(-scores, kind="stable").tolist()
        if others and document.sentences[kept[first]].section < 0:
            rival = self._reader.read(document.sentences[kept[others[0]]].text)
            if rival.rating[1] > _ACCEPTABLE and scores[first] - scores[others[0]] < _VETO / 2:
                scores[[first, others[0]]] = scores[[others[0], first]]
        return scores

    def trim(self, document: Document, sentences: Span) -> Span:
        return trim(document, sentences, self._reader, (self._weights.start, self._weights.end))


class Ranker(Default):
    name = "ranker"
    summary = "The default system without its encoder: words, places and cue phrases alone."
    has_encoder = False


def _shortlist(document: Document, scores: Floats) -> list[int]:
    """The best sentences, and always the title: it is what the body has to beat."""
    best = set(np.argsort(-scores, kind="stable")[:SHORTLIST].tolist())
    return sorted(best | ({0} if document.sentences[0].section < 0 else set()))


def _with_readings(
    document: Document, rows: sparse.csr_array, kept: list[int], reader: Reader
) -> sparse.csr_array:
    readings = [reader.read(document.sentences[at].text) for at in kept]
    added = np.hstack(
        [
            neighbours(rows, kept) * _NEIGHBOUR_SCALE,
            np.array([reading.rating for reading in readings]),
            np.array([reading.vector for reading in readings]) * _VECTOR_SCALE,
        ]
    )
    # Centring leaves the softmax as it is, and lets the fit converge sooner.
    return sparse.hstack([rows[kept], added - added.mean(axis=0)], format="csr")


def _log_odds(share: Any) -> Any:
    return logit(np.clip(share, 1e-4, 1 - 1e-2))


def _fit_calibration(
    groups: list[sparse.csr_array], targets: list[Any], penalty: Floats, seed: int
) -> Floats:
    """Platt scaling, fitted on papers that the reranker of the moment has not seen."""
    if len(groups) < 2 * _CALIBRATION_FOLDS:
        return np.array([1.0, 0.0])
    pairs, outcomes = [], []
    names = [str(index) for index in range(len(groups))]
    for train, test in grouped_folds(names, _CALIBRATION_FOLDS, seed):
        weights = fit_choice([groups[i] for i in train], [targets[i] for i in train], penalty)
        for index in test:
            shares = softmax(groups[index] @ weights)
            for at in np.argsort(-shares)[:3]:
                pairs.append(np.array([[_log_odds(shares[at]), 1], [0, 0]]))
                outcomes.append(np.array([targets[index][at], not targets[index][at]]))
    slope, intercept = fit_choice(pairs, outcomes, 0.1)
    return np.array([max(slope, 0.01), intercept])
