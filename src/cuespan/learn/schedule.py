"""How long and how fast to fine-tune, and how to tell the user how far it has come."""

from collections.abc import Callable
from dataclasses import dataclass, field

from cuespan.errors import CuespanError

Progress = Callable[[str, int, int], None]  # what, done, total (0 if it is not known)


def silent(what: str, done: int, total: int) -> None:
    """The ``Progress`` that shows nothing."""


@dataclass(frozen=True)
class Schedule:
    epochs: int = 4
    batch_size: int = 32
    learning_rate: float = 5e-5
    seed: int = 0

    def __post_init__(self) -> None:
        if min(self.epochs, self.batch_size) < 1 or self.seed < 0:
            raise CuespanError("--epochs and --batch-size count from 1, and --seed from 0")
        if not 0 < self.learning_rate <= 1:
            raise CuespanError("--learning-rate needs a number above 0, up to 1")


@dataclass(frozen=True)
class Training:
    """The user's choices. Each system takes those that apply to it."""

    encoder: str | None = None
    schedule: Schedule = field(default_factory=Schedule)
    progress: Progress = silent

    @property
    def seed(self) -> int:
        return self.schedule.seed
