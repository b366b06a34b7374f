"""Sentence vectors from a pretrained transformer as it is. Needs [train]; the result does not.

A sentence-transformers model gives what that library's ``encode`` would. Its modules become part
of the exported network, and its prompt part of the metadata, so a saved copy keeps both.
"""

from collections.abc import Callable
from typing import Any

import torch
from safetensors.torch import load_file
from torch import Tensor, nn

from cuespan.errors import ModelError, warn
from cuespan.learn.checkpoint import Checkpoint
from cuespan.learn.encoder import Encoder
from cuespan.learn.finetune import Network, export
from cuespan.learn.hub import MODULES_FILE, WHOLE_MODEL, Module
from cuespan.learn.vectors import OUTPUT

USUAL_TOKENS = 256  # for a model that states no length of its own
MAX_TOKENS = 512  # Attention's cost is quadratic, and longer texts are read in chunks.

_MODEL_SETTINGS = "config_sentence_transformers.json"


def _average(states: Tensor, weights: Tensor, power: float = 1.0) -> Tensor:
    return (states * weights).sum(1) / weights.sum(1).clamp(min=1e-9) ** power


def _places(mask: Tensor) -> Tensor:
    return torch.ones_like(mask).cumsum(1)


# Each takes states (text, token, width) and a mask (text, token, 1) of the tokens to pool.
_POOLINGS: dict[str, Callable[[Tensor, Tensor], Tensor]] = {
    "cls": lambda states, mask: _average(states, mask * (mask.cumsum(1) == 1)),
    "max": lambda states, mask: states.masked_fill(mask == 0, -1e9).amax(1),
    "mean": _average,
    "mean_sqrt_len_tokens": lambda states, mask: _average(states, mask, 0.5),
    "weightedmean": lambda states, mask: _average(states, mask * _places(mask)),
    "lasttoken": lambda states, mask: _average(
        states, mask * (mask.cumsum(1) == mask.sum(1, keepdim=True))
    ),
}
# The older settings have a flag for each, in the same order.
_FLAGS = (
    "cls_token",
    "max_tokens",
    "mean_tokens",
    "mean_sqrt_len_tokens",
    "weightedmean_tokens",
    "lasttoken",
)


class _Normalize(nn.Module):
    def forward(self, vectors: Tensor) -> Tensor:
        return nn.functional.normalize(vectors, dim=-1)


class SentenceNetwork(Network):
    def __init__(self, checkpoint: Checkpoint) -> None:
        modules = [module for module in checkpoint.modules[1:] if module.kind != "Dropout"]
        if modules and modules[0].kind != "Pooling":
            raise _unsupported(checkpoint, modules[0])
        pooling = _settings(checkpoint, modules[0]) if modules else {}
        model = checkpoint.settings(_MODEL_SETTINGS) if modules else {}
        length = _own_length(checkpoint) if modules else USUAL_TOKENS
        super().__init__(checkpoint, length, seed=0, causal=bool(modules))
        self.poolings = _poolings(checkpoint, pooling)
        self.layers = nn.Sequential(*(_layer(checkpoint, module) for module in modules[1:]))
        self.kept: int | None = model.get("truncate_dim")
        self.prompt = _prompt(checkpoint, model)
        tokens = self.tokenizer.encode(self.prompt)
        if self.prompt and len(tokens) >= self.max_tokens:
            raise ModelError(self.name, "has a prompt that leaves no room for a text")
        leaves_out = self.prompt and not pooling.get("include_prompt", True)
        self.skipped = len(tokens) - tokens.special_tokens_mask[-1] if leaves_out else 0

    def forward(self, ids: Tensor, types: Tensor, mask: Tensor | None = None) -> dict[str, Tensor]:
        # With no mask, a decoder looks for packed texts, by a step that ONNX lacks.
        return super().forward(ids, types, torch.ones_like(ids) if mask is None else mask)

    def heads(self, states: Tensor, mask: Tensor) -> dict[str, Tensor]:
        mask = mask.unsqueeze(-1).to(states.dtype)
        mask = mask * (_places(mask) > self.skipped)
        pooled = torch.cat([pool(states, mask) for pool in self.poolings], dim=-1)
        return {OUTPUT: self.layers(pooled)[:, : self.kept]}


