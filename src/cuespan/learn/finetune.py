"""Fine-tuning a pretrained transformer, and turning it into an ``Encoder``. Needs [train]."""

import logging
import math
import random
import tempfile
import warnings
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TypeVar
from unittest import mock

import onnx
import torch
from tokenizers import Encoding
from torch import Tensor, nn

from cuespan.errors import ModelError
from cuespan.learn.checkpoint import Checkpoint
from cuespan.learn.encoder import PROMPT, Encoder
from cuespan.learn.hub import first_line
from cuespan.learn.schedule import Progress, Schedule

Item = TypeVar("Item")

_TOKENS_AT_ONCE = 384
_WARM_UP = 0.1
_SHORT_TOKENS = 9
_TOLERANCE = 1e-3  # of an output's largest value; rounding gives a hundredth of this


class Network(nn.Module):
    """A pretrained transformer with heads. Subclasses define ``heads``."""

    def __init__(
        self, checkpoint: str | Checkpoint, max_tokens: int, seed: int, *, causal: bool = False
    ) -> None:
        """``causal`` allows a model whose tokens see only those before them."""
        super().__init__()
        torch.manual_seed(seed)
        if isinstance(checkpoint, str):
            checkpoint = Checkpoint(checkpoint)
        self.name = checkpoint.name
        self.body, self.tokenizer = checkpoint.load(causal=causal)
        self.width: int = self.body.config.hidden_size
        self.max_tokens = min(max_tokens, _positions(self.body) or max_tokens)
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(self.max_tokens)
        self.tokenizer.encode_special_tokens = True

    def heads(self, states: Tensor, mask: Tensor) -> dict[str, Tensor]:
        """Named outputs from token states (text, token, width) and the padding mask."""
        raise NotImplementedError

    def forward(self, ids: Tensor, types: Tensor, mask: Tensor | None = None) -> dict[str, Tensor]:
        has_types = getattr(self.body.config, "type_vocab_size", 0) > 1
        extra = {"token_type_ids": types} if has_types else {}
        states = self.body(input_ids=ids, attention_mask=mask, **extra).last_hidden_state
        return self.heads(states, torch.ones_like(ids) if mask is None else mask)

    def read(self, texts: Sequence[Encoding]) -> dict[str, Tensor]:
        """The outputs for tokenized texts, padded to the longest."""

        def padded(rows: list[list[int]]) -> Tensor:
            return nn.utils.rnn.pad_sequence([torch.tensor(row) for row in rows], batch_first=True)

        return self.forward(
            padded([text.ids for text in texts]),
            padded([text.type_ids for text in texts]),
            padded([text.attention_mask for text in texts]),
        )


def mean_pool(states: Tensor, mask: Tensor) -> Tensor:
    weights = mask.unsqueeze(-1).to(states.dtype)
    return (states * weights).sum(1) / weights.sum(1)


def _positions(body: nn.Module) -> int:
    """The most tokens that the model can number, or 0 if it has no such limit."""
    # RoBERTa and its relatives number from the one after the padding's.
    first: int = getattr(getattr(body, "embeddings", None), "padding_idx", -1) + 1
    stated: int = getattr(body.config, "max_position_embeddings", 0)
    return max(0, stated - first)


def fine_tune(
    network: Network,
    items: Sequence[Item],
    summed_loss: Callable[[Sequence[Item]], Tensor],
    length: Callable[[Item], int],
    schedule: Schedule,
    progress: Progress,
) -> None:
    """AdamW with warm-up and linear decay. ``length`` is an item's size in tokens."""
    shuffler = random.Random(schedule.seed)
    torch.manual_seed(schedule.seed)
    steps = schedule.epochs * math.ceil(len(items) / schedule.batch_size)
    trained = [weights for weights in network.parameters() if weights.requires_grad]
    optimizer = torch.optim.AdamW(trained, lr=schedule.learning_rate, fused=True)
    rate = torch.optim.lr_scheduler.LambdaLR(
        optimizer,
        lambda step: min((step + 1) / (_WARM_UP * steps), (steps - step) / (1 - _WARM_UP) / steps),
    )
    network.train()
    for _ in range(schedule.epochs):
        order = shuffler.sample(list(items), len(items))
        for first in range(0, len(order), schedule.batch_size):
            batch = order[first : first + schedule.batch_size]
            for part in _by_length(batch, length):
                torch.autograd.backward(summed_loss(part) / len(batch))
            nn.utils.clip_grad_norm_(trained, 1.0)
            optimizer.step()
            optimizer.zero_grad()
            rate.step()
            progress("fine-tuning", rate.last_epoch, steps)
    network.eval()


