"""``cuespan risk train`` and ``cuespan risk benchmark``."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from cuespan.cli.mood.scores import FORMATS
from cuespan.cli.options import (
    SystemsCommand,
    fine_tuning_options,
    model_output_option,
    systems_option,
    training_progress,
)
from cuespan.cli.output import choose_format, open_output, output_options, report
from cuespan.cli.timeline_options import timeline_options
from cuespan.files.overwriting import refuse_to_replace
from cuespan.learn.schedule import Progress, Schedule
from cuespan.tasks.risk.systems import CAUTION, MOMENTS, NONE, SYSTEMS, system_class

if TYPE_CHECKING:
    from cuespan.tasks.risk.model import Recipe
    from cuespan.tasks.risk.reading import Reader
    from cuespan.tasks.risk.users import Cohort
    from cuespan.timelines.timeline import Timeline

subreddit_option = click.option(
    "--subreddit",
    "subreddits",
    multiple=True,
    metavar="NAME",
    callback=lambda _, __, given: [n.strip() for v in given for n in v.split(",") if n.strip()],
    help="Use only the posts in this subreddit. Repeatable.",
)


@dataclass(frozen=True)
class _Call:
    """The options that both commands take."""

    data: Sequence[str]
    levels: str
    subreddits: Sequence[str]
    recall_severe: float | None
    second_set: Sequence[str]
    folds: int | None
    encoder: str | None
    schedule: Schedule
    no_cache: bool
    columns: Mapping[str, str]
    day_first: bool | None

    @property
    def source(self) -> str:
        return ", ".join(self.data)

    def check(self, systems: Sequence[str]) -> None:
        """Fail before any training, not after the first system's."""
        from cuespan.tasks.moments.systems.base import Training

        kinds = [system_class(name) for name in systems]
        if self.recall_severe is not None and math.isnan(self.recall_severe):
            raise click.UsageError("--recall-severe needs a number")
        if self.second_set and not any(kind.takes_second_set for kind in kinds):
            raise click.UsageError("--second-set applies only to the system uottawa")
        if not any(kind.fine_tunes for kind in kinds):
            if self.schedule != Schedule(seed=self.schedule.seed):
                raise click.UsageError(
                    "--epochs, --batch-size and --learning-rate apply only to the system iiith"
                )
            if self.encoder is not None and not any(kind.uses_vectors for kind in kinds):
                raise click.UsageError(
                    f"--encoder gives sentence vectors, which are not used by {', '.join(systems)}"
                )
        for kind in kinds:
            kind.check(Training(self.encoder, self.schedule))

    def read(self) -> tuple["Cohort", "Cohort | None"]:
        """The labelled users, and the second set."""
        from cuespan.tasks.risk.users import cohort_of, second_cohort

        cohort = cohort_of(
            _timelines(self.data, self.columns, self.day_first),
            self.source,
            merged=self.levels == "merged",
            subreddits=self.subreddits,
        )
        if not self.second_set:
            return cohort, None
        others = _timelines(self.second_set, {}, self.day_first)
        return cohort, second_cohort(others, ", ".join(self.second_set), cohort)

    def recipe(
        self, system: str, moments: str, second: "Cohort | None", progress: Progress
    ) -> "Recipe":
        from cuespan.tasks.moments.systems.base import Training
        from cuespan.tasks.risk.model import Recipe

        training = Training(self.encoder, self.schedule, progress)
        return Recipe(system, moments, self.recall_severe, training, second, self.subreddits)

    def reader(self, systems: Sequence[str], progress: Progress) -> "Reader":
        from cuespan.learn.cache import VectorCache, cache_folder
        from cuespan.tasks.posts.encoders import features_with
        from cuespan.tasks.risk.reading import Reader

        used = any(system_class(name).uses_vectors for name in systems)
        cache = VectorCache(None if self.no_cache else cache_folder(), progress)
        return Reader(features_with(self.encoder if used else None, cache))


def _timelines(
    paths: Sequence[str], columns: Mapping[str, str], day_first: bool | None
) -> list["Timeline"]:
    """Stops if any file fails: a model or a score from part of the data would mislead."""
    from cuespan.timelines.readers import collect_timelines

    timelines, errors = collect_timelines(paths, columns=columns, day_first=day_first)
    for error in errors:
        report("error", str(error))
    if errors:
        click.get_current_context().exit(2)
    return timelines


