"""``cuespan corpus``"""

import click

from cuespan.cli.lazy import LazyGroup

_STEPS = ("timelines", "filter", "annotate", "agree", "merge", "split", "stats")


@click.group("corpus", cls=LazyGroup, names=_STEPS, prefix="corpus.")
def command() -> None:
    """Build, annotate and release a corpus."""
