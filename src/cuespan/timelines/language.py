"""A light test of whether posts are in English, the only language that the models know."""

import re
from collections.abc import Sequence

_SAMPLE_POSTS, SAMPLE_CHARACTERS = 500, 600
_WORD = re.compile(r"[^\W\d_]+")
_LINK = re.compile(r"https?://\S+|\[(?:removed|deleted)\]")
_ENGLISH = frozenset(
    re.findall(
        r"\w+",
        """the and to of i it that this is was my you for with have had not but be are at on in so
        just feel feeling felt been about what they we he she from all out up very today really
        like get got can will would because when there day am im t s m""",
    )
)
# Short words common in other languages written in Latin letters, and rare in English.
_FOREIGN = frozenset(
    re.findall(
        r"\w+",
        """el la los las que de del en un una por para con muy pero estoy es se mi hoy y más lo
        le les des du et je ne pas est suis très une pour avec mais ça ce dans j au aujourd
        der das und ich nicht ist ein eine mit mich mir sehr heute bin habe zu auf aber den war
        il che di non sono per molto oggi ho della gli è não eu uma com muito estou hoje em meu
        het een ik niet van op maar voel och att jag är inte det og jeg ikke på er
        nie się jest że na jestem ve bir bu çok için yang dan saya tidak aku ini ja ei olen
        și și nu sunt jsem není ako ang ng tôi không và""",
    )
)


def sampling_step(posts: int) -> int:
    return max(1, posts // _SAMPLE_POSTS)


def mostly_not_english(texts: Sequence[str]) -> bool:
    """Whether most of the posts that show their language show another one.

    Only evidence of another language counts against a post: a list of English words for feelings
    has no function words at all.
    """
    english = foreign = unclear = 0
    for text in texts[:: sampling_step(len(texts))]:
        words = _WORD.findall(_LINK.sub(" ", text[:SAMPLE_CHARACTERS].casefold()))
        letters = "".join(words)
        own, other = sum(w in _ENGLISH for w in words), sum(w in _FOREIGN for w in words)
        accented = sum(not word.isascii() for word in words)
        if (
            sum(letter > "\u024f" for letter in letters) > len(letters) / 2
            or other + accented > own
        ):
            foreign += 1
        elif own:
            english += 1
        elif words:
            unclear += 1
    return foreign > english + unclear / 3
