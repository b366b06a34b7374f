"""The charts. They are lists and a table, so they reflow on a phone and can be read aloud."""

from dataclasses import dataclass

from cuespan.catalog.filters import Filters
from cuespan.catalog.reader import CatalogReader
from cuespan.web.catalog.links import Links
from cuespan.web.charts import Scale
from cuespan.web.pages import render

_GRID_TOPICS, _GRID_YEARS = 12, 15
_LONGEST_GAP = 10  # years without a task that are still drawn


@dataclass(frozen=True)
class Bar:
    value: str
    count: int
    percent: float  # of the longest bar


def charts_page(catalog: CatalogReader, links: Links) -> str:
    everything = catalog.search(limit=0)
    facets = everything.facets
    years = _with_empty_years(facets["year"])
    grid_years = [year for year, _ in years[-_GRID_YEARS:]]
    by_topic = {
        topic: dict(catalog.search(filters=Filters.of(topic=[topic]), limit=0).facets["year"])
        for topic, _ in facets["topic"][:_GRID_TOPICS]
    }
    most = max((n for counts in by_topic.values() for n in counts.values()), default=0)
    return render(
        "catalog/charts.html",
        links=links,
        size=everything.total,
        undated=everything.total - sum(count for _, count in years),
        bars={name: _bars(counts) for name, counts in (facets | {"year": years}).items()},
        grid_years=grid_years,
        grid={
            topic: _bars([(year, counts.get(year, 0)) for year in grid_years], most)
            for topic, counts in by_topic.items()
        },
    )


def _bars(counts: list[tuple[str, int]], most: int = 0) -> list[Bar]:
    scale = Scale(0, most or max((count for _, count in counts), default=0) or 1, 0, 100)
    return [Bar(value, count, scale(count)) for value, count in counts]


def _with_empty_years(counts: list[tuple[str, int]]) -> list[tuple[str, int]]:
    """Oldest first."""
    years: list[tuple[str, int]] = []
    for year, count in sorted(counts, key=lambda pair: int(pair[0])):
        gap = range(int(years[-1][0]) + 1, int(year)) if years else range(0)
        if len(gap) <= _LONGEST_GAP:
            years += [(str(empty), 0) for empty in gap]
        years.append((year, count))
    return years
