"""Risk systems on Reddit C-SSRS 500: five stratified folds, once for each seed.

These are not CLPsych scores. Exits with 1 if the default system misses a target.
"""

import sys
from collections.abc import Sequence
from statistics import fmean

import numpy as np

from cuespan.files.report_tables import Cell, ReportTable, write_tables
from cuespan.learn.cache import VectorCache, cache_folder
from cuespan.learn.schedule import Schedule
from cuespan.scoring.bootstrap import intervals
from cuespan.scoring.classes import Classes
from cuespan.tasks.moments.systems.base import Training
from cuespan.tasks.posts.encoders import features_with
from cuespan.tasks.risk.benchmark import (
    calibration_error,
    cross_validate,
    planned,
    severe_called_low,
    severe_rates,
    split_of,
)
from cuespan.tasks.risk.model import Recipe
from cuespan.tasks.risk.reading import Reader
from cuespan.tasks.risk.systems import SYSTEMS, default
from cuespan.tasks.risk.users import Cohort, cohort_of
from cuespan.timelines.readers import read_timelines
from training.arguments import parser

TARGETS = {3: 0.58, 5: 0.38}


def measure(
    cohort: Cohort, system: str, seeds: Sequence[int], recall: float | None, reader: Reader
) -> tuple[float, list[Cell]]:
    """Each repeat's folds are pooled and scored. The figures are means over the repeats."""
    ((_, moments),) = planned([system], [], cohort, "C-SSRS")
    metric, levels = Classes(cohort.levels), cohort.levels
    scores, others, by_user = [], [], np.zeros((len(cohort.users), 3 * len(levels)))
    for seed in seeds:
        split = split_of(cohort, "C-SSRS", 5, seed)
        recipe = Recipe(system, moments, recall, Training(schedule=Schedule(seed=seed)))
        (run,) = cross_validate(cohort, split, [recipe], reader)
        tested = cohort[split.tested]
        pairs = zip(tested.classes, run.classes, strict=True)
        statistics = [metric.statistics([levels[true]], [levels[said]]) for true, said in pairs]
        by_user[split.tested] += statistics
        scores.append(metric.scores(statistics)[metric.headline] or 0.0)
        others.append(
            [
                calibration_error(np.array(run.shares), tested.classes),
                *(rate or 0.0 for rate in severe_rates(tested, run.classes)),
                severe_called_low(tested, run.classes)[0],
            ]
        )
    interval = intervals(metric, by_user)[metric.headline]
    *rates, missed = map(fmean, zip(*others, strict=True))
    spread = interval and "[{:.3f}, {:.3f}]".format(*interval)
    each = " ".join(f"{score:.3f}" for score in scores)
    return fmean(scores), [system, fmean(scores), spread, each, *rates, f"{missed:.1f}"]


def main() -> int:
    arguments = parser(__doc__)
    arguments.add_argument("--system", nargs="+", choices=SYSTEMS, default=["default", "tfidf"])
    arguments.add_argument("--levels", nargs="+", type=int, choices=TARGETS, default=[*TARGETS])
    arguments.add_argument("--seeds", nargs="+", type=int, default=[0, 1, 2])
    arguments.add_argument("--recall-severe", type=float)
    arguments.add_argument(
        "--no-lists", action="store_true", help="drop the default's keywords and themes"
    )
    given = arguments.parse_args()
    for name in ("keywords", "themes", "theme-counts") if given.no_lists else ():
        del default.PENALTIES[name]
    has_target = not given.recall_severe and not given.no_lists
    timelines = read_timelines(given.data / "cssrs")
    reader = Reader(features_with(None, VectorCache(cache_folder())))
    header = ["System", "Macro F1", "95% interval", "Repeats", "Calibration error"]
    header += ["Severe recall", "Severe precision", "Severe called low"]
    has_missed = False
    for count in given.levels:
        cohort, rows = cohort_of(timelines, "C-SSRS", merged=count == 3), []
        for system in given.system:
            score, row = measure(cohort, system, given.seeds, given.recall_severe, reader)
            has_missed |= system == "default" and has_target and score < TARGETS[count]
            rows.append(row)
        title = f"{count} levels (target for default: {TARGETS[count]})"
        write_tables([ReportTable(title, header, rows, [""])], "text", sys.stdout)
        sys.stdout.flush()
    return int(has_missed)


if __name__ == "__main__":
    sys.exit(main())
