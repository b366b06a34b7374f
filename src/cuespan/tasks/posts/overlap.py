"""Tells whether data holds texts that the shipped affect encoder was trained on."""

import hashlib
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from cuespan.errors import warn
from cuespan.learn.model_folder import SHIPPED, open_model
from cuespan.learn.ngrams import words
from cuespan.timelines.timeline import Timeline

AFFECT_TEXTS = SHIPPED / "affect-texts"
KIND = "text-hashes"
MIN_WORDS = 5  # Strangers often write the same shorter text.

_HASH_BYTES = 6


def text_hashes(texts: Iterable[str]) -> NDArray[np.int64]:
    """One for each text that is long enough. Case, spacing and punctuation do not count."""
    found = ([word for word in words(text) if word.isalpha()] for text in texts)
    digests = (
        hashlib.sha256(" ".join(own).encode()).digest() for own in found if len(own) >= MIN_WORDS
    )
    return np.array([int.from_bytes(digest[:_HASH_BYTES]) for digest in digests], np.int64)


def warn_of_seen_texts(timelines: Sequence[Timeline], source: str) -> None:
    texts = [post.text for timeline in timelines for post in timeline.posts]
    known = open_model(AFFECT_TEXTS, KIND).arrays()["hashes"]
    if seen := np.isin(text_hashes(texts), known).sum():
        warn(
            f"{source}: the shipped affect encoder was trained on at least {seen:,} of the "
            f"{len(texts):,} posts to be scored, so systems that use it may score too high"
        )
