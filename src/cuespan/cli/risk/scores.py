"""The scores of ``risk train`` and ``risk benchmark``: those of ``cuespan score``, and more."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from statistics import fmean
from typing import Any, TextIO

import numpy as np

from cuespan.files.records import write_csv, write_json
from cuespan.files.report_tables import Cell, ReportTable, write_tables
from cuespan.scoring.classes import AVERAGES, Classes
from cuespan.submissions.key import RISK
from cuespan.submissions.score import Result, Sampling, compared, result_of
from cuespan.submissions.score_tables import csv_columns, csv_records, result_tables
from cuespan.submissions.settings import Judgement, sign
from cuespan.tasks.risk.benchmark import Run, calibration_error, severe_called_low, severe_rates
from cuespan.tasks.risk.systems import CAUTION, NONE
from cuespan.tasks.risk.users import Cohort


@dataclass(frozen=True)
class _Scored:
    run: Run
    result: Result
    calibration_error: float
    severe_called_low: int
    severe_users: int

    def extras(self) -> dict[str, float]:
        names = ("calibration_error", "severe_called_low", "severe_users")
        return {name: getattr(self, name) for name in names}


def write_scores(
    runs: Sequence[Run], tested: Cohort, split: str, format_name: str, stream: TextIO
) -> None:
    seed = runs[0].recipe.training.schedule.seed
    scored = list(_scored(runs, tested, Sampling(seed=seed)))
    results = [each.result for each in scored]
    if format_name == "json":
        records = [*map(_record, scored)]
        write_json({"split": split, "seed": seed, "caution": CAUTION, "results": records}, stream)
    elif format_name == "csv":
        write_csv(_csv_records(scored), csv_columns(results), stream)
    else:
        tables = [table for result in results for table in result_tables([result])]
        tables += [_differences(results)] if results[1:] else []
        tables += [_thresholds(runs, tested)] if runs[0].thresholds else []
        write_tables([*tables, _summary(scored, tested, split)], format_name, stream)


def _name(run: Run) -> str:
    system, moments = run.recipe.system, run.recipe.moments
    return system if moments == NONE else f"{system} + {moments} moments"


def _scored(runs: Sequence[Run], tested: Cohort, sampling: Sampling) -> Iterator[_Scored]:
    """A run with moments is compared with its system without them, and any other with the first."""
    results: dict[str, Result] = {}
    for run in runs:
        result = result_of(_judgement(run, tested), _name(run), sampling)
        if baseline := results.get(run.recipe.system) or next(iter(results.values()), None):
            result = compared(result, baseline, sampling)
        results[result.name] = result
        error = calibration_error(np.array(run.shares), tested.classes)
        yield _Scored(run, result, error, *severe_called_low(tested, run.classes))


def _judgement(run: Run, tested: Cohort) -> Judgement:
    levels, metric = tested.levels, Classes(tested.levels)
    # By id, so that the resamples do not depend on the folds.
    answers = sorted(
        (user.id, levels[true], levels[said])
        for user, true, said in zip(tested.users, tested.classes, run.classes, strict=True)
    )
    pairs = Counter((true, said) for _, true, said in answers)
    return Judgement(
        task=RISK,
        signature=sign(RISK, [(user, [user], [true]) for user, true, _ in answers], labels=levels),
        metric=metric,
        statistics=[metric.statistics([true], [said]) for _, true, said in answers],
        confusion={true: {said: pairs[true, said] for said in levels} for true in levels},
        counts={"users": len(answers)},
    )


def _record(scored: _Scored) -> dict[str, Any]:
    recipe = scored.run.recipe
    return {
        "system": recipe.system,
        "moments": recipe.moments,
        **scored.result.record(),
        **scored.extras(),
        "thresholds": [*map(asdict, scored.run.thresholds)],
    }


def _csv_records(scored: Sequence[_Scored]) -> Iterator[dict[str, Any]]:
    results = [each.result for each in scored]
    yield from csv_records(results)
    blank = dict.fromkeys(csv_columns(results))
    for each in scored:
        shared = {"predictions": each.result.name, "signature": each.result.signature}
        for name, value in each.extras().items():
            yield blank | shared | {"family": RISK, "measure": name, "value": value}


def _differences(results: Sequence[Result]) -> ReportTable:
    rows: list[list[Cell]] = []
    for result in results:
        if test := (result.comparisons or {}).get(Classes.headline):
            spread = test.interval and "[{:+.3f}, {:+.3f}]".format(*test.interval)
            p_value = "<0.001" if test.p_value < 0.001 else test.p_value
            rows.append([result.name, result.baseline, f"{test.difference:+.3f}", spread, p_value])
    note = "p: two-sided paired permutation test over users, not corrected for multiple tests."
    header = ["System", "Against", "Difference", "95% interval", "p"]
    return ReportTable("Differences in macro F1", header, rows, [note], names=2)


def _thresholds(runs: Sequence[Run], tested: Cohort) -> ReportTable:
    def row(run: Run) -> list[Cell]:
        value = fmean(threshold.value for threshold in run.thresholds)
        return [
            _name(run),
            value,
            *severe_rates(tested, run.classes),
            *severe_rates(tested, run.usual),
        ]

    return ReportTable(
        f"Severe users, aiming for a recall of {runs[0].thresholds[0].wanted_recall:g}",
        ["System", "Mean threshold", "Recall", "Precision", "Recall", "Precision"],
        [*map(row, runs)],
        ["Each threshold was picked without the users it is tested on, so it can fall short."],
        groups=[("", 2), ("With it", 2), ("Without", 2)],
    )


def _summary(scored: Sequence[_Scored], tested: Cohort, split: str) -> ReportTable:
    others = [*AVERAGES[1:], *tested.levels]

    def row(each: _Scored) -> list[Cell]:
        result = each.result
        interval = (result.intervals or {}).get(Classes.headline)
        return [
            result.name,
            result.scores[Classes.headline],
            interval and f"[{interval.low:.3f}, {interval.high:.3f}]",
            *(result.scores[RISK, name, "f1"] for name in others),
            each.calibration_error,
            f"{each.severe_called_low:,} of {each.severe_users:,}",
        ]

    header = ["System", "Macro", "95% interval", "Weighted", "Micro", *tested.levels]
    return ReportTable(
        f"F1 on {split}",
        [*header, "Calibration error", "Severe called low"],
        [*map(row, scored)],
        [CAUTION],
    )
