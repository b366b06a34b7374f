"""Rebuild the shipped classifier that tells overview papers from the rest.

It learns from the model-labelled abstracts, and from abstracts whose kind a strict rule gives.
Invented abstracts add workshop summaries and misleading titles, and the NLPSharedTasks papers from
before 2016 add the older style. It sees no later paper of that corpus and none of the recent PDFs.
"""

import json
import random
import re
from pathlib import Path

import numpy as np

from cuespan.learn.classifiers import logistic_regression
from cuespan.learn.model_folder import SHIPPED, fingerprint, pack, save_model
from cuespan.papers.corpus import anthology_year, corpus_files
from cuespan.papers.paper import Paper
from cuespan.papers.readers.tagged import read_tagged
from cuespan.tasks.descriptions.kinds import KINDS, OVERVIEW, features
from training.abstracts import Abstract, abstract_paper, load_abstracts
from training.arguments import parser

SEED = 0
BY_RULE = {"regular": 6000, "system": 2000}  # the most of each kind
RULE_WEIGHT = 0.5
INVENTED_WEIGHT = 4  # They are few, and all hard.
KIND_WEIGHTS = {"overview": 2, "workshop": 2}
SMALLEST_WEIGHT = 0.01

_ANY_EVENT = re.compile(
    r"shared.task|sub-?task [a-e\d]|eval\b|competition|campaign|\bteams\b|submission|submitted"
    r"|participa|workshop|task \d|\btracks?\b|organi[sz]ers"
    r"|challenge.{0,3}20\d\d|20\d\d.{0,30}challenge",
    re.IGNORECASE,
)
_TEAM_TITLE = re.compile(r"^.{1,40}( at |@).*(\d\d|task)|submissions? (to|for)", re.IGNORECASE)
_OWN_ENTRY = re.compile(
    r"\b[Oo]ur (submissions?|participation|entry) (to|in|for)|[Ww]e participated"
)
_ORGANISERS_TITLE = re.compile(r"overview|findings|results|report", re.IGNORECASE)

CARD = """# Paper kinds

A logistic regression over hashed n-grams of a paper's title and abstract. It tells organisers'
overview papers from system papers, ordinary papers and workshop summaries.

Trained on ACL Anthology abstracts (CC BY 4.0): {labelled} model-labelled, and {ruled} labelled by
rule; on invented abstracts; and on the overview papers of NLPSharedTasks (Martin, Pedersen
and D'Souza) from before 2016. It reads English. `python -m training.paper_kinds` rebuilds it.
"""


def kind_by_rule(paper: Paper) -> str | None:
    if not _ANY_EVENT.search(paper.text) and "challenge" not in paper.title.lower():
        return "regular"
    if _TEAM_TITLE.search(paper.title) and not _ORGANISERS_TITLE.search(paper.title):
        return "system"
    if _OWN_ENTRY.search(paper.abstract) and not _ORGANISERS_TITLE.search(paper.title):
        return "system"
    return None


def ruled_sample(abstracts: list[Abstract]) -> list[tuple[Paper, str]]:
    unlabelled = [abstract.paper for abstract in abstracts if abstract.kind is None]
    random.Random(SEED).shuffle(unlabelled)
    kinds = [kind_by_rule(paper) for paper in unlabelled]
    return [
        pair
        for kind, most in BY_RULE.items()
        for pair in [pair for pair in zip(unlabelled, kinds, strict=True) if pair[1] == kind][:most]
    ]


def invented() -> list[tuple[Paper, str]]:
    lines = Path(__file__).with_name("invented_abstracts.jsonl").read_bytes().splitlines()
    return [(abstract_paper(record), record["kind"]) for record in map(json.loads, lines)]


def corpus_papers(data: Path, *, early: bool) -> list[Paper]:
    """The NLPSharedTasks papers from before 2016, or the rest."""
    papers = [read_tagged(path)[0] for path in corpus_files(data / "nlpsharedtasks")]
    return [paper for paper in papers if (anthology_year(paper.id) < 2016) == early]


def fit(labelled: list[tuple[Paper, str]], ruled: list[tuple[Paper, str]]) -> np.ndarray:
    """Weights, features by kinds."""
    papers, kinds = zip(*labelled, *ruled, strict=True)
    rows = features(papers)
    seen = np.flatnonzero(np.bincount(rows.indices) >= 3)
    importance = [
        KIND_WEIGHTS.get(kind, 1) * (INVENTED_WEIGHT if paper.id.startswith("invented") else 1)
        for paper, kind in labelled
    ]
    regression = logistic_regression(40, fit_intercept=False, max_iter=300).fit(
        rows[:, seen],
        [KINDS.index(kind) for kind in kinds],
        sample_weight=importance + [RULE_WEIGHT] * len(ruled),
    )
    weights = np.zeros((rows.shape[1], len(KINDS)))
    weights[seen] = regression.coef_.T
    return np.where(np.abs(weights) < SMALLEST_WEIGHT, 0, weights)


def main() -> None:
    data = parser(__doc__).parse_args().data
    abstracts = load_abstracts(data, spans_only=False)
    labelled = [(abstract.paper, abstract.kind) for abstract in abstracts if abstract.kind]
    ruled = ruled_sample(abstracts)
    card = CARD.format(labelled=len(labelled), ruled=len(ruled))
    labelled += invented() + [(paper, OVERVIEW) for paper in corpus_papers(data, early=True)]
    save_model(
        SHIPPED / "kinds",
        kind="paper-kinds",
        system="logistic",
        labels=KINDS,
        files={"weights.safetensors": pack(dict(zip(KINDS, fit(labelled, ruled).T, strict=True)))},
        card=card,
        settings={"seed": SEED},
        data_fingerprint=fingerprint(paper.id + kind for paper, kind in labelled + ruled),
    )


if __name__ == "__main__":
    main()
