"""How ``papers extract`` scales: two jobs against one, and memory at ten times the papers.

Memory is the peak of the summed resident sizes of the command and all its workers. Two cores
may share their circuits, so the machine's own ceiling is measured too: the time of two unrelated
one-job runs at once, each with half of the papers.
"""

import gzip
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

import psutil

from training.arguments import parser


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def extract(source: Path, output: Path, jobs: int) -> Cost:
    command = [
        "-m",
        "cuespan",
        "papers",
        "extract",
        source,
        "--force",
        "-j",
        str(jobs),
        "-o",
        output,
    ]
    started, peak = time.perf_counter(), 0
    process = psutil.Popen([sys.executable, *command], stderr=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            tree = [process, *process.children(recursive=True)]
            peak = max(peak, sum(member.memory_info().rss for member in tree))
        time.sleep(0.5)  # Looking takes time from the workers.
    if process.returncode not in (0, 1):
        sys.exit(f"papers extract {source} ended with status {process.returncode}")
    return Cost(time.perf_counter() - started, peak / 2**20)


def seconds_side_by_side(source: Path, folder: Path) -> float:
    with ThreadPoolExecutor(2) as pool:
        runs = [pool.submit(extract, source, folder / f"{side}.jsonl", 1) for side in "ab"]
    return max(run.result().seconds for run in runs)


def copy_pdfs(data: Path, count: int, folder: Path) -> Path:
    pdfs = sorted((data / "nlpsharedtasks").rglob("*.pdf"))
    if not pdfs:
        sys.exit(f"{data} holds no nlpsharedtasks/; see docs/benchmarks.md")
    folder.mkdir()
    for number, pdf in enumerate(islice(cycle(pdfs), count)):
        shutil.copyfile(pdf, folder / f"{number:06}.pdf")
    return folder


def copy_abstracts(data: Path, count: int, file: Path) -> Path:
    with (
        gzip.open(data / "anthology/abstracts-2016-2025.jsonl.gz") as lines,
        file.open("wb") as copy,
    ):
        copy.writelines(islice(lines, count))
    return file


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--pdfs", type=int, default=508, help="in the larger batch")
    arguments.add_argument("--abstracts", type=int, default=5_000, help="in the larger batch")
    options = arguments.parse_args()
    kinds = {
        "PDFs": (copy_pdfs, options.pdfs),
        "abstracts in one file": (copy_abstracts, options.abstracts),
    }
    for kind, (copy, count) in kinds.items():
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            many = copy(options.data, count, folder / "many")
            few = extract(copy(options.data, count // 10, folder / "few"), folder / "0.jsonl", 2)
            one, two = (extract(many, folder / f"{jobs}.jsonl", jobs) for jobs in (1, 2))
            if (folder / "1.jsonl").read_bytes() != (folder / "2.jsonl").read_bytes():
                sys.exit("one job and two jobs wrote different records")
            apart = seconds_side_by_side(copy(options.data, count // 2, folder / "half"), folder)
        print(f"{count:,} {kind}")
        print(
            f"  two jobs against one: {one.seconds / two.seconds:.2f} times faster"
            f" ({one.seconds:.1f} s, {two.seconds:.1f} s; target at least 1.7)"
        )
        print(f"  this machine's ceiling: {one.seconds / apart:.2f} times ({apart:.1f} s)")
        print(
            f"  memory at ten times the papers: {two.megabytes / few.megabytes:.2f} times"
            f" ({few.megabytes:.0f} MB, {two.megabytes:.0f} MB; target at most 1.2)"
        )


if __name__ == "__main__":
    main()
