"""The type of a description, as in Table 9 of NLPSharedTasks, and whether it is only a name."""

import re
from collections.abc import Sequence
from functools import cache
from typing import Literal

import numpy as np
from scipy import sparse

from cuespan.learn.choice import Floats
from cuespan.learn.model_folder import SHIPPED, open_model, unpack
from cuespan.learn.ngrams import hashed, ngrams, words

DescriptionType = Literal["full", "partial", "subtasks"]
TYPES: tuple[DescriptionType, ...] = ("full", "partial", "subtasks")
NAME = "name"  # "Biomedical Translation": partial, and no use alone
FORMS = (*TYPES, NAME)

_LONGEST = 1000  # characters
_LENGTHS = (3, 5, 7, 10, 14, 20, 30)
_PART = r"(?:(?:sub-? ?)?tasks?|tracks?)"
_SIGNS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"\b(?:given|for each|input)\b",
        r"\b(?:provided|supplied|presented) (?:with|both)\b|\breceives?\b",
        r"\b(?:an?|each|two) (?:\S+ ){0,3}(?:is|contains?|into|as|from)\b",
        r"\b(?:whether|if)\b",
        rf"\b(?:two|three|four|five|six|\d) (?:\S+ ){{0,2}}{_PART}\b",
        rf"\b{_PART}[ -]?(?:[b-e2-6]|ii)\b|\b(?:second|other) {_PART}",
        r"(?:\(|\s)(?:ii|b|2)[.)] |•.*•",
        r"\. \w",
        r"^\w+ing\b",
        r"^\w+(?:tion|sis|ment) of\b",
        r"(?:tion|sis|ing)$",
    )
]


def form_features(texts: Sequence[str]) -> sparse.csr_array:
    grams, openings, measures = [], [], []
    for text in (whole[:_LONGEST] for whole in texts):
        tokens = words(text)
        capitals = [word[0].isupper() for word in text.split()]
        grams.append(ngrams(tokens))
        openings.append([f"opens:{part}" for word in tokens[:1] for part in (word, word[-2:])])
        measures.append(
            [
                *(len(tokens) > length for length in _LENGTHS),
                *(bool(sign.search(text)) for sign in _SIGNS),
                sum(capitals) / max(len(capitals), 1),
                1,
            ]
        )
    return sparse.hstack(
        [hashed(grams) + hashed(openings) / 2, np.array(measures) / 2], format="csr"
    )


def form_of(text: str) -> str:
    return FORMS[int(np.argmax(form_features([text]) @ _shipped_weights()))]


def description_type(text: str) -> DescriptionType:
    """Full names the input and what to do with it; partial only the second."""
    form = form_of(text)
    return next((known for known in TYPES if known == form), "partial")


@cache
def _shipped_weights() -> Floats:
    weights = unpack(open_model(SHIPPED / "description-types", "description-types").arrays())
    return np.column_stack([weights[form] for form in FORMS])
