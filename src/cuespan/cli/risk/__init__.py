"""``cuespan risk``: a user's level of suicide risk, from a model trained on your own labels."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

import click

from cuespan.cli.output import choose_format, open_output, output_options, report
from cuespan.cli.risk.models import benchmark, subreddit_option, train
from cuespan.cli.timeline_options import timeline_options
from cuespan.errors import CuespanError
from cuespan.files.overwriting import refuse_to_replace
from cuespan.files.records import write_csv, write_json, write_jsonl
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
def predict(
    data: Sequence[str],
    folder: Path | None,
    subreddits: Sequence[str],
    columns: Mapping[str, str],
    day_first: bool | None,
    format_name: str | None,
    output: Path | None,
) -> int:
    """Estimate each user's level with a model of your own.

    DATA is posts in any timeline format, with or without timestamps. The evidence is the ids of the
    posts that weighed most: no output holds the text of a post.
    """
    if folder is None:
        raise CuespanError(NO_MODEL)
    if not data:
        raise click.UsageError("Missing argument 'DATA...'")
    from cuespan.tasks.risk.model import RiskModel
    from cuespan.timelines.readers import collect_timelines

    format_name = choose_format(format_name, output, _FORMATS)
    refuse_to_replace([*data, str(folder)], output)
    model = RiskModel.load(folder)
    timelines, errors = collect_timelines(data, columns=columns, day_first=day_first)
    for error in errors:
        report("error", str(error))
    if not timelines:
        return 2
    users = model.users_in(timelines, ", ".join(data), subreddits)
    with open_output(output, format_name) as stream:
        estimates = model.estimate(users)
        if format_name == "text":
            _write_text(estimates, model, stream)
        elif format_name == "csv":
            shares = [f"probabilities.{level}" for level in model.labels]
            write_csv(map(asdict, estimates), ["user_id", "label", *shares, "evidence"], stream)
        elif format_name == "jsonl":
            write_jsonl(map(asdict, estimates), stream)
        else:
            write_json([*map(asdict, estimates)], stream)
    if output or format_name != "text":
        report("note", CAUTION)
    return 1 if errors else 0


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
