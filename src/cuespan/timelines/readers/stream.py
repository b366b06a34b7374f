"""Timelines for a batch job."""

from collections.abc import Iterable, Iterator, Mapping

from cuespan.errors import PathLike
from cuespan.timelines.readers import collect_timelines
from cuespan.timelines.timeline import Timeline, size_of


class TimelineStream:
    def __init__(
        self, paths: Iterable[PathLike], columns: Mapping[str, str], day_first: bool | None
    ) -> None:
        self.outlines, self.errors = collect_timelines(paths, columns=columns, day_first=day_first)
        self.size = sum(size_of(timeline.posts) for timeline in self.outlines)

    def __iter__(self) -> Iterator[Timeline]:
        return iter(self.outlines)
