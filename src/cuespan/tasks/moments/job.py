"""``mood detect`` and ``mood report`` as a batch job."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from cuespan.batch import Batch, Settings
from cuespan.tasks.moments.detect import USUAL_SENSITIVITY, Detector, TimelineMood
from cuespan.tasks.posts.job import PostsJob
from cuespan.timelines.readers.stream import TimelineStream
from cuespan.timelines.timeline import Timeline


@dataclass
class Detection(PostsJob[Timeline, TimelineMood]):
    command = "mood detect"
    unit = "timeline"
    result_type = TimelineMood

    model: Path | None = None
    online: bool = False
    no_change: str | None = None
    sensitivity: float = USUAL_SENSITIVITY

    @cached_property
    def loaded(self) -> Detector:
        return Detector.of(self.model, self.online, self.no_change, self.sensitivity)

    def over(
        self, timelines: TimelineStream, settings: Settings
    ) -> Batch[tuple[Timeline, TimelineMood]]:
        return self._batch(timelines, len(timelines.outlines), timelines.size, settings)

    def answer(self, item: Timeline) -> TimelineMood:
        return self.loaded.detect([item], self.online, forget=False)[0]

    def item_of(self, timeline: Timeline) -> Timeline:
        return timeline

    def forget(self) -> None:
        self.loaded.features.uncached.forget()
