"""Training and testing systems on labelled timelines, with no user on both sides."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from cuespan.errors import CuespanError, InputError, warn
from cuespan.learn.folds import grouped_folds
from cuespan.learn.schedule import Progress
from cuespan.tasks.moments.systems import system_class
from cuespan.tasks.moments.systems.base import MoodSystem, Training, label_set
from cuespan.tasks.posts.features import Features
from cuespan.timelines.timeline import Timeline

FOLDS = 5
MAX_LABELS = 100

_FEW_POSTS = 10


@dataclass(frozen=True)
class Fold:
    train: Sequence[Timeline]
    test: Sequence[Timeline]


@dataclass(frozen=True)
class Split:
    description: str
    folds: Sequence[Fold]
    part: str | None = None  # the data's own part that is tested on, if one is

    @property
    def tested(self) -> list[Timeline]:
        return [timeline for fold in self.folds for timeline in fold.test]


def labelled(timelines: Sequence[Timeline], source: str) -> list[Timeline]:
    """The timelines that have labels, checked and in an order that the files' does not affect."""
    kept = [each for each in timelines if any(post.label for post in each.posts)]
    if not kept:
        raise InputError(
            source, "no post has a label", remedy="add a label column, or use --column label=NAME"
        )
    if len(kept) < len(timelines):
        warn(f"{source}: timelines with no labels are left out: {len(timelines) - len(kept):,}")
    counts = Counter(post.label for timeline in kept for post in timeline.posts)
    if counts[None]:
        # A blank could mean "no change" or "not looked at".
        first = next(f"{t.id}/{post.id}" for t in kept for post in t.posts if post.label is None)
        raise InputError(
            source,
            f"posts with no label: {counts[None]:,}, first {first}",
            remedy="label every post of a timeline, with O for no change",
        )
    if not 2 <= len(counts) <= MAX_LABELS:
        found = "the same label" if len(counts) < 2 else f"{len(counts):,} different labels"
        raise InputError(source, f"the posts have {found}", remedy=f"give 2 to {MAX_LABELS}")
    if rare := [
        f"{name} ({counts[name]})" for name in label_set(kept) if counts[name] < _FEW_POSTS
    ]:
        warn(f"{source}: too few posts to learn or measure these labels: {', '.join(rare)}")
    return sorted(kept, key=lambda timeline: (timeline.user_id, timeline.id))


def own_split(timelines: Sequence[Timeline], source: str) -> Split | None:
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
    return Split(f"the {part} part", [Fold(train, test)], part)


def user_folds(timelines: Sequence[Timeline], folds: int | None, seed: int) -> Split:
    """Unless told, five folds, or one for each user where they are fewer."""
    users = [timeline.user_id for timeline in timelines]
    count = len(set(users))
    if count < 2:
        raise CuespanError("the data has one user, so there is nobody else to test on")
    if folds and folds > count:
        raise CuespanError(f"cannot make {folds} folds of {count} users; use at most {count}")
    folds = folds or min(FOLDS, count)
    # By post, so that the folds are near in posts and not only in timelines.
    owners = [index for index, timeline in enumerate(timelines) for _ in timeline.posts]

    def holding(posts: Sequence[int]) -> list[Timeline]:
        return [timelines[index] for index in dict.fromkeys(owners[post] for post in posts)]

    divided = grouped_folds([users[index] for index in owners], folds, seed)
    return Split(f"{folds} folds by user", [Fold(*map(holding, sides)) for sides in divided])


def relabelled(
    system: MoodSystem, timelines: Sequence[Timeline], features: Features, online: bool = False
) -> list[Timeline]:
    """The timelines with the system's labels. It is shown none of the true ones."""
    hidden = [_with_labels(timeline, [None] * len(timeline.posts)) for timeline in timelines]
    found = system.probabilities(hidden, features, online)
    return [
        _with_labels(timeline, [system.labels[index] for index in shares.argmax(axis=1)])
        for timeline, shares in zip(timelines, found, strict=True)
    ]


def _with_labels(timeline: Timeline, labels: Sequence[str | None]) -> Timeline:
    posts = zip(timeline.posts, labels, strict=True)
    return replace(
        timeline,
        posts=tuple(replace(post, label=label, also_escalation=False) for post, label in posts),
        risk_level=None,
        original_risk_level=None,
    )


def cross_validate(
    name: str, split: Split, training: Training, features: Features, online: bool = False
) -> list[Timeline]:
    """``split.tested``, each labelled by a system that was fitted without its user."""
    found = []
    for number, fold in enumerate(split.folds, 1):
        where = name if split.part else f"{name}, fold {number} of {len(split.folds)}"
        progress = prefixed(where, training.progress)
        progress("training", 0, 1)
        system = system_class(name).fit(fold.train, replace(training, progress=progress), features)
        found += relabelled(system, fold.test, features, online)
    return found


def prefixed(where: str, progress: Progress) -> Progress:
    return lambda what, done, total: progress(f"{where}: {what}", done, total)
