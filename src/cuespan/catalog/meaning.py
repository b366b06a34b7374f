"""Searching by meaning: a card's vectors, tied to the encoder that made them."""

import re

import numpy as np
from numpy.typing import NDArray

from cuespan.tasks.cards.card import Card

Vectors = NDArray[np.float32]

PASSAGES = 2  # for each card
_RECIPE = 2  # Raise it when ``_passages`` changes: stored vectors are then made again.
_STORED = np.dtype("<f2")
_LONGEST_PASSAGE = 600  # characters
_LONGEST_DESCRIPTION = 400
_IN_EVERY_TITLE = re.compile(
    r"\b(?:(?:an? )?(?:overview|findings|results|report) (?:of|on|from)(?: the)?"
    r"|shared[ -]tasks?(?: on)?|(?:semeval\W?)?(?:19|20)\d\d|task \d+)\b:?",
    re.IGNORECASE,
)


def encoder_name() -> str:
    from cuespan.learn.vectors import general_vectorizer

    return f"{general_vectorizer().identity}/{_RECIPE}"


def card_vectors(card: Card, abstract: str) -> bytes:
    return text_vectors(_passages(card, abstract)).astype(_STORED).tobytes()


def stored_vectors(content: bytes) -> Vectors:
    return np.frombuffer(content, _STORED).astype(np.float32).reshape(PASSAGES, -1)


def text_vectors(texts: list[str]) -> Vectors:
    from cuespan.learn.vectors import general_vectorizer

    return general_vectorizer().vectors(texts, threads=1)


def _passages(card: Card, abstract: str) -> list[str]:
    """What the task is, and how its paper opens."""
    title = " ".join(_IN_EVERY_TITLE.sub(" ", card.extraction.title[:_LONGEST_PASSAGE]).split())
    description = card.extraction.description
    asks = description.text[:_LONGEST_DESCRIPTION] if description else ""
    topics = ", ".join(topic.name for topic in card.topics)
    return [f"{title}. {asks}. {topics}", f"{title}. {abstract}"[:_LONGEST_PASSAGE]]
