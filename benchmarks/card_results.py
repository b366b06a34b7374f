"""How often a card has the right winner, rows and first link, and how long a whole card takes.

``labels/card_results.jsonl`` is model-labelled from the papers' pages: the best five rows of up to
three rankings, the main one first, and a piece of each address that is the task's own.
No ranker was trained on these papers.
"""

import json
import re
import time
import warnings
from collections import Counter
from pathlib import Path

import pypdfium2

from cuespan import extract_card
from cuespan.papers.readers.urls import address
from cuespan.tasks.cards.card import Card
from cuespan.tasks.cards.ranking import Row
from training.arguments import parser
from training.card_results import pdf_files

LABELS = Path(__file__).parent / "labels" / "card_results.jsonl"


def is_row(row: Row, team: str, score: float) -> bool:
    """The same score, under the same name or one that only adds to it."""
    ours, theirs = (re.sub(r"[\W_]", "", name).lower() for name in (row.team or "", team))
    return row.score == score and bool(ours) and (ours in theirs or theirs in ours)


def judge(card: Card, label: dict) -> dict[str, tuple[int, int]]:
    """For each measure that applies, what is right and what could be."""
    rankings, found = label["rankings"], {}
    if rankings:
        best = rankings[0]["rows"]
        winners = [row for row in best if row[1] == best[0][1]]
        is_right = any(is_row(r.rows[0], *row) for r in card.results[:1] for row in winners)
        found["main ranking's winner and score"] = (is_right, 1)
        if card.results:
            found["the same, where a ranking is given"] = (is_right, 1)
        hits = (
            max(
                sum(any(is_row(row, *wanted) for row in given) for wanted in ranking["rows"])
                for given in [(), *(result.rows for result in card.results)]
            )
            for ranking in rankings
        )
        found["best five rows"] = (sum(hits), sum(len(ranking["rows"]) for ranking in rankings))
    else:
        found["no results where nobody is ranked"] = (not card.results, 1)
    first = address(card.resources[0].url) if card.resources else ""
    is_own = any(address(piece) in first for piece in label["own_links"])
    if label["own_links"]:
        found["first resource, where the task has one"] = (is_own, 1)
    if card.resources:
        found["first resource, where one is given"] = (is_own, 1)
    if card.status:
        found["status"] = ((card.status.name == "announced") == label["announced"], 1)
    return found


def dump_seconds(path: Path) -> float:
    start = time.process_time()
    with pypdfium2.PdfDocument(path) as document:
        for page in document:
            page.get_textpage().get_text_range()
    return time.process_time() - start


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--errors", action="store_true", help="name each miss")
    options = arguments.parse_args()
    warnings.simplefilter("ignore")
    files = pdf_files(options.data)
    labels = list(map(json.loads, LABELS.read_bytes().splitlines()))
    extract_card(files[labels[0]["paper"]])  # loads the models
    right, total, seconds = Counter(), Counter(), Counter()
    for label in labels:
        path = files[label["paper"]]
        start = time.process_time()
        # Forced, so that the fields are judged, and not whether it reads as an overview.
        card = extract_card(path, force=True)
        seconds["card"] += time.process_time() - start
        seconds["dump"] += dump_seconds(path)
        for measure, (hits, count) in judge(card, label).items():
            right[measure] += hits
            total[measure] += count
            if options.errors and hits < count:
                given = [r.summary for r in card.results[:3]], [r.url for r in card.resources[:1]]
                print(f"{label['paper']}: {measure}: {hits} of {count}: {given}")
    for measure, count in total.items():
        print(f"{measure}: {right[measure]} of {count} ({right[measure] / count:.0%})")
    print(
        f"PDF to card: {seconds['card'] / len(labels):.2f} s of CPU time a paper, "
        f"{seconds['card'] / seconds['dump']:.1f} times a bare dump of its text"
    )


if __name__ == "__main__":
    main()
