"""Training and testing the systems on a corpus, with no paper on both sides."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from itertools import product
from pathlib import Path
from statistics import mean, stdev
from typing import Any

from cuespan.errors import InputError
from cuespan.learn.folds import grouped_folds
from cuespan.learn.schedule import Schedule
from cuespan.papers import splits
from cuespan.papers.corpus import read_corpus
from cuespan.papers.document import Example, reduced
from cuespan.tasks.descriptions.measures import (
    Outcome,
    calibration_error,
    confusion,
    judge,
    summarise,
)
from cuespan.tasks.descriptions.systems import system_class
from cuespan.tasks.descriptions.systems.base import System, Training
from cuespan.tasks.descriptions.systems.heading_filter import HeadingFilter

GRID = tuple(product((2, 3, 4), (16, 32), (2e-5, 3e-5, 5e-5)))  # epochs, batch size, rate
_VALIDATION_PARTS = 10


@dataclass(frozen=True)
class Trial:
    """Whole papers and their reduced form to learn from, and named sets to be tested on."""

    whole: Sequence[Example]
    reduced: Sequence[Example]
    tests: Mapping[str, Sequence[Example]]

    def fit(self, name: str, training: Training) -> System:
        system = system_class(name)
        return system.fit(self.reduced if system.learns_from_reduced else self.whole, training)


@dataclass
class Result:
    system: str
    test_set: str
    schedule: Schedule | None  # None if the system is not fine-tuned
    runs: list[list[Outcome]] = field(default_factory=list)

    def record(self, seed: int) -> dict[str, Any]:
        """One run gives intervals over papers; several give a mean and its standard deviation."""
        summaries = [summarise(outcomes, seed) for outcomes in self.runs]
        measures: dict[str, Any] = dict(summaries[0])
        if len(summaries) > 1:
            for name in measures:
                values = [found["value"] for run in summaries if (found := run[name])]
                spread = stdev(values) if len(values) > 1 else None
                measures[name] = {"value": mean(values), "sd": spread} if values else None
        outcomes = [outcome for run in self.runs for outcome in run]
        calibrated = system_class(self.system).is_calibrated
        return {
            "system": self.system,
            "test_set": self.test_set,
            "fine_tuning": asdict(self.schedule) if self.schedule else None,
            "runs": len(self.runs),
            "papers": len(self.runs[0]),
            **measures,
            "calibration_error": calibration_error(outcomes) if calibrated else None,
            "confusion": confusion(outcomes),
        }


def _divided(examples: Sequence[Example], parts: int, seed: int) -> Iterator[tuple[Any, Any]]:
    # Two files of one paper must not fall on both sides.
    names = [
        "".join(filter(str.isalnum, example.document.title.lower())) or example.document.id
        for example in examples
    ]
    for train, test in grouped_folds(names, parts, seed):
        yield [examples[index] for index in train], [examples[index] for index in test]


class Experiment:
    """One way to divide a corpus: "folds", "development", "validation" or "published"."""

    def __init__(self, corpus: Path, split: str, folds: int) -> None:
        self._corpus, self._split, self._folds = corpus, split, folds
        self._whole = read_corpus(corpus)
        # Only the published corpus has a test set to keep away from.
        if split in ("development", "published") or (
            split == "validation" and any(corpus.rglob(splits.FULL_TEST))
        ):
            tested = {example.document.id for example in self._table(splits.FULL_TEST)}
            if missing := tested - {example.document.id for example in self._whole}:
                raise InputError(corpus, f"has no text of the test paper {min(missing)}")
            self._whole = [e for e in self._whole if e.document.id not in tested]

    def _table(self, name: str) -> list[Example]:
        return splits.read_split(splits.find_split(self._corpus, name))

    def trials(self, seed: int) -> list[Trial]:
        if self._split == "published":
            tests = {name: self._table(file) for name, file in splits.TEST_SETS.items()}
            return [Trial(self._whole, self._table(splits.TRAINING), tests)]
        if self._split == "validation":
            marked = [example for example in self._whole if any(example.labels)]
            if len(marked) < 2:
                raise InputError(
                    self._corpus, "needs two tagged texts: one to learn from, one to test"
                )
            train, test = next(_divided(marked, min(_VALIDATION_PARTS, len(marked)), seed))
            return [Trial(train, reduced(train), {"reduced validation": reduced(test)})]
        trials = [
            Trial(train, reduced(train), {"full": test})
            for train, test in _divided(self._whole, self._folds, seed)
        ]
        if not all(trial.reduced for trial in trials):
            raise InputError(self._corpus, "has too few tagged texts for every fold to learn from")
        return trials


def benchmark(
    experiment: Experiment, systems: Sequence[str], training: Training, runs: int, grid: bool
) -> list[Result]:
    """With the heading filter among the systems, the others are also tested on what it keeps."""
    results: dict[tuple[str, str, Schedule | None], Result] = {}
    for run in range(runs):
        seed = training.schedule.seed + run
        for trial in experiment.trials(seed):
            tests = dict(trial.tests)
            for name in sorted(systems, key=lambda name: name != HeadingFilter.name):
                for schedule in _schedules(name, training, grid):
                    seeded = replace(schedule or training.schedule, seed=seed)
                    system = trial.fit(name, replace(training, schedule=seeded))
                    is_filter = isinstance(system, HeadingFilter)
                    for test_set, examples in (trial.tests if is_filter else tests).items():
                        key = (name, test_set, schedule)
                        result = results.setdefault(key, Result(*key))
                        if len(result.runs) == run:
                            result.runs.append([])
                        for done, example in enumerate(examples, 1):
                            result.runs[run].append(judge(system, example))
                            training.progress(f"testing {name}", done, len(examples))
                    if is_filter and "full" in tests:
                        tests["reduced by our filter"] = filtered(system, tests["full"])
    return list(results.values())


def _schedules(name: str, training: Training, grid: bool) -> list[Schedule | None]:
    if not (system_class(name).can_fine_tune and training.encoder):
        return [None]
    seed = training.schedule.seed
    return [Schedule(*setting, seed) for setting in GRID] if grid else [training.schedule]


def filtered(heading_filter: System, examples: Sequence[Example]) -> list[Example]:
    """As in the paper, a description in a dropped section no longer counts as missed."""
    kept = [example.only(heading_filter.predict(example.document).chosen) for example in examples]
    return [replace(example, spans=()) for example in kept if example.labels]