def sentence_encoder(name: str) -> Encoder:
    """``name`` is a folder or a hub name. Not quantised: int8 harms some models."""
    checkpoint = Checkpoint(name)
    with checkpoint.loading():
        network = SentenceNetwork(checkpoint)
    return export(network, int8=False, prompt=network.prompt)


def _unsupported(checkpoint: Checkpoint, module: Module, what: str = "") -> ModelError:
    return ModelError(
        checkpoint.name,
        f"cuespan cannot run its {module.kind} module{what and f' with {what}'}",
        MODULES_FILE,
        "name a model with only pooling, dense and normalise modules",
    )


def _settings(checkpoint: Checkpoint, module: Module) -> dict[str, Any]:
    path = f"{module.folder}config.json"
    if not (settings := checkpoint.settings(path)):
        raise ModelError(checkpoint.name, f"lacks {path}", remedy=WHOLE_MODEL)
    return settings


def _own_length(checkpoint: Checkpoint) -> int:
    tokenizer = checkpoint.settings(f"{checkpoint.folder}tokenizer_config.json")
    stated = checkpoint.sentence_settings.get("max_seq_length") or tokenizer.get("model_max_length")
    return int(min(stated or MAX_TOKENS, MAX_TOKENS))


def _poolings(
    checkpoint: Checkpoint, settings: dict[str, Any]
) -> list[Callable[[Tensor, Tensor], Tensor]]:
    flags = zip(_POOLINGS, _FLAGS, strict=True)
    flagged = [mode for mode, flag in flags if settings.get(f"pooling_mode_{flag}")]
    stated = settings.get("pooling_mode") or flagged or "mean"
    modes = [stated] if isinstance(stated, str) else stated
    if unknown := [mode for mode in modes if mode not in _POOLINGS]:
        raise ModelError(checkpoint.name, f"has an unknown pooling mode, '{unknown[0]}'")
    return [_POOLINGS[mode] for mode in modes]


def _prompt(checkpoint: Checkpoint, settings: dict[str, Any]) -> str:
    prompts: dict[str, str] = settings.get("prompts") or {}
    if default := settings.get("default_prompt_name"):
        if default not in prompts:
            raise ModelError(checkpoint.name, f"has no prompt '{default}'", _MODEL_SETTINGS)
        return prompts[default] or ""
    if names := [name for name, prompt in prompts.items() if prompt]:
        warn(
            f"{checkpoint.name}: none of its prompts ({', '.join(names)}) is used, as none is the "
            f"default; to use one, set default_prompt_name in {_MODEL_SETTINGS}"
        )
    return ""


def _layer(checkpoint: Checkpoint, module: Module) -> nn.Module:
    if module.kind == "Normalize":
        return _Normalize()
    if module.kind != "Dense":
        raise _unsupported(checkpoint, module)
    settings = _settings(checkpoint, module)
    if settings.get("use_residual"):
        raise _unsupported(checkpoint, module, "use_residual")
    for key in ("module_input_name", "module_output_name"):
        if settings.get(key) not in (None, "sentence_embedding"):
            raise _unsupported(checkpoint, module, key)
    named = settings.get("activation_function", "torch.nn.Tanh")
    activation = getattr(nn, named.rpartition(".")[2], None)
    if not named.startswith("torch.nn.") or activation is None:
        raise _unsupported(checkpoint, module, named)
    if file := checkpoint.file(f"{module.folder}model.safetensors"):
        weights = load_file(file)
    elif file := checkpoint.file(f"{module.folder}pytorch_model.bin"):
        weights = torch.load(file, map_location="cpu", weights_only=True)
    else:
        raise ModelError(checkpoint.name, f"has no weights in {module.folder}", remedy=WHOLE_MODEL)
    sizes = settings["in_features"], settings["out_features"]
    linear = nn.Linear(*sizes, bias=settings.get("bias", True))
    linear.load_state_dict({key.removeprefix("linear."): value for key, value in weights.items()})
    return nn.Sequential(linear, activation())
