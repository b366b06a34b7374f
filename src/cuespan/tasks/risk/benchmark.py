"""Testing systems on users they have not seen."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from cuespan.errors import CuespanError, InputError, warn
from cuespan.learn.imbalance import Classes, Floats
from cuespan.tasks.moments.benchmark import FOLDS, own_split, prefixed
from cuespan.tasks.risk import moments
from cuespan.tasks.risk.decision import Threshold, rates
from cuespan.tasks.risk.model import Recipe, RiskModel
from cuespan.tasks.risk.reading import Reader
from cuespan.tasks.risk.systems import GOLD, NONE, PREDICTED, system_class
from cuespan.tasks.risk.users import Cohort, extremes, stratified_folds, warn_of_small_levels

_BINS = 10


@dataclass(frozen=True)
class Split:
    description: str
    folds: Sequence[tuple[list[int], list[int]]]  # places in the cohort: to train and to test on
    part: str | None = None  # the data's own part that is tested on, if one is

    @property
    def tested(self) -> list[int]:
        return [index for _, test in self.folds for index in test]


def split_of(cohort: Cohort, source: str, folds: int | None, seed: int) -> Split:
    """The data's own parts, if it has them and no number of folds is given."""
    timelines = [timeline for user in cohort.users for timeline in user.timelines]
    if not folds and (own := own_split(timelines, source)):
        sides = ({each.user_id for each in side} for side in (own.folds[0].train, own.tested))
        train, test = ([at for at, u in enumerate(cohort.users) if u.id in side] for side in sides)
        if len(set(cohort.classes[train])) < 2:
            raise InputError(
                source,
                f"the users outside {own.description} all have the same risk level",
                remedy="divide them again, or use --folds",
            )
        return Split(own.description, [(train, test)], own.part)
    count = len(cohort.users)
    if folds and folds > count:
        raise CuespanError(f"cannot make {folds} folds of {count} users; use at most {count}")
    folds = folds or min(FOLDS, count)
    return Split(
        f"{folds} stratified folds of users", [*stratified_folds(cohort.classes, folds, seed)]
    )


def warn_of_small_sides(cohort: Cohort, split: Split, source: str, is_scored: bool = True) -> None:
    if not split.part:
        warn_of_small_levels(cohort, source, "to learn or measure")
        return
    ((train, test),) = split.folds
    warn_of_small_levels(cohort[train], source, "to learn from")
    if is_scored:
        warn_of_small_levels(cohort[test], source, f"in {split.description} to measure")


def planned(
    systems: Sequence[str], wanted: Sequence[str], cohort: Cohort, source: str
) -> list[tuple[str, str]]:
    """Each system with each wanted source of moments, or else with its usual one."""
    plan = [
        (system, choice)
        for system in systems
        for choice in dict.fromkeys(wanted) or [_usual_moments(system, cohort)]
    ]
    choices = {choice for _, choice in plan}
    if GOLD in choices:
        moments.require_gold(cohort.users, source, "label them, or use --moments predicted")
    if PREDICTED in choices and not moments.teachers(cohort.users):
        warn(
            f"{source}: has no moments of change to learn from, so the shipped model predicts them"
        )
    if choices != {NONE} and not any(
        post.timestamp for user in cohort.users for post in user.posts
    ):
        warn(f"{source}: has no timestamps, so moments of change follow the order of the rows")
    return plan


def _usual_moments(system: str, cohort: Cohort) -> str:
    """What a system takes unless told: those that its authors built on Task A get it."""
    kind = system_class(system)
    if not kind.built_on_moments:
        return NONE
    return GOLD if not kind.reads_moments and moments.has_gold(cohort.users) else PREDICTED


@dataclass
class Run:
    """One recipe's answers for the tested users, in their order."""

    recipe: Recipe
    shares: list[Floats] = field(default_factory=list)
    classes: list[int] = field(default_factory=list)
    usual: list[int] = field(default_factory=list)  # the classes without a threshold
    thresholds: list[Threshold] = field(default_factory=list)  # one for each fold, or none

    def add(self, model: RiskModel, tested: Cohort, reader: Reader) -> None:
        shares, classes = model.judge(tested.users, reader)
        self.shares += list(shares)
        self.classes += classes.tolist()
        self.usual += model.system.preferences(shares).argmax(axis=1).tolist()
        self.thresholds += filter(None, [model.threshold])


def cross_validate(
    cohort: Cohort, split: Split, recipes: Sequence[Recipe], reader: Reader
) -> list[Run]:
    """Everything fitted, the detector of moments and any threshold too, sees one side of a fold."""
    runs = [Run(recipe) for recipe in recipes]
    for number, (train, test) in enumerate(split.folds, 1):
        learned, marked = cohort[train], {}
        for run in runs:
            recipe = run.recipe
            where = recipe.system + f", fold {number} of {len(split.folds)}" * (not split.part)
            training = replace(recipe.training, progress=prefixed(where, recipe.training.progress))
            training.progress("training", 0, 1)
            if recipe.moments not in marked:
                marked[recipe.moments] = moments.for_training(
                    learned.users, recipe.moments, training, reader.features
                )
            users, detector = marked[recipe.moments]
            model = RiskModel.fit_marked(
                replace(learned, users=users), detector, replace(recipe, training=training), reader
            )
            run.add(model, cohort[test], reader)
    return runs


def calibration_error(shares: Floats, classes: Classes) -> float:
    """The gap between the highest probability and how often it is right, over ten equal bins."""
    confidence, is_right = shares.max(axis=1), shares.argmax(axis=1) == classes
    bins = np.minimum((confidence * _BINS).astype(int), _BINS - 1)
    return float(np.abs(np.bincount(bins, confidence - is_right)).sum() / len(classes))


def severe_called_low(tested: Cohort, classes: Sequence[int]) -> tuple[int, int]:
    """How many, and of how many severe users."""
    low, severe = extremes(tested.levels)
    is_severe = np.isin(tested.classes, severe)
    return int((is_severe & np.isin(classes, low)).sum()), int(is_severe.sum())


def severe_rates(tested: Cohort, classes: Sequence[int]) -> tuple[float | None, float | None]:
    """Recall and precision."""
    severe = extremes(tested.levels)[1]
    return rates(np.isin(classes, severe), np.isin(tested.classes, severe))
