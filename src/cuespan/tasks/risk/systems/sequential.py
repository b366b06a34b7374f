"""Published systems that read each timeline with a BiLSTM. A user gets their worst timeline's."""

from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np

from cuespan.experiment.system import TORCH
from cuespan.learn import classifiers
from cuespan.learn.classifiers import Classifier, Items
from cuespan.learn.folds import grouped_folds
from cuespan.learn.imbalance import Classes, Floats
from cuespan.learn.neural import Plan, SequenceReader
from cuespan.learn.schedule import Training
from cuespan.tasks.posts.parts import Centred, Emotions, Feature, Principal, Sentences, joined
from cuespan.tasks.risk.reading import Group
from cuespan.tasks.risk.systems.base import RiskSystem, TrainingSet
from cuespan.timelines.timeline import MOMENT_LABELS

_SENTENCES = Centred(Principal(Sentences(), 32))
_POSTS = joined(_SENTENCES, Centred(Emotions()))
_PLAN = Plan(epochs=5, batch_size=8)
_NEIGHBOURS, _FOLDS = 25, 5


@dataclass(frozen=True, eq=False)
class _Sequential(RiskSystem):
    needs = TORCH
    uses_vectors = takes_own_vectors = True
    built_on_moments = True
    learns_moments: ClassVar[bool] = False

    feature: Feature
    network: SequenceReader
    level_count: int

    @classmethod
    def fit(cls, data: TrainingSet, training: Training) -> Self:
        group = cls.focus(data.group)
        feature = _POSTS.fit(group.posts, training)
        joint = group.moments if cls.learns_moments else None
        network = _network(replace(data, group=group), feature.rows(group.posts), training, joint)
        return cls(feature, network, data.level_count)

    def rows(self, group: Group) -> Floats:
        return np.asarray(self.feature.rows(group.posts))

    def predict(self, group: Group) -> Floats:
        group = self.focus(group)
        shares = self.network.probabilities(Items(self.rows(group), group.posts.lengths))
        shares = np.pad(shares, [(0, 0), (0, self.level_count - shares.shape[1])])
        owned = np.split(shares, np.cumsum([len(user.timelines) for user in group.users])[:-1])
        return np.array([max(own, key=_severity) for own in owned])


def _severity(shares: Floats) -> tuple[int, float]:
    return int(shares.argmax()), float(shares @ np.arange(len(shares)))


def _network(
    data: TrainingSet, rows: Floats, training: Training, joint: Classes | None = None
) -> SequenceReader:
    from cuespan.learn.fit_neural import sequence_reader

    classes = np.repeat(data.classes, [len(user.timelines) for user in data.group.users])
    return sequence_reader(
        data.examples(rows, classes, training, data.group.posts.lengths), _PLAN, joint
    )


class UoS(_Sequential, kind="risk-uos"):
    name = "uos"
    summary = (
        "A BiLSTM with attention over a timeline's sentence vectors and emotions, which learns "
        "the moments of change and the level together."
    )
    learns_moments = True
    reads_moments = False


class WResearchBiLSTM(_Sequential, kind="risk-wresearch-bilstm"):
    name = "wresearch-bilstm"
    summary = "A BiLSTM over the sentence vectors and emotions of the posts in a change."
    keeps_to_changes = True


@dataclass(frozen=True, eq=False)
class NlpUned(_Sequential, kind="risk-nlp-uned"):
    name = "nlp-uned"
    summary = "A BiLSTM over each post's nearness to the training posts of each Task A label."
    reads_moments = False

    neighbours: Classifier

    @classmethod
    def fit(cls, data: TrainingSet, training: Training) -> Self:
        """Without moments, a training post has its writer's level for a label."""
        group = data.group
        feature = _SENTENCES.fit(group.posts, training)
        vectors = feature.rows(group.posts)
        labels, count = np.repeat(data.classes, group.sizes), data.level_count
        if data.has_moments:
            labels, count = group.moments, len(MOMENT_LABELS)

        def fitted(chosen: slice | list[int]) -> Classifier:
            examples = data.examples(vectors[chosen], labels[chosen], training)
            return classifiers.fit(
                lambda own: classifiers.neighbours(own, _NEIGHBOURS), examples, count
            )

        # A post is its own nearest neighbour, so the network learns from other users' votes.
        nearness = np.full((len(labels), count), 1 / count)
        owners = [user.id for user in group.users for _ in user.posts]
        folds = min(_FOLDS, len(group.users))
        for train, test in grouped_folds(owners, folds, training.seed) if folds > 1 else ():
            nearness[test] = fitted(train).probabilities(Items(vectors[test], [len(test)]))
        network = _network(data, _centred(nearness), training)
        return cls(feature, network, data.level_count, fitted(slice(None)))

    def rows(self, group: Group) -> Floats:
        return _centred(self.neighbours.probabilities(self.feature.items(group.posts)))


def _centred(shares: Floats) -> Floats:
    return np.asarray(shares * shares.shape[1] - 1)
