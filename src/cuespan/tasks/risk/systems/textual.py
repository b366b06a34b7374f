"""Published systems that learn from the words themselves. Moments pick the posts that they read."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from cuespan.errors import CuespanError
from cuespan.experiment.system import TORCH
from cuespan.learn.classifiers import Items
from cuespan.learn.imbalance import Floats, class_weights
from cuespan.learn.neural import FineTuned, Plan, TokenizerFile, Tokens, WordReader
from cuespan.learn.schedule import Training
from cuespan.tasks.posts.parts import Texts, Words
from cuespan.tasks.risk.reading import Group
from cuespan.tasks.risk.systems.base import RiskSystem, TrainingSet

_PLAN = Plan(epochs=8, batch_size=8, learning_rate=2e-3)


@dataclass(frozen=True, eq=False)
class IIITH(RiskSystem, kind="risk-iiith"):
    name = "iiith"
    summary = (
        "A transformer, fine-tuned on posts sampled evenly from the levels, gives each post a "
        "vote. A fine-tuned network can memorise what it was trained on."
    )
    needs = (*TORCH, "transformers")
    can_fine_tune = must_fine_tune = keeps_to_changes = True

    classifier: FineTuned
    level_count: int

    @classmethod
    def fit(cls, data: TrainingSet, training: Training) -> Self:
        from cuespan.learn.text_classifier import train_classifier

        group = cls.focus(data.group)
        classes = np.repeat(data.classes, group.sizes)
        weights, sampler = class_weights(classes), np.random.default_rng(training.schedule.seed)
        drawn = sampler.choice(len(classes), len(classes), p=weights / weights.sum())
        encoder = train_classifier(
            Texts().rows(group.posts)[drawn].tolist(),
            classes[drawn].tolist(),
            str(training.encoder),
            training.schedule,
            training.progress,
        )
        if not np.isfinite(encoder.encode("").outputs["logits"]).all():
            raise CuespanError("fine-tuning diverged; use a lower --learning-rate")
        network, tokenizer = encoder.files.values()
        return cls(FineTuned(network, TokenizerFile(tokenizer)), data.level_count)

    def predict(self, group: Group) -> Floats:
        """Shares of the vote. The posts' mean probability is half a vote, to break ties."""
        group = self.focus(group)
        texts, places = np.unique(Texts().rows(group.posts), return_inverse=True)
        shares = _widened(
            self.classifier.probabilities(Items(texts, [len(texts)])), self.level_count
        )
        votes = np.eye(self.level_count)[shares.argmax(axis=1)]
        tally = group.pooled(votes[places], np.sum) + group.pooled(shares[places], np.mean) / 2
        return np.asarray(tally / tally.sum(axis=1, keepdims=True))


@dataclass(frozen=True, eq=False)
class UOttawa(RiskSystem, kind="risk-uottawa"):
    name = "uottawa"
    summary = (
        "A convolutional network with global max-pooling over a user's words. A second labelled "
        "set, if one is given, is another task for the same filters."
    )
    needs = TORCH
    uses_vectors = True
    takes_second_set = keeps_to_changes = True

    words: Words
    network: WordReader
    level_count: int

    @classmethod
    def fit(cls, data: TrainingSet, training: Training) -> Self:
        from cuespan.learn.fit_neural import document_reader

        group, second = cls.focus(data.group), None
        words = Words().fit(group.posts, training)
        if data.second:
            others = Group(data.second.users, group.reader)
            second = data.examples(_documents(words, others), data.second.classes, training)
        examples = data.examples(_documents(words, group), data.classes, training)
        return cls(words, document_reader(examples, _PLAN, second), data.level_count)

    def predict(self, group: Group) -> Floats:
        items = Items(_documents(self.words, self.focus(group)), [len(group.users)])
        return _widened(self.network.probabilities(items), self.level_count)


def _documents(words: Words, group: Group) -> Tokens:
    tokens: Tokens = words.rows(group.posts)
    return replace(tokens, places=[np.concatenate(own) for own in group.by_user(tokens.places)])


def _widened(shares: Floats, level_count: int) -> Floats:
    """A small fold may lack the highest levels."""
    return np.pad(shares, [(0, 0), (0, level_count - shares.shape[1])])
