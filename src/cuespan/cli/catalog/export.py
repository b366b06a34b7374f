"""``cuespan catalog export``"""

from pathlib import Path

import click

from cuespan.cli.output import choose_format, output_options, report

_FORMATS = ("jsonl", "csv", "json", "bibtex", "site")


@click.command("export")
@click.argument("path", metavar="DB", type=click.Path(path_type=Path, readable=False))
@output_options(_FORMATS)
def command(path: Path, format_name: str | None, output: Path | None) -> None:
    """Write every card of the catalogue DB, the newest first.

    '-o DIR' writes a static web site, which also works straight from the folder.
    """
    from cuespan.catalog.reader import CatalogReader
    from cuespan.cli.catalog.print import write_hits

    if format_name is None and output is not None and _names_a_folder(output):
        format_name = "site"
    format_name = choose_format(format_name, output, _FORMATS)
    if format_name != "site":
        write_hits(CatalogReader(path).search(limit=None).hits, format_name, output)
    elif output is None:
        raise click.UsageError("a site is a folder; name it with -o DIR")
    else:
        from cuespan.web.catalog.site import write_site

        write_site(CatalogReader(path), output)
        report("note", f"open {output / 'index.html'} in a browser")


def _names_a_folder(output: Path) -> bool:
    return output.is_dir() if output.exists() else not output.suffix
