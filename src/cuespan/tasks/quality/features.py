"""The timeline features of Tsakalidis et al. (2022), section 3.2. None looks at the text."""

from collections import Counter
from collections.abc import Collection, Sequence
from statistics import fmean

from cuespan.timelines.subreddits import plain_name

_NAMED = ("SuicideWatch", "depression", "AskReddit")

FEATURES = (
    "posts",
    "share in mental-health subreddits",
    *(f"share in {name}" for name in _NAMED),
    "posts until a subreddit recurs",
)


def timeline_features(subreddits: Sequence[str], mental_health: Collection[str]) -> list[float]:
    """From the subreddit of each post, in time order."""
    names = list(map(plain_name, subreddits))
    last_seen: dict[str, int] = {}
    gaps = []
    for index, name in enumerate(names):
        if name in last_seen:
            gaps.append(index - last_seen[name])
        last_seen[name] = index
    counts, size = Counter(names), len(names)
    return [
        size,
        sum(name in mental_health for name in names) / size,
        *(counts[name.lower()] / size for name in _NAMED),
        fmean(gaps or [size]),  # If none recurs, the wait outlasts the timeline.
    ]
