"""Scoring moments of change from Python."""

import operator
import os
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from cuespan.errors import CuespanError, PathLike, warn
from cuespan.scoring.metric import MEASURES, nested
from cuespan.scoring.moments import WINDOWS
from cuespan.scoring.moments_2026 import BOTH
from cuespan.submissions.key import MOMENTS
from cuespan.submissions.predictions import timeline_rows
from cuespan.submissions.score import Sampling, result_of, warn_of_few_units
from cuespan.submissions.settings import Settings
from cuespan.submissions.timeline_gold import TimelineGold
from cuespan.timelines.labels import label_key, settle_labels
from cuespan.timelines.timeline import SWITCH, Post, Timeline

if TYPE_CHECKING:
    from cuespan.tasks.moments.detect import TimelineMood

Labels = Iterable[str | int] | Iterable[Iterable[str | int]]


@dataclass(frozen=True, slots=True, kw_only=True)
class Score:
    """``None`` stands for an undefined value."""

    precision: float | None
    recall: float | None
    f1: float | None
    # With ``confidence``: the 95% interval of each of the three, by its name.
    intervals: Mapping[str, tuple[float, float] | None] = field(default_factory=dict, hash=False)


@dataclass(frozen=True, slots=True, kw_only=True)
class MomentScores:
    """Each mapping has a score for every label and for ``"macro"``.

    The 2022 edition fills ``window`` and ``coverage``; that of 2026, ``timeline`` and ``combined``.
    """

    signature: str
    post: Mapping[str, Score] = field(hash=False)
    window: Mapping[int, Mapping[str, Score]] = field(hash=False)
    coverage: Mapping[str, Score] = field(hash=False)
    timeline: Mapping[str, Score] = field(hash=False)
    combined: float | None
    confusion: Mapping[str, Mapping[str, int]] = field(hash=False)  # by gold, then by prediction


def score_moments(
    gold: PathLike | Timeline | Iterable[Timeline] | Labels,
    predicted: "PathLike | Timeline | TimelineMood | Iterable[Timeline | TimelineMood] | Labels",
    *,
    windows: Iterable[int] = WINDOWS,
    edition: int = 2022,
    labels: Sequence[str] = (),
    confidence: bool = False,
    seed: int = 0,
) -> MomentScores:
    """Score labels of posts as the CLPsych organisers do, and as ``cuespan score`` does.

    Each side is a path, timelines (for ``predicted``, also the results of ``detect_moments``), a
    list of labels for each timeline, or one timeline's labels. Paths and timelines are matched by
    id, and plain labels by position. ``labels`` is the label set, if the gold lacks some.

    Raises ``CuespanError`` if a prediction is missing, surplus, doubled or unknown.
    """
    if isinstance(labels, str):
        raise TypeError("give labels as a list, such as ['O', 'IS']")
    windows, labels = tuple(map(operator.index, windows)), [str(label) for label in labels]
    settings = Settings(task=MOMENTS, edition=str(edition), windows=windows, labels=labels)
    if isinstance(gold, str | os.PathLike):
        reference = TimelineGold.read(gold, settings)
    else:
        given = _listed(gold)
        reference = TimelineGold(
            given if _are_timelines(given) else _numbered(given, labels), "gold", settings
        )
    if isinstance(predicted, str | os.PathLike):
        judgement = reference.judge(predicted)
    else:
        said = _listed(predicted)
        if not _are_timelines(said):
            said = _by_position(_sequences(said), reference.timelines)
        rows = timeline_rows(timeline for timeline in said if timeline.posts)
        judgement = reference.judge_rows(rows, "predicted")
    result = result_of(judgement, "predicted", Sampling(seed=seed) if confidence else None)
    if confidence:
        warn_of_few_units(judgement)
    scores, intervals = nested(result.scores), result.intervals

    def block(found: Mapping[str, Any], *family: str) -> dict[str, Score]:
        return {
            label: Score(
                **values,
                intervals={m: intervals[*family, label, m] for m in MEASURES} if intervals else {},
            )
            for label, values in found.items()
        }

    return MomentScores(
        signature=result.signature,
        post=block(scores["post"], "post"),
        window={int(w): block(found, "window", w) for w, found in scores.get("window", {}).items()},
        coverage=block(scores.get("coverage", {}), "coverage"),
        timeline=block(scores.get("timeline", {}), "timeline"),
        combined=result.scores.get(("combined", "macro", "f1")),
        confusion=judgement.confusion,
    )


def _listed(given: Any) -> list[Any]:
    # These would yield their keys, or their labels in no order, and be scored on those.
    if isinstance(given, Mapping | Set) or hasattr(given, "columns"):
        raise TypeError(f"give labels in lists, not in a {type(given).__name__}")
    return [given] if hasattr(given, "posts") else list(given)


def _are_timelines(items: Sequence[Any]) -> bool:
    return bool(items) and all(hasattr(item, "posts") for item in items)


def _sequences(items: Sequence[Any]) -> list[list[str]]:
    is_nested = [isinstance(item, Iterable) and not isinstance(item, str) for item in items]
    if any(is_nested) and not all(is_nested):
        raise TypeError("give one list of labels, or a list of labels for each timeline")
    sequences = map(_listed, items) if any(is_nested) else [items]
    return [["" if label is None else str(label) for label in labels] for labels in sequences]


def _post(post_id: str, label: str | None) -> Post:
    is_both = (label or "").upper() == BOTH
    return Post(id=post_id, text="", label=SWITCH if is_both else label, also_escalation=is_both)


def _numbered(items: Sequence[Any], named: Sequence[str]) -> list[Timeline]:
    sequences = _sequences(items)
    single = [cell for cells in sequences for cell in cells if cell.upper() != BOTH]
    known = settle_labels(single)
    strays = set(map(label_key, set(single) - known.keys())) - set(map(label_key, named))
    if strays:
        warn(f"gold: rare or long labels are kept as your own, and count in macro: {len(strays):,}")
    timelines = []
    for number, cells in enumerate(sequences, 1):
        posts = tuple(_post(str(at), known.get(cell, cell)) for at, cell in enumerate(cells, 1))
        timelines.append(Timeline(id=str(number), user_id=str(number), posts=posts))
    return timelines


def _by_position(sequences: Sequence[Sequence[str]], gold: Sequence[Timeline]) -> list[Timeline]:
    if len(sequences) != len(gold):
        raise CuespanError(f"timelines: {len(gold):,} in gold, {len(sequences):,} in predicted")
    timelines = []
    for cells, timeline in zip(sequences, gold, strict=True):
        if len(cells) != len(timeline.posts):
            raise CuespanError(
                f"posts of timeline {timeline.id}: "
                f"{len(timeline.posts):,} in gold, {len(cells):,} in predicted"
            )
        posts = tuple(_post(p.id, cell) for p, cell in zip(timeline.posts, cells, strict=True))
        timelines.append(Timeline(id=timeline.id, user_id=timeline.user_id, posts=posts))
    return timelines
