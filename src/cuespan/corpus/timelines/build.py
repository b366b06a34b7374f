"""The steps from dumps to a corpus folder."""

import hashlib
import re
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cuespan import __version__
from cuespan.batch import Settings
from cuespan.corpus.folder import Count, Manifest, check_destination, write_corpus
from cuespan.corpus.timelines.bloom_filter import make_bloom_filter
from cuespan.corpus.timelines.cells import SCHEMA
from cuespan.corpus.timelines.checkpoints import (
    Checkpoints,
    Pass,
    Progress,
    open_checkpoints,
    stamp,
)
from cuespan.corpus.timelines.choosing import Chooser
from cuespan.corpus.timelines.dump import Layout, Tally
from cuespan.corpus.timelines.masking import mask_subreddit
from cuespan.corpus.timelines.passes import (
    FindAuthors,
    KeepPosts,
    Kept,
    count_authors,
    read_kept,
)
from cuespan.corpus.timelines.pseudonyms import KEY_NAME, open_key
from cuespan.corpus.timelines.rules import Funnel, Rules
from cuespan.corpus.timelines.sorting import merge_runs
from cuespan.corpus.timelines.spool import Spool
from cuespan.corpus.timelines.unpacking import check_readable
from cuespan.errors import (
    CuespanError,
    CuespanWarning,
    InputError,
    OutputError,
    UnreadableInputsError,
    warn,
)
from cuespan.files.paths import find_files
from cuespan.timelines.readers.collection import is_documentation
from cuespan.timelines.readers.corpus_folder import MANIFEST, POSTS, read_manifest
from cuespan.timelines.subreddits import MENTAL_HEALTH

if TYPE_CHECKING:
    from cuespan.tasks.quality.model import QualityFilter

_COMPANION = re.compile(r".*\.(torrent|sha\d+|md5)|(sha\d+|md5)sums?(\.txt)?", re.IGNORECASE)


class NoTimelinesError(CuespanError):
    def __init__(self, counts: Sequence[Count]) -> None:
        empty = next(count for count in counts if not count.count)
        super().__init__(
            f"no timeline is left, as there are no {empty.unit} {empty.step}; "
            "loosen that rule, or add dumps"
        )
        self.counts = counts


@dataclass(frozen=True, kw_only=True)
class Order:
    """Everything that decides the corpus, apart from the dumps."""

    output: Path
    key: Path
    rules: Rules = field(default_factory=Rules)
    layout: Layout = field(default_factory=Layout)
    quality: "QualityFilter | None" = None


def find_dumps(paths: Sequence[str], order: Order) -> list[Path]:
    """Each is opened once, so that a wrong name shows before hours of work."""
    named, dumps, errors = set(map(Path, paths)), [], []
    output, key = order.output.resolve(), order.key.resolve()
    for found in find_files(paths):
        if isinstance(found, InputError):
            errors.append(found)
        elif found in named and found.resolve() == key:
            raise InputError(found, "is both a dump and the key", remedy="name another --key")
        elif found.resolve().is_relative_to(output):
            if any(path.resolve().is_relative_to(output) for path in named):
                raise OutputError(order.output, "is also an input", remedy="name another folder")
        elif found in named or not (_is_companion(found) or found.resolve() == key):
            try:
                check_readable(found)
                dumps.append(found)
            except InputError as error:
                errors.append(error)
    if errors:
        raise UnreadableInputsError(errors)
    if not dumps:
        raise InputError(paths[0], "holds no dump")
    return dumps


def _is_companion(file: Path) -> bool:
    is_checksum = bool(_COMPANION.fullmatch(file.name))
    is_in_corpus = file.name in (MANIFEST, POSTS) and read_manifest(file.parent) is not None
    return is_checksum or is_in_corpus or file.name == KEY_NAME or is_documentation(file, [])


