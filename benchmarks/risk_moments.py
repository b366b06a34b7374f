"""Whether moments of change reach the risk estimate, on invented timelines with a planted signal.

Everyone writes as many glad posts as low ones, so a bag of posts tells nothing. The level sets how
often the mood flips. In the control it does not. This says nothing about real people.
"""

import argparse
import random
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import pairwise

import cuespan
from cuespan import Post, Timeline
from cuespan.tasks.risk.systems import MOMENTS, NONE, PREDICTED, SYSTEMS

GLAD = ["I feel wonderful", "I am so happy", "I feel calm and content", "I am full of hope"]
LOW = ["I feel miserable", "I am so sad", "I feel empty and exhausted", "I am in despair"]
WHEN = ["today", "this morning", "after work", "tonight", "since lunch", "at home"]
STRETCHES = {"low": (1, 2), "moderate": (2, 3, 4), "severe": (4, 5)}  # of each mood; they overlap
POSTS_OF_EACH = 10


def invented(users: int, is_linked: bool, seed: int) -> list[Timeline]:
    sampler, start = random.Random(seed), datetime(2024, 1, 1, tzinfo=UTC)

    def lengths(count: int) -> list[int]:
        cuts = [0, *sorted(sampler.sample(range(1, POSTS_OF_EACH), count - 1)), POSTS_OF_EACH]
        return [end - begin for begin, end in pairwise(cuts)]

    found = []
    for user in range(users):
        level = list(STRETCHES)[user % len(STRETCHES)]
        count = sampler.choice(STRETCHES[level if is_linked else sampler.choice([*STRETCHES])])
        first, second = sampler.sample([GLAD, LOW], 2)
        pairs = zip(lengths(count), lengths(count), strict=True)
        moods = [mood for one, other in pairs for mood in [first] * one + [second] * other]
        posts = tuple(
            Post(
                id=str(at),
                text=f"{sampler.choice(mood)} {sampler.choice(WHEN)}.",
                timestamp=start + timedelta(days=at),
                label="IS" if at and mood is not moods[at - 1] else "O",
            )
            for at, mood in enumerate(moods)
        )
        name = f"u{user:03}"
        found.append(Timeline(id=name, user_id=name, posts=posts, original_risk_level=level))
    return found


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--system", nargs="+", choices=SYSTEMS, default=["default"])
    arguments.add_argument("--users", type=int, default=150)
    given = arguments.parse_args()
    linked, control = (invented(given.users, is_linked, seed=0) for is_linked in (True, False))
    bare = [replace(t, posts=tuple(replace(p, label=None) for p in t.posts)) for t in linked]
    for title, timelines, wanted in (
        ("planted link", linked, MOMENTS),
        ("planted link, shipped detector", bare, (NONE, PREDICTED)),
        ("control", control, MOMENTS),
    ):
        report = cuespan.benchmark("risk", timelines, systems=given.system, moments=wanted)
        print(f"{title}\n{report}\n", flush=True)


if __name__ == "__main__":
    main()
