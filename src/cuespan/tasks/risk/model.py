"""A trained risk model: a system, the source of its moments of change, and its decision rule."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import msgspec
import numpy as np

from cuespan.errors import CuespanError, ModelError, PathLike, warn
from cuespan.learn.imbalance import Classes, Floats
from cuespan.learn.model_folder import MANIFEST, ModelFolder, fingerprint, open_model, save_model
from cuespan.learn.parts import restore, store
from cuespan.tasks.moments.systems import system_in
from cuespan.tasks.moments.systems.base import MoodSystem, Training
from cuespan.tasks.posts.features import Features, Role
from cuespan.tasks.risk import moments
from cuespan.tasks.risk.card import card
from cuespan.tasks.risk.decision import Threshold
from cuespan.tasks.risk.evidence import evidence
from cuespan.tasks.risk.reading import Group, Reader
from cuespan.tasks.risk.systems import GOLD, NONE, SYSTEMS, system_class
from cuespan.tasks.risk.systems.base import RiskSystem, TrainingSet
from cuespan.tasks.risk.users import Cohort, User, extremes, stratified_folds, users_of
from cuespan.timelines.timeline import Timeline

KIND = "risk"

_THRESHOLD_FOLDS = 5
_POSTS_AT_ONCE = 5000
_DETECTOR = "moments."  # before the names of its files


@dataclass(frozen=True)
class Recipe:
    system: str = "default"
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
    parts: Any


@dataclass(frozen=True)
class RiskModel:
    system: RiskSystem
    counts: dict[str, int]  # training users by level, from the least severe
    moments: str = NONE
    detector: MoodSystem | None = None
    threshold: Threshold | None = None
    subreddits: Sequence[str] = ()

    @property
    def levels(self) -> list[str]:
        return list(self.counts)

    @property
    def keeps_posts(self) -> bool:
        """Whether it stores a vector for each training post."""
        return any(part.keeps_examples for part in self.system.walk())

    @classmethod
    def fit(cls, cohort: Cohort, recipe: Recipe, reader: Reader) -> Self:
        users, detector = moments.for_training(
            cohort.users, recipe.moments, recipe.training, reader.features
        )
        return cls.fit_marked(replace(cohort, users=users), detector, recipe, reader)

    @classmethod
    def fit_marked(
        cls, cohort: Cohort, detector: MoodSystem | None, recipe: Recipe, reader: Reader
    ) -> Self:
        """From what ``moments.for_training`` gave, which several systems can share."""
        system = _fit_system(cohort, recipe, reader)
        return cls(
            system,
            cohort.counts,
            recipe.moments,
            detector if system.reads_moments else None,
            _fit_threshold(cohort, recipe, reader),
            recipe.subreddits,
        )

    def users_in(
        self, timelines: Sequence[Timeline], source: str, subreddits: Sequence[str] = ()
    ) -> list[User]:
        """The users to predict for, with the posts of the model's own subreddits unless told."""
        if self.subreddits and not subreddits:
            if any(post.subreddit for timeline in timelines for post in timeline.posts):
                subreddits = self.subreddits
            else:
                warn(
                    f"{source}: names no subreddits, so all posts are used; the model learned "
                    f"only from {', '.join(self.subreddits)}"
                )
        users = users_of(timelines, source, subreddits)
        if self.moments == GOLD and self.system.reads_moments:
            remedy = "label them, or train a model with --moments predicted"
            moments.require_gold(users, source, remedy)
        if empty := [user.id for user in users if not user.timelines]:
            warn(
                f"{source}: users with no text to judge get the shares of the levels in training, "
                f"which say nothing of them: {len(empty):,}, first {empty[0]}"
            )
        return users

    def judge(self, users: Sequence[User], reader: Reader) -> tuple[Floats, Classes]:
        """Probabilities and levels of users who have posts."""
        return self._judge_marked(self._marked(users, reader), reader)

    def predict(self, users: Sequence[User], reader: Reader) -> Iterator[Estimate]:
        """A user with no posts gets the shares of the levels in training, and no evidence."""
        usual = np.array([*self.counts.values()]) / sum(self.counts.values())
        for batch in _batches(users):
            marked = self._marked([user for user in batch if user.timelines], reader)
            judged = zip(marked, *self._judge_marked(marked, reader), strict=True)
            for user in batch:
                shares, level, posts = usual, int(usual.argmax()), []
                if user.timelines:
                    own, shares, level = next(judged)
                    if self.system.reads_posts:
                        posts = evidence(self.system, own, level, reader)
                named = dict(zip(self.levels, shares.tolist(), strict=True))
                yield Estimate(user.id, self.levels[level], named, posts)
            reader.forget()

    def _marked(self, users: Sequence[User], reader: Reader) -> list[User]:
        source = self.moments if self.system.reads_moments else NONE
        return moments.for_new(users, source, self.detector, reader.features)

    def _judge_marked(self, users: Sequence[User], reader: Reader) -> tuple[Floats, Classes]:
        if not users:
            return np.zeros((0, len(self.counts))), np.zeros(0, np.int64)
        shares = self.system.probabilities(Group(users, reader))
        preferences = self.system.preferences(shares)
        if self.threshold:
            return shares, self.threshold.decide(shares, preferences, self.levels)
        return shares, preferences.argmax(axis=1)

    def save(
        self, path: PathLike, cohort: Cohort, features: Features, *, with_encoders: bool = True
    ) -> None:
        """``cohort`` and ``features`` are those it was fitted on."""
        outline, files = store(self.system)
        detector = None
        if self.detector:
            own_files, own_settings = self.detector.contents()
            files |= {_DETECTOR + name: content for name, content in own_files.items()}
            detector = _Detector(self.detector.name, [*self.detector.labels], dict(own_settings))
        uses_vectors = self.system.uses_vectors or (self.detector and self.detector.uses_vectors)
        roles: list[Role] = ["affect", "vectors"] if uses_vectors else ["affect"]
        settings = _Settings(
            [*self.counts.values()],
            self.moments,
            [*self.subreddits],
            self.threshold,
            detector,
            outline,
        )
        encoders = {role: source.identity for role, source in features.sources(roles).items()}
        save_model(
            path,
            kind=KIND,
            system=self.system.name,
            files={**files, **(features.files(roles) if with_encoders else {})},
            settings={**msgspec.to_builtins(settings), "encoders": encoders},
            labels=self.levels,
            data_fingerprint=fingerprint(
                f"{level} {post.text}"
                for user, level in zip(cohort.users, cohort.classes, strict=True)
                for post in user.posts
            ),
            card=card(self),
            private=self.keeps_posts,
        )

    @classmethod
    def load(cls, path: PathLike) -> tuple[Self, Reader]:
        """The model, and a reader with the encoders that it was fitted on."""
        folder = open_model(path, KIND)
        manifest = folder.manifest
        if manifest.system not in SYSTEMS:
            cause = f"needs the unknown system '{manifest.system}'"
            raise ModelError(folder.path, cause, remedy="upgrade cuespan")
        try:
            own = msgspec.convert(manifest.settings, _Settings)
            counts = dict(zip(manifest.labels, own.users, strict=True))
        except (msgspec.ValidationError, ValueError):
            raise ModelError(
                folder.path / MANIFEST, "is damaged", remedy="copy the model again"
            ) from None
        system = restore(own.parts, folder, system_class(manifest.system))
        detector = None
        if own.detector:
            inner = msgspec.structs.replace(manifest, **msgspec.structs.asdict(own.detector))
            detector = system_in(_DetectorFolder(folder.path, inner))
        model = cls(system, counts, own.moments, detector, own.threshold, own.subreddits)
        return model, Reader(Features.load(folder))


class _DetectorFolder(ModelFolder):
    def read(self, name: str) -> bytes:
        return super().read(_DETECTOR + name)


def _fit_system(cohort: Cohort, recipe: Recipe, reader: Reader) -> RiskSystem:
    kind = system_class(recipe.system)
    kind.check(recipe.training)
    group, has_moments = Group(cohort.users, reader), recipe.moments != NONE
    return kind.fit(
        TrainingSet(
            group, cohort.classes, len(cohort.levels), recipe.training, has_moments, recipe.second
        )
    )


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
    seed = recipe.training.schedule.seed
    for train, test in stratified_folds(cohort.classes, _THRESHOLD_FOLDS, seed):
        system = _fit_system(cohort[train], recipe, reader)
        shares[test] = system.probabilities(Group(cohort[test].users, reader))
        usual[test] = system.preferences(shares[test]).argmax(axis=1)
    return Threshold.reaching(recipe.recall_severe, shares, usual, cohort.classes, cohort.levels)


def _batches(users: Sequence[User]) -> Iterator[list[User]]:
    batch: list[User] = []
    size = 0
    for user in users:
        batch.append(user)
        if (size := size + len(user.posts)) >= _POSTS_AT_ONCE:
            yield batch
            batch, size = [], 0
    yield batch
