"""Precision and recall of "overview" among the cards made from the Anthology's abstracts."""

import json
import random
from pathlib import Path

from sklearn.model_selection import StratifiedKFold

from benchmarks.catalog_add import ABSTRACTS
from cuespan.catalog.reader import CatalogReader
from cuespan.catalog.words import spelled
from cuespan.learn.model_folder import SHIPPED, fingerprint, open_model
from cuespan.papers.paper import Paper
from cuespan.papers.readers import read_papers
from cuespan.tasks.descriptions.kinds import KINDS, OVERVIEW, features
from training.abstracts import load_abstracts
from training.arguments import parser
from training.paper_kinds import corpus_papers, fit, invented, ruled_sample

LABELS = Path(__file__).with_name("labels") / "catalog_kinds.jsonl"
SAMPLE, FOLDS = 100, 5

Labelled = list[tuple[Paper, str]]


def title_key(title: str) -> str:
    return "".join(spelled(title))


def report_precision(cards: set[str], trained: set[str], corpus: set[str]) -> None:
    kinds = {row["id"]: row["kind"] for row in map(json.loads, LABELS.read_bytes().splitlines())}
    unseen = sorted(cards - trained)
    if unlabelled := set(unseen) - kinds.keys():
        raise SystemExit(f"label these cards in {LABELS.name}: {', '.join(sorted(unlabelled))}")
    groups = {
        f"a random {SAMPLE} of the cards not used in training": random.Random(0).sample(
            unseen, SAMPLE
        ),
        "all of them": unseen,
        "those that are not in NLPSharedTasks": [card for card in unseen if card not in corpus],
    }
    for name, group in groups.items():
        print(f"Overviews among {name}: {sum(kinds[i] == OVERVIEW for i in group)} of {len(group)}")


def report_folds(labelled: Labelled, fixed: Labelled, ruled: Labelled) -> None:
    """Most overviews in the file were used in training, so these are judged by refitted models."""
    kept = right = 0
    kinds = [kind for _, kind in labelled]
    for train, test in StratifiedKFold(FOLDS, shuffle=True, random_state=0).split(kinds, kinds):
        weights = fit([labelled[row] for row in train] + fixed, ruled)
        answers = (features([labelled[row][0] for row in test]) @ weights).argmax(axis=1)
        passed = test[answers == KINDS.index(OVERVIEW)]
        kept += len(passed)
        right += sum(kinds[row] == OVERVIEW for row in passed)
    print(
        f"{FOLDS} folds of the {len(labelled):,} labelled abstracts: precision {right} of {kept}, "
        f"recall {right} of {kinds.count(OVERVIEW)}"
    )


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("catalog", type=Path, help="written by benchmarks.catalog_add")
    options = arguments.parse_args()
    cards = {
        hit.card.extraction.id for hit in CatalogReader(options.catalog).search(limit=None).hits
    }

    abstracts = load_abstracts(options.data, spans_only=False)
    labelled = [(abstract.paper, abstract.kind) for abstract in abstracts if abstract.kind]
    early = corpus_papers(options.data, early=True)
    fixed, ruled = invented() + [(paper, OVERVIEW) for paper in early], ruled_sample(abstracts)
    training = labelled + fixed + ruled
    shipped = open_model(SHIPPED / "kinds", "paper-kinds").manifest.data_fingerprint
    if fingerprint(paper.id + kind for paper, kind in training) != shipped:
        raise SystemExit("the shipped filter was trained on other papers than these")
    trained = {paper.id for paper, _ in training}

    titles = {title_key(paper.title) for paper in corpus_papers(options.data, early=False)}
    records = read_papers(options.data / ABSTRACTS)
    corpus = {paper.id for paper in records if title_key(paper.title) in titles}
    if corpus & trained:
        raise SystemExit("the shipped filter was trained on papers of the corpus")

    print(f"{len(cards)} cards, {len(cards - trained)} of papers not used in training")
    report_precision(cards, trained, corpus)
    print(f"Papers of NLPSharedTasks that have a card: {len(corpus & cards)} of {len(corpus)}")
    for missed in sorted(corpus - cards):
        print("  missed:", missed)
    report_folds(labelled, fixed, ruled)


if __name__ == "__main__":
    main()
