"""``cuespan mood train`` and ``cuespan mood benchmark``."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from cuespan.cli.mood.scores import FORMATS, Scoreboard
from cuespan.cli.options import (
    SystemsCommand,
    fine_tuning_options,
    model_output_option,
    systems_option,
    training_progress,
)
from cuespan.cli.output import choose_format, open_output, output_options, report
from cuespan.cli.timeline_options import timeline_options
from cuespan.errors import warn
from cuespan.files.overwriting import refuse_to_replace
from cuespan.learn.schedule import Schedule
from cuespan.tasks.moments.systems import SYSTEMS, system_class

if TYPE_CHECKING:
    from cuespan.tasks.moments.benchmark import Split
    from cuespan.tasks.moments.systems.base import Training
    from cuespan.tasks.posts.features import Features
    from cuespan.timelines.timeline import Timeline


def _shared_options(command: Callable[..., Any]) -> Callable[..., Any]:
    for option in (
        timeline_options,
        click.option("--no-cache", is_flag=True, help="Keep no vectors on disk, and read none."),
        fine_tuning_options,
        click.option(
            "--folds",
            type=click.IntRange(2),
            help="Ignore DATA's own parts, and score by this many folds of users.  [default: 5]",
        ),
        click.argument("data", nargs=-1, required=True, metavar="DATA..."),
    ):
        command = option(command)
    return command


@click.command()
@model_output_option
@click.option("--system", type=click.Choice(list(SYSTEMS)), default="default", show_default=True)
@click.option("--no-scores", is_flag=True, help="Only train: skip the folds that score the system.")
@click.option("--format", "format_name", type=click.Choice(FORMATS), help="Of the scores.")
@_shared_options
def train(
    data: Sequence[str],
    output: Path,
    system: str,
    no_scores: bool,
    format_name: str | None,
    folds: int | None,
    encoder: str | None,
    schedule: Schedule,
    no_cache: bool,
    columns: Mapping[str, str],
    day_first: bool | None,
) -> int:
    """Train a model on labelled timelines, and score it on users it has not seen.

    DATA is timelines in any format, with a label on every post. A test part is kept out of the
    model and scores it. Otherwise the model learns from everything, and folds score the system.
    --encoder gives the sentence vectors, or is what bert-focal fine-tunes.
    """
    from cuespan.learn.model_folder import check_destination
    from cuespan.tasks.moments.benchmark import cross_validate, own_split, relabelled, user_folds
    from cuespan.tasks.moments.systems.base import Training

    if no_scores and (folds or format_name):
        raise click.UsageError("--folds and --format do not go with --no-scores")
    _check([system], Training(encoder, schedule))
    check_destination(output)
    source = ", ".join(data)
    if not (timelines := _read(data, columns, day_first)):
        return 2
    split = None if folds else own_split(timelines, source)
    learned = split.folds[0].train if split else timelines
    done = f"trained {system} on {sum(len(timeline.posts) for timeline in learned):,} posts"
    done += f", without {split.description}" if split else ""
    if no_scores:
        split = None
    elif not folds and len({timeline.user_id for timeline in timelines}) == 1:
        warn(f"{source}: has one user, so the model cannot be scored")
    else:
        split = split or user_folds(timelines, folds, schedule.seed)
    board = _scoreboard(timelines, split, source, schedule.seed) if split else None
    with training_progress() as progress:
        training = Training(encoder, schedule, progress)
        features = _features([system], training, no_cache)
        model = system_class(system).fit(learned, training, features)
        model.save(output, learned, features)
        report("note", f"{done}; the model is in {output}")
        if split is None or board is None:
            return 0
        if split.part:
            board.add(system, relabelled(model, split.tested, features))
        else:
            board.add(system, cross_validate(system, split, training, features))
    format_name = format_name or FORMATS[0]
    with open_output(None, format_name) as stream:
        board.write(format_name, stream)
    return 0


@click.command(cls=SystemsCommand)
@systems_option(SYSTEMS)
@click.option("--online", is_flag=True, help="Score labels that use only the past.")
@_shared_options
@output_options(FORMATS)
def benchmark(
    data: Sequence[str],
    systems: Sequence[str],
    online: bool,
    folds: int | None,
    encoder: str | None,
    schedule: Schedule,
    no_cache: bool,
    columns: Mapping[str, str],
    day_first: bool | None,
    format_name: str | None,
    output: Path | None,
) -> int:
    """Train and score systems on labelled timelines, with no user on both sides.

    DATA is timelines in any format, with a label on every post. Its own train and test parts are
    used if it has them, and folds of users if not. A paired test compares each system with the
    first. --encoder gives the sentence vectors, and is what bert-focal fine-tunes.
    """
    from cuespan.tasks.moments.benchmark import cross_validate, own_split, user_folds
    from cuespan.tasks.moments.systems.base import Training

    format_name = choose_format(format_name, output, FORMATS)
    refuse_to_replace(data, output)
    _check(systems, Training(encoder, schedule), online)
    source = ", ".join(data)
    if not (timelines := _read(data, columns, day_first)):
        return 2
    split = None if folds else own_split(timelines, source)
    split = split or user_folds(timelines, folds, schedule.seed)
    if online:
        split = replace(split, description=f"{split.description}, online")
    board = _scoreboard(timelines, split, source, schedule.seed)
    with open_output(output, format_name) as stream:
        with training_progress() as progress:
            training = Training(encoder, schedule, progress)
            features = _features(systems, training, no_cache)
            for name in systems:
                board.add(name, cross_validate(name, split, training, features, online))
        board.write(format_name, stream)
    return 0


def _check(systems: Sequence[str], training: "Training", online: bool = False) -> None:
    """Fail before any training, not after the first system's."""
    from cuespan.tasks.moments.systems.published.composed import Composed

    classes = [system_class(name) for name in systems]
    composed = [system for system in classes if issubclass(system, Composed)]
    if not any(system.fine_tunes for system in composed):
        if training.schedule != Schedule(seed=training.schedule.seed):
            raise click.UsageError(
                "--epochs, --batch-size and --learning-rate apply only to the system bert-focal"
            )
        if training.encoder is not None and not any(system.uses_vectors for system in classes):
            raise click.UsageError(
                f"--encoder gives sentence vectors, which are not used by {', '.join(systems)}"
            )
    for system in composed:
        system.check(training)
    if online and (later := [system.name for system in classes if not system.can_run_online]):
        raise click.UsageError(
            f"the system {later[0]} reads later posts, so it cannot run --online"
        )


