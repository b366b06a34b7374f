"""Rebuild the shipped classifier of description types, from model-labelled spans of abstracts."""

import numpy as np

from cuespan.learn.classifiers import logistic_regression
from cuespan.learn.model_folder import SHIPPED, fingerprint, pack, save_model
from cuespan.tasks.descriptions.forms import FORMS, form_features
from training.abstracts import load_abstracts
from training.arguments import parser

CARD = """# Description types

A logistic regression over a task description's words, length and marks of enumeration. It gives
the types of NLPSharedTasks (full, partial, subtasks), and tells a bare task name.

Trained on {count} model-labelled spans of ACL Anthology abstracts (CC BY 4.0), none from a paper of
that corpus. It reads English. `python -m training.description_types` rebuilds it.
"""


def fit(texts: list[str], forms: list[str]) -> np.ndarray:
    """Weights, features by forms."""
    rows = form_features(texts)
    seen = np.flatnonzero(np.bincount(rows.indices) >= 2)
    regression = logistic_regression(8, fit_intercept=False, max_iter=300)
    weights = np.zeros((rows.shape[1], len(FORMS)))
    weights[seen] = regression.fit(rows[:, seen], [FORMS.index(form) for form in forms]).coef_.T
    return weights


def main() -> None:
    abstracts = load_abstracts(parser(__doc__).parse_args().data, spans_only=True)
    labelled = [abstract for abstract in abstracts if abstract.form]
    texts = [one.paper.text[one.span.start : one.span.end] for one in labelled]
    forms = [one.form for one in labelled]
    save_model(
        SHIPPED / "description-types",
        kind="description-types",
        system="logistic",
        labels=FORMS,
        files={"weights.safetensors": pack(dict(zip(FORMS, fit(texts, forms).T, strict=True)))},
        card=CARD.format(count=len(texts)),
        settings={},
        data_fingerprint=fingerprint(texts + forms),
    )


if __name__ == "__main__":
    main()
