"""Chosen timelines wait on disk, while only a short line for each is sorted."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from itertools import groupby, islice
from pathlib import Path
from typing import BinaryIO

import msgspec

from cuespan.corpus.timelines.masking import mask, mask_subreddit
from cuespan.corpus.timelines.passes import Kept
from cuespan.corpus.timelines.pseudonyms import Pseudonyms
from cuespan.corpus.timelines.rules import Funnel, Rules
from cuespan.corpus.timelines.sorting import merge_runs, sorted_lines, write_runs
from cuespan.files.records import Record
from cuespan.timelines.readers.rows import MAX_POST_CHARACTERS


class Spool:
    """Drops duplicates, draws the sample, and gives the posts in order of pseudonym."""

    def __init__(self, file: BinaryIO, folder: Path, pseudonyms: Pseudonyms) -> None:
        self._file, self._folder, self._pseudonyms = file, folder, pseudonyms
        self._runs: list[Path] = []

    def fill(self, timelines: Iterable[Sequence[Kept]], rules: Rules, funnel: Funnel) -> int:
        """The number of timelines that are left."""
        distinct = funnel.add("without duplicates", "timelines")
        sampled = funnel.add(
            f"sampled with seed {rules.seed}", "timelines", applies=bool(rules.sample)
        )
        users, posts = funnel.add("in the corpus", "users"), funnel.add("in the corpus", "posts")
        by_content = sorted_lines((self._put(each, rules.seed) for each in timelines), self._folder)

        def originals() -> Iterator[bytes]:
            for _, copies in groupby(by_content, lambda line: line.split()[0]):
                distinct.left += 1
                yield next(copies).split(maxsplit=2)[2]  # the earliest

        drawn = islice(sorted_lines(originals(), self._folder), rules.sample)
        self._runs = write_runs(([line.split(maxsplit=1)[1]] for line in drawn), self._folder)
        for _, entries in groupby(self._entries(), lambda entry: entry[0]):
            users.left += 1
            for entry in entries:
                sampled.left += 1
                posts.left += int(entry[2])
        return sampled.left

    def _put(self, posts: Sequence[Kept], seed: int) -> bytes:
        """Each sort takes its key off the front of the line. The draw ignores the secret key."""
        first, offset = posts[0], self._file.tell()
        self._file.write(msgspec.json.encode(posts) + b"\n")
        content = _digest([(post.title, post.text) for post in posts])
        lot = _digest([seed, first.author, first.time])
        start, user = f"{first.time:010}", self._pseudonyms.user(first.author)
        copy = f"{start}{_digest(first.author)}"
        return f"{content} {copy} {lot} {user} {start} {len(posts)} {offset}\n".encode()

    def _entries(self) -> Iterator[list[bytes]]:
        return map(bytes.split, merge_runs(self._runs, self._folder))

    def records(self) -> Iterator[Record]:
        names = self._pseudonyms
        for user, _, _, offset in self._entries():
            self._file.seek(int(offset))
            posts = msgspec.json.decode(self._file.readline(), type=list[Kept])
            author = posts[0].author
            timeline = names.timeline(author, posts[0].time, posts[-1].time, len(posts))
            for post in posts:
                identity = post.id or _digest([post.subreddit, post.title, post.text])
                moment = datetime.fromtimestamp(post.time, UTC)
                title = mask(post.title, author)[: MAX_POST_CHARACTERS // 2]
                yield {
                    "user_id": user.decode(),
                    "timeline_id": timeline,
                    "post_id": names.post(author, post.time, identity),
                    "timestamp": f"{moment:%Y-%m-%dT%H:%M:%SZ}",
                    "subreddit": mask_subreddit(post.subreddit, author),
                    "title": title,
                    "text": mask(post.text, author)[: MAX_POST_CHARACTERS - len(title) - 1],
                }


def _digest(value: object) -> str:
    return hashlib.blake2b(msgspec.json.encode(value), digest_size=16).hexdigest()
