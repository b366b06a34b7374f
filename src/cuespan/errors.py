"""The one error family. An error's text is the single line that the user sees."""

import os
import traceback
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

PathLike = str | os.PathLike[str]


class CuespanError(Exception):
    """Something the user can put right. It never holds the text of a post."""


class CuespanWarning(UserWarning):
    """A result was produced, but deserves a second look."""


class FileError(CuespanError):
    """A fault in one file or folder, shown as ``path: place: cause; remedy``."""

    def __init__(self, path: PathLike, cause: str, place: str = "", remedy: str = "") -> None:
        # Exceptions cross process borders by their args, so all four go there.
        super().__init__(os.fspath(path), cause, place, remedy)
        self.path = os.fspath(path)
        self.cause = cause
        self.place = place
        self.remedy = remedy

    def __str__(self) -> str:
        line = ": ".join(part for part in (self.path, self.place, self.cause) if part)
        return " ".join((f"{line}; {self.remedy}" if self.remedy else line).splitlines())


class InputError(FileError):
    """An input cannot be read, or could be read in more than one way."""


class OutputError(FileError):
    """An output cannot be written. What was there before is unchanged."""


class ModelError(FileError):
    """A model folder is missing, damaged, of another kind or from a newer release."""


class UnreadableInputsError(CuespanError):
    """Files failed, and a result from the others would mislead. It reads as the first of them."""

    def __init__(self, errors: Sequence[InputError]) -> None:
        super().__init__(errors)
        self.errors = errors

    def __str__(self) -> str:
        return str(self.errors[0]) + f" (and {len(self.errors) - 1:,} more)" * bool(self.errors[1:])


def unexpected(error: Exception) -> str:
    """The kind and place of a fault of ours. Its own text could quote the input, so is left out."""
    frame = traceback.extract_tb(error.__traceback__)[-1]
    place = f"{Path(frame.filename).name}, line {frame.lineno}"
    return f"met an unexpected {type(error).__name__} ({place})"


def warn(message: str) -> None:
    """Warn the user. The command line prints it as one line on stderr."""
    warnings.warn(message, CuespanWarning, stacklevel=2)


@contextmanager
def held_warnings() -> Iterator[list[str]]:
    """Our warnings are not shown. When the block has ended, the list holds their messages."""
    messages: list[str] = []
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", CuespanWarning)
        yield messages
    messages += [str(each.message) for each in caught if each.category is CuespanWarning]


def os_cause(error: OSError) -> str:
    if isinstance(error, BrokenPipeError):
        return "the pipe was closed before all was written"
    cause = error.strerror or str(error)
    return cause[:1].lower() + cause[1:]


@contextmanager
def os_errors_as(kind: type[FileError], path: PathLike) -> Iterator[None]:
    """Turn the operating system's complaints about ``path`` into one-line errors."""
    try:
        yield
    except OSError as error:
        raise kind(path, os_cause(error)) from error


def require_extra(extra: str, purpose: str, *modules: str) -> None:
    """Say what to install if any of ``modules`` is missing."""
    if any(find_spec(module) is None for module in modules):
        raise CuespanError(
            f"{purpose} needs the [{extra}] extra; "
            f'in the cuespan folder, run: pip install ".[{extra}]"'
        )
