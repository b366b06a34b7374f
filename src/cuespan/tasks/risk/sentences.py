"""A post in short pieces: one telling sentence would be lost in the vector of a long post."""

import re

# Forum posts often lack the space after a stop, and scraped ones lose their line breaks.
_BOUNDARY = re.compile(r"(?<=[.!?…])\s+|(?<=[a-z][.!?])(?=[A-Z])|\n")
_LEAST_WORDS, _MOST_WORDS = 4, 48


def sentences(text: str) -> list[str]:
    """Every word is in one of them. A fragment joins its neighbour, and a run-on is cut evenly."""
    groups: list[list[str]] = []
    for piece in _BOUNDARY.split(text):
        if groups and len(groups[-1]) < _LEAST_WORDS:
            groups[-1] += piece.split()
        elif words := piece.split():
            groups.append(words)
    if len(groups) > 1 and len(groups[-1]) < _LEAST_WORDS:
        groups[-2:] = [groups[-2] + groups[-1]]
    found = []
    for words in groups:
        parts = -(-len(words) // _MOST_WORDS)
        cuts = [len(words) * part // parts for part in range(parts + 1)]
        found += [" ".join(words[cuts[part] : cuts[part + 1]]) for part in range(parts)]
    return found
