"""Finding the terms of a word list in a sentence, in one pass over its words."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from cuespan.tasks.cards.fields.passages import WORD, Words


class Mention(NamedTuple):
    name: str
    start: int  # in the sentence
    end: int
    is_doubtful: bool  # the spelling has other meanings too


class _Spelling(NamedTuple):
    words: list[str]
    is_cased: bool
    is_doubtful: bool
    name: str


class Vocabulary:
    """Each line is ``Name: spelling, spelling``, or a name that is its own spelling.

    A spelling with a capital must be written just so, and one that ends in ``?`` is doubtful.
    The name ``-`` is for phrases that hide the shorter terms inside them.
    """

    def __init__(self, lines: list[str]) -> None:
        self._by_first_word: dict[str, list[_Spelling]] = defaultdict(list)
        self.names = {line.partition(": ")[0] for line in lines}
        for line in lines:
            name, _, spellings = line.partition(": ")
            for spelling in (spellings or name).split(", "):
                words = WORD.findall(spelling)
                self._by_first_word[words[0].lower()].append(
                    _Spelling(words, not spelling.islower(), "?" in spelling, name.rstrip("?"))
                )
        for known in self._by_first_word.values():
            known.sort(key=lambda spelling: -len(spelling.words))

    def find(self, sentence: Words) -> Iterator[Mention]:
        """The longest term wins, and mentions do not overlap."""
        words, folded, free = sentence.words, sentence.folded, 0
        for index in [i for i, word in enumerate(folded) if word in self._by_first_word]:
            for spelling in self._by_first_word[folded[index]] if index >= free else ():
                end = index + len(spelling.words)
                written = (words if spelling.is_cased else folded)[index:end]
                if written == spelling.words:
                    free = end
                    if spelling.name != "-":
                        start, stop = sentence.places[index][0], sentence.places[end - 1][1]
                        yield Mention(spelling.name, start, stop, spelling.is_doubtful)
                    break


def term_lines(name: str) -> list[str]:
    text = (files(__package__) / "terms" / f"{name}.txt").read_text(encoding="utf-8")
    return [line for line in text.splitlines() if line and not line.startswith("#")]


@cache
def vocabulary(name: str) -> Vocabulary:
    return Vocabulary(term_lines(name))
