"""Both passes of ``corpus timelines`` beside a ``json.loads`` loop and bare decompression.

The dump is invented: records of about 60 fields, packed as Pushshift packs them. Times are CPU
seconds of one process, so the ratios are per core and hold on a busy machine.

Every reader waits for the system to hand over the pages of zstd's window. A real dump is many
times its window and pays that once; a dump of 2 GB pays it throughout. User time leaves it out,
and so does a smaller ``--window-log``.
"""

import argparse
import io
import json
import os
import random
import string
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from itertools import accumulate
from pathlib import Path

from cuespan.corpus.timelines.bloom_filter import make_bloom_filter
from cuespan.corpus.timelines.dump import Layout
from cuespan.corpus.timelines.passes import FindAuthors, KeepPosts, Task, count_authors
from cuespan.corpus.timelines.sorting import merge_runs
from cuespan.corpus.timelines.unpacking import blocks
from cuespan.timelines.subreddits import MENTAL_HEALTH
from tests import invented_dumps

TARGET = 3
LEAST_POSTS = 10


def invent_records(seed: int = 0) -> Iterator[dict | bytes]:
    """One post in 25 is by a regular of the mental-health subreddits; on Reddit it is fewer."""
    chance = random.Random(seed)

    def names(count: int, shortest: int, longest: int) -> list[str]:
        sizes = (chance.randint(shortest, longest) for _ in range(count))
        return ["".join(chance.choices(string.ascii_lowercase, k=size)) for size in sizes]

    def zipf(items: list[str]) -> Callable[[int], list[str]]:
        weights = list(accumulate(1 / (rank + 3) for rank in range(len(items))))
        return lambda count: chance.choices(items, cum_weights=weights, k=count)

    marks = ["it’s", '"so"', "\n\n", "&gt;", "🙂", "u/invented", "https://example.org/a"]
    words = zipf([*names(60, 1, 4), *marks, *names(30_000, 3, 10)])
    subreddits, crowd = zipf(names(20_000, 4, 16)), names(400_000, 6, 18)
    regulars, support = names(1000, 8, 18), sorted(MENTAL_HEALTH)
    for number in range(sys.maxsize):
        if number % 100_000 == 99_999:
            yield b'{"author":"broken","body":"cut'
        is_regular = chance.random() < 0.04
        author = chance.choice(regulars if is_regular else crowd)
        is_support = chance.random() < (0.4 if is_regular else 0.003)
        text = " ".join(words(min(int(chance.lognormvariate(3, 1.1)) + 1, 1500)))
        if chance.random() < 0.08:
            author = text = "[deleted]"
        yield invented_dumps.post(
            author,
            chance.choice(support) if is_support else subreddits(1)[0],
            invented_dumps.START + number,
            text,
            title=" ".join(words(9)) if chance.random() < 0.15 else None,
        )


def write_dump(path: Path, size: int, window_log: int) -> None:
    with invented_dumps.open_dump(path, window_log=window_log) as stream:
        for record in invent_records():
            if (size := size - stream.write(invented_dumps.line(record))) <= 0:
                return


def loads_loop(dump: Path) -> Counter[str]:
    """The usual script. Lines of text are quicker for it than lines of bytes."""
    authors: Counter[str] = Counter()
    options = {invented_dumps.zstd.DecompressionParameter.window_log_max: 31}
    with invented_dumps.zstd.open(dump, options=options) as stream:
        for line in io.TextIOWrapper(io.BufferedReader(stream, 1 << 16), "utf-8", newline="\n"):
            try:
                record = json.loads(line)
            except ValueError:
                continue
            if record["subreddit"].lower() in MENTAL_HEALTH and record["author"] != "[deleted]":
                authors[record["author"]] += 1
    return authors


def measure(dump: Path, folder: Path, repeats: int) -> None:
    seconds: dict[str, list[tuple[float, float]]] = {}

    def timed(name: str, call: Callable[[], object]):
        start, user = time.process_time(), os.times().user
        result = call()
        seconds.setdefault(name, []).append((time.process_time() - start, os.times().user - user))
        return result

    def first_pass() -> Counter[str]:
        scanned = FindAuthors(MENTAL_HEALTH, Layout())(Task(dump, folder))
        lines = merge_runs([folder / name for name in scanned.runs], folder)
        return Counter(dict(count_authors(lines)))

    for _ in range(repeats):
        size = timed("bare decompression", lambda: sum(map(len, blocks(dump))))
        expected = timed("json.loads loop", partial(loads_loop, dump))
        if timed("pass 1: finding users", first_pass) != expected:
            sys.exit("the first pass and the loop count different authors")
        regulars = (author for author, posts in expected.items() if posts >= LEAST_POSTS)
        (folder / "bloom_filter").write_bytes(make_bloom_filter(regulars))
        second_pass = partial(KeepPosts(folder / "bloom_filter", Layout()), Task(dump, folder))
        scanned = timed("pass 2: gathering posts", second_pass)
    kept = sum(1 for _ in merge_runs([folder / name for name in scanned.runs], folder))
    print(
        f"{size / 1e9:.2f} GB, packed to {dump.stat().st_size / 1e6:,.0f} MB;"
        f" {scanned.tally.lines:,} lines, {scanned.tally.broken:,} broken, {kept:,} gathered"
    )
    print(f"{f'best of {repeats}':<24}{'CPU s':>8}{'MB/s':>8}{'x loop':>8}{'x, user time':>14}")
    loop, loop_user = min(seconds["json.loads loop"])
    for name, times in seconds.items():
        total, user = min(times)
        verdict = f"  target {TARGET}: {'met' if loop / total >= TARGET else 'MISSED'}"
        print(
            f"{name:<24}{total:>8.2f}{size / 1e6 / total:>8.0f}{loop / total:>8.2f}"
            f"{loop_user / user:>14.2f}{verdict * name.startswith('pass')}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gigabytes", type=float, default=2.2, help="unpacked")
    parser.add_argument("--window-log", type=int, default=31, help="31 is Pushshift's 2 GiB")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--dump", type=Path, help="a .zst to measure; made and kept if missing")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        dump = arguments.dump or Path(name, "dump.zst")
        if not dump.exists():
            write_dump(dump, int(arguments.gigabytes * 1e9), arguments.window_log)
        measure(dump, Path(name), arguments.repeats)


if __name__ == "__main__":
    main()
