"""Timelines with a rating for each post. A language model wrote and labelled those in files."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from zlib import crc32

from cuespan.timelines.timeline import Post, Timeline
from training.affect_data import INVENTED, Example, Part

_START = datetime(2024, 1, 1, tzinfo=UTC)
_DEV_ONE_IN = 5


@dataclass(frozen=True)
class Story:
    id: str
    days: Sequence[float]
    labels: Sequence[str]  # "O", or "IS" or "IE" with its direction, as in "IE-"
    posts: Sequence[Example]

    @property
    def part(self) -> Part:
        return self.posts[0].part

    @property
    def timeline(self) -> Timeline:
        posts = tuple(
            Post(id=str(at), text=post.text, timestamp=_START + timedelta(day), label=label[:2])
            for at, (day, label, post) in enumerate(
                zip(self.days, self.labels, self.posts, strict=True)
            )
        )
        return Timeline(id=self.id, user_id=self.id, posts=posts)


def read_stories(paths: Iterable[Path]) -> list[Story]:
    """Each begins with "# ID | sketch", and has lines of DAY|LABEL|MOOD|TELLS|TEXT."""
    stories = []
    for path in sorted(paths):
        for block in f"\n{path.read_text(encoding='utf-8')}".split("\n# ")[1:]:
            head, *lines = filter(None, block.split("\n"))
            days, labels, *fields = zip(*(line.split("|") for line in lines), strict=True)
            posts = [
                Example(text, "stories", float(mood), tells=int(tells) / 2)
                for mood, tells, text in zip(*fields, strict=True)
            ]
            stories.append(Story(head.split()[0], [*map(float, days)], labels, posts))
    return stories


def training_stories() -> list[Story]:
    """A fifth are "dev": the network never sees them, so they show how it errs on a stranger."""
    return [
        story
        if crc32(story.id.encode()) % _DEV_ONE_IN
        else replace(story, posts=[replace(post, part="dev") for post in story.posts])
        for story in read_stories(INVENTED.glob("timelines-*.txt"))
    ]
