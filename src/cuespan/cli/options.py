"""Options that several commands share."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from cuespan.learn.schedule import Progress, silent

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]


def comma_separated(
    _context: click.Context, _option: click.Parameter, given: str | Sequence[str] | None
) -> list[str]:
    """The callback of an option such as ``--labels A,B``."""
    values = [given] if isinstance(given, str) else given or ()
    return [name.strip() for value in values for name in value.split(",") if name.strip()]


seed_option = click.option(
    "--seed", type=click.IntRange(0, 2**31), default=0, show_default=True, help="Random seed."
)
model_output_option = click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path, readable=False),
    metavar="DIR",
    required=True,
    help="The model folder to write.",
)


@contextmanager
def training_progress() -> Iterator[Progress]:
    """A bar on stderr, if that is a terminal."""
    if not sys.stderr.isatty():
        yield silent
        return
    from rich.console import Console
    from rich.progress import Progress as Bars

    with Bars(console=Console(stderr=True), transient=True, redirect_stdout=False) as bars:
        task = bars.add_task("training", total=None)

        def show(what: str, done: int, total: int) -> None:
            if done == 1:
                bars.reset(task)
            bars.update(task, description=what, completed=done, total=total)

        yield show
