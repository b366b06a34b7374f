"""The scores of ``mood train`` and ``mood benchmark``, as ``cuespan score`` gives them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, TextIO

from cuespan.files.records import write_csv, write_json
from cuespan.files.report_tables import Cell, ReportTable, write_tables

if TYPE_CHECKING:
    from cuespan.submissions.score import Result
    from cuespan.timelines.timeline import Timeline

FORMATS = ("text", "json", "csv", "markdown", "latex")


class Scoreboard:
    """Made before any training, so that gold which cannot be scored is refused at once."""

    def __init__(
        self, gold: Sequence["Timeline"], labels: Sequence[str], source: str, split: str, seed: int
    ) -> None:
        from cuespan.submissions.key import MOMENTS
        from cuespan.submissions.score import Sampling
        from cuespan.submissions.settings import Settings
        from cuespan.submissions.timeline_gold import TimelineGold
        from cuespan.tasks.moments.systems.base import label_set

        # A test part may lack a label that the systems learned, and so may say.
        named = () if set(label_set(gold)) == set(labels) else labels
        self._gold = TimelineGold(gold, source, Settings(task=MOMENTS, labels=named))
        self._gold.key(MOMENTS)
        self._split, self._sampling = split, Sampling(seed=seed)
        self._results: list[Result] = []

    def add(self, system: str, predicted: Sequence["Timeline"]) -> None:
        """Each system is compared with the first."""
        import numpy as np

        from cuespan.scoring.bootstrap import compare
        from cuespan.submissions.predictions import timeline_rows
        from cuespan.submissions.score import result_of, warn_of_few_units

        judgement = self._gold.judge_rows(timeline_rows(predicted), system)
        result = result_of(judgement, system, self._sampling)
        if self._results:
            first = self._results[0]
            pair = (
                np.array(first.judgement.statistics, float),
                np.array(judgement.statistics, float),
            )
            tests = compare(judgement.metric, *pair, self._sampling.resamples, self._sampling.seed)
            result = replace(result, baseline=first.name, comparisons=tests)
        else:
            warn_of_few_units(judgement)
        self._results.append(result)

    def write(self, format_name: str, stream: TextIO) -> None:
        from cuespan.submissions.score_tables import csv_columns, csv_records, result_tables

        results = self._results
        if format_name == "json":
            records = [{"system": result.name, **result.record()} for result in results]
            write_json(
                {"split": self._split, "seed": self._sampling.seed, "results": records}, stream
            )
        elif format_name == "csv":
            write_csv(csv_records(results), csv_columns(results), stream)
        else:
            write_tables([*result_tables(results), self._summary()], format_name, stream)

    def _summary(self) -> ReportTable:
        first = self._results[0]
        labels, headline = list(first.judgement.confusion), first.judgement.metric.headline
        others = [("window", "1", "macro", "f1"), ("coverage", "macro", "f1")]
        keys = [*(("post", label, "f1") for label in labels), *others]

        def row(result: "Result") -> list[Cell]:
            interval = (result.intervals or {}).get(headline)
            spread = interval and f"[{interval.low:.3f}, {interval.high:.3f}]"
            return [result.name, result.scores[headline], spread, *map(result.scores.get, keys)]

        return ReportTable(
            f"F1 on {self._split}",
            ["System", "Macro", "95% interval", *labels, "Window 1", "Coverage"],
            [row(result) for result in self._results],
            groups=[("", 1), ("Post level", 2 + len(labels)), ("Macro", len(others))],
        )
