"""From timelines and their quality ratings to a filter, scored on users that it has not seen."""

import io
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cuespan.corpus.annotation.results import read_results
from cuespan.corpus.folder import open_corpus
from cuespan.corpus.ratings import Ratings, read_ratings
from cuespan.errors import CuespanError, InputError, warn
from cuespan.files.database import is_database
from cuespan.files.paths import find_files
from cuespan.files.report_tables import ReportTable, write_tables
from cuespan.learn.folds import grouped_folds
from cuespan.learn.model_folder import fingerprint
from cuespan.tasks.quality.features import FEATURES, timeline_features
from cuespan.tasks.quality.model import BAD, GOOD, THRESHOLD, QualityModel
from cuespan.timelines.readers import read_timelines
from cuespan.timelines.readers.corpus_folder import read_manifest
from cuespan.timelines.subreddits import MENTAL_HEALTH
from cuespan.timelines.timeline import Timeline

_FOLDS = 5
_FEWEST = 2  # timelines of each rating
_FEW = 10


@dataclass(frozen=True)
class Trained:
    model: QualityModel
    ratings: Mapping[str, int]
    """Timelines that are good, bad, and left out."""
    scores: Mapping[str, float] | None

    def record(self) -> dict[str, Any]:
        weights = dict(zip(FEATURES, self.model.weights.tolist(), strict=True))
        return {"timelines": dict(self.ratings), "weights": weights, "scores": self.scores}

    def tables(self) -> list[ReportTable]:
        weights = sorted(self.record()["weights"].items(), key=lambda pair: -abs(pair[1]))
        note = "Weights are per standard deviation. Above 0 speaks for good."
        tables = [
            ReportTable("", ["Rating", "Timelines"], _spelled(self.ratings)),
            ReportTable("", ["Feature", "Weight"], weights, [note]),
        ]
        if self.scores:
            tables.append(ReportTable("", ["On unseen users", "Score"], _spelled(self.scores)))
        return tables

    def card(self) -> str:
        stream = io.StringIO()
        stream.write(
            "# A filter of timelines\n\nA logistic regression that tells timelines rated good from "
            "those rated bad, by their length and subreddits. It reads no text, and says nothing "
            "about a person. Use it with `cuespan corpus filter apply`.\n\n"
        )
        write_tables(self.tables(), "markdown", stream)
        return stream.getvalue()


def _spelled(values: Mapping[str, float]) -> list[tuple[str, float]]:
    return [(name.replace("_", " ").replace("auc", "AUC"), value) for name, value in values.items()]


def train_filter(
    paths: Sequence[str],
    corpus: str | None,
    mental_health: frozenset[str] | None,
    columns: Mapping[str, str],
    seed: int,
) -> Trained:
    """``paths`` hold the ratings. Without ``corpus``, a database among them gives the timelines."""
    ratings = read_ratings(paths, job="quality", columns=columns)
    assert isinstance(ratings, Ratings)
    timelines = _timelines(paths, corpus)
    mental_health = mental_health or _subreddits_that_chose(corpus)
    verdicts = {item[0]: _verdict(list(votes.values())) for item, votes in ratings.votes.items()}
    source = corpus or paths[0]
    if missing := sorted(verdicts.keys() - timelines.keys()):
        cause = f"lacks {len(missing):,} of the {len(verdicts):,} rated timelines"
        raise InputError(source, f"{cause}, such as {missing[0]}", remedy="name the rated corpus")
    rated = [timelines[key] for key in sorted(verdicts) if verdicts[key]]
    is_good = np.array([verdicts[timeline.id] == GOOD for timeline in rated], dtype=bool)
    counts = {GOOD: int(is_good.sum()), BAD: int((~is_good).sum())}
    _check_enough(counts)
    features = np.array(
        [timeline_features(_subreddits_of(t, source), mental_health) for t in rated]
    )
    digest = fingerprint([*map(str, features.tolist()), str(is_good.tolist())])
    return Trained(
        QualityModel.fit(features, is_good, mental_health, digest),
        counts | {"left_out": len(verdicts) - len(rated)},
        _scores(features, is_good, [timeline.user_id for timeline in rated], seed),
    )


def _subreddits_of(timeline: Timeline, source: str) -> list[str]:
    names = [post.subreddit for post in timeline.posts if post.subreddit]
    if not names or len(names) < len(timeline.posts):
        cause = f"a post of the timeline {timeline.id} has no subreddit"
        raise InputError(source, cause, remedy="the filter needs one for every post")
    return names


def _timelines(paths: Sequence[str], corpus: str | None) -> dict[str, Timeline]:
    if corpus is not None:
        return {timeline.id: timeline for timeline in read_timelines(corpus)}
    timelines: dict[str, Timeline] = {}
    for file in find_files(paths):
        if isinstance(file, Path) and is_database(file) and (job := read_results(file).quality):
            timelines |= job.items
    if not timelines:
        raise InputError(paths[0], "holds ratings, but no posts", remedy="add --corpus DIR")
    return timelines


def _subreddits_that_chose(corpus: str | None) -> frozenset[str]:
    if corpus is None or read_manifest(Path(corpus)) is None:
        return MENTAL_HEALTH
    return frozenset(open_corpus(corpus).settings.get("subreddits", MENTAL_HEALTH))


def _verdict(votes: Sequence[str]) -> str | None:
    """Good or bad, if more than half say so. The paper leaves medium timelines out too."""
    label, count = Counter(votes).most_common(1)[0]
    return label if label in (GOOD, BAD) and 2 * count > len(votes) else None


def _check_enough(counts: Mapping[str, int]) -> None:
    found = f"{counts[GOOD]:,} good and {counts[BAD]:,} bad timelines"
    if min(counts.values()) < _FEWEST:
        raise CuespanError(f"the ratings give {found}; rate until there are {_FEWEST} of each")
    if min(counts.values()) < _FEW:
        warn(f"the ratings give only {found}, so the filter and its scores are uncertain")


def _scores(
    features: NDArray[np.float64], is_good: NDArray[np.bool_], users: Sequence[str], seed: int
) -> dict[str, float] | None:
    from sklearn.metrics import roc_auc_score

    folds = min(_FOLDS, len(set(users)))
    splits = list(grouped_folds(users, folds, seed)) if folds > 1 else []
    if not splits or any(len(set(is_good[train])) < 2 for train, _ in splits):
        warn("too few users have each rating for the filter to be scored")
        return None
    probabilities = np.zeros(len(users))
    for train, test in splits:
        model = QualityModel.fit(features[train], is_good[train], frozenset())
        probabilities[test] = [model.predict(row) for row in features[test]]
    is_kept = probabilities >= THRESHOLD
    return {
        "good_kept": float(is_kept[is_good].mean()),
        "bad_dropped": float((~is_kept[~is_good]).mean()),
        "auc": float(roc_auc_score(is_good, probabilities)),
    }
