"""The ordered map: items go out in chunks, and results come back in the items' order."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from cuespan.batch.pool import InProcess, LocalPool
from cuespan.batch.worker import Answers, Failure, Item, Job, Result
from cuespan.cores import usable_cores
from cuespan.errors import warn

DEFAULT_TIMEOUT = 120.0

_CHUNK_SECONDS = 0.1
_LARGEST_CHUNK = 32
_CHUNKS_PER_WORKER = 8


@dataclass(frozen=True, slots=True)
class Settings:
    jobs: int | None = None  # None: every usable core
    scheduler: str | None = None
    timeout: float = DEFAULT_TIMEOUT  # seconds for one item
    in_process: bool = False


class _Pool(Protocol):
    def width(self) -> int: ...
    def submit(self, items: Sequence[Any]) -> Callable[[], Answers]: ...
    def close(self) -> None: ...


@dataclass
class _Chunk:
    """Items with their known results; None where a worker has to find it."""

    entries: list[tuple[Any, Any]] = field(default_factory=list)
    answers: Callable[[], Answers] | None = None


def map_in_order(
    job: Job[Item, Result],
    items: Iterable[Item],
    settings: Settings,
    known: Callable[[Item], Result | None] = lambda _: None,
) -> Generator[tuple[Item, Result | Failure]]:
    """Each item with its result. Only a few chunks for each worker are held at a time.

    ``known`` gives the result of an item that needs no worker. Close the generator to stop.
    """
    window = _Window(job, settings)
    try:
        chunk = _Chunk()
        for item in items:
            chunk.entries.append((item, known(item)))
            if len(chunk.entries) >= window.chunk_size:
                window.push(chunk)
                chunk = _Chunk()
                while window.is_full():
                    yield from window.pop()
        window.push(chunk)
        while window.chunks:
            yield from window.pop()
    finally:
        if window.pool:
            window.pool.close()


class _Window:
    """The chunks under way, oldest first. The pool starts with the first that needs it."""

    def __init__(self, job: Job[Any, Any], settings: Settings) -> None:
        self._job, self._settings = job, settings
        self.chunks: deque[_Chunk] = deque()
        self.pool: _Pool | None = None
        self.chunk_size = 1

    def is_full(self) -> bool:
        return len(self.chunks) > _CHUNKS_PER_WORKER * (self.pool.width() if self.pool else 0)

    def push(self, chunk: _Chunk) -> None:
        if work := [item for item, result in chunk.entries if result is None]:
            self.pool = self.pool or self._open_pool()
            chunk.answers = self.pool.submit(work)
        self.chunks.append(chunk)

    def pop(self) -> Generator[tuple[Any, Any]]:
        chunk = self.chunks.popleft()
        results, seconds = chunk.answers() if chunk.answers else ([], 0.0)
        if results:
            # Quick items travel in bulk; slow ones go singly, so that all workers finish together.
            fitting = int(_CHUNK_SECONDS * len(results) / max(seconds, 1e-6))
            self.chunk_size = max(1, min(fitting, 2 * self.chunk_size, _LARGEST_CHUNK))
        answers = iter(results)
        for item, result in chunk.entries:
            if result is None:
                result, messages = next(answers)
                for message in messages:
                    warn(message)
            yield item, result

    def _open_pool(self) -> _Pool:
        settings = self._settings
        if settings.in_process:
            return InProcess(self._job)
        if settings.scheduler is None:
            return LocalPool(self._job, settings.timeout, settings.jobs or usable_cores())
        from cuespan.batch.cluster import DaskPool

        return DaskPool(self._job, settings.timeout, settings.scheduler)
