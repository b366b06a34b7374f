"""Batch jobs on posts: one result for each timeline, or for each user."""

from abc import ABC, abstractmethod
from collections.abc import Generator, Iterable, Sequence
from contextlib import closing
from dataclasses import astuple, dataclass, fields, replace
from functools import partial
from pathlib import Path
from typing import Any, ClassVar, Generic, Protocol, TypeVar

import msgspec
from threadpoolctl import threadpool_limits

from cuespan.batch import (
    DEFAULT_TIMEOUT,
    Batch,
    Failure,
    Job,
    Outcome,
    Saved,
    Settings,
    folder_stamp,
    map_resuming,
    usable_cores,
)
from cuespan.cores import using_cores
from cuespan.learn.model_folder import fingerprint
from cuespan.timelines.timeline import NO_CHANGE, Post, Timeline, size_of

# Sizes are those of ``size_of``. A worker takes as long to start as to read about 30,000.
_SIZE_PER_WORKER = 1_000_000
_SIZE_PER_TIME_LIMIT = 100_000
_POSTS_REMEMBERED = 5000  # A text that comes again so soon is not encoded again.


class _HasPosts(Protocol):
    @property
    def id(self) -> str: ...
    @property
    def posts(self) -> Sequence[Post]: ...


Item = TypeVar("Item", bound=_HasPosts)
Result = TypeVar("Result")


@dataclass
class PostsJob(ABC, Generic[Item, Result]):
    """Its fields are the options that decide a result, each named as its flag is.

    Only they travel to a worker, which loads the model for itself.
    """

    command: ClassVar[str]
    unit: ClassVar[str]  # what an item is
    result_type: ClassVar[type]  # a dataclass that holds no text of a post

    def __post_init__(self) -> None:
        self._remembered = 0

    def __reduce__(self) -> tuple[type, tuple[Any, ...]]:
        return type(self), astuple(self)

    @abstractmethod
    def answer(self, item: Item) -> Result:
        """It depends on no other item, so that any division of the work gives the same."""

    @abstractmethod
    def item_of(self, timeline: Timeline) -> Item: ...

    @abstractmethod
    def forget(self) -> None:
        """Frees what the model has kept of the posts so far."""

    def _batch(
        self, items: Iterable[Item], count: int, size: int, settings: Settings
    ) -> Batch[tuple[Item, Result]]:
        options: dict[str, Any] = {"command": self.command}
        for field in fields(self):
            value = getattr(self, field.name)
            flag = "--" + field.name.replace("_", "-")
            options[flag] = folder_stamp(value) if isinstance(value, Path) else repr(value)
        run = partial(self._outcomes, items, _fitted(settings, count, size))
        return Batch(run, options, f"{self.unit}s", count, f"{self.unit}s")

    def _outcomes(
        self, items: Iterable[Item], settings: Settings, saved: Saved | None
    ) -> Generator[Outcome[tuple[Item, Result]]]:
        threads = min(settings.jobs or usable_cores(), usable_cores()) if settings.in_process else 1
        prepare = None if settings.in_process else self._warm_up
        job: Job[Item, Any] = Job(partial(self._run, threads), prepare, _weight)
        # As in a worker: sums that are shared among threads can differ in their last digit.
        with (
            threadpool_limits(1, "blas"),
            closing(map_resuming(job, items, settings, saved, _key)) as results,
        ):
            for done, (item, result) in enumerate(results, 1):
                if isinstance(result, Failure):
                    fault = "; ".join(filter(None, [result.cause, result.remedy]))
                    yield Outcome(done, None, f"{self.unit} {item.id}: {fault}")
                else:
                    yield Outcome(done, (item, msgspec.convert(result, self.result_type)))

    def _warm_up(self) -> None:
        """Models load when they are first used, which must not count against an item's time."""
        posts = (Post(id="1", text="A day.", label=NO_CHANGE),)
        self._run(1, self.item_of(Timeline(id="1", user_id="1", posts=posts)))
        threadpool_limits(1, "blas")

    def _run(self, threads: int, item: Item) -> Any:
        if self._remembered >= _POSTS_REMEMBERED:
            self.forget()
            self._remembered = 0
        self._remembered += len(item.posts)
        with using_cores(threads):
            return msgspec.to_builtins(self.answer(item))


def _fitted(settings: Settings, count: int, size: int) -> Settings:
    """No more workers than the work repays. Without any, the encoder's threads share the cores."""
    if settings.scheduler is not None:
        return settings
    repaid = min(count, size // _SIZE_PER_WORKER)
    if repaid < 2 and settings.timeout == DEFAULT_TIMEOUT:  # Only a worker can be timed out.
        return replace(settings, in_process=True)
    return replace(settings, jobs=settings.jobs or max(1, min(usable_cores(), repaid)))


def _weight(item: _HasPosts) -> int:
    return 1 + size_of(item.posts) // _SIZE_PER_TIME_LIMIT


def _key(item: _HasPosts) -> bytes:
    """Its ``repr`` has all but the text."""
    return bytes.fromhex(fingerprint([repr(item), *(post.text for post in item.posts)]))
