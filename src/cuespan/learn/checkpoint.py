"""Loading a pretrained text encoder that a user names, as it was trained. Needs [train]."""

from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from pathlib import Path
from typing import Any

import huggingface_hub
import torch
import transformers
from huggingface_hub.errors import EntryNotFoundError, LocalEntryNotFoundError
from tokenizers import Tokenizer, normalizers

from cuespan.errors import CuespanError, ModelError, warn
from cuespan.files.json import read_json
from cuespan.learn.hub import MODULES_FILE, REMEDY, first_line, is_hub_name, read_modules

MAX_PARAMETERS = 500_000_000  # An ONNX file holds 2 GB.

_AN_ENCODER = "name an encoder such as BERT, or a sentence-transformers model"
_PROBE_TOKENS = 8
# sentence-transformers once named its settings after the architecture.
_ARCHITECTURES = ("bert", "roberta", "distilbert", "camembert", "albert", "xlm-roberta", "xlnet")


class Checkpoint:
    """A folder or a hub model, in the layout of Transformers or of sentence-transformers."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._on_hub = is_hub_name(name)
        self._unreached: list[str] = []
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        with self.loading():
            self.modules = read_modules(name, self.file(MODULES_FILE))
            if self.modules and self.modules[0].kind != "Transformer":
                cause = f"starts with a {self.modules[0].kind} module, not a transformer"
                raise ModelError(name, cause, remedy=_AN_ENCODER)
            self.folder = self.modules[0].folder if self.modules else ""
            names = (f"{self.folder}sentence_{kind}_config.json" for kind in _ARCHITECTURES)
            found = map(self.settings, names if self.modules else ())
            self.sentence_settings: dict[str, Any] = next(filter(None, found), {})

    @contextmanager
    def loading(self) -> Iterator[None]:
        """Turns any fault in the model's files into one line."""
        try:
            yield
        except CuespanError:
            raise
        except Exception as error:  # transformers and its hub client raise many unrelated kinds
            cause = f"cannot be loaded as a pretrained encoder ({first_line(error)})"
            raise ModelError(self.name, cause, remedy=REMEDY) from error

    def file(self, path: str) -> Path | None:
        """One of the model's files, or None if it has no such file."""
        if not self._on_hub:
            return found if (found := Path(self.name, path)).is_file() else None
        try:
            return Path(huggingface_hub.hf_hub_download(self.name, path))
        except LocalEntryNotFoundError as error:
            # A mirror's plain 404 arrives so. The hub's cache also remembers absent files.
            reply = getattr(error.__cause__, "response", None)
            is_absent = getattr(reply, "status_code", None) == HTTPStatus.NOT_FOUND
            if not is_absent and huggingface_hub.try_to_load_from_cache(self.name, path) is None:
                self._unreached.append(path)
        except EntryNotFoundError:
            pass
        return None

    def settings(self, path: str) -> dict[str, Any]:
        """A JSON file's content, which is empty if there is no such file."""
        return dict(read_json(file)) if (file := self.file(path)) else {}

    def load(self, *, causal: bool) -> tuple[Any, Tokenizer]:
        """The transformer and its tokenizer. ``causal`` allows a decoder in its place."""
        with self.loading():
            body = self._body()
            tokenizer = self._tokenizer()
            if tokenizer.get_vocab_size(False) > body.config.vocab_size:
                cause = "has a tokenizer with more tokens than the model knows"
                raise ModelError(self.name, cause, remedy="give it the tokenizer it was made with")
            if not causal and _is_causal(body):
                raise self._no_encoder(body.config, "a decoder, whose tokens see only earlier ones")
        if self._unreached:
            warn(
                f"{self.name}: the hub cannot be reached to ask for {self._unreached[0]}, "
                "so any pooling, prompt or casing that it sets is not used"
            )
        return body, tokenizer

    def _pretrained(self, kind: Any, **options: Any) -> Any:
        return kind.from_pretrained(
            self.name,
            subfolder=self.folder.rstrip("/"),
            local_files_only=not self._on_hub,
            trust_remote_code=False,
            **options,
        )

    def _no_encoder(self, config: Any, what: str) -> ModelError:
        cause = f"is not a text encoder: {config.model_type} is {what}"
        return ModelError(self.name, cause, remedy=_AN_ENCODER)

    def _body(self) -> Any:
        config = self._pretrained(transformers.AutoConfig)
        if not (hasattr(config, "vocab_size") and hasattr(config, "hidden_size")):
            raise self._no_encoder(config, "made for other input")
        kind: Any = transformers.AutoModel
        if type(config).is_encoder_decoder or config.is_encoder_decoder:
            # Sentence-T5 and its like are the encoder half, trained to stand alone.
            if not self.modules or type(config) not in transformers.MODEL_FOR_TEXT_ENCODING_MAPPING:
                raise self._no_encoder(config, "an encoder-decoder")
            kind = transformers.AutoModelForTextEncoding
        body, report = self._pretrained(
            kind, attn_implementation="eager", dtype=torch.float32, output_loading_info=True
        )
        if body.main_input_name != "input_ids":
            raise self._no_encoder(config, "made for other input")
        # Transformers fills in missing weights at random. Only a classifier's pooler is learned.
        if missing := sorted(key for key in report["missing_keys"] if "pooler" not in key):
            cause = f"lacks weights that {config.model_type} needs, such as {missing[0]}"
            raise ModelError(self.name, cause, remedy="name a model that needs no code of its own")
        if body.num_parameters() > MAX_PARAMETERS:
            cause = f"has over {MAX_PARAMETERS:,} parameters"
            raise ModelError(self.name, cause, remedy="name a smaller encoder")
        return body

    def _tokenizer(self) -> Tokenizer:
        tokenizer = self._backend()
        special = {token.content for token in tokenizer.get_added_tokens_decoder().values()}
        vocabulary = tokenizer.get_vocab().keys() - special
        if not any(map(str.isalnum, vocabulary)):
            raise ModelError(self.name, "has no vocabulary", remedy="add its tokenizer's files")
        is_cased = any(w.isalpha() and w.istitle() and w != w.lower() for w in vocabulary)
        if "do_lower_case" not in self.settings(f"{self.folder}tokenizer_config.json"):
            # Transformers then takes its class's default, whatever the other files show.
            if saved := self.file(f"{self.folder}tokenizer.json"):
                stated = Tokenizer.from_file(str(saved))
                if _lowers(stated) != _lowers(tokenizer):
                    tokenizer.normalizer = stated.normalizer
            elif _lowers(tokenizer) == is_cased:
                tokenizer = self._backend(do_lower_case=not is_cased)
        if self.sentence_settings.get("do_lower_case"):
            steps = [normalizers.Lowercase(), tokenizer.normalizer]
            tokenizer.normalizer = normalizers.Sequence([s for s in steps if s is not None])
        elif is_cased and _lowers(tokenizer):
            warn(
                f"{self.name}: its tokenizer is set to lower-case text, though its vocabulary has "
                "capitals; if it was not trained so, set do_lower_case to false in "
                "tokenizer_config.json"
            )
        return tokenizer

    def _backend(self, **options: Any) -> Tokenizer:
        loaded = self._pretrained(transformers.AutoTokenizer, **options)
        return Tokenizer.from_str(loaded.backend_tokenizer.to_str())


def _lowers(tokenizer: Tokenizer) -> bool:
    return tokenizer.normalizer is not None and "A" not in tokenizer.normalizer.normalize_str("A")


def _is_causal(body: Any) -> bool:
    """Whether the first token's state ignores the rest. No setting says so for every model."""
    ids = torch.arange(_PROBE_TOKENS).unsqueeze(0) + body.config.vocab_size // 2
    other = torch.cat([ids[:, :1], ids[:, 1:] - _PROBE_TOKENS], dim=1).clamp(min=0)
    with torch.no_grad():
        return torch.equal(*(body(input_ids=x).last_hidden_state[0, 0] for x in (ids, other)))
