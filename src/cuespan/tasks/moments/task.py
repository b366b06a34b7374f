"""Moments of change as a task: labelled timelines, split by user and scored as CLPsych does."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Literal

from cuespan.errors import CuespanError, InputError, warn
from cuespan.experiment.splits import Fold, Split, own_parts, own_split, user_folds
from cuespan.experiment.task import Entry, Run, Scored
from cuespan.files.report_tables import Cell, ReportTable
from cuespan.learn.schedule import Training
from cuespan.scoring.judgement import MAX_LABELS, Judgement, Labelled, judge_labels
from cuespan.scoring.moments import WINDOWS, Moments
from cuespan.scoring.result import Key, Result
from cuespan.scoring.tables import interval_text, result_tables
from cuespan.tasks.moments.detect import Detector, no_change_among
from cuespan.tasks.moments.systems import SYSTEMS
from cuespan.tasks.moments.systems.base import MoodSystem, label_set
from cuespan.tasks.moments.systems.own import OwnMoments
from cuespan.tasks.posts.features import Posts
from cuespan.tasks.posts.overlap import warn_of_seen_texts
from cuespan.tasks.posts.task import PostsTask
from cuespan.timelines.label_sets import one_spelling, scored_labels
from cuespan.timelines.timeline import Timeline

_FEW_POSTS = 10


@dataclass(kw_only=True)
class MomentsTask(PostsTask[Timeline, Timeline]):
    """An answer is the timeline with the system's labels."""

    model = Detector
    systems = SYSTEMS
    own_system = OwnMoments
    columns_across_seeds: ClassVar[Mapping[str, Key]] = {
        "Macro F1": Moments.headline,
        "Window 1": ("window", "1", "macro", "f1"),
        "Coverage": ("coverage", "macro", "f1"),
    }

    online: bool = False
    unlabelled: Literal["error", "context"] = "error"
    no_change: str | None = None

    def read(self, data: Sequence[Any]) -> list[Timeline]:
        """The timelines that have labels, in an order that the files' does not affect."""
        if self.unlabelled not in ("error", "context"):
            raise CuespanError("unlabelled is 'error' or 'context'")
        timelines = self.read_timelines(data)
        kept = _in_one_spelling([t for t in timelines if any(post.label for post in t.posts)])
        if not kept:
            remedy = "add a label column, or use --column label=NAME"
            raise InputError(self.source, "no post has a label", remedy=remedy)
        if left_out := len(timelines) - len(kept):
            warn(f"{self.source}: timelines with no labels are left out: {left_out:,}")
        self._settle_labels(kept)
        return sorted(kept, key=lambda timeline: (timeline.user_id, timeline.id))

    def _settle_labels(self, timelines: Sequence[Timeline]) -> None:
        source = self.source
        counts = Counter(post.label or "" for timeline in timelines for post in timeline.posts)
        if (blank := counts.pop("", 0)) and self.unlabelled != "context":
            # A blank could mean "no change" or "not looked at".
            first = next(f"{t.id}/{p.id}" for t in timelines for p in t.posts if not p.label)
            raise InputError(
                source,
                f"posts with no label: {blank:,}, first {first}",
                remedy="label every post of a timeline, with O for no change, "
                "or use --unlabelled context",
            )
        if not 2 <= len(counts) <= MAX_LABELS:
            found = "the same label" if len(counts) < 2 else f"{len(counts):,} different labels"
            raise InputError(source, f"the posts have {found}", remedy=f"give 2 to {MAX_LABELS}")
        self.labels = self.labels and scored_labels(counts, self.labels, source)
        labels = label_set(timelines, self.labels)
        self.no_change = self.no_change and no_change_among(labels, self.no_change)
        if rare := [f"{name} ({counts[name]})" for name in labels if counts[name] < _FEW_POSTS]:
            remedy = f"; an absent one counts as 0 in macro F1, unless --labels {','.join(counts)}"
            warn(
                f"{source}: too few posts to learn or measure these labels: {', '.join(rare)}"
                + remedy * (len(counts) < len(labels))
            )

    def held_out(self) -> Split[Timeline] | None:
        return own_parts(self.units, self.source)

    def split(self, folds: int | None, seed: int) -> Split[Timeline]:
        split = own_split(self.units, self.source, folds)
        split = split or user_folds(self.units, folds, seed, by_posts=True)
        return replace(split, description=split.description + ", online" * self.online)

    def check_split(self, split: Split[Timeline], *, is_scored: bool) -> None:
        if not is_scored:
            return
        self._scored_labels(split.tested)
        warn_of_seen_texts(split.tested, self.source)
        if both := sum(post.also_escalation for each in split.tested for post in each.posts):
            warn(f"{self.source}: posts that are both Switch and Escalation count as IS: {both:,}")

    def shipped(self) -> Detector:
        return Detector.of(None)

    def check_entries(self, entries: Sequence[Entry]) -> None:
        for entry in entries if self.online else ():
            if issubclass(entry.kind, MoodSystem) and not entry.kind.can_run_online:
                raise CuespanError(
                    f"the system {entry.name} reads later posts, so it cannot run --online"
                )

    def plan(self, entries: Sequence[Entry], training: Training) -> Sequence[Entry]:
        self.open_features(entries, training)
        return entries

    def label_set(self) -> Sequence[str]:
        return label_set(self.units, self.labels)

    def fit(self, entry: Entry, fold: Fold[Timeline], training: Training) -> Detector:
        posts = Posts(fold.train, self.features, self.labels)
        system = entry.kind.fit(posts, training)
        assert isinstance(system, MoodSystem)
        if isinstance(system, OwnMoments):  # It may know of a label that this fold lacks.
            system.labels = tuple(self.label_set())
        return Detector.fitted(system, posts, self.no_change)

    def answer(
        self, model: Detector, units: Sequence[Timeline], training: Training
    ) -> list[Timeline]:
        return model.system.relabelled(Posts(units, model.features), self.online)

    def _scored_labels(self, tested: Sequence[Timeline]) -> list[str]:
        """A test part may lack a label that the systems learned, and so may say."""
        learned = self.label_set()
        named = self.labels or (() if set(label_set(tested)) == set(learned) else learned)
        present = {post.label for timeline in tested for post in timeline.posts if post.label}
        return scored_labels(present, named, self.source)

    def judge(self, run: Run[Timeline, Timeline]) -> Judgement:
        labels, pairs = self._scored_labels(run.units), [*map(_labelled, run.units, run.answers)]
        counts = {"timelines": len(pairs), "posts": sum(len(pair.gold) for pair in pairs)}
        settings: dict[str, Any] = {"edition": "2022", "windows": WINDOWS, "labels": labels}
        return judge_labels("moments", Moments(labels), pairs, labels, counts, **settings)

    def predictions(self, unit: Timeline, answer: Timeline) -> Iterator[dict[str, str]]:
        pair = _labelled(unit, answer)
        for post_id, gold, said in zip(pair.post_ids, pair.gold, pair.predicted, strict=True):
            ids = {"user_id": unit.user_id, "timeline_id": unit.id, "post_id": post_id}
            yield ids | {"gold": gold, "predicted": said}

    def details(self, scored: Sequence[Scored]) -> Iterable[ReportTable]:
        return result_tables([each.result for each in scored])

    def summary(self, scored: Sequence[Scored], split: str) -> Iterator[ReportTable]:
        labels = list(scored[0].result.judgement.confusion)
        headline, *others = self.columns_across_seeds.values()
        keys = [*(("post", label, "f1") for label in labels), *others]

        def row(result: Result) -> list[Cell]:
            macro = [result.scores[headline], interval_text(result, headline)]
            return [result.name, *macro, *map(result.scores.get, keys)]

        yield ReportTable(
            f"F1 on {split}",
            ["System", "Macro", "95% interval", *labels, "Window 1", "Coverage"],
            [row(each.result) for each in scored],
            groups=[("", 1), ("Post level", 2 + len(labels)), ("Macro", len(others))],
        )


def _labelled(gold: Timeline, said: Timeline) -> Labelled:
    """Posts that are only context are not scored."""
    pairs = [(p, own) for p, own in zip(gold.posts, said.posts, strict=True) if p.label]
    return Labelled(
        gold.user_id,
        gold.id,
        [post.id for post, _ in pairs],
        [str(post.label) for post, _ in pairs],
        [str(own.label) for _, own in pairs],
    )


def _in_one_spelling(timelines: list[Timeline]) -> list[Timeline]:
    spelled = one_spelling({post.label for each in timelines for post in each.posts if post.label})
    if all(label == name for label, name in spelled.items()):
        return timelines
    return [
        replace(t, posts=tuple(replace(p, label=p.label and spelled[p.label]) for p in t.posts))
        for t in timelines
    ]
