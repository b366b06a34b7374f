"""A trained filter of timelines."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

import msgspec
import numpy as np

from cuespan.errors import InputError, ModelError
from cuespan.experiment.model import Model
from cuespan.learn.imbalance import Floats
from cuespan.learn.model_folder import MANIFEST, Contents, ModelFolder
from cuespan.tasks.quality.features import FEATURES, timeline_features
from cuespan.tasks.quality.systems import RATINGS, SYSTEMS, Featured, QualitySystem
from cuespan.timelines.readers import Posts, read_timelines
from cuespan.timelines.timeline import Timeline

THRESHOLD = 0.5


@dataclass(frozen=True, slots=True, kw_only=True)
class Rating:
    user_id: str
    timeline_id: str
    label: str  # "good" or "bad"
    probability: float  # of being good

    def record(self) -> dict[str, Any]:
        return asdict(self)


def feature_rows(
    timelines: Sequence[Timeline], mental_health: frozenset[str], source: str
) -> Floats:
    rows = []
    for timeline in timelines:
        names = [post.subreddit for post in timeline.posts if post.subreddit]
        if not names or len(names) < len(timeline.posts):
            cause = f"a post of the timeline {timeline.id} has no subreddit"
            raise InputError(source, cause, remedy="the filter needs one for every post")
        rows.append(timeline_features(names, mental_health))
    return np.array(rows).reshape(-1, len(FEATURES))


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class QualityModel(Model):
    task = "quality"
    kind = "filter"

    system: QualitySystem
    mental_health: frozenset[str]

    @property
    def labels(self) -> Sequence[str]:
        return RATINGS

    def probability(self, subreddits: Sequence[str]) -> float:
        """That a timeline with these posts is good."""
        rows = np.array([timeline_features(subreddits, self.mental_health)])
        return float(self.system.predict(Featured(rows))[0])

    def predict(
        self,
        data: Posts,
        *,
        columns: Mapping[str, str] | None = None,
        day_first: bool | None = None,
    ) -> list[Rating]:
        timelines = read_timelines(data, columns=columns, day_first=day_first)
        rows = feature_rows(timelines, self.mental_health, "data")
        found = self.system.predict(Featured(rows, [replace(t, quality=None) for t in timelines]))
        return [
            Rating(
                user_id=t.user_id, timeline_id=t.id, label=RATINGS[p >= THRESHOLD], probability=p
            )
            for t, p in zip(timelines, found.tolist(), strict=True)
        ]

    def contents(self) -> Contents:
        files, _ = self.system.contents()
        return files, {"features": FEATURES, "subreddits": sorted(self.mental_health)}

    @classmethod
    def from_folder(cls, folder: ModelFolder) -> Self:
        manifest, kind = folder.manifest, SYSTEMS.stored_in(folder)
        try:
            subreddits = msgspec.convert(manifest.settings.get("subreddits"), frozenset[str])
        except msgspec.ValidationError as error:
            raise ModelError(folder.path / MANIFEST, "is damaged (no subreddits)") from error
        return cls(
            system=kind.load(folder),
            mental_health=subreddits,
            data_fingerprint=manifest.data_fingerprint,
            folder=folder,
        )


@dataclass(frozen=True)
class QualityFilter:
    model: QualityModel
    threshold: float = THRESHOLD

    @property
    def step(self) -> str:
        return f"that the model rates good (probability {self.threshold:g} or more)"

    def keeps(self, subreddits: Sequence[str]) -> bool:
        return self.model.probability(subreddits) >= self.threshold

    def added_to(self, settings: dict[str, Any]) -> dict[str, Any]:
        """A corpus's settings, with this filter after any earlier ones."""
        own = {"data_fingerprint": self.model.data_fingerprint, "threshold": self.threshold}
        return settings | {"filters": [*settings.get("filters", []), own]}
