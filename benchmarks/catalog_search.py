"""Searching the Anthology's catalogue, beside plain BM25, on model-labelled queries.

No setting was chosen on the fresh queries; docs/benchmarks.md describes the other two sets.
"""

import json
import re
import sqlite3
from collections.abc import Callable, Sequence
from pathlib import Path

from cuespan.catalog.reader import CatalogReader, Hit
from training.arguments import parser

QUERIES = Path(__file__).with_name("labels") / "catalog_queries.jsonl"
SPLITS = ("fresh", "test", "development")
TOP = 5

Search = Callable[[str], list[str]]


def plain_bm25(hits: Sequence[Hit], tokenizer: str) -> Search:
    """SQLite's BM25 over each card's title and abstract, with any word of the query."""
    index = sqlite3.connect(":memory:")
    index.execute(f"CREATE VIRTUAL TABLE t USING fts5(id UNINDEXED, text, tokenize='{tokenizer}')")
    index.executemany(
        "INSERT INTO t VALUES (?, ?)",
        [(hit.card.extraction.id, f"{hit.card.extraction.title} {hit.abstract}") for hit in hits],
    )

    def search(query: str) -> list[str]:
        match = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", query))
        rows = index.execute("SELECT id FROM t WHERE t MATCH ? ORDER BY rank LIMIT ?", (match, TOP))
        return [card_id for (card_id,) in rows]

    return search


def searches(catalog: CatalogReader) -> dict[str, Search]:
    everything = catalog.search(limit=None).hits
    return {
        "cuespan": lambda q: [hit.card.extraction.id for hit in catalog.search(q, limit=TOP).hits],
        "BM25": plain_bm25(everything, "unicode61"),
        "BM25, stemmed": plain_bm25(everything, "porter unicode61"),
    }


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("catalog", type=Path, help="written by benchmarks.catalog_add")
    arguments.add_argument("--split", choices=SPLITS, default="fresh")
    options = arguments.parse_args()
    rows = map(json.loads, QUERIES.read_bytes().splitlines())
    queries = [row for row in rows if row["split"] == options.split]
    for name, search in searches(CatalogReader(options.catalog)).items():
        marks = [[found in row["right"] for found in search(row["query"])] for row in queries]
        missed = [row for row, right in zip(queries, marks, strict=True) if not any(right)]
        lay = [sum(row["wording"] == "lay" for row in rows) for rows in (queries, missed)]
        print(
            f"{name}: a right task in the top {TOP} for {len(queries) - len(missed)} of "
            f"{len(queries)} ({lay[0] - lay[1]} of the {lay[0]} in lay words); "
            f"first for {sum(right[:1] == [True] for right in marks)}"
        )
        print("  missed:", "; ".join(row["query"] for row in missed))


if __name__ == "__main__":
    main()
