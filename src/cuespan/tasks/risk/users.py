"""Users, their levels of risk, and the ways to divide them."""

from collections import Counter, OrderedDict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from cuespan.errors import CuespanError, InputError, warn
from cuespan.learn.imbalance import Classes
from cuespan.tasks.posts.features import own_words
from cuespan.timelines.labels import RISK_REMEDY, merged_risk_level, order_risk_levels, risk_level
from cuespan.timelines.timeline import MOMENT_LABELS, Post, Timeline

MAX_LEVELS = 10

_FEW_USERS = 10
_MIDDLE = "moderate"


@dataclass(frozen=True)
class User:
    """No timeline is empty, and none holds a risk level: a system never sees the answer."""

    id: str
    timelines: tuple[Timeline, ...]

    @property
    def posts(self) -> list[Post]:
        return [post for timeline in self.timelines for post in timeline.posts]

    def keeping(self, kept: Iterable[bool]) -> Self:
        """``kept`` has a flag for each of ``posts``."""
        flags = iter(kept)
        cut = [
            replace(timeline, posts=tuple(post for post in timeline.posts if next(flags)))
            for timeline in self.timelines
        ]
        return replace(self, timelines=tuple(timeline for timeline in cut if timeline.posts))


@dataclass(frozen=True)
class Cohort:
    """Users with a level each."""

    users: Sequence[User]
    classes: Classes  # places in ``levels``
    levels: Sequence[str]  # from the least severe to the most

    def __getitem__(self, chosen: Sequence[int]) -> Self:
        users = [self.users[index] for index in chosen]
        return replace(self, users=users, classes=self.classes[list(chosen)])

    @property
    def counts(self) -> dict[str, int]:
        found = np.bincount(self.classes, minlength=len(self.levels))
        return dict(zip(self.levels, found.tolist(), strict=True))


def subreddit_key(name: str) -> str:
    return name.strip().casefold().strip("/").removeprefix("r/")


def users_of(
    timelines: Sequence[Timeline], source: str, subreddits: Collection[str] = ()
) -> list[User]:
    check_subreddits(timelines, source, subreddits)
    return list(each_user(timelines, Counter(each.user_id for each in timelines), subreddits))


def check_subreddits(
    timelines: Iterable[Timeline], source: str, subreddits: Collection[str]
) -> None:
    if not (wanted := set(map(subreddit_key, subreddits))):
        return
    named = {subreddit_key(post.subreddit or "") for each in timelines for post in each.posts}
    if named <= {""}:
        raise InputError(source, "no post names its subreddit", remedy="drop --subreddit")
    if absent := ", ".join(sorted(wanted - named)):
        if wanted.isdisjoint(named):
            raise InputError(source, f"no post is in {absent}", remedy="check --subreddit")
        warn(f"{source}: no post is in {absent}")


def each_user(
    timelines: Iterable[Timeline], counts: Mapping[str, int], subreddits: Collection[str]
) -> Iterator[User]:
    """In the order of the data, each as soon as all their timelines have come.

    ``counts`` says how many each has. One with no text, or none in ``subreddits``, gets none.
    """
    wanted = set(map(subreddit_key, subreddits))
    waiting: OrderedDict[str, list[Timeline]] = OrderedDict()
    for timeline in timelines:
        blind = replace(timeline, risk_level=None, original_risk_level=None)
        waiting.setdefault(timeline.user_id, []).append(blind)
        while waiting and len(waiting[name := next(iter(waiting))]) == counts[name]:
            user = User(name, tuple(sorted(waiting.pop(name), key=lambda each: each.id)))
            user = user.keeping(
                not wanted or subreddit_key(post.subreddit or "") in wanted for post in user.posts
            )
            yield user if any(own_words(post).strip() for post in user.posts) else User(name, ())


