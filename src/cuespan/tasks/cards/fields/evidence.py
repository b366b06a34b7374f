"""Adding up what speaks for each value of a field, and keeping its best sentence."""

import math
from collections import Counter

from cuespan.tasks.cards.card import Source, Value


class Evidence:
    def __init__(self) -> None:
        self.best: dict[str, float] = {}
        self.mentions: Counter[str] = Counter()
        self._sources: dict[str, Source] = {}

    def add(self, name: str, weight: float, source: Source) -> None:
        self.mentions[name] += 1
        if weight > self.best.get(name, -math.inf):
            self.best[name], self._sources[name] = weight, source

    def score(self, name: str) -> float:
        """The best sentence counts most; repeating a name adds less and less."""
        return self.best[name] + math.log(self.mentions[name])

    def values(self, least: float) -> tuple[Value, ...]:
        """Those that score at least ``least``, best first; equal ones in the paper's order."""
        names = sorted(self.best, key=lambda name: -self.score(name))
        return tuple(Value(n, self._sources[n]) for n in names if self.score(n) >= least)
