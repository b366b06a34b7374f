"""An output never takes the place of an input."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from cuespan.errors import InputError, OutputError, PathLike, os_errors_as
from cuespan.files.paths import find_files

_OPENING_SIZE = 1 << 14


def refuse_to_replace(inputs: Sequence[PathLike], *outputs: PathLike | None) -> None:
    named = [Path(output) for output in outputs if output is not None]
    if len({output.resolve() for output in named}) < len(named):
        raise OutputError(named[-1], "is named for two outputs", remedy="give each its own file")
    for output in filter(Path.is_file, named):
        files = (file for file in find_files(inputs) if isinstance(file, Path))
        if any(_is_same(file, output) for file in _with_companions(files)):
            raise _is_an_input(output)


def keep_apart(inputs: Sequence[PathLike], output: Path | None) -> None:
    """An output in an input folder would be read the next time, say as one more annotator."""
    refuse_to_replace(inputs, output)
    for path in map(Path, inputs):
        if output and path.is_dir() and output.resolve().is_relative_to(path.resolve()):
            raise OutputError(output, f"is inside the input {path}", remedy="write it elsewhere")


def find_inputs(
    paths: Sequence[PathLike],
    output: PathLike | None,
    is_earlier_output: Callable[[str, list[Path]], bool],
) -> list[Path | InputError]:
    """``find_files`` less ``output``, if an earlier run left that among the inputs.

    ``is_earlier_output`` gets its opening text and the other files. A real input is refused.
    """
    found = list(find_files(paths))
    if output is None or not Path(output).is_file():
        return found
    rest = [file for file in found if isinstance(file, InputError) or not _is_same(file, output)]
    if len(rest) == len(found):
        return found
    with os_errors_as(OutputError, output), Path(output).open("rb") as stream:
        opening = stream.read(_OPENING_SIZE).decode(errors="replace")
    others = [file for file in rest if isinstance(file, Path)]
    is_named = any(_is_same(path, output) for path in paths)
    if is_named or not others or (opening and not is_earlier_output(opening, others)):
        raise _is_an_input(output)
    return rest


def _is_same(first: PathLike, second: PathLike) -> bool:
    """Asks the file system, which may ignore the case of a name."""
    try:
        return Path(first).samefile(second)
    except OSError:
        return False


def _is_an_input(output: PathLike) -> OutputError:
    return OutputError(output, "is also an input", remedy="write to a file outside the inputs")


def _with_companions(files: Iterable[Path]) -> Iterator[Path]:
    """In CLPsych 2022, ``test_users.json`` and the folder ``test`` are each read with the other."""
    for file in map(Path.absolute, files):
        yield file
        yield file.parent.parent / f"{file.parent.name}_users.json"
        if part := file.name.rpartition("_users.json")[0]:
            yield from file.with_name(part).glob("*.tsv*")
