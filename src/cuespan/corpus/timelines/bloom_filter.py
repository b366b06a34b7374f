"""A set of authors in 16 MB at most. It lets a few others through, who are dropped later."""

from collections.abc import Iterable, Sequence
from zlib import crc32

import numpy as np

from cuespan.corpus.timelines.cells import Head, authors_of

LARGEST = 1 << 24  # bytes, and a power of two

_BYTES_AN_AUTHOR = 32  # At most one stranger in 256 passes.


def make_bloom_filter(authors: Iterable[str]) -> bytes:
    bits, count = bytearray(LARGEST), 0
    for author in authors:
        place = crc32(author.encode())
        bits[place >> 3 & LARGEST - 1] |= 1 << (place & 7)
        count += 1
    # Folded to the size that is needed, so that it stays in the processor's cache.
    size = min(1 << (count * _BYTES_AN_AUTHOR).bit_length(), LARGEST)
    folded = np.bitwise_or.reduce(np.frombuffer(bits, np.uint8).reshape(-1, size))
    return bytes(folded)


def passing(bloom_filter: bytes, posts: Sequence[Head]) -> list[int]:
    """The places of the posts whose authors pass."""
    mask = len(bloom_filter) - 1
    return [
        index
        for index, place in enumerate(map(crc32, map(str.encode, authors_of(posts))))
        if (byte := bloom_filter[place >> 3 & mask]) and byte >> (place & 7) & 1
    ]
