"""``catalog add`` on all the Anthology's abstracts, against embedding each with MiniLM-L6.

Both are timed in CPU seconds on one thread, so the ratio holds on a busy machine. The command's
time includes its start, its worker and the loading of models; the peer's is for encoding alone.
"""

import gzip
import json
import os
import random
import subprocess
import sys
import time
from pathlib import Path

from training.arguments import parser

ABSTRACTS = Path("anthology", "abstracts-2016-2025.jsonl.gz")


def our_seconds(catalog: Path, abstracts: Path) -> float:
    before = os.times()
    command = [sys.executable, "-m", "cuespan", "catalog", "add", catalog, abstracts, "--jobs", "1"]
    subprocess.run(command, check=True)
    after = os.times()
    return (
        after.children_user + after.children_system - before.children_user - before.children_system
    )


def peer_seconds(texts: list[str]) -> float:
    import torch
    from sentence_transformers import SentenceTransformer

    torch.set_num_threads(1)
    model = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", device="cpu")
    model.encode(texts[:8])
    seconds = []
    # The peer gets its best: padding costs more in a small sample than in the whole file.
    for batch_size in (1, 8, 32):
        started = time.process_time()
        model.encode(texts, batch_size=batch_size)
        seconds.append(time.process_time() - started)
    return min(seconds)


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("catalog", type=Path, help="a new file, for the other benchmarks")
    arguments.add_argument("--sample", type=int, default=256, help="records that the peer embeds")
    options = arguments.parse_args()
    if options.catalog.exists() or os.name != "posix":
        arguments.error("name a file that does not exist, on Linux or macOS")
    with gzip.open(options.data / ABSTRACTS) as lines:
        texts = [f"{record['title']} {record['abstract']}" for record in map(json.loads, lines)]
    ours = our_seconds(options.catalog, options.data / ABSTRACTS)
    sample = random.Random(0).sample(texts, options.sample)
    theirs = peer_seconds(sample) * len(texts) / len(sample)
    print(f"{len(texts):,} records. catalog add: {ours:.0f} s. Embedding: {theirs:.0f} s.")
    print(f"{theirs / ours:.1f} times faster")


if __name__ == "__main__":
    main()
