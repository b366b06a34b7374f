"""A fitted system with all that it needs to answer, and its way to and from a folder."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

from cuespan.errors import CuespanError, PathLike
from cuespan.experiment.system import AnySystem
from cuespan.learn.model_folder import CARD, Contents, ModelFolder, open_model, save_model


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Model(ABC):
    """What ``cuespan.train`` and ``cuespan.load_model`` give.

    ``task``, ``labels``, ``predict`` and ``save`` are public.
    """

    task: ClassVar[str]
    kind: ClassVar[str]  # the task's name in model folders

    system: AnySystem
    trained_on: str = ""  # such as "200 posts"
    card: str = ""
    data_fingerprint: str = ""
    folder: ModelFolder | None = None  # if it was loaded

    @property
    def labels(self) -> Sequence[str]:
        return ()

    @property
    def notes(self) -> Sequence[str]:
        """What its trainer should be told."""
        return ()

    @property
    def is_private(self) -> bool:
        """Whether its folder tells of single posts, so that only its owner should read it."""
        return False

    @abstractmethod
    def predict(self, data: Any) -> Sequence[Any]:
        """A result for each timeline, user or paper. ``cuespan.records`` makes rows of them."""

    def contents(self) -> Contents:
        return self.system.contents()

    def save(self, path: PathLike) -> None:
        """Write a model folder. A folder that holds anything but a model is refused."""
        files, settings = self.contents() if self.folder is None else _stored(self.folder)
        stored = self.folder and self.folder.manifest
        card = self.folder and self.folder.path / CARD
        save_model(
            path,
            kind=self.kind,
            system=stored.system if stored else self.system.name,
            files=files,
            settings=settings,
            labels=self.labels,
            card=card.read_text("utf-8", "replace") if card and card.is_file() else self.card,
            data_fingerprint=stored.data_fingerprint if stored else self.data_fingerprint,
            private=self.is_private,
        )

    @classmethod
    def load(cls, path: PathLike) -> Self:
        return cls.from_folder(open_model(path, cls.kind))

    @classmethod
    def given(cls, model: "Model | PathLike") -> Self:
        """A model of this task, or its folder."""
        if not isinstance(model, Model):
            return cls.load(model)
        if not isinstance(model, cls):
            raise CuespanError(f"the model is for {model.task}, not for {cls.task}")
        return model

    @classmethod
    @abstractmethod
    def from_folder(cls, folder: ModelFolder) -> Self: ...

    def __repr__(self) -> str:
        origin = f"from {self.folder.path}" if self.folder else f"trained on {self.trained_on}"
        return f"<{self.task} model: {self.system.name}, {origin}>"


def _stored(folder: ModelFolder) -> Contents:
    """A loaded model is copied as it is, so that it keeps its answers."""
    return {name: folder.read(name) for name in folder.manifest.files}, folder.manifest.settings
