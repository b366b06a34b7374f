"""How well the main table of results is read in 40 test papers, beside two other readers.

The tables are model-labelled from page images, and stored as hashes of their cells. Cells are
compared in lower case and without spaces. Each reader is scored on the best-matching table that it
finds on the labelled page; pdfplumber gets the better of its two strategies for each paper.

- Winner: one row has the winner's name in one cell, and the score at the start of another.
- Cells: F1 over a table's cells that are not empty, averaged over the papers.
- Neighbours: the same over pairs of a cell and the next in its row, so rows must be right too.
"""

import hashlib
import json
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from importlib.util import find_spec
from itertools import combinations, pairwise
from pathlib import Path
from statistics import mean

import cuespan
from training.arguments import parser

LABELS = Path(__file__).parent / "labels" / "pdf_tables.jsonl"

Rows = Sequence[Sequence[str | None]]
_SAME = str.maketrans("–—−‐∗⋆’", "----**'")


def digest(cell: str) -> str:
    text = "".join(unicodedata.normalize("NFKC", cell).translate(_SAME).lower().split())
    return hashlib.blake2b(text.encode(), digest_size=3).hexdigest() if text else ""


def by_cuespan(path: Path, page: int) -> list[Rows]:
    return [table.rows for table in cuespan.read_paper(path).tables if table.page == page]


def by_pdfplumber(path: Path, page: int) -> list[Rows]:
    import pdfplumber

    by_text = {"vertical_strategy": "text", "horizontal_strategy": "text"}
    with pdfplumber.open(path) as document:
        sheet = document.pages[page - 1]
        return sheet.extract_tables() + sheet.extract_tables(by_text)


def by_pymupdf4llm(path: Path, page: int) -> list[Rows]:
    import pymupdf4llm

    text = pymupdf4llm.to_markdown(str(path), pages=[page - 1], use_ocr=False)
    text = re.sub(
        r"\*\*|~~|`|(?<![^\W_])_|_(?![^\W_])", "", re.sub(r"</?(?:br|su[bp]|u|mark)>", " ", text)
    )
    return [
        [line.split("|") for line in table.splitlines() if "---" not in line]
        for table in re.findall(r"(?:^\|.*\n?)+", text, re.M)
    ]


READERS: dict[str, Callable[[Path, int], list[Rows]]] = {
    "cuespan": by_cuespan,
    "pdfplumber": by_pdfplumber,
    "pymupdf4llm": by_pymupdf4llm,
}


def f1(found: Iterable[object], gold: Iterable[object]) -> float:
    ours, theirs = Counter(found), Counter(gold)
    return 2 * (ours & theirs).total() / max(ours.total() + theirs.total(), 1)


def has_winner(row: Sequence[str | None], name: str, score: str) -> bool:
    named, scored = set(), set()
    for column, cell in enumerate(row):
        words = (cell or "").split()
        runs = (" ".join(words[a:b]) for a, b in combinations(range(len(words[:20]) + 1), 2))
        if any(name in (digest(run), digest(run.rstrip("*†‡,"))) for run in runs):
            named.add(column)
        first = re.match(r"[-−]?[\d.,]+", " ".join(words))
        alone = len(re.findall(r"(?<![(\[±\d])(?<!± )\d*\.\d+", cell or "")) < 2
        if score == digest(cell or "") or (first and alone and digest(first[0]) == score):
            scored.add(column)
    return any(a != b for a in named for b in scored)


def score_table(rows: Rows, label: dict) -> tuple[float, float, bool]:
    found = [[digest(cell) for cell in row if cell and cell.strip()] for row in rows]
    gold = [row.split() for row in label["rows"]]
    return (
        f1(*((cell for row in table for cell in row) for table in (found, gold))),
        f1(*((pair for row in table for pair in pairwise(row)) for table in (found, gold))),
        any(has_winner(row, *label["winner"]) for row in rows),
    )


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--readers", nargs="+", choices=READERS, default=list(READERS))
    options = arguments.parse_args()
    labels = [json.loads(line) for line in LABELS.read_text(encoding="utf-8").splitlines()]
    for name in options.readers:
        if not find_spec(name):
            print(f"{name}: not run; it is in the 'peers' dependency group")
            continue
        scores = []
        for label in labels:
            tables = READERS[name](options.data / label["path"], label["page"])
            scores.append(max(score_table(rows, label) for rows in [[], *tables]))
        cells, pairs, winners = zip(*scores, strict=True)
        print(
            f"{name}: winner {sum(winners)} of {len(labels)}; "
            f"cell F1 {mean(cells):.3f}; neighbour F1 {mean(pairs):.3f}"
        )


if __name__ == "__main__":
    main()
