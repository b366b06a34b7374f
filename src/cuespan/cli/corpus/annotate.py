"""``cuespan corpus annotate``"""

import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from cuespan.cli.output import open_output, printable, report
from cuespan.cli.timeline_options import timeline_options
from cuespan.corpus.annotation.schema import JOBS, Job
from cuespan.files.records import Record, write_jsonl
from cuespan.files.report_tables import ReportTable, write_tables

if TYPE_CHECKING:
    from cuespan.corpus.annotation.project import Link

_PATH = click.Path(path_type=Path, readable=False)


def _split_names(_: click.Context, __: click.Parameter, values: Sequence[str]) -> list[str]:
    return [name.strip() for value in values for name in value.split(",") if name.strip()]


@click.command("annotate")
@click.argument("database", type=_PATH, metavar="DB")
@click.argument("paths", nargs=-1, metavar="[PATH...]")
@click.option("--job", type=click.Choice(JOBS), help="What is asked of the annotators.")
@click.option(
    "--annotator",
    "annotators",
    multiple=True,
    metavar="NAME",
    callback=_split_names,
    help="Give NAME a link to the job. Repeatable, or a list with commas.",
)
@click.option("--add", is_flag=True, help="Add what is new in PATH to a job that has begun.")
@click.option("--guidelines", type=_PATH, metavar="FILE", help="Your own guidelines, as text.")
@click.option(
    "--anchor",
    "anchors",
    multiple=True,
    metavar="SUBREDDIT",
    callback=_split_names,
    help="Risk: show this subreddit's posts. Repeatable.  [default: SuicideWatch]",
)
@click.option("--all-posts", is_flag=True, help="Risk: show all of a user's posts.")
@timeline_options
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    metavar="N",
    help="0 picks a free one.  [default: the last one used, at first 8642]",
)
@click.option("--links", is_flag=True, help="Print the links instead of serving.")
@click.option("--renew", metavar="NAME", help="Replace NAME's link instead of serving.")
@click.option("--status", is_flag=True, help="Print everyone's progress instead of serving.")
@click.option(
    "--export",
    type=_PATH,
    metavar="DIR",
    help="Write each annotator's labels to DIR instead of serving.",
)
@click.option(
    "--format",
    "format_name",
    type=click.Choice(["text", "jsonl"]),
    default="text",
    help="How links and progress are printed.  [default: text]",
)
def command(
    database: Path,
    paths: Sequence[str],
    job: Job | None,
    annotators: Sequence[str],
    add: bool,
    guidelines: Path | None,
    anchors: Sequence[str],
    all_posts: bool,
    columns: dict[str, str],
    day_first: bool | None,
    port: int | None,
    links: bool,
    renew: str | None,
    status: bool,
    export: Path | None,
    format_name: str,
) -> int:
    """Serve a page on this machine for labelling timelines or papers.

    DB is an SQLite file that keeps a copy of the input, the annotators' secret links and all their
    actions. PATH, which holds timelines or, for spans, papers, is needed only to start a job.

    \b
    quality  rate each timeline good, medium or bad
    moments  mark Switches and Escalations
    risk     rate each user's suicide risk, five posts at a time
    spans    mark the task description in each paper

    \b
    Start:   cuespan corpus annotate labels.db timelines/ --job moments --annotator ana,ben
    Resume:  cuespan corpus annotate labels.db
    """
    from cuespan.corpus.annotation import project
    from cuespan.corpus.annotation.items import read_items

    fail = click.get_current_context().fail
    only_reads = status or export is not None
    if links + status + (renew is not None) + (export is not None) > 1:
        fail("give only one of --links, --renew, --status and --export")
    if (only_reads or renew is not None) and (
        paths or annotators or guidelines or port is not None
    ):
        fail("--renew, --status and --export take only DB and --job")
    if links and port == 0:
        fail("--links needs a port other than 0")
    if not paths and (add or anchors or all_posts or columns or day_first is not None):
        fail("options that say how to read the input need a PATH")
    if (anchors or all_posts) and (job != "risk" or (anchors and all_posts)):
        fail("give --anchor or --all-posts, and only with --job risk")
    project.check_place(database, paths)
    if status:
        _print_progress(database, job, format_name)
        return 0
    if export is not None:
        _export(database, job, export)
        return 0
    if renew is not None:
        _print_links(
            project.renew(database, job, renew), project.stored_port(database), format_name
        )
        return 0

    items = None
    if paths:
        if job is None:
            return fail(f"say what to do with the input: --job {'|'.join(JOBS)}")
        shown = None if all_posts else anchors
        items = read_items(job, paths, anchors=shown, columns=columns, day_first=day_first)
        for error in items.errors:
            report("error", str(error))
        if not items.contents:
            return 2
    own_text = project.read_guidelines(guidelines) if guidelines else None
    project.set_up(database, job, items, annotators, own_text, add=add)
    exit_status = 1 if items and items.errors else 0
    del items  # The server reads the database.

    def announce(open_port: int) -> None:
        project.store_port(database, open_port)
        _print_links(project.links(database, job), open_port, format_name)

    chosen_port = project.stored_port(database) if port is None else port
    if links:
        announce(chosen_port)
    else:
        _serve(database, chosen_port, announce)
        _print_progress(database, job, format_name)
    return exit_status


def _serve(database: Path, port: int, announce: Callable[[int], None]) -> None:
    from cuespan.web.annotate import annotation_app
    from cuespan.web.server import serve

    def on_open(address: str) -> None:
        announce(int(address.rpartition(":")[2]))
        print("Give each annotator their own link only. Ctrl-C stops the server.", file=sys.stderr)

    with suppress(KeyboardInterrupt):
        serve(annotation_app(database), port, on_open)


def _print_links(links: Sequence["Link"], port: int, format_name: str) -> None:
    records = [
        {"job": link.job, "annotator": link.annotator, "link": link.url(port)} for link in links
    ]
    _print(records, ("job", "annotator", "link"), 3, format_name)


def _print_progress(database: Path, job: Job | None, format_name: str) -> None:
    from cuespan.corpus.annotation.project import progress

    records = [asdict(row) for row in progress(database, job)]
    header = ("job", "annotator", "finished", "started", "total", "last action")
    _print(records, header, 2, format_name)


def _print(records: Sequence[Record], header: Sequence[str], names: int, format_name: str) -> None:
    with open_output(None, format_name) as stream:
        if format_name == "jsonl":
            write_jsonl(records, stream)
        else:
            rows = [list(record.values()) for record in records]
            write_tables([ReportTable("", header, rows, names=names)], "text", stream)


def _export(database: Path, job: Job | None, folder: Path) -> None:
    from cuespan.corpus.annotation.export import export_labels

    written = export_labels(database, job, folder)
    with open_output(None, "text") as stream:
        stream.writelines(f"{printable(str(path))}\n" for path in written)
