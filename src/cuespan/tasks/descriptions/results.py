"""The scores of task descriptions, as records and as tables."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from statistics import fmean
from typing import Any

from cuespan.experiment.report import spread
from cuespan.experiment.task import Scored
from cuespan.files.report_tables import Cell, ReportTable
from cuespan.scoring.result import Key
from cuespan.scoring.tables import interval_notes, score_cell

# Each measure's name in a record, its heading in a table, and its score.
MEASURES: dict[str, tuple[str, Key]] = {
    "precision": ("Precision", ("span", "sentence", "precision")),
    "recall": ("Recall", ("span", "sentence", "recall")),
    "f1": ("Sentence F1", ("span", "sentence", "f1")),
    "first": ("First", ("rank", "first", "recall")),
    "top_3": ("In top 3", ("rank", "top_3", "recall")),
    "span_f1": ("Span token F1", ("span", "token", "f1")),
}
_CELLS = {
    "true_positives": ("TP", "task", "task"),
    "false_positives": ("FP", "other", "task"),
    "false_negatives": ("FN", "task", "other"),
    "true_negatives": ("TN", "other", "other"),
}


def record(repeats: Sequence[Scored]) -> dict[str, Any]:
    """One run gives intervals over papers; several give a mean and its standard deviation."""
    run, result = repeats[0].run, repeats[0].result

    def measure(key: Key) -> dict[str, Any] | None:
        mean, deviation = spread(repeats, key)
        width = {"sd": deviation} if repeats[1:] else result.bounds(key)
        return None if mean is None else {"value": mean, **(width or {})}

    errors = [error for each in repeats if (error := each.extras["calibration_error"]) is not None]
    scores = [{"seed": each.run.seed, **each.result.record()} for each in repeats]
    return {
        "system": run.entry.system,
        "test_set": run.test_set,
        "fine_tuning": run.entry.schedule and asdict(run.entry.schedule),
        "runs": len(repeats),
        "papers": len(run.units),
        **{name: measure(key) for name, (_, key) in MEASURES.items()},
        "calibration_error": fmean(errors) if errors else None,
        "confusion": {
            name: sum(each.result.judgement.confusion[gold][said] for each in repeats)
            for name, (_, gold, said) in _CELLS.items()
        },
        "signature": result.signature,
        "comparison": scores[0].get("comparison"),
        **({"scores": scores} if repeats[1:] else {}),
    }


def tables(scored: Sequence[Scored], title: str) -> Iterator[ReportTable]:
    def table(
        title: str, header: Sequence[str], rows: Iterator[list[Cell]], *notes: str
    ) -> ReportTable:
        named = [
            [each.result.name, each.run.test_set, *row]
            for each, row in zip(scored, rows, strict=True)
        ]
        return ReportTable(title, ["System", "Test set", *header], named, notes, names=2)

    headings, keys = zip(*MEASURES.values(), strict=True)
    results = [each.result for each in scored]
    signatures = {each.run.test_set: each.result.signature for each in scored}
    yield table(
        title,
        ["Papers", *headings[:3]],
        ([r.judgement.counts["papers"], *(score_cell(r, k) for k in keys[:3])] for r in results),
        *interval_notes(results),
        *(f"Signature ({name}): {signature}" for name, signature in signatures.items()),
    )
    yield table(
        "Rank of the marked sentence, and the span given the marked sentences",
        [*headings[3:], "Calibration error"],
        (
            [*(score_cell(each.result, k) for k in keys[3:]), each.extras["calibration_error"]]
            for each in scored
        ),
    )
    yield table(
        "Confusion matrices, in sentences",
        [heading for heading, *_ in _CELLS.values()],
        ([r.judgement.confusion[gold][said] for _, gold, said in _CELLS.values()] for r in results),
    )
