"""The affect encoder as a PyTorch network, with its loss."""

import sys
from collections.abc import Sequence

import torch
from tokenizers import Encoding
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

from cuespan.learn.finetune import Network, fine_tune
from cuespan.learn.schedule import Schedule
from cuespan.tasks.posts.affect import EMOTIONS, Floats
from training.affect_data import Example

MAX_TOKENS = 128

# The heads start from nothing, so they must move faster than the pretrained layers.
_RATING_GAIN, _CLASS_GAIN = 15.0, 40.0
_AROUSAL_WEIGHT, _TOPIC_WEIGHT, _EMOTION_WEIGHT = 0.5, 0.7, 0.4
_RARE = -3.0  # the log odds of any one emotion, before training


class AffectNetwork(Network):
    def __init__(self, checkpoint: str, seed: int) -> None:
        super().__init__(checkpoint, MAX_TOKENS, seed)
        self.attention = nn.Linear(self.width, 1, bias=False)
        self.ratings = nn.Linear(self.width, 2)  # valence, arousal
        self.classes = nn.Linear(self.width, 1 + len(EMOTIONS))  # on topic, emotions
        for head in (self.attention, self.ratings, self.classes):
            for weights in head.parameters():
                nn.init.zeros_(weights)
        nn.init.constant_(self.classes.bias[1:], _RARE / _CLASS_GAIN)

    def heads(self, states: Tensor, mask: Tensor) -> dict[str, Tensor]:
        """Pooling by attention lets one telling sentence outweigh the chatter around it."""
        shares = (self.attention(states) - 1e4 * (1 - mask.unsqueeze(-1))).softmax(1)
        vector = nn.functional.normalize((states * shares).sum(1), dim=-1)
        return {
            "ratings": self.ratings(vector) * _RATING_GAIN,
            "log_odds": self.classes(vector) * _CLASS_GAIN,
            "vector": vector,
        }

    def start_ratings_from(self, weights: Floats, biases: Floats) -> None:
        with torch.no_grad():
            self.ratings.weight.copy_(torch.tensor(weights / _RATING_GAIN))
            self.ratings.bias.copy_(torch.tensor(biases / _RATING_GAIN))

    def learn(self, examples: Sequence[Example], schedule: Schedule, frozen_layers: int) -> None:
        for part in (self.body.embeddings, *self.body.encoder.layer[:frozen_layers]):
            part.requires_grad_(False)
            for module in part.modules():
                if frozen_layers and isinstance(module, nn.Dropout):
                    module.p = 0.0  # On a CPU it costs much, and these layers cannot overfit.
        items = [(self.tokenizer.encode(example.text), example) for example in examples]
        fine_tune(self, items, self._loss, lambda item: len(item[0]), schedule, _show)

    def _loss(self, items: Sequence[tuple[Encoding, Example]]) -> Tensor:
        outputs = self.read([tokens for tokens, _ in items])
        losses = []
        for (_, example), (valence, arousal), odds in zip(
            items, outputs["ratings"], outputs["log_odds"], strict=True
        ):
            losses.append(example.trust * (valence - example.valence) ** 2)
            if example.arousal is not None:
                losses.append(_AROUSAL_WEIGHT * (arousal - example.arousal) ** 2)
            if example.on_topic is not None:
                truth = torch.tensor(float(example.on_topic))
                losses.append(_TOPIC_WEIGHT * cross_entropy(odds[0], truth))
            if example.emotions is not None:
                truth = torch.tensor([float(name in example.emotions) for name in EMOTIONS])
                losses.append(_EMOTION_WEIGHT * cross_entropy(odds[1:], truth, reduction="sum"))
        return torch.stack(losses).sum()


def _show(what: str, done: int, total: int) -> None:
    if done % 100 == 0 or done == total:
        print(f"{what}: {done} of {total}", file=sys.stderr, flush=True)
