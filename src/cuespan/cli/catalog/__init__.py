"""``cuespan catalog``"""

import click

from cuespan.cli.lazy import LazyGroup


@click.group(
    "catalog", cls=LazyGroup, names=("add", "search", "export", "serve"), prefix="catalog."
)
def command() -> None:
    """Build and search a catalogue of shared tasks."""
