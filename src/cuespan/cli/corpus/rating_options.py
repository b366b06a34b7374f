"""The options of commands that read annotators' labels, and keeping those inputs safe."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import click

from cuespan.cli.gold_options import refuse_to_replace
from cuespan.cli.timeline_options import parse_columns
from cuespan.corpus.annotation.schema import JOBS
from cuespan.errors import OutputError


def rating_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add FILE..., passed as ``paths``, and the options ``job``, ``scale`` and ``columns``."""
    for option in (
        click.option(
            "--column",
            "columns",
            multiple=True,
            metavar="FIELD=NAME",
            callback=parse_columns,
            help="Read FIELD (label, post_id, annotator…) from the column NAME. Repeatable.",
        ),
        click.option(
            "--labels",
            "scale",
            metavar="A,B,...",
            callback=lambda _, __, names: [n.strip() for n in names.split(",")] if names else [],
            help="Your own ordered labels, from the lowest to the highest.",
        ),
        click.option("--job", type=click.Choice(JOBS), help="Which labels, if there are several."),
        click.argument("paths", nargs=-1, required=True, metavar="FILE..."),
    ):
        command = option(command)
    return command


def keep_apart(paths: Sequence[str], output: Path | None) -> None:
    """An output in an input folder would be read the next time, say as one more annotator."""
    refuse_to_replace(paths, output)
    for path in map(Path, paths):
        if output and path.is_dir() and output.resolve().is_relative_to(path.resolve()):
            raise OutputError(output, f"is inside the input {path}", remedy="write it elsewhere")
