"""From timelines and papers to screens of work. Labels in the input are never copied."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import msgspec

from cuespan.corpus.annotation.schema import Job, StoredPaper, StoredPost, StoredPosts
from cuespan.errors import InputError, PathLike, warn
from cuespan.files.paths import find_files
from cuespan.papers.paper import Paper
from cuespan.timelines.readers import collect_timelines
from cuespan.timelines.timeline import Post, Timeline

DEFAULT_ANCHOR = "SuicideWatch"
POSTS_PER_PASS = 5
MAX_POSTS = 10_000
MAX_SCREEN_SIZE = 20 << 20

_UNITS = {"quality": "timeline", "moments": "timeline", "risk": "user", "spans": "paper"}


@dataclass
class Items:
    """The stored content of each part of each timeline, user or paper, and what was unusable."""

    job: Job
    contents: dict[str, list[bytes]] = field(default_factory=dict, repr=False)
    errors: list[InputError] = field(default_factory=list)

    def add(self, source: PathLike, key: str, parts: Iterable[StoredPosts | StoredPaper]) -> None:
        key = key.encode(errors="backslashreplace").decode()  # A file's name need not be UTF-8.
        encoded = [msgspec.json.encode(part) for part in parts]
        if key in self.contents:
            self.refuse(source, key, "this id is taken by an earlier one, so it is left out")
        elif max(map(len, encoded)) > MAX_SCREEN_SIZE:
            self.refuse(source, key, f"is larger than the limit of {MAX_SCREEN_SIZE >> 20} MB")
        else:
            self.contents[key] = encoded

    def refuse(self, source: PathLike, key: str, cause: str) -> None:
        self.errors.append(InputError(source, cause, f"{unit_of(self.job)} {key}"))


def unit_of(job: Job) -> str:
    return _UNITS[job]


def read_items(
    job: Job,
    paths: Sequence[PathLike],
    *,
    anchors: Sequence[str] | None = (),
    columns: Mapping[str, str] | None = None,
    day_first: bool | None = None,
) -> Items:
    """``anchors`` are the subreddits whose posts the risk job shows; ``None`` shows every post.

    With none named it is SuicideWatch, unless the input names no subreddit at all.
    """
    items = Items(job)
    if job == "spans":
        _add_papers(items, paths)
        return items
    timelines, items.errors = collect_timelines(paths, columns=columns, day_first=day_first)
    source = ", ".join(map(str, paths[:2])) + ("…" if paths[2:] else "")
    if job == "risk":
        _add_users(items, source, timelines, anchors)
        return items
    for timeline in timelines:
        if not timeline.posts:
            items.refuse(source, timeline.id, "has no posts")
        elif len(timeline.posts) > MAX_POSTS:
            items.refuse(source, timeline.id, f"has more than the limit of {MAX_POSTS:,} posts")
        else:
            posts = tuple(map(_stored_post, timeline.posts))
            items.add(source, timeline.id, [StoredPosts(timeline.user_id, posts)])
    return items


def _stored_post(post: Post) -> StoredPost:
    return StoredPost(post.id, post.text, post.timestamp, post.subreddit)


def _subreddit_key(name: str | None) -> str:
    return (name or "").strip().casefold().strip("/").removeprefix("r/")


def _add_users(
    items: Items, source: str, timelines: Sequence[Timeline], anchors: Sequence[str] | None
) -> None:
    if anchors is not None and not anchors:
        if any(post.subreddit for timeline in timelines for post in timeline.posts):
            anchors = [DEFAULT_ANCHOR]
        elif timelines:
            anchors = None
            warn(f"{source}: names no subreddit, so every post is shown as an anchor post")
    wanted = {_subreddit_key(name) for name in anchors or ()}
    # As keys, so that a post in two of a user's timelines is shown once.
    users: dict[str, dict[StoredPost, None]] = defaultdict(dict)
    for timeline in timelines:
        users[timeline.user_id] |= {
            _stored_post(post): None
            for post in timeline.posts
            if anchors is None or _subreddit_key(post.subreddit) in wanted
        }
    for user_id, found in users.items():
        posts = list(found)
        if all(post.timestamp for post in posts):
            posts.sort(key=lambda post: post.timestamp or 0)
        if posts:
            items.add(source, user_id, (StoredPosts(user_id, part) for part in _passes(posts)))
    without = sum(not posts for posts in users.values())
    places = " or ".join(anchors or ["any subreddit"])
    if without and without == len(users):
        remedy = "name other subreddits with --anchor, or show every post with --all-posts"
        items.errors.append(InputError(source, f"has no post in {places}", remedy=remedy))
    elif without:
        warn(f"{source}: users left out for having no post in {places}: {without:,}")


def _passes(posts: Sequence[StoredPost]) -> Iterator[tuple[StoredPost, ...]]:
    """As few as will do, and even, so that no last post is judged without context."""
    count = math.ceil(len(posts) / POSTS_PER_PASS)
    for index in range(count):
        yield tuple(posts[index * len(posts) // count : (index + 1) * len(posts) // count])


def _add_papers(items: Items, paths: Sequence[PathLike]) -> None:
    from cuespan.papers.readers import papers_or_errors

    for file in find_files(paths):
        for paper in (
            [file] if isinstance(file, InputError) else papers_or_errors(file, prose_only=True)
        ):
            if isinstance(paper, InputError):
                items.errors.append(paper)
            elif (stored := _stored_paper(paper)).sentences:
                items.add(paper.source, paper.id, [stored])
            else:
                items.refuse(paper.source, paper.id, "has no title and no prose")


def _stored_paper(paper: Paper) -> StoredPaper:
    from cuespan.papers.sentences import split_sentences  # Its model is slow to load.

    return StoredPaper(
        paper.title,
        paper.text,
        tuple((part.heading, part.level, part.start, part.end) for part in paper.sections),
        tuple((paragraph.start, paragraph.end) for paragraph in paper.paragraphs),
        tuple((sentence.start, sentence.end) for sentence in split_sentences(paper)),
    )
