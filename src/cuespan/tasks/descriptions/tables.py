"""Benchmark results and corpus statistics as tables."""

from collections.abc import Sequence

from cuespan.files.records import Record
from cuespan.files.report_tables import Cell, ReportTable
from cuespan.papers.statistics import CorpusStatistics

_SENTENCE_COLUMNS = {"precision": "Precision", "recall": "Recall", "f1": "Sentence F1"}
_RANK_COLUMNS = {"first": "First", "top_3": "In top 3", "span_f1": "Span token F1"}
_CELLS = {
    "true_positives": "TP",
    "false_positives": "FP",
    "false_negatives": "FN",
    "true_negatives": "TN",
}


def _measure(found: Record | None) -> Cell:
    if found is None:
        return None
    if "low" in found:
        return f"{found['value']:.3f} [{found['low']:.3f}, {found['high']:.3f}]"
    return f"{found['value']:.3f}" + ("" if found["sd"] is None else f" ± {found['sd']:.3f}")


def _names(result: Record) -> list[Cell]:
    tuning = result["fine_tuning"]
    setting = (
        " ({epochs} epochs, batch {batch_size}, {learning_rate:g})".format_map(tuning)
        if tuning
        else ""
    )
    return [result["system"] + setting, result["test_set"]]


def benchmark_tables(title: str, results: Sequence[Record]) -> list[ReportTable]:
    runs = results[0]["runs"]
    spread = (
        f"Mean ± standard deviation of {runs} runs; counts are summed over them."
        if runs > 1
        else "In brackets: 95% bootstrap intervals over papers."
    )
    names = ["System", "Test set"]
    return [
        ReportTable(
            title,
            [*names, "Papers", *_SENTENCE_COLUMNS.values()],
            [
                [*_names(r), r["papers"], *(_measure(r[name]) for name in _SENTENCE_COLUMNS)]
                for r in results
            ],
            [spread],
            names=2,
        ),
        ReportTable(
            "Rank of the marked sentence, and the span given the marked sentences",
            [*names, *_RANK_COLUMNS.values(), "Calibration error"],
            [
                [*_names(r), *(_measure(r[name]) for name in _RANK_COLUMNS), r["calibration_error"]]
                for r in results
            ],
            names=2,
        ),
        ReportTable(
            "Confusion matrices, in sentences",
            [*names, *_CELLS.values()],
            [[*_names(r), *(r["confusion"][cell] for cell in _CELLS)] for r in results],
            names=2,
        ),
    ]


def summary_tables(statistics: CorpusStatistics) -> list[ReportTable]:
    return [
        ReportTable(
            "Corpus",
            ["", "Count"],
            [[name.replace("_", " ").capitalize(), n] for name, n in statistics.totals.items()],
        ),
        ReportTable(
            "Length of a description",
            ["", "Mean", "SD", "Min", "Max"],
            [[name.capitalize(), *spread.values()] for name, spread in statistics.lengths.items()],
        ),
    ]


def distribution_tables(statistics: CorpusStatistics) -> list[ReportTable]:
    return [
        ReportTable(found.title, ["", found.unit.capitalize()], list(found.counts.items()))
        for found in statistics.distributions.values()
    ]
