"""The fields of cards against model-labelled keys, and their word lists against TDMSci.

In the two keys beside this script an empty cell means that the paper does not say, and ``?`` that
the label is in doubt and is not scored.
"""

import csv
import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from cuespan import extract_task, read_paper
from cuespan.papers.paper import Paper
from cuespan.papers.readers import read_papers
from cuespan.spans import Span
from cuespan.tasks.cards.card import Card
from cuespan.tasks.cards.extract import make_card
from cuespan.tasks.cards.fields.datasets import dataset_mentions
from cuespan.tasks.cards.fields.metrics import metric_mentions
from cuespan.tasks.cards.fields.passages import Words
from cuespan.tasks.cards.fields.vocabulary import Mention
from training.arguments import parser

NOT_STATED = 0


class Key(NamedTuple):
    """None is not scored."""

    subtasks: int | None
    teams: int | None
    metrics: list[str] | None
    languages: list[str] | None


def checks(card: Card, key: Key) -> Iterator[tuple[str, bool, object, object]]:
    """Each measure, whether the card is right, what it says and what the key says."""
    if key.subtasks is not None:
        # A task that is not divided has no subtasks on a card, and may have one in a key.
        count = len(card.subtasks)
        yield "Subtask count right", max(count, 1) == max(key.subtasks, 1), count, key.subtasks
    metrics = [value.name for value in card.metrics]
    if key.metrics:
        right = not set(metrics[:2]).isdisjoint(key.metrics)
        yield "An official metric among the first two", right, metrics, key.metrics
    elif key.metrics is not None:
        yield "No metric where none is stated", not metrics, metrics, []
    teams = card.teams.count if card.teams else NOT_STATED
    if key.teams is not None:
        measure = "Teams right where stated" if key.teams else "No teams where not stated"
        yield measure, teams == key.teams, teams, key.teams
    if key.languages is not None:
        languages = sorted(value.name for value in card.languages)
        yield "Languages all right", languages == sorted(key.languages), languages, key.languages


def report(name: str, papers: Iterable[tuple[Paper, Key]], show_errors: bool) -> None:
    print(name)
    results = defaultdict(list)
    for paper, key in papers:
        card = make_card(paper, extract_task(paper, force=True))
        for measure, right, found, wanted in checks(card, key):
            results[measure].append(right)
            if show_errors and not right:
                print(f"    {paper.id}: {measure}: {found}, not {wanted}")
    for measure, rights in sorted(results.items()):
        print(f"  {measure}: {sum(rights)} of {len(rights)} ({sum(rights) / len(rights):.0%})")


def recent_papers(data: Path) -> Iterator[tuple[Paper, Key]]:
    folder = data / "recent-papers"
    for key in map(json.loads, (folder / "key.jsonl").read_bytes().splitlines()):
        if (path := folder / "overview" / key["file"]).exists():
            # This key spells metrics as the papers do.
            spelt = key["metrics"]
            metrics = [mention.name for name in spelt for mention in metric_mentions(Words(name))]
            teams = key["teams"] or NOT_STATED
            yield read_paper(path), Key(key["subtasks"], teams, [*spelt, *metrics], None)


def read_keys(name: str) -> dict[str, Key]:
    def number(cell: str) -> int | None:
        return None if cell == "?" else int(cell or NOT_STATED)

    def names(cell: str) -> list[str] | None:
        return None if cell == "?" else list(filter(None, cell.split(", ")))

    with Path(__file__).with_name(name).open(encoding="utf-8", newline="") as file:
        return {
            row["id"]: Key(
                number(row["subtasks"]),
                number(row["teams"]),
                names(row["metrics"]),
                names(row["languages"]),
            )
            for row in csv.DictReader(file, dialect="excel-tab")
        }


def corpus_papers(data: Path) -> Iterator[tuple[Paper, Key]]:
    folder = data / "nlpsharedtasks" / "shared-task-corpus" / "pdf-dataset"
    for paper_id, key in read_keys("card_papers.tsv").items():
        yield read_paper(folder / f"{paper_id}.pdf"), key


def abstracts(data: Path) -> Iterator[tuple[Paper, Key]]:
    keys = read_keys("card_abstracts.tsv")
    for paper in read_papers(data / "anthology" / "abstracts-2016-2025.jsonl.gz"):
        if isinstance(paper, Paper) and paper.id in keys:
            yield paper, keys[paper.id]


def tagged_sentences(path: Path, tag: str) -> Iterator[tuple[str, list[Span]]]:
    """Each sentence of a TDMSci file, spaced as printed, and its mentions of one kind."""
    for block in re.split(r"\n\s*\n", path.read_text(encoding="utf-8").strip()):
        text, spans = "", list[Span]()
        for word, *_, label in map(str.split, block.splitlines()):
            is_joined = not text or text[-1] in "(-/@'" or word in tuple(",.;:)-/@'")
            text += word if is_joined else f" {word}"
            if label == f"I-{tag}" and spans:
                spans[-1] = Span(spans[-1].start, len(text))
            elif label.endswith(tag):
                spans.append(Span(len(text) - len(word), len(text)))
        yield text, spans


def report_mentions(path: Path, tag: str, find: Callable[[Words], Iterable[Mention]]) -> None:
    right, recalled = [], []
    for text, marked in tagged_sentences(path, tag):
        found = [Span(mention.start, mention.end) for mention in find(Words(text))]
        right += [any(span.overlap(other) for other in marked) for span in found]
        recalled += [any(span.overlap(other) for other in found) for span in marked]
    precision, recall = sum(right) / len(right), sum(recalled) / len(recalled)
    print(f"  {tag}: precision {precision:.2f}, recall {recall:.2f} of {len(recalled)} mentions")


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--errors", action="store_true", help="print each wrong field")
    arguments = options.parse_args()
    data, show_errors = arguments.data, arguments.errors
    report("Recent PDFs", recent_papers(data), show_errors)
    report("NLPSharedTasks PDFs, 2016 to 2021", corpus_papers(data), show_errors)
    report("Abstracts, 2021 to 2025", abstracts(data), show_errors)
    print("TDMSci test sentences; a mention counts if it overlaps a marked one")
    for tag, find in (("METRIC", metric_mentions), ("DATASET", dataset_mentions)):
        report_mentions(data / "tdmsci" / "test_500_v2.conll", tag, find)


if __name__ == "__main__":
    main()
