"""A transformer that runs on ONNX Runtime, without PyTorch."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer

from cuespan.learn.model_folder import ModelFolder

PROMPT = "prompt"  # the key in the network's metadata

_NETWORK_FILE = "encoder.onnx"
_TOKENIZER_FILE = "tokenizer.json"

Text = str | tuple[str, str]  # one text, or a pair


@dataclass(frozen=True)
class Encoded:
    outputs: dict[str, NDArray[np.float32]]  # by the names that the network gives them
    offsets: list[tuple[int, int]]  # characters of each token; (0, 0) for special ones


def open_session(network: bytes) -> Any:
    """On one thread: callers run texts side by side."""
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(network, options, ["CPUExecutionProvider"])


class Encoder:
    """Runs one text at a time.

    An int8 network scales its activations over the whole batch, so in a batch a text's answer
    would depend on its neighbours. Alone it also needs no padding.
    """

    def __init__(self, network: bytes, tokenizer: bytes) -> None:
        self.files = {_NETWORK_FILE: network, _TOKENIZER_FILE: tokenizer}
        self.tokenizer = Tokenizer.from_str(tokenizer.decode())
        # Text that happens to spell "[SEP]" is still only text.
        self.tokenizer.encode_special_tokens = True
        self._session = open_session(network)
        self.prompt: str = self._session.get_modelmeta().custom_metadata_map.get(PROMPT, "")
        self._inputs = [node.name for node in self._session.get_inputs()]
        self._outputs = [node.name for node in self._session.get_outputs()]

    @classmethod
    def load(cls, folder: ModelFolder) -> Self:
        return cls(folder.read(_NETWORK_FILE), folder.read(_TOKENIZER_FILE))

    def encode(self, text: Text) -> Encoded:
        """Text past the tokenizer's limit is cut off. Only a ``Chunker`` adds the prompt."""
        tokens = self.tokenizer.encode(*((text,) if isinstance(text, str) else text))
        return Encoded(self.run(tokens.ids, tokens.type_ids), tokens.offsets)

    def run(
        self, ids: Sequence[int], type_ids: Sequence[int] | None = None
    ) -> dict[str, NDArray[Any]]:
        """The network's outputs for one sequence of token ids."""
        given = {"input_ids": ids, "token_type_ids": type_ids or [0] * len(ids)}
        feed = {name: np.array([given[name]], dtype=np.int64) for name in self._inputs}
        values = self._session.run(self._outputs, feed)
        return {name: value[0] for name, value in zip(self._outputs, values, strict=True)}
