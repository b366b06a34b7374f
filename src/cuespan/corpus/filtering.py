"""A corpus folder less the timelines that a filter rates bad."""

from pathlib import Path

import msgspec

from cuespan import __version__
from cuespan.corpus.folder import Count, Manifest, check_destination, open_corpus, write_corpus
from cuespan.errors import InputError, OutputError, warn
from cuespan.files.tables import Schema, read_table
from cuespan.tasks.quality.model import QualityFilter
from cuespan.timelines.readers.corpus_folder import POSTS

_FIELDS = ("user_id", "timeline_id", "post_id", "timestamp", "subreddit", "title", "text")
_SCHEMA = Schema({name: [] for name in _FIELDS}, required=_FIELDS[:5])


def filter_corpus(corpus: Path, quality: QualityFilter, output: Path) -> Manifest:
    """Ids stay as they are, so labels of the whole corpus still fit."""
    manifest = open_corpus(corpus)
    if output.resolve().is_relative_to(corpus.resolve()):
        raise OutputError(output, "is, or lies in, the corpus", remedy="name a folder beside it")
    check_destination(output)
    table = read_table(corpus / POSTS, _SCHEMA)
    posts: dict[tuple[str, str], list[tuple[str, str]]] = {}
    for _, (user, timeline, time, subreddit) in table.rows(*_FIELDS[:2], *_FIELDS[3:5]):
        posts.setdefault((user, timeline), []).append((time, subreddit))
    size = sum(map(len, posts.values()))
    if manifest.counts and (last := manifest.counts[-1]).unit == "posts" and last.count != size:
        warn(f"{corpus / POSTS}: has {size:,} posts, but was written with {last.count:,}")
    kept = {
        key
        for key, own in posts.items()
        if quality.keeps([subreddit for _, subreddit in sorted(own, key=lambda post: post[0])])
    }
    if not kept:
        cause = f"the model rates none of its {len(posts):,} timelines good"
        raise InputError(corpus, cause, remedy="lower --threshold")
    counts = [
        Count(quality.step, "timelines", len(kept)),
        Count("in the filtered corpus", "users", len({user for user, _ in kept})),
        Count("in the filtered corpus", "posts", sum(len(posts[key]) for key in kept)),
    ]
    filtered = msgspec.structs.replace(
        manifest,
        written_by=f"cuespan {__version__}",
        settings=quality.added_to(manifest.settings),
        counts=[*manifest.counts, *counts],
    )
    rows = (cells for _, cells in table.rows(*_FIELDS) if cells[:2] in kept)
    write_corpus(output, (dict(zip(_FIELDS, cells, strict=True)) for cells in rows), filtered)
    return filtered
