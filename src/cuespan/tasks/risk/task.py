"""Risk level as a task: users with a level each, in stratified folds."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from statistics import fmean
from typing import Any, ClassVar, Literal, NamedTuple

import numpy as np

from cuespan.errors import CuespanError, InputError, warn
from cuespan.experiment.model import Model
from cuespan.experiment.splits import Fold, Split, fold_count, numbered, own_parts, own_split
from cuespan.experiment.task import Entry, Run, Scored
from cuespan.files.report_tables import Cell, ReportTable
from cuespan.files.tables import listed, source_name
from cuespan.learn.folds import stratified_folds
from cuespan.learn.imbalance import Floats
from cuespan.learn.schedule import Training
from cuespan.scoring.classes import AVERAGES, Classes
from cuespan.scoring.judgement import Judgement, Labelled, judge_labels
from cuespan.scoring.probabilities import calibration_error
from cuespan.scoring.result import Key
from cuespan.scoring.tables import interval_text, result_tables
from cuespan.tasks.posts.task import PostsTask
from cuespan.tasks.risk import moments
from cuespan.tasks.risk.decision import Threshold, rates
from cuespan.tasks.risk.model import Recipe, RiskModel, require_severe_users
from cuespan.tasks.risk.reading import Reader
from cuespan.tasks.risk.systems import CAUTION, GOLD, MOMENTS, NO_MODEL, NONE, PREDICTED, SYSTEMS
from cuespan.tasks.risk.systems.base import RiskSystem
from cuespan.tasks.risk.systems.own import OwnRisk
from cuespan.tasks.risk.users import (
    Cohort,
    User,
    cohort_of,
    extremes,
    second_cohort,
    warn_of_small_levels,
)
from cuespan.timelines.readers import whole_timelines
from cuespan.timelines.readers.collection import Collection
from cuespan.timelines.timeline import Timeline


class Verdict(NamedTuple):
    probabilities: dict[str, float]
    level: str
    usual_level: str  # without the threshold
    threshold: Threshold | None


@dataclass(kw_only=True)
class RiskTask(PostsTask[User, Verdict]):
    model = RiskModel
    systems = SYSTEMS
    own_system = OwnRisk
    columns_across_seeds: ClassVar[Mapping[str, Key]] = {
        f"{name.capitalize()} F1": ("risk", name, "f1") for name in AVERAGES
    }

    levels: Literal["merged", "original"] = "merged"
    subreddits: Sequence[str] = ()
    moments: str | Sequence[str] | None = None  # A list runs each beside "none".
    recall_severe: float | None = None
    second_set: Any = None

    _cohort: Cohort = field(init=False, repr=False)
    _places: Mapping[str, int] = field(init=False, repr=False)  # of the users in the cohort
    _second: Cohort | None = field(init=False, default=None, repr=False)
    _reader: Reader = field(init=False, repr=False)

    def read(self, data: Sequence[Any]) -> Sequence[User]:
        self._cohort = cohort = cohort_of(
            self.read_timelines(data),
            self.source,
            merged=self.levels == "merged",
            subreddits=self.subreddits,
            named=self.labels,
        )
        self._places = {user.id: place for place, user in enumerate(cohort.users)}
        if self.second_set is not None:
            others = listed(self.second_set, "second_set")
            timelines = whole_timelines(others, Collection({}, self.day_first, need_text=True))
            self._second = second_cohort(timelines, source_name(others, "second_set"), cohort)
        return cohort.users

    def label_set(self) -> Sequence[str]:
        return self._cohort.levels

    def _of(self, users: Sequence[User]) -> Cohort:
        return self._cohort[[self._places[user.id] for user in users]]

    def _timelines(self) -> list[Timeline]:
        return [timeline for user in self.units for timeline in user.timelines]

    def _by_user(self, split: Split[Timeline] | None) -> Split[User] | None:
        def owners(timelines: Sequence[Timeline]) -> list[User]:
            return [self.units[at] for at in sorted({self._places[t.user_id] for t in timelines})]

        return split.of(owners) if split else None

    def held_out(self) -> Split[User] | None:
        return self._by_user(own_parts(self._timelines(), self.source))

    def split(self, folds: int | None, seed: int) -> Split[User]:
        if own := self._by_user(own_split(self._timelines(), self.source, folds)):
            return own
        count = fold_count(folds, len(self.units), "user")
        sides = stratified_folds(self._cohort.classes, count, seed)
        return numbered(f"{count} stratified folds of users", self.units, sides)

    def check_split(self, split: Split[User], *, is_scored: bool) -> None:
        source, learned = self.source, self._of(split.folds[0].train)
        if not split.part:
            warn_of_small_levels(self._cohort, source, "to learn or measure")
        elif len(set(learned.classes)) < 2:
            cause = f"the users outside {split.description} all have the same risk level"
            raise InputError(source, cause, remedy="divide them again, or use --folds")
        else:
            warn_of_small_levels(learned, source, "to learn from")
            if is_scored:
                purpose = f"in {split.description} to measure"
                warn_of_small_levels(self._of(split.tested), source, purpose)
        for fold in split.folds if self.recall_severe else ():
            require_severe_users(self._of(fold.train))

    def shipped(self) -> Model:
        raise CuespanError(NO_MODEL)

    def check_entries(self, entries: Sequence[Entry]) -> None:
        if self.levels not in ("merged", "original"):
            raise CuespanError("levels is 'merged' or 'original'")
        if not set(self._wanted_moments()) <= set(MOMENTS):
            raise CuespanError(f"moments are {', '.join(MOMENTS)}")
        estimators = [e for e in entries if issubclass(e.kind, OwnRisk) and e.kind.own.is_estimator]
        if estimators and set(self._wanted_moments()) - {NONE}:
            raise CuespanError(f"--moments is not used by {estimators[0].name}, an estimator")
        if self.recall_severe is not None and not 0 < self.recall_severe <= 1:
            raise CuespanError("--recall-severe needs a number above 0, up to 1")
        if self.second_set is not None and not any(_kind(e).takes_second_set for e in entries):
            raise CuespanError("--second-set applies only to the system uottawa")
        if isinstance(self.subreddits, str):
            self.subreddits = [self.subreddits]

    def _wanted_moments(self) -> list[str]:
        if isinstance(self.moments, str):
            return [self.moments]
        return list(dict.fromkeys([NONE, *self.moments])) if self.moments else []

    def plan(self, entries: Sequence[Entry], training: Training) -> Sequence[Entry]:
        """Each system with each wanted source of moments, or else with its usual one."""
        plan = [
            replace(entry, variant=choice, suffix=f" + {choice} moments" * (choice != NONE))
            for entry in entries
            for choice in (
                [entry.fixed.moments]
                if isinstance(entry.fixed, RiskModel)
                else self._wanted_moments() or [self._usual_moments(_kind(entry))]
            )
        ]
        users, source, choices = self.units, self.source, {entry.variant for entry in plan}
        if GOLD in choices:
            moments.require_gold(users, source, "label them, or use --moments predicted")
        if PREDICTED in choices and not moments.teachers(users):
            warn(
                f"{source}: has no moments of change to learn from, "
                "so the shipped model predicts them"
            )
        if choices != {NONE} and not any(post.timestamp for user in users for post in user.posts):
            warn(f"{source}: has no timestamps, so moments of change follow the order of the rows")
        self.open_features(entries, training)
        self._reader = Reader(self.features)
        return plan

    def _usual_moments(self, kind: type[RiskSystem]) -> str:
        """What a system takes unless told: those that its authors built on Task A get it."""
        if not kind.built_on_moments:
            return NONE
        return GOLD if not kind.reads_moments and moments.has_gold(self.units) else PREDICTED

    def fit(self, entry: Entry, fold: Fold[User], training: Training) -> RiskModel:
        """The detector of moments, and any threshold, see only the fold's training side too."""
        choice = entry.variant
        if choice not in fold.shared:
            fold.shared[choice] = moments.for_training(fold.train, choice, training, self.features)
        recipe = Recipe(
            _kind(entry), choice, self.recall_severe, training, self._second, self.subreddits
        )
        return RiskModel.fit(self._of(fold.train), recipe, self._reader, fold.shared[choice])

    def answer(self, model: RiskModel, units: Sequence[User], training: Training) -> list[Verdict]:
        (shares, classes), levels = model.judge(units), model.labels
        usual = model.system.preferences(shares).argmax(axis=1)

        def named(row: Floats) -> dict[str, float]:
            found = dict(zip(levels, row.tolist(), strict=True))
            return {level: found.get(level, 0.0) for level in self._cohort.levels}

        return [
            Verdict(named(row), levels[said], levels[own], model.threshold)
            for row, said, own in zip(shares, classes, usual, strict=True)
        ]

    def _gold(self, user: User) -> str:
        return self._cohort.levels[int(self._cohort.classes[self._places[user.id]])]

    def judge(self, run: Run[User, Verdict]) -> Judgement:
        levels = self._cohort.levels
        pairs = (
            Labelled(user.id, user.id, [user.id], [self._gold(user)], [said.level])
            for user, said in zip(run.units, run.answers, strict=True)
        )
        return judge_labels("risk", Classes(levels), pairs, levels, {}, labels=levels)

    def _ends(self, levels: Sequence[str]) -> tuple[Any, Any]:
        """Which of these levels are low, and which severe."""
        known = np.array(self._cohort.levels)
        low, severe = extremes(self._cohort.levels)
        return np.isin(levels, known[low]), np.isin(levels, known[severe])

    def extras(self, run: Run[User, Verdict]) -> dict[str, Any]:
        shares = np.array([[*said.probabilities.values()] for said in run.answers])
        is_likeliest = shares.argmax(axis=1) == self._of(run.units).classes
        is_severe = self._ends([*map(self._gold, run.units)])[1]
        called_low = self._ends([said.level for said in run.answers])[0]
        by_fold = dict(zip(run.folds, (said.threshold for said in run.answers), strict=True))
        return {
            "moments": run.entry.variant,
            "calibration_error": calibration_error(shares.max(axis=1), is_likeliest),
            "severe_called_low": int((is_severe & called_low).sum()),
            "severe_users": int(is_severe.sum()),
            "thresholds": [asdict(threshold) for threshold in by_fold.values() if threshold],
        }

    def predictions(self, unit: User, answer: Verdict) -> Iterator[dict[str, Any]]:
        labels = {"gold": self._gold(unit), "predicted": answer.level}
        shares = {f"probabilities.{name}": share for name, share in answer.probabilities.items()}
        yield {"user_id": unit.id, **labels, **shares}

    def heading(self, split: Split[User]) -> dict[str, str]:
        return {"caution": CAUTION}

    def details(self, scored: Sequence[Scored]) -> list[ReportTable]:
        return [table for each in scored for table in result_tables([each.result])]

    def summary(self, scored: Sequence[Scored], split: str) -> Iterator[ReportTable]:
        if with_thresholds := [each for each in scored if each.extras["thresholds"]]:
            yield self._thresholds(with_thresholds)
        levels = self._cohort.levels
        macro, *others = (("risk", name, "f1") for name in (*AVERAGES, *levels))

        def row(each: Scored) -> list[Cell]:
            result = each.result
            return [
                *(result.name, result.scores[macro], interval_text(result, macro)),
                *(result.scores[key] for key in others),
                each.extras["calibration_error"],
                "{severe_called_low:,} of {severe_users:,}".format_map(each.extras),
            ]

        header = ["System", "Macro", "95% interval", "Weighted", "Micro", *levels]
        header += ["Calibration error", "Severe called low"]
        yield ReportTable(f"F1 on {split}", header, [*map(row, scored)], [CAUTION])

    def _thresholds(self, scored: Sequence[Scored]) -> ReportTable:
        def row(each: Scored) -> list[Cell]:
            is_severe = self._ends([*map(self._gold, each.run.units)])[1]
            _, levels, usual_levels, _ = zip(*each.run.answers, strict=True)
            return [
                each.result.name,
                fmean(threshold["value"] for threshold in each.extras["thresholds"]),
                *rates(self._ends(levels)[1], is_severe),
                *rates(self._ends(usual_levels)[1], is_severe),
            ]

        wanted = scored[0].extras["thresholds"][0]["wanted_recall"]
        return ReportTable(
            f"Severe users, aiming for a recall of {wanted:g}",
            ["System", "Mean threshold", "Recall", "Precision", "Recall", "Precision"],
            [*map(row, scored)],
            ["Each threshold was picked without the users it is tested on, so it can fall short."],
            groups=[("", 2), ("With it", 2), ("Without", 2)],
        )


def _kind(entry: Entry) -> type[RiskSystem]:
    assert issubclass(entry.kind, RiskSystem)
    return entry.kind
