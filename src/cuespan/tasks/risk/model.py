"""A trained risk model: a system, the source of its moments of change, and its decision rule."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from typing import Any, Self

import msgspec
import numpy as np

from cuespan.errors import CuespanError, ModelError, warn
from cuespan.experiment.model import Model
from cuespan.learn.folds import stratified_folds
from cuespan.learn.imbalance import Classes, Floats
from cuespan.learn.model_folder import (
    MANIFEST,
    Contents,
    ModelFolder,
    fingerprint,
)
from cuespan.learn.schedule import Training
from cuespan.tasks.moments.systems import SYSTEMS as DETECTORS
from cuespan.tasks.moments.systems.base import MoodSystem
from cuespan.tasks.posts.features import Features
from cuespan.tasks.risk import moments
from cuespan.tasks.risk.card import card
from cuespan.tasks.risk.decision import Threshold
from cuespan.tasks.risk.evidence import evidence
from cuespan.tasks.risk.moments import Marked
from cuespan.tasks.risk.reading import Group, Reader
from cuespan.tasks.risk.systems import GOLD, NONE, SYSTEMS
from cuespan.tasks.risk.systems.base import RiskSystem, TrainingSet
from cuespan.tasks.risk.users import Cohort, User, check_subreddits, each_user, extremes
from cuespan.timelines.readers import Posts, read_timelines
from cuespan.timelines.timeline import Timeline

_THRESHOLD_FOLDS = 5
_POSTS_AT_ONCE = 5000
_DETECTOR = "moments."  # before the names of its files


@dataclass(frozen=True)
class Recipe:
    system: type[RiskSystem]
    moments: str = NONE
    recall_severe: float | None = None
    training: Training = field(default_factory=Training)
    second: Cohort | None = None
    subreddits: Sequence[str] = ()


@dataclass(frozen=True)
class Estimate:
    user_id: str
    label: str
    probabilities: dict[str, float]
    evidence: list[str]

    def record(self) -> dict[str, Any]:
        return asdict(self)


class _Detector(msgspec.Struct):
    system: str
    labels: list[str]
    settings: dict[str, Any]


class _Settings(msgspec.Struct):
    users: list[int]  # of each level
    moments: str
    subreddits: list[str]
    threshold: Threshold | None
    detector: _Detector | None


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class RiskModel(Model):
    task = kind = "risk"

    system: RiskSystem
    reader: Reader  # with the encoders that it was fitted on
    counts: dict[str, int]  # training users by level, from the least severe
    moments: str = NONE
    detector: MoodSystem | None = None
    threshold: Threshold | None = None
    subreddits: Sequence[str] = ()
    holds_encoders: bool = True  # whether its folder gets copies of them

    @property
    def labels(self) -> list[str]:
        return list(self.counts)

    @property
    def notes(self) -> list[str]:
        return [self.threshold.describe()] if self.threshold else []

    @property
    def is_private(self) -> bool:
        return self.system.keeps_posts

    @classmethod
    def fit(
        cls, cohort: Cohort, recipe: Recipe, reader: Reader, marked: Marked | None = None
    ) -> Self:
        """``marked`` is what ``moments.for_training`` gave, which several systems can share."""
        users, detector = marked or moments.for_training(
            cohort.users, recipe.moments, recipe.training, reader.features
        )
        cohort = replace(cohort, users=users)
        system, threshold = (
            _fit_system(cohort, recipe, reader),
            _fit_threshold(cohort, recipe, reader),
        )
        detector = detector if system.reads_moments else None
        used = (recipe.subreddits, recipe.moments, detector.name if detector else None)
        return cls(
            system=system,
            reader=reader,
            counts=cohort.counts,
            moments=recipe.moments,
            detector=detector,
            threshold=threshold,
            subreddits=recipe.subreddits,
            trained_on=f"{len(users):,} users",
            card=card(system, cohort.counts, *used, threshold),
            data_fingerprint=fingerprint(
                f"{level} {post.text}"
                for user, level in zip(users, cohort.classes, strict=True)
                for post in user.posts
            ),
        )

    def predict(
        self,
        data: Posts,
        *,
        subreddits: Sequence[str] = (),
        columns: Mapping[str, str] | None = None,
        day_first: bool | None = None,
    ) -> list[Estimate]:
        """A research estimate for each user: no clinical assessment, and no basis for acting."""
        timelines = read_timelines(data, columns=columns, day_first=day_first)
        uncached = replace(self, reader=Reader(self.reader.features.uncached))
        counts = Counter(timeline.user_id for timeline in timelines)
        named = [subreddits] if isinstance(subreddits, str) else subreddits
        return list(uncached.estimate(self.users_in(timelines, counts, "data", named)))

    def users_in(
        self,
        timelines: Iterable[Timeline],
        counts: Mapping[str, int],
        source: str,
        subreddits: Sequence[str] = (),
    ) -> Iterator[User]:
        """The users to predict for, with the posts of the model's own subreddits unless told.

        It goes through ``timelines`` several times, so that all faults come before any user.
        """
        if self.subreddits and not subreddits:
            if any(post.subreddit for timeline in timelines for post in timeline.posts):
                subreddits = self.subreddits
            else:
                warn(
                    f"{source}: names no subreddits, so all posts are used; the model learned "
                    f"only from {', '.join(self.subreddits)}"
                )
        check_subreddits(timelines, source, subreddits)
        users = partial(each_user, timelines, counts, subreddits)
        if self.moments == GOLD and self.system.reads_moments:
            remedy = "label them, or train a model with --moments predicted"
            moments.require_gold(users(), source, remedy)
        if empty := [user.id for user in users() if not user.timelines]:
            warn(
                f"{source}: users with no text to judge get the shares of the levels in training, "
                f"which say nothing of them: {len(empty):,}, first {empty[0]}"
            )
        return users()

    def judge(self, users: Sequence[User]) -> tuple[Floats, Classes]:
        """Probabilities and levels of users who have posts."""
        return self._judge_marked(self._marked(users))

    def estimate(self, users: Iterable[User]) -> Iterator[Estimate]:
        posts = 0
        for user in users:
            yield self.estimate_of(user)
            if (posts := posts + len(user.posts)) >= _POSTS_AT_ONCE:
                self.reader.forget()
                posts = 0
        self.reader.forget()

    def estimate_of(self, user: User) -> Estimate:
        """Each is judged alone, so that not even the last digit depends on the others.

        A user with no posts gets the shares of the levels in training, and no evidence.
        """
        shares = np.array([*self.counts.values()]) / sum(self.counts.values())
        level, posts = int(shares.argmax()), []
        if user.timelines:
            marked = self._marked([user])
            (shares,), (level,) = self._judge_marked(marked)
            if self.system.reads_posts:
                posts = evidence(self.system, marked[0], level, self.reader)
        named = dict(zip(self.labels, shares.tolist(), strict=True))
        return Estimate(user.id, self.labels[level], named, posts)

    def _marked(self, users: Sequence[User]) -> list[User]:
        source = self.moments if self.system.reads_moments else NONE
        return moments.for_new(users, source, self.detector, self.reader.features)

    def _judge_marked(self, users: Sequence[User]) -> tuple[Floats, Classes]:
        if not users:
            return np.zeros((0, len(self.counts))), np.zeros(0, np.int64)
        shares = self.system.predict(Group(users, self.reader))
        preferences = self.system.preferences(shares)
        if self.threshold:
            return shares, self.threshold.decide(shares, preferences, self.labels)
        return shares, preferences.argmax(axis=1)

    def contents(self) -> Contents:
        files, system = self.system.contents()
        detector = None
        if self.detector:
            own_files, own_settings = self.detector.contents()
            files = {**files, **{_DETECTOR + name: own for name, own in own_files.items()}}
            detector = _Detector(self.detector.name, [*self.detector.labels], dict(own_settings))
        users, subreddits = [*self.counts.values()], [*self.subreddits]
        settings = _Settings(users, self.moments, subreddits, self.threshold, detector)
        return self.reader.features.added_to(
            (files, {**msgspec.to_builtins(settings), **system}),
            vectors=self.system.uses_vectors or bool(self.detector and self.detector.uses_vectors),
            copies=self.holds_encoders,
        )

    @classmethod
    def from_folder(cls, folder: ModelFolder) -> Self:
        manifest, kind = folder.manifest, SYSTEMS.stored_in(folder)
        try:
            own = msgspec.convert(manifest.settings, _Settings)
            counts = dict(zip(manifest.labels, own.users, strict=True))
        except (msgspec.ValidationError, ValueError):
            raise ModelError(
                folder.path / MANIFEST, "is damaged", remedy="copy the model again"
            ) from None
        detector = None
        if own.detector:
            inner = msgspec.structs.replace(manifest, **msgspec.structs.asdict(own.detector))
            within = _DetectorFolder(folder.path, inner)
            detector = DETECTORS.stored_in(within).load(within)
        return cls(
            system=kind.load(folder),
            reader=Reader(Features.load(folder)),
            counts=counts,
            moments=own.moments,
            detector=detector,
            threshold=own.threshold,
            subreddits=own.subreddits,
            folder=folder,
        )


class _DetectorFolder(ModelFolder):
    def read(self, name: str) -> bytes:
        return super().read(_DETECTOR + name)


def _fit_system(cohort: Cohort, recipe: Recipe, reader: Reader) -> RiskSystem:
    group, has_moments = Group(cohort.users, reader), recipe.moments != NONE
    data = TrainingSet(group, cohort.classes, cohort.levels, has_moments, recipe.second)
    return recipe.system.fit(data, recipe.training)


def require_severe_users(cohort: Cohort) -> None:
    """For a threshold: one to learn from, and one to hold out."""
    if np.isin(cohort.classes, extremes(cohort.levels)[1]).sum() < 2:
        raise CuespanError(
            "--recall-severe needs at least two severe users to train on, in every fold"
        )


def _fit_threshold(cohort: Cohort, recipe: Recipe, reader: Reader) -> Threshold | None:
    if recipe.recall_severe is None:
        return None
    require_severe_users(cohort)
    shares = np.zeros((len(cohort.users), len(cohort.levels)))
    usual = np.zeros(len(shares), np.int64)
    seed = recipe.training.seed
    for train, test in stratified_folds(cohort.classes, _THRESHOLD_FOLDS, seed):
        system = _fit_system(cohort[train], recipe, reader)
        shares[test] = system.predict(Group(cohort[test].users, reader))
        usual[test] = system.preferences(shares[test]).argmax(axis=1)
    return Threshold.reaching(recipe.recall_severe, shares, usual, cohort.classes, cohort.levels)