def _read(
    data: Sequence[str], columns: Mapping[str, str], day_first: bool | None
) -> list["Timeline"]:
    """Empty if any file fails: a model or a score from part of the data would mislead."""
    from cuespan.tasks.moments.benchmark import labelled
    from cuespan.timelines.readers import collect_timelines

    timelines, errors = collect_timelines(data, columns=columns, day_first=day_first)
    for error in errors:
        report("error", str(error))
    return [] if errors else labelled(timelines, ", ".join(data))


def _scoreboard(
    timelines: Sequence["Timeline"], split: "Split", source: str, seed: int
) -> Scoreboard:
    from cuespan.tasks.moments.systems.base import label_set
    from cuespan.tasks.posts.overlap import warn_of_seen_texts

    warn_of_seen_texts(split.tested, source)
    return Scoreboard(split.tested, label_set(timelines), source, split.description, seed)


def _features(systems: Sequence[str], training: "Training", no_cache: bool) -> "Features":
    from cuespan.learn.cache import VectorCache, cache_folder
    from cuespan.tasks.posts.encoders import features_with

    used = any(system_class(name).uses_vectors for name in systems)
    cache = VectorCache(None if no_cache else cache_folder(), training.progress)
    return features_with(training.encoder if used else None, cache)


COMMANDS: list[click.Command] = [train, benchmark]
