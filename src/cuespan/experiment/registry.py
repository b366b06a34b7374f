"""A task's systems by name. Each is imported on use, so that commands can list them quickly."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from importlib.util import resolve_name as resolve_relative
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Generic, TypeVar

from cuespan.errors import ModelError

if TYPE_CHECKING:
    from cuespan.learn.model_folder import ModelFolder

SHIPPED_SYSTEM = "shipped"

Kind = TypeVar("Kind")


@dataclass(frozen=True)
class Registry(Generic[Kind]):
    """Each name has its ``module:Class`` under ``package``. Iterating gives the trainable ones."""

    package: str
    trainable: Mapping[str, str]
    only_stored: Mapping[str, str] = field(default_factory=dict)  # by their names in model folders

    def __iter__(self) -> Iterator[str]:
        return iter(self.trainable)

    def __getitem__(self, name: str) -> type[Kind]:
        home = {**self.trainable, **self.only_stored}[name]
        found: type[Kind] = resolve_name(resolve_relative(f".{home}", self.package))
        return found

    def stored_in(self, folder: "ModelFolder") -> type[Kind]:
        name = folder.manifest.system
        if name not in self.trainable and name not in self.only_stored:
            cause = f"needs the unknown system '{name}'"
            raise ModelError(folder.path, cause, remedy="upgrade cuespan")
        return self[name]
