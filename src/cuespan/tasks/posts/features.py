"""What systems know of each post: its affect, and a sentence vector."""

import unicodedata
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Literal, Self

import numpy as np

from cuespan.errors import ModelError
from cuespan.learn.cache import Source
from cuespan.learn.encoder import Encoder
from cuespan.learn.model_folder import ModelFolder, fingerprint, open_model
from cuespan.learn.vectors import GENERAL, Vectorizer, Vectors
from cuespan.tasks.posts.affect import AFFECT, Affect, AffectModel
from cuespan.timelines.timeline import Post, Timeline

Role = Literal["affect", "vectors"]

_FILES = ("encoder.onnx", "tokenizer.json")
_PLACEHOLDERS = ("[removed]", "[deleted]")


@dataclass(frozen=True)
class EncoderSource:
    """An encoder that is loaded when it is first needed."""

    identity: str
    open: Callable[[], Encoder]

    @cached_property
    def encoder(self) -> Encoder:
        return self.open()

    @classmethod
    def at(cls, path: Path) -> Self:
        """A model folder of the kind "encoder"."""
        return cls.within(open_model(path, "encoder"), prefix="")

    @classmethod
    def within(cls, folder: ModelFolder, prefix: str) -> Self:
        names = [prefix + name for name in _FILES]
        return cls(
            fingerprint(sorted(folder.manifest.files.get(name, "") for name in names)),
            lambda: Encoder(*map(folder.read, names)),
        )


@dataclass
class Features:
    """Encodes each distinct text once. The encoders are the shipped ones unless others are given.

    ``cached`` wraps each encoder's rows, to keep them between runs.
    """

    affect_source: EncoderSource = field(default_factory=lambda: EncoderSource.at(AFFECT))
    vector_source: EncoderSource = field(default_factory=lambda: EncoderSource.at(GENERAL))
    cached: Callable[[Source], Source] = lambda rows: rows
    _known: dict[Role, dict[str, Vectors]] = field(default_factory=dict, init=False, repr=False)

    def affect(self, timelines: Sequence[Timeline]) -> list[Affect]:
        """One per timeline."""
        return [Affect(rows) for rows in self._rows("affect", timelines)]

    def vectors(self, timelines: Sequence[Timeline]) -> list[Vectors]:
        """Per timeline, a row per post: of length 1, or zeros where the post is blank."""
        return self._rows("vectors", timelines)

    def forget(self) -> None:
        """Frees the rows of the texts seen so far."""
        self._known.clear()

    @cached_property
    def _affect_model(self) -> Source:
        return self.cached(AffectModel(self.affect_source.encoder, self.affect_source.identity))

    @cached_property
    def _vectorizer(self) -> Source:
        return self.cached(Vectorizer(self.vector_source.encoder, self.vector_source.identity))

    def _rows(self, role: Role, timelines: Sequence[Timeline]) -> list[Vectors]:
        texts = [own_words(post) for timeline in timelines for post in timeline.posts]
        known = self._known.setdefault(role, {})
        # The blank text gives the table its width when there is no post at all.
        if new := [text for text in dict.fromkeys(["", *texts]) if text not in known]:
            model = self._affect_model if role == "affect" else self._vectorizer
            known.update(zip(new, model.vectors(new), strict=True))
        table = np.array([known[text] for text in ["", *texts]])
        cuts = accumulate((len(timeline.posts) for timeline in timelines), initial=1)
        return [table[start:end] for start, end in pairwise(cuts)]

    def sources(self, roles: Collection[Role]) -> dict[Role, EncoderSource]:
        both: dict[Role, EncoderSource] = {
            "affect": self.affect_source,
            "vectors": self.vector_source,
        }
        return {role: both[role] for role in roles}

    def files(self, roles: Collection[Role]) -> dict[str, bytes]:
        """Copies of the encoders, so that a saved model outlives the release that trained it."""
        return {
            f"{role}.{name}": content
            for role, source in self.sources(roles).items()
            for name, content in source.encoder.files.items()
        }

    @classmethod
    def load(cls, folder: ModelFolder) -> Self:
        """The encoders that the model in ``folder`` was fitted on."""
        features = cls()
        if f"affect.{_FILES[0]}" in folder.manifest.files:
            features.affect_source = EncoderSource.within(folder, "affect.")
        if f"vectors.{_FILES[0]}" in folder.manifest.files:
            features.vector_source = EncoderSource.within(folder, "vectors.")
        fitted_on: Mapping[Role, str] = folder.manifest.settings.get("encoders", {})
        for role, source in features.sources(("affect", "vectors")).items():
            if fitted_on.get(role, source.identity) != source.identity:
                raise ModelError(
                    folder.path,
                    "was fitted on another encoder than the one installed",
                    remedy="train it again",
                )
        return features


def own_words(post: Post) -> str:
    """A post's text without the marks that Reddit leaves where text was taken down."""
    text = unicodedata.normalize("NFC", post.text)  # An accent apart would cut its word in two.
    for placeholder in _PLACEHOLDERS:
        text = text.replace(placeholder, "")
    return text
