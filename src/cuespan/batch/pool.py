"""Workers on this machine."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from pathlib import Path
from queue import LifoQueue
from typing import Any

from cuespan.batch.worker import Answers, Failure, Job, Worker
from cuespan.errors import CuespanError, unexpected


class InProcess:
    """No worker at all, for work that takes less time than it is worth. Nothing can time out."""

    def __init__(self, job: Job[Any, Any]) -> None:
        self._job = job
        if job.prepare:
            job.prepare()

    def width(self) -> int:
        return 0  # Nothing runs ahead.

    def submit(self, items: Sequence[Any]) -> Callable[[], Answers]:
        started = time.monotonic()
        answers = Answers([(self._run(item), ()) for item in items], time.monotonic() - started)
        return lambda: answers

    def close(self) -> None:
        pass

    def _run(self, item: Any) -> Any:
        try:
            return self._job.run(item)
        except CuespanError:
            raise
        except MemoryError:
            return Failure("ran out of memory")
        except Exception as error:
            return Failure(unexpected(error))


class LocalPool:
    """Each chunk goes to the worker last used, so a small batch starts no more than it needs."""

    def __init__(self, job: Job[Any, Any], timeout: float, jobs: int) -> None:
        self._workers = [Worker(job, str(Path.cwd()), timeout) for _ in range(jobs)]
        self._idle: LifoQueue[Worker] = LifoQueue()
        for worker in self._workers:
            self._idle.put(worker)
        self._threads = ThreadPoolExecutor(jobs)

    def width(self) -> int:
        return len(self._workers)

    def submit(self, items: Sequence[Any]) -> Callable[[], Answers]:
        future = self._threads.submit(self._run, items)
        return lambda: _await(future)

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        for worker in self._workers:
            worker.close()
        self._threads.shutdown()

    def _run(self, items: Sequence[Any]) -> Answers:
        worker = self._idle.get()
        try:
            return worker.run(items)
        finally:
            self._idle.put(worker)


def _await(future: Future[Answers]) -> Answers:
    while not future.done():
        wait([future], timeout=0.5)  # On Windows, Ctrl-C cannot interrupt an endless wait.
    return future.result()
