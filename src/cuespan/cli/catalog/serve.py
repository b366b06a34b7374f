"""``cuespan catalog serve``"""

import sys
from contextlib import suppress
from pathlib import Path

import click


@click.command("serve")
@click.argument("path", metavar="DB", type=click.Path(path_type=Path, readable=False))
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8000,
    metavar="N",
    help="0 picks a free one.  [default: 8000]",
)
def command(path: Path, port: int) -> None:
    """Serve the catalogue DB on this machine: search, cards, charts and a JSON API.

    DB is only read. To publish it, write a static site with 'catalog export'.
    """
    from cuespan.web.catalog.app import catalog_app
    from cuespan.web.server import serve

    def announce(address: str) -> None:
        print(f"{address}/", flush=True)
        print("Open this address in a browser. Ctrl-C stops the server.", file=sys.stderr)

    with suppress(KeyboardInterrupt):
        serve(catalog_app(path), port, announce)
