"""Task descriptions as a task: papers in which <TASK> tags mark a span."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from pathlib import Path
from statistics import fmean
from typing import Any, ClassVar, NamedTuple

from cuespan.errors import CuespanError, InputError, warn
from cuespan.experiment.report import grouped
from cuespan.experiment.splits import Fold, Split, own_folds
from cuespan.experiment.task import Entry, Run, Scored, Task
from cuespan.experiment.vectors import Item, read_vectors
from cuespan.files.report_tables import ReportTable
from cuespan.files.tables import Frame, are_sources
from cuespan.learn.embedding import cached_embedding
from cuespan.learn.schedule import Schedule, Training
from cuespan.learn.vectors import Vectors
from cuespan.papers.corpus import read_corpus
from cuespan.papers.document import Example, reduced
from cuespan.papers.given import paper_rows
from cuespan.papers.splits import FULL_TEST
from cuespan.scoring.judgement import Judgement, sign
from cuespan.scoring.probabilities import calibration_error
from cuespan.scoring.result import Key
from cuespan.scoring.sentences import Picked, Ranked, Ranking, sentence_confusion, token_f1
from cuespan.spans import Span
from cuespan.tasks.descriptions import results, splits
from cuespan.tasks.descriptions.extract import Extractor, load_extractor
from cuespan.tasks.descriptions.systems import SPLITS, SYSTEMS
from cuespan.tasks.descriptions.systems.base import DescriptionSystem
from cuespan.tasks.descriptions.systems.heading_filter import HeadingFilter
from cuespan.tasks.descriptions.systems.own import OwnDescriptions

GRID = tuple(product((2, 3, 4), (16, 32), (2e-5, 3e-5, 5e-5)))  # epochs, batch size, rate


class Outcome(NamedTuple):
    """What a system did with one paper."""

    ranked: Ranked
    confidence: float  # in its first sentence


@dataclass(kw_only=True)
class DescriptionsTask(Task[Example, Outcome]):
    model = Extractor
    systems = SYSTEMS
    own_system = OwnDescriptions
    columns_across_seeds: ClassVar[Mapping[str, Key]] = dict(
        [results.MEASURES["f1"], *results.MEASURES.values()]
    )

    split_name: str | None = field(default=None, metadata={"option": "split"})
    grid: bool = False
    labels: Sequence[str] = ()  # what the rows of predictions call the two classes

    _folds: list[str | None] = field(init=False, default_factory=list)

    def check_entries(self, entries: Sequence[Entry]) -> None:
        self.split_name = self.split_name or ("validation" if self.grid else "folds")
        if self.split_name not in SPLITS:
            raise CuespanError(f"the split is one of {', '.join(SPLITS)}")
        if self.grid and self.split_name == "published":
            raise CuespanError("--grid chooses settings, so it does not run on the test sets")
        if self.labels and len(set(self.labels)) != 2:
            raise CuespanError("--labels names two classes here: other sentences, and descriptions")

    def read(self, data: Sequence[Any]) -> list[Example]:
        if len(data) != 1 or not are_sources(data):
            raise TypeError("give tagged papers as one folder, a frame or a list of dicts")
        if not isinstance(data[0], Frame):
            examples = read_corpus(data[0])
        else:
            rows = [(Example.of(row.paper, row.spans), row.fold) for row in paper_rows(data[0])]
            examples = [example for example, _ in rows if example.labels]
            self._folds = [fold for example, fold in rows if example.labels]
            if not any(example.spans for example in examples):
                raise InputError(self.source, "no text holds a <TASK> tag")
        # Only the published corpus has a test set to keep away from.
        if self.split_name in ("development", "published") or (
            self.split_name == "validation" and any(Path(self.source).rglob(FULL_TEST))
        ):
            return splits.without_published_test(examples, Path(self.source))
        return examples

    def split(self, folds: int | None, seed: int) -> Split[Example]:
        if folds and self.split_name in ("published", "validation"):
            warn(f"--folds does not apply to the {self.split_name} split")
        if self.split_name == "published":
            return splits.as_published(self.units, Path(self.source))
        if self.split_name == "validation":
            return splits.for_validation(self.units, seed, self.source)
        ids = {splits.paper_name(e): e.document.id for e in reversed(self.units)}
        named = [
            (ids[splits.paper_name(e)], e, f) for e, f in zip(self.units, self._folds, strict=False)
        ]
        what = "whole papers" if self.split_name == "folds" else "the training papers"
        split = own_folds(named, self.source, folds, "paper", splits.FULL)
        split = split or splits.in_folds(self.units, folds, seed, what)
        if not all(any(any(example.labels) for example in fold.train) for fold in split.folds):
            raise InputError(self.source, "has too few tagged texts for every fold to learn from")
        return split

    def shipped(self) -> Extractor:
        warn("the shipped model learned from all of NLPSharedTasks, so it scores too high there")
        return load_extractor(None)

    def plan(self, entries: Sequence[Entry], training: Training) -> list[Entry]:
        """The heading filter goes first, because the others are also tested on what it keeps."""
        schedules = [training.schedule]
        if self.grid:
            if not training.encoder or training.schedule != Schedule(seed=training.seed):
                raise CuespanError("--grid needs --encoder, and sets the other settings itself")
            schedules = [Schedule(*setting, training.seed) for setting in GRID]
        plan = []
        for entry in sorted(entries, key=lambda entry: entry.kind is not HeadingFilter):
            if issubclass(entry.kind, OwnDescriptions) and entry.kind.uses_vectors:
                entry.kind.embed = self._embedding(training)
            if entry.kind.can_fine_tune and training.encoder and entry.fixed is None:
                plan += [replace(entry, schedule=s, suffix=_setting(s)) for s in schedules]
            else:
                plan.append(entry)
        return plan

    def _embedding(self, training: Training) -> Callable[[Sequence[str]], Vectors]:
        if self.vectors is None:
            return cached_embedding(training.encoder, self.cache, training.progress)
        texts = [(e.document.id, s.text) for e in self.units for s in e.document.sentences]
        rows = read_vectors(self.vectors, [Item(paper, "", "", text) for paper, text in texts])
        places = {text: place for place, (_, text) in enumerate(texts)}

        def given(wanted: Sequence[str]) -> Vectors:
            if not places.keys() >= set(wanted):
                raise CuespanError("--vectors does not go with the published sentences")
            return rows[[places[text] for text in wanted]]

        return given

    def fit(self, entry: Entry, fold: Fold[Example], training: Training) -> Extractor:
        assert issubclass(entry.kind, DescriptionSystem)
        examples = fold.train
        if entry.kind.learns_from_reduced:
            examples = fold.shared.get("reduced") or reduced(examples)
        return Extractor.fitted(entry.kind.fit(examples, training), examples)

    def answer(
        self, model: Extractor, units: Sequence[Example], training: Training
    ) -> list[Outcome]:
        outcomes: list[Outcome] = []
        for example in units:
            prediction = model.system.predict(example.document)
            overlaps = list(_span_overlaps(model.system, example))
            span_f1 = fmean(overlaps) if overlaps else None
            ranked = Ranked(frozenset(prediction.chosen), prediction.ranking, span_f1)
            outcomes.append(Outcome(ranked, prediction.answers[0].confidence))
            training.progress("testing", len(outcomes), len(units))
        return outcomes

    def further_tests(self, model: Extractor, fold: Fold[Example]) -> dict[str, list[Example]]:
        """As in the paper, a description in a dropped section no longer counts as missed."""
        if not isinstance(model.system, HeadingFilter) or splits.FULL not in fold.tests:
            return {}
        kept = (e.only(model.system.predict(e.document).chosen) for e in fold.tests[splits.FULL])
        return {"reduced by our filter": [replace(e, spans=()) for e in kept if e.labels]}

    def judge(self, run: Run[Example, Outcome]) -> Judgement:
        metric = Ranking()
        gold = [[at for at, marked in enumerate(e.labels) if marked] for e in run.units]
        statistics = [
            metric.statistics(Picked(frozenset(marked)), outcome.ranked)
            for marked, outcome in zip(gold, run.answers, strict=True)
        ]
        sizes = [len(example.labels) for example in run.units]
        answers = zip((example.document.id for example in run.units), sizes, gold, strict=True)
        return Judgement(
            task="descriptions",
            signature=sign("descriptions", sorted(answers)),
            metric=metric,
            statistics=statistics,
            confusion=sentence_confusion(statistics, sum(sizes)),
            counts={"papers": len(sizes), "sentences": sum(sizes)},
        )

    def extras(self, run: Run[Example, Outcome]) -> dict[str, float | None]:
        pairs = zip(run.units, run.answers, strict=True)
        is_right = [example.labels[outcome.ranked.ranking[0]] for example, outcome in pairs]
        error = calibration_error([outcome.confidence for outcome in run.answers], is_right)
        return {"calibration_error": error if run.entry.kind.is_calibrated else None}

    def predictions(self, unit: Example, answer: Outcome) -> Iterator[dict[str, Any]]:
        names = self.labels or ("other", "task")
        ranks = {at: rank for rank, at in enumerate(answer.ranked.ranking, 1)}
        for at, sentence in enumerate(unit.document.sentences):
            yield {
                "id": unit.document.id,
                "sentence": at,
                "gold": names[unit.labels[at]],
                "predicted": names[at in answer.ranked.chosen],
                "rank": ranks.get(at),
                "text": sentence.text,
            }

    def heading(self, split: Split[Example]) -> dict[str, Any]:
        return {"split": self.split_name}

    def records(self, scored: Sequence[Scored]) -> list[dict[str, Any]]:
        return list(map(results.record, grouped(scored).values()))

    def summary(self, scored: Sequence[Scored], split: str) -> Iterator[ReportTable]:
        return results.tables(scored, split)


def _setting(schedule: Schedule) -> str:
    return f" ({schedule.epochs} epochs, batch {schedule.batch_size}, {schedule.learning_rate:g})"


def _span_overlaps(system: DescriptionSystem, example: Example) -> Iterator[float]:
    """Of each marked span with the one that the system cuts from the same sentences."""
    text = example.document.text
    for span in example.spans:
        if covered := example.document.covering(span):
            ours = system.trim(example.document, Span(covered[0], covered[-1] + 1))
            yield token_f1(text[ours.start : ours.end], text[span.start : span.end])
