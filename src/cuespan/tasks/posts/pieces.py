"""A post in short pieces: one telling sentence would be lost in the vector of a long post.

Saved models were fitted on these very pieces, so the cuts may not change.
"""

import re
import unicodedata

# Forum posts often lack the space after a stop, and scraped ones lose their line breaks.
_BOUNDARY = re.compile(r"(?<=[.!?…])\s+|(?<=[a-z][.!?])(?=[A-Z])|\n")
_LEAST_WORDS, _MOST_WORDS = 4, 48
_LEAST_WORDS_OF_PIECE, _LONG_PIECES = 12, 8
_LINK = re.compile(r"https?://\S+")
_JOINERS = re.compile("[\u200d\ufe0f\U0001f3fb-\U0001f3ff]")  # and skin tones
_EMOJI = re.compile("([\u2600-\u27bf\u2b50\U0001f300-\U0001faff])\\1*")


def sentences(text: str, least_words: int = _LEAST_WORDS) -> list[str]:
    """Every word is in one of them. A fragment joins its neighbour, and a run-on is cut evenly."""
    groups: list[list[str]] = []
    for piece in _BOUNDARY.split(text):
        if groups and len(groups[-1]) < least_words:
            groups[-1] += piece.split()
        elif words := piece.split():
            groups.append(words)
    if len(groups) > 1 and len(groups[-1]) < least_words:
        groups[-2:] = [groups[-2] + groups[-1]]
    found = []
    for words in groups:
        parts = -(-len(words) // _MOST_WORDS)
        cuts = [len(words) * part // parts for part in range(parts + 1)]
        found += [" ".join(words[cuts[part] : cuts[part + 1]]) for part in range(parts)]
    return found


def pieces(text: str) -> list[str]:
    """What the affect encoder reads: a sentence or a few, with each emoji as its name."""
    plain = _JOINERS.sub("", _LINK.sub("link", text))
    found = sentences(plain, _LEAST_WORDS_OF_PIECE)
    if len(found) >= _LONG_PIECES:  # Its last sentence often tells most, so that is read alone.
        *before, last = sentences(found.pop())
        found += filter(None, [" ".join(before), last])
    return [_EMOJI.sub(_name, piece) for piece in found]


def _name(emoji: re.Match[str]) -> str:
    return f" {unicodedata.name(emoji[1], '').lower()} "
