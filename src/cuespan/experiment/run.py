"""Training one system, and benchmarking several."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from cuespan.errors import CuespanError, InputError, warn
from cuespan.experiment.entries import check_choices, entries_of
from cuespan.experiment.model import Model
from cuespan.experiment.own import OwnSystem, not_storable
from cuespan.experiment.registry import SHIPPED_SYSTEM
from cuespan.experiment.report import Report, make_report
from cuespan.experiment.splits import Fold, Split, UnscorableError
from cuespan.experiment.task import Entry, Run, Scored, Task
from cuespan.files.tables import listed, source_name
from cuespan.learn.schedule import Training
from cuespan.scoring.result import Result, Sampling, compared, result_of, warn_of_few_units

MAX_SEEDS = 1000


class Experiment:
    """Systems and their data. Whatever can be refused is, before the first system is trained."""

    def __init__(
        self,
        task: Task[Any, Any],
        data: Any,
        systems: Any,
        training: Training,
        folds: int | None = None,
        *,
        is_stored: bool = False,
    ) -> None:
        if folds is not None and folds < 2:
            raise CuespanError(f"use at least 2 folds, not {folds}")
        entries = entries_of(task, systems)
        if is_stored and issubclass(entries[0].kind, OwnSystem):
            raise not_storable(entries[0].name)
        check_choices(task, entries, training)
        given = listed(data)
        task.source = source_name(given)
        task.units = task.read(given)
        for entry in entries:
            if entry.fixed and (strange := set(entry.fixed.labels) - set(task.label_set())):
                cause = (
                    f"{entry.name} gives the label {min(strange)}, which is not among the data's"
                )
                raise InputError(task.source, cause, remedy="leave it out, or see --labels")
        self._task, self._training, self._folds = task, training, folds
        self._first, self._entries = entries[0].system, task.plan(entries, training)
        self._splits: dict[int, Split[Any]] = {}
        self._trained: Model | None = None

    def train(self, *, will_score: bool = False) -> Model:
        """Of all the data but its own test part. After ``will_score``, ``scores`` gives those."""
        task, (entry, *others) = self._task, self._entries
        if others:
            raise CuespanError("train one system at a time, in one way")
        if entry.fixed:
            raise CuespanError(f"the system {entry.name} is trained already; benchmark it")
        split = None
        if will_score:
            try:
                split = self._split(self._training.seed)
            except UnscorableError as error:
                if self._folds:
                    raise
                warn(f"{task.source}: the model cannot be scored: {error}")
        if split is None:
            split = task.held_out() or Split("", [Fold("", task.units, {})])
            task.check_split(split, is_scored=False)
        self._training.progress("training", 0, 0)
        if not split.part:
            return task.fit(entry, Fold("", task.units, {}), self._training)
        self._trained = model = task.fit(entry, split.folds[0], self._training)
        return replace(model, trained_on=f"{model.trained_on}, without {split.description}")

    def scores(self) -> Report | None:
        """Of the trained model on the test part, or else of its system in folds."""
        return self.benchmark() if self._splits else None

    def benchmark(self, seeds: Sequence[int] = ()) -> Report:
        """Each seed decides the folds, the training and the intervals of one repeat."""
        seeds = list(dict.fromkeys(seeds or [self._training.seed]))
        if len(seeds) > MAX_SEEDS:
            raise CuespanError(f"there are more than the limit of {MAX_SEEDS:,} seeds")
        splits = [self._split(seed) for seed in seeds]
        for entry in self._entries:
            if entry.fixed and entry.system != SHIPPED_SYSTEM and not splits[0].part:
                warn(
                    f"{entry.name} is not trained again for each fold, so it scores too high if it "
                    "has learned from any of this data"
                )
        scored = [
            list(self._scored(self._runs(split, seed)))
            for seed, split in zip(seeds, splits, strict=True)
        ]
        warn_of_few_units(scored[0][0].result.judgement)
        return make_report(self._task, splits[0], scored)

    def _split(self, seed: int) -> Split[Any]:
        if seed not in self._splits:
            earlier = next(iter(self._splits.values()), None)
            # A test part is the same for every seed.
            split = earlier if earlier and earlier.part else self._task.split(self._folds, seed)
            if earlier is None:
                self._task.check_split(split, is_scored=True)
            self._splits[seed] = split
        return self._splits[seed]

    def _runs(self, split: Split[Any], seed: int) -> list[Run[Any, Any]]:
        task = self._task
        runs: dict[tuple[Entry, str], Run[Any, Any]] = {}
        for number, fold in enumerate(split.folds, 1):
            where = f", fold {number} of {len(split.folds)}" * (len(split.folds) > 1)
            tests = dict(fold.tests)
            for entry in self._entries:
                training = self._training_of(entry, seed, entry.name + where)
                training.progress("training", 0, 0)
                model = entry.fixed or self._trained or task.fit(entry, fold, training)
                further = task.further_tests(model, fold)
                for name, units in (fold.tests if further else tests).items():
                    run = runs.setdefault((entry, name), Run(entry, name, seed))
                    run.units += units
                    run.answers += task.answer(model, units, training)
                    run.folds += [fold.name] * len(units)
                tests |= further
            fold.shared.clear()
        return list(runs.values())

    def _training_of(self, entry: Entry, seed: int, where: str) -> Training:
        show = self._training.progress
        return replace(
            self._training,
            schedule=replace(entry.schedule or self._training.schedule, seed=seed),
            progress=lambda what, done, total: show(f"{where}: {what}", done, total),
        )

    def _scored(self, runs: Sequence[Run[Any, Any]]) -> Iterator[Scored]:
        """A variant is compared with its plain system, and any other with the first named."""
        self._training.progress("scoring", 0, 0)
        sampling = Sampling(seed=runs[0].seed)
        runs = [run for run in runs if run.units]
        results = [result_of(self._task.judge(run), run.entry.name, sampling) for run in runs]
        plain: dict[tuple[str, str], Result] = {}
        for run, result in zip(runs, results, strict=True):
            plain.setdefault((run.entry.system, run.test_set), result)
        for run, result in zip(runs, results, strict=True):
            baseline = plain[run.entry.system, run.test_set]
            if baseline is result:
                baseline = plain.get((self._first, run.test_set), result)
            if baseline is not result:
                result = compared(result, baseline, sampling)
            yield Scored(run, result, self._task.extras(run))
