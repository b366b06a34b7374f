"""Finding moments of change in mood."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import partial
from typing import Any, Literal, Self

import numpy as np

from cuespan.errors import CuespanError, ModelError, PathLike
from cuespan.experiment.model import Model
from cuespan.learn.model_folder import SHIPPED, Contents, ModelFolder, fingerprint
from cuespan.spans import runs
from cuespan.tasks.moments.imbalance import boosted
from cuespan.tasks.moments.systems import SYSTEMS
from cuespan.tasks.moments.systems.base import MoodSystem, Prediction
from cuespan.tasks.posts.features import Features, Posts
from cuespan.timelines import readers
from cuespan.timelines.spellings import is_no_change, label_key
from cuespan.timelines.timeline import Timeline, with_labels

Direction = Literal["up", "down"]

SHIPPED_DETECTOR = SHIPPED / "mood"

USUAL_SENSITIVITY = 0.5

_VALENCE_DECIMALS = _CONFIDENCE_DECIMALS = 4
_PROBABILITY_DECIMALS = 7  # enough that they still sum to 1 within a millionth
_POSTS_AT_ONCE = 4096  # A post's features take far more memory than its result.


@dataclass(frozen=True, slots=True, kw_only=True)
class PostMood:
    """What the model makes of one post. It holds none of the post's text."""

    post_id: str
    timestamp: datetime | None
    label: str  # "O", "IS", "IE" or a trained model's own: the one with the highest probability
    probabilities: Mapping[str, float] = field(hash=False)
    valence: float  # from -2 to 2
    direction: Direction | None  # None where the label is "O"
    skipped: bool  # It says too little of the writer's mood to be in a moment, or to end one.
    confidence: float | None = None  # its moment's; online, as far as this post

    def record(self) -> dict[str, Any]:
        return {
            "post_id": self.post_id,
            "timestamp": self.timestamp and self.timestamp.isoformat(),
            "label": self.label,
            "probabilities": {
                label: round(value, _PROBABILITY_DECIMALS)
                for label, value in self.probabilities.items()
            },
            "valence": round(self.valence, _VALENCE_DECIMALS),
            "direction": self.direction,
            "skipped": self.skipped,
            "confidence": _rounded(self.confidence),
        }


@dataclass(frozen=True, slots=True, kw_only=True)
class Moment:
    """Posts in a row with one label and direction. Off-topic posts between them are left out."""

    label: str
    direction: Direction
    posts: tuple[PostMood, ...]
    confidence: float | None = None  # the chance that it is real; only the shipped model has one

    def record(self) -> dict[str, Any]:
        ids = [post.post_id for post in self.posts]
        found = {"label": self.label, "direction": self.direction, "post_ids": ids}
        return found | {"confidence": _rounded(self.confidence)}


@dataclass(frozen=True, slots=True, kw_only=True)
class TimelineMood:
    user_id: str
    timeline_id: str
    posts: tuple[PostMood, ...]
    moments: tuple[Moment, ...]

    def records(self) -> list[dict[str, Any]]:
        """What ``mood detect`` writes: one for each post."""
        owner = {"user_id": self.user_id, "timeline_id": self.timeline_id}
        return [owner | post.record() for post in self.posts]


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Detector(Model):
    """A system, with the encoders that it was fitted on."""

    task = "moments"
    kind = "mood"

    system: MoodSystem
    features: Features
    no_change: str | None = None  # a label of the user's own that marks no moment
    sensitivity: float = USUAL_SENSITIVITY
    holds_encoders: bool = True  # whether its folder gets copies of them

    @classmethod
    def fitted(cls, system: MoodSystem, posts: Posts, no_change: str | None = None) -> Self:
        learned = [post for timeline in posts.timelines for post in timeline.posts]
        size = f"{sum(post.label is not None for post in learned):,} posts"
        return cls(
            system=system,
            features=posts.features,
            no_change=no_change,
            trained_on=size,
            data_fingerprint=fingerprint(f"{post.label} {post.text}" for post in learned),
            card=f"# Moments of change in mood: {system.name}\n\n{system.summary}\n\n"
            f"Trained on {size} in {len(posts.timelines):,} timelines, with the labels "
            f"{', '.join(system.labels)}. It is a research tool, and does not assess anyone's "
            "health or risk.\n\nUse it with `cuespan mood detect PATH --model FOLDER`.\n",
        )

    @classmethod
    def from_folder(cls, folder: ModelFolder) -> Self:
        return cls(
            system=SYSTEMS.stored_in(folder).load(folder),
            features=Features.load(folder),
            no_change=folder.manifest.settings.get("no_change"),
            folder=folder,
        )

    @classmethod
    def of(
        cls,
        model: Model | PathLike | None,
        online: bool = False,
        no_change: str | None = None,
        sensitivity: float = USUAL_SENSITIVITY,
    ) -> Self:
        """The model, the one in a folder or the shipped one, once it is known to suit."""
        detector = cls.given(SHIPPED_DETECTOR if model is None else model)
        if online and not detector.system.can_run_online:
            cause = (
                f"the system '{detector.system.name}' reads later posts, so it cannot run online"
            )
            raise ModelError(detector.folder.path if detector.folder else "model", cause)
        if no_change is not None:
            detector = replace(detector, no_change=no_change_among(detector.labels, no_change))
        if sensitivity == detector.sensitivity:
            return detector
        if not 0 < sensitivity < 1:
            raise CuespanError("--sensitivity must be above 0 and below 1")
        if not any(map(detector.is_no_change, detector.labels)):
            raise CuespanError("--sensitivity needs --no-change: the label that marks no moment")
        return replace(detector, sensitivity=sensitivity)

    @property
    def labels(self) -> Sequence[str]:
        return self.system.labels

    def contents(self) -> Contents:
        files, settings = self.system.contents()
        own = {} if self.no_change is None else {"no_change": self.no_change}
        return self.features.added_to(
            (files, {**settings, **own}),
            vectors=self.system.uses_vectors,
            copies=self.holds_encoders,
        )

    def predict(self, data: readers.Posts, **options: Any) -> list[TimelineMood]:
        """The options are those of ``detect_moments``."""
        return detect_moments(data, model=self, **options)

    def detect(
        self, timelines: Sequence[Timeline], online: bool = False, *, forget: bool = True
    ) -> list[TimelineMood]:
        found: list[TimelineMood] = []
        features = self.features.uncached
        for batch in _batches(timelines):
            predictions = self.system.predict(Posts([*map(with_labels, batch)], features), online)
            found += map(partial(_describe, self, online), batch, predictions)
            if forget:
                features.forget()
        return found

    def is_no_change(self, label: str) -> bool:
        return label == self.no_change or is_no_change(label)


