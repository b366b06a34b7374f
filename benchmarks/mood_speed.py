"""The speed of `cuespan mood detect` as a whole process, as ratios within one run.

The peer is a process that only encodes the same posts with sentence-transformers. Both may use
every core. The posts are diary entries, each with a number of its own so that none is a repeat.
"""

import csv
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from itertools import cycle, islice
from pathlib import Path

from training.affect_network import CHECKPOINT
from training.arguments import parser
from training.mood_data import read_diaries

POSTS_PER_USER = 50
START = datetime(2024, 1, 1, tzinfo=UTC)
PEER = f"""
import csv, sys
from sentence_transformers import SentenceTransformer
with open(sys.argv[1], encoding="utf-8", newline="") as file:
    texts = [row["text"] for row in csv.DictReader(file)]
SentenceTransformer("{CHECKPOINT}", device="cpu").encode(texts)
"""


def write_posts(path: Path, texts: Sequence[str], count: int) -> Path:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["user_id", "timestamp", "text"])
        for index, text in enumerate(islice(cycle(texts), count)):
            user, day = divmod(index, POSTS_PER_USER)
            writer.writerow([f"u{user}", START + timedelta(days=day), f"{text} {index}"])
    return path


def seconds(*arguments: str | Path, offline: bool = True) -> float:
    """Offline, the peer spends no time asking the hub for news."""
    environment = {**os.environ, "HF_HUB_OFFLINE": "1"} if offline else None
    start = time.perf_counter()
    subprocess.run([sys.executable, *arguments], check=True, capture_output=True, env=environment)
    return time.perf_counter() - start


def detect(posts: Path) -> float:
    return seconds("-m", "cuespan", "mood", "detect", posts, "-o", posts.with_suffix(".jsonl"))


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--posts", type=int, default=3443, help="default: each entry once")
    arguments.add_argument("--repeats", type=int, default=2, help="the best time counts")
    options = arguments.parse_args()
    texts = [entry.text for entry in read_diaries(options.data)][: options.posts]
    with tempfile.TemporaryDirectory() as folder:
        warm_up, few, many = (
            write_posts(Path(folder) / f"{count}.csv", texts, count)
            for count in (1, options.posts, 10 * options.posts)
        )
        seconds("-c", PEER, warm_up, offline=False)
        detect(warm_up)
        turns = [(detect(few), seconds("-c", PEER, few)) for _ in range(options.repeats)]
        own, peer = map(min, zip(*turns, strict=True))
        tenfold = detect(many)
    print(f"{options.posts:,} posts, {os.cpu_count()} cores")
    print(f"mood detect            {own:6.1f} s")
    print(f"sentence-transformers  {peer:6.1f} s, {peer / own:.1f} times as long (target: 2)")
    print(f"ten times the posts    {tenfold:6.1f} s, {tenfold / own:.1f} times as long (limit: 11)")


if __name__ == "__main__":
    main()
