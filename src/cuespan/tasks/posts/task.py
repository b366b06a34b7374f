"""What the tasks on posts share: reading timelines, and the features of one experiment."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from cuespan.errors import InputError
from cuespan.experiment.splits import Unit
from cuespan.experiment.task import Answer, Entry, Task
from cuespan.experiment.vectors import Item, read_vectors
from cuespan.learn.cache import VectorCache, cache_folder
from cuespan.learn.schedule import Training
from cuespan.learn.vectors import Vectors
from cuespan.tasks.posts import encoders
from cuespan.tasks.posts.features import Features
from cuespan.timelines.readers import whole_timelines
from cuespan.timelines.readers.collection import Collection
from cuespan.timelines.readers.rows import PARTS
from cuespan.timelines.timeline import Timeline


@dataclass(kw_only=True)
class PostsTask(Task[Unit, Answer]):
    columns: Mapping[str, str] | None = None
    day_first: bool | None = None
    labels: Sequence[str] = ()

    features: Features = field(init=False, repr=False)
    _own_vectors: Mapping[tuple[str, str], Vectors] | None = field(init=False, default=None)

    def read_timelines(self, data: Sequence[Any]) -> list[Timeline]:
        """All or none: a model or a score from part of the data would mislead."""
        if isinstance(self.labels, str):
            raise TypeError("give labels as a list, such as ['O', 'IS']")
        self.labels = [str(label) for label in self.labels]
        order: list[tuple[str, str]] = []
        collection = Collection(self.columns or {}, self.day_first, True, order)
        timelines = _with_parts_from_folds(whole_timelines(data, collection))
        _refuse_doubles(timelines, self.source)
        if self.vectors is not None:
            items = {
                (each.id, post.id): Item(each.id, each.user_id, post.id, post.text)
                for each in timelines
                for post in each.posts
            }
            keys = order or list(items)
            rows = read_vectors(self.vectors, [items[key] for key in keys])
            self._own_vectors = dict(zip(keys, rows, strict=True))
        return timelines

    def open_features(self, entries: Sequence[Entry], training: Training) -> None:
        """A user's encoder gives the sentence vectors, unless it is only there to be fine-tuned."""
        is_used = any(entry.kind.uses_vectors and entry.fixed is None for entry in entries)
        cache = VectorCache(cache_folder() if self.cache else None, training.progress)
        self.features = encoders.features_with(training.encoder if is_used else None, cache)
        self.features.own_vectors = self._own_vectors


def _with_parts_from_folds(timelines: list[Timeline]) -> list[Timeline]:
    """A fold column of "train" and "test" names parts: as folds, the test would be learned from."""
    names = {post.fold.casefold() for each in timelines for post in each.posts if post.fold}
    if not names or not names <= PARTS.keys():
        return timelines

    def moved(timeline: Timeline) -> Timeline:
        part, *others = {PARTS.get((p.fold or "").casefold()) for p in timeline.posts} or [None]
        posts = tuple(replace(post, fold=None) for post in timeline.posts)
        return replace(timeline, posts=posts, part=timeline.part or (None if others else part))

    return list(map(moved, timelines))


def _refuse_doubles(timelines: Sequence[Timeline], source: str) -> None:
    """The readers see to this, but timelines can be made by hand."""
    for name, count in Counter(timeline.id for timeline in timelines).items():
        if count > 1:
            raise InputError(source, f"{count} timelines have the id {name}", remedy="rename one")
    for timeline in timelines:
        if len({post.id for post in timeline.posts}) < len(timeline.posts):
            cause = f"the timeline {timeline.id} has a post id twice"
            raise InputError(source, cause, remedy="give each post an id of its own")
