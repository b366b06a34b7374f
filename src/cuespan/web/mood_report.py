"""The mood report: one self-contained page or, when it is large, an index and a folder of them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from pathlib import Path
from urllib.parse import quote

from cuespan.errors import OutputError, warn
from cuespan.files.atomic import atomic_text
from cuespan.files.own_folder import check_destination, own_folder, remove_own_folder, write_private
from cuespan.tasks.moments.detect import Detector, TimelineMood
from cuespan.tasks.moments.records import dates, label_name
from cuespan.timelines.timeline import Timeline
from cuespan.web.mood_panel import DISAGREEMENTS, Panel, Verdict, panel
from cuespan.web.pages import render

_TITLE = "Predicted moments of change in mood"
_COLOURS = (1, 6, 3, 4, 5, 2)  # Green comes last: it would read as good news.
_TIMELINES_PER_PAGE, _POSTS_PER_PAGE = 100, 5000

Results = Iterable[tuple[Timeline, TimelineMood]]


@dataclass(frozen=True)
class _Entry:
    """A timeline's line in the index."""

    link: str
    timeline_id: str
    user_id: str
    dates: str
    posts: int
    moments: int
    gold_moments: int
    verdicts: Counter[Verdict]


@dataclass(frozen=True)
class MoodReport:
    detector: Detector
    note: str  # says which model made the results
    with_text: bool = False

    def page(self, results: Results) -> str:
        return self._page(list(self._panels(results)), _TITLE, {})

    def write(self, results: Results, output: Path, timelines: int, posts: int) -> None:
        """``timelines`` and ``posts`` say how many will come. Pages are written as they do."""
        folder = output.with_name(f"{output.stem}_pages")
        is_device = output.exists() and not output.is_file()
        is_paged = timelines > 1 and not _fits(timelines, posts) and not is_device
        if is_paged:
            check_destination(folder)
        with atomic_text(output, private=self.with_text) as stream:
            stream.write(self._index(results, output, folder) if is_paged else self.page(results))
        if not is_paged:
            try:
                remove_own_folder(folder)  # They would be out of date, and may hold text.
            except OutputError as error:
                warn(f"{folder}: {error.cause}, so the pages of an earlier report are left there")

    def _index(self, results: Results, output: Path, folder: Path) -> str:
        entries: list[_Entry] = []
        with own_folder(folder, private=self.with_text) as draft:
            pages = pairwise(chain(_pages(self._panels(results)), [[]]))
            for number, (panels, following) in enumerate(pages, 1):
                links = {"All timelines": f"../{_address(output)}"}
                links |= {"Previous page": f"{number - 1}.html"} if number > 1 else {}
                links |= {"Next page": f"{number + 1}.html"} if following else {}
                html = self._page(panels, f"{_TITLE}, page {number:,}", links)
                if self.with_text:
                    write_private(draft / f"{number}.html", html)
                else:
                    (draft / f"{number}.html").write_bytes(html.encode(errors="backslashreplace"))
                entries += _entries(panels, f"{_address(folder)}/{number}.html")
        return self._render(_TITLE, entries, [], {})

    def _panels(self, results: Results) -> Iterator[Panel]:
        return (panel(*result, self.detector, self.with_text) for result in results)

    def _page(self, panels: Sequence[Panel], title: str, links: Mapping[str, str]) -> str:
        return self._render(title, _entries(panels, ""), panels, links)

    def _render(
        self,
        title: str,
        entries: Sequence[_Entry],
        panels: Sequence[Panel],
        links: Mapping[str, str],
    ) -> str:
        return render(
            "mood_report.html",
            title=title,
            entries=entries,
            panels=panels,
            links=links,
            verdicts=sum((entry.verdicts for entry in entries), Counter[Verdict]()),
            disagreements=DISAGREEMENTS,
            disagreeing=lambda verdicts: sum(verdicts[kind] for kind in DISAGREEMENTS),
            unknown=Verdict.UNKNOWN,
            styles=self._styles(panels),
            with_text=self.with_text,
            note=self.note,
            dates=dates,
            label_name=label_name,
        )

    def _styles(self, panels: Sequence[Panel]) -> Mapping[str, int]:
        """A colour for each label on the page. The model's labels keep theirs on every page."""
        found = {band.label for each in panels for band in (*each.predicted, *each.gold)}
        own = [label for label in self.detector.labels if not self.detector.is_no_change(label)]
        labels = dict.fromkeys([*own, *sorted(found)])
        return {
            label: _COLOURS[index % len(_COLOURS)]
            for index, label in enumerate(labels)
            if label in found
        }


def _fits(timelines: int, posts: int) -> bool:
    return timelines <= _TIMELINES_PER_PAGE and posts <= _POSTS_PER_PAGE


def _pages(panels: Iterable[Panel]) -> Iterator[list[Panel]]:
    """A timeline is never cut in two."""
    page: list[Panel] = []
    for each in panels:
        if page and not _fits(len(page) + 1, sum(len(p.rows) for p in (*page, each))):
            yield page
            page = []
        page.append(each)
    yield page


def _entries(panels: Sequence[Panel], address: str) -> list[_Entry]:
    return [
        _Entry(
            f"{address}#timeline-{number}",
            each.timeline.timeline_id,
            each.timeline.user_id,
            dates(each.timeline.posts),
            len(each.rows),
            len(each.predicted),
            len(each.gold),
            each.verdicts,
        )
        for number, each in enumerate(panels, 1)
    ]


def _address(path: Path) -> str:
    return quote(path.name, errors="surrogateescape")
