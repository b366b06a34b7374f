"""Whether scoring is linear in the posts, and what the bootstrap costs beside it.

Exits with 1 if a target is missed. Times are CPU seconds, and the labels are random.
"""

import argparse
import random
import sys
import tempfile
import time
from pathlib import Path

from cuespan.scoring.result import Sampling, result_of
from cuespan.submissions.score import read_gold
from cuespan.submissions.settings import Settings

MOST_GROWTH = 1.5  # in the time of one post, from a tenth of the posts to all
MOST_BOOTSTRAP = 3.0  # in scoring runs


def write_labels(path: Path, posts: int, length: int, seed: int) -> Path:
    generator = random.Random(seed)
    label = "O"
    with path.open("w", encoding="utf-8") as stream:
        stream.write("timeline_id,post_id,label\n")
        for post in range(posts):
            if generator.random() < 0.4:
                label = generator.choice(("O", "O", "O", "IE", "IS"))
            stream.write(f"t{post // length},p{post},{label}\n")
    return path


def measure(folder: Path, posts: int, length: int) -> tuple[float, float]:
    """The time of one scoring run from files, and of 1,000 resamples."""
    gold = write_labels(folder / "gold.csv", posts, length, 0)
    predicted = write_labels(folder / "predicted.csv", posts, length, 1)
    start = time.process_time()
    judgement = read_gold(gold, Settings()).judge(predicted)
    result_of(judgement, "")
    scored = time.process_time()
    result_of(judgement, "", Sampling(1000))
    return scored - start, time.process_time() - scored


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--posts", type=int, default=1_000_000)
    most = parser.parse_args().posts
    missed = False
    with tempfile.TemporaryDirectory() as folder:
        measure(Path(folder), 100, 10)  # Imports are paid for here.
        for shape, length in {"50 posts a user": 50, "one timeline": most}.items():
            each = []
            for posts in (most // 1000, most // 10, most):
                scoring, bootstrap = measure(Path(folder), posts, length)
                each.append(scoring / posts)
                missed |= bootstrap > MOST_BOOTSTRAP * scoring
                print(
                    f"{shape}, {posts:,} posts: scoring {scoring:.3f} s, "
                    f"bootstrap {bootstrap:.3f} s ({bootstrap / scoring:.2f} of it)"
                )
            growth = each[-1] / each[-2]
            missed |= growth > MOST_GROWTH
            print(f"{shape}: time of one post at ten times the posts: {growth:.2f} times")
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