def cohort_of(
    timelines: Sequence[Timeline],
    source: str,
    *,
    merged: bool = True,
    subreddits: Collection[str] = (),
    named: Sequence[str] = (),
) -> Cohort:
    """The users who have a level and posts, in an order that the files' does not affect."""
    worst = _worst_levels(timelines, source, merged)
    everyone = users_of(timelines, source, subreddits)
    rated = [user for user in everyone if user.id in worst]
    users = sorted((user for user in rated if user.timelines), key=lambda user: user.id)
    if not users:
        raise InputError(
            source, "no user with a risk level has any text", remedy="use --column text=NAME"
        )
    for reason, count in (
        ("no risk level", len(everyone) - len(rated)),
        ("no text to learn from", len(rated) - len(users)),
    ):
        if count:
            warn(f"{source}: users with {reason} are left out: {count:,}")
    levels = order_risk_levels(worst[user.id] for user in users)
    if named and len(levels) > 1:
        levels = _named_levels(named, levels, source, merged)
    if not 2 <= len(levels) <= MAX_LEVELS:
        is_merged_away = (
            merged and len({each.original_risk_level for each in timelines} - {None}) > 1
        )
        raise InputError(
            source,
            f"the users have {len(levels):,} risk level{'s' * (len(levels) != 1)}",
            remedy=f"give 2 to {MAX_LEVELS}"
            + ", or use --levels original" * (len(levels) == 1 and is_merged_away),
        )
    return Cohort(users, np.array([levels.index(worst[user.id]) for user in users]), levels)


def _named_levels(
    named: Sequence[str], present: Sequence[str], source: str, merged: bool
) -> Sequence[str]:
    levels = [risk_level(name) or "" for name in named]
    if "" in levels:
        raise CuespanError(f"--labels names an unknown risk level; {RISK_REMEDY}")
    order = order_risk_levels(map(merged_risk_level, levels) if merged else levels)
    if not set(present) <= set(order):
        raise InputError(source, "has levels that --labels does not name")
    return order


def _worst_levels(timelines: Sequence[Timeline], source: str, merged: bool) -> dict[str, str]:
    given = [(each.user_id, level) for each in timelines if (level := each.original_risk_level)]
    if not given:
        raise InputError(
            source,
            "no user has a risk level",
            remedy="add a risk_level column or the file of labels, or use --column risk_level=NAME",
        )
    try:
        order = order_risk_levels(level for _, level in given)
    except CuespanError as error:
        raise InputError(source, str(error)) from None
    if merged and {"no", "minimal"} <= set(order):
        raise InputError(
            source, "as low, no risk would rank above minimal", remedy="use --levels original"
        )
    given.sort(key=lambda pair: order.index(pair[1]))
    return {user: merged_risk_level(level) if merged else level for user, level in given}


def second_cohort(timelines: Sequence[Timeline], source: str, first: Cohort) -> Cohort:
    """Users with a label of any kind, such as a diagnosis: the one on their posts, or a level."""
    label_of, known = _user_labels(timelines, source), {user.id for user in first.users}
    if shared := known & {timeline.user_id for timeline in timelines}:
        warn(f"{source}: users who are in the main data too are left out: {len(shared):,}")
    others = label_of.keys() - known
    users = [user for user in users_of(timelines, source) if user.timelines and user.id in others]
    labels = sorted({label_of[user.id] for user in users})
    if len(labels) < 2:
        raise InputError(
            source, "a second set needs users with two or more labels", remedy="add a label column"
        )
    users.sort(key=lambda user: user.id)
    return Cohort(users, np.array([labels.index(label_of[user.id]) for user in users]), labels)


def _user_labels(timelines: Sequence[Timeline], source: str) -> dict[str, str]:
    """Moments of change say nothing of a whole user, so beside them the level is the label."""
    given = [(each.user_id, post.label) for each in timelines for post in each.posts if post.label]
    are_moments = all(label in MOMENT_LABELS for _, label in given)
    if are_moments and any(timeline.original_risk_level for timeline in timelines):
        return _worst_levels(timelines, source, merged=False)
    found: dict[str, str] = {}
    for user, label in given:
        if found.setdefault(user, label) != label:
            raise InputError(source, f"the user {user} has several labels", remedy="give each one")
    return found


def warn_of_small_levels(cohort: Cohort, source: str, purpose: str) -> None:
    if few := [f"{level} ({n})" for level, n in cohort.counts.items() if n < _FEW_USERS]:
        warn(f"{source}: too few users {purpose} (under {_FEW_USERS}): {', '.join(few)}")


def extremes(levels: Sequence[str]) -> tuple[list[int], list[int]]:
    """The places of the levels below moderate and of those above it; of numbers, the two ends."""
    if levels[0].isdecimal():
        return [0], [len(levels) - 1]
    names = [merged_risk_level(level) for level in levels]
    order = order_risk_levels([*names, _MIDDLE])
    steps = np.array([order.index(name) for name in names]) - order.index(_MIDDLE)
    return np.flatnonzero(steps < 0).tolist(), np.flatnonzero(steps > 0).tolist()
