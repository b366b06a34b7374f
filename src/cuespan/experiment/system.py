"""What every system offers: ``fit``, ``predict`` and a state to store."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar, Generic, Self, TypeVar

from cuespan.learn.model_folder import Contents, ModelFolder
from cuespan.learn.schedule import Training

TORCH = ("torch", "onnx")

Labelled = TypeVar("Labelled")
Given = TypeVar("Given")
Said = TypeVar("Said")


class System(ABC, Generic[Labelled, Given, Said]):
    name: ClassVar[str]
    summary: ClassVar[str]
    needs: ClassVar[Sequence[str]] = ()  # modules of the [train] extra, for fitting only
    can_fine_tune: ClassVar[bool] = False  # ``Training.encoder``, if there is one
    must_fine_tune: ClassVar[bool] = False
    uses_vectors: ClassVar[bool] = False  # those of ``Training.encoder``, if there is one
    takes_own_vectors: ClassVar[bool] = False  # a user's, with one for each item
    is_calibrated: ClassVar[bool] = False

    @classmethod
    @abstractmethod
    def fit(cls, data: Labelled, training: Training) -> Self: ...

    @abstractmethod
    def predict(self, given: Given, /) -> Said: ...

    @abstractmethod
    def contents(self) -> Contents:
        """The files and settings from which ``load`` rebuilds the system. They hold no post."""

    @classmethod
    @abstractmethod
    def load(cls, folder: ModelFolder) -> Self: ...


AnySystem = System[Any, Any, Any]
