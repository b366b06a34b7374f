"""Finding moments of change in mood."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from typing import Literal, Self

from cuespan.errors import ModelError, PathLike
from cuespan.learn.model_folder import open_model
from cuespan.spans import runs
from cuespan.tasks.moments.systems import DEFAULT_MODEL, system_in
from cuespan.tasks.moments.systems.base import KIND, MoodSystem, Prediction
from cuespan.tasks.posts.features import Features
from cuespan.timelines.readers import read_timelines
from cuespan.timelines.spellings import is_no_change
from cuespan.timelines.timeline import Timeline

Direction = Literal["up", "down"]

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
    skipped: bool  # The model stepped over it, because it says nothing of the writer's mood.


@dataclass(frozen=True, slots=True, kw_only=True)
class Moment:
    """Posts in a row with one label and direction. Off-topic posts between them are left out."""

    label: str
    direction: Direction
    posts: tuple[PostMood, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class TimelineMood:
    user_id: str
    timeline_id: str
    posts: tuple[PostMood, ...]
    moments: tuple[Moment, ...]


@dataclass(frozen=True)
class Detector:
    """A system, with the encoders that it was fitted on."""

    system: MoodSystem
    features: Features
    online: bool = False

    @classmethod
    def load(cls, model: PathLike | None, online: bool) -> Self:
        folder = open_model(DEFAULT_MODEL if model is None else model, KIND)
        system = system_in(folder)
        if online and not system.can_run_online:
            raise ModelError(
                folder.path,
                f"the system '{system.name}' reads later posts, so it cannot run online",
            )
        return cls(system, Features.load(folder), online)

    def detect(self, timelines: Sequence[Timeline]) -> list[TimelineMood]:
        found: list[TimelineMood] = []
        for batch in _batches(timelines):
            predictions = self.system.predict(batch, self.features, self.online)
            found += map(partial(_describe, self.system.labels), batch, predictions)
            self.features.forget()
        return found


def detect_moments(
    timelines_or_path: Iterable[Timeline] | Timeline | PathLike,
    *,
    model: PathLike | None = None,
    online: bool = False,
) -> list[TimelineMood]:
    """Label every post as a Switch ("IS"), part of an Escalation ("IE") or neither ("O").

    Takes what ``read_timelines`` returns, or a path for it to read. ``model`` is a model folder to
    use in place of the shipped one. With ``online``, later posts never alter an earlier label.
    """
    detector = Detector.load(model, online)
    if isinstance(timelines_or_path, str | os.PathLike):
        return detector.detect(read_timelines(timelines_or_path))
    given = timelines_or_path
    timelines = [given] if isinstance(given, Timeline) else list(given)
    if not all(isinstance(timeline, Timeline) for timeline in timelines):
        raise TypeError("detect_moments takes one path, or timelines from read_timelines")
    return detector.detect(timelines)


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


def _describe(labels: Sequence[str], timeline: Timeline, decoded: Prediction) -> TimelineMood:
    posts = []
    for index, post in enumerate(timeline.posts):
        label = labels[decoded.probabilities[index].argmax()]
        direction: Direction = "up" if decoded.rising[index] else "down"
        posts.append(
            PostMood(
                post_id=post.id,
                timestamp=post.timestamp,
                label=label,
                probabilities=dict(zip(labels, decoded.probabilities[index].tolist(), strict=True)),
                valence=float(decoded.valence[index]),
                direction=None if is_no_change(label) else direction,
                skipped=bool(decoded.skipped[index]),
            )
        )
    telling = [post for post in posts if not post.skipped]
    moments = [
        Moment(label=label, direction=way, posts=tuple(telling[span.start : span.end]))
        for (label, way), span in runs((post.label, post.direction) for post in telling)
        if way is not None
    ]
    return TimelineMood(
        user_id=timeline.user_id,
        timeline_id=timeline.id,
        posts=tuple(posts),
        moments=tuple(moments),
    )