def _by_length(batch: list[Item], length: Callable[[Item], int]) -> Iterator[list[Item]]:
    """Parts of like length: the same gradient as the whole batch, with far less padding."""
    part: list[Item] = []
    for item in sorted(batch, key=length):
        if part and (len(part) + 1) * length(item) > _TOKENS_AT_ONCE:
            yield part
            part = []
        part.append(item)
    yield part


class _Traceable(nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, ids: Tensor, types: Tensor) -> tuple[Tensor, ...]:
        return tuple(self.network(ids, types).values())


def export(network: Network, *, int8: bool, prompt: str = "") -> Encoder:
    """The network for ONNX Runtime; with ``int8``, a quarter of the size and faster."""
    network.eval()
    tokenizer = network.tokenizer.to_str().encode()
    # Protocol buffers that are joined are merged, which spares parsing the weights again.
    entries = [onnx.StringStringEntryProto(key=PROMPT, value=prompt)] if prompt else []
    metadata = onnx.ModelProto(metadata_props=entries).SerializeToString()
    remedy = "name another encoder"
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(), torch.no_grad():
        warnings.simplefilter("ignore")
        path = Path(folder) / "float.onnx"
        try:
            _trace(network, path)
            encoder = Encoder(path.read_bytes() + metadata, tokenizer)
            lengths = (min(_SHORT_TOKENS, network.max_tokens), network.max_tokens * 2 // 3)
            wrong = [n for n in (*lengths, network.max_tokens) if not _agree(network, encoder, n)]
        except OSError:
            raise
        except Exception as error:  # The exporter and ONNX Runtime raise many unrelated kinds.
            cause = f"cannot be converted to ONNX ({first_line(error)})"
            raise ModelError(network.name, cause, remedy=remedy) from error
        if wrong:
            cause = f"gives other values as ONNX than in PyTorch, on a text of {wrong[0]} tokens"
            raise ModelError(network.name, cause, remedy=remedy)
        return Encoder(_quantised(path) + metadata, tokenizer) if int8 else encoder


def _sample(network: Network, length: int) -> tuple[Tensor, Tensor]:
    """Random tokens, as a pair of texts: a repeated text would hide a fault in the attention."""
    ids = random.Random(length).choices(range(network.tokenizer.get_vocab_size(False)), k=length)
    return torch.tensor([ids]), (torch.arange(length) >= length // 2).long().unsqueeze(0)


def _trace(network: Network, path: Path) -> None:
    """At full length: a model may skip steps, such as a sliding window, on a short text."""
    inputs = ["input_ids", "token_type_ids"]
    outputs = network(*_sample(network, min(_SHORT_TOKENS, network.max_tokens)))
    # On a failure the exporter prints its whole graph, and has no setting to stop that.
    with mock.patch.object(torch._C, "_jit_onnx_log", create=True):
        torch.onnx.export(
            _Traceable(network).eval(),
            _sample(network, network.max_tokens),
            str(path),
            input_names=inputs,
            output_names=list(outputs),
            dynamic_axes={name: {1: "tokens"} for name in inputs},
            opset_version=17,
            dynamo=False,
        )


def _agree(network: Network, encoder: Encoder, length: int) -> bool:
    ids, types = _sample(network, length)
    exported = encoder.run(ids[0].tolist(), types[0].tolist())
    return not any(
        (torch.tensor(exported[name]).nan_to_num() - value[0]).abs().max()
        > _TOLERANCE * value.abs().max().clamp(min=0.1)
        for name, value in network(ids, types).items()
    )


def _quantised(source: Path) -> bytes:
    from onnxruntime.quantization import quantize_dynamic

    path = source.with_name("int8.onnx")
    logging.disable(logging.WARNING)
    try:
        # Seven-bit weights cannot overflow, so processors without VNNI agree with the rest.
        quantize_dynamic(source, path, per_channel=True, reduce_range=True)
    finally:
        logging.disable(logging.NOTSET)
    return path.read_bytes()
