"""The quality of timelines as a task: rated good or bad, and split by user."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

from cuespan.errors import CuespanError, warn
from cuespan.experiment.splits import Fold, Split, UnscorableError, own_folds, user_folds
from cuespan.experiment.task import Entry, Run, Scored, Task
from cuespan.files.report_tables import ReportTable
from cuespan.learn.model_folder import fingerprint
from cuespan.learn.schedule import Training
from cuespan.scoring.classes import Classes
from cuespan.scoring.judgement import Judgement, Labelled, judge_labels
from cuespan.scoring.probabilities import auc
from cuespan.scoring.result import Key
from cuespan.scoring.tables import interval_notes, score_cell
from cuespan.tasks.quality.model import QualityModel, Rating, feature_rows
from cuespan.tasks.quality.systems import BAD, GOOD, RATINGS, SYSTEMS, Featured, OwnQuality
from cuespan.timelines.subreddits import MENTAL_HEALTH, plain_name
from cuespan.timelines.timeline import Timeline

_FEWEST, _FEW = 2, 10  # timelines of each rating


@dataclass(kw_only=True)
class QualityTask(Task[Timeline, Rating]):
    """It reads timelines that have their ``quality``."""

    model = QualityModel
    systems = SYSTEMS
    own_system = OwnQuality
    columns_across_seeds: ClassVar[Mapping[str, Key]] = {
        "Macro F1": ("quality", "macro", "f1"),
        "Good kept": ("quality", GOOD, "recall"),
        "Bad dropped": ("quality", BAD, "recall"),
    }

    subreddits: Collection[str] | None = None  # those that count as mental health

    counts: dict[str, int] = field(init=False)  # timelines that are good, bad and left out
    _mental_health: frozenset[str] = field(init=False)

    def read(self, data: Sequence[Timeline]) -> list[Timeline]:
        rated = sorted((t for t in data if t.quality in RATINGS), key=lambda timeline: timeline.id)
        counts = Counter(timeline.quality for timeline in rated)
        found = f"{counts[GOOD]:,} good and {counts[BAD]:,} bad timelines"
        if min(counts[GOOD], counts[BAD]) < _FEWEST:
            raise CuespanError(f"the ratings give {found}; rate until there are {_FEWEST} of each")
        if min(counts.values()) < _FEW:
            warn(f"the ratings give only {found}, so the filter and its scores are uncertain")
        self.counts = {GOOD: counts[GOOD], BAD: counts[BAD], "left_out": len(data) - len(rated)}
        named = [self.subreddits] if isinstance(self.subreddits, str) else self.subreddits
        self._mental_health = frozenset(map(plain_name, named or MENTAL_HEALTH))
        feature_rows(rated, self._mental_health, self.source)
        return rated

    def label_set(self) -> Sequence[str]:
        return RATINGS

    def split(self, folds: int | None, seed: int) -> Split[Timeline]:
        named = [(t.user_id, t, post.fold) for t in self.units for post in t.posts]
        split = own_folds(named, self.source, folds, "user")
        split = split or user_folds(self.units, folds, seed, by_posts=False)
        if any(len({timeline.quality for timeline in fold.train}) < 2 for fold in split.folds):
            raise UnscorableError("too few users have each rating")
        return split

    def fit(self, entry: Entry, fold: Fold[Timeline], training: Training) -> QualityModel:
        rows = feature_rows(fold.train, self._mental_health, self.source)
        system = entry.kind.fit(Featured(rows, fold.train), training)
        is_good = [timeline.quality == GOOD for timeline in fold.train]
        return QualityModel(
            system=system,
            mental_health=self._mental_health,
            trained_on=f"{len(rows):,} timelines",
            card=f"# A filter of timelines\n\n{system.summary} "
            "Use it with `cuespan corpus filter apply`.\n",
            data_fingerprint=fingerprint([*map(str, rows.tolist()), str(is_good)]),
        )

    def answer(
        self, model: QualityModel, units: Sequence[Timeline], training: Training
    ) -> list[Rating]:
        return model.predict(units)

    def judge(self, run: Run[Timeline, Rating]) -> Judgement:
        pairs = (
            Labelled(gold.user_id, gold.id, [gold.id], [str(gold.quality)], [said.label])
            for gold, said in zip(run.units, run.answers, strict=True)
        )
        metric, counts = Classes(RATINGS, "quality"), {"timelines": len(run.units)}
        return judge_labels("quality", metric, pairs, RATINGS, counts, labels=RATINGS)

    def extras(self, run: Run[Timeline, Rating]) -> dict[str, Any]:
        is_good = [timeline.quality == GOOD for timeline in run.units]
        return {"auc": auc([said.probability for said in run.answers], is_good)}

    def predictions(self, unit: Timeline, answer: Rating) -> Iterator[dict[str, Any]]:
        labels = {"gold": unit.quality, "predicted": answer.label}
        yield {"user_id": unit.user_id, "timeline_id": unit.id, **labels}

    def summary(self, scored: Sequence[Scored], split: str) -> Iterator[ReportTable]:
        columns = self.columns_across_seeds
        rows = [
            [r.name, *(score_cell(r, key) for key in columns.values()), each.extras["auc"]]
            for each in scored
            for r in [each.result]
        ]
        notes = interval_notes([each.result for each in scored])
        yield ReportTable(f"Scores on {split}", ["System", *columns, "AUC"], rows, notes)