def no_change_among(labels: Sequence[str], name: str) -> str:
    """The label that the user means, in the data's spelling."""
    for label in labels:
        if label_key(label) == label_key(name):
            return label
    raise CuespanError(f"--no-change must be one of the labels: {', '.join(labels)}")


def detect_moments(
    timelines_or_path: readers.Posts,
    *,
    model: Model | PathLike | None = None,
    online: bool = False,
    no_change: str | None = None,
    sensitivity: float = USUAL_SENSITIVITY,
    columns: Mapping[str, str] | None = None,
    day_first: bool | None = None,
) -> list[TimelineMood]:
    """Label every post as a Switch ("IS"), part of an Escalation ("IE") or neither ("O").

    Takes whatever ``read_timelines`` takes or returns. ``model`` is a model or its folder, in
    place of the shipped one, and ``no_change`` the one among its own labels that marks no moment.
    With ``online``, later posts never alter an earlier label. ``sensitivity`` is between 0 and 1:
    a higher one misses fewer changes, and raises more false alarms.
    """
    detector = Detector.of(model, online, no_change, sensitivity)
    timelines = readers.read_timelines(timelines_or_path, columns=columns, day_first=day_first)
    return detector.detect(timelines, online)


def _batches(timelines: Sequence[Timeline]) -> Iterator[list[Timeline]]:
    batch: list[Timeline] = []
    posts = 0
    for timeline in timelines:
        batch.append(timeline)
        posts += len(timeline.posts)
        if posts >= _POSTS_AT_ONCE:
            yield batch
            batch, posts = [], 0
    if batch:
        yield batch


def _describe(
    detector: Detector, online: bool, timeline: Timeline, decoded: Prediction
) -> TimelineMood:
    labels, shares, posts = detector.labels, decoded.probabilities, []
    if (sensitivity := detector.sensitivity) != USUAL_SENSITIVITY:
        is_calm = [detector.is_no_change(label) for label in labels]
        shares = boosted(shares, np.where(is_calm, 1 - sensitivity, sensitivity))
    in_moment = False
    for index, post in enumerate(timeline.posts):
        label = labels[shares[index].argmax()]
        direction: Direction = "up" if decoded.rising[index] else "down"
        is_change = not detector.is_no_change(label)
        passing = decoded.faint if in_moment and decoded.faint is not None else decoded.skipped
        skipped = bool(passing[index]) and not is_change
        in_moment = is_change or (in_moment and skipped)
        posts.append(
            PostMood(
                post_id=post.id,
                timestamp=post.timestamp,
                label=label,
                probabilities=dict(zip(labels, shares[index].tolist(), strict=True)),
                valence=float(decoded.valence[index]),
                direction=direction if is_change else None,
                skipped=skipped,
            )
        )
    telling, moments = [index for index, post in enumerate(posts) if not post.skipped], []
    for (label, way), span in runs((posts[at].label, posts[at].direction) for at in telling):
        if way is None:
            continue
        rows = telling[span.start : span.end]
        if decoded.confidence:
            chances = decoded.confidence(rows, labels.index(label), way == "up").tolist()
            for at, chance in zip(rows, chances, strict=True):
                posts[at] = replace(posts[at], confidence=chance if online else chances[-1])
        own = tuple(posts[at] for at in rows)
        moments.append(Moment(label=label, direction=way, posts=own, confidence=own[-1].confidence))
    return TimelineMood(
        user_id=timeline.user_id,
        timeline_id=timeline.id,
        posts=tuple(posts),
        moments=tuple(moments),
    )


def _rounded(confidence: float | None) -> float | None:
    return confidence and round(confidence, _CONFIDENCE_DECIMALS)
