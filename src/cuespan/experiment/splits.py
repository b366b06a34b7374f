"""The ways to divide data, none of which has a person or a paper on both sides."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from cuespan.errors import CuespanError, InputError, warn
from cuespan.learn.folds import grouped_folds
from cuespan.scoring.names import natural_order
from cuespan.timelines.timeline import Timeline

FOLDS = 5
MAX_FOLDS = 10_000
TEST = "test"  # the name of a fold's test set, where it has one only

Unit = TypeVar("Unit")
Other = TypeVar("Other")


class UnscorableError(CuespanError):
    """The data is enough to train on, but not to test on as well."""


@dataclass(frozen=True)
class Fold(Generic[Unit]):
    name: str
    train: Sequence[Unit]
    tests: Mapping[str, Sequence[Unit]]
    shared: dict[str, Any] = field(default_factory=dict)  # made once, for all its systems


@dataclass(frozen=True)
class Split(Generic[Unit]):
    description: str
    folds: Sequence[Fold[Unit]]
    part: str | None = None  # the data's own part that is tested on, if one is

    @property
    def tested(self) -> list[Unit]:
        return [unit for fold in self.folds for test in fold.tests.values() for unit in test]

    def of(self, units: Callable[[Sequence[Unit]], Sequence[Other]]) -> "Split[Other]":
        """The same split, with ``units`` applied to each side."""
        folds = [
            Fold(fold.name, units(fold.train), {n: units(test) for n, test in fold.tests.items()})
            for fold in self.folds
        ]
        return Split(self.description, folds, self.part)


def numbered(
    description: str,
    units: Sequence[Unit],
    sides: Iterable[tuple[Iterable[int], Iterable[int]]],
    test_set: str = TEST,
) -> Split[Unit]:
    """``sides`` are each fold's places in ``units``, to train and to test on."""
    folds = [
        Fold(str(number), [units[at] for at in train], {test_set: [units[at] for at in test]})
        for number, (train, test) in enumerate(sides, 1)
    ]
    return Split(description, folds)


def fold_count(wanted: int | None, count: int, noun: str) -> int:
    """Unless told, five folds, or one for each user or paper where they are fewer."""
    if count < 2:
        raise UnscorableError(f"the data has one {noun}, so there is no other to test on")
    if wanted and wanted > count:
        raise CuespanError(f"cannot make {wanted} folds of {count} {noun}s; use at most {count}")
    return wanted or min(FOLDS, count)


def user_folds(
    timelines: Sequence[Timeline], folds: int | None, seed: int, *, by_posts: bool
) -> Split[Timeline]:
    """The folds are near in their numbers of posts, or else of timelines."""
    count = fold_count(folds, len({timeline.user_id for timeline in timelines}), "user")
    sizes = [len(timeline.posts) if by_posts else 1 for timeline in timelines]
    owners = [index for index, size in enumerate(sizes) for _ in range(size)]
    sides = (
        (dict.fromkeys(owners[at] for at in train), dict.fromkeys(owners[at] for at in test))
        for train, test in grouped_folds([timelines[at].user_id for at in owners], count, seed)
    )
    return numbered(f"{count} folds by user", timelines, sides)


def own_split(
    timelines: Sequence[Timeline], source: str, folds: int | None
) -> Split[Timeline] | None:
    """The data's own parts, or else its own folds. ``folds`` overrules both."""
    names = [(t.user_id, t, post.fold) for t in timelines for post in t.posts]
    if folds is None and (split := own_parts(timelines, source)):
        if any(name for *_, name in names):
            warn(f"{source}: has parts and folds; {split.description} is scored, unless --folds")
        return split
    return own_folds(names, source, folds, "user")


def own_parts(timelines: Sequence[Timeline], source: str) -> Split[Timeline] | None:
    """The test part, or else the dev part, against all the rest. None without a train part."""
    parts = {timeline.part for timeline in timelines}
    part = next((name for name in ("test", "dev") if name in parts), None)
    if part is None or "train" not in parts:
        return None
    test = [timeline for timeline in timelines if timeline.part == part]
    tested = {timeline.user_id for timeline in test}
    rest = [timeline for timeline in timelines if timeline.part != part]
    train = [timeline for timeline in rest if timeline.user_id not in tested]
    if not train:
        raise InputError(
            source,
            f"every user of the train part is in the {part} part too",
            remedy="divide it by user, or use --folds",
        )
    if len(train) < len(rest):
        warn(
            f"{source}: timelines not trained on, because their users are in the {part} part: "
            f"{len(rest) - len(train):,}"
        )
    return Split(f"the {part} part", [Fold(part, train, {TEST: test})], part)


def own_folds(
    names: Sequence[tuple[str, Unit, str | None]],
    source: str,
    folds: int | None,
    noun: str,
    test_set: str = TEST,
) -> Split[Unit] | None:
    """From each row's user or paper, its unit and its fold. None if no row names one."""
    present = sorted({name for *_, name in names if name}, key=natural_order)
    if not present:
        return None
    if folds not in (None, len(present)):
        warn(f"{source}: its own {len(present):,} folds are ignored, because of --folds {folds}")
        return None
    remedy = f"give each {noun} one fold, or use --folds to ignore them"
    fold_of: dict[str, str] = {}
    for owner, _, name in names:
        if name and fold_of.setdefault(owner, name) != name:
            raise InputError(source, f"the {noun} {owner} is in more than one fold", remedy=remedy)
    if lacking := [owner for owner, *_ in names if owner not in fold_of]:
        raise InputError(source, f"the {noun} {lacking[0]} is in no fold", remedy=remedy)
    if not 2 <= len(present) <= MAX_FOLDS:
        cause = f"the fold column has {len(present):,} distinct value{'s' * bool(present[1:])}"
        raise InputError(source, cause, remedy=f"give 2 to {MAX_FOLDS:,}, or use --folds")
    units = {id(unit): (unit, fold_of[owner]) for owner, unit, _ in names}.values()
    made = [
        Fold(
            name,
            [unit for unit, own in units if own != name],
            {test_set: [unit for unit, own in units if own == name]},
        )
        for name in present
    ]
    return Split(f"the data's own {len(made)} folds", made)
