"""The statistics of a tagged corpus as tables."""

from cuespan.files.report_tables import ReportTable
from cuespan.papers.statistics import CorpusStatistics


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
