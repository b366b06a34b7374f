"""What a task gives: its reader, its splits, its systems and its measures."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Generic, TypeVar

from cuespan.errors import CuespanError
from cuespan.experiment.model import Model
from cuespan.experiment.own import OwnSystem
from cuespan.experiment.registry import Registry
from cuespan.experiment.splits import Fold, Split, Unit
from cuespan.experiment.system import AnySystem
from cuespan.files.report_tables import ReportTable
from cuespan.learn.schedule import Schedule, Training
from cuespan.scoring.judgement import Judgement
from cuespan.scoring.result import Key, Result

Answer = TypeVar("Answer")


@dataclass(frozen=True, eq=False)
class Entry:
    """A system as it is entered in an experiment. One system can be entered in several ways."""

    system: str  # as the user named it
    kind: type[AnySystem]
    fixed: Model | None = None  # a model that is tested as it is, and never fitted
    variant: str = ""  # the task's own word for this way
    suffix: str = ""  # what the variant adds to the name
    schedule: Schedule | None = None  # in place of the experiment's

    @property
    def name(self) -> str:
        return self.system + self.suffix


@dataclass
class Run(Generic[Unit, Answer]):
    """One entry's answers on one test set with one seed, over all folds."""

    entry: Entry
    test_set: str
    seed: int
    units: list[Unit] = field(default_factory=list)
    answers: list[Answer] = field(default_factory=list)
    folds: list[str] = field(default_factory=list)  # of each unit


@dataclass(frozen=True)
class Scored:
    run: Run[Any, Any]
    result: Result
    extras: Mapping[str, Any]  # what ``Task.extras`` gave


@dataclass(kw_only=True)
class Task(ABC, Generic[Unit, Answer]):
    """A subclass's fields are its options. A unit is what falls on one side of a split."""

    model: ClassVar[type[Model]]
    systems: ClassVar[Registry[Any]]
    own_system: ClassVar[type[OwnSystem]]
    columns_across_seeds: ClassVar[Mapping[str, Key]]  # the score that ranks systems first

    vectors: Any = None  # the user's own
    cache: bool = True

    source: str = field(init=False, default="data")
    units: Sequence[Unit] = field(init=False, default=(), repr=False)

    # Reading and splitting

    @abstractmethod
    def read(self, data: Sequence[Any]) -> Sequence[Unit]:
        """``data`` is paths, a frame, or what a reader returned."""

    def label_set(self) -> Sequence[str]:
        """The labels of what was read."""
        return ()

    def held_out(self) -> Split[Unit] | None:
        """The data's own test part, which a trained model does not learn from."""
        return None

    @abstractmethod
    def split(self, folds: int | None, seed: int) -> Split[Unit]: ...

    def check_split(self, split: Split[Unit], *, is_scored: bool) -> None:
        """Refuse, or warn of, what would otherwise show only after training."""

    # Systems

    def shipped(self) -> Model:
        raise CuespanError(f"no {self.model.task} model ships with cuespan")

    def check_entries(self, entries: Sequence[Entry]) -> None:
        """Refuse options that these systems cannot obey. Nothing has been read yet."""

    def plan(self, entries: Sequence[Entry], training: Training) -> Sequence[Entry]:
        """The entries to run, in their order."""
        return entries

    @abstractmethod
    def fit(self, entry: Entry, fold: Fold[Unit], training: Training) -> Model: ...

    @abstractmethod
    def answer(self, model: Any, units: Sequence[Unit], training: Training) -> Sequence[Answer]:
        """One for each unit. The system is shown none of their labels."""

    def further_tests(self, model: Any, fold: Fold[Unit]) -> Mapping[str, Sequence[Unit]]:
        """Test sets that a model makes for the entries after it."""
        return {}

    # Measures

    @abstractmethod
    def judge(self, run: Run[Unit, Answer]) -> Judgement: ...

    def extras(self, run: Run[Unit, Answer]) -> Mapping[str, Any]:
        """The measures that have no interval."""
        return {}

    @abstractmethod
    def predictions(self, unit: Unit, answer: Answer) -> Iterable[Mapping[str, Any]]:
        """A row for each item: its ids, ``gold`` and ``predicted``."""

    def heading(self, split: Split[Unit]) -> Mapping[str, Any]:
        """What a report's JSON holds beside the split, the seed and the results."""
        return {}

    def records(self, scored: Sequence[Scored]) -> list[dict[str, Any]]:
        return [
            {"system": each.run.entry.system, **each.result.record(), **each.extras}
            for each in scored
        ]

    def details(self, scored: Sequence[Scored]) -> Iterable[ReportTable]:
        """Tables of one seed's results, which a report of several seeds leaves out."""
        return ()

    @abstractmethod
    def summary(self, scored: Sequence[Scored], split: str) -> Iterable[ReportTable]:
        """Tables with a row for each of one seed's results."""
