"""Predictions held against the gold: what intervals, paired tests and tables start from."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from hashlib import sha256
from typing import NamedTuple

import msgspec

from cuespan import __version__
from cuespan.scoring.metric import Metric, added

MAX_LABELS = 100

Confusion = dict[str, dict[str, int]]  # by gold label, then by predicted label


@dataclass(frozen=True, kw_only=True)
class Judgement:
    task: str
    signature: str
    metric: Metric
    statistics: Sequence[Sequence[float]]  # a row for each user or paper
    confusion: Confusion
    counts: Mapping[str, int]  # the first is of the rows of statistics


class Labelled(NamedTuple):
    """A timeline with both its labels. A user's one label is a timeline of one post."""

    user_id: str
    id: str
    post_ids: Sequence[str]
    gold: Sequence[str]
    predicted: Sequence[str]


def judge_labels(
    task: str,
    metric: Metric,
    sequences: Iterable[Labelled],
    classes: Sequence[str],
    counts: Mapping[str, int],
    **settings: str | Sequence[object],
) -> Judgement:
    """Users are the units, in the order of their ids: resamples depend on no other order."""
    users: dict[str, list[list[float]]] = {}
    pairs: Counter[tuple[str, str]] = Counter()
    gold = []
    for each in sequences:
        users.setdefault(each.user_id, []).append(metric.statistics(each.gold, each.predicted))
        pairs.update(zip(each.gold, each.predicted, strict=True))
        gold.append((each.id, each.post_ids, each.gold))
    return Judgement(
        task=task,
        signature=sign(task, sorted(gold), **settings),
        metric=metric,
        statistics=[added(own) if own[1:] else own[0] for _, own in sorted(users.items())],
        confusion={true: {said: pairs[true, said] for said in classes} for true in classes},
        counts={"users": len(users), **counts},
    )


def sign(task: str, answers: object, **settings: str | Sequence[object]) -> str:
    """Equal signatures mean comparable scores. ``answers`` is the gold, in a fixed order."""
    shown = {
        name: value if isinstance(value, str) else ",".join(map(str, value))
        for name, value in settings.items()
    }
    fingerprint = sha256(msgspec.json.encode(answers)).hexdigest()[:12]
    parts = {"cuespan": __version__, "task": task, **shown, "gold": fingerprint}
    return "|".join(f"{name}:{value}" for name, value in parts.items())
