"""``cuespan papers train``, ``benchmark`` and ``stats``."""

from collections.abc import Sequence
from pathlib import Path

import click

from cuespan.cli.options import (
    SystemsCommand,
    fine_tuning_options,
    model_output_option,
    systems_option,
    training_progress,
)
from cuespan.cli.output import choose_format, open_output, output_options, report
from cuespan.files import report_tables
from cuespan.files.overwriting import refuse_to_replace
from cuespan.files.records import write_json
from cuespan.learn.schedule import Schedule
from cuespan.tasks.descriptions.systems import SYSTEMS, system_class

_SPLITS = {
    "folds": "{folds} folds of whole papers",
    "development": "{folds} folds of the training papers",
    "validation": "A tenth of the training papers, reduced to the sections with a description",
    "published": "The published split",
}
_SCIBERT = "allenai/scibert_scivocab_cased"
_FORMATS = ("text", "json", "markdown", "latex")
_STATS_FORMATS = (*_FORMATS, "html")

_corpus = click.argument("corpus", type=click.Path(path_type=Path, readable=False))


def _check_encoder(systems: Sequence[str], encoder: str | None) -> None:
    """Fail before any training, not after the first system's."""
    fail = click.get_current_context().fail
    classes = [system_class(name) for name in systems]
    if encoder and not any(system.can_fine_tune for system in classes):
        fail("--encoder applies only to the systems bert, bert-features and heading-filter")
    for system in classes:
        if system.must_fine_tune and not encoder:
            fail(f"{system.name} needs a hub model or a folder, such as --encoder {_SCIBERT}")


@click.command()
@_corpus
@model_output_option
@click.option("--system", type=click.Choice(list(SYSTEMS)), default="default", show_default=True)
@fine_tuning_options
def train(corpus: Path, output: Path, system: str, encoder: str | None, schedule: Schedule) -> None:
    """Train a model on texts in which <TASK>...</TASK> marks the description.

    CORPUS is a folder of such texts, or a copy of NLPSharedTasks.
    """
    from cuespan.learn.model_folder import check_destination
    from cuespan.papers.corpus import read_corpus
    from cuespan.papers.document import reduced
    from cuespan.tasks.descriptions.systems.base import Training

    _check_encoder([system], encoder)
    check_destination(output)
    chosen = system_class(system)
    examples = read_corpus(corpus)
    if chosen.learns_from_reduced:
        examples = reduced(examples)
    with training_progress() as progress:
        chosen.fit(examples, Training(encoder, schedule, progress)).save(output, examples)
    tagged = sum(any(example.labels) for example in examples)
    report("note", f"{output}: trained {system} on {len(examples):,} papers, {tagged:,} tagged")


@click.command(cls=SystemsCommand)
@_corpus
@systems_option(SYSTEMS)
@click.option(
    "--split",
    type=click.Choice(list(_SPLITS)),
    help="folds: all papers. development: folds without the published test papers. validation: a "
    "tenth of the reduced training papers. published: the paper's test sets.  [default: folds]",
)
@click.option("--folds", type=click.IntRange(2), default=5, show_default=True)
@click.option("--runs", type=click.IntRange(1), default=1, help="Repeat with this many seeds.")
@click.option("--grid", is_flag=True, help="Try the paper's 18 settings, on the validation split.")
@fine_tuning_options
@output_options(_FORMATS)
def benchmark(
    corpus: Path,
    systems: Sequence[str],
    split: str | None,
    folds: int,
    runs: int,
    grid: bool,
    encoder: str | None,
    schedule: Schedule,
    format_name: str | None,
    output: Path | None,
) -> None:
    """Train and test systems on CORPUS, with no paper on both sides."""
    from cuespan.tasks.descriptions.benchmark import Experiment, benchmark
    from cuespan.tasks.descriptions.systems.base import Training
    from cuespan.tasks.descriptions.tables import benchmark_tables

    _check_encoder(systems, encoder)
    if grid and (not encoder or schedule != Schedule(seed=schedule.seed)):
        raise click.UsageError("--grid needs --encoder, and sets the other settings itself")
    if grid and split == "published":
        raise click.UsageError("--grid chooses settings, so it does not run on the test sets")
    split = split or ("validation" if grid else "folds")
    format_name = choose_format(format_name, output, _FORMATS)
    refuse_to_replace([str(corpus)], output)
    with open_output(output, format_name) as stream:
        with training_progress() as progress:
            training = Training(encoder, schedule, progress)
            results = benchmark(Experiment(corpus, split, folds), systems, training, runs, grid)
        records = [result.record(schedule.seed) for result in results]
        if format_name == "json":
            write_json({"split": split, "seed": schedule.seed, "results": records}, stream)
        else:
            tables = benchmark_tables(_SPLITS[split].format(folds=folds), records)
            report_tables.write_tables(tables, format_name, stream)


@click.command()
@_corpus
@output_options(_STATS_FORMATS)
def stats(corpus: Path, format_name: str | None, output: Path | None) -> None:
    """Describe a tagged corpus: span lengths, sections, quadrants, years and venues.

    With -o FILE.html, the distributions are plotted.
    """
    from cuespan.papers.statistics import corpus_statistics
    from cuespan.tasks.descriptions.tables import distribution_tables, summary_tables

    format_name = choose_format(format_name, output, _STATS_FORMATS)
    refuse_to_replace([str(corpus)], output)
    statistics = corpus_statistics(corpus)
    with open_output(output, format_name) as stream:
        if format_name == "json":
            write_json(statistics.record(), stream)
        elif format_name == "html":
            from cuespan.web.corpus_statistics import statistics_page

            stream.write(statistics_page(statistics))
        else:
            tables = summary_tables(statistics) + distribution_tables(statistics)
            report_tables.write_tables(tables, format_name, stream)


COMMANDS: list[click.Command] = [train, benchmark, stats]
