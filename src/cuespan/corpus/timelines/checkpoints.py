"""The private folder beside the output, in which passes leave their runs for ``--resume``."""

import hashlib
import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from cuespan.batch import Failure, Job, Journal, Settings, journal_path, map_resuming
from cuespan.corpus.timelines.passes import Scanned, Task
from cuespan.errors import (
    InputError,
    OutputError,
    UnreadableInputsError,
    os_errors_as,
)

# Takes what is being done, the dumps that are done and their lines.
Progress = Callable[[str, int, int], None]


@dataclass
class Pass:
    scans: list[Scanned]
    runs: list[Path]


def work_path(output: Path) -> Path:
    return journal_path(output).with_suffix(".work")


class Checkpoints:
    def __init__(self, folder: Path, journal: Journal, settings: Settings) -> None:
        self.scratch = folder / "scratch"
        self.reused = 0
        self._folder, self._journal, self._settings = folder, journal, settings

    def run(
        self,
        scan: Callable[[Task], Scanned | InputError],
        dumps: Sequence[Path],
        basis: bytes,
        progress: Callable[[int, int], None],
    ) -> Pass:
        """Scan every dump. ``basis`` stands for all else that the result depends on."""
        tasks = [Task(dump, self._folder / _key(dump, basis).hex()) for dump in dumps]
        done, errors, lines = Pass([], []), [], 0
        progress(0, 0)
        mapped = map_resuming(
            Job(scan), tasks, self._settings, self, lambda task: bytes.fromhex(task.folder.name)
        )
        with closing(mapped) as results:
            for index, (task, result) in enumerate(results, 1):
                if isinstance(result, Failure):
                    errors.append(InputError(task.dump, result.cause, remedy="try fewer --jobs"))
                elif isinstance(result, InputError):
                    errors.append(result)
                else:
                    done.scans.append(result)
                    done.runs += [task.folder / name for name in result.runs]
                    lines += result.tally.lines
                progress(index, lines)
        if errors:  # A corpus from the other dumps would have gaps in its timelines.
            raise UnreadableInputsError(errors)
        return done

    def get(self, key: bytes) -> Scanned | None:
        """The result of a broken run, if its files are whole. Otherwise its folder is emptied."""
        folder = self._folder / key.hex()
        try:
            scanned = msgspec.convert(self._journal.get(key), Scanned)
            if all((folder / name).stat().st_size == size for name, size in scanned.runs.items()):
                self.reused += 1
                return scanned
        except (msgspec.ValidationError, FileNotFoundError):
            pass
        _empty(folder)
        return None

    def add(self, key: bytes, result: Scanned) -> None:
        self._journal.add(key, msgspec.to_builtins(result))


@contextmanager
def open_checkpoints(
    output: Path, options: Mapping[str, Any], settings: Settings, *, resume: bool
) -> Iterator[Checkpoints]:
    """The folder is removed, unless the block fails after some dump has been scanned."""
    folder = work_path(output)
    with Journal(output, options, resume=resume) as journal, os_errors_as(OutputError, folder):
        if not resume:
            _empty(folder)
        folder.mkdir(mode=0o700, exist_ok=True)
        checkpoints = Checkpoints(folder, journal, settings)
        _empty(checkpoints.scratch)
        is_worth_keeping = False
        try:
            yield checkpoints
        except BaseException:
            is_worth_keeping = journal_path(output).stat().st_size > 0
            raise
        finally:
            shutil.rmtree(checkpoints.scratch if is_worth_keeping else folder, ignore_errors=True)


def _empty(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(mode=0o700)


def stamp(dump: Path) -> str:
    """By size and time of change: a digest of the content would cost as much as the pass."""
    with os_errors_as(InputError, dump):
        status = dump.stat()
    return f"{dump.resolve()} {status.st_size} {status.st_mtime_ns} "


def _key(dump: Path, basis: bytes) -> bytes:
    return hashlib.blake2b(stamp(dump).encode(errors="replace") + basis, digest_size=16).digest()
