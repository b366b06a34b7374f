"""How gold is read and scored, and what every kind of gold makes of a submission."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from cuespan.errors import CuespanError, PathLike
from cuespan.scoring.judgement import Judgement
from cuespan.scoring.moments import WINDOWS
from cuespan.submissions.key import EDITIONS

MAX_WINDOWS = 100


@dataclass(frozen=True, kw_only=True)
class Settings:
    task: str | None = None  # None: told from the files
    edition: str = EDITIONS[0]
    windows: Sequence[int] = WINDOWS
    labels: Sequence[str] = ()  # empty: the gold's
    levels: str | None = None  # "merged", "original", or None to follow the predictions
    part: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    predicted_columns: Mapping[str, str] = field(default_factory=dict)
    day_first: bool | None = None

    def __post_init__(self) -> None:
        if self.edition not in EDITIONS:
            raise CuespanError(f"the edition is {' or '.join(EDITIONS)}, not {self.edition}")
        if any(window < 0 for window in self.windows) or not 0 < len(self.windows) <= MAX_WINDOWS:
            raise CuespanError(f"give 1 to {MAX_WINDOWS} windows, each of 0 posts or more")


class Gold(Protocol):
    def require_labels(self) -> None:
        """Refuse gold against which nothing can be scored."""

    def judge(self, path: PathLike) -> Judgement: ...

    def check(self, path: PathLike) -> tuple[str, Mapping[str, int]]:
        """The task and the size of a valid submission. The gold need have no labels."""
