"""The statistics of a tagged corpus as one self-contained page."""

from cuespan.papers.statistics import CorpusStatistics
from cuespan.papers.statistics_tables import summary_tables
from cuespan.web.pages import render


def statistics_page(statistics: CorpusStatistics) -> str:
    return render(
        "corpus_statistics.html",
        title="Corpus statistics",
        tables=summary_tables(statistics),
        distributions=statistics.distributions.values(),
    )
