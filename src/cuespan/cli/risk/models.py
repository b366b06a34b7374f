"""``cuespan risk train`` and ``cuespan risk benchmark``."""

import click

from cuespan.cli.experiments import TaskCommands
from cuespan.cli.options import comma_separated
from cuespan.cli.timeline_options import timeline_options
from cuespan.tasks.risk.systems import CAUTION, MOMENTS, SYSTEMS

subreddit_option = click.option(
    "--subreddit",
    "subreddits",
    multiple=True,
    metavar="NAME",
    callback=comma_separated,
    help="Use only the posts in this subreddit. Repeatable.",
)

_commands = TaskCommands(
    "risk",
    SYSTEMS,
    [
        click.argument("data", nargs=-1, required=True, metavar="DATA..."),
        click.option(
            "--levels",
            type=click.Choice(["merged", "original"]),
            default="merged",
            show_default=True,
            help="Low, moderate and severe, or the data's own scale.",
        ),
        subreddit_option,
        click.option(
            "--recall-severe",
            type=click.FloatRange(0, 1, min_open=True),
            metavar="X",
            help="Pick, on held-out folds, the threshold that finds this share of severe users.",
        ),
        click.option(
            "--second-set",
            multiple=True,
            metavar="PATH",
            callback=lambda _, __, paths: paths or None,
            help="For uottawa: other users, with one label each, as a second task.",
        ),
        timeline_options,
    ],
    CAUTION,
)

train = _commands.train(
    """Train a model on users with expert labels, and score it on users it has not seen.

    DATA is posts in any timeline format, with a risk level for each user. A test part is kept out
    of the model and scores it. Otherwise the model learns from all, and folds score the system.
    --encoder gives the sentence vectors, or is what iiith fine-tunes.
    """,
    click.option(
        "--moments",
        type=click.Choice(MOMENTS),
        help="Feed in moments of change.  [default: none, unless the system is built on them]",
    ),
)
benchmark = _commands.benchmark(
    """Train and score systems on labelled users, with no user on both sides.

    DATA is as for train. Its own parts or folds are used if it has them, and stratified folds if
    not. A paired test compares each system with the first, and each run with --moments with the
    same system without them.
    """,
    click.option(
        "--moments",
        type=click.Choice(MOMENTS),
        multiple=True,
        help="Run each system with these moments of change too, and test the difference from none.",
    ),
)
