"""From one user's posts to that user's timelines."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import accumulate, groupby, islice
from operator import attrgetter

from cuespan.corpus.timelines.passes import NOBODY, Kept
from cuespan.corpus.timelines.rules import MAX_USER_POSTS, Funnel, Rules
from cuespan.errors import warn
from cuespan.timelines.subreddits import plain_name

_DAY = 86_400
_PLACEHOLDER = re.compile(
    r"\[ ?(deleted( by user)?|removed( by (reddit|mod).{0,200}| by \w+)?) ?\]", re.IGNORECASE
)
_ESCAPES = {"&lt;": "<", "&gt;": ">", "&amp;": "&", "&amp;#x200B;": "", "&#x200B;": ""}
_ESCAPE = re.compile("|".join(reversed(_ESCAPES)))


class Chooser:
    """Adds its steps to ``funnel``, and counts in them as it goes."""

    def __init__(self, rules: Rules, funnel: Funnel) -> None:
        self._rules = rules
        is_anchored = rules.method == "anchor"
        self._posts = funnel.add("by these users, in any subreddit", "posts")
        self._with_text = funnel.add("with a title or text", "posts")
        self._distinct = funnel.add("without duplicates", "posts")
        self._users = funnel.add(f"still with {self._demand()}", "users")
        self._periods = funnel.add(
            f"of {rules.days:,} days" + " each side of an anchor post" * is_anchored, "periods"
        )
        self._sized = funnel.add(
            f"with {rules.min_posts:,} to {rules.max_posts:,} posts", "periods"
        )
        self._mixed = funnel.add(
            f"with {_percent(rules.min_share)} to {_percent(rules.max_share)} in mental-health "
            "subreddits",
            "periods",
            applies=rules.min_share > 0 or rules.max_share < 1,
        )
        self._whole = funnel.add(
            "with all of the user's anchor posts", "periods", applies=rules.all_anchors
        )
        self._apart = funnel.add("without overlaps", "timelines")

    def _demand(self) -> str:
        posts = f"{self._rules.min_user_posts:,} or more mental-health posts"
        if self._rules.method == "window":
            return posts
        return "an anchor post" + f" and {posts}" * bool(self._rules.min_user_posts)

    def timelines(self, posts: Iterable[Kept]) -> Iterator[Sequence[Kept]]:
        """``posts`` are in order of author, then of time."""
        programs, entry = 0, self._rules.entry_subreddits
        for author, own in groupby(posts, attrgetter("author")):
            history = list(islice(own, MAX_USER_POSTS))
            entries = sum(plain_name(post.subreddit) in entry for post in history)
            rest = Counter(plain_name(post.subreddit) in entry for post in own)  # noqa: B031
            if author.lower() in NOBODY or entries + rest[True] < self._rules.entry_posts:
                continue  # The Bloom filter let this one through by chance.
            if rest:
                programs += 1
            else:
                yield from self._of_user(history)
        if programs:
            warn(f"accounts left out for having over {MAX_USER_POSTS:,} posts: {programs:,}")

    def _of_user(self, history: list[Kept]) -> Iterator[Sequence[Kept]]:
        rules = self._rules
        self._posts.left += len(history)
        for post in history:
            post.title, post.text = _words(post.title), _words(post.text)
        history = [post for post in history if post.title or post.text]
        self._with_text.left += len(history)
        history = _without_duplicates(history)
        self._distinct.left += len(history)
        names = [plain_name(post.subreddit) for post in history]
        # How many of the posts before each place are of the kind.
        mental = [0, *accumulate(name in rules.subreddits for name in names)]
        anchors = [0, *accumulate(name in rules.anchors for name in names)]
        is_anchored = rules.method == "anchor"
        has_enough = mental[-1] >= rules.min_user_posts
        if not self._users.passes(has_enough and (anchors[-1] > 0 or not is_anchored)):
            return
        times, span = [post.time for post in history], rules.days * _DAY
        taken = reach = 0  # where the last timeline ends, and the last period tried
        for index, time in enumerate(times):
            if is_anchored:
                if names[index] not in rules.anchors:
                    continue
                start, end = bisect_left(times, time - span), bisect_right(times, time + span)
            else:
                start, end = index, bisect_left(times, time + span)
                # A mere part of the last period would let any burst be trimmed until it fits.
                if start < taken or end == reach:
                    continue
                reach = end
            self._periods.left += 1
            size = end - start
            if (
                self._sized.passes(rules.min_posts <= size <= rules.max_posts)
                and self._mixed.passes(
                    rules.min_share
                    <= Fraction(mental[end] - mental[start], size)
                    <= rules.max_share
                )
                and self._whole.passes(
                    not rules.all_anchors or anchors[end] - anchors[start] == anchors[-1]
                )
                and self._apart.passes(start >= taken)
            ):
                taken = end
                yield history[start:end]


def _words(text: str) -> str:
    """The text as it was written: without Reddit's escapes, and empty for a placeholder."""
    if "&" in text:
        text = _ESCAPE.sub(lambda match: _ESCAPES[match[0]], text)
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    text = text.strip()
    return "" if _PLACEHOLDER.fullmatch(text) else text


def _without_duplicates(history: list[Kept]) -> list[Kept]:
    """Copies agree in two of id, time and content. The longest stays, as the others lost text."""
    seen: set[tuple[object, ...]] = set()
    kept = []
    for index in sorted(range(len(history)), key=lambda index: -len(history[index].text)):
        post = history[index]
        content = (plain_name(post.subreddit), post.title, post.text)
        marks: list[tuple[object, ...]] = [(post.time, content)]
        if post.id:
            marks += [(post.id, post.time), (post.id, content)]
        if seen.isdisjoint(marks):
            kept.append(index)
        seen.update(marks)
    return [history[index] for index in sorted(kept)]


def _percent(share: Fraction) -> str:
    return f"{float(share * 100):g}%"
