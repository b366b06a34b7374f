"""Rows for single posts. Saved models have a weight for each column, so none may change."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, compress, pairwise
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from cuespan.learn.ngrams import BUCKETS, ngrams, words
from cuespan.learn.vectors import Vectors
from cuespan.tasks.posts.affect import Flags
from cuespan.tasks.posts.features import Features
from cuespan.tasks.posts.pieces import sentences
from cuespan.tasks.risk.prototypes import THEMES

_POSITIVE = 0.1  # a valence
_PROTOTYPES = [each for theme in THEMES.values() for each in theme]
_WRITER = re.compile(r"\b(?:i|im|ive|me|my|myself)\b", re.IGNORECASE)
_READER = re.compile(r"\b(?:you|youre|your|yourself)\b", re.IGNORECASE)
_KEYWORDS = tuple(
    re.compile(rf"\b(?:{pattern})\b")
    for pattern in (
        r"suicid\w*",
        r"kill(?:ed|ing)? myself",
        r"end(?:ed|ing)? (?:it|my life)",
        r"(?:want|wanted|wanna|wish)(?: \w+){0,2} (?:die|dead)",
        r"die|dying|dead|death",
        r"attempt\w*",
        r"(?:i|ive|i've) (?:\w+ )?(?:tried|attempted)",
        r"my (?:\w+ )?attempts?",
        r"surviv\w+",
        r"hospital\w*|ward|icu|ambulance",
        r"self.?harm\w*|hurt(?:ing)? myself|scars?",
        r"plan(?:s|ned|ning)?",
        r"goodbyes?|note",
        r"hopeless\w*|pointless|give up|giving up",
        r"worthless|useless|burden|failure",
        r"alone|lonely|loneliness",
        r"depress\w+",
        r"anxi\w+|panic",
        r"therap\w+|psychiatr\w+|meds|medications?",
        r"i|im|ive|me|my|myself",
        r"you|youre|youve|your|yourself",
        r"he|she|him|her|his",
    )
)


def hashed_ngrams(texts: Sequence[str], features: Features) -> list[NDArray[np.int32]]:
    """The bucket of each word and word pair, as often as it occurs."""
    return [
        np.array([crc32(gram.encode()) % BUCKETS for gram in ngrams(words(text))], np.int32)
        for text in texts
    ]


def keyword_counts(texts: Sequence[str], features: Features) -> list[NDArray[np.int64]]:
    """The number of words, then of matches of each group of keywords."""
    plain = (" ".join(text.lower().replace("’", "'").split()) for text in texts)
    return [
        np.array([len(text.split()), *(len(group.findall(text)) for group in _KEYWORDS)])
        for text in plain
    ]


def sentence_sums(texts: Sequence[str], features: Features) -> list[Vectors]:
    """Two rows: the sum of the vectors of all sentences, and of those about the writer."""
    return _sums(_read_sentences(texts, features))


def troubled_sums(texts: Sequence[str], features: Features) -> list[Vectors]:
    return _sums(_read_troubled(texts, features))


def piece_sums(texts: Sequence[str], features: Features) -> list[Vectors]:
    """One row: the sum of what the affect encoder takes the pieces to be about."""
    return [read.meanings.sum(axis=0, keepdims=True) for read in features.pieces(texts)]


def _sums(read: Iterable[tuple[Vectors, Flags]]) -> list[Vectors]:
    return [
        np.array([vectors.sum(axis=0), vectors[is_own].sum(axis=0)]) for vectors, is_own in read
    ]


def theme_nearness(texts: Sequence[str], features: Features) -> list[Vectors]:
    """Sentence by theme: the cosine to its nearest prototype, or 0 if not about the writer."""
    return _nearness(features.text_vectors(_PROTOTYPES), _read_sentences(texts, features))


def troubled_nearness(texts: Sequence[str], features: Features) -> list[Vectors]:
    return _nearness(features.text_vectors(_PROTOTYPES), _read_troubled(texts, features))


def _nearness(prototypes: Vectors, read: Iterable[tuple[Vectors, Flags]]) -> list[Vectors]:
    starts = list(accumulate(map(len, THEMES.values()), initial=0))[:-1]
    return [
        np.maximum.reduceat(vectors @ prototypes.T, starts, axis=1) * is_own[:, None]
        for vectors, is_own in read
    ]


def piece_ratings(texts: Sequence[str], features: Features) -> list[Vectors]:
    """Piece by rating: how negative it is, and its chance of each rung of the C-SSRS."""
    found = [np.column_stack([-own.valence, own.severity]) for own in features.pieces(texts)]
    return [rows if len(rows) else np.zeros((1, rows.shape[1]), np.float32) for rows in found]


def _read_sentences(texts: Sequence[str], features: Features) -> Iterator[tuple[Vectors, Flags]]:
    """Each sentence's vector, and whether it is about the writer. A blank post has one, of zeros.

    To an encoder, someone who talks another out of suicide sounds much like someone at risk.
    """
    return _encoded([sentences(text) for text in texts], features)


def _read_troubled(texts: Sequence[str], features: Features) -> Iterator[tuple[Vectors, Flags]]:
    """Only the sentences about the writer in pieces that are not positive: a third of the text."""
    split = []
    for read in features.pieces(texts):
        low = compress(read.texts, read.valence < _POSITIVE)
        found = [sentence for piece in low for sentence in sentences(piece)]
        split.append(list(compress(found, _are_own(found))))
    return _encoded(split, features)


def _encoded(split: Sequence[list[str]], features: Features) -> Iterator[tuple[Vectors, Flags]]:
    split = [own or [""] for own in split]
    found = [sentence for own in split for sentence in own]
    table, is_own = features.text_vectors(found), _are_own(found)
    for start, end in pairwise(accumulate(map(len, split), initial=0)):
        yield table[start:end], is_own[start:end]


def _are_own(texts: Sequence[str]) -> Flags:
    return np.array([bool(_WRITER.search(each)) and not _READER.search(each) for each in texts])
