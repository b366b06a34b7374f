"""``cuespan mood``: moments of change in timelines of posts."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import click

from cuespan.cli.mood.models import COMMANDS, no_change_option
from cuespan.cli.output import choose_format, open_output, output_options, printable, report
from cuespan.cli.timeline_options import timeline_options
from cuespan.errors import OutputError
from cuespan.files.atomic import atomic_text
from cuespan.files.overwriting import refuse_to_replace
from cuespan.files.records import write_csv, write_json, write_jsonl
from cuespan.timelines.timeline import MOMENT_LABELS, Timeline

_FORMATS = ("text", "jsonl", "csv", "json", "clpsych2026")
_SHIPPED_NOTE = (
    "The model was trained on diary labels derived by rule, and has not been measured on social "
    "media. Treat a moment as a place to start reading."
)


@click.group("mood")
def command() -> None:
    """Find moments of change in timelines of posts."""


for _model_command in COMMANDS:
    command.add_command(_model_command)


def _detection_options(function: Callable[..., Any]) -> Callable[..., Any]:
    for option in (
        timeline_options,
        no_change_option,
        click.option("--online", is_flag=True, help="Label each post from earlier posts only."),
        click.option(
            "--model",
            type=click.Path(path_type=Path, readable=False),
            metavar="DIR",
            help="Use this model folder in place of the shipped model.",
        ),
        click.argument("paths", nargs=-1, required=True, metavar="PATH..."),
    ):
        function = option(function)
    return function


@command.command()
@_detection_options
@output_options(_FORMATS)
def detect(
    paths: tuple[str, ...],
    model: Path | None,
    online: bool,
    no_change: str | None,
    columns: dict[str, str],
    day_first: bool | None,
    format_name: str | None,
    output: Path | None,
) -> int:
    """Find sudden and gradual changes of mood.

    Each post is labelled IS (a Switch: sudden), IE (part of an Escalation: gradual) or O (neither).
    PATH is a table with user_id, timestamp and text, a folder or a pattern. No output holds the
    text of a post.
    """
    from cuespan.tasks.moments.detect import Detector
    from cuespan.tasks.moments.records import csv_columns, post_records, submission_2026, text_lines

    if format_name is None and output is not None and output.name == "task2_pred.json":
        format_name = "clpsych2026"
    format_name = choose_format(format_name, output, _FORMATS)
    refuse_to_replace(paths, output)
    detector = Detector.of(model, online, no_change)
    labels = detector.labels
    if format_name == "clpsych2026" and not set(labels) <= set(MOMENT_LABELS):
        raise click.UsageError("--format clpsych2026 needs a model with the labels O, IS and IE")
    timelines, failed = _read(paths, columns, day_first)
    if failed and not timelines:
        return 2
    with open_output(output, format_name) as stream:
        results = detector.detect(timelines, online)
        if format_name == "jsonl":
            write_jsonl(post_records(results), stream)
        elif format_name == "csv":
            write_csv(post_records(results), csv_columns(labels), stream)
        elif format_name == "json":
            write_json(list(post_records(results)), stream)
        elif format_name == "clpsych2026":
            write_json(submission_2026(results), stream)
        else:
            stream.writelines(
                printable(" ".join(line.splitlines())) + "\n" for line in text_lines(results)
            )
    return 1 if failed else 0


@command.command("report")
@_detection_options
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path, readable=False),
    metavar="FILE.html",
    required=True,
    help="The page to write.",
)
@click.option("--with-text", is_flag=True, help="Show the posts. Only you can read the file.")
def write_report(
    paths: tuple[str, ...],
    model: Path | None,
    online: bool,
    no_change: str | None,
    columns: dict[str, str],
    day_first: bool | None,
    output: Path,
    with_text: bool,
) -> int:
    """Draw timelines on one self-contained HTML page.

    Each shows valence over time with the moments of change shaded, and its gold labels if it has
    any. PATH is as for detect. The page holds no text of a post unless you ask for it.
    """
    from cuespan.tasks.moments.detect import Detector
    from cuespan.web.mood_report import report_page

    if output.suffix.lower() not in ("", ".html", ".htm"):
        raise OutputError(output, "the report is a web page", remedy="end its name in .html")
    refuse_to_replace(paths, output)
    detector = Detector.of(model, online, no_change)
    timelines, failed = _read(paths, columns, day_first)
    if failed and not timelines:
        return 2
    note = (
        f"The model is {model.resolve().name} ({detector.system.name})." if model else _SHIPPED_NOTE
    )
    note += " Each label uses earlier posts only." if online else ""
    with atomic_text(output, private=with_text) as stream:
        stream.write(report_page(timelines, detector.detect(timelines, online), with_text, note))
    return 1 if failed else 0


def _read(
    paths: Sequence[str], columns: dict[str, str], day_first: bool | None
) -> tuple[list[Timeline], bool]:
    """The timelines, and whether any file could not be read."""
    from cuespan.timelines.readers import collect_timelines

    timelines, errors = collect_timelines(paths, columns=columns, day_first=day_first)
    for error in errors:
        report("error", str(error))
    return timelines, bool(errors)
