"""``cuespan risk``: a user's level of suicide risk, from a model trained on your own labels."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

import click

from cuespan.batch import Settings
from cuespan.cli.batch import batch_options, waiting, write_batch
from cuespan.cli.output import choose_format, output_options, report
from cuespan.cli.risk.models import benchmark, subreddit_option, train
from cuespan.cli.timeline_options import open_timelines, timeline_options
from cuespan.errors import CuespanError
from cuespan.files.overwriting import refuse_to_replace
from cuespan.files.records import write_records
from cuespan.files.report_tables import ReportTable, write_tables
from cuespan.tasks.risk.systems import CAUTION, NO_MODEL

if TYPE_CHECKING:
    from cuespan.tasks.risk.model import Estimate, RiskModel

_FORMATS = ("text", "jsonl", "csv", "json")


@click.group("risk", commands=[train, benchmark], epilog=CAUTION)
def command() -> None:
    """Estimate users' level of suicide risk, for research, from your own labels."""


@command.command(epilog=CAUTION)
@click.argument("data", nargs=-1, metavar="DATA...")
@click.option(
    "--model",
    "folder",
    type=click.Path(path_type=Path, readable=False),
    metavar="DIR",
    help="A folder that 'risk train' wrote. No model ships.",
)
@subreddit_option
@timeline_options
@output_options(_FORMATS)
@batch_options
def predict(
    data: Sequence[str],
    folder: Path | None,
    subreddits: Sequence[str],
    columns: Mapping[str, str],
    day_first: bool | None,
    format_name: str | None,
    output: Path | None,
    settings: Settings,
    resume: bool,
) -> int:
    """Estimate each user's level with a model of your own.

    DATA is posts in any timeline format, with or without timestamps. The evidence is the ids of the
    posts that weighed most: no output holds the text of a post.
    """
    if folder is None:
        raise CuespanError(NO_MODEL)
    if not data:
        raise click.UsageError("Missing argument 'DATA...'")
    from cuespan.tasks.risk.job import Estimation

    format_name = choose_format(format_name, output, _FORMATS)
    refuse_to_replace([*data, str(folder)], output)
    job = Estimation(folder, tuple(subreddits))
    model = job.loaded
    timelines = open_timelines(data, columns, day_first)
    if not timelines.outlines:
        return 2

    def write(results: Iterable[tuple[object, "Estimate"]], stream: TextIO) -> None:
        estimates = (estimate for _, estimate in results)
        if format_name == "text":
            _write_text(estimates, model, stream)
        else:
            shares = [f"probabilities.{level}" for level in model.labels]
            fields = ["user_id", "label", *shares, "evidence"]
            write_records((each.record() for each in estimates), format_name, fields, stream)

    with waiting("checking"):
        batch = job.over(timelines, ", ".join(data), settings)
    scrolls = format_name != "text"  # A table is aligned when all its rows are there.
    status = write_batch(batch, write, output, format_name, resume=resume, scrolls=scrolls)
    if status < 2 and (output or format_name != "text"):
        report("note", CAUTION)
    return max(status, int(bool(timelines.errors)))


def _write_text(estimates: Iterable["Estimate"], model: "RiskModel", stream: TextIO) -> None:
    notes = []
    if model.threshold:
        notes.append(f"A user is called severe from a probability of {model.threshold.value:.3f}.")
    elif model.system.is_calibrated:
        notes.append("A label allows for its level's rarity, so it is not always the likeliest.")
    if not model.system.is_calibrated:
        notes.append("The probabilities are not calibrated.")
    table = ReportTable(
        "",
        ["User", "Level", "Evidence (post ids)", *model.labels],
        [
            [
                each.user_id,
                each.label,
                ", ".join(each.evidence) or None,
                *each.probabilities.values(),
            ]
            for each in estimates
        ],
        [*notes, CAUTION],
        names=3,
        groups=[("", 3), ("Probability", len(model.labels))],
    )
    write_tables([table], "text", stream)
