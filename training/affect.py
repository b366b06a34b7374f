"""Training the affect encoder: first on GoEmotions and invented posts, then on the diaries."""

import argparse
import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from sklearn.linear_model import Ridge

from cuespan.learn.cache import VectorCache
from cuespan.learn.embedding import EncoderSource
from cuespan.learn.folds import grouped_folds
from cuespan.learn.model_folder import MANIFEST, fingerprint, open_model, save_model
from cuespan.learn.schedule import Schedule
from cuespan.learn.vectors import Vectors
from cuespan.tasks.posts.affect import MAX_VALENCE, Affect, AffectModel, Floats
from training.affect_data import Example, long_posts, read_comments, read_invented
from training.arguments import parser
from training.mood_data import Entry

if TYPE_CHECKING:
    from training.affect_network import AffectNetwork

CHECKPOINT = "sentence-transformers/all-MiniLM-L6-v2"
FIRST = Schedule(epochs=1, batch_size=32, learning_rate=1.5e-4)
SECOND = Schedule(epochs=1, batch_size=16, learning_rate=1e-4)
INVENTED_PASSES, LONG_POSTS = 3, 900
DIARY_PASSES, FROZEN_LAYERS = 2, 3
BLEND = 0.5  # the share of the first stage's change to the pretrained weights that is kept
REPLAYED_COMMENTS, REPLAYED_LONG_POSTS = 500, 120
ENTRIES_PER_WRITER = 60  # in one pass: a few writers have over 200, and would set the tone
INNER_FOLDS = 5

_WEIGHTS = "weights.safetensors"
_RIDGE_PENALTY = 1.5
_WRITER_SCALE = 0.5  # of a writer's indicator: the larger, the freer their offset


@dataclass(frozen=True)
class Heads:
    """Linear heads for valence and arousal on the vectors of the first stage."""

    weights: Floats
    biases: Floats
    offsets: Floats  # per entry: how much higher its writer rates the same words than others do


