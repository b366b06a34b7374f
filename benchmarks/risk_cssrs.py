"""Risk systems on Reddit C-SSRS 500: five stratified folds, once for each seed.

These are not CLPsych scores. Each repeat's folds are pooled and scored, and the figures are means
over the repeats. Exits with 1 if the default system misses a target.
"""

import sys
from statistics import fmean

import numpy as np

import cuespan
from cuespan.files.report_tables import Cell, ReportTable, write_tables
from cuespan.scoring.bootstrap import intervals
from cuespan.scoring.classes import Classes
from cuespan.scoring.judgement import Labelled, judge_labels
from cuespan.tasks.risk.decision import rates
from cuespan.tasks.risk.systems import SYSTEMS, default
from cuespan.timelines.spellings import merged_risk_level
from training.arguments import parser

TARGETS = {3: 0.62, 5: 0.38}


def row(report: cuespan.Report, name: str, mean: float) -> list[Cell]:
    answers = [each for each in report.predictions if each["system"] == name]
    results = [each for each in report.results if each["predictions"] == name]
    # A user's repeats are resampled together.
    metric = Classes(levels := list(results[0]["confusion"]))
    pairs = (Labelled(a["user_id"], "", [], [a["gold"]], [a["predicted"]]) for a in answers)
    statistics = np.array(judge_labels("risk", metric, pairs, levels, {}).statistics)
    interval = intervals(metric, statistics)[metric.headline]
    is_severe, is_called = (
        np.array([merged_risk_level(each[side]) == "severe" for each in answers])
        for side in ("gold", "predicted")
    )
    return [
        name,
        mean,
        interval and "[{:.3f}, {:.3f}]".format(*interval),
        " ".join(f"{each['risk']['macro']['f1']:.3f}" for each in results),
        fmean(each["calibration_error"] for each in results),
        *rates(is_called, is_severe),
        f"{fmean(each['severe_called_low'] for each in results):.1f}",
    ]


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
    for name in ("keywords", "troubled-themes", "troubled-theme-counts") if given.no_lists else ():
        del default.PENALTIES[name]
    has_target = not given.recall_severe and not given.no_lists
    header = ["System", "Macro F1", "95% interval", "Repeats", "Calibration error"]
    header += ["Severe recall", "Severe precision", "Severe called low"]
    has_missed = False
    for count in given.levels:
        report = cuespan.benchmark(
            "risk",
            given.data / "cssrs",
            systems=given.system,
            seeds=given.seeds,
            levels="merged" if count == 3 else "original",
            recall_severe=given.recall_severe,
        )
        means = {each["system"]: each["f1"] for each in report.means}
        has_missed |= has_target and means.get("default", 1) < TARGETS[count]
        title = f"{count} levels (target for default: {TARGETS[count]})"
        rows = [row(report, name, mean) for name, mean in means.items()]
        write_tables([ReportTable(title, header, rows, [""])], "text", sys.stdout)
        sys.stdout.flush()
    return int(has_missed)


if __name__ == "__main__":
    sys.exit(main())
