"""What batch commands share: ``--jobs``, ``--scheduler``, ``--resume``, and the progress bar."""

import math
import sys
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager
from functools import wraps
from itertools import chain, islice
from pathlib import Path
from typing import Any, TextIO

import click

from cuespan.batch import DEFAULT_TIMEOUT, Batch, Saved, Settings, journal_for
from cuespan.batch.worker import Result
from cuespan.cli.output import open_output, report

_MOST_JOBS = 1024
_LONGEST_TIMEOUT = 1_000_000


def batch_options(
    command: Callable[..., Any], default_timeout: float = DEFAULT_TIMEOUT
) -> Callable[..., Any]:
    """Add the options, passed as ``settings`` and ``resume``. The command has an ``output``."""

    @click.option(
        "-j",
        "--jobs",
        type=click.IntRange(1, _MOST_JOBS),
        metavar="N",
        help="Worker processes.  [default: every usable core]",
    )
    @click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask scheduler's workers.")
    @click.option(
        "--timeout",
        type=click.FloatRange(0, _LONGEST_TIMEOUT, min_open=True),
        default=default_timeout,
        metavar="SECONDS",
        help=f"Give up on an input after this long.  [default: {default_timeout:g}]",
    )
    @click.option("--resume", is_flag=True, help="Finish the output of a run that was broken off.")
    @wraps(command)
    def with_settings(
        jobs: int | None, scheduler: str | None, timeout: float, **arguments: Any
    ) -> Any:
        context = click.get_current_context()
        if arguments["resume"] and arguments["output"] is None:
            context.fail("--resume needs the -o FILE of the broken run")
        if math.isnan(timeout):
            context.fail("--timeout needs a number of seconds")
        if scheduler is not None and not scheduler.strip():
            context.fail("--scheduler needs an address, such as tcp://host:8786")
        return command(settings=Settings(jobs, scheduler, timeout), **arguments)

    return with_settings


class _NoUsableInputError(Exception):
    """Leaves the output and the saved progress as they were. Each input has been named."""


def write_batch(
    batch: Batch[Result],
    write: Callable[[Iterator[Result], TextIO], None],
    output: Path | None,
    format_name: str,
    *,
    resume: bool,
    scrolls: bool = True,
) -> int:
    """``run_batch`` into a file or stdout. ``scrolls`` is false if ``write`` waits for the end."""

    def flushed(results: Iterator[Result], stream: TextIO) -> Iterator[Result]:
        for result in results:
            yield result
            stream.flush()

    def consume(results: Iterator[Result]) -> None:
        with open_output(output, format_name) as stream:
            # No header is printed until the job has shown that it can run.
            write(flushed(chain(list(islice(results, 1)), results), stream), stream)

    return run_batch(batch, consume, output, resume=resume, to_stdout=scrolls and output is None)


def run_batch(
    batch: Batch[Result],
    consume: Callable[[Iterator[Result]], None],
    output: Path | None,
    *,
    resume: bool,
    to_stdout: bool = False,
) -> int:
    """Hand over the results as they come, name each failure, and return the exit status."""
    items = failed = 0

    def results(journal: Saved | None) -> Generator[Result]:
        nonlocal items, failed
        bar = progress_bar(batch.total, batch.unit, to_stdout=to_stdout, measure=batch.measure)
        with bar as show, closing(batch.run(journal)) as outcomes:
            for items, (done, result, error) in enumerate(outcomes, 1):
                if error:
                    failed += 1
                    report("error", error)
                show(done, items)
                if result is not None:
                    yield result
        if failed == items and output is not None:
            raise _NoUsableInputError

    try:
        with (
            journal_for(output, batch.options, resume=resume) as journal,
            closing(results(journal)) as found,
        ):
            consume(found)
    except _NoUsableInputError:
        return 2
    if journal and journal.reused:
        report(
            "note", f"{journal.reused:,} of {items:,} {batch.unit} were kept from the broken run"
        )
    return 2 if failed == items else 1 if failed else 0


@contextmanager
def waiting(stage: str) -> Iterator[None]:
    """On a terminal, shows the name of a stage whose length is not known."""
    if not sys.stderr.isatty():
        yield
        return
    from rich.console import Console

    with Console(stderr=True, soft_wrap=True).status(stage, spinner="line"):
        yield


@contextmanager
def progress_bar(
    total: int, unit: str, *, to_stdout: bool, measure: str = "files"
) -> Iterator[Callable[[int, int], None]]:
    """Yield a function that takes how much of ``total``, and how many ``unit``, are done.

    The bar shows only on a terminal, and not while results scroll through it.
    """
    if not sys.stderr.isatty() or (to_stdout and sys.stdout.isatty()):
        yield lambda _, __: None
        return
    from rich import progress
    from rich.console import Console

    text = "{task.description}"
    if total > 1:
        share = "{task.completed:,} of {task.total:,} " + measure
        text = share if measure == unit else f"{text} from {share}"
    clock = progress.TimeRemainingColumn() if total > 1 else progress.TimeElapsedColumn()
    columns = [progress.BarColumn(), progress.TextColumn(text), clock]
    console = Console(stderr=True, soft_wrap=True)
    with progress.Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(f"0 {unit}", total=total if total > 1 else None)
        yield lambda done, count: bar.update(task, completed=done, description=f"{count:,} {unit}")
