"""Training the affect network, in stages that move from public ratings to forum posts.

No stage sees a diary, or a text whose part is not "train".
"""

import argparse
import random
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file

from training.affect_data import (
    Example,
    balanced,
    feeling_lists,
    read_comments,
    read_posts,
    read_rated,
    relabelled,
)
from training.affect_network import AffectNetwork, Stage
from training.arguments import parser
from training.mood_stories import training_stories


@dataclass
class NetworkTrainer:
    """Keeps each stage's weights in ``folder``. Delete them when the data or the recipe changes."""

    data: Path
    folder: Path
    seed: int = 0

    @cached_property
    def comments(self) -> list[Example]:
        return read_comments(self.data)

    @cached_property
    def rated(self) -> list[Example]:
        return read_rated(self.data)

    def network(self, stages: int = 4) -> AffectNetwork:
        path = self.folder / f"stage-{stages}-seed-{self.seed}.safetensors"
        if not stages or path.exists():
            network = AffectNetwork(self.seed)
            if stages:
                network.restore(load_file(path))
            return network
        network, sampler = self.network(stages - 1), random.Random(self.seed + stages - 1)
        stage = (self._first, self._second, self._third, self._fourth)[stages - 1](sampler)
        sampler.shuffle(stage.examples)
        torch.set_flush_denormal(True)
        if stages == 2:
            network.prune(stage.examples[:700])
        network.learn(stage, self.seed + stages - 1)
        self.folder.mkdir(parents=True, exist_ok=True)
        save_file({name: own.contiguous() for name, own in network.state_dict().items()}, path)
        return network

    def _first(self, sampler: random.Random) -> Stage:
        examples = balanced(self.comments, 450, sampler) + self._of("vader") * 2
        examples += self._of("lemotif") + sampler.sample(self._of("sad"), 2500)
        examples += self._of("cssrs-posts") + read_posts("posts-short.txt") * 2
        return Stage(examples, (1.6e-4, 6e-5))

    def _second(self, sampler: random.Random) -> Stage:
        examples = sampler.sample(self.comments, 6000) + _taught(read_posts("posts-a.txt"))
        for source, count in (("sad", 1200), ("vader", 1200), ("empathic-reactions", 200)):
            examples += sampler.sample(self._of(source), count)
        return Stage(examples, (1.2e-4, 5e-5))

    def _third(self, sampler: random.Random) -> Stage:
        examples = self._story_posts * 2 + self._relabelled + _taught(read_posts("posts-a.txt"))
        examples += _taught(read_posts("posts-b.txt"))
        return Stage(examples, (1.5e-4, 5e-5), dropped=0.06, dilutes=True)

    def _fourth(self, sampler: random.Random) -> Stage:
        """With public ratings again, so that plain sentiment and the emotions are not forgotten."""
        examples = sampler.sample(self._story_posts, 1500) + sampler.sample(self.comments, 1200)
        examples += feeling_lists(1200, sampler)
        for name in ("c", "c", "d", "d", "short"):
            examples += _taught(read_posts(f"posts-{name}.txt"))
        examples += [each for each in _taught(read_posts("posts-a.txt")) if len(each.text) < 200]
        for source, count in (
            ("vader", 3000),
            ("cssrs-posts", 150),
            ("sad", 400),
            ("lemotif", 200),
        ):
            examples += relabelled(sampler.sample(self._of(source), count))
        return Stage(examples, (8e-5, 0), dropped=0.06, dilutes=True)

    @property
    def _story_posts(self) -> list[Example]:
        return _taught([post for story in training_stories() for post in story.posts])

    @property
    def _relabelled(self) -> list[Example]:
        return _taught(
            [each for each in relabelled(self.comments + self.rated) if each.is_relabelled]
        )

    def _of(self, source: str) -> list[Example]:
        return [each for each in _taught(self.rated) if each.source == source]


def _taught(examples: Sequence[Example]) -> list[Example]:
    return [each for each in examples if each.part == "train"]


def trainer_parser(description: str | None) -> argparse.ArgumentParser:
    arguments = parser(description)
    arguments.add_argument(
        "--cache", type=Path, required=True, help="a folder that keeps networks and their outputs"
    )
    arguments.add_argument("--seed", type=int, default=0)
    return arguments
