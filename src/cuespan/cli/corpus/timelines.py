"""``cuespan corpus timelines``"""

import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import Any

import click

from cuespan.batch import Settings
from cuespan.cli.batch import batch_options, progress_bar
from cuespan.cli.options import Decorator, seed_option
from cuespan.cli.output import open_output, report
from cuespan.cli.timeline_options import timeline_options
from cuespan.corpus.folder import Count
from cuespan.corpus.timelines.rules import MAX_USER_POSTS, METHODS, Rules
from cuespan.files.records import write_json
from cuespan.files.report_tables import ReportTable, write_tables
from cuespan.timelines.subreddits import read_names

_WEEK = 7 * 86_400  # A month of Reddit takes hours.
_SHARE = re.compile(r"(\d{1,3}(?:\.\d{0,9})?|\.\d{1,9}) ?(%?)", re.ASCII)


def _share(_context: click.Context, _option: click.Parameter, text: str | None) -> Fraction | None:
    if text is None:
        return None
    match = _SHARE.fullmatch(text.strip().replace(",", "."))
    if not match or (share := Fraction(match[1]) / (100 if match[2] else 1)) > 1:
        raise click.BadParameter("write a share as 17% or 0.17")
    return share


def _names_option(name: str, help_text: str) -> Decorator:
    return click.option(
        name,
        multiple=True,
        metavar="NAMES|FILE",
        callback=lambda _, __, values: read_names(values) if values else None,
        help=help_text,
    )


def _number(name: str, least: int, most: int, help_text: str) -> Decorator:
    return click.option(name, type=click.IntRange(least, most), metavar="N", help=help_text)


subreddits_option = _names_option(
    "--subreddits", "The mental-health subreddits.  [default: the paper's 39]"
)
corpus_output_option = click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path, readable=False),
    metavar="DIR",
    required=True,
    help="The corpus folder to write.",
)
format_option = click.option(
    "--format",
    "format_name",
    type=click.Choice(["text", "json"]),
    default="text",
    help="Of stdout.",
)


@click.command("timelines")
@click.argument("paths", nargs=-1, required=True, metavar="DUMP...")
@corpus_output_option
@click.option("--method", type=click.Choice(list(METHODS)), default="window", show_default=True)
@subreddits_option
@_names_option("--anchors", "The subreddits of anchor posts.  [default: SuicideWatch]")
@_number(
    "--min-user-posts", 0, MAX_USER_POSTS, "A user's mental-health posts.  [default: 10; anchor: 0]"
)
@_number("--days", 1, 36_500, "Of a period, or each side of an anchor.  [default: 60; anchor: 30]")
@_number("--min-posts", 1, MAX_USER_POSTS, "Of a timeline.  [default: 10]")
@_number("--max-posts", 1, MAX_USER_POSTS, "Of a timeline.  [default: 125]")
@click.option(
    "--min-share",
    callback=_share,
    metavar="SHARE",
    help="Of a timeline, in mental-health subreddits.  [default: 17%; anchor: 0%]",
)
@click.option(
    "--max-share", callback=_share, metavar="SHARE", help="Likewise.  [default: 82%; anchor: 100%]"
)
@click.option("--all-anchors", is_flag=True, help="A timeline must hold all its user's anchors.")
@click.option("--model", metavar="DIR", help="Keep what this model of 'corpus filter' rates good.")
@_number("--sample", 1, 10**9, "Keep this many timelines, drawn at random.")
@seed_option
@click.option(
    "--key",
    type=click.Path(path_type=Path, readable=False),
    metavar="FILE",
    help="The secret of the pseudonyms; made if missing.  [default: pseudonyms.key, beside DIR]",
)
@format_option
@timeline_options
@partial(batch_options, default_timeout=_WEEK)
def command(
    paths: Sequence[str],
    output: Path,
    method: str,
    model: str | None,
    key: Path | None,
    format_name: str,
    columns: Mapping[str, str],
    day_first: bool | None,
    settings: Settings,
    resume: bool,
    **numbers: Any,
) -> int:
    """Choose timelines from Reddit dumps, and write them under pseudonyms.

    DUMP is a Pushshift dump, or any table of posts with a subreddit column. The window method
    takes two-month periods of users who often post in mental-health subreddits. The anchor method
    takes the days around a SuicideWatch post. What is left after each filter is printed.
    """
    from cuespan.corpus.timelines.build import NoTimelinesError, Order, build_corpus, find_dumps
    from cuespan.corpus.timelines.checkpoints import work_path
    from cuespan.corpus.timelines.dump import Layout
    from cuespan.corpus.timelines.pseudonyms import key_path

    order = Order(
        output=output,
        key=key_path(key, output),
        rules=_rules(method, numbers),
        layout=Layout(columns, day_first),
    )
    if model is not None:
        from cuespan.tasks.quality.model import QualityFilter, QualityModel

        order = replace(order, quality=QualityFilter(QualityModel.load(model)))
    is_new_key = not order.key.exists()
    try:
        dumps = find_dumps(paths, order)
        with _progress(len(dumps)) as progress:
            manifest, reused = build_corpus(
                dumps, order, settings, resume=resume, progress=progress
            )
    except NoTimelinesError as error:
        print_counts(error.counts, format_name)
        raise
    finally:
        if os.path.isdir(work := work_path(output)):  # noqa: PTH112 (it never raises)
            report("note", f"{work} holds names and unmasked text; use --resume, or delete it")
    print_counts(manifest.counts, format_name)
    if reused:
        report("note", f"resumed, with {reused:,} of {2 * len(dumps):,} passes over a dump done")
    kept = "a new key" if is_new_key else "the key"
    report("note", f"the corpus is in {output}; {kept} is in {order.key}, and must stay secret")
    return 0


def _rules(method: str, numbers: Mapping[str, Any]) -> Rules:
    given = {name: value for name, value in numbers.items() if value is not None}
    rules = replace(METHODS[method], **given)
    if rules.min_posts > rules.max_posts:
        raise click.UsageError(f"--min-posts is above --max-posts, which is {rules.max_posts}")
    if rules.min_share > rules.max_share:
        raise click.UsageError(f"--min-share is above --max-share, {float(rules.max_share):.0%}")
    if "anchors" in given and method != "anchor" and not rules.all_anchors:
        raise click.UsageError("--anchors applies only with --method anchor or --all-anchors")
    return rules


@contextmanager
def _progress(dumps: int) -> Iterator[Callable[[str, int, int], None]]:
    """A new bar for each pass."""
    with ExitStack() as stack:
        bars: dict[str, Callable[[int, int], None]] = {}

        def show(what: str, done: int, lines: int) -> None:
            if what not in bars:
                stack.close()
                bar = progress_bar(dumps, f"lines, {what}", to_stdout=False)
                bars[what] = stack.enter_context(bar)
            bars[what](done, lines)

        yield show


def print_counts(counts: Sequence[Count], format_name: str) -> None:
    with open_output(None, format_name) as stream:
        if format_name == "json":
            listed = [{"step": c.step, "unit": c.unit, "count": c.count} for c in counts]
            write_json({"counts": listed}, stream)
        else:
            rows = [(f"{count.unit} {count.step}", count.count) for count in counts]
            write_tables([ReportTable("", ["Step", "Left"], rows)], "text", stream)
