"""``cuespan corpus stats``"""

from collections.abc import Mapping, Sequence
from pathlib import Path

import click

from cuespan.cli.output import choose_format, open_output, output_options
from cuespan.cli.timeline_options import timeline_options
from cuespan.files.overwriting import keep_apart
from cuespan.files.records import write_json
from cuespan.files.report_tables import write_tables

_FORMATS = ("text", "json", "markdown", "latex")


@click.command("stats")
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@timeline_options
@output_options(_FORMATS)
def command(
    paths: Sequence[str],
    columns: Mapping[str, str],
    day_first: bool | None,
    format_name: str | None,
    output: Path | None,
) -> None:
    """Count users, timelines, posts and labels, by part and by data set.

    PATH is timelines in any format, such as a corpus folder or a split, and maybe the tables of
    'corpus merge' or the annotation database. Each PATH with timelines is a data set.
    """
    from cuespan.corpus.labelled import read_labelled
    from cuespan.corpus.statistics import corpus_statistics
    from cuespan.corpus.statistics_tables import statistics_tables

    format_name = choose_format(format_name, output, _FORMATS)
    keep_apart(paths, output)
    labelled = read_labelled(paths, columns, day_first, need_text=False)
    statistics = corpus_statistics(labelled.timelines, labelled.datasets)
    with open_output(output, format_name) as stream:
        if format_name == "json":
            write_json(statistics, stream)
        else:
            write_tables(statistics_tables(statistics), format_name, stream)