@dataclass
class EncoderTrainer:
    """Trains encoders, and keeps each in ``folder`` under a digest of all that went into it."""

    data: Path
    folder: Path
    seed: int = 0
    checkpoint: str = CHECKPOINT

    @cached_property
    def comments(self) -> list[Example]:
        return read_comments(self.data)

    @cached_property
    def cache(self) -> VectorCache:
        return VectorCache(self.folder)

    @cached_property
    def first_stage(self) -> Path:
        """It has seen no diary, so every fold can start from it."""
        sampler, invented = random.Random(self.seed), read_invented()
        examples = self.comments + invented * INVENTED_PASSES
        examples += long_posts(invented, self.comments, LONG_POSTS, sampler)
        path = self._place("first", [self.checkpoint, FIRST, *examples])
        if not (path / MANIFEST).exists():
            network = self._network()
            network.learn(examples, replace(FIRST, seed=self.seed), frozen_layers=0)
            self._keep(network, path)
        return path

    @cached_property
    def start(self) -> Path:
        """The first stage, part of the way back: it forgets general sense that diaries need."""
        path = self._place("blend", [self.first_stage.name, BLEND])
        if not (path / MANIFEST).exists():
            network = self._network(self.first_stage)
            pretrained = self._network().body.state_dict()
            for name, weights in network.body.state_dict().items():
                weights.copy_((1 - BLEND) * pretrained[name] + BLEND * weights)
            self._keep(network, path)
        return path

    def second_stage(self, entries: Sequence[Entry]) -> Path:
        """The folder of an encoder that has seen these entries and no others."""
        recipe = [SECOND, DIARY_PASSES, FROZEN_LAYERS, ENTRIES_PER_WRITER, _RIDGE_PENALTY]
        recipe += [_WRITER_SCALE, REPLAYED_COMMENTS, REPLAYED_LONG_POSTS]
        path = self._place("second", [self.start.name, *recipe, *entries])
        if not (path / MANIFEST).exists():
            heads = fit_heads(self._first_vectors(entries), entries)
            network = self._network(self.start)
            network.start_ratings_from(heads.weights, heads.biases)
            examples = self._diary_examples(entries, heads.offsets)
            network.learn(examples, replace(SECOND, seed=self.seed), FROZEN_LAYERS)
            self._keep(network, path)
        return path

    def unseen_valence(self, entries: Sequence[Entry]) -> Floats:
        """Each entry's valence by a head that has not seen its writer: as noisy as a stranger's."""
        vectors, valence = self._first_vectors(entries), np.zeros(len(entries))
        writers = [entry.writer for entry in entries]
        for train, test in grouped_folds(writers, INNER_FOLDS, self.seed):
            heads = fit_heads(vectors[train], [entries[row] for row in train])
            valence[test] = vectors[test] @ heads.weights[0] + heads.biases[0]
        return valence.clip(-MAX_VALENCE, MAX_VALENCE)

    def _first_vectors(self, entries: Sequence[Entry]) -> Vectors:
        source = EncoderSource.at(self.start)
        model = AffectModel(source.encoder, source.identity)
        texts = [entry.text for entry in entries]
        return Affect(self.cache.vectors(model, texts)).vectors

    def _diary_examples(self, entries: Sequence[Entry], offsets: Floats) -> list[Example]:
        """With a replay of the first stage, so that the other heads are not forgotten."""
        sampler, invented = random.Random(self.seed), read_invented()
        examples = invented + sampler.sample(self.comments, REPLAYED_COMMENTS)
        examples += long_posts(invented, self.comments, REPLAYED_LONG_POSTS, sampler)
        by_writer = defaultdict(list)
        for entry, offset in zip(entries, offsets.tolist(), strict=True):
            by_writer[entry.writer].append((entry, offset))
        for own in list(by_writer.values()) * DIARY_PASSES:
            for entry, (valence, arousal) in sampler.sample(own, min(len(own), ENTRIES_PER_WRITER)):
                parts = [entry.text] if entry.is_essay else entry.text.split(",")
                text = ",".join(sampler.sample(parts, len(parts)))
                examples.append(
                    Example(text, entry.valence - valence, arousal=entry.arousal - arousal)
                )
        return examples

    def _place(self, stage: str, inputs: Sequence[object]) -> Path:
        return self.folder / f"{stage}-{fingerprint(map(repr, [self.seed, *inputs]))}"

    def _network(self, stage: Path | None = None) -> "AffectNetwork":
        from safetensors.torch import load

        from training.affect_network import AffectNetwork

        network = AffectNetwork(self.checkpoint, self.seed)
        if stage:
            network.load_state_dict(load(open_model(stage, "encoder").read(_WEIGHTS)))
        return network

    def _keep(self, network: "AffectNetwork", path: Path) -> None:
        from safetensors.torch import save

        from cuespan.learn.finetune import export

        self.folder.mkdir(parents=True, exist_ok=True)
        save_model(
            path,
            kind="encoder",
            system="affect",
            files={**export(network, int8=True).files, _WEIGHTS: save(network.state_dict())},
            card="# A stage of the affect encoder\n",
            settings={"checkpoint": self.checkpoint},
            data_fingerprint=path.name.split("-")[1],
        )


def fit_heads(vectors: Vectors, entries: Sequence[Entry]) -> Heads:
    """Each writer gets an offset of their own, so that their style is not mistaken for a mood."""
    writers = np.array([entry.writer for entry in entries])
    indicators = (writers[:, None] == np.unique(writers)) * _WRITER_SCALE
    counts = Counter(writers)
    ridge = Ridge(_RIDGE_PENALTY).fit(
        np.hstack([vectors, indicators]),
        [(entry.valence, entry.arousal) for entry in entries],
        [min(1, ENTRIES_PER_WRITER / counts[writer]) for writer in writers],
    )
    weights, offsets = np.split(ridge.coef_, [vectors.shape[1]], axis=1)
    return Heads(weights, ridge.intercept_, indicators @ offsets.T)


def trainer_parser(description: str | None) -> argparse.ArgumentParser:
    arguments = parser(description)
    arguments.add_argument(
        "--cache", type=Path, required=True, help="a folder that keeps encoders and their outputs"
    )
    arguments.add_argument("--seed", type=int, default=0)
    return arguments