def build_corpus(
    dumps: Sequence[Path],
    order: Order,
    settings: Settings,
    *,
    resume: bool = False,
    progress: Progress = lambda *_: None,
) -> tuple[Manifest, int]:
    """Write the corpus. Returns its manifest, and how many scans of a broken run were reused."""
    rules, layout = order.rules, order.layout
    SCHEMA.choosing(layout.columns)
    check_destination(order.output)
    pseudonyms = open_key(order.key)
    earlier = read_manifest(order.output) or {}
    if earlier.get("key_fingerprint", pseudonyms.fingerprint) != pseudonyms.fingerprint:
        warn(
            f"{order.output}: was written with another key, so its labels will not fit the new ids"
        )
    options = {
        "release of cuespan": __version__,
        "set of subreddits": sorted(rules.entry_subreddits),
        "--column": dict(layout.columns),
        "order of dates": layout.day_first,
    }
    funnel, stamps = Funnel(), list(map(stamp, dumps))
    with open_checkpoints(order.output, options, settings, resume=resume) as checkpoints:
        scan = FindAuthors(rules.entry_subreddits, layout)
        first = checkpoints.run(scan, dumps, b"", partial(progress, "finding users"))
        _warn_of_absent_subreddits(first, rules)
        bloom_filter = _bloom_filter(first, rules, funnel, checkpoints.scratch)
        last = _gather(
            dumps, first, bloom_filter, layout, checkpoints, partial(progress, "gathering posts")
        )
        for dump, before in zip(dumps, stamps, strict=True):
            if stamp(dump) != before:
                remedy = "wait until it is complete"
                raise InputError(dump, "changed while it was read", remedy=remedy)
        line_counts = _count_lines(dumps, first, last)
        posts = read_kept(merge_runs(last.runs, checkpoints.scratch))
        timelines = Chooser(rules, funnel).timelines(posts)
        recipe = rules.settings()
        if order.quality:
            timelines = _rated_good(timelines, order.quality, funnel)
            recipe = order.quality.added_to(recipe)
        with (checkpoints.scratch / "spool").open("w+b") as file:
            spool = Spool(file, checkpoints.scratch, pseudonyms)
            if size := spool.fill(timelines, rules, funnel):
                manifest = Manifest(
                    key_fingerprint=pseudonyms.fingerprint,
                    settings=recipe,
                    dumps=_describe(dumps, last),
                    counts=line_counts + funnel.counts(),
                )
                write_corpus(order.output, spool.records(), manifest)
    if not size:
        raise NoTimelinesError(line_counts + funnel.counts())
    if size < (rules.sample or 0):
        warn(f"--sample asks for {rules.sample:,} timelines, but there are only {size:,}")
    return manifest, checkpoints.reused


def _count_lines(dumps: Sequence[Path], first: Pass, last: Pass) -> list[Count]:
    """The last pass reads more of a line, so it can find more of them broken."""
    for dump, scan in zip(dumps, last.scans, strict=True):
        if scan.tally.broken:
            warn(f"{dump}: {_broken_lines(scan.tally)}")
    lines = sum(scan.tally.lines for scan in last.scans)
    posts = lines - sum(scan.tally.broken for scan in last.scans)
    named = posts - sum(scan.by_nobody for scan in first.scans)
    return [
        Count("in the dumps", "lines", lines),
        Count("without broken lines", "posts", posts),
        Count("without deleted authors and the auto-moderator", "posts", named),
    ]


def _broken_lines(tally: Tally) -> str:
    (number, cause), *others = tally.first_broken
    unit = tally.unit
    message = f"skipped {tally.broken:,} broken {unit}{'s' * (tally.broken > 1)}"
    message += f" of {tally.lines:,} ({unit} {number}: {cause}"
    if others:
        message += f"; also {', '.join(str(number) for number, _ in others)}"
    return message + ", ..." * (tally.broken > len(tally.first_broken)) + ")"


def _warn_of_absent_subreddits(first: Pass, rules: Rules) -> None:
    """A name of the user's own may be mistyped."""
    seen = MENTAL_HEALTH.union(*(scan.subreddits for scan in first.scans))
    if absent := sorted(rules.entry_subreddits - seen):
        names = ", ".join(absent[:10] + ["..."] * (len(absent) > 10))
        warn(f"the dumps have no post in these subreddits: {names}")


def _bloom_filter(first: Pass, rules: Rules, funnel: Funnel, scratch: Path) -> bytes:
    """The authors whose posts are worth keeping."""
    kind = "anchor" if rules.method == "anchor" else "mental-health"
    posts = funnel.add(f"in {kind} subreddits", "posts")
    authors = funnel.add("with such a post", "users")
    least = rules.entry_posts
    frequent = funnel.add(f"with {least:,} or more such posts", "users", applies=least > 1)

    def qualified() -> Iterator[str]:
        for author, count in count_authors(merge_runs(first.runs, scratch)):
            posts.left += count
            authors.left += 1
            if frequent.passes(count >= least):
                yield author

    return make_bloom_filter(qualified())


def _gather(
    dumps: Sequence[Path],
    first: Pass,
    bloom_filter: bytes,
    layout: Layout,
    checkpoints: Checkpoints,
    progress: Callable[[int, int], None],
) -> Pass:
    if not any(bloom_filter):
        return Pass(first.scans, [])
    file = checkpoints.scratch / "bloom_filter"
    file.write_bytes(bloom_filter)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", CuespanWarning)  # The first pass has given them.
        basis = hashlib.sha256(bloom_filter).digest()
        return checkpoints.run(KeepPosts(file, layout), dumps, basis, progress)


def _rated_good(
    timelines: Iterable[Sequence[Kept]], quality: "QualityFilter", funnel: Funnel
) -> Iterator[Sequence[Kept]]:
    good = funnel.add(quality.step, "timelines")
    return (
        posts
        for posts in timelines
        if good.passes(quality.keeps([mask_subreddit(p.subreddit, p.author) for p in posts]))
    )


def _describe(dumps: Sequence[Path], last: Pass) -> list[dict[str, Any]]:
    """Names without their folders, which say something about the machine and its user."""
    described = sorted(
        (dump.name, scan.tally.lines, scan.tally.broken)
        for dump, scan in zip(dumps, last.scans, strict=True)
    )
    return [{"name": name, "lines": lines, "broken": broken} for name, lines, broken in described]
