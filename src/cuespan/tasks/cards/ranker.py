"""One learned ranker for every field of a card: it chooses among candidates, or abstains.

A candidate is one mention of a value, with named features. Its odds against saying nothing are
``exp(weights · features)``, and the mentions of one value add up. Values are rivals in a field
that holds one (``best``), and are judged one by one in a field that holds several (``accepted``).
"""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Generic, NamedTuple, Self, TypeVar

import numpy as np
from scipy.sparse import csr_array

from cuespan.errors import PathLike
from cuespan.learn.choice import fit_choice, softmax
from cuespan.learn.model_folder import SHIPPED, open_model, save_model

V = TypeVar("V", bound=Hashable)
E = TypeVar("E")
Features = dict[str, float]

_KIND = "card-rankers"
_BIAS = "bias"
_DECIMALS = 3


class Candidate(NamedTuple, Generic[V, E]):
    value: V
    features: Features
    evidence: E  # where it was found


class Choice(NamedTuple, Generic[V, E]):
    value: V
    probability: float
    evidence: E  # of its best mention


class Example(NamedTuple, Generic[V, E]):
    """One paper's candidates for a field. With none of them right, it teaches abstention."""

    candidates: Sequence[Candidate[V, E]]
    right: Collection[V]


def marks(prefix: str, names: Iterable[str], value: float = 1.0) -> Features:
    """A feature for each name. The smaller its value, the more labels it takes to matter."""
    return {f"{prefix}:{name}": value for name in names}


@dataclass(frozen=True)
class Ranker:
    weights: Mapping[str, float]

    def score(self, features: Features) -> float:
        """The log odds against saying nothing."""
        weight = self.weights.get
        return weight(_BIAS, 0.0) + sum(weight(n, 0.0) * value for n, value in features.items())

    def ranked(self, candidates: Sequence[Candidate[V, E]]) -> list[Choice[V, E]]:
        """Every value, best first. What their probabilities lack of 1 is that of abstaining."""
        shares = softmax(np.array([0.0, *(self.score(c.features) for c in candidates)]))[1:]
        choices: dict[V, Choice[V, E]] = {}
        for index in np.argsort(-shares, kind="stable"):
            value, _, evidence = candidates[index]
            known = choices.get(value, Choice(value, 0.0, evidence))
            choices[value] = known._replace(probability=known.probability + float(shares[index]))
        return sorted(choices.values(), key=lambda choice: -choice.probability)

    def best(self, candidates: Sequence[Candidate[V, E]]) -> Choice[V, E] | None:
        """The likeliest value, unless it is likelier that none is right."""
        choices = self.ranked(candidates)
        nothing = 1 - math.fsum(choice.probability for choice in choices)
        return choices[0] if choices and choices[0].probability > nothing else None

    def accepted(
        self, candidates: Iterable[Candidate[V, E]], least: float = 0.5
    ) -> list[Choice[V, E]]:
        """Each value with a probability of its own above ``least``, best first."""
        choices = [self.ranked(mentions)[0] for mentions in _by_value(candidates)]
        return sorted((c for c in choices if c.probability > least), key=lambda c: -c.probability)

    @classmethod
    def fit(
        cls,
        examples: Sequence[Example[V, E]],
        *,
        several: bool = False,
        penalty: float = 1.0,
        least_examples: int = 2,
    ) -> Self:
        """Fit for ``best``, or with ``several`` for ``accepted``.

        Labels name values, not mentions: any mention of a right value will do. A feature that
        fewer than ``least_examples`` examples have is dropped. ``penalty`` is L2.
        """
        seen = Counter(
            name
            for example in examples
            for name in {name for candidate in example.candidates for name in candidate.features}
        )
        names = [_BIAS, *sorted(name for name, count in seen.items() if count >= least_examples)]
        columns = {name: column for column, name in enumerate(names)}
        groups, targets = [], []
        for candidates, right in examples:
            for rivals in _by_value(candidates) if several else filter(None, [candidates]):
                is_right = [rival.value in right for rival in rivals]
                groups.append(_rows(rivals, columns))
                targets.append(np.array([not any(is_right), *is_right]))
        weights = fit_choice(groups, targets, penalty).round(_DECIMALS) if groups else [0.0]
        return cls({n: float(weight) for n, weight in zip(names, weights, strict=True) if weight})


def _by_value(candidates: Iterable[Candidate[V, E]]) -> Iterable[Sequence[Candidate[V, E]]]:
    mentions = defaultdict(list)
    for candidate in candidates:
        mentions[candidate.value].append(candidate)
    return mentions.values()


def _rows(rivals: Sequence[Candidate[V, E]], columns: Mapping[str, int]) -> csr_array:
    """An empty row, for saying nothing, and then a row for each rival."""
    places, values, ends = [], [], [0, 0]
    for rival in rivals:
        for name, value in {_BIAS: 1.0, **rival.features}.items():
            if name in columns:
                places.append(columns[name])
                values.append(value)
        ends.append(len(places))
    return csr_array((np.array(values, float), places, ends), (len(ends) - 1, len(columns)))


def save_rankers(
    path: PathLike, rankers: Mapping[str, Ranker], *, card: str, data_fingerprint: str
) -> None:
    """A model folder with a file of named weights for each field."""
    files = {
        f"{field}.json": json.dumps(ranker.weights, separators=(",", ":")).encode()
        for field, ranker in rankers.items()
    }
    save_model(
        path,
        kind=_KIND,
        system="linear",
        labels=rankers,
        files=files,
        card=card,
        settings={},
        data_fingerprint=data_fingerprint,
    )


def load_rankers(path: PathLike) -> dict[str, Ranker]:
    folder = open_model(path, _KIND)
    return {f: Ranker(json.loads(folder.read(f"{f}.json"))) for f in folder.manifest.labels}


@cache
def shipped_rankers(name: str) -> Mapping[str, Ranker]:
    """The rankers in the package's model folder of that name, by field."""
    return load_rankers(SHIPPED / name)
