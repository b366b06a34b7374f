"""The numbers that choose timelines, and the count of what each filter leaves."""

from dataclasses import asdict, dataclass
from fractions import Fraction
from typing import Any

from cuespan.corpus.folder import Count
from cuespan.timelines.subreddits import ANCHORS, MENTAL_HEALTH

MAX_USER_POSTS = 100_000  # One user's posts are held at once. An account with more is a program.


@dataclass(frozen=True, kw_only=True)
class Rules:
    """The defaults are those of Reddit-New. Every limit is inclusive."""

    method: str = "window"
    subreddits: frozenset[str] = MENTAL_HEALTH
    anchors: frozenset[str] = ANCHORS
    min_user_posts: int = 10
    days: int = 60
    min_posts: int = 10
    max_posts: int = 125
    min_share: Fraction = Fraction(17, 100)
    max_share: Fraction = Fraction(82, 100)
    all_anchors: bool = False
    sample: int | None = None
    seed: int = 0

    @property
    def entry_subreddits(self) -> frozenset[str]:
        """Only a user with ``entry_posts`` in these can have a timeline."""
        return self.anchors if self.method == "anchor" else self.subreddits

    @property
    def entry_posts(self) -> int:
        return 1 if self.method == "anchor" else max(self.min_user_posts, 1)

    def settings(self) -> dict[str, Any]:
        return asdict(self) | {
            "subreddits": sorted(self.subreddits),
            "anchors": sorted(self.anchors),
            "min_share": float(self.min_share),
            "max_share": float(self.max_share),
        }


METHODS = {
    "window": Rules(),
    "anchor": Rules(
        method="anchor", min_user_posts=0, days=30, min_share=Fraction(0), max_share=Fraction(1)
    ),
}


@dataclass
class Step:
    name: str
    unit: str
    left: int = 0

    def passes(self, test: bool) -> bool:
        self.left += test
        return test


class Funnel:
    """Steps are reported in the order in which they are added."""

    def __init__(self) -> None:
        self._steps: list[Step] = []

    def add(self, name: str, unit: str, left: int = 0, *, applies: bool = True) -> Step:
        step = Step(name, unit, left)
        if applies:
            self._steps.append(step)
        return step

    def counts(self) -> list[Count]:
        return [Count(step.name, step.unit, step.left) for step in self._steps]
