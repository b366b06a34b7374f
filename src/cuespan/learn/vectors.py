"""Sentence vectors from an encoder whose output "vector" pools its token states."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import pairwise, takewhile
from typing import Self

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from cuespan.cores import usable_cores
from cuespan.errors import PathLike
from cuespan.learn.encoder import Encoder
from cuespan.learn.model_folder import SHIPPED, fingerprint, open_model

GENERAL = SHIPPED / "general"
OUTPUT = "vector"

Vectors = NDArray[np.float32]

_MAX_THREADS = 8
_USUAL_LIMIT = 512  # tokens, for a tokenizer that states no limit


class Chunker:
    """Cuts a text into runs of token ids that the encoder can take, and drops nothing."""

    def __init__(self, encoder: Encoder) -> None:
        self._tokenizer = Tokenizer.from_str(encoder.tokenizer.to_str())
        self._tokenizer.no_truncation()
        self._tokenizer.encode_special_tokens = True
        framed = self._tokenizer.encode("a")
        start = framed.special_tokens_mask.index(0)
        end = start + framed.special_tokens_mask.count(0)
        self._opening, self._closing = framed.ids[:start], framed.ids[end:]
        limit = (encoder.tokenizer.truncation or {}).get("max_length", _USUAL_LIMIT)
        self._room: int = limit - len(self._opening) - len(self._closing)
        self._prompt = encoder.prompt
        self._prompt_ids = self._ids(encoder.prompt)

    def chunks(self, text: str) -> Iterator[list[int]]:
        """Chunks of equal length, so that the last is never a stub. A blank text has none."""
        # The tokenizer refuses half of a surrogate pair, which a cut-off emoji leaves in JSON.
        text = text.encode(errors="ignore").decode()
        prompt, ids = [], self._ids(text)
        if self._prompt and ids:
            # The prompt's final space can join the first word, so they are tokenized together.
            ids = self._ids(self._prompt + text)
            pairs = zip(self._prompt_ids, ids[:-1], strict=False)
            prompt = [token for token, _ in takewhile(lambda pair: pair[0] == pair[1], pairs)]
            ids = ids[len(prompt) :]
        count = -(-len(ids) // (self._room - len(prompt)))
        for start, end in pairwise(np.linspace(0, len(ids), count + 1).round().astype(int)):
            yield [*self._opening, *prompt, *ids[start:end], *self._closing]

    def _ids(self, text: str) -> list[int]:
        ids: list[int] = self._tokenizer.encode(text, add_special_tokens=False).ids
        return ids


class Vectorizer:
    """Gives each text a vector of length 1, or of zeros if the text is blank."""

    def __init__(self, encoder: Encoder, identity: str) -> None:
        self.identity = identity  # Weights fitted on these vectors fit no others.
        self._encoder = encoder
        self._chunker = Chunker(encoder)
        self.width = len(encoder.encode("a").outputs[OUTPUT])

    @classmethod
    def load(cls, path: PathLike) -> Self:
        folder = open_model(path, "encoder")
        return cls(Encoder.load(folder), fingerprint(sorted(folder.manifest.files.values())))

    def vectors(self, texts: Sequence[str], threads: int | None = None) -> Vectors:
        """A row per text, which depends on that text alone. Uses every core unless told."""
        distinct = {text: row for row, text in enumerate(dict.fromkeys(texts))}
        table = np.zeros((len(distinct), self.width), np.float32)

        def fill(text: str) -> None:
            row = table[distinct[text]]
            for ids in self._chunker.chunks(text):
                row += self._encoder.run(ids)[OUTPUT]
            row /= np.linalg.norm(row) or 1

        pool = ThreadPoolExecutor(threads or min(usable_cores(), _MAX_THREADS))
        try:
            list(pool.map(fill, distinct))
        finally:
            pool.shutdown(cancel_futures=True)  # Ctrl-C must not wait for the whole queue.
        return table[[distinct[text] for text in texts]]


@cache
def general_vectorizer() -> Vectorizer:
    """The shipped general encoder, loaded once."""
    return Vectorizer.load(GENERAL)
