"""The speed of reading PDFs on one core, as ratios within one run.

Every job starts from the file and is timed by the wall clock, after a warm-up that loads the
models. The jobs take turns on each file, so a busy machine slows them alike.
"""

import os
import time
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from pathlib import Path

# Set before the numerical libraries load, which is when they size their thread pools.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", RAYON_NUM_THREADS="1")
if hasattr(os, "sched_setaffinity"):
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})

import pypdfium2

import cuespan
from cuespan.errors import InputError
from cuespan.papers.sentences import split_sentences
from training.arguments import parser

Job = Callable[[Path], object]


def bare_dump(path: Path) -> list[str]:
    with pypdfium2.PdfDocument(path) as document:
        return [page.get_textpage().get_text_range() for page in document]


def sentences(path: Path) -> object:
    return split_sentences(cuespan.read_paper(path, prose_only=True))


def description(path: Path) -> object:
    return cuespan.extract_task(path, force=True)


def prose(path: Path) -> object:
    return cuespan.read_paper(path, prose_only=True)


def pdfplumber(path: Path) -> object:
    import pdfplumber

    with pdfplumber.open(path) as document:
        return [(page.extract_text(), page.extract_tables()) for page in document.pages]


def pymupdf4llm(path: Path) -> object:
    import pymupdf4llm

    return pymupdf4llm.to_markdown(str(path), use_ocr=False)  # OCR would only slow it


def seconds_per_file(
    jobs: Sequence[Job], paths: Sequence[Path], clock: Callable[[], float]
) -> list[float]:
    for job in jobs:
        job(paths[0])
    totals = [0.0] * len(jobs)
    for path in paths:
        for index, job in enumerate(jobs):
            start = clock()
            job(path)
            totals[index] += clock() - start
    return [total / len(paths) for total in totals]


def is_readable(path: Path) -> bool:
    try:
        cuespan.read_paper(path, prose_only=True)
    except InputError:
        return False
    return True


def spread(paths: list[Path], count: int) -> list[Path]:
    return paths[:: max(len(paths) // count, 1)][:count]


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--papers", type=int, default=60, help="evenly spaced in the corpus")
    arguments.add_argument("--peer-papers", type=int, default=5, help="of those, for pymupdf4llm")
    arguments.add_argument("--plumber-papers", type=int, default=15, help="and for pdfplumber")
    arguments.add_argument("--cpu-time", action="store_true", help="time by CPU, not by the clock")
    options = arguments.parse_args()
    clock = time.process_time if options.cpu_time else time.perf_counter
    folder = options.data / "nlpsharedtasks" / "shared-task-corpus" / "pdf-dataset"
    paths = list(filter(is_readable, spread(sorted(folder.glob("*.pdf")), options.papers)))
    if not paths:
        arguments.error(f"no PDFs in {folder}")

    jobs = {
        "Prose": prose,
        "Sections and sentences": sentences,
        "Prose, tables, footnotes and links": cuespan.read_paper,
        "Description": description,
    }
    dump, *times = seconds_per_file([bare_dump, *jobs.values()], paths, clock)
    print(f"{len(paths)} PDFs; PDFium's bare text dump takes {1000 * dump:.0f} ms each")
    for name, seconds in zip(jobs, times, strict=True):
        print(f"{name}: {1000 * seconds:.0f} ms, {seconds / dump:.2f} times")
    # The model remembers sentences, so a second description of a paper would be too quick.
    everything = times[3] + times[2] - times[0]
    print(f"Description, plus what tables, footnotes and links add: {everything / dump:.2f} times")
    for peer, count in ((pdfplumber, options.plumber_papers), (pymupdf4llm, options.peer_papers)):
        if not count or not find_spec(peer.__name__):
            print(f"Against {peer.__name__}: not run; it is in the 'peers' dependency group")
            continue
        sample = spread(paths, count)
        ours, theirs = seconds_per_file([cuespan.read_paper, peer], sample, clock)
        print(
            f"Prose and tables, against {peer.__name__} ({theirs:.1f} s each, {len(sample)} PDFs): "
            f"{theirs / ours:.1f} times faster"
        )


if __name__ == "__main__":
    main()