def _shared_options(command: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(command)
    def with_call(**given: Any) -> Any:
        return command(_Call(**{f.name: given.pop(f.name) for f in fields(_Call)}), **given)

    decorated: Callable[..., Any] = with_call
    for option in (
        timeline_options,
        click.option("--no-cache", is_flag=True, help="Keep no vectors on disk, and read none."),
        fine_tuning_options,
        click.option(
            "--folds",
            type=click.IntRange(2),
            help="Ignore DATA's own parts, and score by this many folds of users.  [default: 5]",
        ),
        click.option(
            "--second-set",
            multiple=True,
            metavar="PATH",
            help="For uottawa: other users, with one label each, as a second task.",
        ),
        click.option(
            "--recall-severe",
            type=click.FloatRange(0, 1, min_open=True),
            metavar="X",
            help="Pick, on held-out folds, the threshold that finds this share of severe users.",
        ),
        subreddit_option,
        click.option(
            "--levels",
            type=click.Choice(["merged", "original"]),
            default="merged",
            show_default=True,
            help="Low, moderate and severe, or the data's own scale.",
        ),
        click.argument("data", nargs=-1, required=True, metavar="DATA..."),
    ):
        decorated = option(decorated)
    return decorated


@click.command(epilog=CAUTION)
@model_output_option
@click.option("--system", type=click.Choice(list(SYSTEMS)), default="default", show_default=True)
@click.option(
    "--moments",
    type=click.Choice(MOMENTS),
    help="Feed in moments of change.  [default: none, unless the system is built on them]",
)
@click.option("--no-scores", is_flag=True, help="Only train: skip the folds that score the system.")
@click.option("--format", "format_name", type=click.Choice(FORMATS), help="Of the scores.")
@_shared_options
def train(
    call: _Call,
    output: Path,
    system: str,
    moments: str | None,
    no_scores: bool,
    format_name: str | None,
) -> int:
    """Train a model on users with expert labels, and score it on users it has not seen.

    DATA is posts in any timeline format, with a risk level for each user. A test part is kept out
    of the model and scores it. Otherwise the model learns from all, and folds score the system.
    --encoder gives the sentence vectors, or is what iiith fine-tunes.
    """
    from cuespan.cli.risk.scores import write_scores
    from cuespan.learn.model_folder import check_destination
    from cuespan.tasks.risk.benchmark import (
        Run,
        cross_validate,
        planned,
        split_of,
        warn_of_small_sides,
    )
    from cuespan.tasks.risk.model import RiskModel, require_severe_users

    if no_scores and (call.folds or format_name):
        raise click.UsageError("--folds and --format do not go with --no-scores")
    call.check([system])
    check_destination(output)
    cohort, second = call.read()
    ((_, moments),) = planned([system], [moments] if moments else [], cohort, call.source)
    split = split_of(cohort, call.source, call.folds, call.schedule.seed)
    learned = cohort[split.folds[0][0]] if split.part else cohort
    warn_of_small_sides(cohort, split, call.source, not no_scores)
    if call.recall_severe and not no_scores:
        for side, _ in split.folds:  # Now, and not once an earlier model has been replaced.
            require_severe_users(cohort[side])
    with training_progress() as progress:
        recipe, reader = (
            call.recipe(system, moments, second, progress),
            call.reader([system], progress),
        )
        model = RiskModel.fit(learned, recipe, reader)
        model.save(output, learned, reader.features)
        done = f"trained {system} on {len(learned.users):,} users"
        done += f", without {split.description}" if split.part else ""
        report("note", f"{done}; the model is in {output}")
        if model.threshold:
            report("note", model.threshold.describe())
        if no_scores:
            report("note", CAUTION)
            return 0
        if split.part:
            runs = [Run(recipe)]
            runs[0].add(model, cohort[split.tested], reader)
        else:
            runs = cross_validate(cohort, split, [recipe], reader)
    format_name = format_name or FORMATS[0]
    with open_output(None, format_name) as stream:
        write_scores(runs, cohort[split.tested], split.description, format_name, stream)
    return 0


class _BenchmarkCommand(SystemsCommand):
    listed = ("--system", "--moments")


@click.command(cls=_BenchmarkCommand, epilog=CAUTION)
@systems_option(SYSTEMS)
@click.option(
    "--moments",
    type=click.Choice(MOMENTS),
    multiple=True,
    help="Run each system with these moments of change too, and test the difference from none.",
)
@_shared_options
@output_options(FORMATS)
def benchmark(
    call: _Call,
    systems: Sequence[str],
    moments: Sequence[str],
    format_name: str | None,
    output: Path | None,
) -> int:
    """Train and score systems on labelled users, with no user on both sides.

    DATA is as for train. Its own train and test parts are used if it has them, and stratified folds
    if not. A paired test compares each system with the first, and each run with --moments with the
    same system without them.
    """
    from cuespan.cli.risk.scores import write_scores
    from cuespan.tasks.risk.benchmark import cross_validate, planned, split_of, warn_of_small_sides

    format_name = choose_format(format_name, output, FORMATS)
    refuse_to_replace([*call.data, *call.second_set], output)
    call.check(systems)
    cohort, second = call.read()
    plan = planned(systems, [NONE, *moments] if moments else [], cohort, call.source)
    split = split_of(cohort, call.source, call.folds, call.schedule.seed)
    warn_of_small_sides(cohort, split, call.source)
    with open_output(output, format_name) as stream:
        with training_progress() as progress:
            recipes = [call.recipe(*choice, second, progress) for choice in plan]
            runs = cross_validate(cohort, split, recipes, call.reader(systems, progress))
        write_scores(runs, cohort[split.tested], split.description, format_name, stream)
    return 0
